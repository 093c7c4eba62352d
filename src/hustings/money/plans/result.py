"""A spending plan."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.core.offices import OFFICES
from hustings.core.result import Result, detail, diagnostic, setting
from hustings.errors import InputError, some
from hustings.forecasting.results.summary import percent
from hustings.money.objective.contest import is_control
from hustings.output.figures import brief, chance, money

PARTY_NAMES = {"D": "Democrats", "R": "Republicans"}

LONG_SHOT = 0.1
"""A long shot has less than this chance."""

TIED = 0.1
"""Returns this close are tied: a quarter of a point in a race's forecast can move one as far."""

WHOLE_BUDGET, ADDED_MONEY = "whole budget", "added money"
_QUESTIONS = {
    WHOLE_BUDGET: "Question: how to split a party's whole budget, from nothing.",
    ADDED_MONEY: "Question: where to add money to what others will spend.",
}
_DECIMALS = 4  # of a point; a smaller change would print with an exponent
_MOST_ROWS = 40
_TIE_MARKS = {True: " (tied)", False: ""}
_SHOWN_WHOLE = (
    *("district", "amount", "commit_now", "recipient", "channel", "win_prob", "marginal_value"),
    *("tie_prob", "decisive_prob", "mean_effect", "variance_effect"),
)

_ABOUT_EQUAL = 1.25  # a ratio of returns well within what the effect of money leaves in doubt
_NEXT_SUM = 1e6


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Plan(Result):
    """Dollars per race, largest first. ``table`` starts ``district, marginal_value, amount``.

    All chances and seats are the spending party's. What a plan gains is known only for added
    money, and its range only where it was judged under several effects of money.

    Attributes:
        question: ``whole budget`` or ``added money``.
        unit: What the goal is measured in.
        curve: The one curve that it was made for, if it was.
        placed: The dollars that it gives, to so many ``races``; the rest is ``unplaced``.
        commit_now: The part of an early plan's dollars to commit now; the rest is the ``reserve``.
        exploitability: How far two sides' plans are from an equilibrium.
        gain: What it adds to the goal; ``gain_low`` to ``gain_high`` over all effects of money.
        least_kept: Its least share, over those, of the best plan's gain.
        toss_up_base: The money at which every curve has the same slope.
        long_shot_share: The part of it that goes to long shots.
        plans: It and other plans, side by side.
        curves: How it fares under each effect of money; ``thetas`` is the part for one curve.
        budget_curve: The gain at other budgets.
        base: The parts of a projection of what others will spend.
        chambers: The money, seats and control of each chamber, if there are several.
        majority_words: What ``majority_before`` is the chance of, such as ``218 seats or more``.
        seats_word: ``seats``, or ``votes`` where races have weights.
        gift_list: Whether it is a person's or a PAC's, and prints as gifts with their reasons.
    """

    question: str = setting()
    party: str = setting()
    goal: str = setting()
    unit: str = setting()
    budget: float = setting()
    seats_needed: int | None = setting()
    theta: float = setting()
    curve: str | None = setting()
    max_growth: float = setting()
    donor: str | None = setting()
    as_of: str | None = setting()

    placed: float = diagnostic()
    unplaced: float = diagnostic()
    races: int = diagnostic()
    commit_now: float | None = diagnostic(optional=True)
    reserve: float | None = diagnostic(optional=True)
    exploitability: float | None = diagnostic(optional=True)
    gain_low: float | None = diagnostic(optional=True)
    gain_high: float | None = diagnostic(optional=True)
    least_kept: float | None = diagnostic(optional=True)
    gain: float | None = diagnostic(optional=True)
    seats_gain: float | None = diagnostic(optional=True)
    dollars_per_seat: float | None = diagnostic(optional=True)
    seats_before: float | None = diagnostic(optional=True)
    seats_after: float | None = diagnostic(optional=True)
    majority_before: float | None = diagnostic(optional=True)
    majority_after: float | None = diagnostic(optional=True)
    majorities_before: float | None = diagnostic(optional=True)
    majorities_after: float | None = diagnostic(optional=True)
    median_before: float | None = diagnostic(optional=True)
    median_after: float | None = diagnostic(optional=True)
    toss_up_base: float | None = diagnostic(optional=True)
    long_shot_share: float | None = diagnostic(optional=True)

    plans: pl.DataFrame | None = detail(optional=True)
    curves: pl.DataFrame | None = detail(optional=True)
    thetas: pl.DataFrame | None = detail(optional=True, name="theta")
    budget_curve: pl.DataFrame | None = detail(optional=True)
    base: pl.DataFrame | None = detail(optional=True)
    chambers: pl.DataFrame | None = detail(optional=True)

    majority_words: str
    seats_word: str
    gift_list: bool = False

    def headline(self) -> list[str]:
        lines = [_QUESTIONS[self.question], self._placed_line()]
        lines += [*self.reserve_lines(), *self._tie_lines()]
        if self.chambers is not None:
            lines += split_lines(self.chambers, *self._printed_unit())
        lines += self._range_lines()
        if not self.gift_list:
            lines += self._standing_lines()
        if self.exploitability is not None:
            lines.append(
                "Both sides answer each other. By changing plans they could together still gain "
                f"{self.exploitability:.2g} {self.unit}; 0 is an exact equilibrium."
            )
        return lines

    def _printed_unit(self) -> tuple[float, str]:
        """What to multiply a gain by, and what that gives."""
        return (100, f"points on the {self.unit}") if is_control(self.goal) else (1, self.unit)

    def _placed_line(self) -> str:
        noun = "race" if self.races == 1 else "races"
        line = f"${self.placed:,.0f} goes to {self.races:,} {noun}."
        if round(self.long_shot_share or 0, 2) > 0:
            line += (
                f" {self.long_shot_share:.0%} of it is for races with under a "
                f"{LONG_SHOT:.0%} chance."
            )
        if round(self.unplaced) > 0:
            line += f" ${self.unplaced:,.0f} cannot be placed."
        return line

    def reserve_lines(self) -> list[str]:
        """How much to commit now and how much to hold, if the plan is early."""
        if self.commit_now is None or self.reserve is None:
            return []
        if not round(self.reserve):
            return ["Commit all of it now: waiting for more news would gain too little."]
        now = f"${self.commit_now:,.0f}" if round(self.commit_now) else "nothing"
        return [
            f"Commit {now} now, and hold ${self.reserve:,.0f} until the election's final autumn. "
            "The amounts show where all of it would go today; plan again before placing the rest."
        ]

    def _tie_lines(self) -> list[str]:
        """The group of tied races that gets the most money, if there is one."""
        if "return_rank" not in self.table.columns:
            return []
        groups = self.table.drop_nulls("return_rank").partition_by("return_rank")
        funded = [races for races in groups if races.height > 1 and races["amount"].sum() > 0]
        if not funded:
            return []
        tied = max(funded, key=lambda races: races["amount"].sum())
        rank = tied["return_rank"][0]
        line = (
            f"{tied.height} races are tied {'for first' if rank == 1 else f'at rank {rank}'}: "
            f"their returns are within {TIED:.0%}, too close for the forecast to tell apart."
        )
        left_out = tied.filter(pl.col("amount") == 0)["district"]
        if left_out.is_empty():
            return [f"{line} They share {money(float(tied['amount'].sum()))}."]
        return [f"{line} So {some(left_out)} would do about as well as those chosen."]

    def _range_lines(self) -> list[str]:
        if self.curves is None or not self.placed:
            return []
        assert self.gain_low is not None and self.gain_high is not None
        assert self.least_kept is not None
        scale, unit = self._printed_unit()
        low, high = brief(scale * self.gain_low), brief(scale * self.gain_high)
        several = self.curves["curve"].n_unique() > 1
        shapes = "its returns from logarithmic to straight, and " if several else ""
        lines = [
            f"Gain: {low} to {high} {unit}. The effect of money is not known, so this takes "
            f"{shapes}its size from half to twice θ.",
            f"In each case the plan gets at least {math.floor(100 * self.least_kept)}% of "
            "what the best plan for that case would.",
        ]
        if not self.gift_list:
            lines.append(
                "A pick is robust if in each case it returns at least half as much per dollar as "
                "more money for that best plan would."
            )
        return lines

    def _standing_lines(self) -> list[str]:
        if self.seats_gain is None:
            return []
        if self.chambers is None:
            seats = f"Expected {self.seats_word}: {self.seats_before:.2f} to {self.seats_after:.2f}"
            each = self.seats_word.removesuffix("s")
            cost = f", {money(self.dollars_per_seat)} a {each}" if self.dollars_per_seat else ""
            lines = [f"{seats} ({self.seats_gain:+.2g}{cost})."]
        else:
            lines = list(map(standing_line, self.chambers.iter_rows(named=True)))
        before, after = self.majority_before, self.majority_after
        if before is not None and after is not None:
            lines.append(
                f"Chance of {self.majority_words}: {percent(before)} to "
                f"{percent(after)} ({round(100 * (after - before), _DECIMALS):+.2g} points)."
            )
        if self.majorities_after is not None:
            change = f"{self.majorities_before:.3f} to {self.majorities_after:.3f}"
            lines.append(f"Expected {self.unit}: {change}.")
        if self.median_after is not None:
            lines.append(f"Expected median: {self.median_before:.4f} to {self.median_after:.4f}.")
        return lines

    def preview(self) -> pl.DataFrame:
        """The largest amounts: whom they help, what others will spend and what they buy."""
        rows = self.table.filter(pl.col("amount") > 0).head(_MOST_ROWS)
        if "why" not in rows.columns:
            return rows.select(n for n in _SHOWN_WHOLE if n in rows.columns and rows[n].count())
        races = rows.rows(named=True)
        shown = {
            "district": rows["district"],
            "candidate": rows["recipient"],
            "amount": _aligned(f"${race['amount']:,.0f}" for race in races),
        }
        parts = ("primary", "general") if "primary" in rows.columns else ("commit_now",)
        shown |= {name: rows[name] for name in parts if name in rows.columns}
        if self.gift_list:
            gifts = pl.DataFrame({**shown, "why": rows["why"]})
            return gifts if rows["recipient"].count() else gifts.drop("candidate")
        shown["chance"] = _aligned(chance(race["win_prob"]) for race in races)
        shown["others spend"] = _aligned(
            money(race["base"]) + (" (assumed)" if race["base_assumed"] else "") for race in races
        )
        shown["adds to chance"] = _aligned(map(chance_bought, races))
        if "return_rank" in rows.columns:
            ranks = self.table["return_rank"]
            marked = ranks.cast(pl.String) + ranks.is_duplicated().replace_strict(_TIE_MARKS)
            shown["rank"] = marked.head(rows.height).fill_null("")
        if "robust" in rows.columns:
            shown["robust"] = rows["robust"].replace_strict({True: "yes", False: "no"})
        if self.donor not in (None, "super-pac"):
            shown["channel"] = rows["channel"]
        return pl.DataFrame(shown)

    def plot(self) -> Any:
        """The largest amounts."""
        from hustings.money.plans.charts import plan_bars

        return plan_bars(self.table.with_columns(party=pl.lit(self.party)), self.title)

    def plot_gain(self) -> Any:
        """The gain against the budget."""
        from hustings.money.plans.charts import gain_curve

        if self.budget_curve is None:
            raise InputError("Only a plan for added money, made with sensitivity, has this curve.")
        return gain_curve(self.budget_curve, self.party, self.unit)


