"""A share outside a forecast's races that moves with the same shocks."""

from dataclasses import dataclass

import numpy as np

from hustings.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class Gauge:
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

    def at(self, shocks: Floats) -> Floats:
        """(nodes,): its expected value at each node."""
        return self.mean + shocks @ self.loadings

    def win_chance(self, shocks: Floats) -> Floats:
        """(nodes,): the chance that it passes one half."""
        from scipy.special import ndtr

        chance: Floats = ndtr((self.at(shocks) - 0.5) / max(self.sd, np.finfo(float).eps))
        return chance
