"""How one side's new money moves the vote."""

from dataclasses import dataclass

import numpy as np

from hustings.numerics.arrays import Floats
from hustings.tables.limits import Limits

CURVES = {"log": 0.0, "sqrt": 0.5}
"""Each response curve's Box-Cox power."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Spender:
    """A budget to add to ``base`` (races,), the money that the forecast already reflects.

    New money moves a share by θ·log(1 + new/base), or with ``power`` ρ by
    θ·((1 + new/base)^ρ − 1)/ρ, which starts as steeply and flattens later.

    Attributes:
        ceiling: (races,): the most new money for which the curve is trusted.
    """

    budget: float
    base: Floats
    ceiling: Floats
    limits: Limits
    theta: float
    power: float = 0.0

    def shift(self, amounts: Floats) -> Floats:
        """The rise in share that ``amounts`` (..., races) buy."""
        growth = np.log1p(self.limits.effective(amounts) / self.base)
        return self.theta * (np.expm1(self.power * growth) / self.power if self.power else growth)

    def ranges(self) -> tuple[Floats, Floats]:
        """The least and the most that each race gets if it gets anything."""
        return self.limits.ranges(np.minimum(self.ceiling, self.budget))

    def reach(self) -> Floats:
        """The largest shift that each race could be given."""
        return self.shift(self.ranges()[1])
