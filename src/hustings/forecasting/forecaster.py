"""Any model, loaded once and then asked for its forecast on any day."""

import datetime as dt
import hashlib
import os
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import polars as pl

from hustings.core import clock
from hustings.core.offices import HOUSE, Office
from hustings.core.tables.polls import NATION
from hustings.core.tables.races import Races
from hustings.data.cache.store import Store
from hustings.data.publishers import returns
from hustings.data.record.calendar import as_of_day
from hustings.data.record.demographics import published_by
from hustings.data.record.polls import own_poll_notes, poll_rows, unused_own_polls
from hustings.data.record.race_table import race_table, stands_alone, which_election
from hustings.data.record.roster import roster
from hustings.errors import InputError
from hustings.files.elections.ratings import read_ratings
from hustings.files.reading.own import Source
from hustings.files.reading.table import read_table
from hustings.files.reading.unpack import sha256
from hustings.files.typed import Day
from hustings.forecasting.full.assembly import full_model
from hustings.forecasting.incerti import assembly as incerti
from hustings.forecasting.options import Choices
from hustings.forecasting.ratings.rated import Ratings
from hustings.forecasting.results.forecast import Forecast, Model
from hustings.forecasting.staleness import STALE, stale
from hustings.numerics.threads import serial_blas

_BACKTEST = "This is a backtest: the election is past, and the model was built with hindsight."


class Forecaster:
    """Call it with an as-of day. Its forecasts record the files that they came from.

    Attributes:
        year: The election.
        offices: What is elected: one office, or the House and then the Senate.
    """

    def __init__(
        self, store: Store, year: int | None, choices: Choices, as_of: Day | None = None
    ) -> None:
        """Without a ``year``, the election is the one that was next on ``as_of``, or is today."""
        self._choices, self._store = choices, store.part()
        own = {name: digest(source) for name, source in choices.files().items()}
        self.year, self.offices, self._public = _election(year, choices, as_of)
        self._polls = poll_rows(
            self._store,
            self.year,
            choices.polls,
            choices.add_polls,
            public=self._public,
            offices=self.offices,
        )
        self._ratings = self._read_ratings()
        name = " or ".join(office.name for office in self.offices)
        self._notes = own_poll_notes(
            self._polls, self.year, name, "polls" in own, "add_polls" in own
        )
        self._unused = unused_own_polls(self._polls, self.year, choices.model)
        self._inputs = own
        self._loaded: dict[object, Model] = {}

    def day(self, as_of: Day | None) -> dt.date:
        """The day of the campaign that ``as_of`` means."""
        return as_of_day(self.year, as_of, self.offices[0])

    @serial_blas()
    def __call__(self, as_of: Day | None = None) -> Forecast:
        date = self.day(as_of)
        result = self._model_on(date)(date)
        if self._ratings is not None:
            result = self._ratings.applied_to(result, date)
        past = self._public and self.offices[0].election_day(self.year) < clock.today()
        notes = [*self._notes, *_poll_notes(result, date, self.offices[0])]
        if past:
            notes.append(_BACKTEST)
        notes += result.notes
        result = replace(
            result,
            notes=tuple(sorted(dict.fromkeys(notes), key=lambda n: not n.startswith(STALE))),
            inputs=dict(sorted((self._inputs | self._store.hashes()).items())),
            dropped=pl.concat([self._unused, result.dropped]),
            asked_office=self._choices.office,
            term=self._choices.term,
            seed=self._choices.seed,
            title=f"{result.title}, as of {result.as_of}{', a backtest' if past else ''}",
        )
        return self._store.credited(result)

    def tables(self, as_of: dt.date | None = None) -> list[Races]:
        """Each office's races, with the user's laid over them."""
        chosen = self._choices
        return [
            race_table(
                self._store,
                self.year,
                office=office,
                term=chosen.term,
                races=chosen.races,
                results=chosen.results,
                as_of=as_of,
                among=self.offices,
            )
            for office in self.offices
        ]

    def _model_on(self, date: dt.date) -> Model:
        """The model is loaded again only for a day with another record, or other census figures."""
        tables = self.tables(date) if self._choices.model == "full" else []
        key: tuple[object, ...] = tuple(_fingerprint(races, self.year) for races in tables)
        if self._public:
            running = self.year > returns.last_counted() and not tables
            sitting = (
                roster(self._store, HOUSE.previous_election(self.year), date) if running else None
            )
            members = None if sitting is None else frozenset(sitting.rows())
            key += (members, published_by(self._store, date).height)
        if key not in self._loaded:
            self._loaded[key] = self._load(tables, date)
        return self._loaded[key]

    def _load(self, tables: list[Races], date: dt.date) -> Model:
        year, chosen, polls = self.year, self._choices, self._polls
        if chosen.model == "full":
            return full_model(
                self._store,
                year,
                tables,
                polls,
                as_of=date,
                results=chosen.results,
                seed=chosen.seed,
            )
        inputs = incerti.fundamentals(
            self._store, year, polls=polls, races=chosen.races, results=chosen.results, as_of=date
        )
        if chosen.model == "incerti":
            return incerti.incerti_model(year, inputs, seed=chosen.seed)
        return incerti.incerti_polls_model(
            year,
            inputs,
            polls,
            seed=chosen.seed,
            step_days=chosen.step_days,
            use_fundamentals=chosen.use_fundamentals,
        )

    def _read_ratings(self) -> Ratings | None:
        """A rater is judged against forecasts from public data, which a user's chamber lacks."""
        if self._choices.ratings is None:
            return None
        own = read_ratings(self._choices.ratings, self.year, self.offices)
        past = (
            cache(partial(_on_its_eve, self._store, self._choices.office, self._choices.model))
            if self._public
            else None
        )
        return Ratings(self._store, own, self.year, [office.key for office in self.offices], past)


