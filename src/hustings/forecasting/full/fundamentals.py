"""A regression whose coefficients drift, filtered forward one election at a time.

In election t, a race's stretched vote is ``x·β_t + state + region + own error``, and
``β_t = β_{t-1} + step``. The sizes of the steps, of the shocks and of the errors are estimated
along the way (MacKay 1992), with older elections counting for less.
"""

from collections.abc import Sequence
from dataclasses import dataclass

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

SHOCKS = ("step", "state", "region")
_GUESS = np.array([0.15, 0.012, 0.008])  # standard deviations, worth _GUESS_COUNT effects each
_GUESS_COUNT = 3.0
_GUESS_ERROR = 0.04
_FIRST_SD = 0.7
_MEMORY = 0.7
_ERROR_MEMORY = 0.5
_DEGREES = 8.0


@dataclass(frozen=True, eq=False)
class Fundamentals:
    """What earlier elections say of the next. The intercept is left to the national forecast.

    Attributes:
        coefficients: (predictors,).
        covariance: (predictors, predictors), with the drift up to the next election.
        shock_sd: By ``SHOCKS``.
        spread: (spreads,): a race's own error has the log standard deviation ``spread @ these``.
        tail_weight: The chance that an error is ``tail_ratio`` times as wide.
        tail_ratio: See ``tail_weight``.
        scale_sd: How much the log size of all errors varies between elections.
    """

    coefficients: Floats
    covariance: Floats
    shock_sd: Floats
    spread: Floats
    tail_weight: float
    tail_ratio: float
    scale_sd: float

    def shared(self, election: Election) -> Floats:
        """(races, races): the covariance from the coefficients, states and regions."""
        states, regions = _memberships(election.states)
        places = np.hstack([states * self.shock_sd[1], regions * self.shock_sd[2]])
        return election.design @ self.covariance @ election.design.T + places @ places.T

    def own_sd(self, election: Election) -> Floats:
        """(races,): the standard deviation of each race's own error, tails included."""
        return np.exp(election.spread @ self.spread)


def fit_fundamentals(earlier: Sequence[Election], year: int) -> Fundamentals:
    """Filter through the ``earlier`` elections, oldest first, and step on to ``year``."""
    size = len(CAUSES)
    drifts = np.diag(np.arange(size) > 0).astype(float)
    mean, covariance = np.eye(size)[list(CAUSES).index("lean")], _FIRST_SD**2 * drifts
    squares, counts = np.zeros(3), np.zeros(3)
    spread = np.eye(len(SPREADS))[0] * np.log(_GUESS_ERROR)
    shock_sd, errors, traits, years = _GUESS, [], [], []
    last = earlier[0].year if earlier else year
    for election in earlier:
        seen = ~np.isnan(election.vote)
        if not seen.any():
            continue
        design, vote = election.design[seen], election.vote[seen]
        places = [each[seen] for each in _memberships(election.states)]
        steps = np.sqrt((election.year - last) / 2) * drifts
        values, vectors = np.linalg.eigh(
            covariance * np.outer(drifts.diagonal(), drifts.diagonal())
        )
        # The intercept is new each time, and has a flat prior.
        root = np.hstack([np.eye(size)[:, :1], vectors * np.sqrt(values.clip(0))])
        blocks = [design @ root, design @ steps, *places]
        group = np.repeat(np.arange(4), [block.shape[1] for block in blocks])
        columns, surprise = np.hstack(blocks), vote - design @ mean
        variance = np.exp(2 * election.spread[seen] @ spread)
        weight, level = np.ones(len(vote)), 1.0
        for _ in range(4):
            prior = np.concatenate([[1.0], shock_sd**2])[group]
            weighted = columns * (weight / (level * variance))[:, None]
            posterior = np.linalg.inv(weighted.T @ columns + np.diag(1 / prior))
            effects = posterior @ (weighted.T @ surprise)
            leverage = ((columns @ posterior) * weighted).sum(axis=1)
            error = (surprise - columns @ effects) / np.sqrt(np.maximum(1 - leverage, 0.05))
            level = (np.sum(weight * error**2 / variance) + 20) / (weight.sum() + 20)
            weight = (_DEGREES + 1) / (_DEGREES + error**2 / (level * variance))
            new_squares = _MEMORY * squares + np.bincount(group, effects**2)[1:]
            new_counts = _MEMORY * counts + np.bincount(group, 1 - posterior.diagonal() / prior)[1:]
            shock_sd = np.sqrt(
                (new_squares + _GUESS_COUNT * _GUESS**2) / (new_counts + _GUESS_COUNT)
            )
        squares, counts, last = new_squares, new_counts, election.year
        move, moving = np.hstack([root, steps]), group < 2
        mean = drifts @ (mean + move @ effects[moving])
        covariance = drifts @ move @ posterior[np.ix_(moving, moving)] @ move.T @ drifts
        errors.append(error)
        traits.append(election.spread[seen])
        years.append(np.full(len(error), election.year))
        ages = (last - np.concatenate(years)) / 2
        spread = _fit_spread(np.concatenate(errors), np.vstack(traits), _ERROR_MEMORY**ages)
    covariance = covariance + (year - last) / 2 * shock_sd[0] ** 2 * drifts
    standard = [error / np.exp(trait @ spread) for error, trait in zip(errors, traits, strict=True)]
    return Fundamentals(mean, covariance, shock_sd, spread, *_fit_shape(standard))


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
    return spread


def _fit_shape(standard: list[Floats]) -> tuple[float, float, float]:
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
