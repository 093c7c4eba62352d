"""Conditioning the joint distribution of races on a share that moves with them."""

from dataclasses import dataclass, replace

import numpy as np

from hustings.errors import InputError
from hustings.forecasting.outcomes import Outcomes
from hustings.numerics.arrays import Floats

_DECIDING_SD = 0.01  # any would do: it only sets the scale of a deciding share
_BISECTIONS = 50
_SUREST = 1e-12  # how near a chance may come to 0 or 1, where its probit is taken


@dataclass(frozen=True, eq=False)
class LinkedShare:
    """The national vote, or the presidency: at node k, ``mean + loadings @ shocks[k] + error``.

    The nodes must carry all that moves it: the spread about them may not.

    Attributes:
        mean: The Democratic two-party share when every shock is zero.
        sd: The normal error that it shares with no race.
        loadings: (factors,).
    """

    mean: float
    sd: float
    loadings: Floats

    @classmethod
    def with_chance(cls, chance: float) -> "LinkedShare":
        """One that passes one half so often, and has no loadings yet."""
        from scipy.special import ndtri

        return cls(float(0.5 + _DECIDING_SD * ndtri(chance)), _DECIDING_SD, np.zeros(0))

    def at(self, shocks: Floats) -> Floats:
        """(nodes,): its expected value at each node."""
        return self.mean + shocks @ self.loadings

    def as_race(self, outcomes: Outcomes) -> Outcomes:
        """Its distribution, on the nodes of ``outcomes``."""
        mean, sd, loadings = (np.array([x]) for x in (self.mean, self.sd, self.loadings))
        ones = np.ones_like(outcomes.scale)
        return replace(outcomes, mean=mean, sd=sd, loadings=loadings, scale=ones, tail_ratio=1.0)

    def mirrored(self) -> "LinkedShare":
        """The other party's share."""
        return LinkedShare(1 - self.mean, self.sd, -self.loadings)

    def win_chance(self, shocks: Floats) -> Floats:
        """(nodes,): the chance that it passes one half."""
        from scipy.special import ndtr

        chance: Floats = ndtr((self.at(shocks) - 0.5) / max(self.sd, np.finfo(float).eps))
        return chance


def deciding_share(outcomes: Outcomes, chance: Floats, matters: Floats) -> LinkedShare:
    """A share that passes one half about as often at each node as a contest is won: its probit.

    Args:
        chance: (nodes,): that of winning the contest.
        matters: (nodes,): the chance that it matters. Weighted by this, the two agree exactly.
    """
    from scipy.special import ndtr, ndtri

    chance = chance.clip(_SUREST, 1 - _SUREST)
    probit = ndtri(chance)
    root = np.sqrt(outcomes.weights * np.exp(-(probit**2)) / (chance * (1 - chance)))
    centre = root**2 @ outcomes.shocks / (root @ root)
    slopes = np.linalg.lstsq(root[:, None] * (outcomes.shocks - centre), root * probit, 1e-8)[0]
    fitted, weights = outcomes.shocks @ slopes, outcomes.weights * (matters + _SUREST)
    low, high = (probit - fitted).min(), (probit - fitted).max()
    for _ in range(_BISECTIONS):
        level = (low + high) / 2
        low, high = (low, level) if weights @ (ndtr(level + fitted) - chance) > 0 else (level, high)
    return LinkedShare(float(0.5 + _DECIDING_SD * level), _DECIDING_SD, _DECIDING_SD * slopes)


def given_share(outcomes: Outcomes, linked: LinkedShare, value: float) -> Outcomes:
    """Given the ``value`` of a share that moves with the shocks, such as the national vote.

    Let y be its expected value at a node, and ρ = Var(y) / (Var(y) + sd²) the part of its variance
    that the races share. Every node moves along the regression of the shocks on y, so that y gets
    the mean E(y) + ρ·(value − E(y)) and the variance (1 − ρ)·Var(y). This is exact for normal
    shocks, and keeps all nodes in play however unlikely the value.
    """
    centred = outcomes.shocks - outcomes.weights @ outcomes.shocks
    deviation = centred @ linked.loadings
    variance = outcomes.weights @ deviation**2
    if variance < 1e-16:
        raise InputError("This forecast has no national error, so its national vote cannot move.")
    shared = variance / (variance + linked.sd**2)
    surprise = value - outcomes.weights @ linked.at(outcomes.shocks)
    moved = shared * surprise + np.sqrt(1 - shared) * deviation
    slope = (outcomes.weights * deviation) @ centred / variance
    return replace(outcomes, shocks=outcomes.shocks + np.outer(moved - deviation, slope))
