"""Candidates' money as it had been reported by a given day."""

import datetime as dt

import polars as pl

from hustings.core.tables.filings import AMOUNTS, Filings
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store, day_of
from hustings.data.publishers import fec_bulk, fec_reports, fec_snapshots


def cycle_totals(store: Store, year: int) -> list[tuple[dt.date, pl.DataFrame]]:
    """Each copy of the FEC's totals for a cycle that can be had, with the day that it was made."""
    copies = []
    for snapshot in fec_snapshots.snapshots(year):
        if (table := store.optional_table(snapshot.entry)) is not None:
            copies.append((snapshot.day, table))
    entry = fec_bulk.totals_entry(year)
    if path := store.optional(entry):
        copies.append((day_of(path), derived(entry.name, [path], lambda: entry.read(path))))
    return copies


def filings(store: Store, people: pl.DataFrame, year: int) -> Filings:
    """The filings of candidates who have ``fec_ids`` and a ``committee``, as far as on record."""
    people = people.with_row_index("person")
    ids = people.select("person", fec_id="fec_ids").explode("fec_id")
    dates = dict.fromkeys(("start", "through", "filed"), pl.Date)
    schema = {
        "person": pl.UInt32,
        "committee": pl.String,
        **dates,
        **dict.fromkeys(AMOUNTS, pl.Float64),
    }
    reports = nothing = pl.DataFrame(schema=schema)
    if year in fec_reports.CYCLES:
        found = store.optional_table(fec_reports.reports_entry(year))
        if found is not None:
            reports = found.filter(pl.col("through").dt.year().is_between(year - 1, year))
            named = reports.select("fec_id", "committee").unique()
            owners = [
                ids.join(named, on="fec_id").drop("fec_id"),
                people.select("person", "committee"),
            ]
            reports = reports.join(
                pl.concat(owners).unique(), on="committee", maintain_order="left"
            )
    columns = ("person", *AMOUNTS, "through", "filed")
    totals = [nothing.select(columns)]
    for day, copy in cycle_totals(store, year):
        # A copy has no filing dates. Each row was filed by its deadline, and by the copy's day,
        # which cannot be before the end of its typical report.
        through = pl.col("through")
        copied = pl.max_horizontal(day, through.sort().get(through.count() // 2))
        copy = copy.drop_nulls(["through", "receipts"]).with_columns(
            filed=pl.min_horizontal(fec_reports.deadline(through), copied)
        )
        totals.append(ids.join(copy, on="fec_id", maintain_order="left").select(columns))
    # Of several copies of one report's totals, the first is the least likely to be amended.
    firsts = pl.concat(part.with_columns(copy=number) for number, part in enumerate(totals)).filter(
        pl.col("copy") == pl.col("copy").min().over("person", "through")
    )
    return Filings(people.height, reports, firsts.drop("copy"))
