"""The Downballot's count of the 2012 presidential vote on the district lines of 2016."""

from pathlib import Path

import polars as pl

from hustings.sources import values
from hustings.sources.entry import Entry, github
from hustings.sources.table import read_table
from hustings.sources.unpack import unpacked


def read_2012_vote(path: Path) -> pl.DataFrame:
    """``year, district, pres_share``: Obama's two-party share, as known before 2016."""
    sheet = pl.read_excel(unpacked(path), sheet_name="Results", read_options={"header_row": 1})
    table = read_table(sheet, name=str(path))
    at = table.frame.columns.index(table.require("Romney"))
    obama, romney = (values.numbers(table, name) for name in table.frame.columns[at - 1 : at + 1])
    districts = values.districts(table, table.require("CD"))
    return pl.select(
        year=pl.lit(2016, pl.Int64), district=districts, pres_share=obama / (obama + romney)
    )


LINES_2016 = Entry(
    name="downballot-2016",
    url=github(
        "thisismactan/US-2026",
        "0a8b4b6dea3800926770f4ff9a183501814e7c84",
        "data/cd-pres-results/cd_2016_pres_2012.xlsx",
    ),
    path="elections/downballot/cd_2016_pres_2012.xlsx",
    sha256="891d21689368a3a02e9cd0a0b15aef3d80fe5d30a9374742d5a3bba5c8976ec3",
    read=read_2012_vote,
    credit="The Downballot (Singer, Wolf, Donner and Nir), https://the-downballot.com/data",
    terms="No licence stated; asks for a citation by name with a link",
)
ENTRIES = (LINES_2016,)
