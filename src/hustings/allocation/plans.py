"""The two questions that a plan can answer, each as a whole result."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from hustings.allocation import gains
from hustings.allocation.contest import GOAL_UNITS, Contest
from hustings.allocation.equilibrium import added_money_equilibrium, whole_budget_equilibrium
from hustings.allocation.goals import marginal_values
from hustings.allocation.optimise import Problem, best_plan
from hustings.allocation.proportional import proportional_split
from hustings.allocation.spender import Spender
from hustings.numerics.arrays import Floats
from hustings.numerics.threads import serial_blas
from hustings.tables.limits import Limits
from hustings.tables.plan import PARTY_NAMES, Plan
from hustings.tables.result import Value


@dataclass(frozen=True, kw_only=True, eq=False)
class Request:
    """All that a plan depends on.

    Attributes:
        races: ``district, recipient``.
        opponent: The other side, if it is to be modelled.
        opponent_plan: Its amounts; without them it plays its equilibrium plan.
        compare: Other plans to score, by name.
        growth: The factor within which the response curve is trusted.
    """

    races: pl.DataFrame
    contest: Contest
    spender: Spender
    opponent: Spender | None = None
    opponent_plan: Floats | None = None
    compare: Mapping[str, Floats] = field(default_factory=dict)
    growth: float = 5.0
    sensitivity: bool = True


@serial_blas()
def whole_budget_plan(request: Request) -> Plan:
    """Equation 15. With ``opponent_plan``, the best response to it on the true objective."""
    goal, spender, opponent = request.contest.goal, request.spender, request.opponent
    if request.opponent_plan is not None:
        ceiling = request.growth * np.maximum(request.opponent_plan, spender.base)
        plan = added_money_plan(replace(request, spender=replace(spender, ceiling=ceiling)))
        return replace(plan, settings={**plan.settings, "question": "whole budget"})
    columns: dict[str, Floats] = {}
    figures: dict[str, Value] = {}
    shift: Floats = np.zeros(request.races.height)
    if opponent is not None:
        rest = whole_budget_equilibrium(goal, spender, opponent, request.growth)
        shift, columns = rest.shift, {"opponent_amount": rest.other}
        figures = {"exploitability": rest.exploitability}
    values = marginal_values(goal, shift)
    weights = values ** (1 / (1 - spender.power))
    amounts = proportional_split(weights, spender.budget, spender.limits)
    return _plan(request, "whole budget", amounts, values, columns, figures)


@serial_blas()
def added_money_plan(request: Request) -> Plan:
    """The best plan for new money, with what it gains and how far that can be trusted."""
    contest, spender, opponent = request.contest, request.spender, request.opponent
    nothing, theirs, amounts = np.zeros(request.races.height), request.opponent_plan, None
    figures: dict[str, Value] = {}
    if opponent is not None and theirs is None:
        rest = added_money_equilibrium(contest.goal, spender, opponent)
        amounts, theirs, figures = rest.own, rest.other, {"exploitability": rest.exploitability}
    given = nothing if opponent is None or theirs is None else -opponent.shift(theirs)
    problem = Problem.of(contest.goal, spender, given)
    amounts = best_plan(problem) if amounts is None else amounts
    shift = problem.shift(amounts)
    columns = {"base": spender.base}
    columns["win_prob_after"] = contest.chamber.at(shift).win_probability
    if theirs is not None:
        columns["opponent_amount"] = theirs

    plans = {"no new money": nothing, "this plan": amounts, **request.compare}
    details = {}
    if request.sensitivity and spender.budget > 0:
        plans["equal over toss-ups"] = gains.toss_up_plan(
            problem, contest.chamber.at().win_probability
        )
        details["budget_curve"] = gains.budget_curve(problem, amounts)
        details["theta"], columns["robust"] = gains.theta_table(problem, amounts)  # type: ignore[assignment]
    compared = gains.compare_plans(contest, problem, plans)
    figures |= _gain_figures(contest, compared)
    values = marginal_values(contest.goal, shift)
    plan = _plan(request, "added money", amounts, values, columns, figures)
    doubling = replace(spender, limits=Limits.none(len(nothing))).shift(spender.base)[0]
    note = (
        f"Gains are modelled. θ = {spender.theta:g} is an assumption: doubling a race's money "
        f"is taken to add {100 * doubling:.2g} points to its share."
    )
    answered = ["The figures before and after this plan both count the opponent's new money."]
    notes = (note, *answered * (theirs is not None), *_long_shot_notes(plan.table), *plan.notes)
    return replace(plan, details={"plans": compared.drop("value"), **details}, notes=notes)


def _long_shot_notes(table: pl.DataFrame) -> list[str]:
    share = table.select(
        pl.col("amount").filter(pl.col("win_prob") < 0.1).sum() / pl.col("amount").sum()
    ).item()
    note = (
        f"{share:.0%} goes to races with under a 10% chance, where so little is spent that a "
        "dollar is assumed to go far. --min-chance leaves them out."
    )
    return [note] if share >= 0.1 else []


def _gain_figures(contest: Contest, compared: pl.DataFrame) -> dict[str, Value]:
    before, after = compared.head(2).iter_rows(named=True)
    seats = after["seats"] - before["seats"]
    figures = {"gain": after["gain"], "seats_gain": seats}
    figures["dollars_per_seat"] = after["placed"] / seats if seats > 1e-12 else None
    for when, standing in (("before", before), ("after", after)):
        figures |= {f"{name}_{when}": standing[name] for name in ("seats", "majority")}
        if contest.goal_name == "median":
            figures[f"median_{when}"] = standing["value"] * (-1 if contest.party == "D" else 1)
    return figures


def _plan(
    request: Request,
    question: str,
    amounts: Floats,
    values: Floats,
    columns: Mapping[str, Floats],
    figures: Mapping[str, Value],
) -> Plan:
    contest, spender = request.contest, request.spender
    channels = [channel.name for channel in spender.limits.channels]
    used = [pl.when(pl.col(name) > 0).then(pl.lit(name)) for name in channels]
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
    placed = float(amounts.sum())
    notes = []
    if spender.budget - placed >= 0.5:
        notes.append(
            "The rest is held back by the limits, by the bound on a race's growth, or because no "
            "other race can change the outcome."
        )
    return Plan(
        title=f"A plan for ${spender.budget:,.0f}: {PARTY_NAMES[contest.party]}, "
        f"goal {contest.goal_name}",
        table=table.sort("amount", "marginal_value", descending=True, maintain_order=True),
        notes=tuple(notes),
        diagnostics={
            "placed": placed,
            "unplaced": round(max(spender.budget - placed, 0.0), 2),
            "races": int(np.count_nonzero(amounts >= min(0.5, 1e-6 * spender.budget or 1))),
            **figures,
        },
        settings={
            "question": question,
            "party": contest.party,
            "goal": contest.goal_name,
            "unit": GOAL_UNITS[contest.goal_name],
            "budget": spender.budget,
            "seats_needed": contest.chamber.needed,
            "theta": spender.theta,
        },
    )
