"""The one screening step of all roll-call methods."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hustings.core.result import dropped
from hustings.core.tables.rollcalls import NAY, YEA, RollCalls, pool, require_bridges, unconnected
from hustings.errors import InputError, check_range
from hustings.numerics.arrays import Ints
from hustings.numerics.components import components
from hustings.scaling.blocks import cast_votes
from hustings.wording import option


class NoDividedVoteError(InputError):
    """Screening left nothing of a session."""


_CELLS_AT_ONCE = 4_000_000
NOMINATE_LOP = 0.025  # Poole and Rosenthal's cut-off, and the default of R's wnominate and oc
USUAL_MIN_VOTES = 20  # the default of R's wnominate and oc


def screen(votes: RollCalls, *, lop: float, min_votes: int | None = None) -> RollCalls:
    """Drop lopsided votes and members with few votes, until neither is left.

    Args:
        votes: One session.
        lop: A vote goes if its minority's share is this or less; 0 drops only unanimous votes.
        min_votes: A member with fewer goes. By default 20, or a third of the divided votes if
            that is less, and never under 3 unless there are only one or two.
    """
    while True:
        votes = _without_lopsided(votes, lop)
        if votes.items.is_empty():
            where = f" in {votes.label}" if votes.label else ""
            raise NoDividedVoteError(
                f"No divided vote is left to scale{where}. "
                "Scaling needs members who disagree: check the vote codes, "
                f"{option('lop')} and {option('min_votes')}."
            )
        if min_votes is None:
            min_votes = min(USUAL_MIN_VOTES, max(3, votes.items.height // 3), votes.items.height)
        check_range("min_votes", min_votes, 1)
        active = np.array([np.count_nonzero(row) for row in votes.votes]) >= min_votes
        if active.all():
            return votes
        votes = votes.keep_members(active, f"fewer than {min_votes} divided votes")


def pool_divided(sessions: Sequence[RollCalls], lop: float) -> RollCalls:
    """One matrix for ``screen``. Lopsided votes go first, which saves copying a large one."""
    if len(sessions) == 1:
        return sessions[0]
    return pool([_without_lopsided(part, lop) for part in sessions])


def _without_lopsided(votes: RollCalls, lop: float) -> RollCalls:
    """Drop the votes that nobody cast, and those whose minority's share is ``lop`` or less."""
    check_range("lop", lop, 0, 0.49)
    yeas, nays = np.zeros((2, votes.items.height), np.int32)
    height = max(1, _CELLS_AT_ONCE // max(votes.items.height, 1))
    for top in range(0, votes.members.height, height):
        block = votes.votes[top : top + height]
        yeas += (block == YEA).sum(axis=0, dtype=np.int32)
        nays += (block == NAY).sum(axis=0, dtype=np.int32)
    cast = yeas + nays > 0
    if not cast.all():
        votes, yeas, nays = votes.keep_items(cast, "nobody voted"), yeas[cast], nays[cast]
    divided = np.minimum(yeas, nays) > lop * (yeas + nays) + 1e-9
    if divided.all():
        return votes
    return votes.keep_items(divided, f"minority of {lop:.1%} or less" if lop else "unanimous")


def screen_each(
    sessions: Sequence[RollCalls], *, lop: float, min_votes: int | None = None
) -> list[RollCalls]:
    """Screen several sessions. One with nothing to scale is listed as dropped, unless all are."""
    kept, left_out, failure = [], [], InputError("There are no votes to scale.")
    for part in sessions:
        try:
            kept.append(screen(part, lop=lop, min_votes=min_votes))
        except NoDividedVoteError as error:
            failure = error
            left_out += [part.dropped, dropped("session", [part.label], "no divided vote is left")]
    if not kept:
        raise failure
    return [replace(kept[0], dropped=pl.concat([*left_out, kept[0].dropped])), *kept[1:]]


def require_room_for(dims: int, sessions: Sequence[RollCalls]) -> None:
    """Refuse more dimensions than any session has members and votes for."""
    if dims > max(min(part.members.height - 1, part.items.height) for part in sessions):
        raise InputError(f"Too few members or divided votes for {dims} dimensions. Ask for fewer.")


def require_connected(sessions: Sequence[RollCalls]) -> None:
    """Refuse members who fall into groups with no vote and hardly a member in common."""
    require_bridges(sessions)
    ids = pl.concat([part.members["id"] for part in sessions]).unique(maintain_order=True)
    number = {id_: at for at, id_ in enumerate(ids)}
    together = []
    for part in sessions:
        numbers = np.array([number[id_] for id_ in part.members["id"]])
        together += [numbers[rows] for rows in _voting_together(part.votes)]
    starts = np.cumsum([0, *map(len, together)])
    group = components(starts, np.concatenate(together), len(ids))
    if group.any():
        raise unconnected([ids.filter(group == one).to_list() for one in np.unique(group)])


def _voting_together(votes: Ints) -> list[Ints]:
    """A few sets of members that link them as all the votes do: one for each first voter."""
    if votes.size <= _CELLS_AT_ONCE:
        voted = votes != 0
        if (voted & voted[voted.sum(axis=1).argmax()]).any(axis=1).all():
            return [np.arange(len(votes))]  # as usual, everyone voted with the most active member
    by_item = cast_votes(votes).tocsc()
    turnout = np.diff(by_item.indptr)
    first = np.repeat(by_item.indices[by_item.indptr[:-1][turnout > 0]], turnout[turnout > 0])
    pairs = csr_array((np.ones(len(first), bool), (first, by_item.indices)))
    return [rows for rows in np.split(pairs.indices, pairs.indptr[1:-1]) if len(rows)]
