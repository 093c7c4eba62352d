"""``hustings.forecast``, and the same over time, between two days, or once more."""

import datetime as dt
from dataclasses import fields, replace
from typing import Any

from hustings.core.offices import HOUSE
from hustings.core.options import takes
from hustings.data.cache.store import Store
from hustings.errors import InputError, check_range, some
from hustings.files.elections.calls import read_calls
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Day
from hustings.forecasting.forecaster import Forecaster, digest
from hustings.forecasting.load import load_forecast
from hustings.forecasting.options import MODELS, Choices, ForecastOptions, OwnData
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.movement import Series, series
from hustings.progress import progress
from hustings.version import __version__


@accounted
@takes(ForecastOptions)
def forecast(options: ForecastOptions) -> Forecast:
    """Forecast an election from what was known on one day."""
    store = Store()
    return store.credited(Forecaster(store, options.year, options, options.as_of)(options.as_of))


def forecast_series(
    year: int | None, start: Day, *, as_of: Day | None = None, every: int = 1, **options: Any
) -> Series:
    """The forecast as it stood ``every`` so many days, counted back from ``as_of`` to ``start``.

    Other options are those of :func:`hustings.forecast`.
    """
    store = Store()
    check_range("every", every, 1, 365)
    forecaster = Forecaster(store, year, Choices(**options), as_of)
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
def rerun_forecast(saved: Source | Forecast, **files: Source | None) -> Forecast:
    """Compute a saved forecast again, from the copies of its inputs that have the saved hashes.

    Args:
        saved: A ``.forecast`` file.
        files: The ``races``, ``polls``, ``add_polls``, ``results`` and ``ratings`` that it had.
    """
    old = load_forecast(saved)
    if old.model not in MODELS or old.year is None:
        raise InputError("Only a .forecast file that `hustings forecast` wrote can be rerun.")
    used = {"seed": old.seed, "step_days": old.step_days, "use_fundamentals": old.use_fundamentals}
    options: dict[str, Any] = {name: value for name, value in used.items() if value is not None}
    options |= {"office": old.asked_office or HOUSE.key, "term": old.term, **files}
    choices = Choices(model=old.model, **options)
    given = {name: digest(source) for name, source in choices.files().items()}
    differ = [
        f"--{name.replace('_', '-')}"
        for name in (option.name for option in fields(OwnData))
        if given.get(name) != old.inputs.get(name)
    ]
    if differ:
        raise InputError(
            f"A rerun needs exactly the files of your own that the forecast was given; check "
            f"{some(differ)}. Their hashes are in its `inputs` table."
        )
    store = Store(pins=old.inputs)
    new = Forecaster(store, old.year, choices)(old.as_of)
    called = read_calls([old.called] if old.called else [])
    new = new.given(national_vote=old.supposed_vote, called=called)
    gap = abs(new.outcomes.expected - old.outcomes.expected).max()
    gap = max(gap, abs(new.table["dem_win_prob"] - old.table["dem_win_prob"]).to_numpy().max())
    verdict = (
        "The rerun reproduces the saved forecast."
        if gap < 1e-9
        else f"The rerun DIFFERS from the saved forecast, by up to {gap:.2g}. That was made by "
        f"hustings {old.version}; this is {__version__}."
    )
    return store.credited(
        replace(
            new,
            notes=(verdict, *new.notes),
            diagnostics={**new.diagnostics, "rerun_difference": float(gap)},
        )
    )
