"""Presidential approval polls in FiveThirtyEight's layout and those like it."""

from pathlib import Path

import polars as pl

from hustings.files.elections.poll_fields import poll_dates
from hustings.files.reading import values
from hustings.files.reading.bad_cells import without_bad_rows
from hustings.files.reading.table import Table, read_table


def read_approval(path: Path) -> pl.DataFrame:
    """``pollster, end, published, approve, disapprove``, with shares from 0 to 1."""
    polls = without_bad_rows(read_table(path, expect=("pollster",)), _polls)
    return polls.unique(maintain_order=True)


def _polls(table: Table) -> pl.DataFrame:
    end = poll_dates(table, "end_date", "date_end", required=True)
    return pl.select(
        pollster=values.text(table, table.require("pollster")),
        end=end,
        published=pl.max_horizontal(poll_dates(table, "created_at").alias("created"), end),
        approve=values.numbers(table, table.require("yes", "approve")) / 100,
        disapprove=values.numbers(table, table.require("no", "disapprove")) / 100,
    )
