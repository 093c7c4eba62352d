"""Mac Tan's tables: presidential votes on each year's map, and where members ran again."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from hustings.core.districts import STATES, state_code
from hustings.data.cache.entry import Content, Entry, github
from hustings.files.mends import mended
from hustings.files.reading import values
from hustings.files.reading.table import Table, read_table

LAST_YEAR = 2024


def read_presidential(path: Path) -> pl.DataFrame:
    """``year, district, pres_share``: the Democrat's last two-party share there."""
    table = read_table(path, expect=("seat_number",))
    share = 1 - values.shares(table, table.require("last_pres_r2p"), required=True)
    shares = mended(_seats(table).with_columns(pres_share=share), "mactan-presidential")
    return shares.drop_nulls()


def read_incumbents(path: Path) -> pl.DataFrame:
    """``year, district, incumbent, redrawn``; ``incumbent`` is 1 for a Democrat, −1 or 0."""
    return mended(_incumbents(read_table(path, expect=("seat_number",))), "mactan")


def read_national(path: Path) -> dict[int, float]:
    """The Democratic share of the national two-party vote for president, by year."""
    return two_party_by_year(read_by_state(path))


def read_by_state(path: Path) -> pl.DataFrame:
    """``year, state, party, votes, name`` for president. The District of Columbia is DC."""
    table = read_table(path, expect=("votes",))
    votes = pl.DataFrame(
        {
            "year": values.integers(table, table.require("year")),
            "state": values.text(table, table.require("state")),
            "party": values.parties(table, table.require("party")),
            "votes": values.integers(table, table.require("votes")),
            "name": values.text(table, table.require("candidate")),
        }
    )
    codes = {name: code for code, name in STATES.items()} | {"District of Columbia": "DC"}
    return votes.with_columns(pl.col("state").replace_strict(codes, default=None)).drop_nulls(
        "state"
    )


def two_party_by_year(votes: pl.DataFrame) -> dict[int, float]:
    """The Democratic share in each year of a frame of ``year, party, votes``."""
    dem, rep = (pl.col("votes").filter(pl.col("party") == party).sum() for party in "DR")
    return dict(votes.group_by("year").agg(dem / (dem + rep)).sort("year").iter_rows())


def _seats(table: Table) -> pl.DataFrame:
    state = pl.Series(list(map(state_code, values.text(table, table.require("state")))))
    table.reject_where(state.is_null(), table.require("state"), "is not a state.")
    seat = values.integers(table, table.require("seat_number"), required=True)
    return pl.DataFrame(
        {
            "year": values.integers(table, table.require("year"), required=True),
            "district": state + "-" + seat.cast(pl.String).str.zfill(2),
        }
    )


def _incumbents(table: Table) -> pl.DataFrame:
    party = values.parties(table, table.require("incumbent_running"))
    return _seats(table).with_columns(
        incumbent=party.replace_strict({"D": 1, "R": -1}, default=0, return_dtype=pl.Int64),
        redrawn=values.flags(table, table.require("redistricted")).fill_null(False),
    )


def _entry(name: str, path: str, read: Callable[[Path], Content], sha256: str) -> Entry[Content]:
    commit = "0a8b4b6dea3800926770f4ff9a183501814e7c84"
    return Entry(
        name=f"mactan-{name}",
        url=github("thisismactan/US-2026", commit, f"data/{path}"),
        path=f"elections/mactan/{Path(path).name}",
        sha256=sha256,
        read=read,
        credit="Mac Tan; presidential votes by district from The Downballot",
        terms="MIT licence",
    )


PRESIDENTIAL = _entry(
    "presidential",
    "cd-pres-results/cd_pres_results.csv",
    read_presidential,
    "d31a39cab73bdb475e4b2bf07fcced2046cd4cd372b748b7da7bc50adb377ff9",
)
INCUMBENTS = _entry(
    "incumbents",
    "historical_house_incumbents.csv",
    read_incumbents,
    "29d2ba198679f954a9a242b0eec8e34e36063e9c5cb3f98bebd2c90ef6e7d547",
)
NATIONAL = _entry(
    "president",
    "presidential_election_results_by_state.csv",
    read_national,
    "70dee99ee97ff9ed41971f1ff5fea1e64ee9d8ea8bd32f3a94017cc9625ce123",
)
ENTRIES = (PRESIDENTIAL, INCUMBENTS, NATIONAL)
