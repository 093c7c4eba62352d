"""What must not count twice: amended reports, reports that two files share, and repeated rows.

Filers repeat earlier rows in later reports, and file a report again under a new number without
calling it an amendment. Only the key and the amount of each row that counts are held for this.
"""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hustings.core.tables.transactions import KEPT, TALLY
from hustings.data.money.rules import (
    LATE,
    OUTCOME,
    REGULAR_REPORTS,
    REPEATED,
    SUPERSEDED,
    period_end,
)
from hustings.data.money.sums import NO_KEY, Job, Sums
from hustings.numerics.arrays import Bools, Ints

_SAME_PERIOD_DAYS = 45


def report_versions(reports: pl.DataFrame) -> pl.DataFrame:
    """One row for each version of a report that had been filed by the as-of day."""
    return (
        reports.filter(pl.col("outcome") != LATE)
        .group_by("report")
        .agg(
            pl.col("source", "file", "filer", "report_type", "filing", "amended").first(),
            pl.col("first_day", "first_record").min(),
            pl.col("last_day", "last_record").max(),
            pl.col("rows").sum(),
            middle=pl.col("days").sum() / pl.col("dated").sum(),
        )
        .with_columns(pl.col("middle").fill_nan(None))
    )


def void_reports(filed: pl.DataFrame) -> pl.DataFrame:
    """``report, verdict`` for each of the ``versions`` that another takes the place of."""

    def other(name: str) -> pl.Expr:
        return pl.col(f"{name}_right")

    middle, rows, every = pl.col("middle"), pl.col("rows"), filed.lazy()
    fuller = (other("rows") > rows) | ((other("rows") == rows) & (other("file") < pl.col("file")))
    found = [
        every.join(every, on=["source", record])
        .filter(fuller, pl.col("filing").eq_missing(other("filing")))
        .select("report", verdict=pl.lit(REPEATED, OUTCOME))
        for record in ("first_record", "last_record")
    ]
    overlap = middle.is_between(other("first_day"), other("last_day"))
    overlap &= other("middle").is_between("first_day", "last_day")
    regular = pl.col("report_type").is_in(REGULAR_REPORTS)
    same_period = overlap | (regular & ((middle - other("middle")).abs() <= _SAME_PERIOD_DAYS))
    # An amendment on paper may hold only the lines that changed, and then adds to the original.
    restated = (other("filing") > pl.col("filing")) & (2 * other("rows") >= rows)
    found.append(
        every.join(every.filter("amended"), on=["source", "filer", "report_type"])
        .filter(same_period, restated)
        .select("report", verdict=pl.lit(SUPERSEDED, OUTCOME))
    )
    return pl.concat(found).unique("report", keep="first").collect()


def covered_until(filed: pl.DataFrame, cycle: int) -> dict[str, dt.date]:
    """The last day that each committee's regular reports cover."""
    middle, last = (pl.col(name).cast(pl.Int32).cast(pl.Date) for name in ("middle", "last_day"))
    ends = (
        filed.filter(pl.col("filer").is_not_null())
        .group_by("filer")
        .agg(end=pl.coalesce(period_end(middle, pl.col("report_type"), cycle), last).max())
    )
    return dict(ends.drop_nulls().iter_rows())


def take_out_repeats(read: Sequence[tuple[Job, list[Sums]]], void: pl.Series) -> pl.DataFrame:
    """Leave in ``read`` only the first copy of each transaction outside the ``void`` reports.

    Returns:
        What to add to the reconciliation, so that the other copies are listed as repeats.
    """
    every = [sums for _, found in read for sums in found]
    repeated = _repeated_keys(every, void)
    del every  # each block's keys are freed as soon as they have been used
    seen, moved = np.zeros(len(repeated), bool), []
    for job, found in read:
        for at, sums in enumerate(found):
            copies = _later_copies(sums, void, repeated, seen)
            if len(copies):
                rows, dollars = len(copies), float(sums.amounts[copies].sum())
                moved.append((job.layout.name, KEPT, -rows, -dollars))
                moved.append((job.layout.name, REPEATED, rows, dollars))
            found[at] = replace(
                sums, kept=_without(sums, copies), keys=np.empty(0, np.uint64), amounts=np.empty(0)
            )
    return pl.DataFrame(moved, TALLY, orient="row")


def _comparable(sums: Sums, void: pl.Series) -> Bools:
    """Which of a block's rows have a key, and are in a report that counts."""
    known: Bools = sums.keys != NO_KEY
    if len(void):
        valid = ~sums.kept["report"].is_in(void.implode()).to_numpy()
        known &= np.repeat(valid, sums.kept["count"].to_numpy())
    return known


def _repeated_keys(every: Sequence[Sums], void: pl.Series) -> Ints:
    """The keys that occur more than once, in order."""
    keys, filled = np.empty(sum(len(sums.keys) for sums in every), np.uint64), 0
    for sums in every:
        own = sums.keys[_comparable(sums, void)]
        keys[filled : filled + len(own)] = own
        filled += len(own)
    keys = keys[:filled]
    keys.sort()
    return np.unique(keys[1:][keys[1:] == keys[:-1]])


def _later_copies(sums: Sums, void: pl.Series, repeated: Ints, seen: Bools) -> Ints:
    """The positions of a block's rows that came before. ``seen`` marks ``repeated`` keys so far."""
    if len(repeated) == 0:
        return np.empty(0, np.int64)
    listed = pl.Series(sums.keys).is_in(pl.Series(repeated).implode()).to_numpy()
    suspects = np.flatnonzero(listed & _comparable(sums, void))
    which = np.searchsorted(repeated, sums.keys[suspects])
    first = pl.Series(which).is_first_distinct().to_numpy() & ~seen[which]
    seen[which] = True
    copies: Ints = suspects[~first]
    return copies


def _without(sums: Sums, copies: Ints) -> pl.DataFrame:
    """A block's sums, less some of their rows."""
    kept = sums.kept
    if len(copies) == 0:
        return kept
    sum_of = np.searchsorted(kept["count"].cum_sum().to_numpy(), copies, side="right")
    dollars = np.bincount(sum_of, sums.amounts[copies], kept.height)
    rows = np.bincount(sum_of, minlength=kept.height).astype(np.uint32)
    kept = kept.with_columns(kept["amount"] - dollars, kept["count"] - pl.Series(rows))
    return kept.filter(pl.col("count") > 0)
