"""From a forecast, a budget and limits to a plan. Nothing here reads a file or the clock."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, CHANGES, ROUTINE, Note
from hustings.core.tables.limits import Limits
from hustings.errors import InputError, check_choice, check_range, some
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.summary import percent
from hustings.money.autumn import resolved_share
from hustings.money.objective.contest import MAJORITIES, Contest, is_control
from hustings.money.objective.curves import Curve
from hustings.money.objective.goals import marginal_values
from hustings.money.plans import gains
from hustings.money.plans.base import Base
from hustings.money.plans.electorates import party_races
from hustings.money.plans.reasons import reasons
from hustings.money.plans.reserve import (
    EARLY_DAYS,
    EARLY_PREMIUM,
    early_amounts,
    early_money_note,
    with_commitments,
)
from hustings.money.plans.result import (
    ADDED_MONEY,
    ALL_BUT_SETTLED,
    LONG_SHOT,
    PARTY_NAMES,
    WHOLE_BUDGET,
    Plan,
    rounded,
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
from hustings.numerics.arrays import Floats
from hustings.numerics.threads import serial_blas
from hustings.wording import option

_HALF_DOLLAR = 0.5  # less prints as $0
_NO_SEATS = 1e-12  # a gain this small is rounding error

_HOPELESS = 0.01  # a bet on a race with less of a chance is never robust
_MUCH = 0.1  # of a plan's money

# New money is not a campaign: by default it may match what a side has without it, and no more.
_GROWTH = 2.0
_GROWTH_ON_ONE_CURVE = 5.0  # a user who names a curve trusts it further
_CURVE_WORDS = {"log": "log", "sqrt": "square-root", "linear": "linear"}


@dataclass(frozen=True, kw_only=True)
class Response:
    """How money is taken to move the vote.

    Attributes:
        theta: The rise in share from multiplying a toss-up's money by e.
        curve: The one curve to plan for. Without it, added money hedges over all of them.
        max_growth: The factor within which the curve is trusted, if not the usual one.
        early_premium: How much more a race's first dollar does if it is committed early.
    """

    theta: float = 0.01
    curve: str | None = None
    max_growth: float | None = None
    early_premium: float = EARLY_PREMIUM

    def __post_init__(self) -> None:
        check_range("theta", self.theta, 1e-6, 0.2)
        check_range("early_premium", self.early_premium, 0, 10)
        if self.curve is not None:
            check_choice("curve", self.curve, CURVES)
        if self.max_growth is not None:
            check_range("max_growth", self.max_growth, 1, 1e6)


@dataclass(frozen=True, kw_only=True, eq=False)
class Opponent:
    """The other party's new money. Without ``amounts`` (races,), it plays its equilibrium plan."""

    budget: float
    limits: Limits
    amounts: Floats | None = None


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
    request = _Request(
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
    made = _with_settled_goal(_explained(made, request, base), request.contest)
    return replace(
        made,
        title=f"{made.title}. {forecast.title}",
        notes=(*_independents(made, races), *made.notes, *base.notes, *forecast.notes),
        base=base.parts,
    )


def _with_settled_goal(plan: Plan, contest: Contest) -> Plan:
    """With a warning if the goal is all but lost or won. The plan then bets on a rare election."""
    if not is_control(contest.goal_name):
        return plan
    odds = contest.goal.value(np.zeros(plan.table.height))
    if "robust" in plan.table.columns:
        contested = pl.col("win_prob").is_between(_HOPELESS, 1 - _HOPELESS)
        plan = replace(plan, table=plan.table.with_columns(pl.col("robust") & contested))
    if min(odds, 1 - odds) >= ALL_BUT_SETTLED:
        return plan
    instead = option("goal", "seats" if len(contest.prospects.chambers) == 1 else MAJORITIES)
    is_lost = odds < ALL_BUT_SETTLED
    note = Note(
        "goal-all-but-lost" if is_lost else "goal-all-but-won",
        CHANGES,
        "The goal is all but {settled}: the {unit} is {odds}. This plan is for the rare election "
        "in which it is close, so it may fund races that now look {look}.",
        f"For the likely ones, use {instead}.",
        settled="lost" if is_lost else "won",
        unit=contest.unit,
        odds=percent(odds),
        look="hopeless" if is_lost else "safe",
    )
    return replace(plan, notes=(note, *plan.notes))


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


def _independents(plan: Plan, races: pl.DataFrame) -> list[Note]:
    """A note on any that the plan funds."""
    funded = plan.table.filter(pl.col("amount") > 0).select("district")
    names = races.filter("independent").join(funded, on="district", how="semi")["district"]
    if names.is_empty():
        return []
    template = "The plan counts a win by the independent in {races} as the party's."
    remedy = f"If they may not side with it, use {option('exclude')}."
    return [Note("independent-funded", ASSUMPTION, template, remedy, races=some(names))]


@dataclass(frozen=True, kw_only=True, eq=False)
class _Request:
    """All that a plan depends on.

    Attributes:
        races: As :func:`party_races` gives them.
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
    curve: str | None
    shapes: Sequence[str] = tuple(CURVES)
    opponent: Spender | None
    opponent_plan: Floats | None
    compare: Mapping[str, Floats]
    growth: float
    sensitivity: bool
    limits_at: Callable[[float], Limits]
    days_to_autumn: int
    early_premium: float


def _whole_budget_plan(request: _Request) -> Plan:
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
    plan = _result(request, WHOLE_BUDGET, amounts, values, columns)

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


def _added_money_plan(request: _Request) -> Plan:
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
    plan = _result(request, ADDED_MONEY, amounts, values, columns)
    if len(contest.prospects.chambers) > 1:
        names = request.races["district"]
        split = gains.added_money_split(
            contest, solution.problem, amounts, values, names, solution.cases
        )
        plan = replace(plan, chambers=split)
    long_shots = float(amounts[chance < LONG_SHOT].sum() / (amounts.sum() or 1))
    plan = replace(
        plan,
        notes=(*plan.notes, *_long_shot_notes(long_shots), *_model_notes(request)),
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


def _solve(request: _Request) -> _Solution:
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


def _budget_curve(request: _Request, solution: _Solution) -> pl.DataFrame:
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
    plan: Plan, request: _Request, amounts: Floats, worth: Callable[[], Curve]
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


def _long_shot_notes(share: float) -> list[Note]:
    if round(share, 2) == 0:
        return []
    template = "{share:.0%} of the money is for races with under a {least:.0%} chance."
    remedy = f"{option('min_chance')} leaves them out."
    weight = CHANGES if share >= _MUCH else ROUTINE
    return [Note("long-shots-funded", weight, template, remedy, share=share, least=LONG_SHOT)]


def _model_notes(request: _Request) -> list[Note]:
    spender = request.spender
    toss_up = replace(spender, base=np.ones(1), reference=1.0, limits=spender.limits.none(1))
    doubling = toss_up.shift(toss_up.base)[0]
    curve = _CURVE_WORDS[request.curve or MIDDLE_CURVE]
    notes = [
        Note(
            "gains-modelled",
            ASSUMPTION,
            "Gains are modelled, not measured. Single figures assume that doubling a toss-up's "
            "money adds {points:.2g} points to its share of the vote.",
            f"{option('theta')} and {option('curve')} set that.",
            curve=curve,
            theta=spender.theta,
            points=float(100 * doubling),
        )
    ]
    if request.opponent is not None:
        template = "The figures before and after this plan both count the opponent's new money."
        notes.append(Note("opponent-counted", ASSUMPTION, template))
        if request.opponent_plan is None and request.curve is None:
            template = "An equilibrium needs one curve, so both sides plan for the {curve} one."
            notes.append(Note("equilibrium-curve", ASSUMPTION, template, curve=curve))
    return notes


def _result(
    request: _Request,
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
        *contest.race_columns, **{k: pl.Series(v) for k, v in columns.items()}
    )
    placed, (chamber, *others) = float(amounts.sum()), contest.prospects.chambers
    if others:
        table = table.with_columns(request.races["office"])
    to_the_cent, notes = pl.col("amount").round(2), []
    if spender.budget - placed >= _HALF_DOLLAR:
        template = (
            "The rest is held back by the limits, by the bound on a race's growth, or because no "
            "other race can change the outcome."
        )
        remedy = f"{option('max_growth')} sets that bound."
        notes.append(Note("money-held-back", CHANGES, template, remedy))
    return Plan(
        title=f"A {rounded(spender.budget)} plan for {PARTY_NAMES[contest.party]}, aimed at "
        f"{contest.aim_words}",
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


def _explained(plan: Plan, request: _Request, base: Base) -> Plan:
    """With the column ``why``, and for added money ``base_assumed``."""
    table = plan.table
    if not base.nominal:
        races = request.races.select(
            "district",
            toss_up_base=pl.Series(np.asarray(request.spender.reference)),
            base_assumed=pl.Series(base.assumed[plan.party]),
        )
        table = table.join(races, "district", maintain_order="left")
    why = reasons(table, seeks_control=is_control(plan.goal) or plan.goal == MAJORITIES)
    return replace(plan, table=table.drop("toss_up_base", strict=False).with_columns(why))
