"""The political cycle: the mean district's vote, and the popular vote beside it.

    vote − ½ = normal vote + president's party + midterm + approval + noise

The normal vote is a slow random walk. The rest belongs to one election, so a wave does not last.
"""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.core.calendar import is_presidential, president_elected_before
from hustings.forecasting.full.components import (
    EACH_ROW,
    Component,
    ErrorModel,
    FittedErrors,
    Slope,
)
from hustings.forecasting.full.trend import LEVEL, YEARLY_MEMORY

# Voters turn against the president's party, above all in a midterm and when he is unpopular, so
# those priors have a sign. Their sizes are weak guesses.
_APPROVAL = Slope("net approval", 0.03, 0.04, pl.col("president") * pl.col("approval"))
_CYCLE = ErrorModel(
    (
        LEVEL,
        Component("yearly step of the normal vote", 0.006, walk=True),
        Component("noise", 0.015, by=EACH_ROW),
        Component("midterm's own noise", 0.015, by=EACH_ROW, times=pl.col("off_year")),
    ),
    (
        Slope("president's party", -0.01, 0.01, pl.col("president")),
        Slope("midterm", -0.015, 0.015, pl.col("president") * pl.col("off_year")),
        _APPROVAL,
    ),
)

# In Gallup's polls from 1976 to 2010, about half of a net approval was left a year later, and those
# of election days had about this spread.
_APPROVAL_HALF_LIFE, _APPROVAL_SD = 365, 0.22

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


@dataclass(frozen=True, eq=False)
class Cycle:
    """One election, nationally.

    Attributes:
        election: Its day.
        president: 1 for a Democrat, −1 for a Republican, 0 if unknown.
        vote: The mean district share; NaN if unknown.
        generic: Its generic-ballot polls.
        forecast: For a past election without a ``vote``, the mean and variance of its forecast.
        approval: The president's net approval on its day, from −1 to 1; 0 if unknown.
    """

    election: dt.date
    president: int
    vote: float
    generic: pl.DataFrame
    forecast: tuple[float, float] | None = None
    approval: float = 0.0

    @property
    def off_year(self) -> bool:
        """Whether it is a midterm or in an odd year, when the president is not up."""
        return not is_presidential(self.election.year)

    @property
    def midterm(self) -> int:
        """``president`` in an ``off_year``; else 0."""
        return self.president * self.off_year

    def weight(self, latest: "Cycle") -> float:
        """How much it counts, if the ``latest`` election counts for one."""
        return float(YEARLY_MEMORY ** (latest.election.year - self.election.year))


def final_approval(cycle: Cycle, as_of: dt.date, approval: float | None) -> tuple[float, float]:
    """The mean and variance of the net approval on election day, given that on ``as_of``.

    Before a term begins, nothing is taken to be known of it.
    """
    sworn_in = dt.date(president_elected_before(cycle.election.year) + 1, 1, 20)
    if approval is None or as_of < sworn_in:
        return 0.0, _APPROVAL_SD**2
    lasting = 0.5 ** ((cycle.election - as_of).days / _APPROVAL_HALF_LIFE)
    return lasting * approval, (1 - lasting**2) * _APPROVAL_SD**2


def learn_cycle(earlier: Sequence[Cycle]) -> FittedErrors:
    """The sizes of the cycle's parts."""
    known = _rows(earlier).drop_nulls("error")
    return _CYCLE.learn([(known, 1.0)] if known.height else [])


def from_the_cycle(
    cycles: Sequence[Cycle], fit: FittedErrors, approval: tuple[float, float]
) -> tuple[float, float]:
    """The mean and variance of the last cycle's vote, given the earlier votes and no polls.

    ``approval`` is the mean and variance of the president's on that election's day.
    """
    expected_approval, approval_variance = approval
    rows = _rows([*cycles[:-1], replace(cycles[-1], approval=expected_approval)])
    prior = _CYCLE.prior()
    design = _CYCLE.design(rows)
    covariance = design @ prior.slope_covariance @ design.T + np.diag(rows["variance"])
    for part, size in fit.sizes(rows).items():
        covariance += part.pattern(rows, size)
    expected = design @ prior.slopes
    known = np.flatnonzero(rows["error"].is_not_null()[:-1])
    weights = np.linalg.solve(covariance[np.ix_(known, known)], covariance[known, -1])
    mean = 0.5 + expected[-1] + weights @ (rows["error"].to_numpy() - expected)[known]
    variance = covariance[-1, -1] - weights @ covariance[known, -1]
    # As in ``FittedErrors.doubted``, but for the parts' sum, which each election shows once.
    variance *= (len(known) + 3) / (len(known) + 1)
    variance += (fit.slope(_APPROVAL) ** 2 + fit.slope_variance(_APPROVAL)) * approval_variance
    return float(mean), float(variance)


def _rows(cycles: Sequence[Cycle]) -> pl.DataFrame:
    """A row a cycle. Where a vote is unknown its forecast stands in, with that one's variance."""
    rows = []
    for cycle in cycles:
        vote, variance = cycle.vote, 0.0
        if np.isnan(vote) and cycle.forecast:
            vote, variance = cycle.forecast
        age = cycles[-1].election.year - cycle.election.year
        rows.append((age, cycle.off_year, cycle.president, cycle.approval, vote - 0.5, variance))
    names = ("age", "off_year", "president", "approval", "error", "variance")
    return pl.DataFrame(rows, dict.fromkeys(names, pl.Float64), orient="row").fill_nan(None)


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
