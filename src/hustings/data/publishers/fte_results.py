"""FiveThirtyEight's returns for the Senate (from 1976) and for governors (from 1996)."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

from hustings.core.districts import STATES
from hustings.core.offices import GOVERNOR, SENATE, Office
from hustings.data.cache.entry import Entry, github
from hustings.files.mends import mended
from hustings.files.reading import values
from hustings.files.reading.table import read_table

FIRST_SENATE, FIRST_GOVERNOR, LAST_YEAR = 1976, 1996, 2024


def read_returns(office: Office, path: Path) -> pl.DataFrame:
    """A row per ballot line and round.

    The columns are ``race, round, year, state, seat, special, politician, name, party, caucus,
    votes, won``. ``race`` is the id in :func:`read_races`, and ``round`` counts ranked-choice
    rounds. ``caucus`` is the side that an independent stood for.
    """
    table = read_table(path, expect=("race_id",))
    state = values.text(table, table.require("state_abbrev"))
    senate_class = values.text(table, table.require("office_seat_name")).str.strip_prefix("Class ")
    lines = pl.DataFrame(
        {
            "race": values.ids(table, table.require("race_id")),
            "round": values.integers(table, table.require("ranked_choice_round")).fill_null(1),
            "year": values.integers(table, table.require("cycle"), required=True),
            "district": state,
            "seat": state + "-" + senate_class if office == SENATE else state,
            "special": values.flags(table, table.require("special")),
            "politician": values.ids(table, table.require("politician_id"), required=False),
            "name": values.text(table, table.require("candidate_name")),
            "party": values.parties(table, table.require("ballot_party")),
            "votes": values.integers(table, table.require("votes")),
            "won": values.flags(table, table.require("winner")).fill_null(False),
        }
    )
    lines = lines.filter(pl.col("district").is_in(list(STATES))).drop_nulls("name")
    lines = mended(lines.with_columns(caucus=pl.lit(None, pl.String)), f"fte-{office.key}")
    return lines.rename({"district": "state"})


def read_races(path: Path) -> pl.DataFrame:
    """``race, stage, day, held_by`` of statewide races. ``held_by`` is the last holder's party."""
    table = read_table(path, expect=("incumbent_party",))
    kind = values.text(table, table.require("type"))
    table = table.filter(kind.is_in(["SenateRace", "GubernatorialRace"]))
    return pl.DataFrame(
        {
            "race": values.ids(table, table.require("id")),
            "stage": values.text(table, table.require("stage")),
            "day": values.dates(table, table.require("date"), month_first=True),
            "held_by": values.parties(table, table.require("incumbent_party")),
        }
    )


def _entry(
    name: str, file: str, read: Callable[[Path], pl.DataFrame], sha256: str
) -> Entry[pl.DataFrame]:
    commit = "d7a7cff101da28f4ff77114450a964874800ca54"
    return Entry(
        name=f"results-{name}",
        url=github("fivethirtyeight/election-results", commit, file),
        path=f"elections/fte-results/{file}",
        sha256=sha256,
        read=read,
        credit="FiveThirtyEight / ABC News",
        terms="No licence stated",
    )


SENATORS = _entry(
    "senate",
    "election_results_senate.csv",
    partial(read_returns, SENATE),
    "26a7d8cf3baaa1caf5706b9e23586b449fcc78b11bd1f03c72d02ea3f3faac05",
)
GOVERNORS = _entry(
    "governor",
    "election_results_gubernatorial.csv",
    partial(read_returns, GOVERNOR),
    "22ff0589b8ccc4c1c6f6f8c20ea5099d20fa044c696db9392823d59ead1364dc",
)
RACES = _entry(
    "races",
    "races.csv",
    read_races,
    "d2d9cbad0c7cd13041ff624c3e7846c11967a3728da4806891e018835aed0406",
)
ENTRIES = (SENATORS, GOVERNORS, RACES)
