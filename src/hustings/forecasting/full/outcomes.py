"""From a normal belief about the shares to the form that every forecast takes.

Races share some forty factors, far more than a few hundred nodes can cover. Only a few
combinations of them move a chamber's seats or the national vote, so the nodes are spent on those.
The rest is a normal spread about each node, over which a race's chance is averaged exactly.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from hustings.forecasting.conditioning import LinkedShare
from hustings.forecasting.full.belief import Belief
from hustings.forecasting.full.regression import Shape
from hustings.forecasting.outcomes import Outcomes
from hustings.numerics.arrays import Floats
from hustings.numerics.nodes import normal_nodes

_NODES = 768
_FACTORS = 40
_SEAT_DIRECTIONS = 2  # that the nodes cover, beside the swing and the national vote
_SWINGS = np.linspace(-3, 3, 13)  # standard deviations, at which those directions are sought
_SAFE_WEIGHT = 0.1  # of a safe race in choosing the factors, where a toss-up has about one
_NATION_IMPORTANCE = 0.1  # of a chamber; enough that the factors keep nearly all of it
_MOST_STRETCHED = 4  # standard deviations, past which the national error's tails stop widening
_NATIONAL_DEGREES = 8  # about the number of elections from which the national error is learnt


def outcomes_of(
    belief: Belief, chambers: Sequence[Floats], shape: Shape
) -> tuple[Outcomes, list[LinkedShare]]:
    """The races' outcomes, and the national shares that follow them in a belief.

    Args:
        chambers: For each chamber in turn, the seats that each of its races is worth.
    """
    races = sum(map(len, chambers))
    national = np.full(len(belief.mean) - races, _NATION_IMPORTANCE)
    loadings = _factors(belief, np.concatenate([*(x / x.sum() for x in chambers), national]))
    own = belief.own + np.maximum(belief.shared_variance - (loadings**2).sum(axis=1), 0)
    gradients = _seat_gradients(belief.mean, loadings, own, chambers)
    directions = _directions(loadings, loadings[races:], gradients)
    shocks, weights, sizes = _nodes(directions)
    scale = np.exp(shape.scale_sd * sizes)
    outcomes = Outcomes(
        mean=belief.mean[:races],
        sd=np.sqrt(own[:races] / shape.variance_ratio),
        loadings=loadings[:races],
        shocks=shocks,
        weights=weights,
        scale=scale / np.sqrt(weights @ scale**2),
        tail_weight=np.full(_NODES, shape.tail_weight),
        tail_ratio=shape.tail_ratio,
        spread=scipy.linalg.null_space(directions),
    )
    shares = zip(belief.mean[races:], np.sqrt(own[races:]), loadings[races:], strict=True)
    return outcomes, [LinkedShare(float(mean), float(sd), row) for mean, sd, row in shares]


def _factors(belief: Belief, importance: Floats) -> Floats:
    """(shares, factors): loadings, of which the first is the swing that moves seats most.

    The others are the principal components of the rest, weighted towards close races and by each
    share's ``importance``. What they leave joins each race's own error.
    """
    variance = belief.variance
    uncertain = variance > 0
    loadings = np.zeros((len(variance), min(_FACTORS, max(1, uncertain.sum()))))
    if not uncertain.any():
        return loadings
    shared = belief.loadings[uncertain]
    closeness = _SAFE_WEIGHT + np.exp(
        -0.5 * (belief.mean[uncertain] - 0.5) ** 2 / variance[uncertain]
    )
    closeness *= importance[uncertain]
    direction = closeness @ shared / np.linalg.norm(closeness @ shared)
    swing = shared @ direction
    rest = shared - np.outer(swing, direction)
    count = min(loadings.shape[1], rest.shape[1])
    weighted = rest * np.sqrt(closeness)[:, None]
    _, axes = scipy.linalg.eigh(
        weighted.T @ weighted, subset_by_index=(len(direction) - count, len(direction) - 1)
    )
    loadings[uncertain, :count] = np.column_stack([swing, rest @ axes[:, :0:-1]])
    return loadings


def _seat_gradients(
    mean: Floats, loadings: Floats, own: Floats, chambers: Sequence[Floats]
) -> Floats:
    """(chambers × swings, factors): how far each factor moves a chamber's expected seats.

    A row is for one size of the swing. It is in standard deviations of the seats given the
    factors, and is scaled down where that swing is unlikely.
    """
    sd = np.sqrt((loadings[:, 1:] ** 2).sum(axis=1) + own + 1e-24)
    z = (mean - 0.5 + np.outer(_SWINGS, loadings[:, 0])) / sd
    density, variance = np.exp(-0.5 * z**2) / sd, scipy.special.ndtr(z) * scipy.special.ndtr(-z)
    rows = []
    for stop, worth in zip(np.cumsum([len(x) for x in chambers]), chambers, strict=True):
        chamber = slice(stop - len(worth), stop)
        seats_sd = np.sqrt(variance[:, chamber] @ worth**2 + 1e-12)
        weight = np.exp(-(_SWINGS**2) / 4) / seats_sd
        rows.append(weight[:, None] * (density[:, chamber] * worth) @ loadings[chamber])
    return np.concatenate(rows)


def _directions(loadings: Floats, national: Floats, gradients: Floats) -> Floats:
    """(directions, factors): orthonormal rows for the nodes to cover, by how far they move seats.

    They span the swing, the ``national`` shares, and the main components of what is left of
    ``gradients``. Their signs depend on neither the races' order nor the factors' own signs.
    """
    swing_and_nation = np.vstack([np.eye(loadings.shape[1])[0], national])
    rest = scipy.linalg.null_space(swing_and_nation, rcond=1e-10)
    main = np.linalg.svd(gradients @ rest, full_matrices=False).Vh[:_SEAT_DIRECTIONS] @ rest.T
    covered = np.vstack([scipy.linalg.null_space(rest.T).T, main])
    directions: Floats = np.linalg.svd(gradients @ covered.T).Vh @ covered
    skew = ((loadings @ directions.T) ** 3).sum(axis=0)
    return directions * np.where(skew < 0, -1, 1)[:, None]


def _nodes(directions: Floats) -> tuple[Floats, Floats, Floats]:
    """Shocks, weights, and a standard normal for the size of errors that mirrored nodes share."""
    nodes, weights = normal_nodes(_NODES, len(directions) + 1)
    # The earlier a column, the more evenly it is covered. Only the last directions matter less.
    size_column = max(min(2, len(directions)), len(directions) - _SEAT_DIRECTIONS)
    half = nodes[_NODES // 2 :, size_column]
    sizes = np.concatenate([half[::-1], half])
    shocks = np.delete(nodes, size_column, axis=1) @ directions
    swing = shocks[:, 0] * (
        1 + np.minimum(shocks[:, 0] ** 2, _MOST_STRETCHED**2) / (4 * _NATIONAL_DEGREES)
    )
    shocks[:, 0] = swing / np.sqrt(weights @ swing**2)  # close to Student's t
    return shocks, weights, sizes - weights @ sizes
