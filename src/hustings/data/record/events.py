"""One election's races under a user's events, which change each race's candidates in turn."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from hustings.core.districts import SPECIAL_MARK
from hustings.core.names import likeness, parse
from hustings.core.slates import DISTRICT
from hustings.core.spelling import named_as
from hustings.core.tables.events import LOG
from hustings.core.tables.polls import NATION
from hustings.core.tables.races import COLUMNS, Races
from hustings.data.record.assumptions import still_assumed
from hustings.data.record.candidacies import (
    NO_INCUMBENT,
    PARTY_NAMES,
    Candidate,
    Race,
    Row,
    best_fit,
)
from hustings.errors import some
from hustings.files.elections import events as kinds
from hustings.files.elections.events import Event

_POINTS = 100  # in a whole share


def with_events(
    races: Races,
    year: int,
    events: Sequence[Event],
    as_of: dt.date,
    holders: pl.DataFrame | None = None,
    special: Callable[[str, str], Row] | None = None,
) -> Races:
    """``races`` under the ``events`` of ``year`` that were known on ``as_of``, with their log.

    Args:
        holders: ``seat, name`` each time that a seat changed hands, if some seats are not up.
        special: Gives the row of a special election from its name and seat, if the office has any.
    """
    election = _Field(races, year, holders, special)
    for event in events:
        if event.year not in (None, year):
            election.skip(event, f"it is of another election than {year}")
        elif event.date and event.date > as_of:
            election.skip(event, f"it is dated after {as_of}")
            if event.kind == kinds.SPECIAL:
                election.awaited.add(event.state)
        else:
            election.apply(event)
    turns = {event.row: turn for turn, event in enumerate(events)}
    log = pl.DataFrame([entry | {"turn": turns[entry["row"]]} for entry in election.log], LOG)
    touched = election.touched
    rows = [race.as_row() if name in touched else race.row for name, race in election.races.items()]
    others = races.table.filter(pl.col("year") != year)
    table = pl.concat([others, still_assumed(pl.DataFrame(rows, COLUMNS))])
    if races.holders is not None:
        day = min(as_of, races.office.election_day(year))
        seated = [(x, day, party, election.not_up.get(x)) for x, party in election.seated.items()]
        new = pl.DataFrame(seated, races.holders.schema, orient="row")
        races = replace(races, holders=pl.concat([races.holders, new]))
    notes = tuple(note for note in races.notes if note.facts.get("seat") not in election.told)
    return replace(races, table=table, events=log, notes=notes)


class _Field:
    """One office's races of a year, while events are applied to them."""

    def __init__(
        self,
        known: Races,
        year: int,
        holders: pl.DataFrame | None,
        special: Callable[[str, str], Row] | None,
    ) -> None:
        self.known, self.office, self.year, self.special = known, known.office, year, special
        rows = known.table.filter(year=year)
        self.races = {row["district"]: Race.of(row) for row in rows.iter_rows(named=True)}
        self.districts = dict(rows.select("district", DISTRICT.alias("whole")).iter_rows())
        names = {} if holders is None else dict(holders.select("seat", "name").iter_rows())
        self.not_up: dict[str, str | None] = {
            seat: names[seat] for seat in known.not_up(year)["seat"] if seat in names
        }
        self.seated: dict[str, str] = {}
        self.told: set[str] = set()  # the seats of whose holders the user has spoken
        self.awaited: set[str | None] = set()  # the states whose special elections are dated later
        self.log: list[Row] = []
        self.touched: set[str] = set()
        self.changes = {
            kinds.SPECIAL: self._special_day,
            kinds.SEATED: self._seat,
            kinds.RETIRES: self._retire,
            kinds.RUNS: self._run,
            kinds.NOMINATED: self._run,
            kinds.UNOPPOSED: _unopposed,
            kinds.LEAN: self._lean,
            kinds.ADJUSTMENT: _adjust,
        }

    def skip(self, event: Event, reason: str) -> None:
        self.log.append(_entry(event) | {"unused": reason})

    def apply(self, event: Event) -> None:
        entries = len(self.log)
        if event.office == self.office.key:
            self._apply_here(event)
        elif event.kind in (kinds.RUNS, kinds.NOMINATED):
            self._leave_others(event, None)
        if len(self.log) == entries:
            self.skip(event, "it is of another office, and opens no seat")

    def _apply_here(self, event: Event) -> None:
        races = self._named(event)
        if self.office.nationwide and (event.district == NATION or event.value is None):
            self._apply_everywhere(event)
        elif event.kind == kinds.SPECIAL and self.special:
            self._add_special(event, self.special)
        elif event.kind == kinds.SEATED and (seat := self._seat_not_up(event, only=not races)):
            self._seat_holder(event, seat)
        elif not races:
            self._no_race(event)
        else:
            for race in races:
                self._record(event, race, self.changes[event.kind])
            if event.kind in (kinds.RUNS, kinds.NOMINATED):
                self._leave_others(event, races[0])

    def _apply_everywhere(self, event: Event) -> None:
        """A national ticket is on every state's ballot, and has one entry in the log."""
        if event.kind not in (kinds.RETIRES, kinds.RUNS, kinds.NOMINATED, kinds.ADJUSTMENT):
            event.reject("event", f"does not apply to the whole race for {self.office.name}.")
        entries = len(self.log)
        for race in self.races.values():
            self._record(event, race, self.changes[event.kind])
        self.log[entries:] = [self.log[-1] | {"district": NATION}]

    def _record(self, event: Event, race: Race, change: Callable[[Event, Race], str]) -> None:
        last = self.office.election_day(race.row["previous_year"])
        if event.year is None and event.date and event.date <= last:
            event.reject(
                "date",
                f"is before the last election in {race.row['district']}, on {last}. Add a column "
                "'year' to say which election the row is about.",
            )
        before = race.as_row()
        self.touched.add(race.row["district"])
        changed = change(event, race)
        place = {"district": race.row["district"], "matters": race.as_row() != before}
        self.log.append(_entry(event) | place | {"changed": changed})

    def _named(self, event: Event) -> list[Race]:
        """The race that an event names; or each of a district's, if it elects several members."""
        names = pl.Series([*self.races, *self.districts.values()])
        [wanted] = named_as(pl.Series([event.district]), names)
        found = [x for name, x in self.races.items() if wanted in (name, self.districts.get(name))]
        of_a_person = event.value is None and event.kind not in (kinds.UNOPPOSED, kinds.SPECIAL)
        if len(found) < 2 or not of_a_person:
            return found
        theirs = [x for x in found if event.name and best_fit(x.candidates, event.name)]
        if len(theirs) != 1:
            seats = some(race.row["district"] for race in found)
            event.reject("district", f"has several seats. Name one of {seats}.")
        return theirs

    def _no_race(self, event: Event) -> None:
        if event.district in self.known.omitted["district"]:
            self.skip(event, "its race is not in your table of races")
        elif event.state in self.awaited and self.special:
            self.skip(event, "its special election is dated later")
        else:
            remedy = f"Write races like {next(iter(self.races))}"
            if self.special:
                remedy += f", name the office, or add a row with the event {kinds.SPECIAL}"
            problem = f"is no race for {self.office.name} in {self.year}."
            event.reject("district", f"{problem} {remedy}.")

    def _neighbours(self, event: Event) -> list[Race]:
        """The races in which someone of an event's name could be the same person."""
        if not (event.name and parse(event.name).given):  # a surname alone fits too many
            return []
        anywhere = event.state is None or self.office.is_own
        return [x for x in self.races.values() if anywhere or x.row["state"] == event.state]

    def _leave_others(self, event: Event, entered: Race | None) -> None:
        """Nobody runs in two races."""
        for race in self._neighbours(event):
            side = [each for each in race.candidates if event.party in (None, each.party)]
            if race is not entered and (leaving := best_fit(side, event.name or "")):
                self._record(event, race, partial(_leave, leaving))

    def _retire(self, event: Event, race: Race) -> str:
        side = [each for each in race.candidates if event.party in (None, each.party)]
        member = next((each for each in side if each.member), None)
        named = event.name and (
            best_fit(side, event.name) or best_fit(side, event.name, loose=True)
        )
        unnamed = member if member and not (event.name and member.name) else None
        if leaving := named or unnamed:
            return _leave(leaving, event, race)
        running = some(map(str, race.candidates)) or "nobody who is known"
        if event.name is None and race.holder and event.party not in (None, race.holder.party):
            event.reject("party", f"is not the party of {race.holder}. Name who leaves the race.")
        if event.name and best_fit(race.candidates, event.name):
            event.reject("party", f"is not the party of {event.name}. Correct it.")
        if race.row["holder_unknown"]:
            race.row["holder_unknown"] = False
            return "The seat is open."
        if event.name and not self._once_ran(event.name, race):
            problem = f"is not in the race in {race.row['district']}, which has {running}."
            event.reject("name", f"{problem} Correct the name or the district.")
        return f"Nothing: {event.name or 'its member'} is already out of the race."

    def _once_ran(self, name: str, race: Race) -> bool:
        """Whether someone held a race's seat, or was a candidate when it was last up."""
        place = (
            pl.col("state") == race.row["state"]
            if race.row["redrawn"]
            else pl.col("seat") == race.row["seat"]
        )
        last = self.known.table.filter(place, year=race.row["previous_year"])
        names = [*last["dem_name"], *last["rep_name"], race.holder and race.holder.name]
        return any(likeness(name, other, loose=True) for other in names if other)

    def _run(self, event: Event, race: Race) -> str:
        entrant = self._entrant(event, race)
        nominated = event.kind == kinds.NOMINATED
        others = [x for x in race.candidates if not x.is_same(entrant)]
        if nominated:
            others = [
                replace(x, nominated=False) if x.party == entrant.party else x for x in others
            ]
        stays = any(x.nominated for x in race.candidates if x.is_same(entrant))
        entrant = replace(entrant, nominated=nominated or stays)
        if entrant.member:
            entrant = replace(entrant, member=entrant.member | {"may_retire": False})
        holds_it = race.holder is not None and entrant.is_same(race.holder)
        race.candidates = [entrant, *others] if holds_it else [*others, entrant]
        if race.row["certain"] != entrant.party:
            race.row["certain"] = None
        leader, side = race.leader(entrant.party), PARTY_NAMES[entrant.party]
        if leader is None:
            return f"Several {side}s run, so none is taken for the nominee."
        if leader is not entrant:
            return f"Nothing: {leader} is still taken for the nominee."
        if holds_it:
            return f"{entrant.subject} runs again."
        return f"{entrant} is {'' if nominated else 'taken for '}the {side}."

    def _entrant(self, event: Event, race: Race) -> Candidate:
        """Who runs: someone in the race already, a member from any seat, or else a newcomer."""
        if event.name is None:
            if race.holder is None or event.party not in (None, race.holder.party):
                event.reject("name", "needs a name, unless it is the seat's member who runs.")
            return race.holder
        holders = (each.holder for each in (race, *self._neighbours(event)) if each.holder)
        known = [x for x in (*race.candidates, *holders) if event.party in (None, x.party)]
        if found := best_fit(known, event.name):
            return found
        if event.party is None:
            event.reject("party", f"needs the party of {event.name}: D or R.")
        if race.holder and race.holder.is_named(event.name):
            problem = f"is not the party of {race.holder}. For a change of party, add the event"
            event.reject("party", f"{problem} {kinds.SEATED}.")
        return Candidate(event.party, event.name)

    def _seat(self, event: Event, race: Race) -> str:
        """An appointee, a special election's winner, or the same member in another party."""
        if event.party is None:
            event.reject("party", "needs the party that now holds the seat: D or R.")
        before = race.holder
        if before and event.name and before.is_named(event.name):
            race.holder = replace(before, party=event.party, independent=False)
        else:
            new = {"freshman": True, "appointed": self.office.statewide}
            about = NO_INCUMBENT | new | {"may_retire": race.row["assumed"] is not None}
            race.holder = Candidate(event.party, event.name, member=about)
        gone = [each for each in (before, race.holder) if each]
        staying = [x for x in race.candidates if not any(x.is_same(each) for each in gone)]
        race.candidates = [race.holder, *staying]
        race.row["holder_unknown"] = False
        self.told.add(race.row["seat"])
        return f"{race.holder.subject} holds the seat as a {PARTY_NAMES[event.party]}."

    def _special_day(self, event: Event, race: Race) -> str:
        """A special election on a day of its own: the seat is its winner's, or else open."""
        if event.party and event.name and not (race.holder and race.holder.is_named(event.name)):
            return self._seat(event, race)
        if race.holder:
            race.candidates = [x for x in race.candidates if not x.is_same(race.holder)]
        return f"The seat is open until the event {kinds.SEATED} names the winner."

    def _lean(self, event: Event, race: Race) -> str:
        before, after = race.row["lean"], (event.value or 0) / _POINTS
        redrawn = not self.office.statewide  # so that its last result is judged on the old lines
        race.row |= {"lean": after, "redrawn": redrawn, "may_redraw": False}
        was = "" if before is None else f", where it was {_points(before)}"
        return f"The lean is {_points(after)}{was}."

    def _seats_not_up(self, event: Event) -> list[str]:
        """Those that an event could mean: by their name, their state, their holder or vacancy."""
        if event.district in self.not_up:
            return [event.district]
        seats = [seat for seat in self.not_up if seat.partition("-")[0] == event.state]
        holders = {seat: self.not_up[seat] for seat in seats}
        named = [
            seat for seat, x in holders.items() if x and event.name and likeness(x, event.name)
        ]
        return named or [seat for seat in seats if holders[seat] is None] or seats

    def _seat_not_up(self, event: Event, *, only: bool) -> str | None:
        """The seat meant, if the state has ``only`` such seats or the event names its holder."""
        seats = self._seats_not_up(event)
        if not only:
            named = (x for x in seats if event.name and likeness(self.not_up[x] or "", event.name))
            return next(named, None)
        if len(seats) > 1:
            event.reject("district", f"could be {' or '.join(seats)}. Write the seat.")
        return seats[0] if seats else None

    def _seat_holder(self, event: Event, seat: str) -> None:
        if event.party is None:
            event.reject("party", "needs the party that now holds the seat: D or R.")
        self.seated[seat], self.not_up[seat] = event.party, event.name
        self.told.add(seat)
        changed = f"The seat is not up, and counts for the {PARTY_NAMES[event.party]}s."
        self.log.append(_entry(event) | {"district": seat, "changed": changed, "matters": True})

    def _add_special(self, event: Event, special: Callable[[str, str], Row]) -> None:
        name = f"{event.state}{SPECIAL_MARK}"
        new = name not in self.races
        changed = "Nothing: the record has this special election already."
        if new:
            seat = self._seat_not_up(event, only=True)
            if seat is None:
                event.reject("district", f"has no seat that is not up in {self.year}. Remove it.")
            self.races[name] = Race.of(special(name, seat))
            self.told.add(seat)
            del self.not_up[seat]
            changed = f"{seat} is up in {self.year}, as an open seat."
        self.log.append(_entry(event) | {"district": name, "changed": changed, "matters": new})


