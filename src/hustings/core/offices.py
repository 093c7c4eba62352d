"""Offices as values: when each is elected, for how long, and what makes a majority."""

import datetime as dt
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from hustings.core import calendar
from hustings.core.districts import parse_district

_CAPITAL = re.compile(r"(washington )?d ?c|district of columbia")


@dataclass(frozen=True)
class Office:
    """One kind of elected seat.

    Attributes:
        key: Its name in options and in the column ``office``.
        name: Its name in titles.
        term: The years between two regular races for one seat.
        interval: The years between its elections. Where that is less than ``term``, only some of
            its seats are up at each.
        held_in: Any one year in which it had an election.
        seats: How many seats it has.
        statewide: Whether each race is of a whole state.
        nationwide: Whether its races are parts of one national contest. Its seats are then votes
            towards one prize, and a poll may be of the whole nation.
        prize: What its winner wins, where that is not called by its ``name``.
        other_places: Its races that are not states, if it is ``statewide``.
        tie_to_vice_president: Whether half of the seats are enough for the vice president's party.
        has_majority: Whether its seats make a chamber that a party can control.
        fec_letter: What begins its candidates' ids, if they report their money to the FEC.
        in_congress: Whether Voteview and the roster of Congress list its holders.
        term_limit: The most terms that one person may win in a row, if there is a limit.
        state_terms: The years in a term, in the states where that is not ``term``.
        state_limits: The term limit, in the states where that is not ``term_limit``.
        follows_nation: Whether a user's chamber is in the U.S., and so shares the national mood.
        days: The days of those of its elections that are not on the federal day.
    """

    key: str
    name: str
    term: int
    interval: int
    held_in: int
    seats: int
    statewide: bool = False
    nationwide: bool = False
    prize: str = ""
    other_places: tuple[str, ...] = ()
    tie_to_vice_president: bool = False
    has_majority: bool = True
    fec_letter: str | None = None
    in_congress: bool = False
    term_limit: int | None = None
    state_terms: Mapping[str, int] = field(default_factory=dict, hash=False)
    state_limits: Mapping[str, int | None] = field(default_factory=dict, hash=False)
    follows_nation: bool = False
    days: tuple[dt.date, ...] = ()

    @property
    def is_own(self) -> bool:
        """Whether it is a user's chamber, which has no public record."""
        return self.key not in OFFICES

    @property
    def majority(self) -> int:
        """The fewest seats that are more than half."""
        return self.seats // 2 + 1

    def other_place(self, text: str) -> str | None:
        """The one of ``other_places`` that is typed: ``D.C.``, ``Maine CD-2``, ``NE-02-president``.

        Publishers also write ``M2`` and ``ME-D2``.
        """
        plain = " ".join(re.sub(rf"[\W_]|{re.escape(self.key)}", " ", text.lower()).split())
        if _CAPITAL.fullmatch(plain):
            return "DC" if "DC" in self.other_places else None
        for place in self.other_places:
            state, _, number = place.lower().partition("-0")
            short = (f"{state[0]}{number}", f"{state} d{number}") if number else ()
            if plain in short or (number in plain and parse_district(plain) == place):
                return place
        return None

    def has_election(self, year: int) -> bool:
        """Whether any of its seats is regularly up in ``year``."""
        return (year - self.held_in) % self.interval == 0

    def election_day(self, year: int) -> dt.date:
        """The day of its general election."""
        return next((day for day in self.days if day.year == year), calendar.election_day(year))

    def elections(self, first: int, last: int) -> list[int]:
        """The years of its elections from ``first`` to ``last``."""
        return [year for year in range(first, last + 1) if self.has_election(year)]

    def previous_election(self, year: int, back: int = 1) -> int:
        """The year of the election ``back`` before that of ``year``."""
        return year - back * self.interval

    def following_election(self, year: int) -> int:
        """The year of the election after that of ``year``."""
        return year + self.interval

    def next_election(self, day: dt.date) -> int:
        """The year of its first election on or after ``day``."""
        years = self.elections(day.year, day.year + self.interval)
        return next(year for year in years if self.election_day(year) >= day)

    def last_election(self, day: dt.date) -> int:
        """The year of its last election before ``day``."""
        return self.previous_election(self.next_election(day))


