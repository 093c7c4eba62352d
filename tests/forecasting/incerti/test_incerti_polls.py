import datetime as dt
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.files.elections.polls import read_polls
from hustings.forecasting.incerti.polls_model import forecast_with_polls
from hustings.forecasting.outcomes import Outcomes
from hustings.forecasting.polls import known_polls
from hustings.forecasting.results.forecast import Forecast
from hustings.simulate.polls import simulate_polls

EVE = dt.date(2024, 11, 4)
NAMES = pl.DataFrame({"district": [f"CA-{n:02d}" for n in range(1, 51)], "certain": None})
PRIOR = np.linspace(0.4, 0.6, 50)


def fundamentals(prior=PRIOR):
    outcomes = Outcomes.with_national_swing(prior, np.full(50, 0.06), 0.02)
    causes = NAMES.select("district", cause=pl.lit("lean"), effect=pl.Series(prior - 0.5))
    return Forecast.of(NAMES, outcomes, title="", model="incerti", causes=causes)


def campaign(seed):
    random = np.random.default_rng(seed)
    truth = PRIOR + random.normal(0, 0.02) + random.normal(0, 0.06, 50)
    return truth, simulate_polls(NAMES.with_columns(dem_share=truth), 2024, seed=seed)


def updated(polls, as_of=EVE, base=None, **options):
    known = known_polls(read_polls(polls), as_of)
    return forecast_with_polls(base or fundamentals(), known, 2024, as_of, **options)


@pytest.mark.parametrize("step_days", [14, 1])
def test_intervals_cover_a_simulated_truth(step_days):
    shares, effects, errors, unaided = [], [], [], []
    for seed in range(10):
        truth, simulated = campaign(seed)
        result = updated(simulated.polls, dt.date(2024, 10, 10), step_days=step_days)
        table = result.table
        shares += [*((table["lower80"].to_numpy() < truth) & (truth < table["upper80"].to_numpy()))]
        errors += [*(table["dem_share"].to_numpy() - truth)]
        unaided += [*(PRIOR - truth)]
        both = result.details["house_effects"].join(simulated.house_effects, on="pollster")
        effects += [*((both["house_effect"] - both["house_effect_right"]).abs() < 2 * both["se"])]
    assert 0.74 < np.mean(shares) < 0.9
    assert np.mean(effects) > 0.85
    assert np.std(errors) < 0.9 * np.std(unaided)


def test_weights_are_those_of_equations_26_and_27():
    poll = {"pollster": "Acme", "end_date": "2024-11-01", "sample_size": 600, "dem_share": 0.6}
    result = updated(pl.DataFrame([poll | {"district": "CA-01"}]))
    weights = result.details["weights"]
    polled, unpolled = (weights.row(index, named=True) for index in (1, 2))
    sampling, regression = 0.6 * 0.4 / 600, 0.06**2 * (1 - 1 / 50)
    variance = 1 / (1 / sampling + 1 / regression)
    assert polled["sd"] ** 2 == pytest.approx(variance)
    assert polled["poll_weight"] == pytest.approx(variance / sampling)
    assert polled["estimate"] == pytest.approx(variance * (0.1 / sampling - 0.1 / regression))
    assert (unpolled["poll_weight"], unpolled["estimate"]) == (0, unpolled["fundamentals"])


def test_old_polls_weigh_less_and_polls_alone_weigh_all():
    polls = campaign(0)[1].polls
    weight = [
        updated(polls, day).details["weights"]["poll_weight"][0]
        for day in (dt.date(2024, 5, 1), dt.date(2024, 9, 20), EVE)
    ]
    assert 0 < weight[0] < weight[1] < weight[2] < 1
    alone = updated(polls, use_fundamentals=False).details["weights"]
    assert (alone["poll_weight"] == (alone["polls"] > 0).cast(pl.Float64)).all()


def test_no_polls_give_back_the_fundamentals():
    result, base = updated(campaign(0)[1].polls, dt.date(2023, 1, 1)), fundamentals()
    for column in ("dem_share", "sd", "dem_win_prob"):
        np.testing.assert_allclose(result.table[column], base.table[column], atol=1e-6)


def test_causes_add_up_and_the_parties_mirror():
    polls = campaign(1)[1].polls
    result = updated(polls)
    total = (
        result.details["causes"]
        .group_by("district")
        .agg(pl.sum("effect"))
        .sort("district")["effect"]
    )
    np.testing.assert_allclose(total + 0.5, result.table["dem_share"], atol=1e-6)
    base = fundamentals()
    other = replace(base, outcomes=base.outcomes.mirrored())
    mirrored = updated(polls.rename({"dem": "rep", "rep": "dem"}), base=other)
    np.testing.assert_allclose(
        mirrored.table["dem_win_prob"], 1 - result.table["dem_win_prob"], atol=1e-9
    )


def test_2010_polls_beat_the_fundamentals(data):
    result = hustings.forecast(2010, model="incerti-polls")
    assert abs(result.details["house_effects"]["house_effect"].sum()) < 1e-9
    brier = hustings.backtest(2010, model="incerti-polls,incerti").table["brier"]
    assert brier[0] < 0.6 * brier[1]
