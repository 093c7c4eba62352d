"""Nominees' election-day spending, projected from what they have filed.

Late money follows closeness: a thinly funded toss-up ends up far nearer to other toss-ups than
its filings suggest. With m the money so far and c = 4p(1 − p), an earlier cycle gives

    log(final money) = α + β·log m + γ·c + δ·c·log m

with dollars measured in the mean nominee's receipts, so that the rates carry to a richer cycle.
Where that cycle's filings have no dates, a nominee adds to their receipts √f of what nominees with
a similar chance spent in all, with f the part of the cycle that is left.

Tables here have a row per ``district`` and side: its ``win_prob``, whether it has the
``incumbent``, the nominee's ``receipts, spent, cash`` (null if nothing is on file) and ``pace``
(what the rest of the campaign would raise at the rate so far).
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.money.projection.comparables import doubtful, in_play, likely_money
from hustings.money.projection.outside import closeness, outside_money
from hustings.numerics.arrays import Floats

# Set by judgement, and checked against final spending in the manual's replayed plans.
_FEWEST_NOMINEES = 15  # to fit the four rates from
_SAFE_CLOSENESS = 1e-4  # plans turn on the races in play, but a safe seat still counts a little
_CLOSE_FINISH = 0.03  # of the vote: about a forecast's error on election eve
_LEAST_WEIGHT = 0.02  # so that safe seats, none of which end close, still stand for each other
_TOKEN = 0.05  # of the mean nominee's receipts; below it, differences say nothing


@dataclass(frozen=True, eq=False)
class LateMoney:
    """How money arrived from one day to the election. Each part needs a precedent.

    Attributes:
        rates: α, β, γ and δ, if enough nominees had filed by then.
        finals: ``win_prob, incumbent, money, weight``: what each nominee went on to spend. New
            money matters only if a race ends close, so those that did weigh most.
    """

    rates: tuple[float, ...] | None = None
    finals: pl.DataFrame | None = None


def learn_late_money(earlier: pl.DataFrame) -> LateMoney:
    """From an earlier cycle at the same point.

    It also has ``final_spent``, and the ``dem_share`` that the race ended with.
    """
    believed = earlier.filter(~_doubtful(earlier, "final_spent"))
    miss = (pl.col("dem_share").fill_null(1.0) - 0.5) / _CLOSE_FINISH
    weight = (-0.5 * miss**2).exp() + _LEAST_WEIGHT
    finals = believed.select("win_prob", "incumbent", money="final_spent", weight=weight)
    known = believed.drop_nulls("receipts")
    if known.height < _FEWEST_NOMINEES:
        return LateMoney(finals=finals)
    unit, close = _unit(earlier), _closeness(known)
    weights = (close + _SAFE_CLOSENESS) ** 0.25  # squared errors count as √c
    target = np.log(np.maximum(known["final_spent"].to_numpy() / unit, _TOKEN))
    rates = np.linalg.lstsq(_design(known, unit) * weights[:, None], target * weights)[0]
    return LateMoney(tuple(rates.tolist()), finals)


def project(
    sides: pl.DataFrame, late: LateMoney, everyone: pl.DataFrame, outside_rate: float
) -> pl.DataFrame:
    """Add ``expected_receipts, expected_outside`` and their total with spending and cash, ``base``.

    ``everyone`` has the ``receipts`` and ``pace`` of all who filed, in ``sides`` or not. A nominee
    with nothing believable on file is ``imputed`` the money of those who are doing as well.
    """
    total = _final_money(sides, late, _unit(everyone)).fill_nan(None)
    in_hand = (pl.col("spent") + pl.col("cash")).fill_null(pl.col("receipts")).clip(0)
    gaps = _doubtful(sides, "receipts")
    to_come = pl.when(~gaps).then((total - in_hand).clip(0))
    sides = sides.with_columns(expected_receipts=to_come, imputed=gaps, own=in_hand + to_come)
    own = pl.col("own")
    return (
        sides.with_columns(own.fill_null(pl.Series(_like_others(sides, late.finals))))
        .with_columns(expected_outside=outside_money(own, outside_rate))
        .with_columns(base=own + pl.col("expected_outside"))
        .drop("own")
    )


def _final_money(sides: pl.DataFrame, late: LateMoney, unit: float) -> pl.Series:
    """What each nominee who has filed will have raised by election day."""
    if late.rates is not None:
        return pl.Series(unit * np.exp(_design(sides, unit) @ late.rates))
    steady = sides["receipts"] + sides["pace"]
    if late.finals is None or late.finals.is_empty():
        return steady
    # Money comes faster as the election nears: at a steady pace, a race in play would get under
    # half of its final money from a year out. The root fitted better than f itself.
    left = sides["pace"] / steady
    return sides["receipts"] + left.sqrt() * pl.Series(_like(sides, late.finals, cautious=False))


def _like_others(sides: pl.DataFrame, finals: pl.DataFrame | None) -> Floats:
    """Each nominee's likely money: from this cycle once most of those in play have filed."""
    known = sides.filter(pl.col("own") > 0).with_columns(money="own", weight=1.0)
    filed = ~sides["imputed"].to_numpy()[in_play(sides["win_prob"].to_numpy())]
    others = known
    if finals is not None and (known.is_empty() or 2 * filed.sum() <= len(filed)):
        others = finals
    if others.is_empty():
        return np.zeros(sides.height)
    likely, as_toss_ups = (
        _like(asked, others, cautious=not known.is_empty())
        for asked in (sides, sides.with_columns(win_prob=0.5))
    )
    # One cycle has too few long shots that ended close to speak for them. From 2014 to 2024, those
    # in the House typically spent about √c of a toss-up's money, or more.
    return np.maximum(likely, as_toss_ups * np.sqrt(_closeness(sides)))


def _like(sides: pl.DataFrame, others: pl.DataFrame, *, cautious: bool) -> Floats:
    return likely_money(
        sides["win_prob"].to_numpy(),
        others["win_prob"].to_numpy(),
        others["money"].to_numpy(),
        incumbent=(sides["incumbent"].to_numpy(), others["incumbent"].to_numpy()),
        weights=others["weight"].to_numpy(),
        cautious=cautious,
    )


def _doubtful(sides: pl.DataFrame, column: str) -> pl.Series:
    return pl.Series(doubtful(sides[column].to_numpy(), sides["win_prob"].to_numpy()))


def _design(sides: pl.DataFrame, unit: float) -> Floats:
    so_far = np.log(np.maximum((sides["receipts"] + sides["pace"]).to_numpy() / unit, _TOKEN))
    close = _closeness(sides)
    return np.column_stack([np.ones(len(close)), so_far, close, close * so_far])


def _closeness(sides: pl.DataFrame) -> Floats:
    return sides.select(closeness()).to_series().to_numpy()


def _unit(sides: pl.DataFrame) -> float:
    mean: float | None = sides.select((pl.col("receipts") + pl.col("pace")).mean()).item()
    return max(mean or 0.0, 1.0)
