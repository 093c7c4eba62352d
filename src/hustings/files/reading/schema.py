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

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import polars as pl

from hustings.errors import some
from hustings.files.reading import unknown, values
from hustings.files.reading.own import Source, column_key, column_words, naming_column
from hustings.files.reading.synonyms import with_synonyms
from hustings.files.reading.table import Table, read_table
from hustings.output.glossary import written_columns

_LABELS = (pl.String, pl.Date)
_ALIKE = 0.8  # as a name is to its own mistyping, but not ind_votes to dem_votes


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
        key: The names of the columns that rows are merged by, as when they are summed or averaged.
            It is empty if no rows are merged, or if a repeat is refused.
        harmless: Names of columns that are not read, and are known not to change the answer.
        written_by: The glossary's sections for the results that can be read back as this table.
            Their columns, and those of its first section, matter only if they tell rows apart.
        open_ended: Whether any other column is expected: in a publisher's own layout, or in a
            table whose other columns are votes, measures or covariates.
        advice: What to do about an unknown column that matters, if not to give it our name.
        doubtful: Patterns for the names of unknown columns whose words would change what their
            own row means, such as "oppose", each with its remedy.
        headers: Names that mark the header below any title rows. By default, those of the
            required columns.
    """

    title: str
    columns: tuple[Column, ...]
    consulted: tuple[Column, ...] = ()
    key: tuple[str, ...] = ()
    harmless: tuple[str, ...] = ()
    written_by: tuple[str, ...] = ()
    open_ended: bool = False
    advice: str = ""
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

    def read(self, table: Table, keys: pl.DataFrame | None = None) -> pl.DataFrame:
        """Every one of ``columns``, typed and under our names; null where the table lacks it.

        Unknown columns are then settled by :meth:`check_unknown`, which takes the ``keys``.
        """
        frame = pl.DataFrame([column.read(table) for column in self.columns])
        self.check_unknown(table, keys)
        return frame

    def read_present(self, table: Table) -> pl.DataFrame:
        """As :meth:`read`, without the columns that the table lacks."""
        return self.read(table).select(each.name for each in self.columns if each.find(table))

    def check_unknown(self, table: Table, keys: pl.DataFrame | None = None) -> None:
        """Ask about the unknown columns that could change the answer. The rest will be listed.

        Args:
            keys: What each row is merged by, where the reader works that out from several columns.
        """
        if self.open_ended or not table.unread():
            return
        names = self._unknown(table)
        doubts: dict[str, str] = {}
        advice = []
        for pattern, remedy in self.doubtful:
            if named := [name for name in names if re.search(pattern, column_words(name))]:
                doubts |= dict.fromkeys(named, "may change what a row means")
                advice.append(remedy)
        if table.reading.own:
            others = [name for name in names if name not in doubts.keys() | table.reading.answered]
            merged = partial(self._keys, table) if keys is None else keys.clone
            if found := unknown.doubts(table, others, merged, self._familiar()):
                doubts |= found
                advice.append(self._advice(table, found))
        table.ask(doubts, " ".join(advice))

    def _unknown(self, table: Table) -> list[str]:
        """The unread columns that are neither declared nor harmless."""
        harmless = set(map(column_key, with_synonyms(self.harmless)))
        table.ignore(*(name for name in table.frame.columns if column_key(name) in harmless))
        declared = {column.find(table) for column in (*self.columns, *self.consulted)}
        return [name for name in table.unread() if name not in declared]

    def _familiar(self) -> set[str]:
        """The keys of what hustings writes, and of other names for what is no measurement."""
        names = written_columns(self.written_by) if self.written_by else []
        for column in (*self.columns, *self.consulted):
            if column.type.dtype != pl.Float64:
                names += with_synonyms(column.names)
        return set(map(column_key, names))

    def _keys(self, table: Table) -> pl.DataFrame:
        found = {name: self[name].find(table) for name in self.key}
        return pl.DataFrame(
            {name: unknown.cell_keys(table, typed) for name, typed in found.items() if typed}
        )

    def _advice(self, table: Table, doubts: dict[str, str]) -> str:
        """How to make doubtful columns count: under one of our names for that kind of column."""
        figures = {why in unknown.HOLDS for why in doubts.values()}
        ours = [one.name for one in self.columns if (one.type.dtype not in _LABELS) in figures]
        if not ours:
            return self.advice
        typed = table.typed_name(next(iter(doubts)))
        nearest = difflib.get_close_matches(column_words(typed), ours, n=1, cutoff=_ALIKE)
        naming = naming_column(nearest[0] if nearest else "OURS", typed)
        which = "it" if len(doubts) == 1 else "one"
        return f"If {which} is among ours ({some(ours, 12)}), pass {naming}. {self.advice}".strip()