def chance_bought(race: Mapping[str, Any]) -> str:
    """What a row of a plan adds to the race's chance: a range, where the plan has one."""
    if "win_gain_low" not in race:
        return f"{brief(100 * (race['win_prob_after'] - race['win_prob']))} points"
    return f"{brief(100 * race['win_gain_low'])} to {brief(100 * race['win_gain_high'])} points"


def _aligned(texts: Iterable[str]) -> pl.Series:
    column = pl.Series(list(texts), dtype=pl.String)
    return column.str.pad_start(max(map(len, column), default=0))


def split_lines(chambers: pl.DataFrame, scale: float, unit: str) -> list[str]:
    """A plan's ``chambers`` in sentences. Gains are ``scale`` times ``unit``."""
    rows = chambers.sort("placed", descending=True, maintain_order=True).rows(named=True)
    for row in rows:
        if row["office"] in OFFICES and not OFFICES[row["office"]].has_majority:
            row["name"] += " races"  # they make no chamber
    total = sum(row["placed"] for row in rows)
    if not total:
        return []
    lines = [f"Split: {'; '.join(_part(row, total) for row in rows)}."]
    if "next_gain" not in chambers.columns:
        return lines
    main = rows[0]
    if main["share_low"] is not None:
        low, high = f"{main['share_low']:.0%}", f"{main['share_high']:.0%}"
        lines[0] += (
            f" Under every effect of money, the best plan gives the {main['name']} {low}."
            if low == high
            else f" As the effect of money varies, the best plan gives the {main['name']} from "
            f"{low} to {high}."
        )
    return lines + _next_dollar(rows, scale, unit)


