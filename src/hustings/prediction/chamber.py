"""Simulated chambers: who wins each race, and where the winners stand."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.forecasting.outcomes import Outcomes
from hustings.numerics.arrays import Bools, Floats
from hustings.prediction.result import INTERVALS, QUANTITIES
from hustings.scaling.pivots import median_among, pivot_places

_CELLS = 1_000_000  # at a time


@dataclass(frozen=True, kw_only=True, eq=False)
class Seats:
    """A chamber's seats: first the races of a forecast, if there is one, and then those settled.

    Attributes:
        names: (seats,): each one's race or seat.
        outcomes: The forecast.
        settled: (settled seats,): whether a Democrat holds it.
        positions: By party, (2, seats): its member's expected position and the total SD of that.
        shared: By party, the SD of the part of that error which all its members share.
        filibuster: Whether the chamber has one.
    """

    names: pl.Series
    outcomes: Outcomes | None
    settled: Bools
    positions: Mapping[str, Floats]
    shared: Mapping[str, float]
    filibuster: bool


def chambers(seats: Seats, draws: int, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Simulate the winners and their positions, whose errors are independent of the vote.

    Returns:
        Each chamber's ``draw``, ``QUANTITIES`` and ``majority``, where a party that wins no seat
        has no median. And ``quantity, district, party, chance`` for everyone who was ever a pivot.
    """
    random, count = np.random.default_rng(seed), len(seats.names)
    places = pivot_places(count, filibuster=seats.filibuster)
    batch, parts = max(1, _CELLS // count), []
    pivotal: Counter[tuple[str, int, bool]] = Counter()
    for done in range(0, draws, batch):
        won, seated = _drawn(seats, min(batch, draws - done), random)
        order = np.argsort(seated, axis=1)
        figures = {
            "dem_seats": won.sum(axis=1),
            "dem_median": median_among(seated, won),
            "rep_median": median_among(seated, ~won),
            "polarization": _mean(seated, ~won) - _mean(seated, won),
        }
        for name, place in places.items():
            who = order[:, place]
            figures[name] = np.take_along_axis(seated, who, axis=1).mean(axis=1)
            democrat = np.take_along_axis(won, who, axis=1)
            pairs = zip(who.ravel().tolist(), democrat.ravel().tolist(), strict=True)
            pivotal.update((name, *pair) for pair in pairs)
        parts.append(pl.DataFrame(figures).fill_nan(None))
    majority = (2 * pl.col("dem_seats") - count).sign().replace_strict({1: "D", -1: "R", 0: "tie"})
    simulated = pl.concat(parts).with_row_index("draw", 1).with_columns(majority=majority)
    rows = [
        (name, seats.names[seat], "D" if democrat else "R", times / draws / len(places[name]))
        for (name, seat, democrat), times in pivotal.items()
    ]
    members = pl.DataFrame(rows, ["quantity", "district", "party", "chance"], orient="row")
    in_order = pl.col("quantity").cast(pl.Enum(list(places)))
    return simulated, members.sort(in_order, -pl.col("chance"), "district", "party")


def _drawn(seats: Seats, size: int, random: np.random.Generator) -> tuple[Bools, Floats]:
    """Each (size, seats): whether a Democrat sits there, and where that member stands."""
    won = np.tile(seats.settled, (size, 1))
    if seats.outcomes is not None:
        won = np.hstack([seats.outcomes.sample(size, int(random.integers(2**63))) > 0.5, won])
    own, stands = random.standard_normal(won.shape), {}
    for party, (mean, sd) in seats.positions.items():
        common = np.minimum(seats.shared[party], sd)
        shift = random.standard_normal((size, 1))
        stands[party] = mean + common * shift + np.sqrt(sd**2 - common**2) * own
    return won, np.where(won, stands["D"], stands["R"])


def summary(draws: pl.DataFrame) -> pl.DataFrame:
    """The mean, standard deviation and intervals of each quantity over simulated chambers."""
    value, names = pl.col("value"), [name for name in QUANTITIES if name in draws.columns]
    long = draws.select(pl.col(names).cast(pl.Float64)).unpivot(variable_name="quantity")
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


@np.errstate(invalid="ignore")
def _mean(values: Floats, among: Bools) -> Floats:
    means: Floats = (values * among).sum(axis=1) / among.sum(axis=1)
    return means
