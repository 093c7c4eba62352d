"""The plan that best serves a goal, on the true objective."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations, product
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from hustings.money.objective.curves import Curve, WinCurves
from hustings.money.objective.goals import Assessment, Goal
from hustings.money.plans.search.knapsack import best_split
from hustings.money.plans.search.spender import Spender
from hustings.numerics.arrays import Floats

# These trade time for precision. The tests hold them to exhaustive search and a general solver.
_OPTIONS = 64  # amounts on each race's coarse grid
_ZOOMS = 3  # times that the grid is refined around the best amounts
_ZOOM_OPTIONS = 8  # amounts on each side of the best, on a refined grid
_ZOOM_REACH = 1.5  # steps of the last grid that they span, so that a neighbour stays in reach
_TRANSFER_PARTS = 8  # a race may hand another any number of eighths of its amount
_MAX_ROUNDS = 25
_TOLERANCE = 1e-5  # of the gain
_SAFE_STEP = 1e-2  # of the gain; in a large chamber so small a step leaves the stakes as they are
FEW_RACES = 12  # with no more, each race sways the others' stakes enough to hide the optimum
_SMALL_CHAMBER = 60  # with no more, it can still matter which races are funded together
_SWAPPED = 6  # races on each side of the line between funded and not
_ROUNDING = 1e-14  # of a value; a smaller rise is no rise
_VALUE = attrgetter("value")


class _Scored(NamedTuple):
    value: float
    amounts: Floats


@dataclass(frozen=True, eq=False)
class Problem:
    """One side's choice.

    Attributes:
        sign: 1 for the party whose ``goal`` it is, −1 for its opponent.
        given: (races,): shifts that are not this side's to choose.
        curves: Must span every total shift that this side can bring about.
        zooms: How often the grid of amounts is refined.
        approximate: Whether the goal's approximate stakes will do. A plan's value is always exact.
        fixed: The coefficients of each race's value, if its stakes are taken not to change.
    """

    goal: Goal
    curves: WinCurves
    spender: Spender
    given: Floats
    sign: int = 1
    zooms: int = _ZOOMS
    approximate: bool = False
    fixed: Floats | None = None
    _latest: dict[bytes, Curve] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, goal: Goal, spender: Spender, given: Floats, sign: int = 1) -> "Problem":
        """With curves that span just what ``spender`` can do."""
        low, high = np.sort([given, given + sign * spender.reach()], axis=0)
        return cls(goal, goal.prospects.curves(low, high), spender, given, sign)

    @property
    def additive(self) -> bool:
        """Whether a plan is worth the sum of what its amounts are worth alone."""
        return self.goal.additive or self.fixed is not None

    @cached_property
    def optimum(self) -> Floats:
        """(races,): the best amounts."""
        return best_plan(self)

    def shift(self, amounts: Floats) -> Floats:
        """The total shift in the shares of the party whose goal it is."""
        return self.given + self.sign * self.spender.shift(amounts)

    def value(self, amounts: Floats) -> float:
        """The goal's value to this side."""
        return self.sign * self.goal.value(self.shift(amounts))

    def assess(self, amounts: Floats) -> Assessment:
        """The value to this side, and the stakes of the party whose goal it is."""
        value, stakes = self.goal.assess(self.shift(amounts), approximate=self.approximate)
        return Assessment(self.sign * value, stakes)

    def worth(self, coefficients: Floats) -> Curve:
        """Each race's value to this side, as a function of its amount."""
        curve = self.curves.curve(self.sign * coefficients)
        nothing = curve(self.given)
        return lambda amounts: curve(self.shift(amounts)) - nothing

    def worth_near(self, amounts: Floats) -> Curve:
        """The same, while the other races have these ``amounts``."""
        if self.fixed is not None:
            return self.worth(self.fixed)
        if self.goal.additive:
            return self.worth(self.curves.of_seats * self.goal.per_win)
        key = amounts.tobytes()
        if key not in self._latest:  # a finished plan is asked about several times
            self._latest.clear()
            self._latest[key] = self.worth(self.curves.weighed(self.assess(amounts).stakes))
        return self._latest[key]


