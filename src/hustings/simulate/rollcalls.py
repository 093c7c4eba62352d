"""A simulated legislature, whose members vote and answer questions by the probit model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.core.tables.rollcalls import RollCalls
from hustings.numerics.arrays import Floats


@dataclass(frozen=True)
class Legislature:
    """Simulated votes, and the true ``positions`` (members, dims) behind them."""

    votes: RollCalls
    positions: Floats

    def wide(self) -> pl.DataFrame:
        """As a user's file: ``id, name, party``, then a column of 1, 0 or blank for each vote."""
        cast = pl.DataFrame(self.votes.votes, self.votes.items["item"].to_list(), orient="row")
        coded = cast.select(pl.all().replace_strict({1: 1, -1: 0}, default=None))
        return self.votes.members.hstack(coded)

    def long(self) -> pl.DataFrame:
        """As a user's file: ``id, item, vote``, with ``yea``, ``nay`` and ``absent``."""
        members, items = np.indices(self.votes.votes.shape).reshape(2, -1)
        words = pl.Series(["nay", "absent", "yea"])[self.votes.votes.ravel() + 1]
        ids, names = self.votes.members["id"][members], self.votes.items["item"][items]
        return pl.DataFrame({"id": ids, "item": names, "vote": words})


def legislature(
    members: int = 100,
    items: int = 400,
    *,
    dims: int = 1,
    polarization: float = 0.8,
    absence: float = 0.04,
    seed: int = 0,
) -> Legislature:
    """Two equal parties at ∓``polarization`` on a first dimension of variance 1."""
    random = np.random.default_rng(seed)
    side = np.where(np.arange(members) % 2 == 0, -1.0, 1.0)
    positions = random.standard_normal((members, dims))
    positions[:, 0] = side * polarization + positions[:, 0] * np.sqrt(1 - polarization**2)
    ids = [str(number) for number in range(1, members + 1)]
    who = pl.DataFrame({"id": ids, "party": np.where(side < 0, "D", "R")})
    who = who.select("id", name="Simulated member " + pl.col("id"), party="party")
    return voting(who, positions, items, absence=absence, seed=seed)


def voting(
    members: pl.DataFrame, positions: Floats, items: int, *, absence: float = 0.04, seed: int = 0
) -> Legislature:
    """Votes of given ``members`` (``id, name, party``) at ``positions`` of variance about 1."""
    random = np.random.default_rng([seed, 1])
    dims = positions.shape[1]
    slopes = random.normal(0, 0.8, (items, dims))
    slopes[:, 0] = random.choice([-1, 1], items) * random.gamma(4, 0.5, items)
    intercepts = random.normal(0, 0.7, items) * np.linalg.norm(slopes, axis=1)
    utility = positions @ slopes.T + intercepts + random.standard_normal((len(positions), items))
    votes = np.where(utility > 0, 1, -1) * (random.random(utility.shape) >= absence)
    names = pl.DataFrame({"item": [f"v{number}" for number in range(1, items + 1)]})
    return Legislature(
        RollCalls(members=members, items=names, votes=votes.astype(np.int8)), positions
    )


def with_protests(chamber: Legislature, share: float = 0.3, *, seed: int = 0) -> Legislature:
    """On a ``share`` of the votes, the far end of the side in favour turns to nay as well.

    That end has a cutpoint of its own, between 1 and 2 SDs from the centre.
    """
    random = np.random.default_rng([seed, 3])
    votes, x = chamber.votes.votes, chamber.positions[:, :1]
    outwards = x * np.sign((x - x.mean()).T @ votes)
    cutpoints = random.uniform(1, 2, votes.shape[1])
    too_little = 3 * (outwards - cutpoints) + random.standard_normal(votes.shape) > 0
    protests = too_little & (votes > 0) & (random.random(votes.shape[1]) < share)
    cast = replace(chamber.votes, votes=np.where(protests, -votes, votes))
    return Legislature(cast, chamber.positions)


def questionnaire(
    members: pl.DataFrame,
    positions: Floats,
    items: int = 30,
    *,
    levels: int | Sequence[int] = 5,
    skipped: float = 0.1,
    seed: int = 0,
) -> pl.DataFrame:
    """``members`` with a column ``q1, q2, ...`` for each question: 1 to ``levels``, or blank.

    ``positions`` is (members, dims), of variance about 1. Several ``levels`` are used in turn.
    """
    random = np.random.default_rng([seed, 2])
    slopes = random.normal(0, 0.6, (items, positions.shape[1]))
    slopes[:, 0] = random.choice([-1, 1], items) * random.gamma(6, 1 / 6, items)
    utility = positions @ slopes.T + random.standard_normal((len(positions), items))
    utility /= np.sqrt(1 + np.square(slopes).sum(axis=1))
    columns = []
    for j, count in enumerate(np.resize(levels, items)):
        thresholds = np.linspace(-1.5, 1.5, count + 1)[1:-1] + random.normal(0, 0.4)
        given = pl.Series(f"q{j + 1}", 1 + np.searchsorted(thresholds, utility[:, j]))
        columns.append(given.scatter(np.flatnonzero(random.random(len(given)) < skipped), None))
    return members.with_columns(columns)
