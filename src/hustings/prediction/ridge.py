"""Ridge regression with one penalty for each block of columns, chosen by marginal likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hustings.numerics.arrays import Bools, Floats

# The priors are weak guesses, in units of the outcome's variance; none is fitted.
_PRIOR_SHARE = 0.02  # for a block that the data say nothing about
_PRIOR_WEIGHT = 0.5  # in coefficients: how firmly a block is expected to have that share
_VAGUE = 10.0  # the constant's variance
_RESIDUAL_WEIGHT = 5.0  # in people: how firmly a residual is expected to keep its variance
_RESIDUAL_SHIFT = 0.1  # the constant's variance, for a residual
_FIRST_OWN_SHARE = 0.5  # where the search starts
_MOST_STEPS = 40
_TOLERANCE = 2e-3


class Block(NamedTuple):
    """Columns whose coefficients share a variance.

    Attributes:
        columns: (people, columns), with rows of mean square about 1, and 0 where ``missing``.
        missing: (people,). What the block would have explained joins these people's noise.
    """

    columns: Floats
    missing: Bools | None = None


@dataclass(frozen=True, eq=False)
class RidgeFit:
    """Each (people,), for those with an outcome and those without.

    Attributes:
        mean: The posterior mean of the true value, which includes the person's own part.
        variance: Its posterior variance.
        held_out: The mean that a person would have if their outcome were unknown.
        held_out_variance: The variance that they would have then.
    """

    mean: Floats
    variance: Floats
    held_out: Floats
    held_out_variance: Floats


def regress(
    blocks: Sequence[Block], outcome: Floats, noise: Floats, residual: float | None = None
) -> RidgeFit:
    """Fit ``outcome = constant + Σ columns_k·w_k + own part + error``, with w_k ~ N(0, θ_k).

    Each θ, and the variance of the own part, is at the mode of the marginal likelihood under a
    weak prior, by MacKay's (1992) fixed point θ = |ŵ|² / (effective number of coefficients).

    Args:
        blocks: The predictors.
        outcome: (people,), NaN where it is to be predicted. At least one is known.
        noise: (people,): the variance of each known outcome's error.
        residual: If the outcome is another model's residual, its expected variance. A few
            outcomes then cannot move the constant or the own variance far.
    """
    known = ~np.isnan(outcome)
    centre, scale = outcome[known].mean(), max(outcome[known].std(), 1e-9)
    constant, own_weight, own_prior = _VAGUE, _PRIOR_WEIGHT, _PRIOR_SHARE
    if residual is not None:
        centre, scale = 0.0, np.sqrt(residual)
        constant, own_weight, own_prior = _RESIDUAL_SHIFT, _RESIDUAL_WEIGHT, 1.0
    y, error = (outcome[known] - centre) / scale, noise[known] / scale**2
    people = len(outcome)
    design = np.hstack([*(block.columns for block in blocks), np.ones((people, 1))])
    widths = np.array([block.columns.shape[1] for block in blocks], np.intp)
    owner = np.repeat(np.arange(len(blocks) + 1), [*widths, 1])
    absent = np.zeros((people, len(blocks)))
    for k, block in enumerate(blocks):
        if block.missing is not None:
            absent[:, k] = block.missing
    x = design[known]

    def by_block(values: Floats) -> Floats:
        """Sums over each block's columns, without the constant's."""
        return np.asarray(np.bincount(owner, values)[: len(blocks)], np.float64)

    theta, own = np.full(len(blocks), 2 * _PRIOR_SHARE), _FIRST_OWN_SHARE
    unexplained = theta
    for _ in range(_MOST_STEPS):
        variances, personal = np.append(theta, constant)[owner], own + absent @ unexplained
        # K = X·diag(variances)·Xᵀ + diag(personal + error), α = K⁻¹y, ŵ = variances·Xᵀα.
        precision = _inverse(x * np.sqrt(variances), personal[known] + error)
        alpha, projected = precision @ y, precision @ x
        weights = variances * (alpha @ x)
        determined = variances * np.einsum("ij,ij->j", x, projected)
        squares, used = by_block(weights**2), by_block(determined)
        before = np.append(theta, own)
        unexplained = (squares + theta * (widths - used)) / widths
        theta = (squares + _PRIOR_WEIGHT * _PRIOR_SHARE) / (used + _PRIOR_WEIGHT)
        own = (own**2 * (alpha @ alpha) + own_weight * own_prior) / (
            own * np.trace(precision) + own_weight
        )
        if np.abs(np.append(theta, own) - before).max() < _TOLERANCE:
            break

    mean, variance = np.empty((2, people))
    diagonal = np.diag(precision)
    mean[known], variance[known] = y - error * alpha, error - error**2 * diagonal
    cross = (design[~known] * variances) @ x.T
    mean[~known] = cross @ alpha
    explained = np.einsum("ij,ij->i", cross @ precision, cross)
    variance[~known] = design[~known] ** 2 @ variances + personal[~known] - explained
    # Leaving person i out gives the mean yᵢ − αᵢ/K⁻¹ᵢᵢ, and yᵢ the variance 1/K⁻¹ᵢᵢ.
    held_out, wider = mean.copy(), variance.copy()
    held_out[known], wider[known] = y - alpha / diagonal, 1 / diagonal - error
    return RidgeFit(
        centre + scale * mean, scale**2 * variance, centre + scale * held_out, scale**2 * wider
    )


def _inverse(root: Floats, diagonal: Floats) -> Floats:
    """(root·rootᵀ + diag)⁻¹."""
    covariance = root @ root.T
    covariance[np.diag_indices_from(covariance)] += diagonal
    return np.linalg.inv(covariance)
