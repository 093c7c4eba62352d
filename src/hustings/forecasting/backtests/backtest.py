"""``hustings.backtest``."""

import datetime as dt
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.offices import Office, joint_name
from hustings.core.result import dropped
from hustings.core.tables.forecasts import predictions
from hustings.core.tables.fundamentals import UNCONTESTED_SHARE
from hustings.data.cache.store import Store
from hustings.data.publishers.past_forecasts import published
from hustings.data.publishers.returns import last_certified
from hustings.data.record.calendar import as_of_day
from hustings.data.record.race_table import check_year, unofficial_notes
from hustings.errors import InputError, some
from hustings.files.elections.predictions import read_predictions
from hustings.files.reading.own import Source, accounted, given, source_list
from hustings.files.reading.unpack import content_ending
from hustings.files.typed import Numbers, number_list
from hustings.forecasting.backtests.scores import (
    GIVEN,
    LAST_RESULT,
    LEAN_ONLY,
    Backtest,
    compared,
    lean_only,
)
from hustings.forecasting.backtests.truth import Truth, truth_of
from hustings.forecasting.chamber import race_names
from hustings.forecasting.forecaster import Choices, Forecaster, ModelName
from hustings.forecasting.load_saved import load_forecast
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.staleness import REDRAWN, redrawn_since
from hustings.numerics.jobs import run_jobs
from hustings.output.files import FORECAST_ENDING

_FIRST_YEAR = 2012
_HINDSIGHT = Note(
    "backtest",
    ASSUMPTION,
    "These are backtests. The models were built with hindsight that forecasts published at the "
    "time lacked.",
)
_FIELD = Note(
    "presumed-field",
    ASSUMPTION,
    "Before 1 September the last winners are presumed to run on the last map. From that day the "
    "models know the final map and who was on the ballot.",
)

EVE = "eve"


class _Entry(NamedTuple):
    """One forecast's rows to be ``scored``, and its whole ``table`` if hustings made it."""

    scored: pl.DataFrame
    table: pl.DataFrame | None


@accounted
def backtest(
    years: Numbers | None = None,
    *,
    office: str = "house",
    term: int | None = None,
    model: ModelName | str | Sequence[ModelName] | None = None,
    forecast: Source | Sequence[Source] | None = None,
    horizon: str | Sequence[str] = EVE,
    seed: int = 0,
    races: Source | None = None,
    polls: Source | None = None,
    add_polls: Source | None = None,
    results: Source | None = None,
    ratings: Source | None = None,
    events: Source | None = None,
    returns: Source | Sequence[Source] | None = None,
) -> Backtest:
    """Score forecasts of past elections, beside a lean-only baseline and published forecasts.

    Args:
        years: Such as 2018,2020 or 2012-2024. By default those of ``forecast``, or else all
            certified elections from 2012, or the last of your own chamber.
        office: house, senate, governor, congress for both chambers, or several with commas
            between. Any other name is that of your own chamber, whose history is in races.
        term: The years in a term of your own chamber, if its history does not show them.
        model: One or more models; by default ``full``, unless ``forecast`` is given.
        forecast: Your own forecasts: saved ones, or tables with ``district`` and
            ``dem_win_prob`` or ``dem_share``, and optionally ``year``, ``model`` and intervals.
        horizon: When the models forecast: ``eve``, a day such as ``09-01``, or so many days or
            months ahead, such as ``30d`` or ``6m``. May be several.
        seed: The same seed and inputs give the same scores.
        races: An edited table from ``races``, or one with its own earlier years.
        polls: Your polls (district, pollster, end_date, sample_size, dem, rep), in place of the
            public ones of the same kind: district polls, the generic ballot, or both.
        add_polls: Your polls, to count beside the others.
        results: Returns newer than the public files. Without a ``year`` column, they are those of
            the last election scored.
        ratings: Experts' ratings (district, rating, and perhaps rater and date), such as Lean D.
            They count as far as their record has earned.
        events: What you know, as a dated list (district, event, party, name, date): who retires,
            who runs, a special election, a new lean, or your own adjustment in points.
        returns: A legislature's returns, with a row for each candidate (year, district, name,
            party, votes). Name the chamber with office. There may be several files.

    Examples:
        >>> import hustings
        >>> scores = hustings.backtest(2024, office="senate").table
        >>> brier = dict(scores.select("model", "brier").rows())
        >>> brier["full"] < brier["lean-only"]
        True
    """
    choices = Choices(
        office=office,
        term=term,
        seed=seed,
        races=races,
        polls=polls,
        add_polls=add_polls,
        results=results,
        ratings=ratings,
        events=events,
        returns=returns,
    )
    return run_backtest(Store(), years, choices, model=model, forecast=forecast, horizon=horizon)


