"""What a report reads beside its forecast: the public track record, and credit for each file."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from hustings.core.offices import OFFICES
from hustings.data.cache.store import Store, dated_copies, day_of, find
from hustings.data.catalogue import catalogue
from hustings.data.publishers import returns
from hustings.data.remembered import remembered
from hustings.forecasting.backtests.backtest import run_backtest
from hustings.forecasting.forecaster import Choices
from hustings.numerics.jobs import run_jobs
from hustings.output.figures import long_date
from hustings.reporting.contents import TrackRecord


def public_record(
    store: Store, years: Sequence[int], office: str, model: str, seed: int
) -> TrackRecord:
    """Backtests on the public data. Each is kept until hustings or a file that it read changes."""
    records = run_jobs(partial(_one_year, office, model, seed), years, "Backtesting")
    entries = {entry.name: entry for entry in catalogue()}
    for name in {name for _, names in records for name in names}:
        if path := find(entries[name]):
            store.note_read(entries[name], path)
    count = pl.col("n")
    bands = (
        pl.concat(record.calibration for record, _ in records)
        .group_by("model", "horizon", "low", "high")
        .agg((pl.col("predicted", "observed") * count).sum() / count.sum(), count.sum())
        .sort("model", "low")
    )
    notes = returns.unofficial_notes(list(years), OFFICES[office])
    return TrackRecord(pl.concat(record.scores for record, _ in records), bands, notes)


def _one_year(office: str, model: str, seed: int, year: int) -> tuple[TrackRecord, list[str]]:
    """One election's record, and the names of the public files that it read."""

    def job(own: Store) -> dict[str, pl.DataFrame]:
        result = run_backtest(own, [year], Choices(office=office, model=model, seed=seed))
        return {"scores": result.table, "calibration": result.calibration}

    store, name = Store(), f"track-record-{office}-{year}-{model}-{seed}"
    scores, calibration = remembered(store, name, job, ["scores", "calibration"])
    return TrackRecord(scores, calibration), list(store.read)


def credit_table(names: Collection[str], read: Mapping[str, Path]) -> pl.DataFrame | None:
    """``credit, terms, copy`` for those ``names`` that are public files; some were ``read``."""
    rows = set()
    for entry in catalogue():
        if entry.name in names:
            copy = "Local copy of a file that is updated" if entry.live else "Fixed edition"
            if read.get(entry.name) in [dated.resolve() for dated in dated_copies(entry)]:
                copy = f"Downloaded {long_date(day_of(read[entry.name]))}"
            rows.add((entry.credit, entry.terms, copy))
    if not rows:
        return None
    table = pl.DataFrame(sorted(rows), ["credit", "terms", "copy"], orient="row")
    joined = pl.col("terms", "copy").unique(maintain_order=True).str.join("; ")
    return table.group_by("credit", maintain_order=True).agg(joined)
