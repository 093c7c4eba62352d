"""The presidency's specification. Its form was chosen on the elections up to 2012.

A state's vote is its lean, the trend of that lean, and a national level. The level follows the
mean House district, which brings in the cycle, approval and the generic ballot.
"""

import polars as pl

from hustings.core.calendar import PRESIDENTIAL_TERM
from hustings.core.tables.races import TRAITS
from hustings.forecasting.full.components import EACH_ROW, Component, ErrorModel, Slope
from hustings.forecasting.full.nationwide import IS_NATIONWIDE, with_nationwide_row
from hustings.forecasting.full.records import stretch, with_previous
from hustings.forecasting.full.specification import (
    REGION,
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
from hustings.forecasting.full.trend import PER_FRESH_POLL, SPONSOR, UNSCREENED
from hustings.numerics.arrays import Floats

_TWO_POINTS = 0.02
_PART = 0.3  # a plausible part of the last change in a lean to expect again
_POLLS_LEARNT = 200  # an election, of the up to 1,300 that it has

# The files that are learnt from cover little more than a campaign's last three weeks, so these are
# measured apart. FiveThirtyEight's averages of 1996 to 2012 took daily steps of 0.0018 in the
# nation, and of 0.0020 in a state against it. The model's other walks supply the rest of that.
_NATIONAL_DRIFT, _STATE_DRIFT = 0.0015, 0.0018

_LEAN = stretch(0.5 + pl.col("lean"))
_SIZE = pl.col("voters").log()
_OF_A_STATE = 1 - IS_NATIONWIDE.cast(pl.Float64)
_NATION = Predictor(
    "nation", "nation", pl.col("nation"), prior_mean=0.8, prior_sd=0.3, step_sd=0.05
)
_PREDICTORS = (
    Predictor("intercept", "nation", pl.lit(1.0), _TWO_POINTS, step_sd=0.15),
    _NATION,
    Predictor("lean", "lean", _LEAN, prior_mean=1.0, prior_sd=0.2, step_sd=0.03),
    Predictor("trend", "lean", _LEAN - stretch(0.5 + pl.col("last_lean")), _PART),
    Predictor("incumbent", "incumbency", pl.col("incumbent"), _TWO_POINTS, prior_mean=0.5),
)

# A component with another office's name is one effect for both. The national ones have their own
# names, or polls of the House would seem to reveal this office's error exactly.
_POLLS = ErrorModel(
    components=(
        Component("error of all", 0.008),
        Component("house effect", 0.008, by="firm"),
        Component("population", 0.01, times=UNSCREENED),
        Component("sponsor's change", 0.01, times=SPONSOR),
        Component("error by lead", 0.05, times=pl.col("lead")),
        Component("region's error", 0.005, by="region", times=_OF_A_STATE),
        *(Component(f"{trait} error", 0.04, times=pl.col(trait)) for trait in TRAITS),
        Component("state's error", 0.006, by="district"),
        Component("lopsided state's error", 0.06, by="district", times=pl.col("lead")),
        Component("campaign's daily drift", _NATIONAL_DRIFT, walk=True, learnt=False),
        Component(
            "state's daily drift",
            _STATE_DRIFT,
            by="district",
            times=_OF_A_STATE,
            walk=True,
            learnt=False,
        ),
        Component("poll's own error", 0.007, by=EACH_ROW, times=PER_FRESH_POLL),
    ),
    slopes=(
        Slope("bias", 0.0, 0.005),
        Slope("sponsor", 0.02, 0.02, SPONSOR),
        Slope("exaggeration", 0.0, 0.1, pl.col("lead")),
        Slope("generic ballot's miss", -0.5, 0.3, pl.col("generic_miss")),
    ),
    most_rows=_POLLS_LEARNT,
)


def _prepared(races: pl.DataFrame, background: Background) -> pl.DataFrame:
    """No row reads its own result or a later one.

    ``uncounted`` is the number of elections with no results past which a lean is carried.
    """
    counted = races.drop_nulls("dem_share")
    votes = {day: background.national_vote(day) - 0.5 for day in counted["election"].unique()}
    races = with_previous(races, "seat", last_lean="lean")
    races = _with_traits(races, background.census).with_columns(
        nation=pl.col("election").replace_strict(votes, default=0.0, return_dtype=pl.Float64),
        doubt=0.0,
        uncounted=(pl.col("previous_year") - counted["year"].max()).clip(0) / PRESIDENTIAL_TERM,
        vote=pl.when(pl.col("lean").is_not_null()).then(stretch(pl.col("dem_share"))),
        lean=pl.col("lean").fill_null(0),
        region=REGION,
    )
    return with_nationwide_row(races)


def _with_traits(races: pl.DataFrame, census: pl.DataFrame) -> pl.DataFrame:
    """Add each trait's share less the nation's, by the newest figures. What is unknown is average.

    A state's people change slowly, so the same figures serve for earlier elections.
    """
    newest = census.filter(pl.col("lines") == pl.max("lines").over("trait")).sort("district")
    newest = newest.with_columns(pl.col("share") - pl.mean("share").over("trait"))
    for trait in TRAITS:
        districts = newest.filter(trait=trait).select("district", "share")
        states = districts.group_by(pl.col("district").str.head(2)).agg(pl.mean("share"))
        shares = dict(pl.concat([districts, states]).rows())
        share = pl.col("district").replace_strict(shares, default=0.0, return_dtype=pl.Float64)
        races = races.with_columns(share.alias(trait))
    return races


def _by_carried_lean(races: pl.DataFrame) -> Floats:
    """A state's lean has changed by about two points at each election that has no results yet."""
    return by_state(races) * by_trait(pl.col("uncounted").sqrt())(races)


ELECTORS = Specification(
    prepare=_prepared,
    predictors=_PREDICTORS,
    shocks=(
        Shock("election", 0.02, by_trait(pl.lit(1.0))),
        Shock("region", 0.012, by_region),
        Shock("state", 0.012, by_state),
        Shock("carried lean", _TWO_POINTS, _by_carried_lean),
        *(Shock(trait, 0.06, by_trait(pl.col(trait))) for trait in TRAITS),
    ),
    spreads=(Spread("size", _SIZE - _SIZE.mean()),),
    polls=PollPriors(_POLLS, elections=7),
    own_sd=0.015,
    elections=10,
    shock_memory=0.8,  # an election shows the national shock only once
    spread_memory=0.8,
    nation=_NATION,
)
