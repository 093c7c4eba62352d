import re
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plans import chamber, column, gains, house_seats, plan
from scipy.optimize import minimize

import hustings
from hustings.money.plans import plan as planning
from hustings.money.plans.search.hedge import with_fixed_stakes


def hedged(table, **options):
    return plan(table, curve=None, **options)


def score(table, plans, best, budget, needed=None):
    """(plans,): what the default plan maximises, written without hustings."""
    whole = gains(table, plans, needed)
    discounted = whole.copy()
    for race in range(table.height):
        without = np.where(np.arange(table.height) == race, 0, plans)
        discount = (1 + plans[:, race] / (0.01 * budget)) ** -0.2
        discounted -= (1 - discount) * (whole - gains(table, without, needed))
    return np.vstack([discounted / best[:, None], 20 * (whole / best[:, None] - 0.55)])


def staying_put(one, other):
    amounts = [result.table.sort("district")["amount"].to_numpy() for result in (one, other)]
    return np.minimum(*amounts).sum() / amounts[0].sum()


def long_shot_beside_toss_ups():
    return chamber(5).with_columns(
        dem_share=pl.Series([0.5, 0.495, 0.505, 0.49, 0.42]),
        dem_spent=pl.Series([8e6, 9e6, 7e6, 3e6, 2e5]),
    )


@pytest.mark.parametrize("seed", range(12))
def test_the_default_plan_matches_exhaustive_search(seed):
    table, needed = chamber(4 + seed % 2, seed, 0.46), [None, 2, 3][seed % 3]
    cap, minimum, most = [5e5, 3e5][seed % 2], [0, 2e5][seed % 4 == 0], [5, 2][seed > 7]
    goal = {"goal": "majority", "seats_needed": needed} if needed else {}
    limits = {"cap": cap, "minimum": minimum, "most_races": most, "round_to": 1e5}
    result = hedged(table, budget=5e5, max_growth=100, **limits, **goal)
    plans = np.array(list(product(np.arange(0, cap + 1, 1e5), repeat=table.height)))
    plans = plans[(plans.sum(axis=1) <= 5e5) & ((plans > 0).sum(axis=1) <= most)]
    plans = plans[((plans == 0) | (plans >= minimum)).all(axis=1)]
    every = gains(table, plans, needed)
    least = (every / every.max(axis=1, keepdims=True)).min(axis=0)
    [chosen] = np.flatnonzero((plans == column(result, table)).all(axis=1))
    scores = score(table, plans, every.max(axis=1), 5e5, needed).min(axis=0)
    assert scores[chosen] == pytest.approx(scores.max(), abs=1e-6)
    figures = [result.diagnostics[name] for name in ("least_kept", "gain_low", "gain_high")]
    truth = [least[chosen], every[:, chosen].min(), every[:, chosen].max()]
    assert figures == pytest.approx(truth, rel=1e-3)


@pytest.mark.parametrize("races", [8, 25])
def test_a_general_solver_finds_no_safer_plan(races):
    table = chamber(races, 1, 0.45)
    result = hedged(table, budget=4e5)
    best = result.details["curves"]["gain"].to_numpy()

    def kept(millions):
        return score(table, millions[None] * 1e6, best, 4e5)[:, 0]

    found = minimize(
        lambda x: -x[-1],
        np.append(np.full(races, 0.1 / races), 0),
        method="SLSQP",
        bounds=[*((0, base / 1e6) for base in table["dem_spent"]), (0, 1)],
        constraints=[
            {"type": "eq", "fun": lambda x: x[:-1].sum() - 0.4},
            {"type": "ineq", "fun": lambda x: kept(x[:-1]) - x[-1]},
        ],
    )
    assert found.success
    assert kept(column(result, table) / 1e6).min() >= -found.fun - 0.005


def test_races_that_cannot_be_told_apart_share_the_money_and_are_called_tied():
    shares = pl.Series([0.5, 0.501, 0.499, 0.502, 0.38])
    table = chamber(5).with_columns(dem_share=shares, dem_spent=5e6)
    result = hedged(table, budget=1e5)
    assert column(result, table) == pytest.approx([25_000] * 4 + [0], abs=5000)
    assert column(result, table, "return_rank").tolist() == [1, 1, 1, 1, 5]
    tie = result.remarks()[0]
    assert tie.startswith("4 races are tied for first") and tie.endswith("They share $100K.")
    assert "would do about as well" in hedged(table, budget=1e5, most_races=1).remarks()[0]
    assert np.count_nonzero(column(plan(table, budget=1e5, curve="linear"), table)) == 1


