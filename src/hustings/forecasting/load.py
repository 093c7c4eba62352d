"""Loading: from the public record and a user's tables to all that the full model is given."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from hustings.core.calendar import election_day, federal_cycle
from hustings.core.offices import (
    GOVERNOR,
    HOUSE,
    PRESIDENT,
    SENATE,
    Office,
    offices_named,
    tie_breakers,
)
from hustings.core.tables.races import NO_CENSUS, SIDES, Races
from hustings.data.cache.store import Store
from hustings.data.money.filings import cycle_totals
from hustings.data.publishers import fec_bulk, fec_reports, returns
from hustings.data.record.demographics import published_by
from hustings.data.record.finances import accounts
from hustings.data.record.nominees import contenders, has_ballot, on_ballot
from hustings.data.record.polls import approval_rows
from hustings.data.record.race_table import race_table, unofficial_notes
from hustings.data.record.sources import SOURCES
from hustings.files.elections.race_files import read_results
from hustings.files.reading.table import Table
from hustings.forecasting.full.election import (
    ElectionData,
    OfficeData,
    history_of,
    years_learnt_from,
)
from hustings.forecasting.full.legislature import LEGISLATURE, with_slates
from hustings.forecasting.full.money import Fundraising, period_ends
from hustings.forecasting.full.offices import DISTRICTS, GOVERNORS, SENATORS
from hustings.forecasting.full.presidency import ELECTORS
from hustings.forecasting.full.specification import Specification

_LATE = 5  # from the report of 30 June, receipts rank candidates much as their final totals do
_GRACE = dt.timedelta(days=5)  # after a report's deadline


@dataclass(frozen=True)
class OfficeRecord:
    """All that it takes to forecast an office. Any of ``RECORDS`` can be joined.

    Attributes:
        office: Its calendar, its seats and its rule for control.
        specification: Its model.
        races: Gives its races up to a year as they were known on a day, with a user's tables.
            It is called as ``race_table`` is.
        related: Another office, whose races count towards its candidates' records.
        has_census: Whether the census describes its districts.
    """

    office: Office
    specification: Specification
    races: Callable[..., Races] = race_table
    related: Office | None = None
    has_census: bool = False


RECORDS = {
    record.office.key: record
    for record in (
        OfficeRecord(HOUSE, DISTRICTS, has_census=True),
        OfficeRecord(SENATE, SENATORS, related=GOVERNOR),
        OfficeRecord(GOVERNOR, GOVERNORS, related=SENATE),
        OfficeRecord(PRESIDENT, ELECTORS, has_census=True),
    )
}


def recorded_offices(text: str) -> tuple[Office, ...]:
    """The offices that ``text`` names, with commas between; none unless each has a record."""
    keys: list[str] = []
    for name in text.lower().replace("+", ",").split(","):
        keys += [office.key for office in offices_named(name)] or [name.strip()]
    if not set(keys) <= RECORDS.keys():
        return ()
    return tuple(record.office for key, record in RECORDS.items() if key in keys)


def record_of(office: Office) -> OfficeRecord:
    """A user's own chamber is modelled as a state's is or, outside the U.S., as the House is."""
    own = OfficeRecord(office, LEGISLATURE if office.follows_nation else DISTRICTS)
    return RECORDS.get(office.key, own)


def load_election(
    store: Store,
    year: int,
    tables: Sequence[Races],
    polls: pl.DataFrame,
    as_of: dt.date,
    results: Table | pl.DataFrame | None = None,
) -> ElectionData:
    """Gather what goes with each office's races.

    Args:
        tables: Each office's races up to ``year``.
        polls: Raw rows of their polls and of the generic ballot.
        as_of: The day whose members and census figures are used.
        results: A user's results of elections newer than the public returns.
    """
    data = _election(store, year, tables, polls, as_of)
    among = [races.office for races in tables]

    def with_undecided(office: OfficeData) -> OfficeData:
        races = office.races
        previous = races.office.previous_election(year)
        dated = None if results is None else read_results(results, previous, races.office, among)
        known = None if dated is None or dated.is_empty() else dated
        earlier = []
        for before in _undecided_years(office, year):
            eve = races.office.election_day(before) - dt.timedelta(days=1)
            if races.public:
                table = record_of(races.office).races(
                    store, before, office=races.office, results=known, as_of=eve
                )
            else:
                table = replace(races, table=races.table.filter(pl.col("year") <= before))
            if office.specification.carried:  # its own holders may be unknown in turn
                earlier.append(load_election(store, before, [table], polls, eve, known))
            else:
                earlier.append(_election(store, before, [table], polls, eve))
        return replace(office, undecided=tuple(earlier))

    return replace(data, offices=tuple(map(with_undecided, data.offices)))


def _undecided_years(office: OfficeData, year: int) -> list[int]:
    """The earlier elections that must be forecast, since they say who runs or who sits."""
    races = office.races
    if not (races.public or races.office.follows_nation):
        return []
    if office.specification.carried and races.of(year)["holder_unknown"].any():
        return [races.office.previous_election(year)]
    return sorted(set(races.undecided(year)["year"])) if races.office.has_majority else []


def _election(
    store: Store, year: int, tables: Sequence[Races], polls: pl.DataFrame, as_of: dt.date
) -> ElectionData:
    first = tables[0]
    if not (first.public or first.office.follows_nation):
        return ElectionData(year, (_office(store, first, year, as_of),), first, polls)
    offices = tuple(_office(store, races, year, as_of) for races in tables)
    nation = first
    if offices[0].specification.nation is not None:
        nation = race_table(store, federal_cycle(year), as_of=as_of)
    unseen = [
        record_of(office).races(store, year, office=office, as_of=as_of)
        for office in tie_breakers([races.office for races in tables], year)
    ]
    return ElectionData(
        year,
        offices,
        nation,
        polls,
        approval_rows(store, federal_cycle(year)),
        tuple(_office(store, races, year, as_of) for races in unseen),
    )


def _office(store: Store, races: Races, year: int, as_of: dt.date) -> OfficeData:
    record = record_of(races.office)
    specification = record.specification
    if races.table["seats"].count():
        specification = with_slates(specification)
    notes = (*unofficial_notes(races.before(year)), *races.notes)
    if not races.public:
        return OfficeData(races, specification, _presidential(store, races, as_of), notes=notes)
    office = OfficeData(
        races,
        specification,
        census=published_by(store, as_of) if record.has_census else NO_CENSUS,
        fundraising=_fundraising(store, races, year, record.specification),
        notes=notes,
        final_field=year <= returns.last_counted() and not races.of(year)["assumed"].count(),
    )
    other, before = record.related, races.office.previous_election(year)
    if other is None or before < SOURCES[other.key].first_year:
        return office
    then = other.elections(before - other.interval, before)[-1]
    return replace(office, related=race_table(store, then, office=other, as_of=as_of).table)


def _presidential(store: Store, races: Races, as_of: dt.date) -> pl.DataFrame:
    """The races for president that had been run by a day, if a user's chamber is in the U.S."""
    if not races.office.follows_nation:
        return races.table.clear()
    return race_table(store, PRESIDENT.last_election(as_of), office=PRESIDENT, as_of=as_of).table


