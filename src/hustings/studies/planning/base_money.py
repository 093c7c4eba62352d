"""The money that a forecast already reflects: a user's figures, or a projection from the FEC's."""

import datetime as dt
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from hustings.allocation.projection import LateMoney, learn_late_money, project
from hustings.errors import InputError, some
from hustings.numerics.arrays import Floats
from hustings.sources.files.table import Source
from hustings.sources.money.spent import read_spent
from hustings.sources.plans.plan_files import rows_of
from hustings.sources.publishers import fec_reports, medsl
from hustings.studies.forecasts.forecaster import Choices, Forecaster
from hustings.studies.money.spending import outside_money
from hustings.studies.record.finances import finances
from hustings.tables.districts import election_day
from hustings.tables.forecast import Forecast
from hustings.tables.result import dropped

_LOW_OUTSIDE = (
    "The record of outside money in {} is incomplete. Both parties get the one rate learnt from "
    "it, so bases in close races are low, and gains there overstated."
)


@dataclass(frozen=True, eq=False)
class Base:
    """Each party's (races,) ``dollars``, and what a reader should know of them."""

    dollars: dict[str, Floats]
    notes: tuple[str, ...] = ()
    details: dict[str, pl.DataFrame] = field(default_factory=dict)
    dropped: pl.DataFrame = field(default_factory=dropped)


def given_base(spent: Source, districts: pl.Series, party: str, floor: float) -> Base:
    """The user's figures as they stand. A race with none gets ``floor``."""
    table = read_spent(spent)
    rows = rows_of(table["district"], districts)
    if rows.count() == 0:
        raise InputError(
            f"No district in the table of spending ({some(table['district'], 3)}) is in the "
            f"forecast ({some(districts, 3)}). Use the same names in both."
        )
    known, dollars = table.filter(rows.is_not_null()), {}
    for side, column in (("D", "dem_spent"), ("R", "rep_spent")):
        amounts = known[column].fill_null(0).to_numpy()
        dollars[side] = np.bincount(rows.drop_nulls().to_numpy(), amounts, len(districts))
    empty = districts.filter(dollars[party] <= 0)
    note = f"{len(empty)} races have no recorded money and start from ${floor:,.0f}: {some(empty)}."
    return Base(
        {side: np.where(amounts > 0, amounts, floor) for side, amounts in dollars.items()},
        notes=(note,) if len(empty) else (),
        dropped=dropped(
            "spending", table["district"].filter(rows.is_null()), "not in the forecast"
        ),
    )


def projected_base(forecast: Forecast, year: int, as_of: dt.date, floor: float) -> Base:
    """Election-day spending as it could be projected on ``as_of``, and never below ``floor``."""
    outside, gaps = outside_money(year, as_of) if year >= min(fec_reports.CYCLES) else (None, [])
    sides = None if outside is None else _sides(forecast, year, as_of, outside)
    if sides is None or sides["receipts"].count() == 0:
        raise InputError(
            f"No candidate's report for {year} is on file by {as_of}, so spending cannot be "
            "projected. Give it with --spent, or split a whole budget with --whole-budget."
        )
    precedent = min(year - 2, medsl.LAST_YEAR)
    late, basis = LateMoney(), "receipts at the rate so far, and outside money only as filed"
    if precedent in fec_reports.CYCLES:
        then = election_day(precedent) - max(election_day(year) - as_of, dt.timedelta(0))
        late, rough = _late_money(precedent, max(then, dt.date(precedent - 1, 1, 1)))
        gaps += [_LOW_OUTSIDE.format(precedent)] * rough
        basis = f"later receipts and outside money as they came in {precedent}"
    sides = project(sides, late).with_columns(pl.col("base").clip(floor))
    notes = [
        f"The base is projected election-day spending: spent and in hand by {as_of}, with "
        f"{basis}. It is at least ${floor:,.0f}.",
        *gaps,
    ]
    close = sides.filter("imputed", pl.col("win_prob").is_between(0.05, 0.95))
    if close.height:
        names = close.select(pl.format("{} ({})", "district", "side")).to_series()
        notes.append(
            f"With no report on file, these take the money of similar nominees: {some(names)}."
        )
    dollars = {side: sides.filter(side=side)["base"].to_numpy() for side in "DR"}
    return Base(dollars, tuple(notes), {"base": sides.drop("pace", "win_prob")})


def _late_money(year: int, as_of: dt.date) -> tuple[LateMoney, bool]:
    """The rates from ``as_of`` on, and whether the record of outside money is incomplete."""
    forecast = Forecaster(year, Choices())(as_of)
    outside, gaps = outside_money(year)
    final = _sides(forecast, year, dt.date(year + 1, 2, 1), outside)
    sides = _sides(forecast, year, as_of, outside)
    return learn_late_money(sides.with_columns(final_spent=final["spent"])), bool(gaps)


def _sides(forecast: Forecast, year: int, as_of: dt.date, outside: pl.DataFrame) -> pl.DataFrame:
    """The table that :mod:`hustings.allocation.projection` works on, in the forecast's order."""
    chances = {"D": pl.col("dem_win_prob"), "R": 1 - pl.col("dem_win_prob")}
    keys = ["district", "side"]
    # Of a party's several candidates, the best funded stands for it: who led is not yet known.
    filed = finances(year, as_of).rename({"party": "side"}).drop_nulls("receipts")
    filed = filed.sort("receipts", "name").unique(keys, keep="last")
    elapsed = (pl.col("through") - election_day(year - 2)).dt.total_days().clip(90)
    left = (election_day(year) - pl.col("through")).dt.total_days().clip(0)
    return (
        pl.concat(
            forecast.table.select("district", side=pl.lit(side), win_prob=chance)
            for side, chance in chances.items()
        )
        .join(
            filed.select(*keys, "receipts", "spent", "cash", "through"),
            on=keys,
            how="left",
            maintain_order="left",
        )
        .join(
            outside.group_by(keys).agg(outside=pl.col("amount").sum()),
            on=keys,
            how="left",
            maintain_order="left",
        )
        .with_columns(
            pl.col("outside").fill_null(0), pace=pl.col("receipts").clip(0) * left / elapsed
        )
    )
