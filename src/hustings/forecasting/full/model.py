"""The full model, once it has learnt from earlier elections: call it with an as-of day."""

import datetime as dt
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import ndtr

from hustings.core.offices import joint_name
from hustings.core.tables.polls import NATION
from hustings.forecasting.chamber import race_names
from hustings.forecasting.full.chambers import chambers_of
from hustings.forecasting.full.election import ElectionData, history_of
from hustings.forecasting.full.estimate import Estimate, OfficeToday, estimate
from hustings.forecasting.full.lessons import POLL_YEARS, Lessons
from hustings.forecasting.full.notes import approval_notes, office_notes
from hustings.forecasting.full.office_model import OfficeModel
from hustings.forecasting.full.outcomes import outcomes_of
from hustings.forecasting.full.parameters import national_parameters, office_parameters
from hustings.forecasting.full.presidency import presidential_gap
from hustings.forecasting.full.state_link import learn_link
from hustings.forecasting.full.trend import NO_HOUSE_EFFECTS, NO_TREND
from hustings.forecasting.gauge import Gauge
from hustings.forecasting.polls.screening import known_polls
from hustings.forecasting.results.forecast import Forecast
from hustings.numerics.threads import serial_blas

_CARRIED = ("district", "lean", "incumbent", "dem_name", "rep_name", "certain", "office", "state")
_PRESUMED = pl.when(pl.col("assumed").is_not_null().any()).then(pl.col("assumed").is_not_null())
_CARRIED_IF_KNOWN = ("independent", "voters", "weight", "presumed")
_MONEY = ("district", "dem_receipts", "rep_receipts", "through")
_POLLING_GAP = dt.timedelta(days=14)


class FullModel:
    """One election's model. It learns from earlier elections once, and then forecasts any day."""

    @serial_blas()
    def __init__(self, data: ElectionData) -> None:
        self.data = data
        self._undecided = [
            [FullModel(earlier)(earlier.eve) for earlier in office.undecided]
            for office in data.offices
        ]
        last = [
            earlier[-1] if earlier and office.specification.carried else None
            for office, earlier in zip(data.offices, self._undecided, strict=True)
        ]
        self.lessons = _national_model(data, last[0])
        self.offices = [
            OfficeModel(office, data, self.lessons, forecast)
            for office, forecast in zip(data.offices, last, strict=True)
        ]
        self._state_links = [_state_link(self.offices[0], other) for other in self.offices[1:]]
        self._generic = data.polls.filter(district=NATION, year=data.nation.table["year"][-1])
        self._presidential_gap = None
        if data.presidential_votes is not None:
            self._presidential_gap = presidential_gap(data.presidential_votes, self.lessons.cycles)

    @serial_blas()
    def __call__(self, as_of: dt.date) -> Forecast:
        year, tables = self.data.year, [office.races for office in self.data.offices]
        offices = [races.office for races in tables]
        today = [
            model.on(as_of).named(race_names(office, offices))
            for model, office in zip(self.offices, offices, strict=True)
        ]
        generic = known_polls(self._generic, as_of)
        polls = pl.concat([generic.table, *(each.polls for each in today)])
        # Once the generic ballot stops, the election gets no nearer to what it measured.
        polled = min(as_of, max(generic.table["published"], default=as_of) + _POLLING_GAP)
        day = tables[0].of(year)["election"].sort()[-1]
        climate = self.lessons.climate(generic.table, as_of, polled, day)
        found = estimate(today, climate, self._state_links)
        alone = [found] if len(today) == 1 else [estimate([each], climate) for each in today]

        counts = [table.of(year).height for table in tables]
        races = _asked_for(today, counts)
        places = np.append(races["race"].to_numpy(), -1)
        shape = today[0].districts.best.fit.shape
        outcomes, mean_district = outcomes_of(found.belief.of(places), counts, shape)
        nation = _beside(mean_district, self.lessons.popular_gap)
        presidency = self._presidential_gap and _beside(mean_district, self._presidential_gap)
        causes = found.causes.join(races, on="race", how="semi", maintain_order="left").drop("race")
        causes = causes.unpivot(index="district", variable_name="cause", value_name="effect")
        return Forecast.of(
            races.select(*_CARRIED, *(x for x in _CARRIED_IF_KNOWN if races[x].count())),
            outcomes,
            chambers=chambers_of(tables, year, presidency, self._undecided),
            title=f"{joint_name(offices)} forecast for {year} (full model)",
            model="full",
            year=year,
            as_of=as_of,
            nation=nation,
            causes=causes.drop_nulls("effect").sort("district", maintain_order=True),
            trend=climate.trend.table() if climate.trend else NO_TREND,
            house_effects=climate.trend.house_effects() if climate.trend else NO_HOUSE_EFFECTS,
            polls=polls.sort("district", maintain_order=True),
            money=races.select(*_MONEY, chamber_win_prob=_chances(alone).gather(races["race"])),
            details={"parameters": self._parameters(today)},
            own_national_vote=nation.mean,
            national_sd=float(np.sqrt(found.belief.shared[-1, -1])),
            mean_district_share=mean_district.mean,
            diagnostics={
                "mean_district_share_without_polls": climate.nation.cycle_mean,
                "generic_ballot_weight": climate.nation.poll_weight,
                "net_approval": climate.approval,
                "uses_money": any(each.districts.uses_money for each in today),
            },
            dropped=pl.concat([*(each.dropped for each in today), generic.dropped]),
            notes=[
                *office_notes(self.data.offices, [each.districts for each in today], as_of),
                *approval_notes(self.lessons.approval, climate.approval, as_of),
            ],
        )

    def _parameters(self, today: list[OfficeToday]) -> pl.DataFrame:
        links = [0.0, *self._state_links]
        parts = [
            office_parameters(each, link).with_columns(office=pl.lit(data.races.office.key))
            for each, link, data in zip(today, links, self.data.offices, strict=True)
        ]
        return pl.concat([*parts, national_parameters(self.lessons)], how="diagonal")


