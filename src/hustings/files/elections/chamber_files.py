"""What goes with a legislature's returns: which file is of which chamber, and a table of leans."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from hustings.core.districts import parse_chamber, state_code
from hustings.core.offices import Office
from hustings.errors import InputError
from hustings.files.elections.office_rows import DISTRICT, OFFICE, YEAR
from hustings.files.elections.race_columns import RACES
from hustings.files.elections.returns_columns import RETURNS, STATE
from hustings.files.elections.returns_layouts import adapted
from hustings.files.elections.returns_rows import by_value, general_elections
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.schema import Schema
from hustings.files.reading.table import Table
from hustings.wording import option

LEANS = Schema(
    "The races table",
    (DISTRICT, RACES["lean"], YEAR),
    consulted=(OFFICE, STATE),
    advice=f"Beside returns, this table gives only leans. Say who runs in {option('events')}.",
)


def sources_by_chamber(sources: list[Source], offices: Sequence[Office]) -> list[list[Any]]:
    """Each chamber's returns: the tables that name it, or else the one in the same place."""
    if len(offices) == 1:
        return [sources]
    tables = [each if _is_folder(each) else RETURNS.table(each) for each in sources]
    named = [_chambers_in(x, offices) if isinstance(x, Table) else None for x in tables]
    if None not in named:
        own = [
            [x for x, has in zip(tables, named, strict=True) if office in (has or ())]
            for office in offices
        ]
        return [each or tables for each in own]
    if len(tables) != len(offices):
        raise InputError(
            "The returns do not say which state and chamber each row is of. Add the columns "
            "'state' and 'office', or give one file for each chamber, in the order of their names."
        )
    return [[table] for table in tables]


def _is_folder(source: Source) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).is_dir()


def _chambers_in(table: Table, offices: Sequence[Office]) -> list[Office] | None:
    """The ``offices`` that a table has rows for; ``None`` if a row could be of several."""
    table = adapted(table)
    kinds = pl.DataFrame([by_value(table, STATE), by_value(table, OFFICE)]).unique()
    found = []
    for state, label in kinds.iter_rows():
        fitting = [office for office in offices if _could_be(office, state, label)]
        if len(fitting) > 1:
            return None
        found += fitting
    return found


def _could_be(office: Office, state: str | None, label: str | None) -> bool:
    wanted, typed = parse_chamber(office.name), parse_chamber(label or "")
    if wanted is None:
        return label in (None, office.name.lower())
    place = (typed and typed.state) or state_code(state or "")
    same_state = None in (place, wanted.state) or place == wanted.state
    return same_state and (label is None or (typed is not None and typed.upper == wanted.upper))


def read_leans(table: Table | None, office: Office, among: Sequence[Office]) -> pl.DataFrame:
    """``district, lean, year`` for one of the chambers ``among``. The year may be null."""
    if table is None:
        return pl.DataFrame(schema={column.name: column.type.dtype for column in LEANS.columns})
    table = LEANS.table(table)
    table.require("lean")
    if len(among) > 1:
        found = _chambers_in(table, among)
        if found is None:
            raise InputError(f"{table.origin} needs a column 'office' to say whose each lean is.")
        if office not in found:
            return read_leans(None, office, among)
    table = general_elections(table, office)
    leans = LEANS.read(table).with_columns(
        values.districts(table, DISTRICT.require(table), house_only=False).alias("district")
    )
    table.reject_repeats(leans.select("district", "year"), "the district")
    return leans.drop_nulls("lean")
