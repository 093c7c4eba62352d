"""Election-day spending, projected from what has been filed.

Tables here have a row per race and side: ``dem_share`` (forecast or result), the nominee's
``receipts, spent, cash`` (null if nothing is on file), ``pace`` (what the rest of the campaign
would raise at the rate so far) and ``outside`` money.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.numerics.arrays import Floats

_CLOSE = 0.05  # late money falls off with the margin like a normal curve of this width
_NEIGHBOURS = 15


@dataclass(frozen=True)
class LateMoney:
    """How money arrived from one day to the election. The defaults are for want of a precedent.

    Attributes:
        per_pace: Later receipts, per dollar of ``pace``.
        if_close: Further receipts in a tied race, per dollar of ``pace``.
        outside_if_close: Outside money in a tied race, per dollar of receipts and ``pace``.
    """

    per_pace: float = 1.0
    if_close: float = 0.0
    outside_if_close: float = 0.0


def learn_late_money(earlier: pl.DataFrame) -> LateMoney:
    """From an earlier cycle at the same point, with ``final_receipts`` and all outside money."""
    known = earlier.drop_nulls(["receipts", "final_receipts", "dem_share"])
    if known.height < _NEIGHBOURS:
        return LateMoney()
    close, pace = _closeness(known), known["pace"].to_numpy()
    size = known["receipts"].to_numpy().clip(0) + pace
    later = (known["final_receipts"] - known["receipts"]).clip(0).to_numpy()
    design = np.column_stack([pace, pace * close])
    weights = 1 / np.sqrt(size + size.mean())  # larger sums vary more
    per_pace, if_close = np.linalg.lstsq(design * weights[:, None], later * weights)[0].clip(0)
    outside = known["outside"].to_numpy().sum() / (size @ close)
    return LateMoney(float(per_pace), float(if_close), float(outside))


def project(sides: pl.DataFrame, late: LateMoney) -> pl.DataFrame:
    """Add ``expected_receipts, expected_outside`` and their total with spending and cash, ``base``.

    A nominee with nothing on file is ``imputed`` the median of those who are doing as well.
    """
    close, pace, receipts = pl.Series(_closeness(sides)), pl.col("pace"), pl.col("receipts")
    sides = sides.with_columns(
        expected_receipts=pace * (late.per_pace + late.if_close * close),
        expected_outside=((receipts + pace) * close * late.outside_if_close).clip(
            pl.col("outside")
        ),
        imputed=receipts.is_null(),
    )
    in_hand = (pl.col("spent") + pl.col("cash")).fill_null(receipts).clip(0)
    total = in_hand + pl.col("expected_receipts") + pl.col("expected_outside")
    base = sides.select(total).to_series().to_numpy().copy()
    share = sides["dem_share"].to_numpy()
    share, known = np.where(sides["side"].to_numpy() == "D", share, 1 - share), ~np.isnan(base)
    distance = np.abs(share[~known, None] - share[known])
    nearest = np.argsort(distance, axis=1, kind="stable")[:, :_NEIGHBOURS]
    base[~known] = np.median(base[known][nearest], axis=1)
    return sides.with_columns(base=pl.max_horizontal(pl.Series(base), "outside"))


def _closeness(sides: pl.DataFrame) -> Floats:
    return np.exp(-0.5 * ((sides["dem_share"].to_numpy() - 0.5) / _CLOSE) ** 2)  # type: ignore[no-any-return]
