"""DW-NOMINATE's posterior mode of careers and β, with every vote's outcomes profiled out.

The priors hold in place what the likelihood alone would let run away. Each takes points in radii
of the ball, and returns a log density and its gradient. A likelihood's gradient grows with the
number of choices, n, so most of theirs grow with it too.

No published program has these priors. Their sizes were chosen by trial, for agreement with
published scores on Senates 80-110, New Hampshire's Senate and Congresses 103-117.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.tables.rollcalls import RollCalls
from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.least_squares import group_sums
from hustings.numerics.optimisers import Precondition, ascend
from hustings.progress import progress
from hustings.scaling.nominate.likelihood import Configuration, Likelihood
from hustings.scaling.sessions import SeatIndex

_SESSIONS_FOR_A_TREND = 5  # as in Poole's program

_START_SIZES = np.array([0.6, 0.25])  # standard deviations, in radii
_LONGEST_STEP = 0.5

RADIUS = 0.65  # of the ball, in the kernels' coordinates
BETA = 8.0  # the centre of β's prior: Voteview's 7.78, rounded
BETA_PRECISION = 10.0  # of log β, for each vote: left free, β grows without end
MIDPOINT_SD = 3 * RADIUS
CAREER_SD = np.array([1.0, 0.2])  # of a career's middle, and of its trend
_STEEPNESS_SD = 20.0
_LEAST_SD = 0.55  # of the first dimension
_WALL_STIFFNESS, _FLOOR_STIFFNESS, _TETHER_STIFFNESS = 4.0, 4.0, 1.0
_COLLECTIVE_PRECISION = 120.0


@dataclass(frozen=True)
class Careers:
    """A seat's point is ``terms[seat] @ coefficients[member[seat]]``.

    Coefficients are (members, terms, 2): the career's middle, then its trend if careers have one.

    Attributes:
        member: (seats,), counting from 0 through the sorted ids.
        terms: (seats, terms): 1, then time from −1 to 1 over the member's own service.
        pace: (seats,): how far that time moves in one session; 0 without a trend.
    """

    member: Ints
    terms: Floats
    pace: Floats

    @classmethod
    def constant(cls, member: Ints) -> Careers:
        """One point for each member."""
        return cls(member, np.ones((len(member), 1)), np.zeros(len(member)))

    @classmethod
    def of(cls, sessions: Sequence[RollCalls], linear: bool) -> Careers:
        """A trend needs five sessions, or all of them if there are fewer."""
        index = SeatIndex.of(sessions)
        member, times = index.member, index.time
        if not linear or len(set(times)) == 1:
            return cls.constant(member)
        seats = pl.DataFrame({"id": member, "time": times})
        time = pl.col("time")
        long = time.n_unique() >= min(_SESSIONS_FOR_A_TREND, len(set(times)))
        pace = pl.when(long).then(2 / (time.max() - time.min())).otherwise(0.0).over("id")
        seats = seats.with_columns(pace=pace, middle=((time.min() + time.max()) / 2).over("id"))
        along = ((seats["time"] - seats["middle"]) * seats["pace"]).to_numpy()
        terms = np.column_stack([np.ones(len(member)), along])
        return cls(member, terms, seats["pace"].to_numpy() * index.step)

    def points(self, coefficients: Floats) -> Floats:
        """(seats, 2)."""
        return np.asarray(np.einsum("st,std->sd", self.terms, coefficients[self.member]))

    def total(self, values: Floats) -> Floats:
        """Sum (seats, ...) into (members, ...)."""
        return group_sums(self.member, values)


@dataclass(frozen=True)
class NominateMode(Configuration):
    """The configuration that a search ended at."""

    steps: int
    converged: bool


@dataclass(frozen=True)
class _Place(Configuration):
    at: Floats  # the careers' coefficients in radii, then the log of β over its prior centre
    value: float
    gradient: Floats
    information: Floats


def find_mode(likelihood: Likelihood, careers: Careers, start: Floats, dims: int) -> NominateMode:
    """Climb from ``start`` (members, 2), each column in any units.

    Dimensions are fitted in turn: the second with the first held near its place. Fitted freely
    together, they bend a polarized chamber into a horseshoe, whose first dimension no longer
    tells a party's moderates from its extremists.
    """
    start = (start - start.mean(axis=0)) / np.maximum(start.std(axis=0), 1e-12) * _START_SIZES
    at = np.zeros(len(start) * careers.terms.shape[1] * 2 + 1)
    first, steps, converged = None, 0, True
    for dim in range(dims):
        at[:-1].reshape(len(start), -1, 2)[:, 0, dim] = start[:, dim]
        posterior = _Posterior(likelihood, careers, first)
        with progress("Fitting NOMINATE"):
            here = posterior.evaluate(at, None)
            place, taken, settled = ascend(
                here, posterior.evaluate, posterior.preconditioner, _LONGEST_STEP
            )
        at, first = place.at, place.points[:, 0] / RADIUS
        steps, converged = steps + taken, converged and settled
    return NominateMode(place.points, place.outcomes, place.beta, steps, converged)


@dataclass(frozen=True)
class _Posterior:
    likelihood: Likelihood
    careers: Careers
    first: Floats | None

    def evaluate(self, at: Floats, near: _Place | None) -> _Place:
        likelihood, careers = self.likelihood, self.careers
        terms = careers.terms.shape[1]
        coefficients, log_beta = at[:-1].reshape(-1, terms, 2), at[-1]
        beta = BETA * float(np.exp(log_beta))
        in_radii = careers.points(coefficients)
        points, spread_sd = in_radii * RADIUS, spread_prior_sd(beta)
        start = near.outcomes if near else likelihood.first_outcomes(points)
        outcomes, value = likelihood.fit_outcomes(points, start, beta, MIDPOINT_SD, spread_sd)
        seats = likelihood.seat_derivatives(points, outcomes, beta)

        by_seat, information = seats.gradient * RADIUS, seats.information * RADIUS**2
        restraints = [wall(in_radii, likelihood.choices)]
        if self.first is not None:
            restraints += [tether(in_radii, self.first, likelihood.choices)]
        for height, slope, curve in restraints:
            value, by_seat, information = value + height, by_seat + slope, information + curve
        height, slope = floor(in_radii, likelihood.choices)
        value, by_seat = value + height, by_seat + slope

        shrinkage = coefficients / CAREER_SD[:terms, None] ** 2
        value -= float((shrinkage * coefficients).sum()) / 2
        gradient = careers.total(careers.terms[:, :, None] * by_seat[:, None, :]) - shrinkage
        if terms > 1:
            height, slope = collective_movement(
                coefficients, careers, likelihood.seats, likelihood.choices
            )
            value, gradient = value + height, gradient + slope

        beta_penalty = BETA_PRECISION * len(outcomes) * log_beta
        spreads = ((outcomes[:, 2:] - outcomes[:, :2]) ** 2).sum() / (2 * spread_sd) ** 2
        gradient = np.append(gradient, seats.beta_slope - spreads - beta_penalty)
        value -= beta_penalty * log_beta / 2
        return _Place(points, outcomes, beta, at, value, gradient, information)

    def preconditioner(self, place: _Place) -> Precondition:
        """The inverse of each career's own information."""
        terms = self.careers.terms
        size = 2 * terms.shape[1]
        products = terms[:, :, None, None, None] * terms[:, None, None, :, None]
        blocks = self.careers.total(products * place.information[:, None, :, None, :])
        prior = np.diag(CAREER_SD.repeat(2)[:size] ** -2)
        inverse = np.linalg.inv(blocks.reshape(-1, size, size) + prior)
        beta_information = (BETA_PRECISION + 1) * len(place.outcomes)

        def precondition(gradient: Floats) -> Floats:
            steps = np.einsum("mab,mb->ma", inverse, gradient[:-1].reshape(-1, size))
            return np.append(steps, gradient[-1] / beta_information)

        return precondition


