"""What a plan gains at other budgets, under other effects of money, and in each chamber."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from hustings.core.tables.limits import Limits
from hustings.money.objective.contest import Contest
from hustings.money.objective.curves import Curve
from hustings.money.objective.majorities import chance_of_control
from hustings.money.plans.result import TIED
from hustings.money.plans.search.hedge import Assumption, Hedge, concentration_discount
from hustings.money.plans.search.optimise import Problem, best_plan, split_budget
from hustings.money.plans.search.proportional import proportional_split
from hustings.money.plans.search.spender import TOSS_UP, Spender
from hustings.numerics.arrays import Floats

BUDGET_MULTIPLES = (0.1, 0.25, 0.5, 1, 2, 4)

_ROBUST = 0.5  # of what a dollar added to the best plan would gain
_NEXT_DOLLARS = 0.01  # of the budget
_CENT = 0.01

Planner = Callable[[Spender], Floats]
"""Gives the amounts for a spender with another budget."""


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
    close = distance <= max(TOSS_UP, distance.min())
    weights = close * (1 - 1e-12 * distance)  # so that a limit on races keeps the closest
    spender = problem.spender
    return proportional_split(weights, spender.budget, spender.limits, spender.ceiling)


def budget_curve(
    problem: Problem, amounts: Floats, planner: Planner, limits_at: Callable[[float], Limits]
) -> pl.DataFrame:
    """``budget, placed, races, gain`` for the plan at multiples of the budget."""
    spender, nothing = problem.spender, problem.value(np.zeros_like(amounts))
    rows = []
    for budget in (spender.budget * multiple for multiple in BUDGET_MULTIPLES):
        if budget >= spender.limits.required().sum():
            other = replace(spender, budget=budget, limits=limits_at(budget))
            plan = amounts if budget == spender.budget else planner(other)
            gain = problem.value(plan) - nothing
            rows.append({"budget": float(budget), **_size(plan), "gain": gain})
    return pl.DataFrame(rows)


def optimal_planner(problem: Problem, amounts: Floats) -> Planner:
    """The best plan on the problem's one curve. ``amounts`` is that for its own budget."""
    spender = problem.spender
    richest = replace(spender, budget=spender.budget * max(BUDGET_MULTIPLES))
    widest = Problem.of(problem.goal, richest, problem.given)
    return lambda other: best_plan(
        replace(widest, spender=other), amounts * other.budget / spender.budget
    )


def weighted_worth(cases: Sequence[Assumption], hedge: Hedge) -> Callable[[float], Curve]:
    """For a budget, a ``hedge``'s weighted sum of each race's gains, with the stakes it leaves."""
    weighted = np.flatnonzero(hedge.discounted + hedge.in_full).tolist()
    worths = [cases[place].problem.worth_near(hedge.amounts) for place in weighted]

    def worth(budget: float, options: Floats) -> Floats:
        gains = np.array([each(options) for each in worths])
        discounted = np.tensordot(hedge.discounted[weighted], gains, 1)
        in_full = np.tensordot(hedge.in_full[weighted], gains, 1)
        total: Floats = discounted * concentration_discount(options, budget) + in_full
        return total

    return lambda budget: partial(worth, budget)


def weighted_planner(cases: Sequence[Assumption], hedge: Hedge) -> Planner:
    """The best plan for that sum. Only its gain is shown, for which a coarse grid will do."""
    worth = weighted_worth(cases, hedge)
    return lambda other: split_budget(worth(other.budget), other, zooms=0)


def under_assumptions(
    cases: Sequence[Assumption], amounts: Floats
) -> tuple[pl.DataFrame, dict[str, Floats]]:
    """How ``amounts`` fare under each assumption: in all, and race by race.

    The table has each assumption's best plan (``placed, races, gain``), ``this_plan_gain`` and
    the share ``kept``. The columns have the least and the most that a race's chance rises, and
    whether it is ``robust``.
    """
    rows, rises, robust = [], [], amounts > 0
    for case in cases:
        problem, worth = case.problem, case.problem.worth_near(amounts)
        gain = case.gain(amounts)
        rows.append(
            {
                "curve": case.curve,
                "theta": case.theta,
                **_size(case.optimum),
                "gain": max(case.best_gain, gain),
                "this_plan_gain": gain,
                "kept": case.kept(gain),
            }
        )
        rises.append(problem.worth(problem.curves.of_seats)(amounts).clip(0))
        robust = robust & (worth(amounts) >= _ROBUST * _next_return(case, worth) * amounts)
    columns: dict[str, Any] = {
        "win_gain_low": np.min(rises, axis=0),
        "win_gain_high": np.max(rises, axis=0),
        "robust": robust,
    }
    return pl.DataFrame(rows), columns


