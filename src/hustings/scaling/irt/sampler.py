"""Hamiltonian Monte Carlo over all positions and items at once: its density and its metric.

Given the items, members are independent, and the reverse. What is slow is the few ways in which
the whole space can shift, stretch or bend while the items follow. The metric finds them in the
posterior's average curvature.
"""

import math
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from scipy.sparse import block_diag, csr_array

from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.chains import HamiltonianChain, coupled_metric
from hustings.numerics.hamiltonian import ChainState, Metric
from hustings.numerics.jit import kernel
from hustings.numerics.matrices import inverse_roots
from hustings.scaling.blocks import vote_spans
from hustings.scaling.irt.likelihood import binary_log_likelihood, ordered_derivatives
from hustings.scaling.irt.model import Derivatives, ItemResponseModel
from hustings.scaling.irt.normals import block_diagonal
from hustings.scaling.irt.priors import IrtPriors

_DENSE = 0.2  # above this share of cells filled, whole rows are faster than lists of cells
_NO_INFORMATION = np.empty((0, 0, 0)), np.empty((0, 0, 0)), np.empty((0, 0, 0), np.float32)

_RANK_PER_DIMENSION = 12
_RANK_WITH_A_WALK = 32  # each stretch of time can shift and stretch by itself
_SLOWEST_ITEMS = 0.5
_FASTEST_MEMBERS = 2.0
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
        rows = self._precision
        return _add_normal(rows.indptr, rows.indices, rows.data, self._shift, natural, gradient)


@kernel
def _add_normal(
    starts: Ints, columns: Ints, values: Floats, shift: Floats, point: Floats, gradient: Floats
) -> float:
    """Of ``shift · θ − θᵀ precision θ / 2``, with the precision in compressed rows."""
    total = 0.0
    for i in range(len(point)):
        slope = shift[i]
        for k in range(starts[i], starts[i + 1]):
            slope -= values[k] * point[columns[k]]
        gradient[i] += slope
        total += point[i] * (slope + shift[i])
    return total / 2


def _whole_rows(answers: Ints) -> tuple[Ints, Ints] | None:
    """Votes of 1 and −1, and each member's span; None if too sparse."""
    given, spans = answers > 0, vote_spans(answers)
    if given.sum() < _DENSE * np.diff(spans).sum():
        return None
    return np.ascontiguousarray((2 * answers - 3) * given, np.int8), spans


@dataclass(frozen=True)
class _Target:
    """A ``numerics.chains.Target``.

    Where rotating the space changes no prior, the chain keeps to one orientation:
    that in which ``frame.T @ positions`` is symmetric. It stands for all others if it is weighted
    by the volume of its orbit, Π |λ_a + λ_b| over pairs of that matrix's eigenvalues. A second
    Metropolis test applies the weight.
    """

    density: PosteriorDensity
    frame: Floats

    def metric(self, points: Floats) -> Metric:
        """A space that could rotate is held to ``frame``."""
        density, frame = self.density, self.frame
        model, priors = density.model, density.priors
        positions, items = model.split(points)
        curvature = model.derivatives(list(positions), items, priors.items, cross=True)
        of_members = _position_root(priors, curvature.position_information)
        of_items = block_diagonal(inverse_roots(curvature.item_information))
        cross = curvature.cross
        if cross.nnz > _FILLED * np.prod(cross.shape):
            cross = cross.toarray()
        turns = _rotations(frame) if density.rotatable else np.empty((frame.size, 0))
        rank = _RANK_WITH_A_WALK if priors.walk else _RANK_PER_DIMENSION * model.dims
        return coupled_metric(of_members, of_items, cross, rank, turns, _paces(priors, curvature))

    def after_trajectory(
        self, before: ChainState, reached: ChainState, rng: np.random.Generator
    ) -> ChainState:
        return reached if self._orbit(reached) > self._orbit(before) * rng.random() else before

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
    return HamiltonianChain.warmed_up(_Target(density, positions.copy()), point, rng)


def _paces(priors: IrtPriors, curvature: Derivatives) -> Floats | None:
    """How much faster or slower than the average curvature says each parameter should move.

    Items that outnumber the members limit the step, since each adds to a trajectory's error and
    many are skewed. At half their pace the step is nearly twice as long, and members mix as well.
    A member with few votes is skewed too: their variance is nearer the mean of the inverse
    curvature than the inverse of its mean.
    """
    if priors.walk is not None:
        return None
    positions, items = curvature.position_gradient, curvature.item_gradient
    precisions = curvature.position_traces + np.trace(priors.positions.precision, 0, 1, 2)
    of_members = np.sqrt(precisions.mean(axis=0) * (1 / precisions).mean(axis=0))
    of_members = np.minimum(of_members, _FASTEST_MEMBERS).repeat(positions.shape[1])
    of_items = np.clip(np.sqrt(positions.size / items.size), _SLOWEST_ITEMS, 1)
    return np.concatenate([of_members, np.full(items.size, of_items)])


def _position_root(priors: IrtPriors, information: Floats) -> csr_array:
    """R, with RRᵀ the positions' covariance given the items: a block for each member or career."""
    if priors.walk is None:
        return block_diagonal(inverse_roots(priors.positions.precision + information))
    order = priors.walk.order
    precision = priors.position_precision(information)[order][:, order]
    ends = np.cumsum([0, *map(len, priors.walk.careers())])
    roots = [inverse_roots(precision[a:b, a:b].toarray()) for a, b in pairwise(ends)]
    return csr_array(block_diag(roots, format="csr"))[np.argsort(order)]


def _rotations(frame: Floats) -> Floats:
    """(members · dims, pairs of dimensions): each way in which ``frame`` can start to turn."""
    pairs = list(combinations(range(frame.shape[1]), 2))
    turns = np.zeros((*frame.shape, len(pairs)))
    for k, (a, b) in enumerate(pairs):
        turns[:, a, k], turns[:, b, k] = frame[:, b], -frame[:, a]
    return turns.reshape(frame.size, len(pairs))
