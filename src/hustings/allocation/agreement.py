"""Correlations between spending and a race's value, with intervals from resampled districts."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hustings.numerics.arrays import Floats

RESAMPLES = 2000
FEWEST_DISTRICTS = 4

_TAILS = (0.025, 0.975)


@dataclass(frozen=True)
class Estimate:
    """A statistic, and its value in each resample. Two of one seed can be subtracted."""

    value: float
    resampled: Floats

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.resampled - other.resampled)

    def interval(self) -> tuple[float, float]:
        """The 95% percentile interval."""
        lower, upper = np.quantile(self.resampled[np.isfinite(self.resampled)], _TAILS)
        return float(lower), float(upper)


def correlation(spending: Floats, value: Floats, seed: int) -> Estimate | None:
    """Pearson's r over districts, or ``None`` where one side does not vary."""
    if len(value) < FEWEST_DISTRICTS or np.ptp(spending) == 0 or np.ptp(value) == 0:
        return None
    x, y = (_standard(column) for column in (spending, value))
    mx, my, xx, yy, xy = (_weights(len(x), seed) @ np.column_stack([x, y, x * x, y * y, x * y])).T
    spread = (xx - mx**2) * (yy - my**2)
    resampled = (xy - mx * my) / np.sqrt(np.where(spread > 1e-12, spread, np.nan))
    return Estimate(float(np.clip(np.mean(x * y), -1, 1)), resampled.clip(-1, 1))


def _standard(column: Floats) -> Floats:
    scaled = (column - column.mean()) / np.ptp(column)  # first, so that no square underflows
    return np.asarray(scaled / scaled.std())


@lru_cache(maxsize=4)
def _weights(districts: int, seed: int) -> Floats:
    """(resamples, districts): each district's share of each resample."""
    drawn = np.random.default_rng(seed).integers(districts, size=(RESAMPLES, districts))
    cells = drawn + districts * np.arange(RESAMPLES)[:, None]
    return np.bincount(cells.ravel(), minlength=drawn.size).reshape(drawn.shape) / districts
