"""Gathering the ``full`` model's inputs for some offices."""

import datetime as dt
from dataclasses import replace

import polars as pl

from hustings.core.calendar import federal_cycle
from hustings.core.offices import GOVERNOR, HOUSE, SENATE
from hustings.core.tables.polls import NATION
from hustings.core.tables.races import Races
from hustings.data.cache.store import Store
from hustings.data.publishers import medsl
from hustings.data.record.demographics import NO_FIGURES, published_by, with_demographics
from hustings.data.record.polls import approval_rows
from hustings.data.record.race_table import race_table
from hustings.files.elections.race_files import read_results
from hustings.files.reading.own import Source
from hustings.forecasting.full.carried import with_carried
from hustings.forecasting.full.house import DISTRICTS
from hustings.forecasting.full.lessons import POLL_YEARS, Lessons
from hustings.forecasting.full.model import FullModel
from hustings.forecasting.full.office_model import OfficeModel, history_of
from hustings.forecasting.full.presidency import presidential_gap
from hustings.forecasting.full.records import with_records
from hustings.forecasting.full.statewide import GOVERNORS, SENATORS
from hustings.forecasting.full.statewide_records import with_statewide_records
from hustings.forecasting.polls.screening import known_polls
from hustings.forecasting.results.forecast import Forecast
from hustings.numerics.threads import serial_blas

_STATEWIDE = {SENATE: (SENATORS, GOVERNOR), GOVERNOR: (GOVERNORS, SENATE)}
"""Each statewide office's specification, and the other office whose races its candidates ran in."""


@serial_blas()
def full_model(
    store: Store,
    year: int,
    tables: list[Races],
    polls: pl.DataFrame,
    *,
    as_of: dt.date,
    results: Source | None = None,
    seed: int = 0,
) -> FullModel:
    """Learn from the elections before ``year``; the result forecasts it from any as-of day.

    The nation is the House's mean district, unless a user's own chamber stands in for it.

    Args:
        tables: The races of one office, or of the House and then the Senate.
        polls: Raw rows of those offices' polls and of the generic ballot, up to ``year``.
        as_of: The day whose members and census figures are used.
        results: Results of an election newer than the public returns.
    """
    model = _of_races(store, year, tables, polls, as_of, results, seed)
    senate = tables[-1]
    if not (senate.public and senate.office is SENATE):
        return model
    undecided = []
    for before in senate.undecided(year)["year"].unique().sort():
        eve = SENATE.election_day(before) - dt.timedelta(days=1)
        last, offices = SENATE.previous_election(year), [races.office for races in tables]
        dated = None if results is None else read_results(results, last, SENATE, offices)
        known = None if dated is None or dated.is_empty() else dated
        table = race_table(store, before, office=SENATE, results=known, as_of=eve)
        undecided.append(_of_races(store, before, [table], polls, eve, None, seed)(eve))
    return replace(model, undecided=tuple(undecided))


def _of_races(
    store: Store,
    year: int,
    tables: list[Races],
    polls: pl.DataFrame,
    as_of: dt.date,
    results: Source | None,
    seed: int,
) -> FullModel:
    """The model of the races that are up, which takes the other seats to be as they were."""
    first = tables[0]
    chamber, cycle = first, year
    if first.public and first.office.statewide:
        cycle = federal_cycle(year)
        chamber = race_table(store, cycle, as_of=as_of)
    last = _last_forecast(store, first, year, polls, results, seed)
    generic = polls.filter(district=NATION)
    # Governors are elected between House elections, so part of this cycle may be in their past.
    settled = first.office.election_day(first.office.previous_election(year))
    past = generic.filter(pl.col("year") >= cycle - POLL_YEARS, pl.col("published") <= settled)
    history, _ = history_of(chamber, cycle)
    lessons = Lessons(
        history,
        chamber.office,
        known_polls(past, pl.col("election")).table,
        approval_rows(store, cycle) if first.public else None,
        None if last is None else (last.mean_district_share or 0.5, (last.national_sd or 0) ** 2),
    )
    offices = [_office_model(store, races, year, polls, lessons, last, as_of) for races in tables]
    model = FullModel(offices, lessons, generic.filter(year=cycle), seed)
    if first.public and any(races.office.tie_to_vice_president for races in tables):
        gap = presidential_gap(medsl.national_president(store), lessons.cycles)
        model = replace(model, presidential_gap=gap)
    return model


def _office_model(
    store: Store,
    races: Races,
    year: int,
    polls: pl.DataFrame,
    lessons: Lessons,
    last: Forecast | None,
    as_of: dt.date,
) -> OfficeModel:
    history, left_out = history_of(races, year)
    if races.public and races.office.statewide:
        specification, other = _STATEWIDE[races.office]
        before = races.office.previous_election(year)
        then = other.elections(before - other.interval, before)[-1]
        others = race_table(store, then, office=other, as_of=as_of).table
        history = with_statewide_records(history, others, lessons.past_vote)
    else:
        specification = DISTRICTS
        history = with_records(with_carried(history, year, None if last is None else last.table))
        history = with_demographics(
            history, published_by(store, as_of) if races.public else NO_FIGURES
        )
    own_polls = polls.filter(office=races.office.key)
    return OfficeModel(store, races, history, own_polls, specification, lessons, left_out)


def _last_forecast(
    store: Store, races: Races, year: int, polls: pl.DataFrame, results: Source | None, seed: int
) -> Forecast | None:
    """The forecast of the House election before ``year``, if some of its winners are unknown."""
    if not (races.public and races.office is HOUSE and races.of(year)["holder_unknown"].any()):
        return None
    before = HOUSE.previous_election(year)
    eve = HOUSE.election_day(before) - dt.timedelta(days=1)
    dated = None if results is None else read_results(results, before)
    table = race_table(store, before, results=dated, as_of=eve)
    return full_model(store, before, [table], polls, as_of=eve, results=dated, seed=seed)(eve)
