"""Incerti's (2015) two models, each a function from a day to a forecast."""

import datetime as dt
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import polars as pl

from hustings.core.means import steady_mean
from hustings.core.notes import Note
from hustings.core.tables.fundamentals import PREDICTORS
from hustings.core.tables.polls import NATION
from hustings.core.tables.races import SIGN
from hustings.forecasting.incerti.fundamentals_model import forecast_fundamentals
from hustings.forecasting.incerti.polls_model import forecast_with_polls
from hustings.forecasting.poll_sides import of_nominees
from hustings.forecasting.polls import known_polls, net_approval
from hustings.forecasting.results.forecast import Forecast, Model
from hustings.forecasting.staleness import stale

_MONTH_DAYS = 31


@dataclass(frozen=True, eq=False)
class IncertiData:
    """All that Incerti's models are given.

    Attributes:
        year: The election.
        districts: Each year's races with the six predictors of a district and the ``president``;
            or a user's table with all nine, which is then ``complete``.
        polls: Raw rows of polls.
        approval: The polls of the president's approval; ``None`` without public data.
        nominees: The year's races with their candidates' names, if those are known.
    """

    year: int
    districts: pl.DataFrame
    polls: pl.DataFrame
    approval: pl.DataFrame | None = None
    nominees: pl.DataFrame | None = None
    notes: tuple[Note, ...] = ()
    complete: bool = False

    def fundamentals(self, day: dt.date) -> tuple[pl.DataFrame, list[Note]]:
        """The nine predictors as they stood on a day, and notes on them."""
        if self.complete:
            return self.districts, []
        ballot = known_polls(self.polls.filter(district=NATION, year=self.year), day).table
        rows = [*self._earlier_nations, _national(ballot, self.approval, self.year, day)]
        schema = {"year": pl.Int64, "net_approval": pl.Float64, "generic_ballot": pl.Float64}
        sign = pl.col("president").replace_strict(SIGN, default=None)
        table = self.districts.join(pl.DataFrame(rows, schema, orient="row"), on="year")
        table = table.with_columns(
            pl.col("net_approval") * sign, midterm=sign * (pl.col("year") % 4 == 2)
        )
        notes = stale("generic-ballot poll", ballot.select(pl.max("end")).item(), day)
        if self.approval is not None:
            known = self.approval.filter(pl.col("published") <= day)
            notes += stale("approval poll", known.select(pl.max("end")).item(), day)
        columns = ("year", "district", "dem_share", "certain", *PREDICTORS)
        return table.select(columns), [*notes, *self.notes]

    @cached_property
    def _earlier_nations(self) -> list[tuple[int, float | None, float | None]]:
        generic = self.polls.filter(pl.col("year") < self.year, district=NATION)
        past = known_polls(generic, pl.col("election")).table
        return [
            _national(past.filter(year=then), self.approval, then, dt.date(then, 8, 31))
            for then in self.districts["year"].unique().sort()
            if then < self.year
        ]


def incerti_model(data: IncertiData, *, seed: int) -> Model:
    """Forecasts from fundamentals, which the paper measures by 31 August."""

    @lru_cache(maxsize=1)
    def fitted(day: dt.date) -> Forecast:
        table, notes = data.fundamentals(day)
        return forecast_fundamentals(table, data.year, as_of=day, seed=seed, notes=notes)

    return lambda as_of: replace(fitted(min(as_of, dt.date(data.year, 8, 31))), as_of=as_of)


def incerti_polls_model(
    data: IncertiData,
    *,
    seed: int,
    step_days: int,
    use_fundamentals: bool,
) -> Model:
    """Forecasts from the dynamic linear model."""
    year, base = data.year, incerti_model(data, seed=seed)
    rows = of_nominees(data.polls.filter(year=year), data.nominees)

    def on(as_of: dt.date) -> Forecast:
        known = known_polls(rows, as_of)
        return forecast_with_polls(
            base(as_of), known, year, as_of, step_days=step_days, use_fundamentals=use_fundamentals
        )

    return on


def _national(
    ballot: pl.DataFrame, approval: pl.DataFrame | None, year: int, day: dt.date
) -> tuple[int, float | None, float | None]:
    """Net approval, and the generic ballot in the month to ``day`` or the nearest with a poll."""
    months = ((day - pl.col("end")).dt.total_days() // _MONTH_DAYS).abs()
    generic = ballot.filter(months == months.min()).select(steady_mean(pl.col("dem_share"))).item()
    return year, None if approval is None else net_approval(approval, day, _MONTH_DAYS), generic
