"""How far a statewide race follows the surprises of its state's House races."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hustings.forecasting.full.belief import Belief
from hustings.forecasting.full.components import EACH_ROW, Component, ErrorModel, Slope
from hustings.forecasting.full.fundamentals import Election
from hustings.numerics.arrays import Floats

_LINK = Slope("link", 0.0, 1.0, pl.col("house"))
_MODEL = ErrorModel((Component("election", 0.02), Component("own", 0.05, by=EACH_ROW)), (_LINK,))
_PRIOR_SEATS = 4  # about (a race's own error / its state's shock)²: a small state's mean is shrunk
_MOST_OF_OWN = 0.5  # the link may explain no more of a statewide race's own variance


def learn_link(
    house: Sequence[tuple[pl.DataFrame, Election]],
    statewide: Sequence[tuple[pl.DataFrame, Election]],
    coefficients: Floats,
) -> float:
    """The slope of statewide races' residuals on the shrunk mean residual of the state's seats."""
    by_year = {election.year: _state_means(races, election) for races, election in house}
    elections = []
    for races, election in statewide:
        if election.year in by_year:
            residual = pl.Series(election.vote - election.design @ coefficients).fill_nan(None)
            rows = races.select("state", error=residual, variance=0.0).drop_nulls("error")
            elections.append(
                (rows.join(by_year[election.year], "state", maintain_order="left"), 1.0)
            )
    return _MODEL.learn([each for each in elections if each[0].height]).slope(_LINK)


def linked(apart: Belief, states: Sequence[pl.Series], links: Sequence[float]) -> Belief:
    """Tie independent beliefs about several offices' races to those of the first.

    With M the mean over a state's races for the first office, each other race gains
    ``link·M·(the first office's shocks)``. Its variance comes out of its own, so no total changes.

    Args:
        states: The state of each race, for each office in turn.
        links: The slope of each office after the first.
    """
    first, *others = states
    leading = slice(0, len(first))
    following = slice(leading.stop, leading.stop + sum(map(len, others)))
    members = pl.concat(others).to_numpy()[:, None] == first.to_numpy()
    link = np.repeat(links, [len(each) for each in others])[:, None]
    means = link * members / np.maximum(members.sum(axis=1, keepdims=True), 1)
    variance = ((means @ apart.shared[leading, leading]) * means).sum(axis=1)
    room = _MOST_OF_OWN * apart.own[following]
    means *= np.sqrt(room / np.maximum(variance, room))[:, None]
    across = means @ apart.shared[leading, leading]
    shared, own = apart.shared.copy(), apart.own.copy()
    shared[following, leading], shared[leading, following] = across, across.T
    shared[following, following] += across @ means.T
    own[following] -= np.minimum(variance, room)
    return Belief(apart.mean, shared, own)


def _state_means(races: pl.DataFrame, election: Election) -> pl.DataFrame:
    seen = ~np.isnan(election.vote)
    design = np.column_stack([np.ones(seen.sum()), election.design[seen]])
    residual = election.vote[seen] - design @ np.linalg.lstsq(design, election.vote[seen])[0]
    rows = pl.DataFrame({"state": races["state"].filter(seen), "residual": residual})
    return rows.group_by("state").agg(house=pl.sum("residual") / (pl.len() + _PRIOR_SEATS))
