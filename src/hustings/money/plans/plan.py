"""From a forecast, a budget and limits to a plan. Nothing here reads a file or the clock."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.core.tables.limits import Limits
from hustings.errors import InputError
from hustings.forecasting.results.forecast import Forecast
from hustings.money.autumn import resolved_share
from hustings.money.objective.contest import MAJORITIES, Contest
from hustings.money.objective.curves import Curve
from hustings.money.objective.goals import marginal_values
from hustings.money.plans import gains
from hustings.money.plans.base import Base
from hustings.money.plans.electorates import party_races
from hustings.money.plans.request import Opponent, Request, Response
from hustings.money.plans.reserve import (
    EARLY_DAYS,
    early_amounts,
    early_money_note,
    with_commitments,
)
from hustings.money.plans.result import (
    ADDED_MONEY,
    LONG_SHOT,
    WHOLE_BUDGET,
    Plan,
)
from hustings.money.plans.search.equilibrium import (
    added_money_equilibrium,
    whole_budget_equilibrium,
)
from hustings.money.plans.search.hedge import (
    MIDDLE_CURVE,
    Assumption,
    Hedge,
    assumptions,
    hedged_plan,
    with_fixed_stakes,
)
from hustings.money.plans.search.optimise import Problem, best_plan
from hustings.money.plans.search.proportional import proportional_split
from hustings.money.plans.search.spender import CURVES, Spender, toss_up_base
from hustings.money.plans.write_up import (
    explained,
    independent_notes,
    long_shot_notes,
    model_notes,
    with_settled_goal,
    written_up,
)
from hustings.numerics.arrays import Floats
from hustings.numerics.threads import serial_blas
from hustings.wording import option

_NO_SEATS = 1e-12  # a gain this small is rounding error


# New money is not a campaign: by default it may match what a side has without it, and no more.
_GROWTH = 2.0
_GROWTH_ON_ONE_CURVE = 5.0  # a user who names a curve trusts it further


@serial_blas()
def plan(
    forecast: Forecast,
    budget: float,
    limits: Limits,
    *,
    contest: Contest,
    base: Base,
    response: Response | None = None,
    opponent: Opponent | None = None,
    compare: Floats | None = None,
    sensitivity: bool = True,
    days_to_autumn: int | None = None,
    limits_at: Callable[[float], Limits] | None = None,
) -> Plan:
    """The plan that adds ``budget`` to ``base``; or, on a nominal base, splits it as a whole.

    Args:
        contest: The party's view of the forecast. Plans that are given the same one share work,
            and most if the largest budget comes first.
        compare: (races,): the user's own plan, to score beside this one.
        sensitivity: Whether to plan at other budgets too, and judge other plans and curves.
        days_to_autumn: If they are many, part of the budget is held until then.
        limits_at: The limits for another budget, if they are not the same.
    """
    response = response or Response()
    races = party_races(forecast, contest.party)
    limits.check(budget, races["district"].to_list())
    curve = response.curve
    if base.nominal:
        curve = curve or "log"
        _check_whole_budget(budget, curve, opponent, compared=compare is not None)
    growth = response.max_growth or (_GROWTH_ON_ONE_CURVE if curve else _GROWTH)

    def spender(party: str, dollars: float, allowed: Limits) -> Spender:
        return Spender(
            budget=dollars,
            base=base.dollars[party],
            ceiling=(growth - 1) * base.dollars[party],
            limits=allowed,
            theta=response.theta,
            power=CURVES[curve or MIDDLE_CURVE],
            reference=_toss_up_bases(forecast, races, base.dollars[party]),
        )

    other = "R" if contest.party == "D" else "D"
    request = Request(
        races=races,
        contest=contest,
        spender=spender(contest.party, budget, limits),
        curve=curve,
        opponent=spender(other, opponent.budget, opponent.limits) if opponent else None,
        opponent_plan=opponent.amounts if opponent else None,
        compare={} if compare is None else {"your plan": compare},
        growth=growth,
        sensitivity=sensitivity,
        limits_at=limits_at or (lambda _: limits),
        days_to_autumn=days_to_autumn or 0,
        early_premium=response.early_premium,
    )
    made = _whole_budget_plan(request) if base.nominal else _added_money_plan(request)
    made = with_settled_goal(explained(made, request, base), request.contest)
    return replace(
        made,
        title=f"{made.title}. {forecast.title}",
        notes=(*independent_notes(made, races), *made.notes, *base.notes, *forecast.notes),
        base=base.parts,
    )


def _check_whole_budget(
    budget: float, curve: str, opponent: Opponent | None, *, compared: bool
) -> None:
    if compared and (opponent is None or opponent.amounts is None):
        raise InputError(
            f"Plans are compared as added money. Give {option('spent')} or {option('as_of')} too."
        )
    if curve == "linear":
        raise InputError("A whole budget needs diminishing returns: the log or sqrt curve.")
    if opponent is not None and opponent.amounts is None and (curve != "log" or not budget):
        raise InputError(
            "An equilibrium of whole budgets needs the log curve, and money on both sides."
        )


def _toss_up_bases(forecast: Forecast, races: pl.DataFrame, base: Floats) -> Floats:
    """Each chamber's curves are set by its own toss-ups, so that a plan for it alone agrees."""
    chance, size = races["win_prob"].to_numpy(), races["size"].to_numpy()
    places = [chamber.places for chamber in forecast.chambers]
    return np.concatenate([toss_up_base(base[at], chance[at], size[at]) for at in places])