def best_plan(problem: Problem, start: Floats | None = None) -> Floats:
    """The amounts (races,). ``start`` is any amounts thought to be near them.

    Expected seats are a sum over races, and one knapsack search settles them. Any other goal is
    climbed, and in a small chamber from several starts and with moves between races.
    """
    limits, top = problem.spender.limits, problem.spender.ranges()[1]
    start = np.zeros_like(top) if start is None else start
    if problem.additive:
        return split_budget(problem.worth_near(start), problem.spender, problem.zooms)
    open_races = np.flatnonzero(top > limits.required())
    few, starts = len(open_races) <= FEW_RACES, [start]
    if few:
        starts += [top, *(np.where(np.arange(len(top)) == race, top, 0) for race in open_races)]
    small, selective = len(top) <= _SMALL_CHAMBER, limits.most_races or limits.smallest_gift
    if not (small or few or selective):
        first = problem.goal.assess(problem.shift(start), approximate=True)
        return _climb(problem, first.stakes, _SAFE_STEP).amounts
    climbs = (_climb(problem, problem.assess(point).stakes) for point in starts)
    best = max(climbs, key=_VALUE)
    while True:
        moves: list[Floats] = []
        if small and selective:
            moves += _swaps(problem, best.amounts)
        if few and limits.unit:
            moves += _transfers(problem.spender, best.amounts)
        tried = (_Scored(problem.value(move), move) for move in moves)
        moved = max(tried, key=_VALUE, default=best)
        if moved.value <= best.value + _ROUNDING * abs(best.value):
            return best.amounts
        best = max(moved, _climb(problem, problem.assess(moved.amounts).stakes), key=_VALUE)


class Menu:
    """The amounts among which a spender chooses, as the knapsack search takes them."""

    def __init__(self, spender: Spender) -> None:
        self._limits = limits = spender.limits
        self.first, self.top = spender.ranges()
        races, locked = len(self.top), limits.least[limits.least == limits.most].sum()
        self.budget = locked + float(limits.floor(np.array(spender.budget - locked)))
        self.most_races = min(limits.most_races or races, races)
        self._forced = (limits.least > 0) | ((self.first == 0) & (self.most_races == races))
        caps = [channel.cap for channel in limits.channels[:-1]]
        self._kinks = np.cumsum(caps, axis=0).reshape(-1, races)
        self._base = spender.base
        self.ratio = ((self._base + self.top) / (self._base + self.first)) ** (1 / (_OPTIONS - 1))

    def coarse(self, bend: float = np.inf) -> Floats:
        """(options, races): each race's whole range, in steps that multiply its money by ``ratio``.

        If values also ``bend`` at an amount below the base, the steps are finer among small sums.
        """
        steps, start = np.arange(_OPTIONS)[:, None], np.minimum(self._base, bend or np.inf)
        ratio = ((start + self.top) / (start + self.first)) ** (1 / (_OPTIONS - 1))
        geometric = (start + self.first) * ratio**steps - start
        between = np.maximum(geometric, self.first + steps * self._limits.unit)[1:-1]
        return self.allowed(np.vstack([self.first, between, self.top]))

    def allowed(self, options: Floats) -> Floats:
        """``options`` within the limits and in order, with the amounts that fill a channel."""
        options = np.vstack([options, np.clip(self._kinks, options[0], options[-1])])
        return np.sort(np.clip(self._limits.floor(options), self.first, self.top), axis=0)

    def choose(self, options: Floats, values: Floats) -> Floats:
        """The best amounts (races,), given the ``values`` of the allowed ``options``."""
        values = np.vstack([np.where(self._forced, -np.inf, 0), values])
        options = np.vstack([np.zeros_like(self.top), options])
        rows = [np.ascontiguousarray(array.T) for array in (options, values)]
        return best_split(rows[0], rows[1], self.budget, self.most_races)

    def rounded(self, amounts: Floats) -> Floats:
        """Down to whole units, locked gifts aside."""
        limits = self._limits
        return np.where(limits.least == limits.most, limits.least, limits.floor(amounts))