HOUSE = Office(
    "house",
    "House",
    term=2,
    interval=2,
    held_in=1976,
    seats=435,
    fec_letter="H",
    in_congress=True,
)
SENATE = Office(
    "senate",
    "Senate",
    term=6,
    interval=2,
    held_in=1976,
    seats=100,
    statewide=True,
    tie_to_vice_president=True,
    fec_letter="S",
    in_congress=True,
)
_NO_TERM_LIMIT = ("CT", "ID", "IL", "IA", "MA", "MN", "NH", "NY", "TX", "UT", "VT", "WA", "WI")
GOVERNOR = Office(
    "governor",
    "Governor",
    term=4,
    interval=1,
    held_in=1976,
    seats=50,
    statewide=True,
    has_majority=False,
    term_limit=2,
    state_terms={"NH": 2, "VT": 2},
    state_limits={"VA": 1, **dict.fromkeys(_NO_TERM_LIMIT)},
)
PRESIDENT = Office(
    "president",
    "President",
    term=4,
    interval=4,
    held_in=1976,
    seats=538,
    statewide=True,
    nationwide=True,
    prize="presidency",
    other_places=("DC", "ME-01", "ME-02", "NE-01", "NE-02", "NE-03"),
    term_limit=2,
)
OFFICES = {office.key: office for office in (HOUSE, SENATE, GOVERNOR, PRESIDENT)}
"""The offices that have a public record."""

UNNAMED = "Chamber"
"""The name of a user's chamber that they have not named."""

SENATE_CLASSES = ("I", "II", "III")

_NAMES = {
    **dict.fromkeys(("house", "ushouse", "houseofrepresentatives"), (HOUSE,)),
    **dict.fromkeys(("senate", "ussenate"), (SENATE,)),
    **dict.fromkeys(("governor", "governors"), (GOVERNOR,)),
    **dict.fromkeys(("president", "uspresident", "presidency", "presidential"), (PRESIDENT,)),
    "congress": (HOUSE, SENATE),
    "federal": (HOUSE, SENATE, PRESIDENT),
}


def offices_named(text: str) -> tuple[Office, ...]:
    """The offices for a key such as ``senate``, or ``congress`` or ``federal``, however typed.

    Several may be joined, as in ``house,governor``. Any other text names a user's own chamber, and
    gives none.
    """
    parts = [_NAMES.get(re.sub(r"[\W_]", "", part), ()) for part in re.split("[,+]", text.lower())]
    named = {office for part in parts for office in part} if all(parts) else set()
    return tuple(office for office in OFFICES.values() if office in named)


def joint_name(offices: Sequence[Office]) -> str:
    """``Senate``, ``Congress``, or ``House and Governor``."""
    *others, last = names = [office.name for office in offices]
    if names == [HOUSE.name, SENATE.name]:
        return "Congress"
    if tuple(offices) == _NAMES["federal"]:
        return "Federal"
    return f"{', '.join(others)} and {last}" if others else last


def marked_offices(offices: Sequence[Office]) -> list[Office]:
    """Those whose races could be taken for an earlier one's, and so are like ``GA-governor``."""
    return [
        office
        for place, office in enumerate(offices)
        if office.statewide and any(x.statewide or office.other_places for x in offices[:place])
    ]


def tie_breakers(offices: Sequence[Office], year: int) -> tuple[Office, ...]:
    """The office that breaks ties in one of ``offices``, if it is up too and is not among them."""
    wanted = any(office.tie_to_vice_president for office in offices) and PRESIDENT not in offices
    return (PRESIDENT,) if wanted and PRESIDENT.has_election(year) else ()


def own_office(name: str) -> Office:
    """A user's chamber of which only the name is known so far. Its key is no public office's."""
    key = f"own {name.lower()}" if offices_named(name) else name
    return Office(key, name, term=1, interval=1, held_in=0, seats=0)


def senate_class_up(year: int) -> str:
    """The class of senators whose terms end after the election of ``year``."""
    return SENATE_CLASSES[(year - SENATE.held_in) % SENATE.term // SENATE.interval]


def senate_seat(state: str, senate_class: str) -> str:
    """``GA-II``."""
    return f"{state}-{senate_class}"


def parse_senate_class(text: str) -> str | None:
    """``II`` from ``Class 2``, ``GA-II``, ``MN-S2`` or the like; else ``None``."""
    match = re.fullmatch(r"(?:[a-z]{2}\W+)?(?:class\W*|s)?(i{1,3}|[123])", text.lower())
    if match is None:
        return None
    return SENATE_CLASSES[int(match[1]) - 1] if match[1].isdecimal() else match[1].upper()
