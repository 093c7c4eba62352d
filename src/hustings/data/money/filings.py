"""Candidates' money as it had been reported by a given day."""

import datetime as dt
from dataclasses import dataclass

import polars as pl

from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store, day_of
from hustings.data.publishers import fec_bulk, fec_reports, fec_snapshots

_AMOUNTS = ("receipts", "spent", "cash")
# Receipts only grow, so a record with under this part of another's is not of the main campaign:
# it is a special election's committee, or an old one that is being wound up.
_SIDE_ACCOUNT = 0.25


@dataclass(frozen=True, eq=False)
class Filings:
    """All that some candidates filed in one cycle. ``person`` counts them from 0.

    Attributes:
        people: How many candidates there are.
        reports: ``person, committee, start, through, filed`` and the period's amounts, for every
            version of every report, in the order filed.
        totals: ``person, through, filed`` and the amounts since the cycle began.
    """

    people: int
    reports: pl.DataFrame
    totals: pl.DataFrame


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
        **dict.fromkeys(_AMOUNTS, pl.Float64),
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
    columns = ("person", *_AMOUNTS, "through", "filed")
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


def money_as_of(filed: Filings, as_of: dt.date) -> pl.DataFrame:
    """``receipts, spent, cash, through`` for each person in turn; null if they had filed nothing.

    Each period counts once, in the latest version filed by ``as_of``. The FEC's totals are used
    where the reports are missing or end earlier.
    """
    known = (pl.col("filed") <= as_of) & (pl.col("through") <= as_of)
    reports = filed.reports.lazy().filter(known)
    for bound in ("through", "start"):  # an amendment may move either end of its period
        reports = reports.filter(pl.struct("person", "committee", bound).is_last_distinct())
    summed = (
        reports.drop_nulls("receipts")
        .sort("through", maintain_order=True)
        .group_by("person", "committee")
        .agg(pl.col("receipts", "spent").sum(), pl.col("cash", "through").last())
    )
    columns = ("person", *_AMOUNTS, "through")
    records = [
        summed.select(columns).with_columns(from_reports=True),
        filed.totals.lazy().filter(known).select(columns).with_columns(from_reports=False),
    ]
    # A person's second committee or id mostly repeats the first's money, so one is taken.
    receipts = pl.col("receipts").clip(0)
    best = (
        pl.concat(records)
        .filter(receipts >= _SIDE_ACCOUNT * receipts.max().over("person"))
        .sort("through", "from_reports", "receipts", "spent", "cash")
        .unique("person", keep="last")
        .select(columns)
    )
    everyone = pl.LazyFrame({"person": pl.int_range(filed.people, dtype=pl.UInt32, eager=True)})
    money = everyone.join(best, on="person", how="left", maintain_order="left")
    return money.drop("person").with_columns(pl.col(*_AMOUNTS).round(2)).collect()