def _fundraising(
    store: Store, races: Races, year: int, specification: Specification
) -> dict[int, Fundraising]:
    """Earlier years only teach what money is worth, so they are not read until this has some."""
    if races.office.fec_letter is None:
        return {}
    own = races.table.filter(year=year).select(f"{side}_receipts" for side in SIDES.values())
    if not (year in fec_reports.CYCLES or any(own.count().row(0)) or cycle_totals(store, year)):
        return {}
    years = [year]
    if specification.uses_money:
        years += years_learnt_from(history_of(races, year)[0], specification)
    return {each: _campaign(store, races, each) for each in years if each >= fec_bulk.FIRST_TOTALS}


def _campaign(store: Store, races: Races, year: int) -> Fundraising:
    if has_ballot(store, year, races.office, races):
        people = on_ballot(store, year, office=races.office)
    else:
        running = pl.concat([races.of(year), races.omitted.filter(year=year)])
        people = contenders(store, running, office=races.office)
    ends = pl.DataFrame({"through": period_ends(year)})
    deadlines = ends.select(fec_reports.deadline(pl.col("through"))).to_series()
    days = [min(deadline + _GRACE, election_day(year)) for deadline in deadlines]
    if year not in fec_reports.CYCLES:  # only the cycle's final totals are on record
        days[_LATE:] = [dt.date(year + 1, 3, 1)] * len(days[_LATE:])
    filed = accounts(store, people, year, races.office)
    return Fundraising(people.select("district", "party"), filed, days)
