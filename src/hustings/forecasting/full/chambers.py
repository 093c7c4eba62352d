"""What it takes to control each office that is forecast."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hustings.core.calendar import is_presidential, vice_president
from hustings.core.tables.races import Races
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.gauge import Gauge
from hustings.forecasting.results.forecast import Forecast


def chambers_of(
    tables: Sequence[Races],
    year: int,
    presidency: Gauge | None,
    undecided: Sequence[Sequence[Forecast]],
) -> list[Chamber]:
    """A chamber for each office's races of ``year``.

    Args:
        presidency: It may break a tie.
        undecided: For each office, the forecasts of its elections that left seats undecided.
    """
    chambers: list[Chamber] = []
    for races, earlier in zip(tables, undecided, strict=True):
        chamber = _chamber(races, year, _tie_break(presidency, year, earlier), earlier)
        chambers.append(replace(chamber, first=sum(each.races for each in chambers)))
    return chambers


def _tie_break(presidency: Gauge | None, year: int, earlier: Sequence[Forecast]) -> Gauge | None:
    """In a midterm, the presidency is that of the election before, if it is undecided."""
    if presidency is None or is_presidential(year):
        return presidency
    for forecast in earlier:
        if is_presidential(forecast.year or 0) and (elected := forecast.chamber.tie_break):
            sd = float(np.sqrt(elected.sd**2 + elected.loadings @ elected.loadings))
            presidency = Gauge(elected.mean, sd, np.zeros_like(presidency.loadings))
    return presidency


def _chamber(
    races: Races, year: int, presidency: Gauge | None, earlier: Sequence[Forecast]
) -> Chamber:
    office, up = races.office, races.of(year)
    chamber = Chamber(
        office=office.key, name=office.name, races=up.height, has_majority=office.has_majority
    )
    if up["weight"].count():
        chamber = replace(chamber, weights=tuple(up["weight"].fill_null(1)))
    if not office.has_majority or races.omitted.height:  # some races alone make no majority
        return chamber
    dem_held, rep_held = races.held(year)
    chamber = replace(chamber, dem_held=dem_held, rep_held=rep_held)
    if earlier and chamber.size > chamber.seats_up:
        chamber = _with_undecided(chamber, races.undecided(year), earlier)
    half, odd = divmod(chamber.size, 2)
    needed = half + 1 - chamber.dem_held
    if odd:
        return replace(chamber, needed=needed)
    if not (office.tie_to_vice_president and races.public):
        return replace(chamber, needed=needed, can_tie=True)
    match vice_president(year):
        case "D":
            return replace(chamber, needed=needed - 1)
        case "R":
            return replace(chamber, needed=needed)
        case _:
            return replace(chamber, needed=needed, can_tie=True, tie_break=presidency)


def _with_undecided(chamber: Chamber, seats: pl.DataFrame, earlier: Sequence[Forecast]) -> Chamber:
    """Count the undecided ``seats`` by their forecasts, and not for the parties that held them."""
    chances, dem_held, rep_held = np.ones(1), chamber.dem_held, chamber.rep_held
    for forecast in earlier:
        places = forecast.table.select("district").with_row_index("place")
        races = places.join(seats.filter(year=forecast.year), "district", maintain_order="left")
        if races.height:
            outcomes = forecast.outcomes.of_races(races["place"].to_numpy())
            chances = np.convolve(chances, outcomes.seat_probability())
            dem_held -= races.filter(party="D").height
            rep_held -= races.filter(party="R").height
    chamber = replace(chamber, undecided=tuple(chances))
    fewest, most = map(int, chamber.held_changes[[0, -1]])
    return replace(chamber, dem_held=dem_held - fewest, rep_held=rep_held + most)
