"""Experts' ratings: the weight that a rater has earned, and a forecast moved by it.

A rating stands for a lead of z standard deviations. Its ``gap`` from a forecast is z·sd less the
forecast's lead, without the part that all of a rater's gaps share. In earlier elections,

    result − forecast = weight·gap + an error that the election shares + noise
"""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.result import OWN, dropped
from hustings.core.spelling import rows_of
from hustings.core.tables.races import SIGN
from hustings.core.tables.ratings import LEAN, LIKELY, SAFE, TILT, TOSS_UP
from hustings.errors import InputError, some
from hustings.forecasting.full.components import EACH_ROW, Component, ErrorModel, Slope
from hustings.forecasting.results.forecast import Forecast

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

_CAUSE, _KIND = "ratings", f"{OWN}rating"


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


def _of_races(ratings: pl.DataFrame, races: pl.DataFrame) -> pl.DataFrame:
    """The ratings under the names of their ``races``, with each independent's lead for a side."""
    rows = rows_of(ratings["district"], races["district"])
    if unknown := set(ratings["district"].filter(rows.is_null())):
        raise InputError(
            f"The ratings name races that this forecast lacks: {some(sorted(unknown))}. Write "
            "them like PA-07, or GA for a statewide race."
        )
    sides = races.get_column("independent", default=races["district"].clear(races.height))
    sign = sides.gather(rows).replace_strict(SIGN, default=None, return_dtype=pl.Int64)
    signed = pl.when(pl.col("independent"), pl.col("step") != TOSS_UP).then(sign).otherwise(1)
    ratings = ratings.with_columns(races["district"].gather(rows), step=pl.col("step") * signed)
    if sideless := sorted(set(ratings.filter(pl.col("step").is_null())["district"])):
        raise InputError(
            f"The ratings favour an independent in {some(sideless)}, where none stands for a side. "
            "Write D or R for the side that they would sit with."
        )
    return ratings


@dataclass(frozen=True, eq=False)
class Ratings:
    """A user's ratings of one election (``table``), and the weight that each rater has earned."""

    table: pl.DataFrame
    weights: Mapping[str, float]

    def applied_to(self, forecast: Forecast, as_of: dt.date) -> Forecast:
        """Move each race by the mean over its raters of weight times gap. Later ratings wait."""
        known = (pl.col("date") <= as_of).fill_null(True)
        ratings = _of_races(self.table, forecast.table).sort("date", maintain_order=True)
        ratings = ratings.with_row_index()
        latest = ratings.filter(known).unique(["rater", "district"], keep="last")
        unused = ratings.join(latest, on="index", how="anti", maintain_order="left")
        weight = pl.col("rater").replace_strict(self.weights, return_dtype=pl.Float64)
        as_far_as_rated = pl.col("whole_gap").abs()
        move = (weight * pl.col("gap")).clip(-as_far_as_rated, as_far_as_rated)
        races = forecast.table.select(
            "district", "dem_share", "sd", year=pl.lit(self.table["year"][0], pl.Int64)
        )
        moves = (
            gaps(latest.sort("index"), races)
            .group_by("district", maintain_order=True)
            .agg(cause=pl.lit(_CAUSE), effect=move.mean())
        )
        shift = races.join(moves, on="district", how="left", maintain_order="left")["effect"]
        mean = forecast.outcomes.mean + shift.fill_null(0).to_numpy()
        weights = ", ".join(f"{rater} {weight:.2f}" for rater, weight in self.weights.items())
        labels = unused.select(
            pl.concat_str("district", "rater", "date", separator=" ", ignore_nulls=True)
        )
        text = "Ratings count by their earlier record, with weights: {weights}."
        reason = "it is dated after the as-of day, or a later rating is used"
        return replace(
            forecast.with_outcomes(replace(forecast.outcomes, mean=mean)),
            causes=None if forecast.causes is None else pl.concat([forecast.causes, moves]),
            dropped=pl.concat([dropped(_KIND, labels.to_series(), reason), forecast.dropped]),
            notes=(Note("ratings", ASSUMPTION, text, weights=weights), *forecast.notes),
        )
