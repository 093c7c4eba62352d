"""Replayed plans.

Backtests of the projected base. Each party adds $10 million for seats on 10 October, by the
default plan on the forecast and the filings of that day. The same plan is then scored on the
nominees' final disbursements plus all outside money, both times on the square-root curve.
The projection's rates come from the cycle before. Its form is the third that was scored on these
years, so they are not a clean held-out test of it.
After 2016, final outside money is from rough district totals that miss much of the Republicans'
(in 2022, $148 million against the Democrats' $319 million), so each race's total is split evenly.
"""

import datetime as dt

import polars as pl

import hustings
from benchmarks.bench_prices import ITEMISED, own_spending, recorded_outside
from benchmarks.harness import Measurement


def final_spending(year):
    """``district, side, amount`` for the whole cycle."""
    own, outside = own_spending(year), recorded_outside(year)
    if year != ITEMISED:
        halves = outside.group_by("district").agg(pl.col("amount").sum() / 2)
        outside = own.drop("amount").join(halves, on="district")
    return summed(own, outside.join(own, on="district", how="semi"))


def summed(*tables):
    """One row for each district and side."""
    return pl.concat(tables).group_by("district", "side").agg(pl.col("amount").sum())


def replay(year, party):
    """The gain that a plan claims on 10 October, and its gain on final totals."""
    day = dt.date(year, 10, 10)
    forecast = hustings.forecast(year, as_of=day)
    options = {"party": party, "budget": 1e7, "sensitivity": False}
    plan = hustings.allocate(forecast, as_of=day, **options)
    final = hustings.allocate(forecast, spent=final_spending(year), compare=plan, **options)
    return plan.diagnostics["gain"], final.details["plans"].filter(plan="your plan")["gain"].item()


def run():
    for year in (2018, 2020, 2022, 2024):
        for party in "DR":
            claimed, final = replay(year, party)
            ratio = claimed / final
            yield Measurement(
                f"{year}, {party}",
                f"claims {claimed:.3f} seats",
                f"on final totals: {final:.3f}",
                f"{ratio:.2f}x",
                "within 1.5x",
                1 / 1.5 <= ratio <= 1.5,
            )
