"""``hustings.publish``."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from hustings.core import clock
from hustings.core.offices import HOUSE
from hustings.data.cache.store import Store
from hustings.errors import InputError
from hustings.files.reading.own import Source, accounted, check_early, source_list
from hustings.files.typed import Day, Dollars
from hustings.forecasting.election_night import with_calls
from hustings.forecasting.forecaster import Choices, Forecaster
from hustings.forecasting.load_saved import load_forecast
from hustings.forecasting.results.forecast import Forecast
from hustings.numerics.threads import serial_blas
from hustings.output.atomic import PathLike
from hustings.reporting.page import Report
from hustings.reporting.publishing.folder import Folder
from hustings.reporting.publishing.site import site_files
from hustings.reporting.report import checked_budgets, report_on
from hustings.wording import command, option


@accounted
@serial_blas()
def publish(
    folder: PathLike,
    *,
    year: int | None = None,
    as_of: Day | None = None,
    office: str | None = None,
    term: int | None = None,
    model: Literal["full", "incerti", "incerti-polls"] = "full",
    seed: int = 0,
    races: Source | None = None,
    polls: Source | None = None,
    add_polls: Source | None = None,
    results: Source | None = None,
    ratings: Source | None = None,
    events: Source | None = None,
    returns: Source | Sequence[Source] | None = None,
    forecast: Source | Sequence[Source] = (),
    calls: Source | None = None,
    plans: bool = True,
    budgets: Sequence[Dollars] = ("1m", "5m", "20m", "50m"),
    spent: Source | None = None,
    positions: Source | None = None,
    simulated: bool = False,
) -> Report:
    """Add today's forecast to a folder, and rewrite a static site from all that the folder holds.

    The site shows the newest forecast, and what changed since the one before. A run that fails
    changes nothing.

    Args:
        folder: It gets forecasts/, with a file for each day, and site/, which is what you upload.
        year: The election; by default the next one.
        as_of: The last day whose information counts. By default today, or else election eve. An
            earlier day fills a gap in the series.
        office: house, senate, governor, president, congress, federal, several with commas between,
            or your own chamber's name. By default that of the folder's forecasts, or the House.
        term: The years in a term of your own chamber, if its history does not show them.
        model: The model that forecasts the year.
        seed: The same seed and inputs give the same result.
        races: An edited table from ``races``, or one with its own earlier years.
        polls: Your polls (district, pollster, end_date, sample_size, dem, rep), in place of the
            public ones of the same kind: district polls, the generic ballot, or both.
        add_polls: Your polls, to count beside the others.
        results: Returns of an election newer than the public files.
        ratings: Experts' ratings (district, rating, and perhaps rater and date), such as Lean D.
        events: What you know, as a dated list (district, event, party, name, date): who retires,
            who runs, a special election, a new lean, or your own adjustment in points.
        returns: A legislature's returns, with a row for each candidate (year, district, name,
            party, votes). Name the chamber with office. There may be several files.
        forecast: Saved forecasts to add, in place of making one.
        calls: Election night's calls or votes so far (district, and winner, or dem_votes,
            rep_votes and the percent reporting). The site shows the folder's newest forecast
            given these, and no new one is made.
        plans: Whether the page gives advice on spending. Election night's never does.
        budgets: The budgets that the page offers plans for.
        spent: What others will spend; by default projected from the FEC's records.
        positions: A table of ``district, party, score, se``; by default from ``predict``.
        simulated: Label the site as simulated.

    Examples:
        >>> import hustings
        >>> for day in ("2024-10-01", "2024-10-02"):
        ...     page = hustings.publish("senate", office="senate", as_of=day, plans=False)
        >>> page.headline()[1]
        "Since 1 October 2024, the Democrats' chance of winning the Senate ..."
    """
    store, place, amounts = Store(), Folder(folder), checked_budgets(budgets)
    saved, choices = source_list(forecast), None
    inputs = (races, polls, add_polls, results, ratings, events, *source_list(returns))
    if saved or calls is not None:
        if any(each is not None for each in (as_of, *inputs)):
            raise InputError(
                f"With {option('forecast')} or {option('calls')} no new forecast is made. Leave "
                f"out {option('as_of')} and the model's input files."
            )
        for source in saved:
            _add(place, load_forecast(source, office=office))
        _check_newest(place, year, office)
    else:
        if office is None and place.days:
            office = place.forecast(place.days[-1]).asked_office
        choices = Choices(
            office=office or HOUSE.key,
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
        forecaster = Forecaster(store, year, choices, as_of)
        if as_of is None:
            _keep_what_was_published(place, forecaster.day(None))
        _add(place, forecaster.explained(as_of))
    history = place.history()
    *earlier, latest = map(place.forecast, place.days[-2:])
    if calls is not None:
        earlier, latest = [latest], with_calls(latest, calls)
    over_time = {chamber.office: history.series(chamber) for chamber in latest.chambers}
    report = report_on(
        store,
        latest,
        over_time=over_time if len(place.days) > 1 else {},
        choices=choices,
        budgets=amounts if plans and calls is None else [],
        spent=spent,
        positions=positions,
        seed=seed,
        simulated=simulated,
    )
    if earlier:
        changes = latest.changes_since(earlier[0])
        report = replace(report, contents=replace(report.contents, changes=changes))
    check_early([*inputs, *saved, calls, spent, positions])
    place.write(site_files(report, history))
    return report


def _add(place: Folder, forecast: Forecast) -> None:
    if forecast.as_of is None or forecast.called or forecast.supposed_vote:
        raise InputError(
            f"Only a forecast as {command('forecast')} saves it can be added, and not a table or a "
            f"scenario. Give election night's results with {option('calls')}."
        )
    if forecast.as_of > clock.today():  # it would stay the newest, and the site would stand still
        raise InputError(f"A forecast as of {forecast.as_of} cannot be published before that day.")
    place.add(forecast, forecast.as_of)


def _check_newest(place: Folder, year: int | None, office: str | None) -> None:
    if not place.days:
        raise InputError(
            f"The folder has no forecast to update. Publish one without {option('calls')} first."
        )
    newest = place.forecast(place.days[-1])
    if year not in (None, newest.year) or load_forecast(newest, office=office) is not newest:
        raise InputError(
            f"The folder's newest forecast is the {newest.title}. Leave out {option('year')} and "
            f"{option('office')}, or name another folder."
        )


def _keep_what_was_published(place: Folder, day: dt.date) -> None:
    """From election day on, a scheduled run would redo the eve's forecast and hide the count."""
    if day < clock.today() and day in place.days:
        raise InputError(
            f"The campaign is over, and the folder has its last forecast, of {day}. Update that "
            f"with {option('calls')}, or make it again with {option('as_of', str(day))}."
        )
