"""A normal distribution for each row of parameters, by its moments or by its log density."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import bsr_array, csr_array

from hustings.numerics.arrays import Floats
from hustings.numerics.jit import kernel


@dataclass(frozen=True)
class Belief:
    """What is known of each row: its ``mean`` (rows, k) and ``covariance`` (rows, k, k)."""

    mean: Floats
    covariance: Floats

    @classmethod
    def certain(cls, mean: Floats) -> "Belief":
        """With no uncertainty."""
        return cls(mean, np.zeros((*mean.shape, mean.shape[1])))

    def second_moment(self) -> Floats:
        """E[θθᵀ], (rows, k, k)."""
        return self.covariance + outer(self.mean)

    def padded(self) -> "Belief":
        """Of (θ, 1), which multiplies an item's slopes and intercept."""
        rows, k = self.mean.shape
        mean, covariance = np.ones((rows, k + 1)), np.zeros((rows, k + 1, k + 1))
        mean[:, :k], covariance[:, :k, :k] = self.mean, self.covariance
        return Belief(mean, covariance)

    def times(self, matrix: Floats) -> "Belief":
        """Of θ @ matrix."""
        both = (matrix[:, None, :, None] * matrix[:, None]).reshape(matrix.size, matrix.size)
        flat = self.covariance.reshape(len(self.mean), -1) @ both
        return Belief(self.mean @ matrix, flat.reshape(self.covariance.shape))


@dataclass(frozen=True)
class NormalTerms:
    """Each row's log density ``shift · θ − θᵀ precision θ / 2``: a prior, or what data add to it.

    Attributes:
        shift: (rows, k): the precision times the mean.
        precision: (rows, k, k).
    """

    shift: Floats
    precision: Floats

    @classmethod
    def independent(cls, precisions: Floats, mean: Floats | float = 0.0) -> "NormalTerms":
        """From the (rows, k) precisions of parameters that are not correlated."""
        return cls(precisions * mean, precisions[:, :, None] * np.eye(precisions.shape[1]))

    def __add__(self, other: "NormalTerms") -> "NormalTerms":
        return NormalTerms(self.shift + other.shift, self.precision + other.precision)

    def weighted(self, weight: float) -> "NormalTerms":
        """The log density times ``weight``."""
        return NormalTerms(weight * self.shift, weight * self.precision)

    def gradient(self, at: Floats) -> Floats:
        """Of the log density, (rows, k)."""
        return self.shift - apply(self.precision, at)

    def belief(self) -> Belief:
        """The same distribution by its moments."""
        covariance = np.array(self.precision, np.float64, order="C")
        _invert(covariance)
        return Belief(apply(covariance, self.shift), covariance)


def outer(rows: Floats) -> Floats:
    """Each row times its own transpose."""
    k = rows.shape[1]
    products = np.empty((len(rows), k, k), rows.dtype)
    for a in range(k):  # a column at a time, since NumPy is slow along a short last axis
        for b in range(k):
            np.multiply(rows[:, a], rows[:, b], out=products[:, a, b])
    return products


def apply(matrices: Floats, rows: Floats) -> Floats:
    """Each matrix times its row."""
    return np.asarray(np.einsum("iab,ib->ia", matrices, rows))


def block_diagonal(blocks: Floats) -> csr_array:
    """The matrix with (rows, k, k) ``blocks`` down its diagonal."""
    places = np.arange(len(blocks) + 1)
    return bsr_array((blocks, places[:-1], places)).tocsr()


@kernel
def _invert(matrices: Floats) -> None:
    """Gauss-Jordan elimination in place. Positive definite matrices need no pivoting."""
    rows, k, _ = matrices.shape
    for row in range(rows):
        for a in range(k):
            scale = 1 / matrices[row, a, a]
            matrices[row, a, a] = 1.0
            for c in range(k):
                matrices[row, a, c] *= scale
            for b in range(k):
                if b != a:
                    factor = matrices[row, b, a]
                    matrices[row, b, a] = 0.0
                    for c in range(k):
                        matrices[row, b, c] -= factor * matrices[row, a, c]
