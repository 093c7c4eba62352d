"""A regression whose coefficients drift, filtered forward one election at a time.

In election t, a race's stretched vote is ``x·β_t + state + region + own error``, and
``β_t = β_{t-1} + step``. The sizes of the steps, of the shocks and of the errors are estimated
along the way (MacKay 1992), with older elections counting for less.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hustings.forecasting.full.features import CAUSES, SPREADS, Election
from hustings.numerics.arrays import Floats

# fmt: off
_DIVISIONS = (
    "CT ME MA NH RI VT", "NJ NY PA", "IL IN MI OH WI", "IA KS MN MO NE ND SD",
    "DE FL GA MD NC SC VA WV", "AL KY MS TN", "AR LA OK TX", "AZ CO ID MT NV NM UT WY",
    "AK CA HI OR WA",
)
# fmt: on
_REGION = {state: region for region in _DIVISIONS for state in region.split()}

SHOCKS = (*(f"step of {name}" for name in list(CAUSES)[1:]), "state", "region")
_SIZE = len(CAUSES)
_DRIFTS = np.diag(np.arange(_SIZE) > 0).astype(float)  # all but the intercept
_GUESS = np.array([0.12] * (_SIZE - 1) + [0.012, 0.008])  # standard deviations
_GUESS_COUNT = 1.0
_GUESS_ERROR = 0.04
_FIRST_SD = 0.7
_MEMORY = 0.8
_ERROR_MEMORY = 0.4
_DEGREES = 8.0


@dataclass(frozen=True, eq=False)
class Fundamentals:
    """What earlier elections say of the next. The intercept is left to the national forecast.

    Attributes:
        coefficients: (predictors,).
        covariance: (predictors, predictors), with the drift up to the next election.
        shock_sd: By ``SHOCKS``.
        spread: (spreads,): a race's own error has the log standard deviation ``spread @ these``.
        calibration: How large the errors of earlier forecasts were, relative to those expected.
        tail_weight: The chance that an error is ``tail_ratio`` times as wide.
        tail_ratio: See ``tail_weight``.
        scale_sd: How much the log size of all errors varies between elections.
    """

    coefficients: Floats
    covariance: Floats
    shock_sd: Floats
    spread: Floats
    calibration: float = 1.0
    tail_weight: float = 0.0
    tail_ratio: float = 1.0
    scale_sd: float = 0.0

    def shared(self, election: Election) -> Floats:
        """(races, races): the covariance from the coefficients, states and regions."""
        states, regions = _memberships(election.states)
        places = np.hstack([states * self.shock_sd[-2], regions * self.shock_sd[-1]])
        drift = election.design @ self.covariance @ election.design.T
        return self.calibration**2 * (drift + places @ places.T)  # type: ignore[no-any-return]

    def own_sd(self, election: Election) -> Floats:
        """(races,): the standard deviation of each race's own error, tails included."""
        return self.calibration * np.exp(election.spread @ self.spread)

    def stepped(self, years: int) -> Fundamentals:
        """The same, less sure of the coefficients by so many years of drift."""
        steps = np.diag(np.append(0, self.shock_sd[:-2] ** 2)) * years / 2
        return replace(self, covariance=self.covariance + steps)


def fit_fundamentals(earlier: Sequence[Election], year: int) -> Fundamentals:
    """Filter through the ``earlier`` elections, oldest first, and step on to ``year``."""
    fit = Fundamentals(
        coefficients=np.eye(_SIZE)[list(CAUSES).index("lean")],
        covariance=_FIRST_SD**2 * _DRIFTS,
        shock_sd=_GUESS,
        spread=np.eye(len(SPREADS))[0] * np.log(_GUESS_ERROR),
    )
    evidence: Floats = np.zeros((2, len(SHOCKS)))
    errors: list[Floats] = []
    traits, years, misses = [], [], []
    last = earlier[0].year if earlier else year
    for election in (each.counted() for each in earlier):
        if len(errors) > 1:
            misses.append(_log_miss(fit.stepped(election.year - last), election))
        fit, evidence, error = _observe(fit, election, election.year - last, _MEMORY * evidence)
        last = election.year
        errors.append(error)
        traits.append(election.spread)
        years.append(np.full(len(error), last))
        weights = _ERROR_MEMORY ** ((last - np.concatenate(years)) / 2)
        fit = replace(fit, spread=_fit_spread(np.concatenate(errors), np.vstack(traits), weights))
    standard = [e / np.exp(trait @ fit.spread) for e, trait in zip(errors, traits, strict=True)]
    tail_weight, tail_ratio, scale_sd = _fit_shape(standard)
    return replace(
        fit.stepped(year - last),
        calibration=float(np.exp(sum(misses) / (len(misses) + 1))),
        tail_weight=tail_weight,
        tail_ratio=tail_ratio,
        scale_sd=scale_sd,
    )


