"""``hustings.forecast``, and the same over time, or once more."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from hustings.core.notes import CHANGES, ROUTINE, Note
from hustings.core.offices import HOUSE
from hustings.data.cache.store import Store
from hustings.errors import InputError, check_range
from hustings.files.elections.calls import typed_calls
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Day
from hustings.forecasting.forecaster import (
    FORTNIGHT,
    MODELS,
    OWN_FILES,
    Choices,
    Forecaster,
    ModelName,
)
from hustings.forecasting.load_saved import load_forecast
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.movement import Series, series
from hustings.progress import progress
from hustings.version import __version__
from hustings.wording import command, option


@accounted
def forecast(
    year: int | None = None,
    *,
    as_of: Day | None = None,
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
    step_days: Literal[1, 14] = 14,
    use_fundamentals: bool = True,
) -> Forecast:
    """Forecast an election from what was known on one day.

    Args:
        year: The election; by default the next one.
        as_of: The last day whose information counts. By default election eve, or today.
        office: house, senate, governor, president, congress for both chambers, federal for those
            and the president, or several with commas between. Any other name is that of your own
            chamber, whose history is in returns or in races.
        term: The years in a term of your own chamber, if its history does not show them.
        model: full, incerti (fundamentals alone) or incerti-polls.
        seed: For simulated elections and tipping points. It changes no race's chance.
        races: An edited table from ``races``, or one with its own earlier years.
        polls: Your polls (district, pollster, end_date, sample_size, dem, rep), in place of the
            public ones of the same kind: district polls, the generic ballot, or both.
        add_polls: Your polls, to count beside the others.
        results: Returns of an election newer than the public files.
        ratings: Experts' ratings (district, rating, and perhaps rater and date), such as Lean D.
            They count as far as their record has earned.
        events: What you know, as a dated list (district, event, party, name, date): who retires,
            who runs, a special election, a new lean, or your own adjustment in points.
        returns: A legislature's returns, with a row for each candidate (year, district, name,
            party, votes). Name the chamber with office. There may be several files.
        step_days: The step of incerti-polls: 14 or 1.
        use_fundamentals: Whether incerti-polls takes the fundamentals as an election-day poll.

    Examples:
        >>> import hustings
        >>> senate = hustings.forecast(2024, office="senate", as_of="2024-10-01")
        >>> senate.table.columns[:3]
        ['district', 'dem_share', 'dem_win_prob']
        >>> senate.given(called={"MT": "D"}).expected_seats > senate.expected_seats
        True
    """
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
        step_days=step_days,
        use_fundamentals=use_fundamentals,
    )
    return Forecaster(Store(), year, choices, as_of).explained(as_of)


@accounted
def forecast_series(
    year: int | None,
    start: Day,
    *,
    as_of: Day | None = None,
    every: int = 1,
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
    step_days: Literal[1, 14] = 14,
    use_fundamentals: bool = True,
) -> Series:
    """The forecast as it stood on each of a run of days.

    Args:
        year: The election, or ``None`` for the next one.
        start: The earliest day.
        as_of: The last day. By default election eve, or today.
        every: The days between forecasts, counted back from the last.
        office: house, senate, governor, president, congress for both chambers, federal for those
            and the president, or several with commas between. Any other name is that of your own
            chamber, whose history is in returns or in races.
        term: The years in a term of your own chamber, if its history does not show them.
        model: full, incerti (fundamentals alone) or incerti-polls.
        seed: For simulated elections and tipping points. It changes no race's chance.
        races: An edited table from ``races``, or one with its own earlier years.
        polls: Your polls (district, pollster, end_date, sample_size, dem, rep), in place of the
            public ones of the same kind: district polls, the generic ballot, or both.
        add_polls: Your polls, to count beside the others.
        results: Returns of an election newer than the public files.
        ratings: Experts' ratings (district, rating, and perhaps rater and date), such as Lean D.
            They count as far as their record has earned.
        events: What you know, as a dated list (district, event, party, name, date): who retires,
            who runs, a special election, a new lean, or your own adjustment in points.
        returns: A legislature's returns, with a row for each candidate (year, district, name,
            party, votes). Name the chamber with office. There may be several files.
        step_days: The step of incerti-polls: 14 or 1.
        use_fundamentals: Whether incerti-polls takes the fundamentals as an election-day poll.

    Examples:
        >>> import hustings
        >>> weekly = hustings.forecast_series(2024, "2024-10-28", every=7, office="senate")
        >>> [str(day) for day in weekly.table["date"]]
        ['2024-10-28', '2024-11-04']
    """
    check_range("every", every, 1, 365)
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
        step_days=step_days,
        use_fundamentals=use_fundamentals,
    )
    store = Store()
    forecaster = Forecaster(store, year, choices, as_of)
    first, last = forecaster.day(start), forecaster.day(as_of)
    if first > last:
        raise InputError(f"The series must start by its last day, {last}; got {first}.")
    days = [last - dt.timedelta(days=back) for back in range(0, (last - first).days + 1, every)]
    with progress("Forecasting each day", len(days)) as advance:

        def on(date: dt.date) -> tuple[dt.date, Forecast]:
            advance(1)
            return date, forecaster(date)

        return store.credited(series(map(on, reversed(days))))


@accounted
def rerun_forecast(
    saved: Source | Forecast,
    *,
    races: Source | None = None,
    polls: Source | None = None,
    add_polls: Source | None = None,
    results: Source | None = None,
    ratings: Source | None = None,
    events: Source | None = None,
    returns: Source | Sequence[Source] | None = None,
) -> Forecast:
    """Compute a saved forecast again, from the copies of its inputs that have the saved hashes.

    Args:
        saved: A ``.forecast`` file.
        races: The table of races that it was given, if any.
        polls: The polls that replaced the public ones.
        add_polls: The polls that were added.
        results: The newer returns.
        ratings: The experts' ratings.
        events: The list of events.
        returns: The legislature's returns.

    Examples:
        >>> import hustings
        >>> hustings.forecast(2024, office="senate").save("senate.forecast")
        >>> hustings.rerun_forecast("senate.forecast").notes[0].code
        'rerun-matches'
    """
    old = load_forecast(saved)
    if old.model not in MODELS or old.year is None:
        raise InputError(f"Only a .forecast file that {command('forecast')} wrote can be rerun.")
    choices = Choices(
        office=old.asked_office or HOUSE.key,
        term=old.term,
        model=old.model,
        seed=old.seed or 0,
        step_days=old.step_days or FORTNIGHT,
        use_fundamentals=old.use_fundamentals is not False,
        races=races,
        polls=polls,
        add_polls=add_polls,
        results=results,
        ratings=ratings,
        events=events,
        returns=returns,
    )
    hashes = choices.hashes()
    if differ := [option(name) for name in OWN_FILES if hashes.get(name) != old.inputs.get(name)]:
        raise InputError(
            f"A rerun needs exactly the files of your own that the forecast was given; check "
            f"{', '.join(differ)}. Their hashes are in its `inputs` table."
        )
    new = Forecaster(Store(pins=old.inputs), old.year, choices).explained(old.as_of)
    called = dict(typed_calls([old.called] if old.called else []))
    new = new.given(national_vote=old.supposed_vote, called=called)
    shares = abs(new.outcomes.expected - old.outcomes.expected).max()
    chances = abs(new.table["dem_win_prob"] - old.table["dem_win_prob"]).to_numpy().max()
    gap = float(max(shares, chances))
    verdict = Note("rerun-matches", ROUTINE, "The rerun reproduces the saved forecast.")
    if gap >= 1e-9:
        text = (
            "The rerun DIFFERS from the saved forecast, by up to {gap:.2g}. That was made by "
            "hustings {then}; this is {now}."
        )
        verdict = Note("rerun-differs", CHANGES, text, gap=gap, then=old.version, now=__version__)
    diagnostics = {**new.diagnostics, "rerun_difference": gap}
    return replace(new, notes=(verdict, *new.notes), diagnostics=diagnostics)
