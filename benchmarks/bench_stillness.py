"""Answers that hold still.

The first rows compare a forecast's chances with brute force: the same factors at 262,144 Sobol
points. The others move every race's forecast by a normal error of a quarter of a point, five
times, and plan again. They give the mean and the least of the money that stays in place, with
others' money projected again and then with it held fixed. The targets are 80% of the money, and
55% of the best gain under every effect of money. Past days are backtests. The discount for
concentration was chosen on the House today, on 10 October 2022 and on 1 November 2023.
"""

from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
from scipy.stats import norm, qmc

import hustings
from benchmarks.harness import Measurement
from hustings.money.plans.base import FLOOR

HEADINGS = ("Case", "Largest gap, or money in place", "With a fixed base", "Least kept", "Races")
ELECTIONS = [
    {"office": "house"},
    {"office": "senate"},
    {"office": "congress"},
    {"office": "house", "as_of": "2018-09-15"},
    {"office": "congress", "as_of": "2020-05-01"},
    {"office": "house", "as_of": "2021-03-01"},
    {"office": "house", "as_of": "2023-11-01"},
]
QUESTIONS = [("D", "seats", 5e6), ("R", "majority", 5e6), ("R", "seats", 5e5), ("D", "blend", 5e7)]
BATCHES, POINTS, MOVES = 32, 8192, 5


def run():
    forecasts = [hustings.forecast(**election) for election in ELECTIONS]
    names = [
        f"{election['office']}, {forecast.as_of}"
        for election, forecast in zip(ELECTIONS, forecasts, strict=True)
    ]
    for name, forecast in zip(names, forecasts, strict=True):
        race, control = _gaps(forecast)
        gaps = f"{100 * race:.2f} points in a race, {100 * control:.2f} in control"
        yield Measurement(f"Chances: {name}", gaps, met=race < 0.001 and control < 0.002)
    for (name, forecast), (party, goal, budget) in product(
        zip(names, forecasts, strict=True), QUESTIONS
    ):
        question = {"party": party, "goal": goal, "budget": budget, "sensitivity": False}
        plan, staying = _staying(forecast, as_of=forecast.as_of, **question)
        spent = plan.base.select("district", "side", amount="base")
        _, fixed = _staying(forecast, spent=spent, floor=FLOOR, **question)
        yield Measurement(
            f"Plan: {name}, {party}, {goal}, ${budget / 1e6:g}M",
            f"{staying.mean():.0%}, {staying.min():.0%}",
            f"{fixed.mean():.0%}, {fixed.min():.0%}",
            f"{plan.least_kept:.0%}",
            str(plan.races),
            staying.min() >= 0.8 and plan.least_kept >= 0.55,
        )


def _gaps(forecast):
    """The largest gaps from brute force, in a race's chance and in a chamber's control."""
    ours = forecast.outcomes
    log_scale = np.log(ours.scale) - ours.weights @ np.log(ours.scale)
    scale_sd = np.sqrt(ours.weights @ log_scale**2)
    truth = 0
    for batch in range(BATCHES):
        z = norm.ppf(qmc.Sobol(ours.loadings.shape[1] + 1, seed=batch).random(POINTS))
        swing = z[:, 0] * (1 + np.minimum(z[:, 0] ** 2, 16) / 32)
        outcomes = replace(
            ours,
            shocks=np.column_stack([swing / swing.std(), z[:, 2:]]),
            weights=np.full(POINTS, 1 / POINTS),
            scale=np.exp(scale_sd * z[:, 1] - scale_sd**2),
            tail_weight=np.full(POINTS, ours.tail_weight[0]),
            spread=np.zeros((0, 0)),
        )
        truth = truth + _chances(outcomes, forecast.chambers) / BATCHES
    gaps, races = np.abs(truth - _chances(ours, forecast.chambers)), len(ours.mean)
    return gaps[:races].max(), gaps[races:].max()


def _chances(outcomes, chambers):
    control = [each.control(outcomes, each.seat_counts(outcomes)).dem for each in chambers]
    return np.append(outcomes.win_probability(), np.array(control) @ outcomes.weights)


def _staying(forecast, **question):
    """The plan, and the part of its money that each of the moved forecasts leaves in place."""
    outcomes, plan = forecast.outcomes, hustings.allocate(forecast, **question)
    amounts, parts = plan.table.sort("district")["amount"].to_numpy(), []
    for seed in range(MOVES):
        noise = np.random.default_rng(seed).normal(0, 0.0025, len(outcomes.mean))
        moved = replace(outcomes, mean=outcomes.mean + noise * (outcomes.sd > 0))
        again = hustings.allocate(_with_outcomes(forecast, moved), **question).table.sort(
            "district"
        )
        parts.append(np.minimum(amounts, again["amount"].to_numpy()).sum() / amounts.sum())
    return plan, np.array(parts)


def _with_outcomes(forecast, outcomes):
    """The chances that others' money follows are moved too."""
    moved = forecast.with_outcomes(outcomes)
    change = moved.table["dem_win_prob"] - forecast.table["dem_win_prob"]
    followed = (pl.col("^chamber_win_prob$") + change).clip(0, 1)
    return replace(moved, money=forecast.money.with_columns(followed))
