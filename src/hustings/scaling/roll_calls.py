"""The votes that a job is about: the user's files, or Congress from Voteview."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import cast

from hustings.core.tables.rollcalls import RollCalls
from hustings.data.cache.store import Store
from hustings.data.publishers import voteview
from hustings.errors import InputError, check_choice
from hustings.files.read_votes import read_votes
from hustings.files.reading.own import Source, accounted, source_list
from hustings.files.typed import Numbers, number_list
from hustings.files.votes.members import read_members, with_known
from hustings.files.votes.vote_codes import Codes

VoteSources = Source | RollCalls | Sequence[Source | RollCalls]
"""One or more tables of votes, or sessions that :func:`roll_calls` has read."""


@accounted
def roll_calls(
    votes: VoteSources | None = None,
    *,
    chamber: str | None = None,
    congress: Numbers | None = None,
    members: Source | None = None,
    yea: Codes = None,
    nay: Codes = None,
    transpose: bool = False,
) -> list[RollCalls]:
    """Read roll calls: one ``RollCalls`` for each session and body.

    Every method on votes takes the list, or any of its sessions, in place of files.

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

    Examples:
        >>> import hustings, polars as pl
        >>> votes = pl.DataFrame({"id": ["a", "b", "c"], "v1": [1, 1, 0], "v2": [0, None, 1]})
        >>> [session] = hustings.roll_calls(votes)
        >>> session.votes.tolist()
        [[1, -1], [1, 0], [-1, 1]]
    """
    which = WhichVotes(
        votes,
        chamber=chamber,
        congress=congress,
        members=members,
        yea=yea,
        nay=nay,
        transpose=transpose,
    )
    return chosen_votes(Store(), which)


@dataclass(frozen=True)
class WhichVotes:
    """The votes that a job is about, and how to read them. :func:`roll_calls` explains each."""

    votes: VoteSources | None = None
    _: KW_ONLY
    chamber: str | None = None
    congress: Numbers | None = None
    members: Source | None = None
    yea: Codes = None
    nay: Codes = None
    transpose: bool = False

    def sources(self) -> list[Source]:
        """``votes`` as a list, which is empty if Voteview's are wanted."""
        return source_list(cast(Source | None, self.votes))  # read_votes passes sessions through

    def is_only_for_roll_calls(self) -> bool:
        """Whether it has a setting that answers on an ordered scale could not have."""
        return any(given is not None for given in (self.chamber, self.congress, self.yea, self.nay))

    def voteview_chambers(self) -> list[str]:
        """The chambers of Congress that ``chamber`` names."""
        chamber = self.chamber and self.chamber.lower()
        check_choice("chamber", chamber, (*voteview.CHAMBERS, "both"))
        return [name for name in voteview.CHAMBERS if chamber in (name, "both")]


def chosen_votes(store: Store, which: WhichVotes) -> list[RollCalls]:
    """Read the votes of any job. Each session from Voteview names it as its publisher."""
    sources = which.sources()
    if bool(sources) == (which.congress is not None):
        raise InputError("Give either files of votes, or a chamber and a congress.")
    if which.congress is None:
        return read_votes(
            sources,
            chamber=which.chamber and which.chamber.lower(),
            members=which.members,
            yea=which.yea,
            nay=which.nay,
            transpose=which.transpose,
        )
    chambers, congresses = which.voteview_chambers(), number_list("congress", which.congress)
    sessions = voteview.congress_votes(store, chambers, congresses)
    if which.members is not None:
        sessions = with_known(sessions, read_members(which.members))
    publisher = voteview.votes_entry(chambers[0], congresses[0]).publisher
    return [replace(part, publishers=(publisher,)) for part in sessions]
