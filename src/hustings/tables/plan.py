"""A spending plan."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.errors import InputError
from hustings.tables.forecast import percent
from hustings.tables.result import Result

PARTY_NAMES = {"D": "Democrats", "R": "Republicans"}

_SHOWN = (
    "district",
    "amount",
    "recipient",
    "channel",
    "win_prob",
    "win_prob_after",
    "marginal_value",
)
_SHOWN_WHOLE = ("tie_prob", "decisive_prob", "mean_effect", "variance_effect")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Plan(Result):
    """Dollars per race, largest first. ``table`` starts ``district, marginal_value, amount``.

    All chances and seats are the spending party's. ``settings["question"]`` is ``whole budget``
    or ``added money``.
    """

    def headline(self) -> list[str]:
        figures: dict[str, Any] = dict(self.diagnostics)
        lines = [
            "Question: how to split a party's whole budget, from nothing."
            if self.settings["question"] == "whole budget"
            else "Question: where to add money to what others will spend.",
            f"${figures['placed']:,.0f} goes to {figures['races']:,} races."
            + (f" ${figures['unplaced']:,.0f} cannot be placed." * (figures["unplaced"] >= 0.5)),
        ]
        if "seats_gain" in figures:
            seats = f"Expected seats: {figures['seats_before']:.2f} to {figures['seats_after']:.2f}"
            cost = figures["dollars_per_seat"]
            lines.append(
                f"{seats} ({figures['seats_gain']:+.3g}{f', ${cost:,.0f} a seat' if cost else ''})."
            )
        if figures.get("majority_after") is not None:
            before, after = figures["majority_before"], figures["majority_after"]
            lines.append(
                f"Chance of {self.settings['seats_needed']} seats or more: {percent(before)} to "
                f"{percent(after)} ({100 * (after - before):+.2g} points)."
            )
        if "median_after" in figures:
            lines.append(
                f"Expected median: {figures['median_before']:.4f} to {figures['median_after']:.4f}."
            )
        if "exploitability" in figures:
            lines.append(
                "Both sides answer each other. By changing plans they could together still gain "
                f"{figures['exploitability']:.2g} {self.settings['unit']}; "
                "0 is an exact equilibrium."
            )
        if "theta" in self.details:
            gains = ", ".join(
                f"{gain:.3g} at θ = {theta:g}"
                for theta, gain in self.details["theta"].select("theta", "gain").iter_rows()
            )
            lines.append(
                f"Gain in {self.settings['unit']}: {gains}. "
                f"{self.table['robust'].sum()} races are funded at every θ."
            )
        return lines

    def preview(self) -> pl.DataFrame:
        """The largest amounts."""
        shown = _SHOWN + (_SHOWN_WHOLE if "win_prob_after" not in self.table.columns else ())
        rows = self.table.filter(pl.col("amount") > 0).head(25)
        return rows.select(name for name in shown if name in rows.columns and rows[name].count())

    def plot(self) -> Any:
        """The largest amounts."""
        from hustings.charts.plan import plan_bars

        return plan_bars(self.table.with_columns(party=pl.lit(self.settings["party"])), self.title)

    def plot_gain(self) -> Any:
        """The gain against the budget."""
        from hustings.charts.plan import gain_curve

        if "budget_curve" not in self.details:
            raise InputError("Only a plan for added money, made with sensitivity, has this curve.")
        party, unit = str(self.settings["party"]), str(self.settings["unit"])
        return gain_curve(self.details["budget_curve"], party, unit)
