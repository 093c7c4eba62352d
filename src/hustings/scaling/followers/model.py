"""Positions of accounts and users from who follows whom (Barberá 2015)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hustings.core.notes import CHANGES, Note
from hustings.core.tables.ties import Ties, scores_table
from hustings.errors import InputError
from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.threads import serial_blas
from hustings.progress import progress
from hustings.scaling.donors.model import scalable
from hustings.scaling.followers.likelihood import (
    Evaluation,
    Follows,
    Quadrature,
    evaluate,
    on_grid,
    prior,
    theta_given,
)
from hustings.scaling.networks.correspondence import row_sums
from hustings.scaling.networks.pruning import connected, with_enough_ties
from hustings.scaling.orientation import orient
from hustings.scaling.scores import Scores

MAX_ACCOUNTS = 3000
FITTED_COLUMNS = ("score", "popularity", "gamma", "propensity_sd")

_ROUNDS = (8, 60, 200, 400)  # steps between renewals of the metric
_TOLERANCE = 0.005  # on the gradient, in units of a parameter's error with the users known
_USERS_AT_ONCE = 8192


@serial_blas()
def fit_followers(ties: Ties, *, anchor: str | None = None) -> Scores:
    """Accounts at the mode of their marginal posterior, on a scale where users are N(0, 1)."""
    if ties.candidates.height > MAX_ACCOUNTS:
        raise InputError(
            f"{ties.candidates.height:,} accounts are past the limit of {MAX_ACCOUNTS:,}. Keep "
            "the most followed, and check that id is the account and user is the follower."
        )
    ties = with_enough_ties(connected(with_enough_ties(ties, 1, 1)), 1, 1)
    core, axes = scalable(ties, 1, per_citizen=1, per_candidate=1)
    start = np.zeros(ties.candidates.height)
    start[ties.candidates["id"].is_in(core.candidates["id"].implode())] = axes.columns[:, 0]
    follows = Follows(ties.matrix)
    mode = find_mode(follows, start.clip(-3, 3))
    grid, variance = mode.at.grid, covariance(follows, mode.at)

    slopes = np.arange(len(start), 2 * len(start))
    log_gamma = 2 * len(start)  # its place among the parameters
    # φ = s / 2γ, so by the delta method 4γ²·var φ = var s + s²·var log γ − 2s·cov(s, log γ).
    spread = variance[slopes, slopes] + grid.s * (
        grid.s * variance[log_gamma, log_gamma] - 2 * variance[slopes, log_gamma]
    )
    position, se = grid.s / (2 * grid.gamma), np.sqrt(spread) / (2 * grid.gamma)
    orientation = orient(ties.candidates, position[:, None], anchor)
    figures: dict[str, Floats | Ints | float] = {
        **_with_interval(position * orientation.signs[0], se),
        "popularity": grid.a + grid.gamma * position**2,
        "followers": follows.followers,
        "gamma": grid.gamma,
        "propensity_sd": grid.sigma,
    }
    users = _user_table(ties, follows, grid, orientation.signs[0])
    notes = []
    if not mode.converged:
        notes.append(
            Note("not-converged", CHANGES, "The fit had not converged when it was stopped.")
        )
    return Scores(
        title="Positions from followers",
        table=scores_table(ties.candidates, figures),
        details={"users": users},
        diagnostics={
            "users": ties.citizens.height,
            "follows": int(ties.matrix.nnz),
            "gamma": grid.gamma,
            "gamma_se": grid.gamma * float(np.sqrt(variance[log_gamma, log_gamma])),
            "propensity_sd": grid.sigma,
            "log_likelihood": mode.at.log_likelihood,
            "evaluations": mode.evaluations,
            "converged": mode.converged,
        },
        settings={"method": "followers", "sign": orientation.rule},
        dropped=ties.dropped,
        notes=(*notes, *orientation.notes),
    )


@serial_blas()
def score_users(ties: Ties, accounts: pl.DataFrame) -> Scores:
    """New users' posteriors, given fitted ``accounts``: ``id`` and ``FITTED_COLUMNS``."""
    known = ties.candidates["id"].is_in(accounts["id"].implode())
    if not known.any():
        raise InputError("These users follow none of the fitted accounts. Check the ids.")
    ties = ties.keep_candidates(known.to_numpy(), "is not among the fitted accounts")
    ties = ties.keep_citizens(np.diff(ties.matrix.indptr) > 0, "follows no fitted account")
    place = ties.candidates["id"].cast(pl.Enum(accounts["id"])).to_physical().to_numpy()
    parts = ties.matrix.data, place.astype(np.int32)[ties.matrix.indices], ties.matrix.indptr
    follows = Follows(csr_array(parts, shape=(ties.citizens.height, accounts.height)))
    position, popularity, gamma, sigma = accounts.select(FITTED_COLUMNS).to_numpy().T
    shared = np.log([gamma[0], sigma[0]])
    grid = on_grid(follows, np.r_[popularity - gamma * position**2, 2 * gamma * position, shared])
    unknown = pl.lit(None, pl.String)
    users = _user_table(ties, follows, grid, 1.0)
    return Scores(
        title="Positions of users, against fitted accounts",
        table=users.select(
            pl.col("user").alias("id"),
            unknown.alias("name"),
            unknown.alias("party"),
            pl.exclude("user"),
        ),
        settings={"method": "followers"},
        dropped=ties.dropped,
    )


