"""The scale that scores are given on. The votes fix positions only up to a shift and a stretch.

The likelihood is blind to those maps, so the fits also take the one that the priors like best.
Items are (items, slopes then intercepts) throughout.
"""

from dataclasses import dataclass, replace

import numpy as np

from hustings.numerics.arrays import Floats, Ints


@dataclass(frozen=True)
class ScoreScale:
    """Scores are ``(positions − centre) @ to_scores``.

    Attributes:
        held: The rows to which the scale is fitted; None if it is the priors' own.
        targets: The scores that those rows are fixed at. Without them, they get mean 0 and SD 1.
    """

    centre: Floats
    to_scores: Floats
    held: Ints | None = None
    targets: Floats | None = None

    @classmethod
    def standard(cls, positions: Floats, uncertainty: Floats, slopes: Floats) -> "ScoreScale":
        """Uncorrelated dimensions of variance 1, in order of their weight in the votes.

        ``uncertainty`` is the positions' mean covariance, which counts in their variance.
        """
        whiten = power(np.atleast_2d(np.cov(positions.T)) + uncertainty, -0.5)
        slopes = slopes @ np.linalg.inv(whiten)
        axes = np.linalg.eigh(slopes.T @ slopes)[1][:, ::-1]
        return cls(positions.mean(axis=0), whiten @ axes, np.arange(len(positions)))

    @classmethod
    def fixing(cls, positions: Floats, held: Ints, targets: Floats) -> "ScoreScale":
        """The one that brings the rows ``held`` closest to ``targets``."""
        return cls(*_towards(positions[held], targets), held, targets)

    @classmethod
    def of_the_priors(cls, dims: int) -> "ScoreScale":
        """Positions as they are."""
        return cls(np.zeros(dims), np.eye(dims))

    def signed(self, signs: Floats) -> "ScoreScale":
        """With each dimension multiplied by 1 or −1."""
        return replace(self, to_scores=self.to_scores * signs)

    def exact(self, scores: Floats) -> Floats:
        """``scores`` (..., members, dims), with fixed rows put at their targets to the digit."""
        if self.targets is not None:
            scores[..., self.held, :] = self.targets
        return scores

    def of_draws(self, positions: Floats, reference: Floats) -> tuple[Floats, Floats]:
        """``centre`` and ``to_scores`` for each of (draws, members, dims).

        A standardised draw is turned to match the ``reference`` scores.
        """
        count, size, _ = positions.shape
        if self.held is None:
            return np.tile(self.centre, (count, 1)), np.tile(self.to_scores, (count, 1, 1))
        if self.targets is not None:
            return _towards(positions[:, self.held], self.targets)
        centre = positions.mean(axis=1)
        centred = positions - centre[:, None]
        whiten = power(centred.mT @ centred / (size - 1), -0.5)
        left, _, right = np.linalg.svd(whiten @ centred.mT @ reference)
        return centre, whiten @ left @ right


def _towards(positions: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """Regress (..., rows, dims) ``positions`` on ``targets``, and invert the line."""
    design = np.column_stack([targets, np.ones(len(targets))])
    line = np.linalg.pinv(design) @ positions
    return line[..., -1, :], np.linalg.inv(line[..., :-1, :])


def best_affine_map(
    positions: Floats, items: Floats, variance: float, *, volume: float = 0.0
) -> tuple[Floats, Floats]:
    """Positions and votes, shifted and then stretched as N(0, I) and N(0, ``variance``) like best.

    For ``volume``, see :func:`best_stretch`.
    """
    size, dims = positions.shape
    slopes, intercepts = items[:, :dims], items[:, dims]
    of_slopes = slopes.T @ slopes / variance
    gradient = slopes.T @ intercepts / variance - positions.sum(axis=0)
    shift = np.linalg.solve(size * np.eye(dims) + of_slopes, gradient)
    positions = positions + shift
    stretch = best_stretch(positions.T @ positions, of_slopes, volume)
    return positions @ stretch, items @ item_map(-shift, stretch, dims + 1)


def best_stretch(of_positions: Floats, of_slopes: Floats, volume: float) -> Floats:
    """The symmetric S that maximises −tr(S P S)/2 − tr(S⁻¹ B S⁻¹)/2 + volume · log det S.

    P and B are the second moments, each over its prior's variance. ``volume`` is 0 at the joint
    mode. Each position that is averaged over adds 1, and each item takes 1.
    """
    # H = √P S² √P solves H² = √P B √P + volume · H.
    root = power(of_positions, 0.5)
    inverse, half = np.linalg.inv(root), volume / 2 * np.eye(len(root))
    solution = half + power(half @ half + root @ of_slopes @ root, 0.5)
    return power(inverse @ solution @ inverse, 0.5)


def item_map(centre: Floats, to_scores: Floats, terms: int) -> Floats:
    """Takes (slopes, first intercept, gaps) to the space ``(x − centre) @ to_scores``."""
    dims, matrix = len(centre), np.eye(terms)
    matrix[:dims, : dims + 1] = mapped_items(matrix[:dims, : dims + 1], centre, to_scores)
    return matrix


def mapped_items(items: Floats, centre: Floats, to_scores: Floats) -> Floats:
    """Items for the space ``(x − centre) @ to_scores``. All may have leading axes, for draws."""
    slopes, intercepts = np.split(items, [centre.shape[-1]], axis=-1)
    moved = intercepts + slopes @ centre[..., None]
    return np.concatenate([slopes @ np.linalg.inv(to_scores).mT, moved], axis=-1)


def power(matrix: Floats, exponent: float) -> Floats:
    """Of symmetric positive matrices (..., n, n); not a number where they are not finite."""
    if not np.isfinite(matrix).all():
        return np.full(matrix.shape, np.nan)
    values, vectors = np.linalg.eigh(matrix)
    values = np.maximum(values, 1e-14 * values[..., -1:] + 1e-100)
    return np.asarray((vectors * values[..., None, :] ** exponent) @ vectors.mT)
