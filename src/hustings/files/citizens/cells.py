"""What long and wide files of gifts, follows and placements have in common."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import polars as pl

from hustings.core.spelling import one_spelling, spelt_as
from hustings.core.tables.rollcalls import natural_order
from hustings.errors import InputError
from hustings.files.reading import schema, unknown, values
from hustings.files.reading.own import column_key
from hustings.files.reading.schema import ID, CellType, Column
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_columns, without_total_rows
from hustings.files.votes import members as who
from hustings.files.votes.vote_tables import without_repeated_rows
from hustings.numerics.arrays import Ints

_ROW_LABELS = ("id", "name", "index")
_GAPS = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "<NA>")
_NUMBER = r"^\W*\d[\d\W]*([km]|e[-+]?\d+)?$"
_SPELT_ONE_WAY = (r"^(0|[1-9a-z][0-9a-z_]*)$", r"^(0|[1-9A-Z][0-9A-Z_]*)$")  # a quick test


def _citizen_ids(table: Table, column: str) -> pl.Series:
    """Ids. R's and spreadsheets' words for a gap would otherwise all be one citizen."""
    ids = values.ids(table, column)
    if table.frame[column].dtype == pl.String:
        table.reject_where(ids.is_in(_GAPS), column, "is not an id. Fill it in or remove the row.")
    return ids


CITIZEN_ID = CellType(pl.String, _citizen_ids)
CANDIDATE = Column(
    "id",
    ID,
    "The candidate.",
    also=("candidate", "candidate_id", "cand_id", "recipient", "recipient_id"),
    required=True,
    filled=True,
)
CANDIDATE_PARTY = Column(
    "candidate_party", schema.PARTY, "The candidate's party.", also=who.PARTY.names
)


@dataclass(frozen=True, kw_only=True, eq=False)
class FilledCells(Table):
    """The filled cells of a wide table as one column, ``value``. Errors name the original cell.

    Attributes:
        wide: The table that they came from.
        names: Its columns that were taken.
        row: Each cell's position in ``wide``.
        column: Each cell's position in ``names``.
    """

    wide: Table
    names: Sequence[str]
    row: Ints
    column: Ints

    def reject(self, index: int, column: str, problem: str) -> NoReturn:
        self.wide.reject(int(self.row[index]), self.names[self.column[index]], problem)


def filled_cells(table: Table, names: Sequence[str], *, zeros: bool) -> FilledCells:
    """The cells of these columns that are not empty nor, without ``zeros``, a plain 0."""
    table.use(*names)
    columns = [table.frame.get_column(name) for name in names]
    types = {column.dtype for column in columns}
    if len(types) > 1:
        common = pl.Float64 if all(dtype.is_numeric() for dtype in types) else pl.String
        columns = [column.cast(common) for column in columns]
    stacked = pl.concat(columns, rechunk=False)
    if not zeros and stacked.dtype.is_integer() and not stacked.has_nulls():
        arrays = [column.to_numpy() for column in columns]
        places = [np.flatnonzero(array != 0) for array in arrays]
        typed = pl.Series(np.concatenate(list(map(np.take, arrays, places))))
        column = np.repeat(np.arange(len(names), dtype=np.uint32), list(map(len, places)))
        row = np.concatenate(places, dtype=np.uint32, casting="unsafe")
    else:
        filled = stacked.is_not_null()
        if not zeros and (stacked.dtype == pl.String or stacked.dtype.is_numeric()):
            filled &= stacked != ("0" if stacked.dtype == pl.String else 0)
        typed = stacked.filter(filled).rechunk()
        column, row = np.divmod(filled.arg_true().to_numpy(), np.uint32(table.frame.height))
    return FilledCells(
        frame=typed.to_frame("value"),
        rows=table.rows.gather(row),
        origin=table.origin,
        separator=table.separator,
        wide=table,
        names=names,
        row=row,
        column=column,
    )


def candidate_columns(table: Table, others: Sequence[str | None], layout: str) -> list[str]:
    """A wide table's columns, but for ``others``. ``layout`` describes the long form."""
    keys = who.TRAITS | {column_key(name) for name in (*others, *_ROW_LABELS) if name}
    names = [name for name in table.frame.columns if column_key(name) not in keys]
    names = without_total_columns([name for name in names if name not in who.ROW_NAMES])
    names = unknown.without_ordinary(table, names)
    if len(names) < 2:
        raise InputError(
            f"{table.origin} needs the columns {layout}, or else a column for each candidate. "
            f"Its columns are {', '.join(table.frame.columns)}."
        )
    return names


