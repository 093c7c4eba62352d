"""One party's view of a forecast: its shares, its goal, and the figures that describe a plan."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np
import polars as pl

from hustings.core.offices import HOUSE, OFFICES, SENATE
from hustings.errors import InputError, check_choice, check_range
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.results.forecast import Forecast
from hustings.money.objective.goals import Goal, Majority, MedianGoal, SeatGoal
from hustings.money.objective.marginal import equation_14, is_plain, tie_probability
from hustings.money.objective.prospects import Prospects
from hustings.numerics.arrays import Floats
from hustings.wording import either, option

BOTH, EITHER = "both", "either"

_UNITS = {"seats": "seats", "blend": "seats' worth", "median": "median position"}
"""What each goal is measured in. Every other goal is a chance of control."""

SENATE_WEIGHT = HOUSE.seats / SENATE.seats
"""The House seats that make up as much of their chamber as one Senate seat does of its own."""


@dataclass(frozen=True, eq=False)
class Aim:
    """Who spends, and to what end.

    Attributes:
        party: ``D`` or ``R``.
        goal: ``seats``, ``blend``, ``median``, ``majority``, ``both``, ``either`` or an office.
        seats_needed: The party's majority in a lone chamber, in place of the forecast's.
        majority_weight: For ``blend``, the seats that a certain majority is worth.
        senate_weight: The House seats that a Senate seat is worth.
        positions: For ``median``, each party's candidates' (2, races) scores and errors.
    """

    party: str
    goal: str = "seats"
    _: KW_ONLY
    seats_needed: int | None = None
    majority_weight: float = 0.0
    senate_weight: float = SENATE_WEIGHT
    positions: dict[str, Floats] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "goal", self.goal.lower())
        check_choice("party", self.party, ("D", "R"))
        check_range("majority_weight", self.majority_weight, 0)
        check_range("senate_weight", self.senate_weight, 0)


@dataclass(frozen=True, eq=False)
class Contest:
    """A party, its prospects and its goal.

    Attributes:
        per_win: (races,): the seats that each win counts as.
        majority: The control that the goal seeks, or else that of every chamber that has one, if
            it is defined.
    """

    party: str
    prospects: Prospects
    goal_name: str
    goal: Goal
    per_win: Floats
    majority: Majority | None

    @classmethod
    def of(cls, forecast: Forecast, aim: Aim) -> "Contest":
        """With the party in the Democrats' place."""
        party, name = aim.party, aim.goal
        outcomes = forecast.outcomes if party == "D" else forecast.outcomes.mirrored()
        chambers = _own_chambers(forecast, party, aim.seats_needed)
        if len(chambers) > 1 and name == "majority":
            name = BOTH
        prospects, majority = Prospects(outcomes, chambers), _majority(chambers, name)
        per_win = _seats_per_win(chambers, aim.senate_weight)
        goal: Goal
        if name == "median":
            check_median(forecast)
            assert aim.positions is not None
            away = np.array([[1 if party == "D" else -1], [1]])  # scores rise away from the party
            own, other = (aim.positions[side] * away for side in ("DR" if party == "D" else "RD"))
            goal = MedianGoal(outcomes, own, other, chambers[0].needed or 0)
        elif is_control(name):
            goal = SeatGoal(prospects, np.zeros_like(per_win), majority, 1.0)
        else:
            per_majority = aim.majority_weight if name == "blend" else 0
            goal = SeatGoal(prospects, per_win, majority, per_majority)
        return cls(party, prospects, name, goal, per_win, majority)

    @property
    def unit(self) -> str:
        """What the goal is measured in."""
        first, *others = self.prospects.chambers
        if is_control(self.goal_name):
            return f"chance of {self._control_words()}"
        if others:
            return f"{first.name} {first.unit}' worth"
        return _UNITS[self.goal_name].replace("seats", first.unit)

    def _control_words(self) -> str:
        """Such as ``a majority``, ``a Senate majority`` or ``both majorities``."""
        chambers = self.prospects.chambers
        sought = chambers if self.majority is None else self.majority.chambers
        if self.goal_name == "majority":
            return "a majority"
        if len(sought) == 1:
            article = "an" if sought[0].name.startswith(tuple("AEIOU")) else "a"
            return f"{article} {sought[0].name} majority"
        if self.goal_name == EITHER:
            return "at least one majority"
        return "both majorities" if len(sought) == 2 else f"all {len(sought)} majorities"

    @property
    def majority_words(self) -> str:
        """What the chance of the ``majority`` is the chance of."""
        first, *others = self.prospects.chambers
        if others:
            return self._control_words()
        if first.size == first.seats_up and first.tie_break is None:
            return f"{first.needed} {first.unit} or more"
        ties = " and who would break a tie" if first.tie_break else ""
        return f"a majority, counting seats that are not up{ties}"

    def standing(self, shift: Floats) -> dict[str, float | None]:
        """The expected ``seats``, the chance of the ``majority`` and the goal's ``value``."""
        standing = self.prospects.at(shift)
        return {
            "seats": sum(standing.seats(chamber) for chamber in self.prospects.chambers),
            "majority": None if self.majority is None else self.majority.chance(standing),
            "value": self.goal.value(shift),
        }

    def race_columns(self) -> list[pl.Series]:
        """Why each race matters, before any new money."""
        standing, (first, *others) = self.prospects.at(), self.prospects.chambers
        weights, density = standing.weights, standing.chances.tie_density
        columns = {
            "win_prob": standing.win_probability,
            "tie_prob": tie_probability(self.prospects.outcomes),
            "q_seats": weights @ density * self.per_win,
        }
        if self.majority is not None:
            decisive = self.majority.decisive(standing)
            columns["q_majority"] = weights @ (density * decisive)
            columns["decisive_prob"] = weights @ decisive
            if not others and is_plain(first):
                terms = equation_14(standing, first.needed or 0)
                columns["mean_effect"], columns["variance_effect"] = terms
        return [pl.Series(name, column) for name, column in columns.items()]


