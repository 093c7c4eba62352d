"""A user's table of ``name, id`` that settles links which names alone get wrong."""

from collections.abc import Callable

import polars as pl

from hustings.errors import some
from hustings.files.reading import values
from hustings.files.reading.table import Table


def overridden(left: pl.DataFrame, table: Table, key: Callable[[str], str]) -> dict[int, list[str]]:
    """The id, or none, for each row of ``left`` that a rule fits. Names are compared by ``key``."""
    readers = {"district": values.optional_districts, "party": values.parties}
    columns = {name: found for name in left.columns if name != "id" and (found := table.find(name))}
    rules = pl.DataFrame(
        {
            name: readers[name](table, found)
            if name in readers
            else values.ids(table, found, required=False)
            for name, found in columns.items()
        }
    )
    rules, rows = _comparable(rules, key), _comparable(left.select(list(columns)), key)
    table.reject_repeats(rules, "the name")
    fits: dict[int, list[str]] = {}
    ids = values.ids(table, table.require("id"), required=False)
    for number, (rule, id_) in enumerate(zip(rules.iter_rows(named=True), ids, strict=True)):
        agrees = [pl.col(name) == value for name, value in rule.items() if value is not None]
        for row in rows.select(pl.all_horizontal(agrees)).to_series().arg_true():
            choice = [] if id_ is None else [id_]
            if fits.setdefault(row, choice) != choice:
                problem = f"is also given the id {some(fits[row]) or 'of nobody'}. Keep one row."
                table.reject(number, columns["name"], problem)
    return fits


def _comparable(frame: pl.DataFrame, key: Callable[[str], str]) -> pl.DataFrame:
    keys = pl.Series("name", [name and key(name) for name in frame["name"]], pl.String)
    return frame.select(pl.all().cast(pl.String).str.to_lowercase()).with_columns(keys)
