"""The NOMINATE likelihood, its search and its bootstrap, against plain NumPy and known truths."""

import numpy as np
import polars as pl
import pytest
from scipy import optimize, special

import hustings
from hustings.core.tables.rollcalls import RollCalls
from hustings.scaling.nominate.likelihood import Likelihood
from hustings.scaling.nominate.posterior import Careers, _Posterior
from hustings.simulate.rollcalls import legislature

LINKS = {"wnominate": (0.5, special.log_expit), "other": (1.0, special.log_ndtr)}


def gap(points, yea, nay, beta, weights=1.0, exponent=1.0):
    def utility(outcome):
        return np.exp(-exponent * (((points[:, None] - outcome) * weights) ** 2).sum(axis=2))

    return beta * (utility(yea) - utility(nay))


def chamber(points, items, seed, session=None, ids=None):
    """Votes by W-NOMINATE's own model, with β = 15 and weights of 0.5."""
    random = np.random.default_rng(seed)
    midpoints = random.uniform(-0.7, 0.7, (items, points.shape[1]))
    spreads = random.normal(0, 0.6, midpoints.shape) * [1, 0.5][: points.shape[1]]
    index = gap(points, midpoints - spreads, midpoints + spreads, 15, 0.5, 0.5)
    votes = np.where(random.random(index.shape) < special.expit(index), 1, -1)
    ids = [str(n) for n in (range(len(points)) if ids is None else ids)]
    return RollCalls(
        members=pl.DataFrame({"id": ids, "name": ids, "party": [None] * len(ids)}).cast(pl.String),
        items=pl.DataFrame({"item": [f"v{n}" for n in range(items)]}),
        votes=(votes * (random.random(votes.shape) > 0.05)).astype(np.int8),
        session=session,
    )


def columns(frame, stem):
    return frame.select(pl.col(f"^{stem}2?$")).to_numpy()


@pytest.mark.parametrize("method", ["wnominate", "dwnominate", "nokken_poole"])
@pytest.mark.parametrize("dims", [1, 2])
def test_reported_parameters_give_the_reported_fit_by_the_published_formula(method, dims):
    result = getattr(hustings, method)(legislature(30, 80, dims=2).votes, dims=dims)
    scores, fit = columns(result.table, "score"), result.diagnostics
    midpoint, spread = columns(result.items, "midpoint"), columns(result.items, "spread")
    weights = np.array([fit[name] for name in ("weight", "weight2")[:dims]])
    exponent, log_chance = LINKS.get(method, LINKS["other"])
    index = gap(scores, midpoint - spread, midpoint + spread, fit["beta"], weights, exponent)
    votes = result.sessions[0].votes
    assert log_chance(votes * index)[votes != 0].sum() == pytest.approx(fit["log_likelihood"], 1e-4)
    side = scores @ columns(result.items, "normal").T - result.items["cutpoint"].to_numpy()
    assert ((side > 0) == (index > 0)).all()
    assert np.linalg.norm(scores, axis=1).max() <= 1 + 1e-9


@pytest.mark.parametrize("logistic", [True, False])
def test_each_votes_outcomes_are_a_maximum_that_scipy_cannot_better(logistic):
    simulated = legislature(40, 12, dims=2, seed=3)
    votes, points = simulated.votes.votes, simulated.positions * 0.3
    likelihood = Likelihood([votes], logistic)
    outcomes, height = likelihood.fit_outcomes(points, likelihood.first_outcomes(points), 8, 1, 0.5)
    log_chance = special.log_expit if logistic else special.log_ndtr

    def loss(both, cast):
        yea, nay = both[None, :2], both[None, 2:]
        prior = (((yea + nay) / 2) ** 2 + ((nay - yea) / 2 / 0.5) ** 2).sum() / 2
        return prior - log_chance(cast * gap(points, yea, nay, 8)[:, 0])[cast != 0].sum()

    best = [optimize.minimize(loss, *pair).fun for pair in zip(outcomes, votes.T, strict=True)]
    assert height == pytest.approx(-sum(best), abs=0.005)


