"""The full model of races for a whole state: the Senate and the governors.

Receipts are no predictor here. Few dated totals exist to learn from, and a coefficient learnt from
final totals made the Senate's backtests worse.
"""

from dataclasses import replace

import polars as pl

from hustings.forecasting.full.places import by_region, by_trait
from hustings.forecasting.full.poll_errors import RACE_POLLS
from hustings.forecasting.full.records import stretch
from hustings.forecasting.full.specification import (
    PollPriors,
    Predictor,
    Shock,
    Specification,
    Spread,
)
from hustings.forecasting.full.statewide_records import with_statewide_records

_TWO_POINTS, _FIVE_POINTS = 0.02, 0.05
_PART = 0.3  # a plausible part of a past over-performance to expect again
_POLLS_LEARNT = 300  # an election, of the up to 900 that it has

_SIDE = pl.col("incumbent")
_LEAN = stretch(0.5 + pl.col("lean"))
_INDEPENDENT = pl.col("independent").replace_strict({"D": 1.0, "R": -1.0}, default=0.0)

_NATION = Predictor(
    "nation", "nation", pl.col("nation"), prior_mean=0.8, prior_sd=0.3, step_sd=0.05
)
_PREDICTORS = (
    Predictor("intercept", "nation", pl.lit(1.0), _TWO_POINTS, prior_sd=0.5),
    _NATION,
    Predictor("lean", "lean", _LEAN, prior_mean=0.6, prior_sd=0.3, step_sd=0.08),
    Predictor("incumbent", "incumbency", _SIDE, _FIVE_POINTS, prior_mean=0.7),
    Predictor("appointed", "incumbency", _SIDE * pl.col("appointed"), _FIVE_POINTS),
    Predictor("record", "past results", pl.col("record"), _PART, prior_mean=1.0),
    Predictor("challenger_record", "past results", pl.col("challenger_record"), _PART),
    Predictor("won_statewide", "past results", pl.col("won_statewide"), _TWO_POINTS),
    Predictor("state_record", "past results", pl.col("state_record"), _PART),
    Predictor("independent", "lean", _INDEPENDENT, _FIVE_POINTS),
)

GOVERNORS = Specification(
    prepare=with_statewide_records,
    predictors=_PREDICTORS,
    shocks=(Shock("election", 0.012, by_trait(pl.lit(1.0))), Shock("region", 0.012, by_region)),
    spreads=(Spread("open", _SIDE == 0), Spread("independent", _INDEPENDENT != 0)),
    polls=PollPriors(replace(RACE_POLLS, most_rows=_POLLS_LEARNT), elections=12),
    own_sd=0.06,
    elections=24,
    shock_memory=0.9,
    spread_memory=0.7,
    nation=_NATION,
)
SENATORS = replace(
    GOVERNORS,
    polls=replace(GOVERNORS.polls, elections=8),
    own_sd=0.05,
    elections=12,
    shock_memory=0.8,
)