def _unopposed(event: Event, race: Race) -> str:
    party = event.party or (race.holder.party if race.holder else None)
    if party is None:
        event.reject("party", "needs the party that is alone on the ballot: D or R.")
    race.row["certain"] = party
    race.candidates = [each for each in race.candidates if each.party == party]
    return f"Only a {PARTY_NAMES[party]} is on the ballot."


def _adjust(event: Event, race: Race) -> str:
    added = (event.value or 0) / _POINTS
    race.row["adjustment"] = (race.row["adjustment"] or 0) + added
    return f"The expected share moves by {_points(added)}."


def _leave(leaving: Candidate, event: Event, race: Race) -> str:
    race.candidates.remove(leaving)
    if race.row["certain"] == leaving.party and not race.leader(leaving.party):
        race.row["certain"] = None
    opened = leaving.member and not any(each.member for each in race.candidates)
    return f"{leaving.subject} leaves the {'seat open' if opened else 'race'}."


def _points(share: float) -> str:
    return f"{'D' if share >= 0 else 'R'}+{abs(_POINTS * share):.1f}"


def _entry(event: Event) -> Row:
    about = {name: getattr(event, name) for name in ("row", "party", "name", "date", "value")}
    return about | {"label": event.table.reading.row_label(event.row), "event": event.kind}
