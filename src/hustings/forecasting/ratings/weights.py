"""How far ratings have known better than the model.

A rating stands for a lead of z standard deviations. Its ``gap`` from a forecast is z·sd less the
forecast's lead, without the part that all of a rater's gaps share. In earlier elections,

    result − forecast = weight·gap + an error that the election shares + noise
"""

import polars as pl

from hustings.core.tables.ratings import LEAN, LIKELY, SAFE, TILT, TOSS_UP
from hustings.forecasting.full.components import EACH_ROW, Component, ErrorModel, Slope

# The normal quantiles of 50%, 67%, 83%, 95% and 99%: about how often such favourites have won.
_LEADS = {TOSS_UP: 0.0, TILT: 0.45, LEAN: 0.95, LIKELY: 1.65, SAFE: 2.3}

_PRIOR_RACES = 10  # with no gap, beside which a list shows how its rater sees the nation
_LEAST_KEPT = 0.25  # of a race's gap, whatever the rater says of other races

PRIOR_WEIGHT = 0.3
"""That of a rater with no record."""

_WEIGHT = Slope("weight", PRIOR_WEIGHT, 0.2, pl.col("gap"))
_MODEL = ErrorModel(
    (
        Component("election", 0.015),
        Component("weight's change", 0.15, times=pl.col("gap")),
        Component("noise", 1.0, by=EACH_ROW, times=pl.col("sd")),
    ),
    (_WEIGHT,),
)


def gaps(ratings: pl.DataFrame, forecasts: pl.DataFrame) -> pl.DataFrame:
    """The rows of ``ratings`` that say anything of an uncertain race, each with its ``gap``.

    "Safe" only says that a lead is at least so large. The mean gap of a long list is taken out,
    because raters follow the nation no better than its polls do. A gap keeps the sign of the
    ``whole_gap``, so that no race moves away from its rating.
    """
    step, lead = pl.col("step"), pl.col("dem_share") - 0.5
    rated = step.sign() * step.abs().replace_strict(_LEADS, return_dtype=pl.Float64) * pl.col("sd")
    agreed = (step.abs() == SAFE) & (step.sign() * (lead - rated) > 0)
    gap = rated - lead
    shared = (gap.sum() / (pl.len() + _PRIOR_RACES)).over("year", "rater")
    kept = (1 - shared / gap).clip(_LEAST_KEPT)
    return (
        ratings.join(forecasts, on=["year", "district"], maintain_order="left")
        .filter(pl.col("sd") > 0, ~agreed)
        .with_columns(whole_gap=gap, gap=(gap * kept).fill_nan(0))
    )


def learn_weight(earlier: pl.DataFrame) -> float:
    """The weight, from 0 to 1, that :func:`gaps` with their ``result`` have earned."""
    rows = (
        earlier.drop_nulls("result")
        .group_by("year", "district", maintain_order=True)
        .agg(
            pl.mean("gap", "sd"),
            error=(pl.col("result") - pl.col("dem_share")).first(),
            variance=0.0,
        )
    )
    fit = _MODEL.learn([(election, 1.0) for election in rows.partition_by("year")])
    return min(max(fit.slope(_WEIGHT), 0.0), 1.0)
