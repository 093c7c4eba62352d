"""``hustings.irt``."""

from collections.abc import Sequence

from hustings.positions.irt import fit_irt
from hustings.sources.table import Source
from hustings.sources.vote_codes import Codes
from hustings.studies.options import Numbers
from hustings.studies.roll_calls import roll_calls
from hustings.tables.rollcalls import pool
from hustings.tables.scores import RollCallScores


def irt(
    votes: Source | Sequence[Source] | None = None,
    *,
    chamber: str | None = None,
    congress: Numbers | None = None,
    members: Source | None = None,
    yea: Codes = None,
    nay: Codes = None,
    dims: int = 1,
    anchor: str | None = None,
    lop: float = 0.0,
    min_votes: int | None = None,
) -> RollCallScores:
    """Quadratic-utility probit ideal points. Several sessions give one point per member.

    The first six arguments choose the votes, as in :func:`hustings.roll_calls`.

    Args:
        dims: The number of dimensions.
        anchor: The id or name of a member to put on the positive side.
        lop: Drop votes whose minority has this share or less.
        min_votes: Drop members with fewer votes; by default 20, or less in a short record.
    """
    sessions = roll_calls(
        votes, chamber=chamber, congress=congress, members=members, yea=yea, nay=nay
    )
    return fit_irt(pool(sessions), dims=dims, anchor=anchor, lop=lop, min_votes=min_votes)
