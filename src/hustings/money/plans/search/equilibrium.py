"""Both parties choosing at once: a zero-sum game on one goal."""

from dataclasses import dataclass, replace

import numpy as np

from hustings.money.objective.curves import Curve
from hustings.money.objective.goals import Goal, marginal_values
from hustings.money.plans.search.optimise import Problem, best_plan, split_budget
from hustings.money.plans.search.proportional import proportional_split
from hustings.money.plans.search.spender import Spender
from hustings.numerics.arrays import Floats

_MAX_ROUNDS = 60
_TOLERANCE = 1e-5  # of what the two budgets are worth
_DAMPING = 0.6  # what a round that brings no gain leaves of the step; any value below 1 would do
_SLOWEST = 0.01  # of a full step; by then the best responses are going round in a cycle
_AT_REST = 1e-7  # of the vote


@dataclass(frozen=True)
class Equilibrium:
    """Each side's amounts, the net ``shift`` in shares, and how far this is from rest.

    ``exploitability`` is what the two sides together would gain, in the goal's units, if each
    alone switched to its best response. It is zero at an exact equilibrium.
    """

    own: Floats
    other: Floats
    shift: Floats
    exploitability: float


def added_money_equilibrium(goal: Goal, own: Spender, other: Spender) -> Equilibrium:
    """Damped best responses. Where no pure equilibrium exists, the pair nearest to one."""
    curves = goal.prospects.curves(-other.reach(), own.reach())
    sides = [
        Problem(goal, curves, spender, np.zeros_like(own.base), sign)
        for spender, sign in ((own, 1), (other, -1))
    ]
    beliefs: Floats = np.zeros((2, len(own.base)))  # the shift that each side is expected to buy
    coefficients = curves.weighed(goal.assess(beliefs[0]).stakes)

    def respond(shifts: Floats) -> tuple[Floats, list[Curve]]:
        """Each side's best amounts against the other's shift, and their worth."""
        worths = [
            replace(side, given=given).worth(coefficients)
            for side, given in zip(sides, (-shifts[1], shifts[0]), strict=True)
        ]
        plans = np.array(
            [split_budget(worth, side.spender) for worth, side in zip(worths, sides, strict=True)]
        )
        return plans, worths

    least, best, step_size = np.inf, beliefs, 1.0
    for _ in range(_MAX_ROUNDS):
        plans, _ = respond(beliefs)
        shifts = np.array([own.shift(plans[0]), other.shift(plans[1])])
        if not goal.additive:
            fresh = curves.weighed(goal.assess(shifts[0] - shifts[1]).stakes)
            coefficients = coefficients + step_size * (fresh - coefficients)
        replies, worths = respond(shifts)
        at_best = sum(worth(reply).sum() for worth, reply in zip(worths, replies, strict=True))
        regret = at_best - sum(worth(plan).sum() for worth, plan in zip(worths, plans, strict=True))
        if regret < least:
            least, best = regret, plans
        else:
            step_size *= _DAMPING
        if least <= _TOLERANCE * at_best or step_size < _SLOWEST:
            break
        beliefs = beliefs + step_size * (shifts - beliefs)
    shifts = np.array([own.shift(best[0]), other.shift(best[1])])
    gains = (
        _regret(replace(side, given=given), plan)
        for side, given, plan in zip(sides, (-shifts[1], shifts[0]), best, strict=True)
    )
    return Equilibrium(best[0], best[1], shifts[0] - shifts[1], sum(gains))


def whole_budget_equilibrium(
    goal: Goal, own: Spender, other: Spender, growth: float
) -> Equilibrium:
    """Equation 15 for both sides, with Q taken where their spending leaves the shares.

    The forecast is read as the vote at equal spending. Without limits every race shifts by
    θ·log of the ratio of budgets. The curve is trusted within a factor ``growth`` of that ratio,
    and so deviations are searched within that factor of each amount.
    """
    usual = np.log(own.budget / other.budget)
    shift = np.full(len(own.base), own.theta * usual)
    for _ in range(_MAX_ROUNDS):
        values = marginal_values(goal, shift)
        ours, theirs = (
            proportional_split(values, side.budget, side.limits) for side in (own, other)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            excess = np.nan_to_num(np.log(ours) - np.log(theirs) - usual)
        target = own.theta * (usual + np.clip(excess, -np.log(growth), np.log(growth)))
        if np.abs(target - shift).max() < _AT_REST:
            break
        shift = (shift + target) / 2
    regret = 0.0
    for side, amounts, sign in ((own, ours, 1), (other, theirs, -1)):
        kept = np.maximum(amounts / growth, np.minimum(side.limits.required(), amounts))
        room = np.minimum(amounts * growth, side.limits.ranges()[1]) - kept
        free = replace(side.limits.none(len(kept)), most=np.maximum(room, 0))
        spender = replace(
            side,
            budget=(amounts - kept).sum(),
            base=np.maximum(kept, 1e-300),
            ceiling=free.most,
            limits=free,
        )
        given = shift - sign * spender.shift(amounts - kept)
        regret += _regret(Problem.of(goal, spender, given, sign), amounts - kept)
    return Equilibrium(ours, theirs, shift, regret)


def _regret(problem: Problem, amounts: Floats) -> float:
    return max(problem.value(best_plan(problem, amounts)) - problem.value(amounts), 0.0)