def _national_model(data: ElectionData, last: Forecast | None) -> Lessons:
    """``last`` is the forecast of the nation's election before, if its result is not known."""
    office, cycle = data.offices[0].races.office, data.nation.table["year"][-1]
    # Governors are elected between House elections, so part of this cycle may be in their past.
    settled = office.election_day(office.previous_election(data.year))
    past = data.polls.filter(
        pl.col("year") >= cycle - POLL_YEARS, pl.col("published") <= settled, district=NATION
    )
    history, _ = history_of(data.nation, cycle)
    return Lessons(
        history,
        data.nation.office,
        known_polls(past, pl.col("election")).table,
        data.approval,
        None if last is None else (last.mean_district_share or 0.5, (last.national_sd or 0) ** 2),
    )


def _state_link(first: OfficeModel, other: OfficeModel) -> float:
    """How far an office's races have followed the first's in their state.

    Only an office whose own races make up the nation has enough in a state to be followed.
    """
    if first.data.specification.nation is not None:
        return 0.0
    return learn_link(first.fits.earlier, other.fits.earlier, other.fits.plain.fit.coefficients)


def _asked_for(today: list[OfficeToday], counts: list[int]) -> pl.DataFrame:
    """The races to show, each with its place ``race`` among those that were modelled."""
    parts = [
        each.districts.races.with_columns(presumed=_PRESUMED)
        .select(
            *_CARRIED,
            *_CARRIED_IF_KNOWN,
            *_MONEY[1:],
            shown=pl.int_range(pl.len()) < count,
        )
        .with_columns(pl.col("incumbent").cast(pl.Int64))
        for each, count in zip(today, counts, strict=True)
    ]
    return pl.concat(parts).with_row_index("race").filter("shown")


def _chances(alone: list[Estimate]) -> pl.Series:
    """Each modelled race's chance on its own office's polls, taking its error as normal."""
    mean = np.concatenate([each.belief.mean[:-1] for each in alone])
    variance = np.concatenate([each.belief.covariance.diagonal()[:-1] for each in alone])
    with np.errstate(divide="ignore"):  # a certain seat has no error
        return pl.Series(ndtr((mean - 0.5) / np.sqrt(variance)))


def _beside(gauge: Gauge, gap: tuple[float, float]) -> Gauge:
    """A share that lies an independent normal ``gap`` (mean, variance) from another."""
    mean, variance = gap
    return replace(gauge, mean=gauge.mean + mean, sd=float(np.sqrt(gauge.sd**2 + variance)))