def _whole_budget_plan(request: Request) -> Plan:
    """Equation 15. With ``opponent_plan``, the best response to it on the true objective.

    Equal returns at the margin, Q_i·x_i^(ρ − 1)/m_i^ρ for the power ρ, put each amount x_i in
    proportion to (Q_i/m_i^ρ)^(1/(1 − ρ)), where m_i follows the race's size. The paper's logarithm
    has ρ = 0.
    """
    goal, spender, opponent = request.contest.goal, request.spender, request.opponent
    if request.opponent_plan is not None:
        ceiling = request.growth * np.maximum(request.opponent_plan, spender.base)
        bounded, shapes = replace(spender, ceiling=ceiling), [request.curve or "log"]
        plan = _added_money_plan(replace(request, spender=bounded, shapes=shapes))
        return replace(plan, question=WHOLE_BUDGET)
    rest = None
    if opponent is not None:
        rest = whole_budget_equilibrium(goal, spender, opponent, request.growth)
    values = marginal_values(goal, np.zeros_like(spender.base) if rest is None else rest.shift)
    size = spender.reference / np.max(spender.reference)
    weights = (values / size**spender.power) ** (1 / (1 - spender.power))
    amounts = proportional_split(weights, spender.budget, spender.limits)
    columns = {} if rest is None else {"opponent_amount": rest.other}
    plan = written_up(request, WHOLE_BUDGET, amounts, values, columns)

    def worth(dollars: Floats) -> Floats:
        rise = dollars**spender.power if spender.power else np.log1p(dollars)
        return values / size**spender.power * rise

    unbounded = replace(spender, ceiling=np.full_like(amounts, np.inf))
    plan = _with_reserve(plan, replace(request, spender=unbounded), amounts, lambda: worth)
    if len(request.contest.prospects.chambers) > 1:
        plan = replace(plan, chambers=gains.budget_split(request.contest, amounts))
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

    def worth(self) -> Curve:
        """Each race's value as a function of its amount, as the search counted it."""
        if self.hedge is None:
            return self.problem.worth_near(self.amounts)
        return gains.weighted_worth(self.cases, self.hedge)(self.problem.spender.budget)


def _added_money_plan(request: Request) -> Plan:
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
    plan = written_up(request, ADDED_MONEY, amounts, values, columns)
    if len(contest.prospects.chambers) > 1:
        names = request.races["district"]
        split = gains.added_money_split(
            contest, solution.problem, amounts, values, names, solution.cases
        )
        plan = replace(plan, chambers=split)
    long_shots = float(amounts[chance < LONG_SHOT].sum() / (amounts.sum() or 1))
    plan = replace(
        plan,
        notes=(*plan.notes, *long_shot_notes(long_shots), *model_notes(request)),
        exploitability=solution.exploitability,
        toss_up_base=float(np.median(spender.reference)),
        long_shot_share=long_shots,
    )
    if curves is not None:
        plan = _with_range(plan, curves)
    plan = _with_reserve(plan, request, amounts, solution.worth)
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
        cases = with_fixed_stakes(assumptions(goal, spender, opponent, theirs, request.shapes))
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
        planner = gains.optimal_planner(problem, amounts)
    else:
        most = request.spender.budget * max(gains.BUDGET_MULTIPLES)
        richest, shapes = replace(request.spender, budget=most), request.shapes
        widest = assumptions(problem.goal, richest, request.opponent, solution.theirs, shapes)
        planner = gains.weighted_planner(widest, solution.hedge)
    return gains.budget_curve(problem, amounts, planner, request.limits_at)


def _with_reserve(
    plan: Plan, request: Request, amounts: Floats, worth: Callable[[], Curve]
) -> Plan:
    """With what to commit now and what to hold, if the plan is early."""
    days, goal, limits = request.days_to_autumn, request.contest.goal, request.spender.limits
    if days <= EARLY_DAYS or not amounts.any():
        return plan
    names, premium = request.races["district"], request.early_premium
    early = early_amounts(
        amounts,
        worth(),
        request.spender,
        goal.prospects.outcomes,
        goal.assess(np.zeros_like(amounts)).stakes,
        order=names.arg_sort().to_numpy(),
        resolved=resolved_share(days),
        premium=premium,
    )
    now = np.where(early == amounts, amounts, limits.floor(early))
    now = np.maximum(np.where(now >= limits.smallest_gift, now, 0), limits.required())
    plan = with_commitments(plan, names, now, early_money_note(premium))
    return replace(plan, early_premium=premium)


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
    if contest.goal_name == MAJORITIES:
        plan = replace(plan, majorities_before=before["value"], majorities_after=after["value"])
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