def _election(
    year: int | None, choices: Choices, as_of: Day | None
) -> tuple[int, tuple[Office, ...], bool]:
    """The year, the offices, and whether the public record applies to them."""
    races = choices.races
    has_predictors = incerti.has_predictors(races)
    if has_predictors and choices.model == "full":
        raise InputError(
            "The races table holds the nine predictors of the incerti models. Choose "
            "--model incerti or incerti-polls, or give a table like `hustings races` writes."
        )
    history = None if has_predictors else races
    year, offices = which_election(
        choices.office, year, as_of=as_of, races=history, term=choices.term
    )
    if choices.model != "full" and offices != (HOUSE,):
        raise InputError("Incerti's models are of the House alone. Use the full model.")
    alone = has_predictors or any(stands_alone(races, year, each, offices) for each in offices)
    if alone and len(offices) > 1:
        raise InputError("Races with their own earlier years are of one office. Choose it.")
    return year, offices, not alone


def _fingerprint(races: Races, year: int) -> tuple[object, ...]:
    """All of a table that can change during a campaign: who runs, who won, and who holds on."""
    return *races.of(year).rows(), races.table["winner"].count(), races.held(year)


def _on_its_eve(store: Store, office: str, model: str, year: int) -> pl.DataFrame:
    """An earlier election's forecast from public data, with each race's ``result``."""
    forecaster = Forecaster(store, year, Choices(office=office, model=model))
    record = pl.concat(races.table.filter(year=year) for races in forecaster.tables())
    results = record.select("year", "district", result="dem_share")
    forecast = forecaster().table.select("district", "dem_share", "sd")
    return forecast.join(results, on="district", maintain_order="left")


def digest(source: Source) -> str:
    """The SHA-256 of a user's file, or of a frame written as CSV."""
    path = _path(source)
    if path is not None and path.is_file():
        return sha256(path)
    return hashlib.sha256(read_table(source).frame.write_csv().encode()).hexdigest()


def _path(source: Source) -> Path | None:
    return Path(source).expanduser().resolve() if isinstance(source, str | os.PathLike) else None


def _poll_notes(result: Forecast, as_of: dt.date, office: Office) -> list[str]:
    polls, of_races = result.polls, "state poll" if office.statewide else "district poll"
    if polls is None:
        return []
    if polls.is_empty():
        return [f"There is no generic-ballot poll or {of_races} to use."]
    notes = []
    national = pl.col("district") == NATION
    for what, rule in {"generic-ballot poll": national, of_races: ~national}.items():
        newest = polls.filter(rule).select(pl.max("end")).item()
        notes += stale(what, newest, as_of) if newest else [f"There is no {what} to use."]
    return notes
