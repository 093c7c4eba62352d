"""The one reader for users' own tables."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import polars as pl

from hustings.errors import InputError, some
from hustings.output.files import FORMULA_START
from hustings.sources.files import formats
from hustings.sources.files.formats import column_key
from hustings.sources.public.provenance import note_input
from hustings.tables.result import Result

Source = Any
"""A path, a Polars frame, a pandas frame, or a result whose main table is meant."""


@dataclass(frozen=True, eq=False)
class Table:
    """A table that can say where each of its values came from.

    Attributes:
        frame: The cells under their header as typed. Text is trimmed and blanks are null.
        rows: Each row's number in the file, as a spreadsheet shows it.
        origin: The file's name, for messages.
        separator: The separator, if the file was text.
        labels: Value labels by column, from Stata and SPSS.
    """

    frame: pl.DataFrame
    rows: pl.Series
    origin: str
    separator: str | None = None
    labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict)

    @cached_property
    def _columns(self) -> dict[str, list[str]]:
        columns: dict[str, list[str]] = {}
        for name in self.frame.columns:
            columns.setdefault(column_key(name), []).append(name)
        return columns

    def find(self, *names: str) -> str | None:
        """The first of these columns that the table has, whatever its case and spacing."""
        for name in names:
            matches = self._columns.get(column_key(name), [])
            if len(matches) > 1:
                raise InputError(
                    f"{self.origin} has two columns that could be {name!r}: {some(matches)}. "
                    "Rename or remove one."
                )
            if matches:
                return matches[0]
        return None

    def require(self, *names: str) -> str:
        """As :meth:`find`, but a missing column is an error."""
        found = self.find(*names)
        if found is None:
            raise InputError(
                f"{self.origin} needs a column named {names[0]!r}. Its columns are "
                f"{some(self.frame.columns, 12)}. Add or rename one."
            )
        return found

    def filter(self, keep: pl.Series) -> Table:
        """Some of the rows, which keep their numbers."""
        return replace(self, frame=self.frame.filter(keep), rows=self.rows.filter(keep))

    def reject(self, index: int, column: str, problem: str) -> NoReturn:
        """Raise an error about one cell. ``problem`` follows its value and gives the remedy."""
        value = self.frame[column][index]
        shown = "an empty cell" if value is None else repr(str(value)[:80])
        raise InputError(
            f"{self.origin}, row {self.rows[index]}, column {column!r}: {shown} {problem}"
        )

    def reject_where(self, bad: pl.Series, column: str, problem: str) -> None:
        """Reject the first cell where ``bad`` is true, if there is one."""
        if bad.any():
            self.reject(bad.arg_true()[0], column, problem)

    def reject_repeats(self, keys: pl.DataFrame, what: str) -> None:
        """Refuse two rows with the same ``keys``, naming both."""
        repeats = keys.select(~pl.struct(pl.all()).is_first_distinct()).to_series().arg_true()
        if len(repeats):
            key = keys.row(repeats[0])
            same = [
                keys[name].eq_missing(value) for name, value in zip(keys.columns, key, strict=True)
            ]
            first = pl.select(pl.all_horizontal(same)).to_series().arg_true()[0]
            raise InputError(
                f"{self.origin}, rows {self.rows[first]} and {self.rows[repeats[0]]}: {what} "
                f"{some(part for part in key if part is not None)} is there twice. Keep one row."
            )


def read_table(source: Source, *, expect: Sequence[str] = (), name: str = "The table") -> Table:
    """Read CSV, TSV, JSON, Excel, Parquet, Stata, SPSS or R data, or take a frame.

    Args:
        source: A path, a Polars frame or a pandas frame.
        expect: Column names, any of which marks the header when title rows stand above it.
        name: What messages call a frame.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, Result):
        source = source.table
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        name = str(source)
        grid = formats.read_grid(path, {column_key(column) for column in expect})
        note_input(path.name, path)
    elif isinstance(source, pl.DataFrame | pl.LazyFrame):
        grid = formats.Grid(source.lazy().collect())
    elif type(source).__module__.startswith("pandas") and hasattr(source, "columns"):
        grid = formats.Grid(formats.from_pandas(source))
    else:
        raise InputError(
            f"{name} must be a path, a Polars frame or a pandas frame; got {type(source).__name__}."
        )
    frame = _trimmed(grid.frame)
    rows = pl.int_range(grid.first_row, grid.first_row + frame.height, eager=True)
    table = Table(frame, rows, name, grid.separator, grid.labels)
    if frame.width and frame.to_series().has_nulls():
        table = table.filter(frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series())
    if table.frame.is_empty():
        raise InputError(f"{name} has no rows of data. It needs a header and at least one row.")
    return table


def _trimmed(frame: pl.DataFrame) -> pl.DataFrame:
    frame = frame.with_columns(
        pl.col(pl.Categorical, pl.Enum).cast(pl.String),
        pl.col(pl.Float32, pl.Float64).fill_nan(None),
    )
    texts = [name for name, dtype in frame.schema.items() if dtype == pl.String]
    if texts and frame.height:
        # One long column: a wide file would otherwise pay each step thousands of times.
        stacked = pl.concat([frame[name] for name in texts], rechunk=True).str.strip_chars()
        if stacked.str.starts_with("'").any():
            stacked = stacked.str.replace(f"^'('*{FORMULA_START})", "$1")
        stacked = pl.select(pl.when(stacked != "").then(stacked)).to_series()
        frame = frame.with_columns(
            stacked.slice(i * frame.height, frame.height).alias(name)
            for i, name in enumerate(texts)
        )
    blank = [n for n in frame.columns if n.startswith("(unnamed ") and frame[n].count() == 0]
    return frame.drop(blank)
