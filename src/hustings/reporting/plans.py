"""The part of the page in which a reader picks a party, a goal and a budget."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.names import candidate
from hustings.money.objective.contest import BOTH, has_majority
from hustings.money.plans.charts import MOST_BARS, plan_bars, value_against_money
from hustings.money.plans.result import LONG_SHOT, PARTY_NAMES, Plan, chance_bought, split_lines
from hustings.output.chart_style import data
from hustings.output.figures import brief, chance, money
from hustings.output.page.parts import Block, Choice, Chooser, Column, Figure, Listing, Text
from hustings.reporting.contents import ASSUMED, Contents, on_page

_SEATS = "seats"
_MOST_DOTS = 150
_LEAST_VALUE = 0.03  # of the top race's; less would only pile dots against the axis


def goals_for(forecast: Forecast) -> list[str]:
    """The goals that a page offers plans for."""
    if forecast.control is None:
        return [_SEATS]
    if len(forecast.chambers) > 1:
        offices = [chamber.office for chamber in forecast.chambers if has_majority(chamber)]
        return [BOTH, *offices] if len(offices) > 1 else [_SEATS, *offices]
    return ["majority"] if forecast.chamber.popular_vote else [_SEATS, "majority"]


def plan_blocks(contents: Contents) -> list[Block]:
    """The controls, what each choice shows, and what is known of others' money."""
    plans = contents.plans
    if not plans:
        return []
    labels = [_labels(plan, contents.forecast) for plan in plans]
    by_key = {"|".join(words): plan for words, plan in zip(labels, plans, strict=True)}
    options = (list(dict.fromkeys(words)) for words in zip(*labels, strict=True))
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
            "Nobody has measured how fast the returns to money diminish, so each plan is the one "
            "that does best in the worst case, from logarithmic returns to straight ones and from "
            "half the assumed effect to twice it. The gains are modelled, and their range covers "
            "those cases."
        )
    budgets = controls["Budget"]
    initial = "|".join([controls["Party"][0], controls["Goal"][0], budgets[len(budgets) // 2]])
    choices = {key: _choice(plan, contents) for key, plan in by_key.items()}
    chooser = Chooser(controls, initial, choices, figures)
    return [Text(about), chooser, *map(Text, on_page(contents.money_notes))]


def plan_table(plans: Sequence[Plan]) -> pl.DataFrame:
    """``party, goal, budget, district, amount`` for every race that a plan funds."""
    return pl.concat(
        plan.table.filter(pl.col("amount") >= 1).select(
            pl.lit(plan.party).alias("party"),
            pl.lit(plan.goal).alias("goal"),
            pl.lit(plan.budget).alias("budget"),
            "district",
            pl.col("amount").round(),
        )
        for plan in plans
    )


def _labels(plan: Plan, forecast: Forecast) -> tuple[str, str, str]:
    """Its party, goal and budget, as the controls name them."""
    goals = {chamber.office.lower(): f"The {chamber.prize}" for chamber in forecast.chambers}
    every = {2: "Both chambers", 3: "All three"}.get(len(forecast.chambers), "Every majority")
    goals |= {_SEATS: "Most seats", "majority": "A majority", BOTH: every}
    return PARTY_NAMES[plan.party], goals[plan.goal], money(plan.budget)


def _rows(plan: Plan) -> pl.DataFrame:
    value = pl.col("q_seats" if plan.goal == _SEATS else "q_majority")
    rows = plan.table.select(
        "district",
        pl.col("^(amount|base)$").round(),
        party=pl.lit(plan.party),
        value=(value / value.max()).round(3).fill_nan(0),
    )
    return rows.filter((pl.col("value") >= _LEAST_VALUE) | (pl.col("amount") > 0)).head(_MOST_DOTS)


def _values(frames: dict[str, pl.DataFrame]) -> dict[str, list[dict[str, Any]]]:
    return {key: data(frame)["values"] for key, frame in frames.items()}


def _choice(plan: Plan, contents: Contents) -> Choice:
    """A plan whole, with its warnings and its download."""
    funded = plan.table.filter(pl.col("amount") >= 1)
    columns = dict.fromkeys(("district", "recipient", "amount", "win_prob"), Column())
    races = contents.forecast.table
    names = races.select("district", marked=candidate(races, plan.party))
    shown = funded.join(names, on="district", how="left", maintain_order="left")
    shown = shown.with_columns(recipient=pl.coalesce("marked", "recipient"))
    if "base" in funded.columns:
        rows = funded.rows(named=True)
        others = [money(row["base"]) + (ASSUMED if row["base_assumed"] else "") for row in rows]
        shown = shown.with_columns(
            others=pl.Series(others, dtype=pl.String),
            bought=pl.Series(map(chance_bought, rows), dtype=pl.String),
        )
        adds = "What the amount adds to the chance, over the assumptions about money."
        columns |= {
            "base": Column(shown="others"),
            "win_prob_after": Column("Adds to chance", adds, shown="bought", wide=True),
            "robust": Column(wide=True),
        }
    listing = Listing(shown, "The whole plan", columns, plan.glossary(), order="Largest first")
    file = (
        "-".join(["plan", *_labels(plan, contents.forecast)])
        .lower()
        .replace("$", "")
        .replace(" ", "-")
    )
    shown_elsewhere = (*contents.forecast.notes, *contents.money_notes)
    warnings = _warnings(plan) + on_page(note for note in plan.notes if note not in shown_elsewhere)
    return Choice(_sentence(plan), warnings, listing, file, funded)


def _sentence(plan: Plan) -> str:
    races = "1 race" if plan.races == 1 else f"{plan.races} races"
    sentence = f"{PARTY_NAMES[plan.party]} would spread {money(plan.placed)} over {races}"
    low, high = plan.gain_low, plan.gain_high
    if low is None or high is None:
        return f"{sentence}."
    if plan.goal == _SEATS:
        scale, unit = 1, plan.unit
        sentence += f", and gain {brief(low)} to {brief(high)} {unit} on average."
    else:
        scale, unit = 100, "points"
        sentence += (
            f", and add {brief(100 * low)} to {brief(100 * high)} points to their {plan.unit}."
        )
    if plan.majority_before is not None:
        what = "Their chance of a majority" if plan.goal == _SEATS else "That chance"
        sentence += f" {what} is now {chance(plan.majority_before)}."
    if plan.chambers is not None:
        sentence = " ".join([sentence, *split_lines(plan.chambers, scale, unit)])
    return sentence


def _warnings(plan: Plan) -> list[str]:
    """What the plan's own summary warns of, beside its notes."""
    warnings = []
    if round(plan.long_shot_share or 0, 2) > 0:
        warnings.append(
            f"{plan.long_shot_share:.0%} of the money is for races with under a {LONG_SHOT:.0%} "
            "chance."
        )
    if round(plan.unplaced) > 0:
        warnings.append(f"{money(plan.unplaced)} cannot be placed.")
    return warnings
