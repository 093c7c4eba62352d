"""A statewide office's races: those that have returns, and then those that the calendar holds."""

import datetime as dt
from collections.abc import Callable
from pathlib import Path

import polars as pl

from hustings.core import count
from hustings.core.calendar import president_elected_before, president_party, sitting_house
from hustings.core.districts import SPECIAL_MARK, parse_statewide
from hustings.core.names import likeness
from hustings.core.notes import Note
from hustings.core.offices import Office
from hustings.core.tables.races import AFTER, SIDES, SIGN, conformed
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.publishers import mactan, medsl, returns
from hustings.data.publishers.voteview_history import ALL_MEMBERS
from hustings.data.record.assumptions import BOTH_RUN, EITHER_PARTY, RUNS_AGAIN, STAYS_OPEN, assumed
from hustings.data.record.calendar import Request
from hustings.data.record.statewide.candidates import (
    candidate_paths,
    candidates,
    edition,
    person_keys,
)
from hustings.data.record.statewide.holders import (
    APPOINTED,
    ELECTED,
    SWITCHED,
    VACATED,
    about_incumbent,
    as_events,
    at_limit,
    holders_before,
    recorded_events,
    term_of,
)
from hustings.data.record.statewide.vacancies import unelected, vacancy_notes, vacated
from hustings.errors import InputError, some
from hustings.files.mends import mended

_RACE = ("year", "district")
_PRESIDENT = (medsl.PRESIDENT, mactan.NATIONAL)

_DUE = {
    "year": pl.Int64,
    **dict.fromkeys(("district", "seat", "state"), pl.String),
    "election": pl.Date,
}
_ABOUT_HOLDER = ("incumbent", "dem_name", "rep_name", "dem_person", "rep_person", "independent")


def counted_races(request: Request) -> pl.DataFrame:
    """The :func:`history` of the request's office."""
    return history(request.store, request.office, request.year)


def history(store: Store, office: Office, year: int) -> pl.DataFrame:
    """The races of every certified election, and of later ones up to ``year``."""
    return _cached(store, "races", office, year, lambda: _build(store, office, year))


def _recorded_changes(store: Store, office: Office, year: int) -> pl.DataFrame:
    """Each change of holder in the same years, as ``holders.EVENTS``."""
    return _cached(
        store,
        "holders",
        office,
        year,
        lambda: recorded_events(store, office, candidates(store, year)),
    )


def paths(store: Store, office: Office, year: int) -> list[Path]:
    """The files that :func:`history` reads."""
    members = [ALL_MEMBERS] if office.in_congress else []
    return [*candidate_paths(store, year), *store.locate([*_PRESIDENT, *members])]


def _with_president(store: Store, races: pl.DataFrame) -> pl.DataFrame:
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
    return derived(f"{office.key}-{what}-{edition(store, year)}", paths(store, office, year), build)


def _build(store: Store, office: Office, year: int) -> pl.DataFrame:
    people = candidates(store, year).filter(~pl.col("off_cycle"), office=office.key)
    races = _results(people, office).sort("year", "district")
    races = races.with_columns(
        previous_year=pl.col("year")
        .shift()
        .over("seat")
        .fill_null(pl.col("year") - term_of(office))
    )
    holders = holders_before(races, _recorded_changes(store, office, year))
    races = races.hstack(holders.select("since", "wins", "won_in", holder="person"))
    races = _with_candidates(races, people)
    running = pl.col("incumbent") != 0
    races = races.with_columns(
        **about_incumbent(office, running), redrawn=False, holder_unknown=False
    )
    return mended(conformed(_with_president(store, races)), f"record-{office.key}").sort(_RACE)


def _results(people: pl.DataFrame, office: Office) -> pl.DataFrame:
    """Each race's place and outcome."""
    sides = pl.col("party").drop_nulls()
    places = people.group_by(_RACE).agg(
        pl.first("office", "seat", "state", "special", "election", "decided", "unofficial"),
        certain=pl.when(sides.n_unique() == 1).then(sides.first()),
        independent=pl.col("party").filter("independent").first(),
    )
    return places.join(count.results(people, office).drop("independent"), on=_RACE, how="left")


