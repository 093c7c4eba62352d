"""Any model, loaded once and then asked for its forecast on any day."""

import datetime as dt
import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, get_args

import polars as pl

from hustings.core import clock
from hustings.core.notes import ASSUMPTION, CHANGES, WEIGHTS, Note
from hustings.core.offices import HOUSE, Office, tie_breakers
from hustings.core.tables.events import unused_events
from hustings.core.tables.polls import NATION
from hustings.core.tables.races import Races
from hustings.data.cache.store import Store
from hustings.data.publishers import raters, returns
from hustings.data.record.calendar import as_of_day, election_year, primaries_end
from hustings.data.record.demographics import published_by
from hustings.data.record.legislature import Legislature, legislative_election, load_legislatures
from hustings.data.record.polls import own_poll_notes, poll_rows, unused_own_polls
from hustings.data.record.race_table import check_year, stands_alone, which_election
from hustings.data.record.roster import roster
from hustings.errors import InputError, check_choice, check_range, some
from hustings.files.elections.events import EVENTS
from hustings.files.elections.poll_columns import POLLS
from hustings.files.elections.race_columns import RACES, RESULTS
from hustings.files.elections.race_files import read_results
from hustings.files.elections.ratings import RATINGS, read_ratings
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table
from hustings.files.reading.unpack import sha256
from hustings.files.typed import Day
from hustings.forecasting.event_effects import with_effects
from hustings.forecasting.full.model import FullModel
from hustings.forecasting.incerti.models import incerti_model, incerti_polls_model
from hustings.forecasting.load import load_election, record_of, recorded_offices
from hustings.forecasting.load_incerti import has_predictors, load_incerti
from hustings.forecasting.ratings import PRIOR_WEIGHT, Ratings, gaps, learn_weight
from hustings.forecasting.results.forecast import Forecast, Model
from hustings.forecasting.staleness import stale
from hustings.numerics.threads import serial_blas
from hustings.output.figures import long_date
from hustings.wording import command, option

ModelName = Literal["full", "incerti", "incerti-polls"]
MODELS: tuple[str, ...] = get_args(ModelName)

FORTNIGHT = 14

OWN_TABLES = {
    "races": RACES,
    "polls": POLLS,
    "add_polls": POLLS,
    "results": RESULTS,
    "ratings": RATINGS,
    "events": EVENTS,
}
"""The schema of each table that a user may give, by its keyword."""
OWN_FILES = (*OWN_TABLES, "returns")

_RATED_ELECTIONS = 4  # of a rater's record
_RATERS = {"cook": "cook", "inside|rothenberg": "inside", "sabato|crystal": "sabato"}
_BACKTEST = Note(
    "backtest",
    ASSUMPTION,
    "This is a backtest: the election is past, and the model was built with hindsight.",
)


