"""The public record of races, from 1976 to the last election that has returns."""

import polars as pl

from hustings.core import count
from hustings.core.calendar import (
    CENSUS_YEARS,
    PRESIDENTIAL_TERM,
    president_elected_before,
    president_party,
)
from hustings.core.offices import HOUSE
from hustings.core.tables.races import SIDES, SIGN, STATE, conformed
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.publishers import downballot, jacobson, mactan, medsl, returns
from hustings.data.record.ballots import SITTING, ballot_paths, ballots, listed_incumbents, members
from hustings.files.mends import mended

_RACE = ("year", "district")
_MOVED = 0.01  # the same presidential vote, recounted on new lines, differs by more than rounding
_MOVED_AT_ALL = 1e-5  # where both counts are exact
_PRESIDENTIAL = pl.col("year") % PRESIDENTIAL_TERM == 0
_AFTER_CENSUS = pl.col("year") % CENSUS_YEARS == HOUSE.interval
_LEANS = (medsl.PRESIDENT, mactan.NATIONAL, mactan.PRESIDENTIAL, *downballot.SAME_DAY)


def history(store: Store, year: int) -> pl.DataFrame:
    """The races of every election up to ``year`` that has returns."""
    last = max(returns.at_hand(store, year))
    maps = [entry for each, entry in downballot.MAPS.items() if each <= last]
    paths = [
        *ballot_paths(store, year),
        *store.locate(_LEANS),
        *filter(None, map(store.optional, maps)),
    ]
    races = derived(f"races-{last}", paths, lambda: _build(store, last))
    return races.filter(pl.col("year") <= year)


def on_new_map(store: Store, races: pl.DataFrame) -> pl.DataFrame:
    """One election's races, whose ``lean`` is that of the last lines, on any new ones it has."""
    year = races["year"][0]
    shares = store.optional_table(downballot.MAPS[year]) if year in downballot.MAPS else None
    if shares is None:
        return races
    lean = pl.col("pres_share") - medsl.national_president(store)[president_elected_before(year)]
    return (
        shares.with_columns(new_lean=lean.round(5))
        .join(races, on=_RACE, how="left")
        .with_columns(
            redrawn=((pl.col("new_lean") - pl.col("lean")).abs() > _MOVED_AT_ALL).fill_null(True),
            lean="new_lean",
        )
        .select(races.columns)
        .sort("district")
    )


def _build(store: Store, last: int) -> pl.DataFrame:
    people = ballots(store, last)
    printed = people.filter(~pl.col("write_in"))
    party = pl.col("party")
    parties = printed.group_by(_RACE).agg(
        certain=pl.when(party.n_unique() == 1).then(party.first())
    )
    called = people.group_by(_RACE).agg(pl.col("unofficial").first())
    races = (
        count.results(people, HOUSE)
        .drop("independent")
        .join(called, on=_RACE, how="left")
        .join(parties, on=_RACE, how="left")
        .join(count.crowded_ballots(printed), on=_RACE, how="left")
        .join(listed_incumbents(store).drop("incumbent"), on=_RACE, how="left")
        .with_columns(certain=pl.when(pl.col("dem_share").is_null()).then("certain"))
    )
    races = _with_people(store, _with_presidential_votes(store, races), printed, last)
    # A later election keeps the last one's leans, but for the districts that have new lines.
    for year in races.filter(pl.col("year") > mactan.LAST_YEAR)["year"].unique().sort():
        before = races.filter(year=HOUSE.previous_election(year)).select(
            "district", lean=pl.coalesce("lean_after", "lean")
        )
        rows = races.filter(year=year).drop("lean").join(before, on="district", how="left")
        races = pl.concat(
            [races.filter(pl.col("year") != year), conformed(on_new_map(store, rows))]
        )
    return mended(races, "record").sort(_RACE)


def _with_presidential_votes(store: Store, races: pl.DataFrame) -> pl.DataFrame:
    """Add ``pres_share`` and ``lean_after``, and mark as ``redrawn`` where the share has moved."""
    counts = pl.concat(map(store.load, downballot.SAME_DAY))
    newer = store.load(mactan.PRESIDENTIAL)
    newer = pl.concat([newer, counts.select(newer.columns).join(newer, on="year", how="anti")])
    same_day = pl.col("year").replace_strict(medsl.national_president(store), default=None)
    after = counts.select(*_RACE, lean_after=(pl.col("pres_share_after") - same_day).round(5))
    races = races.join(after, on=_RACE, how="left")
    # Jacobson's earlier vote is on the old lines when a map changes in a presidential year.
    stale = pl.col("redistricted") & _PRESIDENTIAL
    older = jacobson.house(store).filter(
        pl.col("year") < newer["year"].min(), ~stale.fill_null(False)
    )
    shares = pl.concat([older.select(newer.columns).unique(_RACE), newer])
    before = newer.with_columns(pl.col("year") + HOUSE.term).filter(_PRESIDENTIAL)
    races = races.join(shares, on=_RACE, how="left").join(
        before, on=_RACE, how="left", suffix="_before"
    )
    moved = (pl.col("pres_share") - pl.col("pres_share_before")).abs() > _MOVED
    census = _AFTER_CENSUS & (pl.len().over("year", STATE) > 1)
    return races.with_columns(redrawn=(pl.col("redrawn") | moved | census).fill_null(False))


def _with_people(
    store: Store, races: pl.DataFrame, people: pl.DataFrame, last: int
) -> pl.DataFrame:
    """Add what was known of the candidates before the vote, and the lean."""
    scores = members(store, last).select(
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
    last_vote = president_elected_before(pl.col("year"))
    nation = last_vote.replace_strict(medsl.national_president(store), default=None)
    presidents = {year: president_party(year) for year in races["year"].unique()}
    races = races.join(sitting, on=_RACE, how="left").with_columns(
        pl.col("incumbent").fill_null(0),
        pl.col("freshman").fill_null(False),
        holder_unknown=False,
        lean=(pl.col("pres_share") - nation).round(5),
        president=pl.col("year").replace_strict(presidents, return_dtype=pl.String),
    )
    return conformed(races).sort(_RACE)
