"""The Senate's nominees, with their ICPSR and bioguide ids."""

from pathlib import Path

import polars as pl

from hustings.core.calendar import congress_elected_in, congress_sitting_in
from hustings.core.offices import SENATE
from hustings.data.cache.store import Store
from hustings.data.publishers import returns
from hustings.data.publishers.voteview_history import chamber_members, member_paths
from hustings.data.record.statewide import races
from hustings.data.record.statewide.candidates import candidates
from hustings.files.linking import link


def on_ballot(store: Store, year: int) -> pl.DataFrame:
    """One counted election's candidates of the two sides, and which were the ``incumbent``."""
    people = candidates(store, year).filter(~pl.col("off_cycle"), office=SENATE.key, year=year)
    holder = pl.when(incumbent=1).then("dem_person").when(incumbent=-1).then("rep_person")
    holders = races.history(store, SENATE, year).select("year", "district", holder=holder)
    people = people.drop_nulls("party").join(
        holders, on=["year", "district"], maintain_order="left"
    )
    incumbent = pl.col("person").eq_missing(pl.col("holder"))
    return with_member_ids(store, people.with_columns(incumbent=incumbent), year)


def newcomers(store: Store, year: int) -> pl.DataFrame:
    """``name, party`` of a counted election's winners who had never won a Senate race."""
    winners = candidates(store, year).filter("won", office=SENATE.key).sort("decided")
    return winners.filter(pl.col("person").is_first_distinct(), year=year)


def with_member_ids(store: Store, people: pl.DataFrame, year: int) -> pl.DataFrame:
    """Add ``icpsr`` and ``bioguide`` from Voteview for one year's incumbents and winners."""
    members = chamber_members(store, *_congresses(year), chamber=SENATE.key)
    sitting = min(congress_sitting_in(year), max(members["congress"]))
    congress = pl.when("incumbent").then(sitting).when("won").then(congress_elected_in(year))
    # A party switcher has two numbers in one Congress, and the later is listed last.
    members = members.unique(["congress", "bioguide"], keep="last", maintain_order=True)
    rows = people.select("name", "state", congress=congress.cast(pl.Int64))
    # Until Voteview has a Congress whole, a surname may fit only a relative who held the seat.
    loose = year <= returns.last_certified(SENATE)
    ids = link(rows, members, blocks=[("congress", "state")], loose=loose).ids
    bioguides = dict(members.select("id", "bioguide").iter_rows())
    return people.with_columns(
        icpsr=ids, bioguide=ids.replace_strict(bioguides, default=None, return_dtype=pl.String)
    )


def paths(store: Store, year: int) -> list[Path]:
    """The files that :func:`on_ballot` reads."""
    return [
        *races.paths(store, SENATE, year),
        *member_paths(store, *_congresses(year), chamber=SENATE.key),
    ]


def _congresses(year: int) -> tuple[int, int]:
    """The last Congress whose members are needed, and the last that can be used."""
    return congress_elected_in(min(year, returns.last_certified(SENATE))), congress_elected_in(year)
