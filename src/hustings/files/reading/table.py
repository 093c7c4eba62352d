"""The one reader for users' own tables."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NoReturn

import polars as pl

from hustings.core.result import Result
from hustings.errors import InputError, some
from hustings.files.reading import formats
from hustings.files.reading.own import (
    OwnTable,
    Reading,
    Renaming,
    Source,
    column_key,
    column_words,
    given,
    naming_column,
    question,
)
from hustings.files.reading.synonyms import with_synonyms
from hustings.output.files import FORMULA_START

_INVISIBLE = r"[\u00ad\u200b\u200e\u200f\u2060\ufeff]"  # pasted from web pages


class CellError(InputError):
    """A cell cannot be read. ``rows`` numbers all that share its fault in ``column``."""

    origin: str
    column: str
    rows: pl.Series


@dataclass(frozen=True, eq=False)
class Table:
    """A table that can say where each of its values came from.

    Attributes:
        frame: The cells under their header as typed. Text is trimmed and blanks are null.
        rows: Each row's number in the file, as a spreadsheet shows it.
        origin: The file's name, for messages.
        separator: The separator, if the file was text.
        labels: Value labels by column, from Stata and SPSS.
        reading: The record of which columns were used and which rows set aside.
    """

    frame: pl.DataFrame
    rows: pl.Series
    origin: str
    separator: str | None = None
    labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict)
    reading: Reading = field(default_factory=lambda: Reading("The table"))

    @cached_property
    def _columns(self) -> dict[str, list[str]]:
        columns: dict[str, list[str]] = {}
        for name in self.frame.columns:
            columns.setdefault(column_key(name), []).append(name)
        return columns

    def find(self, *names: str) -> str | None:
        """The first of these columns that the table has, in any case, or else a synonym."""
        for name in with_synonyms(names):
            matches = self._columns.get(column_key(name), [])
            if len(matches) > 1:
                raise InputError(
                    f"{self.origin} has two columns that could be {name!r}: {some(matches)}. "
                    "Rename or remove one."
                )
            if matches:
                return matches[0]
        return None

    def find_each(self, *names: str) -> list[str]:
        """Those of several different columns that the table has."""
        return [column for name in names if (column := self.find(name))]

    def require(self, *names: str) -> str:
        """As :meth:`find`, but a missing column is an error."""
        found = self.find(*names)
        if found is None:
            raise InputError(
                f"{self.origin} needs a column named {names[0]!r}. Its columns are "
                f"{some(self.frame.columns, 12)}. Add one, or name yours with "
                f"{naming_column(names[0])}."
            )
        return found

    def use(self, *columns: str) -> None:
        """Record that these columns were read. The functions in ``values`` do so themselves."""
        self.reading.used.update(columns)

    def ignore(self, *columns: str) -> None:
        """Record that these unread columns do not matter, whatever their names suggest."""
        self.reading.harmless.update(columns)

    def refuse_unused(self, pattern: str, remedy: str) -> None:
        """Refuse a column of numbers that was not read and whose name suggests that it matters.

        ``pattern`` is searched for in the name's lower-case words, joined by single spaces.
        """
        named = [name for name in self.unread() if re.search(pattern, column_words(name))]
        numeric = (
            name for name in named if self.frame[name].cast(pl.String).str.contains(r"\d").any()
        )
        self.ask(dict.fromkeys(numeric, "holds numbers"), remedy)

    def unread(self) -> list[str]:
        """The filled columns that nothing has read or called harmless."""
        settled = self.reading.used | self.reading.harmless
        return [cells.name for cells in self.frame if cells.name not in settled and cells.count()]

    def ask(self, doubts: Mapping[str, str], advice: str) -> None:
        """Stop to ask about these columns, if there are any. ``doubts`` has why each may matter."""
        if not doubts:
            return
        typed = {self.typed_name(name): why for name, why in doubts.items()}
        if self.reading.waiting is None:
            raise question(self.origin, typed, advice)
        self.reading.waiting.append((typed, advice))

    def filter(self, keep: pl.Series) -> Table:
        """Some of the rows, which keep their numbers. To drop the rest, use :meth:`set_aside`."""
        return replace(self, frame=self.frame.filter(keep), rows=self.rows.filter(keep))

    def set_aside(self, unwanted: pl.Series, reason: str) -> Table:
        """The other rows. A user's result lists these by number; having none left is an error."""
        unwanted = unwanted.fill_null(False)
        if not unwanted.any():
            return self
        if unwanted.all():
            raise InputError(
                f"{self.origin} has no row left to use. In row {self.rows[0]}, {reason}."
            )
        if self.reading.own:
            self.reading.rows.update(dict.fromkeys(self.rows.filter(unwanted), reason))
        return self.filter(~unwanted)

    def without_copies(self) -> Table:
        """Set aside each row that repeats an earlier one in every cell."""
        first = self.frame.select(pl.struct(pl.all()).is_first_distinct()).to_series()
        return self.set_aside(~first, "it repeats an earlier row")

    def typed_name(self, column: str) -> str:
        """A column's name in the file, which ``--column`` may have changed."""
        return self.reading.columns.get(column, column)

    def cell(self, index: int, column: str) -> str:
        """Where a cell is and what it holds, to begin a message."""
        value = self.frame[column][index]
        shown = "an empty cell" if value is None else repr(str(value)[:80])
        return f"{self.origin}, row {self.rows[index]}, column {self.typed_name(column)!r}: {shown}"

    def reject(self, index: int, column: str, problem: str) -> NoReturn:
        """Raise an error about one cell. ``problem`` follows its value and gives the remedy."""
        error = CellError(f"{self.cell(index, column)} {problem}")
        error.origin, error.column, error.rows = self.origin, column, self.rows[index : index + 1]
        raise error

    def reject_where(self, bad: pl.Series, column: str, problem: str) -> None:
        """Reject the first cell where ``bad`` is true, if there is one."""
        if bad.any():
            try:
                self.reject(bad.arg_true()[0], column, problem)
            except CellError as error:
                error.rows = self.rows.filter(bad)
                raise

    def reject_repeats(self, keys: pl.DataFrame, what: str, *, shown: int | None = None) -> None:
        """Refuse two rows with the same ``keys``, naming both and the first ``shown`` keys."""
        repeats = keys.select(~pl.struct(pl.all()).is_first_distinct()).to_series().arg_true()
        if len(repeats):
            key = keys.row(repeats[0])
            same = [
                keys[name].eq_missing(value) for name, value in zip(keys.columns, key, strict=True)
            ]
            named = some(part for part in key[:shown] if part is not None)
            first = pl.select(pl.all_horizontal(same)).to_series().arg_true()[0]
            raise InputError(
                f"{self.origin}, rows {self.rows[first]} and {self.rows[repeats[0]]}: {what} "
                f"{named} is there twice. Keep one row."
            )