def holds_only_words(column: pl.Series, known: Collection[str]) -> bool:
    """Whether a column has text, and none of it is a number or ``known``."""
    if column.dtype != pl.String or re.match(_NUMBER, column[0] or ""):
        return False
    typed = column.drop_nulls().str.to_lowercase()
    typed = typed.filter(~typed.is_in(values.BLANKS))
    return len(typed) > 0 and not (typed.str.contains(_NUMBER) | typed.is_in(list(known))).any()


def citizens_rows(table: Table, column: str | None) -> Table:
    """A wide table less its totals and, if its rows have ids, its copies of a row."""
    column = _label_column(table, column)
    if column is None:
        return table
    return without_repeated_rows(without_total_rows(table, column, names=True), column)


def _label_column(table: Table, column: str | None) -> str | None:
    unnamed = (name for name in who.ROW_NAMES if name in table.frame.columns)
    return column or table.find(*_ROW_LABELS) or next(unnamed, None)


def row_labels(table: Table, column: str | None, first: int = 1) -> pl.Series:
    """The ids of a wide table's rows; without such a column, their numbers from ``first``."""
    column = _label_column(table, column)
    if column is None:
        return pl.int_range(first, first + table.frame.height, eager=True).cast(pl.String)
    return _citizen_ids(table, column)


def described(table: Table, ids: pl.Series) -> pl.DataFrame:
    """``id, name, party`` as a long table gives them, if it does."""
    if not (who.NAME.find(table) or CANDIDATE_PARTY.find(table)):
        return pl.DataFrame(schema=dict.fromkeys(("id", "name", "party"), pl.String))
    rows = {"id": ids, "name": who.NAME.read(table), "party": CANDIDATE_PARTY.read(table)}
    return pl.DataFrame(rows).unique()


def candidates_table(ids: pl.Series, descriptions: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """``id, name, party``. One that varies for a candidate is the citizens', and is ignored."""
    rows = ids.to_frame("id")
    if not any(part.height for part in descriptions):
        return rows.with_columns(name=pl.lit(None, pl.String), party=pl.lit(None, pl.String))
    given = pl.col("name", "party").drop_nulls()
    agreed = pl.when(given.n_unique() == 1).then(given.first())
    known = pl.concat(descriptions)
    known = known.with_columns(spelt_as(known["id"], ids)).group_by("id").agg(agreed)
    return rows.join(known, on="id", how="left", maintain_order="left")


class Labels:
    """Numbers for ids that arrive in batches."""

    def __init__(self) -> None:
        self._count = 0
        # Polars forgets the numbers once no column uses them.
        self._keeper = pl.Series([None], dtype=pl.Categorical(pl.Categories.random()))

    def codes(self, ids: pl.Series) -> Ints:
        """A provisional number for each id."""
        codes = ids.cast(self._keeper.dtype).to_physical().to_numpy()
        self._count = max(self._count, int(codes.max()) + 1 if len(codes) else 0)
        return codes

    def finish(self, *, natural: bool) -> tuple[pl.Series, Ints]:
        """The ids in order, and the place in it of each provisional number.

        The order is ``natural_order``, or else by length and then spelling, which is quicker.
        Spellings of one id share a place.
        """
        codes = pl.Series("id", np.arange(self._count, dtype=np.uint32))
        ids = codes.cat.to(self._keeper.dtype).cast(pl.String)
        plain = pl.arg_sort_by(pl.col("id").str.len_bytes(), "id")
        order = natural_order(ids) if natural else ids.to_frame().select(plain).to_series()
        places = np.empty(len(ids), np.int32)
        places[order.to_numpy()] = np.arange(len(ids), dtype=np.int32)
        ids = ids.gather(order)
        if any(ids.str.contains(pattern).all() for pattern in _SPELT_ONE_WAY):
            return ids, places
        spelt = one_spelling(ids)
        first = spelt == ids
        merged = spelt.cast(pl.Enum(ids.filter(first))).to_physical().to_numpy().astype(np.int32)
        return ids.filter(first), merged[places]
