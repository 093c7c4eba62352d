"""Forecasts of past elections, scored against their results and set side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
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
_NAMED = 6

GIVEN = "as given"
"""The horizon of a user's own forecast."""

LEAN_ONLY, LAST_RESULT = _BASELINES = "lean-only", "last-result"
_IN_WORDS = {"full": "the full model"} | {name: f"the {name} baseline" for name in _BASELINES}
_MEASURES = {"brier": "Brier score", "rmse": "typical error"}
_VERDICTS = {"better": "beat", "level": "was level with", "worse": "lost to"}
_DUEL = {
    **dict.fromkeys(("model", "horizon", "rival", "measure", "years"), pl.String),
    "n": pl.Int64,
    **dict.fromkeys(("own_score", "rival_score"), pl.Float64),
    **dict.fromkeys(("verdict", "years_ahead"), pl.String),
}
_DECIMALS = 4  # scores that print alike are level

_CHANCE, _WON = pl.col("dem_win_prob"), pl.col("dem_won").cast(pl.Float64)
_SHARE = pl.col("result")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Backtest(Result):
    """``table`` has a row per year, model and horizon, on the races that all models share.

    ``details`` has the first forecast ``head_to_head`` with each other one, the scores on
    ``all_races`` that each covers, the years ``pooled``, the ``calibration`` of win probabilities
    and every one of the ``races``.
    """

    head_to_head: pl.DataFrame = detail()
    all_races: pl.DataFrame = detail()
    pooled: pl.DataFrame = detail()
    calibration: pl.DataFrame = detail()
    races: pl.DataFrame = detail()

    def headline(self) -> list[str]:
        ours = self.pooled.row(0, named=True)
        duels = self.head_to_head.filter(model=ours["model"], horizon=ours["horizon"])
        name = _IN_WORDS.get(ours["model"], ours["model"])
        if self.pooled.filter(model=ours["model"]).height > 1:
            name += f" ({ours['horizon']})"
        lines = []
        if duels.height:
            rivals = (
                duels.group_by("verdict").agg(pl.col("rival").replace(_IN_WORDS)).sort("verdict")
            )
            said = [f"{_VERDICTS[verdict]} {_listed(names)}" for verdict, names in rivals.rows()]
            lines.append(f"On the same races, {name} {', and '.join(said)}.")
        right = f"Its favourite won {ours['n'] - ours['wrong']:,} of {ours['n']:,} races"
        if (held := ours["coverage80"]) is not None:
            right += f", and its 80% intervals held {held:.0%} of the results"
        return [*lines, f"{right}."]

    def remarks(self) -> list[str]:
        return [
            "The score is the Brier score unless a row names another: the mean squared error of "
            "the chances, averaged over the years. Lower is better, and a coin toss scores 0.25.",
            "Races in one year share a national error, so a verdict on one or two elections is "
            "weak evidence.",
        ]

    def preview(self) -> pl.DataFrame:
        """The verdict against each rival. Scores of different years are never set side by side."""
        if self.head_to_head.is_empty():
            return self.table.select(self.glossary().leading(self.table.columns))
        shown = self.head_to_head.drop("model")
        for name in ("horizon", "measure"):
            if set(shown[name]) <= {"eve", GIVEN, _MEASURES["brier"]}:
                shown = shown.drop(name)
        return shown

    def plot(self) -> Any:
        """Predicted against observed chances."""
        from hustings.forecasting.backtests.charts import calibration

        entrants = self.pooled.select("model", "horizon")
        bands = entrants.join(self.calibration, on=entrants.columns, maintain_order="left_right")
        return calibration(bands, self.title)


def _listed(names: list[str]) -> str:
    if not 1 < len(names) <= _NAMED:
        return some(names, _NAMED)
    return f"{', '.join(names[:-1])} and {names[-1]}"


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
    if shared.is_empty():
        raise InputError("The forecasts have no race in common. Score them one at a time.")
    table = scores(shared, _GROUP)
    if shared.height < races.height:
        text = (
            "In each year all are scored on the same races: those that every forecast covers. "
            "The table of all races scores each on all of its own."
        )
        notes = [*notes, Note("shared-races", ROUTINE, text)]
    pooled = _pooled(shared, table, forecasts.select(_GROUP[1:]).unique(maintain_order=True))
    names = unscored.select(pl.format("{} {}", *_RACE)).to_series().unique(maintain_order=True)
    return Backtest(
        title="Backtest",
        table=table.select(pl.exclude("horizon"), "horizon"),
        all_races=scores(races, _GROUP),
        head_to_head=_head_to_head(table, pooled),
        pooled=pooled,
        calibration=calibration(shared, _GROUP[1:]),
        races=races,
        dropped=dropped("race", names, "it has no result in the years asked for"),
        notes=tuple(notes),
    )


def _pooled(races: pl.DataFrame, yearly: pl.DataFrame, entrants: pl.DataFrame) -> pl.DataFrame:
    """Each of the ``entrants`` over the years in which it gave chances; over all, if none."""
    entrant, brier = entrants.columns, pl.col("brier")
    kept = yearly.filter(brier.is_not_null() | (brier.count().over(entrant) == 0))
    means = kept.group_by(entrant).agg(
        years=pl.col("year").cast(pl.String).str.join(", "), brier=brier.mean()
    )
    rest = scores(races.join(kept, on=_GROUP, how="semi"), entrant).drop("brier")
    return entrants.join(means, on=entrant, maintain_order="left").join(
        rest, on=entrant, maintain_order="left"
    )


def _head_to_head(yearly: pl.DataFrame, entrants: pl.DataFrame) -> pl.DataFrame:
    """The first model against each other forecast of the same horizon, in the years both cover.

    They are judged by the Brier score, or by the error of the shares if one gave no chances.
    """
    first, rows = entrants["model"][0], []
    names = entrants.select("model", "horizon")
    for (_, horizon), (rival, when) in product(
        names.filter(model=first).rows(), names.remove(model=first).rows()
    ):
        if horizon != when and GIVEN not in (horizon, when) and rival not in _BASELINES:
            continue
        both = yearly.filter(model=first, horizon=horizon).join(
            yearly.filter(model=rival, horizon=when), on="year", maintain_order="left"
        )
        for column, measure in _MEASURES.items():
            years = both.select("year", "n", ours=column, theirs=f"{column}_right").drop_nulls()
            if years.height:
                rows.append((first, horizon, rival, measure, *_duel(years)))
                break
    return pl.DataFrame(rows, _DUEL, orient="row")


def _duel(years: pl.DataFrame) -> tuple[object, ...]:
    """The last columns of ``_DUEL``, from each ``year``'s ``n``, ``ours`` and ``theirs``."""
    ours, theirs = years.select(pl.mean("ours", "theirs")).row(0)
    gap = round(ours, _DECIMALS) - round(theirs, _DECIMALS)
    verdict = "better" if gap < 0 else "worse" if gap > 0 else "level"
    ahead = (years["ours"] < years["theirs"]).sum()
    first, last = years["year"][0], years["year"][-1]
    span = str(first) if first == last else f"{first}-{last}"
    return span, years["n"].sum(), ours, theirs, verdict, f"{ahead} of {years.height}"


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
