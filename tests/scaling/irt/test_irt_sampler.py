"""The likelihood against SciPy, and the sampler against brute force."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

from hustings.numerics.convergence import Convergence, convergence
from hustings.scaling.irt.model import ItemResponseModel
from hustings.scaling.irt.priors import IrtPriors
from hustings.scaling.irt.sampler import PosteriorDensity, warmed_up


def plain(model, variance):
    return PosteriorDensity(model, IrtPriors.plain(model.size, model.dims, model.used, variance))


def likelihood(answers, positions, slopes, intercepts):
    """For (..., members, dims), (..., items, dims) and each item's (..., thresholds)."""
    total = 1.0
    for j, own in enumerate(intercepts):
        index = positions @ slopes[..., j, :, None]
        above = ndtr(index + own[..., None, :])
        above = np.concatenate([np.ones_like(index), above, np.zeros_like(index)], axis=-1)
        for i in np.flatnonzero(answers[:, j]):
            total = total * (above[..., i, answers[i, j] - 1] - above[..., i, answers[i, j]])
    return total


@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(2, 5))
def test_density_and_gradient_match_the_formula(seed, dims, most):
    rng = np.random.default_rng(seed)
    levels = [most, *rng.integers(2, most + 1, 3)]
    answers = np.column_stack([rng.permutation(np.arange(9) % (k + 1)) for k in levels])
    model = ItemResponseModel(answers.astype(np.int8), dims)

    def formula(point):
        positions, free = model.split(point)
        items = model.natural(free)
        intercepts = [row[dims : dims + k - 1] for row, k in zip(items, levels, strict=True)]
        value = np.log(likelihood(answers, positions, items[:, :dims], intercepts))
        value -= (positions**2).sum() / 2 + (items[model.used] ** 2).sum() / 6
        log_gaps = sum(np.log(-np.diff(own)).sum() for own in intercepts)
        return value + log_gaps - (free[~model.used] ** 2).sum() / 2

    point, direction = rng.normal(0, 0.4, (2, 9 * dims + model.used.size))
    gradient = np.empty(len(point))
    assert plain(model, 3.0)(point, gradient, True) == pytest.approx(formula(point), rel=1e-5)
    slope = (formula(point + 1e-5 * direction) - formula(point - 1e-5 * direction)) / 2e-5
    assert gradient @ direction == pytest.approx(slope, abs=1e-3)


def test_information_is_minus_the_curvature():
    rng = np.random.default_rng(0)
    model = ItemResponseModel(
        (1 + rng.permuted(np.indices((20, 3))[0] % 3, axis=0)).astype(np.int8), 2
    )
    positions, items = rng.normal(size=(20, 2)), rng.normal(0, 0.5, (3, 4))
    prior = plain(model, 4.0).priors.items
    found, nudge = model.derivatives([positions], items, prior), 1e-6
    moved = model.derivatives([positions + np.array([nudge, 0])], items, prior)
    curve = (found.position_gradient - moved.position_gradient) / nudge
    assert curve == pytest.approx(found.position_information[:, 0], abs=1e-3)
    moved = model.derivatives([positions], items + np.array([0, nudge, 0, 0]), prior)
    curve = (found.item_gradient - moved.item_gradient) / nudge
    assert curve == pytest.approx(found.item_information[:, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("answers", "dims"),
    [
        ([[2, 2, 1], [2, 1, 1], [1, 1, 0], [1, 2, 2]], 1),
        ([[2, 2], [2, 1], [1, 1], [1, 0]], 2),
        ([[3, 2], [2, 2], [1, 1], [1, 0]], 1),
    ],
)
def test_chain_agrees_with_weighted_draws_from_the_prior(answers, dims):
    answers, rng, count = np.array(answers, np.int8), np.random.default_rng(1), 400_000
    size, items = answers.shape
    positions, slopes = (rng.normal(size=(count, rows, dims)) for rows in answers.shape)
    intercepts = [-np.sort(rng.normal(size=(count, k - 1))) for k in answers.max(axis=0)]
    weights = likelihood(answers, positions, slopes, intercepts)
    expected = np.average(positions @ positions.mT, axis=0, weights=weights)

    model = ItemResponseModel(answers, dims)
    centre = rng.normal(0, 0.5, size * dims + items * model.terms)
    points = warmed_up(plain(model, 1.0), centre, np.random.SeedSequence(2)).draw(10_000)[1]
    drawn, free = model.split(points)
    assert (drawn @ drawn.mT).mean(axis=0) == pytest.approx(expected, abs=0.12)
    assert np.square(drawn).sum(axis=(1, 2)).mean() == pytest.approx(expected.trace(), rel=0.03)
    first = np.average(intercepts[0], axis=0, weights=weights)
    assert model.natural(free)[:, 0, dims:].mean(axis=0) == pytest.approx(first, abs=0.04)


def test_convergence_gives_arvizs_figures():
    from arviz_stats.base import array_stats

    draws = np.random.default_rng(0).normal(size=(3, 100, 35, 2)).cumsum(axis=1).round()
    found, axes = convergence(draws), {"chain_axis": 0, "draw_axis": 1}
    assert found.rhat == pytest.approx(array_stats.rhat(draws, **axes))
    assert found.ess == pytest.approx(array_stats.ess(draws, **axes))


def test_convergence_sees_a_stray_chain():
    draws = np.random.default_rng(0).normal(size=(4, 500, 3))
    assert convergence(draws).reached()
    assert convergence(draws).ess == pytest.approx([2000] * 3, rel=0.15)
    draws[0, :, 1] += 1
    assert (convergence(draws).rhat > 1.01).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("size", "high", "rhat", "passes"),
    [
        (500, 1, 1.02, False),
        (2000, 20, 1.02, True),
        (2000, 21, 1.02, False),
        (2000, 1, 1.04, False),
    ],
)
def test_only_many_quantities_are_allowed_a_few_high_rhats(size, high, rhat, passes):
    rhats = np.where(np.arange(size) < high, rhat, 1.0)
    assert Convergence(rhats, np.full(size, 1000)).reached() is passes
