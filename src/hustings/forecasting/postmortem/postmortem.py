"""``hustings.postmortem``."""

from dataclasses import dataclass, replace

import polars as pl

from hustings.core import clock
from hustings.core.offices import Office
from hustings.core.options import takes
from hustings.data.cache.store import Store
from hustings.data.record.race_table import unofficial_notes, which_election
from hustings.errors import InputError
from hustings.files.elections.race_files import read_results
from hustings.files.reading.own import Source, accounted
from hustings.forecasting.backtests.truth import truth_of
from hustings.forecasting.forecaster import Forecaster
from hustings.forecasting.incerti.assembly import has_predictors
from hustings.forecasting.load import load_forecast
from hustings.forecasting.options import Choices, ModelChoice, WhichElection
from hustings.forecasting.postmortem.comparison import compared
from hustings.forecasting.postmortem.result import Postmortem
from hustings.forecasting.results.forecast import Forecast


@dataclass(frozen=True, kw_only=True)
class PostmortemOptions(ModelChoice, WhichElection):
    """All that ``postmortem`` takes.

    Attributes:
        year: The election; by default that of ``forecast``, or else the last one.
        as_of: The day of the forecast that is judged; by default election eve.
        results: That election's returns, if the public files lack them.
        forecast: A forecast that you saved, or a table of ``district, dem_share``, in place of
            the model's.
    """

    forecast: Source | Forecast | None = None


@accounted
@takes(PostmortemOptions)
def postmortem(options: PostmortemOptions) -> Postmortem:
    """What a forecast called wrongly and why, and each candidate's showing above a replacement."""
    store = Store()
    forecast = None if options.forecast is None else load_forecast(options.forecast)
    year, offices = _election(options, forecast)
    if forecast is not None and (options.as_of or options.polls or options.add_polls):
        raise InputError("A saved forecast is already made. Leave out as_of and the polls.")
    choices = Choices.of(options)
    if options.results is not None:  # undated, they would pass for those of the election before
        parts = [read_results(options.results, year, office, offices) for office in offices]
        choices = replace(choices, results=pl.concat(parts, how="diagonal"))
    history = pl.concat(
        truth_of(store, [year], office, offices, choices).races for office in offices
    )
    judged = compared(forecast or Forecaster(store, year, choices)(options.as_of), history, year)
    notes = (*unofficial_notes(history.filter(year=year)), *judged.notes)
    return store.credited(replace(judged, notes=tuple(dict.fromkeys(notes))))


def _election(
    options: PostmortemOptions, forecast: Forecast | None
) -> tuple[int, tuple[Office, ...]]:
    """A saved forecast knows its own year and office."""
    year, office = options.year, options.office
    if forecast is not None:
        if year and forecast.year not in (None, year):
            raise InputError(f"The forecast is of {forecast.year}, not {year}.")
        year, office = year or forecast.year, forecast.asked_office or office
    if has_predictors(options.races):
        raise InputError("A post-mortem needs a table like `hustings races` writes, with results.")
    found, offices = which_election(office, year, races=options.races, term=options.term)
    if year is None and not offices[0].is_own:
        found = offices[0].last_election(clock.today())
    return found, offices
