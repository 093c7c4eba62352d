"""The audit's correlations, with intervals from resampled districts, and Incerti's regressions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl

from hustings.numerics.arrays import Floats
from hustings.numerics.least_squares import least_squares

RESAMPLES = 1000
FEWEST_DISTRICTS = 4

_TAILS = (0.975, 0.025)
_TINY = 1e-12

SPENDING_STEPS = (
    ("q_share",),
    ("open_seat", "incumbent"),
    ("ways_and_means", "party_leader", "committee_chair"),
    ("win_probability",),
)
FINANCE_STEPS = (("q_share",), ("finance_member",), ("finance_head",))
SCHEMA = pl.Schema(
    {
        "party": pl.String(),
        "model": pl.Int64(),
        "term": pl.String(),
        **dict.fromkeys(("estimate", "se", "lower", "upper", "r_squared"), pl.Float64()),
        "n": pl.Int64(),
        "note": pl.String(),
    }
)

_FIRST_ON_A_MAP = 2  # maps are redrawn for the election in each year that ends in 2
_Z95 = 1.959964


@dataclass(frozen=True, eq=False)
class Resampled:
    """A smooth function of means over districts. Two with one seed can be subtracted.

    Attributes:
        terms: (districts, means): what is averaged.
        weights: (samples, districts): the data itself, then each resample.
        values: (samples,).
        gradients: (samples, means).
        without: (districts,): the value when each district is left out.
    """

    terms: Floats
    weights: Floats
    values: Floats
    gradients: Floats
    without: Floats

    @property
    def value(self) -> float:
        """The estimate from the data itself."""
        return float(self.values[0])

    def __sub__(self, other: "Resampled") -> "Resampled":
        return Resampled(
            np.hstack([self.terms, other.terms]),
            self.weights,
            self.values - other.values,
            np.hstack([self.gradients, -other.gradients]),
            self.without - other.without,
        )

    def interval(self, limit: float = 1) -> tuple[float, float]:
        """The 95% bootstrap-t interval, within ±``limit``.

        Money is so skewed that the plainer percentile interval covers much less often. Resamples
        are studentised by the delta method, which understates the error where a few districts
        carry the estimate, so the data's own error is the jackknife's.
        """
        count, gradients = self.terms.shape[1], self.gradients
        products = (self.terms[:, :, None] * self.terms[:, None, :]).reshape(-1, count * count)
        moments = (self.weights @ products).reshape(-1, count, count)
        square = ((moments @ gradients[..., None])[..., 0] * gradients).sum(axis=1)
        variance = square - ((self.weights @ self.terms) * gradients).sum(axis=1) ** 2
        usable = variance > _TINY
        if not usable[0]:
            return self.value, self.value
        spread = np.sqrt(variance[usable])
        own = max(spread[0], (len(self.without) - 1) * np.nanstd(self.without))
        ends = self.value - own * np.quantile((self.values[usable] - self.value) / spread, _TAILS)
        return float(max(ends[0], -limit)), float(min(ends[1], limit))


def correlation(spending: Floats, value: Floats, seed: int) -> Resampled | None:
    """Pearson's r over districts, or ``None`` where one side does not vary."""
    if len(value) < FEWEST_DISTRICTS or np.ptp(spending) == 0 or np.ptp(value) == 0:
        return None
    x, y = (_standard(column) for column in (spending, value))
    terms, weights = np.column_stack([x, y, x * x, y * y, x * y]), _weights(len(x), seed)
    others = (terms.sum(axis=0) - terms) / (len(x) - 1)
    return Resampled(terms, weights, *_from_means(weights @ terms), _from_means(others)[0])


def _from_means(means: Floats) -> tuple[Floats, Floats]:
    """r and its gradient, for each row of means of x, y, x², y² and xy."""
    mx, my, xx, yy, xy = means.T
    vx, vy = (np.where(v > _TINY, v, np.nan) for v in (xx - mx**2, yy - my**2))
    scale = np.sqrt(vx * vy)
    r = ((xy - mx * my) / scale).clip(-1, 1)
    by_means = [r * mx / vx - my / scale, r * my / vy - mx / scale]
    return r, np.column_stack([*by_means, -r / (2 * vx), -r / (2 * vy), 1 / scale])


def _standard(column: Floats) -> Floats:
    scaled = (column - column.mean()) / np.ptp(column)  # first, so that no square underflows
    return np.asarray(scaled / scaled.std())


