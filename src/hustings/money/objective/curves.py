"""What a move in each race's share is worth, as a curve that is quick to evaluate."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev

from hustings.forecasting.outcomes import Outcomes
from hustings.numerics.arrays import Floats

Curve = Callable[[Floats], Floats]
"""Maps shifts (..., races) to values, up to a constant per race."""

# A Chebyshev series follows a normal distribution function with a few terms for each standard
# deviation that it spans.
_LEAST_DEGREE, _DEGREES_PER_SD, _MAX_DEGREE = 4, 4, 40
_OUT_OF_REACH = 15  # standard deviations of a race's own error


class WinCurves:
    """Each race's chance of a win at each node, tabulated over shifts from ``low`` to ``high``."""

    def __init__(self, outcomes: Outcomes, low: Floats, high: Floats) -> None:
        self._weights, self._low, self._high = outcomes.weights, low, high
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

    def serve(self, low: Floats, high: Floats) -> bool:
        """Whether they are as precise over this range as curves that were made for it."""
        is_precise = len(self._rises) <= _MAX_DEGREE
        return is_precise and bool((self._low <= low).all() and (high <= self._high).all())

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
