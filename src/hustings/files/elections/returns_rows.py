"""Which rows of returns are of an office's general elections, and which race each is of."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core.districts import (
    STATES,
    Statewide,
    parse_chamber,
    parse_district,
    parse_statewide,
    state_code,
)
from hustings.core.offices import HOUSE, Office
from hustings.core.seats import parse_seat
from hustings.core.spelling import identity_keys
from hustings.errors import InputError, some
from hustings.files.elections import office_rows
from hustings.files.elections.office_rows import IS_SPECIAL, OFFICE, STAGE, YEAR, not_of
from hustings.files.elections.returns_columns import POST, ROUND, RUNOFF, SEAT, STATE
from hustings.files.reading.schema import Column
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_rows
from hustings.wording import option

YEARS = (1900, 2200)
"""The first and last year that a user's table may have."""
NO_ELECTION = "is not an election year, such as 2024."

_ROUNDS_IN_A_STAGE = 1000
_PRIMARY_ALONE = ("pri", "primary", "special primary", "open primary", "primary nonpartisan")
_WHOLE_STATE = re.compile(r"(?i)statewide|at.?large|al|0+")
_ONE_DISTRICT = ("AK", "DE", "ND", "SD", "VT", "WY")  # since 1992, so their files often name none


class NoReturnsError(InputError):
    """A table has no row of an office's general elections. Among several tables, that is normal."""


def _set_aside(table: Table, unwanted: pl.Series, reason: str) -> Table:
    try:
        return table.set_aside(unwanted, reason)
    except InputError as error:
        table.reading.rows.update(dict.fromkeys(table.rows, reason))
        raise NoReturnsError(str(error)) from None


def by_value(table: Table, column: Column) -> pl.Series:
    """``column.read``, once for each distinct cell: a million rows have few."""
    name = column.find(table)
    if name is None:
        return column.read(table)
    cells = table.frame[name]
    first = cells.arg_unique()
    distinct = replace(table, frame=table.frame[first], rows=table.rows.gather(first))
    typed = distinct.frame.select(cell=name).with_columns(column.read(distinct))
    found = cells.to_frame("cell").join(
        typed, "cell", "left", nulls_equal=True, maintain_order="left"
    )
    return found[column.name]


def general_elections(table: Table, office: Office, among: Sequence[Office] = ()) -> Table:
    """The rows of the general and special elections for ``office``, and of their later rounds.

    Rows of the other offices ``among`` which the table is shared are left for their own readers.
    """
    labels = [name for column in (YEAR, STATE, SEAT) if (name := column.find(table))]
    table = without_total_rows(table, *labels)
    if office.is_own:
        table = _of_chamber(_of_state(table, office), office)
    else:
        table = _of_public_office(table, office, among or [office])
    stage = office_rows.stages(table)
    primary = stage == office_rows.OTHER
    if office == HOUSE:  # MIT files Texas's special elections of 1996 as primaries
        primary &= ~(by_value(table, IS_SPECIAL) & by_value(table, STAGE).eq("pri")).fill_null(
            False
        )
    if office.is_own:  # Louisiana calls its all-party first round a primary
        first_round = _states(table, office).eq("LA") & by_value(table, STAGE).is_in(_PRIMARY_ALONE)
        primary &= ~first_round.fill_null(False)
    return _set_aside(table, primary, "it is of a primary")


def races(table: Table, office: Office, year: int | None) -> pl.DataFrame:
    """Each row's ``year, state, district, special``, and its ``round``, which is higher if later.

    ``year`` is that of every row, if the table has none.
    """
    if year is None:
        YEAR.require(table)
    years = by_value(table, YEAR).fill_null(year or 0)
    YEAR.reject_where(table, ~years.is_between(*YEARS), NO_ELECTION)
    stage = office_rows.stages(table)
    later = stage.eq(office_rows.RUNOFF) | by_value(table, RUNOFF).fill_null(False)
    on_calendar = years.is_in([each for each in years.unique() if office.has_election(each)])
    years -= (later & ~on_calendar).cast(pl.Int64)  # Georgia's runoffs of January 2021
    stage_order = later.cast(pl.Int64) + stage.ne(office_rows.OTHER)
    special = by_value(table, IS_SPECIAL).fill_null(False)
    special |= by_value(table, STAGE).str.contains("special").fill_null(False)
    rounds = stage_order * _ROUNDS_IN_A_STAGE + by_value(table, ROUND).fill_null(1)
    seats = _seats(table, office)
    return seats.with_columns(year=years, special=pl.col("special") | special, round=rounds)


def _states(table: Table, office: Office) -> pl.Series:
    """Each row's state by its code, or as typed if it is none of the fifty."""
    typed = by_value(table, STATE)
    codes = typed.replace({name: state_code(name) or name for name in typed.drop_nulls().unique()})
    chamber = parse_chamber(office.name) if office.is_own else None
    return codes.fill_null(chamber.state) if chamber and chamber.state else codes


def _of_state(table: Table, office: Office) -> Table:
    states, chamber = _states(table, office), parse_chamber(office.name)
    if chamber and chamber.state:
        reason = f"it is of another state than {STATES[chamber.state]}"
        return _set_aside(table, states != chamber.state, reason)
    if states.drop_nulls().n_unique() > 1:
        raise InputError(
            f"{table.origin} has returns for {some(states.drop_nulls().unique().sort())}. Name the "
            f"state in {option('office')}, as in 'Ohio House'."
        )
    return table


