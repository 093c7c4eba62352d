"""W-NOMINATE (Poole and Rosenthal 1997, appendix A), with Lewis and Poole's (2004) bootstrap.

    P(yea) = logistic(U(midpoint − spread) − U(midpoint + spread))
    U(z) = β·exp(−½ Σ wₖ²(xₖ − zₖ)²)

The likelihood has no useful maximum, so the method is the procedure: its start, its bounds and its
three cycles. Dimensions are fitted in turn. A cycle fits every vote, then every member, then β (on
the first dimension) or the weight (on the second).
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hustings.core.tables.rollcalls import RollCalls
from hustings.errors import InputError, check_range
from hustings.numerics.arrays import Bools, Floats, Ints
from hustings.numerics.jobs import run_jobs
from hustings.numerics.optimisers import maximise_each
from hustings.numerics.threads import serial_blas
from hustings.scaling.fit import numbered, roll_call_scores
from hustings.scaling.nominate.agreement import agreement_start
from hustings.scaling.nominate.likelihood import W_NOMINATE, Configuration, Likelihood, utility_gap
from hustings.scaling.nominate.space import Space, check_dims
from hustings.scaling.nominate.starts import best_rotation
from hustings.scaling.oc.cuts import MAX_MEMBERS, best_cuts
from hustings.scaling.orientation import Anchors, orient
from hustings.scaling.scores import RollCallScores
from hustings.scaling.screening import NOMINATE_LOP, require_connected, screen

MIN_TRIALS, MAX_TRIALS = 10, 10_000

# The values of the original program.
_CYCLES = 3
_FIRST_BETA, _FIRST_WEIGHT = 15.0, 0.5
_SAG = 0.1  # an end member farther than this from the next is pinned
_FEWEST_FOR_SAG = 20

# Guards of our own.
_LARGEST_CHANGE = 2.0  # of β or a weight in one cycle, as a factor
_LARGEST_SPREAD = 3.0
_FARTHEST_MEMBER = 10.0  # within a cycle, before the scale is reset
_INSIDE = 0.95  # how far out a midpoint may start


@serial_blas()
def fit_wnominate(
    votes: RollCalls,
    *,
    dims: int = 1,
    anchor: Anchors = None,
    lop: float = NOMINATE_LOP,
    min_votes: int | None = None,
    trials: int = 0,
    seed: int = 0,
) -> RollCallScores:
    """Scores in the unit ball; with ``trials``, their standard errors and 95% intervals."""
    if trials and not MIN_TRIALS <= trials <= MAX_TRIALS:
        raise InputError(f"trials must be 0, or from {MIN_TRIALS} to {MAX_TRIALS:,}; got {trials}.")
    check_range("seed", seed, 0)
    votes = screen(votes, lop=lop, min_votes=min_votes)
    require_connected([votes])
    check_dims(dims, [votes])
    fit = alternate(votes.votes, agreement_start(votes.votes, dims))
    fitted = fit.configuration()
    orientation = orient(votes.members, fit.scores[:, :dims], anchor)
    space = Space(W_NOMINATE, fit.units[:dims] * orientation.signs)
    [part] = space.session_fits([votes], fitted)
    draws = None
    if trials:
        seeds = np.random.SeedSequence(seed).spawn(trials)
        trial = partial(_trial, votes.votes, fitted, fit.scores[:, :dims])
        draws = np.array([run_jobs(trial, seeds, "Bootstrapping")]) * orientation.signs
        errors = _errors(space.scores(fitted.points), draws[0])
        part = replace(part, members={**part.members, **errors})
    result = roll_call_scores(
        votes.titled("W-NOMINATE"),
        [part],
        diagnostics=space.parameters(fit.beta),
        settings={
            "method": "wnominate",
            "dims": dims,
            "trials": trials,
            "lop": lop,
            "min_votes": min_votes,
            "seed": seed,
            "sign": orientation.rule,
        },
        notes=orientation.notes,
        draws=draws,
    )
    return replace(result, unit_circle=True)


def _trial(
    votes: Ints, fitted: Configuration, scores: Floats, seed: np.random.SeedSequence
) -> Floats:
    """Draw every recorded choice anew from the fit, refit, and lay the result over ``scores``."""
    gap = utility_gap(fitted.points, fitted.outcomes, fitted.beta)
    yea = np.random.default_rng(seed).random(votes.shape, np.float32) * (1 + np.exp(-gap)) < 1
    drawn = (2 * yea.astype(np.int8) - 1) * np.abs(votes)
    again = alternate(drawn, scores).scores[:, : scores.shape[1]]
    again, target = again - again.mean(axis=0), scores - scores.mean(axis=0)
    again = again @ best_rotation(again, target)
    stretch = target.std(axis=0) / np.maximum(again.std(axis=0), 1e-12)
    return np.asarray(again * stretch + scores.mean(axis=0))


def _errors(scores: Floats, draws: Floats) -> dict[str, Floats]:
    """The trials' root-mean-square distance from the estimate, so that bias counts."""
    se = np.sqrt(((draws - scores) ** 2).mean(axis=0))
    margin = 1.96 * se[:, 0]
    return numbered("se", se) | {"lower": scores[:, 0] - margin, "upper": scores[:, 0] + margin}


