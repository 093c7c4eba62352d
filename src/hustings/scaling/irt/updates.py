"""What the likelihood says about the items given the positions, and about the positions in turn."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from hustings.numerics.arrays import Bools, Floats, Ints
from hustings.numerics.jit import inline, kernel
from hustings.numerics.regression import solve_each
from hustings.numerics.special import rough_probit_slope
from hustings.numerics.threads import over_rows
from hustings.scaling.irt.cells import is_filled, vote_cells
from hustings.scaling.irt.model import ItemResponseModel
from hustings.scaling.irt.normals import Belief, NormalTerms, apply, outer

_LANES = 16  # members are padded to a multiple of this, so that no loop has a scalar tail
_ITEMS_A_BATCH = 128
_FEW_COLUMNS = 2  # so few are multiplied faster one at a time
_FEW_FUNCTIONS = 32  # up to this many, a basis is multiplied as a dense matrix


@dataclass(frozen=True)
class Curvature:
    """Minus the second derivatives of the log-likelihood, as Gauss-Newton has them.

    Attributes:
        of_positions: (members, dims, dims).
        item_covariance: (items, terms, terms): the inverse of each item's, with its prior's.
        across: (items · terms, dims · functions): between the items, and moving all members
            along one dimension by one function of a basis.
    """

    of_positions: Floats
    item_covariance: Floats
    across: csr_array


class Curved(Protocol):
    """A likelihood whose curvature is known."""

    def curvature(
        self, positions: Belief, items: Belief, prior: NormalTerms, basis: csr_array
    ) -> Curvature:
        """``basis`` is (members, functions)."""


class Updates(Curved, Protocol):
    """Items are beliefs about (slopes, first intercept, any log gaps between intercepts).

    Attributes:
        used: (items, terms): which parameters each item has.
        averages_items: Whether the items' uncertainty is averaged over, as the positions' is.
    """

    used: Bools
    averages_items: bool

    def first_items(self) -> Floats:
        """Where the items start."""

    def natural(self, items: Floats) -> Floats:
        """Slopes and intercepts."""

    def step(
        self, positions: Belief, items: Belief, prior: NormalTerms
    ) -> tuple[Belief, NormalTerms]:
        """Better items, and the log-likelihood of each position under them."""


class VoteUpdates:
    """For yeas and nays, with positions and items both uncertain.

    A vote's index z = slopes · x + intercept has a mean and an SD, and log Φ(±z) is averaged over
    one SD either side. Its quadratic expansion is ``working · z − weight · z² / 2``, so that both
    updates are weighted least squares.
    """

    averages_items = True

    def __init__(self, votes: Ints, dims: int) -> None:
        self.cells, self.dims = vote_cells(votes), dims
        self.used = np.ones((votes.shape[1], dims + 1), bool)
        self._room = np.empty((2, len(self.cells.signs)), np.float32)

    def first_items(self) -> Floats:
        return np.zeros(self.used.shape)

    def natural(self, items: Floats) -> Floats:
        return items

    def step(
        self, positions: Belief, items: Belief, prior: NormalTerms
    ) -> tuple[Belief, NormalTerms]:
        dims, design = self.dims, positions.padded()
        working, weight = self._expansion(design, items)
        evidence = NormalTerms(
            _sums(working.T, design.mean), _sums(weight.T, design.second_moment())
        )
        found = (prior + evidence).belief()
        # A wider belief raises the weights, which narrows it: half steps keep it from swinging.
        items = Belief(found.mean, (found.covariance + items.covariance) / 2)
        moments = _sums(weight, items.second_moment()[:, :dims])
        shift = _sums(working, items.mean[:, :dims]) - moments[:, :, dims]
        return items, NormalTerms(shift, moments[:, :, :dims])

    def curvature(
        self, positions: Belief, items: Belief, prior: NormalTerms, basis: csr_array
    ) -> Curvature:
        design, slopes = positions.padded(), items.mean[:, : self.dims]
        _, weight = self._expansion(design, items)
        evidence = NormalTerms(prior.shift, _sums(weight.T, design.second_moment()))
        # Σ_i weight_ij · design_i · function(i): rows by term and then item, then put by item.
        moved = [csr_array(basis * column[:, None], dtype=np.float32) for column in design.mean.T]
        if basis.shape[1] <= _FEW_FUNCTIONS:
            moved = [one.toarray() for one in moved]
        sums = vstack([csr_array(weight.T @ one) for one in moved], format="csr")
        sums = sums[np.arange(self.used.size).reshape(self.dims + 1, -1).T.ravel()]
        across = [sums * np.repeat(slope, self.dims + 1)[:, None] for slope in slopes.T]
        covariance = (prior + evidence).belief().covariance
        return Curvature(_sums(weight, outer(slopes)), covariance, hstack(across, format="csr"))

    def _expansion(self, design: Belief, items: Belief) -> tuple[Any, Any]:
        """The (members, items) matrices ``working`` and ``weight``."""
        index, square = self._room
        self.cells.products(_single(design.mean), _single(items.mean), index)
        self.cells.products(_single(design.second_moment()), _single(items.second_moment()), square)
        over_rows(_expand, 2, self.cells.signs, index, square, cells=len(index))
        return self.cells.matrix(index), self.cells.matrix(square)


class LineUpdates(VoteUpdates):
    """The same in one dimension, for a matrix that is mostly filled, in one pass over the votes."""

    def __init__(self, votes: Ints) -> None:
        super().__init__(votes, 1)
        self._by_item = np.zeros((votes.shape[1], -(-len(votes) // _LANES) * _LANES), np.int8)
        self._by_item[:, : len(votes)] = votes.T

    def step(
        self, positions: Belief, items: Belief, prior: NormalTerms
    ) -> tuple[Belief, NormalTerms]:
        (count, width), size = self._by_item.shape, len(positions.mean)
        members = np.zeros((2, width), np.float32)
        members[:, :size] = positions.mean[:, 0], positions.covariance[:, 0, 0]
        found = Belief(np.array(items.mean, order="C"), np.array(items.covariance, order="C"))
        sums = np.zeros((-(-count // _ITEMS_A_BATCH), 2, width), np.float32)
        given = map(np.ascontiguousarray, (prior.shift, prior.precision))
        arrays = self._by_item, members, *given, found.mean, found.covariance, sums
        over_rows(_line_step, len(sums), *arrays, cells=self._by_item.size)
        shift, precision = sums.sum(axis=0, dtype=np.float64)[:, :size, None]
        return found, NormalTerms(shift, precision[:, :, None])


def vote_updates(votes: Ints, dims: int) -> VoteUpdates:
    """The faster kind for these votes."""
    return LineUpdates(votes) if dims == 1 and is_filled(votes) else VoteUpdates(votes, dims)


class AnswerUpdates:
    """For ordered answers. Items are points, and each position is two points on each axis."""

    averages_items = False

    def __init__(self, model: ItemResponseModel) -> None:
        self.model, self.used = model, model.used

    def first_items(self) -> Floats:
        """Intercepts that give each item's shares, with logits standing in for probits."""
        starts, items = self.model.cells.starts, np.zeros(self.used.shape)
        above = (starts[:, -1:] - starts[:, 1:-1] + 0.1) / (starts[:, -1:] - starts[:, :1] + 0.2)
        items[:, self.model.dims :] = np.log(above / (1 - above)) / 1.7
        return self.model.free(items)

    def natural(self, items: Floats) -> Floats:
        return self.model.natural(items)

    def step(
        self, positions: Belief, items: Belief, prior: NormalTerms
    ) -> tuple[Belief, NormalTerms]:
        nodes = _nodes(positions)
        found = self.model.derivatives(nodes, items.mean, prior)
        moved = items.mean + _short_step(found.item_information, found.item_gradient)
        found = self.model.derivatives(nodes, moved, prior)
        information = found.position_information
        shift = found.position_gradient + apply(information, positions.mean)
        return Belief.certain(moved), NormalTerms(shift, information)

    def curvature(
        self, positions: Belief, items: Belief, prior: NormalTerms, basis: csr_array
    ) -> Curvature:
        found = self.model.derivatives(_nodes(positions), items.mean, prior, cross=True)
        dims = self.model.dims
        across = hstack([found.cross[:, a::dims] @ basis for a in range(dims)], format="csr")
        return Curvature(found.position_information, np.linalg.inv(found.item_information), across)


