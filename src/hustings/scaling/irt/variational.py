"""Positions and items with each other's uncertainty averaged out, and priors learned on the way.

The joint mode overfits whichever side has few votes each, and cannot learn a prior. Here each
position and item has a normal approximate posterior (variational EM). A sweep updates the priors,
the items and the positions, then shifts and stretches the space, along which alternation crawls.
Anderson mixing speeds up what is left.
"""

from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from hustings.numerics.arrays import Floats
from hustings.numerics.optimisers import fixed_point
from hustings.progress import progress
from hustings.scaling.irt.normals import Belief, NormalTerms
from hustings.scaling.irt.priors import Given, IrtPriors, PriorPlan
from hustings.scaling.irt.scale import best_stretch, item_map, power
from hustings.scaling.irt.updates import Updates

_TOLERANCE = 0.01  # of the largest move of a position in a sweep, in its own SDs
_MIXING_FROM = 0.5  # while moves are larger, a sweep is too far from linear to be mixed
_MEMORY = 8
_SWING = 0.4  # a change in the logarithm of a position's variance, there and back
_PLAIN_SWEEPS = 5  # before any learning or mixing: the items have yet to find their size
_LEARNING_SWEEPS = 50  # after these the priors stand, since mixtures can drift without end
_MAX_SWEEPS = 300
_FIRST_ITEM_VARIANCE = 25.0
_POSITION_WEIGHT = 10.0  # in mixing, positions count for this much more than items


@dataclass(frozen=True)
class VariationalFit:
    """The approximate posterior, and the priors that it ended with."""

    positions: Belief
    items: Belief
    priors: IrtPriors
    sweeps: int
    converged: bool


@dataclass(frozen=True)
class _State:
    """All that a sweep changes. The last three are the parameters of what is learned."""

    positions: Belief
    items: Belief
    of_positions: Floats
    of_items: Floats
    log_step: Floats

    def _arrays(self) -> list[Floats]:
        beliefs = self.positions.covariance, self.items.mean, self.items.covariance
        learned = self.of_positions, self.of_items, self.log_step
        return [self.positions.mean * _POSITION_WEIGHT, *beliefs, *learned]

    def flat(self) -> Floats:
        return np.concatenate([array.ravel() for array in self._arrays()])

    def at(self, point: Floats) -> "_State":
        """The state of this shape whose flat form is ``point``."""
        like = self._arrays()
        ends = pairwise(accumulate((array.size for array in like), initial=0))
        pieces = [point[start:stop] for start, stop in ends]
        mean, covariance, item_mean, item_covariance, *learned = (
            piece.reshape(array.shape) for piece, array in zip(pieces, like, strict=True)
        )
        positions = Belief(mean / _POSITION_WEIGHT, covariance)
        return _State(positions, Belief(item_mean, item_covariance), *learned)


@dataclass(frozen=True)
class _Sweep:
    state: _State
    priors: IrtPriors
    image: Floats
    residual: float
    largest_move: float
    settled: bool


class _Damping:
    """Shorter steps for members whose errors swing between wide and narrow.

    That befalls a member in the gap between two blocs. A narrow belief meets no cutpoint, so it
    widens; a wide one meets those of both blocs, so it narrows. Each swing halves their steps.
    """

    def __init__(self, size: int) -> None:
        self.shares, self.last_widening = np.ones(size), np.zeros(size)

    def step(self, before: Belief, after: Belief) -> Belief:
        widths = [np.abs(np.trace(one.covariance, axis1=1, axis2=2)) for one in (before, after)]
        widening = np.log(widths[1] / widths[0])
        self.shares[widening * self.last_widening < -(_SWING**2)] /= 2
        self.last_widening, shares = widening, self.shares[:, None]
        return Belief(
            before.mean + shares * (after.mean - before.mean),
            before.covariance + shares[:, None] * (after.covariance - before.covariance),
        )


def variational_fit(
    updates: Updates, plan: PriorPlan, start: Floats, *, tolerance: float = _TOLERANCE
) -> VariationalFit:
    """Fit from ``start``, (members, dims) of variance 1."""
    size, dims = start.shape
    nothing = np.empty(0)
    log_step = np.log([plan.walk.variance]) if plan.walk and plan.learns_step else nothing
    positions = Belief(start, np.zeros((size, dims, dims)))
    state = _State(positions, Belief.certain(updates.first_items()), nothing, nothing, log_step)
    first = plan
    if plan.learned:
        vague = IrtPriors.plain(size, dims, updates.used, _FIRST_ITEM_VARIANCE)
        of_positions = plan.positions if plan.walk else Given(vague.positions)
        first = replace(plan, positions=of_positions, items=Given(vague.items))
    with progress("Finding the posterior mode"):
        for _ in range(_PLAIN_SWEEPS):
            state = _sweep(updates, first, state)[0]
        state = replace(
            state,
            of_positions=plan.positions.start(state.positions),
            of_items=plan.items.start(state.items),
        )
        fit = _settle(
            updates, plan, state, _LEARNING_SWEEPS if plan.learned else _MAX_SWEEPS, tolerance
        )
    fit = replace(fit, sweeps=fit.sweeps + _PLAIN_SWEEPS)
    if fit.converged or not plan.learned:
        return fit
    standing = replace(PriorPlan.given(fit.priors), align=plan.align, standardised=True)
    return refit(updates, fit, standing, tolerance)


