"""How much of an early plan to commit now, and how much to hold until the autumn.

Money that is held goes where the autumn's forecast sends it. If λ is what the last dollar then
gains, a held dollar is worth E[λ]. A dollar that is committed to a race gains r there, as the
autumn will see it, but never more than λ, since it then only frees another dollar. Early money has
a premium p, which falls to nothing over a race's amount, since only so much can be put to use
early. The part f of that amount is committed, up to where

    (1 + p·(1 − f)) · E[min(r, λ)] = E[λ]

This is the newsvendor's rule. Its means are over simulated autumns, in each of which news has
multiplied every race's returns by the change in its marginal value.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.forecasting.outcomes import Outcomes
from hustings.money.objective.curves import Curve
from hustings.money.plans.result import Plan
from hustings.money.plans.search.optimise import Menu
from hustings.money.plans.search.spender import Spender
from hustings.numerics.arrays import Bools, Floats, Ints
from hustings.wording import option

EARLY_PREMIUM = 0.25
"""How much more a race's first dollar does if it is committed early. It is set by judgement."""

EARLY_DAYS = 35
"""A plan is early if the autumn is further off than this: until late in August."""

_MOODS, _OWN_LEVELS = 24, 24  # of the national news, and of a race's own
_AUTUMNS = _MOODS * _OWN_LEVELS
_MOST_RACES = 250  # by their first dollar's return; the autumn would hardly fund others
_HALVINGS = 20
_CLEARLY = 0.999  # a smaller gain from waiting is within the error of the sums
_FINEST = 0.002  # of the budget: the scale of the smallest steps in a race's returns
_TINY = 1e-30  # of the best return, so that each has a logarithm


def early_amounts(
    planned: Floats,
    worth: Curve,
    spender: Spender,
    outcomes: Outcomes,
    stakes: Floats,
    *,
    order: Ints,
    resolved: float,
    premium: float,
) -> Floats:
    """(races,): how much of the ``planned`` amounts to commit now.

    Args:
        worth: Each race's value today, as a function of its amount.
        stakes: (nodes, races): what a win is worth.
        order: The races by name. News is drawn in that order, so that rows' order has no effect.
        resolved: The part of each race's variance that will be settled by the autumn.
    """
    amounts, returns = _returns(worth, spender)
    promising = returns[0] >= np.sort(returns[0])[-_MOST_RACES:][0]
    races = np.flatnonzero(((planned > 0) | promising) & (amounts[-1] > 0) & (outcomes.sd > 0))
    early = np.zeros(len(order))
    if not len(races):
        return early
    news = _own_news(len(order))[:, np.argsort(order)[races]]
    change = _autumn_values(outcomes.of_races(races), stakes[:, races], news, resolved)

    sums, gains = amounts.T[races], returns.T[races]

    def fits_budget(log_return: Floats) -> Bools:
        """(autumns,): whether the budget covers every dollar that then returns so much."""
        each = zip(log_return - change.T, gains, sums, strict=True)
        wanted = [np.interp(-least, -gain, dollars, left=0) for least, gain, dollars in each]
        fits: Bools = np.sum(wanted, axis=0) <= spender.budget
        return fits

    last_dollar = np.exp(
        _least_where(fits_budget, np.full(_AUTUMNS, np.log(_TINY)), -np.log(_TINY))
    )

    def is_better_held(part: Floats) -> Bools:
        """(races,): for the dollar that comes after this ``part`` of each amount."""
        today = list(map(np.interp, part * planned[races], sums, gains))
        gain = np.minimum(np.exp(today + change), last_dollar[:, None]).mean(axis=0)
        held: Bools = (1 + premium * (1 - part)) * gain < last_dollar.mean() * _CLEARLY
        return held

    early[races] = _least_where(is_better_held, np.zeros(len(races)), 1).round(2) * planned[races]
    return early


