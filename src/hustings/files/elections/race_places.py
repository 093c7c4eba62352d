"""Where a user's races are: their office, seat, state, day and previous year."""

import polars as pl

from hustings.core.districts import parse_district, parse_statewide, state_code
from hustings.core.offices import HOUSE, SENATE, Office, parse_senate_class, senate_seat
from hustings.core.tables.races import STATE
from hustings.files.elections.office_rows import OFFICE_COLUMNS
from hustings.files.reading import values
from hustings.files.reading.table import Table


def fits(office: Office, races: pl.DataFrame) -> bool:
    """Whether the races' names are those of a public office.

    One state's numbered districts are taken for its legislature's, unless the table says "house".
    """
    names = races["district"].unique()
    if office.statewide:
        return all(parse_statewide(name) for name in names)
    if office != HOUSE or not all(parse_district(name) for name in names):
        return False
    marked = "office" in races.columns and (races["office"] == HOUSE.key).all()
    return marked or races.select(STATE.n_unique()).item() > 1


def place_columns(table: Table, races: pl.DataFrame, office: Office) -> dict[str, pl.Series]:
    """Those columns of ``PLACE`` that the table has, for the ``races`` read from its rows."""
    columns = {}
    if column := table.find(*OFFICE_COLUMNS):
        columns["office"] = values.text(table, column)
    if column := table.find("state"):
        typed = values.text(table, column)
        columns["state"] = typed.replace({x: state_code(x) or x for x in typed.drop_nulls()})
    if column := table.find("seat", "class", "senate_class") if office == SENATE else None:
        columns["seat"] = _senate_seats(table, column, races["district"])
    elif column := table.find("seat"):
        columns["seat"] = values.optional_districts(table, column)
    if "seat" in columns:
        seats = columns["seat"].fill_null(races["district"])
        table.reject_repeats(pl.DataFrame({"year": races["year"], "seat": seats}), "the seat")
    if (column := table.find("election", "election_date")) and _holds_days(table, column):
        days = columns["election"] = values.dates(table, column)
        table.reject_where(days.dt.year() != races["year"], column, "is not in the row's year.")
    if column := table.find("previous_year"):
        years = columns["previous_year"] = values.integers(table, column)
        table.reject_where(years >= races["year"], column, "must be before the row's year.")
    return columns


def _holds_days(table: Table, column: str) -> bool:
    """A column ``election`` may as well hold years, or words such as "general"."""
    return bool(table.frame[column].cast(pl.String).str.contains(r"\d\D+\d|\d{5}").any())


def _senate_seats(table: Table, column: str, districts: pl.Series) -> pl.Series:
    """``GA-II`` from the race's state and a class, however typed."""
    seats = []
    typed = values.ids(table, column, required=False)
    for row, (seat, district) in enumerate(zip(typed, districts, strict=True)):
        race, senate_class = parse_statewide(district), parse_senate_class(seat or "")
        if race and seat and not senate_class:
            table.reject(row, column, "is not a Senate seat. Write it like GA-II, or its class.")
        seats.append(senate_seat(race.state, senate_class) if race and senate_class else seat)
    return pl.Series(seats, dtype=pl.String)
