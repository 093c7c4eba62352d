"""Probit ideal points at the posterior mode."""

import numpy as np

from hustings.errors import InputError, check_range
from hustings.positions.fit import (
    SessionFit,
    cutting_lines,
    measure_fit,
    numbered,
    roll_call_scores,
)
from hustings.positions.orientation import orient
from hustings.positions.probit_mode import probit_mode
from hustings.positions.screening import require_connected, screen
from hustings.tables.rollcalls import RollCalls
from hustings.tables.scores import RollCallScores

MAX_DIMS = 10


def fit_irt(
    votes: RollCalls,
    *,
    dims: int = 1,
    anchor: str | None = None,
    lop: float = 0.0,
    min_votes: int | None = None,
    item_variance: float = 25.0,
) -> RollCallScores:
    """The mode, on its principal axes, with each dimension scaled to mean 0 and SD 1.

    ``se`` is the curvature of a member's posterior with the votes' parameters held fixed.
    """
    check_range("dims", dims, 1, MAX_DIMS)
    check_range("item_variance", item_variance, 0.01, 1e4)
    votes = screen(votes, lop=lop, min_votes=min_votes)
    require_connected([votes])
    if dims > min(votes.members.height - 1, votes.items.height):
        raise InputError(f"Too few members or divided votes for {dims} dimensions. Ask for fewer.")
    mode = probit_mode(votes.votes, dims, item_variance)

    centre = mode.positions.mean(axis=0)
    _, spread, axes = np.linalg.svd(mode.positions - centre, full_matrices=False)
    spread = spread / np.sqrt(votes.members.height - 1)
    if spread[-1] < 1e-3 * spread[0] or spread[0] < 1e-3:
        raise InputError(f"These votes hold fewer than {dims} dimensions. Ask for fewer.")
    orientation = orient(votes.members, (mode.positions - centre) @ axes.T, anchor)
    to_scores = axes.T * orientation.signs / spread
    scores = (mode.positions - centre) @ to_scores
    slopes = mode.items[:, :-1] @ np.linalg.inv(to_scores).T
    intercepts = mode.items[:, -1] + mode.items[:, :-1] @ centre
    variances = np.einsum("ad,iab,bd->id", to_scores, np.linalg.inv(mode.information), to_scores)

    part = SessionFit(
        votes,
        measure_fit(votes.votes, scores @ slopes.T + intercepts, "probit"),
        members=numbered("score", scores) | numbered("se", np.sqrt(variances)),
        items=cutting_lines(slopes, intercepts)
        | numbered("slope", slopes)
        | {"intercept": intercepts},
    )
    unsettled = [] if mode.converged else [f"The fit had not converged after {mode.sweeps} sweeps."]
    return roll_call_scores(
        f"Probit ideal points{f', {votes.label}' * bool(votes.label)}",
        [part],
        diagnostics={
            "log_posterior": mode.log_posterior,
            "sweeps": mode.sweeps,
            "converged": mode.converged,
        },
        settings={
            "method": "irt",
            "dims": dims,
            "lop": lop,
            "min_votes": min_votes,
            "item_variance": item_variance,
            "sign": orientation.rule,
        },
        notes=[*unsettled, *orientation.notes],
    )
