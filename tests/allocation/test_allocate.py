import datetime as dt
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.stats import norm

import hustings
from hustings.allocation.contest import Contest
from hustings.allocation.projection import learn_late_money, project
from hustings.studies.planning.base_money import projected_base
from hustings.studies.record import finances

SWING = np.linspace(-0.12, 0.12, 61)
WEIGHTS = norm.pdf(SWING, 0, 0.02) / norm.pdf(SWING, 0, 0.02).sum()


def chamber(races, seed=0, centre=0.48):
    """A forecast table that also serves as the table of spending."""
    random = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "district": [f"Seat {n}" for n in range(races)],
            "dem_share": random.normal(centre, 0.06, races).clip(0.1, 0.9),
            "dem_spent": np.exp(random.normal(12, 1, races)).round(),
            "rep_spent": np.exp(random.normal(12, 1, races)).round(),
        }
    )


def plan(table, **options):
    defaults = {"party": "D", "spent": table, "district_sd": 0.04, "national_sd": 0.02}
    return hustings.allocate(table, **(defaults | {"sensitivity": False} | options))


def column(result, table, name="amount"):
    ordered = table.select("district").join(result.table, on="district", maintain_order="left")
    return ordered[name].to_numpy()


def objective(table, amounts, needed=None, theta=0.01, against=0):
    """Expected seats, or the chance of ``needed``, written without hustings; plans on axis 0."""
    shift = theta * (
        np.log1p(amounts / table["dem_spent"].to_numpy())
        - np.log1p(against / table["rep_spent"].to_numpy())
    )
    win = norm.cdf(
        ((table["dem_share"].to_numpy() + shift)[..., None, :] + SWING[:, None] - 0.5) / 0.04
    )
    if needed is None:
        return win.sum(axis=-1) @ WEIGHTS
    outcomes = [np.array(won) for won in product([0, 1], repeat=table.height) if sum(won) >= needed]
    return sum(np.where(won, win, 1 - win).prod(axis=-1) for won in outcomes) @ WEIGHTS


@pytest.mark.parametrize("seed", range(12))
def test_plans_match_exhaustive_search(seed):
    table, needed = chamber(4, seed, 0.45), [None, 2, 3][seed % 3]
    limits = {
        "cap": [6e5, 3e5][seed % 2],
        "minimum": [0, 2e5][seed % 4 == 0],
        "most_races": [4, 2][seed > 7],
    }
    goal = {"goal": "majority", "seats_needed": needed} if needed else {}
    result = plan(table, budget=6e5, round_to=1e5, theta=0.04, max_growth=100, **limits, **goal)
    plans = np.array(list(product(np.arange(0, limits["cap"] + 1, 1e5), repeat=4)))
    allowed = (plans.sum(axis=1) <= 6e5) & ((plans > 0).sum(axis=1) <= limits["most_races"])
    plans = plans[allowed & ((plans == 0) | (plans >= limits["minimum"])).all(axis=1)]
    amounts = column(result, table)
    assert (plans == amounts).all(axis=1).any()
    values = objective(table, plans, needed, 0.04)
    assert objective(table, amounts, needed, 0.04) == pytest.approx(values.max(), abs=1e-9)
    assert result.diagnostics["gain"] == pytest.approx(values.max() - values[0], rel=1e-5)


