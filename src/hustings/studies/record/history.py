"""The public record of races, from 1976 to the first election without returns."""

from typing import Any

import polars as pl

from hustings.sources.public import store
from hustings.sources.public.derived import derived
from hustings.sources.public.entry import Entry
from hustings.sources.publishers import downballot, jacobson, mactan, medsl
from hustings.studies.record.ballots import (
    BALLOT_ENTRIES,
    SITTING,
    ballots,
    listed_incumbents,
    members,
)
from hustings.studies.record.field import FIELD_ENTRIES, field
from hustings.tables.districts import president_party
from hustings.tables.races import SIDES, SIGN, STATE, conformed

_RACE = ("year", "district")
_MOVED = 0.01  # the same presidential vote, recounted on new lines, differs by more than rounding
_PAST_ENTRIES = (
    *BALLOT_ENTRIES,
    medsl.PRESIDENT,
    mactan.NATIONAL,
    mactan.PRESIDENTIAL,
    *downballot.ENTRIES,
)


def history_entries(year: int) -> list[Entry[Any]]:
    """The files that :func:`history` reads."""
    return [*_PAST_ENTRIES, *((*FIELD_ENTRIES, mactan.NEW_MAP) if year > medsl.LAST_YEAR else ())]


def history(year: int) -> pl.DataFrame:
    """The races of every year up to ``year`` that the public files cover."""
    paths = store.locate(history_entries(year))
    past = derived("races", paths[: len(_PAST_ENTRIES)], _past)
    if year <= medsl.LAST_YEAR:
        return past.filter(pl.col("year") <= year)
    return pl.concat([past, derived("races-next", paths, _next)])


def _past() -> pl.DataFrame:
    people = ballots()
    printed = people.filter(~pl.col("write_in"))
    parties = printed.group_by(_RACE).agg(
        certain=pl.when(pl.col("party").n_unique() == 1).then(pl.col("party").first())
    )
    races = (
        medsl.results(people)
        .join(parties, on=_RACE, how="left")
        .join(listed_incumbents().drop("incumbent"), on=_RACE, how="left")
        .with_columns(certain=pl.when(pl.col("dem_share").is_null()).then("certain"))
    )
    counts = pl.concat(map(store.load, downballot.ENTRIES))
    newer = store.load(mactan.PRESIDENTIAL)
    newer = pl.concat([newer, counts.select(newer.columns).join(newer, on="year", how="anti")])
    same_day = pl.col("year").replace_strict(medsl.national_president(), default=None)
    after = counts.select(*_RACE, lean_after=(pl.col("pres_share_after") - same_day).round(5))
    races = races.join(after, on=_RACE, how="left")
    # Jacobson's earlier vote is on the old lines when a map changes in a presidential year.
    stale = pl.col("redistricted") & (pl.col("year") % 4 == 0)
    older = jacobson.house().filter(pl.col("year") < newer["year"].min(), ~stale.fill_null(False))
    shares = pl.concat([older.select(newer.columns).unique(_RACE), newer])
    before = newer.with_columns(pl.col("year") + 2).filter(pl.col("year") % 4 == 0)
    races = races.join(shares, on=_RACE, how="left").join(
        before, on=_RACE, how="left", suffix="_before"
    )
    moved = (pl.col("pres_share") - pl.col("pres_share_before")).abs() > _MOVED
    census = (pl.col("year") % 10 == 2) & (pl.len().over("year", STATE) > 1)
    redrawn = (pl.col("redrawn") | moved | census).fill_null(False)
    return _with_people(races.with_columns(redrawn=redrawn), printed)


def _next() -> pl.DataFrame:
    seats = store.load(mactan.FIELD).drop("incumbent")
    assumed = f"map, incumbent and nominees as of {mactan.FIELD_DATE}"
    races = seats.join(store.load(mactan.NEW_MAP), on=_RACE).with_columns(assumed=pl.lit(assumed))
    return _with_people(races, field())


def _with_people(races: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    """Add what was known of the candidates before the vote, and the lean."""
    scores = members().select(
        pl.col("congress") + 1, "bioguide", incumbent_score="nokken_poole_dim1"
    )
    returning = pl.col("served")
    sitting = (
        people.filter("incumbent")
        .with_columns(congress=SITTING)
        .join(
            scores.with_columns(served=True).unique(["congress", "bioguide"], keep="last"),
            on=["congress", "bioguide"],
            how="left",
        )
        .filter(pl.col("party").n_unique().over(_RACE) == 1)
        .sort(pl.col("last_district").ne_missing(pl.col("district")), "name")
        .unique(_RACE, keep="first")
        .select(
            *(*_RACE, "last_district", "incumbent_score"),
            incumbent=pl.col("party").replace_strict(SIGN),
            freshman=returning.is_null(),
            incumbent_icpsr="icpsr",
        )
    )
    # Of a party's several candidates, only a member is known beforehand to be its main one.
    contest = (*_RACE, "party")
    main = people.filter(pl.col("incumbent") == pl.col("incumbent").any().over(contest))
    main = main.filter(pl.len().over(contest) == 1)
    for party, side in SIDES.items():
        names = main.filter(party=party).select(*_RACE, pl.col("name").alias(f"{side}_name"))
        races = races.join(names, on=_RACE, how="left")
    last_vote = (pl.col("year") - 1) // 4 * 4
    nation = last_vote.replace_strict(medsl.national_president(), default=None)
    presidents = {year: president_party(year) for year in races["year"].unique()}
    races = races.join(sitting, on=_RACE, how="left").with_columns(
        pl.col("incumbent").fill_null(0),
        pl.col("freshman").fill_null(False),
        lean=(pl.col("pres_share") - nation).round(5),
        president=pl.col("year").replace_strict(presidents),
    )
    return conformed(races).sort(_RACE)
