"""The quick fit: variational EM, with each member's whole posterior held on a grid.

A member who often votes with the other side is either a moderate or an extremist, so their
likelihood can have two peaks, and climbing it would find whichever was nearer. Instead every
member is tried at every place. That is cheap, because a vote's log-likelihood at a place is the
same for all who voted the same way: it is tabulated at knots, summed for each member by one matrix
product, and carried to a finer grid by a cubic B-spline. Each vote's terms have a normal
approximate posterior, which takes one Newton step in a sweep.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hustings.numerics.arrays import Floats
from hustings.numerics.optimisers import fixed_point
from hustings.progress import progress
from hustings.scaling.irt.normals import Belief, NormalTerms, outer
from hustings.scaling.unfolding.model import (
    TERMS,
    VoteBatch,
    expected_likelihood,
    index_moments,
    powers,
    rescaling,
)


def _places(steps: Floats) -> Floats:
    """Even steps to places that are closest together near 0, and reach past ±8."""
    return np.asarray(1.5 * np.sinh(steps / 1.5))


_KNOT_GAP = 0.04
_KNOT_STEPS, _GRID_STEPS = np.arange(-92, 93), np.arange(-90, 90.1, 0.25)
KNOTS, GRID = _places(_KNOT_GAP * _KNOT_STEPS), _places(_KNOT_GAP * _GRID_STEPS)
_GAPS = np.abs(_KNOT_STEPS[:, None] - _GRID_STEPS)
_SPLINE = ((np.maximum(2 - _GAPS, 0) ** 3 - 4 * np.maximum(1 - _GAPS, 0) ** 3) / 6).astype("f4")
_LOG_PRIOR = (np.log(np.gradient(GRID)) - GRID**2 / 2).astype(np.float32)
_DESIGN = powers(KNOTS)
_PRODUCTS = outer(_DESIGN).reshape(len(KNOTS), -1)

_START_SD = 0.1
_START_STEPS = 8
_FIRST_VARIANCES = np.array([10.0, 1.0, 10.0])  # of slope, curvature and intercept
_PRIOR_ROWS = 3.0  # the learned covariance leans on the first as if this many votes had shown it
_TOLERANCE = 0.005  # of the largest move of a position in a sweep, in its own SDs
_MAX_SWEEPS = 300
_LEAST_VARIANCE = 1e-5  # about that of rounding to the grid
_NEGLIGIBLE = -30.0  # a log weight; smaller ones would slow the arithmetic and change nothing


@dataclass(frozen=True)
class UnfoldingFit:
    """The approximate posterior, on a scale where the true positions have mean 0 and SD 1.

    Attributes:
        chances: (members, places of ``GRID``): each member's posterior.
        item_prior: The learned (3, 3) precision of a vote's terms.
    """

    chances: Floats
    items: Belief
    item_prior: Floats
    sweeps: int
    converged: bool

    @property
    def positions(self) -> Belief:
        """Each member's mean and variance, given what is believed of the votes."""
        return _moments(self.chances)

    def item_priors(self) -> NormalTerms:
        """The same prior for each vote."""
        precisions = np.tile(self.item_prior, (len(self.items.mean), 1, 1))
        return NormalTerms(np.zeros_like(self.items.mean), precisions)

    def chance_of_yea(self) -> Floats:
        """(members, items), averaged over what is believed of both."""
        from scipy.special import ndtr

        mean, variance = index_moments(GRID, self.items, slice(None))
        return np.asarray(self.chances @ ndtr(mean / np.sqrt(1 + variance)).T)


@dataclass(frozen=True)
class _Sweep:
    chances: Floats
    items: Belief
    image: Floats
    residual: float
    settled: bool


