"""Shor and McCarty's scores of state legislators."""

import datetime as dt

import polars as pl

from hustings.core.tables.published import published
from hustings.data.cache.entry import Entry, github
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import read_table

MEASURE = "shor_mccarty_2018"


def read_legislators(source: Source) -> pl.DataFrame:
    """State representatives of about 2016, by name alone, as ``tables.published``."""
    table = read_table(source, expect=("ideology",))
    rows = pl.DataFrame(
        {
            "name": values.text(table, table.require("name"), required=True),
            "state": values.text(table, table.require("state"), required=True),
            "party": values.parties(table, table.require("party")),
            "score": values.numbers(table, table.require("ideology")),
        }
    )
    released = dt.date(2018, 5, 31)
    return published(rows.with_columns(measure=pl.lit(MEASURE), year=2016, through=released))


LEGISLATORS = Entry(
    name="shor-mccarty",
    url=github(
        "pos3713ri/pos3713ri.github.io",
        "d070ff4b31de519d70cc6f898c86c976f773b710",
        "data/state-legislators.csv",
    ),
    path="positions/shor_mccarty/state-legislators.csv",
    sha256="edb14e66b3a15a3e9681f10056740b17518087056abfc756313928e8b41b18ce",
    read=read_legislators,
    credit="Boris Shor and Nolan McCarty, 2018 release (an extract)",
    terms="None stated in this copy; a later release is reported to be CC0",
)
ENTRIES = (LEGISLATORS,)
