"""Which office and which race each row of polls is of."""

from collections.abc import Sequence

import polars as pl

from hustings.core.districts import (
    Statewide,
    district_name,
    parse_district,
    parse_statewide,
    state_code,
)
from hustings.core.offices import (
    HOUSE,
    SENATE,
    Office,
    parse_senate_class,
    senate_seat,
)
from hustings.core.tables.polls import NATION, NATIONWIDE
from hustings.errors import InputError
from hustings.files.elections.office_rows import OFFICE, office_keys, public_offices
from hustings.files.elections.poll_columns import PLACE, SEAT_NAME, STATE, is_published
from hustings.files.reading import values
from hustings.files.reading.own import naming_column
from hustings.files.reading.table import Table

ELSEWHERE = "elsewhere"
"""The ``district`` of a poll in a territory, or of an office that is not being forecast."""

_CLASS = r"(?i)\bclass\W*(i{1,3}|[123])\b"
_GENERIC = ("generic", "generic ballot")
_NATIONAL = {"us", "usa", "u.s.", "united states", "national", "nation", "nationwide", "--"}
_NATIONAL |= {*_GENERIC}
_TERRITORIES = {"pr", "dc", "gu", "as", "vi", "mp", "puerto rico", "district of columbia", "guam"}
_TERRITORIES |= {"u.s. virgin islands", "american samoa", "northern mariana islands"}

Race = tuple[str | None, str]
"""An office's key and a ``district``. The generic ballot has no office."""


def stated_offices(table: Table, offices: Sequence[Office]) -> pl.Series:
    """The key of the office that each row names, if it names one.

    A column of questions serves as far as they are just offices' names. Unless all are, it stays
    unknown, and so is asked about if it tells rows apart.
    """
    question = table.find("question", "branch")
    if question is None or OFFICE.find(table):
        return office_keys(table, offices)
    typed = values.as_text(table, question).str.to_lowercase()
    keys = public_offices(typed)
    if keys.count() == typed.count():
        table.use(question)
    return keys


def poll_races(
    table: Table,
    offices: Sequence[Office],
    stated: pl.Series,
    special: pl.Series,
    unseen: Sequence[Office] = (),
) -> pl.DataFrame:
    """``office, district, seat`` from ``district``, or from ``state`` and ``seat_number``.

    Args:
        offices: Those being forecast. A row that names none is of the one that its place fits.
        stated: The office that each row names, as :func:`stated_offices` gives it.
        special: Whether each row is of a special election.
        unseen: Other offices, which a row is of only if it names them.
    """
    if not (PLACE.find(table) or is_published(table)):  # a publisher's list may be all national
        raise InputError(
            f"{table.origin} needs a column named 'district', with each poll's race, such as PA-07 "
            f"or GA, or US for the nation. Add one, or name yours with {naming_column('district')}."
        )
    typed, seat_names = PLACE.read(table).str.replace(r"[.,]0+$", ""), SEAT_NAME.read(table)
    seat_names = seat_names.fill_null(typed.str.extract(_CLASS, 0))
    typed = typed.str.replace(rf"\(?({_CLASS}|(?i)regular)\)?", "").str.strip_chars(" ,-")
    typed = typed.replace("", None)
    special |= seat_names.str.contains("special").fill_null(False)
    places = list(zip(stated, STATE.read(table), typed, special, strict=True))
    known = {x: _races([*offices, *unseen] if x[0] else offices, *x) for x in set(places)}
    counts = pl.Series([len(known[place]) for place in places])
    if (counts > 1).any():
        remedy = "does not say which office the poll is of. Name it."
        table.reject_where(counts > 1, OFFICE.require(table), remedy)
    first = [known[place][0] if known[place] else (None, None) for place in places]
    races = pl.DataFrame(first, {"office": pl.String, "district": pl.String}, orient="row")
    if PLACE.find(table):
        blank = typed.is_null() & (STATE.find(table) is None) & (races["district"] != ELSEWHERE)
        PLACE.reject_where(table, (counts == 0) | blank, _remedy(offices))
    seats = map(_senate_seat, races["office"], races["district"], seat_names)
    return races.with_columns(seat=pl.Series(list(seats), dtype=pl.String))


def _senate_seat(office: str | None, district: str, seat_name: str | None) -> str | None:
    senate_class = parse_senate_class(seat_name) if seat_name and office == SENATE.key else None
    return senate_class and senate_seat(district.partition("-")[0], senate_class)


def _races(
    offices: Sequence[Office],
    stated: str | None,
    state: str | None,
    seat: str | None,
    special: bool,
) -> list[Race]:
    """The races that a row could be of."""
    place = (seat or state or NATION).lower()
    meant = [office for office in offices if stated in (None, office.key)]
    elsewhere: list[Race] = [(offices[0].key, ELSEWHERE)]
    if state in _NATIONAL or (state is None and place in (*_NATIONAL, "0")):
        return _national_races(meant, stated, place) or elsewhere
    if place in _NATIONAL:  # one state's generic ballot is not the nation's
        return [(None, NATION)] if any(office.is_own for office in meant) else elsewhere
    named = [(x, _race_name(x, state, place, special, bool(stated))) for x in meant if not x.is_own]
    races: list[Race] = [(x.key, name) for x, name in named if name not in (None, ELSEWHERE)]
    if races:
        return races
    if own := [office for office in meant if office.is_own]:
        return [(own[0].key, parse_district(place) or seat or place)]
    territory = state in _TERRITORIES or place.partition("-")[0] in _TERRITORIES
    return elsewhere if not meant or territory or any(name for _, name in named) else []


def _national_races(meant: Sequence[Office], stated: str | None, place: str) -> list[Race]:
    """A national poll is of the generic ballot, or of an office that the whole nation elects."""
    generic: list[Race] = [(None, NATION)]
    if stated == HOUSE.key or place in _GENERIC:
        return generic
    races: list[Race] = [(office.key, NATIONWIDE) for office in meant if office.nationwide]
    if any(office.is_own or not (stated or office.nationwide) for office in meant):
        races += generic
    return races


def _race_name(
    office: Office, state: str | None, place: str, special: bool, stated: bool
) -> str | None:
    if not office.statewide:
        code = state_code(state or "")
        if code and place.isdecimal():
            return district_name(code, int(place))
        return parse_district(place) or parse_district(f"{state} {place}")
    # Beside a stated office, a seat's number is the publishers' own and may mean nothing.
    spellings = [place, f"{state} {place}", *([state or ""] if stated else [])]
    for text in spellings:
        if name := office.other_place(text):
            return name
        if race := parse_statewide(text):
            if race.office not in (None, office.key):
                return ELSEWHERE
            return Statewide(race.state, race.special or special).name
    return None


def _remedy(offices: Sequence[Office]) -> str:
    if all(office.nationwide for office in offices):
        return "is not a state. Write it like PA or ME-02, or US for a national poll."
    if all(office.statewide for office in offices):
        return "is not a state. Write it like GA or GA-special, or US for the generic ballot."
    if len(offices) > 1:
        return "is not a race. Write it like PA-07 or GA, or US for the generic ballot."
    return "is not a House district. Write it like PA-07, or US for the generic ballot."