def standing_line(chamber: Mapping[str, Any]) -> str:
    """One chamber's seats and majority, before and after."""
    line = (
        f"{chamber['name']}: expected seats {chamber['seats_before']:.2f} to "
        f"{chamber['seats_after']:.2f}"
    )
    before, after = chamber["majority_before"], chamber["majority_after"]
    if before is None:
        return f"{line}."
    return f"{line}; chance of control {percent(before)} to {percent(after)}."


def _part(chamber: Mapping[str, Any], total: float) -> str:
    if not chamber["races"]:
        return f"nothing to the {chamber['name']}"
    races = "1 race" if chamber["races"] == 1 else f"{chamber['races']:,} races"
    share = chamber["placed"] / total
    return f"{money(chamber['placed'])} ({share:.0%}) to the {chamber['name']}, in {races}"


def _next_dollar(chambers: list[dict[str, Any]], scale: float, unit: str) -> list[str]:
    best, other = sorted(chambers, key=lambda row: row["next_gain"], reverse=True)[:2]
    if best["next_race"] is None:
        return []
    first = f"the {best['name']} ({best['next_race']})"
    rate = f"at a rate of {brief(scale * best['next_gain'])} {unit} per {money(_NEXT_SUM)}"
    if other["next_race"] is None:
        return [f"The next dollar does most in {first}, {rate}."]
    second = f"the {other['name']} ({other['next_race']})"
    if best["next_gain"] < _ABOUT_EQUAL * other["next_gain"]:
        return [f"The next dollar does about as much in {first} as in {second}, {rate}."]
    return [
        f"The next dollar does most in {first}, {rate}, against "
        f"{brief(scale * other['next_gain'])} in {second}."
    ]