def _nodes(positions: Belief) -> list[Floats]:
    """Points with each position's mean and covariance, which mixing may have left indefinite."""
    dims = positions.mean.shape[1]
    if dims == 1:
        offsets = np.sqrt(np.abs(positions.covariance))
    else:
        variances, axes = np.linalg.eigh(positions.covariance)
        offsets = (axes * np.sqrt(dims * np.abs(variances))[:, None]) @ axes.mT
    return [positions.mean + sign * offsets[:, a] for a in range(dims) for sign in (1, -1)]


def _short_step(information: Floats, gradient: Floats) -> Floats:
    """Newton's, shortened where it would change any parameter by more than 1."""
    step = solve_each(information, gradient)
    return np.asarray(step / np.maximum(np.abs(step).max(axis=1, keepdims=True), 1))


def _single(rows: Floats) -> Floats:
    return np.ascontiguousarray(rows.reshape(len(rows), -1), np.float32)


def _sums(matrix: Any, rows: Floats) -> Floats:
    """``matrix @ rows`` in single precision, for rows of any shape."""
    columns = _single(rows)
    if isinstance(matrix, np.ndarray) and columns.shape[1] <= _FEW_COLUMNS:
        sums = np.column_stack([matrix @ column for column in columns.T.copy()])
    else:
        sums = matrix @ columns
    return np.asarray(sums, np.float64).reshape(-1, *rows.shape[1:])


