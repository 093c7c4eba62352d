"""Forecasts made long before the election, when the field is only presumed."""

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.forecasting.full.field import in_a_wave


@pytest.fixture(scope="module")
def house(data):
    return hustings.forecast(2028, as_of="2027-01-05")


def test_a_wave_moves_close_races_further_and_the_mean_race_no_further():
    share = np.array([0.1, 0.42, 0.5, 0.58, 0.9])
    swing = 4 * share * (1 - share)
    boost = in_a_wave(swing, share, 1.0) / swing
    assert boost[2] / boost[0] == pytest.approx(2, rel=0.001)
    assert boost == pytest.approx(boost[::-1])
    assert (boost * swing).mean() == pytest.approx(swing.mean())
    assert in_a_wave(swing, share, 0.0) == pytest.approx(swing)


@pytest.mark.parametrize(("year", "last_seats", "gain"), [(2026, 215, 1), (2010, 257, -1)])
def test_the_presidents_party_is_expected_to_lose_seats_in_a_midterm(data, year, last_seats, gain):
    forecast = hustings.forecast(year, as_of=f"{year - 1}-01-06")
    assert gain * (forecast.expected_seats - last_seats) > 10


def test_totals_that_no_party_has_had_for_fifty_years_are_unlikely(house):
    at_least = {
        seats: house.seats.filter(pl.col("dem_seats") >= seats)["probability"].sum()
        for seats in (300, 350)
    }
    assert at_least[300] < 0.03
    assert at_least[350] < 0.002


def test_a_win_without_a_count_still_speaks_for_the_member(house):
    assert house.table.filter(district="AK-01")["dem_win_prob"].item() < 0.2


def test_a_retirement_costs_its_party_and_a_recruits_past_results_count(house):
    swing = house.table.filter(pl.col("lean").abs() <= 0.08).remove(district="ME-02")
    retirements = swing.select("district", event=pl.lit("retires"))
    recruit = {"district": "ME-02", "event": "runs", "party": "D", "name": "Jared Golden"}
    events = pl.concat([retirements, pl.DataFrame([recruit])], how="diagonal")
    moved = hustings.forecast(2028, as_of="2027-01-05", events=events).details["events"]
    moved = moved.with_columns(move=pl.col("share_with") - pl.col("share_without"))
    opened = swing.join(moved, on="district")
    assert 0.01 < -(opened["incumbent"] * opened["move"]).mean() < 0.03
    assert moved.filter(district="ME-02")["move"].item() > 0.003


def test_the_senate_is_forecast_before_the_governors_record_begins(data):
    forecast = hustings.forecast(1994, office="senate", as_of="1993-01-06")
    assert forecast.expected_seats < 57  # those that the president's party then had
