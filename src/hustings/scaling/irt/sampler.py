"""Hamiltonian Monte Carlo over all positions and items at once: its density, chain and metric.

The metric comes from the posterior's average curvature.
Given the items, members are independent, and the reverse. What is slow is the few ways in which
the whole space can shift, stretch or bend while the items follow. They are the leading singular
vectors of the whitened curvature across members and items: a singular value s marks a direction
of variance 1/(1 − s), and the metric takes steps of that size along it.
"""

import copy
import math
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np
from scipy.sparse import block_diag, csr_array

from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.hamiltonian import ChainState, Factor, Metric, transition
from hustings.scaling.irt.likelihood import binary_log_likelihood, ordered_derivatives
from hustings.scaling.irt.model import ItemResponseModel
from hustings.scaling.irt.normals import block_diagonal
from hustings.scaling.irt.priors import IrtPriors

_DENSE = 0.2  # above this share of cells filled, whole rows are faster than lists of cells
_NO_INFORMATION = np.empty((0, 0, 0)), np.empty((0, 0, 0)), np.empty((0, 0, 0), np.float32)

_WINDOWS = (12, 20, 36)  # warm-up trajectories before each new metric
_TUNING = 40
_CURVATURE_POINTS = 12
_ACCEPTANCE = 0.8
_DURATION = 1.8  # in posterior standard deviations

_RANK_PER_DIMENSION = 12
_RANK_WITH_A_WALK = 32  # each stretch of time can shift and stretch by itself
_POWER_STEPS = 6
_WORTH_CORRECTING = 0.5
_LEAST_PRECISION = 1e-4
_FILLED = 0.1  # above this share, the curvature is multiplied faster as a dense matrix


class PosteriorDensity:
    """A ``numerics.hamiltonian.Density`` over the positions, then the items' free parameters."""

    def __init__(self, model: ItemResponseModel, priors: IrtPriors) -> None:
        self.model, self.priors = model, priors
        self.rotatable = model.dims > 1 and priors.rotatable
        blocks = [priors.position_precision(), block_diagonal(priors.items.precision)]
        self._precision = block_diag(blocks, format="csr")
        self._precision.eliminate_zeros()
        self._shift = np.concatenate([priors.positions.shift.ravel(), priors.items.shift.ravel()])
        self._rows = _whole_rows(model.answers) if model.terms == model.dims + 1 else None

    def __call__(self, point: Floats, gradient: Floats, want_value: bool) -> float:
        model = self.model
        if self._rows is not None:
            value = binary_log_likelihood(*self._rows, model.dims, point, gradient, want_value)
            return value + self._add_prior(point, gradient)
        positions, items = model.split(point)
        cells, x, natural = model.cells, positions.T.copy(), model.natural(items)
        sums = np.zeros(x.shape), np.zeros(natural.shape)
        value = ordered_derivatives(
            cells.members, cells.starts, cells.levels, x, natural, *sums, *_NO_INFORMATION
        )
        of_positions, of_items = model.split(gradient)
        of_positions[:], of_items[:] = sums[0].T, sums[1]
        value += self._add_prior(np.concatenate([positions.ravel(), natural.ravel()]), gradient)
        of_items[:] = model.in_free_terms(of_items, items)
        return value + model.log_volume(items)

    def _add_prior(self, natural: Floats, gradient: Floats) -> float:
        """Add the priors' gradient, and return their log density."""
        slope = self._shift - self._precision @ natural
        gradient += slope
        return float(natural @ slope + natural @ self._shift) / 2


def _whole_rows(answers: Ints) -> tuple[Ints, Ints] | None:
    """Votes of 1 and −1, and each member's span; None if too sparse."""
    given = answers > 0
    first, last = given.argmax(axis=1), given.shape[1] - given[:, ::-1].argmax(axis=1)
    if given.sum() < _DENSE * (last - first).sum():
        return None
    votes = np.ascontiguousarray((2 * answers - 3) * given, np.int8)
    return votes, np.column_stack([first, last])


