"""A normal belief about every race's share, and about the nation's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from hustings.numerics.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Belief:
    """A factor model: share = mean + loadings·(standard normals that all share) + own error.

    There are far fewer factors than races, so work on the loadings grows only with the races.

    Attributes:
        mean: (shares,).
        loadings: (shares, factors).
        own: (shares,): the variance of each share's own error.
    """

    mean: Floats
    loadings: Floats
    own: Floats

    @property
    def shared_variance(self) -> Floats:
        """(shares,): the variance that comes of the factors."""
        variance: Floats = np.einsum("sf,sf->s", self.loadings, self.loadings)
        return variance

    @property
    def variance(self) -> Floats:
        """(shares,): all of it."""
        return self.shared_variance + self.own

    def of(self, places: Ints) -> "Belief":
        """That about some of the shares."""
        return Belief(self.mean[places], self.loadings[places], self.own[places])


def side_by_side(beliefs: Sequence[Belief]) -> Belief:
    """Independent beliefs as one. Each keeps its own factors, in turn."""
    return Belief(
        np.concatenate([belief.mean for belief in beliefs]),
        scipy.linalg.block_diag(*(belief.loadings for belief in beliefs)),
        np.concatenate([belief.own for belief in beliefs]),
    )