def read_table(
    source: Source | Table,
    *,
    expect: Sequence[str] = (),
    name: str = "The table",
    part_of: Source | None = None,
) -> Table:
    """Read CSV, TSV, JSON, Excel, Parquet, Stata, SPSS or R data, or take a frame.

    Args:
        source: A path, a Polars frame or a pandas frame; or a table, which is returned as it is.
        expect: Column names, any of which marks the header when title rows stand above it.
        name: What messages call a frame.
        part_of: The archive, folder or larger table that it comes from, which may be the user's.
    """
    if isinstance(source, Table):
        return source
    owner = source if part_of is None else part_of
    renaming = owner.renaming if isinstance(owner, OwnTable) else Renaming()
    source = given(source)
    if isinstance(source, Result):
        source = source.table
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        name = str(source)
        grid = formats.read_grid(path, header_keys([*expect, *renaming.ours]))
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
    table = Table(frame, rows, name, grid.separator, grid.labels, Reading(name))
    if isinstance(owner, OwnTable):
        reading = owner.reading(name, part="" if part_of is None else name)
        table = _under_our_names(replace(table, reading=reading), renaming)
    frame = table.frame
    if frame.width and frame.to_series().has_nulls():
        table = table.filter(frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series())
    if table.frame.is_empty():
        raise InputError(f"{name} has no rows of data. It needs a header and at least one row.")
    return table


def header_keys(expect: Sequence[str]) -> set[str]:
    """The keys of the column names that mark a header. One letter is too likely to be a value."""
    others = [name for name in with_synonyms(tuple(expect)) if len(name) > 1]
    return {column_key(name) for name in (*expect, *others)}


def _under_our_names(table: Table, renaming: Renaming) -> Table:
    """Give the columns the names that the user chose for them, and enter the columns as unused."""
    names = renaming.applied_to(table.frame.columns, table.reading.origin)
    table.reading.columns |= {ours or f"(ignored) {typed}": typed for typed, ours in names.items()}
    table.reading.answered.update(filter(None, renaming.ours.values()))
    kept = {typed: ours for typed, ours in names.items() if ours}
    if all(typed == ours for typed, ours in names.items()):
        return table
    return replace(
        table,
        frame=table.frame.drop(names.keys() - kept.keys()).rename(kept),
        labels={kept[name]: labels for name, labels in table.labels.items() if name in kept},
    )


def _trimmed(frame: pl.DataFrame) -> pl.DataFrame:
    frame = frame.with_columns(
        pl.col(pl.Categorical, pl.Enum).cast(pl.String),
        pl.col(pl.Float32, pl.Float64).fill_nan(None),
    )
    texts = [name for name, dtype in frame.schema.items() if dtype == pl.String]
    if texts and frame.height:
        # One long column: a wide file would otherwise pay each step thousands of times.
        stacked = pl.concat([frame[name] for name in texts], rechunk=True)
        if stacked.str.contains(f"{formats.CONTROL}|{_INVISIBLE}").any():
            stacked = _ungarbled(stacked).str.replace_all(_INVISIBLE, "")
            stacked = stacked.str.replace_all(f" *{formats.CONTROL}+ *", " ")
        stacked = stacked.str.strip_chars()
        if stacked.str.starts_with("'").any():
            stacked = stacked.str.replace(f"^'('*{FORMULA_START})", "$1")
        stacked = pl.select(pl.when(stacked != "").then(stacked)).to_series()
        frame = frame.with_columns(
            stacked.slice(i * frame.height, frame.height).alias(name)
            for i, name in enumerate(texts)
        )
    blank = [n for n in frame.columns if n.startswith("(unnamed ") and frame[n].count() == 0]
    return frame.drop(blank)


def _ungarbled(cells: pl.Series) -> pl.Series:
    """Undo a double encoding, as in MIT's names of 2022, while its control characters show it."""
    garbled = cells.filter(cells.str.contains(r"[\x80-\x9f]")).unique()
    if garbled.is_empty():
        return cells
    from ftfy import fix_encoding

    return cells.replace(garbled, [fix_encoding(cell) for cell in garbled])
