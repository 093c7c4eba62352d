"""``hustings.next_house``."""

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.result import Result
from hustings.data.cache.store import Store
from hustings.data.record.calendar import election_year
from hustings.errors import InputError, check_range
from hustings.files.elections.forecast_files import DISTRICT_COLUMNS
from hustings.files.plans.plan_files import read_positions
from hustings.files.reading import values
from hustings.files.reading.own import Source, accounted, given
from hustings.files.reading.table import Table, read_table
from hustings.files.typed import Day
from hustings.forecasting.forecaster import Choices, Forecaster
from hustings.forecasting.load_saved import load_forecast
from hustings.forecasting.results.forecast import Forecast
from hustings.prediction.chamber import chambers, summary, summary_by_control
from hustings.prediction.predict import backtest_label, predict_positions
from hustings.prediction.result import PARTIES, NextHouse

DRAWS = 10_000
MAX_DRAWS = 1_000_000

_LARGEST = 1e9


@accounted
def next_house(
    year: int | None = None,
    *,
    as_of: Day | None = None,
    forecast: Source | Forecast | None = None,
    positions: Source | Result | None = None,
    district_sd: float | None = None,
    national_sd: float | None = None,
    draws: int = DRAWS,
    seed: int = 0,
) -> NextHouse:
    """The distribution of the next chamber's median, party medians and polarization.

    With both ``forecast`` and ``positions``, no public data is used. The forecast's races are
    taken as the whole chamber.

    Args:
        year: The election to forecast and predict; by default the forecast's, or else the next.
        as_of: The last day whose information counts; by default the forecast's.
        forecast: A forecast, a saved .forecast, or a table of district and dem_share.
        positions: What ``predict`` gives, or ``district, party, score`` with
            optional ``se``, and ``party_se`` for the part of it that a party shares.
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
    if forecast is None:
        forecast = Forecaster(store, year, Choices(seed=seed), as_of)(as_of)
    outlook = load_forecast(forecast, district_sd=district_sd, national_sd=national_sd)
    house = simulate_house(
        store, outlook, positions, year=year, as_of=as_of, draws=draws, seed=seed
    )
    return store.credited(house)


def simulate_house(
    store: Store,
    forecast: Forecast,
    positions: Source | None = None,
    *,
    year: int | None = None,
    as_of: Day | None = None,
    draws: int = DRAWS,
    seed: int = 0,
) -> NextHouse:
    """:func:`next_house` as part of another job, whose ``store`` holds its credits and gaps."""
    if year is not None and forecast.year not in (None, year):
        raise InputError(f"The forecast is of {forecast.year}, not {year}. Leave out the year.")
    year = year or forecast.year
    if positions is None:
        year = election_year(year, as_of)
        positions = predict_positions(store, year, as_of=as_of or forecast.as_of)
    table = read_table(positions, expect=DISTRICT_COLUMNS, name="The positions table")
    notes, publishers = list(forecast.notes), set(forecast.sources())
    if isinstance(predicted := given(positions), Result):
        table.use(*table.frame.columns)  # it is our own layout, whose other columns need no listing
        notes += predicted.notes
        publishers.update(predicted.sources())

    stands, filled = read_positions(table, forecast.table["district"])
    if max(abs(figures).max() for figures in stands.values()) > _LARGEST:
        raise InputError(f"{table.origin} has a score or error above {_LARGEST:g}. Rescale them.")
    if filled:
        notes.append(
            Note(
                "missing-positions",
                ASSUMPTION,
                "{count} of {places} places on the ballot have no position. Where one is won, its "
                "member is drawn from the party's other candidates.",
                count=filled,
                places=2 * forecast.table.height,
            )
        )
    simulated = chambers(forecast.outcomes, stands, _shared_errors(table), draws, seed)
    return NextHouse(
        title=f"The House elected in {year}{backtest_label(year)}" if year else "The next House",
        table=summary(simulated),
        by_control=summary_by_control(simulated),
        draws=simulated,
        settings={"year": year, "forecast": forecast.title, "draws": draws, "seed": seed},
        notes=tuple(dict.fromkeys(notes)),
        publishers=tuple(sorted(publishers)),
    )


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
