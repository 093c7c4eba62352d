"""Carrying forward the forecast of an election whose results are not known.

Where nobody knows who won a seat, its incumbent is a Democrat with the forecast's chance p. The
predictor takes the expected value 2p − 1, the member's record comes from the forecast share, and
the doubt about both widens the race's own error.
"""

import numpy as np
import polars as pl

from hustings.numerics.arrays import Floats


def with_carried(races: pl.DataFrame, year: int, earlier: pl.DataFrame | None) -> pl.DataFrame:
    """Add ``expected_share`` to the election before ``year``, and the holders' chances to ``year``.

    Args:
        earlier: That election's forecast, ``district, dem_share, dem_win_prob, sd``; or ``None``
            if every seat's holder is known.
    """
    races = races.with_columns(pl.col("incumbent").cast(pl.Float64))
    if earlier is None:
        return races.with_columns(expected_share="dem_share", holder_prob=0.0, last_share_sd=0.0)
    forecast = earlier.select("district", share="dem_share", chance="dem_win_prob", sd="sd")
    opposed = (pl.col("year") == races["previous_year"][-1]) & pl.col("certain").is_null()
    unknown = (pl.col("year") == year) & pl.col("holder_unknown") & pl.col("chance").is_not_null()
    return (
        races.join(forecast, on="district", how="left", maintain_order="left")
        .with_columns(
            expected_share=pl.coalesce("dem_share", pl.when(opposed).then("share")),
            incumbent=pl.when(unknown).then(2 * pl.col("chance") - 1).otherwise("incumbent"),
            last_district=pl.when(unknown).then("district").otherwise("last_district"),
            holder_prob=pl.when(unknown).then("chance").otherwise(0.0),
            last_share_sd=pl.when(unknown).then("sd").otherwise(0.0),
        )
        .drop("share", "chance", "sd")
    )


def carried_variance(races: pl.DataFrame, per_incumbent: float, per_record: float) -> Floats:
    """(races,): the variance of ``per_incumbent·sign(s − ½) + per_record·s`` for the last share s.

    For a normal s, the sign has variance 4p(1 − p) and covariance 2·sd·φ(Φ⁻¹(p)) with s.
    """
    from scipy.special import ndtri

    chance, sd = races["holder_prob"].to_numpy(), races["last_share_sd"].to_numpy()
    density = np.exp(-0.5 * ndtri(chance) ** 2) / np.sqrt(2 * np.pi)
    variance: Floats = (
        per_incumbent**2 * 4 * chance * (1 - chance)
        + (per_record * sd) ** 2
        + 2 * per_incumbent * per_record * 2 * sd * density
    )
    return variance
