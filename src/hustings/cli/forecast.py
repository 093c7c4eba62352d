"""``hustings forecast``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cyclopts import Parameter

import hustings
from hustings.cli.derive import options_of
from hustings.cli.output import PRINT, Given, Output, Repeated
from hustings.core.result import Result
from hustings.core.views import Draws
from hustings.errors import InputError
from hustings.files.elections.calls import typed_calls
from hustings.forecasting.election_night import with_calls
from hustings.forecasting.forecaster import OWN_FILES
from hustings.forecasting.results import scenarios
from hustings.forecasting.results.forecast import Forecast
from hustings.output.files import FORECAST_ENDING


@Parameter(name="*", group="Scenario")
@dataclass(frozen=True, kw_only=True)
class Scenario:
    """What to suppose.

    Attributes:
        national_vote: Fix the Democratic two-party share of the national vote, such as 0.52.
        call: Give a race to a party, as PA-07=D, or give the Democrat's final two-party share, as
            PA-07=0.52. The other races are updated. May be repeated.
        calls: A file of calls (district, winner), or election night's votes so far (district,
            dem_votes, rep_votes, and the percent reporting).
    """

    national_vote: float | None = None
    call: Repeated = ()
    calls: Path | None = None

    def applied_to(self, forecast: Forecast, given: Given) -> Forecast:
        """The forecast, given what is supposed."""
        vote, called = self.national_vote, typed_calls(self.call)
        if self.calls is None:
            return scenarios.scenario(forecast, vote, called)
        return with_calls(forecast, given.own(self.calls), called, vote)


@Parameter(name="*", group="In place of the table of races")
@dataclass(frozen=True, kw_only=True)
class View:
    """Another view of the forecast.

    Attributes:
        series_from: The forecast on each day from this date on.
        every: The days between the forecasts of a series.
        since: What moved since this date, or since a saved .forecast file.
        draws: This many simulated elections, a row each.
        chart: The chart for --out: seats, races, trend, house_effects, weights, tipping, causes,
            or for the presidency map or margins.
    """

    series_from: str | None = None
    every: int = 1
    since: str | None = None
    draws: int | None = None
    chart: str | None = None

    def chosen(self) -> list[str]:
        """The views asked for."""
        names = ("series_from", "since", "draws", "chart")
        return [f"--{name.replace('_', '-')}" for name in names if getattr(self, name) is not None]


NO_SCENARIO, RACES = Scenario(), View()
_POLLS_ALONE = Parameter(name="--use-fundamentals", negative="--without-fundamentals")


@options_of(hustings.forecast, spelt={"use_fundamentals": _POLLS_ALONE})
def forecast(
    given: Given,
    *,
    saved: Path | None = None,
    rerun: Path | None = None,
    scenario: Scenario = NO_SCENARIO,
    view: View = RACES,
    output: Output = PRINT,
) -> None:
    """Forecast an election. ``--out NAME.forecast`` saves the whole forecast.

    Args:
        saved: Open this saved forecast in place of making one.
        rerun: Compute this saved forecast again from the same inputs, and compare.
    """
    if [given.get("year"), saved, rerun].count(None) < 2:
        raise InputError("Give only one of --year, --saved and --rerun.")
    if len(view.chosen()) > 1:
        raise InputError(f"Give only one of {' and '.join(view.chosen())}.")
    fresh = saved is None and rerun is None
    files = {name: given[name] for name in OWN_FILES if name in given}
    if not fresh and given.keys() - {"seed", *(files if rerun else ())}:
        raise InputError(
            "A saved forecast has its own model, date and data. Use --year for others."
        )

    def opened() -> Forecast:
        if saved is not None:
            return hustings.load_forecast(given.own(saved))
        if rerun is not None:
            return hustings.rerun_forecast(given.own(rerun), **files)
        return hustings.forecast(**given)

    def job() -> Result:
        if view.series_from is not None:
            if not fresh or scenario != NO_SCENARIO:
                raise InputError("A series cannot be of a saved forecast, or a scenario.")
            options: dict[str, Any] = {"year": None, **given}
            return hustings.forecast_series(start=view.series_from, every=view.every, **options)
        result = scenario.applied_to(opened(), given)
        if view.since is None:
            return _shown(result, view, given.get("seed", 0))
        if view.since.lower().endswith(FORECAST_ENDING):
            return result.changes_since(hustings.load_forecast(given.own(view.since)))
        if not fresh:
            raise InputError("With a saved forecast, --since must name another .forecast file.")
        then = {**given, "year": result.year, "as_of": view.since}
        return result.changes_since(hustings.forecast(**then))

    output.deliver(given, job, *([] if view.chosen() or output.district else [FORECAST_ENDING]))


def _shown(result: Forecast, view: View, seed: int) -> Result:
    if view.draws is not None:
        draws = result.draws(view.draws, seed=seed)
        return Draws(title=f"{result.title}: simulated elections", table=draws, notes=result.notes)
    if view.chart is not None:
        return result.charted(view.chart)
    return result