def refit(
    updates: Updates, fit: VariationalFit, plan: PriorPlan, tolerance: float = _TOLERANCE
) -> VariationalFit:
    """Go on from ``fit`` under a ``plan`` that learns nothing."""
    state = _State(fit.positions, fit.items, np.empty(0), np.empty(0), np.empty(0))
    with progress("Finding the posterior mode"):
        again = _settle(updates, plan, state, _MAX_SWEEPS, tolerance)
    return replace(again, sweeps=fit.sweeps + again.sweeps)


def _settle(
    updates: Updates, plan: PriorPlan, start: _State, most: int, tolerance: float
) -> VariationalFit:
    damping = _Damping(len(start.positions.mean))

    def sweep(point: Floats) -> _Sweep:
        before = start.at(point)
        after, priors = _sweep(updates, plan, before)
        moves = (after.positions.mean - before.positions.mean) ** 2
        largest = np.sqrt(np.abs(moves / after.positions.covariance.diagonal(0, 1, 2)).max())
        after = replace(after, positions=damping.step(before.positions, after.positions))
        image = after.flat()
        residual = float(np.linalg.norm(image - point))
        return _Sweep(after, priors, image, residual, float(largest), bool(largest <= tolerance))

    def worse(latest: _Sweep, before: _Sweep) -> bool:
        return not latest.residual < 2 * before.residual

    def memory(_number: int, latest: _Sweep) -> int:
        return _MEMORY if latest.largest_move < _MIXING_FROM else 0

    with np.errstate(all="ignore"):  # a mixed point may be nonsense, and is then thrown away
        last, sweeps = fixed_point(sweep, start.flat(), worse=worse, max_sweeps=most, memory=memory)
    return VariationalFit(last.state.positions, last.state.items, last.priors, sweeps, last.settled)


def _sweep(updates: Updates, plan: PriorPlan, state: _State) -> tuple[_State, IrtPriors]:
    natural = Belief(updates.natural(state.items.mean), state.items.covariance)
    item_prior, of_items = plan.items.step(state.of_items, natural)
    position_prior, of_positions = plan.positions.step(state.of_positions, state.positions)
    if plan.learned:
        slopes = state.items.mean[:, : state.positions.mean.shape[1]]
        tempered = IrtPriors(position_prior, item_prior, plan.walk).tempered(slopes, updates.used)
        position_prior, item_prior = tempered.positions, tempered.items
    items, evidence = updates.step(state.positions, state.items, item_prior)

    walk, log_step = plan.walk, state.log_step
    squared_steps, free_positions = 0.0, len(evidence.shift)
    if walk is None:
        positions = (position_prior + evidence).belief()
    else:
        if plan.learns_step:
            walk = replace(walk, variance=float(np.exp(log_step[0])))
        positions, moved, unknown = walk.smooth(position_prior + evidence)
        if plan.learns_step:  # the steps' variance follows any stretch, so they do not resist it
            log_step = np.log([walk.likelier_variance(moved, unknown)])
            free_positions = len(walk.first_seats())
        else:
            squared_steps = moved + unknown

    priors = IrtPriors(position_prior, item_prior, walk)
    if plan.align is not None:
        positions, items = plan.align(
            positions, items, updates.natural(items.mean), evidence, priors
        )

    dims = positions.mean.shape[1]
    shift: Floats = np.zeros(dims)
    stretch: Floats = np.eye(dims)
    if plan.standardised:
        shift = -positions.mean.mean(axis=0)
        stretch = power(positions.second_moment().mean(axis=0) - np.outer(shift, shift), -0.5)
    elif plan.item_variance is not None:
        volume = free_positions - (len(items.mean) if updates.averages_items else 0)
        sums = _item_sums(updates, items, plan.item_variance, dims)
        shift, stretch = _best_map(positions, position_prior, squared_steps, sums, volume)
    positions = Belief(positions.mean + shift, positions.covariance).times(stretch)
    items = items.times(item_map(-shift, stretch, items.mean.shape[1]))
    log_step = log_step + np.log(stretch[0, 0] ** 2)
    after = _State(positions, items, of_positions, of_items, log_step)
    return after, priors


def _item_sums(
    updates: Updates, items: Belief, variance: float, dims: int
) -> tuple[Floats, Floats, Floats]:
    """Over ``variance``: Σ E[bbᵀ] over items, and Σ E[bbᵀ] and Σ E[ba] over their intercepts."""
    natural, counts = updates.natural(items.mean) * updates.used, updates.used[:, dims:].sum(axis=1)
    slopes, intercepts = natural[:, :dims], natural[:, dims:].sum(axis=1)
    spread = items.covariance.sum(axis=0)[:dims]
    return (
        (slopes.T @ slopes + spread[:, :dims]) / variance,
        ((slopes.T * counts) @ slopes + spread[:, :dims]) / variance,
        (slopes.T @ intercepts + spread[:, dims]) / variance,
    )


def _best_map(
    positions: Belief,
    prior: NormalTerms,
    squared_steps: float,
    item_sums: tuple[Floats, Floats, Floats],
    volume: float,
) -> tuple[Floats, Floats]:
    """The shift and stretch that given priors like best, as in ``scale.best_affine_map``."""
    of_slopes, of_shift, from_items = item_sums
    gradient = from_items + prior.gradient(positions.mean).sum(axis=0)
    shift = np.linalg.solve(prior.precision.sum(axis=0) + of_shift, gradient)
    shifted = Belief(positions.mean + shift, positions.covariance)
    moment = np.einsum("i,iab->ab", prior.precision[:, 0, 0], shifted.second_moment())
    # Prior means reward a stretch s by s · Σ shift·x, which has the slope of a volume at s = 1.
    volume += float(np.vdot(prior.shift, shifted.mean))
    return shift, best_stretch(moment + squared_steps, of_slopes, volume)
