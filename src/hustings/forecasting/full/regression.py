"""A regression whose coefficients drift, filtered one election at a time, and its errors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from hustings.forecasting.full.components import columns_of
from hustings.forecasting.full.specification import Predictor, Specification
from hustings.numerics.arrays import Floats
from hustings.numerics.matrices import square_root

PRIOR_RACES = 5
"""A first guess at the size of errors counts for as much as this many races."""

_LEVEL_PRECISION, _TRAIT_PRECISION = 10.0, 50.0  # priors on log sizes: sd 0.32 and 0.14
_ABSOLUTE_PRECISION = 1.75  # 1 / Var(|z| / E|z|) for a normal z
_SCORING_STEPS, _LONGEST_STEP = 8, 0.5
_PRIOR_SCALE_SD, _PRIOR_SCALE_CHANGES = 0.15, 2
_TAIL_WEIGHTS, _TAIL_RATIOS = (0.03, 0.07, 0.15), (1.5, 2.0, 2.5, 3.0)  # the shapes to choose from

_STEP_YEARS = 2  # the time for which steps and memories are stated
_LEAST_STEP_UNIT = 0.3  # so that a coefficient near zero can still move away
_PRIOR_EFFECTS = 1.0  # the first guess at a step or a shock counts as one observed effect
_PRIOR_LEVEL_RACES = 20  # the expected size of errors counts as this many of an election's own
_OUTLIER_DEGREES = 8.0  # of the Student's t by which outliers are weighted down
_LEAST_FREEDOM = 0.05  # a floor on one less a race's leverage
_ROUNDS = 4


@dataclass(frozen=True)
class Shape:
    """How errors depart from one normal.

    Attributes:
        tail_weight: The chance that an error is ``tail_ratio`` times as wide.
        tail_ratio: See ``tail_weight``.
        scale_sd: How much the log size of all errors varies between elections.
    """

    tail_weight: float = 0.0
    tail_ratio: float = 1.0
    scale_sd: float = 0.0

    @property
    def variance_ratio(self) -> float:
        """The variance of an error, if that of its narrow part is one."""
        return 1 + self.tail_weight * (self.tail_ratio**2 - 1)


def prior_spread(specification: Specification) -> Floats:
    """(traits,): the first guess at the log sizes of errors. The first trait is a constant."""
    return np.array([np.log(specification.own_sd), *(x.prior_mean for x in specification.spreads)])


def fit_spread(errors: Floats, traits: Floats, weights: Floats, prior: Floats) -> Floats:
    """(traits,): log sd = traits·these, by Fisher scoring on the absolute errors.

    Absolute errors resist outliers. The constant is then moved to fit the mean square.
    """
    penalty = np.diag([_LEVEL_PRECISION] + [_TRAIT_PRECISION] * (len(prior) - 1))
    weighted = _ABSOLUTE_PRECISION * traits * weights[:, None]
    information = weighted.T @ traits + penalty
    spread = prior.copy()
    for _ in range(_SCORING_STEPS):
        ratio = np.abs(errors) * np.sqrt(np.pi / 2) / np.exp(traits @ spread)
        gradient = weighted.T @ (ratio - 1) - penalty @ (spread - prior)
        spread += np.linalg.solve(information, gradient).clip(-_LONGEST_STEP, _LONGEST_STEP)
    squares = weights @ (errors / np.exp(traits @ spread)) ** 2
    spread[0] += np.log((squares + PRIOR_RACES) / (weights.sum() + PRIOR_RACES)) / 2
    return spread


def fit_shape(standardised: Sequence[Floats]) -> Shape:
    """The likeliest two-part mixture for each election's errors, and how their size has moved."""
    sizes = np.array(
        [np.sqrt((z @ z + PRIOR_RACES) / (len(z) + PRIOR_RACES)) for z in standardised]
    )
    changes = np.diff(np.log(sizes))
    scale_variance = (changes @ changes + _PRIOR_SCALE_CHANGES * _PRIOR_SCALE_SD**2) / (
        len(sizes) - 1 + _PRIOR_SCALE_CHANGES
    )
    rescaled = [z / size for z, size in zip(standardised, sizes, strict=True)]
    squares = np.concatenate([[0.0], *rescaled]) ** 2

    def log_likelihood(shape: Shape) -> float:
        narrow = 1 / shape.variance_ratio
        parts = ((1 - shape.tail_weight, narrow), (shape.tail_weight, narrow * shape.tail_ratio**2))
        densities = [
            np.log(weight) - squares / (2 * variance) - np.log(variance) / 2
            for weight, variance in parts
        ]
        return float(np.logaddexp(*densities).sum())

    scale_sd = float(np.sqrt(scale_variance))
    shapes = [Shape(weight, ratio, scale_sd) for weight in _TAIL_WEIGHTS for ratio in _TAIL_RATIOS]
    return max(shapes, key=log_likelihood)


