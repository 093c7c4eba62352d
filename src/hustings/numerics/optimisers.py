"""Optimisers: for a fixed point, for many small bounded maxima, and for one large maximum."""

from collections import deque
from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

from hustings.numerics.arrays import Floats, Ints

_MIXED_SWEEPS = 8  # how many earlier sweeps are mixed, unless the caller says otherwise
_RIDGE = 1e-10  # as a share of the diagonal: residuals become collinear near the answer

Derivatives = Callable[[Floats, Ints], tuple[Floats, Floats, Floats]]
"""From (rows, terms) points and the rows' numbers: values, gradients and minus the Hessians."""

_MAX_NEWTON_STEPS = 30
_NEWTON_SETTLED = 1e-3  # twice the gain that a further step promises
_LEAST_CURVATURE = 1e-3
_LONGEST_NEWTON_STEP = 0.5

_BFGS_MEMORY = 30
_MAX_BFGS_STEPS = 1000
_BFGS_SETTLED = 0.01  # twice the gain that a further step promises
_ROUNDING = 1.0  # a promise under this may be lost in single precision


class Sweep(Protocol):
    """One application of the map whose fixed point is sought."""

    @property
    def image(self) -> Floats:
        """Where the map sent the point."""

    @property
    def settled(self) -> bool:
        """Whether the point was close enough to being fixed."""


S = TypeVar("S", bound=Sweep)


def fixed_point(
    sweep: Callable[[Floats], S],
    start: Floats,
    *,
    worse: Callable[[S, S], bool],
    max_sweeps: int,
    memory: Callable[[int, S], int] | None = None,
) -> tuple[S, int]:
    """Iterate with Anderson mixing (Walker and Ni 2011) until a sweep has settled.

    Returns the last sweep accepted, and how many were made.

    Args:
        sweep: Applies the map.
        start: The first point.
        worse: Whether a sweep from a mixed point is worse than the one before. If so it is thrown
            away with the history, and the iteration restarts from that earlier image.
        max_sweeps: When to give up.
        memory: How many earlier sweeps to mix with this one, given its number.
    """
    point, sweeps = start, 0
    images: list[Floats] = []
    residuals: list[Floats] = []
    accepted: S | None = None
    while accepted is None or (not accepted.settled and sweeps < max_sweeps):
        latest, sweeps = sweep(point), sweeps + 1
        if accepted is not None and len(images) > 1 and worse(latest, accepted):
            point, images, residuals = accepted.image, [], []
            continue
        accepted = latest
        kept = 1 + (_MIXED_SWEEPS if memory is None else memory(sweeps, latest))
        images = [*images, latest.image][-kept:]
        residuals = [*residuals, images[-1] - point][-kept:]
        point = _mixed(np.array(images), np.array(residuals))
    return accepted, sweeps


def _mixed(images: Floats, residuals: Floats) -> Floats:
    """The mix of recent images (rows) whose residuals most nearly cancel."""
    changes = residuals[1:] - residuals[:-1]
    gram = changes @ changes.T
    gram += np.diag(_RIDGE * gram.diagonal() + 1e-300)
    mix = np.linalg.solve(gram, changes @ residuals[-1])
    return np.asarray(np.diff(mix, prepend=0, append=1) @ images)


def maximise_each(derivatives: Derivatives, start: Floats, low: Floats, high: Floats) -> Floats:
    """Climb from each row of ``start`` to a local maximum, by projected Newton steps.

    The terms are of order 1. One that presses on its bound is held there, curvature of the wrong
    sign counts by its size, and a step that fails is tried again shorter.
    """
    points, rows = np.clip(start, low, high), np.arange(len(start))
    if not len(rows):
        return points
    values, gradient, information = derivatives(points, rows)
    share = np.ones(len(rows))
    for _ in range(_MAX_NEWTON_STEPS):
        here, slope = points[rows], gradient[rows]
        free = np.where(slope < 0, here > low[rows], here < high[rows])
        curvature, axes = np.linalg.eigh(information[rows] * free[:, None] * free[:, :, None])
        along = np.einsum("rab,ra->rb", axes, slope * free) / (np.abs(curvature) + _LEAST_CURVATURE)
        step = np.einsum("rab,rb->ra", axes, along)
        length = np.maximum(np.abs(step).max(axis=1) / _LONGEST_NEWTON_STEP, 1)
        step *= (share[rows] / length)[:, None]
        moving = (step * slope * free).sum(axis=1) > _NEWTON_SETTLED
        rows = rows[moving]
        if not len(rows):
            break
        trial = np.clip((here + step)[moving], low[rows], high[rows])
        found = derivatives(trial, rows)
        better = found[0] > values[rows]
        for kept, new in zip((points, values, gradient, information), (trial, *found), strict=True):
            kept[rows[better]] = new[better]
        share[rows] = np.where(better, np.minimum(2 * share[rows], 1), share[rows] / 4)
    return points


class Place(Protocol):
    """The function at one point."""

    @property
    def at(self) -> Floats: ...
    @property
    def value(self) -> float: ...
    @property
    def gradient(self) -> Floats: ...


P = TypeVar("P", bound=Place)
Precondition = Callable[[Floats], Floats]


def ascend(
    here: P,
    evaluate: Callable[[Floats, P], P],
    preconditioner: Callable[[P], Precondition],
    longest_step: float,
) -> tuple[P, int, bool]:
    """Climb by limited-memory BFGS (Nocedal 1980), with a preconditioner that the problem supplies.

    Returns the maximum, the number of steps, and whether it was reached.
    ``evaluate`` is also given the current place, to start its own inner fits from.
    """
    pairs: deque[tuple[Floats, Floats]] = deque(maxlen=_BFGS_MEMORY)
    for steps in range(_MAX_BFGS_STEPS):
        if steps < 8 or steps % 4 == 0 or not pairs:
            precondition = preconditioner(here)
        step = _direction(here.gradient, pairs, precondition)
        promise = float(step @ here.gradient)
        if promise < _BFGS_SETTLED:
            return here, steps, True
        step *= min(1.0, longest_step / np.abs(step).max())
        for _ in range(8):
            there = evaluate(here.at + step, here)
            if there.value > here.value:
                break
            step /= 3
        else:
            if not pairs:
                return here, steps, promise < _ROUNDING
            pairs.clear()
            continue
        change = here.gradient - there.gradient
        if step @ change > 1e-3 * (step @ here.gradient):
            pairs.append((step, change))
        here = there
    return here, _MAX_BFGS_STEPS, False


def _direction(
    gradient: Floats, pairs: deque[tuple[Floats, Floats]], precondition: Precondition
) -> Floats:
    direction, taken = gradient.copy(), []
    for step, change in reversed(pairs):
        curvature = step @ change
        taken.append((step @ direction / curvature, curvature))
        direction -= taken[-1][0] * change
    direction = precondition(direction)
    for (step, change), (amount, curvature) in zip(pairs, reversed(taken), strict=True):
        direction += step * (amount - change @ direction / curvature)
    return direction
