"""The mean district vote, from the political cycle and from the generic ballot.

With ``age`` days to go,

    poll average − vote = bias + midterm drift·√(age/365) + shared error + walk(age)
"""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.forecasting.full.components import Component, ErrorModel, FittedErrors, Slope
from hustings.forecasting.full.cycle import Cycle
from hustings.forecasting.full.trend import Trend, fit_trend
from hustings.numerics.arrays import Floats

_SHARED = Component("shared error", 0.012)
_DRIFT = Component("daily drift", 0.0008, walk=True)
_BIAS = Slope("bias", 0.0, 0.01)
_MIDTERM = Slope("midterm drift", 0.0, 0.02, pl.col("midterm") * (pl.col("age") / 365).sqrt())
_POLL_AVERAGE = ErrorModel((_SHARED, _DRIFT), (_BIAS, _MIDTERM))

_HORIZONS = (1, 60, 180, 365, 540)  # days before earlier elections at which the average is judged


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
    """

    mean: float
    sd: float
    cycle_mean: float
    poll_weight: float
    poll_miss: Callable[[Floats], tuple[Floats, Floats]]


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

    def miss(ages: Floats) -> tuple[Floats, Floats]:
        """Older polls are moved to the generic ballot's last day; newer ones drift less."""
        left = np.minimum(ages, days)
        midterm = cycle.midterm * np.sqrt(left / 365)
        drift = fit.variances[_DRIFT] * left + midterm**2 * fit.slope_variance(_MIDTERM)
        shared = fit.variances[_SHARED] + fit.slope_variance(_BIAS)
        return fit.slope(_BIAS) + midterm * fit.slope(_MIDTERM), shared + drift

    [bias], [miss_variance] = miss(np.array([days]))
    weight, polled = 0.0, mean
    if trend is not None:
        average, noise = trend.today()
        polled = average - bias
        weight = variance / (variance + miss_variance + noise)
    return Nation(
        mean=float(mean + weight * (polled - mean)),
        sd=float(np.sqrt(variance * (1 - weight))),
        cycle_mean=float(mean),
        poll_weight=float(weight),
        poll_miss=miss,
    )
