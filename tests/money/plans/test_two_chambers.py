"""Plans over a small simulated House and Senate, against enumeration written without hustings."""

from datetime import date
from itertools import product

import numpy as np
import polars as pl
import pytest
from plans import SWING, WEIGHTS, chamber, column
from scipy.stats import norm

import hustings
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.conditioning import LinkedShare
from hustings.forecasting.outcomes import Outcomes, count_seats
from hustings.forecasting.results.forecast import Forecast
from hustings.money.objective.contest import Aim, Contest
from hustings.money.plans.limits import _by_population

NAMES = ["PA-07", "NY-19", "AK-01", "MT", "GA", "GA-special"]
VOTERS = np.array([1, 1, 1, 2, 9, 9]) * 3e5
PRESIDENT, THETA = 0.51, 0.04


def congress(seed=0):
    """Three House seats, and three of a Senate of eight in which Democrats hold two more."""
    table = chamber(6, seed, 0.49).with_columns(district=pl.Series(NAMES), voters=VOTERS)
    outcomes = Outcomes.with_national_swing(table["dem_share"].to_numpy(), np.full(6, 0.04), 0.02)
    house = Chamber(office="house", name="House", races=3, needed=2)
    senate = Chamber(
        office="senate",
        name="Senate",
        first=3,
        races=3,
        dem_held=2,
        rep_held=3,
        needed=3,
        can_tie=True,
        tie_break=LinkedShare(PRESIDENT, 0.015, np.array([0.02])),
    )
    races = table.select("district", "voters")
    return table, Forecast.of(races, outcomes, chambers=[house, senate], title="Test", model="user")


def value(table, party, goal, shift):
    """The goal for each plan's ``shift`` (plans, races) in the party's shares."""
    sign = 1 if party == "D" else -1
    lead = sign * (table["dem_share"].to_numpy() + SWING[:, None] - 0.5) + shift[:, None]
    win, president = norm.cdf(lead / 0.04), norm.cdf(sign * (PRESIDENT + SWING - 0.5) / 0.015)
    total = 0
    for won in map(np.array, product([0, 1], repeat=6)):
        senators = won[3:].sum() + (2 if party == "D" else 3)
        house, senate = won[:3].sum() >= 2, (senators > 4) + (senators == 4) * president
        seats = won[:3].sum() + 4.35 * won[3:].sum()
        worth = {
            "house": house,
            "senate": senate,
            "both": house * senate,
            "either": 1 - (1 - house) * (1 - senate),
            "majorities": house + senate,
            "seats": seats,
            "blend": seats + 20 * house * senate,
        }
        total = total + np.where(won, win, 1 - win).prod(axis=-1) * worth[goal]
    return total @ WEIGHTS


def base(table, party):
    return table["dem_spent" if party == "D" else "rep_spent"].to_numpy()


def plan(table, forecast, **options):
    usual = {"party": "D", "budget": 4e5, "spent": table, "floor": 1, "theta": THETA}
    return hustings.allocate(forecast, **usual | {"max_growth": 100} | options)


def all_plans():
    plans = np.array(list(product(range(5), repeat=6))) * 1e5
    return plans[plans.sum(axis=1) <= 4e5]


@pytest.mark.parametrize("party", "DR")
@pytest.mark.parametrize(
    ("seed", "goal"),
    list(enumerate(["house", "senate", "both", "either", "seats", "blend", "majorities"])),
)
def test_plans_match_exhaustive_search(seed, goal, party):
    table, forecast = congress(seed)
    result = plan(
        table, forecast, party=party, goal=goal, curve="log", round_to=1e5, sensitivity=False
    )
    values = value(table, party, goal, THETA * np.log1p(all_plans() / base(table, party)))
    [chosen] = values[(all_plans() == column(result, table)).all(axis=1)]
    assert chosen == pytest.approx(values.max(), abs=1e-9)
    assert result.gain == pytest.approx(chosen - values[0], rel=1e-4)
    if goal not in ("seats", "blend", "majorities"):
        assert result.majority_before == pytest.approx(values[0], abs=1e-6)