def split_budget(worth: Curve, spender: Spender, zooms: int = _ZOOMS) -> Floats:
    """Maximise a sum of per-race values: on a coarse grid of amounts, then on finer ones."""
    menu, limits = Menu(spender), spender.limits
    options = menu.coarse()
    amounts = menu.choose(options, worth(options))
    step = (spender.base + np.maximum(amounts, menu.first)) * (menu.ratio - 1)
    offsets = np.arange(-_ZOOM_OPTIONS, _ZOOM_OPTIONS + 1)[:, None]
    for _ in range(zooms):
        step = step * _ZOOM_REACH / _ZOOM_OPTIONS
        near = np.maximum(amounts, menu.first) + offsets * np.maximum(
            limits.floor(step), limits.unit
        )
        # The cheapest option stays, so that a race can still be dropped for another.
        options = menu.allowed(np.vstack([menu.first, near]))
        amounts = menu.choose(options, worth(options))
    return menu.rounded(amounts)


def _climb(problem: Problem, stakes: Floats, safe_step: float = 0.0) -> _Scored:
    """Solve with the stakes held fixed, then update them; more gently after each overshoot.

    A step that promises less than ``safe_step`` of the gain is taken on trust, and is the last.
    """
    coefficients = problem.curves.weighed(stakes)
    best_value, best, step_size = -np.inf, np.zeros_like(problem.given), 1.0
    for _ in range(_MAX_ROUNDS):
        worth = problem.worth(coefficients)
        amounts = split_budget(worth, problem.spender, problem.zooms)
        gain = worth(amounts).sum()
        promised = gain - worth(best).sum() if best_value > -np.inf else np.inf
        if promised <= _TOLERANCE * abs(gain):
            break
        if step_size == 1 and promised <= safe_step * abs(gain):
            return _Scored(best_value + promised, amounts)
        value, stakes = problem.assess(amounts)
        if value > best_value:
            best_value, best = value, amounts
        else:
            step_size /= 2
        coefficients = coefficients + step_size * (problem.curves.weighed(stakes) - coefficients)
    return _Scored(best_value, best)


def _swaps(problem: Problem, amounts: Floats) -> Iterator[Floats]:
    """Plans that drop one of the least useful races for one of the most promising."""
    limits, (first, top) = problem.spender.limits, problem.spender.ranges()
    worth = problem.worth_near(amounts)
    funded, unfunded = np.argsort(worth(amounts)), np.argsort(-worth(top))
    givers = funded[((amounts > 0) & (limits.least == 0))[funded]]
    takers = unfunded[((amounts == 0) & (top > 0))[unfunded]]
    spare = max(problem.spender.budget - amounts.sum(), 0)
    for giver, taker in product(givers[:_SWAPPED], takers[:_SWAPPED]):
        plan = amounts.copy()
        plan[giver], plan[taker] = 0, min(limits.floor(amounts + spare)[giver], top[taker])
        if plan[taker] >= first[taker]:
            yield plan


def _transfers(spender: Spender, amounts: Floats) -> Iterator[Floats]:
    """Every allowed plan that moves some round sum from one race to another."""
    limits, (first, top) = spender.limits, spender.ranges()
    for giver, taker in permutations(np.flatnonzero(top > limits.required()), 2):
        parts = amounts[giver] / _TRANSFER_PARTS * np.arange(1, _TRANSFER_PARTS + 1)
        for moved in np.unique(limits.floor(np.append(parts, limits.unit))):
            plan = amounts.copy()
            plan[giver] -= moved
            plan[taker] += moved
            fits = np.where(plan == 0, limits.least == 0, (first <= plan) & (plan <= top)).all()
            if moved and fits and np.count_nonzero(plan) <= (limits.most_races or len(plan)):
                yield plan
