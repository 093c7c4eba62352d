"""One office's part of the full model: learn from earlier elections once, then give any day."""

import datetime as dt

import polars as pl

from hustings.core.tables.polls import dropped_polls
from hustings.forecasting.full.components import FittedErrors
from hustings.forecasting.full.districts import DistrictFits, Districts
from hustings.forecasting.full.election import (
    ElectionData,
    OfficeData,
    history_of,
    years_learnt_from,
)
from hustings.forecasting.full.estimate import OfficeToday
from hustings.forecasting.full.field import Turnover
from hustings.forecasting.full.money import stage_of, with_receipts
from hustings.forecasting.full.nation import POLL_YEARS, NationalModel, composition
from hustings.forecasting.full.poll_errors import OF_ITS_RACE, adjusted, learn_poll_error
from hustings.forecasting.full.specification import Background, Specification
from hustings.forecasting.poll_sides import of_nominees, of_races
from hustings.forecasting.polls import known_polls
from hustings.forecasting.results.forecast import Forecast


class OfficeModel:
    """Call :meth:`on` with an as-of day."""

    def __init__(
        self, data: OfficeData, election: ElectionData, nation: NationalModel, last: Forecast | None
    ) -> None:
        """``last`` is the forecast of the election before, if some of its winners are unknown."""
        self.data, self.year = data, election.year
        specification = data.specification
        history, self._left_out = history_of(data.races, self.year)
        last_table = None if last is None else last.table
        background = Background(data.related, data.census, last_table, nation.past_vote)
        history = specification.prepare(history, background)
        years = years_learnt_from(history, specification)
        self._earlier = [history.filter(year=year) for year in years]
        self._now = history.filter(year=self.year)
        races = pl.concat([*self._earlier, self._now])
        self.fits = DistrictFits(specification, races, Turnover.learn(history, specification))
        self._stages: dict[int, pl.DataFrame] = {}
        polls = election.polls.filter(office=data.races.office.key)
        polls = of_races(polls.filter(pl.col("year") >= self.year - POLL_YEARS), history)
        polls = of_nominees(polls, history)
        self._polls = polls.filter(year=self.year)
        earlier = known_polls(polls.filter(pl.col("year") < self.year), pl.col("election"))
        self._poll_error = _poll_error(earlier.table, history, specification, nation)

    def on(self, as_of: dt.date) -> OfficeToday:
        """The office's races and polls as they stood on a day."""
        now = with_receipts(self._now, self.data.fundraising.get(self.year), as_of)
        polls = known_polls(self._polls, as_of)
        opposed = pl.col("district").is_in(
            now.filter(pl.col("certain").is_null())["district"].implode()
        )
        unused = dropped_polls(
            polls.table.filter(~opposed), "its district has no race between the two parties"
        )
        lean = composition(now, self.data.races.office)
        left_out = pl.concat([self._left_out, polls.dropped, unused])
        return OfficeToday(
            self._districts(now, as_of),
            polls.table.filter(opposed),
            self._poll_error,
            lean,
            left_out,
        )

    def _districts(self, now: pl.DataFrame, as_of: dt.date) -> Districts:
        if not self.data.specification.uses_money:
            return Districts(now, self.fits.plain, self.fits.plain)
        stage = stage_of(now, as_of)
        if stage not in self._stages:
            self._stages[stage] = pl.concat(self._at_stage(races, stage) for races in self._earlier)
        return self.fits(self._stages[stage], now, stage)

    def _at_stage(self, races: pl.DataFrame, stage: int) -> pl.DataFrame:
        """An earlier year's races, with their receipts at the same point of that campaign."""
        raised = self.data.fundraising.get(races["year"][0])
        return with_receipts(races, raised, raised.stage_days[stage] if raised else dt.date.min)


def _poll_error(
    polls: pl.DataFrame,
    history: pl.DataFrame,
    specification: Specification,
    national: NationalModel,
) -> FittedErrors:
    results = history.select("year", "district", OF_ITS_RACE, result="dem_share")
    polls = polls.join(results.drop_nulls("result"), on=["year", "district"], maintain_order="left")
    moved = [adjusted(polls.clear(), None)]
    for rows in polls.partition_by("year"):
        day = history.filter(year=rows["year"][0])["election"].mode().sort()[0]
        moved.append(adjusted(rows, national.past_trend(day)))
    return learn_poll_error(pl.concat(moved), national.generic.misses, specification.polls)
