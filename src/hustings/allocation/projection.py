"""Election-day spending, projected from what has been filed.

Late money follows closeness: a thinly funded toss-up ends up far nearer to other toss-ups than
its filings suggest. With m the money so far and c = 4p(1 − p), an earlier cycle gives

    log(final money) = α + β·log m + γ·c + δ·c·log m

with dollars measured in the mean nominee's receipts, so that the rates carry to a richer cycle.

Tables here have a row per race and side: its ``win_prob``, the nominee's ``receipts, spent,
cash`` (null if nothing is on file), ``pace`` (what the rest of the campaign would raise at the
rate so far) and ``outside`` money.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.numerics.arrays import Floats

_NEIGHBOURS = 15
_TOKEN = 0.05  # of the mean nominee's receipts; below it, differences say nothing


@dataclass(frozen=True)
class LateMoney:
    """How money arrived from one day to the election. The defaults are for want of a precedent.

    Attributes:
        rates: α, β, γ and δ.
        outside_if_close: The part of a toss-up's late money that outside groups spent.
    """

    rates: tuple[float, ...] = (0.0, 1.0, 0.0, 0.0)
    outside_if_close: float = 0.0


def learn_late_money(earlier: pl.DataFrame) -> LateMoney:
    """From an earlier cycle at the same point, with ``final_spent`` and all outside money."""
    known = earlier.drop_nulls(["receipts", "final_spent"])
    if known.height < _NEIGHBOURS:
        return LateMoney()
    unit, close = _unit(earlier), _closeness(known)
    outside = known["outside"].to_numpy()
    final = known["final_spent"].to_numpy() + outside
    weights = (close + 1e-4) ** 0.25  # plans turn on the races that are in play
    target = np.log(np.maximum(final / unit, _TOKEN))
    rates = np.linalg.lstsq(_design(known, unit) * weights[:, None], target * weights)[0]
    late = np.maximum(final - known["receipts"].to_numpy(), outside)
    return LateMoney(tuple(rates.tolist()), float(close @ outside / (close @ late or 1)))


def project(sides: pl.DataFrame, late: LateMoney) -> pl.DataFrame:
    """Add ``expected_receipts, expected_outside`` and their total with spending and cash, ``base``.

    A nominee with nothing on file is ``imputed`` the median of those who are doing as well.
    """
    unit, receipts = _unit(sides), pl.col("receipts")
    total = pl.Series(unit * np.exp(_design(sides, unit) @ late.rates)).fill_nan(None)
    in_hand = (pl.col("spent") + pl.col("cash")).fill_null(receipts).clip(0)
    rest = (total - in_hand).clip(pl.col("outside"))
    outside = (rest * late.outside_if_close * pl.Series(_closeness(sides))).clip(pl.col("outside"))
    sides = sides.with_columns(
        expected_receipts=rest - outside, expected_outside=outside, imputed=receipts.is_null()
    )
    base = sides.select(in_hand + rest).to_series().to_numpy().copy()
    chance, known = sides["win_prob"].to_numpy().clip(1e-9, 1 - 1e-9), ~np.isnan(base)
    odds = np.log(chance / (1 - chance))
    nearest = np.argsort(np.abs(odds[~known, None] - odds[known]), axis=1, kind="stable")
    base[~known] = np.median(base[known][nearest[:, :_NEIGHBOURS]], axis=1)
    return sides.with_columns(base=pl.max_horizontal(pl.Series(base), "outside"))


def _design(sides: pl.DataFrame, unit: float) -> Floats:
    so_far = np.log(np.maximum((sides["receipts"] + sides["pace"]).to_numpy() / unit, _TOKEN))
    close = _closeness(sides)
    return np.column_stack([np.ones(len(close)), so_far, close, close * so_far])


def _closeness(sides: pl.DataFrame) -> Floats:
    return (4 * sides["win_prob"] * (1 - sides["win_prob"])).to_numpy()


def _unit(sides: pl.DataFrame) -> float:
    return max(float((sides["receipts"] + sides["pace"]).drop_nulls().to_numpy().mean()), 1.0)
