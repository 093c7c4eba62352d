"""``hustings.backtest``."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from hustings.core.offices import Office
from hustings.core.options import takes
from hustings.core.tables.forecasts import predictions
from hustings.data.cache.store import Store
from hustings.data.publishers import returns
from hustings.data.publishers.past_forecasts import published
from hustings.data.record.calendar import as_of_day
from hustings.data.record.race_table import check_year, unofficial_notes, which_election
from hustings.errors import some
from hustings.files.elections.predictions import read_predictions
from hustings.files.elections.race_files import read_results
from hustings.files.reading.own import Source, accounted, given
from hustings.files.reading.unpack import content_ending
from hustings.files.typed import Numbers, number_list
from hustings.forecasting.backtests.comparison import compared
from hustings.forecasting.backtests.horizons import EVE, horizon_day
from hustings.forecasting.backtests.result import Backtest
from hustings.forecasting.backtests.scoring import lean_only
from hustings.forecasting.backtests.truth import Truth, truth_of
from hustings.forecasting.forecaster import Forecaster
from hustings.forecasting.incerti.assembly import has_predictors
from hustings.forecasting.load import load_forecast
from hustings.forecasting.options import Choices, OwnData, WhichOffice
from hustings.forecasting.results.forecast import Forecast
from hustings.numerics.jobs import run_jobs
from hustings.output.files import FORECAST_ENDING

_FIRST_YEAR = 2012
_GIVEN = "as given"
_HINDSIGHT = (
    "These are backtests. The models were built with hindsight that forecasts published at the "
    "time lacked."
)
_FIELD = "At every horizon the models know the final map and who was on the ballot."


@dataclass(frozen=True)
class BacktestOptions(OwnData, WhichOffice):
    """All that ``backtest`` takes.

    Attributes:
        years: Such as 2018,2020 or 2012-2024. By default those of ``forecast``, or else all
            certified elections from 2012, or the last of your own chamber.
        model: One or more models; by default ``full``, unless ``forecast`` is given.
        forecast: Your own forecasts: saved ones, or tables with ``district`` and
            ``dem_win_prob`` or ``dem_share``, and optionally ``year``, ``model`` and intervals.
        horizon: When the models forecast: ``eve``, a day such as ``09-01``, or so many days or
            months ahead, such as ``30d`` or ``6m``. May be several.
        results: Returns newer than the public files. Without a ``year`` column, they are those of
            the last election scored.
        seed: The same seed and inputs give the same scores.
    """

    years: Numbers | None = None
    _: KW_ONLY
    model: str | Sequence[str] | None = None
    forecast: Source | Sequence[Source] | None = None
    horizon: str | Sequence[str] = EVE
    seed: int = 0


@accounted
@takes(BacktestOptions)
def backtest(options: BacktestOptions) -> Backtest:
    """Score forecasts of past elections, beside a lean-only baseline and published forecasts."""
    return run_backtest(Store(), options)


def run_backtest(store: Store, options: BacktestOptions) -> Backtest:
    """The same, with the public files from ``store``."""
    listed = None if options.years is None else number_list("years", options.years)
    history = None if has_predictors(options.races) else options.races
    latest, offices = which_election(options.office, races=history, term=options.term)
    office = offices[0]
    years = None if listed is None else _election_years(listed, office)
    own = [_own(source, years, offices) for source in _listed(options.forecast)]
    years = years or sorted({year for part in own for year in part["year"]})
    years = years or ([latest] if office.is_own else _usual_years(office))
    models = _words(options.model or ([] if own else "full"))
    horizons = _words(options.horizon) or [EVE]
    for year in years:
        check_year(year, office)
        for when in horizons:
            as_of_day(year, horizon_day(office.election_day(year), when), office)

    files: dict[str, Any] = options.files()
    if options.results is not None:  # undated, they would pass for those of the election before
        parts = [read_results(options.results, max(years), each, offices) for each in offices]
        files["results"] = pl.concat(parts, how="diagonal")
    base = Choices(office=options.office, term=options.term, seed=options.seed, **files)
    records = [truth_of(store, years, each, offices, base) for each in offices]
    tasks = [(year, replace(base, model=name)) for year in years for name in models]
    parts = run_jobs(partial(_forecasts, store, horizons), tasks, "Backtesting")
    parts += [part.with_columns(horizon=pl.lit(_GIVEN)) for part in own]
    for each, record in zip(offices, records, strict=True):
        parts += _rivals(store, record, years, each, with_published=EVE in horizons)

    notes = [_HINDSIGHT] if models and records[0].public else []
    if horizons != [EVE]:
        notes.append(_FIELD)
    races = pl.concat(record.races for record in records)
    notes += unofficial_notes(races) if "unofficial" in races.columns else []
    name = office.name if len(offices) == 1 else "Congress"
    return store.credited(
        replace(
            compared(pl.concat(parts), races, years, notes),
            title=f"Backtest of {name} forecasts",
            settings={
                "years": some(years, len(years)),
                "horizon": ",".join(horizons),
                "seed": options.seed,
            },
        )
    )


def _rivals(
    store: Store, record: Truth, years: list[int], office: Office, with_published: bool
) -> list[pl.DataFrame]:
    """The lean-only baseline, and what others published on the eve."""
    baselines = [lean_only(record.races, year).with_columns(year=year) for year in years]
    rivals = [predictions(pl.concat(baselines).with_columns(model=pl.lit("lean-only")))]
    if record.public and with_published:
        rivals.append(published(store, years, office))
    return [part.with_columns(horizon=pl.lit(EVE)) for part in rivals]


def _forecasts(store: Store, horizons: list[str], task: tuple[int, Choices]) -> pl.DataFrame:
    year, choices = task
    forecaster = Forecaster(store, year, choices)
    election = forecaster.offices[0].election_day(year)
    tables = (forecaster(horizon_day(election, when)).table for when in horizons)
    return pl.concat(
        predictions(table.with_columns(year=year, model=pl.lit(choices.model))).with_columns(
            horizon=pl.lit(when)
        )
        for when, table in zip(horizons, tables, strict=True)
    )


def _own(source: Source, years: list[int] | None, offices: Sequence[Office]) -> pl.DataFrame:
    year = years[0] if years and len(years) == 1 else None
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    name = path.name.partition(".")[0] if path else "yours"
    if isinstance(given(source), Forecast) or (path and content_ending(path) == FORECAST_ENDING):
        saved = load_forecast(source)
        source, year = saved.table, saved.year or year
    return read_predictions(source, year, name, offices)


def _listed(sources: Source | Sequence[Source] | None) -> list[Source]:
    if sources is None:
        return []
    return (
        list(sources)
        if isinstance(sources, Sequence) and not isinstance(sources, str)
        else [sources]
    )


def _usual_years(office: Office) -> list[int]:
    return office.elections(_FIRST_YEAR, returns.last_certified())


def _election_years(listed: list[int], office: Office) -> list[int]:
    """Years with no election are skipped inside a range, such as 2012-2024."""
    return [
        y for y in listed if office.has_election(y) or not (y - 1 in listed and y + 1 in listed)
    ]


def _words(given: str | Sequence[str]) -> list[str]:
    text = given if isinstance(given, str) else ",".join(given)
    return list(dict.fromkeys(word.strip().lower() for word in text.split(",") if word.strip()))