@dataclass(frozen=True, kw_only=True)
class Choices:
    """An office, a model and a user's own tables, as :func:`hustings.forecast` takes them."""

    office: str = HOUSE.key
    term: int | None = None
    model: str = "full"
    seed: int = 0
    step_days: int = FORTNIGHT
    use_fundamentals: bool = True
    races: Source | Table | None = None
    polls: Source | Table | None = None
    add_polls: Source | Table | None = None
    results: Source | Table | None = None
    ratings: Source | Table | None = None
    events: Source | Table | None = None
    returns: Source | Sequence[Source] | Mapping[str, Legislature] | None = None

    def __post_init__(self) -> None:
        check_choice("model", self.model, MODELS)
        check_range("seed", self.seed, 0)
        if self.events is not None and self.model != "full":
            raise InputError(f"Only the full model takes {option('events')}.")
        if self.returns in ((), []):
            object.__setattr__(self, "returns", None)
        usual = self.step_days == FORTNIGHT and self.use_fundamentals
        if self.model != "incerti-polls" and not usual:
            raise InputError("Only incerti-polls has steps, or runs without the fundamentals.")

    def files(self) -> dict[str, Source | Table]:
        """The tables that were given, by their keywords."""
        given = {name: getattr(self, name) for name in OWN_TABLES}
        return {name: source for name, source in given.items() if source is not None}

    @cached_property
    def tables(self) -> dict[str, Table]:
        """The same, each parsed once."""
        return {name: OWN_TABLES[name].table(source) for name, source in self.files().items()}

    @cached_property
    def legislatures(self) -> Mapping[str, Legislature]:
        """Each chamber that has returns, by its key."""
        if self.returns is None or isinstance(self.returns, Mapping):
            return self.returns or {}
        return load_legislatures(self.office, self.returns, self.term, self.tables.get("races"))

    def hashes(self) -> dict[str, str]:
        """The SHA-256 of each file, or of a frame or the returns written as CSV."""
        hashes = {}
        for name, source in self.files().items():
            if isinstance(source, str | os.PathLike) and Path(source).expanduser().is_file():
                hashes[name] = sha256(Path(source).expanduser())
            else:
                hashes[name] = _hash_of(self.tables[name].frame)
        if self.legislatures:
            hashes["returns"] = _hash_of(pl.concat(x.people for x in self.legislatures.values()))
        return hashes

    def election(
        self, year: int | None, as_of: Day | None = None
    ) -> tuple[int, tuple[Office, ...]]:
        """The checked year and the offices. By default it is the election next on ``as_of``."""
        if self.legislatures:
            return legislative_election(list(self.legislatures.values()), year, as_of)
        offices = recorded_offices(self.office)
        if len(offices) > 1 and self.term is None:
            year = election_year(year, as_of, max(offices, key=lambda each: each.interval))
            for office in offices:
                check_year(year, office)
            return year, offices
        races = self.tables.get("races")
        history = None if has_predictors(races) else races
        return which_election(self.office, year, as_of=as_of, races=history, term=self.term)

    def scored_election(self, year: int | None) -> tuple[int, tuple[Office, ...]]:
        """The same, where a legislature's election is by default its last with results."""
        counted = (chamber.last_counted for chamber in self.legislatures.values())
        return self.election(year or min(counted, default=None))

    def history_of(self, office: str) -> "Choices":
        """One of a user's chambers, without the tables that concern only the coming election."""
        chamber = self.legislatures.get(office)
        returns = None if chamber is None else {office: chamber}
        return replace(
            self, returns=returns, add_polls=None, results=None, ratings=None, events=None
        )

    def races_of(
        self,
        store: Store,
        year: int,
        office: Office,
        among: Sequence[Office],
        as_of: dt.date | None = None,
    ) -> Races:
        """One office's races as known on a day, with the user's tables laid over them.

        With no day, they are the races as they were finally run, and events do not count.
        """
        own = {name: self.tables.get(name) for name in ("races", "results")}
        own["events"] = self.tables.get("events") if as_of else None
        if chamber := self.legislatures.get(office.key):
            return chamber.races(store, year, as_of, own["results"], own["events"], among)
        races = record_of(office).races
        return races(store, year, office=office, term=self.term, as_of=as_of, among=among, **own)

    def for_scoring(self, year: int, offices: tuple[Office, ...]) -> "Choices":
        """With the tables parsed, and undated results taken as those of ``year`` itself."""
        tables: dict[str, Table | pl.DataFrame] = dict(self.tables)
        if "results" in tables:
            parts = [
                read_results(tables["results"], year, office, offices).with_columns(
                    office=pl.lit(office.key if len(offices) > 1 else None, pl.String)
                )
                for office in offices
            ]
            tables["results"] = pl.concat(parts, how="diagonal")
        return replace(self, returns=self.legislatures or None, **tables)  # type: ignore[arg-type]


