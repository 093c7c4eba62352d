"""Members' positions from their own votes: past Congresses, and the sitting one so far."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.offices import HOUSE
from hustings.core.tables.rollcalls import RollCalls
from hustings.numerics.arrays import Floats
from hustings.prediction.ridge import Block, regress

_RECENT_YEARS = 10  # of changes, to learn how much scores move
_FEWEST_VOTES = 25
_FEWEST_ANCHORS = 20
_LEAST_VARIANCE = 1e-4
_VAGUE = 1e6  # the variance of a position before its first score


@dataclass(frozen=True, eq=False)
class Records:
    """One party's members.

    Attributes:
        table: ``person, level, variance, year``: the position in the House chosen in ``year``,
            the last on record, with the variance of that estimate.
        drift: The variance of a true position's change from one Congress to the next.
        noise: The variance of one Congress's score about the true position.
        shared: The variance of the change that the whole party has in common.
    """

    table: pl.DataFrame
    drift: float
    noise: float
    shared: float


def records(terms: pl.DataFrame, votes: RollCalls | None) -> Records:
    """Filter each member's scores as a random walk seen with noise, then add the latest votes.

    The sitting Congress has no score yet. Its votes are put on the scale by regressing returning
    members' positions on them, which also places those in their first term.
    """
    scored = terms.drop_nulls("score")
    years = np.array(HOUSE.elections(min(scored["year"]), max(scored["year"])))
    people, row = np.unique(scored["person"].to_numpy().astype(str), return_inverse=True)
    scores = np.full((len(people), len(years)), np.nan)
    scores[row, np.searchsorted(years, scored["year"].to_numpy())] = scored["score"].to_numpy()
    drift, noise, shared = _movement(scores[:, years >= years[-1] - _RECENT_YEARS])

    level, last = np.zeros(len(people)), np.zeros(len(people), np.int64)
    variance = np.full(len(people), _VAGUE)
    # The Kalman filter for a local level.
    for year, score in zip(years, scores.T, strict=True):
        seen = ~np.isnan(score)
        ahead = variance[seen] + drift * (year - last[seen]) / HOUSE.term
        gain = ahead / (ahead + noise)
        level[seen] += gain * (score[seen] - level[seen])
        variance[seen], last[seen] = gain * noise, year
    table = pl.DataFrame({"person": people, "level": level, "variance": variance, "year": last})
    if votes is not None:
        sitting = HOUSE.following_election(int(years[-1]))
        table = _with_votes(table, terms["party"][0], votes, sitting, drift)
    return Records(table, drift, noise, shared)


def _movement(scores: Floats) -> tuple[float, float, float]:
    """A change over k Congresses has variance k·drift + 2·noise."""
    changes = [scores[:, lag:] - scores[:, :-lag] for lag in (1, 2)]
    one, two = (float(np.nanmean(change**2)) for change in changes)
    drift = float(np.clip(two - one, one / 10, one))
    shared = float(np.mean(np.nanmean(changes[0], axis=0) ** 2))
    return max(drift, _LEAST_VARIANCE), max((one - drift) / 2, _LEAST_VARIANCE), shared


def _with_votes(
    past: pl.DataFrame, party: str, votes: RollCalls, year: int, drift: float
) -> pl.DataFrame:
    voted = np.count_nonzero(votes.votes, axis=1) >= _FEWEST_VOTES
    rows = voted & votes.members["party"].eq_missing(party).to_numpy()
    sitting = votes.members.filter(rows).select("person")
    sitting = sitting.join(past, on="person", how="left", maintain_order="left")
    if sitting["level"].count() < _FEWEST_ANCHORS:
        return past
    cast = votes.votes[rows].astype(np.float64)
    present = cast != 0
    centred = present * (cast - cast.sum(axis=0) / present.sum(axis=0).clip(1))
    centred /= max(np.sqrt((centred**2).sum(axis=1).mean()), 1e-9)
    fit = regress(
        [Block(centred, present.mean(axis=1) < 0.5)],
        sitting["level"].to_numpy(),
        (sitting["variance"] + drift * (year - sitting["year"]) / HOUSE.term).to_numpy(),
    )
    now = sitting.select(
        "person", level=fit.mean, variance=fit.variance, year=pl.lit(year, pl.Int64)
    )
    return pl.concat([past.join(now, on="person", how="anti"), now]).sort("person")
