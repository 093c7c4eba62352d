"""How one side's new money moves the vote, and what a move in each race is worth."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev

from hustings.core.tables.limits import Limits
from hustings.forecasting.outcomes import Outcomes
from hustings.numerics.arrays import Floats

CURVES = {"log": 0.0, "sqrt": 0.5, "linear": 1.0}
"""Each response curve's Box-Cox power."""

TOSS_UP = 0.15
"""How far from even a toss-up's chance may be."""

_FEWEST_TOSS_UPS = 3  # so that one odd race does not set the slope of every curve

Curve = Callable[[Floats], Floats]
"""Maps shifts (..., races) to values, up to a constant per race."""

# A Chebyshev series follows a normal distribution function with a few terms for each standard
# deviation that it spans.
_LEAST_DEGREE, _DEGREES_PER_SD, _MAX_DEGREE = 4, 4, 40
_OUT_OF_REACH = 15  # standard deviations of a race's own error


@dataclass(frozen=True, kw_only=True, eq=False)
class Spender:
    """A budget to add to ``base`` (races,), the money that the forecast already reflects.

    A share rises with a side's money m as θ·log m, or with ``power`` ρ as θ·(m/reference)^ρ/ρ.
    Every curve thus has the same slope, θ/reference, where m is ``reference``.

    Attributes:
        ceiling: (races,): the most new money for which the curve is trusted.
        reference: (races,): what a toss-up of each race's size usually has.
    """

    budget: float
    base: Floats
    ceiling: Floats
    limits: Limits
    theta: float
    power: float = 0.0
    reference: Floats | float = 1.0

    def shift(self, amounts: Floats) -> Floats:
        """The rise in share that ``amounts`` (..., races) buy."""
        growth = np.log1p(self.limits.effective(amounts) / self.base)
        if not self.power:
            return self.theta * growth
        level: Floats = (self.base / self.reference) ** self.power
        rise: Floats = np.expm1(self.power * growth) / self.power
        return self.theta * level * rise

    def ranges(self) -> tuple[Floats, Floats]:
        """The least and the most that each race gets if it gets anything."""
        return self.limits.ranges(np.minimum(self.ceiling, self.budget))

    def reach(self) -> Floats:
        """The largest shift that each race could be given."""
        return self.shift(self.ranges()[1])


def toss_up_base(base: Floats, win_prob: Floats, size: Floats) -> Floats:
    """(races,): each ``size`` times the toss-ups' median base per unit of size, in one chamber.

    Where toss-ups are few, the closest races stand for them.
    """
    distance = np.abs(win_prob - 0.5)
    widest = max(TOSS_UP, np.sort(distance)[:_FEWEST_TOSS_UPS].max())
    return size * float(np.median((base / size)[distance <= widest]))


class WinCurves:
    """Each race's chance of a win at each node, tabulated over shifts from ``low`` to ``high``."""

    def __init__(self, outcomes: Outcomes, low: Floats, high: Floats) -> None:
        self._weights = outcomes.weights
        self._middle, self._half = (low + high) / 2, np.maximum((high - low) / 2, 1e-300)
        # A race that stays out of reach need not be traced finely, however narrow its error.
        gap = np.abs(outcomes.expected + self._middle - 0.5) - self._half
        width = np.maximum(outcomes.sd * np.median(outcomes.scale), gap / _OUT_OF_REACH)
        sd = np.where(outcomes.sd > 0, width, np.inf)
        span = (self._half / sd).max()
        degree = min(_LEAST_DEGREE + int(np.ceil(_DEGREES_PER_SD * span)), _MAX_DEGREE)
        points = chebyshev.chebpts1(degree + 1)
        self._to_coefficients = np.linalg.inv(chebyshev.chebvander(points, degree))
        self._rises = np.zeros((degree + 1, *outcomes.swings.shape), np.float32)
        wins = (outcomes.chances(0.5 - self._middle - self._half * point).win for point in points)
        first = next(wins)
        for rise, win in zip(self._rises[1:], wins, strict=True):
            np.subtract(win, first, out=rise, casting="same_kind")

    @cached_property
    def of_seats(self) -> Floats:
        """(terms, races): the coefficients of each race's chance of a win."""
        return self.weighed(np.broadcast_to(self._weights[:, None], self._rises.shape[1:]))

    def weighed(self, stakes: Floats) -> Floats:
        """(terms, races): the coefficients of each race's value under these ``stakes``."""
        largest = max(stakes.max(), -stakes.min(), 1e-300)  # stakes may underflow in float32
        scaled = np.divide(stakes, largest, out=np.empty(stakes.shape, np.float32))
        at_points: Floats = np.einsum("jkn,kn->jn", self._rises, scaled) * np.float64(largest)
        return self._to_coefficients @ at_points

    def curve(self, coefficients: Floats) -> Curve:
        """The function that ``coefficients`` describe."""
        return lambda shift: chebyshev.chebval(
            np.clip((shift - self._middle) / self._half, -1, 1), coefficients, tensor=False
        )
