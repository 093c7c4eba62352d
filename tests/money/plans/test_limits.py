import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plans import chamber, column, house_seats, plan


@settings(max_examples=20)
@given(
    st.integers(0, 10_000),
    st.floats(1.5e5, 2e7),
    st.sampled_from([0, 1000, 50_000]),
    st.sampled_from([0, 30_000]),
    st.sampled_from([None, 5]),
    st.booleans(),
)
def test_plans_keep_every_limit(seed, budget, unit, minimum, most_races, whole):
    table = chamber(20, seed)
    rules = pl.DataFrame(
        {
            "district": ["seat 1", "Seat 2", "Seat 3"],
            "locked": [12_345, None, None],
            "minimum": [None, 60_000, None],
            "cap": [None, None, 40_000],
        }
    )
    options = {
        "cap": 3e5,
        "round_to": unit,
        "minimum": minimum,
        "most_races": most_races,
        "limits": rules,
    }
    result = plan(
        table, budget=budget, exclude="Seat 0", **options, **({"spent": None} if whole else {})
    )
    amounts = column(result, table)
    free = np.delete(amounts, 1)
    assert (amounts[0], amounts[1]) == (0, 12_345)
    assert amounts[2] >= 60_000 and amounts[3] <= 40_000 and amounts.max() <= 3e5
    assert ((free == 0) | (free >= minimum - 1e-6)).all()
    assert not unit or (free % unit == 0).all()
    assert np.count_nonzero(amounts) <= (most_races or 20)
    assert amounts.sum() + result.diagnostics["unplaced"] == pytest.approx(budget, abs=0.01)
    assert whole or (amounts[3:] <= 4 * table["dem_spent"].to_numpy()[3:] + 1e-6).all()


@pytest.mark.parametrize(
    ("donor", "day", "expected"),
    [
        ("individual", "2026-10-01", {"direct": [3500] * 3}),
        ("individual", "2016-10-01", {"direct": [2700] * 3}),
        ("pac", "2026-10-01", {"direct": [5000] * 3}),
        ("party", "2016-10-01", {"direct": [5000] * 3, "coordinated": [48_100, 96_100, 48_100]}),
        ("party", "2026-03-01", {"coordinated": [65_300, 130_600, 65_300]}),
        ("party", "2026-10-01", {"independent": [0] * 3}),
    ],
)
def test_a_donor_gets_the_limits_of_the_day(donor, day, expected):
    table = house_seats().with_columns(dem_spent=2e5)
    result = plan(table, budget=1e6, donor=donor, as_of=day)
    for channel, amounts in expected.items():
        assert column(result, table, channel).tolist() == amounts
    assert result.diagnostics["unplaced"] == pytest.approx(
        1e6 - result.table["amount"].sum(), abs=0.01
    )
    assert result.table["channel"][0].startswith("direct")


def test_prices_and_costs_change_what_money_buys():
    table = house_seats()
    usual, half = (plan(table, budget=budget).diagnostics["gain"] for budget in (2e5, 1e5))
    costly = table.select("district", cost=2)
    assert plan(table, budget=2e5, donor="super-pac").diagnostics["gain"] == pytest.approx(
        half, rel=1e-5
    )
    assert plan(table, budget=2e5, limits=costly).diagnostics["gain"] == pytest.approx(
        half, rel=1e-5
    )
    cheap = pl.DataFrame({"channel": ["Independent"], "cap": [None], "price": [1]})
    assert plan(table, budget=2e5, donor="super-pac", channels=cheap).diagnostics[
        "gain"
    ] == pytest.approx(usual)


def test_long_shots_are_pointed_out_and_can_be_left_out():
    table = house_seats().with_columns(
        dem_share=pl.Series([0.5, 0.43, 0.5]), dem_spent=pl.Series([9e6, 1e5, 9e6])
    )
    assert "under a 10% chance" in " ".join(plan(table, budget=1e6).caveats())
    for rule, amount in (({}, 0), ({"cap": 5e4}, 0), ({"locked": 5e4}, 5e4)):
        limits = pl.DataFrame({"district": ["AK-01"], "cost": 1, **rule})
        assert column(plan(table, budget=1e6, min_chance=0.1, limits=limits), table)[1] == amount


def test_a_state_is_matched_by_name_or_code():
    table = chamber(2).with_columns(district=pl.Series(["Ohio", "New Hampshire"]))
    spent = table.with_columns(district=pl.Series(["OH", "nh"]))
    assert plan(table, budget=1e5, spent=spent).table.equals(plan(table, budget=1e5).table)


@pytest.mark.parametrize("goal", ["seats", "majority"])
@pytest.mark.parametrize("mode", [{}, {"curve": None}, {"spent": None}, {"opponent_budget": 1e5}])
@pytest.mark.parametrize(
    "options",
    [{"budget": 0}, {"cap": 0}, {"round_to": 1e7}, {"minimum": 1e7}, {"min_chance": 1}],
)
def test_when_no_gift_is_allowed_nothing_is_placed(goal, mode, options):
    result = plan(chamber(3), **{"budget": 1e5, "goal": goal, "seats_needed": 2} | mode | options)
    assert result.table["amount"].to_list() == [0, 0, 0]
    assert "nan" not in repr(result).lower().split()


def test_an_unfunded_race_starts_from_the_floor_and_grows_at_most_fivefold():
    table = house_seats().with_columns(dem_spent=pl.Series([0, None, 1000]))
    result = plan(table, budget=1e7, floor=50_000)
    assert column(result, table).tolist() == [200_000, 200_000, 4000]
    assert "$9.6M cannot be placed" in repr(result)
