"""The full model's scores on past elections. A change that moves them must say so here."""

import pytest

import hustings

# Year: Brier score and RMSE on election eve, and Brier score on 1 September, over all 435 seats.
PINNED = {
    2012: (0.01968, 0.03268, 0.02255),
    2014: (0.02317, 0.03352, 0.02333),
    2016: (0.01430, 0.03686, 0.01977),
    2018: (0.02656, 0.02376, 0.03951),
    2020: (0.02329, 0.02780, 0.02364),
    2022: (0.02892, 0.02979, 0.03757),
    2024: (0.01355, 0.01907, 0.01345),
}


@pytest.mark.parametrize("year", PINNED)
def test_a_years_scores_are_as_pinned(data, year):
    scores = hustings.backtest(year, horizon="eve,09-01").details["all_races"].filter(model="full")
    eve, september = scores.to_dicts()
    assert eve["n"] == 435
    assert (eve["brier"], eve["rmse"], september["brier"]) == pytest.approx(PINNED[year], abs=5e-5)


# Office and year: the number of races, and then the same three scores.
STATEWIDE = {
    ("senate", 2014): (36, 0.01964, 0.02900, 0.06272),
    ("senate", 2020): (35, 0.05256, 0.02471, 0.07536),
    ("senate", 2024): (34, 0.02991, 0.01777, 0.03367),
    ("governor", 2018): (36, 0.06899, 0.02210, 0.06983),
    ("governor", 2022): (36, 0.04352, 0.03775, 0.05729),
}


@pytest.mark.parametrize(("office", "year"), STATEWIDE)
def test_a_statewide_offices_scores_are_as_pinned(data, office, year):
    result = hustings.backtest(year, office=office, horizon="eve,09-01")
    eve, september = result.details["all_races"].filter(model="full").to_dicts()
    scores = (eve["n"], eve["brier"], eve["rmse"], september["brier"])
    assert scores == pytest.approx(STATEWIDE[office, year], abs=5e-5)
