"""Sessions' names, in order of time."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hustings.core.sessions import require_order, session_order
from hustings.errors import InputError

SERIES = [
    ["9", "10", "112"],
    ["15", "95"],
    ["98", "99", "00", "02"],
    ["OT98", "OT99", "OT02"],
    ["IV", "VII", "IX", "XIV"],
    ["Legislatura IX", "Legislatura X", "Legislatura XI"],
    ["Fall 2021", "Winter 2021-22", "Spring 2022", "Autumn 2022"],
    ["Fall 21", "Spring 22", "Fall 22"],
    ["Q4 2021", "Q1 2022", "2022Q3"],
    ["December 2021", "Apr 2022", "August 2022"],
    ["2021 Regular", "2021 1st Special", "2021 Second Special", "2022 Regular"],
    ["87R", "87S1", "87S2", "88R"],
    ["1999-2000", "2001-2002"],
    ["2021-03-01", "2021-11-01", "2022-01-01"],
    ["First", "Second", "Fourth"],
    ["A", "B", "C", "I"],
    ["fall2021.csv", "spring2022.csv", "fall2022.csv"],
]


@pytest.mark.parametrize("series", SERIES, ids=" ".join)
@settings(max_examples=4)
@given(data=st.data())
def test_sessions_run_in_order_of_time(series, data):
    labels = pl.Series(data.draw(st.permutations(series)))
    assert labels[session_order(labels)].to_list() == series


@pytest.mark.parametrize(
    "labels",
    [
        ["Warren", "Burger", "Rehnquist"],
        ["Warren 3", "Burger 1", "Burger 2"],
        ["2021 Budget", "2021 Veto", "2022 Budget"],
    ],
    ids=" ".join,
)
def test_names_that_show_no_order_are_a_question(labels):
    assert session_order(pl.Series(labels)) is None
    with pytest.raises(InputError, match="do not show their order"):
        require_order(labels)
