"""The options that jobs on roll calls share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from hustings.files.reading.own import Source, source_list
from hustings.files.typed import Numbers
from hustings.files.votes.answers import Items
from hustings.files.votes.vote_codes import Codes

Anchors = str | Sequence[str] | None
"""A member's id or name, or one for each dimension in order."""

NOMINATE_LOP = 0.025  # Poole and Rosenthal's cut-off, and the default of R's wnominate and oc


@dataclass(frozen=True, kw_only=True)
class VoteReading:
    """How to read votes, or which of Voteview's to take.

    Attributes:
        chamber: house, senate or both. With files, the body to keep, such as assembly; committee
            votes are read only as committees.
        congress: Read Voteview's votes in place of files: 112, 107-113 or 107,109.
        members: A table of id, name and party, joined by id.
        yea: The codes for a yea, such as 1,2,3, if votes are not 1 and 0 or words.
        nay: The codes for a nay.
        transpose: The table has a row for each vote and a column for each member.
    """

    heading: ClassVar[str] = "Votes"

    chamber: str | None = None
    congress: Numbers | None = None
    members: Source | None = None
    yea: Codes = None
    nay: Codes = None
    transpose: bool = False


@dataclass(frozen=True)
class WhichVotes(VoteReading):
    """The votes that a job is about. ``scaling.roll_calls.chosen_votes`` reads them.

    Attributes:
        votes: One or more files, folders or frames: long (id, item, vote), wide (a row per
            member), or in a publisher's layout.
    """

    votes: Source | Sequence[Source] | None = None

    def sources(self) -> list[Source]:
        """``votes`` as a list, which is empty if Voteview's are wanted."""
        return source_list(self.votes)


@dataclass(frozen=True, kw_only=True)
class AnswerReading:
    """How to read a questionnaire.

    Attributes:
        answers: The possible answers from lowest to highest, such as 1-5 or no,maybe,yes.
        missing: The codes for no answer besides a blank, such as 0 or 8,9.
        items: The questions, such as q1,q2 or q1:q9, if the file has other columns too.
    """

    heading: ClassVar[str] = "Questionnaire"

    answers: Codes = None
    missing: Codes = None
    items: Items = None

    def describes_answers(self) -> bool:
        """Whether any of the three was given."""
        return any(option is not None for option in (self.answers, self.missing, self.items))


@dataclass(frozen=True, kw_only=True)
class Scaling:
    """What every roll-call method takes.

    Attributes:
        anchor: The id or name of a member to put on the positive side. Give a second for the
            second dimension, and so on.
        min_votes: Drop members with fewer votes; by default 20, or less in a short record.
    """

    heading: ClassVar[str] = "Scaling"

    anchor: Anchors = None
    min_votes: int | None = None


@dataclass(frozen=True, kw_only=True)
class SpatialOptions(Scaling, WhichVotes):
    """What a method that fits one space to the votes takes. It may declare other defaults.

    Attributes:
        dims: 1 or 2.
        lop: Drop votes whose minority has this share or less.
    """

    dims: int = 1
    lop: float = NOMINATE_LOP
