"""The likelihood in the parameters that the fits move.

An item's free parameters are its slopes, its first intercept, and the logarithm of each gap down
to the next intercept. Items with fewer levels than the most are padded with standard normals.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from hustings.numerics.arrays import Floats, Ints
from hustings.scaling.irt.likelihood import AnswerCells, ordered_derivatives
from hustings.scaling.irt.normals import NormalTerms, block_diagonal

_LOG_GAP_LIMIT = 30.0  # keeps a wild trajectory finite


@dataclass(frozen=True)
class Derivatives:
    """Averaged over several points. Information is minus the curvature.

    The items' are in free parameters and include their prior. The positions' are the likelihood's.

    Attributes:
        position_gradient: (members, dims).
        item_gradient: (items, terms).
        position_information: (members, dims, dims).
        item_information: (items, terms, terms).
        position_traces: (points, members): the trace of each one's information at each point.
        cross: (items · terms, members · dims), or empty.
    """

    position_gradient: Floats
    item_gradient: Floats
    position_information: Floats
    item_information: Floats
    position_traces: Floats
    cross: csr_array


class ItemResponseModel:
    """``answers`` is (members, items): levels 1, 2, ..., each used, and 0 for missing."""

    def __init__(self, answers: Ints, dims: int) -> None:
        self.answers, self.size, self.dims = answers, len(answers), dims
        self.cells = AnswerCells.of(answers)
        self.terms = dims + int(self.cells.levels.max()) - 1
        self.used = np.arange(self.terms) < (dims + self.cells.levels - 1)[:, None]

    def split(self, point: Floats) -> tuple[Floats, Floats]:
        """Positions (..., members, dims) and free item parameters (..., items, terms)."""
        lead, at = point.shape[:-1], self.size * self.dims
        positions = point[..., :at].reshape(*lead, -1, self.dims)
        return positions, point[..., at:].reshape(*lead, -1, self.terms)

    def natural(self, items: Floats) -> Floats:
        """Slopes and intercepts, from free parameters."""
        below = items[..., self.dims, None] - self._gaps(items).cumsum(axis=-1)
        return np.concatenate([items[..., : self.dims + 1], below], axis=-1)

    def free(self, items: Floats) -> Floats:
        """Free parameters, from slopes and intercepts."""
        gaps = np.where(self.used[:, self.dims + 1 :], -np.diff(items[:, self.dims :]), 1.0)
        return np.column_stack([items[:, : self.dims + 1], np.log(np.maximum(gaps, 1e-12))])

    def derivatives(
        self, positions: Sequence[Floats], items: Floats, prior: NormalTerms, *, cross: bool = False
    ) -> Derivatives:
        """Average over sets of ``positions``, with one set of ``items`` or one for each.

        With several sets of items, the derivatives in the gaps are those at their mean.
        """
        dims, terms, count = self.dims, self.terms, len(self.used)
        cells, sets = self.cells, len(positions)
        sums = (
            np.zeros((dims, self.size)),
            np.zeros((count, terms)),
            np.zeros((dims, dims, self.size)),
            np.zeros((count, terms, terms)),
            np.zeros((terms if cross else 0, dims, len(cells.members)), np.float32),
        )
        each = np.broadcast_to(self.natural(items), (sets, count, terms))
        traces = [np.zeros(self.size)]
        for x, natural in zip(positions, each, strict=True):
            inputs = (np.array(x.T, order="C"), np.array(natural, order="C"))
            ordered_derivatives(cells.members, cells.starts, cells.levels, *inputs, *sums)
            traces.append(np.trace(sums[2]))
        for total in sums:
            total /= sets
        of_positions, of_items, position_information, item_information, by_cell = sums

        items = items.reshape(-1, count, terms).mean(axis=0)
        jacobian = self._jacobian(items)
        item_gradient = self.in_free_terms(of_items + prior.gradient(each.mean(axis=0)), items)
        item_information = jacobian.mT @ (item_information + prior.precision) @ jacobian
        item_information += np.diag(np.arange(terms) > dims)
        across = self._across(by_cell) if cross else csr_array((0, 0))
        if cross and terms > dims + 1:
            across = block_diagonal(jacobian.mT.astype(np.float32)) @ across
        return Derivatives(
            of_positions.T,
            item_gradient,
            position_information.T,
            item_information,
            np.diff(traces, axis=0),
            across,
        )

    def in_free_terms(self, gradient: Floats, items: Floats) -> Floats:
        """From a gradient in slopes and intercepts, with that of :meth:`log_volume` added."""
        dims = self.dims
        onward = gradient[:, : dims - 1 : -1].cumsum(axis=1)[:, ::-1]
        of_gaps = self.used[:, dims + 1 :] - onward[:, 1:] * self._gaps(items)
        free = np.concatenate([gradient[:, :dims], onward[:, :1], of_gaps], axis=1)
        return np.asarray(free - items * ~self.used)

    def log_volume(self, items: Floats) -> float:
        """What the change to free parameters, and their padding, add to a log density."""
        padding, gaps = items * ~self.used, np.s_[:, self.dims + 1 :]
        return float(np.vdot(items[gaps], self.used[gaps]) - np.vdot(padding, padding) / 2)

    def _across(self, by_cell: Floats) -> csr_array:
        """From (terms, dims, cells), a matrix with a row for each item and term."""
        dims, count = self.dims, len(self.used)
        columns = (self.cells.members.astype(np.int32)[:, None] * dims + np.arange(dims)).ravel()
        starts = np.concatenate([[0], self.cells.starts[:, -1]]) * dims
        shape = (count, self.size * dims)
        by_term = [csr_array((values.T.ravel(), columns, starts), shape) for values in by_cell]
        by_item = np.arange(self.used.size).reshape(self.terms, count).T.ravel()
        return vstack(by_term, format="csr")[by_item]

    def _gaps(self, items: Floats) -> Floats:
        logs = items[..., self.dims + 1 :].clip(-_LOG_GAP_LIMIT, _LOG_GAP_LIMIT)
        return np.asarray(np.exp(logs) * self.used[:, self.dims + 1 :])

    def _jacobian(self, items: Floats) -> Floats:
        """(items, natural, free)."""
        dims = self.dims
        pattern = np.eye(self.terms)
        pattern[dims:, dims:] = np.tri(self.terms - dims)
        rates = np.column_stack([np.ones((len(items), dims + 1)), -self._gaps(items)])
        return pattern * rates[:, None, :] * self.used[:, :, None]
