"""An error as a sum of named parts, whose sizes are learnt from several earlier elections.

In one election, with X the slopes' columns and P[k] the pattern of component k,

    error ~ N(X·slopes, Σ variance[k]·P[k] + diag(sampling variance))
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy

from hustings.numerics.arrays import Floats, Ints

EACH_ROW = "each row"
"""The ``by`` of a component that no two rows share."""

_ROUNDS = 6  # of the fixed point; more change no standard deviation by over a percent or two
_PRIOR_EFFECTS = 2.0  # a component's prior counts for as much as this many observed effects
_LEAST_DEGREES = 1.0  # with the prior's two, the fewest at which a variance has a mean

_FIRST_PERIOD_DAYS = 1.0  # a walk steps at ages 0, 1, 4, 9 ... days, and runs straight between


@dataclass(frozen=True, eq=False)
class Component:
    """A random part of an error, drawn anew in each election.

    Attributes:
        name: What it is called in a forecast's parameters.
        prior_sd: A first guess at its standard deviation.
        by: The column whose rows share one effect; all rows share it if this is ``None``.
        times: What the effect is multiplied by in each row.
        walk: Whether it is a random walk over the column ``age``, with this size a day.
        learnt: Whether earlier elections may revise ``prior_sd``.
    """

    name: str
    prior_sd: float
    by: str | None = None
    times: pl.Expr = field(default_factory=lambda: pl.lit(1.0))
    walk: bool = False
    learnt: bool = True

    def groups(self, rows: pl.DataFrame) -> Ints:
        """(rows,): which of its effects each row has, counted from 0 in the order of ``by``."""
        if self.by is None:
            return np.zeros(rows.height, int)
        names = rows[self.by].to_list()
        places = {name: place for place, name in enumerate(sorted(set(names) - {None}))}
        return np.array([places.get(name, 0) for name in names], int)

    def pattern(self, rows: pl.DataFrame, times: Floats) -> Floats:
        """(rows, rows): its covariance at a variance of one, given the values of ``times``."""
        if self.by == EACH_ROW:
            return np.diag(times**2)
        pattern = np.outer(times, times)
        if self.by is not None:
            groups = self.groups(rows)
            pattern *= np.equal.outer(groups, groups)
        if self.walk:
            age = rows["age"].to_numpy()
            pattern *= np.minimum.outer(age, age)
        return pattern


@dataclass(frozen=True, eq=False)
class Slope:
    """A part of an error that is the same in every election: ``column`` times a normal prior."""

    name: str
    prior_mean: float
    prior_sd: float
    column: pl.Expr = field(default_factory=lambda: pl.lit(1.0))


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """The parts of one kind of error. Its rows have the known sampling ``variance``.

    Learning takes time by the cube of an election's rows, so it thins them to ``most_rows``.
    """

    components: tuple[Component, ...]
    slopes: tuple[Slope, ...] = ()
    most_rows: int = 600

    def design(self, rows: pl.DataFrame) -> Floats:
        """(rows, slopes)."""
        return columns_of(rows, [slope.column for slope in self.slopes])

    def times(self, rows: pl.DataFrame) -> dict[Component, Floats]:
        """What each component's effect is multiplied by in each row."""
        values = columns_of(rows, [part.times for part in self.components])
        return dict(zip(self.components, values.T, strict=True))

    def prior(self) -> FittedErrors:
        """What is believed with no earlier election."""
        return FittedErrors(
            self,
            {part: part.prior_sd**2 for part in self.components},
            np.array([slope.prior_mean for slope in self.slopes]),
            np.diag([slope.prior_sd**2 for slope in self.slopes]),
            dict.fromkeys(self.components, _PRIOR_EFFECTS),
        )

    def learn(self, elections: Sequence[tuple[pl.DataFrame, float]]) -> FittedErrors:
        """Restricted maximum likelihood by MacKay's (1992) fixed point, shrunk towards the priors.

        Args:
            elections: Each one's rows, with their observed ``error``, and how much it counts.
        """
        samples = [_Sample.of(self, rows, weight) for rows, weight in elections]
        fit = prior = self.prior()
        for _ in range(_ROUNDS if samples else 0):
            fit = _refit(fit, prior, samples)
        return fit


@dataclass(frozen=True, eq=False)
class FittedErrors:
    """What earlier elections say of an error.

    Attributes:
        variances: Each component's.
        slopes: (slopes,).
        slope_covariance: (slopes, slopes).
        effects_seen: The effective number of effects, the prior's included, behind each variance.
    """

    model: ErrorModel
    variances: Mapping[Component, float]
    slopes: Floats
    slope_covariance: Floats
    effects_seen: Mapping[Component, float]

    def doubted(self) -> FittedErrors:
        """The variances of the next election's effects, with the doubt about each carried along.

        From n effects, a variance has an inverse gamma posterior whose mean is n/(n − 2) times its
        estimate. That matters for a component that an election shows only once.
        """
        variances = dict(self.variances)
        for part in (part for part in self.model.components if part.learnt):
            seen = self.effects_seen[part] + _LEAST_DEGREES
            variances[part] *= seen / (seen - 2)
        return replace(self, variances=variances)

    def sizes(self, rows: pl.DataFrame) -> dict[Component, Floats]:
        """Each component's standard deviation in each row, with the sign of its ``times``."""
        return {x: times * self.variances[x] ** 0.5 for x, times in self.model.times(rows).items()}

    def slope(self, slope: Slope) -> float:
        """One slope's estimate."""
        return float(self.slopes[self.model.slopes.index(slope)])

    def slope_variance(self, slope: Slope) -> float:
        """The variance of that estimate."""
        return float(self.slope_covariance.diagonal()[self.model.slopes.index(slope)])

    def expected(self, rows: pl.DataFrame) -> Floats:
        """(rows,): the error that the slopes lead one to expect."""
        return self.model.design(rows) @ self.slopes


