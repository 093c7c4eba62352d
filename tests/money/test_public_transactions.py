"""The FEC's transactions of a recent cycle, downloaded: made-up files in the real layouts."""

import datetime as dt

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from simulated_transactions import committees_money, serve

import hustings
from hustings.core.offices import HOUSE, SENATE
from hustings.data.cache.store import Store
from hustings.data.money import rules
from hustings.data.record.nominees import nominees
from hustings.errors import DownloadError
from hustings.money.plans.base import FLOOR
from hustings.money.plans.load_projection import projected_base

YEAR = 2024
KEYS = ["district", "side", "kind"]


@pytest.fixture
def served(data, server, monkeypatch):
    """Online, with the data folder for all but the made-up files."""
    monkeypatch.setenv("HUSTINGS_DATA", str(data))
    made = committees_money(
        pl.concat(nominees(Store(), [YEAR], office=o) for o in (HOUSE, SENATE)), 5000
    )
    server.files = serve(made, YEAR)
    return made


def committees(result):
    rows = result.table.filter(pl.col("donor_type") != "individual")
    return rows.group_by(KEYS).agg(pl.col("amount").sum()).sort(KEYS)


def test_spending_recovers_the_truth_and_counts_no_notice_twice(served, server):
    options, files = {"office": "congress", "by": "kind"}, server.files
    server.files = {path: content for path, content in files.items() if "pas2" not in path}
    with pytest.raises(DownloadError, match="fec-pas2-2024"):
        hustings.spending(YEAR, **options)
    server.files = files
    server.asked.clear()
    assert_frame_equal(committees(hustings.spending(YEAR, **options)), served.truth)
    # On this day September's reports are not in, so its independent spending is in notices alone.
    autumn = hustings.spending(YEAR, as_of=dt.date(YEAR, 10, 10), **options)
    kept = autumn.reconciliation.filter(outcome="kept")
    assert kept["source"].str.contains("notices").any()
    assert rules.HOAX in autumn.reconciliation["outcome"]
    found = committees(autumn).filter(kind="independent")["amount"].sum()
    due = served.independent.filter(pl.col("date") <= dt.date(YEAR, 10, 10))["amount"]
    assert found == pytest.approx(due.sum(), abs=len(due))  # only notices have cents
    assert len(server.asked) == len(set(server.asked))


def test_a_price_is_the_same_online_and_asks_for_no_transactions(data, server, monkeypatch):
    monkeypatch.setenv("HUSTINGS_DATA", str(data))
    forecast = hustings.forecast(YEAR, office="senate", as_of="2024-10-20")
    online = projected_base(Store(), forecast, YEAR, forecast.as_of, FLOOR).parts
    assert server.asked == []
    monkeypatch.setenv("HUSTINGS_OFFLINE", "1")
    assert_frame_equal(projected_base(Store(), forecast, YEAR, forecast.as_of, FLOOR).parts, online)
