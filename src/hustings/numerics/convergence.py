"""Whether Markov chains have converged (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021)."""

from dataclasses import dataclass

import numpy as np

from hustings.numerics.arrays import Floats

_MANY = 1000


@dataclass(frozen=True)
class Convergence:
    """Rank-normalised split R-hat and bulk effective sample size, for each quantity."""

    rhat: Floats
    ess: Floats

    def reached(self, max_rhat: float = 1.01, min_ess: float = 400) -> bool:
        """Whether every quantity passes.

        The largest of thousands of R-hats is high by chance, so among more than 1,000 quantities
        one in a hundred may be up to three times as far from 1.
        """
        excess = (self.rhat - 1) / (max_rhat - 1)
        spared = excess.size // 100 if excess.size > _MANY else 0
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


def convergence(draws: Floats) -> Convergence:
    """Judge ``draws`` (chains, draws, ...), of two chains or more."""
    from arviz_stats.base import array_stats

    axes = {"chain_axis": 0, "draw_axis": 1}
    with np.errstate(invalid="ignore", divide="ignore"):
        rhat, ess = array_stats.rhat(draws, **axes), array_stats.ess(draws, **axes)
    return Convergence(np.where(np.isnan(rhat), 1.0, rhat), ess)  # a constant has no R-hat
