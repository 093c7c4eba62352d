"""``hustings.wnominate``, ``hustings.dwnominate`` and ``hustings.nokken_poole``."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import polars as pl

from hustings.core.result import dropped
from hustings.core.tables.rollcalls import RollCalls, in_time_order, pool
from hustings.data.cache.store import Store, find
from hustings.data.publishers import voteview
from hustings.errors import InputError
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Numbers, number_list
from hustings.files.votes import voteview_layout
from hustings.files.votes.prior_tables import read_points
from hustings.files.votes.vote_codes import Codes
from hustings.folders import offline
from hustings.scaling.nominate.dwnominate import CareerShape, fit_dwnominate
from hustings.scaling.nominate.nokken_poole import fit_nokken_poole
from hustings.scaling.nominate.wnominate import fit_wnominate
from hustings.scaling.orientation import Anchors
from hustings.scaling.roll_calls import VoteSources, WhichVotes, chosen_votes
from hustings.scaling.scores import RollCallScores
from hustings.scaling.screening import NOMINATE_LOP

_SMALL_GAP = 0.1  # the share of the sessions asked for that a fit may go on without


@accounted
def wnominate(
    votes: VoteSources | None = None,
    *,
    chamber: str | None = None,
    congress: Numbers | None = None,
    members: Source | None = None,
    yea: Codes = None,
    nay: Codes = None,
    transpose: bool = False,
    anchor: Anchors = None,
    min_votes: int | None = None,
    dims: int = 1,
    lop: float = NOMINATE_LOP,
    trials: int = 0,
    seed: int = 0,
) -> RollCallScores:
    """W-NOMINATE scores in the unit circle. Several sessions give one point per member.

    Args:
        votes: One or more files, folders or frames: long (id, item, vote), wide (a row per
            member), or in a publisher's layout.
        chamber: house, senate or both. With files, the body to keep, such as assembly; committee
            votes are read only as committees.
        congress: Read Voteview's votes in place of files: 112, 107-113 or 107,109.
        members: A table of id, name and party, joined by id.
        yea: The codes for a yea, such as 1,2,3, if votes are not 1 and 0 or words.
        nay: The codes for a nay.
        transpose: The table has a row for each vote and a column for each member.
        anchor: The id or name of a member to put on the positive side. Give a second for the
            second dimension, and so on.
        min_votes: Drop members with fewer votes; by default 20, or less in a short record.
        dims: 1 or 2.
        lop: Drop votes whose minority has this share or less.
        trials: Parametric-bootstrap trials, for standard errors and intervals. Try 100.
        seed: For the bootstrap.

    Examples:
        >>> import hustings
        >>> from hustings.simulate.rollcalls import legislature
        >>> fit = hustings.wnominate(legislature(members=30, items=100).wide())
        >>> round(fit.table["score"].min(), 2), round(fit.table["score"].max(), 2)
        (-1.0, 1.0)
    """
    store = Store()
    which = WhichVotes(
        votes,
        chamber=chamber,
        congress=congress,
        members=members,
        yea=yea,
        nay=nay,
        transpose=transpose,
    )
    pooled = pool(chosen_votes(store, which))
    scores = fit_wnominate(
        pooled, dims=dims, anchor=anchor, lop=lop, min_votes=min_votes, trials=trials, seed=seed
    )
    return store.credited(scores)


@accounted
def dwnominate(
    votes: VoteSources | None = None,
    *,
    chamber: str | None = None,
    congress: Numbers | None = None,
    members: Source | None = None,
    yea: Codes = None,
    nay: Codes = None,
    transpose: bool = False,
    anchor: Anchors = None,
    min_votes: int | None = None,
    dims: int = 1,
    lop: float = NOMINATE_LOP,
    careers: CareerShape = "linear",
    starts: Source | None = None,
) -> RollCallScores:
    """DW-NOMINATE: many sessions and bodies on one scale, a row per member and session.

    Args:
        votes: One or more files, folders or frames: long (id, item, vote), wide (a row per
            member), or in a publisher's layout.
        chamber: house, senate or both. With files, the body to keep, such as assembly; committee
            votes are read only as committees.
        congress: Read Voteview's votes in place of files: 112, 107-113 or 107,109.
        members: A table of id, name and party, joined by id.
        yea: The codes for a yea, such as 1,2,3, if votes are not 1 and 0 or words.
        nay: The codes for a nay.
        transpose: The table has a row for each vote and a column for each member.
        anchor: The id or name of a member to put on the positive side. Give a second for the
            second dimension, and so on.
        min_votes: Drop members with fewer votes; by default 20, or less in a short record.
        dims: 1 or 2.
        lop: Drop votes whose minority has this share or less.
        careers: linear lets members move along a line; constant gives each one point.
        starts: A table of id, score (and score2) to start the search from.

    Examples:
        >>> import hustings
        >>> from hustings.simulate.rollcalls import legislature
        >>> sessions = [legislature(members=30, items=100, seed=n).wide() for n in (1, 2)]
        >>> fit = hustings.dwnominate(sessions, careers="constant")
        >>> fit.table.height, fit.table["score"].n_unique()
        (60, 30)
    """
    store = Store()
    which = WhichVotes(
        votes,
        chamber=chamber,
        congress=congress,
        members=members,
        yea=yea,
        nay=nay,
        transpose=transpose,
    )
    sessions = _sessions(store, which)
    if careers != "constant":
        sessions = in_time_order(sessions)
    scores = fit_dwnominate(
        sessions,
        dims=dims,
        anchor=anchor,
        lop=lop,
        min_votes=min_votes,
        careers=careers,
        starts=None if starts is None else read_points(starts, "The starts table", sessions),
        voteview=None if congress is None else _voteview_members(store, sessions),
    )
    return store.credited(scores)


@accounted
def nokken_poole(
    votes: VoteSources | None = None,
    *,
    chamber: str | None = None,
    congress: Numbers | None = None,
    members: Source | None = None,
    yea: Codes = None,
    nay: Codes = None,
    transpose: bool = False,
    anchor: Anchors = None,
    min_votes: int | None = None,
    dims: int | None = None,
    career_points: Literal["voteview"] | Source | None = None,
    lop: float = NOMINATE_LOP,
) -> RollCallScores:
    """Nokken-Poole scores: members free to move from session to session, on one scale.

    Args:
        votes: One or more files, folders or frames: long (id, item, vote), wide (a row per
            member), or in a publisher's layout.
        chamber: house, senate or both. With files, the body to keep, such as assembly; committee
            votes are read only as committees.
        congress: Read Voteview's votes in place of files: 112, 107-113 or 107,109.
        members: A table of id, name and party, joined by id.
        yea: The codes for a yea, such as 1,2,3, if votes are not 1 and 0 or words.
        nay: The codes for a nay.
        transpose: The table has a row for each vote and a column for each member.
        anchor: The id or name of a member to put on the positive side. Give a second for the
            second dimension, and so on.
        min_votes: Drop members with fewer votes; by default 20, or less in a short record.
        dims: 1 or 2. By default 1, or as many as the career points have.
        career_points: voteview, or a table of id, score (and score2), in place of fitting
            DW-NOMINATE with one point per career.
        lop: Drop votes whose minority has this share or less.

    Examples:
        >>> import hustings
        >>> from hustings.simulate.rollcalls import legislature
        >>> sessions = [legislature(members=30, items=100, seed=n).wide() for n in (1, 2)]
        >>> fit = hustings.nokken_poole(sessions)
        >>> fit.table.select("id", "session", "score", "career").shape
        (60, 4)
    """
    store = Store()
    which = WhichVotes(
        votes,
        chamber=chamber,
        congress=congress,
        members=members,
        yea=yea,
        nay=nay,
        transpose=transpose,
    )
    sessions = _sessions(store, which)
    points = published = None
    if career_points is not None:
        if str(career_points).lower() == "voteview":
            career_points = _voteview_members(store, sessions)
        points = read_points(career_points, "The career points table", sessions, in_unit_ball=True)
    elif congress is not None:
        published = _voteview_members(store, sessions)
    scores = fit_nokken_poole(
        sessions,
        dims=dims,
        anchor=anchor,
        lop=lop,
        min_votes=min_votes,
        career_points=points,
        voteview=published,
    )
    return store.credited(scores)


def _sessions(store: Store, which: WhichVotes) -> list[RollCalls]:
    """The chosen votes, but a long run of Congresses goes on across a file that cannot be had."""
    if which.congress is None or which.sources() or not offline():
        return chosen_votes(store, which)
    chambers, congresses = which.voteview_chambers(), number_list("congress", which.congress)
    wanted = [(chamber, congress) for congress in congresses for chamber in chambers]
    absent = [key for key in wanted if find(voteview.votes_entry(*key)) is None]
    if not absent or len(absent) > _SMALL_GAP * len(wanted):
        return chosen_votes(store, which)
    sessions = []
    for chamber, congress in wanted:
        if (chamber, congress) not in absent:
            sessions += chosen_votes(store, replace(which, chamber=chamber, congress=congress))
    reason = "its votes are not on this machine, and HUSTINGS_OFFLINE forbids downloads"
    gaps = dropped("session", [f"{chamber} {congress}" for chamber, congress in absent], reason)
    first, *rest = sessions
    return [replace(first, dropped=pl.concat([gaps, first.dropped])), *rest]


def _voteview_members(store: Store, sessions: Sequence[RollCalls]) -> pl.DataFrame:
    if not all(part.congress and part.body in voteview.CHAMBERS for part in sessions):
        raise InputError(
            "Voteview's career points need votes that name their Congress and chamber. "
            "For other votes, give a file of id and score."
        )
    entries = [voteview.members_entry(str(part.body), int(str(part.session))) for part in sessions]
    return pl.concat([voteview_layout.read_members(path) for path in store.locate(entries)])
