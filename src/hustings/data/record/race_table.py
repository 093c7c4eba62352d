"""The table of races that a model sees: the public record, with a user's files laid over it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral

import polars as pl

from hustings.core import clock
from hustings.core.calendar import sitting_house
from hustings.core.names import likeness
from hustings.core.offices import HOUSE, OFFICES, SENATE, Office, offices_named, own_office
from hustings.core.result import dropped
from hustings.core.tables.races import AFTER, SIDES, Races, conformed
from hustings.data.cache.store import Store
from hustings.data.publishers import returns
from hustings.data.record.calendar import election_year
from hustings.data.record.chambers import own_chamber
from hustings.data.record.edits import added_specials, filled, laid_over, with_persons
from hustings.data.record.history import history
from hustings.data.record.next_races import next_races
from hustings.data.record.roster import roster
from hustings.data.record.statewide import history as statewide_history
from hustings.data.record.statewide import next_races as statewide
from hustings.errors import InputError, some
from hustings.files.elections.race_files import YEARS, has_history, read_races, read_results
from hustings.files.reading.own import Source
from hustings.files.typed import Day

LAST_YEAR = 2040

_HOLDER = ("incumbent", "dem_name", "rep_name", "dem_person", "rep_person", "independent")
_MOST_ASSUMPTIONS = 6  # in a note


def check_year(year: int, office: Office = HOUSE) -> None:
    """Refuse a year in which the office has no election in the table."""
    first, last = YEARS if office.is_own else (min(returns.by_year(office)), LAST_YEAR)
    if isinstance(year, Integral) and first <= year <= last and office.has_election(year):
        return
    kind = "a year" if office.interval == 1 else "an even year"
    if office.is_own and office.interval > 1:
        kind = f"one of the chamber's election years, such as {office.held_in},"
    raise InputError(f"year must be {kind} from {first} to {last}; got {year!r}.")


def which_election(
    office: str,
    year: int | None = None,
    *,
    as_of: Day | None = None,
    races: Source | None = None,
    term: int | None = None,
) -> tuple[int, tuple[Office, ...]]:
    """The checked year and the offices that a job's options mean.

    A user's own chamber is inferred from ``races``, and its election is by default their last.
    """
    asked = offices_named(office) or (own_office(office),)
    first = asked[0]
    own = None
    if races is not None and len(asked) == 1:
        own = read_races(races, year, first)
        last = year or max(own["year"])
        if has_history(own, last):
            found, _ = own_chamber(own.filter(pl.col("year") <= last), last, first, term)
            year = last if found.is_own else election_year(year, as_of, found)
            check_year(year, found)
            return year, (found,)
    _check_public(first, term)
    year = election_year(year, as_of, first)
    check_year(year, first)
    return year, asked


def stands_alone(
    races: Source | None, year: int, office: Office = HOUSE, among: Sequence[Office] = ()
) -> bool:
    """Whether a races file has earlier elections with results, and so needs no public data."""
    return races is not None and has_history(read_races(races, year, office, among), year)


def race_table(
    store: Store,
    year: int,
    *,
    office: Office | str = HOUSE,
    term: int | None = None,
    races: Source | None = None,
    results: Source | None = None,
    as_of: dt.date | None = None,
    among: Sequence[Office] = (),
) -> Races:
    """Every race up to ``year``. Elections past the public files carry the last one forward.

    Args:
        year: The last election wanted.
        office: A public office or its name, or the name of a user's own chamber.
        term: The years in a term of a user's own chamber, in place of what its history shows.
        races: Its rows replace that year's; a column that it lacks keeps its public values.
            If it also has earlier years with results, no public data is used at all.
        results: Results for elections before ``year``, in MIT's layout or by district.
        as_of: The day on which to see who holds each seat; by default today. An earlier race that
            was decided after it has no result.
        among: All the offices that ``races`` and ``results`` serve, if there are several.
    """
    office = _one_office(office)
    own = None if races is None else read_races(races, year, office, among)
    alone = own is not None and has_history(own, year)
    if own is not None and alone:
        term = term or (office.term if office.is_own and office.seats else None)
        office, rows = own_chamber(own.filter(pl.col("year") <= year), year, office, term)
        rows = filled(rows, has_last_district="last_district" in own.columns)
    else:
        _check_public(office, term)
    check_year(year, office)
    previous = office.previous_election(year)
    newer = None if results is None else read_results(results, previous, office, among)
    left_out = [
        dropped("election", later, f"its rows cannot inform a forecast of {year}")
        for later in (_years_after(own, year), _years_after(newer, previous))
    ]
    if alone:
        table = _as_known(rows, year, as_of)
        for _, counted in _by_year(newer, previous):
            table = with_results(table, counted)
        known = Races(table, False, dropped=pl.concat(left_out), office=office)
        return replace(
            known, notes=(*_notes(table.filter(year=year)), *_unknown_seats(known, year))
        )
    record = _Record(store, office, year, as_of, own, newer)
    table, omitted = record.table()
    left_out.append(dropped("race", omitted["district"], "it is not in your table"))
    notes = _notes(table.filter(year=year))
    holders = record.events(table).select("seat", "day", "party") if office.statewide else None
    known = Races(table, True, omitted, pl.concat(left_out), notes, office, holders)
    return (
        replace(known, notes=(*notes, *_unknown_seats(known, year))) if office.statewide else known
    )


def unofficial_notes(races: pl.DataFrame) -> list[str]:
    """A sentence on each election in ``races`` that has results which are not certified."""
    counted = races.filter("unofficial").with_columns(pl.col("office").fill_null(HOUSE.key))
    return [
        note
        for office in OFFICES.values()
        for note in returns.unofficial_notes(
            counted.filter(office=office.key)["year"].to_list(), office
        )
    ]


@dataclass(frozen=True, eq=False)
class _Record:
    """A public office's races up to ``year``, under a user's ``own`` and ``newer`` results."""

    store: Store
    office: Office
    year: int
    as_of: dt.date | None
    own: pl.DataFrame | None
    newer: pl.DataFrame | None

    def table(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The races, and the last public ones that the user left out.

        Each election is completed in turn, since it says who holds the seats at the next.
        """
        office, year = self.office, self.year
        recorded = (
            statewide_history.history(self.store, office, year)
            if office.statewide
            else history(self.store, year)
        )
        due = statewide.scheduled(office, recorded, year) if office.statewide else None
        table = _as_known(recorded.filter(pl.col("year") <= year), year, self.as_of)
        edits = dict(_by_year(self.own, year))
        counts = dict(_by_year(self.newer, office.previous_election(year)))
        omitted = table.clear()
        for step in office.elections(table["year"][0], year):
            if due is not None and step in due["year"]:
                table = self._with_races(table, due.filter(year=step))
            elif due is None and step > table["year"][-1]:
                table = pl.concat([table, self._next_house(table, counts)])
            if step in edits:
                table, omitted = self._edited(table, edits[step])
            if step in counts:
                table = self._counted(table, counts[step])
        return table, omitted

    def events(self, table: pl.DataFrame) -> pl.DataFrame:
        """Each change of a statewide seat's holder that was known on the day."""
        day = min(self.as_of or clock.today(), self.office.election_day(self.year))
        elected = sitting_house(day)
        running = elected >= returns.last_counted(SENATE)
        sitting = roster(self.store, elected, day, self.office) if running else None
        return statewide.events_to(self.store, self.office, table, self.year, day, sitting)

    def _with_races(self, table: pl.DataFrame, due: pl.DataFrame) -> pl.DataFrame:
        following = statewide.next_races(self.store, self.office, due, table, self.events(table))
        special = pl.col("district") != pl.col("state")
        return pl.concat([table, following.with_columns(special=special)]).sort(
            "year", maintain_order=True
        )

    def _next_house(self, table: pl.DataFrame, counts: dict[int, pl.DataFrame]) -> pl.DataFrame:
        last = table["year"][-1]
        renamed = _named_winners(counts[last]) if last in counts else []
        return next_races(self.store, table.filter(year=last), self.as_of or clock.today(), renamed)

    def _edited(self, table: pl.DataFrame, own: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        year = own["year"][0]
        if self.office.statewide and (added := added_specials(own, table, self.office)).height:
            table = self._with_races(table, added)
            # A special election means that the holder on record has left.
            vacated = (pl.col("year") == year) & pl.col("district").is_in(
                added["district"].implode()
            )
            table = table.with_columns(pl.when(~vacated).then(name) for name in _HOLDER)
        public = table.filter(year=year)
        mine = laid_over(self.store, own, public, self.office)
        rest = public.join(mine, on="district", how="anti", maintain_order="left")
        table = pl.concat([table.filter(pl.col("year") != year), mine])
        return table.sort("year", maintain_order=True), conformed(rest.drop(*AFTER))

    def _counted(self, table: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
        counted, year = with_results(table, results), results["year"][0]
        if not self.office.statewide:
            return counted
        rows = with_persons(self.store, counted.filter(year=year), table.filter(year=year))
        return pl.concat([counted.filter(pl.col("year") != year), rows]).sort(
            "year", maintain_order=True
        )


def _one_office(office: Office | str) -> Office:
    if isinstance(office, Office):
        return office
    first, *others = offices_named(office) or (own_office(office),)
    if others:
        raise InputError(f"A table of races is of one office; {office!r} names several.")
    return first


def _check_public(office: Office, term: int | None) -> None:
    """Refuse options that only a user's own history can answer."""
    if office.is_own:
        raise InputError(
            f"There is no public record of {office.name!r}. Choose house, senate, governor or "
            "congress, or give --races with earlier years and their dem_share."
        )
    if term not in (None, office.term):
        raise InputError("term applies only to your own chamber: --races with earlier years.")


def _as_known(table: pl.DataFrame, year: int, as_of: dt.date | None) -> pl.DataFrame:
    """``table`` without the results of earlier races that were decided after ``as_of``."""
    if as_of is None:
        return table
    undecided = ((pl.col("year") < year) & (pl.col("decided") > as_of)).fill_null(False)
    outcome = (name for name in AFTER if name != "lean_after")
    return table.with_columns(pl.when(~undecided).then(name) for name in outcome)


def _years_after(frame: pl.DataFrame | None, last: int) -> list[int]:
    return [] if frame is None else sorted(year for year in set(frame["year"]) if year > last)


def _by_year(frame: pl.DataFrame | None, last: int) -> list[tuple[int, pl.DataFrame]]:
    if frame is None:
        return []
    return [(year, frame.filter(year=year)) for year in sorted(set(frame["year"])) if year <= last]


def _named_winners(results: pl.DataFrame) -> list[str]:
    name = pl.when(winner="D").then("dem_name").when(winner="R").then("rep_name")
    return conformed(results).filter(name.is_not_null())["district"].to_list()


def _unknown_seats(races: Races, year: int) -> list[str]:
    """A note on the seats that are not up, if nobody knows who last won them."""
    unknown = races.undecided(year)["seat"]
    if unknown.is_empty():
        return []
    counted = (
        "A forecast counts each by its chance in that race."
        if races.public and races.office is SENATE
        else "Each counts for the party that held it before, if that is known."
    )
    return [
        f"{len(unknown)} seats that are not up have no result for their last race ({some(unknown)})"
        f". {counted} Add --results."
    ]


def with_results(table: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """``table`` with one year's ``results`` filled in."""
    year = results["year"][0]
    races = table.filter(year=year)
    if unknown := sorted(set(results["district"]) - set(races["district"])):
        raise InputError(
            f"The results for {year} name districts that were not on that year's map: "
            f"{some(unknown)}. Write districts like {some(races['district'].head(1)) or 'PA-07'}."
        )
    given = conformed(results).select("district", *AFTER, "dem_name", "rep_name")
    races = races.join(given, on="district", how="left", suffix="_new", maintain_order="left")
    names = (
        pl.when(pl.col("incumbent") == 1)
        .then(f"dem_{column}")
        .otherwise(f"rep_{column}")
        .alias(column)
        for column in ("name", "name_new")
    )
    left = [bool(a and b and not likeness(a, b, loose=True)) for a, b in races.select(names).rows()]
    counted, outcome = pl.col("winner_new").is_not_null(), AFTER.keys() - {"lean_after"}
    races = races.with_columns(
        *(pl.when(counted).then(f"{name}_new").otherwise(name).alias(name) for name in outcome),
        pl.coalesce("lean_after_new", "lean_after").alias("lean_after"),
        *(
            pl.coalesce(f"{side}_name_new", f"{side}_name").alias(f"{side}_name")
            for side in SIDES.values()
        ),
        *(
            pl.when(~pl.Series(left)).then(name)
            for name in ("incumbent", "incumbent_icpsr", "freshman", "appointed")
        ),
        certain=pl.when(pl.col("dem_share_new").is_null()).then("certain"),
    )
    return pl.concat([table.filter(pl.col("year") != year), filled(races)]).sort(
        "year", maintain_order=True
    )


def _notes(races: pl.DataFrame) -> tuple[str, ...]:
    parts = races["assumed"].drop_nulls().str.split("; ").explode().drop_nulls()
    counts = parts.to_frame().group_by("assumed", maintain_order=True).len()
    listed = "; ".join(
        f"{what} ({count} {'race' if count == 1 else 'races'})"
        for what, count in counts.head(_MOST_ASSUMPTIONS).iter_rows()
    )
    remedy = "To change that, edit the table from `hustings races` and pass it as --races."
    return (f"Assumed: {listed}. {remedy}",) if listed else ()
