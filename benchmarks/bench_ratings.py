"""What experts' ratings add.

Backtests of the House on election eve, over all 435 seats, without ratings and with each year's
closing ratings by Cook, Inside Elections and Sabato. Each rater's weight is learnt from earlier
elections. No closing ratings of 2024 are on record.
"""

import polars as pl

import hustings
from benchmarks.harness import Measurement
from hustings.data.cache.store import Store
from hustings.data.publishers import raters

HEADINGS = ("Year", "Brier score without", "With ratings", "Change", "")
_WORDS = ("Toss-up", "Tilt", "Lean", "Likely", "Safe")


def run():
    steps = pl.concat(map(Store().optional_table, raters.ENTRIES)).filter(office="house")
    words = {x: f"{_WORDS[abs(x)]} {'D' if x > 0 else 'R'}" for x in range(-4, 5)}
    ratings = steps.select("year", "rater", "district", rating=pl.col("step").replace_strict(words))
    for year in range(2012, 2023, 2):
        races = hustings.races(year).table
        closing = ratings.filter(year=year).join(races, on="district", how="semi")
        plain, rated = (
            hustings.backtest(year, ratings=given).all_races.filter(model="full")["brier"].item()
            for given in (None, closing)
        )
        yield Measurement(str(year), f"{plain:.4f}", f"{rated:.4f}", f"{rated / plain - 1:+.0%}")
