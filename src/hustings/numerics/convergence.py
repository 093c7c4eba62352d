"""Whether Markov chains have converged (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hustings.numerics.arrays import Floats
from hustings.progress import progress

MAX_RHAT, MIN_ESS = 1.01, 400  # the thresholds that Vehtari and others recommend

_MANY = 1000
_SUSPECTS = 16
_BLOCK = 64  # quantities ranked at once, so that the work stays in the processor's cache


@dataclass(frozen=True)
class Convergence:
    """Rank-normalised split R-hat and bulk effective sample size, for each quantity."""

    rhat: Floats
    ess: Floats

    def reached(self, max_rhat: float = MAX_RHAT, min_ess: float = MIN_ESS, among: int = 0) -> bool:
        """Whether every quantity passes. They may be only some ``among`` more.

        The largest of thousands of R-hats is high by chance, so among more than 1,000 quantities
        one in a hundred may be up to three times as far from 1.
        """
        excess = (self.rhat - 1) / (max_rhat - 1)
        spared = _spared(among or excess.size)
        return bool(
            (excess > 1).sum() <= spared and excess.max() <= 3 and self.ess.min() >= min_ess
        )

    def figures(self) -> dict[str, float]:
        """``max_rhat, min_ess, median_ess``."""
        return {
            "max_rhat": float(self.rhat.max()),
            "min_ess": float(self.ess.min()),
            "median_ess": float(np.median(self.ess)),
        }


def _spared(quantities: int) -> int:
    return quantities // 100 if quantities > _MANY else 0


def early_failure(draws: Floats, *, max_rhat: float, min_ess: float) -> Convergence | None:
    """The verdict on the few likeliest to fail, if that settles it. Judging all is much slower.

    They are those whose half-chains differ most in their mean or their mean distance from it.
    """
    series = draws.reshape(*draws.shape[:2], -1)
    count, half = series.shape[-1], series.shape[1] // 2
    halves = series[:, : 2 * half].reshape(-1, half, count)
    folded = np.abs(halves - halves.mean(axis=(0, 1)))
    shares = [x.mean(axis=1).var(axis=0) / (x.var(axis=(0, 1)) + 1e-30) for x in (halves, folded)]
    suspects = np.argsort(-np.maximum(*shares))[: _SUSPECTS + 2 * _spared(count)]
    verdict = convergence(series[..., suspects])
    return None if verdict.reached(max_rhat, min_ess, among=count) else verdict


def run_until_converged(
    draw: Callable[[int], Floats],
    judge: Callable[[Floats], Convergence],
    longer: Callable[[int, Convergence], int],
    *,
    length: int,
    stride: int,
    max_rhat: float = MAX_RHAT,
    min_ess: float = MIN_ESS,
) -> tuple[Floats, Convergence]:
    """Extend chains until they converge or may grow no more. Returns the draws and last verdict.

    Args:
        draw: Moves every chain on by so many draws, and returns them as (chains, draws, ...).
        judge: The verdict on all the draws so far.
        longer: The length to try after one that failed; that same length gives up.
        length: The first length of each chain.
        stride: The most draws to ask for at once, between reports of progress.
        max_rhat: With ``min_ess``, the thresholds of :meth:`Convergence.reached`.
    """
    batches: list[Floats] = []
    done = 0
    with progress("Sampling the posterior", length) as advance:
        while length > done:
            while count := min(stride, length - done):
                batches.append(draw(count))
                done += count
                advance(count, length)
            batches = [np.concatenate(batches, axis=1)]
            verdict = judge(batches[0])
            if not verdict.reached(max_rhat, min_ess):
                length = longer(length, verdict)
    return batches[0], verdict


def convergence(draws: Floats) -> Convergence:
    """Judge ``draws`` (chains, draws, ...), of two chains or more.

    These are arviz-stats' ``rank`` R-hat and ``bulk`` size. Ranking a block of quantities at a
    time, and once for both, is several times faster than leaving it to them.
    """
    from arviz_stats.base import array_stats

    series = np.moveaxis(draws.reshape(*draws.shape[:2], -1), -1, 0)
    rhat, ess = np.empty((2, len(series)))
    for start in range(0, len(series), _BLOCK):
        rows = slice(start, start + _BLOCK)
        block = np.ascontiguousarray(series[rows])
        bulk = _normal_scores(block)
        tails = _normal_scores(np.abs(block - np.median(block, axis=(1, 2), keepdims=True)))
        with np.errstate(invalid="ignore", divide="ignore"):
            both = array_stats.rhat(np.array([bulk, tails]), method="split")
            rhat[rows], ess[rows] = np.fmax(*both), array_stats.ess(bulk, method="mean")
    constant = np.isnan(rhat)
    rhat[constant], ess[constant] = 1, series[0].size
    return Convergence(rhat.reshape(draws.shape[2:]), ess.reshape(draws.shape[2:]))


def _normal_scores(block: Floats) -> Floats:
    """For (quantities, chains, draws): the normal quantiles of each quantity's mean ranks."""
    from scipy.special import ndtri
    from scipy.stats import rankdata

    count = block[0].size
    twice_ranks = (2 * rankdata(block.reshape(len(block), count), axis=1)).astype(np.int64)
    quantiles = ndtri((np.arange(2 * count + 1) / 2 - 3 / 8) / (count + 1 / 4))
    return np.reshape(quantiles[twice_ranks], block.shape)
