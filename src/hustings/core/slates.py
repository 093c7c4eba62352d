"""Districts that elect several members at once, as one race for each of their seats.

Of m seats, Democrats win at least k exactly when their k-th best candidate beats the Republicans'
(m + 1 − k)-th best (the pairing of Niemi, Jackman and Winsky, 1991). That contest is the district's
race k, named ``12 (seat k)``. So race 1 is the Democrats' best chance, and race m the Republicans'.
"""

import polars as pl

_SUFFIX = r" \(seat (\d+)\)$"

DISTRICT = pl.col("seat").str.replace(_SUFFIX, "")
"""The district that a race's seat is in."""

PLACE_IN_SLATE = pl.col("seat").str.extract(_SUFFIX).cast(pl.Int64).fill_null(1)
"""A race's k."""


def seat_name(district: str | pl.Expr, place: str | pl.Expr) -> pl.Expr:
    """``12 (seat 2)``, or ``12`` alone in a row whose ``seats`` is not several."""
    return (
        pl.when(pl.col("seats") > 1)
        .then(pl.format("{} (seat {})", district, place))
        .otherwise(district)
    )