def columns_of(rows: pl.DataFrame, columns: Sequence[pl.Expr]) -> Floats:
    """(rows, columns): each expression's values, with zero where one is unknown."""
    # The row number makes a constant as long as the table.
    numbered = [pl.int_range(pl.len()), *columns]
    table = rows.select(x.cast(pl.Float64).alias(str(place)) for place, x in enumerate(numbered))
    values: Floats = np.nan_to_num(table.to_numpy()[:, 1:])
    return values


@dataclass(frozen=True, eq=False)
class _Sample:
    """One election as arrays: ``patterns`` is (components, rows, rows)."""

    errors: Floats
    design: Floats
    patterns: Floats
    sampling_variance: Floats
    weight: float

    @classmethod
    def of(cls, model: ErrorModel, rows: pl.DataFrame, weight: float) -> _Sample:
        if rows.height > model.most_rows:
            rows = rows[np.linspace(0, rows.height - 1, model.most_rows).astype(int)]
        patterns = np.array([part.pattern(rows, x) for part, x in model.times(rows).items()])
        errors, variance = rows["error"].to_numpy(), rows["variance"].to_numpy()
        return cls(errors, model.design(rows), patterns, variance, weight)

    def precision(self, variances: Floats) -> Floats:
        covariance = np.tensordot(variances, self.patterns, 1) + np.diag(self.sampling_variance)
        lapack = scipy.linalg.lapack
        lower = lapack.dpotri(lapack.dpotrf(covariance, lower=True)[0], lower=True)[0]
        inverse: Floats = lower + np.tril(lower, -1).T
        return inverse


def _refit(fit: FittedErrors, prior: FittedErrors, samples: list[_Sample]) -> FittedErrors:
    """The slopes by generalised least squares, then each variance as

    (sum of its squared estimated effects) / (the effective number of them).
    """
    parts = fit.model.components
    variances = np.array([fit.variances[part] for part in parts])
    precisions = [sample.precision(variances) for sample in samples]

    information = np.diag(1 / prior.slope_covariance.diagonal())
    score = information @ prior.slopes
    for sample, precision in zip(samples, precisions, strict=True):
        weighted = sample.weight * sample.design.T @ precision
        information += weighted @ sample.design
        score += weighted @ sample.errors
    slope_covariance = np.linalg.inv(information)
    slopes = slope_covariance @ score

    squares = _PRIOR_EFFECTS * np.array([prior.variances[part] for part in parts])
    counts = np.full(len(parts), _PRIOR_EFFECTS)
    for sample, precision in zip(samples, precisions, strict=True):
        residual = precision @ (sample.errors - sample.design @ slopes)
        design = precision @ sample.design
        projection = precision - sample.weight * design @ slope_covariance @ design.T
        squares += sample.weight * variances**2 * (sample.patterns @ residual @ residual)
        counts += sample.weight * variances * np.tensordot(sample.patterns, projection, 2)
    revised = {
        part: float(variance) if part.learnt else prior.variances[part]
        for part, variance in zip(parts, squares / counts, strict=True)
    }
    return FittedErrors(
        fit.model, revised, slopes, slope_covariance, dict(zip(parts, counts, strict=True))
    )


# Errors as a sparse sum of independent effects, so that work grows in step with the polls.
#
# With Z the effects' loadings and R the rows' own variances, the covariance is V = Z·Z' + R, and
#
#     V⁻¹ = R⁻¹ − R⁻¹·Z·(I + Z'·R⁻¹·Z)⁻¹·Z'·R⁻¹        (Woodbury's identity)
#
# The matrix in the middle is sparse, and its size does not depend on the number of rows.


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
        precision = scipy.sparse.eye_array(self.loadings.shape[1]) + self._weighted @ self.loadings
        self._factor = scipy.sparse.linalg.splu(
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

    def information(self, design: scipy.sparse.csr_array) -> Floats:
        """(columns, columns): A'·V⁻¹·A, for a sparse design A."""
        through = self._weighted @ design
        direct = design.T @ scipy.sparse.diags_array(1 / self.noise) @ design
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


def _assembled(blocks: list[_Block], rows: int) -> tuple[scipy.sparse.csr_array, dict[str, slice]]:
    """The blocks side by side, and where each one is."""
    places, columns, width = {}, [], 0
    for name, groups, values in blocks:
        each = values.shape[1]
        columns.append(width + groups[:, None] * each + np.arange(each))
        places[name] = slice(width, width + (groups.max() + 1) * each)
        width = places[name].stop
    values = np.hstack([block.values for block in blocks])
    starts = np.arange(rows + 1) * values.shape[1]
    loadings = scipy.sparse.csr_array(
        (values.ravel(), np.hstack(columns).ravel(), starts), (rows, width)
    )
    loadings.eliminate_zeros()
    return loadings, places
