"""The table of races that a model sees: the public record, with a user's files laid over it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral

import polars as pl

from hustings.core import clock
from hustings.core.names import likeness
from hustings.core.notes import ASSUMPTION, CHANGES, Note
from hustings.core.offices import HOUSE, OFFICES, Office, offices_named, own_office
from hustings.core.result import dropped
from hustings.core.spelling import named_as
from hustings.core.tables.races import AFTER, COLUMNS, SIDES, Races, conformed
from hustings.data.cache.store import Store
from hustings.data.publishers import returns
from hustings.data.record.assumptions import assumption_notes, still_assumed
from hustings.data.record.calendar import Request, election_year, primaries_end
from hustings.data.record.candidacies import Row
from hustings.data.record.chambers import is_own_chamber, office_meant, own_chamber, own_races
from hustings.data.record.edits import changed_results, filled, laid_over
from hustings.data.record.events import with_events
from hustings.data.record.roster import roster
from hustings.data.record.sources import SOURCES
from hustings.errors import InputError, some
from hustings.files.elections.events import Event, read_events
from hustings.files.elections.office_rows import OFFICE
from hustings.files.elections.race_columns import RACES, RESULTS
from hustings.files.elections.race_files import YEARS, has_history, read_races, read_results
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table
from hustings.files.typed import Day
from hustings.wording import option

LAST_YEAR = 2040

_OUTCOME = [name for name in AFTER if name != "lean_after"]


@dataclass(frozen=True, eq=False)
class Election:
    """One office's election, with the user's tables for it already read.

    Attributes:
        public: Whether the public record applies. If not, ``own`` is all that there is.
        own: The user's races up to ``year``.
        results: The user's results of earlier elections.
        dropped: The elections in those tables that are not used.
        events: The user's events, of any office.
    """

    year: int
    office: Office
    public: bool
    own: pl.DataFrame
    results: pl.DataFrame
    dropped: pl.DataFrame
    events: Sequence[Event] = ()

    def races(self, store: Store, as_of: dt.date | None = None) -> Races:
        """Every race up to this election. Those past the public files carry the last one forward.

        Args:
            as_of: The day on which to see who holds each seat; by default today. An earlier race
                that was decided after it has no result, and an election whose primaries were not
                over is carried forward as a future one is.
        """
        races = _public_races(self, store, as_of) if self.public else _own_races(self, as_of)
        notes = (
            *_how_read(self),
            *races.notes,
            *assumption_notes(races.of(self.year)),
            *_unknown_seats(races, self.year),
        )
        return replace(races, notes=notes, dropped=pl.concat([self.dropped, races.dropped]))


def which_election(
    office: str,
    year: int | None = None,
    *,
    as_of: Day | None = None,
    races: Source | Table | None = None,
    term: int | None = None,
) -> tuple[int, tuple[Office, ...]]:
    """The checked year and the offices that a job's options mean.

    By default the year is that of their next election, or the last year of a user's own chamber.
    """
    offices = offices_named(office) or (own_office(office),)
    if races is not None and len(offices) == 1:
        own = read_races(races, year, offices[0])
        last = year or max(own["year"])
        found, history = _whose(own, last, offices[0], term)
        if history is not None:
            year = last if found.is_own else election_year(year, as_of, found)
            check_year(year, found)
            return year, (found,)
        offices = (found,)
    year = election_year(year, as_of, max(offices, key=lambda each: each.interval))
    for each in offices:
        _check_public(each, term)
        check_year(year, each)
    return year, offices


def read_election(
    year: int,
    office: Office = HOUSE,
    *,
    term: int | None = None,
    races: Source | Table | None = None,
    results: Source | Table | None = None,
    events: Source | Table | None = None,
    among: Sequence[Office] = (),
    history: pl.DataFrame | None = None,
) -> Election:
    """Read a user's tables for one office, and decide whether the public record applies.

    Args:
        year: The last election wanted.
        office: A public office, or a user's own chamber.
        term: The years in a term of a user's own chamber, in place of what its history shows.
        races: Edits of a public office's races, or the history of a user's own chamber.
        results: Results for elections before ``year``, in MIT's layout or by district.
        events: A dated list of who retires, who runs and what else has changed.
        among: All the offices that these tables serve, if there are several.
        history: The races of a user's own chamber, if they come from its returns.
    """
    own = counts = pl.DataFrame(schema=COLUMNS)
    if races is not None:
        own = read_races(_naming_offices(RACES.table(races), among), year, office, among)
        if len(among) < 2:
            office, history = _whose(own, year, office, term)
    if history is None:
        _check_public(office, term)
    check_year(year, office)
    previous = office.previous_election(year)
    if results is not None:
        table = _naming_offices(RESULTS.table(results), among)
        counts = conformed(read_results(table, previous, office, among))
    first = YEARS[0] if history is not None else SOURCES[office.key].first_year
    late = f"its rows cannot inform a forecast of {year}"
    unused = [
        dropped("election", _years(own.filter(pl.col("year") > year)), late),
        dropped("election", _years(counts.filter(pl.col("year") > previous)), late),
    ]
    for frame in (own, counts):
        early = _years(frame.filter(pl.col("year") < first))
        unused.append(dropped("election", early, f"the public record starts in {first}"))
    return Election(
        year=year,
        office=office,
        public=history is None,
        own=own.filter(pl.col("year").is_between(first, year)) if history is None else history,
        results=counts.filter(pl.col("year").is_between(first, previous)),
        dropped=pl.concat(unused),
        events=() if events is None else read_events(events, among if len(among) > 1 else [office]),
    )


def race_table(
    store: Store,
    year: int,
    *,
    office: Office | str = HOUSE,
    term: int | None = None,
    races: Source | Table | None = None,
    results: Source | Table | None = None,
    events: Source | Table | None = None,
    as_of: dt.date | None = None,
    among: Sequence[Office] = (),
) -> Races:
    """:func:`read_election` and :meth:`Election.races`, for a job that needs only one day."""
    if isinstance(office, str):
        named = offices_named(office) or (own_office(office),)
        if len(named) > 1:
            raise InputError(f"A table of races is of one office; {office!r} names several.")
        office = named[0]
    election = read_election(
        year, office, term=term, races=races, results=results, events=events, among=among
    )
    return election.races(store, as_of)


def stands_alone(
    races: Source | Table | None, year: int, office: Office = HOUSE, among: Sequence[Office] = ()
) -> bool:
    """Whether a races file is the history of a user's own chamber, and so needs no public data."""
    if races is None or len(among) > 1:
        return False
    _, history = _whose(read_races(races, year, office), year, office, term=None)
    return history is not None


