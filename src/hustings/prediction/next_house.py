"""``hustings.next_house``."""

import polars as pl

import hustings
from hustings.core.result import Result
from hustings.data.record.calendar import election_year
from hustings.errors import InputError, check_range
from hustings.files.elections.forecast_files import DISTRICT_COLUMNS
from hustings.files.plans.plan_files import read_positions
from hustings.files.reading import values
from hustings.files.reading.own import Source, accounted, given
from hustings.files.reading.table import Table, read_table
from hustings.files.typed import Day
from hustings.forecasting.load import load_forecast
from hustings.forecasting.results.forecast import Forecast
from hustings.prediction.chamber_result import QUANTITIES, NextHouse
from hustings.prediction.model.chamber import chambers
from hustings.prediction.predict import backtest_label, predict
from hustings.prediction.result import INTERVALS, PARTIES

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
    draws: int = 10_000,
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
    """
    check_range("draws", draws, 1, MAX_DRAWS)
    check_range("seed", seed, 0)
    if forecast is None:
        forecast = hustings.forecast(year, as_of=as_of, seed=seed)
    outlook = load_forecast(forecast, district_sd=district_sd, national_sd=national_sd)
    if year is not None and outlook.year not in (None, year):
        raise InputError(f"The forecast is of {outlook.year}, not {year}. Leave out the year.")
    year = year or outlook.year
    if positions is None:
        year = election_year(year, as_of)
        positions = predict(year, as_of=as_of or outlook.as_of)
    notes = [*outlook.notes]
    if isinstance(predicted := given(positions), Result):
        notes, positions = [*notes, *predicted.notes], predicted.table

    table = read_table(positions, expect=DISTRICT_COLUMNS, name="The positions table")
    stands, filled = read_positions(positions, outlook.table["district"])
    if max(abs(figures).max() for figures in stands.values()) > _LARGEST:
        raise InputError(f"{table.origin} has a score or error above {_LARGEST:g}. Rescale them.")
    simulated = chambers(outlook.outcomes, stands, _shared_errors(table), draws, seed)
    races = outlook.table.height
    if filled:
        notes.append(
            f"{filled} of {2 * races} places on the ballot have no position. Where one is won, "
            "its member is drawn from the party's other candidates."
        )
    lead = 2 * pl.col("dem_seats") - races
    majority = lead.sign().replace_strict({1: "D", -1: "R", 0: "tie"})
    simulated = simulated.with_row_index("draw", 1).with_columns(majority=majority)
    by_control = [
        _summary(part).select(
            pl.lit(name).alias("majority"), pl.lit(part.height / draws).alias("chance"), pl.all()
        )
        for (name,), part in simulated.sort("majority").group_by("majority", maintain_order=True)
    ]
    return NextHouse(
        title=f"The House elected in {year}{backtest_label(year)}" if year else "The next House",
        table=_summary(simulated),
        by_control=pl.concat(by_control),
        draws=simulated,
        settings={"year": year, "forecast": outlook.title, "draws": draws, "seed": seed},
        notes=tuple(dict.fromkeys(notes)),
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


def _summary(draws: pl.DataFrame) -> pl.DataFrame:
    value = pl.col("value")
    long = draws.select(pl.col(*QUANTITIES).cast(pl.Float64)).unpivot(variable_name="quantity")
    return long.group_by("quantity", maintain_order=True).agg(
        mean=value.mean(),
        sd=value.std(ddof=0),
        **{name: value.quantile(level, "linear") for name, level in INTERVALS.items()},
    )