def _with_candidates(races: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    """Add ``incumbent`` and each side's name and person."""
    people = people.drop_nulls("party").join(races.select(*_RACE, "holder"), on=_RACE)
    people = people.with_columns(sitting=pl.col("person").eq_missing(pl.col("holder")))
    # Of a party's several candidates, only the holder is known beforehand to be its main one.
    main = people.filter(pl.col("sitting") | (pl.len().over(*_RACE, "party") == 1))
    for party, side in SIDES.items():
        about = (pl.col(column).alias(f"{side}_{column}") for column in ("name", "person"))
        races = races.join(main.filter(party=party).select(*_RACE, *about), on=_RACE, how="left")
    races = races.join(count.crowded_ballots(people, _RACE), on=_RACE, how="left")
    sitting = main.filter("sitting").select(*_RACE, incumbent=pl.col("party").replace_strict(SIGN))
    return races.join(sitting, on=_RACE, how="left").with_columns(pl.col("incumbent").fill_null(0))


def has_race(name: str, year: int) -> bool:
    """Whether a name is a state's. In any ``year``, any state may hold a special election."""
    return parse_statewide(name) is not None


def scheduled(request: Request, counted: pl.DataFrame) -> pl.DataFrame:
    """``year, district, seat, state, election`` of the regular races after those ``counted``."""
    office = request.office
    latest = counted.filter(~pl.col("special")).sort("year").unique("seat", keep="last")
    seats = latest.select("seat", "state", "year", term=term_of(office)).sort("seat")
    rows = [
        (year, state, seat, state, count.first_round_day(office, state, year))
        for seat, state, before, term in seats.iter_rows()
        for year in range(before + term, request.year + 1, term)
    ]
    return pl.DataFrame(rows, _DUE, orient="row")


def changes_of_holder(request: Request, table: pl.DataFrame) -> pl.DataFrame:
    """The winners in ``table``, and each other change of holder that was known on the day."""
    office = request.office
    day = min(request.day, office.election_day(request.year))
    recorded = _recorded_changes(request.store, office, request.year)
    other = recorded.filter(pl.col("won_in").is_null(), pl.col("day") <= day)
    events = pl.concat([other, _wins(table, recorded)]).sort("day", maintain_order=True)
    elected = sitting_house(day)
    sitting = request.roster(elected, day) if elected >= returns.last_counted(office) else None
    moves = candidates(request.store, request.year).filter(
        "won", pl.col("office") != office.key, pl.col("decided") < day
    )
    changes = [events, vacated(events, table, moves.select("person", "year", "decided"))]
    if sitting is not None:
        changes.append(_from_roster(sitting, table, events, day))
    return pl.concat(changes).sort("day", maintain_order=True)


def notes(request: Request, table: pl.DataFrame) -> list[Note]:
    """A note on each seat whose holder has left for another office."""
    earlier = table.filter(pl.col("year") < request.year)
    seats = unelected(changes_of_holder(request, earlier), earlier, request.office)
    # A seat that is regularly up needs no note: it is an open race.
    regular = table.filter(~pl.col("special"), year=request.year)
    return vacancy_notes(seats.join(regular, on="seat", how="anti"), request.year)


def next_races(
    request: Request, due: pl.DataFrame, table: pl.DataFrame, results: pl.DataFrame | None = None
) -> pl.DataFrame:
    """One year's races, if each holder runs again who may, and both parties contest them.

    To those ``due`` it adds the special elections that vacancies have caused.

    Args:
        due: That year's rows of :func:`scheduled`.
        table: The earlier races, with whatever results are known.
        results: The user's. They are not needed here, as ``table`` names their winners.
    """
    office, events = request.office, changes_of_holder(request, table)
    year = due["year"][0]
    earlier = table.filter(pl.col("year") < year)
    up = pl.concat(frame.filter(year=year).select("seat") for frame in (due, table))
    specials = unelected(events, earlier, office).filter(special=year).join(up, "seat", "anti")
    specials = specials.unique("state", keep="first", maintain_order=True).with_columns(
        year=year, district=pl.col("state") + SPECIAL_MARK, election=office.election_day(year)
    )
    due = pl.concat([due, specials.select(due.columns)], how="vertical_relaxed")
    last = earlier.group_by("seat").agg(previous_year=pl.max("year"), last_day=pl.max("election"))
    races = due.join(last, on="seat", how="left", maintain_order="left")
    races = races.hstack(holders_before(races, events))
    unknown = pl.col("day") < pl.col("last_day")
    sign = pl.col("party").replace_strict(SIGN, default=0, return_dtype=pl.Int64)
    vacant = pl.col("how").eq_missing(VACATED)
    running = ~unknown & ~vacant & ~at_limit(office) & (sign != 0)
    about_holder = (
        pl.when(unknown)
        .then(pl.format(f"with no {{}} result, {EITHER_PARTY}", "previous_year"))
        .when(running)
        .then(pl.lit(f"the seat's holder {RUNS_AGAIN}"))
        .when(vacant)
        .then(pl.lit(STAYS_OPEN))
        .when(at_limit(office))
        .then(pl.lit("a term limit leaves the seat open"))
    )
    old_lean = None if president_party(year) else "the last known lean holds"
    races = races.with_columns(
        *(
            pl.when(running, party=party).then(column).alias(f"{side}_{column}")
            for party, side in SIDES.items()
            for column in ("name", "person")
        ),
        **about_incumbent(office, running),
        incumbent=pl.when(running).then(sign).otherwise(0),
        independent=pl.when(running, pl.col("independent")).then("party"),
        holder_unknown=unknown,
        office=pl.lit(office.key),
        special=pl.col("district") != pl.col("state"),
        redrawn=False,
        may_retire=running,
        assumed=assumed(about_holder, pl.lit(BOTH_RUN), pl.lit(old_lean, pl.String)),
    )
    races = mended(conformed(_with_president(request.store, races)), f"record-{office.key}")
    return conformed(races.drop(*AFTER)).sort("district")


def with_specials(request: Request, table: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """``table`` with the special elections that only one year of a user's ``own`` races has."""
    due = _added_specials(own, table, request.office)
    if due.is_empty():
        return table
    # A special election means that the holder on record has left.
    nobody = (pl.lit(None, table.schema[name]).alias(name) for name in _ABOUT_HOLDER)
    added = next_races(request, due, table).with_columns(nobody)
    added = added.join(due, on="seat", how="semi", maintain_order="left")
    return pl.concat([table, added]).sort("year", maintain_order=True)


def with_persons(store: Store, rows: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    """One year's ``rows``, in which a name that is not as it was ``before`` has its own person."""
    year = rows["year"][0]
    known = candidates(store, year).filter(pl.col("party").is_not_null() | pl.col("won"))
    old = rows.select("district").join(before, on="district", how="left", maintain_order="left")
    for side in SIDES.values():
        name, person = f"{side}_name", f"{side}_person"
        renamed = rows[name].ne_missing(old[name])
        unchanged = rows[person].eq_missing(old[person]) | rows[person].is_null()
        if (renamed & unchanged).any():
            found = person_keys(rows.select("state", "year", name=name), known)
            rows = rows.with_columns(
                found.zip_with(renamed & unchanged, rows[person]).alias(person)
            )
    return rows


def _added_specials(own: pl.DataFrame, table: pl.DataFrame, office: Office) -> pl.DataFrame:
    year = own["year"][0]
    up = table.filter(year=year)
    rows = []
    new = conformed(own).join(up, on="district", how="anti", maintain_order="left")
    for district, seat in new.select("district", "seat").iter_rows():
        race = parse_statewide(district)
        if race is None or not race.special:
            continue
        free = set(table.filter(state=race.state)["seat"]) - set(up["seat"])
        if seat is None and len(free) == 1:
            [seat] = free
        if seat not in free:
            choice = f"Give its seat, one of {some(sorted(free))}." if free else "Remove the row."
            raise InputError(f"The record has no race {district} in {year}. {choice}")
        rows.append((year, district, seat, race.state, office.election_day(year)))
    return pl.DataFrame(rows, _DUE, orient="row")


def _wins(table: pl.DataFrame, recorded: pl.DataFrame) -> pl.DataFrame:
    """The table may be a user's, and does not name a winner who was one of a party's several."""
    wins = table.drop_nulls("winner").select(
        "seat",
        *(
            pl.when(winner="D").then(f"dem_{name}").when(winner="R").then(f"rep_{name}").alias(name)
            for name in ("name", "person")
        ),
        party="winner",
        independent=pl.col("independent").eq_missing(pl.col("winner")),
        day=pl.coalesce("decided", "election"),
        how=pl.lit(ELECTED),
        won_in="year",
    )
    wins = wins.join(recorded, on=["seat", "won_in", "party"], how="left", maintain_order="left")
    named = (pl.coalesce(name, f"{name}_right") for name in ("name", "person"))
    return as_events(wins.with_columns(named))


def _from_roster(
    sitting: pl.DataFrame, table: pl.DataFrame, events: pl.DataFrame, as_of: dt.date
) -> pl.DataFrame:
    """An event for each senator whom the record does not have in their seat, or in their party."""
    past = table.filter(pl.col("election") < as_of)
    seats = past.group_by("seat").agg(pl.first("state"), pl.max("year"), pl.max("election"))
    last = events.filter(pl.col("day") <= as_of).unique("seat", keep="last")
    rows = sitting.join(seats, on="seat").join(last, on="seat", suffix="_before")
    pairs = rows.select("name", "name_before").iter_rows()
    stayed = pl.Series([one is not None and likeness(name, one) > 0 for name, one in pairs])
    uncounted = pl.col("day") < pl.col("election")
    unnamed = pl.col("name_before").is_null()
    major = pl.col("party").is_in(list(SIGN))
    switched = major & (pl.col("party") != pl.col("party_before"))
    known = events.join(seats.select("seat", "state"), on="seat")
    rows = rows.with_columns(
        person=pl.when(stayed).then("person").otherwise(person_keys(rows, known)),
        # An independent counts with the side that they were elected for.
        party=pl.when(major | ~stayed).then("party").otherwise("party_before"),
        independent=~major,
        how=pl.when(uncounted | unnamed)
        .then(pl.lit(ELECTED))
        .when(stayed)
        .then(pl.lit(SWITCHED))
        .otherwise(pl.lit(APPOINTED)),
        won_in=pl.when(uncounted | unnamed).then("year"),
        day=as_of,
        changed=uncounted | switched | ~stayed,
    )
    return as_events(rows.filter("changed")).sort("seat")