def spread_prior_sd(beta: float) -> float:
    """The prior SD of a vote's spread, which keeps a perfect split finite.

    It is set through 4·β·spread·radius: about how far the vote's utility gap would move from the
    centre of the ball to its edge.
    """
    return _STEEPNESS_SD / (4 * beta * RADIUS)


def wall(points: Floats, choices: Ints) -> tuple[float, Floats, Floats]:
    """−Σ stiffness·n·(|x| − 1)³/3 outside the ball. Also returns (seats, 2, 2) of information."""
    distance = np.maximum(np.hypot(*points.T), 1.0)
    outward, past = points / distance[:, None], distance - 1
    stiffness = _WALL_STIFFNESS * choices * past
    information = 2 * stiffness[:, None, None] * outward[:, :, None] * outward[:, None, :]
    return -float(stiffness @ past**2) / 3, -(stiffness * past)[:, None] * outward, information


def floor(points: Floats, choices: Ints) -> tuple[float, Floats]:
    """Against the members huddling so close together that utility is all but quadratic.

    It is −stiffness·Σn·(least SD − SD)³/3, while the first dimension's SD is too small.
    """
    centred = (points - choices @ points / choices.sum()) * [1, 0]
    size = float(np.sqrt(choices @ (centred**2).sum(axis=1) / choices.sum())) + 1e-12
    short = max(_LEAST_SD - size, 0.0)
    gradient = _FLOOR_STIFFNESS * short**2 / size * choices[:, None] * centred
    return -_FLOOR_STIFFNESS * float(choices.sum()) * short**3 / 3, gradient


def tether(points: Floats, first: Floats, choices: Ints) -> tuple[float, Floats, Floats]:
    """−Σ stiffness·n·(x₁ − first)²/2. Returns as :func:`wall` does."""
    gap, stiffness = points[:, 0] - first, _TETHER_STIFFNESS * choices
    gradient, information = np.zeros_like(points), np.zeros((len(points), 2, 2))
    gradient[:, 0], information[:, 0, 0] = -stiffness * gap, stiffness
    return -float(stiffness @ gap**2) / 2, gradient, information


def collective_movement(
    coefficients: Floats, careers: Careers, sessions: Sequence[slice], choices: Ints
) -> tuple[float, Floats]:
    """Against a whole session's members drifting, stretching or turning together.

    Votes can hardly tell that from a change of agenda, and over many sessions the small errors
    add up. With m each session's mean of velocity × (1, position), it is −precision·Σn·|m|²/2.
    """
    firsts = np.array([seats.start for seats in sessions])
    sizes = np.diff(firsts, append=len(choices))
    own = coefficients[careers.member]
    basis = np.column_stack([np.ones(len(own)), own[:, 0]])
    velocity = own[:, 1] * careers.pace[:, None]
    means = np.add.reduceat(basis[:, :, None] * velocity[:, None, :], firsts) / sizes[:, None, None]
    weighted = _COLLECTIVE_PRECISION * np.add.reduceat(choices, firsts)[:, None, None] * means
    each = np.repeat(weighted / sizes[:, None, None], sizes, axis=0)
    on_middle = np.einsum("sbd,sd->sb", each[:, 1:], velocity)
    on_trend = np.einsum("sbd,sb->sd", each, basis) * careers.pace[:, None]
    return -float((weighted * means).sum()) / 2, -careers.total(
        np.stack([on_middle, on_trend], axis=1)
    )
