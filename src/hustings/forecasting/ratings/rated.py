"""A forecast with a user's ratings brought in."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import replace

import polars as pl

from hustings.core.result import OWN, dropped
from hustings.data.cache.store import Store
from hustings.data.publishers import raters
from hustings.errors import InputError, some
from hustings.forecasting.ratings.weights import PRIOR_WEIGHT, gaps, learn_weight
from hustings.forecasting.results.forecast import Forecast

Past = Callable[[int], pl.DataFrame]
"""An earlier year's ``year, office, district, dem_share, sd`` on its eve, with the ``result``."""

_ELECTIONS = 4  # of a rater's record
_NAMES = {"cook": "cook", "inside|rothenberg": "inside", "sabato|crystal": "sabato"}
_CAUSE, _KIND = "ratings", f"{OWN}rating"


class Ratings:
    """A user's ratings of one election, and the weight that each rater's record earns."""

    def __init__(
        self, store: Store, own: pl.DataFrame, year: int, offices: list[str], past: Past | None
    ) -> None:
        """``own`` may have earlier years too. Without a ``past``, every weight is the prior's."""
        self._ratings, self._year = own.filter(year=year), year
        if self._ratings.is_empty():
            years = some(own["year"].unique().sort())
            raise InputError(f"The ratings are for {years}, and none is for {year}.")
        self._weights = {}
        for rater in self._ratings["rater"].unique().sort():
            record = own.filter(pl.col("year") < year, rater=rater).sort("date")
            record = record.unique(["year", "district"], keep="last", maintain_order=True)
            if record.is_empty() and past is not None:
                record = _public_record(store, rater, year, offices)
            self._weights[rater] = _weight(record, past)

    def applied_to(self, forecast: Forecast, as_of: dt.date) -> Forecast:
        """Move each race by the mean over its raters of weight times gap. Later ratings wait."""
        if unknown := set(self._ratings["district"]) - set(forecast.table["district"]):
            raise InputError(
                f"The ratings name races that this forecast lacks: {some(sorted(unknown))}. Write "
                "them like PA-07, or GA for a statewide race."
            )
        known = (pl.col("date") <= as_of).fill_null(True)
        ratings = self._ratings.sort("date", maintain_order=True).with_row_index()
        latest = ratings.filter(known).unique(["rater", "district"], keep="last")
        unused = ratings.join(latest, on="index", how="anti", maintain_order="left")
        weight = pl.col("rater").replace_strict(self._weights, return_dtype=pl.Float64)
        as_far_as_rated = pl.col("whole_gap").abs()
        move = (weight * pl.col("gap")).clip(-as_far_as_rated, as_far_as_rated)
        races = forecast.table.select(
            "district", "dem_share", "sd", year=pl.lit(self._year, pl.Int64)
        )
        moves = (
            gaps(latest.sort("index"), races)
            .group_by("district", maintain_order=True)
            .agg(cause=pl.lit(_CAUSE), effect=move.mean())
        )
        shift = races.join(moves, on="district", how="left", maintain_order="left")["effect"]
        mean = forecast.outcomes.mean + shift.fill_null(0).to_numpy()
        weights = ", ".join(f"{rater} {weight:.2f}" for rater, weight in self._weights.items())
        labels = unused.select(
            pl.concat_str("district", "rater", "date", separator=" ", ignore_nulls=True)
        )
        reason = "it is dated after the as-of day, or a later rating is used"
        return replace(
            forecast.with_outcomes(replace(forecast.outcomes, mean=mean)),
            causes=None if forecast.causes is None else pl.concat([forecast.causes, moves]),
            dropped=pl.concat([dropped(_KIND, labels.to_series(), reason), forecast.dropped]),
            notes=(
                f"Ratings count by their earlier record, with weights: {weights}.",
                *forecast.notes,
            ),
        )


def _public_record(store: Store, rater: str, year: int, offices: list[str]) -> pl.DataFrame:
    """That of the rater whom the name means, or else that of all three."""
    tables = [
        table for entry in raters.ENTRIES if (table := store.optional_table(entry)) is not None
    ]
    if not tables:
        return pl.DataFrame(schema={"year": pl.Int64})
    record = pl.concat(tables).filter(pl.col("year") < year, pl.col("office").is_in(offices))
    meant = [name for words, name in _NAMES.items() if re.search(words, rater)]
    named = record.filter(pl.col("rater").is_in(meant))
    return named if named.height else record


def _weight(record: pl.DataFrame, past: Past | None) -> float:
    years = record["year"].unique().sort().tail(_ELECTIONS)
    if past is None or years.is_empty():
        return PRIOR_WEIGHT
    return learn_weight(gaps(record, pl.concat(map(past, years))))
