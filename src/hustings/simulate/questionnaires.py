"""Simulated answers to a questionnaire, by the ordered probit model."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hustings.numerics.arrays import Floats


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
