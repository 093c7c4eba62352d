import numpy as np
import polars as pl
import pytest
from plans import chamber, column, plan, positions
from scipy.stats import norm

import hustings
from hustings.money.objective.contest import Aim, Contest


def test_a_whole_budget_is_split_by_equation_15():
    table = chamber(40)
    result = plan(table, budget=1e6, spent=None)
    q = norm.pdf(table["dem_share"], 0.5, np.hypot(0.04, 0.02))
    np.testing.assert_allclose(column(result, table, "marginal_value"), q, rtol=1e-8)
    np.testing.assert_allclose(column(result, table), 1e6 * q / q.sum(), rtol=1e-8)
    assert "whole budget" in repr(result)
    assert "No legal limits" in repr(result)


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
    contest = Contest.of(forecast, Aim("R", "majority"))
    assert contest.prospects.chambers[0].needed == 8
    assert contest.standing(np.zeros(10))["majority"] == pytest.approx(
        1 - forecast.majority_probability
    )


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


@pytest.mark.parametrize("spent", [True, False])
def test_when_every_seat_is_certain_nothing_is_placed(spent):
    table = chamber(5).with_columns(dem_share=0.75, district_sd=0.0)
    result = hustings.allocate(table, party="R", budget=1e6, spent=table if spent else None)
    assert result.diagnostics["unplaced"] == 1e6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"goal": "majority"}, "seats_needed"),
        ({"goal": "majority", "seats_needed": 9}, "from 1 to 5"),
        ({"budget": float("nan")}, "budget"),
        ({"budget": -1}, "budget"),
        ({"spent": None, "curve": "linear"}, "diminishing"),
        ({"spent": None, "donor": "pac"}, "`spent`"),
        ({"party": "Whig"}, "party"),
        ({"exclude": "PA-07"}, "not in the forecast"),
        (
            {"limits": pl.DataFrame({"district": ["Seat 1"], "locked": [2e6]})},
            "more than the budget",
        ),
        (
            {"donor": "pac", "limits": pl.DataFrame({"district": ["Seat 1"], "locked": [11000]})},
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


def test_the_papers_plan_from_the_command_line(data, cli):
    arguments = "--year 2010 --model incerti --party D --budget 5e7 --goal majority"
    code, printed, _ = cli("allocate", *arguments.split())
    assert code == 0
    assert "a whole budget of $50M" in printed and "could decide control" in printed
    assert {"decisive_prob", "variance_effect"} <= set(
        cli("allocate", *arguments.split(), "--table", "main")[1].splitlines()[0].split()
    )
