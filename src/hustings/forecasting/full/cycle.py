"""The political cycle: the mean district's vote, and the popular and presidential votes beside it.

vote − ½ = intercept + persistence·(last vote − ½) + midterm + approval + noise
"""

import datetime as dt
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.calendar import PRESIDENTIAL_TERM
from hustings.forecasting.full.components import Component, ErrorModel, FittedErrors, Slope
from hustings.forecasting.full.trend import YEARLY_MEMORY

_NOISE = Component("noise", 0.025)
_PERSISTENCE = Slope("last election", 0.4, 0.25, pl.col("last_vote") - 0.5)
_CYCLE = ErrorModel(
    (_NOISE,),
    (
        Slope("intercept", 0.0, 0.01),
        _PERSISTENCE,
        Slope("midterm", 0.0, 0.04, pl.col("midterm")),
        Slope("net approval", 0.0, 0.08, pl.col("approval")),
    ),
)

_POPULAR_NOISE = Component("noise", 0.005)
_POPULAR_GAP = ErrorModel(
    (_POPULAR_NOISE,),
    (
        Slope("turnout", 0.0, 0.015),
        Slope("midterm", 0.0, 0.005, pl.col("midterm")),
        # An unopposed winner gets the quarter or so of the vote that a rival would have had.
        Slope("unopposed", 0.2, 0.1, pl.col("unopposed")),
    ),
)
_SIDE = pl.col("certain").replace_strict({"D": 1.0, "R": -1.0}, default=0.0)

_PRESIDENTIAL_NOISE, _LASTING = Component("noise", 0.015), Slope("lasting gap", 0.0, 0.01)
_PRESIDENTIAL_GAP = ErrorModel((_PRESIDENTIAL_NOISE,), (_LASTING,))
_COLLEGE_SD = 0.012  # the deciding state has lain up to two points from the nation, either way


@dataclass(frozen=True, eq=False)
class Cycle:
    """One election, nationally.

    Attributes:
        election: Its day.
        president: 1 for a Democrat, −1 for a Republican, 0 if unknown.
        vote: The mean district share; NaN if unknown.
        generic: Its generic-ballot polls.
        forecast: For a past election without a ``vote``, the mean and variance of its forecast.
    """

    election: dt.date
    president: int
    vote: float
    generic: pl.DataFrame
    forecast: tuple[float, float] | None = None

    @property
    def midterm(self) -> int:
        """``president`` in a midterm or an odd year, when the president is not up; else 0."""
        return self.president * (self.election.year % PRESIDENTIAL_TERM != 0)

    def weight(self, latest: "Cycle") -> float:
        """How much it counts, if the ``latest`` election counts for one."""
        return float(YEARLY_MEMORY ** (latest.election.year - self.election.year))


def learn_cycle(earlier: Sequence[Cycle], approval: Sequence[float]) -> FittedErrors:
    """Regress each vote on the one before, the midterm and the president's net ``approval``."""
    elections = [
        (_row(cycle, before.vote, net), cycle.weight(earlier[-1]))
        for (before, cycle), net in zip(itertools.pairwise(earlier), approval[1:], strict=True)
        if not np.isnan(before.vote + cycle.vote)
    ]
    return _CYCLE.learn(elections).doubted()


def from_the_cycle(
    cycles: Sequence[Cycle], approval: Sequence[float], fit: FittedErrors
) -> tuple[float, float]:
    """The mean and variance of the last cycle's vote, without its polls.

    An earlier election that has no results is itself forecast, and passes on its uncertainty.
    """
    mean, variance = 0.5, _NOISE.prior_sd**2
    for cycle, net in zip(cycles, approval, strict=True):
        if not np.isnan(cycle.vote):
            mean, variance = cycle.vote, 0.0
        elif cycle.forecast:
            mean, variance = cycle.forecast
        else:
            [row] = _CYCLE.design(_row(cycle, mean, net))
            inherited = fit.slope(_PERSISTENCE) ** 2 * variance
            mean = 0.5 + float(row @ fit.slopes)
            variance = fit.variances[_NOISE] + row @ fit.slope_covariance @ row + inherited
    return mean, variance


def _row(cycle: Cycle, last_vote: float, approval: float) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "last_vote": last_vote,
            "midterm": cycle.midterm,
            "approval": cycle.president * approval,
            "error": cycle.vote - 0.5,
            "variance": 0.0,
        }
    )


# How far the popular vote lies from the mean district's share.
#
# The two differ because turnout does, and because a seat with one party gives it every vote.


def popular_gap(races: pl.DataFrame, cycles: Sequence[Cycle]) -> tuple[float, float]:
    """The mean and variance of the last cycle's popular vote less its mean district share.

    An unofficial count lacks too many votes to be learnt from. With no counts at all, the popular
    vote is taken to be the mean district's.
    """
    dem, rep = pl.col("dem_votes").sum(), pl.col("rep_votes").sum()
    years = races.group_by("year").agg(
        popular=pl.when(~pl.col("unofficial").any()).then(dem / (dem + rep)), unopposed=_SIDE.mean()
    )
    rows = pl.DataFrame(
        [(c.election.year, c.vote, c.midterm, c.weight(cycles[-1])) for c in cycles],
        ["year", "vote", "midterm", "weight"],
        orient="row",
    )
    rows = rows.join(years, on="year", maintain_order="left").with_columns(
        error=(pl.col("popular") - pl.col("vote")).fill_nan(None), variance=0.0
    )
    counted = rows.drop_nulls("error").partition_by("year")
    if not counted:
        return 0.0, 0.0
    fit = _POPULAR_GAP.learn([(row, row["weight"][0]) for row in counted]).doubted()
    [row] = _POPULAR_GAP.design(rows.tail(1))
    variance = fit.variances[_POPULAR_NOISE] + row @ fit.slope_covariance @ row
    return float(row @ fit.slopes), float(variance)


# Who wins the presidency, as far as the vote for the House says. It breaks a tie in the Senate.
#
# share in the deciding state = mean district share + lasting gap + noise + Electoral College


def presidential_gap(popular: Mapping[int, float], cycles: Sequence[Cycle]) -> tuple[float, float]:
    """The mean and variance of the deciding state's share less the last cycle's mean district's.

    ``popular`` has the Democratic two-party share of presidential elections, by year.
    """
    elections = [
        (
            pl.DataFrame({"error": popular[cycle.election.year] - cycle.vote, "variance": 0.0}),
            cycle.weight(cycles[-1]),
        )
        for cycle in cycles[:-1]
        if cycle.election.year in popular and not np.isnan(cycle.vote)
    ]
    fit = _PRESIDENTIAL_GAP.learn(elections).doubted()
    variance = fit.variances[_PRESIDENTIAL_NOISE] + fit.slope_variance(_LASTING) + _COLLEGE_SD**2
    return fit.slope(_LASTING), variance
