"""The part of the page in which a reader picks a party, a goal and a budget."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from hustings.core.notes import CHANGES, Note
from hustings.forecasting.results.forecast import Forecast
from hustings.money.autumn import days_to_autumn
from hustings.money.objective.contest import BOTH, has_majority
from hustings.money.plans.base import Base
from hustings.money.plans.charts import MOST_BARS, plan_bars, value_against_money
from hustings.money.plans.reserve import EARLY_DAYS
from hustings.money.plans.result import PARTY_NAMES, Plan
from hustings.money.projection import in_play
from hustings.output.chart_style import data
from hustings.output.figures import money
from hustings.output.page.parts import Block, Choice, Chooser, Figure, Text
from hustings.reporting.contents import Contents, on_page

_SEATS = "seats"
_BUDGETS = (1, 5, 20, 50)
_ABSORBED = 0.5  # of what others will spend in the close races; a plan at most doubles a race's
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


def usual_budgets(forecast: Forecast, base: Base) -> list[float]:
    """Those for Congress, less as many zeros as it takes for the close races to absorb them."""
    scale = 1e6
    if not base.nominal:
        close = in_play(forecast.table["dem_win_prob"].to_numpy())
        theirs = min(dollars[close].sum() or dollars.sum() for dollars in base.dollars.values())
        while scale > 1 and scale * _BUDGETS[-1] > _ABSORBED * theirs:
            scale /= 10
    return [scale * budget for budget in _BUDGETS]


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
        "proportion to each race's worth: how much a little more of the vote there helps."
    )
    if "base" in sample.columns:
        figures.insert(0, Figure(value_against_money(sample), variants=_values(rows)))
        about = (
            "Each plan adds to what others will spend, in the races where that helps the goal "
            "most. Nobody has measured how much money moves votes, or how fast its effect fades, "
            "so each plan is made to do well across the likely range, and its gain is a range too."
        )
    if (days_to_autumn(contents.forecast.year, contents.forecast.as_of) or 0) > EARLY_DAYS:
        about += (
            " These plans are for the whole campaign. This early, much of such a budget is best "
            "held back until it is known which races are close."
        )
    budgets = controls["Budget"]
    middle = budgets[(len(budgets) - 1) // 2]
    initial = "|".join([controls["Party"][0], controls["Goal"][0], middle])
    choices = {key: _choice(plan, contents) for key, plan in by_key.items()}
    chooser = Chooser(controls, initial, choices, figures)
    return [Text(about), chooser, *map(Text, on_page(_lesser(contents.money_notes)))]


def _lesser(notes: Sequence[Note]) -> list[Note]:
    """Those that can stand under the plans. One that changes the answer stands above each."""
    return [note for note in notes if note.weight != CHANGES]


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
    file = "-".join(["plan", *_labels(plan, contents.forecast)]).lower()
    shown_elsewhere = (*contents.forecast.notes, *_lesser(contents.money_notes))
    own = replace(plan, notes=tuple(note for note in plan.notes if note not in shown_elsewhere))
    return Choice(
        " ".join(plan.headline()),
        on_page(own.key_notes()),
        plan.listing("The whole plan"),
        file.replace("$", "").replace(" ", "-"),
        plan.funded(),
    )
