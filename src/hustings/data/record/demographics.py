"""Who lives in each House district, as far as the Census Bureau had said by a given day."""

import datetime as dt

import polars as pl

from hustings.core.calendar import CENSUS_YEARS
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.publishers import censuses

_SCHEMA = pl.Schema(
    {
        "lines": pl.Int64,
        "published": pl.Date,
        "district": pl.String,
        "trait": pl.String,
        "share": pl.Float64,
    }
)
NO_FIGURES = _SCHEMA.to_frame()
_NEW_MAP = 2  # seats are numbered anew in the year that ends in 2


def published_by(store: Store, as_of: dt.date) -> pl.DataFrame:
    """Every figure that had been released by a day, in the layout of ``censuses``."""
    found = {entry: path for entry in censuses.ENTRIES if (path := store.optional(entry))}

    def build() -> pl.DataFrame:
        parts = [entry.read(path).select(_SCHEMA.names()) for entry, path in found.items()]
        return pl.concat([NO_FIGURES, *parts])

    return derived("censuses", list(found.values()), build).filter(pl.col("published") <= as_of)


def with_demographics(races: pl.DataFrame, figures: pl.DataFrame) -> pl.DataFrame:
    """Add each trait's share less the year's mean, from the latest ``figures`` on earlier lines.

    A seat that has been redrawn since lies halfway between its old self and its state's mean, and
    after a census, when numbers move, at that mean. What is unknown is average.
    """
    seats = races.select(
        "year", "district", "state", redraws=pl.col("redrawn").cum_sum().over("district")
    )
    then = seats.select("district", "state", lines="year", redraws_then="redraws")
    figures = figures.join(then, on=["lines", "district"])
    maps = figures.select("trait", "lines").unique().sort("lines")
    states = figures.group_by("trait", "lines", "state").agg(
        state_share=pl.col("share").sort().mean()
    )
    decade = [(pl.col(name) - _NEW_MAP) // CENSUS_YEARS for name in ("year", "lines")]
    kept = (
        pl.when(pl.col("redraws") == pl.col("redraws_then"))
        .then(1.0)
        .when(decade[0] == decade[1])
        .then(0.5)
        .otherwise(0.0)
    )
    share = pl.col("state_share") + (kept * (pl.col("share") - pl.col("state_share"))).fill_null(0)
    for trait in censuses.TRAITS:
        rows = (
            seats.join_asof(maps.filter(trait=trait), left_on="year", right_on="lines")
            .join(states, on=["trait", "lines", "state"], how="left", maintain_order="left")
            .join(figures, on=["trait", "lines", "district"], how="left", maintain_order="left")
        )
        centred = (share - share.mean().over("year")).fill_null(0).alias(trait)
        races = races.hstack(rows.select(centred))
    return races
