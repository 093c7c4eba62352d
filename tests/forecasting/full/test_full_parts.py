import datetime as dt
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from beliefs import covariance
from scipy import sparse
from scipy.optimize import minimize

from hustings.core.districts import STATES
from hustings.forecasting.full.belief import Belief
from hustings.forecasting.full.components import (
    EACH_ROW,
    Component,
    Effects,
    ErrorModel,
    Slope,
)
from hustings.forecasting.full.money import money_terms
from hustings.forecasting.full.nation import Nation
from hustings.forecasting.full.offices import DISTRICTS
from hustings.forecasting.full.outcomes import outcomes_of
from hustings.forecasting.full.poll_update import Prior, update
from hustings.forecasting.full.records import national_weights
from hustings.forecasting.full.regression import Election, fit_fundamentals
from hustings.forecasting.full.specification import by_region, by_state
from hustings.numerics.threads import serial_blas


@serial_blas()
def test_variance_components_match_a_direct_search_of_the_likelihood():
    random = np.random.default_rng(0)
    groups, samples = np.arange(120) // 3, []
    for _ in range(4):
        x = random.normal(size=120)
        error = 0.5 * x + random.normal(0, 2, 40)[groups] + random.normal(0, 1, 120)
        rows = pl.DataFrame({"group": groups, "x": x, "error": error})
        samples.append(rows.with_columns(variance=0.0))

    def deviance(point):
        shared, own = np.exp(point[:2])
        covariance = shared * np.equal.outer(groups, groups) + own * np.eye(120)
        errors = np.array([(s["error"] - s["x"] * point[2]).to_numpy() for s in samples]).T
        return 4 * np.linalg.slogdet(covariance)[1] + np.sum(
            errors * np.linalg.solve(covariance, errors)
        )

    best = minimize(deviance, np.zeros(3)).x
    parts = (Component("group", 1.5, by="group"), Component("own", 1.5, by=EACH_ROW))
    fit = ErrorModel(parts, (Slope("x", 0, 10, pl.col("x")),)).learn([(s, 1.0) for s in samples])
    assert list(fit.variances.values()) == pytest.approx(np.exp(best[:2]), rel=0.03)
    assert fit.slopes[0] == pytest.approx(best[2], abs=0.005)


PLACES = replace(DISTRICTS, shocks=DISTRICTS.shocks[:2])


def _elections(years, random):
    size, places = len(PLACES.predictors), pl.DataFrame({"state": list(STATES) * 8, "district": ""})
    slopes = random.normal(0, 0.5, size)
    for year in years:
        slopes = slopes + random.normal(0, 0.1, size)
        design = random.normal(0, 0.03, (400, size))
        vote = design @ slopes + random.normal(0, 0.03)
        vote += np.tile(random.normal(0, 0.02, 50), 8) + random.normal(0, 0.025, 400)
        traits = np.tile(np.eye(1 + len(PLACES.spreads))[0], (400, 1))
        yield Election(year, design, [by_state(places), by_region(places)], traits, vote), slopes


@serial_blas()
def test_the_filter_recovers_drifting_coefficients_and_the_sizes_of_errors():
    covered = []
    for seed in range(6):
        *earlier, (last, slopes) = _elections(range(2000, 2017, 2), np.random.default_rng(seed))
        fit = fit_fundamentals([election for election, _ in earlier], last.year, PLACES)
        errors = (fit.coefficients - slopes) / np.sqrt(fit.covariance.diagonal())
        covered += list(np.abs(errors) < 1.28)
        state_sd, _ = fit.shock_sd
        assert state_sd == pytest.approx(0.02, rel=0.2)
        assert fit.own_sd(last)[0] == pytest.approx(0.025, rel=0.15)
    assert 0.7 <= np.mean(covered) <= 0.92


def test_sparse_effects_match_the_dense_covariance():
    random = np.random.default_rng(4)
    rows = pl.DataFrame(
        {
            "firm": random.choice(list("abcde"), 60),
            "district": random.choice(list("XYZ"), 60),
            "age": random.choice([0.0, 1, 9, 49, 100], 60),  # where the walk's steps end
            "x": random.normal(size=60),
            "variance": random.uniform(0.5, 1, 60),
        }
    )
    parts = (
        Component("all", 0.7),
        Component("firm", 0.5, by="firm", times=pl.col("x")),
        Component("walk", 0.1, by="district", walk=True),
        Component("own", 0.3, by=EACH_ROW, times=pl.col("x")),
    )
    sizes = ErrorModel(parts).prior().sizes(rows)
    dense = np.diag(rows["variance"]) + sum(part.pattern(rows, x) for part, x in sizes.items())
    effects, design = Effects(rows, sizes), random.normal(size=(60, 3))
    assert effects.whiten(design[:, 0]) == pytest.approx(np.linalg.solve(dense, design[:, 0]))
    expected = design.T @ np.linalg.solve(dense, design)
    assert effects.information(sparse.csr_array(design)) == pytest.approx(expected)


def test_a_variance_seen_in_few_elections_is_widened():
    random, once = np.random.default_rng(5), Component("once an election", 1.0)
    ratios = []
    for count in (3, 200):
        errors = random.normal(size=count)
        fit = ErrorModel((once,)).learn(
            [(pl.DataFrame({"error": error, "variance": 0.0}), 1.0) for error in errors]
        )
        ratios.append(fit.doubted().variances[once] / fit.variances[once])
    assert ratios == pytest.approx([1.5, 1.01], abs=0.001)


