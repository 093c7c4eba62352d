"""Who will sit in a chamber: by a forecast, by the results, or by a user's list."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from hustings.core import clock
from hustings.core.notes import ASSUMPTION, CHANGES, Note
from hustings.core.offices import HOUSE, SENATE, Office
from hustings.core.spelling import named_as
from hustings.data.cache.store import Store
from hustings.data.publishers import returns
from hustings.data.record.nominees import nominees
from hustings.data.record.race_table import check_year, race_table
from hustings.errors import InputError, some
from hustings.files.typed import Day, day
from hustings.forecasting.forecaster import Choices, Forecaster
from hustings.forecasting.results.forecast import Forecast

_AS_PREDICTED = Note(
    "positions-predicted",
    ASSUMPTION,
    "The winners are known. Their positions are predicted from what was known on election day.",
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Winners:
    """Who will sit in a chamber: a ``forecast``, or else each race's known ``party``.

    Attributes:
        elected: ``district, party, name`` of those who really won, if the election is over.
    """

    office: Office = HOUSE
    year: int | None = None
    forecast: Forecast | None = None
    party: Mapping[str, str] = field(default_factory=dict)
    elected: pl.DataFrame | None = None
    notes: tuple[Note, ...] = ()

    @property
    def races(self) -> pl.Series:
        """Their names, in order."""
        if self.forecast is None:
            return pl.Series("district", list(self.party), pl.String)
        return self.forecast.table["district"]


def office_of(forecast: Forecast) -> Office:
    """The Senate, or else the House, which stands for any chamber with no filibuster."""
    return SENATE if forecast.chamber.office == SENATE.key else HOUSE


def forecast_winners(forecast: Forecast, called: Mapping[str, str], year: int | None) -> Winners:
    """The ``forecast``, given the races that are ``called``."""
    if year is not None and forecast.year not in (None, year):
        raise InputError(f"The forecast is of {forecast.year}, not {year}. Leave out the year.")
    office, year = office_of(forecast), year or forecast.year
    called = _among(called, forecast.table["district"])
    if len(called) == forecast.table.height:
        return Winners(office=office, year=year, party=called)
    forecast = forecast.given(called=called)
    return Winners(office=office, year=year, forecast=forecast, notes=forecast.notes)


def public_winners(
    store: Store, office: Office, year: int, as_of: Day | None, called: Mapping[str, str], seed: int
) -> Winners:
    """The results if the election was over by ``as_of``, and else the forecast."""
    check_year(year, office)
    today = clock.today() if as_of is None else day("as_of", as_of)
    if today <= office.election_day(year) or year not in returns.at_hand(store, year, office):
        forecast = Forecaster(store, year, Choices(office=office.key, seed=seed), as_of)(as_of)
        return forecast_winners(forecast, called, year)
    elected = (
        nominees(store, [year], office=office).filter("won").select("district", "party", "name")
    )
    # A run-off between two of one party settles the party before it settles the person.
    races = race_table(store, year, office=office).table.filter(year=year).drop_nulls("winner")
    party = dict(races.select("district", "winner").iter_rows())
    supposed = _among(called, races["district"])
    notes = [_AS_PREDICTED, *returns.unofficial_notes([year], office)]
    if changed := [race for race, winner in supposed.items() if winner != party[race]]:
        text = "This is a scenario. It reverses the results of {races}."
        notes = [Note("scenario", CHANGES, text, races=some(changed)), *notes]
    return Winners(
        office=office, year=year, party=party | supposed, elected=elected, notes=tuple(notes)
    )


def _among(called: Mapping[str, str], races: pl.Series) -> dict[str, str]:
    """A user's winners, under the names that ``races`` have."""
    spelt = named_as(pl.Series(list(called), dtype=pl.String), races)
    if unknown := [race for race in spelt if race not in races]:
        raise InputError(
            f"The winners include {some(unknown)}, which is not among the races "
            f"({some(races, 3)}). Correct it or remove the row."
        )
    return dict(zip(spelt, called.values(), strict=True))
