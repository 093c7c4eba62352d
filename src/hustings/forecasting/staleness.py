"""What goes out of date: an input that ends long before a forecast, and a map redrawn after it."""

import datetime as dt

import polars as pl

from hustings.core.notes import CHANGES, Note

REDRAWN = "it was redrawn after the day of the forecast"

_FRESH_DAYS = 30
_SAME_LEAN = 0.005  # sources round a district's presidential vote differently


def stale(
    what: str, newest: dt.date | None, as_of: dt.date, *, which: str = "newest"
) -> list[Note]:
    """A note if the ``newest`` of ``what`` (in the singular) is over 30 days old; else none."""
    if newest is None or (days := (as_of - newest).days) <= _FRESH_DAYS:
        return []
    text = "STALE INPUT. The {which} {input} is from {date}, {days} days before {as_of}."
    return [
        Note(
            "stale-input",
            CHANGES,
            text,
            which=which,
            input=what,
            date=newest,
            days=days,
            as_of=as_of,
        )
    ]


def redrawn_since(early: pl.DataFrame, counted: pl.DataFrame) -> pl.Series:
    """The races in a forecast's table whose names went to other places before the election."""
    if not {"presumed", "lean"} <= set(early.columns) or not early["presumed"].any():
        return early["district"].clear()
    both = early.join(counted.select("district", "redrawn", new_lean="lean"), on="district")
    moved = ((pl.col("lean") - pl.col("new_lean")).abs() > _SAME_LEAN).fill_null(True)
    return both.filter("redrawn", moved)["district"].sort()
