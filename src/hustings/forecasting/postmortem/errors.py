"""A forecast's misses, split by where they arose, and what usual candidates would have won.

With e the result less the forecast, for race i of state s,

    e = μ + u_s + ε_i,    u_s ~ N(0, τ²),    ε_i ~ N(0, σ²).

μ is the mean miss. τ² and σ² come from the one-way analysis of variance, and a state's part is its
n_s races' mean beyond μ, times τ² / (τ² + σ² / n_s). So a state with one race is not blamed for all
that went wrong there.
"""

import numpy as np
import polars as pl

PARTS = {"national_error": "nation", "state_error": "state", "race_error": "race"}

_FEWEST_REPEATS = 10  # races beyond each state's first; with fewer, σ² is too rough to use

_ERROR = pl.col("error")

_ENOUGH_RACES = 100  # an office with fewer borrows its slopes from the elections just before
_SPARE_RACES = 3  # beyond the number of things that are fitted
_PREDICTORS = ("lean", "incumbent")


def split_errors(races: pl.DataFrame) -> pl.DataFrame:
    """Add the columns of ``PARTS``, which sum to ``error`` where there is one.

    ``state_error`` is null if too few races share a ``state`` to tell it from their own.
    """
    missed = races.drop_nulls("error")
    races = races.with_columns(national_error=pl.when(_ERROR.is_not_null()).then(_ERROR.mean()))
    beyond = _ERROR - pl.col("national_error")
    variances = _variances(missed)
    if variances is None:
        return races.with_columns(state_error=pl.lit(None, pl.Float64), race_error=beyond)
    between, within = variances
    trust = between / (between + within / _ERROR.count()) if between else pl.lit(0.0)
    state = pl.when(_ERROR.is_not_null()).then((beyond.mean() * trust).over("state"))
    return races.with_columns(state_error=state, race_error=beyond - state)


def _variances(missed: pl.DataFrame) -> tuple[float, float] | None:
    """τ² and σ², for groups of unequal size."""
    states = missed.group_by("state").agg(
        n=pl.len().cast(pl.Float64),
        mean=_ERROR.mean(),
        squares=((_ERROR - _ERROR.mean()) ** 2).sum(),
    )
    races, count = missed.height, states.height
    if count < 2 or races - count < _FEWEST_REPEATS:
        return None
    sizes, means = states["n"].to_numpy(), states["mean"].to_numpy()
    within = float(states["squares"].sum()) / (races - count)
    among = sizes @ (means - sizes @ means / races) ** 2 / (count - 1)
    usual_size = (races - sizes @ sizes / races) / (count - 1)
    return max(float((among - within) / usual_size), 0.0), within


def error_sizes(races: pl.DataFrame) -> pl.DataFrame:
    """``part, size, share_of_error``: each part's root mean square, and its share of them all."""
    squares = races.select((pl.col(name) ** 2).mean().alias(part) for name, part in PARTS.items())
    square = pl.col("value")
    return (
        squares.unpivot(variable_name="part")
        .drop_nulls()
        .select("part", size=square.sqrt(), share_of_error=(square / square.sum()).fill_nan(None))
    )


# What a usual pair of candidates would have won in each race.
#
# The Democratic share is regressed on the place's presidential lean and on incumbency, with a level
# for each election. A race's replacement share is that fit, with the level taken from the
# election's
# other races. The forecast plays no part, nor do money and a candidate's own past results, which
# are
# part of what is being measured.


def replacement_shares(history: pl.DataFrame, year: int) -> pl.DataFrame:
    """``district, replacement_share`` for one office's contested races of ``year``.

    ``history`` has ``year, district, dem_share, lean, lean_after, incumbent``. The same day's
    presidential vote gives the lean, where it is on record.
    """
    races = history.filter(pl.col("year") <= year).select(
        "year",
        "district",
        "dem_share",
        lean=pl.coalesce("lean_after", "lean"),
        incumbent=pl.col("incumbent").fill_null(0).cast(pl.Float64),
    )
    races = races.drop_nulls().sort("year", descending=True, maintain_order=True)
    races = races.filter(pl.col("year").is_in(races["year"].head(_ENOUGH_RACES).implode()))
    now = races.filter(year=year)
    fitted = len(_PREDICTORS) + races["year"].n_unique()
    if now.height < 2 or races.height < fitted + _SPARE_RACES:
        return now.select("district", replacement_share=pl.lit(None, pl.Float64))
    columns = pl.col("dem_share", *_PREDICTORS)
    centred = races.select(columns - columns.mean().over("year"))
    design = centred.select(_PREDICTORS).to_numpy()
    slopes = np.linalg.lstsq(design, centred["dem_share"].to_numpy())[0]
    level = now["dem_share"].to_numpy() - now.select(_PREDICTORS).to_numpy() @ slopes
    others = (level.sum() - level) / (now.height - 1)
    return now.select("district", replacement_share=now["dem_share"] - level + others)
