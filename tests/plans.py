"""Small simulated chambers, and plans for them."""

from itertools import product

import numpy as np
import polars as pl
from scipy.special import ndtr
from scipy.stats import norm

import hustings

SWING = np.linspace(-0.12, 0.12, 61)
WEIGHTS = norm.pdf(SWING, 0, 0.02) / norm.pdf(SWING, 0, 0.02).sum()


def chamber(races, seed=0, centre=0.48):
    """A forecast table that also serves as the table of spending."""
    random = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "district": [f"Seat {n}" for n in range(races)],
            "dem_share": random.normal(centre, 0.06, races).clip(0.1, 0.9),
            "dem_spent": np.exp(random.normal(12, 1, races)).round(),
            "rep_spent": np.exp(random.normal(12, 1, races)).round(),
        }
    )


def plan(table, **options):
    """For the log curve alone and the table's figures as they stand, unless told otherwise."""
    defaults = {"party": "D", "spent": table, "district_sd": 0.04, "national_sd": 0.02}
    defaults |= {"curve": "log", "floor": 1e5, "sensitivity": False}
    return hustings.allocate(table, **(defaults | options))


def column(result, table, name="amount"):
    ordered = table.select("district").join(result.table, on="district", maintain_order="left")
    return ordered[name].to_numpy()


def objective(table, amounts, needed=None, theta=0.01, against=0):
    """Expected seats, or the chance of ``needed``, written without hustings; plans on axis 0."""
    shift = theta * (
        np.log1p(amounts / table["dem_spent"].to_numpy())
        - np.log1p(against / table["rep_spent"].to_numpy())
    )
    return _value(table, shift, needed)


def gains(table, amounts, needed=None):
    """(9, plans): the gain under the log, root and straight curves, each at three θ."""
    base, share = table["dem_spent"].to_numpy(), table["dem_share"].to_numpy()
    distance = np.abs(norm.cdf(share, 0.5, np.hypot(0.04, 0.02)) - 0.5)
    typical = np.median(base[distance <= max(0.15, np.sort(distance)[2])])
    curves = (np.log, lambda money: 2 * np.sqrt(money / typical), lambda money: money / typical)
    shifts = (
        theta * (curve(base + amounts) - curve(base))
        for curve, theta in product(curves, (0.005, 0.01, 0.02))
    )
    return np.array([_value(table, shift, needed) for shift in shifts]) - _value(table, 0, needed)


def _value(table, shift, needed):
    win = ndtr(
        ((table["dem_share"].to_numpy() + shift)[..., None, :] + SWING[:, None] - 0.5) / 0.04
    )
    if needed is None:
        return win.sum(axis=-1) @ WEIGHTS
    outcomes = [np.array(won) for won in product([0, 1], repeat=table.height) if sum(won) >= needed]
    return sum(np.where(won, win, 1 - win).prod(axis=-1) for won in outcomes) @ WEIGHTS


def house_seats():
    return chamber(3).with_columns(district=pl.Series(["PA-07", "AK-01", "NY-19"]), dem_share=0.5)


def positions(table):
    random = np.random.default_rng(0)
    return pl.concat(
        table.select(
            "district",
            party=pl.lit(party),
            score=pl.Series(random.normal(centre, 0.15, table.height)),
            se=0.08,
        )
        for party, centre in (("D", -0.35), ("R", 0.45))
    )
