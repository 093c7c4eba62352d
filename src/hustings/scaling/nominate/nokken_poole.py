"""Nokken and Poole's (2004) scores: each session apart, against a career fit's frozen votes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hustings.core.tables.rollcalls import RollCalls
from hustings.errors import InputError, some
from hustings.numerics.arrays import Floats
from hustings.numerics.threads import serial_blas
from hustings.scaling.fit import numbered, roll_call_scores
from hustings.scaling.nominate.dwnominate import common_space, compared, title
from hustings.scaling.nominate.likelihood import DW_NOMINATE, Configuration, Likelihood
from hustings.scaling.nominate.posterior import MIDPOINT_SD, spread_prior_sd
from hustings.scaling.nominate.space import Space, check_dims
from hustings.scaling.orientation import Anchors
from hustings.scaling.scores import RollCallScores
from hustings.scaling.screening import NOMINATE_LOP, screen_each

# These reproduce the probabilities in Voteview's published votes files.
VOTEVIEW_BETA = 7.7793
VOTEVIEW_WEIGHTS = np.array([1.0, 0.4158])

_MAX_STEPS = 100
_SETTLED = 1e-4  # in scores


@serial_blas()
def fit_nokken_poole(
    sessions: Sequence[RollCalls],
    *,
    dims: int | None = None,
    anchor: Anchors = None,
    lop: float = NOMINATE_LOP,
    min_votes: int | None = None,
    career_points: pl.DataFrame | None = None,
    voteview: pl.DataFrame | None = None,
) -> RollCallScores:
    """One row per member and session, with the ``career`` point that it started from.

    ``career_points`` has ``id, score`` and perhaps ``score2``, and sets the scale, the sign and
    the default ``dims``. Without it, DW-NOMINATE with one point per career is fitted first,
    in Voteview's units if the rows of its member files are given as ``voteview``.
    """
    if career_points is None:
        dims = 1 if dims is None else dims
        sessions = screen_each(sessions, lop=lop, min_votes=min_votes)
        fit = common_space(sessions, dims, False, None, anchor, voteview)
        likelihood, space, sign = fit.likelihood, fit.space, fit.sign
        frozen: Configuration = fit.mode
        diagnostics, notes, published = fit.diagnostics, fit.notes, fit.published
    else:
        dims = career_points.width - 1 if dims is None else dims
        sessions = _with_points(sessions, career_points, dims, anchor)
        sessions = screen_each(sessions, lop=lop, min_votes=min_votes)
        likelihood = Likelihood([part.votes for part in sessions], DW_NOMINATE.logistic)
        space, sign = Space(DW_NOMINATE, VOTEVIEW_WEIGHTS[:dims]), "as in the career points"
        frozen = _around_points(sessions, likelihood, space, career_points)
        diagnostics, notes, published = space.parameters(frozen.beta), [], None
    freed = replace(frozen, points=_each_seat(likelihood, frozen, space.units))
    parts = []
    for part, seats in zip(space.session_fits(sessions, freed), likelihood.seats, strict=True):
        career = numbered("career", space.scores(frozen.points[seats]))
        parts.append(replace(part, members={**part.members, **career}))
    result = roll_call_scores(
        title("Nokken-Poole", sessions),
        parts,
        diagnostics=diagnostics,
        settings={
            "method": "nokken-poole",
            "dims": dims,
            "career_points": "fitted" if career_points is None else "given",
            "lop": lop,
            "min_votes": min_votes,
            "sign": sign,
        },
        notes=notes,
    )
    result = replace(result, unit_circle=True)
    return result if published is None else compared(result, published, "nokken_poole_dim1")


def _with_points(
    sessions: Sequence[RollCalls], points: pl.DataFrame, dims: int, anchor: Anchors
) -> list[RollCalls]:
    """Check the career points against the options, and leave out members who have none."""
    check_dims(dims, sessions)
    if anchor is not None:
        raise InputError("Given career points set the sign. Leave the anchor out.")
    if dims >= points.width:
        raise InputError("Two dimensions need a score2 column in the career points.")
    known = [part.members["id"].is_in(points["id"].implode()).to_numpy() for part in sessions]
    if not any(has.any() for has in known):
        raise InputError(
            f"No id in the career points ({some(points['id'], 3)}) matches the votes' "
            f"({some(sessions[0].members['id'], 3)}). Use the same ids in both."
        )
    reason = "has no career point"
    return [part.keep_members(has, reason) for part, has in zip(sessions, known, strict=True)]


def _around_points(
    sessions: Sequence[RollCalls], likelihood: Likelihood, space: Space, given: pl.DataFrame
) -> Configuration:
    """Fit the votes to the given points."""
    seats = pl.concat([part.members.select("id") for part in sessions])
    scores = seats.join(given, on="id", maintain_order="left").drop("id").to_numpy()
    points, dims = np.zeros((len(scores), 2)), len(space.units)
    points[:, :dims] = scores[:, :dims] * space.units
    if np.ptp(points[:, 0]) == 0:
        raise InputError("The career points are all alike. Give each member their own.")
    priors = MIDPOINT_SD, spread_prior_sd(VOTEVIEW_BETA)
    start = likelihood.first_outcomes(points)
    outcomes, _ = likelihood.fit_outcomes(points, start, VOTEVIEW_BETA, *priors)
    return Configuration(points, outcomes, VOTEVIEW_BETA)


def _each_seat(likelihood: Likelihood, frozen: Configuration, units: Floats) -> Floats:
    """Each seat's most likely point in the unit ball, by Fisher scoring with step halving."""
    units = np.append(units, 1.0)[:2]
    scores = frozen.points / units
    scores /= np.maximum(np.hypot(*scores.T), 1)[:, None]
    here = likelihood.seat_derivatives(scores * units, frozen.outcomes, frozen.beta)
    share = np.ones(len(scores))
    for _ in range(_MAX_STEPS):
        information = here.information * np.outer(units, units) + np.eye(2)
        step = _within_ball(scores, here.gradient * units, information) - scores
        step *= share[:, None]
        if np.abs(step).max() < _SETTLED:
            break
        there = likelihood.seat_derivatives((scores + step) * units, frozen.outcomes, frozen.beta)
        better = there.values > here.values
        scores[better] += step[better]
        here.values[better] = there.values[better]
        here.gradient[better] = there.gradient[better]
        here.information[better] = there.information[better]
        share = np.where(better, np.minimum(1.5 * share, 1), share / 4)
    return scores * units


def _within_ball(scores: Floats, gradient: Floats, information: Floats) -> Floats:
    """The maximum of each quadratic in the unit ball (Moré and Sorensen's secular equation)."""
    values, vectors = np.linalg.eigh(information)
    target = np.einsum(
        "sab,sa->sb", vectors, gradient + np.einsum("sab,sb->sa", information, scores)
    )
    for _ in range(6):
        best = target / values
        length = np.maximum(np.hypot(*best.T), 1)
        slope = np.maximum((best**2 / values).sum(axis=1), 1e-300)
        values = values + ((length - 1) * length**2 / slope)[:, None]
    return np.asarray(np.einsum("sab,sb->sa", vectors, best / length[:, None]))