def _returns(worth: Curve, spender: Spender) -> tuple[Floats, Floats]:
    """Each (steps, races): amounts, and the log of what a dollar gains on the way to each.

    The best return is one. Returns never rise, since a later dollar needs the earlier ones.
    """
    amounts = Menu(spender).coarse(_FINEST * spender.budget)
    steps = np.diff(amounts, axis=0, prepend=0)
    gains = np.diff(worth(amounts), axis=0, prepend=0)
    returns = np.where(steps > 0, gains / np.maximum(steps, _TINY), np.nan)
    returns = np.fmin.accumulate(returns)
    returns = np.where(np.isnan(returns), np.fmax.reduce(returns, initial=0), returns)
    return amounts, np.log(np.maximum(returns / (returns.max() or 1), _TINY))


def _own_news(races: int) -> Floats:
    """(autumns, races): standard normals. Beside each national mood, a race takes every level."""
    levels = np.tile(_normal_scores(_OWN_LEVELS)[:, None], (_MOODS, 1, races))
    return np.random.default_rng(0).permuted(levels, axis=1).reshape(_AUTUMNS, races)


def _normal_scores(count: int) -> Floats:
    """Equally likely values of a standard normal."""
    from scipy.special import ndtri

    scores: Floats = ndtri((np.arange(count) + 0.5) / count)
    scores /= scores.std()
    return scores


def _autumn_values(outcomes: Outcomes, stakes: Floats, news: Floats, resolved: float) -> Floats:
    """(autumns, races): the log of each race's marginal value, as a multiple of its mean.

    News of the national swing reweights the nodes, and a race's own ``news`` moves its share. Its
    value is then its stake times the density of a tie, taking what is still unknown as normal.
    """
    weights, swings, left = outcomes.weights, outcomes.swings, 1 - resolved
    national = swings.mean(axis=1) - weights @ swings.mean(axis=1)
    national /= np.sqrt(weights @ national**2) or 1
    seen = np.sqrt(resolved) * np.repeat(_normal_scores(_MOODS), _OWN_LEVELS)[:, None]
    log_ratio = national**2 / 2 - (national - seen) ** 2 / (2 * left)
    likelihood = np.exp(log_ratio - log_ratio.max(axis=1, keepdims=True))
    likelihood /= (likelihood @ weights)[:, None]

    stakes = np.maximum(stakes / (stakes.max() or 1), _TINY * weights[:, None])
    stake = likelihood @ stakes
    swing = likelihood @ (stakes * swings) / stake
    shared_variance = np.maximum(likelihood @ (stakes * swings**2) / stake - swing**2, 0)
    own_variance = outcomes.total_sd**2 - weights @ (swings - weights @ swings) ** 2
    lead = outcomes.mean - 0.5 + swing + np.sqrt(resolved * own_variance) * news
    variance = shared_variance + left * own_variance
    values = np.log(stake) - lead**2 / (2 * variance) - np.log(variance) / 2
    values -= values.max(axis=0)
    relative: Floats = values - np.log(np.exp(values).mean(axis=0))
    return relative


def _least_where(holds: Callable[[Floats], Bools], low: Floats, high: Floats | float) -> Floats:
    """The least values from ``low`` to ``high`` at which something ``holds``, by bisection."""
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        found = holds(middle)
        low, high = np.where(found, low, middle), np.where(found, middle, high)
    return np.asarray(high)


def with_commitments(plan: Plan, districts: pl.Series, now: Floats, note: Note) -> Plan:
    """With each amount split into ``commit_now`` and ``held``. ``now`` follows ``districts``."""
    committed = pl.DataFrame({"district": districts, "commit_now": now})
    table = plan.table.join(committed, on="district", maintain_order="left")
    table = table.with_columns(held=pl.col("amount") - pl.col("commit_now"))
    return replace(
        plan,
        table=table,
        commit_now=float(table["commit_now"].sum()),
        reserve=float(table["held"].sum()),
        notes=(note, *plan.notes),
    )


def early_money_note(premium: float) -> Note:
    """What the split assumes."""
    return Note(
        "early-money",
        ASSUMPTION,
        "Money that is committed now cannot be taken back, but buys staff, recruits and early "
        "advertising. A race's first such dollar is assumed to do {premium:.0%} more, and its last "
        "no more; that is not measured, and the gains leave it out. Held money can follow the "
        "news, so plan again before placing it.",
        f"{option('early_premium')} sets the premium.",
        premium=premium,
    )