@pytest.mark.parametrize("size", [0.2, 0.6])  # under the floor, and against the wall
def test_the_gradient_matches_finite_differences(size):
    random = np.random.default_rng(1)
    points = random.uniform(-1, 1, (12, 2))
    sessions = [chamber(points, 20, n, str(n)) for n in range(3)]
    likelihood = Likelihood([part.votes for part in sessions], False)
    careers = Careers.of(sessions, linear=True)
    coefficients = random.normal(0, 0.05, (12, 2, 2))
    coefficients[careers.member[:12], 0] = points * size * 1.8
    posterior = _Posterior(likelihood, careers, np.zeros(36))
    here = posterior.evaluate(np.append(coefficients, 0.05), None)
    here = posterior.evaluate(here.at, here)
    for direction in random.normal(0, 1e-3, (4, len(here.at))):
        up, down = (posterior.evaluate(here.at + s * direction, here).value for s in (1, -1))
        assert (up - down) / 2 == pytest.approx(here.gradient @ direction, rel=0.02, abs=2e-3)


def test_bootstrap_intervals_cover_a_simulated_truth():
    covered = []
    for seed in range(5):
        truth = np.random.default_rng([seed, 9]).uniform(-1, 1, (60, 1))
        result = hustings.wnominate(chamber(truth, 250, seed), trials=30, seed=seed)
        score, lower, upper = result.table.select("score", "lower", "upper").to_numpy().T
        r = np.corrcoef(score, truth[:, 0])[0, 1]
        assert abs(r) > 0.985
        aligned = np.sign(r) * (truth[:, 0] - truth.mean()) / truth.std() * score.std()
        covered += list((lower <= aligned + score.mean()) & (aligned + score.mean() <= upper))
    assert 0.9 <= np.mean(covered) <= 0.985, np.mean(covered)
    assert result.draws.shape == (1, 30, 60, 1)


@pytest.mark.parametrize("method", [hustings.wnominate, hustings.dwnominate])
@pytest.mark.parametrize("polarization", [0, 0.9])
def test_two_dimensions_are_recovered_from_another_model(method, polarization):
    simulated = legislature(80, 400, dims=2, polarization=polarization, seed=2)
    result = method(simulated.votes, dims=2)
    design = np.column_stack([columns(result.table, "score"), np.ones(80)])
    unexplained = np.linalg.lstsq(design, simulated.positions)[1] / 80
    assert (unexplained / simulated.positions.var(axis=0) < [0.03, 0.1]).all()
    assert result.diagnostics.get("converged", True)


@pytest.mark.parametrize("method", [hustings.dwnominate, hustings.nokken_poole])
def test_careers_are_recovered_while_the_chamber_turns_over(method):
    random = np.random.default_rng(4)
    middle, pace = random.uniform(-0.8, 0.8, 100), random.normal(0, 0.04, 100)
    sessions, truth = [], []
    for time in range(10):
        sitting = np.arange(5 * time, 5 * time + 50)
        truth += [middle[sitting] + pace[sitting] * (time - sitting / 5 + 5)]
        sessions += [chamber(truth[-1][:, None], 200, time, str(time), sitting)]
    table = method(sessions, anchor=str(middle.argmax())).table
    table = table.with_columns(truth=np.concatenate(truth))
    assert table.select(pl.corr("score", "truth")).item() > 0.98
    both = pl.col("score", "truth")
    moves = table.group_by("id").agg(both.last() - both.first(), pl.len()).filter(pl.col("len") > 6)
    assert moves.select(pl.corr("score", "truth")).item() > 0.85


def test_nokken_poole_points_beat_a_grid_over_the_unit_circle():
    simulated = legislature(20, 60, dims=2, seed=6)
    given = pl.DataFrame(simulated.positions.clip(-2, 2) / 1.4, ["score", "score2"])
    given = given.with_columns(simulated.votes.members["id"])
    result = hustings.nokken_poole(simulated.votes, career_points=given)
    radius, angle = np.meshgrid(np.linspace(0, 1, 40), np.linspace(0, 2 * np.pi, 120))
    grid = np.column_stack([(radius * np.cos(angle)).ravel(), (radius * np.sin(angle)).ravel()])
    midpoint, spread = columns(result.items, "midpoint"), columns(result.items, "spread")
    index = gap(grid, midpoint - spread, midpoint + spread, 7.7793, np.array([1, 0.4158]))
    votes = result.sessions[0].votes
    best = (special.log_ndtr(index) @ (votes.T > 0) + special.log_ndtr(-index) @ (votes.T < 0)).max(
        0
    )
    assert (np.log(result.table["gmp"]) * result.table["votes"] >= best - 0.01).all()
    assert (np.hypot(result.table["score"], result.table["score2"]) > 0.9999).any()
