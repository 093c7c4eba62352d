"""Governors' races of 2023 and 2025, from jacksonjude's USA Election Map."""

from pathlib import Path

import polars as pl

from hustings.core.districts import STATES
from hustings.data.cache.entry import Entry, github
from hustings.files.mends import mended
from hustings.files.reading import values
from hustings.files.reading.table import read_table

YEARS = (2023, 2025)


def read_governors(path: Path) -> pl.DataFrame:
    """Lines as ``fte_results.read_returns`` gives them, with a ``share`` in place of votes."""
    table = read_table(path, expect=("voteshare",))
    year = values.dates(table, table.require("date"), month_first=True).dt.year().cast(pl.Int64)
    state = values.text(table, table.require("state_po"))
    wanted = year.is_in(YEARS) & state.is_in(list(STATES))
    table = table.filter(wanted)
    lines = pl.select(
        year=year.filter(wanted),
        district=state.filter(wanted),
        special=values.flags(table, table.require("special")),
        round=pl.lit(1, pl.Int64),
        name=values.text(table, table.require("candidate")),
        party=values.parties(table, table.require("party")),
        share=values.shares(table, table.require("voteshare")),
    )
    won = pl.col("share") == pl.max("share").over("year", "district")
    lines = mended(lines, "jacksonjude").with_columns(seat="district", won=won)
    return lines.rename({"district": "state"})


GOVERNORS = Entry(
    name="results-governor-odd-years",
    url=github(
        "jacksonjude/USA-Election-Map",
        "59c86c7f240ee910e14d9dbd849d1e6729cc69ca",
        "csv-sources/past-governor.csv",
    ),
    path="elections/jacksonjude/past_governor.csv",
    sha256="c6e11b1ba7a754609c2eb8b31b4f051ae82079e1fb405ab97ed2d5c2b6d4dbf7",
    read=read_governors,
    credit="jacksonjude, USA Election Map",
    terms="No licence stated",
)
ENTRIES = (GOVERNORS,)
