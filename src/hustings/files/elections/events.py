"""A user's dated list of what they know: who retires, who runs, and what else has changed."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import polars as pl

from hustings.core.districts import parse_district, parse_statewide, state_code
from hustings.core.names import normalise
from hustings.core.offices import HOUSE, PRESIDENT, SENATE, Office, senate_seat
from hustings.core.tables.polls import NATION
from hustings.core.tables.races import SIGN
from hustings.errors import InputError
from hustings.files.elections.office_rows import (
    DISTRICT,
    MAJOR_PARTY,
    OFFICE,
    OTHER,
    YEAR,
    office_keys,
)
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.schema import DATE, NAME, TEXT, WORDS, Column, Schema
from hustings.files.reading.table import Table
from hustings.wording import option

SPECIAL, SEATED, RETIRES, RUNS = "special", "seated", "retires", "runs"
NOMINATED, UNOPPOSED, LEAN, ADJUSTMENT = "nominated", "unopposed", "lean", "adjustment"

_SPELLINGS = {
    SPECIAL: r"special( election)?",
    SEATED: r"seated|appoint(ed|ee|ment)|sworn in|switch(es|ed)( part(y|ies))?|party switch"
    r"|(wins|won) (the )?special( election)?",
    RETIRES: r"retir(es?|ed|ing|ement)|resign(s|ed|ing|ation)?|die[sd]|death|withdr(aws?|ew|awn)"
    r"|drop(s|ped) out|(loses|lost) (the )?primary|(not running|will not run)( again)?"
    r"|open( seat)?",
    RUNS: r"(runs?|running)( again| for re ?election)?|announce[sd]|declare[sd]|file[sd]"
    r"|enter(s|ed)|recruit(ed)?",
    NOMINATED: r"nomin(ated|ee|ation)|(wins|won) (the )?primary",
    UNOPPOSED: r"unopposed|uncontested",
    LEAN: r"(new )?(lean|map)|redrawn|redistrict(ed|ing)",
    ADJUSTMENT: r"adjust(s|ed|ment)?",
}
"""Each kind of event, in the order in which those of one day are applied."""

# In points. A bare number under the first is more likely a share, such as 0.03 for three points.
_SIZES = {LEAN: (0.65, 65.0), ADJUSTMENT: (0.2, 50.0)}
_SIDE = r"(?i)^([dr])[a-z]*\s*\+\s*"
_UNIT = r"(?i)\s*(%|pts?\.?|points?)$"
_THE_NATION = re.compile(r"u\.?s\.?(a\.?)?|united states|nation(al)?|president", re.IGNORECASE)
_SENATE_SEAT = re.compile(r"(.+?)\W+(?:class\W*)?(i{1,3})", re.IGNORECASE)

_RACE = replace(DISTRICT, also=("race", "seat", "state"))
_EVENT = Column(
    "event", WORDS, "What happened.", also=("event_type", "type"), required=True, filled=True
)
_VALUE = Column(
    "value",
    TEXT,
    "A new lean or an adjustment, in points.",
    also=("points", "adjustment", "lean", "amount"),
)
EVENTS = Schema(
    "The events",
    (
        Column("party", MAJOR_PARTY, "Whose candidate it is, or who gains the points."),
        Column("name", NAME, "The person.", also=("candidate", "candidate_name", "member")),
        Column("date", DATE, "When it became known.", also=("announced", "event_date", "day")),
        replace(YEAR, filled=False),
    ),
    consulted=(_RACE, _EVENT, _VALUE, OFFICE),
    key=(),
    doubtful=((r"\b(status|confirmed|rumou?red)\b", "Keep only the rows that should count."),),
    headers=("district", "event"),
)


@dataclass(frozen=True, kw_only=True)
class Event:
    """One row of a user's events.

    Attributes:
        table: The table, in which it has this ``index``.
        office: The key of its race's office.
        district: Its race, or a seat that is not up.
        state: Where that is, if its name says.
        kind: One of this module's constants.
        year: The election that it is about, if the user said.
        value: A lean or an adjustment, in points towards the Democrats.
    """

    table: Table
    index: int
    office: str
    district: str
    state: str | None
    kind: str
    party: str | None
    name: str | None
    date: dt.date | None
    year: int | None
    value: float | None

    @property
    def row(self) -> int:
        """Its number, as a spreadsheet shows it."""
        return int(self.table.rows[self.index])

    def reject(self, column: str, problem: str) -> NoReturn:
        """Raise an error about one of its cells."""
        if typed := EVENTS[column].find(self.table):
            self.table.reject(self.index, typed, problem)
        raise InputError(
            f"{self.table.origin} has no column {column!r}, which in row {self.row} {problem}"
        )


def read_events(source: Source | Table, offices: Sequence[Office] = (HOUSE,)) -> list[Event]:
    """The events in the order in which they apply: by date, with undated ones first.

    Those of other ``offices`` are kept, since a member who runs for one leaves their own seat.
    """
    table = EVENTS.table(source).without_copies()
    names = values.districts(table, _RACE.require(table), house_only=False)
    kinds, keys = _kinds(table), office_keys(table, offices)
    sides, sizes = _points(table)
    events = []
    for index, cells in enumerate(EVENTS.read(table).iter_rows(named=True)):
        event = Event(
            table=table,
            index=index,
            office=keys[index],
            district=names[index],
            state=None,
            kind=kinds[index],
            value=sizes[index],
            **cells,
        )
        events.append(_valued(_placed(event, offices), sides[index]))
    _refuse_conflicts(events)
    return sorted(events, key=_turn)


def _turn(event: Event) -> tuple[object, ...]:
    """A statewide special election comes first, since a race must exist before anyone enters it."""
    adds_a_race = event.kind == SPECIAL and event.state is not None and event.office != HOUSE.key
    kind = list(_SPELLINGS).index(event.kind)
    return not adds_a_race, event.date or dt.date.min, kind, event.district, event.name or ""


def _kinds(table: Table) -> pl.Series:
    typed = _EVENT.read(table).str.replace_all(r"\W+", " ").str.strip_chars()
    fits = (
        pl.when(typed.str.contains(f"^({words})$")).then(pl.lit(kind))
        for kind, words in _SPELLINGS.items()
    )
    kinds = pl.select(pl.coalesce(fits)).to_series()
    remedy = f"is not a known event. Write one of {', '.join(_SPELLINGS)}."
    _EVENT.reject_where(table, kinds.is_null(), remedy)
    return kinds


def _points(table: Table) -> tuple[pl.Series, pl.Series]:
    """The party and the number in each value, such as ``R+4.5``, ``-2`` or ``3 points``."""
    typed = values.without_blanks(_VALUE.read(table)).str.replace(r"(?i)^even$", "0")
    sides = typed.str.extract(_SIDE).str.to_uppercase()
    column = _VALUE.find(table)
    if column is None:
        return sides, typed.cast(pl.Float64)
    bare = typed.str.replace(_SIDE, "").str.replace(_UNIT, "").alias(column)
    return sides, values.numbers(replace(table, frame=table.frame.with_columns(bare)), column)


def _valued(event: Event, side: str | None) -> Event:
    """With its ``value`` signed. The points go to the ``side`` typed with them, or to its party."""
    if event.kind not in _SIZES:
        if event.value:
            event.reject(
                "value", f"has no meaning for {event.kind}. Give it a row as {ADJUSTMENT}."
            )
        return replace(event, value=None)
    if event.value is None:
        event.reject("value", "needs the points, such as D+2 or R+4.5.")
    least, most = _SIZES[event.kind]
    if side is None and 0 < abs(event.value) < least:
        event.reject("value", "could be a share or points. Write points with a party, as in D+0.5.")
    if abs(event.value) > most:
        event.reject("value", "is too large. Give points of the two-party share, such as D+2.")
    return replace(event, value=SIGN[side or event.party or "D"] * event.value)


def _placed(event: Event, offices: Sequence[Office]) -> Event:
    """With its ``office`` and ``state``, and its race's usual name."""
    name, key = event.district, event.office
    if own := next((office for office in offices if office.is_own), None):
        return replace(event, office=key or own.key)
    if _THE_NATION.fullmatch(name):
        if event.kind in _SIZES and key is None and PRESIDENT not in offices:
            event.reject(
                "district", f"is not a race. For the nation, use {option('national_vote')}."
            )
        return replace(event, office=key or PRESIDENT.key, district=NATION)
    if (seat := _SENATE_SEAT.fullmatch(name)) and (state := state_code(seat[1])):
        district = senate_seat(state, seat[2].upper())
        return replace(event, office=SENATE.key, district=district, state=state)
    if place := parse_statewide(name):
        key = key or place.office or _statewide_office(event, offices)
        return replace(event, office=key, district=place.name, state=place.state)
    for office in offices:
        meant = key == office.key or office.key in name.lower() or not parse_district(name)
        if meant and (other := office.other_place(name)):
            return replace(event, office=office.key, district=other)
    if parse_district(name):
        return replace(event, office=key or HOUSE.key, state=name.partition("-")[0])
    return replace(event, office=key or offices[0].key)


