"""Plans over three simulated chambers, against enumeration written without hustings."""

from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
import pytest
from plans import SWING, WEIGHTS, chamber, column
from scipy.stats import norm

import hustings
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.outcomes import Outcomes

NAMES = ["PA-07", "NY-19", "Mayor 1", "Mayor 2", "Mayor 3", "MT", "GA"]
TABLE = chamber(7, 5, 0.49).with_columns(district=pl.Series(NAMES))
CHAMBERS = [
    Chamber(office="house", name="House", races=2, needed=1),
    Chamber(office="mayor", name="Mayor", first=2, races=3, dem_held=1, rep_held=1, needed=2),
    Chamber(office="governor", name="Governor", first=5, races=2),
]
PLANS = np.array([each for each in product(range(4), repeat=7) if sum(each) <= 3]) * 1e5


def forecast(chambers=CHAMBERS):
    outcomes = Outcomes.with_national_swing(TABLE["dem_share"].to_numpy(), np.full(7, 0.04), 0.02)
    races = TABLE.select("district")
    return hustings.Forecast.of(races, outcomes, chambers=chambers, title="Test", model="user")


def plan(goal, chambers=CHAMBERS, **options):
    usual = {"party": "D", "budget": 3e5, "spent": TABLE, "floor": 1, "theta": 0.04}
    usual |= {"curve": "log", "max_growth": 100, "round_to": 1e5, "sensitivity": False}
    return hustings.allocate(forecast(chambers), goal=goal, **usual | options)


def values(goal):
    """The goal under each of the plans."""
    shift = 0.04 * np.log1p(PLANS / TABLE["dem_spent"].to_numpy())
    win = norm.cdf((TABLE["dem_share"].to_numpy() + SWING[:, None] - 0.5 + shift[:, None]) / 0.04)
    total = 0
    for won in map(np.array, product([0, 1], repeat=7)):
        house, mayors, governors = won[:2].sum(), won[2:5].sum(), won[5:].sum()
        worth = {
            "mayor": mayors >= 2,
            "majority": house >= 1 and mayors >= 2,
            "either": house >= 1 or mayors >= 2,
            "majorities": (house >= 1) * 1 + (mayors >= 2),
            "seats": house + mayors + 435 / 50 * governors,
        }
        total = total + np.where(won, win, 1 - win).prod(axis=-1) * worth[goal]
    return total @ WEIGHTS


@pytest.mark.parametrize("goal", ["mayor", "majority", "either", "majorities", "seats"])
def test_plans_match_exhaustive_search(goal):
    result, expected = plan(goal), values(goal)
    [chosen] = expected[(column(result, TABLE) == PLANS).all(axis=1)]
    assert chosen == pytest.approx(expected.max(), abs=1e-9)
    assert result.gain == pytest.approx(chosen - expected[0], rel=1e-4)
    assert result.chambers["office"].to_list() == ["house", "mayor", "governor"]
    assert any(line.startswith("Mayor: expected seats") for line in result.remarks())


def test_governors_count_only_as_seats():
    counted = [*CHAMBERS[:2], replace(CHAMBERS[2], needed=2)]
    assert plan("majority", counted).table.equals(plan("majority").table)
    with pytest.raises(hustings.InputError, match="no chamber that has a majority"):
        plan("governor")


def test_a_report_offers_each_majority():
    every = [*CHAMBERS[:2], replace(CHAMBERS[2], needed=2)]
    made = hustings.report(forecast=forecast(every), spent=TABLE, budgets=[1e5])
    assert {each.goal for each in made.contents.plans} == {"both", "house", "mayor"}
    assert "the Mayor" in made.page().title
