"""Returns for any office: a row for each candidate, by precinct or in total."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from hustings.core import count
from hustings.core.districts import parse_chamber
from hustings.core.names import with_readable_names
from hustings.core.offices import HOUSE, Office
from hustings.errors import InputError, some
from hustings.files.elections import returns_layouts, returns_rows
from hustings.files.elections.returns_columns import (
    DAY,
    LINE,
    PARTS,
    RETURNS,
    SIMPLE_PARTY,
    TOTAL,
    VOTES,
)
from hustings.files.elections.returns_rows import by_value
from hustings.files.elections.returns_sums import RACE, ROUND, summed
from hustings.files.mends import mended
from hustings.files.reading.own import Source, source_list
from hustings.files.reading.schema import WORDS
from hustings.files.reading.table import Table, read_table

__all__ = ["RETURNS", "read_returns"]

COLUMNS = (
    *("year", "election", "decided", "state", "district", "special", "seats", "name", "party"),
    *("votes", "final", "write_in", "won", "incumbent", "lean"),
)
MIT_YEARS = (1976, 2024)
"""The first and last election in MIT's file for the House, whose known errors are mended."""

# Members for each whole district of a lower chamber, by the state's constitution. A district with
# a letter is a part of one.
_MEMBERS = {"AZ": 2, "NJ": 2, "ND": 2, "SD": 2, "MD": 3}
_MOST_DAYS = 1_000_000
_ALL_PARTY_BALLOTS = ("LA", "AK")


def read_returns(source: Source | Table | Sequence[Source], office: Office) -> pl.DataFrame:
    """A row for each candidate of each general or special election for ``office``.

    Args:
        source: A table in a layout of ``returns_layouts``; or several, or a folder of them.
        office: A user's chamber, whose name chooses among the states and offices in the source.

    Returns:
        - ``year, state, district, special``: the race. A district has one spelling, such as ``8``,
          ``12A`` or ``Middlesex 1``, and each of its posts is a race with a letter.
        - ``election``, ``decided``: the days of its first and last rounds, or null.
        - ``seats``: how many it elects, or null if nothing says.
        - ``name``, and ``party``: D, R or null. An independent has the side in any ``caucus``.
        - ``final``: whether they were in the deciding round. ``votes`` are those of their last
          round, and null if they have not been counted.
        - ``write_in``; ``won``, which is null in an undecided race; and the source's own
          ``incumbent`` and ``lean``, or null.
    """
    tables, errors = [], []
    for table in _tables(source):
        try:
            tables.append(returns_rows.general_elections(returns_layouts.adapted(table), office))
        except returns_rows.NoReturnsError as error:
            errors.append(error)
    if not tables:
        raise errors[0]
    lines = [read_lines(table, office) for table in tables]
    _refuse_overlap(tables, lines)
    people = counted(pl.concat(lines), office, tables[0].origin)
    people = with_readable_names(people).with_columns(party=pl.coalesce("caucus", "party"))
    return people.select(COLUMNS)


def read_lines(table: Table, office: Office, year: int | None = None) -> pl.DataFrame:
    """Ballot lines, summed over their parts. Each has the numbers of its ``rows``.

    Args:
        table: The rows that ``returns_rows.general_elections`` gives.
        office: Whose they are.
        year: That of every row, if the table has none.
    """
    if not returns_layouts.is_as_reported(table):
        table = table.without_copies()
    parts = [by_value(table, column) for column in PARTS if column.find(table)]
    about = [by_value(table, column) for column in RETURNS.columns if column != VOTES]
    lines = returns_rows.races(table, office, year).with_columns(
        *parts,
        *about,
        VOTES.read(table),
        day=by_value(table, DAY),
        total=by_value(table, TOTAL),
        line=by_value(table, replace(LINE, type=WORDS)),
        rows=table.rows,
    )
    place = [part.name for part in parts]
    RETURNS.check_unknown(table, lines.select(*ROUND, "day", "name", "line", *place))
    if place:
        varies = lines.select(
            pl.col("won").drop_nulls().n_unique().over(*ROUND, "name", "line") > 1
        )
        remedy = "differs from one place to another. Mark the race's winner, or remove the column."
        RETURNS["won"].reject_where(table, varies.to_series(), remedy)
    lines = _in_order(lines, by_day=set(place) <= {"mode"})
    lines = lines.with_columns(
        pl.col("write_in").fill_null(False),
        pl.col("party").fill_null(by_value(table, SIMPLE_PARTY)),
    )
    lines = summed(table, lines, check_after=last_published(table))
    return _mended(lines) if is_mit_house(table, office) else lines


