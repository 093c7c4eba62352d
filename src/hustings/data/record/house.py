"""The House's seats and nominees, and the races of its elections whose fields are not yet known."""

import polars as pl

from hustings.core.calendar import congress_elected_in, is_presidential, president_party
from hustings.core.districts import parse_district
from hustings.core.names import likeness
from hustings.core.offices import HOUSE
from hustings.core.tables.races import SIDES, SIGN, conformed
from hustings.data.cache.store import Store
from hustings.data.record.assumptions import (
    BOTH_RUN,
    EITHER_PARTY,
    MAP_HOLDS,
    RUNS_AGAIN,
    STAYS_OPEN,
    assumed,
)
from hustings.data.record.ballots import ballots, members
from hustings.data.record.calendar import Request, primaries_end
from hustings.data.record.history import history, on_new_map
from hustings.files.mends import mended

LAST_KNOWN_MAP = 2030
"""After this election, a census moves seats between states."""

# The most seats that each state has had in any election from 1976, by MIT's returns.
_MOST_SEATS = {
    "AK": 1, "AL": 7, "AR": 4, "AZ": 9, "CA": 53, "CO": 8, "CT": 6, "DE": 1, "FL": 28, "GA": 14,
    "HI": 2, "IA": 6, "ID": 2, "IL": 24, "IN": 11, "KS": 5, "KY": 7, "LA": 8, "MA": 12, "MD": 8,
    "ME": 2, "MI": 19, "MN": 8, "MO": 10, "MS": 5, "MT": 2, "NC": 14, "ND": 1, "NE": 3, "NH": 2,
    "NJ": 15, "NM": 3, "NV": 4, "NY": 39, "OH": 23, "OK": 6, "OR": 6, "PA": 25, "RI": 2, "SC": 7,
    "SD": 2, "TN": 9, "TX": 38, "UT": 4, "VA": 11, "VT": 1, "WA": 10, "WI": 9, "WV": 4, "WY": 1,
}  # fmt: skip
_SIGN_OF_PARTY = pl.col("party").replace_strict(SIGN, default=None, return_dtype=pl.Int64)


def has_race(name: str, year: int) -> bool:
    """Whether the House has ever had a district of this name, or may have by ``year``."""
    district = parse_district(name)
    if district is None:
        return False
    state, number = district.split("-")
    return year > LAST_KNOWN_MAP or int(number) <= _MOST_SEATS.get(state, 0)


def counted_races(request: Request) -> pl.DataFrame:
    """The races of every election up to the request's that has returns."""
    return history(request.store, request.year)


def scheduled(request: Request, counted: pl.DataFrame) -> pl.DataFrame:
    """The ``year`` of each election after those that were ``counted``. Every seat is up."""
    years = HOUSE.elections(max(counted["year"]) + 1, request.year)
    return pl.DataFrame({"year": years}, {"year": pl.Int64})


def next_races(
    request: Request, due: pl.DataFrame, table: pl.DataFrame, results: pl.DataFrame
) -> pl.DataFrame:
    """One year's races, if whoever holds each seat runs again and both parties contest it.

    Args:
        due: That year's row of :func:`scheduled`.
        table: The earlier races, with whatever results are known.
        results: The user's. A winner whom they name takes the place of the one on record.
    """
    store, following = request.store, due["year"][0]
    elected = HOUSE.previous_election(following)
    winner = pl.when(winner="D").then("dem_name").when(winner="R").then("rep_name")
    renamed = results.filter(winner.is_not_null(), year=elected)["district"].to_list()
    final = history(store, following).filter(year=following)  # empty for an election to come
    holders = _winners(store, _with_latest_lean(table.filter(year=elected), final), renamed)
    if (sitting := request.roster(elected, request.day)) is not None:
        holders = _as_seated(store, holders, sitting, elected)
    # The Congress that sits during the campaign has no final scores, so the one before gives them.
    scores = members(store, elected).filter(congress=congress_elected_in(elected) - 1)
    scores = scores.select(icpsr="id", incumbent_score="nokken_poole_dim1").unique("icpsr")
    held = pl.col("incumbent")
    races = holders.join(scores, on="icpsr", how="left", maintain_order="left").select(
        *("district", "lean", "freshman", "last_district", "incumbent_score", "assumed"),
        *(
            pl.when(held == SIGN[party]).then("name").alias(f"{side}_name")
            for party, side in SIDES.items()
        ),
        year=following,
        incumbent=held.fill_null(0),
        incumbent_icpsr="icpsr",
        holder_unknown=held.is_null(),
        president=pl.lit(president_party(following), pl.String),
        redrawn=False,
    )
    races = conformed(races)
    if final.is_empty():  # the record does not say when a past election's map became known
        races = mended(on_new_map(store, races), "record")
    same_lines = ~pl.col("redrawn")
    lines = pl.when(same_lines).then(pl.lit(f"{MAP_HOLDS} {elected} hold"))
    return races.with_columns(
        assumed("assumed", pl.lit(BOTH_RUN), lines),
        may_retire=held != 0,
        may_redraw=same_lines & (request.day < primaries_end(following)),
    )


