"""A race as a list of candidates, and that list as a row of the table of races.

The row names each side's nominee, or else its member, or else its only candidate.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from hustings.core.names import likeness
from hustings.core.tables.races import SIDES, SIGN
from hustings.data.record.edits import ABOUT_INCUMBENT

Row = dict[str, Any]

PARTY_NAMES = {"D": "Democrat", "R": "Republican"}
NO_INCUMBENT = dict.fromkeys(ABOUT_INCUMBENT) | dict.fromkeys(
    ("freshman", "appointed", "may_retire"), False
)


@dataclass(frozen=True)
class Candidate:
    """Someone in a race. A ``member`` has the columns of an incumbent, and anyone else ``None``."""

    party: str
    name: str | None
    person: str | None = None
    independent: bool = False
    receipts: float | None = None
    member: Row | None = None
    nominated: bool = False

    def is_named(self, name: str, *, loose: bool = False) -> bool:
        """Whether this is the person whom a user means by ``name``."""
        return self.name is not None and likeness(name, self.name, loose=loose) > 0

    def is_same(self, other: "Candidate") -> bool:
        """Whether both are one person, whatever else has been learnt of them."""
        return (self.party, self.name) == (other.party, other.name)

    @property
    def subject(self) -> str:
        """What begins a sentence about them."""
        return self.name or f"The {PARTY_NAMES[self.party]}"

    def __str__(self) -> str:
        return self.name or f"the {PARTY_NAMES[self.party]}"


@dataclass
class Race:
    """A ``row`` of the table of races, its ``candidates``, and the ``holder`` of its seat."""

    row: Row
    candidates: list[Candidate] = field(default_factory=list)
    holder: Candidate | None = None

    @classmethod
    def of(cls, row: Row) -> "Race":
        """Where nothing is assumed, those whom a row names are the nominees."""
        race = cls(row)
        for party, side in SIDES.items():
            sitting = row["incumbent"] == SIGN[party]
            candidate = Candidate(
                party,
                row[f"{side}_name"],
                row[f"{side}_person"],
                independent=row["independent"] == party,
                receipts=row[f"{side}_receipts"],
                member={name: row[name] for name in ABOUT_INCUMBENT} if sitting else None,
                nominated=row["assumed"] is None,
            )
            if sitting or candidate.name:
                race.candidates.append(candidate)
            if sitting:
                race.holder = candidate
        return race

    def leader(self, party: str) -> Candidate | None:
        """Who is taken to be a side's nominee. Of several newcomers, nobody is."""
        side = [each for each in self.candidates if each.party == party]
        likely = [each for each in side if each.nominated] or [x for x in side if x.member]
        return likely[0] if likely else side[0] if len(side) == 1 else None

    def as_row(self) -> Row:
        """``row``, with each side's leader. Where two members meet, neither is the incumbent."""
        leaders = {party: self.leader(party) for party in SIDES}
        known = [each for each in leaders.values() if each]
        members = [(SIGN[each.party], each.member) for each in known if each.member]
        incumbent, about = members[0] if len(members) == 1 else (0, NO_INCUMBENT)
        row = self.row | about | {"incumbent": incumbent}
        row["independent"] = next((each.party for each in known if each.independent), None)
        for party, side in SIDES.items():
            leader = leaders[party] or Candidate(party, None)
            row |= {f"{side}_name": leader.name, f"{side}_person": leader.person}
            if leader.name != self.row[f"{side}_name"]:
                row["ballot"] = None
            if leader.name or self.row[f"{side}_name"]:
                row[f"{side}_receipts"] = leader.receipts
        nominees = {each.party for each in known if each.nominated}
        if nominees == SIDES.keys() or row["certain"] in nominees:
            row |= {"assumed": None, "may_redraw": False}
        return row


def best_fit(people: Sequence[Candidate], name: str, *, loose: bool = False) -> Candidate | None:
    """The best fit for a name."""
    fits = [each for each in people if each.is_named(name, loose=loose)]
    return max(fits, key=lambda each: likeness(name, each.name or ""), default=None)
