"""``hustings data status``: how far each input of the default forecast reaches."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from hustings.core import clock
from hustings.core.calendar import election_day, federal_cycle
from hustings.core.offices import HOUSE, Office
from hustings.core.result import Result
from hustings.core.tables.polls import NATION
from hustings.data.cache.entry import Entry
from hustings.data.cache.store import Store, dated_copies, day_of
from hustings.data.publishers import downballot, fec_bulk, legislators, nyt, returns
from hustings.data.record.finances import finances
from hustings.data.record.polls import approval_rows, poll_rows
from hustings.data.record.race_table import which_election
from hustings.data.record.roster import roster
from hustings.data.record.sources import SOURCES
from hustings.errors import some
from hustings.forecasting.polls import known_polls
from hustings.output.figures import long_date

# A series of polls reaches as far as the middle one of its newest few, which is about a fortnight
# of national polls. One stray row cannot then make a dead feed look current.
_NEWEST_POLLS = 15


class _Reach(NamedTuple):
    input: str
    reaches: dt.date | None
    newest: dt.date | None
    rows: int
    source: str
    copy: str


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class DataStatus(Result):
    """``table`` has ``input, reaches, days_old, newest, rows, source, copy``.

    ``reaches`` is the date of the input's typical row: the median nominee's last report, or the
    median of the newest polls. ``copy`` says what this machine has of the ``source``.
    """

    def headline(self) -> list[str]:
        lacking = self.table.filter(pl.col("reaches").is_null())["input"]
        polls = self.table.filter(pl.col("input").str.ends_with("polls")).drop_nulls("reaches")
        inputs = self.table.height
        lines = [f"The forecast has {inputs - len(lacking)} of its {inputs} inputs."]
        if len(lacking):
            lines.append(f"It runs without {some(lacking, 6)}.")
        if polls.height:
            stalest = polls.sort("days_old", maintain_order=True).row(-1, named=True)
            lines.append(f"Its {stalest['input']} are {stalest['days_old']:,} days old.")
        return lines

    def remarks(self) -> list[str]:
        return ["Each input is dated by its typical row, and not by its newest."]


def data_status(year: int | None = None, *, office: str = "house") -> DataStatus:
    """How far each input of the default forecast reaches, after fetching today's live files.

    Args:
        year: The election; by default the next one.
        office: house, senate, governor, president, congress for both chambers, or federal.

    Examples:
        >>> import hustings
        >>> hustings.data_status(2024).table.columns[:3]
        ['input', 'reaches', 'days_old']
    """
    store = Store()
    year, offices = which_election(office, year)
    day = min(clock.today(), election_day(year))
    polls = known_polls(poll_rows(store, year, offices=offices), day).table
    rows, notes = [], []
    for one in offices:
        own = [
            *_record(store, one, year, day),
            _race_polls(store, one, year, polls),
            *_money(store, one, year, day),
        ]
        if len(offices) > 1:
            own = [row._replace(input=f"{one.name}: {row.input}") for row in own]
        rows += own
        earlier = [each for each in returns.at_hand(store, year, one) if each < year]
        notes += returns.unofficial_notes(earlier, one)
    rows += _national_polls(store, year, day, polls)
    schema = {"input": pl.String, "reaches": pl.Date, "newest": pl.Date, "rows": pl.Int64}
    schema |= {"source": pl.String, "copy": pl.String}
    table = pl.DataFrame(rows, schema, orient="row")
    age = (day - pl.col("reaches")).dt.total_days().alias("days_old")
    names = " and ".join(one.name for one in offices)
    return store.credited(
        DataStatus(
            title=f"Inputs of the {names} forecast of {year}, on {long_date(day)}",
            table=table.select("input", "reaches", age, pl.exclude("input", "reaches")),
            settings={"year": year, "as_of": str(day)},
            notes=tuple(notes),
        )
    )


def _record(store: Store, office: Office, year: int, day: dt.date) -> Iterator[_Reach]:
    sources = returns.at_hand(store, year, office)
    if earlier := [one for one in sources if one < year and office.has_election(one)]:
        last, source = max(earlier), sources[max(earlier)]
        counted = store.load(source.entry).filter(year=last)
        races = counted["seat" if "seat" in counted.columns else "district"].n_unique()
        name = "unofficial results" if source.unofficial else "results"
        yield _reach(store, name, source.entry, [election_day(last)] * races)
    if office == HOUSE and (maps := [one for one in downballot.MAPS if one <= year]):
        entry = downballot.MAPS[max(maps)]
        lines = store.optional_table(entry)
        districts = 0 if lines is None else lines.height
        yield _reach(store, "map", entry, [election_day(max(maps))] * districts)
    if office.in_congress and year > returns.last_counted(office):
        elected = office.previous_election(year)
        members, path = (
            roster(store, elected, day, office),
            store.optional(legislators.ROSTER, by=day),
        )
        days = [day_of(path)] * members.height if members is not None and path else []
        yield _reach(
            store, f"roster of the {office.name} elected in {elected}", legislators.ROSTER, days
        )


def _race_polls(store: Store, office: Office, year: int, polls: pl.DataFrame) -> _Reach:
    ours = polls.filter(office=office.key, year=year)
    if office == HOUSE:
        return _series(store, "district polls", nyt.CURRENT, ours)
    sources = SOURCES[office.key]
    feed, *_ = sources.poll_feed or reversed(list(sources.poll_cycles))
    return _series(store, "state polls", feed, ours)


def _national_polls(store: Store, year: int, day: dt.date, polls: pl.DataFrame) -> list[_Reach]:
    generic = polls.filter(district=NATION, year=federal_cycle(year))
    approval = approval_rows(store, year).filter(pl.col("published") <= day)
    return [
        _series(store, "generic-ballot polls", nyt.CURRENT, generic),
        _series(store, "approval polls", nyt.APPROVAL, approval),
    ]


def _series(store: Store, name: str, entry: Entry[Any], polls: pl.DataFrame) -> _Reach:
    newest = polls["end"].sort().tail(_NEWEST_POLLS).to_list()
    return _reach(store, name, entry, newest)._replace(rows=polls.height)


def _money(store: Store, office: Office, year: int, day: dt.date) -> Iterator[_Reach]:
    if office.fec_letter is None:
        return
    reported: list[dt.date] = []
    if year >= fec_bulk.FIRST_TOTALS:
        reported = finances(store, year, day, office=office)["through"].drop_nulls().to_list()
    yield _reach(store, "nominees' money", fec_bulk.totals_entry(year), reported)


def _reach(store: Store, name: str, entry: Entry[Any], days: list[dt.date]) -> _Reach:
    days = sorted(days)
    typical, newest = (days[(len(days) - 1) // 2], days[-1]) if days else (None, None)
    return _Reach(name, typical, newest, len(days), entry.name, _copy(store, entry))


def _copy(store: Store, entry: Entry[Any]) -> str:
    path = store.optional(entry)
    if path is None:
        return "none"
    if path in dated_copies(entry):
        return f"downloaded {day_of(path)}"
    return "saved copy" if entry.live else "fixed edition"