def _of_chamber(table: Table, office: Office) -> Table:
    """A label is the chamber's if it is the same name, or names the same chamber of a state."""
    typed, wanted = by_value(table, OFFICE), parse_chamber(office.name)
    labels = typed.drop_nulls().unique().sort()
    ours = list(labels.filter(identity_keys(labels) == identity_keys(pl.Series([office.name]))[0]))
    for label in labels:
        named = parse_chamber(label)
        if wanted and named and named.upper == wanted.upper and named.state in (None, wanted.state):
            ours.append(label)
    if ours:
        return _set_aside(table, ~typed.is_in(ours), not_of([office]))
    known = office_rows.public_offices(labels).count() or any(map(parse_chamber, labels))
    if len(labels) > 1 or (wanted and known):
        table.reading.rows.update(dict.fromkeys(table.rows, not_of([office])))
        raise NoReturnsError(
            f"{table.origin} has no returns for {office.name}. Its offices are {some(labels)}. "
            f"Name one of them in {option('office')}, or a chamber such as 'Ohio House'."
        )
    return table


def _of_public_office(table: Table, office: Office, among: Sequence[Office]) -> Table:
    """A ballot has offices beyond number, so an unknown one beside a known one is no question."""
    typed = by_value(table, OFFICE)
    labels = typed.drop_nulls().unique()
    keys = office_rows.public_offices(labels)
    if not keys.count():
        office_rows.office_keys(table)
    keys = typed.replace_strict(labels, keys.fill_null(office_rows.OTHER), default=None)
    seats = by_value(table, SEAT)
    in_names = {name: _office_in(name, among) for name in seats.drop_nulls().unique()}
    keys = keys.fill_null(seats.replace_strict(in_names, default=None, return_dtype=pl.String))
    wanted = keys.is_in([each.key for each in among]).fill_null(True)
    table = _set_aside(table, ~wanted, not_of(among))
    if len(among) > 1:
        table = table.filter(
            keys.filter(wanted).fill_null(_offices_by_seat(table, among)) == office.key
        )
    states = _states(table, office)
    states = states.replace(
        {name: office.other_place(name) or name for name in states.drop_nulls().unique()}
    )
    abroad = ~states.is_in([*STATES, *office.other_places])
    unknown = abroad & ~states.str.contains(r"(?i)^(dc|district of columbia|pr|gu|vi|as|mp)$")
    STATE.reject_where(table, unknown, "is not a state. Write it like PA or Pennsylvania.")
    return _set_aside(table, abroad, not_of([office]))


def _office_in(name: str, among: Sequence[Office]) -> str | None:
    """The office that a race's name holds, as ``GA-governor`` and ``ME-02-president`` do."""
    race = office_rows.place_named(name, None, among)
    return race and race.office


def _offices_by_seat(table: Table, among: Sequence[Office]) -> pl.Series:
    """A row that names no office is of the House if its race has a district's number."""
    statewide = next(each.key for each in among if each.statewide)
    numbered = by_value(table, SEAT).str.contains(r"(?i)\d|large|\bal$").fill_null(False)
    return numbered.replace_strict({True: HOUSE.key, False: statewide}, return_dtype=pl.String)


def _seats(table: Table, office: Office) -> pl.DataFrame:
    """Each row's ``state, district, special``, as far as the name of its race says."""
    seat = SEAT.find(table)
    post = POST if POST.find(table) != seat else replace(POST, name="post", also=())
    typed = pl.DataFrame(
        [_states(table, office), *(by_value(table, column) for column in (SEAT, post, OFFICE))]
    )
    first = typed.select(pl.struct(pl.all()).arg_unique()).to_series()
    named = []
    for row, (state, district, post_name, label) in zip(first, typed[first].rows(), strict=True):
        if office.is_own:
            race = _own_race(state, district, post_name, label)
        else:
            race = _public_race(office, state, district, label)
        if race is None:
            column = (
                seat or (STATE.find(table) if office.statewide else None) or SEAT.require(table)
            )
            example = "8" if office.is_own else "GA" if office.statewide else "PA-07"
            table.reject(row, column, f"does not name a race of the {office.name}, like {example}.")
        named.append(race)
    schema = {"in_state": pl.String, "name": pl.String, "special": pl.Boolean}
    known = typed[first].hstack(pl.DataFrame(named, schema, orient="row"))
    found = typed.join(known, typed.columns, "left", nulls_equal=True, maintain_order="left")
    return found.select(state="in_state", district="name", special="special")


def _own_race(
    state: str | None, district: str | None, post: str | None, label: str | None
) -> tuple[str | None, str, bool] | None:
    """The district and the post may each be in a column of their own, or after the office."""
    chamber = parse_chamber(label or "")
    after_office = (chamber and chamber.seat) or ""
    if district is None:
        district = after_office
    elif in_office := re.search(
        r"(?:^|\b(?:pos|position|seat|place) (?:no )?)([a-z]|(?<= )\d)$", after_office
    ):
        post = post or in_office[1]
    if not district:
        return None
    district = re.sub(rf"(?i)^{STATES.get(state or '', '')}\b", "", district) or district
    return (
        state,
        parse_seat(f"{district} post {post}" if post else district).name or district,
        False,
    )


def _public_race(
    office: Office, state: str | None, district: str | None, label: str | None
) -> tuple[str, str, bool] | None:
    special = "special" in (label or "")
    for name in (f"{state} {district}", district, state):
        if place := office.other_place(name or ""):
            return place[:2], place, False
    if office.statewide:
        whole = not district or _WHOLE_STATE.fullmatch(district) or "class" in district.lower()
        race = Statewide(state) if state and whole else parse_statewide(district or "")
        return race and (race.state, race.state, race.special or special)
    if district is None and (number := re.search(r"\d+", label or "")):
        district = number[0]
    if _WHOLE_STATE.fullmatch(district) if district else state in _ONE_DISTRICT:
        district = "1"
    name = parse_district(district or "") or parse_district(f"{state} {district}")
    return (name[:2], name, special) if name else None