# A regression whose coefficients drift, filtered forward one election at a time.
#
#     vote[t] = level[t] + x·β[t] + shocks[t] + own error        β[t] = β[t−1] + step[t]
#
# The sizes of the steps, of the shocks and of the errors are estimated along the way (MacKay 1992),
# with older elections counting for less.


@dataclass(frozen=True, eq=False)
class Election:
    """One year's races as arrays.

    Attributes:
        design: (races, predictors).
        loadings: (races, effects) for each shock.
        traits: (races, 1 + spreads): a constant, then the spreads.
        vote: (races,): the stretched share; NaN where it is not known.
        unsettled: (races,): the variance that comes of not knowing each race's field.
    """

    year: int
    design: Floats
    loadings: list[Floats]
    traits: Floats
    vote: Floats
    unsettled: Floats | float = 0.0

    @classmethod
    def of(cls, races: pl.DataFrame, specification: Specification) -> Election:
        """From one year's rows, with their records and money."""
        units = np.array([predictor.unit for predictor in specification.predictors])
        return cls(
            year=races["year"][0],
            design=units * columns_of(races, [x.column for x in specification.predictors]),
            loadings=[shock.loadings(races) for shock in specification.shocks],
            traits=columns_of(races, [pl.lit(1), *(x.column for x in specification.spreads)]),
            vote=races["vote"].to_numpy(),
        )

    def counted(self) -> Election:
        """Only the races that have a ``vote``."""
        seen = ~np.isnan(self.vote)
        loadings = [each[seen] for each in self.loadings]
        return Election(self.year, self.design[seen], loadings, self.traits[seen], self.vote[seen])


@dataclass(frozen=True, eq=False)
class Fundamentals:
    """What earlier elections say of the next. Its level is left to the national forecast.

    Attributes:
        coefficients: (predictors,).
        covariance: (predictors, predictors), with the drift up to the next election.
        step_sd: (predictors,).
        shock_sd: (shocks,).
        spread: A race's own error has the log standard deviation ``traits @ spread``.
        calibration: How large the errors of earlier forecasts were, relative to those expected.
        shape: The tails of races' own errors.
    """

    specification: Specification
    coefficients: Floats
    covariance: Floats
    step_sd: Floats
    shock_sd: Floats
    spread: Floats
    calibration: float = 1.0
    shape: Shape = field(default_factory=Shape)

    @classmethod
    def prior(cls, specification: Specification) -> Fundamentals:
        """What is believed before any election."""
        predictors = specification.predictors
        return cls(
            specification,
            coefficients=np.array([x.prior_mean for x in predictors]),
            covariance=np.diag([x.prior_sd**2 for x in predictors]),
            step_sd=np.array([x.step_sd for x in predictors]),
            shock_sd=np.array([shock.prior_sd for shock in specification.shocks]),
            spread=prior_spread(specification),
        )

    def effect(self, predictor: Predictor) -> float:
        """What one more of a predictor's column adds to the stretched vote."""
        place = self.specification.predictors.index(predictor)
        return float(self.coefficients[place] * predictor.unit)

    def loadings(self, election: Election) -> Floats:
        """(races, factors): on the doubt about the coefficients, and then on each shock."""
        shocks = (sd * each for sd, each in zip(self.shock_sd, election.loadings, strict=True))
        doubt = election.design @ square_root(self.covariance)
        return self.calibration * np.hstack([doubt, *shocks])

    def own_sd(self, election: Election) -> Floats:
        """(races,): the standard deviation of each race's own error, tails included."""
        return self.calibration * np.exp(election.traits @ self.spread)

    def step_units(self) -> Floats:
        """(predictors,): what each ``step_sd`` is a multiple of."""
        relative = [x.relative_steps for x in self.specification.predictors]
        return np.where(relative, np.maximum(np.abs(self.coefficients), _LEAST_STEP_UNIT), 1.0)

    def stepped(self, years: int) -> Fundamentals:
        """The same, less sure of the coefficients by so many years of drift."""
        drift = np.diag((self.step_sd * self.step_units()) ** 2) * years / _STEP_YEARS
        return replace(self, covariance=self.covariance + drift)


