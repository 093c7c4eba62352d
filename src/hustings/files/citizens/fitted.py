"""The saved tables of an earlier fit, for putting newcomers on its scale."""

from collections.abc import Mapping, Sequence

import polars as pl

from hustings.errors import InputError
from hustings.files.reading import values
from hustings.files.reading.batches import read_batches
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table
from hustings.files.votes.vote_tables import without_repeated_rows

_SHARED = ("eigenvalue", "gamma", "propensity_sd")


def read_fitted(source: Source, columns: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """An id column and its figures, for the first key of ``columns`` that the table has."""
    batches = read_batches(source, expect=tuple(columns), name="The fitted table")
    rows = pl.concat([_figures(table, columns) for table in batches])
    for name in set(_SHARED) & set(rows.columns):
        if rows[name].n_unique() > 1 or rows[name][0] <= 0:
            raise InputError(f"The fitted table must have one positive {name}. Use a single fit.")
    return rows


def _figures(table: Table, columns: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    *others, last = columns
    key = next((key for key in others if table.find(key)), last)
    table.use(*table.frame.columns)  # it is our own layout
    table = without_repeated_rows(table, table.require(key))
    rows = values.ids(table, table.require(key)).to_frame(key)
    table.reject_repeats(rows, key)
    return rows.with_columns(
        values.numbers(table, table.require(name), required=True).alias(name)
        for name in columns[key]
    )
