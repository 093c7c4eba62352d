"""What others will have spent by election day.

A nominee's own money is projected from what they have filed.
Late money follows closeness: a thinly funded toss-up ends up far nearer to other toss-ups than
its filings suggest. With m the money so far and c = 4p(1 − p), an earlier cycle gives

    log(final money) = α + β·log m + γ·c + δ·c·log m

with dollars measured in the mean nominee's receipts, so that the rates carry to a richer cycle.
Where that cycle's filings have no dates, a nominee adds to their receipts √f of what nominees with
a similar chance spent in all, with f the part of the cycle that is left.

Tables here have a row per ``district`` and side: its ``win_prob``, whether it has the
``incumbent``, the nominee's ``receipts, spent, cash`` (null if nothing is on file) and ``pace``
(what the rest of the campaign would raise at the rate so far).

What parties and outside groups spend is estimated from the nominees' money.
Outside money goes to close races between two strong campaigns, and each side's is met by the
other's. With D and R the nominees' own spending and c = 4p(1 − p), each side gets

    rate · √(D·R) · c^0.75

``python -m benchmarks prices`` derives the rates from the FEC's records and scores the formula.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.offices import HOUSE, SENATE
from hustings.numerics.arrays import Bools, Floats

# Set by judgement, and checked against final spending in the manual's replayed plans.
_FEWEST_NOMINEES = 15  # to fit the four rates from
_SAFE_CLOSENESS = 1e-4  # plans turn on the races in play, but a safe seat still counts a little
_CLOSE_FINISH = 0.03  # of the vote: about a forecast's error on election eve
_LEAST_WEIGHT = 0.02  # so that safe seats, none of which end close, still stand for each other
_TOKEN = 0.05  # of the mean nominee's receipts; below it, differences say nothing

RATES = {HOUSE.key: 1.3, SENATE.key: 1.9}
"""Outside dollars in a toss-up for each of a nominee's own: the mean of 2016 to 2024.

Single cycles ran from 0.9 to 1.8 in the House, and from 1.5 to 2.5 in the Senate.
A cycle's total is what the chamber's two party committees and two leading super PACs reported,
times the ratio of all outside money to theirs in the transactions of 2016.
"""

# Against the record by race, 0.75 and 1 fit alike and 0.5 fits worse. The lower of the two is the
# less likely to make a long shot look cheap.
_CLOSENESS_POWER = 0.75

IN_PLAY = 0.05
"""A race is in play if each side has at least this chance."""

# Set by judgement, not fitted.
_SIMILAR = 1.0  # in log odds: 27% to 73% for a toss-up
_BANDWIDTH = 0.6  # in log odds
_OTHER_ROLE = 1.0  # in log odds: how unlike an incumbent a challenger with the same chance is
_FEWEST = 3  # similar sides, before their median is trusted
_IMPLAUSIBLE = 1 / 20  # of the similar sides' median
_UPPER_QUARTILE = 0.6745  # of the standard normal
_SIDES_AT_ONCE = 100  # so that memory does not grow with the square of the races
_CERTAIN = 0.001  # beyond this, chances no longer tell sides apart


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


def closeness() -> pl.Expr:
    """1 for a toss-up and 0 for a certain seat, from a side's ``win_prob``."""
    return (4 * pl.col("win_prob") * (1 - pl.col("win_prob"))).clip(0)


def outside_money(own: pl.Expr, rate: float) -> pl.Expr:
    """Each side's outside dollars, given its nominee's ``own``. A ``district`` has two rows."""
    return rate * own.product().over("district").sqrt() * closeness() ** _CLOSENESS_POWER


def doubtful(money: Floats, win_prob: Floats) -> Bools:
    """Which sides' ``money`` is missing (NaN or 0), or too small to believe of a race in play."""
    unknown = ~(money > 0)
    odds, found = _log_odds(win_prob), unknown.copy()
    for side in np.flatnonzero(~unknown & in_play(win_prob)):
        similar = money[~unknown & (np.abs(odds - odds[side]) <= _SIMILAR)]
        found[side] = len(similar) >= _FEWEST and money[side] < _IMPLAUSIBLE * np.median(similar)
    return found


def in_play(win_prob: Floats) -> Bools:
    """Whether each race could go either way."""
    return (win_prob >= IN_PLAY) & (win_prob <= 1 - IN_PLAY)


def likely_money(
    win_prob: Floats,
    known_prob: Floats,
    known_money: Floats,
    *,
    incumbent: tuple[Bools, Bools] | None = None,
    weights: Floats | float = 1.0,
    cautious: bool = True,
) -> Floats:
    """For each of ``win_prob``, the money of the known sides that are like it.

    This is a kernel regression of log money on the log odds of a win.

    Args:
        win_prob: The chances of the sides in question.
        known_prob: The chances of the sides whose money is known.
        known_money: Their dollars, all above zero.
        incumbent: Which of the first, and which of the second, are incumbents.
        weights: How much each known side counts.
        cautious: Give the upper quartile and not the median, so that a gap in the record never
            looks like a bargain beside races whose money is known.
    """
    odds, known_odds, logs = _log_odds(win_prob), _log_odds(known_prob), np.log(known_money)
    centre = logs.mean()  # so that the variance below loses no digits
    logs = logs - centre
    likely = np.empty(len(odds))
    for start in range(0, len(odds), _SIDES_AT_ONCE):
        some = slice(start, start + _SIDES_AT_ONCE)
        distance = (odds[some, None] - known_odds) ** 2
        if incumbent is not None:
            distance += _OTHER_ROLE**2 * (incumbent[0][some, None] != incumbent[1])
        distance -= distance.min(axis=1, keepdims=True)
        kernel = weights * np.exp(-0.5 * distance / _BANDWIDTH**2)
        kernel /= kernel.sum(axis=1, keepdims=True)
        mean = kernel @ logs
        spread = np.sqrt(np.maximum(kernel @ logs**2 - mean**2, 0))
        likely[some] = np.exp(centre + mean + (_UPPER_QUARTILE * spread if cautious else 0))
    return likely


def _log_odds(chance: Floats) -> Floats:
    chance = chance.clip(_CERTAIN, 1 - _CERTAIN)
    return np.log(chance / (1 - chance))
