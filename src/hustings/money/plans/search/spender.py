"""How one side's new money moves the vote."""

from dataclasses import dataclass

import numpy as np

from hustings.core.tables.limits import Limits
from hustings.numerics.arrays import Floats

CURVES = {"log": 0.0, "sqrt": 0.5, "linear": 1.0}
"""Each response curve's Box-Cox power."""

TOSS_UP = 0.15
"""How far from even a toss-up's chance may be."""

_FEWEST_TOSS_UPS = 3  # so that one odd race does not set the slope of every curve


@dataclass(frozen=True, kw_only=True, eq=False)
class Spender:
    """A budget to add to ``base`` (races,), the money that the forecast already reflects.

    A share rises with a side's money m as θ·log m, or with ``power`` ρ as θ·(m/reference)^ρ/ρ.
    Every curve thus has the same slope, θ/reference, where m is ``reference``.

    Attributes:
        ceiling: (races,): the most new money for which the curve is trusted.
        reference: (races,): what a toss-up of each race's size usually has.
    """

    budget: float
    base: Floats
    ceiling: Floats
    limits: Limits
    theta: float
    power: float = 0.0
    reference: Floats | float = 1.0

    def shift(self, amounts: Floats) -> Floats:
        """The rise in share that ``amounts`` (..., races) buy."""
        growth = np.log1p(self.limits.effective(amounts) / self.base)
        if not self.power:
            return self.theta * growth
        level: Floats = (self.base / self.reference) ** self.power
        rise: Floats = np.expm1(self.power * growth) / self.power
        return self.theta * level * rise

    def ranges(self) -> tuple[Floats, Floats]:
        """The least and the most that each race gets if it gets anything."""
        return self.limits.ranges(np.minimum(self.ceiling, self.budget))

    def reach(self) -> Floats:
        """The largest shift that each race could be given."""
        return self.shift(self.ranges()[1])


def toss_up_base(base: Floats, win_prob: Floats, size: Floats) -> Floats:
    """(races,): each ``size`` times the toss-ups' median base per unit of size, in one chamber.

    Where toss-ups are few, the closest races stand for them.
    """
    distance = np.abs(win_prob - 0.5)
    widest = max(TOSS_UP, np.sort(distance)[:_FEWEST_TOSS_UPS].max())
    return size * float(np.median((base / size)[distance <= widest]))
