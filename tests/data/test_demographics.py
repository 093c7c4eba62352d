import datetime as dt

import polars as pl
import pytest

from hustings.data.cache.store import Store
from hustings.data.record.demographics import published_by
from hustings.data.record.race_table import race_table
from hustings.forecasting.full.records import with_demographics


def test_a_redrawn_seat_moves_towards_its_state():
    races = pl.DataFrame(
        {
            "year": [2018] * 3 + [2020] * 3 + [2022] * 3,
            "district": ["PA-01", "PA-02", "OH-01"] * 3,
            "state": ["PA", "PA", "OH"] * 3,
            "redrawn": [False] * 3 + [True, False, False] + [True] * 3,
        }
    )
    figures = pl.DataFrame({"district": ["PA-01", "PA-02", "OH-01"], "share": [0.5, 0.1, 0.0]})
    figures = figures.with_columns(lines=pl.lit(2018, pl.Int64), trait=pl.lit("black"))
    found = with_demographics(races, figures)
    above_ohio = found.select(pl.col("black") - pl.col("black").last().over("year")).to_series()
    assert above_ohio.to_list() == pytest.approx([0.5, 0.1, 0, 0.4, 0.1, 0, 0.3, 0.3, 0])
    assert (found["college"] == 0).all()


def test_figures_count_only_once_they_are_out(data):
    races = race_table(Store(), 2024).table
    early, late = (
        with_demographics(races, published_by(Store(), dt.date(2020, month, 1))).filter(year=2020)
        for month in (9, 10)
    )
    assert (early["college"] == 0).all()
    assert late.sort("college")["district"][-1] == "NY-12"
    now = with_demographics(races, published_by(Store(), dt.date(2024, 10, 1))).filter(year=2024)
    assert now.sort("hispanic")["district"][-1] == "TX-34"
