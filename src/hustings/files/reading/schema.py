"""A table's declared columns: what each is called, what it holds and what it means.

>>> import polars as pl
>>> price = MONEY.refusing(lambda dollars: dollars < 0, "cannot be negative.")
>>> prices = Schema(
...     "The prices",
...     (
...         Column("district", TEXT, "The race.", also=("seat",), required=True, filled=True),
...         Column("price", price, "What a week of advertising costs."),
...         Column("date", DATE, "When it was quoted."),
...     ),
... )
>>> prices.read(prices.table(pl.DataFrame({"Seat": ["PA-07"], "Price": ["$1.2m"]}))).rows()
[('PA-07', 1200000.0, None)]
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import polars as pl

from hustings.files.reading import values
from hustings.files.reading.own import Source, column_key
from hustings.files.reading.synonyms import with_synonyms
from hustings.files.reading.table import Table, read_table


@dataclass(frozen=True)
class CellType:
    """What a column holds. ``read`` takes a table and a column's name, and gives a ``dtype``."""

    dtype: type[pl.DataType]
    read: Callable[[Table, str], pl.Series]

    def refusing(self, is_bad: Callable[[pl.Series], pl.Series], problem: str) -> CellType:
        """This type, less some values. In the error, ``problem`` follows the cell's value."""

        def read(table: Table, column: str) -> pl.Series:
            cells = self.read(table, column)
            table.reject_where(is_bad(cells), column, problem)
            return cells

        return CellType(self.dtype, read)


TEXT = CellType(pl.String, values.text)
NAME = CellType(pl.String, values.names)
WORDS = CellType(pl.String, values.words)
ID = CellType(pl.String, partial(values.ids, required=False))
PARTY = CellType(pl.String, values.parties)
FLAG = CellType(pl.Boolean, values.flags)
NUMBER = CellType(pl.Float64, values.numbers)
INTEGER = CellType(pl.Int64, values.integers)
MONEY = CellType(pl.Float64, values.money)
SHARE = CellType(pl.Float64, values.shares)
DATE = CellType(pl.Date, values.dates)


@dataclass(frozen=True)
class Column:
    """One column of a table.

    Attributes:
        name: Our name for it.
        type: What it holds.
        meaning: What it says of a row.
        also: Its other names, best first, beside the synonyms that hold in every table.
        required: Whether a table must have it.
        filled: Whether, in a table that has it, every row needs a value.
    """

    name: str
    type: CellType
    meaning: str
    also: tuple[str, ...] = ()
    required: bool = False
    filled: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        """Our name, and then the others."""
        return (self.name, *self.also)

    def find(self, table: Table) -> str | None:
        """What ``table`` calls this column, if it has it."""
        return table.find(*self.names)

    def require(self, table: Table) -> str:
        """What ``table`` calls this column. Its absence is an error."""
        return table.require(*self.names)

    def read(self, table: Table) -> pl.Series:
        """Its values under our name. They are all null if an optional column is absent."""
        column = self.require(table) if self.required else self.find(table)
        if column is None:
            return pl.Series(self.name, dtype=self.type.dtype).clear(table.frame.height)
        cells = self.type.read(table, column)
        if self.filled:
            table.reject_where(cells.is_null(), column, values.NEEDS_A_VALUE)
        return cells.cast(self.type.dtype).alias(self.name)

    def reject_where(self, table: Table, bad: pl.Series, problem: str) -> None:
        """Refuse the first of this column's cells where ``bad`` is true, if there is one."""
        if bad.any():
            table.reject_where(bad, self.require(table), problem)


@dataclass(frozen=True)
class Schema:
    """One layout of one kind of table.

    Attributes:
        title: What messages call a frame, which has no file's name.
        columns: Those that :meth:`read` gives.
        consulted: Those that the reader looks at for itself, as to choose rows.
        harmless: Names of columns that are not read, and are known not to change the answer.
        doubtful: Patterns for the names of unknown columns that look as if they should change the
            answer, each with its remedy.
        headers: Names that mark the header below any title rows. By default, those of the
            required columns.
    """

    title: str
    columns: tuple[Column, ...]
    consulted: tuple[Column, ...] = ()
    harmless: tuple[str, ...] = ()
    doubtful: tuple[tuple[str, str], ...] = ()
    headers: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Column:
        return {column.name: column for column in (*self.consulted, *self.columns)}[name]

    def table(self, source: Source | Table) -> Table:
        """The cells of ``source`` as typed. A ``Table`` is not parsed again."""
        required = [name for column in self.columns if column.required for name in column.names]
        table = read_table(source, expect=self.headers or required, name=self.title)
        declared = [name for column in (*self.columns, *self.consulted) for name in column.names]
        table.reading.declared.update(with_synonyms((*declared, *self.harmless)))
        return table

    def read(self, table: Table) -> pl.DataFrame:
        """Every one of ``columns``, typed and under our names; null where the table lacks it."""
        frame = pl.DataFrame([column.read(table) for column in self.columns])
        self.check_unknown(table)
        return frame

    def read_present(self, table: Table) -> pl.DataFrame:
        """As :meth:`read`, without the columns that the table lacks."""
        return self.read(table).select(each.name for each in self.columns if each.find(table))

    def check_unknown(self, table: Table) -> None:
        """Settle the columns that nothing has read: refuse the doubtful, and list the rest."""
        harmless = set(map(column_key, self.harmless))
        table.ignore(*(name for name in table.frame.columns if column_key(name) in harmless))
        for pattern, remedy in self.doubtful:
            table.refuse_unused(pattern, remedy)
