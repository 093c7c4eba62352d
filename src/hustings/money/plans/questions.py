"""The two questions that a plan can answer, each as a whole result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from hustings.money.objective.contest import Contest
from hustings.money.objective.goals import marginal_values
from hustings.money.plans import gains
from hustings.money.plans.result import ADDED_MONEY, LONG_SHOT, PARTY_NAMES, WHOLE_BUDGET, Plan
from hustings.money.plans.search.assumptions import MIDDLE_CURVE, Assumption, assumptions
from hustings.money.plans.search.equilibrium import (
    added_money_equilibrium,
    whole_budget_equilibrium,
)
from hustings.money.plans.search.hedge import Hedge, hedged_plan
from hustings.money.plans.search.optimise import Problem, best_plan
from hustings.money.plans.search.proportional import proportional_split
from hustings.money.plans.search.spender import CURVES, Spender
from hustings.money.plans.split import added_money_split, budget_split
from hustings.numerics.arrays import Floats
from hustings.numerics.threads import serial_blas

_HALF_DOLLAR = 0.5  # less prints as $0
_NO_SEATS = 1e-12  # a gain this small is rounding error


@dataclass(frozen=True, kw_only=True, eq=False)
class Request:
    """All that a plan depends on.

    Attributes:
        races: ``district, recipient, office``.
        curve: The one curve to plan for. Without it, the plan hedges over ``shapes``.
        shapes: The curves that a plan for added money is judged under.
        opponent: The other side, if it is to be modelled.
        opponent_plan: Its amounts; without them it plays its equilibrium plan.
        compare: Other plans to score, by name.
        growth: The factor within which the response curve is trusted.
    """

    races: pl.DataFrame
    contest: Contest
    spender: Spender
    curve: str | None = None
    shapes: Sequence[str] = tuple(CURVES)
    opponent: Spender | None = None
    opponent_plan: Floats | None = None
    compare: Mapping[str, Floats] = field(default_factory=dict)
    growth: float = 5.0
    sensitivity: bool = True


@serial_blas()
def whole_budget_plan(request: Request) -> Plan:
    """Equation 15. With ``opponent_plan``, the best response to it on the true objective.

    Equal returns at the margin, Q_i·x_i^(ρ − 1)/m_i^ρ for the power ρ, put each amount x_i in
    proportion to (Q_i/m_i^ρ)^(1/(1 − ρ)), where m_i follows the race's size. The paper's logarithm
    has ρ = 0.
    """
    goal, spender, opponent = request.contest.goal, request.spender, request.opponent
    if request.opponent_plan is not None:
        ceiling = request.growth * np.maximum(request.opponent_plan, spender.base)
        bounded, shapes = replace(spender, ceiling=ceiling), [request.curve or "log"]
        plan = added_money_plan(replace(request, spender=bounded, shapes=shapes))
        return replace(plan, question=WHOLE_BUDGET)
    rest = None
    if opponent is not None:
        rest = whole_budget_equilibrium(goal, spender, opponent, request.growth)
    values = marginal_values(goal, np.zeros_like(spender.base) if rest is None else rest.shift)
    size = spender.reference / np.max(spender.reference)
    weights = (values / size**spender.power) ** (1 / (1 - spender.power))
    amounts = proportional_split(weights, spender.budget, spender.limits)
    columns = {} if rest is None else {"opponent_amount": rest.other}
    plan = _plan(request, WHOLE_BUDGET, amounts, values, columns)
    if len(request.contest.prospects.chambers) > 1:
        plan = replace(plan, chambers=budget_split(request.contest, amounts))
    return replace(plan, exploitability=None if rest is None else rest.exploitability)


@dataclass(frozen=True, kw_only=True, eq=False)
class _Solution:
    """The amounts of added money, and what was worked out on the way to them.

    Attributes:
        problem: The choice under the one curve that single figures use.
        cases: The effects of money that the plan is judged under, if any.
        hedge: The weights on those cases, if the plan was made for all of them.
        theirs: The opponent's amounts.
        exploitability: How far the two are from an equilibrium, if one was sought.
    """

    amounts: Floats
    problem: Problem
    cases: Sequence[Assumption]
    hedge: Hedge | None
    theirs: Floats | None
    exploitability: float | None


@serial_blas()
def added_money_plan(request: Request) -> Plan:
    """The plan for new money, with what it gains and how far that can be trusted."""
    contest, spender, solution = request.contest, request.spender, _solve(request)
    amounts, shift = solution.amounts, solution.problem.shift(solution.amounts)
    chance = contest.prospects.at().win_probability
    columns: dict[str, Floats | pl.Series] = {
        "base": spender.base,
        "win_prob_after": contest.prospects.at(shift).win_probability,
    }
    curves = None
    if solution.cases:
        curves, ranges = gains.under_assumptions(solution.cases, amounts)
        columns |= ranges
    if solution.hedge is not None:
        columns["return_rank"] = gains.ranks(solution.cases, solution.hedge)
    if solution.theirs is not None:
        columns["opponent_amount"] = solution.theirs
    values = marginal_values(contest.goal, shift)
    plan = _plan(request, ADDED_MONEY, amounts, values, columns)
    if len(contest.prospects.chambers) > 1:
        names = request.races["district"]
        split = added_money_split(contest, solution.problem, amounts, values, names, solution.cases)
        plan = replace(plan, chambers=split)
    plan = replace(
        plan,
        notes=(*_model_notes(request), *plan.notes),
        exploitability=solution.exploitability,
        toss_up_base=float(np.median(spender.reference)),
        long_shot_share=float(amounts[chance < LONG_SHOT].sum() / (amounts.sum() or 1)),
    )
    if curves is not None:
        plan = _with_range(plan, curves)
    others = dict(request.compare)
    if request.sensitivity and spender.budget > 0:
        others["equal over toss-ups"] = gains.toss_up_plan(solution.problem, chance)
        plan = replace(plan, budget_curve=_budget_curve(request, solution))
    return _with_comparison(plan, contest, solution, others)


def _solve(request: Request) -> _Solution:
    goal, spender, opponent = request.contest.goal, request.spender, request.opponent
    amounts, theirs, exploitability, hedge = None, request.opponent_plan, None, None
    if opponent is not None and theirs is None:
        rest = added_money_equilibrium(goal, spender, opponent)
        amounts, theirs, exploitability = rest.own, rest.other, rest.exploitability
    given = np.zeros_like(spender.base)
    if opponent is not None and theirs is not None:
        given = -opponent.shift(theirs)
    cases: Sequence[Assumption] = ()
    if request.curve is None or request.sensitivity:
        cases = assumptions(goal, spender, opponent, theirs, request.shapes)
    if request.curve is None and amounts is None:
        hedge = hedged_plan(cases)
        problem, amounts = Problem(goal, cases[0].problem.curves, spender, given), hedge.amounts
    else:
        problem = Problem.of(goal, spender, given)
    return _Solution(
        amounts=best_plan(problem) if amounts is None else amounts,
        problem=problem,
        cases=cases,
        hedge=hedge,
        theirs=theirs,
        exploitability=exploitability,
    )


def _budget_curve(request: Request, solution: _Solution) -> pl.DataFrame:
    problem, amounts = solution.problem, solution.amounts
    if solution.hedge is None:
        return gains.budget_curve(problem, amounts, gains.optimal_planner(problem, amounts))
    richest = replace(request.spender, budget=request.spender.budget * max(gains.BUDGET_MULTIPLES))
    widest = assumptions(problem.goal, richest, request.opponent, solution.theirs, request.shapes)
    planner = gains.weighted_planner(widest, solution.hedge)
    return gains.budget_curve(problem, amounts, planner)


def _with_range(plan: Plan, curves: pl.DataFrame) -> Plan:
    """With how the plan fares under each effect of money."""
    return replace(
        plan,
        curves=curves,
        thetas=curves.filter(curve=plan.curve or MIDDLE_CURVE).drop("curve", "kept"),
        gain_low=min(curves["this_plan_gain"]),
        gain_high=max(curves["this_plan_gain"]),
        least_kept=min(curves["kept"]),
    )


def _with_comparison(
    plan: Plan, contest: Contest, solution: _Solution, others: Mapping[str, Floats]
) -> Plan:
    """With what the plan gains over no new money, and what the ``others`` would."""
    plans = {"no new money": np.zeros_like(solution.amounts), "this plan": solution.amounts}
    compared = gains.compare_plans(contest, solution.problem, {**plans, **others})
    if solution.cases:
        kept = [gains.least_kept(solution.cases, amounts) for amounts in others.values()]
        compared = compared.with_columns(least_kept=pl.Series([None, plan.least_kept, *kept]))
    before, after = compared.head(len(plans)).iter_rows(named=True)
    seats = after["seats"] - before["seats"]
    if contest.goal_name == "median":
        sign = -1 if contest.party == "D" else 1  # the goal's value rises toward the party
        plan = replace(
            plan, median_before=sign * before["value"], median_after=sign * after["value"]
        )
    always_listed = dict.fromkeys(("dollars_per_seat", "majority_before", "majority_after"))
    return replace(
        plan,
        plans=compared.drop("value"),
        diagnostics={**plan.diagnostics, **always_listed},
        gain=after["gain"],
        seats_gain=seats,
        dollars_per_seat=after["placed"] / seats if seats > _NO_SEATS else None,
        seats_before=before["seats"],
        seats_after=after["seats"],
        majority_before=before["majority"],
        majority_after=after["majority"],
    )


def _model_notes(request: Request) -> list[str]:
    spender = request.spender
    toss_up = replace(spender, base=np.ones(1), reference=1.0, limits=spender.limits.none(1))
    doubling = toss_up.shift(toss_up.base)[0]
    curve = request.curve or MIDDLE_CURVE
    notes = [
        f"Gains are modelled, not measured. Single figures use the {curve} curve at θ = "
        f"{spender.theta:g}, on which doubling a toss-up's money adds {100 * doubling:.2g} points "
        "to its share of the vote."
    ]
    if request.opponent is not None:
        notes.append("The figures before and after this plan both count the opponent's new money.")
        if request.opponent_plan is None and request.curve is None:
            notes.append(f"An equilibrium needs one curve, so both sides plan for {curve}.")
    return notes


def _plan(
    request: Request,
    question: str,
    amounts: Floats,
    values: Floats,
    columns: Mapping[str, Floats | pl.Series],
) -> Plan:
    contest, spender = request.contest, request.spender
    channels = [channel.name for channel in spender.limits.channels]
    used = [pl.when(pl.col(name).round(2) > 0).then(pl.lit(name)) for name in channels]
    channel = pl.concat_str(used, separator=" + ", ignore_nulls=True) if used else pl.lit("any")
    table = request.races.select(
        "district",
        marginal_value=pl.Series(values),
        amount=pl.Series(amounts),
        recipient="recipient",
        **dict(zip(channels, map(pl.Series, spender.limits.by_channel(amounts)), strict=True)),
    )
    table = table.insert_column(4, pl.when(pl.col("amount") > 0).then(channel).alias("channel"))
    table = table.with_columns(
        *contest.race_columns(), **{k: pl.Series(v) for k, v in columns.items()}
    )
    placed, (chamber, *others) = float(amounts.sum()), contest.prospects.chambers
    if others:
        table = table.with_columns(request.races["office"])
    to_the_cent, notes = pl.col("amount").round(2), []
    if spender.budget - placed >= _HALF_DOLLAR:
        notes.append(
            "The rest is held back by the limits, by the bound on a race's growth (--max-growth), "
            "or because no other race can change the outcome."
        )
    return Plan(
        title=f"A plan for ${spender.budget:,.0f}: {PARTY_NAMES[contest.party]}, "
        f"goal {contest.goal_name}",
        table=table.sort(to_the_cent, "marginal_value", descending=True, maintain_order=True),
        notes=tuple(notes),
        question=question,
        party=contest.party,
        goal=contest.goal_name,
        unit=contest.unit,
        budget=spender.budget,
        seats_needed=None if others else chamber.needed,
        theta=spender.theta,
        curve=request.curve,
        max_growth=request.growth,
        majority_words=contest.majority_words,
        seats_word=chamber.unit,
        donor=None,
        as_of=None,
        placed=placed,
        unplaced=round(max(spender.budget - placed, 0.0), 2),
        races=int(np.count_nonzero(amounts >= min(_HALF_DOLLAR, 1e-6 * spender.budget or 1))),
    )