@pytest.mark.parametrize("seed", range(9))
def test_exhaustive_search_with_channels_costs_locks_and_lopsided_chambers(seed):
    table, needed = chamber(5, seed, [0.4, 0.5, 0.58][seed // 3]), [None, 2, 4][seed % 3]
    cost, lock = np.random.default_rng(seed).uniform(0.5, 3, 5), 37_000
    goal = {"goal": "majority", "seats_needed": needed} if needed else {}
    result = plan(
        table,
        budget=5.5e5,
        round_to=1e5,
        most_races=3 + seed % 2,
        max_growth=100,
        theta=0.04,
        limits=table.select("district", cost=cost, locked=pl.Series([lock, *[None] * 4])),
        channels=pl.DataFrame(
            {"channel": ["independent", "direct"], "cap": [2e5, 1.5e5], "price": [3, 1]}
        ),
        **goal,
    )
    plans = np.array(list(product([lock], *[[0, 1e5, 2e5, 3e5]] * 4)))
    plans = plans[(plans.sum(axis=1) <= 5.5e5) & ((plans > 0).sum(axis=1) <= 3 + seed % 2)]
    bought = (np.minimum(plans, 1.5e5) + np.maximum(plans - 1.5e5, 0) / 3) / cost
    gains = objective(table, bought, needed, 0.04) - objective(table, np.zeros(5), needed, 0.04)
    [chosen] = gains[(plans == column(result, table)).all(axis=1)]
    assert chosen == pytest.approx(gains.max(), rel=1e-6)
    assert result.diagnostics["gain"] == pytest.approx(chosen, rel=1e-3)


@pytest.mark.parametrize("needed", [20, 35, 55])
def test_a_large_chambers_shortcuts_lose_nothing(needed):
    table = chamber(80)
    options = {"budget": 3e6, "goal": "majority", "seats_needed": needed}
    # A limit on races, even an idle one, makes the search check every step.
    quick, careful = (plan(table, **options, most_races=most) for most in (None, 80))
    assert quick.diagnostics["gain"] == pytest.approx(careful.diagnostics["gain"], rel=1e-4)


def test_a_general_solver_finds_no_better_plan():
    table, random = chamber(25, 1, 0.42), np.random.default_rng(0)
    bounds = [(0, 4 * base / 1e6) for base in table["dem_spent"]]
    budget = {"type": "eq", "fun": lambda x: x.sum() - 2}
    best = max(
        -minimize(
            lambda x: -objective(table, x * 1e6),
            random.dirichlet(np.ones(25)) * 2,
            method="SLSQP",
            bounds=bounds,
            constraints=budget,
            tol=1e-10,
        ).fun
        for _ in range(2)
    )
    assert objective(table, column(plan(table, budget=2e6), table)) >= best - 1e-7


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


@pytest.mark.parametrize("goal", ["seats", "majority", "blend", "median"])
@pytest.mark.parametrize("whole", [False, True])
def test_mirroring_the_parties_mirrors_the_plan(goal, whole):
    table = chamber(15, 2)
    mirror = table.select(
        "district", dem_share=1 - pl.col("dem_share"), dem_spent="rep_spent", rep_spent="dem_spent"
    )
    places = positions(table)
    flipped = places.with_columns(-pl.col("score"), pl.col("party").replace({"D": "R", "R": "D"}))
    options = {"budget": 1e6, "goal": goal, "seats_needed": 8} | ({"spent": None} if whole else {})
    ours = column(plan(table, positions=places, **options), table)
    theirs = column(plan(mirror, party="R", positions=flipped, **options), table)
    assert ours.sum() == pytest.approx(1e6)
    np.testing.assert_allclose(ours, theirs, atol=1)


@pytest.mark.parametrize("goal", ["seats", "majority"])
def test_more_budget_never_gains_less(goal):
    table = chamber(30, 3, 0.44)
    budgets = [0, 1e3, 1e5, 1.001e5, 2e6, 2.002e6, 1e8]
    gains = [
        plan(table, budget=budget, goal=goal, seats_needed=10).diagnostics["gain"]
        for budget in budgets
    ]
    assert gains[0] == 0
    assert gains == sorted(set(gains))


def test_a_whole_budget_is_split_by_equation_15():
    table = chamber(40)
    result = plan(table, budget=1e6, spent=None)
    q = norm.pdf(table["dem_share"], 0.5, np.hypot(0.04, 0.02))
    np.testing.assert_allclose(column(result, table, "marginal_value"), q, rtol=1e-8)
    np.testing.assert_allclose(column(result, table), 1e6 * q / q.sum(), rtol=1e-8)
    assert "whole budget" in repr(result)
    assert "No legal limits" in repr(result)


def test_with_no_prior_spending_both_sides_split_by_equation_15():
    table = chamber(40)
    result = plan(table, budget=1e6, opponent_budget=4e6, spent=None)
    q = norm.pdf(table["dem_share"] + 0.01 * np.log(1 / 4), 0.5, np.hypot(0.04, 0.02))
    np.testing.assert_allclose(column(result, table), 1e6 * q / q.sum(), rtol=1e-8)
    np.testing.assert_allclose(
        column(result, table, "opponent_amount"), 4e6 * q / q.sum(), rtol=1e-8
    )
    assert result.diagnostics["exploitability"] < 1e-6


@pytest.mark.parametrize("needed", [None, 2])
def test_no_deviation_pays_in_equilibrium_and_a_best_response_agrees(needed):
    table = chamber(3, 5)
    goal = {"goal": "majority", "seats_needed": needed} if needed else {}
    result = plan(table, budget=2e5, opponent_budget=5e5, max_growth=100, theta=0.02, **goal)
    ours, theirs = column(result, table), column(result, table, "opponent_amount")
    splits = np.array([(a, b, 40 - a - b) for a in range(41) for b in range(41 - a)]) / 40
    value = objective(table, ours, needed, 0.02, theirs)
    assert objective(table, splits * 2e5, needed, 0.02, theirs).max() <= value + 1e-5
    assert objective(table, ours, needed, 0.02, splits * 5e5).min() >= value - 1e-5
    assert result.diagnostics["exploitability"] < 1e-5
    given_plan = table.select("district", amount=theirs)
    reply = plan(table, budget=2e5, opponent_plan=given_plan, max_growth=100, theta=0.02, **goal)
    np.testing.assert_allclose(column(reply, table), ours, atol=3000)


def positions(table):
    random = np.random.default_rng(0)
    return pl.concat(
        table.select(
            "district",
            party=pl.lit(party),
            score=pl.Series(random.normal(centre, 0.15, table.height)),
            se=0.08,
        )
        for party, centre in (("D", -0.35), ("R", 0.45))
    )


def test_the_expected_median_matches_simulation():
    table = chamber(15, 4)
    places, forecast = positions(table), hustings.load_forecast(table, seats_needed=8)
    result = hustings.allocate(
        forecast,
        party="D",
        budget=3e6,
        spent=table,
        goal="median",
        positions=places,
        sensitivity=False,
    )
    won = forecast.outcomes.sample(100_000, 0) > 0.5
    left, right = places["score"].to_numpy().reshape(2, -1)
    medians = np.median(
        np.where(won, left, right) + np.random.default_rng(1).normal(0, 0.08, won.shape), axis=1
    )
    assert result.diagnostics["median_before"] == pytest.approx(medians.mean(), abs=0.004)
    assert result.diagnostics["median_after"] < result.diagnostics["median_before"] - 0.01


def test_republicans_need_the_seats_that_deny_democrats_a_majority():
    forecast = hustings.load_forecast(chamber(10), seats_needed=3)
    contest = Contest.of(forecast, "R", "majority")
    assert contest.chamber.needed == 8
    assert contest.standing(np.zeros(10))["majority"] == pytest.approx(
        1 - forecast.majority_probability
    )


def house_seats():
    return chamber(3).with_columns(district=pl.Series(["PA-07", "AK-01", "NY-19"]), dem_share=0.5)


@pytest.mark.parametrize(
    ("donor", "day", "expected"),
    [
        ("individual", "2026-10-01", {"direct": [3500] * 3}),
        ("individual", "2016-10-01", {"direct": [2700] * 3}),
        ("pac", "2026-10-01", {"direct": [5000] * 3}),
        ("party", "2016-10-01", {"direct": [5000] * 3, "coordinated": [48_100, 96_100, 48_100]}),
        ("party", "2026-10-01", {"independent": [0] * 3}),
    ],
)
def test_a_donor_gets_the_limits_of_the_day(donor, day, expected):
    table = house_seats()
    result = plan(table, budget=1e6, donor=donor, as_of=day)
    for channel, amounts in expected.items():
        assert column(result, table, channel).tolist() == amounts
    assert result.diagnostics["unplaced"] == pytest.approx(
        1e6 - result.table["amount"].sum(), abs=0.01
    )
    assert result.table["channel"][0].startswith("direct")


def test_prices_costs_and_the_slower_curve_change_what_money_buys():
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
    assert plan(table, budget=2e5, curve="sqrt").diagnostics["gain"] > usual


def test_long_shots_are_pointed_out_and_can_be_left_out():
    table = house_seats().with_columns(
        dem_share=pl.Series([0.5, 0.43, 0.5]), dem_spent=pl.Series([9e6, 1e5, 9e6])
    )
    assert "under a 10% chance" in repr(plan(table, budget=1e6))
    for rule, amount in (({}, 0), ({"cap": 5e4}, 0), ({"locked": 5e4}, 5e4)):
        limits = pl.DataFrame({"district": ["AK-01"], "cost": 1, **rule})
        assert column(plan(table, budget=1e6, min_chance=0.1, limits=limits), table)[1] == amount


def test_a_races_cost_is_the_opponents_too():
    table = house_seats()
    before = [
        plan(table, budget=0, opponent_plan=table.select("district", amount=amount), limits=limits)
        for amount, limits in ((1e5, None), (2e5, table.select("district", cost=2)))
    ]
    assert before[0].diagnostics["seats_before"] == before[1].diagnostics["seats_before"] < 1.5


def test_a_state_is_matched_by_name_or_code():
    table = chamber(2).with_columns(district=pl.Series(["Ohio", "New Hampshire"]))
    spent = table.with_columns(district=pl.Series(["OH", "nh"]))
    assert plan(table, budget=1e5, spent=spent).table.equals(plan(table, budget=1e5).table)


@pytest.mark.parametrize("goal", ["seats", "majority"])
@pytest.mark.parametrize("mode", [{}, {"spent": None}, {"opponent_budget": 1e5}])
@pytest.mark.parametrize(
    "options",
    [{"budget": 0}, {"cap": 0}, {"round_to": 1e7}, {"minimum": 1e7}, {"min_chance": 1}],
)
def test_when_no_gift_is_allowed_nothing_is_placed(goal, mode, options):
    result = plan(chamber(3), **{"budget": 1e5, "goal": goal, "seats_needed": 2} | mode | options)
    assert result.table["amount"].to_list() == [0, 0, 0]
    assert "nan" not in repr(result).lower().split()


def test_honest_gains():
    table = chamber(30)
    mine = pl.DataFrame({"district": ["Seat 3"], "amount": ["$500,000"]})
    result = plan(table, budget=5e5, sensitivity=True, compare=mine)
    gains = dict(result.details["plans"].select("plan", "gain").iter_rows())
    assert gains["this plan"] > gains["equal over toss-ups"] > gains["your plan"] > 0
    assert result.details["theta"]["theta"].to_list() == [0.005, 0.01, 0.02]
    assert result.details["theta"]["gain"].is_sorted()
    assert (
        result.details["theta"]["gain"] >= result.details["theta"]["this_plan_gain"] - 1e-9
    ).all()
    assert result.details["budget_curve"]["gain"].is_sorted()
    assert 0 < result.table["robust"].sum() <= result.diagnostics["races"]
    assert result.diagnostics["dollars_per_seat"] == pytest.approx(5e5 / gains["this plan"])
    assert result.plot().to_dict() and result.plot_gain().to_dict()


def test_an_unfunded_race_starts_from_the_floor_and_grows_at_most_fivefold():
    table = house_seats().with_columns(dem_spent=pl.Series([0, None, 1000]))
    result = plan(table, budget=1e7, floor=50_000)
    assert column(result, table).tolist() == [200_000, 200_000, 4000]
    assert "$9,596,000 cannot be placed" in repr(result)


@pytest.mark.parametrize("spent", [True, False])
def test_when_every_seat_is_certain_nothing_is_placed(spent):
    table = chamber(5).with_columns(dem_share=0.75, district_sd=0.0)
    result = hustings.allocate(table, party="R", budget=1e6, spent=table if spent else None)
    assert result.diagnostics["unplaced"] == 1e6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"goal": "majority"}, "seats-needed"),
        ({"goal": "majority", "seats_needed": 9}, "from 1 to 5"),
        ({"budget": float("nan")}, "budget"),
        ({"budget": -1}, "budget"),
        ({"party": "Whig"}, "party"),
        ({"exclude": "PA-07"}, "not in the forecast"),
        (
            {"limits": pl.DataFrame({"district": ["Seat 1"], "locked": [2e6]})},
            "more than the budget",
        ),
        (
            {"donor": "pac", "limits": pl.DataFrame({"district": ["Seat 1"], "locked": [6000]})},
            "legal limits",
        ),
    ],
)
def test_impossible_requests_are_refused(options, message):
    with pytest.raises(hustings.InputError, match=message):
        plan(chamber(5), **({"budget": 1e6} | options))


