"""Replayed plans.

Backtests of the projected base. Each party adds $10 million for seats on 10 October, on the
forecast and the filings of that day. The same plan is then scored on the nominees' final
disbursements plus all outside money. The projection's form was chosen on 2014 and 2016.
"""

import datetime as dt

import polars as pl

import hustings
from benchmarks.harness import Measurement
from hustings.sources import store
from hustings.sources.publishers import fec_bulk
from hustings.studies.nominees import nominees
from hustings.studies.spending import outside_money


def final_spending(year):
    """``district, side, amount`` for the whole cycle."""
    totals = store.load(fec_bulk.totals_entry(year)).select("fec_id", amount="spent")
    own = nominees([year]).filter("lead").join(totals, on="fec_id")
    own = own.select("district", side="party", amount=pl.col("amount").fill_null(0))
    return pl.concat([own, outside_money(year)[0].select(own.columns)])


def replay(year, party, model="full"):
    """The gain that a plan claims on 10 October, and its gain on final totals."""
    day = dt.date(year, 10, 10)
    forecast = hustings.forecast(year, as_of=day, model=model)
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