def test_a_race_that_is_clearly_best_gets_it_all():
    table = chamber(4).with_columns(dem_share=pl.Series([0.5, 0.42, 0.58, 0.41]), dem_spent=5e6)
    result = hedged(table, budget=1e5)
    assert column(result, table) == pytest.approx([1e5, 0, 0, 0])
    assert "tied for" not in " ".join(result.remarks())


@pytest.mark.parametrize(("as_of", "goal"), [(None, "seats"), ("2020-07-01", "majority")])
def test_a_real_plan_holds_still_when_every_forecast_moves_a_quarter_point(data, as_of, goal):
    forecast = hustings.forecast(as_of=as_of)
    outcomes = forecast.outcomes
    noise = np.random.default_rng(0).normal(0, 0.0025, len(outcomes.mean)) * (outcomes.sd > 0)
    moved = forecast.with_outcomes(replace(outcomes, mean=outcomes.mean + noise))
    options = {"party": "D", "budget": 5e6, "as_of": forecast.as_of, "sensitivity": False}
    before, after = (hustings.allocate(each, goal=goal, **options) for each in (forecast, moved))
    assert staying_put(before, after) >= 0.8
    assert before.least_kept >= 0.55


@pytest.mark.parametrize("curve", ["log", "sqrt", "linear"])
def test_a_named_curve_gives_its_own_optimum(curve):
    table = chamber(4, 3)
    result = plan(table, budget=5e5, curve=curve, theta=0.02, round_to=1e5, max_growth=100)
    plans = np.array([p for p in product(np.arange(6) * 1e5, repeat=4) if sum(p) <= 5e5])
    every = gains(table, plans)[3 * ["log", "sqrt", "linear"].index(curve) + 2]
    assert column(result, table).tolist() == plans[every.argmax()].tolist()
    assert result.diagnostics["gain"] == pytest.approx(every.max(), rel=1e-5)


def test_every_curve_has_the_same_slope_at_a_toss_ups_base():
    result = hedged(house_seats().with_columns(dem_spent=4e6), budget=1000)
    slopes = result.details["theta"]["gain"].to_numpy()
    np.testing.assert_allclose(result.details["curves"]["gain"], np.tile(slopes, 3), rtol=1e-3)


def test_a_long_shot_that_only_the_logarithm_favours_gets_little_and_is_not_robust():
    table = long_shot_beside_toss_ups()
    staked, safer = (plan(table, budget=8e5, curve=c, sensitivity=True) for c in ("log", None))
    assert column(staked, table)[4] > 2 * column(safer, table)[4]
    assert column(safer, table)[4] <= 2e5
    assert safer.diagnostics["least_kept"] > staked.diagnostics["least_kept"]
    assert not staked.table["robust"].any()
    assert safer.table.filter("robust")["district"][0] == "Seat 3"
    assert not column(safer, table, "robust")[4]
    compared = dict(safer.details["plans"]["plan", "least_kept"].rows())
    assert compared["this plan"] > compared["equal over toss-ups"]
    assert safer.details["budget_curve"]["gain"].is_sorted()


def test_a_plan_names_its_races_and_says_why_with_no_empty_rows_or_jargon():
    table = long_shot_beside_toss_ups().vstack(chamber(6).tail(1).with_columns(dem_share=0.9))
    result = hedged(table, budget=8e5)
    opening, rows, _ = repr(result).split("\n\n")
    assert "Seat 3" in opening and "By the model, that adds" in opening
    assert all(text in rows.splitlines()[1] for text in ("Seat 3", "(41%)", "will spend $3M"))
    assert len(rows.splitlines()) - 1 == result.races < table.height
    page = result.page()
    assert page.sections[0].blocks[0].frame.height == result.races
    words = " ".join([result.summary("page"), page.title, *page.lead, *page.alerts, *page.notes])
    assert not re.search("θ|theta|goal seats|marginal", words)


