"""The full model, once it has learnt from earlier elections: call it with an as-of day."""

import datetime as dt
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import ndtr

from hustings.forecasting.full.chambers import chambers_of
from hustings.forecasting.full.estimate import Estimate, OfficeToday, estimate
from hustings.forecasting.full.lessons import Lessons
from hustings.forecasting.full.notes import approval_notes, office_notes
from hustings.forecasting.full.office_model import OfficeModel
from hustings.forecasting.full.outcomes import outcomes_of
from hustings.forecasting.full.parameters import national_parameters, office_parameters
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


@dataclass(frozen=True, eq=False)
class FullModel:
    """One election's model.

    Attributes:
        offices: One office, or the House and then the Senate.
        lessons: The model of the nation.
        generic: The raw rows of this cycle's generic-ballot polls.
        seed: For the nodes.
        presidential_gap: The mean and variance of the presidential vote less the mean district's.
        undecided: The forecasts of the Senate's earlier elections whose winners are not all known.
    """

    offices: list[OfficeModel]
    lessons: Lessons
    generic: pl.DataFrame
    seed: int
    presidential_gap: tuple[float, float] | None = None
    undecided: tuple[Forecast, ...] = ()

    @cached_property
    def state_link(self) -> float:
        """How far a Senate race has followed its state's House races."""
        if len(self.offices) == 1:
            return 0.0
        house, senate = (office.fits for office in self.offices)
        return learn_link(house.earlier, senate.earlier, senate.plain.fit.coefficients)

    @serial_blas()
    def __call__(self, as_of: dt.date) -> Forecast:
        year, tables = self.offices[0].year, [office.races for office in self.offices]
        today = [office.on(as_of) for office in self.offices]
        generic = known_polls(self.generic, as_of)
        polls = pl.concat([generic.table, *(each.polls for each in today)])
        # Once the generic ballot stops, the election gets no nearer to what it measured.
        polled = min(as_of, max(generic.table["published"], default=as_of) + _POLLING_GAP)
        day = tables[0].of(year)["election"].sort()[-1]
        climate = self.lessons.climate(generic.table, as_of, polled, day)
        found = estimate(today, climate, self.state_link)
        alone = [found] if len(today) == 1 else [estimate([each], climate, 0.0) for each in today]

        counts = [table.of(year).height for table in tables]
        races = _asked_for(today, counts)
        places = np.append(races["race"].to_numpy(), -1)
        shape = today[0].districts.best.fit.shape
        outcomes, mean_district = outcomes_of(found.belief.of(places), counts, shape)
        nation = _beside(mean_district, self.lessons.popular_gap)
        presidency = self.presidential_gap and _beside(mean_district, self.presidential_gap)
        causes = found.causes.join(races, on="race", how="semi", maintain_order="left").drop("race")
        causes = causes.unpivot(index="district", variable_name="cause", value_name="effect")
        name = tables[0].office.name if len(tables) == 1 else "Congress"
        return Forecast.of(
            races.select(*_CARRIED, *(x for x in _CARRIED_IF_KNOWN if races[x].count())),
            outcomes,
            chambers=chambers_of(tables, year, presidency, self.undecided),
            title=f"{name} forecast for {year} (full model)",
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
            seed=self.seed,
            dropped=pl.concat([*(each.dropped for each in today), generic.dropped]),
            notes=[
                *office_notes(tables, [each.districts for each in today], as_of),
                *approval_notes(self.lessons.approval, climate.approval, as_of),
            ],
        )

    def _parameters(self, today: list[OfficeToday]) -> pl.DataFrame:
        link = self.state_link if len(today) > 1 else None
        parts = [
            office_parameters(each).with_columns(office=pl.lit(model.races.office.key))
            for each, model in zip(today, self.offices, strict=True)
        ]
        return pl.concat([*parts, national_parameters(self.lessons, link)], how="diagonal")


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
