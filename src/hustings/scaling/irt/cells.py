"""The votes that were cast, as a whole matrix or, if most of it is empty, as a list of cells."""

from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array

from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.jit import kernel
from hustings.numerics.threads import over_rows
from hustings.scaling.blocks import cast_votes

_FILLED = 0.3  # the share of cells above which the whole matrix was measured to be faster


class VoteCells(Protocol):
    """``signs`` has a 1, −1 or 0 for each cell. Other values of cells come in the same order."""

    signs: Ints

    def products(self, of_members: Floats, of_items: Floats, out: Floats) -> None:
        """Fill ``out`` with the dot product of each cell's member's row and item's row."""

    def matrix(self, values: Floats) -> Any:
        """A (members, items) matrix of ``values``, dense or sparse."""


def vote_cells(votes: Ints) -> VoteCells:
    """From (members, items) votes of 1, −1 and 0."""
    return _WholeMatrix(votes) if is_filled(votes) else _CellList(votes)


def is_filled(votes: Ints) -> bool:
    """Whether it is faster to pass over the empty cells than to list the others."""
    return bool(np.count_nonzero(votes) > _FILLED * votes.size)


class _WholeMatrix:
    def __init__(self, votes: Ints) -> None:
        self.shape, self.signs = votes.shape, votes.ravel()

    def products(self, of_members: Floats, of_items: Floats, out: Floats) -> None:
        np.matmul(of_members, of_items.T, out=self.matrix(out))

    def matrix(self, values: Floats) -> Any:
        return values.reshape(self.shape)


class _CellList:
    def __init__(self, votes: Ints) -> None:
        self.cast = cast_votes(votes)
        self.signs = self.cast.data

    def products(self, of_members: Floats, of_items: Floats, out: Floats) -> None:
        places = self.cast.indptr, self.cast.indices.view(np.uint32)
        by_feature = np.ascontiguousarray(of_items.T)
        over_rows(_products, len(of_members), *places, of_members, by_feature, out, cells=len(out))

    def matrix(self, values: Floats) -> Any:
        return csr_array((values, self.cast.indices, self.cast.indptr), self.cast.shape)


@kernel
def _products(
    first: int,
    last: int,
    starts: Ints,
    items: Ints,
    of_members: Floats,
    by_feature: Floats,
    out: Floats,
) -> None:
    for i in range(first, last):
        voted, row = items[starts[i] : starts[i + 1]], out[starts[i] : starts[i + 1]]
        for c in range(len(row)):
            row[c] = 0
        for feature in range(len(by_feature)):
            own, theirs = of_members[i, feature], by_feature[feature]
            for c in range(len(row)):
                row[c] += own * theirs[voted[c]]
