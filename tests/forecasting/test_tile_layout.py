import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from hustings.core.districts import STATES
from hustings.forecasting.charts.tiles import flowing_layout, state_layout, tile_layout


@settings(max_examples=8)
@given(st.lists(st.integers(1, 55), min_size=50, max_size=50))
def test_any_apportionment_gets_one_free_tile_per_district(seats):
    names = [
        f"{state}-{n + 1:02d}"
        for state, count in zip(STATES, seats, strict=True)
        for n in range(count)
    ]
    for tiles, labels in (flowing_layout(pl.Series(names), 16), tile_layout(pl.Series(names))):
        cells = pl.concat([tiles.select("column", "row"), labels.select("column", "row")])
        assert sorted(tiles["district"]) == sorted(names)
        assert not cells.is_duplicated().any()
    column = dict(labels.select("state", "column").iter_rows())
    assert column["CA"] < column["TX"] < column["FL"]


def test_two_races_of_a_state_share_its_tile():
    tiles, states = state_layout(pl.Series(["GA-special", "GA", "ME"]))
    assert sorted(states["state"]) == sorted(STATES)
    assert tiles["width"].to_list() == [0.5, 0.5, 1] and tiles["column"].diff()[1] == 0.5
    assert state_layout(pl.Series(["GA", "PA-07"])) is None
