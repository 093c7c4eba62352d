"""The field for the first election that has no returns yet."""

from typing import Any

import polars as pl

from hustings.sources.identity.fec_ids import register, register_entries
from hustings.sources.identity.names import link, with_readable_names
from hustings.sources.public import store
from hustings.sources.public.derived import derived
from hustings.sources.public.entry import Entry
from hustings.sources.publishers import legislators, mactan
from hustings.studies.record.ballots import BALLOT_ENTRIES, ballots, members
from hustings.tables.districts import congress_elected_in
from hustings.tables.races import SIGN, STATE

FIELD_ENTRIES: tuple[Entry[Any], ...] = (
    *BALLOT_ENTRIES,
    mactan.FIELD,
    *register_entries(mactan.FIELD_YEAR),
)


def field() -> pl.DataFrame:
    """The known nominees, and the members expected to run, with the columns of ``ballots``."""
    return derived("field", store.locate(FIELD_ENTRIES), _build)


def _build() -> pl.DataFrame:
    seats, filers = store.load(mactan.FIELD), register(mactan.FIELD_YEAR).filter("current")
    running = _running(seats, filers)
    named = seats.select("district", name="names").explode("name").drop_nulls()
    named = named.with_columns(state=STATE)
    sitting = link(named, running.with_columns(id="bioguide"), blocks=[("district",)], loose=True)
    newcomers = sitting.unmatched
    ids = link(newcomers, filers, blocks=[("district",), ("state",)], loose=True).ids
    party = ids.replace_strict(filers["id"], filers["party"], default=None)
    newcomers = newcomers.select("district", "name", party=party, incumbent=False)
    people = pl.concat([running, newcomers], how="diagonal")
    # A nominee who never registered belongs to whichever party the other nominee does not.
    other = pl.col("party").drop_nulls().first().over("district").replace({"D": "R", "R": "D"})
    people = people.with_columns(pl.col("party").fill_null(other), year=mactan.FIELD_YEAR)
    people = people.filter(pl.col("party").is_in(list(SIGN)))
    people = people.unique(["district", "party"], keep="first", maintain_order=True)
    people = with_readable_names(people).with_columns(final=True, write_in=False, independent=False)
    return pl.concat([ballots().clear(), people], how="diagonal_relaxed").sort("district", "party")


def _running(seats: pl.DataFrame, filers: pl.DataFrame) -> pl.DataFrame:
    """The member in each seat that has one: whoever sits for it, or on a new map filed there."""
    last = mactan.FIELD_YEAR - 2
    sitting = members().filter(congress=congress_elected_in(last))
    sitting = sitting.select("name", "party", "bioguide", "district", icpsr="id")
    won = ballots().filter("won", year=last).select("bioguide", last_district="district")
    ids = legislators.people().select("bioguide", id="fec_ids").explode("id")
    filed = sitting.join(ids, on="bioguide").join(filers.select("id", seat="district"), on="id")
    party = pl.col("incumbent").replace_strict({1: "D", -1: "R", 0: None})
    wanted = seats.select("district", party=party)
    filed = filed.with_columns(district="seat").select(sitting.columns)
    redrawn = pl.col("district").is_in(seats.filter("redrawn")["district"].implode())
    choices = pl.concat([filed.with_columns(rank=~redrawn), sitting.with_columns(rank=redrawn)])
    # Of two who have sat for one seat, the one not elected last time replaced the other.
    choices = choices.join(won, on="bioguide", how="left", maintain_order="left")
    choices = choices.sort("rank", pl.col("last_district").is_not_null(), "bioguide", "district")
    choices = choices.join(wanted, on=["district", "party"], maintain_order="left")
    choices = choices.unique("bioguide", keep="first", maintain_order=True)
    choices = choices.unique("district", keep="first", maintain_order=True)
    return choices.drop("rank").with_columns(incumbent=True)
