"""Roll-call votes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.result import dropped
from hustings.core.sessions import require_order, session_order
from hustings.errors import InputError, some
from hustings.numerics.arrays import Bools, Ints
from hustings.wording import command, option

YEA, NAY, MISSING = 1, -1, 0
MAX_CELLS = 1_000_000_000
BRIDGE = command("scale bridge", "bridge")
"""How a message names the method that joins bodies with few members in common."""

_NOTHING_DROPPED = dropped()
_FEWEST_BRIDGES = 5  # a shift and a stretch need two; a few more keep one mover from setting them


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RollCalls:
    """The votes of one body in one session.

    Attributes:
        members: ``id, name, party`` as text, with any further columns. Ids are unique.
        items: ``item`` as text, one row per roll call, with any further columns.
        votes: (members, items) int8: 1 yea, −1 nay, 0 anything else.
        session: The Congress or session, where the input names one.
        body: The chamber or legislature, where the input names one.
        congress: Whether ``session`` is the number of a U.S. Congress.
        in_order: Whether its place among the input's sessions is known to be its place in time.
        committee: Whether these are committee votes, which are read only when asked for.
        dropped: What has been left out so far, and why.
        abstentions: How many of the input's zeros were marked as abstaining or as present.
        notes: What a reader should know of how the input was read.
        publishers: Whose public files the votes came from. Results built on them name these.
    """

    members: pl.DataFrame
    items: pl.DataFrame
    votes: Ints
    session: str | None = None
    body: str | None = None
    congress: bool = False
    in_order: bool = True
    committee: bool = False
    dropped: pl.DataFrame = field(default_factory=_NOTHING_DROPPED.clone)
    abstentions: int = 0
    notes: tuple[Note, ...] = ()
    publishers: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        shape = (self.members.height, self.items.height)
        if self.votes.shape != shape or self.votes.dtype != np.int8:
            raise InputError(f"Votes must be int8 of shape {shape}; got {self.votes.shape}.")
        if self.members["id"].n_unique() < self.members.height:
            raise InputError("Each member must have one row of votes.")

    def __repr__(self) -> str:
        size = f"{self.members.height:,} members, {self.items.height:,} votes"
        return f"<RollCalls {self.label}: {size}>" if self.label else f"<RollCalls {size}>"

    @property
    def label(self) -> str:
        """Such as ``house 112``; empty when the input names neither."""
        return " ".join(part for part in (self.body, self.session) if part)

    def titled(self, method: str) -> str:
        """The title of a fit to these votes, such as ``W-NOMINATE, house 112``."""
        return f"{method}, {self.label}" if self.label else method

    def keep_members(self, keep: Bools, reason: str) -> RollCalls:
        """Leave out the other members, and list them with ``reason``."""
        return replace(
            self,
            members=self.members.filter(keep),
            votes=self.votes[keep],
            dropped=self._listing("member", self.members["id"].filter(~keep), reason),
        )

    def keep_items(self, keep: Bools, reason: str) -> RollCalls:
        """Leave out the other roll calls, and list them with ``reason``."""
        return replace(
            self,
            items=self.items.filter(keep),
            votes=np.compress(keep, self.votes, axis=1),
            dropped=self._listing("vote", self.items["item"].filter(~keep), reason),
        )

    def _listing(self, kind: str, ids: pl.Series, reason: str) -> pl.DataFrame:
        names = [f"{self.label}: {id_}" if self.label else id_ for id_ in ids]
        return pl.concat([self.dropped, dropped(kind, names, reason)])


def with_dropped(votes: RollCalls, listing: pl.DataFrame) -> RollCalls:
    """Add rows to what a session lists as left out."""
    return replace(votes, dropped=pl.concat([votes.dropped, listing]))


def check_size(members: int, items: int) -> None:
    """Refuse a vote matrix past the stated limit before making it."""
    if members * items > MAX_CELLS:
        raise InputError(
            f"{members:,} members by {items:,} votes is past the limit of {MAX_CELLS:,} cells. "
            "Split the votes with a session or body column."
        )


def natural_order(labels: pl.Series) -> pl.Series:
    """The positions that sort labels as people would: ``v2`` before ``v10``."""
    padded = labels.str.replace_all("[0-9]+", "0" * 20 + "$0")
    padded = padded.str.replace_all("0*([0-9]{20})", "$1")
    keys = pl.DataFrame({"padded": padded, "typed": labels})
    return keys.select(pl.arg_sort_by("padded", "typed", maintain_order=True)).to_series()


def time_order(sessions: pl.Series) -> pl.Series:
    """The positions that sort sessions' labels by time if they show it, and else naturally."""
    order = session_order(sessions)
    return natural_order(sessions) if order is None else order


