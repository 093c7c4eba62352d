"""What a table of races presumes: its column ``assumed``, and the note that sums it up."""

import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.wording import option

RUNS_AGAIN = "runs again"
"""Ends the assumption that ``may_retire`` marks."""
MAP_HOLDS = "the map and lean of"
"""Begins the assumption that the last lines stay."""
BOTH_RUN = "both parties run"

_BETWEEN = "; "
_MOST_IN_A_NOTE = 8
_PARTS = pl.col("assumed").str.split(_BETWEEN)


def assumed(*parts: str | pl.Expr) -> pl.Expr:
    """The column, from those of its ``parts`` that are not null."""
    return pl.concat_str(parts, separator=_BETWEEN, ignore_nulls=True).alias("assumed")


def without(words: str, where: pl.Expr) -> pl.Expr:
    """``assumed``, less the part that has these ``words`` in the rows ``where`` it is settled."""
    others = pl.element().filter(~pl.element().str.contains(words, literal=True))
    rest = _PARTS.list.eval(others).list.join(_BETWEEN).replace("", None)
    return pl.when(where).then(rest).otherwise("assumed").alias("assumed")


def assumption_notes(races: pl.DataFrame) -> list[Note]:
    """A note that counts the ``races`` under each assumption, if there is any."""
    parts = races.select(_PARTS.drop_nulls().explode().drop_nulls())
    counts = parts.group_by("assumed", maintain_order=True).len()
    listed = _BETWEEN.join(
        f"{what} ({count} {'race' if count == 1 else 'races'})"
        for what, count in counts.head(_MOST_IN_A_NOTE).iter_rows()
    )
    if not listed:
        return []
    remedy = f"List who retires, who runs and any new lean in {option('events')}."
    return [Note("assumed-races", ASSUMPTION, "Assumed: {listed}.", remedy, listed=listed)]
