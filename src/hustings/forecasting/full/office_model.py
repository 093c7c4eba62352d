"""One office's part of the full model: learn from earlier elections once, then give any day."""

import datetime as dt

import polars as pl

from hustings.core.offices import GOVERNOR
from hustings.core.result import dropped
from hustings.core.tables.polls import dropped_polls
from hustings.core.tables.races import Races
from hustings.data.cache.store import Store
from hustings.data.record.race_money import RaceMoney, stage_of
from hustings.errors import InputError
from hustings.forecasting.full.components import FittedErrors
from hustings.forecasting.full.district_polls import adjusted, learn_poll_error
from hustings.forecasting.full.districts import DistrictFits, Districts
from hustings.forecasting.full.estimate import OfficeToday
from hustings.forecasting.full.lessons import POLL_YEARS, Lessons, composition
from hustings.forecasting.full.specification import Specification
from hustings.forecasting.polls.match_ups import of_nominees, of_races
from hustings.forecasting.polls.screening import known_polls

_MOST_RACES = 3000  # their covariance is held whole
_YEARS = 40  # how far back the record is read


def history_of(races: Races, year: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The earlier races and then those of ``year`` without their results, and what was left out.

    Races that a user left out come last. They still count towards the nation.
    """
    if (count := races.of(year).height) > _MOST_RACES:
        raise InputError(
            f"The full model forecasts up to {_MOST_RACES:,} races at once; {year} has {count:,}. "
            "Forecast each chamber alone. A table of their shares may then go into one plan."
        )
    earlier = races.before(year).filter(pl.col("year") >= year - _YEARS)
    # A few races' results say little of their year, and were hardly picked at random.
    counted = pl.col("dem_share").count().over("year")
    few = (counted > 0) & (2 * counted < pl.col("certain").null_count().over("year"))
    reason = "under half of its contested races have a share, so none is learnt from"
    left_out = dropped("election", earlier.filter(few)["year"].unique().sort(), reason)
    earlier = earlier.with_columns(pl.when(~few).then("dem_share"))
    if not earlier["dem_share"].count():
        raise InputError(f"The full model learns from earlier results, and has none before {year}.")
    return pl.concat([earlier, races.of(year), races.omitted]), pl.concat([races.dropped, left_out])


class OfficeModel:
    """Call :meth:`on` with an as-of day."""

    def __init__(
        self,
        store: Store,
        races: Races,
        history: pl.DataFrame,
        polls: pl.DataFrame,
        specification: Specification,
        lessons: Lessons,
        left_out: pl.DataFrame,
    ) -> None:
        """``history`` is from :func:`history_of`, with the columns that the specification reads."""
        self.races, self.year = races, history["year"][-1]
        self._left_out = left_out
        counted = history.drop_nulls("dem_share")["year"].unique().sort()
        years = counted.tail(specification.elections).to_list()
        self._earlier = [history.filter(year=year) for year in years]
        self._now = history.filter(year=self.year)
        self.fits = DistrictFits(specification, pl.concat([*self._earlier, self._now]))
        self._uses_money = specification.uses_money
        funded = [*years, self.year] if self._uses_money else [self.year]
        self._money = RaceMoney(store, races, [] if races.office == GOVERNOR else funded)
        self._stages: dict[int, pl.DataFrame] = {}
        polls = of_races(polls.filter(pl.col("year") >= self.year - POLL_YEARS), history)
        polls = of_nominees(polls, history)
        self._polls = polls.filter(year=self.year)
        earlier = known_polls(polls.filter(pl.col("year") < self.year), pl.col("election"))
        self._poll_error = _poll_error(earlier.table, history, specification, lessons)

    def on(self, as_of: dt.date) -> OfficeToday:
        """The office's races and polls as they stood on a day."""
        now = self._money.on(self._now, as_of)
        polls = known_polls(self._polls, as_of)
        opposed = pl.col("district").is_in(
            now.filter(pl.col("certain").is_null())["district"].implode()
        )
        unused = dropped_polls(
            polls.table.filter(~opposed), "its district has no race between the two parties"
        )
        lean = composition(now, self.races.office)
        left_out = pl.concat([self._left_out, polls.dropped, unused])
        return OfficeToday(
            self._districts(now, as_of),
            polls.table.filter(opposed),
            self._poll_error,
            lean,
            left_out,
        )

    def _districts(self, now: pl.DataFrame, as_of: dt.date) -> Districts:
        if not self._uses_money:
            return Districts(now, self.fits.plain, self.fits.plain)
        stage = stage_of(now, as_of)
        if stage not in self._stages:
            self._stages[stage] = pl.concat(self._money.at_stage(x, stage) for x in self._earlier)
        return self.fits(self._stages[stage], now, stage)


def _poll_error(
    polls: pl.DataFrame, history: pl.DataFrame, specification: Specification, lessons: Lessons
) -> FittedErrors:
    results = history.select("year", "district", "state", "incumbent", result="dem_share")
    polls = polls.join(results.drop_nulls("result"), on=["year", "district"], maintain_order="left")
    moved = [adjusted(polls.clear(), None)]
    for rows in polls.partition_by("year"):
        day = history.filter(year=rows["year"][0])["election"].mode().sort()[0]
        moved.append(adjusted(rows, lessons.past_trend(day)))
    return learn_poll_error(pl.concat(moved), lessons.generic.misses, specification.polls)
