"""The races of an election that has no returns yet, made from those of the one before."""

import datetime as dt

import polars as pl

from hustings.core.calendar import congress_elected_in, president_party
from hustings.core.names import likeness
from hustings.core.offices import HOUSE
from hustings.core.tables.races import SIDES, SIGN, conformed
from hustings.data.cache.store import Store
from hustings.data.record.ballots import ballots, members
from hustings.data.record.history import on_new_map
from hustings.data.record.roster import roster
from hustings.files.mends import mended

_SIGN_OF_PARTY = pl.col("party").replace_strict(SIGN, default=None, return_dtype=pl.Int64)


def next_races(
    store: Store, last: pl.DataFrame, as_of: dt.date, renamed: list[str]
) -> pl.DataFrame:
    """The next election, if whoever holds each seat runs again and both parties contest it.

    Args:
        last: The races of the election before, with whatever results are known.
        as_of: The last day whose roster counts.
        renamed: Districts whose winner a user has named, in place of the public returns.
    """
    elected = last["year"][0]
    following = HOUSE.following_election(elected)
    holders = _winners(store, last, renamed)
    if (sitting := roster(store, elected, as_of)) is not None:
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
    races = on_new_map(store, conformed(races))
    lines = f"the map and lean of {elected} hold"
    assumed = pl.concat_str(
        "assumed",
        pl.lit("both parties run"),
        pl.when(~pl.col("redrawn")).then(pl.lit(lines)),
        separator="; ",
        ignore_nulls=True,
    )
    return mended(races.with_columns(assumed=assumed), "record")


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
        .then(pl.lit(f"the {year} winner runs again"))
        .otherwise(pl.lit(f"with no {year} result, either party may hold the seat")),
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
        .then(pl.lit("a vacant seat stays open"))
        .otherwise(pl.lit("the sitting member runs again")),
    )
