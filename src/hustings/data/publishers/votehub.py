"""VoteHub's generic-ballot polls, from December 2024 to August 2026."""

from pathlib import Path

import polars as pl

from hustings.core.tables.polls import NATION
from hustings.data.cache.entry import Entry, github
from hustings.files.elections.polls import read_polls
from hustings.files.reading.table import read_table

_CREDIT = "VoteHub; copy by us-elections-2026"
_TERMS = "No licence stated in this copy"


def read_generic_ballot(path: Path) -> pl.DataFrame:
    """The polls, as :func:`read_polls` gives them."""
    table = read_table(path, expect=("pollster",))
    kept = ("poll_id", "pollster", "population", "n", "dem", "rep", "partisan", "internal")
    rows = table.frame.select(
        *(pl.col(table.require(name)).alias(name) for name in kept),
        start_date=table.require("date_start"),
        end_date=table.require("date_end"),
        district=pl.lit(NATION),
    )
    return read_polls(rows, origin="VoteHub")


GENERIC_BALLOT = Entry(
    name="polls-generic-2026",
    url=github(
        "us-elections-2026/us-elections-2026.github.io",
        "29ff9b01b4e0b1e140627a6d8c40d6652adb0b45",
        "data/generic_polls.csv",
    ),
    path="elections/votehub/generic_polls.csv",
    sha256="413eea52ec0a145a64cfd176e3a5676d1b466cfb0e785c3f25d48679cdd3eb4d",
    read=read_generic_ballot,
    credit=_CREDIT,
    terms=_TERMS,
)
ENTRIES = (GENERIC_BALLOT,)
