"""Votes of many sessions or bodies: a matrix that is mostly empty, with full blocks in it."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hustings.numerics.arrays import Bools, Ints
from hustings.numerics.jit import kernel

_ONE_BODY = 0.5  # a matrix with this share of its cells filled is one block
_SAME_VOTERS = 0.7  # the share of a vote's voters that must be in a block for it to belong there
_FEWEST_ITEMS = 5  # fewer do not place a block's members
_MOST_FAILURES = 20  # so many blocks that are too small show that the votes have none


@dataclass(frozen=True)
class VotingBlock:
    """The rows and columns of some members who faced the same votes."""

    members: Ints
    items: Ints


def cast_votes(votes: Ints) -> csr_array:
    """The cells of (members, items) ``votes`` that are not 0."""
    starts = np.cumsum([0, *(int(np.count_nonzero(row)) for row in votes)], dtype=np.int32)
    items, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.int8)
    _list_cells(np.ascontiguousarray(votes), items, values)
    return csr_array((values, items, starts), votes.shape)


def voting_blocks(votes: Ints) -> list[VotingBlock]:
    """Blocks that hold most of the votes; none if the matrix is one, or has no such pattern.

    Each starts from the best-attended vote that is left, and takes all with much the same voters.
    """
    if np.count_nonzero(votes) >= _ONE_BODY * votes.size:
        return []
    by_member = cast_votes(votes)
    by_item = by_member.tocsc()
    turnout = np.diff(by_item.indptr)
    waiting, blocks, failures = turnout > 0, [], 0
    while waiting.any() and failures < _MOST_FAILURES:
        voters = by_item[:, [int(np.argmax(turnout * waiting))]].indices
        shared = np.bincount(by_member[voters].indices, minlength=len(turnout))
        items = np.flatnonzero(waiting & (shared >= _SAME_VOTERS * turnout))
        waiting[items] = False
        if len(items) < _FEWEST_ITEMS:
            failures += 1
        else:
            blocks.append(VotingBlock(np.unique(by_item[:, items].indices), items))
    held = sum(turnout[block.items].sum() for block in blocks)
    return blocks if len(blocks) > 1 and 2 * held > turnout.sum() else []


def home_blocks(votes: Ints, blocks: list[VotingBlock]) -> Ints:
    """For each member, a number from 0 for the block in which they voted most."""
    home, most = np.zeros((2, len(votes)), np.int64)
    for number, block in enumerate(blocks):
        cast = np.count_nonzero(votes[np.ix_(block.members, block.items)], axis=1)
        more = cast > most[block.members]
        home[block.members[more]], most[block.members[more]] = number, cast[more]
    return np.unique(home, return_inverse=True)[1]


@kernel
def _list_cells(votes: Ints, items: Ints, values: Ints) -> None:
    found = 0
    for row in votes:
        for j in range(len(row)):
            if row[j]:
                items[found], values[found] = j, row[j]
                found += 1


def vote_spans(votes: Ints | Bools) -> Ints:
    """(members, 2): the column of each one's first vote, and the one after their last."""
    cast = votes != 0
    return np.column_stack([cast.argmax(axis=1), cast.shape[1] - cast[:, ::-1].argmax(axis=1)])
