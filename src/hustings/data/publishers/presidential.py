"""What the presidency needs beyond other offices' files: districts' votes, and 2024's polls."""

from pathlib import Path

import polars as pl

from hustings.core.districts import state_code
from hustings.core.offices import PRESIDENT
from hustings.core.tables.polls import NATIONWIDE
from hustings.data.cache.entry import Entry, github
from hustings.files.elections.polls import checked_rows
from hustings.files.reading import values
from hustings.files.reading.table import read_table

FIRST_YEAR, LAST_YEAR = 1980, 2024
"""The states' votes are on record from 1976, which gives the first lean."""

_SPONSORS = {"DEM": "D", "REP": "R"}
_NEXT_DAY = pl.duration(days=1)  # the file does not say when a poll came out


def read_returns(path: Path) -> pl.DataFrame:
    """``year, district, party, name, percent`` of the two parties' nominees, by surname."""
    table = read_table(path, expect=("voteshare",))
    places = values.text(table, table.require("state_po"))
    lines = pl.DataFrame(
        {
            "year": values.dates(table, table.require("date"), month_first=True).dt.year(),
            "district": _races(places.str.strip_suffix("-AL")),
            "party": values.parties(table, table.require("party")),
            "name": values.text(table, table.require("candidate")),
            "percent": values.numbers(table, table.require("voteshare")),
        }
    )
    major = lines.filter(pl.col("party").is_in(["D", "R"])).drop_nulls()
    return major.cast({"year": pl.Int64})


def read_polls(path: Path) -> pl.DataFrame:
    """Polls in ``ROW_SCHEMA``, from the counts of those who chose one of the two parties."""
    table = read_table(path, expect=("pollster",))
    decided, dem = (values.numbers(table, table.require(name)) for name in ("K", "Y"))
    places = values.text(table, table.require("state"))
    sponsors = values.text(table, table.require("candidate_sponsored"))
    polls = pl.DataFrame(
        {
            "poll": values.ids(table, table.require("poll_id")),
            "district": _races(places).scatter((places == "National").arg_true(), NATIONWIDE),
            "pollster": values.text(table, table.require("pollster")),
            "sponsor": sponsors.replace_strict(_SPONSORS, default=None),
            "population": values.words(table, table.require("group")),
            "end": values.dates(table, table.require("end_date")),
            "sample_size": decided,
            "dem": dem / decided,
            "rep": 1 - dem / decided,
            "dem_name": values.text(table, table.require("dem_candidate")),
        }
    )
    eve = PRESIDENT.election_day(LAST_YEAR) - _NEXT_DAY
    polls = polls.with_columns(
        office=pl.lit(PRESIDENT.key), published=pl.min_horizontal(pl.col("end") + _NEXT_DAY, eve)
    )
    return checked_rows(polls, "Rieke", [PRESIDENT])


def _races(places: pl.Series) -> pl.Series:
    names = {place: PRESIDENT.other_place(place) or state_code(place) for place in places.unique()}
    return places.replace_strict(names, return_dtype=pl.String)


RETURNS = Entry(
    name="results-president",
    url=github(
        "jacksonjude/USA-Election-Map",
        "59c86c7f240ee910e14d9dbd849d1e6729cc69ca",
        "csv-sources/past-president.csv",
    ),
    path="elections/president/results_by_state_1960_2024.csv",
    sha256="09eb01358cef4fbcc8ea1e3d0a4f94288e4bdf067372d597a0760fee253ea8ec",
    read=read_returns,
    credit="USA Election Map (jacksonjude)",
    terms="No licence stated",
)
POLLS_2024 = Entry(
    name="polls-president-2024",
    url=github(
        "markjrieke/2024-potus",
        "3ebba3660122c1ddf8a9c745fb3e6d61f20f4394",
        "out/polls/polls_out.csv",
    ),
    path="elections/president/polls_2024_rieke.csv",
    sha256="7c3ffe100edaf040587ead5420d6f523d664316916487454446bbbb32dbd4661",
    read=read_polls,
    credit="FiveThirtyEight / ABC News; selected by Mark Rieke",
    terms="CC BY 4.0; the copy has the MIT licence",
)
ENTRIES = (RETURNS, POLLS_2024)
