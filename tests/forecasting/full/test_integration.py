"""The nodes' averages, against brute force on the belief that they stand for."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm, qmc

import hustings
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.full.belief import Belief
from hustings.forecasting.full.outcomes import outcomes_of
from hustings.forecasting.full.regression import Shape
from hustings.forecasting.outcomes import Outcomes
from hustings.forecasting.updating import given_results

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
    return Belief(np.append(random.normal(0.51, 0.08, RACES), 0.5), loadings, own)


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


def reweighted(outcomes, sides, shares):
    """Bayes' rule, node by node."""
    known, final = sides != 0, ~np.isnan(shares)
    thresholds = np.where(final, shares, 0.5)
    win, lose, density = outcomes.of_races(known.nonzero()[0]).chances(thresholds[known])
    each = np.where(final[known], density, np.where(sides[known] > 0, win, lose))
    weights = outcomes.weights * each.prod(axis=1)
    settled = outcomes.settled(known, np.where(final, shares, 0.5 + 0.01 * sides))
    return replace(settled, weights=weights / weights.sum())


@pytest.mark.parametrize(("winners", "finals"), [(12, 0), (0, 6), (6, 3)])
def test_winners_and_final_shares_match_brute_force(outcomes, brute_force, winners, finals):
    closest = np.abs(outcomes.mean - 0.5).argsort()[: winners + finals]
    sides, shares = np.zeros(RACES), np.full(RACES, np.nan)
    sides[closest] = np.resize([1, 1, -1], len(closest))
    shares[closest[:finals]] = 0.5 + sides[closest[:finals]] * np.linspace(0.01, 0.05, finals)
    ours, truth = given_results(outcomes, sides, shares), reweighted(brute_force, sides, shares)
    assert ours.win_probability() == pytest.approx(truth.win_probability(), abs=0.01)
    assert ours.total_sd == pytest.approx(truth.total_sd, rel=0.03)
    seats = (each.seat_probability().cumsum() for each in (ours, truth))
    assert next(seats) == pytest.approx(next(seats), abs=0.015)


def test_half_the_races_shares_give_honest_intervals_for_the_rest(outcomes):
    known = np.arange(RACES) % STATES < STATES // 2
    inside, seats_inside, before, after = [], [], [], []
    for truth in outcomes.sample(60, seed=2):
        given = given_results(outcomes, np.sign(truth - 0.5) * known, truth)
        below = given.weights @ given.chances(truth).lose
        inside.append(np.abs(below[~known] - 0.5) < 0.4)
        seats, won = given.seat_probability(), (truth > 0.5).sum()
        seats_inside.append(abs(seats[:won].sum() + seats[won] / 2 - 0.5) < 0.4)
        before.append((truth - outcomes.expected)[~known].mean())
        after.append((truth - given.expected)[~known].mean())
    assert np.mean(inside) == pytest.approx(0.8, abs=0.025)
    assert np.mean(seats_inside) == pytest.approx(0.8, abs=0.12)
    assert np.std(after) < 0.35 * np.std(before)


def test_results_treat_the_parties_and_the_races_order_alike(outcomes):
    truth, order = outcomes.sample(1, seed=0)[0], np.random.default_rng(0).permutation(RACES)
    sides = np.sign(truth - 0.5) * (np.arange(RACES) < 80)
    shares = np.where(np.arange(RACES) < 30, truth, np.nan)
    chances = given_results(outcomes, sides, shares).win_probability()
    mirror = given_results(outcomes.mirrored(), -sides, 1 - shares)
    shuffled = given_results(outcomes.of_races(order), sides[order], shares[order])
    assert 1 - mirror.win_probability() == pytest.approx(chances, abs=1e-6)
    assert shuffled.win_probability() == pytest.approx(chances[order], abs=1e-6)


def test_a_call_still_moves_the_races_of_its_state(outcomes, brute_force):
    called = np.abs(outcomes.mean - 0.46).argmin()
    sides = np.eye(RACES)[called]
    ours = given_results(outcomes, sides, np.full(RACES, np.nan))
    truth = reweighted(brute_force, sides, np.full(RACES, np.nan))
    assert ours.win_probability() == pytest.approx(truth.win_probability(), abs=0.008)
    moved = np.delete(ours.expected - outcomes.expected, called)
    same_state = np.delete(np.arange(RACES) % STATES == called % STATES, called)
    assert moved[same_state].mean() > 1.2 * moved[~same_state].mean()


def test_simulated_elections_have_the_beliefs_covariance(belief, outcomes):
    covariance = np.cov(outcomes.sample(20_000, seed=0).T)
    neighbours = np.arange(RACES - STATES)
    for apart in (0, 1, STATES):
        pairs = neighbours, neighbours + apart
        assert covariance[pairs].mean() == pytest.approx(
            (belief.loadings @ belief.loadings.T + np.diag(belief.own))[pairs].mean(), rel=0.04
        )


def test_neither_the_races_order_nor_the_parties_names_matter(belief, outcomes):
    order = np.random.default_rng(1).permutation(RACES)
    shuffled = outcomes_of(belief.of(np.append(order, -1)), [np.ones(RACES)], SHAPE)[0]
    mirror = outcomes_of(
        Belief(1 - belief.mean, belief.loadings, belief.own), [np.ones(RACES)], SHAPE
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
