"""Q: what a little more vote share in each race is worth to a party (Incerti 2015, section 3.3).

To guide a search, a large chamber's seats may be taken as normal at each node.
With seats of mean μ and standard deviation s, and x = (needed − ½ − μ)/s, control has the chance
Φ(−x). A race that is won with chance p decides it with the chance φ(x)/s · (1 + x(1 − 2p)/(2s)),
as in Incerti's equation 14.
"""

from dataclasses import dataclass

import numpy as np

from hustings.forecasting.chamber import Chamber
from hustings.forecasting.outcomes import Chances, Outcomes
from hustings.money.objective.prospects import Prospects, Standing
from hustings.numerics.arrays import Floats

# The approximation needs many races, and nodes of some weight near the majority with a wide spread.
_FEWEST_RACES, _LEAST_WEIGHT, _NEAR, _LEAST_SD = 100, 1e-3, 2.0, 2.0


@dataclass(frozen=True)
class MajorityValues:
    """Each (races,), for the party whose shares were given.

    Attributes:
        exact: ∂P(majority)/∂share_i = E[g_i · P(the others give exactly needed − 1)], where g_i
            is the density of a tie. Never negative.
        decisive: The chance that the other races leave the party one seat short.
        mean_effect: The first term of equation 14, with s the standard deviation of seats:
            E[φ(x) g_i / s], where x = (needed − ½ − μ)/s.
        variance_effect: Its second term, E[φ(x) g_i x (1 − 2p_i) / (2s²)]. The two add up to a
            normal approximation of ``exact``.
    """

    exact: Floats
    decisive: Floats
    mean_effect: Floats
    variance_effect: Floats


def seat_values(outcomes: Outcomes) -> Floats:
    """Equation 12: ∂P(win)/∂share_i, the density of a tie."""
    return outcomes.weights @ outcomes.chances().tie_density


def majority_values(outcomes: Outcomes, needed: int) -> MajorityValues:
    """The value of each race for winning ``needed`` seats or more."""
    chamber = Chamber(races=len(outcomes.mean), needed=needed)
    standing = Prospects(outcomes, [chamber]).at()
    decisive = standing.decisive(chamber)
    return MajorityValues(
        standing.weights @ (standing.chances.tie_density * decisive),
        standing.weights @ decisive,
        *equation_14(standing, needed),
    )


def is_plain(chamber: Chamber) -> bool:
    """Whether it is as the paper supposes: each race is one seat, and there are no ties."""
    return not chamber.weights and not chamber.can_tie


def equation_14(standing: Standing, needed: int) -> tuple[Floats, Floats]:
    """Its two terms, corrected; see :class:`MajorityValues`."""
    chances = standing.chances
    seats, variance = seat_moments(chances)
    height = standing.weights * _seat_density(chances, needed)[:, 0]
    tilt = ((needed - 0.5 - seats) / (2 * variance))[:, 0]
    lopsided = chances.tie_density * (chances.lose - chances.win)
    return height @ chances.tie_density, (height * tilt) @ lopsided


def printed_majority_values(outcomes: Outcomes, needed: int) -> Floats:
    """Equation 14 as printed, which uses the variance of seats as their standard deviation.

    It is wrong, can be negative, and serves only to show what the misprint does.
    """
    chances = outcomes.chances()
    seats, variance = seat_moments(chances)
    x = (needed - seats) / variance
    height = normal_density(x) * chances.tie_density / variance
    return outcomes.weights @ (height * (1 + x * (chances.lose - chances.win)))


def tie_probability(outcomes: Outcomes) -> Floats:
    """The chance that a race's share is within half a point of one half."""
    return chance_between(outcomes, 0.495, 0.505)


def chance_between(outcomes: Outcomes, low: Floats | float, high: Floats | float) -> Floats:
    """(races,): the chance of a share from ``low`` to ``high``."""
    between = outcomes.chances(low).win - outcomes.chances(high).win
    return np.clip(outcomes.weights @ between, 0, 1)


def _seat_density(chances: Chances, needed: int) -> Floats:
    """(nodes, 1): φ(x)/s, the normal approximation to the density of seats at ``needed − ½``."""
    seats, variance = seat_moments(chances)
    return normal_density((needed - 0.5 - seats) / np.sqrt(variance)) / np.sqrt(variance)


def seat_moments(chances: Chances) -> tuple[Floats, Floats]:
    """Each (nodes, 1): the mean and the variance of the seats."""
    variance = np.einsum("kn,kn->k", chances.win, chances.lose)[:, None]
    return chances.win.sum(axis=1, keepdims=True), np.maximum(variance, 1e-12)


def normal_density(x: Floats) -> Floats:
    """φ(x)."""
    height: Floats = np.exp(-0.5 * x**2) / np.sqrt(2 * np.pi)
    return height


class NormalStanding(Standing):
    """Any chamber that the approximation does not fit is counted exactly."""

    @classmethod
    def like(cls, exact: Standing) -> "NormalStanding":
        """With the same chances."""
        return cls(exact.chances, exact.outcomes, exact.baseline, exact.moved)

    def _count(self, chamber: Chamber, needed: int | None) -> Floats:
        from scipy.special import ndtr

        if chamber.races < _FEWEST_RACES or not is_plain(chamber):
            return super()._count(chamber, needed)
        chances = self.chances.of_races(chamber.places)
        seats, variance = seat_moments(chances)
        sd = np.sqrt(variance)
        x = ((chamber.needed or 0) - 0.5 - seats) / sd
        if self.weights @ ((np.abs(x) < _NEAR) & (sd > _LEAST_SD))[:, 0] < _LEAST_WEIGHT:
            return super()._count(chamber, needed)
        self._control[chamber] = ndtr(-x[:, 0])
        density = normal_density(x) / sd
        tilt = np.clip(x / (2 * sd), -1, 1)
        decisive: Floats = chances.win * (-2 * density * tilt)
        decisive += density * (1 + tilt)
        return decisive
