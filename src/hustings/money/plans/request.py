"""What a plan is asked for: the effect of money, the opponent and the limits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from hustings.core.tables.limits import Limits
from hustings.errors import check_choice, check_range
from hustings.money.objective.contest import Contest
from hustings.money.plans.reserve import (
    EARLY_PREMIUM,
)
from hustings.money.plans.search.spender import CURVES, Spender
from hustings.numerics.arrays import Floats


@dataclass(frozen=True, kw_only=True)
class Response:
    """How money is taken to move the vote.

    Attributes:
        theta: The rise in share from multiplying a toss-up's money by e.
        curve: The one curve to plan for. Without it, added money hedges over all of them.
        max_growth: The factor within which the curve is trusted, if not the usual one.
        early_premium: How much more a race's first dollar does if it is committed early.
    """

    theta: float = 0.01
    curve: str | None = None
    max_growth: float | None = None
    early_premium: float = EARLY_PREMIUM

    def __post_init__(self) -> None:
        check_range("theta", self.theta, 1e-6, 0.2)
        check_range("early_premium", self.early_premium, 0, 10)
        if self.curve is not None:
            check_choice("curve", self.curve, CURVES)
        if self.max_growth is not None:
            check_range("max_growth", self.max_growth, 1, 1e6)


@dataclass(frozen=True, kw_only=True, eq=False)
class Opponent:
    """The other party's new money. Without ``amounts`` (races,), it plays its equilibrium plan."""

    budget: float
    limits: Limits
    amounts: Floats | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Request:
    """All that a plan depends on.

    Attributes:
        races: As :func:`party_races` gives them.
        curve: The one curve to plan for. Without it, the plan hedges over ``shapes``.
        shapes: The curves that a plan for added money is judged under.
        opponent: The other side, if it is to be modelled.
        opponent_plan: Its amounts; without them it plays its equilibrium plan.
        compare: Other plans to score, by name.
        growth: The factor within which the response curve is trusted.
    """

    races: pl.DataFrame
    contest: Contest
    spender: Spender
    curve: str | None
    shapes: Sequence[str] = tuple(CURVES)
    opponent: Spender | None
    opponent_plan: Floats | None
    compare: Mapping[str, Floats]
    growth: float
    sensitivity: bool
    limits_at: Callable[[float], Limits]
    days_to_autumn: int
    early_premium: float
