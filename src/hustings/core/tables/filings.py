"""Candidates' finance reports, and their money as it had been reported by a given day."""

import datetime as dt
from dataclasses import dataclass

import polars as pl

AMOUNTS = ("receipts", "spent", "cash")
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
        carried: What each had in hand as the cycle began, if they raise money for longer than it.
            That counts among their receipts.
    """

    people: int
    reports: pl.DataFrame
    totals: pl.DataFrame
    carried: pl.Series | None = None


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
    columns = ("person", *AMOUNTS, "through")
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
    money = money.drop("person").with_columns(pl.col(*AMOUNTS).round(2))
    if filed.carried is not None:
        money = money.with_columns((pl.col("receipts") + filed.carried).round(2))
    return money.collect()