@pytest.mark.parametrize("party", "DR")
def test_the_default_plan_is_the_best_hedge_with_senate_money_scaled_by_size(party):
    table, forecast = congress(7)
    money, size = base(table, party), np.sqrt(VOTERS)
    usual = np.concatenate(
        [size[at] * np.median((money / size)[at]) for at in (slice(3), slice(3, 6))]
    )
    curves = (np.log, lambda x: 2 * np.sqrt(x / usual), lambda x: x / usual)
    kept, discounts = [], (1 + all_plans() / (0.01 * all_plans().max())) ** -0.2
    for curve, theta in product(curves, (0.005, 0.01, 0.02)):
        shifts = theta * (curve(money + all_plans()) - curve(money))
        values = value(table, party, "both", shifts)
        each_race = [values - value(table, party, "both", shifts * rest) for rest in 1 - np.eye(6)]
        discounted = values - (np.transpose(each_race) * (1 - discounts)).sum(axis=1)
        kept.append((discounted - values[0]) / (values.max() - values[0]))
    worst = np.min(kept, axis=0)
    result = plan(table, forecast, party=party, goal="both", round_to=1e5, theta=0.01)
    [chosen] = worst[(all_plans() == column(result, table)).all(axis=1)]
    assert chosen == pytest.approx(worst.max(), abs=1e-3)


def test_a_plan_for_one_majority_is_that_chambers_own_plan():
    table, forecast = congress(1)
    options = {"party": "R", "curve": "sqrt", "sensitivity": False}
    joint = plan(table, forecast, goal="senate", **options)
    alone = plan(table[3:], forecast, office="senate", goal="majority", **options)
    np.testing.assert_allclose(column(joint, table[3:]), column(alone, table[3:]), atol=2000)
    assert "All of it is for the Senate" in repr(joint)
    assert alone.seats_before == pytest.approx(8 - forecast.office("senate").expected_seats)


def test_the_summary_gives_the_split_and_the_next_dollars_return():
    table, forecast = congress(2)
    result = plan(table, forecast, goal="majority", curve="log", cap=1e5, budget=3e5)
    amounts, money = column(result, table), base(table, "D")
    more = amounts + np.vstack([np.zeros(6), np.eye(6)])
    values = value(table, "D", "both", THETA * np.log1p(more / money))
    rates = 1e6 * (values[1:] - values[0]) * (amounts < 1e5 - 1)
    split = result.details["chambers"]
    np.testing.assert_allclose(split["next_gain"], rates.reshape(2, 3).max(axis=1), rtol=1e-3)
    np.testing.assert_allclose(split["placed"], amounts.reshape(2, 3).sum(axis=1))
    assert all(words in repr(result) for words in (" for the House", "both majorities"))
    assert any(line.startswith("The next dollar") for line in result.remarks())


def test_each_office_has_its_own_legal_limits():
    table, forecast = congress()
    result = plan(table, forecast, budget=2e7, donor="party", as_of="2024-10-01", curve="log")
    assert list(column(result, table, "direct")) == [5000] * 3 + [57_800] * 3
    *house, montana, georgia, _ = column(result, table, "coordinated")
    assert house == [61_800, 61_800, 123_600] and montana == 123_600
    assert 0.9 < georgia / (997_500 * 123_600 / 118_700) < 1  # the FEC's figure, a year on


def test_estimated_senate_limits_stay_just_below_the_fecs():
    published = {"AK": 118_700, "AL": 470_400, "CA": 3_623_400, "FL": 2_130_600, "ID": 175_200}
    published |= {"IL": 1_170_700, "HI": 135_700, "LA": 418_900, "ME": 135_000, "MI": 940_700}
    ours = _by_population(118_700, pl.Series(list(published)), date(2023, 6, 1))
    ratio = ours / list(published.values())
    assert ratio[0] == 1 and ((ratio > 0.88) & (ratio <= 1)).all()
    [california] = _by_population(79_200, pl.Series(["CA"]), date(2006, 6, 1))
    assert 0.9 < california / 2_093_800 <= 1


