"""The default plan: it keeps the largest share of the best gain under its worst assumption.

The rule is minimax relative regret, and an assumption is one curve at one θ. For any weights on
the assumptions, the best plan for the weighted share is a knapsack problem. A linear programme
mixes the plans found so far and gives the weights under which that mixture does worst, and the best
plan for those joins them (column generation). Where limits make plans discrete, the mixture is then
moved to an allowed plan and its neighbours are searched.

An optimum is flat, so the smallest error in a forecast would choose among races that are nearly
equal. Each race's gain is therefore discounted as its part of the budget grows, and such races
share the money. The discount gives way where it would leave an assumption too little of its gain.

Neighbours are tried by a beam search for the plan whose smallest share is largest.
Races are taken one at a time. Each partial plan is scored as if the races still to come kept their
amounts, and the best go on. A small problem's partial plans all fit in the beam, and then the
search is exhaustive.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product

import numpy as np

from hustings.money.objective.curves import Curve
from hustings.money.objective.goals import Goal
from hustings.money.plans.search.optimise import FEW_RACES, Menu, Problem, split_budget
from hustings.money.plans.search.proportional import proportional_split
from hustings.money.plans.search.spender import CURVES, Spender
from hustings.numerics.arrays import Bools, Floats, Ints

THETA_MULTIPLES = (0.5, 1.0, 2.0)
"""Around 0.01, these span the estimates in the manual that allow for a district's lean."""

MIDDLE_CURVE = "sqrt"
"""The curve behind a single figure, where a plan is made for all of them."""

_MAX_PLANS = 30  # generated in one round
_TOLERANCE = 5e-4  # in the share kept
_SLIVER_COST = 2e-3  # the same, for tidying away small amounts
_SLIVER = 0.02  # of the largest amount
_MAX_ROUNDS = 6
_FINALISTS = 12  # plans scored on the true goal, where races sway each other's stakes
_STEPS = (1 / 4, 1 / 16, 1 / 64)  # of the largest amount, in successive searches of neighbours
_MOST_CURVED, _MOST_REGRET = 0.1, 0.01  # of the gain, for stakes to be taken as fixed

# A quarter of a point in a race's forecast moves its return by up to about a tenth. Under this
# power, a race needs a little over that much more return to get twice another's money.
_DISCOUNT_POWER = 0.2
_UNDISCOUNTED = 0.01  # of the budget; amounts well below this count in full
_LEAST_KEPT = 0.55  # of each assumption's best gain, before the discount
_STEEPNESS = 20  # by which the margin over that counts, so that it binds only when it is thin

_EFFORT = 60_000  # the beam's width times the square of the number of races
_NARROWEST = 100
_STEPS_AWAY = 3
_FEW_UNITS = 16  # a race with no more allowed amounts than this tries them all
_SLACK = 1 + 1e-12  # for rounding errors in a sum of amounts


@dataclass(frozen=True, eq=False)
class Assumption:
    """One curve at one θ, the problem if it is true, and the goal's value with no new money.

    Attributes:
        curvature: Where stakes are fixed, races whose gains add up to g gain g·(1 + curvature·g).
    """

    curve: str
    theta: float
    problem: Problem
    nothing: float
    curvature: float = 0.0

    @property
    def optimum(self) -> Floats:
        """(races,): the best amounts."""
        return self.problem.optimum

    @cached_property
    def best_gain(self) -> float:
        """What the best amounts gain."""
        return self.gain(self.optimum)

    def gain(self, amounts: Floats) -> float:
        """What ``amounts`` add to the goal."""
        if self.problem.additive:
            total = float(self.problem.worth_near(amounts)(amounts).sum())
            return total * (1 + self.curvature * total)
        return self.problem.value(amounts) - self.nothing

    def kept(self, gain: float) -> float:
        """``gain`` as a share of the best; all of it where nothing can be gained."""
        return min(gain / self.best_gain, 1.0) if self.best_gain > 0 else 1.0


