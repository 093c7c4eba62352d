"""Probit ideal points from votes or answers, at the mode or from the whole posterior."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from hustings.core.notes import CHANGES, Note
from hustings.core.result import Value, diagnostic, setting
from hustings.errors import InputError
from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.threads import serial_blas
from hustings.scaling.chains import Posterior, Sampling, interval_columns
from hustings.scaling.drawn import ranked
from hustings.scaling.fit import (
    SessionFit,
    cutting_lines,
    measure_linear_fit,
    numbered,
    roll_call_scores,
)
from hustings.scaling.irt.assumptions import Assumptions
from hustings.scaling.irt.dynamic import seat_index, unstacked
from hustings.scaling.irt.model import ItemResponseModel
from hustings.scaling.irt.point import PointEstimate, point_estimate
from hustings.scaling.irt.posterior import sample_posterior
from hustings.scaling.irt.responses import Responses
from hustings.scaling.irt.scale import mapped_items
from hustings.scaling.orientation import Anchors, Orientation, orient
from hustings.scaling.scores import RollCallScores

_PLAIN = Assumptions()
_FAINT = 0.6  # scores with a smaller SD hold about a third of their dimension's variance, or less


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class IrtScores(RollCallScores):
    """Probit ideal points.

    Attributes:
        step_variance: Of a moving position from one session to the next, in the scores' units.
    """

    converged: bool = diagnostic()
    step_variance: float | None = diagnostic(optional=True)

    def headline(self) -> list[str]:
        if self.step_variance is None:
            return super().headline()
        sessions, step = self.table["session"].n_unique(), self.step_variance**0.5
        return [
            *super().headline(),
            f"{sessions:,} sessions; a step between two has SD {step:.3f}.",
        ]

    def _careers_chart(self, time: str, named: list[str]) -> Any:
        from hustings.scaling.charts import careers_with_intervals

        return careers_with_intervals(self.table, time, self.title, named)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PosteriorScores(IrtScores):
    """Posterior means. ``table`` adds intervals, ranks, ``p_median``, ``rhat`` and ``ess``.

    Attributes:
        item_draws: (chains, draws, rows of ``items``, slopes then intercepts), if not too many.
    """

    item_draws: Floats | None
    draw_count: int = diagnostic(name="draws")
    max_rhat: float = diagnostic()
    min_ess: float = diagnostic()
    chains: int = setting()

    def remarks(self) -> list[str]:
        state = "converged" if self.converged else "NOT converged"
        return [
            *super().remarks(),
            f"{self.draw_count:,} draws in {self.chains} chains, {state}: R-hat at most "
            f"{self.max_rhat:.3f}, effective sample size at least {self.min_ess:,.0f}.",
        ]

    def _drawn(self) -> dict[str, Any]:
        import xarray as xr

        drawn = super()._drawn()
        if self.item_draws is None:
            return drawn
        score = drawn["score"]
        slopes, intercepts = np.split(self.item_draws, [score.sizes["dimension"]], axis=-1)
        axes = {
            "chain": score["chain"],
            "draw": score["draw"],
            "item": self._labels(self.items, "item"),
        }
        drawn["slope"] = xr.DataArray(slopes, coords=axes | {"dimension": score["dimension"]})
        if intercepts.shape[-1] == 1:
            return drawn | {"intercept": xr.DataArray(intercepts[..., 0], coords=axes)}
        axes["threshold"] = range(1, intercepts.shape[-1] + 1)
        return drawn | {"intercept": xr.DataArray(intercepts, coords=axes)}


@dataclass(frozen=True)
class _Estimate:
    """Signed and on the scores' scale. ``members`` holds the columns of the main table."""

    orientation: Orientation
    scores: Floats
    items: Floats
    members: dict[str, Any]
    diagnostics: dict[str, Value]
    notes: list[Note]
    item_errors: dict[str, Floats] = field(default_factory=dict)


@serial_blas()
def fit_irt(
    responses: Responses,
    *,
    dims: int = 1,
    anchor: Anchors = None,
    dynamic: bool = False,
    assumed: Assumptions = _PLAIN,
    sampling: Sampling | None = None,
    point: PointEstimate | None = None,
) -> IrtScores:
    """Ideal points. If ``dynamic``, there is a row for each seat, as ``by_seat`` makes them.

    ``point`` is the point estimate, if the caller has already made it.
    """
    kept = responses.votes
    people = kept.members.with_columns(id="member") if dynamic else kept.members
    point = point or point_estimate(responses, seat_index(kept) if dynamic else None, dims, assumed)
    estimate = _at_mode(people, point, anchor)  # a bad anchor fails before any sampling
    settings: dict[str, Value] = {
        "method": "irt",
        "estimate": "marginal mode" if point.log_posterior is None else "joint mode",
        "dims": dims,
        "lop": responses.lop,
        "min_votes": responses.min_votes,
        "dynamic": dynamic,
        "priors": "learned" if point.plan.learned else "fixed",
        "item_variance": point.plan.item_variance,
    }
    posterior = None
    if sampling is not None:
        posterior = sample_posterior(ItemResponseModel(responses.levels, dims), point, sampling)
        estimate = _from_draws(people, point, posterior, anchor)
        settings |= {"estimate": "posterior mean", "seed": sampling.seed}

    slopes = estimate.items[:, :dims]
    intercepts = estimate.items[np.arange(len(slopes)), dims + responses.cuts]
    part = SessionFit(
        kept,
        measure_linear_fit(kept.votes, estimate.scores, slopes, intercepts),
        members=estimate.members,
        items=cutting_lines(slopes, intercepts)
        | numbered("slope", slopes)
        | {"intercept": intercepts}
        | estimate.item_errors,
    )
    kind = "Probit" if responses.ordered is None else "Questionnaire"
    notes = [*estimate.notes, *_faint_dimensions(point), *responses.notes]
    result = roll_call_scores(
        kept.titled("Dynamic ideal points" if dynamic else f"{kind} ideal points"),
        [part],
        diagnostics=estimate.diagnostics,
        settings=settings | {"sign": estimate.orientation.rule},
        notes=[*notes, *estimate.orientation.notes],
        details=_thresholds(responses, estimate.items[:, dims:]),
    )
    if dynamic:
        leading = ("id", "name", "party", "session")
        table = result.table.with_columns(id="member").drop("member")
        table = table.select(*leading, pl.exclude(leading))
        result = replace(result, table=table, sessions=unstacked(kept))
    shared: dict[str, Any] = vars(result) | {"step_variance": _step_variance(point)}
    if posterior is None:
        return IrtScores(**shared, converged=point.fit.converged)
    return ranked(_with_draws(shared, posterior, responses))