class Forecaster:
    """Call it with an as-of day. Its forecasts record the files that they came from.

    Attributes:
        year: The election.
        offices: What is elected.
    """

    def __init__(
        self, store: Store, year: int | None, choices: Choices, as_of: Day | None = None
    ) -> None:
        """Without a ``year``, the election is the one that was next on ``as_of``, or is today."""
        self._choices, self._store, own = choices, store.part(), choices.tables
        if has_predictors(own.get("races")) and choices.model == "full":
            raise InputError(
                "The races table holds the nine predictors of the incerti models. Choose "
                f"{option('model', 'incerti')} or incerti-polls, or give a table like "
                f"{command('races')} writes."
            )
        self.year, self.offices = choices.election(year, as_of)
        if choices.model != "full" and self.offices != (HOUSE,):
            raise InputError("Incerti's models are of the House alone. Use the full model.")
        self._public = self._is_public(own.get("races"))
        self._in_nation = self._public or self.offices[0].follows_nation
        polled = [office for office in self.offices if not (self._public and office.is_own)]
        self._polls = poll_rows(
            self._store,
            self.year,
            own.get("polls"),
            own.get("add_polls"),
            public=self._in_nation,
            offices=polled,
            unseen=tie_breakers(polled, self.year) if self._public else (),
        )
        self._ratings = self._read_ratings(own["ratings"]) if "ratings" in own else None
        name = " or ".join(office.name for office in self.offices)
        self._notes = own_poll_notes(
            self._polls, self.year, name, "polls" in own, "add_polls" in own
        )
        self._unused = unused_own_polls(self._polls, self.year, choices.model)
        self._hashes = choices.hashes()
        self._models: dict[object, Model] = {}

    def day(self, as_of: Day | None) -> dt.date:
        """The day of the campaign that ``as_of`` means."""
        return as_of_day(self.year, as_of, self.offices[0])

    @serial_blas()
    def __call__(self, as_of: Day | None = None) -> Forecast:
        date = self.day(as_of)
        result = self._model_on(date)(date)
        if self._ratings is not None:
            result = self._ratings.applied_to(result, date)
        past = self._in_nation and self.offices[0].election_day(self.year) < clock.today()
        notes = [*self._notes, *_poll_notes(result, date, self.offices[0])]
        if past:
            notes.append(_BACKTEST)
        logs = [x.events for x in self.tables(date)] if "events" in self._choices.tables else []
        notes = sorted([*notes, *result.notes], key=lambda note: WEIGHTS.index(note.weight))
        result = replace(
            result,
            notes=tuple(dict.fromkeys(notes)),
            inputs=dict(sorted((self._hashes | self._store.hashes()).items())),
            dropped=pl.concat([unused_events(logs), self._unused, result.dropped]),
            asked_office=self._choices.office,
            term=self._choices.term,
            seed=self._choices.seed,
            title=f"{result.title}, as of {long_date(date)}{', a backtest' if past else ''}",
        )
        return self._store.credited(result)

    def explained(self, as_of: Day | None = None) -> Forecast:
        """The same, with what each of a user's events did. That takes further runs of the model."""
        result, own = self(as_of), self._choices.tables
        if "events" not in own:
            return result

        def under(rows: Sequence[int]) -> Forecast:
            events = own["events"].filter(own["events"].rows.is_in(rows)) if rows else None
            choices = replace(self._choices, events=events)
            return Forecaster(self._store, self.year, choices)(result.as_of)

        return with_effects(result, self.tables(result.as_of), under)

    def tables(self, as_of: dt.date | None = None) -> list[Races]:
        """Each office's races, with the user's laid over them."""
        return [
            self._choices.races_of(self._store, self.year, office, self.offices, as_of)
            for office in self.offices
        ]

    def _is_public(self, races: Table | None) -> bool:
        """Whether the public record applies, as it does unless a user brings a whole history."""
        if self._choices.legislatures:
            return False
        alone = has_predictors(races) or any(
            stands_alone(races, self.year, office, self.offices) for office in self.offices
        )
        if alone and len(self.offices) > 1:
            raise InputError("Races with their own earlier years are of one office. Choose it.")
        return not alone

    def _model_on(self, date: dt.date) -> Model:
        """The model is loaded again only for a day with another record, or other census figures."""
        if self._choices.model != "full":
            return self._incerti_on(date)
        tables = self.tables(date)
        key = [_fingerprint(races, self.year) for races in tables]
        modelled = (*self.offices, *tie_breakers(self.offices, self.year))
        if self._public and any(record_of(office).has_census for office in modelled):
            key.append((published_by(self._store, date).height,))
        if tuple(key) not in self._models:
            results = self._choices.tables.get("results")
            data = load_election(self._store, self.year, tables, self._polls, date, results)
            self._models[tuple(key)] = FullModel(data)
        return self._models[tuple(key)]

    def _incerti_on(self, date: dt.date) -> Model:
        chosen, members = self._choices, None
        if self._public and self.year > returns.last_counted():
            sitting = roster(self._store, HOUSE.previous_election(self.year), date)
            members = None if sitting is None else frozenset(sitting.rows())
        key = (members, date >= primaries_end(self.year))
        if key not in self._models:
            races, results = chosen.tables.get("races"), chosen.tables.get("results")
            data = load_incerti(
                self._store, self.year, self._polls, races=races, results=results, as_of=date
            )
            if chosen.model == "incerti":
                self._models[key] = incerti_model(data, seed=chosen.seed)
            else:
                self._models[key] = incerti_polls_model(
                    data,
                    seed=chosen.seed,
                    step_days=chosen.step_days,
                    use_fundamentals=chosen.use_fundamentals,
                )
        return self._models[key]

    def _read_ratings(self, table: Table) -> Ratings:
        """A rater is judged against forecasts from public data, which a user's chamber lacks."""
        if sum(office.statewide for office in self.offices) > 1:
            raise InputError(
                "A rating of a state could be of either statewide office. Forecast those apart."
            )
        own = read_ratings(table, self.year, self.offices)
        current = own.filter(year=self.year)
        if current.is_empty():
            years = some(own["year"].unique().sort())
            raise InputError(f"The ratings are for {years}, and none is for {self.year}.")
        weights = dict.fromkeys(current["rater"].unique().sort(), PRIOR_WEIGHT)
        on_its_eve = cache(self._on_its_eve)
        for rater in weights if self._public else ():
            record = own.filter(pl.col("year") < self.year, rater=rater).sort("date")
            record = record.unique(["year", "district"], keep="last", maintain_order=True)
            if record.is_empty():
                record = self._public_ratings(rater)
            if years_rated := record["year"].unique().sort().tail(_RATED_ELECTIONS).to_list():
                weights[rater] = learn_weight(gaps(record, pl.concat(map(on_its_eve, years_rated))))
        return Ratings(current, weights)

    def _public_ratings(self, rater: str) -> pl.DataFrame:
        """The earlier ratings of the rater whom the name means, or else those of all three."""
        found = (self._store.optional_table(entry) for entry in raters.ENTRIES)
        record = pl.concat(table for table in found if table is not None)
        keys = [office.key for office in self.offices]
        record = record.filter(pl.col("year") < self.year, pl.col("office").is_in(keys))
        meant = [name for words, name in _RATERS.items() if re.search(words, rater)]
        named = record.filter(pl.col("rater").is_in(meant))
        return named if named.height else record

    def _on_its_eve(self, year: int) -> pl.DataFrame:
        """An earlier election's forecast from public data, with each race's ``result``."""
        choices = Choices(office=self._choices.office, model=self._choices.model)
        forecaster = Forecaster(self._store, year, choices)
        record = pl.concat(races.table.filter(year=year) for races in forecaster.tables())
        results = record.select("year", "district", result="dem_share")
        forecast = forecaster().table.select("district", "dem_share", "sd")
        return forecast.join(results, on="district", maintain_order="left")


def _hash_of(frame: pl.DataFrame) -> str:
    return hashlib.sha256(frame.write_csv().encode()).hexdigest()


def _fingerprint(races: Races, year: int) -> tuple[object, ...]:
    """All of a table that can change during a campaign: who runs, who won, and who holds on."""
    return *races.of(year).rows(), races.table["winner"].count(), races.held(year)


def _poll_notes(result: Forecast, as_of: dt.date, office: Office) -> list[Note]:
    polls, of_races = result.polls, "state poll" if office.statewide else "district poll"
    if polls is None:
        return []
    text = "There is no {polls} to use."
    remedy = ""
    if office.nationwide:
        of_races = f"poll of the race for {office.name.lower()}"
        remedy = f"Give any that you have with {option('add_polls')}."
    if polls.is_empty():
        return [Note("no-polls", CHANGES, text, remedy, polls=f"generic-ballot poll or {of_races}")]
    notes = []
    national = pl.col("district") == NATION
    for what, rule in {"generic-ballot poll": national, of_races: ~national}.items():
        if newest := polls.filter(rule).select(pl.max("end")).item():
            notes += stale(what, newest, as_of)
        else:
            notes.append(Note("no-polls", CHANGES, text, remedy, polls=what))
    return notes
