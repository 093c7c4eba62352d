"""The places at which members are tried.

A vote's log-likelihood at a place is the same for all who voted the same way. So it is tabulated
at a few knots, summed for each member by one matrix product, and carried to a finer grid of places
by a cubic B-spline.
"""

from dataclasses import dataclass

import numpy as np

from hustings.numerics.arrays import Floats
from hustings.scaling.irt.normals import Belief
from hustings.scaling.unfolding.model import powers
from hustings.scaling.unfolding.prior import position_prior

_GAP, _LAST_KNOT, _PLACES_PER_KNOT = 0.04, 68, 4  # the last places are at ±4.5
_EVEN_WITHIN = 1.5  # further out, where members are few, the places spread apart
_NEGLIGIBLE = -30.0  # a log weight; smaller ones would slow the arithmetic and change nothing


@dataclass(frozen=True)
class Grid:
    """For positions of mean 0 and SD 1.

    Attributes:
        spline: (knots, places): takes a function from the knots to the places.
        log_prior: The log of each place's share of the positions' prior, but for a constant.
    """

    knots: Floats
    places: Floats
    spline: Floats
    log_prior: Floats

    @classmethod
    def standard(cls) -> "Grid":
        """With the knots closest together near the centre."""
        knots = np.arange(-_LAST_KNOT - 1, _LAST_KNOT + 2)
        steps = np.linspace(-_LAST_KNOT, _LAST_KNOT, 2 * _LAST_KNOT * _PLACES_PER_KNOT + 1)
        apart = np.abs(knots[:, None] - steps)
        spline = (np.maximum(2 - apart, 0) ** 3 - 4 * np.maximum(1 - apart, 0) ** 3) / 6
        at_knots, places = (_EVEN_WITHIN * np.sinh(_GAP * u / _EVEN_WITHIN) for u in (knots, steps))
        log_prior = np.log(np.gradient(places)) + position_prior(places)[0]
        return cls(at_knots, places, spline.astype(np.float32), log_prior.astype(np.float32))

    @property
    def edges(self) -> Floats:
        """The ends of the stretches that the places stand for."""
        middles = (self.places[1:] + self.places[:-1]) / 2
        return np.concatenate([self.places[:1], middles, self.places[-1:]])

    def log_posterior(self, at_knots: Floats, pull: float) -> Floats:
        """(members, places) from the (members, knots) log-likelihood, but for a constant each.

        ``pull`` is added to the prior's precision.
        """
        log_prior = self.log_prior - (pull * self.places**2 / 2).astype(np.float32)
        return np.asarray(at_knots @ self.spline + log_prior)

    def moments(self, chances: Floats) -> Belief:
        """The mean and variance of each row. A place stands for the stretch around it."""
        first, second, total = (chances @ powers(self.places)).T
        mean, least = first / total, np.diff(self.places).min() ** 2 / 12
        return Belief(mean[:, None], np.maximum(second / total - mean**2, least)[:, None, None])


def normalised(log_weights: Floats) -> tuple[Floats, Floats]:
    """Each row as chances that sum to 1, and the log of its total weight."""
    top = log_weights.max(axis=1, keepdims=True)
    weights = np.exp(np.maximum(log_weights - top, _NEGLIGIBLE), dtype=np.float32)
    total = weights.sum(axis=1, keepdims=True)
    return weights / total, (top + np.log(total))[:, 0].astype(np.float64)
