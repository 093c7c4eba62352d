"""The generic ballot's trend, and the traits of a poll that every model of polls uses."""

import datetime as dt
from collections.abc import Sequence

import numpy as np
import polars as pl

from hustings.core.tables.races import SIGN
from hustings.forecasting.full.components import (
    EACH_ROW,
    Component,
    Effects,
    ErrorModel,
    FittedErrors,
    walk_loadings,
)
from hustings.numerics.arrays import Floats

FIRM = pl.coalesce("pollster", "poll")
"""Who shares a house effect. A poll with no pollster has one of its own."""

SPONSOR = pl.col("sponsor").replace_strict(SIGN, default=0, return_dtype=pl.Float64)
"""1 if Democrats paid for the poll, −1 if Republicans did, else 0."""

UNSCREENED = pl.col("population").is_in(["rv", "a"]).fill_null(False).cast(pl.Float64)
"""1 for a poll of registered voters or adults, 0 for likely voters."""

PER_FRESH_POLL = 1 / pl.col("fresh").sqrt()
"""Scales a poll's own error: a tracker's release that is half new counts as half a poll."""

YEARLY_MEMORY = 0.87**0.5
"""How much a year counts, relative to the next, in learning about polls: half in ten years."""

LEVEL = Component("level", 0.2, learnt=False)  # as good as flat
STEP = Component("daily step", 0.001, walk=True)
HOUSE_EFFECT = Component("house effect", 0.012, by="firm")
GENERIC_POLLS = ErrorModel(
    (
        LEVEL,
        STEP,
        HOUSE_EFFECT,
        Component("poll's own error", 0.008, by=EACH_ROW, times=PER_FRESH_POLL),
        Component("population", 0.01, times=pl.col("unscreened"), learnt=False),
        Component("sponsor", 0.02, times=pl.col("sponsored"), learnt=False),
    )
)

NO_TREND = pl.DataFrame(
    schema={"date": pl.Date, **dict.fromkeys(("dem_share", "lower", "upper"), pl.Float64)}
)
NO_HOUSE_EFFECTS = pl.DataFrame(
    schema={"pollster": pl.String, "house_effect": pl.Float64, "se": pl.Float64, "polls": pl.UInt32}
)

_LEARNT_CYCLES = 4
_LEARNT_DAYS = 300
_FIRST_PERIOD_DAYS = 3
_LISTED_POLLSTERS = 500
_Z95 = 1.96


# The generic ballot: a random walk seen through pollsters' house effects.
#
# poll = level today + walk(age) + house effect + population + sponsor + noise


class Trend:
    """What an average pollster of likely voters would find, given the polls up to ``as_of``."""

    def __init__(self, polls: pl.DataFrame, as_of: dt.date, errors: FittedErrors) -> None:
        self.as_of, self._errors = as_of, errors
        self._groups = _pooled(polls, as_of)
        self._oldest = float(self._groups["age"].to_numpy().max())
        self._effects = Effects(self._groups, errors.sizes(self._groups))
        self._means = self._effects.estimate(self._groups["error"].to_numpy())
        self._path = np.r_[self._effects.columns[LEVEL.name], self._effects.columns[STEP.name]]
        self._path_covariance = self._effects.covariance(self._path)

    def at(self, ages: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of the share, so many days before ``as_of``."""
        level, step = (self._errors.variances[part] ** 0.5 for part in (LEVEL, STEP))
        steps = step * walk_loadings(ages, self._oldest)
        loadings = np.column_stack([np.full(len(ages), level), steps])
        variance = ((loadings @ self._path_covariance) * loadings).sum(axis=1)
        return 0.5 + loadings @ self._means[self._path], variance

    def today(self) -> tuple[float, float]:
        """The mean and variance of the share on ``as_of``."""
        [mean], [variance] = self.at(np.zeros(1))
        return float(mean), float(variance)

    def table(self) -> pl.DataFrame:
        """``date, dem_share, lower, upper`` (95%), daily from the first poll."""
        ages = np.arange(np.ceil(self._oldest), -1, -1, dtype=float)
        mean, variance = self.at(ages)
        margin = _Z95 * np.sqrt(variance)
        dates = np.datetime64(self.as_of) - ages.astype("timedelta64[D]")
        return pl.DataFrame(
            {"date": dates, "dem_share": mean, "lower": mean - margin, "upper": mean + margin}
        )

    def house_effects(self) -> pl.DataFrame:
        """``pollster, house_effect, se, polls``; positive favours Democrats."""
        first = self._effects.columns[HOUSE_EFFECT.name].start
        firms = (
            self._groups.with_columns(effect=first + HOUSE_EFFECT.groups(self._groups))
            .group_by("firm", "effect")
            .agg(pl.col("polls").sum())
            .sort("polls", "firm", descending=[True, False])
            .head(_LISTED_POLLSTERS)
        )
        effects, sd = firms["effect"].to_numpy(), self._errors.variances[HOUSE_EFFECT] ** 0.5
        return firms.select(
            pollster="firm",
            house_effect=sd * self._means[effects],
            se=sd * np.sqrt(self._effects.covariance(effects).diagonal()),
            polls="polls",
        )


def learn_trend(cycles: Sequence[tuple[pl.DataFrame, dt.date]]) -> FittedErrors:
    """The sizes of the parts, from the latest of some cycles' polls and election days."""
    groups = [
        _pooled(polls, day).filter(pl.col("age") < _LEARNT_DAYS)
        for polls, day in cycles[-_LEARNT_CYCLES:]
    ]
    return GENERIC_POLLS.learn([(each, 1.0) for each in groups if each.height])


def fit_trend(polls: pl.DataFrame, as_of: dt.date, errors: FittedErrors) -> Trend | None:
    """Smooth one cycle's generic-ballot polls; ``None`` if there are none."""
    return Trend(polls, as_of, errors) if polls.height else None


def _pooled(polls: pl.DataFrame, as_of: dt.date) -> pl.DataFrame:
    """Pool each pollster's polls within periods that lengthen with age: 3, 9, 15 ... days."""
    age = (as_of - pl.col("date")).dt.total_days().clip(0).cast(pl.Float64)
    weight = 1 / pl.col("variance")
    return (
        polls.with_columns(age=age)
        .group_by(
            firm=FIRM,
            period=(pl.col("age") / _FIRST_PERIOD_DAYS).sqrt().floor(),
            unscreened=UNSCREENED,
            sponsored=SPONSOR,
            maintain_order=True,
        )
        .agg(
            age=(pl.col("age") * weight).sum() / weight.sum(),
            error=(pl.col("dem_share") * weight).sum() / weight.sum() - 0.5,
            variance=1 / weight.sum(),
            fresh=pl.col("fresh").sum(),
            polls=pl.len(),
        )
    )
