"""``hustings.oc``."""

from hustings.core.tables.rollcalls import pool
from hustings.data.cache.store import Store
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Numbers
from hustings.files.votes.vote_codes import Codes
from hustings.scaling.oc.estimate import fit_oc
from hustings.scaling.orientation import Anchors
from hustings.scaling.roll_calls import VoteSources, WhichVotes, chosen_votes
from hustings.scaling.scores import RollCallScores
from hustings.scaling.screening import NOMINATE_LOP


@accounted
def oc(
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
) -> RollCallScores:
    """Optimal Classification: the positions that make the fewest errors.

    Several sessions give one point per member. In one dimension ``rank`` is the order, and
    ``score`` is that order stretched from −1 to 1.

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

    Examples:
        >>> import hustings
        >>> from hustings.simulate.rollcalls import legislature
        >>> fit = hustings.oc(legislature(members=30, items=100).wide())
        >>> fit.correct > 0.8
        True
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
    return store.credited(fit_oc(pooled, dims=dims, anchor=anchor, lop=lop, min_votes=min_votes))