def fit_fundamentals(
    earlier: Sequence[Election], year: int, specification: Specification
) -> Fundamentals:
    """Filter through the ``earlier`` elections, oldest first, and step on to ``year``."""
    fit = Fundamentals.prior(specification)
    evidence = _Evidence(*np.zeros((2, len(fit.step_sd) + len(fit.shock_sd))))
    errors: list[Floats] = []
    traits, years, log_misses = [], [], []
    last = earlier[0].year if earlier else year
    for election in (each.counted() for each in earlier):
        if len(errors) > 1:
            log_misses.append(_log_miss(fit.stepped(election.year - last), election))
        faded = evidence.faded(specification.shock_memory)
        fit, evidence, error = _observe(fit, election, election.year - last, faded)
        last = election.year
        errors.append(error)
        traits.append(election.traits)
        years.append(np.full(len(error), last))
        weights = specification.spread_memory ** ((last - np.concatenate(years)) / _STEP_YEARS)
        spread = fit_spread(
            np.concatenate(errors), np.vstack(traits), weights, prior_spread(specification)
        )
        fit = replace(fit, spread=spread)
    standardised = [e / np.exp(x @ fit.spread) for e, x in zip(errors, traits, strict=True)]
    return replace(
        fit.stepped(year - last),
        calibration=float(np.exp(np.mean([0.0, *log_misses]))),
        shape=fit_shape(standardised),
    )


@dataclass(frozen=True, eq=False)
class _Evidence:
    """For each step and then each shock: its squared effects, and their effective number."""

    squares: Floats
    counts: Floats

    def faded(self, memory: float) -> _Evidence:
        return _Evidence(memory * self.squares, memory * self.counts)

    def sizes(self, guess: Floats) -> Floats:
        squares: Floats = self.squares + _PRIOR_EFFECTS * guess**2
        sizes: Floats = np.sqrt(squares / (self.counts + _PRIOR_EFFECTS))
        return sizes


def _observe(
    fit: Fundamentals, election: Election, years: int, earlier: _Evidence
) -> tuple[Fundamentals, _Evidence, Floats]:
    """One step of the filter: the new fit, the evidence so far, and each race's own error.

    It is a ridge regression of the surprises on columns whose effects have independent priors:
    the level and the doubt about β, both of variance one, then the steps and the shocks. An office
    that has the nation as a predictor has no free level.
    """
    count = len(fit.coefficients)
    steps = np.sqrt(years / _STEP_YEARS) * np.diag(fit.step_units())
    to_coefficients = np.hstack([square_root(fit.covariance), steps])
    level = np.full((len(election.vote), 1), float(fit.specification.nation is None))
    columns = np.hstack([level, election.design @ to_coefficients, *election.loadings])
    of_coefficients = slice(1, 1 + to_coefficients.shape[1])
    fixed = 1 + count
    widths = [1] * count + [loadings.shape[1] for loadings in election.loadings]
    part = np.repeat(np.arange(len(widths)), widths)  # the step or shock of each later column

    prior = Fundamentals.prior(fit.specification)
    guess = np.concatenate([prior.step_sd, prior.shock_sd])
    sizes = np.concatenate([fit.step_sd, fit.shock_sd])
    surprise = election.vote - election.design @ fit.coefficients
    variance = np.exp(2 * election.traits @ fit.spread)
    weight, scale = np.ones(len(surprise)), 1.0
    for _ in range(_ROUNDS):
        prior_variance = np.concatenate([np.ones(fixed), sizes[part] ** 2])
        weighted = columns * (weight / (scale * variance))[:, None]
        posterior = np.linalg.inv(weighted.T @ columns + np.diag(1 / prior_variance))
        effects = posterior @ (weighted.T @ surprise)
        leverage = ((columns @ posterior) * weighted).sum(axis=1)
        error = (surprise - columns @ effects) / np.sqrt(np.maximum(1 - leverage, _LEAST_FREEDOM))
        squares = error**2 / variance
        scale = (weight @ squares + _PRIOR_LEVEL_RACES) / (weight.sum() + _PRIOR_LEVEL_RACES)
        weight = (_OUTLIER_DEGREES + 1) / (_OUTLIER_DEGREES + squares / scale)
        determined = 1 - posterior.diagonal() / prior_variance
        evidence = _Evidence(
            earlier.squares + np.bincount(part, effects[fixed:] ** 2, len(widths)),
            earlier.counts + np.bincount(part, determined[fixed:], len(widths)),
        )
        sizes = evidence.sizes(guess)
    step_sd, shock_sd = np.split(sizes, [count])
    updated = replace(
        fit,
        coefficients=fit.coefficients + to_coefficients @ effects[of_coefficients],
        covariance=to_coefficients
        @ posterior[of_coefficients, of_coefficients]
        @ to_coefficients.T,
        step_sd=step_sd,
        shock_sd=shock_sd,
    )
    return updated, evidence, error


def _log_miss(fit: Fundamentals, election: Election) -> float:
    """The log ratio of a forecast's errors to their expected size, given the national result."""
    error, loadings = election.vote - election.design @ fit.coefficients, fit.loadings(election)
    if len(error) == 1:
        return 0.0
    about_the_mean = ((loadings - loadings.mean(axis=0)) ** 2).sum(axis=1)
    squares = (error - error.mean()) ** 2 / (about_the_mean + fit.own_sd(election) ** 2)
    return float(np.log((squares.sum() + PRIOR_RACES) / (len(error) - 1 + PRIOR_RACES)) / 2)
