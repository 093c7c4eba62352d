"""Bounds on what one poll, and the polls of one race, can do to a forecast.

Under normal errors a poll pulls in proportion to its surprise, however absurd that is. Each bound
is Huber's: past a limit, evidence gets the extra variance that holds its pull at the limit.
"""

from dataclasses import dataclass

import numpy as np

from hustings.numerics.arrays import Bools, Floats, Ints

_MOST_SURPRISE = 2.0  # standard deviations, which leaves 19 honest polls in 20 as they are
# The most that one race moves an office's other races, in seats, as a part of the standard
# deviation of as many coin tosses: 0.15 of 34 seats, and 0.52 of 435. Half of what a new poll may
# do, since it can turn its race's pull around.
_MOST_INFLUENCE = 0.05
_MOST_ROUNDS = 50
_SETTLED = 1e-3  # the relative change in every variance at which reweighting stops


def surprise_variance(surprise: Floats, variance: Floats, prior: Floats, race: Ints) -> Floats:
    """(polls,): extra variance for polls that are far from the prior and their race's other polls.

    Args:
        surprise: Each poll less what the prior expects of it.
        variance: That of its whole error.
        prior: The prior variance of what it measures.
        race: Which race it is of, counted from 0.
    """
    extra = np.zeros_like(variance)
    for _ in range(_MOST_ROUNDS):
        weight = 1 / (variance + extra)
        others_precision = 1 / prior + np.bincount(race, weight)[race] - weight
        others_sum = np.bincount(race, weight * surprise)[race] - weight * surprise
        expected_variance = variance + 1 / others_precision
        distance = np.abs(surprise - others_sum / others_precision) / np.sqrt(expected_variance)
        before, extra = extra, expected_variance * np.maximum(distance / _MOST_SURPRISE - 1, 0)
        if (np.abs(extra - before) < _SETTLED * (variance + extra)).all():
            break
    return extra


@dataclass(frozen=True, eq=False)
class Influence:
    """Measures how far evidence about one race moves the others.

    Attributes:
        effect: (shares, seen): the covariance of each share with what polls see.
        stakes: (offices, shares): the seats in a unit of each share, over its office's limit.
    """

    effect: Floats
    stakes: Floats

    @classmethod
    def of(cls, effect: Floats, mean: Floats, sd: Floats, contested: Bools) -> "Influence":
        """For shares with this prior. ``contested`` (offices, shares) marks each office's races."""
        tie_density = np.exp(-0.5 * ((mean - 0.5) / sd) ** 2) / (np.sqrt(2 * np.pi) * sd)
        limits = _MOST_INFLUENCE * np.sqrt(contested.sum(axis=1, keepdims=True).clip(1)) / 2
        return cls(effect, contested * tie_density / limits)

    def excess(self, signals: Floats, races: Ints) -> Floats:
        """(pieces,): how far past the limit each piece of evidence is, in limits; else zero.

        Moves in opposite directions do not cancel.

        Args:
            signals: (seen, pieces): what each adds to the signal, given all other evidence.
            races: (pieces,): the place among the shares of the race that it is about.
        """
        moves = np.abs(self.effect @ signals)
        moves[races, np.arange(len(races))] = 0
        excess: Floats = np.maximum((self.stakes @ moves).max(axis=0) - 1, 0)
        return excess


def race_variance(gain: Floats, signal: Floats, polled: Ints, influence: Influence) -> Floats:
    """(seen,): extra variance, shared by a race's polls, where they would move others too far.

    Race j's polls add G[:, j]·s[j]/G[j, j] to the signal. Bounding what that does, and not the
    residual alone, is Schweppe's form of robust regression.

    Args:
        gain: (seen, seen): G, for the ``polled`` races and last the nation, which gets none.
        signal: (seen,): s.
    """
    extra = np.zeros_like(signal)
    for _ in range(_MOST_ROUNDS):
        held = np.flatnonzero(extra)
        spread = np.diag(1 / extra[held]) + gain[np.ix_(held, held)]
        through = np.linalg.solve(spread, gain[held]).T
        gain_now, signal_now = gain - through @ gain[held], signal - through @ signal[held]
        variance = 1 / gain_now.diagonal()[:-1]
        plain = variance - extra[:-1]
        unbounded = (gain_now * signal_now)[:, :-1] * variance**2 / plain
        before, extra = extra, np.append(plain * influence.excess(unbounded, polled), 0)
        if (np.abs(extra - before)[:-1] < _SETTLED * variance).all():
            break
    return extra