@settings(max_examples=15)
@given(
    st.integers(0, 10_000),
    st.floats(1e5, 5e6),
    st.sampled_from([0, 1000, 50_000]),
    st.sampled_from([0, 30_000]),
    st.sampled_from([None, 5]),
    st.sampled_from([6, 20]),
)
def test_the_default_plan_keeps_every_limit(seed, budget, unit, minimum, most_races, races):
    table = chamber(races, seed)
    rules = pl.DataFrame(
        {"district": ["Seat 1", "Seat 2"], "locked": [12_345, None], "minimum": [None, 50_000]}
    )
    limits = {"cap": 3e5, "round_to": unit, "minimum": minimum, "most_races": most_races}
    result = hedged(table, budget=budget, exclude="Seat 0", limits=rules, **limits)
    amounts, free = column(result, table), np.delete(column(result, table), 1)
    assert (amounts[0], amounts[1]) == (0, 12_345) and amounts[2] >= 50_000
    assert amounts.max() <= 3e5 + 1e-6 and amounts.sum() <= budget + 1e-6
    assert ((free == 0) | (free >= minimum - 1e-6)).all()
    assert not unit or (free % unit == 0).all()
    assert np.count_nonzero(amounts) <= (most_races or races)
    assert (amounts[3:] <= column(result, table, "base")[3:] + 1e-6).all()


@pytest.mark.parametrize("goal", ["seats", "majority"])
def test_the_default_plan_treats_the_parties_alike(goal):
    table = chamber(15, 2)
    mirror = table.select(
        "district", dem_share=1 - pl.col("dem_share"), dem_spent="rep_spent", rep_spent="dem_spent"
    )
    options = {"budget": 1e6, "goal": goal, "seats_needed": 8}
    ours, theirs = hedged(table, **options), hedged(mirror, party="R", **options)
    assert ours.diagnostics["placed"] == pytest.approx(1e6)
    np.testing.assert_allclose(column(ours, table), column(theirs, table), atol=100)


def test_the_default_plan_answers_an_opponent():
    table = chamber(6)
    theirs = table.select("district", amount=5e4)
    alone, answered = hedged(table, budget=2e5), hedged(table, budget=2e5, opponent_plan=theirs)
    assert answered.diagnostics["seats_before"] < alone.diagnostics["seats_before"]
    assert answered.diagnostics["least_kept"] > 0.8
    assert hedged(table, budget=2e5, opponent_budget=3e5).diagnostics["exploitability"] < 1e-4


@pytest.mark.parametrize("party", ["D", "R"])
def test_a_super_pacs_real_plan_survives_every_curve(data, party):
    options = {"budget": 5e6, "donor": "super-pac", "sensitivity": False}
    result = hustings.allocate(year=2022, as_of="2022-10-10", party=party, **options)
    assert result.diagnostics["least_kept"] >= 0.55
    assert result.diagnostics["long_shot_share"] <= 0.25
    funded = result.table.filter(pl.col("amount") > 0)
    assert not funded.filter(pl.col("win_prob") < 0.05)["robust"].any()
    # On the log curve a dollar's return falls with the base, so only a dear toss-up may fail.
    usual = pl.col("base") < result.diagnostics["toss_up_base"]
    assert funded.filter(pl.col("win_prob").is_between(0.35, 0.65), usual)["robust"].all()
    in_reach = funded.filter(pl.col("win_prob") >= 0.1)  # long shots have their own bound above
    assert in_reach.filter("robust")["amount"].sum() > 0.8 * in_reach["amount"].sum()


@pytest.mark.parametrize(("budget", "fixed"), [(3e5, True), (3e7, False)])
def test_stakes_are_fixed_only_where_counting_seats_afresh_would_agree(budget, fixed, monkeypatch):
    table, taken = chamber(120, 4, 0.49).with_columns(dem_spent=pl.col("dem_spent") * 4), []

    def watched(cases):
        taken.append(with_fixed_stakes(cases))
        return taken[-1]

    options = {"budget": budget, "goal": "majority", "seats_needed": 61}
    monkeypatch.setattr(planning, "with_fixed_stakes", watched)
    quick = hedged(table, **options)
    monkeypatch.setattr(planning, "with_fixed_stakes", lambda cases: cases)
    counted = hedged(table, **options)
    assert taken[0][0].problem.additive == fixed
    assert staying_put(quick, counted) > 0.9
    for name in ("gain", "this_plan_gain"):
        np.testing.assert_allclose(quick.curves[name], counted.curves[name], rtol=0.01)
