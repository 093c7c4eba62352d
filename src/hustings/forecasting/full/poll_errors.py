"""How polls of single races err. Each office learns its own sizes."""

from collections.abc import Mapping

import polars as pl

from hustings.core.tables.races import TRAITS
from hustings.forecasting.full.components import (
    EACH_ROW,
    Component,
    ErrorModel,
    FittedErrors,
    Slope,
)
from hustings.forecasting.full.specification import PollPriors
from hustings.forecasting.full.trend import (
    FIRM,
    PER_FRESH_POLL,
    SPONSOR,
    UNSCREENED,
    YEARLY_MEMORY,
    Trend,
)

OF_ITS_RACE = pl.col(f"^(state|incumbent|region|{'|'.join(TRAITS)})$")
"""The columns of a race on which the errors of its polls may depend, where its office has them."""

_SIDE = pl.col("incumbent")
# A campaign shows only the polls that make its race look close: "exaggeration" is the slope on
# the true ``lead``, and comes out negative.
_LEAD = pl.col("lead")
_INDEPENDENT = 1 - SPONSOR.abs()
_HUNDREDS_OF_DAYS = pl.col("age").clip(0, PollPriors.days) / 100
RACE_POLLS = ErrorModel(
    components=(
        Component("shared error", 0.01),
        Component("independent polls' shared error", 0.01, times=_INDEPENDENT),
        Component("house effect", 0.012, by="firm"),
        Component("population", 0.01, times=UNSCREENED),
        Component("sponsor's change", 0.01, times=SPONSOR),
        Component("exaggeration's change", 0.1, times=_LEAD),
        Component("incumbent's change", 0.007, times=_SIDE),
        Component("district's error", 0.02, by="district"),
        Component("lopsided district's error", 0.1, by="district", times=_LEAD),
        Component("district's daily drift", 0.002, by="district", walk=True),
        Component("poll's own error", 0.015, by=EACH_ROW, times=PER_FRESH_POLL),
        Component("sponsored poll's own error", 0.015, by=EACH_ROW, times=SPONSOR * PER_FRESH_POLL),
    ),
    slopes=(
        Slope("bias", 0.0, 0.007),
        Slope("independent bias", 0.0, 0.007, _INDEPENDENT),
        Slope("sponsor", 0.02, 0.02, SPONSOR),
        Slope("incumbent", 0.0, 0.01, _SIDE),
        Slope("exaggeration", 0.0, 0.1, _LEAD),
        Slope("sponsored exaggeration", 0.0, 0.15, _LEAD * SPONSOR.abs()),
        Slope("early exaggeration", 0.0, 0.1, _LEAD * _HUNDREDS_OF_DAYS),
    ),
)

_AGE = (pl.col("election") - pl.col("date")).dt.total_days().clip(0)


# How polls of single races have erred. They share the generic ballot's error, and add their own.
#
# poll = share + generic ballot's error + slopes + components + sampling error
#
# A slope on ``generic_miss`` says that they repeat more or less than the whole of that error.


def adjusted(polls: pl.DataFrame, trend: Trend | None) -> pl.DataFrame:
    """Add ``today``: each poll's share, moved as the generic ballot has moved since."""
    if trend is None or polls.is_empty():
        return polls.with_columns(today="dem_share")
    ages = polls.select((trend.as_of - pl.col("date")).dt.total_days().clip(0)).to_series()
    level_then, _ = trend.at(ages.to_numpy())
    level_now, _ = trend.today()
    return polls.with_columns(today=pl.col("dem_share") + (level_now - level_then))


def learn_poll_error(
    polls: pl.DataFrame, generic_misses: Mapping[int, float], priors: PollPriors
) -> FittedErrors:
    """Learn from earlier :func:`adjusted` polls with their race's ``result`` and ``incumbent``."""
    generic = pl.col("year").replace_strict(generic_misses, default=0.0, return_dtype=pl.Float64)
    recent = polls.filter(priors.days > _AGE).with_columns(pl.col("today") - generic)
    recent = against(recent, pl.col("result")).with_columns(generic_miss=generic)
    years = recent["year"].unique().sort().tail(priors.elections).to_list()
    elections = [(recent.filter(year=year), YEARLY_MEMORY ** (years[-1] - year)) for year in years]
    return priors.errors.learn(elections).doubted()


def against(polls: pl.DataFrame, share: pl.Expr | pl.Series) -> pl.DataFrame:
    """The columns that the error model reads, if ``share`` is each poll's race's true one."""
    error = pl.col("today") - share
    return polls.with_columns(age=_AGE, firm=FIRM, lead=share - 0.5, error=error, generic_miss=0.0)
