"""How far to trust a plan's gain: other budgets, other effects of money, other plans."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from hustings.allocation.contest import Contest
from hustings.allocation.optimise import Problem, best_plan
from hustings.allocation.proportional import proportional_split
from hustings.numerics.arrays import Bools, Floats

THETAS = (0.005, 0.01, 0.02)

_BUDGET_MULTIPLES = (0.1, 0.25, 0.5, 1, 2, 4)
_TOSS_UP = 0.15  # how far from even a toss-up's chance may be


def compare_plans(contest: Contest, problem: Problem, plans: Mapping[str, Floats]) -> pl.DataFrame:
    """``plan, placed, races, gain, seats, majority``; the first plan is the baseline."""
    standings = [contest.standing(problem.shift(amounts)) for amounts in plans.values()]
    table = pl.DataFrame(
        standings, {"seats": pl.Float64, "majority": pl.Float64, "value": pl.Float64}
    )
    return table.select(
        plan=pl.Series(list(plans)),
        placed=pl.Series([float(amounts.sum()) for amounts in plans.values()]),
        races=pl.Series([int(np.count_nonzero(amounts)) for amounts in plans.values()]),
        gain=pl.col("value") - pl.col("value").first(),
        seats="seats",
        majority="majority",
        value="value",
    )


def toss_up_plan(problem: Problem, win_prob: Floats) -> Floats:
    """An equal split over the toss-ups, or the closest race if there is none, within the limits."""
    distance = np.abs(win_prob - 0.5)
    close = distance <= max(_TOSS_UP, distance.min())
    weights = close * (1 - 1e-12 * distance)  # so that a limit on races keeps the closest
    spender = problem.spender
    return proportional_split(weights, spender.budget, spender.limits, spender.ceiling)


def budget_curve(problem: Problem, amounts: Floats) -> pl.DataFrame:
    """``budget, placed, races, gain`` for the best plan at multiples of the budget."""
    spender = problem.spender
    budgets = [spender.budget * multiple for multiple in _BUDGET_MULTIPLES]
    widest = _respanned(replace(problem, spender=replace(spender, budget=budgets[-1])))
    nothing = problem.assess(0 * amounts).value
    rows = []
    for budget in sorted({b for b in budgets if b >= spender.limits.required().sum()}):
        other = replace(widest, spender=replace(spender, budget=budget))
        plan = (
            amounts
            if budget == spender.budget
            else best_plan(other, amounts * budget / spender.budget)
        )
        rows.append({"budget": float(budget), **_figures(other, plan, nothing)})
    return pl.DataFrame(rows)


def theta_table(problem: Problem, amounts: Floats) -> tuple[pl.DataFrame, Bools]:
    """The best plan's figures at each θ, this plan's gain there, and the races always funded."""
    rows, always = [], amounts > 0
    for theta in sorted({*THETAS, problem.spender.theta}):
        given = problem.given * theta / problem.spender.theta
        other = replace(problem, spender=replace(problem.spender, theta=theta), given=given)
        plan = amounts if theta == problem.spender.theta else best_plan(_respanned(other), amounts)
        nothing = other.assess(0 * amounts).value
        kept = other.assess(amounts).value - nothing
        rows.append({"theta": theta, **_figures(other, plan, nothing), "this_plan_gain": kept})
        always = always & (plan > 0)
    return pl.DataFrame(rows), always


def _figures(problem: Problem, amounts: Floats, nothing: float) -> dict[str, float]:
    gain = problem.assess(amounts).value - nothing
    return {"placed": float(amounts.sum()), "races": int(np.count_nonzero(amounts)), "gain": gain}


def _respanned(problem: Problem) -> Problem:
    return Problem.of(problem.goal, problem.spender, problem.given)
