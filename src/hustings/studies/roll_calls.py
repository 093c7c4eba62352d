"""The votes that a job is about: the user's files, or Congress from Voteview."""

from collections.abc import Sequence
from dataclasses import replace

from hustings.errors import InputError, check_choice
from hustings.sources.members import read_members, with_members
from hustings.sources.publishers import voteview
from hustings.sources.table import Source
from hustings.sources.vote_codes import Codes
from hustings.sources.votes import read_votes
from hustings.studies.options import Numbers, number_list
from hustings.tables.rollcalls import RollCalls


def roll_calls(
    votes: Source | Sequence[Source] | None = None,
    *,
    chamber: str | None = None,
    congress: Numbers | None = None,
    members: Source | None = None,
    yea: Codes = None,
    nay: Codes = None,
) -> list[RollCalls]:
    """Read roll calls: one ``RollCalls`` for each session and body.

    Args:
        votes: One or more files or frames: long, wide, or in a publisher's layout.
        chamber: ``house``, ``senate`` or ``both``. With ``votes``, the one body to keep.
        congress: Voteview's Congresses in place of ``votes``, such as ``112`` or ``"107-113"``.
        members: A table of ``id, name, party``, joined by id.
        yea: The codes for a yea, if votes are not 1 and 0 or words.
        nay: The codes for a nay.
    """
    given = votes is not None and not (isinstance(votes, list | tuple) and not votes)
    if given == (congress is not None):
        raise InputError("Give either files of votes, or a chamber and a congress.")
    chamber = chamber and chamber.lower()
    if congress is None:
        return _of_body(read_votes(votes, members=members, yea=yea, nay=nay), chamber)
    check_choice("chamber", chamber, (*voteview.CHAMBERS, "both"))
    chambers = [name for name in voteview.CHAMBERS if chamber in (name, "both")]
    sessions = voteview.congress_votes(chambers, number_list("congress", congress))
    if members is None:
        return sessions
    known = read_members(members)
    return [replace(one, members=with_members(one.members, known, one.session)) for one in sessions]


def _of_body(sessions: list[RollCalls], chamber: str | None) -> list[RollCalls]:
    bodies = sorted({part.body.lower() for part in sessions if part.body})
    if chamber in (None, "both") or not bodies:
        return sessions
    check_choice("chamber", chamber, bodies)
    return [part for part in sessions if part.body and part.body.lower() == chamber]