def pool(sessions: Sequence[RollCalls]) -> RollCalls:
    """Join sessions into one matrix with a row per id, for methods that fix each position."""
    if len(sessions) == 1:
        return sessions[0]
    require_bridges(sessions)
    members = pl.concat([part.members for part in sessions], how="diagonal_relaxed")
    switched = _switched_party(members)
    members = members.unique("id", keep="last")
    members = members[natural_order(members["id"])]
    items = pl.concat(
        [_pooled_items(part) for part in sessions],
        how="diagonal_relaxed",
    )
    check_size(members.height, items.height)
    row_of = {id_: row for row, id_ in enumerate(members["id"])}
    votes = np.zeros((members.height, items.height), np.int8)
    start = 0
    for part in sessions:
        rows = [row_of[id_] for id_ in part.members["id"]]
        votes[rows, start : start + part.items.height] = part.votes
        start += part.items.height
    pooled = joined(sessions, members, items, votes)
    return replace(pooled, notes=(*pooled.notes, *switched))


def _pooled_items(votes: RollCalls) -> pl.DataFrame:
    labels = {"session": votes.session, "body": votes.body}
    known = {name: pl.lit(label) for name, label in labels.items() if label}
    return votes.items.with_columns(item=f"{votes.label}: " + pl.col("item"), **known)


def _switched_party(members: pl.DataFrame) -> list[Note]:
    """A note of those who sat for two parties in different sessions, and get one position."""
    if "party" not in members.columns:
        return []
    ids = members.select("id", "party").unique().drop_nulls()["id"]
    ids = ids.filter(ids.is_duplicated()).unique().sort()
    if ids.is_empty():
        return []
    note = Note(
        "switchers-pooled",
        ASSUMPTION,
        "Members who switched party between sessions have one position for all of them: {ids}.",
        f"For a position in each party, give irt or unfolding {option('split', 'party')}.",
        ids=some(ids),
    )
    return [note]


def in_time_order(sessions: Sequence[RollCalls]) -> list[RollCalls]:
    """Sessions as their names date them, or else in the order in which their files were given."""
    labels = [part.session or "" for part in sessions]
    if not all(part.in_order for part in sessions):
        require_order(labels)
    order = session_order(pl.Series(labels))
    return list(sessions) if order is None else [sessions[at] for at in order]


def joined(
    sessions: Sequence[RollCalls], members: pl.DataFrame, items: pl.DataFrame, votes: Ints
) -> RollCalls:
    """One matrix made from ``sessions``, with all that they say of how they were read."""
    return RollCalls(
        members=members,
        items=items,
        votes=votes,
        dropped=pl.concat([part.dropped for part in sessions]),
        abstentions=sum(part.abstentions for part in sessions),
        notes=tuple(dict.fromkeys(note for part in sessions for note in part.notes)),
        publishers=publishers_of(sessions),
    )


def publishers_of(sessions: Sequence[RollCalls]) -> tuple[str, ...]:
    """Whose public files any of ``sessions`` came from."""
    return tuple(sorted({name for part in sessions for name in part.publishers}))


def require_bridges(sessions: Sequence[RollCalls]) -> None:
    """One or two shared members connect two sessions, but cannot fix how their scales compare."""
    groups: list[tuple[set[str], list[str]]] = []
    for part in sessions:
        ids, labels = set(part.members["id"]), [part.label or "one input"]
        while bridged := [group for group in groups if _bridged(group[0], ids)]:
            groups = [group for group in groups if group not in bridged]
            ids = ids.union(*(members for members, _ in bridged))
            labels = [*(label for _, earlier in bridged for label in earlier), *labels]
        groups.append((ids, labels))
    for (ids, labels), (others, other_labels) in combinations(groups, 2):
        if shared := sorted(ids & others):
            raise InputError(
                f"{some(labels, 3)} shares only {some(shared)} with {some(other_labels, 3)}: too "
                "few members to fix one scale. Scale each alone, choosing a body with "
                f"{option('chamber')}, or join them with {BRIDGE}."
            )
    if len(groups) > 1:
        members = [pl.Series(sorted(ids)) for ids, _ in groups]
        raise unconnected([ids[natural_order(ids)].to_list() for ids in members])


def unconnected(groups: Sequence[Sequence[str]]) -> InputError:
    """The error for groups of ids that nothing links."""
    named = [f"{len(ids):,} members ({some(ids, 4)})" for ids in groups]
    return InputError(
        f"The members fall into {len(groups)} groups that share no member and no vote, so no "
        f"one scale holds them: {some(named, 3)}. Scale each alone, or join them with {BRIDGE}."
    )


def _bridged(one: set[str], other: set[str]) -> bool:
    smaller = min(len(one), len(other))
    return len(one & other) >= min(_FEWEST_BRIDGES, max(smaller / 2, 2), smaller)