def assumptions(
    goal: Goal,
    spender: Spender,
    opponent: Spender | None = None,
    theirs: Floats | None = None,
    shapes: Iterable[str] = CURVES,
) -> Sequence[Assumption]:
    """Each of ``shapes`` at each multiple of θ. The ``opponent`` spends ``theirs``."""
    cases = list(product(shapes, [spender.theta * multiple for multiple in THETA_MULTIPLES]))
    spenders = [replace(spender, power=CURVES[curve], theta=theta) for curve, theta in cases]
    given = np.zeros((len(cases), len(spender.base)))
    if opponent is not None and theirs is not None:
        for row, own in zip(given, spenders, strict=True):
            row -= replace(opponent, power=own.power, theta=own.theta).shift(theirs)
    highest = given + [own.reach() for own in spenders]
    curves = goal.prospects.curves(given.min(axis=0), highest.max(axis=0))
    # Each optimum is only a yardstick, for which a coarse grid and approximate stakes will do.
    problem = partial(Problem, goal, curves, zooms=0, approximate=True)
    return [
        Assumption(curve, theta, problem(own, shift), goal.value(shift))
        for (curve, theta), own, shift in zip(cases, spenders, given, strict=True)
    ]


def with_fixed_stakes(cases: Sequence[Assumption]) -> Sequence[Assumption]:
    """The same, with each race's stake as it is with no new money, if that hardly matters.

    Most budgets move a chamber too little for one race's money to change another's stake. Seats
    then need not be counted for each plan that is tried. The check is made on the case that gains
    most: its plan must be worth about what was thought, and still be the best on its own stakes.
    """
    first = cases[0].problem
    few = np.count_nonzero(first.spender.ranges()[1]) <= FEW_RACES
    if first.additive or few or any(case.problem.given.any() for case in cases):
        return cases
    coefficients = first.curves.weighed(first.goal.assess(first.given).stakes)
    fixed = [replace(case, problem=replace(case.problem, fixed=coefficients)) for case in cases]
    boldest = max(fixed, key=lambda case: case.best_gain)
    if boldest.best_gain <= 0:
        return cases
    problem, amounts = boldest.problem, boldest.optimum
    error = (problem.value(amounts) - boldest.nothing) / boldest.best_gain - 1
    worth = problem.worth(problem.curves.weighed(problem.assess(amounts).stakes))
    best = worth(split_budget(worth, problem.spender, problem.zooms)).sum()
    if abs(error) > _MOST_CURVED or best > (1 + _MOST_REGRET) * worth(amounts).sum():
        return cases
    return [replace(case, curvature=error / boldest.best_gain) for case in fixed]


def concentration_discount(amounts: Floats, budget: float) -> Floats:
    """The factor by which each race's gain counts, for ``amounts`` (..., races)."""
    discount: Floats = (1 + amounts / (_UNDISCOUNTED * budget or 1)) ** -_DISCOUNT_POWER
    return discount


@dataclass(frozen=True, eq=False)
class Hedge:
    """The ``amounts`` (races,), and the weights on each assumption's gain that favour them.

    Attributes:
        discounted: (assumptions,): the weights on the gains after the discount.
        in_full: (assumptions,): those on the gains as they are.
    """

    amounts: Floats
    discounted: Floats
    in_full: Floats


class _Shares:
    """The scores whose least is to be made largest, each as a sum over races.

    Each assumption has two: its discounted share of its best gain, and the margin of its whole
    share over the least that it should keep. Before the discount, the sums are exact at ``plan``.
    """

    def __init__(self, cases: Sequence[Assumption], plan: Floats) -> None:
        self._best = np.array([case.best_gain for case in cases])
        self._budget = cases[0].problem.spender.budget
        self._worths = [case.problem.worth_near(plan) for case in cases]
        gains = np.array([case.gain(plan) for case in cases])
        rest = (gains - [worth(plan).sum() for worth in self._worths]) / self._best
        self.offset = np.concatenate([rest, _STEEPNESS * (rest - _LEAST_KEPT)])

    def by_race(self, amounts: Floats) -> Floats:
        """(scores, options, races), for ``amounts`` (options, races)."""
        shares = np.array([worth(amounts) for worth in self._worths]) / self._best[:, None, None]
        discount = concentration_discount(amounts, self._budget)
        return np.concatenate([shares * discount, shares * _STEEPNESS])

    def of(self, plans: Floats) -> Floats:
        """(plans, scores), for ``plans`` (plans, races)."""
        shares: Floats = self.by_race(plans).sum(axis=2).T + self.offset
        return shares


