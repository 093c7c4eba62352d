"""The random walk of each member's position (Martin and Quinn 2002), in one dimension.

x[member, next session] ~ N(x[member, session], variance · time between the two)
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.jit import kernel
from hustings.scaling.irt.normals import Belief, NormalTerms
from hustings.scaling.sessions import SeatIndex

USUAL_STEP_VARIANCE = 0.01
"""Where an estimate starts, for scores of SD 1. It also counts as one observed step."""

_SAME_SESSION = 0.1  # the time, in sessions, that a move between two bodies within one counts as


@dataclass(frozen=True)
class Walk:
    """Who follows whom, and how closely.

    Attributes:
        order: (seats,): each member's seats together, earliest first.
        closeness: In that order, 1 / the sessions since the member's last seat; 0 at their first.
        variance: Of one session's step.
        seen: The share of its steps that the items do not hide, for estimating the variance.
    """

    order: Ints
    closeness: Floats
    variance: float
    seen: float = 1.0

    @classmethod
    def of(cls, seats: SeatIndex, variance: float, relative: Floats | None = None) -> "Walk":
        """``relative`` (seats,) multiplies the variance of the step into each seat."""
        order = np.lexsort((seats.time, seats.member))
        elapsed = np.maximum(np.diff(seats.time[order]) / seats.step, _SAME_SESSION)
        continues = np.diff(seats.member[order]) == 0
        closeness = np.concatenate([[0.0], continues / elapsed])
        return cls(order, closeness if relative is None else closeness / relative[order], variance)

    def steps(self) -> int:
        """How many there are."""
        return int(np.count_nonzero(self.closeness))

    def first_seats(self) -> Ints:
        """Where each career starts."""
        return np.compress(self.closeness == 0, self.order)

    def careers(self) -> list[Ints]:
        """Each member's seats."""
        return np.split(self.order, np.flatnonzero(self.closeness == 0)[1:])

    def precision(self) -> csr_array:
        """Q, (seats, seats), in the walk's log density −xᵀQx/2."""
        later = np.flatnonzero(self.closeness)
        root = np.sqrt(self.closeness[later] / self.variance)
        places = np.tile(np.arange(len(later)), 2), self.order[np.concatenate([later, later - 1])]
        steps = csr_array((np.concatenate([root, -root]), places), (len(later), len(self.order)))
        return csr_array(steps.T @ steps)

    def smooth(self, terms: NormalTerms) -> tuple[Belief, float, float]:
        """The positions given the walk and each seat's own ``terms``.

        Also returns two sums over steps, each step in units of its prior SD: of the squared means,
        and of the variances.
        """
        ties = self.closeness / self.variance
        mean, variance = terms.shift[self.order, 0], terms.precision[self.order, 0, 0]
        moved, unknown = _smooth(ties, mean, variance)
        back = np.argsort(self.order)
        return Belief(mean[back, None], variance[back, None, None]), moved, unknown

    def likelier_variance(self, moved: float, unknown: float) -> float:
        """From those sums: the squared steps over the number of steps that the data determine.

        It has the fixed point of EM, and gets there much sooner.
        """
        determined = self.seen * (self.steps() - unknown)
        return float((moved * self.variance + USUAL_STEP_VARIANCE) / (determined + 1))


@kernel
def _smooth(ties: Floats, shift: Floats, precision: Floats) -> tuple[float, float]:
    """An information filter, then a smoother that overwrites its inputs with mean and variance."""
    size = len(ties)
    for t in range(1, size):
        if ties[t] > 0:
            carried = ties[t] / (ties[t] + precision[t - 1])
            precision[t] += carried * precision[t - 1]
            shift[t] += carried * shift[t - 1]
    mean, variance = shift, precision
    moved = unknown = later_mean = later_variance = tie = 0.0
    for t in range(size - 1, -1, -1):
        own = 1 / (precision[t] + tie)
        gain = tie * own
        mean[t] = shift[t] * own + gain * later_mean
        variance[t] = own + gain**2 * later_variance
        moved += tie * (later_mean - mean[t]) ** 2
        unknown += tie * (own + (1 - gain) ** 2 * later_variance)
        later_mean, later_variance, tie = mean[t], variance[t], ties[t]
    return moved, unknown
