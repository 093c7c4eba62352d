"""The public record of a statewide office's races, as far as there are returns."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from hustings.core.calendar import president_elected_before, president_party
from hustings.core.offices import Office
from hustings.core.tables.races import SIDES, SIGN, conformed
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.publishers import mactan, medsl
from hustings.data.publishers.voteview_history import ALL_MEMBERS
from hustings.data.record.calendar import Request
from hustings.data.record.statewide import candidates as record
from hustings.data.record.statewide.holders import (
    about_incumbent,
    holders_before,
    recorded_events,
    term_of,
)
from hustings.files.mends import mended

_RACE = ("year", "district")
_PRESIDENT = (medsl.PRESIDENT, mactan.NATIONAL)


def counted_races(request: Request) -> pl.DataFrame:
    """The :func:`history` of the request's office."""
    return history(request.store, request.office, request.year)


def history(store: Store, office: Office, year: int) -> pl.DataFrame:
    """The races of every certified election, and of later ones up to ``year``."""
    return _cached(store, "races", office, year, lambda: _build(store, office, year))


def events(store: Store, office: Office, year: int) -> pl.DataFrame:
    """Each change of holder in the same years, as ``holders.EVENTS``."""
    return _cached(
        store,
        "holders",
        office,
        year,
        lambda: recorded_events(store, office, record.candidates(store, year)),
    )


def paths(store: Store, office: Office, year: int) -> list[Path]:
    """The files that :func:`history` reads."""
    members = [ALL_MEMBERS] if office.in_congress else []
    return [*record.paths(store, year), *store.locate([*_PRESIDENT, *members])]


def with_president(store: Store, races: pl.DataFrame) -> pl.DataFrame:
    """Add ``president``, ``lean``, ``voters`` and ``lean_after``, by the latest votes."""
    votes = derived(
        "president-by-state", store.locate(_PRESIDENT), lambda: medsl.state_president(store)
    )
    last = president_elected_before(pl.col("year")).clip(upper_bound=max(votes["year"]))
    parties = {year: president_party(year) for year in races["year"].unique()}
    same_day = votes.select("year", "state", lean_after="lean")
    return (
        races.with_columns(
            last=last, president=pl.col("year").replace_strict(parties, return_dtype=pl.String)
        )
        .join(votes.rename({"year": "last"}), on=["last", "state"], how="left")
        .join(same_day, on=["year", "state"], how="left")
        .drop("last")
    )


def _cached(
    store: Store, what: str, office: Office, year: int, build: Callable[[], pl.DataFrame]
) -> pl.DataFrame:
    return derived(
        f"{office.key}-{what}-{record.edition(store, year)}", paths(store, office, year), build
    )


def _build(store: Store, office: Office, year: int) -> pl.DataFrame:
    people = record.candidates(store, year).filter(~pl.col("off_cycle"), office=office.key)
    races = _results(people).sort("year", "district")
    races = races.with_columns(
        previous_year=pl.col("year")
        .shift()
        .over("seat")
        .fill_null(pl.col("year") - term_of(office))
    )
    holders = holders_before(races, events(store, office, year))
    races = races.hstack(holders.select("since", "wins", "won_in", holder="person"))
    races = _with_candidates(races, people)
    running = pl.col("incumbent") != 0
    races = races.with_columns(
        **about_incumbent(office, running), redrawn=False, holder_unknown=False
    )
    return mended(conformed(with_president(store, races)), f"record-{office.key}").sort(_RACE)


def _results(people: pl.DataFrame) -> pl.DataFrame:
    """Each race's place and outcome. A party's candidates in the deciding round are summed."""
    party = pl.col("party")
    dem, rep = (pl.col("votes").filter("final", party=side).sum().replace(0, None) for side in "DR")
    # Where a third candidate beat one of the two sides, their votes measure nothing.
    two_way = party.filter("final").head(len(SIDES)).drop_nulls().n_unique() == len(SIDES)
    ranked = people.sort("votes", "name", descending=True, nulls_last=True)
    return ranked.group_by(_RACE).agg(
        pl.first("office", "seat", "state", "special", "election", "decided", "unofficial"),
        certain=pl.when(party.drop_nulls().n_unique() == 1).then(party.drop_nulls().first()),
        independent=party.filter("independent").first(),
        dem_votes=pl.when(two_way).then(dem),
        rep_votes=pl.when(two_way).then(rep),
        dem_share=pl.when(two_way).then(dem / (dem + rep)),
        winner=party.fill_null("I").filter("won").first(),
    )


def _with_candidates(races: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    """Add ``incumbent`` and each side's name and person."""
    people = people.drop_nulls("party").join(races.select(*_RACE, "holder"), on=_RACE)
    people = people.with_columns(sitting=pl.col("person").eq_missing(pl.col("holder")))
    # Of a party's several candidates, only the holder is known beforehand to be its main one.
    main = people.filter(pl.col("sitting") | (pl.len().over(*_RACE, "party") == 1))
    for party, side in SIDES.items():
        about = (pl.col(column).alias(f"{side}_{column}") for column in ("name", "person"))
        races = races.join(main.filter(party=party).select(*_RACE, *about), on=_RACE, how="left")
    sitting = main.filter("sitting").select(*_RACE, incumbent=pl.col("party").replace_strict(SIGN))
    return races.join(sitting, on=_RACE, how="left").with_columns(pl.col("incumbent").fill_null(0))
