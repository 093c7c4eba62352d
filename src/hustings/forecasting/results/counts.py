"""The tables that summarise a forecast's outcomes: each race, the seats, and who has control."""

import itertools
from collections.abc import Sequence

import numpy as np
import polars as pl

from hustings.forecasting.chamber import Chamber
from hustings.forecasting.outcomes import Outcomes
from hustings.numerics.arrays import Floats

TIE = "tie"

_INTERVALS = {"lower80": 0.1, "upper80": 0.9, "lower": 0.025, "upper": 0.975}
_SUMMARY = ("dem_share", "dem_win_prob", "sd", *_INTERVALS)


def race_table(races: pl.DataFrame, outcomes: Outcomes) -> pl.DataFrame:
    """Each race's share, chance and intervals, then the other columns of ``races``."""
    return races.select(
        "district",
        pl.Series("dem_share", np.clip(outcomes.expected, 0, 1)),
        pl.Series("dem_win_prob", outcomes.win_probability()),
        pl.Series("sd", outcomes.total_sd),
        *(pl.Series(name, outcomes.quantile(level)) for name, level in _INTERVALS.items()),
        pl.exclude("district", *_SUMMARY),
    )


def seat_tables(
    outcomes: Outcomes, chambers: Sequence[Chamber]
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """The chance of each number of seats, and that of each split of control, if it is defined.

    The first has ``dem_seats, probability``, with seats that are not up included, and ``office``
    if there are several. The second has a column of ``D``, ``R`` or ``tie`` for each chamber.
    """
    seats, splits = [], []
    for chamber in chambers:
        counts = chamber.seat_counts(outcomes)
        probability = np.convolve(outcomes.weights @ counts, chamber.undecided)
        totals = chamber.dem_held + chamber.held_changes[0] + np.arange(len(probability))
        table = pl.DataFrame({"dem_seats": totals, "probability": probability})
        seats.append(table.with_columns(office=pl.lit(chamber.office)))
        if (control := chamber.control(outcomes, counts)) is not None:
            chances = {"D": control.dem, "R": control.rep}
            if chamber.can_tie and chamber.tie_break is None:
                chances[TIE] = np.maximum(1 - control.dem - control.rep, 0)
            splits.append(chances)
    table = pl.concat(seats) if len(chambers) > 1 else seats[0].drop("office")
    bodies = [chamber for chamber in chambers if chamber.has_majority or chamber.needed is not None]
    if not bodies or len(splits) < len(bodies):
        return table, None
    return table, _control_table(outcomes.weights, bodies, splits)


def _control_table(
    weights: Floats, chambers: Sequence[Chamber], splits: list[dict[str, Floats]]
) -> pl.DataFrame:
    """Given a node, chambers are independent, so the chances of their parts multiply."""
    rows = []
    for parties in itertools.product(*splits):
        together = np.prod([each[party] for each, party in zip(splits, parties, strict=True)], 0)
        rows.append((*parties, min(1.0, float(weights @ together))))
    names = [chamber.office or "control" for chamber in chambers]
    return pl.DataFrame(rows, [*names, "probability"], orient="row")
