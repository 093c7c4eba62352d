"""The full model's scores on past elections. A change that moves them must say so here."""

import pytest

import hustings

# Year: Brier score and RMSE on election eve, and Brier score on 1 September, over all 435 seats.
PINNED = {
    2012: (0.01975, 0.03317, 0.02255),
    2014: (0.02275, 0.03342, 0.02334),
    2016: (0.01429, 0.03687, 0.01977),
    2018: (0.02684, 0.02389, 0.03825),
    2020: (0.02297, 0.02734, 0.02399),
    2022: (0.02742, 0.02999, 0.03692),
    2024: (0.01365, 0.01893, 0.01359),
}


@pytest.mark.parametrize("year", PINNED)
def test_a_years_scores_are_as_pinned(data, year):
    scores = hustings.backtest(year, horizon="eve,09-01").details["all_races"].filter(model="full")
    eve, september = scores.to_dicts()
    assert eve["n"] == 435
    assert (eve["brier"], eve["rmse"], september["brier"]) == pytest.approx(PINNED[year], abs=5e-5)


# Office and year: the number of races, and then the same three scores.
STATEWIDE = {
    ("senate", 2014): (36, 0.02060, 0.02931, 0.06273),
    ("senate", 2020): (35, 0.05250, 0.02510, 0.07492),
    ("senate", 2024): (34, 0.02933, 0.01781, 0.03370),
    ("governor", 2018): (36, 0.06733, 0.02178, 0.07166),
    ("governor", 2022): (36, 0.04312, 0.03725, 0.05984),
}


@pytest.mark.parametrize(("office", "year"), STATEWIDE)
def test_a_statewide_offices_scores_are_as_pinned(data, office, year):
    result = hustings.backtest(year, office=office, horizon="eve,09-01")
    eve, september = result.details["all_races"].filter(model="full").to_dicts()
    scores = (eve["n"], eve["brier"], eve["rmse"], september["brier"])
    assert scores == pytest.approx(STATEWIDE[office, year], abs=5e-5)