def hedged_plan(cases: Sequence[Assumption]) -> Hedge:
    """The plan whose smallest discounted share of the best gain, over ``cases``, is largest."""
    gainful = np.array([case.best_gain > 0 for case in cases])
    discounted, in_full = np.zeros((2, len(cases)))
    if not gainful.any():
        return Hedge(cases[0].optimum, discounted, in_full + 1)
    cases = [case for case in cases if case.best_gain > 0]
    problem = cases[0].problem
    menu = Menu(problem.spender)
    few = int(np.count_nonzero(menu.top)) <= FEW_RACES
    plans = np.array([case.optimum for case in cases])
    best, best_share, around = plans[0], -np.inf, plans.mean(axis=0)
    for _ in range(_MAX_ROUNDS):
        shares = _Shares(cases, around)
        plans, mixture, on_scores = _generate_columns(shares, menu, plans)
        on_gains = on_scores.reshape(2, -1) / [case.best_gain for case in cases]
        discounted[gainful], in_full[gainful] = on_gains[0], on_gains[1] * _STEEPNESS
        found = _allowed_plans(cases[0], shares, menu, plans, mixture, few)
        if problem.additive or not few:
            return Hedge(found[0], discounted, in_full)
        true = [_Shares(cases, plan).of(plan[None]).min() for plan in found[:_FINALISTS]]
        if max(true) <= best_share + 1e-9:
            break
        best_share, best = max(true), found[np.argmax(true)]
        around = best
    return Hedge(best, discounted, in_full)


def _generate_columns(shares: _Shares, menu: Menu, plans: Floats) -> tuple[Floats, Floats, Floats]:
    """Add the best response to the dual weights until the best mixture of plans stops improving.

    Returns all the plans (plans, races), that mixture (races,), and the weights (scores,).
    """
    options = menu.coarse(_UNDISCOUNTED * menu.budget)
    table, kept = shares.by_race(options), shares.of(plans)
    for _ in range(_MAX_PLANS):
        value, parts, weights = _solve_game(kept)
        mixture = parts @ plans
        plan = menu.rounded(menu.choose(options, np.tensordot(weights, table, 1)))
        its_shares = shares.of(plan[None])
        if its_shares[0] @ weights <= value + _TOLERANCE:
            break
        plans, kept = np.vstack([plans, plan]), np.vstack([kept, its_shares])
    return plans, mixture, weights


def _solve_game(kept: Floats) -> tuple[float, Floats, Floats]:
    """The value of the zero-sum game (plans, assumptions), and each player's best mixture.

    Maximise v over mixtures p of the plans, with p·kept[:, c] ≥ v for each assumption c. The
    duals of those constraints are the weights on the assumptions.
    """
    from scipy.optimize import linprog

    plans, cases = kept.shape
    solved = linprog(
        np.append(np.zeros(plans), -1),
        A_ub=np.column_stack([-kept.T, np.ones(cases)]),
        b_ub=np.zeros(cases),
        A_eq=[np.append(np.ones(plans), 0)],
        b_eq=[1],
        bounds=[(0, None)] * plans + [(None, None)],
    )
    return -solved.fun, solved.x[:plans].clip(0), -solved.ineqlin.marginals


def _allowed_plans(
    case: Assumption, shares: _Shares, menu: Menu, plans: Floats, mixture: Floats, few: bool
) -> Floats:
    """(plans, races): plans within the limits that are about as good as ``mixture``, best first."""
    spender = case.problem.spender
    limits, placed = spender.limits, min(plans.sum(axis=1).max(), spender.budget)

    def ranked(candidates: Floats, like: Floats) -> Floats:
        scaled = proportional_split(like, placed, limits, menu.top)
        candidates = np.unique(np.vstack([candidates, scaled]), axis=0)
        return candidates[np.argsort(-shares.of(candidates).min(axis=1), kind="stable")]

    found = ranked(plans, mixture)
    discrete = limits.unit or limits.smallest_gift or limits.most_races
    if few or discrete:
        races = np.flatnonzero(menu.top if few else plans.any(axis=0))
        for fraction in _STEPS:
            step = max(float(limits.floor(found[0].max() * fraction)), limits.unit)
            near = _better_neighbours(
                shares.by_race, shares.offset, spender, found[0], races, step, _FINALISTS
            )
            found = ranked(np.vstack([found[:_FINALISTS], near]), near[0])
    if discrete:
        return found
    finalists = found[: _FINALISTS if few else 1]
    return np.array([_without_slivers(shares, menu, plan, limits.least > 0) for plan in finalists])


