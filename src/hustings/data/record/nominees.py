"""Each race's nominees for Congress, with their FEC, ICPSR and bioguide ids."""

import datetime as dt
from collections.abc import Iterable

import polars as pl

from hustings.core import clock
from hustings.core.names import with_readable_names
from hustings.core.offices import HOUSE, Office
from hustings.core.result import dropped
from hustings.core.tables.filings import money_as_of
from hustings.core.tables.races import SIDES, SIGN, Races
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.money.filings import filings
from hustings.data.publishers import fec_bulk, returns
from hustings.data.record.fec_ids import register, register_paths, with_fec_ids
from hustings.data.record.race_table import check_year, race_table
from hustings.data.record.sources import SOURCES, Nominees
from hustings.errors import InputError
from hustings.files.reading.own import Source

COLUMNS = (
    *("year", "district", "party", "name", "incumbent", "lead", "presumed", "won", "votes"),
    *("fec_id", "fec_ids", "committee", "bioguide", "icpsr"),
)


def nominees(
    store: Store,
    years: Iterable[int],
    *,
    as_of: dt.date | None = None,
    overrides: Source | None = None,
    races: Races | None = None,
    office: Office | None = None,
) -> pl.DataFrame:
    """Every Democrat and Republican on the general-election ballot, and their ids.

    Where a party had several, ``lead`` marks the one who did best. ``lead``, ``won``, ``votes``
    and a newcomer's ``bioguide`` and ``icpsr`` were not known before the election.

    An election without returns, or whose ``races`` are as they stood before the primaries, has
    ``presumed`` nominees: the members who are expected to run, those whom ``races`` names, and
    otherwise each party's best-funded filer.

    Args:
        years: Election years. FEC ids start in 1980.
        as_of: Presume nominees from the money reported by this day; by default today.
        overrides: A table of ``name, id`` and optionally ``year, district, party``, which gives a
            candidate's FEC id. A blank id means that they have none.
        races: The table whose names to presume from; by default the public one.
        office: The House or the Senate; by default that of ``races``, or else the House.
    """
    office = office or (races.office if races else HOUSE)
    parts = []
    for year in years:
        check_year(year, office)
        if has_ballot(store, year, office, races):
            parts.append(on_ballot(store, year, overrides, office))
        else:
            known = races or race_table(store, year, office=office, as_of=as_of)
            people = contenders(store, known.of(year), overrides, office)
            money = money_as_of(filings(store, people, year), as_of or clock.today())
            people = pl.concat([people, money.select("receipts")], how="horizontal")
            people = people.filter(pl.col("named") | pl.col("receipts").is_not_null())
            best = people.sort("receipts", "fec_id", descending=True, nulls_last=True)
            parts.append(best.unique(["district", "party"], keep="first").select(COLUMNS))
    return pl.concat(parts).sort("year", "district", "party", "name")


def has_ballot(store: Store, year: int, office: Office, races: Races | None = None) -> bool:
    """Whether an election's nominees are on record, and ``races`` do not presume them instead."""
    presumed = races is not None and races.of(year)["assumed"].count() > 0
    return not presumed and year in returns.at_hand(store, year, office)


def on_ballot(
    store: Store, year: int, overrides: Source | None = None, office: Office = HOUSE
) -> pl.DataFrame:
    """:func:`nominees` for one year that has returns."""

    source = _source(office)

    def build() -> pl.DataFrame:
        people = source.on_ballot(store, year).drop_nulls("name")
        people = people.sort(
            "won", "final", "votes", descending=True, nulls_last=True, maintain_order=True
        )
        people = people.with_columns(
            lead=pl.struct("district", "party").is_first_distinct(), presumed=False
        )
        if year < fec_bulk.FIRST_TOTALS:
            none = pl.lit(None, pl.String)
            people = people.with_columns(
                fec_id=none, fec_ids=pl.lit([], pl.List(pl.String)), committee=none
            )
        else:
            people = with_fec_ids(store, people, year, overrides, office)
        return people.select(COLUMNS).sort("district", "party", "name")

    paths = source.paths(store, year)
    if year >= fec_bulk.FIRST_TOTALS:
        paths += register_paths(store, year)
    return derived(f"nominees-{office.key}-{year}", paths, build) if overrides is None else build()


def contenders(
    store: Store, races: pl.DataFrame, overrides: Source | None = None, office: Office = HOUSE
) -> pl.DataFrame:
    """Who may yet be nominated in one year's races: those ``named``, or else all who filed."""
    year = races["year"][0]
    sides = pl.concat(
        races.filter(pl.col("certain").fill_null(party) == party).select(
            "year",
            "district",
            "state",
            party=pl.lit(party),
            name=f"{side}_name",
            incumbent=pl.col("incumbent") == SIGN[party],
            icpsr=pl.when(pl.col("incumbent") == SIGN[party]).then("incumbent_icpsr"),
        )
        for party, side in SIDES.items()
    )
    named = sides.drop_nulls("name").with_columns(won=False)
    named = _source(office).with_member_ids(store, named, year)
    # In a state with two Senate races, those who filed are taken to be in the regular one.
    filers = register(store, year, office).filter("challenger").rename({"id": "fec_id"})
    if office.statewide:
        main = races.sort("special").unique("state", keep="first").select("state", "district")
        filers = filers.drop("district").join(main, on="state", maintain_order="left")
    unnamed = sides.filter(pl.col("name").is_null(), ~pl.col("incumbent")).drop("name")
    others = unnamed.join(filers, on=["district", "party"], maintain_order="left_right")
    people = [
        with_fec_ids(store, named, year, overrides, office).with_columns(named=True),
        with_readable_names(others).with_columns(fec_ids=pl.concat_list("fec_id"), named=False),
    ]
    return (
        pl.concat(people, how="diagonal")
        .with_columns(
            lead=True, presumed=True, won=pl.lit(None, pl.Boolean), votes=pl.lit(None, pl.Int64)
        )
        .select(*COLUMNS, "named")
    )


def unlinked(people: pl.DataFrame) -> pl.DataFrame:
    """``kind, id, reason`` for the nominees who lack an id that they should have."""
    label = pl.format("{} {} {}", "year", "district", "name")
    gaps = {
        "no FEC id fits the name; a candidate who raises under $5,000 need not register": (
            pl.col("fec_id").is_null() & (pl.col("year") >= fec_bulk.FIRST_TOTALS)
        ),
        "won, but is not among Voteview's members": (
            pl.col("won") & pl.col("icpsr").is_null() & (pl.col("year") <= returns.last_certified())
        ),
    }
    return pl.concat(
        dropped("nominee", people.filter(gap).select(label).to_series(), reason)
        for reason, gap in gaps.items()
    )


def _source(office: Office) -> Nominees:
    source = None if office.is_own else SOURCES[office.key].nominees
    if source is None:
        raise InputError(f"Only candidates for Congress file with the FEC; got {office.name}.")
    return source
