"""Several forecasts' scores, side by side."""

import polars as pl

from hustings.core.notes import ROUTINE, Note
from hustings.core.result import dropped
from hustings.errors import InputError, some
from hustings.forecasting.backtests.result import Backtest
from hustings.forecasting.backtests.scoring import calibration, scores

_RACE, _GROUP = ("year", "district"), ("year", "model", "horizon")


def compared(
    forecasts: pl.DataFrame, record: pl.DataFrame, years: list[int], notes: list[Note]
) -> Backtest:
    """Score ``forecasts`` against the ``record``, on the races that all share and on their own."""
    if (twice := forecasts.filter(pl.struct(*_GROUP, "district").is_duplicated())).height:
        raise InputError(f"Two forecasts are named {twice['model'][0]!r}. Rename one.")
    truth = record.filter(pl.col("year").is_in(years)).drop_nulls("dem_won")
    truth = truth.select(*_RACE, "dem_won", result="dem_share")
    races = forecasts.join(truth, on=_RACE, maintain_order="left").sort("year", maintain_order=True)
    unscored = forecasts.join(truth, on=_RACE, how="anti", maintain_order="left")
    if lost := set(forecasts["model"]) - set(races["model"]):
        raise InputError(
            f"No race of {some(sorted(lost))} has a result in {some(years)}. Check its years, and "
            "write districts like PA-07."
        )
    entrants = pl.struct("model", "horizon").n_unique().over("year")
    shared = races.filter(pl.len().over(_RACE) == entrants)
    # A share counts only if everyone who forecast shares that year forecast this one.
    with_shares = pl.col("dem_share").count().over(_RACE)
    shared = shared.with_columns(
        result=pl.when(with_shares == with_shares.max().over("year")).then("result")
    )
    table = scores(shared, _GROUP)
    if shared.height < races.height:
        text = (
            "In each year all are scored on the same races: those that every forecast covers. "
            "The table of all races scores each on all of its own."
        )
        notes = [*notes, Note("shared-races", ROUTINE, text)]
    yearly = (
        table.group_by(_GROUP[1:])
        .agg(
            pl.col("year").filter(pl.col("brier").is_not_null()).cast(pl.String).str.join(", "),
            pl.mean("brier"),
        )
        .rename({"year": "years"})
    )
    pooled = (
        scores(shared, _GROUP[1:]).drop("brier").join(yearly, on=_GROUP[1:], maintain_order="left")
    )
    names = unscored.select(pl.format("{} {}", *_RACE)).to_series().unique(maintain_order=True)
    return Backtest(
        title="Backtest",
        table=table.select(pl.exclude("horizon"), "horizon"),
        all_races=scores(races, _GROUP),
        pooled=pooled.select(*_GROUP[1:], "years", "brier", pl.exclude(*yearly.columns)),
        calibration=calibration(shared, _GROUP[1:]),
        races=races,
        dropped=dropped("race", names, "it has no result in the years asked for"),
        notes=tuple(notes),
    )
