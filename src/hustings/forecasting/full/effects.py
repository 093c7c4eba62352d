"""Errors as a sparse sum of independent effects, so that work grows in step with the polls.

With Z the effects' loadings and R the rows' own variances, the covariance is V = Z·Z' + R, and

    V⁻¹ = R⁻¹ − R⁻¹·Z·(I + Z'·R⁻¹·Z)⁻¹·Z'·R⁻¹        (Woodbury's identity)

The matrix in the middle is sparse, and its size does not depend on the number of rows.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.linalg import splu

from hustings.forecasting.full.components import EACH_ROW, Component
from hustings.numerics.arrays import Floats, Ints

_FIRST_PERIOD_DAYS = 1.0  # a walk steps at ages 0, 1, 4, 9 ... days, and runs straight between


class Effects:
    """The errors of some rows, with standard normal effects.

    Attributes:
        loadings: (rows, effects), sparse.
        noise: (rows,): the variance that each row shares with no other.
        columns: Where each component's effects are in ``loadings``, by its name.
    """

    def __init__(
        self, rows: pl.DataFrame, sizes: Mapping[Component, Floats], others: Sequence[Floats] = ()
    ) -> None:
        """``sizes`` has each component's signed size in each row; ``others`` are more loadings."""
        self.noise: Floats = rows["variance"].to_numpy().copy()
        blocks = []
        for part, size in sizes.items():
            if part.by == EACH_ROW:
                self.noise += size**2
            else:
                blocks.append(_Block(part.name, part.groups(rows), _values(rows, part, size)))
        blocks += [_Block("", np.zeros(rows.height, int), values) for values in others]
        self.loadings, self.columns = _assembled(blocks, rows.height)
        self._weighted = self.loadings.T.tocsr()
        self._weighted.data /= self.noise[self._weighted.indices]
        precision = sparse.eye_array(self.loadings.shape[1]) + self._weighted @ self.loadings
        self._factor = splu(
            precision.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
        )

    def estimate(self, errors: Floats) -> Floats:
        """(effects,): the effects' means, given the rows' errors."""
        means: Floats = self._factor.solve(self._weighted @ errors)
        return means

    def covariance(self, effects: Ints) -> Floats:
        """(chosen, chosen): the covariance of some effects, given the rows' errors."""
        chosen = np.zeros((self.loadings.shape[1], len(effects)))
        chosen[effects, np.arange(len(effects))] = 1
        covariance: Floats = self._factor.solve(chosen)[effects]
        return covariance

    def whiten(self, errors: Floats) -> Floats:
        """(rows,): V⁻¹·errors."""
        whitened: Floats = (errors - self.loadings @ self.estimate(errors)) / self.noise
        return whitened

    def precision(self, rows: Ints) -> Floats:
        """(rows, chosen): some columns of V⁻¹."""
        explained = self.loadings @ self._factor.solve(self._weighted[:, rows].toarray())
        explained[rows, np.arange(len(rows))] -= 1
        precision: Floats = -explained / self.noise[:, None]
        return precision

    def information(self, design: sparse.csr_array) -> Floats:
        """(columns, columns): A'·V⁻¹·A, for a sparse design A."""
        through = self._weighted @ design
        direct = design.T @ sparse.diags_array(1 / self.noise) @ design
        information: Floats = direct.toarray() - through.T @ self._factor.solve(through.toarray())
        return information


def walk_loadings(ages: Floats, oldest: float) -> Floats:
    """(ages, steps): a random walk of variance one a day, as a sum of standard normal steps."""
    steps = int(np.sqrt(oldest / _FIRST_PERIOD_DAYS)) + 1
    edges = _FIRST_PERIOD_DAYS * np.arange(steps + 1) ** 2
    lengths = np.diff(edges)
    loadings: Floats = np.clip((ages[:, None] - edges[:-1]) / lengths, 0, 1) * np.sqrt(lengths)
    return loadings


class _Block(NamedTuple):
    """Each row's group (rows,), and its loadings (rows, effects) on that group's effects."""

    name: str
    groups: Ints
    values: Floats


def _values(rows: pl.DataFrame, part: Component, size: Floats) -> Floats:
    """A group has one effect, or one for each step of its walk."""
    if not part.walk:
        return size[:, None]
    ages = rows["age"].to_numpy()
    return size[:, None] * walk_loadings(ages, ages.max())


def _assembled(blocks: list[_Block], rows: int) -> tuple[sparse.csr_array, dict[str, slice]]:
    """The blocks side by side, and where each one is."""
    places, columns, width = {}, [], 0
    for name, groups, values in blocks:
        each = values.shape[1]
        columns.append(width + groups[:, None] * each + np.arange(each))
        places[name] = slice(width, width + (groups.max() + 1) * each)
        width = places[name].stop
    values = np.hstack([block.values for block in blocks])
    starts = np.arange(rows + 1) * values.shape[1]
    loadings = sparse.csr_array((values.ravel(), np.hstack(columns).ravel(), starts), (rows, width))
    loadings.eliminate_zeros()
    return loadings, places
