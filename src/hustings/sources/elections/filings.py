"""Candidates' money as it had been reported by a given day."""

import datetime as dt
from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.sources.public import store
from hustings.sources.public.derived import derived
from hustings.sources.public.entry import Entry
from hustings.sources.publishers import fec_bulk, fec_reports, medsl

_AMOUNTS = ("receipts", "spent", "cash")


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


def filing_entries(year: int) -> dict[str, Entry[Any]]:
    """The cycle's ``reports``, and the FEC's ``totals`` where those are lacking or may be newer."""
    entries: dict[str, Entry[Any]] = {}
    if year in fec_reports.CYCLES:
        entries["reports"] = fec_reports.reports_entry(year)
    if year not in fec_reports.CYCLES or year > medsl.LAST_YEAR:
        entries["totals"] = fec_bulk.totals_entry(year)
    return entries


def filings(people: pl.DataFrame, year: int) -> Filings:
    """The filings of candidates who have ``fec_ids`` and a ``committee``."""
    entries = filing_entries(year)
    paths = dict(zip(entries, store.locate(entries.values()), strict=True))

    def read(kind: str) -> pl.DataFrame:
        return derived(entries[kind].name, [paths[kind]], lambda: entries[kind].read(paths[kind]))

    people = people.with_row_index("person")
    ids = people.select("person", fec_id="fec_ids").explode("fec_id")
    dates = dict.fromkeys(("start", "through", "filed"), pl.Date)
    schema = {
        "person": pl.UInt32,
        "committee": pl.String,
        **dates,
        **dict.fromkeys(_AMOUNTS, pl.Float64),
    }
    reports = totals = pl.DataFrame(schema=schema)
    if "reports" in entries:
        reports = read("reports").filter(pl.col("through").dt.year().is_between(year - 1, year))
        owners = [
            ids.join(reports.select("fec_id", "committee").unique(), on="fec_id").drop("fec_id"),
            people.select("person", "committee"),
        ]
        reports = reports.join(pl.concat(owners).unique(), on="committee", maintain_order="left")
    if "totals" in entries:
        # The file has no filing dates, but whatever it holds had been filed by today.
        filed = pl.min_horizontal(fec_reports.deadline(pl.col("through")), dt.date.today())
        totals = ids.join(read("totals").drop_nulls("through"), on="fec_id")
        totals = totals.with_columns(filed=pl.max_horizontal(filed, "through"))
    return Filings(people.height, reports, totals.select("person", *_AMOUNTS, "through", "filed"))


def money_as_of(filed: Filings, as_of: dt.date) -> pl.DataFrame:
    """``receipts, spent, cash, through`` for each person in turn; null if they had filed nothing.

    Each period counts once, in the latest version filed by ``as_of``. Where both the reports and
    the FEC's totals are at hand, whichever reaches the later day is used.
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
    # A person's second committee or id mostly repeats the first's money, so one is taken.
    best = (
        pl.concat([summed.select(columns), filed.totals.lazy().filter(known).select(columns)])
        .sort("through", "receipts", nulls_last=False)
        .unique("person", keep="last")
    )
    everyone = pl.LazyFrame({"person": pl.int_range(filed.people, dtype=pl.UInt32, eager=True)})
    money = everyone.join(best, on="person", how="left", maintain_order="left")
    return money.drop("person").with_columns(pl.col(*_AMOUNTS).round(2)).collect()
