"""``hustings.postmortem``."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core import clock
from hustings.core.notes import CHANGES, Note
from hustings.core.offices import HOUSE
from hustings.data.cache.store import Store
from hustings.data.record.race_table import unofficial_notes
from hustings.errors import InputError
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Day
from hustings.forecasting.backtests.truth import truth_of
from hustings.forecasting.forecaster import Choices, Forecaster, ModelName
from hustings.forecasting.load_incerti import has_predictors
from hustings.forecasting.load_saved import load_forecast
from hustings.forecasting.postmortem.comparison import Postmortem, compared
from hustings.forecasting.results.forecast import Forecast
from hustings.wording import command


@accounted
def postmortem(
    year: int | None = None,
    *,
    as_of: Day | None = None,
    forecast: Source | Forecast | None = None,
    office: str = "house",
    term: int | None = None,
    model: ModelName = "full",
    seed: int = 0,
    races: Source | None = None,
    polls: Source | None = None,
    add_polls: Source | None = None,
    results: Source | None = None,
    ratings: Source | None = None,
    events: Source | None = None,
    returns: Source | Sequence[Source] | None = None,
) -> Postmortem:
    """What a forecast called wrongly and why, and each candidate's showing above a replacement.

    Args:
        year: The election; by default that of ``forecast``, or else the last one.
        as_of: The day of the forecast that is judged; by default election eve.
        forecast: A forecast that you saved, or a table of ``district, dem_share``, in place of
            the model's.
        office: house, senate, governor, congress for both chambers, or several with commas
            between. Any other name is that of your own chamber, whose history is in races.
        term: The years in a term of your own chamber, if its history does not show them.
        model: full, incerti (fundamentals alone) or incerti-polls.
        seed: For simulated elections and tipping points. It changes no race's chance.
        races: An edited table from ``races``, or one with its own earlier years.
        polls: Your polls (district, pollster, end_date, sample_size, dem, rep), in place of the
            public ones of the same kind: district polls, the generic ballot, or both.
        add_polls: Your polls, to count beside the others.
        results: That election's returns, if the public files lack them.
        ratings: Experts' ratings (district, rating, and perhaps rater and date), such as Lean D.
            They count as far as their record has earned.
        events: What you know, as a dated list (district, event, party, name, date): who retires,
            who runs, a special election, a new lean, or your own adjustment in points.
        returns: A legislature's returns, with a row for each candidate (year, district, name,
            party, votes). Name the chamber with office. There may be several files.

    Examples:
        >>> import hustings
        >>> hustings.postmortem(2024, office="senate").table.columns[:4]
        ['district', 'dem_share', 'forecast_share', 'above_replacement']
    """
    judged = None if forecast is None else _judged(forecast, office)
    if judged is not None:
        if as_of or polls is not None or add_polls is not None:
            raise InputError("A saved forecast is already made. Leave out as_of and the polls.")
        if year and judged.year not in (None, year):
            raise InputError(f"The forecast is of {judged.year}, not {year}.")
        year, office = year or judged.year, judged.asked_office or office
    choices = Choices(
        office=office,
        term=term,
        model=model,
        seed=seed,
        races=races,
        polls=polls,
        add_polls=add_polls,
        results=results,
        ratings=ratings,
        events=events,
        returns=returns,
    )
    if has_predictors(choices.tables.get("races")):
        raise InputError(f"A post-mortem needs a table like {command('races')} writes.")
    latest, offices = choices.scored_election(year)
    if year is None:
        rarest = max(offices, key=lambda each: each.interval)
        year = latest if offices[0].is_own else rarest.last_election(clock.today())
    store, choices = Store(), choices.for_scoring(year, offices)
    history = pl.concat(truth_of(store, [year], each, offices, choices).races for each in offices)
    result = compared(judged or Forecaster(store, year, choices)(as_of), history, year)
    unofficial = [  # every verdict here rests on them
        Note(note.code, CHANGES, note.template, note.remedy, **note.facts)
        for note in unofficial_notes(history.filter(year=year))
    ]
    notes = (*unofficial, *result.notes)
    return store.credited(replace(result, notes=tuple(dict.fromkeys(notes))))


def _judged(forecast: Source | Forecast, office: str) -> Forecast:
    """A saved forecast says what it is of. A table's races are read as those of ``office``."""
    judged = load_forecast(forecast)
    if office == HOUSE.key or any(chamber.office for chamber in judged.chambers):
        return judged
    return load_forecast(forecast, office=office)
