"""Presidential approval polls, in the layout that FiveThirtyEight and the Times share."""

from pathlib import Path

import polars as pl

from hustings.files.elections.polls import read_approval
from hustings.files.reading.table import read_table


def read_feed(path: Path) -> pl.DataFrame:
    """``pollster, end, published, approve, disapprove``.

    A row of the file that cannot be read has only its number, ``row``, and why it is ``unusable``.
    """
    table = read_table(path, expect=("pollster",))
    polls = read_approval(table)
    bad = sorted(table.reading.rows.items())
    unread = pl.DataFrame(bad, {"row": pl.Int64, "unusable": pl.String}, orient="row")
    return pl.concat([polls, unread], how="diagonal")
