"""Each office's specification: districts such as the House's, the Senate and the governors."""

from dataclasses import replace

import polars as pl

from hustings.core.calendar import PRESIDENTIAL_TERM
from hustings.core.tables.races import TRAITS
from hustings.forecasting.full.poll_errors import RACE_POLLS
from hustings.forecasting.full.records import (
    SAFE_LEAN,
    stretch,
    with_carried,
    with_demographics,
    with_records,
    with_statewide_records,
)
from hustings.forecasting.full.recruits import with_recruits
from hustings.forecasting.full.specification import (
    Background,
    PollPriors,
    Predictor,
    Shock,
    Specification,
    Spread,
    by_region,
    by_state,
    by_trait,
)

_TWO_POINTS, _FIVE_POINTS = 0.02, 0.05
_BEND = 0.3  # a plausible change in the slope on the lean
_PART = 0.3  # a plausible part of a past over-performance to expect again

_LEAN = stretch(0.5 + pl.col("lean"))
_SIDE = pl.col("incumbent")
_PRESIDENTIAL = (pl.col("year") % PRESIDENTIAL_TERM == 0).cast(pl.Float64)
_MEMBER = _SIDE != 0
_NO_RECORD = pl.col("record").is_null()
_NEW_HANDS = ~_MEMBER | pl.col("last_district").is_null()
_CLOSE_LEAN = 0.1
_CLOSENESS = (-0.5 * (pl.col("lean") / _CLOSE_LEAN) ** 2).exp()
_SCORE = pl.when(_MEMBER).then("incumbent_score")

# Incumbency has been worth ten points and two. A step of one point is small only beside the first.
_INCUMBENT = Predictor(
    "incumbent", "incumbency", _SIDE, _FIVE_POINTS, step_sd=0.25, relative_steps=True
)
_RECORD = Predictor("record", "past results", _MEMBER * pl.col("record"))
_CHALLENGER_RECORD = Predictor(
    "challenger_record", "past results", pl.col("challenger_record"), _PART, of_nominees=True
)
_DISTRICT_PREDICTORS = (
    Predictor("lean", "lean", _LEAN, prior_mean=1.0),
    Predictor("old_lean", "lean", _LEAN * _PRESIDENTIAL, _BEND),
    Predictor("lopsided", "lean", _LEAN.abs(), _BEND),
    _INCUMBENT,
    Predictor("safe_incumbent", "incumbency", _SIDE * (1 - _CLOSENESS), _TWO_POINTS),
    Predictor("freshman", "incumbency", _SIDE * pl.col("freshman"), _TWO_POINTS),
    _RECORD,
    # Part of a result against a member was that member's doing. From 1982 to 2010, about half as
    # much of it lasted as of other results.
    Predictor("beat_member", "past results", _RECORD.column * pl.col("beat_member"), _PART),
    Predictor("older_record", "past results", _MEMBER * pl.col("older_ahead"), _BEND),
    Predictor(
        "unopposed",
        "past results",
        _SIDE * (_NO_RECORD & pl.col("last_district").is_not_null()),
        _TWO_POINTS,
    ),
    Predictor("seat_record", "past results", _NEW_HANDS * pl.col("last_ahead")),
    _CHALLENGER_RECORD,
    Predictor(
        "former_member", "past results", pl.col("former_member"), _TWO_POINTS, of_nominees=True
    ),
    Predictor("last_money", "past results", _MEMBER * pl.col("last_money_lead"), _TWO_POINTS),
    Predictor("position", "position", _SCORE - _SCORE.mean().over("incumbent"), _FIVE_POINTS),
    Predictor("money", "money", pl.col("money_lead"), _TWO_POINTS),
    Predictor("incumbent_money", "money", _MEMBER * pl.col("incumbent_money"), _TWO_POINTS),
    Predictor("no_report", "money", pl.col("no_report"), _TWO_POINTS),
)

DEMOGRAPHIC_SHOCKS = tuple(Shock(trait, 0.03, by_trait(pl.col(trait))) for trait in TRAITS)
_SHOCKS = (
    Shock("state", 0.012, by_state),
    Shock("region", 0.008, by_region),
    Shock("close seats", 0.008, by_trait(_CLOSENESS)),
    # One year's wave may flatten the lean or hit members, without changing either for good.
    Shock("lean", 0.05, by_trait(_LEAN)),
    Shock("members", 0.008, by_trait(_SIDE)),
    *DEMOGRAPHIC_SHOCKS,
)

_SPREADS = (
    Spread("open", _SIDE.round() == 0),
    Spread("freshman", _SIDE * pl.col("freshman") != 0),
    Spread("no_record", _SIDE * _NO_RECORD != 0),
    Spread("no_report", pl.col("money_unknown")),
    Spread("safe", _LEAN.abs() > SAFE_LEAN),
    Spread("presidential", _PRESIDENTIAL - 0.5),
)

_POLLS_LEARNT = 300  # an election, of the up to 900 that it has
_INDEPENDENT = pl.col("independent").replace_strict({"D": 1.0, "R": -1.0}, default=0.0)

_NATION = Predictor(
    "nation", "nation", pl.col("nation"), prior_mean=0.8, prior_sd=0.3, step_sd=0.05
)
_STATEWIDE_PREDICTORS = (
    Predictor("intercept", "nation", pl.lit(1.0), _TWO_POINTS, prior_sd=0.5),
    _NATION,
    Predictor("lean", "lean", _LEAN, prior_mean=0.6, prior_sd=0.3, step_sd=0.08),
    Predictor("incumbent", "incumbency", _SIDE, _FIVE_POINTS, prior_mean=0.7),
    Predictor("appointed", "incumbency", _SIDE * pl.col("appointed"), _FIVE_POINTS),
    Predictor("record", "past results", _MEMBER * pl.col("record"), _PART, prior_mean=1.0),
    _CHALLENGER_RECORD,
    Predictor(
        "won_statewide", "past results", pl.col("won_statewide"), _TWO_POINTS, of_nominees=True
    ),
    Predictor("state_record", "past results", pl.col("state_record"), _PART),
    Predictor("independent", "lean", _INDEPENDENT, _FIVE_POINTS),
)

GOVERNORS = Specification(
    prepare=with_statewide_records,
    predictors=_STATEWIDE_PREDICTORS,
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


def _prepared(races: pl.DataFrame, background: Background) -> pl.DataFrame:
    races = with_carried(races, races["year"][-1], background.last_forecast)
    return with_demographics(with_recruits(with_records(races)), background.census)


DISTRICTS = Specification(
    prepare=_prepared,
    predictors=_DISTRICT_PREDICTORS,
    shocks=_SHOCKS,
    spreads=_SPREADS,
    polls=PollPriors(RACE_POLLS),
    own_sd=0.04,
    elections=7,
    shock_memory=0.8,
    spread_memory=0.4,
    carried=(_INCUMBENT, _RECORD),
)


# The full model of races for a whole state: the Senate and the governors.
#
# Receipts are no predictor here. Few dated totals exist to learn from, and a coefficient learnt
# from
# final totals made the Senate's backtests worse.
