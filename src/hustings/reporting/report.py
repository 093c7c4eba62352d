"""``hustings.report``."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any, TypeVar

import polars as pl

from hustings.core.offices import HOUSE
from hustings.core.options import takes
from hustings.core.result import Result
from hustings.data.cache.store import Store
from hustings.data.publishers import returns
from hustings.errors import DownloadError, HustingsError, InputError
from hustings.files.reading import values
from hustings.files.reading.own import Source, accounted
from hustings.files.reading.table import read_table
from hustings.forecasting.backtests.backtest import backtest
from hustings.forecasting.forecaster import Forecaster
from hustings.forecasting.load import load_forecast
from hustings.forecasting.options import Choices
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.movement import series
from hustings.money.plans.allocate import FLOOR, allocate
from hustings.money.plans.base_money import given_base, projected_base
from hustings.money.plans.electorates import offices_of
from hustings.money.plans.result import Plan
from hustings.numerics.jobs import run_jobs
from hustings.numerics.threads import serial_blas
from hustings.prediction.next_house import next_house
from hustings.prediction.predict import predict
from hustings.progress import progress
from hustings.reporting.contents import Contents, TrackRecord
from hustings.reporting.options import ReportOptions
from hustings.reporting.page import Report
from hustings.reporting.plans import goals_for
from hustings.reporting.sources import credit_table
from hustings.reporting.track_record import public_record

Part = TypeVar("Part")

_FORTNIGHTS = 8  # of the forecast over time; each is a whole forecast
_EARLIER_ELECTIONS = 3
_FIRST_BACKTEST, _FIRST_OF_INCERTI = 2012, 2000
_STAGES = 5


@accounted
@takes(ReportOptions)
@serial_blas()
def report(options: ReportOptions) -> Report:
    """A forecast with its plans, ideology and track record, as one web page.

    ``.save("page.html")`` writes it. A part that the data at hand cannot fill is left off, and
    the page says why.
    """
    store = Store()
    budgets, left_off = options.amounts(), _LeftOff()
    with progress("Building the report", _STAGES) as advance:
        days = _loaded(options) if options.saved() else _modelled(store, options)
        latest = days[-1]
        chambers = {chamber.office: latest.office(chamber.office) for chamber in latest.chambers}
        advance()
        money, money_notes = _money(store, options, latest, left_off)
        advance()
        plans = _plans(latest, money, budgets, projected=options.spent is None)
        advance()
        positions, ideology = _ideology(options, chambers, left_off)
        advance()
        records = _records(store, options, latest, left_off)
    contents = Contents(
        forecast=latest,
        chambers=chambers,
        series={office: _over_time(days, office) for office in chambers if len(days) > 1},
        plans=plans,
        money=money,
        money_notes=money_notes,
        positions=positions,
        next_house=ideology,
        records=records,
        sources=credit_table({*latest.inputs, *store.read}, store.read),
        notes=left_off.notes,
        simulated=options.simulated,
    )
    return store.credited(
        Report(
            title=f"Report: {latest.title}",
            table=latest.table,
            notes=(*latest.notes, *left_off.notes),
            contents=contents,
        )
    )


class _LeftOff:
    """Public data that is lacking costs a part of the page, not the page."""

    def __init__(self) -> None:
        self.notes: list[str] = []

    def unless(self, name: str, job: Callable[[], Part]) -> Part | None:
        try:
            return job()
        except DownloadError:
            raise  # or else the page would depend on the network
        except HustingsError as error:
            self.notes.append(f"{name} is left off. {str(error).splitlines()[0]}")
            return None


def _is_public(forecast: Forecast) -> bool:
    return bool(forecast.sources())


def _modelled(store: Store, options: ReportOptions) -> list[Forecast]:
    """The forecast on its day and in each of the fortnights before, oldest first."""
    forecaster = Forecaster(store, options.year, Choices.of(options), options.as_of)
    latest = forecaster(options.as_of)
    assert latest.as_of is not None
    days = [latest.as_of - dt.timedelta(weeks=2 * back) for back in range(_FORTNIGHTS, 0, -1)]
    office = forecaster.offices[0]
    campaign_start = office.election_day(office.previous_election(forecaster.year))
    return [*(forecaster(day) for day in days if day > campaign_start), latest]


def _loaded(options: ReportOptions) -> list[Forecast]:
    year = options.year
    days = [load_forecast(source, seats_needed=options.seats_needed) for source in options.saved()]
    dates = {day.as_of for day in days}
    if len(days) > 1 and (
        None in dates or len(dates) < len(days) or len({day.year for day in days}) > 1
    ):
        raise InputError(
            "Several forecasts must be .forecast files of one election, from different days."
        )
    if year is not None and days[0].year not in (None, year):
        raise InputError(f"The forecast is of {days[0].year}, not {year}.")
    return sorted(days, key=lambda day: day.as_of or dt.date.min)


def _over_time(days: Sequence[Forecast], office: str) -> Result:
    return series((day.as_of, day.office(office)) for day in days if day.as_of)


def _money(
    store: Store, options: ReportOptions, forecast: Forecast, left_off: _LeftOff
) -> tuple[pl.DataFrame | None, Sequence[str]]:
    """What others will spend on each side of each race, and notes on it."""
    if options.spent is not None:
        return _given_money(options.spent, forecast), ()
    year, day = forecast.year, forecast.as_of
    if not (_is_public(forecast) and year and day):
        return None, ()
    base = left_off.unless("Spending", lambda: projected_base(store, forecast, year, day, FLOOR))
    return (None, ()) if base is None else (base.parts, base.notes)


def _given_money(spent: Source, forecast: Forecast) -> pl.DataFrame:
    districts = forecast.table["district"]
    sides = given_base(spent, districts, "D", 0, offices_of(forecast)).dollars
    return pl.concat(
        pl.DataFrame({"district": districts, "side": side, "base": base})
        for side, base in sides.items()
    )


def _plans(
    forecast: Forecast, money: pl.DataFrame | None, budgets: list[float], *, projected: bool
) -> list[Plan]:
    """Money that was ``projected`` stands as it is; a user's has its gaps filled."""
    spent = None if money is None else money.select("district", "side", amount="base")
    floor = FLOOR if projected and money is not None else None
    shared = {"forecast": forecast, "spent": spent, "floor": floor, "whole_budget": money is None}
    tasks = [
        {"party": party, "goal": goal, "budget": budget, **shared}
        for party, goal, budget in product("DR", goals_for(forecast), budgets)
    ]
    return run_jobs(_plan, tasks, "Planning")