def _user_table(ties: Ties, follows: Follows, grid: Quadrature, sign: float) -> pl.DataFrame:
    mean, sd, propensity = user_posteriors(follows, grid)
    return ties.citizens.with_columns(
        **_with_interval(sign * mean, sd),
        propensity=propensity,
        follows=np.diff(follows.matrix.indptr),
    )


def _with_interval(score: Floats, se: Floats) -> dict[str, Floats]:
    return {"score": score, "se": se, "lower": score - 1.96 * se, "upper": score + 1.96 * se}


@dataclass(frozen=True)
class FollowerMode:
    at: Evaluation
    evaluations: int
    converged: bool


def find_mode(follows: Follows, start: Floats) -> FollowerMode:
    """Climb by L-BFGS from rough positions ``start`` (accounts,) with a spread of about 1."""
    from scipy.optimize import minimize

    share = follows.followers / (follows.matrix.shape[0] + 1)
    parameters = np.r_[np.log(share / (1 - share)), start, np.log(0.3), np.log(0.7)]
    latest, evaluations = evaluate(follows, parameters), 1

    def loss(step: Floats, origin: Floats, metric: Floats) -> tuple[float, Floats]:
        nonlocal latest, evaluations
        latest, evaluations = evaluate(follows, origin + _times(metric, step)), evaluations + 1
        advance(1)
        return -latest.log_posterior, -_times(metric, latest.gradient)

    with progress("Fitting the follower model") as advance:
        for steps in _ROUNDS:
            values, vectors = np.linalg.eigh(_complete_information(follows, latest))
            metric = vectors / np.sqrt(np.maximum(values, 0.04))[:, None] @ vectors.mT
            options = {"maxiter": steps, "gtol": _TOLERANCE, "ftol": 0, "maxcor": 30}
            zero, known = np.zeros(len(parameters)), (parameters, metric)
            found = minimize(loss, zero, known, "L-BFGS-B", jac=True, options=options)
            parameters = parameters + _times(metric, found.x)
            if converged := bool(np.abs(found.jac).max() <= _TOLERANCE):
                break
    return FollowerMode(evaluate(follows, parameters), evaluations, converged)


