"""Learning the parts of an error from several earlier elections at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from hustings.numerics.arrays import Floats

_ROUNDS = 6
_GUESS_COUNT = 2.0


@dataclass(frozen=True, eq=False)
class Sample:
    """One election's ``values ~ N(design @ slopes, Σ variance[k]·patterns[k] + fixed)``.

    Attributes:
        values: (n,).
        design: (n, slopes).
        patterns: (parts, n, n): which values share each part of the error.
        fixed: (n, n): the covariance that is known.
        weight: How much the election counts.
    """

    values: Floats
    design: Floats
    patterns: Floats
    fixed: Floats
    weight: float = 1.0

    def covariance(self, variances: Floats) -> Floats:
        """(n, n)."""
        return np.tensordot(variances, self.patterns, 1) + self.fixed


@dataclass(frozen=True, eq=False)
class Components:
    """``variances`` (parts,), ``slopes`` and the slopes' ``covariance``."""

    variances: Floats
    slopes: Floats
    covariance: Floats


def learn(
    samples: Sequence[Sample], sd: Sequence[float], slopes: Sequence[tuple[float, float]] = ()
) -> Components:
    """Restricted maximum likelihood by MacKay's fixed point, shrunk towards first guesses.

    Args:
        sd: A guess at each part's standard deviation, worth two observed effects.
        slopes: The prior mean and standard deviation of each slope.
    """
    guess = np.square(sd)
    centre, width = np.reshape(slopes, (-1, 2)).T
    fit = Components(guess, centre, np.diag(width**2))
    for _ in range(_ROUNDS if samples else 0):
        inverses = [_inverse(sample.covariance(fit.variances)) for sample in samples]
        precision, pull = np.diag(width**-2.0), centre / width**2
        for sample, inverse in zip(samples, inverses, strict=True):
            precision += sample.weight * sample.design.T @ inverse @ sample.design
            pull += sample.weight * sample.design.T @ inverse @ sample.values
        covariance = np.linalg.inv(precision)
        mean = covariance @ pull
        squares, counts = _GUESS_COUNT * guess, np.full(len(guess), _GUESS_COUNT)
        for sample, inverse in zip(samples, inverses, strict=True):
            pressure, fitted = (
                inverse @ (sample.values - sample.design @ mean),
                inverse @ sample.design,
            )
            free = inverse - sample.weight * fitted @ covariance @ fitted.T
            squares += sample.weight * fit.variances**2 * (sample.patterns @ pressure @ pressure)
            counts += sample.weight * fit.variances * np.tensordot(sample.patterns, free, 2)
        fit = Components(squares / counts, mean, covariance)
    return fit


def alike(labels: Sequence[object]) -> Floats:
    """(n, n): one where two labels are equal."""
    numbers: dict[object, int] = {}
    codes = np.array([numbers.setdefault(label, len(numbers)) for label in labels])
    return np.asarray(np.equal.outer(codes, codes), float)


def _inverse(covariance: Floats) -> Floats:
    lower = lapack.dpotri(lapack.dpotrf(covariance, lower=True)[0], lower=True)[0]
    return lower + np.tril(lower, -1).T  # type: ignore[no-any-return]
