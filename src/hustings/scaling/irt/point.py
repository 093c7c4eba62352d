"""One best estimate, with its errors and its scale."""

from dataclasses import dataclass, replace

import numpy as np

from hustings.errors import InputError, check_choice
from hustings.numerics.arrays import Floats, Ints
from hustings.scaling.blocks import home_blocks, voting_blocks
from hustings.scaling.irt.assumptions import Assumptions
from hustings.scaling.irt.dynamic import SessionAlignment, by_member, session_rows
from hustings.scaling.irt.model import ItemResponseModel
from hustings.scaling.irt.normals import Belief
from hustings.scaling.irt.priors import Given, IrtPriors, PriorPlan
from hustings.scaling.irt.probit_mode import probit_mode
from hustings.scaling.irt.responses import Responses
from hustings.scaling.irt.scale import ScoreScale
from hustings.scaling.irt.uncertainty import Uncertainty, share_of_steps_seen, uncertainty
from hustings.scaling.irt.updates import AnswerUpdates, Updates, vote_updates
from hustings.scaling.irt.variational import VariationalFit, refit, variational_fit
from hustings.scaling.screening import require_connected, require_room_for
from hustings.scaling.sessions import SeatIndex
from hustings.scaling.starts import spectral_start

MAX_DIMS = 10
_ROUGH = 0.3  # the tolerance of a first fit, which only shows how much of a step the items hide
_PINNED = 1e6  # the precision of a fixed position: an SD of 0.001


@dataclass(frozen=True)
class PointEstimate:
    """``fit`` is on the scale of its priors.

    Attributes:
        items: Its items' slopes and intercepts.
        signed: Whether the user's positions have set which end is positive.
        log_posterior: At the joint mode; None if the fit is variational.
    """

    fit: VariationalFit
    plan: PriorPlan
    items: Floats
    errors: Uncertainty
    scale: ScoreScale
    signed: bool
    log_posterior: float | None

    def scores(self) -> Floats:
        """(members, dims)."""
        scale = self.scale
        return scale.exact((self.fit.positions.mean - scale.centre) @ scale.to_scores)

    def standard_errors(self) -> Floats:
        """(members, dims)."""
        scale = self.scale
        errors = self.errors.standard_errors(self.fit.positions.mean, scale.to_scores, scale.held)
        if scale.targets is not None:
            errors[scale.held] = 0.0
        return errors


def point_estimate(
    responses: Responses,
    seats: SeatIndex | None,
    dims: int,
    assumed: Assumptions,
    *,
    marginal: bool = False,
) -> PointEstimate:
    """The joint mode of long records of votes under pscl's priors, and otherwise variational EM.

    ``marginal`` always asks for the second, which is nearer the posterior mean.
    """
    votes = responses.votes.votes
    check_choice("dims", dims, range(1, MAX_DIMS + 1))
    require_room_for(dims, [responses.votes])
    fixed = assumed.fixed_rows(responses.votes.members, dims)
    start, groups = _start(responses, seats, dims)
    updates: Updates
    if responses.ordered is None or responses.ordered.max() == 2:
        updates = vote_updates(votes, dims)
    else:
        updates = AnswerUpdates(ItemResponseModel(responses.ordered, dims))
    plan = assumed.plan(responses, seats, updates.used, dims)
    alignment = None if seats is None else SessionAlignment.of(votes, groups, plan.learned)
    if alignment is not None:
        plan = replace(plan, align=alignment.aligned)
    leaning = 0.0  # how well the start agrees with the user's prior means
    if isinstance(plan.positions, Given):
        leaning = float(np.vdot(plan.positions.terms.shift, start))
    plain = not marginal and seats is None and assumed.position_priors is None and fixed is None
    log_posterior = None
    if plain and plan.item_variance and responses.ordered is None and not responses.short:
        mode = probit_mode(votes, dims, plan.item_variance, start=start)
        priors = IrtPriors.plain(len(votes), dims, updates.used, plan.item_variance)
        beliefs = Belief.certain(mode.positions), Belief.certain(mode.items)
        fit = VariationalFit(*beliefs, priors, mode.sweeps, mode.converged)
        log_posterior = mode.log_posterior
    else:
        start = -start if leaning < 0 else start
        if plan.walk is not None and plan.learns_step:
            rough = variational_fit(updates, plan, start, tolerance=_ROUGH)
            free = alignment is not None and alignment.free_agenda
            seen = share_of_steps_seen(updates, rough, groups, free_agenda=free)
            plan, start = replace(plan, walk=replace(plan.walk, seen=seen)), rough.positions.mean
        fit = variational_fit(updates, plan, start)

    if alignment is not None:
        neutral = alignment.neutral(fit.items, updates.natural(fit.items.mean), fit.priors.items)
        fit = replace(fit, priors=replace(fit.priors, items=neutral))
    positions = fit.positions
    if not plan.learned:
        _require_spread(positions.mean, 0.02 if log_posterior is None else 1e-3)
    if fixed is not None:
        scale = ScoreScale.fixing(positions.mean, *fixed)
        if len(fixed[0]) > dims + 1:  # more than it takes to set the scale: the rest must bend
            places = fixed[1] @ np.linalg.inv(scale.to_scores) + scale.centre
            fit = refit(
                updates, fit, PriorPlan.given(fit.priors.pinning(fixed[0], places, _PINNED))
            )
    elif assumed.position_priors is not None or (plan.walk and not plan.learns_step):
        scale = ScoreScale.of_the_priors(dims)
    else:
        spread = positions.covariance.mean(axis=0)
        scale = ScoreScale.standard(positions.mean, spread, fit.items.mean[:, :dims])
    errors = uncertainty(updates, fit, groups, doubt_prior=plan.learned)
    signed = fixed is not None or leaning != 0
    items = updates.natural(fit.items.mean)
    return PointEstimate(fit, plan, items, errors, scale, signed, log_posterior)


def _start(responses: Responses, seats: SeatIndex | None, dims: int) -> tuple[Floats, Ints]:
    """Each row's first position, and the number of its session or block."""
    votes = responses.votes
    if seats is None:
        require_connected([votes])
        blocks = voting_blocks(votes.votes)
        return spectral_start(votes.votes, dims, blocks), home_blocks(votes.votes, blocks)
    careers = by_member(votes, seats)
    require_connected([careers])
    groups = np.empty(len(seats.member), np.int64)
    for number, rows in enumerate(session_rows(votes.members)):
        groups[rows] = number
    return spectral_start(careers.votes, dims)[seats.member], groups


def _require_spread(positions: Floats, least: float) -> None:
    """Given priors shrink a dimension that the votes lack to nothing."""
    size, dims = positions.shape
    spread = np.linalg.svdvals(positions - positions.mean(axis=0)) / np.sqrt(size - 1)
    if spread[-1] < 1e-3 * spread[0] or spread[0] < least:
        if dims > 1:
            raise InputError(f"These votes hold fewer than {dims} dimensions. Ask for fewer.")
        raise InputError(
            "These votes hold fewer than 1 dimension. They are too few, or unrelated to each other."
        )
