"""The tables of Incerti (2015) that concern forecasts and Q."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.tables.fundamentals import PREDICTORS
from hustings.forecasting.backtests.scores import scores
from hustings.forecasting.results.forecast import Forecast
from hustings.money.audit.comparison import Pot
from hustings.money.audit.statistics import correlation
from hustings.money.objective.marginal import majority_values, printed_majority_values, seat_values

FORMULAS = {
    "q_seats": "seats",
    "q_printed": "majority, as printed",
    "q_normal": "majority, corrected",
    "q_exact": "majority, exact",
}

_INTERVALS = ("lower80", "upper80", "lower", "upper")


@dataclass(frozen=True, kw_only=True, eq=False)
class Exhibits:
    """Every table of the replication, under the name that its file gets."""

    summary_statistics: pl.DataFrame
    coefficients: pl.DataFrame
    predictions: pl.DataFrame
    accuracy: pl.DataFrame
    poll_accuracy: pl.DataFrame
    house_effects: pl.DataFrame
    values: pl.DataFrame
    formulas: pl.DataFrame
    correlations: pl.DataFrame
    by_party: pl.DataFrame
    by_date: pl.DataFrame
    goals: pl.DataFrame
    margin: pl.DataFrame
    districts: pl.DataFrame
    spending_shares: pl.DataFrame
    spending_shares_2016: pl.DataFrame
    finance: pl.DataFrame


def summary_statistics(fundamentals: pl.DataFrame) -> pl.DataFrame:
    """Table 1: each predictor's range over the contested races."""
    long = fundamentals.filter(pl.col("certain").is_null()).unpivot(list(PREDICTORS))
    return long.group_by(pl.col("variable").replace(PREDICTORS), maintain_order=True).agg(
        min=pl.min("value"), median=pl.median("value"), max=pl.max("value")
    )


def predictions(forecast: Forecast, results: pl.DataFrame) -> pl.DataFrame:
    """The contested races' forecasts beside the ``result``, from Jacobson's file."""
    truth = results.filter(year=forecast.year).select(
        "year", "district", result="dem_share", dem_won=pl.col("winner") == "D"
    )
    races = forecast.table.filter(pl.col("sd") > 0)
    return races.select("district", "dem_share", "dem_win_prob", *_INTERVALS).join(
        truth, on="district", maintain_order="left"
    )


def accuracy(forecasts: Mapping[int, Forecast], results: pl.DataFrame) -> pl.DataFrame:
    """Each year's errors out of sample, and its seats; then the errors of all years together."""
    races = pl.concat(predictions(forecast, results) for forecast in forecasts.values())
    won = results.group_by("year").agg(dem_seats=(pl.col("winner") == "D").sum())
    seats = pl.DataFrame(
        [
            (year, one.expected_seats, *one.seat_interval(0.95), one.majority_probability)
            for year, one in forecasts.items()
        ],
        ["year", "expected_seats", "lower", "upper", "majority_probability"],
        orient="row",
    )
    yearly = _errors(races, "year").join(seats, on="year").join(won, on="year").sort("year")
    together = _errors(races.with_columns(year=pl.lit("all")), "year")
    return pl.concat([yearly.cast({"year": pl.String}), together], how="diagonal")


def poll_accuracy(
    forecasts: Mapping[tuple[dt.date, bool], Forecast], results: pl.DataFrame
) -> pl.DataFrame:
    """The poll model on each day, with and without the fundamentals as a last poll."""
    return pl.concat(
        _errors(predictions(forecast, results).with_columns(as_of=day), "as_of").with_columns(
            fundamentals=anchored,
            expected_seats=forecast.expected_seats,
            **{name: pl.lit(figure) for name, figure in forecast.diagnostics.items()},
        )
        for (day, anchored), forecast in forecasts.items()
    )


def values(forecast: Forecast) -> pl.DataFrame:
    """Q for each contested race by each of the ``FORMULAS``, for Republicans as in the paper."""
    outcomes, needed = forecast.outcomes.mirrored(), forecast.seats_needed or 0
    majority = majority_values(outcomes, needed)
    columns = {
        "q_seats": seat_values(outcomes),
        "q_printed": printed_majority_values(outcomes, needed),
        "q_normal": majority.mean_effect + majority.variance_effect,
        "q_exact": majority.exact,
        "mean_effect": majority.mean_effect,
        "variance_effect": majority.variance_effect,
    }
    races = forecast.table.select(pl.lit(forecast.year).alias("year"), "district", "dem_share")
    return races.hstack(pl.DataFrame(columns)).filter(outcomes.total_sd > 0)


def formulas(races: pl.DataFrame, money: Pot, seed: int) -> pl.DataFrame:
    """How each formula in :func:`values` fits the money, and how far short of seats it falls."""
    amounts, rows = money.amounts(races), []
    fits = {name: correlation(amounts, races[name].to_numpy(), seed) for name in FORMULAS}
    for name, label in FORMULAS.items():
        fit, seats = fits[name], fits["q_seats"]
        assert fit and seats
        gap, q = seats - fit, races[name].to_numpy()
        alike = float(np.corrcoef(q, races["q_exact"].to_numpy())[0, 1])
        figures = (
            fit.value,
            *fit.interval(),
            gap.value,
            *gap.interval(limit=2),
            int((q < 0).sum()),
            alike,
        )
        rows.append((races["year"][0], label, *figures))
    names = ["year", "formula", "correlation", "lower", "upper", "gap", "gap_lower", "gap_upper"]
    return pl.DataFrame(rows, [*names, "negative", "with_exact"], orient="row")


def _errors(races: pl.DataFrame, by: str) -> pl.DataFrame:
    wrong = pl.col("wrong") / pl.col("n")
    return scores(races, [by]).select(by, "rmse", "coverage95", contested="n", wrong_winners=wrong)
