"""What goes with a legislature's returns: which file is of which chamber, and a table of leans."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from hustings.core.districts import parse_chamber, state_code
from hustings.core.offices import Office
from hustings.errors import InputError
from hustings.files.elections.office_rows import DISTRICT, OFFICE, YEAR, not_of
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
    tables: list[Any] = [x if _is_folder(x) else adapted(RETURNS.table(x)) for x in sources]
    owners = [_owners(table, offices) for table in tables if isinstance(table, Table)]
    named = [keys for keys in owners if keys is not None]
    if len(named) == len(tables):
        shared = [_by_chamber(x, keys, offices) for x, keys in zip(tables, named, strict=True)]
        return [[x[office] for x in shared if office in x] or tables for office in offices]
    if len(tables) != len(offices):
        raise InputError(
            "The returns do not say which state and chamber each row is of. Add the columns "
            "'state' and 'office', or give one file for each chamber, in the order of their names."
        )
    return [[table] for table in tables]


def _is_folder(source: Source) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).is_dir()


def _owners(table: Table, offices: Sequence[Office]) -> pl.Series | None:
    """The key of the one of ``offices`` that each row is of; ``None`` if a row could be of two."""
    rows = pl.DataFrame([by_value(table, STATE), by_value(table, OFFICE)])
    kinds = rows.unique()
    fitting = [[x.key for x in offices if _could_be(x, *kind)] for kind in kinds.iter_rows()]
    if any(len(keys) > 1 for keys in fitting):
        return None
    kinds = kinds.with_columns(key=pl.Series(fitting, dtype=pl.List(pl.String)).list.first())
    return rows.join(kinds, rows.columns, "left", nulls_equal=True, maintain_order="left")["key"]


def _by_chamber(table: Table, keys: pl.Series, offices: Sequence[Office]) -> dict[Office, Table]:
    """The rows of each chamber that has any."""
    table, keys = table.set_aside(keys.is_null(), not_of(offices)), keys.drop_nulls()
    return {office: table.filter(keys == office.key) for office in offices if office.key in keys}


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
        keys = _owners(table, among)
        if keys is None:
            raise InputError(f"{table.origin} needs a column 'office' to say whose each lean is.")
        if office.key not in keys:
            return read_leans(None, office, among)
        table = _by_chamber(table, keys, among)[office]
    table = general_elections(table, office)
    leans = LEANS.read(table).with_columns(
        values.districts(table, DISTRICT.require(table), house_only=False).alias("district")
    )
    table.reject_repeats(leans.select("district", "year"), "the district")
    return leans.drop_nulls("lean")
