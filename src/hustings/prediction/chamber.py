"""Simulated chambers: who wins each race, and where the winners stand."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from hustings.forecasting.outcomes import Outcomes
from hustings.numerics.arrays import Bools, Floats
from hustings.prediction.result import INTERVALS, QUANTITIES

_CELLS = 1_000_000  # at a time


def chambers(
    outcomes: Outcomes,
    positions: Mapping[str, Floats],
    shared: Mapping[str, float],
    draws: int,
    seed: int,
) -> pl.DataFrame:
    """``draw, dem_seats, median, dem_median, rep_median, polarization, majority`` of each chamber.

    A party that wins no seat has no median. Errors in positions are independent of the vote.

    Args:
        outcomes: The forecast.
        positions: By party, (2, races): each candidate's expected position and its total SD.
        shared: By party, the SD of the part of that error which all its candidates share.
        draws: How many chambers.
        seed: For the elections and the positions.
    """
    random = np.random.default_rng(seed)
    batch, parts = max(1, _CELLS // len(outcomes.mean)), []
    for done in range(0, draws, batch):
        size = min(batch, draws - done)
        won = outcomes.sample(size, int(random.integers(2**63))) > 0.5
        own, stands = random.standard_normal(won.shape), {}
        for party, (mean, sd) in positions.items():
            common = np.minimum(shared[party], sd)
            shift = random.standard_normal((size, 1))
            stands[party] = mean + common * shift + np.sqrt(sd**2 - common**2) * own
        seated = np.where(won, stands["D"], stands["R"])
        figures = {
            "dem_seats": won.sum(axis=1),
            "median": _median(seated, np.ones_like(won)),
            "dem_median": _median(seated, won),
            "rep_median": _median(seated, ~won),
            "polarization": _mean(seated, ~won) - _mean(seated, won),
        }
        parts.append(pl.DataFrame(figures).fill_nan(None))
    lead = 2 * pl.col("dem_seats") - len(outcomes.mean)
    majority = lead.sign().replace_strict({1: "D", -1: "R", 0: "tie"})
    return pl.concat(parts).with_row_index("draw", 1).with_columns(majority=majority)


def summary(draws: pl.DataFrame) -> pl.DataFrame:
    """The mean, standard deviation and intervals of each quantity over simulated chambers."""
    value = pl.col("value")
    long = draws.select(pl.col(*QUANTITIES).cast(pl.Float64)).unpivot(variable_name="quantity")
    return long.group_by("quantity", maintain_order=True).agg(
        mean=value.mean(),
        sd=value.std(ddof=0),
        **{name: value.quantile(level, "linear") for name, level in INTERVALS.items()},
    )


def summary_by_control(draws: pl.DataFrame) -> pl.DataFrame:
    """The :func:`summary` under each ``majority``, with its ``chance``."""
    parts = []
    for (majority,), part in draws.sort("majority").group_by("majority", maintain_order=True):
        chance = pl.lit(part.height / draws.height).alias("chance")
        parts.append(summary(part).select(pl.lit(majority).alias("majority"), chance, pl.all()))
    return pl.concat(parts)


def _median(values: Floats, among: Bools) -> Floats:
    ranked = np.sort(np.where(among, values, np.inf), axis=1)
    count, row = among.sum(axis=1), np.arange(len(values))
    middle = (ranked[row, (count - 1) // 2] + ranked[row, count // 2]) / 2
    return np.where(count > 0, middle, np.nan)


@np.errstate(invalid="ignore")
def _mean(values: Floats, among: Bools) -> Floats:
    means: Floats = (values * among).sum(axis=1) / among.sum(axis=1)
    return means
