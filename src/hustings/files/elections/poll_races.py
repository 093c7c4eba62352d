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
from hustings.core.offices import HOUSE, Office, parse_senate_class, senate_class_up
from hustings.core.tables.polls import NATION
from hustings.files.elections.poll_columns import PLACE, SEAT_NAME, STATE
from hustings.files.reading.table import Table

ELSEWHERE = "elsewhere"
"""The ``district`` of a poll in a territory, or of an office that is not being forecast."""

_NATIONAL = ("us", "usa", "u.s.", "national", "nation", "generic", "generic ballot")
_TERRITORIES = {"pr", "dc", "gu", "as", "vi", "mp", "puerto rico", "district of columbia", "guam"}
_TERRITORIES |= {"u.s. virgin islands", "american samoa", "northern mariana islands"}


def poll_races(
    table: Table, offices: Sequence[Office], stated: pl.Series, special: pl.Series
) -> pl.DataFrame:
    """``office, district`` from ``district``, or ``state`` and ``seat_number``.

    No place at all is the generic ballot, which has no office.

    Args:
        offices: Those being forecast. A row that names none is of the first that its place fits.
        stated: The office that each row names, as :func:`office_rows.office_keys` gives it.
        special: Whether each row is of a special election.
    """
    seats = PLACE.read(table).str.replace(r"[.,]0+$", "")
    places = list(zip(stated, STATE.read(table), seats, special, strict=True))
    known = {place: _race(offices, *place) for place in set(places)}
    schema = {"office": pl.String, "district": pl.String}
    races = pl.DataFrame([known[place] for place in places], schema, orient="row")
    blank = seats.is_null() & (STATE.find(table) is None) & (races["district"] != ELSEWHERE)
    PLACE.reject_where(table, races["district"].is_null() | blank, _remedy(offices))
    return races


def out_of_class(table: Table, years: pl.Series) -> pl.Series:
    """Whether a row's Senate class is not the one that is up in its year: a special election."""
    rows = zip(SEAT_NAME.read(table), years, strict=True)
    classes = ((parse_senate_class(name or ""), year) for name, year in rows)
    return pl.Series(
        [bool(up and year and up != senate_class_up(year)) for up, year in classes],
        dtype=pl.Boolean,
    )


def _race(
    offices: Sequence[Office],
    stated: str | None,
    state: str | None,
    seat: str | None,
    special: bool,
) -> tuple[str | None, str | None]:
    place = (seat or state or NATION).lower()
    if (place in _NATIONAL or state in _NATIONAL) and stated in (None, HOUSE.key):
        return None, NATION
    meant = [x for x in offices if stated in (None, x.key)]
    if not meant or state in _TERRITORIES or place.partition("-")[0] in _TERRITORIES:
        return offices[0].key, ELSEWHERE
    for office in meant:
        if office.is_own:
            name = NATION if place in _NATIONAL else parse_district(place) or seat
        elif office.statewide:
            name = _state(office, state, place, special, bool(stated))
        else:
            name = _district(state, place)
        if name is not None:
            return None if name == NATION else office.key, name
    return None, None


def _district(state: str | None, place: str) -> str | None:
    code = state_code(state or "")
    if code and place.isdecimal():
        return district_name(code, int(place))
    return parse_district(place) or parse_district(f"{state} {place}")


def _state(
    office: Office, state: str | None, place: str, special: bool, stated: bool
) -> str | None:
    """Beside a stated office, a seat's number is the publishers' own and means nothing."""
    race = parse_statewide(place) or parse_statewide(f"{state} {place}")
    if race is None and stated:
        race = parse_statewide(state or "")
    if race is None:
        return None
    if race.office not in (None, office.key):
        return ELSEWHERE
    return Statewide(race.state, race.special or special).name


def _remedy(offices: Sequence[Office]) -> str:
    if all(office.statewide for office in offices):
        return "is not a state. Write it like GA or GA-special, or US for the generic ballot."
    if len(offices) > 1:
        return "is not a race. Write it like PA-07 or GA, or US for the generic ballot."
    return "is not a House district. Write it like PA-07, or US for the generic ballot."
