"""For positions that move: a row for each member in each session.

A row's ``id`` is then its own, and ``member`` and ``session`` say whose it is, and when.

The likelihood is blind to shifts and stretches of one session against the others.
Only the walk and the items' prior resist them, so alternation crawls along them. One Newton step
on each session's shift c and log stretch u takes them all at once:

    x → x + c + u·x,    slope → slope − u·slope,    intercept → intercept − c·slope
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.sessions import require_order
from hustings.core.tables.answers import Answers
from hustings.core.tables.rollcalls import (
    RollCalls,
    check_size,
    in_time_order,
    joined,
    require_bridges,
    time_order,
)
from hustings.errors import InputError, some
from hustings.numerics.arrays import Floats, Ints
from hustings.scaling.blocks import cast_votes
from hustings.scaling.irt.normals import Belief, NormalTerms, apply
from hustings.scaling.irt.priors import IrtPriors
from hustings.scaling.irt.responses import Responses, screened
from hustings.scaling.screening import screen_each
from hustings.scaling.sessions import SeatIndex
from hustings.wording import option

NO_SESSIONS = (
    "Positions that move need members who vote in two or more sessions. Give a session column, a "
    f"file for each session, or a table of item and session as {option('sessions')}."
)

_LONGEST_STEP = 0.2  # the expansion above holds only for small moves


def by_seat(
    found: list[RollCalls] | Answers,
    item_sessions: pl.DataFrame | None,
    *,
    lop: float,
    min_votes: int | None,
) -> Responses:
    """Screened seats. By default one vote places a member, since their other sessions help."""
    fewest = 1 if min_votes is None else min_votes
    if isinstance(found, Answers):
        responses = screened(answers_by_seat(found, item_sessions), lop=lop, min_votes=fewest)
        return replace(responses, notes=(*responses.notes, *repeated_items(responses.votes)))
    sessions = found if item_sessions is None else split_by_items(found[0], item_sessions)
    sessions = screen_each(in_time_order(sessions), lop=lop, min_votes=fewest)
    require_bridges(sessions)
    return screened(stacked(sessions), lop=lop, min_votes=fewest)


def stacked(sessions: Sequence[RollCalls]) -> RollCalls:
    """Each session's votes as a block of one matrix."""
    heights = [part.members.height for part in sessions]
    widths = [part.items.height for part in sessions]
    check_size(sum(heights), sum(widths))
    votes, top, left = np.zeros((sum(heights), sum(widths)), np.int8), 0, 0
    for part, height, width in zip(sessions, heights, widths, strict=True):
        votes[top : top + height, left : left + width] = part.votes
        top, left = top + height, left + width
    labels = pl.DataFrame({"session": [part.session or "" for part in sessions]})
    if all(part.congress for part in sessions):
        labels = labels.with_columns(congress=pl.col("session").cast(pl.Int64))
    if len({part.body for part in sessions}) > 1:
        labels = labels.with_columns(body=pl.Series([part.body for part in sessions]))
    numbers = np.arange(len(sessions))
    members = pl.concat([part.members for part in sessions], how="diagonal_relaxed")
    members = members.with_columns(*labels[np.repeat(numbers, heights)], member="id")
    own_id = pl.concat_str(pl.col("^(id|body|session)$"), separator=" ", ignore_nulls=True)
    items = pl.concat([part.items for part in sessions], how="diagonal_relaxed")
    items = items.with_columns(*labels[np.repeat(numbers, widths)])
    return joined(sessions, members.with_columns(id=own_id), items, votes)


def split_by_items(votes: RollCalls, sessions: pl.DataFrame) -> list[RollCalls]:
    """Sessions, from a table of each ``item`` and its ``session``."""
    labels = votes.items["item"].replace_strict(sessions["item"], sessions["session"], default=None)
    if labels.has_nulls():
        lacking = votes.items["item"].filter(labels.is_null())
        raise InputError(f"The table of sessions has no row for {some(lacking)}. Add each item.")
    groups = labels.to_frame("session").with_row_index().group_by("session").agg("index")
    bare = RollCalls(members=votes.members, items=votes.items, votes=votes.votes, body=votes.body)
    parts: list[RollCalls] = []
    require_order(groups["session"].sort().to_list())
    for label, columns in groups[time_order(groups["session"])].iter_rows():
        cast = votes.votes[:, columns]
        present = np.asarray(cast.any(axis=1))
        own = {"members": votes.members.filter(present), "items": votes.items[columns]}
        parts.append(replace(bare if parts else votes, **own, votes=cast[present], session=label))
    return parts


