import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import hustings
from hustings.files.citizens.networks import read_follows
from hustings.scaling.followers.likelihood import Follows, evaluate
from hustings.scaling.followers.model import covariance, find_mode
from hustings.simulate import citizens

SMALL = citizens.follows(6, 400, popularity=0.0)


def test_likelihood_matches_direct_integration():
    follows = Follows(read_follows([SMALL.rows]).matrix)
    position, popularity = np.linspace(-1, 1, 6), np.linspace(0.5, -1, 6)
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    weights = np.outer(weights, weights).ravel() / weights.sum() ** 2
    theta, beta = (axis.ravel()[:, None] for axis in np.meshgrid(nodes, 0.6 * nodes))
    chance = expit(popularity + beta - 0.7 * (theta - position) ** 2)
    y = follows.matrix.toarray()[:, None]
    each = np.where(y, chance, 1 - chance).prod(axis=2) @ weights
    direct = np.log(each / (1 - (1 - chance).prod(axis=1) @ weights)).sum()
    parameters = np.r_[popularity - 0.7 * position**2, 1.4 * position, np.log([0.7, 0.6])]
    assert evaluate(follows, parameters).log_likelihood == pytest.approx(direct, abs=0.05)


def test_covariance_matches_differences_of_the_gradient():
    follows = Follows(read_follows([SMALL.rows]).matrix)
    at = find_mode(follows, SMALL.candidates["score"].to_numpy()).at
    mode = np.r_[at.grid.a, at.grid.s, np.log([at.grid.gamma, at.grid.sigma])]
    slopes = [evaluate(follows, mode - step).gradient - at.gradient for step in np.eye(14) * 1e-5]
    expected = np.linalg.inv(np.array(slopes) / 1e-5).diagonal()
    assert covariance(follows, at).diagonal() == pytest.approx(expected, rel=0.03)


def test_agrees_with_networkirt(data):
    fit = hustings.followers(data / "reference/ustweet/follows.csv.gz", anchor="limbaugh")
    peer = pl.read_csv(data / "reference/ustweet/networkirt_accounts.csv")
    both = fit.table.join(peer, left_on="id", right_on="account")
    assert np.corrcoef(both["score"], -both["w"])[0, 1] > 0.99


def test_recovers_accounts_users_and_gamma():
    accounts, users, gammas = [], [], []
    for seed in range(8):
        truth = citizens.follows(30, 1500, seed=seed)
        fit = hustings.followers(truth.rows, members=truth.candidates)
        inside = pl.col("score_right").is_between(pl.col("lower"), pl.col("upper")).mean()
        accounts.append(fit.table.join(truth.candidates, on="id").select(inside).item())
        known = truth.citizens.cast({"user": pl.String})
        users.append(fit.details["users"].join(known, on="user").select(inside).item())
        gammas.append((fit.diagnostics["gamma"] - 0.8) / fit.diagnostics["gamma_se"])
    assert np.mean(accounts) > 0.88
    assert np.mean(users) == pytest.approx(0.95, abs=0.015)
    assert np.abs(gammas).max() < 3


def test_twenty_by_five_needs_no_options(cli, tmp_path):
    rows = [
        (user, "abcde"[(user % 2) * 2 + k]) for user in range(20) for k in range(2 + (user % 3 > 0))
    ]
    for name, order in {"one": rows, "other": rows[::-1] + rows[:3]}.items():
        pl.DataFrame(order, ["user", "id"], orient="row").write_csv(tmp_path / f"{name}.csv")
        assert (
            cli("scale", "followers", tmp_path / f"{name}.csv", "--out", tmp_path / f"{name}.tsv")[
                0
            ]
            == 0
        )
    assert (tmp_path / "one.tsv").read_text() == (tmp_path / "other.tsv").read_text()
    score = pl.read_csv(tmp_path / "one.tsv", separator="\t")["score"]
    assert score[0] < score[2] < score[3]


def test_new_users_are_scored_as_fitted_ones_were(tmp_path):
    fit = hustings.followers(SMALL.rows, anchor="C1")
    fit.save(tmp_path / "fit.csv")
    some = SMALL.rows.filter(pl.col("user") < 30)
    stranger = pl.DataFrame({"user": [999], "id": ["elsewhere"]})
    new = hustings.followers(pl.concat([some, stranger]), onto=tmp_path / "fit.csv")
    both = new.table.join(fit.details["users"], left_on="id", right_on="user")
    assert both["score"].to_numpy() == pytest.approx(both["score_right"], abs=1e-3)
    assert new.dropped["id"].to_list() == ["elsewhere", "999"]