def _observe(
    fit: Fundamentals, election: Election, years: int, evidence: Floats
) -> tuple[Fundamentals, Floats, Floats]:
    """One step of the filter, with Student's t weights against outliers.

    ``evidence`` (2, shocks) holds each shock's sum of squared effects and their effective number.
    It comes back with this election's added, between the new fit and the races' own errors.
    """
    values, vectors = np.linalg.eigh(fit.covariance)
    # The intercept is new each time, and its prior is as good as flat.
    root = np.hstack([np.eye(_SIZE)[:, :1], vectors * np.sqrt(values.clip(0))])
    moves = np.hstack([root, np.sqrt(years / 2) * _DRIFTS[:, 1:]])
    states, regions = _memberships(election.states)
    columns = np.hstack([election.design @ moves, states, regions])
    sizes = [root.shape[1], *[1] * (_SIZE - 1), states.shape[1], regions.shape[1]]
    group = np.repeat(np.arange(len(sizes)), sizes)
    surprise = election.vote - election.design @ fit.coefficients
    variance = np.exp(2 * election.spread @ fit.spread)
    weight, level, shock_sd = np.ones(len(surprise)), 1.0, fit.shock_sd
    for _ in range(4):
        prior = np.append(1.0, shock_sd**2)[group]
        weighted = columns * (weight / (level * variance))[:, None]
        posterior = np.linalg.inv(weighted.T @ columns + np.diag(1 / prior))
        effects = posterior @ (weighted.T @ surprise)
        leverage = ((columns @ posterior) * weighted).sum(axis=1)
        error = (surprise - columns @ effects) / np.sqrt(np.maximum(1 - leverage, 0.05))
        level = (np.sum(weight * error**2 / variance) + 20) / (weight.sum() + 20)
        weight = (_DEGREES + 1) / (_DEGREES + error**2 / (level * variance))
        seen = (effects**2, 1 - posterior.diagonal() / prior)
        total = evidence + [np.bincount(group, each)[1:] for each in seen]
        shock_sd = np.sqrt((total[0] + _GUESS_COUNT * _GUESS**2) / (total[1] + _GUESS_COUNT))
    moves, count = _DRIFTS @ moves, moves.shape[1]
    coefficients = fit.coefficients + moves @ effects[:count]
    covariance = moves @ posterior[:count, :count] @ moves.T
    return Fundamentals(coefficients, covariance, shock_sd, fit.spread), total, error


def _log_miss(fit: Fundamentals, election: Election) -> float:
    """The log ratio of a forecast's errors to their expected size, given the national result."""
    error, shared = election.vote - election.design @ fit.coefficients, fit.shared(election)
    variance = shared.diagonal() - 2 * shared.mean(axis=0) + shared.mean()
    squares = (error - error.mean()) ** 2 / (variance + fit.own_sd(election) ** 2)
    return float(np.log((squares.sum() + 5) / (len(error) + 4)) / 2)


def _fit_spread(errors: Floats, traits: Floats, weights: Floats) -> Floats:
    """A log-linear model of absolute errors, scaled so that it fits their mean square."""
    prior = np.eye(traits.shape[1])[0] * np.log(_GUESS_ERROR)
    penalty = np.diag([10.0] + [50.0] * (traits.shape[1] - 1))
    weighted, spread = 1.75 * traits * weights[:, None], prior.copy()  # 1/Var of |z|/E|z|
    curvature = weighted.T @ traits + penalty
    for _ in range(8):
        ratio = np.abs(errors) * np.sqrt(np.pi / 2) / np.exp(traits @ spread)
        step = np.linalg.solve(curvature, weighted.T @ (ratio - 1) - penalty @ (spread - prior))
        spread += step.clip(-0.5, 0.5)
    square = (weights @ (errors / np.exp(traits @ spread)) ** 2 + 5) / (weights.sum() + 5)
    spread[0] += np.log(square) / 2
    return spread  # type: ignore[no-any-return]


def _fit_shape(standard: Sequence[Floats]) -> tuple[float, float, float]:
    """The likeliest two-part mixture for the errors, and how their size moves between years."""
    sizes = np.array([np.sqrt((np.sum(year**2) + 5) / (len(year) + 5)) for year in standard])
    scale_sd = np.sqrt((np.sum(np.diff(np.log(sizes)) ** 2) + 2 * 0.15**2) / (len(sizes) + 1))
    squares = np.concatenate([[0.0], *((e / s) ** 2 for e, s in zip(standard, sizes, strict=True))])

    def fit(shape: tuple[float, float]) -> float:
        weight, ratio = shape
        core = 1 / (1 + weight * (ratio**2 - 1))
        narrow, wide = (
            np.log(share) - squares / (2 * variance) - np.log(variance) / 2
            for share, variance in ((1 - weight, core), (weight, core * ratio**2))
        )
        return float(np.logaddexp(narrow, wide).sum())

    shapes = [(weight, ratio) for weight in (0.03, 0.07, 0.15) for ratio in (1.5, 2.0, 2.5, 3.0)]
    return *max(shapes, key=fit), float(scale_sd)


def _memberships(states: list[str]) -> tuple[Floats, Floats]:
    """(races, states) and (races, regions) indicators. An unknown state is in no region."""
    state, region = np.array(states), np.array([_REGION.get(name, "") for name in states])
    return (state[:, None] == np.unique(state)) * 1.0, (
        region[:, None] == np.array(_DIVISIONS)
    ) * 1.0
