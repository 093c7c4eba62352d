"""The priors of the positions and of the votes' terms.

A vote's slope and intercept are jointly normal about zero. Its curvature is a split normal about
zero: wide where the yeas have a peak, and narrow where they would have a valley. If valleys were as
easy as peaks, the scale could curl round to follow a second dimension. It would then fit better,
and put a party's moderates at its far end. All but the valley's SD are learned from the votes.
"""

from dataclasses import dataclass

import numpy as np

from hustings.numerics.arrays import Floats
from hustings.scaling.irt.normals import Belief, NormalTerms
from hustings.scaling.unfolding.model import CURVATURE, TERMS

VALLEY_SD = 0.1
"""Of positive curvature. From about 0.25 up, the 115th House has such a curled solution."""

_FIRST_VARIANCES = np.array([10.0, 1.0, 10.0])  # of slope, curvature and intercept
# Where blocs never cross, variances that followed the fit would widen the gap between them without
# end. The limit for slopes and intercepts is pscl's prior; recent Houses' curvatures are near 1.
_GREATEST_VARIANCES = np.array([25.0, 2.0, 25.0])
_PRIOR_ROWS = 3.0  # what is learned leans on the first variances as if this many votes showed them
_TAIL_FROM, _TAIL_SD = 3.0, 0.1


def position_prior(positions: Floats) -> tuple[Floats, Floats]:
    """Each position's log density, but for a constant, and its gradient.

    It is N(0, 1) with short tails. A member who is alone at one end would otherwise drift ever
    further out, where each vote's curvature can be spent on them alone.
    """
    beyond = (positions - np.clip(positions, -_TAIL_FROM, _TAIL_FROM)) / _TAIL_SD
    return -(positions**2 + beyond**2) / 2, -positions - beyond / _TAIL_SD


@dataclass(frozen=True)
class ItemPrior:
    """The same for every vote. ``precision`` is (3, 3), and holds where curvature is negative."""

    precision: Floats

    @classmethod
    def first(cls) -> "ItemPrior":
        """Before anything is learned."""
        return cls(np.diag(1 / _FIRST_VARIANCES))

    @classmethod
    def learned(cls, items: Belief) -> "ItemPrior":
        """The one under which ``items`` are likeliest.

        Curvature is independent of the rest. If it could go with the slope, a bend of the whole
        scale would pass for a bend of every curve, and one wing could shrink against the other.
        """
        total = items.second_moment().sum(axis=0) + _PRIOR_ROWS * np.diag(_FIRST_VARIANCES)
        count = len(items.mean) + _PRIOR_ROWS
        of_peaks = (total[CURVATURE, CURVATURE] - _valley_moments(items)[2].sum()) / count
        peak_sd = VALLEY_SD
        for _ in range(10):  # the likelihood is greatest where this holds
            peak_sd = np.cbrt(of_peaks * (peak_sd + VALLEY_SD))
        covariance = total / count
        covariance[CURVATURE], covariance[:, CURVATURE] = 0, 0
        covariance[CURVATURE, CURVATURE] = max(peak_sd, VALLEY_SD) ** 2
        shrinking = np.sqrt(np.minimum(_GREATEST_VARIANCES / covariance.diagonal(), 1))
        return cls(np.linalg.inv(covariance * np.outer(shrinking, shrinking)))

    @property
    def valley(self) -> float:
        """What is added to the curvature's precision where it is positive."""
        return float(VALLEY_SD**-2 - self.precision[CURVATURE, CURVATURE])

    def near(self, items: Belief) -> NormalTerms:
        """For each vote, the normal prior with the same expected gradient and information."""
        chance, mean, _ = _valley_moments(items)
        shift, precision = np.zeros_like(items.mean), np.tile(self.precision, (len(chance), 1, 1))
        shift[:, CURVATURE] = self.valley * (chance * items.mean[:, CURVATURE] - mean)
        precision[:, CURVATURE, CURVATURE] += self.valley * chance
        return NormalTerms(shift, precision)

    def stretching(self, items: Belief) -> float:
        """How fast the ``divergence`` of all votes would fall with the log of the scale's unit."""
        moments = (items.second_moment().sum(axis=0) @ self.precision).diagonal() - len(items.mean)
        valleys = self.valley * _valley_moments(items)[2].sum()
        return float(moments[0] + 2 * (moments[CURVATURE] + valleys))

    def divergence(self, items: Belief) -> Floats:
        """Kullback and Leibler's, of each of ``items`` from this prior."""
        narrowing = (1 + VALLEY_SD * np.sqrt(self.precision[CURVATURE, CURVATURE])) / 2
        volumes = np.log(np.linalg.det(items.covariance @ self.precision) / narrowing**2)
        squares = (items.second_moment() * self.precision).sum(axis=(1, 2))
        squares += self.valley * _valley_moments(items)[2]
        return np.asarray((squares - volumes - TERMS) / 2)

    def log_density(self, items: Floats) -> tuple[float, Floats]:
        """Of all (items, 3) terms, but for a constant, and its gradient."""
        gradient = -items @ self.precision
        gradient[:, CURVATURE] -= self.valley * np.maximum(items[:, CURVATURE], 0)
        return float(np.vdot(items, gradient)) / 2, gradient


def _valley_moments(items: Belief) -> tuple[Floats, Floats, Floats]:
    """For each vote's curvature c: P(c > 0), E[max(c, 0)] and E[max(c, 0)²]."""
    from scipy.special import ndtr

    mean = items.mean[:, CURVATURE]
    sd = np.sqrt(items.covariance[:, CURVATURE, CURVATURE]) + 1e-9
    chance = ndtr(mean / sd)
    first = mean * chance + sd * np.exp(-((mean / sd) ** 2) / 2) / np.sqrt(2 * np.pi)
    return chance, first, mean * first + sd**2 * chance
