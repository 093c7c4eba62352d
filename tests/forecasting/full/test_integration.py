"""The nodes' averages, against brute force on the belief that they stand for."""

import numpy as np
import pytest
from scipy.stats import norm, qmc

import hustings
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.conditioning import given_winners
from hustings.forecasting.full.belief import Belief
from hustings.forecasting.full.outcomes import outcomes_of
from hustings.forecasting.full.regression import Shape
from hustings.forecasting.outcomes import Outcomes

RACES, STATES = 201, 25
SHAPE = Shape(tail_weight=0.07, tail_ratio=2.5, scale_sd=0.15)


@pytest.fixture(scope="module")
def belief():
    """Simulated races that share the nation, a state and two traits. The nation is last."""
    random = np.random.default_rng(0)
    states = 0.012 * np.eye(STATES)[np.arange(RACES) % STATES]
    loadings = np.column_stack([np.full(RACES, 0.02), states, random.normal(0, 0.006, (RACES, 2))])
    loadings = np.vstack([loadings, 0.02 * np.eye(loadings.shape[1])[0]])
    own = np.append(np.full(RACES, 0.025**2), 0)
    return Belief(np.append(random.normal(0.51, 0.08, RACES), 0.5), loadings @ loadings.T, own)


@pytest.fixture(scope="module")
def outcomes(belief):
    return outcomes_of(belief, [np.ones(RACES)], SHAPE)[0]


@pytest.fixture(scope="module")
def brute_force(outcomes):
    """The same factors at 32,768 Sobol points, with no spread."""
    count = 2**15
    z = norm.ppf(qmc.Sobol(outcomes.loadings.shape[1] + 1, seed=0).random(count))
    swing, scale = z[:, 0] * (1 + np.minimum(z[:, 0] ** 2, 16) / 32), np.exp(0.15 * z[:, 1])
    return Outcomes(
        mean=outcomes.mean,
        sd=outcomes.sd,
        loadings=outcomes.loadings,
        shocks=np.column_stack([swing / swing.std(), z[:, 2:]]),
        weights=np.full(count, 1 / count),
        scale=scale / np.sqrt(np.mean(scale**2)),
        tail_weight=np.full(count, SHAPE.tail_weight),
        tail_ratio=SHAPE.tail_ratio,
    )


def test_chances_and_seats_match_brute_force(outcomes, brute_force):
    assert outcomes.win_probability() == pytest.approx(brute_force.win_probability(), abs=0.001)
    ours, truth = outcomes.seat_probability(), brute_force.seat_probability()
    majority = slice(RACES // 2 + 1, None)
    assert ours[majority].sum() == pytest.approx(truth[majority].sum(), abs=0.002)
    assert ours == pytest.approx(truth, abs=0.03 * truth.max())


def test_the_chart_of_seats_has_one_peak(outcomes):
    seats = outcomes.seat_probability()
    slopes = np.sign(np.diff(seats[seats > 0.02 * seats.max()]))
    assert np.count_nonzero(np.diff(slopes)) == 1


def test_a_call_still_moves_the_races_of_its_state(outcomes, brute_force):
    called = np.abs(outcomes.mean - 0.46).argmin()
    sides = np.eye(RACES)[called]
    ours, truth = (given_winners(each, sides) for each in (outcomes, brute_force))
    assert ours.win_probability() == pytest.approx(truth.win_probability(), abs=0.005)
    moved = np.delete(ours.expected - outcomes.expected, called)
    same_state = np.delete(np.arange(RACES) % STATES == called % STATES, called)
    assert moved[same_state].mean() > 1.2 * moved[~same_state].mean()


def test_simulated_elections_have_the_beliefs_covariance(belief, outcomes):
    covariance = np.cov(outcomes.sample(20_000, seed=0).T)
    neighbours = np.arange(RACES - STATES)
    for apart in (0, 1, STATES):
        pairs = neighbours, neighbours + apart
        assert covariance[pairs].mean() == pytest.approx(belief.covariance[pairs].mean(), rel=0.04)


def test_neither_the_races_order_nor_the_parties_names_matter(belief, outcomes):
    order = np.random.default_rng(1).permutation(RACES)
    shuffled = outcomes_of(belief.of(np.append(order, -1)), [np.ones(RACES)], SHAPE)[0]
    mirror = outcomes_of(
        Belief(1 - belief.mean, belief.shared, belief.own), [np.ones(RACES)], SHAPE
    )[0]
    assert shuffled.win_probability() == pytest.approx(outcomes.win_probability()[order], abs=1e-8)
    seats = Chamber(races=RACES).seat_counts
    assert mirror.weights @ seats(mirror)[:, ::-1] == pytest.approx(
        outcomes.weights @ seats(outcomes), abs=1e-8
    )


@pytest.mark.parametrize("options", [{"office": "congress"}, {"year": 2010, "model": "incerti"}])
def test_the_seed_changes_no_chance(data, options):
    first, second = (hustings.forecast(**options, seed=seed) for seed in (0, 1))
    assert first.table.equals(second.table)
    assert first.control.equals(second.control)
