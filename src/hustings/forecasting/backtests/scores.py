"""Forecasts of past elections, scored against their results and set side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from hustings.core.notes import ROUTINE, Note
from hustings.core.result import Result, detail, dropped
from hustings.core.tables.fundamentals import UNCONTESTED_SHARE
from hustings.errors import InputError, some

_RACE, _GROUP = ("year", "district"), ("year", "model", "horizon")

_LEAST_CHANCE = 1e-4  # a published 0% that came true would otherwise score infinitely badly
_BINS = (0.05, 0.15, 0.25, 0.4, 0.6, 0.75, 0.85, 0.95)
_BASELINE_YEARS = 6

_CHANCE, _WON = pl.col("dem_win_prob"), pl.col("dem_won").cast(pl.Float64)
_SHARE = pl.col("result")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Backtest(Result):
    """``table`` has a row per year, model and horizon, on the races that all models share.

    ``details`` has the same scores on ``all_races`` that each model covers, the years ``pooled``,
    the ``calibration`` of win probabilities and every one of the ``races``.
    """

    all_races: pl.DataFrame = detail()
    pooled: pl.DataFrame = detail()
    calibration: pl.DataFrame = detail()
    races: pl.DataFrame = detail()

    def headline(self) -> list[str]:
        lines = []
        for row in self.pooled.drop_nulls("brier").iter_rows(named=True):
            cover = row["coverage80"]
            intervals = "" if cover is None else f"; 80% intervals held {cover:.1%} of shares"
            lines.append(
                f"{row['model']} ({row['horizon']}; {row['years']}): mean Brier score "
                f"{row['brier']:.4f}{intervals}."
            )
        return lines

    def preview(self) -> pl.DataFrame:
        scores = ("brier", "rmse", "n", "log_score", "coverage80", "wrong")
        shown = self.table.head(80).select("year", "model", "horizon", *scores)
        figures = (
            pl.Series(name, ["" if x is None else f"{x:.4f}" for x in shown[name]])
            for name in ("brier", "rmse")
        )
        return shown.with_columns(figures)

    def plot(self) -> Any:
        """Predicted against observed chances."""
        from hustings.forecasting.backtests.charts import calibration

        return calibration(self.calibration, self.title)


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


def scores(races: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """The scores of each group of ``races``: lower is better, and coverage should be nominal.

    ``races`` has ``dem_win_prob, dem_share, lower80, upper80, lower, upper``, any of them null,
    and the truth: ``dem_won`` and the two-party ``result``, null unless both parties ran.
    """
    given = pl.when("dem_won").then(_CHANCE).otherwise(1 - _CHANCE)
    lead = pl.coalesce(_CHANCE, "dem_share") - 0.5
    miss = pl.col("dem_share") - _SHARE
    return races.group_by(by, maintain_order=True).agg(
        brier=((_CHANCE - _WON) ** 2).mean(),
        rmse=(miss**2).mean().sqrt(),
        n=pl.len().cast(pl.Int64),
        log_score=-given.clip(_LEAST_CHANCE).log().mean(),
        bias=miss.mean(),
        coverage80=_SHARE.is_between(pl.col("lower80"), pl.col("upper80")).mean(),
        coverage95=_SHARE.is_between(pl.col("lower"), pl.col("upper")).mean(),
        n_shares=miss.count().cast(pl.Int64),
        wrong=((lead > 0) != pl.col("dem_won")).sum().cast(pl.Int64),
        expected_seats=pl.when(_CHANCE.count() == pl.len()).then(_CHANCE.sum()),
        dem_seats=pl.col("dem_won").sum().cast(pl.Int64),
    )


def calibration(races: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """For each band of Democratic win probability, its mean and how often Democrats won."""
    races = races.drop_nulls("dem_win_prob")
    edges = np.array([0, *_BINS, 1])
    band = np.searchsorted(_BINS, races["dem_win_prob"].to_numpy())
    return (
        races.with_columns(low=edges[band], high=edges[band + 1])
        .group_by(*by, "low", "high")
        .agg(n=pl.len().cast(pl.Int64), predicted=_CHANCE.mean(), observed=_WON.mean())
        .sort(*by, "low")
    )


def lean_only(races: pl.DataFrame, year: int) -> pl.DataFrame:
    """The baseline: share regressed on presidential lean in the six years before ``year``.

    ``races`` has ``year, district, lean, certain, dem_share``. An unknown lean counts as even.
    """
    from scipy.special import ndtr, ndtri

    recent = pl.col("year").is_between(year - _BASELINE_YEARS, year, closed="left")
    past = races.filter(recent).drop_nulls(["lean", "dem_share"])
    if past.height < 3:
        raise InputError(f"The lean-only baseline needs results and leans from before {year}.")
    design = np.column_stack([np.ones(past.height), past["lean"]])
    fitted = np.linalg.lstsq(design, past["dem_share"].to_numpy())[0]
    sd = max(float(np.std(past["dem_share"].to_numpy() - design @ fitted, ddof=2)), 1e-6)
    now = races.filter(year=year)
    certain = now["certain"].replace_strict(UNCONTESTED_SHARE, default=np.nan).to_numpy()
    contested = np.isnan(certain)
    share = np.where(
        contested, fitted[0] + fitted[1] * now["lean"].fill_null(0).to_numpy(), certain
    )
    levels = {"lower80": 0.1, "upper80": 0.9, "lower": 0.025, "upper": 0.975}
    return now.select("district").with_columns(
        dem_share=share,
        dem_win_prob=np.where(contested, ndtr((share - 0.5) / sd), share > 0.5),
        **{name: share + contested * sd * ndtri(level) for name, level in levels.items()},
    )
