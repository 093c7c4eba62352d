"""From screened votes to an unfolding result."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from hustings.core.notes import CHANGES, Note
from hustings.core.result import diagnostic
from hustings.core.tables.rollcalls import RollCalls
from hustings.numerics.arrays import Floats
from hustings.numerics.threads import serial_blas
from hustings.scaling.blocks import home_blocks, voting_blocks
from hustings.scaling.fit import SessionFit, roll_call_scores
from hustings.scaling.irt.scale import ScoreScale
from hustings.scaling.orientation import Anchors, orient
from hustings.scaling.scores import RollCallScores
from hustings.scaling.screening import require_connected, screen
from hustings.scaling.starts import spectral_start
from hustings.scaling.unfolding.model import measured, rescaling, vote_batches
from hustings.scaling.unfolding.uncertainty import position_errors
from hustings.scaling.unfolding.variational import variational_fit


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class UnfoldingScores(RollCallScores):
    """Positions from votes on which both ends may oppose the middle.

    ``items`` has each vote's curve, P(yea) = Φ(slope · score + curvature · score² + intercept).
    ``cutpoint`` and ``cutpoint2`` are where it passes one half within the members' range. If it
    does so twice, ``ends`` says how both ends are predicted to vote: ``yea`` or ``nay``.
    """

    converged: bool = diagnostic()


@serial_blas()
def fit_unfolding(
    votes: RollCalls, *, anchor: Anchors = None, lop: float = 0.0, min_votes: int | None = None
) -> UnfoldingScores:
    """One position for each member, with its standard error."""
    votes = screen(votes, lop=lop, min_votes=min_votes)
    require_connected([votes])
    blocks, batches = voting_blocks(votes.votes), vote_batches(votes.votes)
    fit, sweeps = variational_fit(votes.votes, spectral_start(votes.votes, 1, blocks)[:, 0])
    errors = position_errors(batches, fit, home_blocks(votes.votes, blocks))

    positions = fit.positions
    spread = positions.covariance.mean(axis=0)
    scale = ScoreScale.standard(positions.mean, spread, fit.items.mean[:, :1])
    orientation = orient(votes.members, positions.mean @ scale.to_scores, anchor)
    scale = scale.signed(orientation.signs)
    scores = ((positions.mean - scale.centre) @ scale.to_scores)[:, 0]
    se = errors.standard_errors(positions.mean, scale.to_scores, scale.held)[:, 0]
    items = fit.items.mean @ rescaling(scale.centre.item(), 1 / scale.to_scores.item())

    notes = list(orientation.notes)
    if not fit.settled:
        unsettled = "The fit had not converged after {sweeps} sweeps."
        notes.append(Note("not-converged", CHANGES, unsettled, sweeps=sweeps))
    counts = measured(votes.votes, scores, items)
    result = roll_call_scores(
        votes.titled("Unfolding"),
        [SessionFit(votes, counts, {"score": scores, "se": se}, _curves(items, scores))],
        diagnostics={"sweeps": sweeps},
        settings={
            "method": "unfolding",
            "lop": lop,
            "min_votes": min_votes,
            "sign": orientation.rule,
        },
        notes=notes,
        monotone=False,
    )
    return UnfoldingScores(**vars(result), converged=fit.settled)


def _curves(items: Floats, scores: Floats) -> dict[str, Any]:
    """The columns that :class:`UnfoldingScores` describes."""
    slope, curvature, intercept = items.T
    with np.errstate(invalid="ignore", divide="ignore"):
        # This form of the roots stays exact as the curvature goes to zero.
        half = -(slope + np.copysign(np.sqrt(slope**2 - 4 * curvature * intercept), slope)) / 2
        roots = np.array([intercept / half, half / curvature])
    first, second = np.sort(
        np.where((roots > scores.min()) & (roots < scores.max()), roots, np.nan), axis=0
    )
    ends = pl.Series(np.where(curvature > 0, "yea", "nay"))
    return {
        "cutpoint": pl.Series(first, nan_to_null=True),
        "cutpoint2": pl.Series(second, nan_to_null=True),
        "ends": ends.scatter(np.flatnonzero(np.isnan(second)), None),
        "slope": slope,
        "curvature": curvature,
        "intercept": intercept,
    }
