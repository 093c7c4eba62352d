"""Votes or answers, screened and coded for the model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from hustings.core.notes import Note
from hustings.core.tables.answers import Answers
from hustings.core.tables.rollcalls import RollCalls
from hustings.numerics.arrays import Ints
from hustings.scaling.screening import pool_divided, screen

_FEWEST_ANSWERS = 3
_SHORT_RECORD = 50  # votes a member
_CROWD = 200  # with fewer members, the items' prior keeps the joint mode in hand


@dataclass(frozen=True, eq=False)
class Responses:
    """What is fitted.

    Attributes:
        votes: Each item as a yea or nay. An ordered item is cut where it divides most evenly.
        ordered: A questionnaire's (members, items) levels from 1, with none unused, or 0.
        cuts: For each item, the number of the threshold at which it is cut, from 0.
        lop: With ``min_votes``, how they were screened.
        notes: From reading.
    """

    votes: RollCalls
    ordered: Ints | None
    cuts: Ints
    lop: float
    min_votes: int | None
    notes: tuple[Note, ...] = ()

    @cached_property
    def short(self) -> bool:
        """Whether many members each face few items, when one item takes over the joint mode."""
        size, count = self.votes.votes.shape
        cast = np.count_nonzero(self.votes.votes)
        return bool(size > max(2 * count, _CROWD) and cast < _SHORT_RECORD * size)

    @cached_property
    def levels(self) -> Ints:
        """``ordered``, or 1 for a nay and 2 for a yea."""
        votes = self.votes.votes
        return np.abs(votes) + (votes > 0).view(np.int8) if self.ordered is None else self.ordered


def by_person(found: list[RollCalls] | Answers, *, lop: float, min_votes: int | None) -> Responses:
    """For positions that stay put: a row for each member, over all sessions."""
    data = found if isinstance(found, Answers) else pool_divided(found, lop)
    return screened(data, lop=lop, min_votes=min_votes)


def screened(data: RollCalls | Answers, *, lop: float, min_votes: int | None) -> Responses:
    """Screen as every roll-call method does. By default a respondent needs three answers."""
    if isinstance(data, RollCalls):
        votes = screen(data, lop=lop, min_votes=min_votes)
        return Responses(votes, None, np.zeros(votes.items.height, np.int64), lop, min_votes)
    above = _counts(data.levels, len(data.scale))[:, ::-1].cumsum(axis=1)[:, ::-1]
    top_nay = 1 + np.abs(2 * above[:, 1:] - above[:, :1]).argmin(axis=1)
    sides = np.sign(data.levels) * np.where(data.levels > top_nay, np.int8(1), np.int8(-1))
    votes = RollCalls(members=data.members, items=data.items, votes=sides, dropped=data.dropped)
    if min_votes is None:
        min_votes = min(_FEWEST_ANSWERS, max(1, data.items.height - 1))
    votes = screen(votes, lop=lop, min_votes=min_votes)
    rows = data.members["id"].is_in(votes.members["id"].implode()).to_numpy()
    columns = data.items["item"].is_in(votes.items["item"].implode()).to_numpy()
    levels, top_nay = np.compress(columns, data.levels[rows], axis=1), top_nay[columns]
    given = _counts(levels, len(data.scale)) > 0
    renumbered = np.pad(given.cumsum(axis=1), ((0, 0), (1, 0))).astype(np.int8)
    each = np.arange(len(given))
    labels = [" < ".join(np.array(data.scale)[used]) for used in given]
    items = votes.items.with_columns(
        answers=pl.Series(labels), yea_above=pl.Series(data.scale)[top_nay - 1]
    )
    votes = RollCalls(members=votes.members, items=items, votes=votes.votes, dropped=votes.dropped)
    for item in np.flatnonzero(~given.all(axis=1)):
        levels[:, item] = renumbered[item, levels[:, item]]
    return Responses(votes, levels, renumbered[each, top_nay] - 1, lop, min_votes, data.notes)


def _counts(levels: Ints, most: int) -> Ints:
    """(items, levels)."""
    return np.column_stack([np.count_nonzero(levels == k + 1, axis=0) for k in range(most)])
