"""The unfolding model, and the votes in the form that its arithmetic needs.

    P(member i votes yea on vote j) = Φ(slope_j · x_i + curvature_j · x_i² + intercept_j)

With no curvature this is the probit model of ``irt``. With negative curvature the yeas have a
single peak. Positions have mean 0 and SD 1, and ``prior`` says what is expected of each vote.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.jit import kernel
from hustings.numerics.special import probit
from hustings.scaling.fit import VoteFit, measure_linear_fit
from hustings.scaling.irt.normals import Belief, outer

TERMS, CURVATURE = 3, 1
"""A vote's terms are its slope, curvature and intercept, in that order."""

_ITEMS_AT_ONCE = 256  # so that the tables of a batch stay in the processor's cache


def powers(positions: Floats) -> Floats:
    """What a vote's terms multiply: (..., 3) of x, x² and 1."""
    return np.stack([positions, positions**2, np.ones_like(positions)], axis=-1)


def rescaling(centre: float, spread: float) -> Floats:
    """``items @ this`` are the same curves in the units (x − centre) / spread."""
    return np.array(
        [[spread, 0, centre], [2 * centre * spread, spread**2, centre**2], [0, 0, 1]], np.float64
    )


def steepness(positions: Floats, items: Floats) -> Floats:
    """(members, items): how fast each vote's index rises at each member's position."""
    return items[:, 0] + 2 * positions[:, None] * items[:, 1]


@dataclass(frozen=True)
class VoteBatch:
    """Consecutive votes, and the members who cast any of them.

    Attributes:
        votes: (members, items) of this batch: 1 yea, −1 nay, 0 neither.
        sides: (members, 2 · items): 1 for each yea, then 1 for each nay.
    """

    members: Ints
    items: slice
    votes: Ints
    sides: Floats


def vote_batches(votes: Ints) -> list[VoteBatch]:
    """Split the votes, so that a member costs nothing in the sessions that they did not sit in."""
    batches = []
    for start in range(0, votes.shape[1], _ITEMS_AT_ONCE):
        items = slice(start, min(start + _ITEMS_AT_ONCE, votes.shape[1]))
        members = np.flatnonzero(votes[:, items].any(axis=1))
        cast = np.ascontiguousarray(votes[members, items])
        sides = np.hstack([cast > 0, cast < 0]).astype(np.float32)
        batches.append(VoteBatch(members, items, cast, sides))
    return batches


def by_member(batches: Sequence[VoteBatch], tables: Sequence[Floats], size: int) -> Floats:
    """(members, places): the log-likelihood of each one's votes, from ``expected_likelihood``."""
    places = tables[0].shape[-1]
    total = np.zeros((size, places), np.float32)
    for batch, table in zip(batches, tables, strict=True):
        total[batch.members] += batch.sides @ table[0].reshape(-1, places)
    return total


def measured(votes: Ints, positions: Floats, items: Floats) -> VoteFit:
    """How well (members,) ``positions`` and (items, 3) terms fit the votes."""
    return measure_linear_fit(votes, powers(positions)[:, :2], items[:, :2], items[:, 2])


def index_moments(places: Floats, items: Belief, which: slice) -> tuple[Floats, Floats]:
    """(items, places): the mean and the variance of Φ's argument, for the votes ``which``."""
    design = powers(places)
    products = outer(design).reshape(len(places), -1)
    return items.mean[which] @ design.T, items.covariance[which].reshape(-1, TERMS**2) @ products.T


def expected_likelihood(places: Floats, items: Belief, which: slice) -> Floats:
    """(3, yea or nay, items, places): a vote's log-likelihood, its slope and its information.

    Each is averaged over what is believed of the vote's terms. Derivatives are in Φ's argument.
    """
    mean, variance = (part.astype(np.float32) for part in index_moments(places, items, which))
    tables = np.empty((3, 2, mean.size), np.float32)
    _expected_probit(mean.ravel(), variance.ravel(), tables)
    return tables.reshape(3, 2, *mean.shape)


@kernel
def _expected_probit(mean: Floats, variance: Floats, tables: Floats) -> None:
    """E log Φ(±z) and its derivatives for a normal z, by three-point Gauss-Hermite quadrature.

    The information is −2 times that rule's own derivative in the variance, so that the updates
    climb the very function that judges them.
    """
    middle, outside, least = np.float32(2 / 3), np.float32(1 / 6), np.float32(1e-4)
    for side in range(2):
        sign = np.float32(1 - 2 * side)
        values, slopes, curvatures = tables[0, side], tables[1, side], tables[2, side]
        for k in range(len(mean)):
            z, reach = sign * mean[k], np.sqrt(np.float32(3) * variance[k] + least)
            low, centre, high = probit(z - reach), probit(z), probit(z + reach)
            values[k] = middle * centre[0] + outside * (low[0] + high[0])
            slopes[k] = sign * (middle * centre[1] + outside * (low[1] + high[1]))
            curvatures[k] = (low[1] - high[1]) / (reach + reach)