def _plan(options: dict[str, Any]) -> Plan:
    return allocate(**options, sensitivity=False)


def _ideology(
    options: ReportOptions, chambers: Mapping[str, Forecast], left_off: _LeftOff
) -> tuple[pl.DataFrame | None, Result | None]:
    """The candidates' positions and the next chamber's. Public ones are of the House alone."""
    office, forecast = next(iter(chambers.items()))
    positions, year, day = options.positions, forecast.year, forecast.as_of
    if positions is None and office in ("", HOUSE.key) and _is_public(forecast) and year:
        positions = left_off.unless("Ideology", lambda: predict(year, as_of=day, seed=options.seed))
    if positions is None:
        return None, None
    if forecast.chamber.size > forecast.chamber.races:  # its races are not the whole chamber
        return _candidates(positions), None
    chamber = next_house(forecast=forecast, positions=positions, seed=options.seed)
    return _candidates(positions), chamber


def _records(
    store: Store, options: ReportOptions, latest: Forecast, left_off: _LeftOff
) -> dict[str, TrackRecord]:
    """A user's saved forecast has none, since the history that it came from is not at hand."""
    records = {}
    if latest.year and (_is_public(latest) or not options.saved()):
        for chamber in latest.chambers:
            job = partial(_record, store, options, latest, latest.year, chamber.office)
            if record := left_off.unless("The track record", job):
                records[chamber.office] = record
    return records


def _record(
    store: Store, options: ReportOptions, latest: Forecast, year: int, office: str
) -> TrackRecord:
    """Backtests of the elections before ``year``; the user's edits concern ``year`` alone."""
    if not _is_public(latest):
        own = Forecaster(store, year, Choices.of(options)).offices[0]
        result = backtest(
            [own.previous_election(year, back) for back in (2, 1)],
            office=options.office,
            term=options.term,
            model=latest.model,
            races=options.races,
            polls=options.polls,
            seed=options.seed,
        )
        return TrackRecord(result.table, result.calibration)
    first = _FIRST_BACKTEST if latest.model == "full" else _FIRST_OF_INCERTI
    # Even years serve for governors too: an odd one has only two or three races.
    years = HOUSE.elections(first, min(year - 1, returns.last_counted()))[-_EARLIER_ELECTIONS:]
    if not years:
        raise InputError(f"The model's backtests start in {first}.")
    return public_record(store, years, office or HOUSE.key, latest.model, options.seed)


def _candidates(positions: Source) -> pl.DataFrame:
    table = read_table(positions, expect=("district",))
    name, error = table.find("name"), table.find("se")
    return (
        values.districts(table, table.require("district"), house_only=False)
        .to_frame("district")
        .with_columns(
            party=values.parties(table, table.require("party")),
            name=values.text(table, name) if name else pl.lit(None, pl.String),
            score=values.numbers(table, table.require("score")),
            se=values.numbers(table, error).fill_null(0) if error else pl.lit(0.0),
        )
    )
