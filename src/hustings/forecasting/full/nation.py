"""The mean district vote, from the political cycle and from the generic ballot.

With ``age`` days to go,

    poll average − vote = bias + midterm drift·√(age/365) + shared error + walk(age)

Most of the cycle's error builds up evenly over a campaign. Polls see only the part that has
happened, so they count for little just after the election before, however many there are.
"""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.core.offices import Office
from hustings.core.tables.races import SIGN
from hustings.forecasting.full.components import Component, ErrorModel, FittedErrors, Slope
from hustings.forecasting.full.cycle import (
    Cycle,
    final_approval,
    from_the_cycle,
    learn_cycle,
    popular_gap,
)
from hustings.forecasting.full.records import national_weights
from hustings.forecasting.full.trend import Trend, fit_trend, learn_trend
from hustings.forecasting.polls import net_approval
from hustings.numerics.arrays import Floats

_SHARED = Component("shared error", 0.012)
_DRIFT = Component("daily drift", 0.0008, walk=True)
_BIAS = Slope("bias", 0.0, 0.01)
_MIDTERM = Slope("midterm drift", 0.0, 0.02, pl.col("midterm") * (pl.col("age") / 365).sqrt())
_POLL_AVERAGE = ErrorModel((_SHARED, _DRIFT), (_BIAS, _MIDTERM))

_HORIZONS = (1, 60, 180, 365, 540)  # days before earlier elections at which the average is judged

POLL_YEARS = 24
"""How far back earlier elections' polls are read."""

_CYCLE_DAYS = 730  # from one federal election to the next
# Earlier results leave about this doubt of the normal vote, which can be polled from the first day.
_NORMAL_VOTE_SD = 0.01


@dataclass(frozen=True, eq=False)
class GenericError:
    """How the generic ballot has missed: the ``fit``, and each year's final miss."""

    fit: FittedErrors
    misses: dict[int, float]


@dataclass(frozen=True)
class Nation:
    """A forecast of the mean district share.

    Attributes:
        mean: Its mean.
        sd: Its standard deviation.
        cycle_mean: The mean without the generic ballot.
        poll_weight: The weight on the generic ballot.
        poll_miss: For polls of races of some ages, the mean and variance of the miss that they
            share with the generic ballot. It is partly error and partly drift.
        campaign_left: The part of the two years before the election that no poll has seen.
    """

    mean: float
    sd: float
    cycle_mean: float
    poll_weight: float
    poll_miss: Callable[[Floats], tuple[Floats, Floats]]
    campaign_left: float = 0.0


def learn_generic_error(earlier: Sequence[Cycle], trend_errors: FittedErrors) -> GenericError:
    """Compare each earlier result with the poll average as it stood at several horizons."""
    elections, misses = [], {}
    for cycle in (cycle for cycle in earlier if not np.isnan(cycle.vote)):
        rows = []
        for days in _HORIZONS:
            day = cycle.election - dt.timedelta(days=days)
            known = cycle.generic.filter(pl.col("published") <= day)
            if trend := fit_trend(known, day, trend_errors):
                mean, variance = trend.today()
                rows.append((days, mean - cycle.vote, variance, cycle.midterm))
        if rows:
            table = pl.DataFrame(rows, ["age", "error", "variance", "midterm"], orient="row")
            elections.append((table, cycle.weight(earlier[-1])))
            misses[cycle.election.year] = table["error"][0]
    return GenericError(_POLL_AVERAGE.learn(elections).doubted(), misses)


def forecast_nation(
    cycle: Cycle, prior: tuple[float, float], trend: Trend | None, error: GenericError, days: int
) -> Nation:
    """Weigh the cycle's ``prior`` mean and variance against the polls, ``days`` before the vote."""
    fit, (mean, variance) = error.fit, prior
    shared = fit.variances[_SHARED] + fit.slope_variance(_BIAS)

    def to_come(left: Floats) -> Floats:
        return max(variance - _NORMAL_VOTE_SD**2, 0) * np.minimum(left / _CYCLE_DAYS, 1)

    def miss(ages: Floats) -> tuple[Floats, Floats]:
        """Older polls are moved to the generic ballot's last day; newer ones drift less."""
        left = np.minimum(ages, days)
        midterm = cycle.midterm * np.sqrt(left / 365)
        drift = to_come(left) + midterm**2 * fit.slope_variance(_MIDTERM)
        return fit.slope(_BIAS) + midterm * fit.slope(_MIDTERM), shared + drift

    today = np.array([days])
    [bias], [miss_variance] = miss(today)
    [future] = to_come(today)
    past = variance - future
    weight, polled = 0.0, mean
    if trend is not None:
        average, noise = trend.today()
        polled = average - bias
        weight = past / (past + miss_variance - future + noise)
    return Nation(
        mean=float(mean + weight * (polled - mean)),
        sd=float(np.sqrt(future + past * (1 - weight))),
        cycle_mean=float(mean),
        poll_weight=float(weight),
        poll_miss=miss,
        campaign_left=min(days / _CYCLE_DAYS, 1),
    )