def variational_fit(batches: Sequence[VoteBatch], start: Floats) -> UnfoldingFit:
    """Fit from ``start``, (members,) of mean 0 and variance 1."""
    count = sum(batch.votes.shape[1] for batch in batches)
    items = Belief.certain(np.zeros((count, TERMS)))
    chances = _normalised(-0.5 * ((GRID - start[:, None]) / _START_SD) ** 2)
    for _ in range(_START_STEPS):
        tables = [expected_likelihood(KNOTS, items, batch.items) for batch in batches]
        items = _better_items(batches, tables, chances, items, np.diag(1 / _FIRST_VARIANCES))
    last_places = start

    def sweep(point: Floats) -> _Sweep:
        nonlocal last_places
        mean, covariance = np.split(point.reshape(count, -1), [TERMS], axis=1)
        before = Belief(mean, covariance.reshape(count, TERMS, TERMS))
        chances, after = _sweep(batches, len(start), before)
        positions, image = _moments(chances), _flat(after)
        variances = positions.covariance[:, 0, 0]
        moves = (positions.mean[:, 0] - last_places) ** 2 / variances
        largest, last_places = float(np.sqrt(moves.max())), positions.mean[:, 0]
        residual = float(np.linalg.norm(image - point))
        return _Sweep(chances, after, image, residual, largest <= _TOLERANCE)

    def worse(latest: _Sweep, before: _Sweep) -> bool:
        return not latest.residual < 2 * before.residual

    # A mixed point may be nonsense, and is then thrown away.
    with progress("Placing the members"), np.errstate(all="ignore"):
        last, sweeps = fixed_point(sweep, _flat(items), worse=worse, max_sweeps=_MAX_SWEEPS)
    return UnfoldingFit(last.chances, last.items, _item_prior(last.items), sweeps, last.settled)


def _flat(items: Belief) -> Floats:
    return np.hstack([items.mean, items.covariance.reshape(len(items.mean), -1)]).ravel()


def _sweep(batches: Sequence[VoteBatch], size: int, items: Belief) -> tuple[Floats, Belief]:
    """Each member's posterior given the votes' terms, and better terms on the standard scale."""
    tables = [expected_likelihood(KNOTS, items, batch.items) for batch in batches]
    at_knots = np.zeros((size, len(KNOTS)), np.float32)
    for batch, table in zip(batches, tables, strict=True):
        at_knots[batch.members] += batch.sides @ table[0].reshape(-1, len(KNOTS))
    chances = _normalised(at_knots @ _SPLINE + _LOG_PRIOR)
    items = _better_items(batches, tables, chances, items, _item_prior(items))
    everyone = _moments(chances.mean(axis=0, keepdims=True))
    return chances, items.times(rescaling(everyone.mean.item(), everyone.covariance.item() ** 0.5))


def _item_prior(items: Belief) -> Floats:
    """The likeliest precision under which slope and curvature are independent.

    If they could go together, a bend of the whole scale would pass for a bend of every curve, and
    nothing would fix the distances on one wing against those on the other.
    """
    moment = items.second_moment().sum(axis=0) + _PRIOR_ROWS * np.diag(_FIRST_VARIANCES)
    moment /= len(items.mean) + _PRIOR_ROWS
    precision = np.linalg.inv(moment)
    precision[:2, :2] += np.diag(1 / moment.diagonal()[:2]) - np.linalg.inv(moment[:2, :2])
    return precision


def _better_items(
    batches: Sequence[VoteBatch],
    tables: Sequence[Floats],
    chances: Floats,
    items: Belief,
    prior: Floats,
) -> Belief:
    """A Newton step for each vote. Its covariance goes half way, since a whole step overshoots."""
    weights = chances @ _SPLINE.T
    gradient = -items.mean @ prior
    precision = np.tile(prior, (len(gradient), 1, 1))
    for batch, table in zip(batches, tables, strict=True):
        voters = (batch.sides.T @ weights[batch.members]).reshape(table.shape[1:])
        slopes, curvatures = np.einsum("sjk,dsjk->djk", voters, table[1:])
        gradient[batch.items] += slopes @ _DESIGN
        precision[batch.items] += (curvatures @ _PRODUCTS).reshape(-1, TERMS, TERMS)
    step = NormalTerms(gradient, precision).belief()
    return Belief(items.mean + step.mean, (items.covariance + step.covariance) / 2)


def _normalised(log_weights: Floats) -> Floats:
    weights = np.exp(np.maximum(log_weights - log_weights.max(axis=1, keepdims=True), _NEGLIGIBLE))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def _moments(chances: Floats) -> Belief:
    first, second, total = (chances @ powers(GRID)).T
    mean = first / total
    variance = np.maximum(second / total - mean**2, _LEAST_VARIANCE)
    return Belief(mean[:, None], variance[:, None, None])
