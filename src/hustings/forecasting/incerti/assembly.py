"""Incerti's (2015) two models, joined to their data."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from hustings.core.calendar import president_party
from hustings.core.means import steady_mean
from hustings.core.tables.fundamentals import PREDICTORS
from hustings.core.tables.polls import NATION
from hustings.core.tables.races import SIGN
from hustings.data.cache.store import Store
from hustings.data.publishers import jacobson
from hustings.data.record.polls import approval_rows
from hustings.data.record.race_table import race_table, unofficial_notes
from hustings.errors import InputError
from hustings.files.elections.fundamentals import is_fundamentals, read_fundamentals
from hustings.files.reading.own import Source
from hustings.files.reading.table import read_table
from hustings.forecasting.incerti.fundamentals_model import forecast_fundamentals
from hustings.forecasting.incerti.polls_model import forecast_with_polls
from hustings.forecasting.incerti.predictors import paper_predictors, table_predictors
from hustings.forecasting.polls.approval import net_approval
from hustings.forecasting.polls.match_ups import of_nominees
from hustings.forecasting.polls.screening import known_polls
from hustings.forecasting.results.forecast import Forecast, Model
from hustings.forecasting.staleness import stale

_HINDSIGHT = "As in the paper, the DW-NOMINATE scores reflect votes cast after this election."
_NEW_MAP = (
    "The paper skips redistricting years. Here an incumbent's last vote is moved by the change "
    "in lean, and an open seat's is inferred from its lean."
)
_MONTH_DAYS = 31


@dataclass(frozen=True)
class Fundamentals:
    """``on(day)`` gives the table of fundamentals as it stood that day, and notes on it."""

    on: Callable[[dt.date], tuple[pl.DataFrame, list[str]]]
    nominees: pl.DataFrame | None = None


def has_predictors(races: Source | None) -> bool:
    """Whether a races file holds the nine predictors, and so needs no public data."""
    return races is not None and is_fundamentals(read_table(races, expect=("district",)))


def fundamentals(
    store: Store,
    year: int,
    *,
    polls: pl.DataFrame,
    races: Source | None = None,
    results: Source | None = None,
    as_of: dt.date | None = None,
) -> Fundamentals:
    """The nine predictors up to ``year``. Earlier years that end in 2 are left out."""
    if races is not None and has_predictors(races):
        if results is not None:
            raise InputError(
                "A table of the nine predictors holds its own results. Drop --results."
            )
        own = read_fundamentals(races)
        return Fundamentals(lambda _: (own, []))
    public, nominees = True, None
    if races is None and results is None and year <= jacobson.LAST_YEAR and year % 10 != 2:
        districts, notes = paper_predictors(store).filter(pl.col("year") <= year), [_HINDSIGHT]
        presidents = {earlier: president_party(earlier) for earlier in districts["year"].unique()}
        districts = districts.with_columns(president=pl.col("year").replace_strict(presidents))
    else:
        table = race_table(store, year, races=races, results=results, as_of=as_of)
        public, nominees, districts = (
            table.public,
            table.of(year),
            table_predictors(store, table, year),
        )
        notes = [*unofficial_notes(table.before(year)), *table.notes]
        if year % 10 == 2:
            notes.append(_NEW_MAP)
    districts = districts.filter((pl.col("year") % 10 != 2) | (pl.col("year") == year))
    approval = approval_rows(store, year) if public else None
    generic = polls.filter(district=NATION)
    past = known_polls(generic.filter(pl.col("year") < year), pl.col("election")).table
    earlier = [
        _national(past.filter(year=then), approval, then, dt.date(then, 8, 31))
        for then in districts["year"].unique().sort()
        if then < year
    ]

    def on(day: dt.date) -> tuple[pl.DataFrame, list[str]]:
        ballot = known_polls(generic.filter(year=year), day).table
        rows = [*earlier, _national(ballot, approval, year, day)]
        schema = {"year": pl.Int64, "net_approval": pl.Float64, "generic_ballot": pl.Float64}
        sign = pl.col("president").replace_strict(SIGN, default=None)
        table = districts.join(pl.DataFrame(rows, schema, orient="row"), on="year").with_columns(
            pl.col("net_approval") * sign, midterm=sign * (pl.col("year") % 4 == 2)
        )
        old = stale("generic-ballot poll", ballot.select(pl.max("end")).item(), day)
        if approval is not None:
            known = approval.filter(pl.col("published") <= day)
            old += stale("approval poll", known.select(pl.max("end")).item(), day)
        return table.select("year", "district", "dem_share", "certain", *PREDICTORS), old + notes

    return Fundamentals(on, nominees)


def incerti_model(year: int, inputs: Fundamentals, *, seed: int) -> Model:
    """Forecasts from fundamentals, which the paper measures by 31 August."""

    @lru_cache(maxsize=1)
    def fitted(day: dt.date) -> Forecast:
        table, notes = inputs.on(day)
        return forecast_fundamentals(table, year, as_of=day, seed=seed, notes=notes)

    return lambda as_of: fitted(min(as_of, dt.date(year, 8, 31)))


def incerti_polls_model(
    year: int,
    inputs: Fundamentals,
    polls: pl.DataFrame,
    *,
    seed: int,
    step_days: int,
    use_fundamentals: bool,
) -> Model:
    """Forecasts from the dynamic linear model."""
    base = incerti_model(year, inputs, seed=seed)
    rows = of_nominees(polls.filter(year=year), inputs.nominees)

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
