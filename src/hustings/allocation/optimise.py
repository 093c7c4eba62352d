"""The plan that best serves a goal, on the true objective."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from hustings.allocation.curves import Curve, WinCurves
from hustings.allocation.goals import Assessment, Goal
from hustings.allocation.knapsack import best_split
from hustings.allocation.spender import Spender
from hustings.numerics.arrays import Floats

_OPTIONS = 64
_ZOOMS = 3
_ZOOM_OPTIONS = 8  # on each side
_MAX_ROUNDS = 25
_TOLERANCE = 1e-5  # of the gain
_FEW_RACES = 12  # with no more, each race sways the others' stakes enough to hide the optimum


@dataclass(frozen=True, eq=False)
class Problem:
    """One side's choice.

    Attributes:
        sign: 1 for the party whose ``goal`` it is, −1 for its opponent.
        given: (races,): shifts that are not this side's to choose.
        curves: Must span every total shift that this side can bring about.
    """

    goal: Goal
    curves: WinCurves
    spender: Spender
    given: Floats
    sign: int = 1

    @classmethod
    def of(cls, goal: Goal, spender: Spender, given: Floats, sign: int = 1) -> "Problem":
        """With curves that span just what ``spender`` can do."""
        low, high = np.sort([given, given + sign * spender.reach()], axis=0)
        return cls(goal, WinCurves(goal.chamber.outcomes, low, high), spender, given, sign)

    def shift(self, amounts: Floats) -> Floats:
        """The total shift in the shares of the party whose goal it is."""
        return self.given + self.sign * self.spender.shift(amounts)

    def assess(self, amounts: Floats) -> Assessment:
        """The value to this side, and the stakes of the party whose goal it is."""
        value, stakes = self.goal.assess(self.shift(amounts))
        return Assessment(self.sign * value, stakes)

    def worth(self, coefficients: Floats) -> Curve:
        """Each race's value to this side, as a function of its amount."""
        curve = self.curves.curve(self.sign * coefficients)
        nothing = curve(self.given)
        return lambda amounts: curve(self.shift(amounts)) - nothing


def best_plan(problem: Problem, start: Floats | None = None) -> Floats:
    """The amounts (races,). ``start`` is any amounts thought to be near them."""
    first, top = problem.spender.ranges()
    start = np.zeros_like(top) if start is None else start
    if problem.goal.additive:
        coefficients = problem.curves.weighed(problem.assess(start).stakes)
        return split_budget(problem.worth(coefficients), problem.spender)
    open_races = np.flatnonzero(top > problem.spender.limits.required())
    if len(open_races) > _FEW_RACES:
        return _climb(problem, start)[1]
    starts = [start, top, *(np.where(np.arange(len(top)) == race, top, 0) for race in open_races)]
    value, amounts = max((_climb(problem, point) for point in starts), key=lambda found: found[0])
    while problem.spender.limits.unit:
        moves = [
            (problem.assess(move).value, move)
            for move in _transfers(problem.spender, amounts, first, top)
        ]
        best = max(moves, key=lambda found: found[0], default=(value, amounts))
        if best[0] <= value + 1e-14:
            break
        value, amounts = best
    return amounts


def split_budget(worth: Curve, spender: Spender) -> Floats:
    """Maximise a sum of per-race values: on a coarse grid of amounts, then on finer ones."""
    limits, (first, top) = spender.limits, spender.ranges()
    locked = limits.least[limits.least == limits.most].sum()
    budget = locked + float(limits.floor(np.array(spender.budget - locked)))
    most_races = min(limits.most_races or len(top), len(top))
    forced = (limits.least > 0) | ((first == 0) & (most_races == len(top)))
    kinks = np.cumsum([channel.cap for channel in limits.channels[:-1]], axis=0).reshape(
        -1, len(top)
    )

    def solve(options: Floats) -> Floats:
        options = np.vstack([options, np.clip(kinks, options[0], options[-1])])
        options = np.sort(np.clip(limits.floor(options), first, top), axis=0)
        values = np.vstack([np.where(forced, -np.inf, 0), worth(options)])
        options = np.vstack([np.zeros_like(top), options])
        rows = [np.ascontiguousarray(array.T) for array in (options, values)]
        return best_split(rows[0], rows[1], budget, most_races)

    steps = np.arange(_OPTIONS)[:, None]
    ratio = ((spender.base + top) / (spender.base + first)) ** (1 / (_OPTIONS - 1))
    coarse = np.maximum(
        (spender.base + first) * ratio**steps - spender.base, first + steps * limits.unit
    )
    amounts = solve(np.vstack([first, coarse[1:-1], top]))
    step = (spender.base + np.maximum(amounts, first)) * (ratio - 1)
    offsets = np.arange(-_ZOOM_OPTIONS, _ZOOM_OPTIONS + 1)[:, None]
    for _ in range(_ZOOMS):
        step = step * 1.5 / _ZOOM_OPTIONS
        spacing = np.maximum(limits.floor(step), limits.unit)
        # The cheapest option stays, so that a race can still be dropped for another.
        amounts = solve(np.vstack([first, np.maximum(amounts, first) + offsets * spacing]))
    return np.where(limits.least == limits.most, limits.least, limits.floor(amounts))


def _climb(problem: Problem, start: Floats) -> tuple[float, Floats]:
    """Solve with the stakes held fixed, then update them; more gently after each overshoot."""
    coefficients = problem.curves.weighed(problem.assess(start).stakes)
    best_value, best, pace = -np.inf, start, 1.0
    for _ in range(_MAX_ROUNDS):
        worth = problem.worth(coefficients)
        amounts = split_budget(worth, problem.spender)
        gain = worth(amounts).sum()
        if best_value > -np.inf and gain - worth(best).sum() <= _TOLERANCE * abs(gain):
            break
        value, stakes = problem.assess(amounts)
        if value > best_value:
            best_value, best = value, amounts
        else:
            pace /= 2
        coefficients = coefficients + pace * (problem.curves.weighed(stakes) - coefficients)
    return best_value, best


def _transfers(spender: Spender, amounts: Floats, first: Floats, top: Floats) -> Iterator[Floats]:
    """Every allowed plan that moves some round sum from one race to another."""
    limits = spender.limits
    for giver, taker in permutations(np.flatnonzero(top > limits.required()), 2):
        for moved in np.unique(
            limits.floor(np.append(amounts[giver] / 8 * np.arange(1, 9), limits.unit))
        ):
            plan = amounts.copy()
            plan[giver] -= moved
            plan[taker] += moved
            fits = np.where(plan == 0, limits.least == 0, (first <= plan) & (plan <= top)).all()
            if moved and fits and np.count_nonzero(plan) <= (limits.most_races or len(plan)):
                yield plan
