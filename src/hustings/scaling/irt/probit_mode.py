"""The posterior mode of the quadratic-utility probit model (Clinton, Jackman and Rivers 2004).

    P(yea) = Φ(intercept_j + slope_j · x_i),   x ~ N(0, I),   (slope, intercept) ~ N(0, v·I)

Newton steps alternate between all votes and all members. The likelihood is blind to affine
maps of the space, along which alternation crawls, so each sweep also takes the map that the
priors like best. Anderson mixing then removes what remains of the slow directions.
"""

from dataclasses import dataclass

import numpy as np

from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.optimisers import fixed_point
from hustings.numerics.regression import row_derivatives, solve_each
from hustings.progress import progress
from hustings.scaling.irt.scale import best_affine_map
from hustings.scaling.starts import spectral_start

_TOLERANCE = 1e-4  # in each parameter's conditional posterior standard deviations


@dataclass(frozen=True)
class ProbitMode:
    """The mode, on the scale that the priors give it.

    Attributes:
        positions: (members, dims).
        items: (items, dims + 1): the slopes, then the intercept.
        information: (members, dims, dims): the precision of a position, given the items.
        log_posterior: Without the priors' constants.
    """

    positions: Floats
    items: Floats
    information: Floats
    log_posterior: float
    sweeps: int
    converged: bool


@dataclass(frozen=True)
class _Sweep:
    positions: Floats
    items: Floats
    information: Floats
    value_before: float
    largest_step: float

    @property
    def settled(self) -> bool:
        return self.largest_step <= _TOLERANCE

    @property
    def image(self) -> Floats:
        return np.concatenate([self.positions.ravel(), self.items.ravel()])


def probit_mode(
    votes: Ints,
    dims: int,
    item_variance: float = 25.0,
    *,
    start: Floats | None = None,
    max_sweeps: int = 2000,
) -> ProbitMode:
    """Fit ``votes`` (members, items), coded 1, −1 and 0 for missing."""
    by_item = np.ascontiguousarray(votes.T)
    split = len(votes) * dims
    start = spectral_start(votes, dims) if start is None else start
    start = np.concatenate([start.ravel(), np.zeros(len(by_item) * (dims + 1))])
    slack = 1e-7 * votes.size  # the rounding error of the log-likelihood

    def sweep(point: Floats) -> _Sweep:
        positions, items = point[:split].reshape(-1, dims), point[split:].reshape(-1, dims + 1)
        return _sweep(votes, by_item, positions, items, item_variance)

    def worse(latest: _Sweep, before: _Sweep) -> bool:
        return not latest.value_before > before.value_before - slack

    with progress("Finding the posterior mode"):
        best, sweeps = fixed_point(sweep, start, worse=worse, max_sweeps=max_sweeps)
    value = _item_derivatives(by_item, best.positions, best.items, item_variance, np.float64)[0]
    return ProbitMode(
        best.positions, best.items, best.information, float(value), sweeps, best.settled
    )


def _item_derivatives(
    by_item: Ints, positions: Floats, items: Floats, variance: float, precision: type
) -> tuple[float, Floats, Floats]:
    """The log posterior, with its gradient and information in each item."""
    design: Floats = np.vstack([positions.T, np.ones(len(positions))]).astype(precision)
    likelihood, gradient, information = row_derivatives(by_item, design, items)
    value = likelihood.sum() - 0.5 * ((positions**2).sum() + (items**2).sum() / variance)
    return value, gradient - items / variance, information + np.eye(len(design)) / variance


def _sweep(votes: Ints, by_item: Ints, positions: Floats, items: Floats, variance: float) -> _Sweep:
    dims = positions.shape[1]
    value, gradient, information = _item_derivatives(
        by_item, positions, items, variance, np.float32
    )
    step, item_size = _newton(gradient, information)
    items = items + step
    padded = np.column_stack([positions, np.ones(len(positions))])
    _, gradient, information = row_derivatives(votes, items.T.astype(np.float32), padded)
    information = information[:, :dims, :dims] + np.eye(dims)
    step, member_size = _newton(gradient[:, :dims] - positions, information)
    positions, items = best_affine_map(positions + step, items, variance)
    return _Sweep(positions, items, information, float(value), max(item_size, member_size))


def _newton(gradient: Floats, information: Floats) -> tuple[Floats, float]:
    """Each row's Newton step, and the largest in standard deviations."""
    step = solve_each(information, gradient)
    return step, float(np.sqrt(np.abs(np.einsum("ij,ij->i", step, gradient)).max()))