@lru_cache(maxsize=4)
def _weights(districts: int, seed: int) -> Floats:
    """(samples, districts): each district's share of the data, then of each resample."""
    drawn = np.random.default_rng(seed).integers(districts, size=(RESAMPLES, districts))
    drawn[0] = np.arange(districts)
    cells = drawn + districts * np.arange(RESAMPLES)[:, None]
    return np.bincount(cells.ravel(), minlength=drawn.size).reshape(drawn.shape) / districts


def spending_regressions(panel: pl.DataFrame) -> pl.DataFrame:
    """For each party, five models of a district's percentage of the year's money.

    ``panel`` has a row per ``year, district, party`` with ``amount``, ``q_seats`` and the terms.
    The last model adds an effect for each district on each decade's map.
    """
    parts = []
    for party in ("D", "R"):
        rows = _as_shares(panel.filter(party=party))
        parts += _in_steps(rows, SPENDING_STEPS, party)
        seat = pl.format("{} {}", "district", (pl.col("year") - _FIRST_ON_A_MAP) // 10)
        repeated = rows.with_columns(seat=seat).filter(pl.len().over("seat") > 1)
        terms = [term for step in SPENDING_STEPS for term in step]
        parts.append(_model(repeated, terms, party, len(SPENDING_STEPS) + 1, within="seat"))
    return pl.concat(parts)


def finance_regressions(incumbents: pl.DataFrame) -> pl.DataFrame:
    """Three models of an incumbent's percentage of what the finance industry gave incumbents."""
    if not (incumbents["amount"] > 0).any():
        return unfilled("both", 1, "needs the public list of incumbents, and gifts by industry")
    return pl.concat(_in_steps(_as_shares(incumbents), FINANCE_STEPS, "both"))


def unfilled(party: str, model: int, why: str) -> pl.DataFrame:
    """A row that says why the data cannot fill it."""
    return pl.DataFrame([{"party": party, "model": model, "note": why}], SCHEMA)


def _as_shares(rows: pl.DataFrame) -> pl.DataFrame:
    amount, value = pl.col("amount"), pl.col("q_seats")
    funded = rows.filter(amount.sum().over("year") > 0, value.sum().over("year") > 0)
    return funded.with_columns(
        share=100 * amount / amount.sum().over("year"),
        q_share=100 * value / value.sum().over("year"),
        everyone=0,
    )


def _in_steps(rows: pl.DataFrame, steps: Sequence[Sequence[str]], party: str) -> list[pl.DataFrame]:
    return [
        _model(rows, [term for step in steps[:model] for term in step], party, model)
        for model in range(1, len(steps) + 1)
    ]


def _model(
    rows: pl.DataFrame, terms: Sequence[str], party: str, model: int, within: str = "everyone"
) -> pl.DataFrame:
    if rows.is_empty() and within != "everyone":
        return unfilled(party, model, "district effects need two or more years on one map")
    if unknown := [term for term in terms if rows[term].has_nulls()]:
        return unfilled(party, model, f"needs {', '.join(unknown)}")
    columns = pl.col("share", *terms).cast(pl.Float64)
    centred = rows.select(columns - columns.mean().over(within)).to_numpy()
    outcome, groups, used = centred[:, 0], rows[within].n_unique(), list[int]()
    if rows.height <= len(terms) + groups or not outcome.any():
        return unfilled(party, model, "needs more districts, with different amounts of money")
    for column in range(1, len(terms) + 1):
        if np.linalg.matrix_rank(centred[:, [*used, column]], tol=1e-9) > len(used):
            used.append(column)
    estimate, se = np.full((2, len(terms) + 1), np.nan)
    fit = least_squares(centred[:, used], outcome, groups)
    estimate[used], se[used] = fit.estimate, fit.robust_errors()
    fitted = pl.DataFrame({"term": terms, "estimate": estimate[1:], "se": se[1:]}).fill_nan(None)
    return (
        fitted.with_columns(
            party=pl.lit(party),
            model=model,
            lower=pl.col("estimate") - _Z95 * pl.col("se"),
            upper=pl.col("estimate") + _Z95 * pl.col("se"),
            r_squared=1 - (fit.residual @ fit.residual) / (outcome @ outcome),
            n=rows.height,
            note=pl.when(pl.col("se").is_null()).then(
                pl.lit("does not vary apart from other terms")
            ),
        )
        .select(*SCHEMA)
        .cast(SCHEMA)
    )