@dataclass(frozen=True)
class Parameters:
    """The parameters, in the published units. A second dimension that is not fitted is zero.

    Attributes:
        scores: (members, 2).
        midpoints: (votes, 2), as are ``spreads``.
        weights: (2,).
    """

    scores: Floats
    midpoints: Floats
    spreads: Floats
    weights: Floats
    beta: float

    @property
    def units(self) -> Floats:
        """What a distance of 1 on each dimension is in the kernels' coordinates."""
        return np.asarray(self.weights * np.sqrt(W_NOMINATE.exponent))

    def configuration(self) -> Configuration:
        """The same in the kernels' coordinates."""
        outcomes = [self.midpoints - self.spreads, self.midpoints + self.spreads]
        scaled = np.hstack([outcome * self.units for outcome in outcomes])
        return Configuration(self.scores * self.units, scaled, self.beta)


def alternate(votes: Ints, start: Floats) -> Parameters:
    """Fit as many dimensions as ``start`` (members, dims) has."""
    likelihood = Likelihood([votes], W_NOMINATE.logistic)
    fit, pinned = _first_estimate(votes, start[:, 0]), np.zeros(len(votes), bool)
    for _ in range(_CYCLES):
        fit = _with_votes(likelihood, fit, 0)
        fit, pinned = _rescaled(_with_members(likelihood, fit, 0, pinned), pinned)
        fit = _with_sharpness(likelihood, fit, 0)
    fit = _with_votes(likelihood, fit, 0)
    if start.shape[1] == 1:
        return fit
    second = 2 * (start[:, 1] - start[:, 1].mean()) / np.ptp(start[:, 1])
    fit = replace(fit, scores=np.column_stack([fit.scores[:, 0], second]))
    for _ in range(_CYCLES):
        fit = _with_votes(likelihood, fit, 1)
        fit = _within_circle(likelihood, _with_members(likelihood, fit, 1, np.zeros_like(pinned)))
        fit = _with_sharpness(likelihood, fit, 1)
    return _with_votes(likelihood, fit, 1)


def _first_estimate(votes: Ints, start: Floats) -> Parameters:
    """Members from −1 to 1, and each midpoint where it makes the fewest errors."""
    scores = np.column_stack([2 * (start - start.min()) / np.ptp(start) - 1, np.zeros(len(start))])
    sample = slice(None, None, math.ceil(len(votes) / MAX_MEMBERS))
    cuts = best_cuts(np.ascontiguousarray(votes[sample]), scores[sample, :1], np.ones((1, 1)))
    yeas_above = cuts.normals[:, 0]
    midpoints, spreads = np.zeros((2, votes.shape[1], 2))
    midpoints[:, 0] = np.clip(cuts.cutpoints * yeas_above, -_INSIDE, _INSIDE)
    spreads[:, 0] = -yeas_above * (1 + np.abs(midpoints[:, 0])) / 2
    return Parameters(scores, midpoints, spreads, np.full(2, _FIRST_WEIGHT), _FIRST_BETA)


def _with_votes(likelihood: Likelihood, fit: Parameters, dim: int) -> Parameters:
    """Each vote's best midpoint and spread on one dimension, with the midpoint in the circle."""
    points, pair = fit.scores * fit.units, [dim, dim + 2]
    to_outcomes = np.array([[1, -1], [1, 1]]) * fit.units[dim]
    held = fit.configuration().outcomes

    def derivatives(both: Floats, rows: Ints) -> tuple[Floats, Floats, Floats]:
        outcomes = held[rows]
        outcomes[:, pair] = both @ to_outcomes.T
        values, gradient, information = likelihood.vote_derivatives(
            points, outcomes, fit.beta, rows
        )
        information = to_outcomes.T @ information[:, pair][:, :, pair] @ to_outcomes
        return values, gradient[:, pair] @ to_outcomes, information

    room = np.sqrt(np.maximum(1 - (fit.midpoints[:, :dim] ** 2).sum(axis=1), 0))
    high = np.column_stack([room, np.full(len(room), _LARGEST_SPREAD)])
    start = np.column_stack([fit.midpoints[:, dim], fit.spreads[:, dim]])
    best = maximise_each(derivatives, start, -high, high)
    if dim == 0:
        # One outcome stays among the members. A midpoint at one end may do better at the other.
        limit = 1 + np.abs(best[:, 0])
        best[:, 1] = np.clip(best[:, 1], -limit, limit)
        ends = np.flatnonzero(np.abs(best[:, 0]) >= 1)
        here, end = np.clip(best[ends], -1, 1), -best[ends, 0]
        low, high = (np.column_stack([end, np.full(len(end), edge)]) for edge in (-1.0, 1.0))
        other = maximise_each(lambda at, rows: derivatives(at, ends[rows]), -here / 2, low, high)
        better = derivatives(other, ends)[0] > derivatives(here, ends)[0]
        best[ends] = np.where(better[:, None], other, here)
    midpoints, spreads = fit.midpoints.copy(), fit.spreads.copy()
    midpoints[:, dim], spreads[:, dim] = best.T
    return replace(fit, midpoints=midpoints, spreads=spreads)