def answers_by_seat(answers: Answers, sessions: pl.DataFrame | None) -> Answers:
    """In order of session, from the answers' own column of sessions or else from ``sessions``."""
    if sessions is not None:
        grid = RollCalls(members=answers.members, items=answers.items, votes=answers.levels)
        grid = stacked(split_by_items(grid, sessions))
        return replace(answers, members=grid.members, items=grid.items, levels=grid.votes)
    if not {"member", "session"} <= set(answers.members.columns):
        raise InputError(NO_SESSIONS)
    require_order(answers.members["session"].unique().sort().to_list())
    order = time_order(answers.members["session"]).to_numpy()
    return replace(answers, members=answers.members[order], levels=answers.levels[order])


def repeated_items(votes: RollCalls) -> list[Note]:
    """A note if a question has answers in several sessions."""
    sessions = sum(
        votes.votes[rows].any(axis=0).astype(int) for rows in session_rows(votes.members)
    )
    if not (count := np.count_nonzero(np.asarray(sessions) > 1)):
        return []
    return [
        Note(
            "repeated-items",
            ASSUMPTION,
            "{count:,} items have one name in several sessions, and are taken to be the same "
            "question in each.",
            "If they are not, name them apart.",
            count=int(count),
        )
    ]


def seat_index(votes: RollCalls) -> SeatIndex:
    """Of stacked ``votes``."""
    members = votes.members
    if members.n_unique(["member", "session"]) == members.n_unique("member"):
        raise InputError(NO_SESSIONS)
    return SeatIndex.of_seats(members["member"], members["session"])


def by_member(votes: RollCalls, seats: SeatIndex) -> RollCalls:
    """A row for each member, with the side that they took most often on each item."""
    size = len(seats.member)
    holders = csr_array((np.ones(size, np.int16), (seats.member, np.arange(size))))
    sides: Ints = (holders @ cast_votes(votes.votes)).sign().astype(np.int8).toarray()
    ids = votes.members["member"].unique().sort()
    return RollCalls(members=ids.to_frame("id"), items=votes.items, votes=sides)


def session_rows(members: pl.DataFrame) -> list[Ints]:
    """The rows of each session and body."""
    keys = members.select(pl.col("^(session|body)$"))
    groups = keys.with_row_index().group_by(keys.columns, maintain_order=True).agg("index")
    return [rows.to_numpy() for rows in groups["index"]]


def unstacked(votes: RollCalls) -> tuple[RollCalls, ...]:
    """The sessions again, under the members' own ids."""
    members, parts = votes.members.with_columns(id="member").drop("member"), []
    for rows in session_rows(members):
        cast, here = votes.votes[rows], members[rows]
        faced = np.flatnonzero(cast.any(axis=0))
        labels = {name: here[name][0] for name in ("session", "body") if name in here.columns}
        parts.append(
            RollCalls(members=here, items=votes.items[faced], votes=cast[:, faced], **labels)
        )
    return tuple(parts)