@dataclass(frozen=True, eq=False)
class NationalEnvironment:
    """The nation on one day: its forecast, the generic ballot, and the president's net approval."""

    nation: Nation
    trend: Trend | None
    approval: float | None


class NationalModel:
    """The model of the nation, learnt from the elections of one chamber.

    Attributes:
        cycles: Every election up to the one forecast, which is last and has no vote or polls.
        trend: How generic-ballot polls scatter about their average.
        generic: How that average has missed.
        approval: The polls of the president's approval, if there are any.
        popular_gap: The mean and variance of the popular vote less the mean district's share.
    """

    def __init__(
        self,
        races: pl.DataFrame,
        office: Office,
        generic: pl.DataFrame,
        approval: pl.DataFrame | None,
        last: tuple[float, float] | None = None,
    ) -> None:
        """``races`` ends with the election to forecast, and ``generic`` has earlier polls.

        ``last`` is the forecast's mean and variance for an election before with no results.
        """
        years = races["year"].sort()
        self.cycles = [
            _cycle(races.filter(year=year), generic.filter(year=year), office, year)
            for year in office.elections(years[0], years[-1])
        ]
        if approval is not None:
            self.cycles[:-1] = [
                replace(cycle, approval=net_approval(approval, cycle.election) or 0.0)
                for cycle in self.cycles[:-1]
            ]
        if last is not None:
            self.cycles[-2] = replace(self.cycles[-2], forecast=last)
        polled = [cycle for cycle in self.cycles[:-1] if cycle.generic.height]
        self.trend = learn_trend([(cycle.generic, cycle.election) for cycle in polled])
        self.generic = learn_generic_error(polled, self.trend)
        self.popular_gap = popular_gap(races, self.cycles)
        self.approval = approval
        self._cycle_fit = learn_cycle(self.cycles[:-1])
        self._past_trends: dict[dt.date, Trend | None] = {}

    def environment(
        self, generic: pl.DataFrame, as_of: dt.date, polled: dt.date, day: dt.date
    ) -> NationalEnvironment:
        """The nation on election ``day`` as seen on ``as_of``, with polls up to ``polled``."""
        approval = None if self.approval is None else net_approval(self.approval, as_of)
        trend = fit_trend(generic, polled, self.trend)
        prior, days = self._cycle_prior(as_of, approval), max((day - polled).days, 0)
        nation = forecast_nation(self.cycles[-1], prior, trend, self.generic, days)
        return NationalEnvironment(nation, trend, approval)

    def past_trend(self, day: dt.date) -> Trend | None:
        """The generic ballot up to an earlier election's day."""
        if day not in self._past_trends:
            cycle = next((c for c in self.cycles if c.election >= day), self.cycles[-1])
            known = cycle.generic.filter(pl.col("published") <= day)
            self._past_trends[day] = fit_trend(known, day, self.trend)
        return self._past_trends[day]

    def past_vote(self, day: dt.date) -> float:
        """The mean district share on an earlier election day; between two, the generic ballot's."""
        vote = next((cycle.vote for cycle in self.cycles if cycle.election == day), np.nan)
        if not np.isnan(vote):
            return vote
        trend = self.past_trend(day)
        return 0.5 if trend is None else trend.today()[0]

    def _cycle_prior(self, as_of: dt.date, approval: float | None) -> tuple[float, float]:
        """The cycle's mean and variance, given what is known on ``as_of`` of final approval."""
        if self.approval is None:
            return from_the_cycle(self.cycles, self._cycle_fit, (0.0, 0.0))
        return from_the_cycle(
            self.cycles, self._cycle_fit, final_approval(self.cycles[-1], as_of, approval)
        )


def composition(races: pl.DataFrame, office: Office) -> float:
    """How far the seats that are up lean from the whole chamber; zero if all are up."""
    return float(races["lean"].fill_null(0).to_numpy().mean()) * (office.term > office.interval)


def _cycle(races: pl.DataFrame, generic: pl.DataFrame, office: Office, year: int) -> Cycle:
    shares, vote = races["dem_share"], np.nan
    if shares.count():
        weights = national_weights(races, shares.is_not_null())
        vote = float(weights @ shares.fill_null(0).to_numpy()) - composition(races, office)
    president = SIGN.get(next(iter(races["president"].drop_nulls()), ""), 0)
    return Cycle(office.election_day(year), president, vote, generic)
