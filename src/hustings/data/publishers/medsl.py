"""Returns for the House and for president, from the MIT Election Data and Science Lab."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from hustings.core import count, offices
from hustings.data.cache.entry import Content, Entry, github
from hustings.data.cache.store import Store
from hustings.data.publishers import mactan
from hustings.files.elections.returns import MIT_YEARS, RETURNS
from hustings.files.elections.returns_results import general_candidates
from hustings.files.elections.returns_rows import general_elections
from hustings.files.reading import values

FIRST_YEAR, LAST_YEAR = MIT_YEARS


def read_house(path: Path) -> pl.DataFrame:
    """``year, district, name, party, votes, final, write_in, independent, won``."""
    table = general_elections(RETURNS.table(path), offices.HOUSE)
    people = count.on_sides(general_candidates(table, offices.HOUSE))
    return people.select(
        *count.RACE,
        "name",
        "party",
        "votes",
        "final",
        "write_in",
        "independent",
        pl.col("won").fill_null(False),
    )


def read_president(path: Path) -> dict[int, float]:
    """The Democratic share of the national two-party vote, by year, with fusion lines."""
    return mactan.two_party_by_year(_president_by_state(path))


def state_president(store: Store) -> pl.DataFrame:
    """``year, state, lean, voters``: the Democrat's two-party share less the nation's, and the two
    parties' votes."""
    dem, rep = pl.col("dem_votes"), pl.col("rep_votes")
    states = president_votes(store).with_columns(dem=dem, voters=dem + rep)
    nation = (pl.sum("dem") / pl.sum("voters")).over("year")
    lean = (pl.col("dem") / pl.col("voters") - nation).round(5)
    return states.select("year", "state", lean.alias("lean"), "voters").sort("year", "state")


def president_votes(store: Store) -> pl.DataFrame:
    """``year, state, dem_votes, rep_votes``, 1976-2024."""
    older, newer = store.locate([PRESIDENT, mactan.NATIONAL])
    votes = _president_by_state(older)
    later = mactan.read_by_state(newer).join(votes, on="year", how="anti").select(votes.columns)
    dem, rep = (pl.col("votes").filter(party=party).sum() for party in "DR")
    return pl.concat([votes, later]).group_by("year", "state").agg(dem_votes=dem, rep_votes=rep)


def _president_by_state(path: Path) -> pl.DataFrame:
    table = RETURNS.table(path)
    lines = pl.DataFrame(
        {
            "year": values.integers(table, table.require("year")),
            "state": values.text(table, table.require("state_po")),
            "name": values.text(table, table.require("candidate")),
            "party": values.parties(table, table.require("party_simplified")),
            "votes": values.integers(table, table.require("candidatevotes")),
        }
    )
    party = pl.col("party").sort_by("votes").last().over("year", "name")
    return lines.drop_nulls("name").with_columns(party).drop("name")


def national_president(store: Store) -> dict[int, float]:
    """The Democratic share of the national two-party vote for president, 1976-2024."""
    older, newer = store.locate([PRESIDENT, mactan.NATIONAL])
    return dict(sorted((mactan.read_national(newer) | read_president(older)).items()))


def _entry(name: str, file: str, read: Callable[[Path], Content], sha256: str) -> Entry[Content]:
    commit = "415ee638e24212ef2fcc519c7ad30856ef26db6a"
    return Entry(
        name=f"medsl-{name}",
        url=github("leekshaffer/EC-Inversion", commit, f"data/MIT/{file}"),
        path=f"elections/medsl/{file}",
        sha256=sha256,
        read=read,
        credit="MIT Election Data and Science Lab",
        terms="No licence stated in this copy",
    )


HOUSE = _entry(
    "house",
    "1976-2024-house.tab",
    read_house,
    "b18e4ab04f957b888f2d13f6b66b7c00553293bf952dca8c197de5c466c24377",
)
PRESIDENT = _entry(
    "president",
    "1976-2020-president.csv",
    read_president,
    "fe8c510dc152cbef50e84b0bd7c5295c3ef65ecf5ca319357362285443eaf667",
)
ENTRIES = (HOUSE, PRESIDENT)
