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
    """The polls, as :func:`read_polls` gives them. Its own marks say which side paid."""
    frame = read_table(path, expect=("pollster",)).frame.drop("sponsor", strict=False)
    return read_polls(frame.with_columns(district=pl.lit(NATION)), origin="VoteHub")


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
