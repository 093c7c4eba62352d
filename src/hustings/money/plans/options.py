"""The options of ``allocate``, and what follows from them alone."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from hustings.core import clock
from hustings.core.offices import HOUSE, Office, offices_named
from hustings.core.parties import party_code
from hustings.errors import InputError, check_choice, check_range
from hustings.files.reading.own import Source
from hustings.files.typed import Day, Dollars, day, dollars
from hustings.forecasting.options import ModelChoice
from hustings.money.objective.contest import GOAL_UNITS, SENATE_WEIGHT
from hustings.money.plans.search.spender import CURVES

# New money is not a campaign: by default it may match what a side has without it, and no more.
_GROWTH = 2.0
_GROWTH_ON_ONE_CURVE = 5.0  # a user who names a curve trusts it further


@dataclass(frozen=True)
class WhichForecast:
    """The forecast that a plan rests on.

    Attributes:
        forecast: A forecast, a saved .forecast, or a table of district and dem_share.
        year: Forecast this election, by default the next; or the year of a table's races.
        as_of: The day of the forecast, of the FEC's records and of the legal limits.
        district_sd: For a table, each race's own error; by default 0.03.
        national_sd: For a table, the error that all races share; by default 0.02.
    """

    heading: ClassVar[str] = "Forecast"

    forecast: Source | None = None
    year: int | None = field(default=None, kw_only=True)
    as_of: Day | None = field(default=None, kw_only=True)
    district_sd: float | None = field(default=None, kw_only=True)
    national_sd: float | None = field(default=None, kw_only=True)


@dataclass(frozen=True, kw_only=True)
class Aim:
    """Who spends how much, and to what end.

    Attributes:
        party: D or R.
        budget: Dollars, such as 5e6, 5m or 5,000,000.
        goal: seats, majority, blend (of those two) or median (the next chamber's median member).
            For congress: seats, blend, or the majority of the house, the senate, both or either.
        seats_needed: How many of a table's races, or of their weights, the party must win; by
            default 218 of 435, or 270 of 538.
        majority_weight: For blend, how many seats a certain majority is worth.
        senate_weight: For congress, how many House seats a Senate seat is worth.
        positions: For median, a table of district, party, score and se; by default from predict.
        sensitivity: Also plan at other budgets, score an equal split over toss-ups, and judge a
            named curve's plan under the others.
    """

    party: str
    budget: Dollars
    goal: str = "seats"
    seats_needed: int | None = None
    majority_weight: float = 20.0
    senate_weight: float = SENATE_WEIGHT
    positions: Source | None = None
    sensitivity: bool = True


@dataclass(frozen=True, kw_only=True)
class OthersMoney:
    """What is already spent, and what more does.

    Attributes:
        spent: What others will spend: district, dem_spent and rep_spent, or as spending gives it.
            By default it is projected from the FEC's records.
        whole_budget: Split a whole budget where it would be added money.
        theta: The rise in vote share from multiplying a toss-up's money by e. An assumption.
        curve: Plan for log, sqrt or linear returns alone. By default added money is planned to do
            well under all three, at theta, half of it and twice it.
        floor: The base of a race with no money in spent, in place of similar races' money; and
            the least projected base, by default $100,000.
        max_growth: The most that a race's base may be multiplied by: 2, or 5 with a curve.
        opponent_budget: Find the equilibrium against an opponent with this much.
        opponent_plan: Find the best response to this table of district and amount.
        compare: Score this table of district and amount beside the plan.
    """

    heading: ClassVar[str] = "Added money"

    spent: Source | None = None
    whole_budget: bool = False
    theta: float = 0.01
    curve: str | None = None
    floor: Dollars | None = None
    max_growth: float | None = None
    opponent_budget: Dollars | None = None
    opponent_plan: Source | None = None
    compare: Source | None = None


@dataclass(frozen=True, kw_only=True)
class LimitOptions:
    """What may be given.

    Attributes:
        donor: individual, pac, party or super-pac: adds to others' money within the legal limits.
        channels: A table of channel, cap and price that overrides those.
        cap: The most for any one race.
        minimum: A race gets nothing or at least this.
        most_races: Fund no more races than this.
        round_to: Give in multiples of this.
        exclude: Races to leave out, such as PA-07,NY-19.
        min_chance: Leave out races that the party has less than this chance of winning.
            By default none, but 0.2 on a person's or a PAC's list.
        limits: A table of district with any of minimum, cap, locked, cost and exclude.
    """

    heading: ClassVar[str] = "Limits"

    donor: str | None = None
    channels: Source | None = None
    cap: Dollars | None = None
    minimum: Dollars = 0
    most_races: int | None = None
    round_to: Dollars = 0
    exclude: str | Sequence[str] = ()
    min_chance: float | None = None
    limits: Source | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class PlanOptions(LimitOptions, OthersMoney, ModelChoice, WhichForecast, Aim):
    """All that ``allocate`` takes. Options that cannot go together are refused at once.

    Attributes:
        office: house, senate, governor, congress for both chambers, or your own chamber's name.
            By default that of the forecast, or the House.
    """

    office: str | None = None  # type: ignore[assignment]

    def __post_init__(self) -> None:
        object.__setattr__(self, "party", party_code(self.party))
        object.__setattr__(self, "goal", self.goal.lower())
        object.__setattr__(self, "donor", self.donor and self.donor.lower())
        check_choice("party", self.party, ("D", "R"))
        check_choice("goal", self.goal, GOAL_UNITS)
        if self.curve is not None:
            check_choice("curve", self.curve, CURVES)
        check_range("theta", self.theta, 1e-6, 0.2)
        check_range("min_chance", self.min_chance or 0, 0, 1)
        check_range("budget", self.budget_dollars, 0)
        check_range("max_growth", self.growth, 1, 1e6)
        if self.forecast is not None and (self.model != ModelChoice.model or self.files()):
            raise InputError(
                "A model and its data apply to a year, and this forecast is already made."
            )
        if self.whole_budget and self.spent is not None:
            raise InputError("A whole budget starts from nothing. Leave out spent or whole_budget.")
        if self.opponent_budget is not None and self.opponent_plan is not None:
            raise InputError("Give the opponent's budget or the opponent's plan, not both.")
        if not self.adds_money:
            self._check_whole_budget()

    def _check_whole_budget(self) -> None:
        if self.compare is not None and self.opponent_plan is None:
            raise InputError("Plans are compared as added money. Give spent or as_of too.")
        if self.curve == "linear":
            raise InputError("A whole budget needs diminishing returns: the log or sqrt curve.")
        if self.opponent_budget is not None and (self.curve == "sqrt" or not self.budget_dollars):
            raise InputError(
                "An equilibrium of whole budgets needs the log curve, and money on both sides."
            )

    @cached_property
    def budget_dollars(self) -> float:
        """The budget as a number."""
        return dollars("budget", self.budget)

    @cached_property
    def floor_dollars(self) -> float | None:
        """The floor as a number, if one was given."""
        return None if self.floor is None else dollars("floor", self.floor, 1)

    @cached_property
    def date(self) -> dt.date | None:
        """``as_of`` as a date."""
        return None if self.as_of is None else day("as_of", self.as_of)

    @property
    def election(self) -> int | None:
        """The year, unless only a given forecast can say it."""
        if self.forecast is None and self.year is None:
            return self.calendar.next_election(self.date or clock.today())
        return self.year

    @property
    def calendar(self) -> Office:
        """The office whose elections are meant; the House, if it is not a public one."""
        return next(iter(offices_named(self.office or "")), HOUSE)

    @cached_property
    def adds_money(self) -> bool:
        """Whether the budget is added to what others spend, and is not a party's whole budget."""
        if self.whole_budget:
            return False
        upcoming = self.forecast is None and (self.election or 0) >= self.calendar.next_election(
            clock.today()
        )
        return self.spent is not None or bool(self.date or self.donor or upcoming)

    @property
    def one_curve(self) -> str | None:
        """The curve to plan for, unless the plan is to do well under all of them."""
        return self.curve if self.adds_money else self.curve or "log"

    @property
    def growth(self) -> float:
        """The most that a race's base may be multiplied by."""
        if self.max_growth is not None:
            return self.max_growth
        return _GROWTH_ON_ONE_CURVE if self.one_curve else _GROWTH