def is_control(goal: str) -> bool:
    """Whether a goal is a chance of control, and not a number of seats or a position."""
    return goal not in _UNITS


def has_majority(chamber: Chamber) -> bool:
    """Whether a chamber counts toward the goals ``both`` and ``either``."""
    office = OFFICES.get(chamber.office)
    return chamber.needed is not None if office is None else office.has_majority


def check_median(forecast: Forecast) -> None:
    """Refuse the median goal where the forecast's races are not all of one chamber's members."""
    first, *others = forecast.chambers
    if others or first.size != first.races:
        raise InputError(
            "The median goal needs one chamber whose every seat is a race in the forecast, such "
            "as the House. Aim at seats or a majority."
        )


def _own_chambers(forecast: Forecast, party: str, seats_needed: int | None) -> list[Chamber]:
    """The chambers, with the party in the Democrats' place."""
    chambers = [chamber if party == "D" else chamber.mirrored() for chamber in forecast.chambers]
    if seats_needed is None:
        return chambers
    if len(chambers) > 1:
        raise InputError(
            f"Each of these chambers has its own majority. Leave out {option('seats_needed')}."
        )
    return [chambers[0].needing(seats_needed)]


def _seats_per_win(chambers: Sequence[Chamber], senate_weight: float) -> Floats:
    """(races,), in the first chamber's seats. Equal shares of any two chambers count alike."""
    if len(chambers) == 1:
        return chambers[0].worth.astype(float)
    in_house_seats = {SENATE.key: senate_weight}
    first = _in_house_seats(chambers[0])
    return np.concatenate(
        [
            chamber.worth * (in_house_seats.get(chamber.office, _in_house_seats(chamber)) / first)
            for chamber in chambers
        ]
    )


def _in_house_seats(chamber: Chamber) -> float:
    """The House seats that make up as much of their chamber as one of this chamber's does."""
    office = OFFICES.get(chamber.office)
    return HOUSE.seats / (chamber.size if office is None else office.seats)


def _majority(chambers: Sequence[Chamber], goal: str) -> Majority | None:
    """The control that ``goal`` seeks or reports on. Only ``seats`` can do without one."""
    named = {chamber.office.lower(): chamber for chamber in chambers if chamber.office}
    several = len(chambers) > 1
    if not several and goal in (BOTH, EITHER, *(OFFICES.keys() - named.keys())):
        raise InputError(
            f"The goal {goal} needs a forecast of several chambers, such as "
            f"{option('office', 'congress')}. For this forecast's one chamber, the goal is "
            "majority."
        )
    check_choice("goal", goal, [*_UNITS, "majority", BOTH, EITHER, *named])
    if goal in named:
        sought = [named[goal]]
    else:
        sought = [chamber for chamber in chambers if not several or has_majority(chamber)]
    if sought and all(chamber.needed is not None for chamber in sought):
        return Majority(tuple(sought), any_one=goal == EITHER)
    if goal == "seats":
        return None
    if not several:
        counted = "votes" if chambers[0].weights else "races"
        raise InputError(
            f"The {goal} goal needs {option('seats_needed')}: how many of these "
            f"{chambers[0].seats_up} {counted} the party must win, after counting the seats that "
            "are not in the forecast."
        )
    if not any(map(has_majority, sought)):
        raise InputError(f"The goal {goal} names no chamber that has a majority. Aim at seats.")
    saved = either(terminal="--out NAME.forecast", python='`.save("NAME.forecast")`')
    raise InputError(
        "A table does not say what makes each chamber's majority. Aim at seats, or give a "
        f"forecast that was saved with {saved}."
    )
