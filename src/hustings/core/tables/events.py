"""What became of each of a user's events."""

from collections.abc import Iterable

import polars as pl

from hustings.core.result import OWN_ROW

LOG = pl.Schema(
    {
        "row": pl.Int64,
        "turn": pl.Int64,
        "label": pl.String,
        "district": pl.String,
        "event": pl.String,
        "party": pl.String,
        "name": pl.String,
        "date": pl.Date,
        "value": pl.Float64,
        "changed": pl.String,
        "matters": pl.Boolean,
        "unused": pl.String,
    }
)
"""One office's account of the events, in the order in which they were applied.

An event has a row for each ``district`` that it bears on, which says what it ``changed`` there and
whether that ``matters`` to a forecast. Any other has one row that says why it is ``unused``.
``row`` is its number in the user's table, ``label`` what a message calls it, and ``turn`` its place
in that order.
"""

SHOWN = ("district", "event", "party", "name", "date", "value", "changed")
"""The columns of it that users see."""


def counted(logs: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """The rows of several offices' logs that bear on a race."""
    return pl.concat([LOG.to_frame(), *logs]).drop_nulls("changed").sort("turn", "district")


def unused_events(logs: Iterable[pl.DataFrame | None]) -> pl.DataFrame:
    """``kind, id, reason`` for the events that no office used."""
    rows = pl.concat([LOG.to_frame(), *(log for log in logs if log is not None)])
    unused = rows.filter(pl.col("changed").is_null().all().over("row"))
    unused = unused.sort("row", "unused").unique("row", keep="last", maintain_order=True)
    return unused.select(kind=pl.lit(OWN_ROW), id="label", reason="unused")
