"""Weighted nodes for averaging over standard normal shocks. Nothing here is random."""

import numpy as np

from hustings.numerics.arrays import Floats

_REACH = 12.0  # standard deviations; in a lopsided year a tied House lies far out in the tail

_CORE_SD, _TAIL_DENSITY = 1.5, 0.07  # nodes lie as thickly as a bell of this width on this floor
_NEWTON_STEPS = 10

# Searched for in turn, to make the nodes' maximum mean discrepancy from the normal least.
_FIRST_STEPS = (0.42381, 0.11348, 0.06293, 0.07976)


def normal_nodes(count: int, dimensions: int) -> tuple[Floats, Floats]:
    """Nodes (count, dimensions) and weights (count,) for independent standard normals.

    The first dimension, for the national swing, is a midpoint rule that is finest near zero and
    reaches ±12. The others follow a Kronecker sequence, adjusted so that the weighted covariance is
    exactly the identity. Node ``k`` is minus node ``count − 1 − k``, so both parties are treated
    alike: give each such pair the same value of any other parameter. ``count`` must be even, and
    well above ``dimensions``.
    """
    from scipy.special import ndtri

    half = count // 2
    swing, weights = _positive_swings(half)
    others = ndtri(kronecker(half, dimensions - 1))
    nodes = np.column_stack([swing, others])
    root = np.linalg.cholesky(nodes.T @ (nodes * weights[:, None]))
    nodes = np.linalg.solve(root, nodes.T).T
    return in_opposite_pairs(nodes), np.concatenate([weights[::-1], weights]) / 2


def _positive_swings(count: int) -> tuple[Floats, Floats]:
    """The midpoint rule in t(z), whose slope is a bell on a floor, for the normal's upper half."""
    from scipy.special import ndtr

    def position(z: Floats) -> Floats:
        bell: Floats = _CORE_SD * np.sqrt(2 * np.pi) * (ndtr(z / _CORE_SD) - 0.5)
        return bell + _TAIL_DENSITY * z

    def slope(z: Floats) -> Floats:
        return np.exp(-0.5 * (z / _CORE_SD) ** 2) + _TAIL_DENSITY

    midpoints = (np.arange(count) + 0.5) / count * position(np.array(_REACH))
    z = np.zeros(count)
    for _ in range(_NEWTON_STEPS):
        z = z + (midpoints - position(z)) / slope(z)
    weights = np.exp(-0.5 * z**2) / slope(z)
    return z, weights / weights.sum()


def in_opposite_pairs(half: Floats) -> Floats:
    """The rows of ``half`` after their negatives, so that the first row is minus the last."""
    return np.concatenate([-half[::-1], half])


def kronecker(count: int, dimensions: int) -> Floats:
    """(count, dimensions) points that cover (0, 1) evenly over every run of consecutive rows."""
    candidates = range(2, 16 * dimensions + 2)
    primes = [n for n in candidates if all(n % d for d in range(2, int(n**0.5) + 1))]
    steps = np.concatenate([_FIRST_STEPS, np.sqrt(primes)])[:dimensions]
    points = (0.5 + np.outer(np.arange(count) + 0.5, steps)) % 1
    return np.clip(points, 1e-9, 1 - 1e-9)
