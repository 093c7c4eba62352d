"""``hustings.next_house``."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.offices import HOUSE, SENATE
from hustings.core.result import Result
from hustings.data.cache.store import Store
from hustings.data.record.calendar import election_year
from hustings.errors import InputError, check_range
from hustings.files.elections.calls import read_calls
from hustings.files.elections.forecast_files import DISTRICT_COLUMNS
from hustings.files.plans.plan_files import POSITIONS, read_positions
from hustings.files.reading import values
from hustings.files.reading.own import Source, accounted, given
from hustings.files.reading.table import Table, read_table
from hustings.files.typed import Day
from hustings.forecasting.load_saved import load_forecast
from hustings.forecasting.results.forecast import Forecast
from hustings.numerics.arrays import Floats
from hustings.prediction.chamber import Seats, chambers, summary, summary_by_control
from hustings.prediction.load import chamber_named
from hustings.prediction.load_winners import Winners, forecast_winners, office_of, public_winners
from hustings.prediction.predict import backtest_label, predict_positions
from hustings.prediction.result import PARTIES, NextHouse, Predictions
from hustings.wording import option

DRAWS = 10_000
MAX_DRAWS = 1_000_000

_LARGEST = 1e9
_RACE = ["district", "party"]


@accounted
def next_house(
    year: int | None = None,
    *,
    office: str | None = None,
    as_of: Day | None = None,
    forecast: Source | Forecast | None = None,
    winners: Source | None = None,
    positions: Source | Result | None = None,
    holdovers: Source | None = None,
    district_sd: float | None = None,
    national_sd: float | None = None,
    draws: int = DRAWS,
    seed: int = 0,
) -> NextHouse:
    """Where the next House or Senate will stand: its median, pivots, parties and polarization.

    For an election that is over, this describes the chamber that was elected. With ``positions``
    and either ``forecast`` or ``winners``, no public data is used, and their races are taken as
    all that are up.

    Args:
        year: The election; by default that of the forecast or positions, or else the next.
        office: house or senate; by default that of the forecast or positions, or else the House.
        as_of: The last day whose information counts; by default the forecast's. On a day before a
            past election, its winners are forecast.
        forecast: A forecast, a saved .forecast, or a table of district and dem_share.
        winners: A table of district and winner, D or R. The races that it leaves out follow the
            forecast, or the results if the election is over.
        positions: What ``predict`` gives, or ``district, party, score`` with
            optional ``se``, and ``party_se`` for the part of it that a party shares.
        holdovers: With your own positions, the ``party, score`` and optional ``se`` of the members
            whose seats are not up.
        district_sd: For a table of shares, each race's own error; by default 0.03.
        national_sd: For a table of shares, the error that all races share; by default 0.02.
        draws: How many chambers to simulate.
        seed: The same seed and inputs give the same result.

    Examples:
        >>> import hustings, polars as pl
        >>> shares = pl.DataFrame({"district": ["a", "b", "c"], "dem_share": [0.9, 0.8, 0.1]})
        >>> positions = pl.DataFrame(
        ...     {
        ...         "district": ["a", "b", "c", "a", "b", "c"],
        ...         "party": ["D", "D", "D", "R", "R", "R"],
        ...         "score": [-0.75, -0.25, -0.25, 0.25, 0.25, 0.5],
        ...     }
        ... )
        >>> house = hustings.next_house(forecast=shares, positions=positions)
        >>> house.table.filter(quantity="median")["mean"].item()
        -0.25
    """
    store = Store()
    check_range("draws", draws, 1, MAX_DRAWS)
    check_range("seed", seed, 0)
    chamber = None if office is None else chamber_named(office)
    if positions is not None and isinstance(predicted := given(positions), Predictions):
        if chamber not in (None, chamber_named(predicted.office)):
            raise InputError(f"The positions are not for the {office}. Leave out the office.")
        year, chamber = year or predicted.year, chamber_named(predicted.office)
    outlook = None
    if forecast is not None:
        outlook = load_forecast(
            forecast,
            office=chamber.key if chamber else None,
            district_sd=district_sd,
            national_sd=national_sd,
        )
        chamber = office_of(outlook)
    chamber = chamber or HOUSE
    called = (
        {}
        if winners is None
        else dict(read_calls(winners, (chamber,))["district", "winner"].rows())
    )
    if winners is not None and not called:
        raise InputError("The winners table names no winner. Give each race's as D or R.")
    if outlook is not None:
        chosen = forecast_winners(outlook, called, year)
    elif called and positions is not None and year is None:
        chosen = Winners(office=chamber, party=called)
    else:
        chosen = public_winners(store, chamber, election_year(year, as_of), as_of, called, seed)
    return store.credited(_simulated(store, chosen, positions, holdovers, as_of, draws, seed))


def simulate_house(
    store: Store, forecast: Forecast, positions: Source | None = None, *, seed: int = 0
) -> NextHouse:
    """:func:`next_house` as part of another job, whose ``store`` holds its credits and gaps."""
    winners = forecast_winners(forecast, {}, None)
    return _simulated(store, winners, positions, None, None, DRAWS, seed)


def _simulated(
    store: Store,
    winners: Winners,
    positions: Source | None,
    holdovers: Source | None,
    as_of: Day | None,
    draws: int,
    seed: int,
) -> NextHouse:
    forecast, year = winners.forecast, winners.year
    if positions is None:
        year = election_year(year, as_of)
        known = as_of or (forecast.as_of if forecast else None)
        positions = predict_positions(store, year, office=winners.office, as_of=known)
    table = read_table(positions, expect=DISTRICT_COLUMNS, name="The positions table")
    notes, publishers = list(winners.notes), set(forecast.sources() if forecast else ())
    if isinstance(predicted := given(positions), Result):
        table.use(*table.frame.columns)  # it is our own layout, whose other columns need no listing
        notes += predicted.notes
        publishers.update(predicted.sources())
    held = _held(holdovers, predicted, winners)
    named = held.select(*_RACE, "name")
    if isinstance(predicted, Predictions):
        ballot = _ballot(predicted, winners)
        named = pl.concat([named, ballot.select(*_RACE, "name").unique(_RACE, keep="none")])
        table = read_table(ballot.select(*_RACE, "name", "score", "se", "party_se"))

    settled = list(winners.party.values())
    stands, filled = read_positions(table, winners.races, winners.office, settled)
    stands = {
        party: np.hstack([up, held["score", "se"].to_numpy().T]) for party, up in stands.items()
    }
    _check_size(stands)
    if filled:
        text = (
            "{count} of {places} places on the ballot have no position. Where one is won, its "
            "member is drawn from the party's other candidates."
        )
        places = len(settled) or 2 * len(winners.races)
        notes.insert(0, Note("missing-positions", ASSUMPTION, text, count=filled, places=places))
    seats = Seats(
        names=pl.concat([winners.races, held["district"]]),
        outcomes=forecast.outcomes if forecast else None,
        settled=np.array([*settled, *held["party"]], str) == "D",
        positions=stands,
        shared=_shared_errors(table),
        filibuster=winners.office == SENATE,
    )
    simulated, pivotal = chambers(seats, draws, seed)
    name = winners.office.name
    label = backtest_label(year) if year and forecast else ""
    return NextHouse(
        title=f"The {name} after the election of {year}{label}" if year else f"The next {name}",
        table=summary(simulated),
        by_control=summary_by_control(simulated),
        pivotal=pivotal.join(named, on=_RACE, how="left", maintain_order="left").select(
            "quantity", "name", "party", "district", "chance"
        ),
        draws=simulated,
        seats=len(seats.names),
        settings={
            "year": year,
            "forecast": forecast.title if forecast else None,
            "draws": draws,
            "seed": seed,
        },
        notes=tuple(dict.fromkeys(notes)),
        publishers=tuple(sorted(publishers)),
    )


def _ballot(predicted: Predictions, winners: Winners) -> pl.DataFrame:
    """Everyone who may win. Of a party's several nominees, a known winner stands alone."""
    unnamed = predicted.unnamed.filter(pl.col("district").is_in(winners.races.implode()))
    ballot = pl.concat([predicted.table, unnamed], how="diagonal")
    if winners.elected is None:
        return ballot
    others = ballot.join(winners.elected, on=_RACE, how="anti")
    return pl.concat([others, ballot.join(winners.elected, on=[*_RACE, "name"], how="semi")])


