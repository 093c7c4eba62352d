"""Nominees in close races are tied to their own campaign's money."""

import datetime as dt

import polars as pl
import pytest

from hustings.core.names import likeness
from hustings.data.cache.store import Store
from hustings.data.money.filings import cycle_totals
from hustings.data.record.finances import finances
from hustings.data.record.history import history
from hustings.data.record.nominees import nominees

pytestmark = pytest.mark.usefixtures("data")

# No dated record of these campaigns' autumn is in the catalogue. 2014 has no saved totals at all.
TRUE_GAPS = {
    2014: {"CA-09 R", "CA-24 R", "CA-31 R", "CO-06 R", "HI-01 D", "MN-01 R", "NY-01 R"},
    2016: {"AL-02 D"},
}


@pytest.mark.parametrize("year", range(2012, 2025, 2))
def test_close_races_have_the_right_ids_and_plausible_money_on_20_october(year):
    close = history(Store(), year).filter((pl.col("dem_share") - 0.5).abs() < 0.05, year=year)
    money = (
        finances(Store(), year, dt.date(year, 10, 20))
        .filter("lead")
        .join(close, on="district", how="semi")
    )
    assert money.height == 2 * close.height
    label = pl.format("{} {}", "district", "party")
    gaps = money.filter(pl.col("receipts").is_null()).select(label).to_series()
    assert set(gaps) == TRUE_GAPS.get(year, set())

    # The FEC's own totals name the id's holder, and say what they raised in the end.
    totals = pl.concat(table for _, table in cycle_totals(Store(), year))
    filers = totals.group_by("fec_id").agg(filer=pl.col("name").last(), final=pl.max("receipts"))
    both = money.join(filers, on="fec_id")
    assert both.height == money.height
    for name, filer in both.select("name", "filer").rows():
        swapped = filer.replace(",", "")  # one filer put her given name first
        assert likeness(name, filer, loose=True) or likeness(name, swapped), (name, filer)
    reported = both.drop_nulls("receipts")
    assert reported["receipts"].min() > 10_000
    assert (reported["receipts"] / reported["final"]).is_between(0.15, 1.1).all()
    assert reported["through"].min() >= dt.date(year, 6, 30)


def test_those_who_registered_again_or_are_missing_from_the_master_list():
    gillen = nominees(Store(), [2024]).filter(district="NY-04", party="D")
    donalds = nominees(Store(), [2020]).filter(district="FL-19", party="R")
    assert (gillen["fec_id"].item(), donalds["fec_id"].item()) == ("H4NY04158", "H0FL19205")


def test_no_name_is_garbled():
    names = nominees(Store(), [2022])["name"]
    assert "Anthony P D’Esposito" in names
    assert names.filter(names.str.contains("[âÂÃã]")).to_list() == []
