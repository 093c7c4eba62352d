"""The table of a year's races, to read or to edit."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from hustings.core import clock
from hustings.core.notes import Note
from hustings.core.offices import OFFICES, joint_name
from hustings.core.result import Result, detail
from hustings.core.tables.events import SHOWN, counted, unused_events
from hustings.core.tables.races import STATEWIDE, Races
from hustings.data.cache.store import Store
from hustings.data.publishers import fec_bulk
from hustings.data.record.finances import finances
from hustings.data.record.legislature import legislative_election, load_legislatures
from hustings.data.record.nominees import nominees, unlinked
from hustings.data.record.race_table import read_election, unofficial_notes, which_election
from hustings.files.elections.events import EVENTS
from hustings.files.elections.race_columns import RACES, RESULTS
from hustings.files.mends import mends
from hustings.files.reading.own import Source, accounted, source_list
from hustings.files.typed import Day, day

_PREVIEW_ROWS = 15


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class RaceTable(Result):
    """One election's races, in the layout that ``races=`` reads back.

    ``details`` has ``seats`` (each party's after each election), ``history`` (every race),
    ``mends`` (errors put right in publishers' files), and where they apply ``nominees`` (ids and
    money), ``not_up`` (who holds the other seats) and ``events`` (what each of a user's changed).
    """

    not_up: pl.DataFrame | None = detail(optional=True)

    def headline(self) -> list[str]:
        offices = self.table["office"].unique(maintain_order=True)
        if len(offices) == 1:
            return _summary(self.table, self.not_up)
        lines = []
        for office in offices:
            not_up = None if self.not_up is None else self.not_up.filter(office=office)
            summary = " ".join(_summary(self.table.filter(office=office), not_up))
            lines.append(f"{OFFICES[office].name if office in OFFICES else office}: {summary}")
        return lines

    def preview(self) -> pl.DataFrame:
        """The most evenly divided districts."""
        closest = self.table.sort(pl.col("lean").abs(), nulls_last=True, maintain_order=True)
        shown = closest.select(
            "office", "district", "lean", "incumbent", "dem_name", "rep_name", "dem_share", "winner"
        )
        if shown["office"].n_unique() == 1:
            shown = shown.drop("office")
        filled = (column for column in shown.columns if shown[column].count())
        return shown.head(_PREVIEW_ROWS).select(filled)


@accounted
def races(
    year: int | None = None,
    *,
    office: str = "house",
    term: int | None = None,
    races: Source | None = None,
    results: Source | None = None,
    events: Source | None = None,
    returns: Source | Sequence[Source] | None = None,
    as_of: Day | None = None,
    overrides: Source | None = None,
) -> RaceTable:
    """The races of one election. For a future one, ``assumed`` says what was filled in.

    Args:
        year: An election from 1976, or from 1996 for governors; by default the next one.
        office: house, senate, governor, president, congress (both chambers), federal (those and
            the president), several joined by commas, or the name of your own chamber.
        term: The years in a term of your own chamber; by default what its history shows.
        races: An edited table, or your own chamber's history, to check and see completed.
        results: Results of an election newer than the public returns.
        events: What you know, as a dated list (district, event, party, name, date): who retires,
            who runs, a special election, a new lean, or your own adjustment in points.
        returns: A legislature's returns, with a row for each candidate (year, district, name,
            party, votes). Name the chamber with office. There may be several files.
        as_of: Give the races and the nominees' money as they were known on this day; by default
            today.
        overrides: A table of ``name, id`` that sets candidates' FEC ids.

    Examples:
        >>> import hustings
        >>> hustings.races(2018).table.filter(district="AK-01").select("incumbent", "winner").row(0)
        (-1, 'R')
    """
    store = Store()
    own = None if races is None else RACES.table(races)
    counts = None if results is None else RESULTS.table(results)
    news = None if events is None else EVENTS.table(events)
    when = clock.today() if as_of is None else day("as_of", as_of)
    if returns is not None and source_list(returns):
        chambers = list(load_legislatures(office, returns, term, own).values())
        year, offices = legislative_election(chambers, year, as_of)
        tables = [chamber.races(store, year, when, counts, news, offices) for chamber in chambers]
    else:
        year, offices = which_election(office, year, as_of=as_of, races=own, term=term)
        elections = (
            read_election(year, one, races=own, results=counts, events=news, among=offices)
            for one in offices
        )
        tables = [election.races(store, when) for election in elections]
    history = pl.concat(known.table for known in tables)
    if not any(one.statewide for one in offices):
        history = history.drop(*STATEWIDE, "decided")
    details = {"seats": pl.concat(map(_seats, tables)), "history": history, "mends": mends()}
    left_out = [known.dropped for known in tables]
    if logs := [known.events for known in tables if known.events is not None]:
        details["events"] = counted(logs).select(SHOWN)
        left_out.append(unused_events(logs))
    filing = [known for known in tables if known.public and known.office.fec_letter]
    if filing:
        people = [_nominees(store, known, year, when, overrides) for known in filing]
        left_out += map(unlinked, people)
        details["nominees"] = pl.concat(people).with_columns(pl.col("fec_ids").list.join(" "))
    not_up = pl.concat(
        known.not_up(year).with_columns(office=pl.lit(known.office.key)) for known in tables
    )
    names = joint_name(offices) if len(offices) > 2 else " and ".join(one.name for one in offices)
    result = RaceTable(
        title=f"{names} races of {year}",
        table=history.filter(year=year),
        not_up=not_up if not_up.height else None,
        details=details,
        settings={"year": year, "as_of": str(when)},
        dropped=pl.concat(left_out),
        notes=(*unofficial_notes(history), *_notes(tables)),
    )
    return store.credited(result)


def _summary(races: pl.DataFrame, not_up: pl.DataFrame | None) -> list[str]:
    """A sentence each on one office's incumbents, its winners and its seats that are not up."""
    incumbent, winner = races["incumbent"], races["winner"]
    lines = [
        f"{races.height} races: {(incumbent == 1).sum()} with a Democratic incumbent, "
        f"{(incumbent == -1).sum()} with a Republican one, and "
        f"{races['certain'].count()} with only one party on the ballot."
    ]
    if winner.count():
        won = f"Democrats won {(winner == 'D').sum()}, Republicans {(winner == 'R').sum()}"
        lines.append(f"{won} (unofficial)." if races["unofficial"].any() else f"{won}.")
    if not_up is not None and not_up.height:
        dem, rep = ((not_up["party"] == party).sum() for party in "DR")
        lines.append(
            f"Of the {not_up.height} seats that are not up, Democrats hold {dem} and "
            f"Republicans {rep}."
        )
    return lines


def _notes(tables: list[Races]) -> list[Note]:
    """Each table's notes, which name its office if there are several."""
    if len(tables) == 1:
        return list(tables[0].notes)
    return [note.about(known.office.name) for known in tables for note in known.notes]


def _nominees(
    store: Store, known: Races, year: int, when: dt.date, overrides: Source | None
) -> pl.DataFrame:
    people = nominees(store, [year], as_of=when, overrides=overrides, races=known)
    if year < fec_bulk.FIRST_TOTALS:
        return people
    money = finances(store, year, when, nominees=people, office=known.office)
    return people.hstack(money.select("receipts", "spent", "cash", "through"))


def _seats(known: Races) -> pl.DataFrame:
    """Each party's seats after each election that has results: those won and those not up."""
    won = (
        known.table.drop_nulls("winner")
        .group_by("year", maintain_order=True)
        .agg(
            dem_seats=(pl.col("winner") == "D").sum(),
            rep_seats=(pl.col("winner") == "R").sum(),
            unofficial=pl.col("unofficial").any(),
        )
    )
    held = pl.DataFrame(
        [known.held(year) for year in won["year"]],
        {"dem": pl.UInt32, "rep": pl.UInt32},
        orient="row",
    )
    return won.with_columns(
        pl.col("dem_seats") + held["dem"],
        pl.col("rep_seats") + held["rep"],
        office=pl.lit(known.office.key),
    )