def _oriented(
    people: pl.DataFrame, point: PointEstimate, scores: Floats, anchor: Anchors
) -> Orientation:
    if not point.signed:
        return orient(people, scores, anchor)
    if anchor:
        raise InputError("The positions that you gave already set the sign. Leave out the anchor.")
    return Orientation(np.ones(scores.shape[1]), "as in the given positions", ())


def _at_mode(people: pl.DataFrame, point: PointEstimate, anchor: Anchors) -> _Estimate:
    orientation = _oriented(people, point, point.scores(), anchor)
    point = replace(point, scale=point.scale.signed(orientation.signs))
    diagnostics: dict[str, Value] = {"sweeps": point.fit.sweeps}
    if point.log_posterior is not None:
        diagnostics["log_posterior"] = point.log_posterior
    notes = []
    if not point.fit.converged:
        unsettled = "The fit had not converged after {sweeps} sweeps."
        notes.append(Note("not-converged", CHANGES, unsettled, sweeps=point.fit.sweeps))
    return _Estimate(
        orientation,
        point.scores(),
        mapped_items(point.items, point.scale.centre, point.scale.to_scores),
        numbered("score", point.scores()) | numbered("se", point.standard_errors()),
        diagnostics,
        notes,
    )


def _from_draws(
    people: pl.DataFrame,
    point: PointEstimate,
    posterior: Posterior,
    anchor: Anchors,
) -> _Estimate:
    """Signs the posterior's draws in place."""
    draws, verdict = posterior.draws, posterior.convergence
    scores = draws.mean(axis=(0, 1), dtype=np.float64)
    orientation, dims = _oriented(people, point, scores, anchor), scores.shape[1]
    draws *= orientation.signs
    if posterior.item_draws is not None:
        posterior.item_draws[..., :dims] *= orientation.signs
    pooled = draws.reshape(-1, *scores.shape)
    return _Estimate(
        orientation,
        scores * orientation.signs,
        mapped_items(posterior.items, np.zeros(dims), np.diag(orientation.signs)),
        interval_columns(pooled) | numbered("rhat", verdict.rhat) | numbered("ess", verdict.ess),
        {**verdict.figures(), "acceptance": posterior.acceptance},
        [] if posterior.converged else [posterior.shortfall()],
        numbered("slope_se", posterior.item_sd[:, :dims]),
    )


def _with_draws(
    shared: dict[str, Any], posterior: Posterior, responses: Responses
) -> PosteriorScores:
    chains, length, _, dims = posterior.draws.shape
    if posterior.item_draws is not None and responses.ordered is not None:
        posterior.item_draws[..., dims:][:, :, ~_in_use(responses.ordered)] = np.nan
    shared["draws"] = posterior.draws
    return PosteriorScores(
        **shared,
        item_draws=posterior.item_draws,
        converged=posterior.converged,
        draw_count=chains * length,
        max_rhat=float(posterior.convergence.rhat.max()),
        min_ess=float(posterior.convergence.ess.min()),
        chains=chains,
    )


def _step_variance(point: PointEstimate) -> float | None:
    """In the scores' units; the typical one, if members were given their own."""
    walk = point.fit.priors.walk
    if walk is None:
        return None
    if point.plan.learns_step:
        return float(walk.variance * point.scale.to_scores[0, 0] ** 2)
    return float(walk.variance / np.median(walk.closeness[walk.closeness > 0]))


def _faint_dimensions(point: PointEstimate) -> list[Note]:
    if point.scale.held is None or point.scale.targets is not None:
        return []
    faint = "The votes say little about dimension {dimension}, so its scores stay near 0."
    return [
        Note("faint-dimension", CHANGES, faint, dimension=number)
        for number, spread in enumerate(point.scores().std(axis=0, ddof=1), 1)
        if spread < _FAINT
    ]


def _in_use(levels: Ints) -> Any:
    """(items, thresholds): each item has one for each of its answers but the highest."""
    return np.arange(levels.max() - 1) < levels.max(axis=0)[:, None] - 1


def _thresholds(responses: Responses, intercepts: Floats) -> dict[str, pl.DataFrame]:
    """A questionnaire's ``item, above, intercept``."""
    if responses.ordered is None:
        return {}
    used = _in_use(responses.ordered)
    item, threshold = np.nonzero(used)
    table = responses.votes.items[item].select(
        "item",
        above=pl.col("answers").str.split(" < ").list.get(pl.lit(pl.Series(threshold))),
        intercept=pl.Series(intercepts[used]),
    )
    return {"thresholds": table}
