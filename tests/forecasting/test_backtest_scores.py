"""The full model's scores on past elections. A change that moves them must say so here."""

import pytest

import hustings

# Year: Brier score and RMSE on election eve, and Brier score on 1 September, over all 435 seats.
PINNED = {
    2012: (0.01873, 0.03142, 0.02196),
    2014: (0.02077, 0.03282, 0.02362),
    2016: (0.01455, 0.03810, 0.02047),
    2018: (0.02653, 0.02317, 0.03605),
    2020: (0.01838, 0.02563, 0.01985),
    2022: (0.02855, 0.03033, 0.03894),
    2024: (0.01307, 0.01879, 0.01281),
}


@pytest.mark.parametrize("year", PINNED)
def test_a_years_scores_are_as_pinned(data, year):
    scores = hustings.backtest(year, horizon="eve,09-01").details["all_races"].filter(model="full")
    eve, september = scores.to_dicts()
    assert eve["n"] == 435
    assert (eve["brier"], eve["rmse"], september["brier"]) == pytest.approx(PINNED[year], abs=5e-5)


# Office and year: the number of races, and then the same three scores.
STATEWIDE = {
    ("senate", 2014): (36, 0.02316, 0.02949, 0.06547),
    ("senate", 2020): (35, 0.05090, 0.02384, 0.07329),
    ("senate", 2024): (34, 0.02891, 0.01832, 0.03454),
    ("governor", 2018): (36, 0.06697, 0.02176, 0.07123),
    ("governor", 2022): (36, 0.04514, 0.03772, 0.06116),
}


@pytest.mark.parametrize(("office", "year"), STATEWIDE)
def test_a_statewide_offices_scores_are_as_pinned(data, office, year):
    result = hustings.backtest(year, office=office, horizon="eve,09-01")
    eve, september = result.details["all_races"].filter(model="full").to_dicts()
    scores = (eve["n"], eve["brier"], eve["rmse"], september["brier"])
    assert scores == pytest.approx(STATEWIDE[office, year], abs=5e-5)
