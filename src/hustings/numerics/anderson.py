"""Anderson mixing, which speeds up a fixed-point iteration (Walker and Ni 2011)."""

import numpy as np

from hustings.numerics.arrays import Floats


def anderson(images: Floats, residuals: Floats) -> Floats:
    """The mix of recent images (rows) whose residuals most nearly cancel."""
    changes = residuals[1:] - residuals[:-1]
    gram = np.einsum("ik,jk->ij", changes, changes)
    gram += np.diag(1e-10 * gram.diagonal() + 1e-300)
    mix = np.linalg.solve(gram, np.einsum("ik,k->i", changes, residuals[-1]))
    return images[-1] - np.einsum("i,ik->k", mix, images[1:] - images[:-1])  # type: ignore[no-any-return]
