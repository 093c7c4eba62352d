"""Weighted nodes for averaging over standard normal shocks."""

import numpy as np

from hustings.numerics.arrays import Floats

_REACH = 12.0  # standard deviations; in a lopsided year a tied House lies far out in the tail


def normal_nodes(count: int, dimensions: int, seed: int = 0) -> tuple[Floats, Floats]:
    """Nodes (count, dimensions) and weights (count,) for independent standard normals.

    The first dimension, for the national swing, is a trapezoid rule in asinh(z) that reaches
    ±12. The others follow a randomly shifted Kronecker sequence, adjusted so that the weighted
    covariance is exactly the identity. Node ``k`` is minus node ``count − 1 − k``, so both
    parties are treated alike: give each such pair the same value of any other parameter.
    ``count`` must be even, and well above ``dimensions``.
    """
    from scipy.special import ndtri

    half = count // 2
    t = (np.arange(half) + 0.5) / half * np.arcsinh(_REACH)
    weights = np.exp(-0.5 * np.sinh(t) ** 2) * np.cosh(t)
    weights /= weights.sum()
    others = ndtri(kronecker(half, dimensions - 1, seed))
    nodes = np.column_stack([np.sinh(t), others])
    root = np.linalg.cholesky(nodes.T @ (nodes * weights[:, None]))
    nodes = np.linalg.solve(root, nodes.T).T
    return np.vstack([-nodes[::-1], nodes]), np.concatenate([weights[::-1], weights]) / 2


def kronecker(count: int, dimensions: int, seed: int) -> Floats:
    """(count, dimensions) points that cover (0, 1) evenly over every run of consecutive rows."""
    candidates = range(2, 16 * dimensions + 2)
    primes = [n for n in candidates if all(n % d for d in range(2, int(n**0.5) + 1))][:dimensions]
    shift = np.random.default_rng(seed).random(dimensions)
    points = (shift + np.outer(np.arange(count), np.sqrt(primes))) % 1
    return np.clip(points, 1e-9, 1 - 1e-9)
