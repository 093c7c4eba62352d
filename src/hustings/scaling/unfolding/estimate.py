"""From screened votes to an unfolding result."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from hustings.core.notes import CHANGES, Note
from hustings.core.result import Value, diagnostic
from hustings.core.tables.rollcalls import RollCalls
from hustings.numerics.arrays import Floats
from hustings.numerics.threads import serial_blas
from hustings.scaling.blocks import home_blocks, voting_blocks
from hustings.scaling.chains import Posterior, Sampling, interval_columns
from hustings.scaling.drawn import ranked
from hustings.scaling.fit import SessionFit, numbered, roll_call_scores
from hustings.scaling.irt.scale import ScoreScale
from hustings.scaling.irt.uncertainty import Uncertainty
from hustings.scaling.orientation import Anchors, orient
from hustings.scaling.scores import RollCallScores
from hustings.scaling.screening import require_connected, screen
from hustings.scaling.starts import spectral_start
from hustings.scaling.unfolding.model import measured, rescaling, vote_batches
from hustings.scaling.unfolding.posterior import sample_posterior
from hustings.scaling.unfolding.uncertainty import position_errors
from hustings.scaling.unfolding.variational import UnfoldingFit, variational_fit


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class UnfoldingScores(RollCallScores):
    """Positions from votes on which both ends may oppose the middle.

    ``items`` has each vote's curve, P(yea) = Φ(slope · score + curvature · score² + intercept).
    ``cutpoint`` and ``cutpoint2`` are where it passes one half within the members' range. If it
    does so twice, ``ends`` says how both ends are predicted to vote: ``yea`` or ``nay``.
    """

    converged: bool = diagnostic()


@dataclass(frozen=True)
class _Estimate:
    """On a scale of mean 0 and SD 1. ``members`` holds the columns of the main table."""

    members: dict[str, Floats]
    items: Floats
    converged: bool
    diagnostics: dict[str, Value]
    notes: list[Note]
    draws: Floats | None = None


@serial_blas()
def fit_unfolding(
    votes: RollCalls,
    *,
    anchor: Anchors = None,
    lop: float = 0.0,
    min_votes: int | None = None,
    sampling: Sampling | None = None,
) -> UnfoldingScores:
    """One position for each member, with its standard error and perhaps draws."""
    votes = screen(votes, lop=lop, min_votes=min_votes)
    require_connected([votes])
    blocks, batches = voting_blocks(votes.votes), vote_batches(votes.votes)
    fit, sweeps = variational_fit(votes.votes, spectral_start(votes.votes, 1, blocks)[:, 0])
    errors = position_errors(batches, fit, home_blocks(votes.votes, blocks))
    orientation = orient(votes.members, fit.positions.mean, anchor)
    sign = float(orientation.signs[0])
    settings: dict[str, Value] = {"method": "unfolding", "lop": lop, "min_votes": min_votes}
    if sampling is None:
        estimate = _from_fit(fit, errors, sign, sweeps)
    else:
        estimate = _from_draws(sample_posterior(votes.votes, batches, fit, errors, sampling), sign)
        settings |= {"chains": sampling.chains, "seed": sampling.seed}

    scores, items = estimate.members["score"], estimate.items
    counts = measured(votes.votes, scores, items)
    result = roll_call_scores(
        votes.titled("Unfolding"),
        [SessionFit(votes, counts, estimate.members, _curves(items, scores))],
        diagnostics=estimate.diagnostics,
        settings=settings | {"sign": orientation.rule},
        notes=[*estimate.notes, *orientation.notes],
        draws=estimate.draws,
        monotone=False,
    )
    unfolded = UnfoldingScores(**vars(result), converged=estimate.converged)
    return unfolded if sampling is None else ranked(unfolded)


def _from_fit(fit: UnfoldingFit, errors: Uncertainty, sign: float, sweeps: int) -> _Estimate:
    positions = fit.positions
    spread = positions.covariance.mean(axis=0)
    scale = ScoreScale.standard(positions.mean, spread, fit.items.mean[:, :1])
    scale = scale.signed(sign * np.sign(scale.to_scores[0]))
    scores = ((positions.mean - scale.centre) @ scale.to_scores)[:, 0]
    se = errors.standard_errors(positions.mean, scale.to_scores, scale.held)[:, 0]
    items = fit.items.mean @ rescaling(scale.centre.item(), 1 / scale.to_scores.item())
    unsettled = "The fit had not converged after {sweeps} sweeps."
    notes = [] if fit.settled else [Note("not-converged", CHANGES, unsettled, sweeps=sweeps)]
    return _Estimate({"score": scores, "se": se}, items, fit.settled, {"sweeps": sweeps}, notes)


def _from_draws(posterior: Posterior, sign: float) -> _Estimate:
    draws, verdict = posterior.draws * sign, posterior.convergence
    pooled = draws.reshape(-1, *draws.shape[2:])
    return _Estimate(
        interval_columns(pooled) | numbered("rhat", verdict.rhat) | numbered("ess", verdict.ess),
        posterior.items @ rescaling(0, sign),
        posterior.converged,
        {"draws": len(pooled), **verdict.figures(), "acceptance": posterior.acceptance},
        [] if posterior.converged else [posterior.shortfall()],
        draws,
    )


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
