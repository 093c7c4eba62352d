from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.forecasting.conditioning import LinkedShare
from hustings.forecasting.outcomes import Outcomes
from hustings.forecasting.results.forecast import Forecast
from hustings.numerics.nodes import normal_nodes

NAMES = ["PA-01", "PA-02", "OH-01", "OH-02", "AK-01"]


def five_races(tail_weight=0.1):
    shocks, weights = normal_nodes(2048, 3)
    loadings = [[0.02, 0.02, 0], [0.02, 0.02, 0], [0.02, 0, 0.01], [0.03, 0, 0.01], [0, 0, 0]]
    outcomes = Outcomes(
        mean=np.array([0.52, 0.49, 0.5, 0.46, 0.25]),
        sd=np.array([0.02, 0.03, 0.02, 0.03, 0]),
        loadings=np.array(loadings),
        shocks=shocks,
        weights=weights,
        scale=np.ones(2048),
        tail_weight=np.full(2048, tail_weight),
        tail_ratio=2.5,
    )
    return Forecast.of(pl.DataFrame({"district": NAMES}), outcomes, title="Five", model="user")


def test_calls_match_rejection_sampling():
    base = five_races()
    scenario = base.given(called={"pa 1": "Republican", "OH-02": "D", "AK-AL": "R"})
    draws = base.outcomes.sample(1_000_000, 0)
    kept = draws[(draws[:, 0] < 0.5) & (draws[:, 3] > 0.5)]
    np.testing.assert_allclose(scenario.table["dem_win_prob"], (kept > 0.5).mean(0), atol=0.01)
    np.testing.assert_allclose(scenario.table["dem_share"], kept.mean(0), atol=0.001)
    seats = np.bincount((kept > 0.5).sum(1), minlength=6) / len(kept)
    np.testing.assert_allclose(scenario.seats["probability"], seats, atol=0.01)
    assert "scenario" in scenario.notes[0]


def test_a_fixed_national_vote_is_the_conditional_normal():
    base = five_races(tail_weight=0)
    scenario = base.given(national_vote=0.5)
    shared = base.outcomes.loadings @ base.outcomes.loadings.T
    with_mean = shared.mean(axis=1)
    slope = with_mean / shared.mean()
    variance = np.diag(shared) - slope * with_mean + base.outcomes.sd**2
    expected = base.outcomes.mean + slope * (0.5 - base.outcomes.mean.mean())
    np.testing.assert_allclose(scenario.table["dem_share"], expected)
    np.testing.assert_allclose(scenario.table["sd"] ** 2, variance, atol=1e-12)
    assert scenario.national_vote == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"called": {"AK-01": "D"}}, "certain to win AK-01"),
        ({"called": {"TX-01": "D"}}, "no race 'TX-01'"),
        ({"called": {"PA-01": "D", "pa 1": "R"}}, "both parties"),
        ({"called": {"PA-01": "Green"}}, "one of D, R"),
        ({"national_vote": 52}, "from 0.3 to 0.7"),
    ],
)
def test_impossible_scenarios_are_refused(options, message):
    with pytest.raises(hustings.InputError, match=message):
        five_races().given(**options)


def test_draws_follow_the_forecast_and_the_seed():
    base = five_races()
    draws = base.draws(20_000, seed=1)
    assert draws.equals(base.draws(20_000, seed=1))
    assert not draws.equals(base.draws(20_000, seed=2))
    assert draws["dem_seats"].mean() == pytest.approx(base.expected_seats, abs=0.03)
    posterior = base.to_arviz(20_000, seed=1).posterior
    assert (posterior["dem_share"].sel(district="OH-01")[0] == draws["OH-01"].to_numpy()).all()


def test_the_command_calls_races_in_a_saved_forecast(cli, tmp_path):
    saved, calls, out = (tmp_path / name for name in ("a.forecast", "calls.csv", "out.csv"))
    five_races().save(saved)
    calls.write_text("District,Winner\nOH-2,dem\nOH-1,\n")
    arguments = ("--saved", saved, "--call", "PA-1=R", "--calls", calls, "--out", out)
    assert cli("forecast", *arguments)[0] == 0
    expected = five_races().given(called={"PA-01": "R", "OH-02": "D"}).table["dem_win_prob"]
    np.testing.assert_allclose(pl.read_csv(out)["dem_win_prob"], expected, atol=1e-6)


def test_a_national_vote_with_its_own_error_matches_rejection_sampling():
    base = five_races(tail_weight=0)
    nation = LinkedShare(0.51, 0.015, np.array([0.02, 0.0, 0.0]))
    scenario = replace(base, nation=nation, own_national_vote=0.51).given(national_vote=0.53)
    random = np.random.default_rng(0)
    shocks = random.normal(size=(2_000_000, 3))
    kept = shocks[np.abs(nation.at(shocks) + random.normal(0, 0.015, len(shocks)) - 0.53) < 0.001]
    outcomes = base.outcomes
    shares = (
        outcomes.mean + kept @ outcomes.loadings.T + random.normal(0, outcomes.sd, (len(kept), 5))
    )
    np.testing.assert_allclose(scenario.table["dem_share"], shares.mean(0), atol=0.0005)
    np.testing.assert_allclose(scenario.table["sd"], shares.std(0), atol=0.0005)
    assert scenario.national_vote == pytest.approx(0.53)
