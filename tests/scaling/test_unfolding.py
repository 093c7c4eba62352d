"""Unfolding against its formula, brute force, a simulated truth and R's pumBayes."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import log_ndtr, ndtr

import hustings
from hustings.numerics.hamiltonian import ChainState
from hustings.scaling.blocks import vote_spans
from hustings.scaling.unfolding.grid import Grid
from hustings.scaling.unfolding.model import vote_batches
from hustings.scaling.unfolding.posterior import UnfoldingTarget
from hustings.scaling.unfolding.prior import VALLEY_SD, ItemPrior
from hustings.simulate.rollcalls import legislature, with_protests


def target_of(votes, pull=0.0):
    batches, prior = vote_batches(votes), ItemPrior.first()
    return UnfoldingTarget(votes, vote_spans(votes), batches, Grid.standard(), prior, pull)


def log_likelihood(votes, x, items):
    """For each member."""
    index = np.outer(x, items[:, 0]) + np.outer(x**2, items[:, 1]) + items[:, 2]
    return (log_ndtr(votes * index) * (votes != 0)).sum(axis=1)


def standard(positions):
    return pl.Series((positions[:, 0] - positions.mean()) / positions.std(ddof=1))


@pytest.fixture(scope="module")
def protests():
    return with_protests(legislature(members=80, items=200, seed=1), seed=1)


@pytest.fixture(scope="module")
def quick(protests):
    return hustings.unfolding(protests.votes)


@pytest.mark.parametrize("seed", range(3))
def test_the_density_and_its_gradient_match_the_formula(seed):
    rng = np.random.default_rng(seed)
    votes = rng.integers(-1, 2, (9, 6)).astype(np.int8)
    target = target_of(votes, pull=0.5)

    def formula(point):
        x, items = target.split(point)
        curvature_sd = np.where(items[:, 1] > 0, VALLEY_SD, 1)
        squares = 1.5 * x @ x + (items[:, ::2] ** 2).sum() / 10
        squares += ((items[:, 1] / curvature_sd) ** 2).sum()
        return log_likelihood(votes, x, items).sum() - squares / 2

    point, direction = rng.normal(0, 0.5, (2, 9 + 18))
    gradient = np.empty(len(point))
    assert target.density(point, gradient, True) == pytest.approx(formula(point), rel=1e-5)
    slope = (formula(point + 1e-6 * direction) - formula(point - 1e-6 * direction)) / 2e-6
    assert gradient @ direction == pytest.approx(slope, abs=0.05)


def test_a_member_jumps_between_two_places_as_often_as_quadrature_says():
    """Nays on votes that peak left of the centre fit a far left and a moderate right alike."""
    items = np.tile([-1.0, -2.0, 1.5], (6, 1))
    votes = np.full((400, 6), -1, np.int8)
    places = np.linspace(-3, 3, 2001)
    weights = np.exp(log_likelihood(votes[0], places, items) - places**2 / 2)
    target, rng = target_of(votes), np.random.default_rng(0)
    state = ChainState.at(target.density, np.concatenate([np.full(400, 1.0), items.ravel()]))
    draws = []
    for _ in range(12):
        state = target.after_trajectory(state, state, rng)
        draws.append(target.split(state.point)[0])
    draws = np.ravel(draws[2:])
    on_the_left = weights[places < 0].sum() / weights.sum()
    assert 0.2 < on_the_left < 0.8
    assert np.mean(draws < 0) == pytest.approx(on_the_left, abs=0.025)
    assert np.mean(draws**2) == pytest.approx(np.average(places**2, weights=weights), rel=0.03)


def test_a_simulated_truth_is_recovered_where_irt_folds_the_ends_inwards(protests, quick):
    truth, table = standard(protests.positions), quick.table
    folded = hustings.irt(protests.votes).table["score"]
    assert quick.converged
    assert (table["score"] - truth).std() < 0.6 * (folded - truth).std()
    assert ((table["score"] - truth).abs() < 1.96 * table["se"]).mean() >= 0.88


def test_draws_agree_with_the_quick_estimate_and_hold_the_truth(protests, quick):
    fit = hustings.unfolding(protests.votes, draws=200, max_draws=200, chains=2)
    truth, table = standard(protests.positions), fit.table
    assert fit.draws.shape == (2, 100, 80, 1)
    assert ((table["lower"] < truth) & (truth < table["upper"])).mean() >= 0.88
    assert ((table["score"] - quick.table["score"]).abs() / table["se"]).median() < 0.5
    assert 1 < (table["se"] / quick.table["se"]).median() < 1.5
    assert table["p_median"].sum() == pytest.approx(1)
    assert fit.correct == pytest.approx(quick.correct, abs=0.005)


def test_the_table_of_votes_gives_the_fit_and_the_cutpoints(quick):
    items, x = quick.items.select("slope", "curvature", "intercept"), quick.table["score"]
    total = log_likelihood(quick.sessions[0].votes, x.to_numpy(), items.to_numpy()).sum()
    assert total == pytest.approx(quick.log_likelihood, rel=1e-4)
    both = quick.items.drop_nulls("cutpoint2")
    assert both.height > 20
    for cut in (both["cutpoint"], both["cutpoint2"]):
        index = both["slope"] * cut + both["curvature"] * cut**2 + both["intercept"]
        assert ndtr(index.to_numpy()) == pytest.approx(0.5)


def test_swapping_the_parties_mirrors_the_scores_and_row_order_does_not_matter(protests, quick):
    votes = protests.votes
    members = votes.members.with_columns(pl.col("party").replace({"D": "R", "R": "D"}))
    other = replace(votes, members=members.reverse(), votes=votes.votes[::-1].copy())
    both = quick.table.join(hustings.unfolding(other).table, on="id")
    assert both["score"].to_numpy() == pytest.approx(-both["score_right"].to_numpy(), abs=0.02)


def test_the_116th_house_agrees_with_pumbayes_within_each_party(data):
    theirs = pl.read_csv(
        data / "reference/h116/pum_members.csv", schema_overrides={"id": pl.String}
    )
    both = hustings.unfolding(chamber="house", congress=116).table.join(theirs, on="id")
    for party in "DR":
        own = both.filter(party=party)
        assert own.select(pl.corr("score", "mean", method="spearman")).item() >= 0.95


def test_irt_names_those_whom_it_folds_inwards_and_unfolding_puts_them_at_the_end(data):
    [votes] = hustings.roll_calls(chamber="house", congress=117)
    folded, unfolded = hustings.irt(votes), hustings.unfolding(votes)
    [note] = [note for note in folded.key_notes() if note.code == "badly-fitted"]
    assert "OCASIO-CORTEZ" in note
    assert unfolded.table.sort("score")["name"].head(6).str.contains("OCASIO-CORTEZ").any()
