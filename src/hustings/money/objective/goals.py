"""What a party wants, as a function of shifts in its vote shares."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from hustings.forecasting.chamber import Chamber
from hustings.forecasting.outcomes import Chances, Outcomes, count_seats
from hustings.money.objective.majorities import Majorities
from hustings.money.objective.marginal import NormalStanding
from hustings.money.objective.prospects import Prospects, Standing
from hustings.numerics.arrays import Floats

_THRESHOLDS = 40  # points in the integral over the median's position
_MEDIAN_NODES = 128  # fewer than a forecast has, since seats are counted at every threshold


class Assessment(NamedTuple):
    """A goal's ``value``, and its ``stakes`` (nodes, races).

    Every goal is linear in any one race's chance of a win at any one node, with that slope.
    """

    value: float
    stakes: Floats


class Goal(Protocol):
    """Something to maximise. The other party minimises it."""

    @property
    def prospects(self) -> Prospects:
        """The party's own shares."""

    @property
    def additive(self) -> bool:
        """Whether this is a sum over races' chances, whose stakes no plan changes."""

    @property
    def per_win(self) -> Floats:
        """(races,): what each win is worth by itself."""

    def value(self, shift: Floats) -> float:
        """With ``shift`` (races,) added to the shares."""

    def assess(self, shift: Floats, *, approximate: bool = False) -> Assessment:
        """The same, with the stakes. ``approximate`` ones may cost less, and can guide a search."""


def marginal_values(goal: Goal, shift: Floats) -> Floats:
    """Q: the goal's slope in each race's share."""
    density = goal.prospects.at(shift).chances.tie_density
    values: Floats = np.einsum("kn,kn->n", goal.assess(shift).stakes, density)
    return values


@dataclass(frozen=True, eq=False)
class SeatGoal:
    """Σ ``per_win``·P(win), over the races, + ``per_majority`` times the value of ``majority``."""

    prospects: Prospects
    per_win: Floats
    majority: Majorities | None = None
    per_majority: float = 0.0

    @property
    def additive(self) -> bool:
        return not self.per_majority

    def value(self, shift: Floats) -> float:
        return self._value(self.prospects.at(shift))

    def assess(self, shift: Floats, *, approximate: bool = False) -> Assessment:
        standing = self.prospects.at(shift)
        weights = standing.weights[:, None]
        if self.majority is None or self.additive:
            return Assessment(self._value(standing), weights * self.per_win)
        if approximate:
            standing = NormalStanding.like(standing)
        stakes = self.majority.decisive(standing)
        stakes *= self.per_majority
        stakes += self.per_win
        stakes *= weights
        return Assessment(self._value(standing), stakes)

    def _value(self, standing: Standing) -> float:
        value = float(standing.win_probability @ self.per_win)
        if self.majority is None or self.additive:
            return value
        return value + self.per_majority * self.majority.value(standing)


class MedianGoal:
    """Minus the expected position of the ``needed``-th winner from the party's own end.

    Positions rise away from the party. The median is below t exactly when ``needed`` winners
    are, so its mean is an integral over t of the chance of a majority.
    """

    additive = False

    def __init__(self, outcomes: Outcomes, own: Floats, other: Floats, needed: int) -> None:
        """``own`` and ``other`` are (2, races): each candidate's expected position and its SD."""
        from scipy.special import ndtr

        self.per_win, self._needed = np.zeros_like(outcomes.mean), needed
        chamber = Chamber(races=len(outcomes.mean), needed=needed)
        self.prospects = Prospects(outcomes.thinned(_MEDIAN_NODES), [chamber])
        # Whoever wins, the median lies between that of each race's nearer and farther candidate.
        both = np.stack([own, other])
        low = np.sort((both[:, 0] - 3 * both[:, 1]).min(axis=0))[needed - 1]
        high = np.sort((both[:, 0] + 3 * both[:, 1]).max(axis=0))[needed - 1]
        self._top, self._step = high, max(high - low, 1e-9) / _THRESHOLDS
        thresholds = high - self._step * (np.arange(_THRESHOLDS)[:, None] + 0.5)
        self._below = [
            ndtr((thresholds - mean) / np.maximum(sd, self._step / 2)) for mean, sd in (own, other)
        ]

    def assess(self, shift: Floats, *, approximate: bool = False) -> Assessment:
        chances, weights = self.prospects.at(shift).chances, self.prospects.outcomes.weights
        median, stakes = self._top, np.zeros_like(chances.win)
        for own, other in zip(*self._below, strict=True):
            below = chances.win * own + chances.lose * other
            above = np.maximum(1 - below, 0)
            counts, decisive = count_seats(Chances(below, above, below), self._needed)
            median -= self._step * (weights @ counts)[self._needed :].sum()
            stakes += decisive * (own - other)
        return Assessment(-float(median), stakes * (self._step * weights[:, None]))

    def value(self, shift: Floats) -> float:
        return self.assess(shift).value
