"""The part of the page in which a reader picks a party, a goal and a budget."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from hustings.charts.plan import MOST_BARS, plan_bars, value_against_money
from hustings.charts.style import data
from hustings.output.page.parts import Block, Chooser, Figure, Text
from hustings.reporting import words
from hustings.tables.plan import PARTY_NAMES, Plan

_GOALS = {"seats": "Most seats", "majority": "A majority"}
_LEAST_VALUE = 0.03  # of the top race's; less would only pile dots against the axis


def plan_blocks(plans: Sequence[Plan]) -> list[Block]:
    """The controls, and what each choice shows."""
    by_key = {"|".join(_labels(plan)): plan for plan in plans}
    options = (list(dict.fromkeys(labels)) for labels in zip(*map(_labels, plans), strict=True))
    controls = dict(zip(("Party", "Goal", "Budget"), options, strict=True))
    rows = {key: _rows(plan) for key, plan in by_key.items()}
    sample = max(rows.values(), key=lambda frame: frame["amount"].sum())
    funded = {
        key: frame.filter(pl.col("amount") > 0)
        .head(MOST_BARS)
        .select("district", "party", "amount")
        for key, frame in rows.items()
    }
    figures = [
        Figure(
            plan_bars(sample, "The plan"), caption="The largest amounts.", variants=_values(funded)
        )
    ]
    about = (
        "With no record of what others will spend, each plan splits a party's whole budget in "
        "proportion to each race's marginal value: how much a little more of the vote there helps."
    )
    if "base" in sample.columns:
        figures.insert(0, Figure(value_against_money(sample), variants=_values(rows)))
        about = (
            "A race's marginal value is how much a little more of the vote there helps the goal. "
            "New money does most where that value is high and little is being spent. The gains are "
            "modelled, on the assumption that doubling a race's money adds 0.7 points to a "
            "candidate's share. No legal limits are applied."
        )
    budgets = controls["Budget"]
    initial = "|".join([controls["Party"][0], controls["Goal"][0], budgets[len(budgets) // 2]])
    sentences = {key: _sentence(plan) for key, plan in by_key.items()}
    return [Text(about), Chooser(controls, initial, sentences, figures)]


def plan_table(plans: Sequence[Plan]) -> pl.DataFrame:
    """``party, goal, budget, district, amount`` for every race that a plan funds."""
    return pl.concat(
        plan.table.filter(pl.col("amount") >= 1).select(
            *(pl.lit(plan.settings[name]).alias(name) for name in ("party", "goal", "budget")),
            "district",
            pl.col("amount").round(),
        )
        for plan in plans
    )


def _labels(plan: Plan) -> tuple[str, str, str]:
    settings: dict[str, Any] = dict(plan.settings)
    return PARTY_NAMES[settings["party"]], _GOALS[settings["goal"]], words.money(settings["budget"])


def _rows(plan: Plan) -> pl.DataFrame:
    value = pl.col(f"q_{plan.settings['goal']}")
    rows = plan.table.select(
        "district",
        pl.col("^(amount|base)$").round(),
        party=pl.lit(plan.settings["party"]),
        value=(value / value.max()).round(3).fill_nan(0),
    )
    return rows.filter((pl.col("value") >= _LEAST_VALUE) | (pl.col("amount") > 0)).head(150)


def _values(frames: dict[str, pl.DataFrame]) -> dict[str, list[dict[str, Any]]]:
    return {key: data(frame)["values"] for key, frame in frames.items()}


def _sentence(plan: Plan) -> str:
    figures: dict[str, Any] = dict(plan.diagnostics)
    party = _labels(plan)[0]
    sentence = (
        f"{party} would spread {words.money(figures['placed'])} over {figures['races']} races"
    )
    if "seats_gain" not in figures:
        return f"{sentence}."
    sentence += f", and gain {figures['seats_gain']:.2f} seats on average."
    if figures["majority_after"] is not None:
        before, after = (f"{figures[f'majority_{when}']:.1%}" for when in ("before", "after"))
        moves = (
            f"stays near {words.chance(figures['majority_after'])}"
            if before == after
            else f"goes from {before} to {after}"
        )
        sentence += f" Their chance of a majority {moves}."
    return sentence