def last_published(table: Table) -> int:
    """The last year in which a table's faults may be MIT's, and so no question for its user."""
    return MIT_YEARS[1] if table.find("candidatevotes") else 0


def is_mit_house(table: Table, office: Office) -> bool:
    """Whether a table is laid out as MIT's file for the House is."""
    return office == HOUSE and table.find("candidatevotes") is not None


def counted(lines: pl.DataFrame, office: Office, origin: str) -> pl.DataFrame:
    """The candidates of ``lines``, with each race's days, ``seats``, ``lean`` and who ``won``."""
    lines = lines.drop("rows").with_columns(
        pl.col("seats", "lean").max().over(RACE),
        election=pl.min("day").over(RACE),
        decided=pl.max("day").over(RACE),
    )
    people = _with_seats(count.candidates(lines, RACE), office)
    if office.is_own:
        _refuse_unknown_seats(people, origin)
    return count.with_winners(people, count.needs_majority(office), RACE)


def _tables(source: Source | Table | Sequence[Source]) -> list[Table]:
    tables = []
    for one in [source] if isinstance(source, Table) else source_list(source):
        if isinstance(one, str | os.PathLike) and Path(one).is_dir():
            files = sorted(Path(one).glob("[!.]*.csv*"))
            if not files:
                raise InputError(f"The folder {one} has no CSV file of returns.")
            tables += [read_table(file, expect=RETURNS.headers, part_of=one) for file in files]
        else:
            tables.append(RETURNS.table(one))
    if not tables:
        raise InputError("The list of returns is empty. Give at least one table.")
    return [RETURNS.table(table) for table in tables]


def _refuse_overlap(tables: list[Table], lines: list[pl.DataFrame]) -> None:
    """One round in two files would count twice."""
    files = pl.concat(
        each.select(*ROUND, file=number).unique() for number, each in enumerate(lines)
    )
    twice = files.group_by(ROUND).agg("file").filter(pl.col("file").list.len() > 1)
    for race in twice.sort(RACE).head(1).to_dicts():
        raise InputError(
            f"The race in {race['district']} in {race['year']} is in "
            f"{some(tables[file].origin for file in race['file'])}. Keep one of them, or join "
            "those of different counties into one file."
        )


def _in_order(lines: pl.DataFrame, *, by_day: bool) -> pl.DataFrame:
    """Of two rounds with one label, the later day's is the later. Precincts' days tell nothing."""
    last = pl.max("day").over(ROUND)
    day = pl.col("day").fill_null(last) if by_day else last
    days = (day - pl.date(returns_rows.YEARS[0], 1, 1)).dt.total_days().fill_null(0)
    return lines.with_columns(day=day, round=pl.col("round") * _MOST_DAYS + days)


def _mended(lines: pl.DataFrame) -> pl.DataFrame:
    lines = lines.with_columns(pl.col("name").str.replace_all(r"\\", ""), runoff=False)
    lines = mended(lines, "medsl")
    return lines.with_columns(pl.col("round") + pl.col("runoff")).drop("runoff")


def _with_seats(people: pl.DataFrame, office: Office) -> pl.DataFrame:
    """``seats`` is the source's own, or else its number of winners, or else the state's rule."""
    marked = pl.col("won").sum().over(RACE).replace(0, None)
    chamber, usual = parse_chamber(office.name), pl.lit(None)
    if office.is_own and chamber and not chamber.upper:
        whole = pl.col("district").str.contains(r"^\d+$") & ~pl.col("special")
        usual = pl.when(whole).then(pl.col("state").replace_strict(_MEMBERS, default=None))
    return people.with_columns(seats=pl.coalesce("seats", marked, usual).cast(pl.Int64))


def _refuse_unknown_seats(people: pl.DataFrame, origin: str) -> None:
    """A party that runs two candidates against the other's is seldom running for one seat."""
    party = pl.col("party")
    ballots = people.filter(
        "final",
        pl.col("votes").is_not_null() & ~pl.col("write_in") & ~pl.col("special"),
        pl.col("seats").is_null() & pl.col("won").is_null(),
        ~pl.col("state").is_in(_ALL_PARTY_BALLOTS).fill_null(False),
    )
    slates = ballots.group_by(RACE).agg(
        fewer=pl.min_horizontal(party.eq("D").sum(), party.eq("R").sum())
    )
    for race in slates.filter(pl.col("fewer") > 1).sort(RACE).head(1).to_dicts():
        raise InputError(
            f"{origin}: both parties have several candidates in {race['district']} in "
            f"{race['year']}. Add a column 'seats' with the number that each race elects, or a "
            "column 'post' if they are in separate races, or 'stage' if some are in primaries."
        )