def ranks(cases: Sequence[Assumption], hedge: Hedge) -> pl.Series:
    """Each race's place by its return on a usual amount. Races that are tied have the same place.

    A race is tied with the first of its group if the forecast cannot tell their returns apart. One
    that cannot be funded, or would gain nothing, has no place.
    """
    amounts, (first, top) = hedge.amounts, cases[0].problem.spender.ranges()
    usual = np.clip(amounts.sum() / max(np.count_nonzero(amounts), 1), first, top)
    gains = np.array([case.problem.worth_near(amounts)(usual) for case in cases])
    returns = (hedge.discounted + hedge.in_full) @ gains / np.maximum(usual, _CENT)
    places: list[int | None] = [None] * len(amounts)
    leader, leaders_place = np.inf, 0
    order = np.argsort(-returns, kind="stable")
    for place, race in enumerate(order[returns[order] > 0], start=1):
        if returns[race] < (1 - TIED) * leader:
            leader, leaders_place = returns[race], place
        places[race] = leaders_place
    return pl.Series("return_rank", places, pl.Int64)


def least_kept(cases: Sequence[Assumption], amounts: Floats) -> float:
    """The share of the best gain that ``amounts`` keep under the assumption least kind to them."""
    return min(case.kept(case.gain(amounts)) for case in cases)


def _next_return(case: Assumption, worth: Curve) -> float:
    """What a dollar added to the best plan would gain: the opportunity cost of any pick.

    The plan's average return would not do. On the log curve a few cheap races lift it far above
    what any further dollar could earn, and no toss-up would come near it.
    """
    best, spender = case.optimum, case.problem.spender
    more = np.minimum(best + _NEXT_DOLLARS * spender.budget, spender.ranges()[1])
    room = more > best + _CENT
    return float(np.max((worth(more) - worth(best))[room] / (more - best)[room], initial=0))


def _size(amounts: Floats) -> dict[str, float]:
    return {"placed": float(amounts.sum()), "races": int(np.count_nonzero(amounts))}


def budget_split(contest: Contest, amounts: Floats) -> pl.DataFrame:
    """``office, name, placed, races``, a row for each chamber."""
    return pl.DataFrame(
        {
            "office": chamber.office,
            "name": chamber.name,
            "placed": float(amounts[chamber.places].sum()),
            "races": int(np.count_nonzero(amounts[chamber.places].round())),
        }
        for chamber in contest.prospects.chambers
    )


def added_money_split(
    contest: Contest,
    problem: Problem,
    amounts: Floats,
    values: Floats,
    names: pl.Series,
    cases: Sequence[Assumption],
) -> pl.DataFrame:
    """The same, with what the plan does there, given each race's marginal ``values`` after it.

    ``next_gain`` is the rate, per million, at which a dollar more would serve the goal in the
    chamber's best race that has room for it, ``next_race``. ``share_low`` and ``share_high`` are
    the least and the most of the money that the best plan for any of ``cases`` gives the chamber.
    """
    prospects, spender = contest.prospects, problem.spender
    before, after = prospects.at(problem.given), prospects.at(problem.shift(amounts))
    room = amounts + 1 <= spender.limits.ranges(spender.ceiling)[1]
    rates = 1e6 * values * (spender.shift(amounts + 1) - spender.shift(amounts)) * room
    best_plans = [case.optimum for case in cases if case.best_gain > 0]
    rows = []
    for chamber in prospects.chambers:
        shares = [plan[chamber.places].sum() / plan.sum() for plan in best_plans]
        best = chamber.first + int(rates[chamber.places].argmax())
        rows.append(
            {
                "seats_before": before.seats(chamber),
                "seats_after": after.seats(chamber),
                "majority_before": chance_of_control(before, chamber, prospects.chambers),
                "majority_after": chance_of_control(after, chamber, prospects.chambers),
                "next_race": names[best] if rates[best] > 0 else None,
                "next_gain": float(rates[best]),
                "share_low": min(shares, default=None),
                "share_high": max(shares, default=None),
            }
        )
    figures = pl.DataFrame(rows, schema_overrides={"next_race": pl.String})
    figures = figures.with_columns(pl.exclude("next_race").cast(pl.Float64))
    return budget_split(contest, amounts).hstack(figures)