@dataclass(frozen=True)
class HamiltonianChain:
    """All that is needed to go on drawing.

    Where rotating the space changes no prior, the chain keeps to one orientation:
    that in which ``frame.T @ positions`` is symmetric. It stands for all others if it is weighted
    by the volume of its orbit, Π |λ_a + λ_b| over pairs of that matrix's eigenvalues. A second
    Metropolis test applies the weight.
    """

    density: PosteriorDensity
    frame: Floats
    metric: Metric
    state: ChainState
    step: float
    rng: np.random.Generator

    def draw(self, count: int, *, tune: bool = False) -> tuple["HamiltonianChain", Floats, float]:
        """The chain ``count`` draws on, the draws (count, parameters) and the acceptance rate."""
        rng, state, step = copy.deepcopy(self.rng), self.state, self.step
        density, weight = self.density, self._orbit(state)
        points, steps, accepted = np.empty((count, len(state.point))), [], 0.0
        for done in range(count):
            offer, chance = transition(density, self.metric, state, step, _DURATION, rng)
            if (offered := self._orbit(offer)) > weight * rng.random():
                state, weight = offer, offered
            points[done] = state.point
            accepted += chance
            if tune:
                step *= math.exp((chance - _ACCEPTANCE) / math.sqrt(1 + done))
                steps.append(step)
        if tune:
            step = float(np.exp(np.log(steps[count // 2 :]).mean()))
        return replace(self, state=state, step=step, rng=rng), points, accepted / count

    def _orbit(self, state: ChainState) -> float:
        if not self.density.rotatable:
            return 1.0
        positions = self.density.model.split(state.point)[0]
        roots = np.linalg.eigvalsh(self.frame.T @ positions / len(positions)).tolist()
        return math.prod(abs(a + b) for a, b in combinations(roots, 2))


def warmed_up(
    density: PosteriorDensity, centre: Floats, seed: np.random.SeedSequence
) -> HamiltonianChain:
    """Start with every member scattered about ``centre``, then learn the metric and the step."""
    rng, point = np.random.default_rng(seed), centre.copy()
    model, priors = density.model, density.priors
    positions, items = model.split(point)
    information = model.derivatives([positions], items, priors.items).position_information
    precision = priors.position_precision(information).diagonal().reshape(positions.shape)
    positions += rng.standard_normal(positions.shape) / np.sqrt(precision)
    frame, state = positions.copy(), ChainState.at(density, point)
    metric = metric_at(density, point[None], frame)
    chain = HamiltonianChain(density, frame, metric, state, 0.5 * len(point) ** -0.25, rng)
    for window in _WINDOWS:
        chain, points, _ = chain.draw(window, tune=True)
        recent = points[window // 3 :: max(1, 2 * window // (3 * _CURVATURE_POINTS))]
        chain = replace(chain, metric=metric_at(density, recent, frame))
    return chain.draw(_TUNING, tune=True)[0]


def metric_at(density: PosteriorDensity, points: Floats, frame: Floats) -> Metric:
    """From ``points`` (draws, parameters). A space that could rotate is held to ``frame``."""
    model, priors = density.model, density.priors
    positions, items = model.split(points)
    curvature = model.derivatives(list(positions), items, priors.items, cross=True)
    of_members = _position_root(priors, curvature.position_information)
    of_items = block_diagonal(_inverse_roots(curvature.item_information))
    cross = curvature.cross
    if cross.nnz > _FILLED * np.prod(cross.shape):
        cross = cross.toarray()

    def forward(vectors: Floats) -> Floats:
        return np.asarray(of_items.T @ (cross @ (of_members @ vectors).astype(np.float32)))

    def backward(vectors: Floats) -> Floats:
        return np.asarray(of_members.T @ (cross.T @ (of_items @ vectors).astype(np.float32)))

    turns = _rotations(frame) if density.rotatable else np.empty((frame.size, 0))
    fixed = np.linalg.qr(of_members.T @ turns)[0]
    rank = _RANK_WITH_A_WALK if priors.walk else _RANK_PER_DIMENSION * model.dims
    rank = min(rank, cross.shape[0], len(fixed) - fixed.shape[1])
    basis: Floats = np.random.default_rng(0).standard_normal((len(fixed), rank))
    for step in range(_POWER_STEPS + 1):
        basis = backward(forward(basis)) if step else basis
        basis = np.linalg.qr(np.column_stack([fixed, basis]))[0][:, fixed.shape[1] :]
    followers, strengths, turn = np.linalg.svd(forward(basis), full_matrices=False)
    slow = strengths > _WORTH_CORRECTING
    directions = np.column_stack(
        [
            np.vstack([basis @ turn.T, -followers])[:, slow] / np.sqrt(2),
            np.pad(fixed, ((0, len(followers)), (0, 0))),
        ]
    )
    variances = 1 / np.maximum(1 - strengths[slow], _LEAST_PRECISION)
    variances = np.pad(variances, (0, fixed.shape[1]))[:, None]
    root = csr_array(block_diag([of_members, of_items], format="csr"))
    moves = (root @ directions).T
    return Metric(
        covariance=Factor.of(root @ root.T, moves, (variances - 1) * moves),
        root=Factor.of(root, moves, (np.sqrt(variances) - 1) * directions.T),
    )


def _position_root(priors: IrtPriors, information: Floats) -> csr_array:
    """R, with RRᵀ the positions' covariance given the items: a block for each member or career."""
    if priors.walk is None:
        return block_diagonal(_inverse_roots(priors.positions.precision + information))
    order = priors.walk.order
    precision = priors.position_precision(information)[order][:, order]
    ends = np.cumsum([0, *map(len, priors.walk.careers())])
    roots = [_inverse_roots(precision[a:b, a:b].toarray()) for a, b in pairwise(ends)]
    return csr_array(block_diag(roots, format="csr"))[np.argsort(order)]


def _inverse_roots(precisions: Floats) -> Floats:
    return np.linalg.inv(np.linalg.cholesky(precisions)).mT


def _rotations(frame: Floats) -> Floats:
    """(members · dims, pairs of dimensions): each way in which ``frame`` can start to turn."""
    pairs = list(combinations(range(frame.shape[1]), 2))
    turns = np.zeros((*frame.shape, len(pairs)))
    for k, (a, b) in enumerate(pairs):
        turns[:, a, k], turns[:, b, k] = frame[:, b], -frame[:, a]
    return turns.reshape(frame.size, len(pairs))