def test_a_saved_forecast_loads_back_whole_and_gives_the_same_plan(cli, tmp_path):
    forecast = hustings.load_forecast(chamber(9), seats_needed=5)
    forecast.save(path := tmp_path / "a.forecast")
    loaded = hustings.load_forecast(path)
    assert loaded.table.equals(forecast.table) and repr(loaded) == repr(forecast)
    options = ("--party", "R", "--budget", "$1,000,000", "--goal", "majority")
    assert cli("allocate", "--forecast", path, *options, "--out", tmp_path / "plan.csv")[0] == 0
    direct = hustings.allocate(forecast, party="R", budget=1e6, goal="majority").table
    written = pl.read_csv(tmp_path / "plan.csv")
    assert written.columns[:3] == ["district", "marginal_value", "amount"]
    np.testing.assert_allclose(written["amount"], direct["amount"])


def test_the_projection_recovers_how_late_money_arrives_and_carries_to_a_richer_cycle():
    random = np.random.default_rng(0)
    chance, size = random.uniform(0, 1, 200), np.exp(random.normal(0, 0.6, 200))
    close, size = 4 * chance * (1 - chance), size / size.mean()
    final = 1e6 * np.exp(0.2 + np.log(size) + close * (1 - 0.3 * np.log(size)))
    sides = pl.DataFrame({"win_prob": chance, "receipts": 8e5 * size, "pace": 2e5 * size})
    late = learn_late_money(sides.with_columns(outside=0.1 * final, final_spent=0.9 * final))
    assert late.rates == pytest.approx((0.2, 1, 1, -0.3))
    richer = sides.with_columns(pl.col("receipts", "pace") * 2, outside=0.0)
    projected = project(richer.with_columns(spent="pace", cash="pace"), late)
    np.testing.assert_allclose(projected["base"], 2 * final)
    parts = pl.sum_horizontal("spent", "cash", "expected_receipts", "expected_outside")
    np.testing.assert_allclose(projected.select(parts).to_series(), 2 * final)