def check_year(year: int, office: Office = HOUSE) -> None:
    """Refuse a year in which the office has no election in the table."""
    first, last = YEARS if office.is_own else (SOURCES[office.key].first_year, LAST_YEAR)
    if isinstance(year, Integral) and first <= year <= last and office.has_election(year):
        return
    kind = "a year" if office.interval == 1 else "an even year"
    if office.is_own and office.interval > 1:
        kind = f"one of the chamber's election years, such as {office.held_in},"
    elif office.interval > HOUSE.interval:
        kind = f"one of its election years, such as {office.next_election(clock.today())},"
    raise InputError(f"year must be {kind} from {first} to {last}; got {year!r}.")


def unofficial_notes(races: pl.DataFrame) -> list[Note]:
    """A note on each election in ``races`` that has results which are not certified."""
    counted = races.filter("unofficial").with_columns(pl.col("office").fill_null(HOUSE.key))
    notes = []
    for office in OFFICES.values():
        notes += returns.unofficial_notes(_years(counted.filter(office=office.key)), office)
    return notes


def with_results(table: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """``table`` with one year's ``results`` filled in."""
    year = results["year"][0]
    races = table.filter(year=year)
    results = results.with_columns(named_as(results["district"], races["district"]))
    if unknown := sorted(set(results["district"]) - set(races["district"])):
        raise InputError(
            f"The results for {year} name districts that were not on that year's map: "
            f"{some(unknown)}. Write districts like {some(races['district'].head(1)) or 'PA-07'}."
        )
    given = conformed(results).select("district", *AFTER, "dem_name", "rep_name", "independent")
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
        *(pl.coalesce(f"{name}_new", name).alias(name) for name in ("lean_after", "independent")),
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


def _whose(
    own: pl.DataFrame, year: int, asked: Office, term: int | None
) -> tuple[Office, pl.DataFrame | None]:
    """The office of a user's races and, if it is a chamber of their own, its whole history."""
    if not has_history(own, year):
        return asked, None
    rows = own.filter(pl.col("year") <= year)
    meant = office_meant(rows, asked)
    if not is_own_chamber(rows, meant, term):
        return meant, None
    if asked.is_own and asked.seats:  # it was worked out before, perhaps from a term that was given
        term = term or asked.term
    office, history = own_chamber(rows, year, asked, term)
    return office, filled(history, has_last_district="last_district" in own.columns)


def _naming_offices(table: Table, offices: Sequence[Office]) -> Table:
    """A user's table. If several of its offices have a race named ``GA``, it must say whose."""
    if sum(office.statewide for office in offices) > 1:
        OFFICE.require(table)
    return table


def _check_public(office: Office, term: int | None) -> None:
    """Refuse options that only a user's own history can answer."""
    if office.is_own:
        raise InputError(
            f"There is no public record of {office.name!r}. Choose {', '.join(OFFICES)}, congress "
            f"or federal, or give its past elections with {option('returns')} or {option('races')}."
        )
    if term not in (None, office.term):
        raise InputError(
            f"{option('term')} applies only to your own chamber: {option('races')} with earlier "
            "years."
        )


def _own_races(election: Election, as_of: dt.date | None) -> Races:
    table = _as_known(election.own, election.year, as_of)
    for year in _years(election.results):
        table = with_results(table, election.results.filter(year=year))
    races = own_races(table, election.office, election.year, as_of)
    if not election.events:
        return races
    return with_events(races, election.year, election.events, as_of or clock.today())


def _public_races(election: Election, store: Store, as_of: dt.date | None) -> Races:
    """Each election is completed in turn, since it says who holds the seats at the next."""
    office, year, own = election.office, election.year, election.own
    sources = SOURCES[office.key]
    request = Request(
        store,
        office,
        year,
        day=as_of or clock.today(),
        roster=lambda elected, day: roster(store, elected, day, office),
    )
    counted = sources.counted_races(request)
    settled = _settled(election, counted, as_of)
    scheduled = sources.scheduled(request, settled)
    table = _as_known(settled.filter(pl.col("year") <= year), year, as_of)
    changed = changed_results(own.filter(pl.col("year") < year), counted)
    results = pl.concat([_as_known(changed, year, as_of).drop_nulls("winner"), election.results])
    results = results.unique(["year", "district"], keep="last", maintain_order=True)
    omitted = table.clear()
    for step in sorted({*scheduled["year"], *own["year"], *results["year"]}):
        if step in scheduled["year"]:
            following = sources.next_races(request, scheduled.filter(year=step), table, results)
            table = pl.concat([table, following]).sort("year", maintain_order=True)
        if step in own["year"]:
            table, omitted = _with_edits(request, table, own.filter(year=step))
        if step in results["year"]:
            rows = with_results(table.filter(year=step), results.filter(year=step))
            table = _with_year(request, table, rows)
    holders = sources.holders(request, table) if sources.holders else None
    left_out = dropped("race", omitted["district"], "it is not in your table")
    races = Races(
        table,
        omitted=omitted,
        dropped=left_out,
        notes=tuple(sources.notes(request, table)) if sources.notes else (),
        office=office,
        holders=None if holders is None else holders.select("seat", "day", "party", "name"),
    )
    return _with_events(request, races, election.events, holders) if election.events else races


def _with_events(
    request: Request, races: Races, events: Sequence[Event], holders: pl.DataFrame | None
) -> Races:
    """A public office's races under a user's events, which may add special elections."""
    year, with_specials = request.year, SOURCES[request.office.key].with_specials

    def special(district: str, seat: str) -> Row:
        assert with_specials
        wanted = pl.DataFrame({"year": year, "district": district, "seat": seat})
        table = filled(with_specials(request, races.table, wanted).filter(year=year, seat=seat))
        return still_assumed(table).row(0, named=True)

    changed = with_events(
        races, year, events, request.day, holders, special if with_specials else None
    )
    return replace(changed, table=_with_year(request, races.table, changed.table.filter(year=year)))


def _settled(election: Election, counted: pl.DataFrame, as_of: dt.date | None) -> pl.DataFrame:
    """The ``counted`` races of the elections whose fields were known on ``as_of``.

    The record's first term has no earlier winners to presume from, so its fields always count as
    known. So does a new map on which the user has written their own races.
    """
    office, year = election.office, election.year
    if as_of is None:
        return counted
    if not office.statewide:
        old, new = (
            set(counted.filter(year=each)["district"]) for each in (year - office.term, year)
        )
        if (new - old) & set(election.own.filter(year=year)["district"]):
            return counted
    first = SOURCES[office.key].first_year + office.term
    known = [each for each in _years(counted) if each < first or primaries_end(each) <= as_of]
    return counted.filter(pl.col("year").is_in(known))


def _with_edits(
    request: Request, table: pl.DataFrame, own: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """``table`` under one year of a user's rows, and the races that are thereby not forecast.

    An earlier election keeps all of its races, and each column that the user leaves empty.
    """
    sources, year = SOURCES[request.office.key], own["year"][0]
    if sources.with_specials:
        table = sources.with_specials(request, table, own)
    public = table.filter(year=year)
    rest = public.join(own, on="district", how="anti", maintain_order="left")
    if year == request.year:
        rows = laid_over(own, public, request.office)
        return _with_year(request, table, rows), conformed(rest.drop(*AFTER))
    said = [name for name in own.columns if name not in _OUTCOME and own[name].count()]
    rows = pl.concat([laid_over(own.select(said), public, request.office), rest])
    return _with_year(request, table, rows.sort("district")), table.clear()


def _with_year(request: Request, table: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """``table`` with ``rows`` in place of their year's races."""
    sources, year = SOURCES[request.office.key], rows["year"][0]
    if sources.with_persons:
        rows = sources.with_persons(request.store, rows, table.filter(year=year))
    return pl.concat([table.filter(pl.col("year") != year), rows]).sort("year", maintain_order=True)


def _as_known(table: pl.DataFrame, year: int, as_of: dt.date | None) -> pl.DataFrame:
    """``table`` without the results of earlier races that were decided after ``as_of``."""
    if as_of is None:
        return table
    undecided = ((pl.col("year") < year) & (pl.col("decided") > as_of)).fill_null(False)
    return table.with_columns(pl.when(~undecided).then(name) for name in _OUTCOME)


def _years(frame: pl.DataFrame) -> list[int]:
    return sorted(set(frame["year"]))


def _how_read(election: Election) -> list[Note]:
    """Whether a user's earlier rows are edits or stand alone, if they did not name a chamber."""
    office = election.office
    earlier = _years(election.own.filter(pl.col("year") < election.year))
    if office.is_own or not earlier:
        return []
    if not election.public:
        rows = election.own.select("district", "year").rows()
        strangers = {name for name, year in rows if not SOURCES[office.key].has_race(name, year)}
        text = "Your races stand alone, with no public data, since the {office} has no {races}."
        facts = {"office": office.name, "races": some(sorted(strangers), 3)}
        return [Note("races-stand-alone", ASSUMPTION, text, **facts)]
    text = "Your races of {years} are laid over the public {office} record."
    remedy = f"If they are a chamber of your own, give it a name with {option('office')}."
    facts = {"years": some(earlier), "office": office.name}
    return [Note("earlier-races-edited", ASSUMPTION, text, remedy, **facts)]


def _unknown_seats(races: Races, year: int) -> list[Note]:
    """A note on the seats that are not up, if nobody knows who last won them."""
    unknown = races.undecided(year)["seat"]
    if unknown.is_empty():
        return []
    text = "{count} seats that are not up have no result for their last race ({seats}). "
    if races.office.has_majority and (races.public or races.office.follows_nation):
        text += "A forecast counts each by its chance in that race."
    else:
        text += "Each counts for the party that held it before, if that is known."
    remedy = f"Add {option('returns' if races.office.follows_nation else 'results')}."
    return [Note("unknown-holders", CHANGES, text, remedy, count=len(unknown), seats=some(unknown))]