def _statewide_office(event: Event, offices: Sequence[Office]) -> str:
    """Of those asked for, the one that an event of a whole state must be about."""
    of_a_person = event.kind not in _SIZES
    fits = [x for x in offices if x.statewide and not (x.nationwide and of_a_person)]
    if len(fits) > 1:
        event.reject(
            "district",
            f"could be the race for {fits[0].name} or for {fits[1].name}. Say which in a column "
            f"'office', or write {event.district}-{fits[0].key}.",
        )
    return fits[0].key if fits else OTHER


def _refuse_conflicts(events: Sequence[Event]) -> None:
    """Two rows of one day must not undo each other, or their order would decide."""
    seen: dict[tuple[object, ...], Event] = {}
    for event in events:
        race, person = (event.office, event.district), event.name and normalise(event.name)
        claims: list[tuple[object, ...]] = []
        if event.kind in (LEAN, SEATED, UNOPPOSED):
            claims.append((event.kind, *race))
        if event.kind == NOMINATED:
            claims.append((event.kind, *race, event.party))
        if person and event.kind in (RUNS, RETIRES):
            claims.append((*race, person))
        if person and event.kind == RUNS:
            claims.append((event.state, person))
        for claim in claims:
            first = seen.setdefault((event.year, event.date, *claim), event)
            if first is not event:
                problem = f"conflicts with row {first.row}. Keep one, or give them different dates."
                event.reject("event", problem)