@dataclass(frozen=True)
class SessionAlignment:
    """Which session each seat and item is in, from 0.

    Attributes:
        free_agenda: Each session's cutpoints may centre anywhere, so that only the walk sets its
            zero. Otherwise a change in what comes to a vote reads as everyone moving.
    """

    of_seats: Ints
    of_items: Ints
    free_agenda: bool

    @classmethod
    def of(cls, votes: Ints, of_seats: Ints, free_agenda: bool) -> "SessionAlignment | None":
        """None if an item is in two sessions, since it then ties their scales itself."""
        faced = np.array([votes[of_seats == t].any(axis=0) for t in range(of_seats.max() + 1)])
        return (
            None
            if faced.sum(axis=0).max() > 1
            else cls(of_seats, faced.argmax(axis=0), free_agenda)
        )

    def aligned(
        self,
        positions: Belief,
        items: Belief,
        natural: Floats,
        evidence: NormalTerms,
        priors: IrtPriors,
    ) -> tuple[Belief, Belief]:
        """The mean shift and stretch are left alone. ``natural`` has slopes and intercepts."""
        x, slope = positions.mean[:, 0], natural[:, 0]
        size, count = len(x), int(self.of_seats.max()) + 1
        places = np.tile(np.arange(size), 2), np.concatenate([self.of_seats, self.of_seats + count])
        moves = csr_array((np.concatenate([np.ones(size), x]), places), (size, 2 * count))
        precision = priors.position_precision()
        gradient = moves.T @ (priors.positions.shift[:, 0] - precision @ x)
        information = (moves.T @ precision @ moves).toarray()

        # A stretch widens each position and narrows each slope, as far as the votes determine it.
        item_prior, slope_of_prior = priors.items.precision, priors.items.gradient(natural)
        known = evidence.precision[:, 0, 0] * positions.covariance[:, 0, 0]
        known_slopes = 1 - np.vecdot(item_prior[:, 0], items.covariance[:, 0])
        gradient[count:] += np.bincount(self.of_seats, known, count)
        gradient[count:] -= self._by_session(slope * slope_of_prior[:, 0] + known_slopes)
        squares = slope**2 + items.covariance[:, 0, 0]
        of_shifts: Floats = np.zeros(count)
        if not self.free_agenda:
            gradient[:count] += self._shift_gradient(items, natural, priors.items)
            of_shifts = self._by_session(squares * item_prior[:, 1:, 1:].sum(axis=(1, 2)))
        of_stretches = self._by_session(2 * squares * item_prior[:, 0, 0])
        information += np.diag(np.concatenate([of_shifts, of_stretches]) + 1)

        means = np.kron(np.eye(2), np.bincount(self.of_seats) / size)
        system = np.block([[information, means.T], [means, np.zeros((2, 2))]])
        step = np.linalg.solve(system, np.concatenate([gradient, [0, 0]]))[:-2]
        shift, log_stretch = np.split(step / max(1, np.abs(step).max() / _LONGEST_STEP), 2)

        stretch = np.exp(log_stretch)[self.of_seats, None]
        positions = Belief(
            positions.mean * stretch + shift[self.of_seats, None],
            positions.covariance * stretch[..., None] ** 2,
        )
        maps = np.tile(np.eye(natural.shape[1]), (count, 1, 1))
        maps[:, 0, 0], maps[:, 1, 0] = np.exp(-log_stretch), -shift * np.exp(-log_stretch)
        maps = maps[self.of_items]
        return positions, Belief(apply(maps, items.mean), maps @ items.covariance @ maps.mT)

    def neutral(self, items: Belief, natural: Floats, prior: NormalTerms) -> NormalTerms:
        """``prior`` with each session's cutpoints centred where they are, if the agenda is free."""
        if not self.free_agenda:
            return prior
        tilts = natural[:, :1] * prior.precision[:, :, 1:].sum(axis=2)
        effects = self._by_session(natural[:, 0] * tilts[:, 1:].sum(axis=1))
        sizes = self._shift_gradient(items, natural, prior) / np.maximum(effects, 1e-9)
        return NormalTerms(prior.shift + sizes[self.of_items, None] * tilts, prior.precision)

    def _shift_gradient(self, items: Belief, natural: Floats, prior: NormalTerms) -> Floats:
        """Of the items' expected log prior, in each session's shift."""
        spread = np.vecdot(prior.precision[:, 1:].sum(axis=1), items.covariance[:, 0])
        return self._by_session(spread - natural[:, 0] * prior.gradient(natural)[:, 1:].sum(axis=1))

    def _by_session(self, of_each_item: Floats) -> Floats:
        return np.bincount(self.of_items, of_each_item, self.of_seats.max() + 1).astype(np.float64)