def newcomers(store: Store, year: int) -> pl.DataFrame:
    """``name, party`` of a counted election's winners who were not already members."""
    return ballots(store, year).filter("won", ~pl.col("incumbent"), year=year)


def on_ballot(store: Store, year: int) -> pl.DataFrame:
    """A counted election's candidates of the two sides. A write-in counts only if they won."""
    return ballots(store, year).filter(~pl.col("write_in") | pl.col("won"), year=year)


def with_member_ids(store: Store, people: pl.DataFrame, year: int) -> pl.DataFrame:
    """Add ``bioguide`` for those of a year's ``people`` who have an ``icpsr``."""
    ids = members(store, year).select("bioguide", icpsr="id").unique("icpsr")
    return people.join(ids, on="icpsr", how="left", maintain_order="left")


def _with_latest_lean(last: pl.DataFrame, final: pl.DataFrame) -> pl.DataFrame:
    """Before 2016, only the next election's rows have the last presidential vote on these lines."""
    same_lines = final.filter(~pl.col("redrawn")).select("district", next_lean="lean")
    rows = last.join(same_lines, on="district", how="left", maintain_order="left")
    latest = pl.col("lean").is_null() | is_presidential(last["year"][0])
    return rows.with_columns(lean=pl.coalesce(pl.when(latest).then("next_lean"), "lean"))


def _winners(store: Store, last: pl.DataFrame, renamed: list[str]) -> pl.DataFrame:
    """Each seat's ``incumbent`` (null if the result is unknown), with their name and record."""
    year = last["year"][0]
    # The table of races names a party's main candidate, who need not be the one who won.
    public = ballots(store, year).filter("won", ~pl.col("district").is_in(renamed), year=year)
    public = public.select("district", "party", "name", "icpsr", returning="incumbent")
    rows = last.with_columns(party=pl.coalesce("winner", "certain")).join(
        public, on=["district", "party"], how="left", maintain_order="left"
    )
    known, named = pl.col("party").is_not_null(), pl.col("name").is_not_null()
    held_before = _SIGN_OF_PARTY.eq_missing(pl.col("incumbent"))
    listed = pl.when(party="D").then("dem_name").when(party="R").then("rep_name")
    return rows.select(
        "district",
        lean=pl.coalesce("lean_after", "lean"),
        incumbent=_SIGN_OF_PARTY,
        name=pl.coalesce("name", listed),
        icpsr=pl.when(named).then("icpsr").when(held_before).then("incumbent_icpsr"),
        freshman=known & ~pl.when(named).then("returning").otherwise(held_before),
        last_district=pl.when(known).then("district"),
        assumed=pl.when(known)
        .then(pl.lit(f"the {year} winner {RUNS_AGAIN}"))
        .otherwise(pl.lit(f"with no {year} result, {EITHER_PARTY}")),
    )


def _as_seated(
    store: Store, winners: pl.DataFrame, sitting: pl.DataFrame, elected: int
) -> pl.DataFrame:
    """Put each seat's sitting member in place of a winner who has left, or who is not known."""
    terms = members(store, elected).select("congress", "bioguide", "id")
    ids = terms.sort("congress").unique("bioguide", keep="last").drop("congress")
    served = terms.filter(congress=congress_elected_in(elected) - 1)["bioguide"].implode()
    rows = winners.join(
        sitting.rename({"name": "member", "seat": "district"}).join(ids, on="bioguide", how="left"),
        on="district",
        how="left",
        maintain_order="left",
    )
    # Where the winner's name is not known, the member is taken to be the one who was elected.
    stayed = pl.Series(
        [
            member is not None and (winner is None or likeness(winner, member, loose=True) > 0)
            for winner, member in rows.select("name", "member").iter_rows()
        ]
    )
    vacant = pl.col("member").is_null()
    return rows.select(
        "district",
        "lean",
        # An independent counts with the party that they were elected for.
        incumbent=pl.coalesce(_SIGN_OF_PARTY, pl.when(stayed).then("incumbent"), 0),
        name=pl.coalesce(pl.when(stayed).then("name"), "member"),
        icpsr=pl.coalesce("id", pl.when(stayed).then("icpsr")),
        freshman=pl.when(stayed & pl.col("name").is_not_null())
        .then("freshman")
        .otherwise(~vacant & ~pl.col("bioguide").is_in(served)),
        last_district=pl.when(stayed).then("district"),
        assumed=pl.when(vacant)
        .then(pl.lit(STAYS_OPEN))
        .otherwise(pl.lit(f"the sitting member {RUNS_AGAIN}")),
    )
