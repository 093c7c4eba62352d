"""What a table of races presumes: its column ``assumed``, and the note that sums it up."""

import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.wording import option

# The words by which each assumption is known, whatever year or person stands beside them.
RUNS_AGAIN = "runs again"
STAYS_OPEN = "a vacant seat stays open"
EITHER_PARTY = "either party may hold the seat"
BOTH_RUN = "both parties run"
MAP_HOLDS = "the map and lean of"

_BETWEEN = "; "
_MOST_IN_A_NOTE = 8
_PARTS = pl.col("assumed").str.split(_BETWEEN)


def assumed(*parts: str | pl.Expr) -> pl.Expr:
    """The column, from those of its ``parts`` that are not null."""
    return pl.concat_str(parts, separator=_BETWEEN, ignore_nulls=True).alias("assumed")


def still_assumed(races: pl.DataFrame) -> pl.DataFrame:
    """``races`` without the assumptions that a user's edits or events have settled."""
    settled = {
        RUNS_AGAIN: ~pl.col("may_retire"),
        STAYS_OPEN: pl.col("incumbent") != 0,
        EITHER_PARTY: ~pl.col("holder_unknown"),
        BOTH_RUN: pl.col("certain").is_not_null(),
        MAP_HOLDS: pl.col("redrawn"),
    }
    for words, where in settled.items():
        others = pl.element().filter(~pl.element().str.contains(words, literal=True))
        rest = _PARTS.list.eval(others).list.join(_BETWEEN).replace("", None)
        races = races.with_columns(assumed=pl.when(where).then(rest).otherwise("assumed"))
    return races


def assumption_notes(races: pl.DataFrame) -> list[Note]:
    """A note that counts the ``races`` under each assumption, if there is any."""
    parts = races.select(_PARTS.drop_nulls().explode().drop_nulls())
    counts = parts.group_by("assumed", maintain_order=True).len()
    listed = _BETWEEN.join(
        what if count == races.height else f"{what} ({count} {'race' if count == 1 else 'races'})"
        for what, count in counts.head(_MOST_IN_A_NOTE).iter_rows()
    )
    if not listed:
        return []
    remedy = f"List who retires, who runs and any new lean in {option('events')}."
    return [Note("assumed-races", ASSUMPTION, "Assumed: {listed}.", remedy, listed=listed)]