def test_a_table_of_both_chambers_with_names_as_people_type_them():
    table, _ = congress()
    typed = ["pa 7", "NY19", "AK-AL", "Montana", "Georgia", "Georgia (special)"]
    offices = pl.Series(["US House"] * 3 + ["Senate"] * 3)
    messy = table.with_columns(district=pl.Series(typed), office=offices).reverse()
    options = {"office": "congress", "party": "D", "budget": 4e5}
    clean, other = (hustings.allocate(one, spent=one, **options) for one in (table, messy))
    np.testing.assert_allclose(column(clean, table), column(other, table), atol=1)
    senate = hustings.allocate(messy, spent=messy, **options | {"office": "senate"})
    assert sorted(senate.table["district"]) == sorted(NAMES[3:])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"goal": "median"}, "one chamber"),
        ({"seats_needed": 2}, "its own majority"),
        ({"office": "senate", "goal": "both", "spent": None}, "office='congress'"),
        ({"office": "governor"}, "House and Senate, not Governor"),
        ({"spent": congress()[0][:3], "floor": None}, "no money for the Senate"),
    ],
)
def test_impossible_requests_are_refused(options, message):
    with pytest.raises(hustings.InputError, match=message):
        plan(*congress(), **options)


@pytest.mark.parametrize("needed", [5, 400, 795])
def test_a_large_chambers_majority_is_its_forecasts(needed):
    forecast = hustings.load_forecast(chamber(800), seats_needed=needed)
    standing = Contest.of(forecast, Aim("D", "majority")).prospects.at()
    [own] = forecast.chambers
    chance = standing.weights @ standing.control(own)
    assert chance == pytest.approx(forecast.majority_probability, rel=1e-9, abs=0)
    whole = count_seats(standing.chances, needed).decisive
    np.testing.assert_allclose(standing.decisive(own), whole, rtol=1e-9, atol=1e-55)


def test_governors_money_is_assumed_and_their_limits_are_the_users():
    table = congress()[0][3:5]
    options = {"office": "governor", "party": "R", "budget": 1e5}
    assert hustings.allocate(table, spent=table, **options).placed == pytest.approx(1e5)
    assumed = hustings.allocate(table, as_of="2026-10-01", **options)
    assert assumed.table["base_assumed"].all() and "a voter" in repr(assumed)
    with pytest.raises(hustings.InputError, match="State law"):
        hustings.allocate(table, spent=table, donor="pac", **options)


@pytest.mark.parametrize("party", "DR")
@pytest.mark.parametrize("goal", ["seats", "majority"])
def test_an_electoral_college_matches_exhaustive_search(goal, party):
    votes = np.array([150, 119, 100, 69, 60, 40])
    table = chamber(6, 3, 0.5).with_columns(weight=votes)
    options = {"curve": "log", "round_to": 1e5, "district_sd": 0.04, "sensitivity": False}
    result = plan(table, table, party=party, goal=goal, **options)
    lead = (1 if party == "D" else -1) * (table["dem_share"].to_numpy() + SWING[:, None] - 0.5)
    shift = THETA * np.log1p(all_plans() / base(table, party))
    win = norm.cdf((lead + shift[:, None]) / 0.04)
    values = 0
    for won in map(np.array, product([0, 1], repeat=6)):
        worth = won @ votes if goal == "seats" else won @ votes >= 270
        values = values + np.where(won, win, 1 - win).prod(axis=-1) @ WEIGHTS * worth
    [chosen] = values[(all_plans() == column(result, table)).all(axis=1)]
    assert chosen == pytest.approx(values.max(), abs=1e-9)
    assert result.gain == pytest.approx(chosen - values[0], rel=1e-4)
    assert "Chance of 270 votes or more" in " ".join(result.remarks())