def _held(own: Source | None, predicted: object, winners: Winners) -> pl.DataFrame:
    """``district, party, name, score, se`` of the members whose seats are not up."""
    if own is not None:
        table = POSITIONS.table(own)
        seats = pl.format("not up {}", pl.int_range(1, pl.len() + 1))
        name = table.find("name")
        return POSITIONS.read(table).with_columns(
            pl.col("se").fill_null(0),
            district=seats,
            name=values.text(table, name) if name else pl.lit(None, pl.String),
        )
    if isinstance(predicted, Predictions) and predicted.holdovers is not None:
        return predicted.holdovers
    chamber = winners.forecast and winners.forecast.chamber
    if (chamber and chamber.size > chamber.races) or (
        winners.office == SENATE and len(winners.races) < SENATE.seats
    ):
        raise InputError(
            "The members whose seats are not up need positions too, on the same scale as yours. "
            f"Give their party and score as {option('holdovers')}."
        )
    text, number = pl.String, pl.Float64
    return pl.DataFrame(
        schema={"district": text, "party": text, "name": text, "score": number, "se": number}
    )


def _check_size(stands: Mapping[str, Floats]) -> None:
    if max(abs(figures).max() for figures in stands.values()) > _LARGEST:
        raise InputError(f"The positions have a score or error above {_LARGEST:g}. Rescale them.")


def _shared_errors(table: Table) -> dict[str, float]:
    column = table.find("party_se")
    if column is None:
        return dict.fromkeys(PARTIES, 0.0)
    errors, parties = values.numbers(table, column), values.parties(table, table.require("party"))
    table.reject_where(errors < 0, column, "cannot be negative.")
    return {
        party: float(errors.filter(parties == party).fill_null(0).to_numpy().mean())
        for party in PARTIES
    }
