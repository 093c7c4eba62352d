"""The scale on which races are rated, by experts or from a forecast's chances."""

import polars as pl

TOSS_UP, TILT, LEAN, LIKELY, SAFE = range(5)
"""A rating's strength. A ``step`` is that, positive for Democrats."""

RATINGS = ("Safe D", "Likely D", "Lean D", "Toss-up", "Lean R", "Likely R", "Safe R")
"""What a forecast's chance may be called."""

_FAVOURITE = (60, 75, 95)  # the percentages at which a race becomes lean, likely and safe


def rating(dem_chance: pl.Expr) -> pl.Expr:
    """One of ``RATINGS``, in whose order it sorts. It goes by the percentage as shown."""
    favourite = (100 * pl.max_horizontal(dem_chance, 1 - dem_chance)).round()
    strength = pl.sum_horizontal(favourite >= step for step in _FAVOURITE).cast(pl.Int64)
    place = RATINGS.index("Toss-up") + pl.when(dem_chance > 0.5).then(-strength).otherwise(strength)
    return place.replace_strict(dict(enumerate(RATINGS)), return_dtype=pl.Enum(RATINGS))
