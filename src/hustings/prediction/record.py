"""The public record as it stood on one day, for predicting candidates' positions."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hustings.core import clock
from hustings.core.calendar import (
    congress_elected_in,
    election_day,
    election_of_congress,
    sitting_house,
)
from hustings.core.offices import HOUSE
from hustings.core.tables.evidence import CandidateEvidence
from hustings.core.tables.races import SIGN, STATE
from hustings.core.tables.rollcalls import RollCalls
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.money.directory import obtainable
from hustings.data.publishers import fec_reports, legislators, returns, voter_perceptions, voteview
from hustings.data.publishers.voteview_history import chamber_members
from hustings.data.record.ballots import ballot_paths
from hustings.data.record.finances import finances
from hustings.data.record.nominees import nominees
from hustings.data.record.race_table import race_table, unofficial_notes
from hustings.files.linking import link

FIRST_YEAR = 2010
_FIRST_TERM = 1950
_ROLL_CALLS_A_MONTH = 25
_SLOW_MONTHS = 2
_DAYS_A_MONTH = 30.44
_LONGEST_ABSENCE = 30  # years, after which a former member is not looked for
_MONEY = ("receipts", "spent", "cash")


def public_evidence(store: Store, year: int, as_of: dt.date) -> CandidateEvidence:
    """Members' records, districts, voters' ratings and candidates' reports, up to ``as_of``."""
    sitting = sitting_house(as_of)
    votes = _votes_so_far(store, sitting, as_of)
    needed = congress_elected_in(min(sitting, returns.last_certified()))
    everyone = chamber_members(store, needed, congress_elected_in(sitting))
    terms = everyone.select(
        "party", "district", "name", "id",
        person="bioguide", year=election_of_congress(pl.col("congress")),
        score="nokken_poole_dim1",
    )  # fmt: skip
    terms = terms.filter(pl.col("party").is_in(list(SIGN)), pl.col("year") >= _FIRST_TERM)

    # Of the sitting House, only those elected to it or seen to vote in it are known to be there.
    last = HOUSE.previous_election(year)
    earlier = [one for one in returns.at_hand(store, last) if min(FIRST_YEAR, last) <= one <= last]
    fields = [nominees(store, [one]) for one in earlier]
    elected = pl.concat(fields).filter("won", year=sitting)["bioguide"].to_list()
    seated = elected + ([] if votes is None else votes.members["person"].to_list())
    over = pl.col("year") < sitting
    terms = terms.filter(over | ((pl.col("year") == sitting) & pl.col("person").is_in(seated)))
    terms = terms.with_columns(pl.when(over).then("score")).drop_nulls("person")
    terms = terms.unique(["person", "party", "year"], keep="last", maintain_order=True)

    races = race_table(store, year, as_of=as_of)
    running = nominees(store, [year], as_of=as_of, races=races)
    ahead = election_day(year) - as_of
    campaigns = [
        _campaigns(store, field.with_columns(person="bioguide"), election_day(one) - ahead, as_of)
        for one, field in zip(earlier, fields, strict=True)
    ]
    campaigns.append(_campaigns(store, _with_persons(store, running, terms), as_of, as_of))
    now = campaigns[-1]
    lacking = {
        "the sitting House's roll calls, so members in their first term have no record": not votes,
        f"voters' ratings of {year}": not now["rating"].count(),
        f"candidates' dated reports of {year}": not now["receipts"].count(),
    }
    return CandidateEvidence(
        year=year,
        terms=terms,
        votes=votes,
        seats=races.table.select("year", "district", "lean", "incumbent", "redrawn"),
        campaigns=pl.concat(campaigns),
        notes=(
            *unofficial_notes(races.before(year)),
            *(f"Not known or not at hand: {what}." for what in lacking if lacking[what]),
        ),
    )


def _votes_so_far(store: Store, elected: int, as_of: dt.date) -> RollCalls | None:
    """The roll calls are in order but undated, so they are counted off at a slower pace than any
    recent House has kept."""
    congress = congress_elected_in(elected)
    if congress > voteview.current_congress():
        return None
    entries = (voteview.votes_entry("house", congress), voteview.members_entry("house", congress))
    if not all(map(store.optional, entries)):
        return None
    [votes] = voteview.congress_votes(store, ["house"], [congress])
    if as_of < clock.today():
        months = (as_of - dt.date(elected + 1, 1, 3)).days / _DAYS_A_MONTH
        count = _ROLL_CALLS_A_MONTH * (months - _SLOW_MONTHS)
        votes = votes.keep_items(np.arange(1, votes.items.height + 1) <= count, "may be later")
    votes = replace(votes, members=votes.members.with_columns(person="bioguide"))
    seen = votes.votes.any(axis=1) & votes.members["district"].is_not_null().to_numpy()
    return votes.keep_members(seen, "has not voted") if seen.any() else None


def _with_persons(store: Store, running: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """Find who has served, by means that work as well for those who went on to lose."""
    served = terms.filter(pl.col("year") >= running["year"][0] - _LONGEST_ABSENCE)
    ids = legislators.people(store).select(person="bioguide", fec_id="fec_ids").explode("fec_id")
    ids = ids.join(served, on="person", how="semi").drop_nulls().unique("fec_id", keep="none")
    by_id = pl.col("fec_id").replace_strict(ids["fec_id"], ids["person"], default=None)
    # A name alone may be a member's heir, so it counts only for those with no FEC id to go by.
    unfiled = running.select("party", pl.when(pl.col("fec_id").is_null()).then("name"), state=STATE)
    named = served.select("name", "party", id="person", state=STATE)
    former = by_id.fill_null(link(unfiled, named, blocks=[("state", "party")]).ids)
    return running.with_columns(person=pl.coalesce(pl.when("incumbent").then("bioguide"), former))


def _campaigns(
    store: Store, field: pl.DataFrame, reported: dt.date, as_of: dt.date
) -> pl.DataFrame:
    """One year's nominees, with their money as ``reported`` by that day, and their ratings."""
    year = field["year"][0]
    money = _blank(field, _MONEY)
    dated = year >= fec_reports.CYCLES[0]  # earlier cycles have only their final totals
    if dated:
        money = finances(store, year, reported, nominees=field.drop("person")).select(_MONEY)
    known = ("year", "district", "party", "name", pl.col("fec_id").alias("id"), "fec_ids")
    return (
        field.select(*known, "person", "incumbent")
        .hstack(money)
        .hstack(_ratings(store, field, as_of))
    )


def _ratings(store: Store, field: pl.DataFrame, as_of: dt.date) -> pl.DataFrame:
    """Linked by name and place: the survey's own ids are fuller for those who went on to win."""
    entry, year = voter_perceptions.SCORES, field["year"][0]
    if (
        as_of < election_day(year)
        or year > returns.last_certified()
        or not obtainable(store, entry)
    ):
        return _blank(field, ("rating", "rating_se"))
    paths = [*store.locate([entry]), *ballot_paths(store, year)]

    def build() -> pl.DataFrame:
        scores = derived(entry.name, paths[:1], lambda: store.load(entry))
        rated = scores.filter(measure="voter_ratings", chamber="house", year=year)
        rated = rated.with_columns(id=pl.int_range(pl.len()).cast(pl.String))
        people = field.select("name", "district", state=STATE)
        ids = link(people, rated, blocks=[("district",), ("state",)], loose=True).ids.to_frame()
        found = ids.join(rated, on="id", how="left", maintain_order="left")
        return found.select(rating="score", rating_se="se")

    return derived(f"nominees-ratings-{year}", paths, build)


def _blank(field: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(schema=dict.fromkeys(columns, pl.Float64)).clear(field.height)
