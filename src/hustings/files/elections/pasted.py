"""A table that was copied from a web page, such as one of Wikipedia's."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.files.reading.table import Table

_FOOTNOTE = r"\s*\[(\d{1,3}|[a-zA-Z]{1,2}|(note|nb|n) ?\d+|citation needed)\]"


def without_footnotes(table: Table) -> Table:
    """The same table, without marks such as ``[12]`` and ``[a]`` in its header and its cells."""
    header = {name: re.sub(_FOOTNOTE, "", name) for name in table.frame.columns}
    if len(set(header.values())) < len(header):  # the marks are all that tells two columns apart
        header = {}
    typed = table.reading.columns
    typed |= {plain: typed.pop(name) for name, plain in header.items() if name in typed}
    cells = pl.col(pl.String).str.replace_all(_FOOTNOTE, "").replace("", None)
    return replace(table, frame=table.frame.rename(header).with_columns(cells))


def with_merged_cells(table: Table, always: Sequence[str], shared: Sequence[str]) -> Table:
    """Fill in the rows that continue the one above, as under a cell that spans several rows.

    Args:
        always: Columns that a row of its own would fill. A row that has none of them continues.
        shared: Other columns, whose empty cells are then those of the row above.
    """
    group = pl.any_horizontal(pl.col(always).is_not_null()).cum_sum()
    filled = pl.col(*dict.fromkeys([*always, *shared])).forward_fill().over(group)
    return replace(table, frame=table.frame.with_columns(filled))