def _with_members(likelihood: Likelihood, fit: Parameters, dim: int, pinned: Bools) -> Parameters:
    """Each member's best place on one dimension, wherever that is."""

    def derivatives(places: Floats, rows: Ints) -> tuple[Floats, Floats, Floats]:
        scores = fit.scores[rows]
        scores[:, dim] = places[:, 0]
        direction = np.tile(np.eye(2)[dim], (len(rows), 1))
        return _along(likelihood, fit, scores, rows, direction)

    start = fit.scores[:, [dim]]
    low, high = (np.where(pinned[:, None], start, side * _FARTHEST_MEMBER) for side in (-1, 1))
    scores = fit.scores.copy()
    scores[:, [dim]] = maximise_each(derivatives, start, low, high)
    return replace(fit, scores=scores)


def _within_circle(likelihood: Likelihood, fit: Parameters) -> Parameters:
    """Put members who have left the unit circle at their best point on it."""
    outside = np.flatnonzero(np.hypot(*fit.scores.T) > 1)

    def derivatives(angles: Floats, rows: Ints) -> tuple[Floats, Floats, Floats]:
        cos, sin = np.cos(angles), np.sin(angles)
        return _along(likelihood, fit, np.hstack([cos, sin]), outside[rows], np.hstack([-sin, cos]))

    start = np.arctan2(fit.scores[outside, 1], fit.scores[outside, 0])[:, None]
    angles = maximise_each(derivatives, start, start - np.pi, start + np.pi)
    scores = fit.scores.copy()
    scores[outside] = np.hstack([np.cos(angles), np.sin(angles)])
    return replace(fit, scores=scores)


def _along(
    likelihood: Likelihood, fit: Parameters, scores: Floats, members: Ints, direction: Floats
) -> tuple[Floats, Floats, Floats]:
    """The ``members``' log-likelihoods at ``scores``, and derivatives in each one's direction."""
    outcomes, direction = fit.configuration().outcomes, direction * fit.units
    found = likelihood.seat_derivatives(scores * fit.units, outcomes, fit.beta, members)
    slope = np.einsum("md,md->m", found.gradient, direction)
    curvature = np.einsum("ma,mab,mb->m", direction, found.information, direction)
    return found.values, slope[:, None], curvature[:, None, None]


def _rescaled(fit: Parameters, pinned: Bools) -> tuple[Parameters, Bools]:
    """Bring the first dimension back to run from −1 to 1. Its weight absorbs the factor.

    A member who always votes with one end has no best place, and would push everyone else to the
    middle: Poole's *sag*. Such members are pinned for good, and the scale ends just inside them.
    """
    x, pinned = fit.scores[:, 0], pinned.copy()
    order = np.argsort(x, kind="stable")
    depth = len(x) // 10 if len(x) >= _FEWEST_FOR_SAG else 0
    inward = np.stack([order[: depth + 1], order[::-1][: depth + 1]])  # the outer tenth at each end
    outer = inward[:, :-1]
    sagging = pinned[outer] | (np.abs(np.diff(x[inward])) > _SAG)
    unbroken = np.logical_and.accumulate(sagging.any(axis=0))  # both ends are examined in step
    pinned[outer[sagging & unbroken]] = True
    inside = (pinned[outer] * np.arange(1, depth + 1)).max(axis=1, initial=0)
    left, right = x[inward[[0, 1], inside]]
    if not right > left:
        return replace(fit, scores=np.clip(fit.scores, -1, 1)), pinned
    centre, half = (left + right) / 2, (right - left) / 2
    scores, midpoints = fit.scores.copy(), fit.midpoints.copy()
    scores[:, 0] = np.where(pinned, np.sign(x), np.clip((x - centre) / half, -1, 1))
    midpoints[:, 0] = (midpoints[:, 0] - centre) / half
    return replace(fit, scores=scores, midpoints=midpoints, weights=fit.weights * [half, 1]), pinned


def _with_sharpness(likelihood: Likelihood, fit: Parameters, dim: int) -> Parameters:
    """The best β while the first dimension is fitted, and after that the second's best weight."""
    from scipy.optimize import minimize_scalar

    def changed(log_factor: float) -> Parameters:
        factor = float(np.exp(log_factor))
        if dim == 0:
            return replace(fit, beta=fit.beta * factor)
        return replace(fit, weights=fit.weights * [1, factor])

    def loss(log_factor: float) -> float:
        at = changed(log_factor).configuration()
        return -float(likelihood.seat_derivatives(at.points, at.outcomes, at.beta).values.sum())

    limit = np.log(_LARGEST_CHANGE)
    return changed(minimize_scalar(loss, bounds=(-limit, limit), options={"xatol": 3e-3}).x)
