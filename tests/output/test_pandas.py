"""A result in pandas, without PyArrow."""

import datetime as dt
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hustings

DAY = dt.date(2024, 11, 5)
NOON = dt.datetime(2024, 11, 5, 12, tzinfo=dt.UTC)
TABLE = pl.DataFrame(
    {
        "year": [2022, 2024],
        "votes": [2**53 + 1, None],
        "share": [0.5, None],
        "open": [True, False],
        "won": [True, None],
        "name": ["Sánchez", None],
        "day": [DAY, None],
        "at": [NOON, None],
        "sources": [["votes", "gifts"], None],
        "tier": pl.Series(["lean", None], dtype=pl.Enum(["safe", "lean"])),
    }
)


@pytest.fixture(autouse=True)
def _without_pyarrow(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)


def test_values_and_gaps_keep_their_types():
    frame = hustings.Result(title="", table=TABLE).to_pandas()
    first = [2022, 2**53 + 1, 0.5, True, True, "Sánchez", pd.Timestamp(DAY), NOON]
    assert frame.iloc[0].tolist() == [*first, ["votes", "gifts"], "lean"]
    assert frame.columns[frame.iloc[1].notna()].tolist() == ["year", "open"]
    assert frame.dtypes[:5].tolist() == [np.int64, "Int64", np.float64, np.bool_, "boolean"]
    assert frame["day"].dt.year[0] == 2024 and frame["tier"].cat.codes.tolist() == [1, -1]


def test_a_table_with_no_rows_keeps_its_columns():
    assert hustings.Result(title="", table=TABLE.clear()).to_pandas().shape == (0, TABLE.width)


def test_any_table_converts_and_editing_the_copy_leaves_the_result_alone():
    result = hustings.Result(title="", table=pl.DataFrame(), details={"more": TABLE})
    frame = result.to_pandas("more")
    frame.loc[0, "year"] = 1
    assert frame["year"].tolist() == [1, 2024] and TABLE["year"].to_list() == [2022, 2024]
