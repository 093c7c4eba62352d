"""From amounts to a result: its table, its reasons and its notes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, CHANGES, ROUTINE, Note
from hustings.errors import some
from hustings.forecasting.results.summary import percent
from hustings.money.objective.contest import MAJORITIES, Contest, is_control
from hustings.money.plans.base import Base
from hustings.money.plans.reasons import reasons
from hustings.money.plans.request import Request
from hustings.money.plans.result import (
    ALL_BUT_SETTLED,
    LONG_SHOT,
    PARTY_NAMES,
    Plan,
    rounded,
)
from hustings.money.plans.search.hedge import (
    MIDDLE_CURVE,
)
from hustings.numerics.arrays import Floats
from hustings.wording import option

_HALF_DOLLAR = 0.5  # less prints as $0
_HOPELESS = 0.01  # a bet on a race with less of a chance is never robust
_MUCH = 0.1  # of a plan's money
_CURVE_WORDS = {"log": "log", "sqrt": "square-root", "linear": "linear"}


def written_up(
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


def explained(plan: Plan, request: Request, base: Base) -> Plan:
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


def with_settled_goal(plan: Plan, contest: Contest) -> Plan:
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


def independent_notes(plan: Plan, races: pl.DataFrame) -> list[Note]:
    """A note on any that the plan funds."""
    funded = plan.table.filter(pl.col("amount") > 0).select("district")
    names = races.filter("independent").join(funded, on="district", how="semi")["district"]
    if names.is_empty():
        return []
    template = "The plan counts a win by the independent in {races} as the party's."
    remedy = f"If they may not side with it, use {option('exclude')}."
    return [Note("independent-funded", ASSUMPTION, template, remedy, races=some(names))]


def long_shot_notes(share: float) -> list[Note]:
    if round(share, 2) == 0:
        return []
    template = "{share:.0%} of the money is for races with under a {least:.0%} chance."
    remedy = f"{option('min_chance')} leaves them out."
    weight = CHANGES if share >= _MUCH else ROUTINE
    return [Note("long-shots-funded", weight, template, remedy, share=share, least=LONG_SHOT)]


def model_notes(request: Request) -> list[Note]:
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