def test_a_real_plan_adds_to_projected_spending_and_sees_no_later_filing(data):
    day = dt.date(2018, 10, 10)
    result = hustings.allocate(
        year=2018, as_of=day, party="D", budget=5e6, donor="party", sensitivity=False
    )
    base = result.details["base"].filter(~pl.col("imputed"))
    assert base["through"].max() < day
    assert (base["base"] >= base["spent"] + base["cash"] - 0.01).all()
    assert result.table["amount"].sum() == pytest.approx(5e6)
    assert "Democratic nominee" not in result.table["recipient"].head(5)


def test_the_projection_ignores_results_and_later_filings(data, monkeypatch):
    day, shares = (
        dt.date(2018, 10, 10),
        hustings.races(2018).table.select("district", dem_share=0.5),
    )
    forecast = hustings.load_forecast(shares)
    honest = projected_base(forecast, 2018, day, 1e5).details["base"]
    nominees, filings = finances.find_nominees, finances.filings

    def other_leaders(years, **options):
        return nominees(years, **options).with_columns(lead=~pl.col("lead"))

    def richer_later(people, year):
        filed = filings(people, year)
        factor = 1 + 9 * (pl.col("filed") > day) * (year == 2018)
        reports = filed.reports.with_columns(pl.col("receipts", "spent", "cash") * factor)
        return replace(filed, reports=reports)

    monkeypatch.setattr(finances, "find_nominees", other_leaders)
    monkeypatch.setattr(finances, "filings", richer_later)
    assert projected_base(forecast, 2018, day, 1e5).details["base"].equals(honest)


def test_the_papers_plan_from_the_command_line(data, cli):
    arguments = (
        "--year",
        2010,
        "--model",
        "incerti",
        "--party",
        "D",
        "--budget",
        "5e7",
        "--goal",
        "majority",
    )
    code, printed, _ = cli("allocate", *arguments)
    assert code == 0
    assert all(
        word in printed
        for word in ("whole budget", "$50,000,000", "decisive_prob", "variance_effect")
    )
