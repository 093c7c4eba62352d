"""How far a forecast will move before the final autumn, and which races will then be in play.

Part of a forecast's error is news that arrives in time to act on: retirements, nominees, polls and
the national mood. With d days until the autumn, the forecast of that day differs from today's by
the part d / (d + D) of today's variance, and the rest is still unknown then. That is what follows
if news comes at a steady rate. ``python -m benchmarks targets`` measures D.
"""

import datetime as dt

import numpy as np

from hustings.core.calendar import election_day
from hustings.forecasting.outcomes import Outcomes
from hustings.money.objective.marginal import chance_between
from hustings.money.projection import IN_PLAY
from hustings.numerics.arrays import Floats

AUTUMN_DAYS = 35
"""The final autumn is judged five weeks before the vote, when money can still be placed."""

HALF_RESOLVED_DAYS = 630
"""D: so many days of news settle half of a race's variance."""


def autumn_day(year: int) -> dt.date:
    """About 1 October."""
    return election_day(year) - dt.timedelta(days=AUTUMN_DAYS)


def days_to_autumn(year: int | None, day: dt.date | None) -> int | None:
    """From ``day``, if it and the election are known. It is negative once the autumn has come."""
    return None if year is None or day is None else (autumn_day(year) - day).days


def resolved_share(days: int) -> float:
    """The part of a race's variance that so many ``days`` of news settle."""
    return days / (days + HALF_RESOLVED_DAYS)


def in_play_probability(outcomes: Outcomes, resolved: float) -> Floats:
    """(races,): the chance that the autumn's forecast gives each side ``IN_PLAY`` or more.

    It does if its mean is within so many of its own standard deviations of one half. That mean is
    today's, plus √``resolved`` times an error with the shape of today's.
    """
    from scipy.special import ndtri

    width = -ndtri(IN_PLAY) * outcomes.total_sd * np.sqrt(1 - resolved)
    today = outcomes.expected
    low, high = (today + (edge - today) / np.sqrt(resolved) for edge in (0.5 - width, 0.5 + width))
    return chance_between(outcomes, low, high)