@kernel
def _expand(first: int, last: int, signs: Ints, index: Floats, square: Floats) -> None:
    """Overwrite E[z] with ``working`` and E[z²] with ``weight``, half of the cells a row."""
    span = slice(first * len(signs) // 2, last * len(signs) // 2)
    votes, means, squares = signs[span], index[span], square[span]
    for c in range(len(votes)):
        z = means[c]
        means[c], squares[c] = _expanded(np.float32(votes[c]), z, squares[c] - z * z)


@kernel
def _line_step(
    first: int,
    last: int,
    by_item: Ints,
    members: Floats,
    prior_shift: Floats,
    prior_precision: Floats,
    means: Floats,
    covariances: Floats,
    sums: Floats,
) -> None:
    """Update batches of items in place. ``members`` holds the positions' means and variances.

    Each batch adds its evidence on the positions to its own ``sums``: shifts, then precisions.
    """
    x, x_variance, single = members[0], members[1], np.float32
    working, weight = np.empty(len(x), single), np.empty(len(x), single)
    for j in range(first * _ITEMS_A_BATCH, min(last * _ITEMS_A_BATCH, len(by_item))):
        vote, mean, covariance = by_item[j], means[j], covariances[j]
        slope, intercept = single(mean[0]), single(mean[1])
        of_slope, of_intercept = single(covariance[0, 0]), single(covariance[1, 1])
        twice_across, slope_square = single(2 * covariance[0, 1]), slope * slope + of_slope
        for i in range(len(x)):
            variance = (of_slope * x[i] + twice_across) * x[i] + of_intercept
            variance += slope_square * x_variance[i]
            working[i], weight[i] = _expanded(single(vote[i]), intercept + slope * x[i], variance)
        k, kx, w, wx, wxx = single(0), single(0), single(0), single(0), single(0)
        for i in range(len(x)):
            k, kx = k + working[i], kx + working[i] * x[i]
            w, wx = w + weight[i], wx + weight[i] * x[i]
            wxx += weight[i] * (x[i] * x[i] + x_variance[i])

        prior = prior_precision[j]
        p00, p01, p11 = prior[0, 0] + wxx, prior[0, 1] + wx, prior[1, 1] + w
        determinant = p00 * p11 - p01 * p01
        c00, c01, c11 = p11 / determinant, -p01 / determinant, p00 / determinant
        s0, s1 = prior_shift[j, 0] + kx, prior_shift[j, 1] + k
        mean[0], mean[1] = c00 * s0 + c01 * s1, c01 * s0 + c11 * s1
        covariance[0, 0], covariance[1, 1] = (
            (c00 + covariance[0, 0]) / 2,
            (c11 + covariance[1, 1]) / 2,
        )
        covariance[0, 1] = covariance[1, 0] = (c01 + covariance[0, 1]) / 2

        shift, precision = sums[j // _ITEMS_A_BATCH, 0], sums[j // _ITEMS_A_BATCH, 1]
        slope, product = single(mean[0]), single(mean[0] * mean[1] + covariance[0, 1])
        slope_square = single(mean[0] * mean[0] + covariance[0, 0])
        for i in range(len(x)):
            shift[i] += working[i] * slope - weight[i] * product
            precision[i] += weight[i] * slope_square


@inline
def _expanded(y: np.float32, z: np.float32, variance: np.float32) -> tuple[np.float32, np.float32]:
    """``working`` and ``weight`` of the vote ``y``, whose index has the mean ``z``."""
    sd, half = np.sqrt(np.abs(variance)), np.float32(0.5) * y
    slope_above, curve_above = _slope_and_curve(y * z + sd)
    slope_below, curve_below = _slope_and_curve(y * z - sd)
    weight = half * y * (curve_above + curve_below)
    return half * (slope_above + slope_below) + weight * z, weight


@inline
def _slope_and_curve(z: np.float32) -> tuple[np.float32, np.float32]:
    """Of log Φ(z), the second with its sign changed. Below −4 the slope is a straight line."""
    slope = rough_probit_slope(z)
    return slope, np.float32(0.97) if z < np.float32(-4) else slope * (slope + z)