def run_backtest(
    store: Store,
    years: Numbers | None,
    choices: Choices,
    *,
    model: str | Sequence[str] | None = None,
    forecast: Source | Sequence[Source] | None = None,
    horizon: str | Sequence[str] = EVE,
) -> Backtest:
    """The same, with the files of a ``store``. The model is by default that of ``choices``."""
    latest, offices = choices.scored_election(None)
    office = offices[0]
    listed = None if years is None else _election_years(number_list("years", years), office)
    own = [_own(source, listed, offices) for source in source_list(forecast)]
    scored = listed or sorted({year for entry in own for year in entry.scored["year"]})
    scored = scored or ([latest] if office.is_own else _usual_years(office))
    models = _words(model or ([] if own else choices.model))
    horizons = _words(horizon) or [EVE]
    for year in scored:
        check_year(year, office)
        for when in horizons:
            as_of_day(year, horizon_day(office.election_day(year), when), office)

    choices = choices.for_scoring(max(scored), offices)
    records = [truth_of(store, scored, each, offices, choices) for each in offices]
    races = pl.concat(record.races for record in records)
    tasks = [(year, replace(choices, model=name)) for year in scored for name in models]
    jobs = run_jobs(partial(_forecasts, store, horizons), tasks, "Backtesting")
    entries = [_on_final_lines(entry, races) for entry in (*chain(*jobs), *own)]
    parts = [part for part, _ in entries]
    for each, record in zip(offices, records, strict=True):
        parts.append(_lean_only(record, scored))
        if record.public and EVE in horizons and not each.is_own:
            rivals = published(store, scored, each).with_columns(horizon=pl.lit(EVE))
            parts.append(rivals.with_columns(district=race_names(each, offices)))

    notes = [_HINDSIGHT] if models and (records[0].public or office.follows_nation) else []
    if horizons != [EVE] and models and records[0].public:
        notes.append(_FIELD)
    if "unofficial" in races.columns:
        notes += unofficial_notes(races)
    result = compared(pl.concat(parts), races, scored, notes)
    redrawn = sorted({name for _, names in entries for name in names})
    result = replace(
        result,
        dropped=pl.concat([dropped("race", redrawn, REDRAWN), result.dropped]),
        title=f"Backtest of {joint_name(offices)} forecasts",
        settings={
            "years": some(scored, len(scored)),
            "horizon": ",".join(horizons),
            "seed": choices.seed,
        },
    )
    return store.credited(result)


def _lean_only(record: Truth, years: list[int]) -> pl.DataFrame:
    """Where an election has no leans to go by, each seat's last result takes their place."""
    races, name = record.races, LEAN_ONLY
    if "seat" in races.columns and not races.filter(pl.col("year") < min(years))["lean"].count():
        walkover = pl.col("winner").replace_strict(UNCONTESTED_SHARE, default=None)
        last = pl.coalesce("dem_share", walkover).shift().over("seat")
        races, name = races.with_columns(lean=last - 0.5), LAST_RESULT
    baselines = pl.concat(lean_only(races, year).with_columns(year=year) for year in years)
    table = predictions(baselines.with_columns(model=pl.lit(name)))
    return table.with_columns(horizon=pl.lit(EVE))


def _forecasts(store: Store, horizons: list[str], task: tuple[int, Choices]) -> list[_Entry]:
    year, choices = task
    forecaster = Forecaster(store, year, choices)
    election = forecaster.offices[0].election_day(year)
    entries = []
    for when in horizons:
        table = forecaster(horizon_day(election, when)).table
        scored = predictions(table.with_columns(year=year, model=pl.lit(choices.model)))
        entries.append(_Entry(scored.with_columns(horizon=pl.lit(when)), table))
    return entries


def _own(source: Source, years: list[int] | None, offices: Sequence[Office]) -> _Entry:
    year = years[0] if years and len(years) == 1 else None
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    name, table = path.name.partition(".")[0] if path else "yours", None
    if isinstance(given(source), Forecast) or (path and content_ending(path) == FORECAST_ENDING):
        saved = load_forecast(source)
        source = table = saved.table
        year = saved.year or year
    scored = read_predictions(source, year, name, offices)
    return _Entry(scored.with_columns(horizon=pl.lit(GIVEN)), table)


def _on_final_lines(entry: _Entry, races: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """The rows to score, and the races that are left out because they were redrawn later."""
    if entry.table is None or "redrawn" not in races.columns:
        return entry.scored, []
    year = entry.scored["year"][0]
    redrawn = redrawn_since(entry.table, races.filter(year=year))
    kept = entry.scored.remove(pl.col("district").is_in(redrawn.implode()))
    return kept, [f"{year} {district}" for district in redrawn]


def _usual_years(office: Office) -> list[int]:
    return office.elections(_FIRST_YEAR, last_certified())


def _election_years(listed: list[int], office: Office) -> list[int]:
    """Years with no election are skipped inside a range, such as 2012-2024."""
    return [
        y for y in listed if office.has_election(y) or not (y - 1 in listed and y + 1 in listed)
    ]


def _words(given: str | Sequence[str]) -> list[str]:
    text = given if isinstance(given, str) else ",".join(given)
    return list(dict.fromkeys(word.strip().lower() for word in text.split(",") if word.strip()))


def horizon_day(election: dt.date, horizon: str) -> dt.date:
    """The day that a horizon such as ``eve``, ``30d``, ``6m`` or ``09-01`` means."""
    year = election.year
    if match := re.fullmatch(r"(\d{1,3})([dm])", "1d" if horizon == EVE else horizon):
        then, month = divmod(12 * year + election.month - 1 - int(match[1]), 12)
        if match[2] == "m":
            return election.replace(year=then, month=month + 1)
        return election - dt.timedelta(days=int(match[1]))
    try:
        return dt.datetime.strptime(f"{year}-{horizon}", "%Y-%m-%d").date()
    except ValueError:
        raise InputError(
            f"horizon must be eve, a month and day like 09-01, or like 30d or 6m; got {horizon!r}."
        ) from None
