"""A spending plan."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from hustings.core.result import Result, detail, diagnostic, setting
from hustings.errors import InputError, some
from hustings.forecasting.results.summary import percent
from hustings.money.objective.contest import is_control
from hustings.money.plans.chambers import split_remarks, split_sentence
from hustings.output.figures import brief, money
from hustings.output.page.parts import Block, Column, Figure, Listing, Page

PARTY_NAMES = {"D": "Democrats", "R": "Republicans"}

LONG_SHOT = 0.1
"""A long shot has less than this chance."""

TIED = 0.1
"""Returns this close are tied: a quarter of a point in a race's forecast can move one as far."""

WHOLE_BUDGET, ADDED_MONEY = "whole budget", "added money"

ALL_BUT_SETTLED = 0.05
"""A goal is all but lost with less than this chance, and all but won with less of missing it."""

_DECIMALS = 4  # of a point; a smaller change would print with an exponent
_MOST_ROWS = 20
_NAMED = 3  # races, in the finding
_SPELT_OUT = 100_000  # smaller sums are given to the dollar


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
        early_premium: How much more an early dollar is taken to do, if part of a budget is held.
        wait_for: Races with no candidate yet, where a list's gifts would do ``wait_gain`` times
            as much.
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
    early_premium: float | None = None
    wait_for: tuple[str, ...] = ()
    wait_gain: float = 1.0

    def funded(self) -> pl.DataFrame:
        """The rows of the races that get money."""
        return self.table.head(self.races)

    def headline(self) -> list[str]:
        finding = [*self._settled(), *self._placing(), *self._gain()]
        return [" ".join(finding), *self._timing()]

    def _settled(self) -> list[str]:
        odds = self.majority_before
        if odds is None or not is_control(self.goal) or min(odds, 1 - odds) >= ALL_BUT_SETTLED:
            return []
        return [f"The goal is all but {'lost' if odds < ALL_BUT_SETTLED else 'won'}."]

    def _placing(self) -> list[str]:
        rest = [f"{rounded(self.unplaced)} cannot be placed."] if round(self.unplaced) > 0 else []
        if not self.races:
            return ["No race gets money.", *rest]
        names, total = self.funded()["district"].to_list(), rounded(self.placed)
        if self.question == WHOLE_BUDGET:
            total = f"a whole budget of {total}" if not rest else f"{total} of a whole budget"
        if self.races == 1:
            line = f"Put {total} into {listed(names)}."
        elif self.races <= _NAMED:
            line = f"Split {total} {'between' if self.races == 2 else 'among'} {listed(names)}."
        else:
            line = f"Spread {total} over {self.races:,} races, led by {listed(names[:_NAMED])}."
        split = [] if self.chambers is None else [split_sentence(self.chambers)]
        return [line, *split, *rest]

    def _gain(self) -> list[str]:
        if self.gain is None or not self.races:
            return []
        if self.gift_list:
            first = self.table.row(0, named=True)
            return [f"By the model, the largest gift adds {chance_bought(first)} to its chance."]
        (scale, unit), party = self._printed_unit(), f"the {PARTY_NAMES[self.party]}"
        their = f"{party}'"
        ends = [self.gain] if self.gain_low is None else [self.gain_low, self.gain_high or 0]
        gain = " to ".join(dict.fromkeys(brief(scale * end) for end in ends))
        if is_control(self.goal) and self.majority_before is not None:
            what = f"points to {their} {self.unit}, now {percent(self.majority_before)}"
        elif self.goal == "median":
            return [f"By the model, that moves the median member {gain} toward {party}."]
        elif self.goal == "seats" and self.chambers is None:
            what = f"{unit} to {their} expected {self.seats_before:.1f}"
        elif self.majorities_before is not None:
            what = f"{unit} to {their} expected {self.majorities_before:.2f}"
        else:
            what = unit
        return [f"By the model, that adds {gain} {what}."]

    def _timing(self) -> list[str]:
        """How much to commit now and how much to hold, if the plan is early."""
        if self.wait_for:
            return [
                f"Better still, wait: the money would do {self.wait_gain:.1f} times as much in "
                f"races that have no candidate yet, such as {listed(self.wait_for[:_NAMED])}."
            ]
        if self.commit_now is None or self.reserve is None:
            return []
        now, held = rounded(self.commit_now), rounded(self.reserve)
        if self.gift_list:
            later = f", and hold {held} for the general election" if round(self.reserve) else ""
            return [f"Give {now} now for the primaries{later}."]
        line = f"Commit {now} now and hold {held} for the final autumn"
        if not round(self.reserve):
            line = "Commit all of it now"
        elif not round(self.commit_now):
            line = "Hold all of it for the final autumn"
        return [f"{line}, assuming that early money does up to {self.early_premium:.0%} more."]

    def remarks(self) -> list[str]:
        lines = [*self._tie_lines(), *self._range_lines()]
        if self.chambers is not None:
            lines += split_remarks(self.chambers, *self._printed_unit())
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
        if self.least_kept is None or not self.placed:
            return []
        return [
            "The range of gains runs from half the assumed effect of money to twice it. Under "
            f"each assumption that was tried, the plan gets at least "
            f"{math.floor(100 * self.least_kept)}% of what the best plan for it would.",
            "A pick is robust if under each of them it returns at least half as much per dollar "
            "as more money for that best plan would.",
        ]

    def _standing_lines(self) -> list[str]:
        if self.seats_gain is None:
            return []
        lines = []
        if self.chambers is None:
            seats = f"Expected {self.seats_word}: {self.seats_before:.2f} to {self.seats_after:.2f}"
            each = self.seats_word.removesuffix("s")
            cost = f", {money(self.dollars_per_seat)} per {each}" if self.dollars_per_seat else ""
            lines.append(f"{seats} ({self.seats_gain:+.2g}{cost}).")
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
        """The largest amounts: whom they help, and why."""
        rows = self.funded().head(_MOST_ROWS)
        dollars = pl.col("^(commit_now|primary|general)$")
        return rows.with_columns(pl.when(dollars > 0).then(dollars)).select(self._leading(rows))

    def under_rows(self, shown: pl.DataFrame) -> list[str]:
        cut = shown.height < self.races
        return [f"(the {shown.height:,} largest of {self.races:,} amounts)"] if cut else []

    def _leading(self, rows: pl.DataFrame) -> list[str]:
        """The columns that a reader of these ``rows`` needs."""
        names = ["district", "recipient", "amount"]
        names += ["primary", "general"] if self.gift_list else ["commit_now"]
        if rows["channel"].n_unique() > 1 or self.donor == "party":
            names.append("channel")
        if "robust" in rows.columns and not (self.gift_list or rows["robust"].all()):
            names.append("robust")
        if rows["recipient"].str.contains(r"^(Democratic|Republican) nominee$").all():
            names.remove("recipient")
        return [name for name in (*names, "why") if name in rows.columns]

    def listing(self, heading: str = "") -> Listing:
        """Every amount and its reason, for a page."""
        rows = self.funded()
        narrow = ["district", "amount", "why"]
        if self.gift_list:
            gifts = ["primary", "general"] if "primary" in rows.columns else ["amount"]
            narrow = ["district", "recipient", *gifts]
        columns = {name: Column(wide=name not in narrow) for name in self._leading(rows)}
        if "win_prob_after" in rows.columns:
            bought = pl.Series(map(chance_bought, rows.iter_rows(named=True)), dtype=pl.String)
            rows = rows.with_columns(
                bought=bought, adds=pl.col("win_prob_after") - pl.col("win_prob")
            )
            about = "What the amount adds to the chance, over the assumptions about money."
            columns["adds"] = Column("Adds to chance", about, shown="bought", wide=True)
        return Listing(rows, heading, columns, self.glossary(), order="Largest first")

    def page(self) -> Page:
        """The finding, and then the races that get money."""
        page = Result.page(replace(self, table=self.funded()))
        title, _, forecast = self.title.partition(". ")
        results, *others = page.sections
        blocks: list[Block] = [self.listing()]
        if not self.gift_list:
            blocks.append(Figure(self.plot(), heading="", glossary=self.glossary()))
        return replace(
            page,
            title=title,
            kicker=forecast,
            notes=[note.worded("page") for note in self.other_notes()],
            sections=[replace(results, heading="Where the money goes", blocks=blocks), *others],
        )

    def plot(self) -> Any:
        """The largest amounts."""
        from hustings.money.plans.charts import plan_bars

        return plan_bars(self.funded().with_columns(party=pl.lit(self.party)), self.title)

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


def rounded(dollars: float) -> str:
    """``$6,500`` or ``$1.06M``."""
    return f"${dollars:,.0f}" if dollars < _SPELT_OUT else money(dollars)


def listed(names: Sequence[str]) -> str:
    """``A, B and C``; or ``districts 4 and 9``, where a bare number could be taken for a count."""
    text = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return f"district{'s' if len(names) > 1 else ''} {text}" if text[0].isdigit() else text
