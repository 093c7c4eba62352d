"""Nothing dated after the as-of day reaches a forecast: scramble it all, and compare."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.data.cache import derived

CASES = [
    ("house", "full", dt.date(2018, 9, 20)),
    ("house", "full", dt.date(2017, 11, 1)),
    ("house", "incerti", dt.date(2018, 7, 15)),
    ("house", "incerti", dt.date(2010, 8, 10)),
    ("house", "incerti-polls", dt.date(2018, 9, 20)),
    ("house", "incerti-polls", dt.date(2010, 10, 22)),
    ("senate", "full", dt.date(2020, 9, 20)),
    ("governor", "full", dt.date(2022, 6, 1)),
    ("congress", "full", dt.date(2018, 10, 10)),
    ("president", "full", dt.date(2012, 10, 28)),
    ("president", "full", dt.date(2015, 3, 1)),
]
FLIPPED = pl.col("winner").replace({"D": "R", "R": "D"})


def scrambled(frame, after, year):
    """A derived table with new results from ``year`` on, and new polls and filings ``after``."""
    noise = pl.Series(np.random.default_rng(0).uniform(0.5, 1, frame.height))
    dates = [name for name in ("published", "filed") if name in frame.columns]
    if dates:
        later = pl.col(dates[0]) > after
        names = ("dem", "sample_size", "approve", "receipts", "spent", "cash")
    elif "year" in frame.columns:
        later = pl.col("year") >= year
        names = ("dem_share", "dem_votes", "rep_votes", "votes", "dem_spent", "rep_spent")
    else:
        return frame
    changes = [(pl.col(n) * noise).cast(frame[n].dtype) for n in names if n in frame.columns]
    changes += [FLIPPED] if frame.schema.get("winner") == pl.String else []
    changes += [~pl.col("won")] if "won" in frame.columns else []
    return frame.with_columns(
        pl.when(later).then(new).otherwise(new.meta.output_name()) for new in changes
    )


def forecast_with(monkeypatch, model, as_of, change, office="house"):
    """The forecast when every cached table of public data passes through ``change``."""
    read = derived._stored
    with monkeypatch.context() as patch:
        patch.setattr(derived, "_stored", lambda *file: change(read(*file)))
        return hustings.forecast(
            as_of.year + as_of.year % 2, office=office, model=model, as_of=as_of
        )


@pytest.mark.parametrize(("office", "model", "as_of"), CASES)
def test_results_and_later_polls_and_filings_change_nothing(
    data, monkeypatch, office, model, as_of
):
    year = as_of.year + as_of.year % 2
    # This also fills the cache, unscrambled.
    plain = hustings.forecast(year, office=office, model=model, as_of=as_of)
    altered = forecast_with(monkeypatch, model, as_of, lambda t: scrambled(t, as_of, year), office)
    assert altered.table.equals(plain.table)
    assert altered.seats.equals(plain.seats)


@pytest.mark.parametrize(
    ("model", "column"),
    [("full", "receipts"), ("full", "approve"), ("incerti", "dem_share"), ("incerti-polls", "dem")],
)
def test_the_scrambling_does_reach_the_models(data, monkeypatch, model, column):
    as_of = dt.date(2018, 9, 20)

    def earlier_too(table):
        return scrambled(table, dt.date(2018, 6, 1), 2016) if column in table.columns else table

    plain = hustings.forecast(2018, model=model, as_of=as_of)
    assert not forecast_with(monkeypatch, model, as_of, earlier_too).table.equals(plain.table)


@pytest.mark.parametrize("office", ["senate", "governor"])
@pytest.mark.parametrize("column", ["dem_share", "dem"])
def test_it_reaches_the_statewide_offices_too(data, monkeypatch, office, column):
    as_of = dt.date(2018, 9, 20)

    def earlier_too(table):
        return scrambled(table, dt.date(2018, 6, 1), 2016) if column in table.columns else table

    plain = hustings.forecast(2018, office=office, as_of=as_of)
    altered = forecast_with(monkeypatch, "full", as_of, earlier_too, office)
    assert not altered.table.equals(plain.table)