def _without_slivers(shares: _Shares, menu: Menu, plan: Floats, required: Bools) -> Floats:
    """Mixing leaves small amounts. Move them to the largest race with room, if it hardly costs."""
    enough = shares.of(plan[None]).min() - _SLIVER_COST
    slivers = np.flatnonzero((plan > 0) & (plan < _SLIVER * plan.max()) & ~required)
    for race in slivers[np.argsort(plan[slivers])]:
        tidier = plan.copy()
        tidier[race] = 0
        takers = np.where(tidier + plan[race] <= menu.top, tidier, 0)
        tidier[takers.argmax()] += plan[race]
        if not takers.any() or shares.of(tidier[None]).min() < enough:
            break
        plan = tidier
    return plan


def _better_neighbours(
    values: Curve,
    offset: Floats,
    spender: Spender,
    plan: Floats,
    races: Ints,
    step: float,
    count: int,
) -> Floats:
    """Up to ``count`` plans (plans, races), best first.

    Args:
        values: Maps amounts (options, races) to values (assumptions, options, races).
        offset: (assumptions,): what is added to each assumption's sum of values.
        spender: The budget and the limits.
        plan: An allowed plan. It comes back if no other is found.
        races: Those whose amounts may change. All that ``plan`` funds must be among them.
        step: The spacing of the amounts that are tried around each of the plan's.
        count: How many plans to give.
    """
    menu = Menu(spender)
    options = _options(menu, spender, plan, step)
    table = values(options)
    changes, costs = table - table[:, :1], options - plan
    price = _price(changes[:, :, races], costs[:, races])
    width = max(_EFFORT // len(races) ** 2, _NARROWEST)

    sums = (offset + table[:, 0].sum(axis=1))[:, None]
    chosen = np.zeros((1, 0))
    spent, funded, planned = np.zeros(1), np.zeros(1, np.int64), 0.0
    races = races[np.argsort(-plan[races], kind="stable")]
    for race in races:
        amounts, rows = np.unique(options[:, race], return_index=True)
        planned += plan[race]
        fits = spent[:, None] + amounts <= menu.budget * _SLACK
        fits &= funded[:, None] + (amounts > 0) <= menu.most_races
        parent, option = np.nonzero(fits)
        sums = sums[:, parent] + changes[:, rows[option], race]
        spent = spent[parent] + amounts[option]
        score = sums.min(axis=0) - price * (spent - planned)
        keep = np.argpartition(-score, width)[:width] if len(score) > width else slice(None)
        sums, spent, parent, option = sums[:, keep], spent[keep], parent[keep], option[keep]
        funded = funded[parent] + (amounts[option] > 0)
        chosen = np.column_stack([chosen[parent], amounts[option]])
    best = np.argsort(-sums.min(axis=0), kind="stable")[:count]
    plans = np.tile(plan, (max(len(best), 1), 1))
    plans[: len(best), races] = chosen[best]
    return plans


def _options(menu: Menu, spender: Spender, plan: Floats, step: float) -> Floats:
    """(options, races): allowed amounts, the first of which is the plan's."""
    limits = spender.limits
    near = plan + step * np.arange(-_STEPS_AWAY, _STEPS_AWAY + 1)[:, None]
    tried = [menu.first, menu.top, *near]
    if limits.unit and (menu.top - menu.first).max() <= _FEW_UNITS * limits.unit:
        tried += list(menu.first + limits.unit * np.arange(_FEW_UNITS)[:, None])
    return np.vstack([plan, limits.required(), np.clip(tried, menu.first, menu.top)])


def _price(changes: Floats, costs: Floats) -> float:
    """What a dollar is worth at the margin: the least that is lost by taking one from a race."""
    cut = costs < 0
    return float((changes.mean(axis=0)[cut] / costs[cut]).min()) if cut.any() else 0.0
