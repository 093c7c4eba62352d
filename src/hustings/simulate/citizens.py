"""Simulated donors and followers, who choose candidates near themselves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.numerics.arrays import Floats, Ints

_CELLS_AT_ONCE = 4_000_000
_AMOUNTS, _AMOUNT_SHARES = (
    (25, 50, 100, 250, 500, 1000, 2700),
    (0.2, 0.2, 0.25, 0.15, 0.1, 0.06, 0.04),
)


@dataclass(frozen=True)
class Simulated:
    """A long table as a user would supply it, and the truth behind it.

    Attributes:
        rows: The table.
        candidates: ``id, name, party, score``.
        citizens: Each citizen's id and ``score``.
    """

    rows: pl.DataFrame
    candidates: pl.DataFrame
    citizens: pl.DataFrame


def field(candidates: pl.DataFrame | int, random: np.random.Generator) -> pl.DataFrame:
    """``id, name, party, score``: those given, or so many of two parties around −1 and 1."""
    if isinstance(candidates, pl.DataFrame):
        return candidates
    side = np.resize([-1, 1], candidates)
    return pl.DataFrame(
        {
            "id": [f"C{n}" for n in range(1, candidates + 1)],
            "name": [f"Simulated {n}" for n in range(1, candidates + 1)],
            "party": np.where(side < 0, "D", "R"),
            "score": side * 0.9 + 0.4 * random.standard_normal(candidates),
        }
    )


def follows(
    candidates: pl.DataFrame | int = 60,
    users: int = 2000,
    *,
    gamma: float = 0.8,
    popularity: float = -1.5,
    seed: int = 0,
) -> Simulated:
    """``user, id`` from Barberá's model. Users who follow nobody are in no row."""
    random = np.random.default_rng(seed)
    accounts = field(candidates, random)
    position = accounts["score"].to_numpy()
    alpha = popularity + 0.8 * random.standard_normal(len(position))
    theta, beta = random.standard_normal(users), 0.7 * random.standard_normal(users)
    parts = []
    for block in _blocks(users, len(position)):
        odds = np.exp(alpha + beta[block, None] - gamma * (theta[block, None] - position) ** 2)
        user, account = np.nonzero(random.random(odds.shape) * (1 + odds) < odds)
        parts.append(pl.DataFrame({"user": user + block.start + 1, "id": accounts["id"][account]}))
    truth = pl.DataFrame({"user": np.arange(1, users + 1), "score": theta, "propensity": beta})
    return Simulated(pl.concat(parts), accounts.with_columns(popularity=alpha), truth)


def gifts(
    candidates: pl.DataFrame | int = 60,
    donors: int = 3000,
    *,
    per_donor: float = 5.0,
    cycles: Sequence[int] = (),
    seed: int = 0,
) -> Simulated:
    """``donor, id, amount``, and ``cycle`` if there are ``cycles``.

    Each gift goes to a candidate in proportion to their fame times exp(−distance²). The same
    candidates have the same fame under every seed, so seeds are samples from one population.
    """
    random = np.random.default_rng(seed)
    people = field(candidates, random)
    fame = np.random.default_rng(people.height).lognormal(0, 0.7, people.height)
    score = random.choice([-0.8, 0.8], donors) + 0.6 * random.standard_normal(donors)
    donor = np.repeat(np.arange(donors), random.geometric(1 / per_donor, donors))
    chosen = _nearby(score[donor], people["score"].to_numpy(), fame, random)
    rows = pl.DataFrame(
        {
            "donor": donor + 1,
            "id": people["id"][chosen],
            "amount": random.choice(_AMOUNTS, len(donor), p=_AMOUNT_SHARES),
        }
    )
    if cycles:
        rows = rows.with_columns(cycle=random.choice(cycles, len(donor)))
    return Simulated(
        rows, people, pl.DataFrame({"donor": np.arange(1, donors + 1), "score": score})
    )


def _nearby(wanted: Floats, position: Floats, fame: Floats, random: np.random.Generator) -> Ints:
    """Choose for each ``wanted`` point, rounded to a twentieth so that the work is shared."""
    step = np.rint(wanted * 20).astype(np.int16)
    order = np.argsort(step, kind="stable")
    chosen = np.empty(len(wanted), np.int64)
    for group in np.split(order, np.flatnonzero(np.diff(step[order])) + 1):
        distance = (position - step[group[0]] / 20) ** 2
        appeal = fame * np.exp(distance.min() - distance)
        chosen[group] = random.choice(len(position), len(group), p=appeal / appeal.sum())
    return chosen


def _blocks(rows: int, width: int) -> Iterator[slice]:
    step = max(1, _CELLS_AT_ONCE // width)
    return (slice(start, start + step) for start in range(0, rows, step))
