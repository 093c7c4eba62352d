"""The full model of a chamber of single-member districts, such as the House."""

import polars as pl

from hustings.core.calendar import PRESIDENTIAL_TERM
from hustings.core.tables.races import TRAITS
from hustings.forecasting.full.carried import with_carried
from hustings.forecasting.full.places import by_region, by_state, by_trait
from hustings.forecasting.full.poll_errors import RACE_POLLS
from hustings.forecasting.full.records import SAFE_LEAN, stretch, with_demographics, with_records
from hustings.forecasting.full.specification import (
    Background,
    PollPriors,
    Predictor,
    Shock,
    Specification,
    Spread,
)

_TWO_POINTS, _FIVE_POINTS = 0.02, 0.05
_BEND = 0.3  # a plausible change in the slope on the lean

_LEAN = stretch(0.5 + pl.col("lean"))
_SIDE = pl.col("incumbent")
_PRESIDENTIAL = (pl.col("year") % PRESIDENTIAL_TERM == 0).cast(pl.Float64)
_NO_RECORD = pl.col("record").is_null()
_SCORE = pl.when(_SIDE != 0).then("incumbent_score")

_INCUMBENT = Predictor("incumbent", "incumbency", _SIDE, _FIVE_POINTS)
_RECORD = Predictor("record", "past results", pl.col("record"))
_PREDICTORS = (
    Predictor("lean", "lean", _LEAN, prior_mean=1.0),
    Predictor("old_lean", "lean", _LEAN * _PRESIDENTIAL, _BEND),
    Predictor("lopsided", "lean", _LEAN.abs(), _BEND),
    _INCUMBENT,
    Predictor("freshman", "incumbency", _SIDE * pl.col("freshman"), _TWO_POINTS),
    _RECORD,
    Predictor("older_record", "past results", pl.col("older_ahead"), _BEND),
    Predictor(
        "unopposed",
        "past results",
        _SIDE * (_NO_RECORD & pl.col("last_district").is_not_null()),
        _TWO_POINTS,
    ),
    Predictor("seat_record", "past results", pl.col("seat_record")),
    Predictor("last_money", "past results", pl.col("last_money_lead"), _TWO_POINTS),
    Predictor("position", "position", _SCORE - _SCORE.mean().over("incumbent"), _FIVE_POINTS),
    Predictor("money", "money", pl.col("money_lead"), _TWO_POINTS),
    Predictor("incumbent_money", "money", pl.col("incumbent_money"), _TWO_POINTS),
    Predictor("no_report", "money", pl.col("no_report"), _TWO_POINTS),
)

_CLOSE_LEAN = 0.1
_CLOSENESS = (-0.5 * (pl.col("lean") / _CLOSE_LEAN) ** 2).exp()
DEMOGRAPHIC_SHOCKS = tuple(Shock(trait, 0.03, by_trait(pl.col(trait))) for trait in TRAITS)
_SHOCKS = (
    Shock("state", 0.012, by_state),
    Shock("region", 0.008, by_region),
    Shock("close seats", 0.008, by_trait(_CLOSENESS)),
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


def _prepared(races: pl.DataFrame, background: Background) -> pl.DataFrame:
    races = with_carried(races, races["year"][-1], background.last_forecast)
    return with_demographics(with_records(races), background.census)


DISTRICTS = Specification(
    prepare=_prepared,
    predictors=_PREDICTORS,
    shocks=_SHOCKS,
    spreads=_SPREADS,
    polls=PollPriors(RACE_POLLS),
    own_sd=0.04,
    elections=7,
    shock_memory=0.8,
    spread_memory=0.4,
    carried=(_INCUMBENT, _RECORD),
)
