"""Roots of covariance matrices."""

import numpy as np

from hustings.numerics.arrays import Floats


def square_root(covariance: Floats) -> Floats:
    """R with R·Rᵀ = ``covariance``. An eigenvalue that rounding made negative counts as zero."""
    values, vectors = np.linalg.eigh(covariance)
    root: Floats = vectors * np.sqrt(values.clip(0))
    return root


def inverse_roots(precisions: Floats) -> Floats:
    """For each of (..., n, n) ``precisions``, R with RRᵀ its inverse."""
    return np.linalg.inv(np.linalg.cholesky(precisions)).mT
