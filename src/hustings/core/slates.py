"""Districts that elect several members at once, as one race for each of their seats.

Of m seats, Democrats win at least k exactly when their k-th best candidate beats the Republicans'
(m + 1 − k)-th best. That contest is the district's race k, named ``12 (seat k)``. So race 1 is the
Democrats' best chance, and race m the Republicans'.
"""

import polars as pl

_SUFFIX = r" \(seat (\d+)\)$"


def district_of(seat: pl.Expr) -> pl.Expr:
    """The district that a seat is in."""
    return seat.str.replace(_SUFFIX, "")


def seat_name(district: pl.Expr, place: pl.Expr) -> pl.Expr:
    """``12 (seat 2)``, or ``12`` alone in a row whose ``seats`` is not several."""
    name = pl.format("{} (seat {})", district, place)
    return pl.when(pl.col("seats") > 1).then(name).otherwise(district)


DISTRICT = district_of(pl.col("seat"))
"""The district of a race."""

PLACE = pl.col("seat").str.extract(_SUFFIX).cast(pl.Int64).fill_null(1)
"""A race's k."""
