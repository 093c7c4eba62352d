"""A forecast with a user's ratings brought in."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.result import OWN, dropped
from hustings.errors import InputError, some
from hustings.forecasting.ratings.weights import gaps
from hustings.forecasting.results.forecast import Forecast

_CAUSE, _KIND = "ratings", f"{OWN}rating"


@dataclass(frozen=True, eq=False)
class Ratings:
    """A user's ratings of one election (``table``), and the weight that each rater has earned."""

    table: pl.DataFrame
    weights: Mapping[str, float]

    def applied_to(self, forecast: Forecast, as_of: dt.date) -> Forecast:
        """Move each race by the mean over its raters of weight times gap. Later ratings wait."""
        if unknown := set(self.table["district"]) - set(forecast.table["district"]):
            raise InputError(
                f"The ratings name races that this forecast lacks: {some(sorted(unknown))}. Write "
                "them like PA-07, or GA for a statewide race."
            )
        known = (pl.col("date") <= as_of).fill_null(True)
        ratings = self.table.sort("date", maintain_order=True).with_row_index()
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
