"""The posterior density: x ~ N(0, I), and each slope and intercept ~ N(0, variance).

An item's free parameters are its slopes, its first intercept, and the logarithm of each gap down
to the next intercept. Items with fewer levels than the most are padded with standard normals.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hustings.numerics.arrays import Floats, Ints
from hustings.positions.item_response.likelihood import (
    Cells,
    binary_log_posterior,
    ordered_derivatives,
)

_DENSE = 0.2  # above this share of cells filled, whole rows are faster than lists of cells
_LOG_GAP_LIMIT = 30.0


@dataclass(frozen=True)
class Derivatives:
    """Of the log posterior, averaged over several points. Information is minus the curvature.

    Attributes:
        position_gradient: (members, dims).
        item_gradient: (items, terms).
        position_information: (members, dims, dims).
        item_information: (items, terms, terms).
        cross: (items, terms, dims, members), or empty.
    """

    value: float
    position_gradient: Floats
    item_gradient: Floats
    position_information: Floats
    item_information: Floats
    cross: Floats


class Model:
    """``answers`` is (members, items): levels 1, 2, ..., each used, and 0 for missing."""

    def __init__(self, answers: Ints, dims: int, variance: float) -> None:
        self.size, self.dims, self.variance = len(answers), dims, float(variance)
        self.cells = Cells.of(answers)
        self.terms = dims + int(self.cells.levels.max()) - 1
        self.used = np.arange(self.terms) < (dims + self.cells.levels - 1)[:, None]
        self._rows = _whole_rows(answers) if self.terms == dims + 1 else None

    def split(self, point: Floats) -> tuple[Floats, Floats]:
        """Positions (..., members, dims) and free item parameters (..., items, terms)."""
        lead, at = point.shape[:-1], self.size * self.dims
        positions = point[..., :at].reshape(*lead, -1, self.dims)
        return positions, point[..., at:].reshape(*lead, -1, self.terms)

    def natural(self, items: Floats) -> Floats:
        """Slopes and intercepts, from free parameters."""
        below = items[..., self.dims, None] - self._gaps(items).cumsum(axis=-1)
        return np.concatenate([items[..., : self.dims + 1], below], axis=-1)

    def point(self, positions: Floats, items: Floats) -> Floats:
        """All free parameters in one vector, from positions, slopes and intercepts."""
        gaps = np.where(self.used[:, self.dims + 1 :], -np.diff(items[:, self.dims :]), 1.0)
        free = np.column_stack([items[:, : self.dims + 1], np.log(np.maximum(gaps, 1e-12))])
        return np.concatenate([positions.ravel(), free.ravel()])

    def log_posterior(self, point: Floats, gradient: Floats, want_value: bool) -> float:
        """As a ``numerics.hamiltonian.Density``."""
        if self._rows is not None:
            options = (self.dims, self.variance)
            return binary_log_posterior(*self._rows, *options, point, gradient, want_value)
        positions, items = self.split(point)
        found = self.derivatives([positions], items, order=1)
        of_positions, of_items = self.split(gradient)
        of_positions[:], of_items[:] = found.position_gradient, found.item_gradient
        return found.value

    def derivatives(
        self, positions: Sequence[Floats], items: Floats, *, order: int = 2, cross: bool = False
    ) -> Derivatives:
        """Average over sets of ``positions``, with one set of ``items`` or one for each.

        With several sets of items, the derivatives in the gaps are those at their mean.
        """
        dims, terms, count = self.dims, self.terms, len(self.used)
        second = order == 2
        sums = (
            np.zeros((dims, self.size)),
            np.zeros((count, terms)),
            np.zeros((dims, dims, self.size * second)),
            np.zeros((count * second, terms, terms)),
            np.zeros((count * cross, terms, dims, self.size), np.float32),
        )
        cells, sets = self.cells, len(positions)
        each = np.broadcast_to(self.natural(items), (sets, count, terms))
        value = 0.0
        for x, natural in zip(positions, each, strict=True):
            inputs = (np.array(x.T, order="C"), np.array(natural, order="C"))
            value += ordered_derivatives(cells.members, cells.starts, cells.levels, *inputs, *sums)
            value -= 0.5 * (
                np.square(x).sum() + np.square(natural[self.used]).sum() / self.variance
            )
            sums[0][:] -= x.T
            sums[1][:] -= natural * self.used / self.variance
        for total in sums:
            total /= sets
        of_positions, of_items, position_information, item_information, across = sums

        items = items.reshape(-1, count, terms).mean(axis=0)
        jacobian = self._jacobian(items)
        is_gap, padding = self.used & (np.arange(terms) > dims), items * ~self.used
        value = value / sets + items[is_gap].sum() - 0.5 * np.square(padding).sum()
        of_items = np.einsum("jn,jnf->jf", of_items, jacobian) + is_gap - padding
        if second:
            item_information += np.eye(terms) / self.variance
            item_information = jacobian.mT @ item_information @ jacobian
            item_information += np.eye(terms) * (is_gap | ~self.used)[:, None]
        if cross and terms > dims + 1:
            across = np.einsum("jnf,jnai->jfai", jacobian.astype(np.float32), across)
        position_information = position_information.T + np.eye(dims)
        return Derivatives(
            float(value), of_positions.T, of_items, position_information, item_information, across
        )

    def _gaps(self, items: Floats) -> Floats:
        logs = items[..., self.dims + 1 :].clip(-_LOG_GAP_LIMIT, _LOG_GAP_LIMIT)
        return np.exp(logs) * self.used[:, self.dims + 1 :]  # type: ignore[no-any-return]

    def _jacobian(self, items: Floats) -> Floats:
        """(items, natural, free)."""
        dims = self.dims
        pattern = np.eye(self.terms)
        pattern[dims:, dims:] = np.tri(self.terms - dims)
        rates = np.column_stack([np.ones((len(items), dims + 1)), -self._gaps(items)])
        return pattern * rates[:, None, :] * self.used[:, :, None]


def _whole_rows(answers: Ints) -> tuple[Ints, Ints] | None:
    """Votes of 1 and −1, and each member's span; None if too sparse."""
    given = answers > 0
    first, last = given.argmax(axis=1), given.shape[1] - given[:, ::-1].argmax(axis=1)
    if given.sum() < _DENSE * (last - first).sum():
        return None
    votes = np.ascontiguousarray((2 * answers - 3) * given, np.int8)
    return votes, np.column_stack([first, last])
