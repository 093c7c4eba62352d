"""The unofficial count of the 2026 election, as scorvec.com/midterms gathered it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from hustings.core.offices import SENATE, Office, senate_class_up
from hustings.data.cache.entry import Entry, github
from hustings.files.mends import mended, new_rows
from hustings.files.reading import values
from hustings.files.reading.table import Table, read_table

YEAR = 2026

_SIDES = {"D": ("challenger", "chal_votes"), "R": ("republican", "rep_votes")}


def read_house(path: Path) -> pl.DataFrame:
    """A row per candidate, as MIT's reader gives them, and the party that is the race's ``winner``.

    The file has each race's two leading sides; the one that is not Republican counts as ``D``.
    ``winner`` is null in a race that nobody has called.
    """
    table = read_table(path, expect=("office",))
    table = table.filter(values.text(table, table.require("office")) == "house")
    races = pl.select(
        year=pl.lit(YEAR, pl.Int64),
        district=values.districts(table, table.require("seat")),
        winner=values.parties(table, table.require("winner")),
    )
    unopposed = new_rows("scorvec").with_columns(winner="party")
    people = pl.concat([_sides(table, races), unopposed], how="diagonal")
    people = people.with_columns(final=True, write_in=False, independent=False)
    return _with_won(mended(people, "scorvec")).sort("district", "party")


def read_statewide(office: Office, path: Path) -> pl.DataFrame:
    """The same for a statewide office, in the layout of ``fte_results.read_returns``."""
    table = read_table(path, expect=("office",))
    table = table.filter(values.text(table, table.require("office")) == office.key)
    state = values.text(table, table.require("seat"), required=True)
    races = pl.select(
        year=pl.lit(YEAR, pl.Int64),
        district=state,
        seat=state + "-" + senate_class_up(YEAR) if office == SENATE else state,
        winner=values.parties(table, table.require("winner")),
        special=False,
        caucus=pl.lit(None, pl.String),
    )
    people = mended(_sides(table, races), f"scorvec-{office.key}")
    return _with_won(people).with_columns(round=1).drop("winner").rename({"district": "state"})


def statewide_entry(office: Office) -> Entry[pl.DataFrame]:
    """The one file, read for a statewide office."""
    return replace(HOUSE, read=partial(read_statewide, office))


def _with_won(people: pl.DataFrame) -> pl.DataFrame:
    """In a partial count the leader need not have won, so the call decides."""
    return people.with_columns(won=pl.col("party").eq_missing(pl.col("winner")))


def _sides(table: Table, races: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(
        races.with_columns(
            name=values.text(table, table.require(name)),
            party=pl.lit(party),
            votes=values.integers(table, table.require(votes)),
        )
        for party, (name, votes) in _SIDES.items()
    )


HOUSE = Entry(
    name="scorvec-results-2026",
    url=github(
        "scorvec/midterms-2026",
        "f9709b43758866963c1a341601987661a7658b0e",
        "data/results/results_2026.csv",
    ),
    path="elections/results-2026/scorvec/results_2026.csv",
    read=read_house,
    credit="scorvec.com/midterms, from civicAPI and Wikipedia",
    terms="MIT licence (repository); the upstream terms were not checked",
)
ENTRIES = (HOUSE,)