def test_conditioning_on_polls_matches_a_regression_on_simulated_campaigns():
    random, count = np.random.default_rng(1), 400_000
    election, race, ages = dt.date(2018, 11, 6), np.array([0, 0, 1]), np.array([4, 36, 9])
    polls = pl.DataFrame(
        {
            "race": race,
            "district": ["A", "A", "B"],
            "pollster": ["x", "y", "x"],
            "date": [election - dt.timedelta(days=int(age)) for age in ages],
            "today": [0.55, 0.53, 0.44],
        }
    ).with_columns(
        poll="pollster",
        state="district",
        election=election,
        sponsor=pl.lit(None, pl.String),
        population=pl.lit("lv"),
        fresh=1.0,
        incumbent=0,
        variance=0.02**2,
    )
    sd = {"shared error": 0.01, "house effect": 0.01}
    sd |= {"district's error": 0.02, "district's daily drift": 0.002}
    model = DISTRICTS.polls.errors
    slopes = np.array([{"bias": 0.01, "exaggeration": -0.2}.get(x.name, 0) for x in model.slopes])
    error = replace(
        model.prior(),
        variances={part: sd.get(part.name, 0.0) ** 2 for part in model.components},
        slopes=slopes,
        slope_covariance=np.diag(0 * slopes),
    )

    cycle_sd, generic_sd, noise_sd = 0.025, 0.014, 0.01
    weight = cycle_sd**2 / (cycle_sd**2 + generic_sd**2 + noise_sd**2)
    generic_miss = np.zeros(3), np.full(3, generic_sd**2)
    nation = Nation(0.5, cycle_sd * np.sqrt(1 - weight), 0.5, weight, lambda _: generic_miss)
    national, generic, noise, other = random.normal(size=(4, count, 1))
    miss = (1 - weight) * cycle_sd * national - weight * (generic_sd * generic + noise_sd * noise)
    mean, state = np.array([0.5, 0.47, 0.6, 0.5]), np.array([0.015, 0.0, 0.015, 0.0])
    own = np.array([0.03, 0.03, 0.03, 0.0])  # the nation is last
    truth = mean + miss + state * random.normal(size=(count, 1)) + random.normal(0, own, (count, 4))
    seen = 0.51 + 0.8 * (truth[:, race] - 0.5) + generic_sd * generic + 0.01 * other
    seen += random.normal(0, 0.02, (count, 3)) + random.normal(0, 0.01, (count, 2))[:, [0, 1, 0]]
    seen += random.normal(0, 0.02, (count, 2))[:, race]
    walks = random.normal(0, 0.002 * np.sqrt([4, 32, 9]), (count, 3))
    seen += walks @ np.array([[1, 1, 0], [0, 1, 0], [0, 0, 1]])
    design = np.column_stack([np.ones(count), seen])
    regression = np.linalg.lstsq(design, truth)[0]

    no_seats_at_stake = np.zeros((1, 4), bool)
    apart = Belief(mean, state[:, None], own**2)
    updated = update(Prior(apart, np.ones(4), nation, no_seats_at_stake), [(polls, error)])
    belief = updated.belief
    assert belief.mean == pytest.approx(np.append(1, polls["today"]) @ regression, abs=3e-4)
    assert covariance(belief) == pytest.approx(np.cov((truth - design @ regression).T), abs=8e-6)
    assert (updated.own_polls != 0).tolist() == [True, True, False, False]


def test_outcomes_keep_each_variance_and_the_variance_of_the_total():
    random = np.random.default_rng(2)
    [(election, _)] = _elections([2000], random)
    fit = fit_fundamentals([election], 2002, PLACES)
    loadings = np.column_stack([fit.loadings(election), np.full(400, 0.01)])
    belief = Belief(0.5 + election.vote, loadings, fit.own_sd(election) ** 2)
    outcomes, [last] = outcomes_of(belief, [np.ones(399)], fit.shape)
    variances = np.append(outcomes.total_sd**2, last.sd**2 + last.loadings @ last.loadings)
    assert variances == pytest.approx(belief.variance, rel=0.003)
    total = np.sum((outcomes.loadings.sum(axis=0) + last.loadings) ** 2)
    assert total == pytest.approx((loadings @ loadings.T).sum(), rel=0.01)


def test_missing_receipts_are_predicted_and_not_read_as_zero():
    random = np.random.default_rng(3)
    dollars = np.exp(random.normal(14, 0.2, (2, 60)))
    races = pl.DataFrame({"dem_receipts": dollars[0], "rep_receipts": dollars[1]})
    races = races.with_columns(certain=pl.lit(None, pl.String), lean=0.0, incumbent=0.0)
    leads = []
    for typed in (None, 0.0):
        races[0, "dem_receipts"] = typed
        leads.append(money_terms(races)["money_lead"][0])
    assert abs(leads[0]) < 0.5
    assert leads[1] < -1.5


def test_uncontested_seats_count_as_their_lean_suggests():
    lean = np.array([-0.2, -0.1, 0.0, 0.1, 0.3])
    races = pl.DataFrame({"lean": lean, "incumbent": [0] * 5})
    weights = national_weights(races, pl.Series([True] * 4 + [False]))
    assert weights[-1] == 0
    assert weights @ (0.52 + lean) == pytest.approx(0.52 + lean.mean(), abs=1e-5)
