"""Goals across chambers, against enumeration written without hustings."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from plans import SWING, WEIGHTS, chamber, column
from scipy.stats import norm

import hustings
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.conditioning import LinkedShare
from hustings.forecasting.outcomes import Outcomes

NAMES = ["PA-07", "MT", "GA", "PA-president", "GA-president", "AZ-president"]
TABLE = chamber(6, 11, 0.5).with_columns(district=pl.Series(NAMES))
VOTES = np.array([3, 2, 1])  # three each is a tie
PLANS = np.array([each for each in product(range(4), repeat=6) if sum(each) <= 3]) * 1e5


def forecast_of(table, chambers, **others):
    shares = table["dem_share"].to_numpy()
    outcomes = Outcomes.with_national_swing(shares, np.full(table.height, 0.04), 0.02)
    races = table.select("district", "^voters$")
    return hustings.Forecast.of(
        races, outcomes, chambers=chambers, title="Test", model="user", **others
    )


def federal(**others):
    """A House of one, a Senate of four with two seats up, and six electoral votes."""
    senate = {"dem_held": 1, "rep_held": 1, "needed": 2, "can_tie": True}
    senate |= {"tie_follows": "president", "tie_break": LinkedShare(0.9, 0.01, np.zeros(1))}
    college = {"weights": tuple(VOTES), "needed": 4, "can_tie": True}
    chambers = [
        Chamber(office="house", name="House", races=1, needed=1),
        Chamber(office="senate", name="Senate", first=1, races=2, **senate),
        Chamber(office="president", name="President", first=3, races=3, **college),
    ]
    return forecast_of(TABLE, chambers, **others)


def values(party, goal):
    """The goal under each of the plans."""
    sign, base = (1, TABLE["dem_spent"]) if party == "D" else (-1, TABLE["rep_spent"])
    lead = sign * (TABLE["dem_share"].to_numpy() + SWING[:, None] - 0.5)
    win = norm.cdf((lead + 0.04 * np.log1p(PLANS / base.to_numpy())[:, None]) / 0.04)
    total = 0
    for won in map(np.array, product([0, 1], repeat=6)):
        house, senators, votes = won[0], 1 + won[1:3].sum(), won[3:] @ VOTES
        senate = (senators > 2) + (senators == 2) * ((votes > 3) + (votes == 3) / 2)
        worth = {
            "trifecta": house * senate * (votes > 3),
            "deny-trifecta": 1 - (1 - house) * (1 - senate) * (votes < 3),
            "senate": senate,
            "president": votes > 3,
            "majorities": house + 2 * senate + 4 * (votes > 3),
        }
        total = total + np.where(won, win, 1 - win).prod(axis=-1) * worth[goal]
    return total @ WEIGHTS


def plan(forecast, **options):
    usual = {"party": "D", "budget": 3e5, "spent": TABLE, "floor": 1, "theta": 0.04}
    usual |= {"curve": "log", "max_growth": 100, "round_to": 1e5, "sensitivity": False}
    return hustings.allocate(forecast, **usual | options)


@pytest.mark.parametrize("party", "DR")
@pytest.mark.parametrize("goal", ["trifecta", "deny-trifecta", "senate", "president", "majorities"])
def test_federal_plans_match_exhaustive_search(goal, party):
    weights = "House=1, senate = 2, presidency=4" if goal == "majorities" else None
    result, expected = plan(federal(), party=party, goal=goal, weights=weights), values(party, goal)
    [chosen] = expected[(column(result, TABLE) == PLANS).all(axis=1)]
    assert chosen == pytest.approx(expected.max(), abs=1e-9)
    assert result.gain == pytest.approx(chosen - expected[0], rel=1e-4)
    before = result.majorities_before or result.majority_before
    assert before == pytest.approx(expected[0], abs=1e-6)
    senate = result.chambers.filter(office="senate")["majority_before"].item()
    assert senate == pytest.approx(values(party, "senate")[0], abs=1e-6)


def test_votes_towards_one_prize_are_not_the_default_goal():
    assert plan(federal()).goal == "trifecta"
    assert plan(federal(), weights={"house": 1, "senate": 1, "president": 0}).goal == "majorities"
    assert plan(federal(), office="president", spent=TABLE[3:]).goal == "majority"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": "house=1,senate=2"}, "each of house, senate, president"),
        ({"weights": "house=1,senate=2,president=x"}, "must be like"),
        ({"weights": "house=1,senate=2,president=-1"}, "at least 0"),
        ({"weights": "house=1,US House=2"}, "twice"),
        ({"weights": "house=0,senate=0,president=0"}, "not all zero"),
        ({"weights": "house=1", "goal": "seats"}, "goal majorities"),
        ({"office": "senate", "goal": "trifecta", "spent": TABLE[1:3]}, "three bodies"),
        ({"office": "president", "donor": "pac", "spent": TABLE[3:]}, "aimed at a state"),
    ],
)
def test_impossible_requests_are_refused(options, message):
    with pytest.raises(hustings.InputError, match=message):
        plan(federal(), **options)


def test_only_independent_money_is_aimed_at_a_states_electoral_votes():
    result = plan(federal(), goal="president", donor="party", as_of="2024-10-01")
    assert result.table.filter(pl.col("amount") > 0)["channel"].unique().to_list() == [
        "independent"
    ]


def legislatures(centres=(0.5, 0.5), **others):
    """A lower chamber of 31 seats, and an upper one of 11 whose seats are three times as large."""
    shares = [
        centre + np.linspace(-0.2, 0.2, n) for centre, n in zip(centres, (31, 11), strict=True)
    ]
    table = pl.DataFrame(
        {
            "district": [f"Lower {n}" for n in range(31)] + [f"Upper {n}" for n in range(11)],
            "dem_share": np.concatenate(shares),
            "voters": [20_000] * 31 + [60_000] * 11,
        }
    )
    chambers = [
        Chamber(office="Lower", name="Lower", races=31, needed=16),
        Chamber(office="Upper", name="Upper", first=31, races=11, needed=6),
    ]
    return forecast_of(table, chambers, year=2100, **others)


def test_chambers_with_no_record_of_money_get_a_plan_that_says_what_it_assumes():
    result = hustings.allocate(legislatures(), party="D", budget=2e5, sensitivity=False)
    assert result.question == "added money" and result.placed == pytest.approx(2e5)
    toss_ups = result.table.filter(pl.col("district").is_in(["Lower 15", "Upper 5"]))
    np.testing.assert_allclose(toss_ups["base"].sort(), [2e5, 6e5])
    assert result.unit == "seats" and toss_ups["q_seats"].std() < 1e-9  # a seat is a seat
    assert "$10 a voter" in repr(result)


def test_a_chamber_left_out_of_the_users_spending_keeps_its_assumed_money():
    forecast = legislatures()
    spent = forecast.table[:31].select("district", dem_spent=5e4, rep_spent=5e4)
    result = hustings.allocate(forecast, spent=spent, party="D", budget=1e5, sensitivity=False)
    bases = dict(result.table.select("district", "base").rows())
    assert (bases["Lower 15"], bases["Upper 5"]) == (5e4, pytest.approx(6e5))


def test_money_for_majorities_leaves_a_chamber_that_is_settled():
    forecast = legislatures((0.36, 0.5))
    options = {"party": "D", "budget": 2e5, "sensitivity": False}
    most = hustings.allocate(forecast, goal="majorities", **options)
    assert most.chambers["placed"].to_list() == [0, pytest.approx(2e5)]
    assert "all but lost" not in repr(most) and "the Democrats' expected 0.50" in repr(most)
    both = hustings.allocate(forecast, goal="both", **options)
    assert both.notes_table()["code"][0] == "goal-all-but-lost"
    assert both.headline()[0].startswith("The goal is all but lost.")
    hopeless = both.table.filter(pl.col("amount") > 0, pl.col("win_prob") < 0.01)
    assert hopeless.height and not hopeless["robust"].any()
    mirror = hustings.allocate(forecast, goal="either", **options | {"party": "R"})
    assert mirror.notes_table()["code"][0] == "goal-all-but-won"
