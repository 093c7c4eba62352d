"""An office whose races are parts of one national contest: its popular vote, and its coattails."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
import scipy

from hustings.core.tables.polls import NATIONWIDE
from hustings.forecasting.full.belief import Belief
from hustings.forecasting.full.districts import DistrictFits, Placement
from hustings.forecasting.full.trend import YEARLY_MEMORY
from hustings.numerics.arrays import Floats
from hustings.numerics.matrices import square_root

IS_NATIONWIDE = pl.col("state") == NATIONWIDE
"""Marks the row of the popular vote, which is modelled and polled as a race is, but not shown."""

_IS_STATE = pl.col("seat") == pl.col("state")
_TURNOUT_SD = 0.002  # with the last election's turnout, the states' votes miss the nation's by this
_PRIOR_COATTAIL, _PRIOR_STATES = 0.5, 10  # a first guess, and the states for which it counts
_MOST_OF_OWN = 0.5  # of a race's own variance; the rest is its candidates' alone
_MOST_CORRELATION = 0.9  # between any sum of the contest's races and any sum of other offices'


def with_nationwide_row(races: pl.DataFrame) -> pl.DataFrame:
    """After each year's races, a row for the popular vote. No regression learns from it."""
    votes = pl.coalesce(pl.col("dem_votes") + pl.col("rep_votes"), "voters").filter(_IS_STATE)
    shares = pl.col("dem_share").filter(_IS_STATE)
    wholes = races.group_by("year", maintain_order=True).agg(
        pl.first("office", "election", "incumbent", "may_retire", "dem_name", "rep_name"),
        pl.first("assumed", "may_redraw", "redrawn"),
        dem_share=pl.when(shares.null_count() == 0).then((shares * votes).sum() / votes.sum()),
    )
    names = dict.fromkeys(("district", "seat", "state"), pl.lit(NATIONWIDE))
    wholes = wholes.with_columns(**names, lean=0.0, doubt=0.0, holder_unknown=False)
    return pl.concat([races, wholes], how="diagonal").sort("year", maintain_order=True)


def turnout(races: pl.DataFrame) -> Floats:
    """(races,): each state's part of the last national vote; zero for any other row."""
    voters = races.select((pl.col("voters") * _IS_STATE).fill_null(0)).to_series().to_numpy()
    weights: Floats = voters / voters.sum()
    return weights


def summed(placed: Placement, races: pl.DataFrame) -> Placement:
    """With the popular vote, which is last, as the sum of its states."""
    sums = np.eye(races.height)
    sums[-1] = turnout(races)
    belief = placed.belief
    own = np.append(belief.own[:-1], sums[-1] ** 2 @ belief.own + _TURNOUT_SD**2)
    belief = Belief(sums @ belief.mean, sums @ belief.loadings, own)
    return replace(placed, belief=belief, swing=sums @ placed.swing)


def learn_coattail(top: DistrictFits, other: DistrictFits) -> float:
    """The slope of an office's surprises on those of the top of the ticket in the same state."""
    both = _surprises(other).join(_surprises(top).filter(_IS_STATE), on=["year", "state"])
    if both.is_empty():
        return _PRIOR_COATTAIL
    x, y = (both[name].to_numpy() for name in ("surprise_right", "surprise"))
    weight = both.select(YEARLY_MEMORY ** (pl.max("year") - pl.col("year"))).to_series().to_numpy()
    prior = _PRIOR_STATES * np.mean(x**2)
    return float((weight @ (x * y) + prior * _PRIOR_COATTAIL) / (weight @ x**2 + prior))


def _surprises(fits: DistrictFits) -> pl.DataFrame:
    """What the predictors leave of each earlier result, less its election's mean."""
    parts = [
        races.select("year", "seat", "state").with_columns(
            surprise=pl.Series(election.vote - election.design @ fits.plain.fit.coefficients)
        )
        for races, election in fits.earlier
    ]
    surprise = pl.col("surprise")
    return (
        pl.concat(parts).drop_nans("surprise").with_columns(surprise - surprise.mean().over("year"))
    )


def with_coattails(
    apart: Belief, offices: Sequence[pl.DataFrame], coattails: Sequence[float], top: int
) -> Belief:
    """Tie the other offices' races to the surprise at the top of the ticket in their state.

    With P those surprises less the nation's, a race has the covariance ``coattail·Cov(P)`` with
    them, as far as both sides' errors have room for it. Neither side's own covariance changes.

    Args:
        offices: Each office's races, in their order in ``apart``.
        coattails: Each office's slope.
        top: Which of them is the top of the ticket.
    """
    office = np.repeat(np.arange(len(offices)), [races.height for races in offices])
    leading, following = np.flatnonzero(office == top), np.flatnonzero(office != top)
    states = pl.concat(races["state"] for races in offices).to_numpy()[following]
    in_state = states[:, None] == offices[top]["seat"].to_numpy()
    slopes = np.array(coattails)[office[following], None] * (in_state - turnout(offices[top]))

    # Only what is shared can be tied, so some of each race's own error is counted as that.
    moved = np.zeros_like(apart.own)
    moved[leading] = _MOST_OF_OWN * apart.own[leading]
    shared = apart.loadings @ apart.loadings.T
    across = slopes @ (shared + np.diag(moved))[np.ix_(leading, leading)]
    needed = (across * slopes).sum(axis=1) / _MOST_CORRELATION**2
    moved[following] = np.minimum(needed, _MOST_OF_OWN * apart.own[following])
    shared += np.diag(moved)
    across = _bounded(across, *(shared[np.ix_(side, side)] for side in (following, leading)))
    shared[np.ix_(following, leading)], shared[np.ix_(leading, following)] = across, across.T
    return Belief(apart.mean, square_root(shared), apart.own - moved)


def _bounded(across: Floats, one: Floats, other: Floats) -> Floats:
    """The covariance between two sets of shares, with its canonical correlations held in bounds."""
    left, right = (np.linalg.cholesky(x + 1e-12 * np.eye(len(x))) for x in (one, other))
    whitened = scipy.linalg.solve_triangular(
        left, scipy.linalg.solve_triangular(right, across.T, lower=True).T, lower=True
    )
    u, correlations, v = np.linalg.svd(whitened, full_matrices=False)
    bounded: Floats = left @ (u * np.minimum(correlations, _MOST_CORRELATION)) @ v @ right.T
    return bounded
