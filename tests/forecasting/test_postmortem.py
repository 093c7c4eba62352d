from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

import hustings
from hustings.core.tables.races import conformed
from hustings.forecasting.postmortem.comparison import compared
from hustings.forecasting.postmortem.errors import replacement_shares, split_errors


def misses(seed=0):
    random = np.random.default_rng(seed)
    state = np.repeat(np.arange(50), random.integers(1, 18, 50))
    shocks = random.normal(0, 0.015, 50)[state]
    error = 0.02 + shocks + random.normal(0, 0.02, len(state))
    return pl.DataFrame({"state": state, "error": error, "shock": shocks})


def test_the_split_recovers_simulated_shocks_as_a_mixed_model_does():
    races = split_errors(misses())
    parts = races.select(pl.sum_horizontal("national_error", "state_error", "race_error"))
    assert parts.to_series().to_numpy() == pytest.approx(races["error"].to_numpy())
    assert races["national_error"][0] == pytest.approx(0.02, abs=0.005)
    assert races.select(pl.corr("state_error", "shock")).item() > 0.85
    points, states = 100 * races["error"].to_numpy(), races["state"].to_numpy()
    mixed = sm.MixedLM(points, np.ones(races.height), states).fit()
    ours = 100 * (races["national_error"] + races["state_error"]).to_numpy()
    assert ours == pytest.approx(mixed.fittedvalues, abs=0.15)


def test_one_race_a_state_has_no_part_for_the_state():
    races = split_errors(misses().unique("state"))
    assert races["state_error"].count() == 0 and races["race_error"].mean() == pytest.approx(0)


def test_a_replacement_leaves_the_candidates_own_talent():
    random = np.random.default_rng(1)
    lean, holder = random.normal(0, 0.1, 210), random.integers(-1, 2, 210)
    talent, year = random.normal(0, 0.02, 210), np.repeat(np.arange(2014, 2026, 2), 35)
    share = 0.5 + 0.8 * lean + 0.03 * holder + 0.01 * (year % 6) + talent
    history = pl.DataFrame(
        {
            "year": year,
            "district": range(210),
            "dem_share": share,
            "lean": lean,
            "incumbent": holder,
        }
    ).with_columns(lean_after=None)
    usual = replacement_shares(history, 2022)["replacement_share"].to_numpy()
    now = year == 2022
    assert share[now] - usual == pytest.approx(talent[now] - talent[now].mean(), abs=0.01)


def test_2024_agrees_with_its_backtest_and_finds_those_who_beat_their_districts(data):
    forecast = hustings.forecast(2024)
    result = hustings.postmortem(forecast=forecast)
    scores = hustings.backtest(forecast=forecast).all_races.filter(model="yours")
    assert result.wrong_calls.height == scores["wrong"].item()
    assert result.national_error == pytest.approx(-scores["bias"].item())
    expected, won = scores["expected_seats", "dem_seats"].row(0)
    assert result.seats["expected_seats", "dem_seats"].row(0) == (pytest.approx(expected), won)
    above = dict(result.table["district", "above_replacement"].rows())
    assert above["ME-02"] > 0.02 and above["PA-01"] < -0.02  # Golden, and Fitzpatrick
    assert "Democrat" in repr(forecast) and forecast.preview()["dem_name"][0] in repr(forecast)
    assert "MIT Election" in result.source_line()


def test_an_early_forecast_is_not_judged_on_districts_that_were_redrawn_since():
    seats = pl.DataFrame({"district": [f"OH-{n:02}" for n in range(1, 16)]}).with_columns(
        lean=pl.int_range(-7, 8) / 100, dem_share=0.505 + pl.int_range(-7, 8) / 90
    )
    made = hustings.load_forecast(seats.drop("lean"))
    early = replace(made, table=made.table.with_columns(seats["lean"], presumed=True))
    moved = pl.when(district="OH-09").then(0.2).otherwise("lean")
    history = conformed(seats.with_columns(year=2022, lean=moved, redrawn=True, incumbent=0))
    assert compared(made, history, 2022).table.height == 15
    judged = compared(early, history, 2022)
    assert judged.dropped["id"].to_list() == ["OH-09"] and judged.table.height == 14


@pytest.mark.parametrize("sign", [1, -1])
def test_it_leads_with_the_seats_the_direction_of_the_misses_and_the_biggest_upset(sign):
    """OH-07 is the larger miss, but OH-05 was the less likely winner."""
    seats = pl.DataFrame({"district": [f"OH-{n:02}" for n in range(1, 16)]}).with_columns(
        lean=sign * (pl.int_range(-7, 8) + 0.25) / 100
    )
    made = hustings.load_forecast(seats.select("district", dem_share=0.5 + pl.col("lean")))
    miss = pl.col("district").replace_strict({"OH-05": 0.03, "OH-07": 0.12}, default=0.0)
    counted = seats.with_columns(year=2022, dem_share=0.5 + pl.col("lean") + sign * miss)
    result = compared(made, conformed(counted.with_columns(incumbent=0)), 2022)
    won, direction, lost, upset = result.headline()
    assert lost.endswith(f"Democrats won {1 + sign} and Republicans {1 - sign}.")
    count = 10 if sign > 0 else 5
    assert won == f"Democrats won {count} of 15 seats ({made.expected_seats:.1f} expected)."
    assert f"{'Democrats' if sign > 0 else 'Republicans'} beat the forecast by 1.0 p" in direction
    assert "upset was OH-05" in upset and result.preview()["district"].to_list() == [
        "OH-05",
        "OH-07",
    ]
