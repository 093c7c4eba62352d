"""A forecast's findings in sentences, which a terminal, a notebook and a page share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hustings.core.offices import GOVERNOR, OFFICES
from hustings.forecasting.chamber import TIE, Chamber
from hustings.output.figures import chance, chance_phrase

PARTIES = {"D": "Democrats", "R": "Republicans"}

_SEAT_WORDS = {GOVERNOR.key: "governorships"}  # for offices whose seats make no chamber
_FEW_SEATS = 20  # among fewer, a whole number would hide the finding


@dataclass(frozen=True)
class Odds:
    """How one chamber stands.

    Attributes:
        dem_seats: The expected Democratic seats, with any that are not up.
        interval: Their central 80% interval.
        control: The chance of ``D``, ``R`` and any ``tie``; empty if no majority is known.
    """

    chamber: Chamber
    dem_seats: float
    interval: tuple[int, int]
    control: Mapping[str, float]

    @property
    def favourite(self) -> str:
        """The party from whose side the chamber is described."""
        return max("DR", key=lambda party: self.control.get(party, 0))

    @property
    def counted(self) -> str:
        """``Senate seats``, ``electoral votes``, ``governorships``."""
        return _SEAT_WORDS.get(self.chamber.office) or self.chamber.counted

    @property
    def prize(self) -> str:
        """``the Senate``, ``the presidency``, ``a majority``."""
        if self.chamber.office in _SEAT_WORDS:
            return f"most {self.counted}"
        return f"the {name}" if (name := self.chamber.prize) else "a majority"

    def expected(self, party: str) -> str:
        """A party's expected seats, as a figure."""
        size = self.chamber.size
        seats = self.dem_seats if party == "D" else size - self.dem_seats
        return f"{seats:.1f}" if size < _FEW_SEATS else f"{seats:.0f}"

    def range_line(self) -> str:
        """The favourite's likely seats, and how many it needs."""
        chamber, party, (low, high) = self.chamber, self.favourite, self.interval
        if party == "R":
            chamber, low, high = chamber.mirrored(), chamber.size - high, chamber.size - low
        verb = "hold" if chamber.size > chamber.seats_up else "win"
        span = f"between {low} and {high}" if low < high else str(low)
        line = f"Four times in five, {PARTIES[party]} {verb} {span} {self.counted}."
        if chamber.needed is None:
            return line
        line += f" They need {chamber.dem_held + chamber.needed}"
        if chamber.tie_break is not None:
            return f"{line} to win outright."
        tie = self.control.get(TIE)
        return f"{line}; the chance of a tie is {chance(tie)}." if tie else f"{line}."

    def standing_lines(self) -> list[str]:
        """Who holds the seats that are not up, and how a tie is settled, where those apply."""
        chamber, lines = self.chamber, []
        if held := chamber.size - chamber.seats_up:
            verb = "hold" if len(chamber.undecided) == 1 else "are expected to hold"
            lines.append(
                f"Of the {held} {self.counted} not up, Democrats {verb} {chamber.dem_held} and "
                f"Republicans {chamber.rep_held}."
            )
        if winner := _tie_winner(chamber):
            lines.append(f"The vice president breaks a tie, so it goes to {winner}.")
        return lines


def _tie_winner(chamber: Chamber) -> str | None:
    """Who has a chamber that is evenly split, if the vice president decides that."""
    if chamber.tie_break is not None:
        return f"whoever {'wins' if chamber.tie_follows else 'then holds'} the presidency"
    office = OFFICES.get(chamber.office)
    if not (office and office.tie_to_vice_president) or chamber.needed is None or chamber.can_tie:
        return None
    beyond_half = chamber.dem_held + chamber.needed - chamber.size / 2
    return {0.0: PARTIES["D"], 1.0: PARTIES["R"]}.get(beyond_half)


def verdict(chambers: Sequence[Odds]) -> str:
    """The finding in one line, with no full stop: who is favoured, or else the seats to expect."""
    bodies = [each for each in chambers if each.control]
    if not bodies:
        parts = [f"{x.expected('D')} of these {x.chamber.size} {x.counted}" for x in chambers]
        return f"Democrats can expect {listed(parts)}"
    first = bodies[0]
    if len(bodies) == 1 and chance(first.control["D"]) == chance(first.control["R"]):
        return f"The two parties have an even chance of winning {first.prize}"
    clauses, named = [], None
    for body in bodies:  # a party is named again only where it changes
        party = body.favourite
        clause = f"{chance_phrase(body.control[party])} of winning {body.prize}"
        if party != named:
            clause = f"{PARTIES[party]} {'' if named else 'have '}{clause}"
        clauses.append(clause)
        named = party
    return listed(clauses, ", and ")


def listed(parts: Sequence[str], before_last: str = " and ") -> str:
    """``a, b and c``."""
    *others, last = parts
    return f"{', '.join(others)}{before_last}{last}" if others else last
