"""Nominees' receipts, spending and cash as reported by a given day."""

import datetime as dt
from dataclasses import replace

import polars as pl

from hustings.core.offices import HOUSE, Office
from hustings.core.tables.filings import Filings, money_as_of
from hustings.data.cache.store import Store
from hustings.data.money.filings import filings
from hustings.data.publishers import fec_bulk
from hustings.data.record.nominees import nominees as find_nominees


def accounts(store: Store, people: pl.DataFrame, year: int, office: Office) -> Filings:
    """The filings for one election of ``people``, who have ``fec_ids`` and a ``committee``.

    The FEC's totals cover two years. A senator raises money for six, so what a candidate for a
    longer term carried into those two years counts among their receipts.
    """
    filed = filings(store, people, year)
    if office.term == office.interval:
        return filed
    return replace(filed, carried=_closing_cash(store, people, office.previous_election(year)))


def finances(
    store: Store,
    year: int,
    as_of: dt.date,
    *,
    nominees: pl.DataFrame | None = None,
    office: Office = HOUSE,
) -> pl.DataFrame:
    """``year, district, party, name, lead, fec_id, receipts, spent, cash, through`` by nominee.

    Amounts run from the start of the two-year cycle to ``through``, and are null, never zero, for a
    nominee with nothing on file by ``as_of``. A Senate nominee's receipts include the cash that
    they had at its start. Cycles before 2012 have only their final totals.
    """
    if nominees is None:
        nominees = find_nominees(store, [year], as_of=as_of, office=office)
    people = nominees.filter(year=year)
    names = people.select("year", "district", "party", "name", "lead", "fec_id")
    return names.hstack(money_as_of(accounts(store, people, year, office), as_of))


def _closing_cash(store: Store, people: pl.DataFrame, cycle: int) -> pl.Series | None:
    """Each person's cash in the year-end report of an earlier cycle, or else 0."""
    if cycle < fec_bulk.FIRST_TOTALS:
        return None
    totals = store.optional_table(fec_bulk.totals_entry(cycle))
    if totals is None:
        return None
    closed = totals.filter(pl.col("through") == dt.date(cycle, 12, 31)).select("fec_id", "cash")
    ids = people.select(fec_id="fec_ids").with_row_index("person").explode("fec_id")
    found = ids.join(closed, on="fec_id").group_by("person").agg(pl.max("cash"))
    everyone = pl.int_range(people.height, dtype=pl.UInt32, eager=True)
    cash = everyone.replace_strict(found["person"], found["cash"], default=0.0)
    return cash.cast(pl.Float64).fill_null(0).clip(0)