def covariance(follows: Follows, at: Evaluation) -> Floats:
    """The inverse of the exact curvature: complete information less that missing (Louis 1982)."""
    grid, theta, matrix = at.grid, follows.theta, follows.matrix
    accounts = len(grid.a)
    slopes = slice(accounts, 2 * accounts)
    # A user's score at a node is (y, θy, 0, 0) less these.
    lean = grid.gamma / grid.sigma * np.outer(theta**2, follows.z)
    shared = np.stack(np.broadcast_arrays(lean, 1 - follows.z**2), axis=-1)

    def features(chance: Floats, common: Floats, position: Floats) -> Floats:
        return np.concatenate([chance, position * chance, common], axis=-1)

    missing = np.zeros((2 * accounts + 2, 2 * accounts + 2))
    for rows in np.array_split(np.arange(len(theta)), 8):
        nodes = features(grid.chance[rows], shared[rows], theta[rows, None, None])
        weighted = (nodes * np.sqrt(at.users[rows])[..., None]).reshape(-1, len(missing))
        missing += weighted.T @ weighted

    def given_theta(level: int) -> Floats:
        z = grid.z_given[level][:, None]
        return features((z @ grid.chance)[:, 0], (z @ shared)[:, 0], theta[:, None])

    spread, crossed = np.empty(matrix.shape[0]), np.zeros((accounts, len(missing)))
    with progress("Finding standard errors", matrix.shape[0]) as advance:
        for level, users, weights in _posteriors(follows, grid):
            centred = theta - (weights @ theta)[:, None]
            spread[users] = (weights * centred**2).sum(axis=1)
            expected = given_theta(level)
            crossed += (matrix[users].T @ (weights * centred)) @ expected
            means = (weights if len(users) < len(theta) else np.linalg.qr(weights, "r")) @ expected
            missing -= means.T @ means
            advance(len(users))
    missing[slopes] -= crossed
    missing[:, slopes] -= crossed.T
    missing[slopes, slopes] += (matrix.T @ matrix.multiply(spread[:, None]).tocsr()).toarray()
    silent = grid.silent @ given_theta(0)  # the likelihood is divided by P(following someone)
    missing += np.outer(silent, silent) * matrix.shape[0] / (1 - grid.silent.sum()) ** 2

    pairs = _pairs(accounts)
    information = -missing
    information[pairs[:, :, None], pairs[:, None]] += _complete_information(follows, at)
    values, vectors = np.linalg.eigh(information)
    return np.asarray(vectors / np.maximum(values, prior(accounts)[1].min()) @ vectors.T)


def user_posteriors(follows: Follows, grid: Quadrature) -> tuple[Floats, Floats, Floats]:
    """Each user's posterior mean and SD of θ, and mean of β."""
    mean, square, propensity = np.empty((3, follows.matrix.shape[0]))
    for level, users, weights in _posteriors(follows, grid):
        mean[users], square[users] = weights @ follows.theta, weights @ follows.theta**2
        propensity[users] = weights @ (grid.z_given[level] @ follows.z) * grid.sigma
    blur = (follows.theta[1] - follows.theta[0]) ** 2 / 12  # nothing is known within a node
    return mean, np.sqrt(np.maximum(square - mean**2, blur)), propensity


def _posteriors(follows: Follows, grid: Quadrature) -> Iterator[tuple[int, Ints, Floats]]:
    """Blocks of users with the same number of follows, and their posteriors of θ."""
    sums, order = row_sums(follows.matrix, grid.s), np.argsort(follows.level, kind="stable")
    for level, group in enumerate(np.split(order, np.cumsum(np.bincount(follows.level))[:-1])):
        for start in range(0, len(group), _USERS_AT_ONCE):
            users = group[start : start + _USERS_AT_ONCE]
            yield level, users, theta_given(follows, grid, level, sums[users])


def _complete_information(follows: Follows, at: Evaluation) -> Floats:
    """(accounts + 1, 2, 2) for each (a, s) and for (log γ, log σ), were the users known."""
    grid, theta, z = at.grid, follows.theta, follows.z
    curve = (at.users[:, None] @ (grid.chance * (1 - grid.chance)))[:, 0]
    blocks = (theta ** np.array([[0], [1], [1], [2]]) @ curve).T
    bend = grid.gamma / grid.sigma * theta[:, None] ** 2
    terms = (bend * (bend + z), -2 * bend * z, -2 * bend * z, 2 * z**2)
    blocks = np.vstack([blocks, [(at.users * term).sum() for term in terms]])
    blocks[:, ::3] += prior(len(grid.a))[1][_pairs(len(grid.a))]
    return blocks.reshape(-1, 2, 2)


def _pairs(accounts: int) -> Ints:
    """(accounts + 1, 2) the places among the parameters of each block's two."""
    return np.vstack([np.arange(2 * accounts).reshape(2, -1).T, 2 * accounts + np.arange(2)])


def _times(blocks: Floats, vector: Floats) -> Floats:
    pairs, out = _pairs(len(blocks) - 1), np.empty(len(vector))
    out[pairs] = np.einsum("jab,jb->ja", blocks, vector[pairs])
    return out
