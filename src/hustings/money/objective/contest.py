"""One party's view of a forecast: its shares, its goal, and the figures that describe a plan."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np
import polars as pl

from hustings.core.offices import HOUSE, OFFICES, SENATE
from hustings.errors import InputError, check_choice, check_range, some
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.results.forecast import Forecast
from hustings.money.objective.goals import Goal, MedianGoal, SeatGoal
from hustings.money.objective.majorities import Majorities
from hustings.money.objective.marginal import equation_14, is_plain, tie_probability
from hustings.money.objective.prospects import Prospects
from hustings.numerics.arrays import Floats
from hustings.wording import either, option

BOTH, EITHER, MAJORITIES = "both", "either", "majorities"
TRIFECTA, DENY_TRIFECTA = "trifecta", "deny-trifecta"
_JOINT = (BOTH, EITHER, MAJORITIES, TRIFECTA, DENY_TRIFECTA)
_IN_A_TRIFECTA = 3

_UNITS = {
    "seats": "seats",
    "blend": "seats' worth",
    "median": "median position",
    MAJORITIES: "majorities",
}
"""What each goal is measured in. Every other goal is a chance of control."""

_AIMS = {
    "seats": "the most seats",
    "blend": "seats and a majority",
    "median": "the median member",
    MAJORITIES: "the most majorities",
}

SENATE_WEIGHT = HOUSE.seats / SENATE.seats
"""The House seats that make up as much of their chamber as one Senate seat does of its own."""


@dataclass(frozen=True, eq=False)
class Aim:
    """Who spends, and to what end.

    Attributes:
        party: ``D`` or ``R``.
        goal: As ``allocate`` takes it; by default the :func:`usual_goal`.
        seats_needed: The party's majority in a lone chamber, in place of the forecast's.
        majority_weight: For ``blend``, the seats that a certain majority is worth.
        senate_weight: The House seats that a Senate seat is worth.
        weights: For ``majorities``, what each office's counts for; by default one.
        positions: For ``median``, each party's candidates' (2, races) scores and errors.
    """

    party: str
    goal: str | None = None
    _: KW_ONLY
    seats_needed: int | None = None
    majority_weight: float = 0.0
    senate_weight: float = SENATE_WEIGHT
    weights: Mapping[str, float] | None = None
    positions: dict[str, Floats] | None = None

    def __post_init__(self) -> None:
        goal = self.goal and self.goal.strip().lower()
        if goal and goal.replace("_", " ").replace("-", " ") in ("deny", "deny trifecta"):
            goal = DENY_TRIFECTA
        if self.weights is not None and (goal := goal or MAJORITIES) != MAJORITIES:
            raise InputError(
                f"{option('weights')} says what each majority counts for, so it goes with the goal "
                f"{MAJORITIES}, not {goal}."
            )
        object.__setattr__(self, "goal", goal)
        check_choice("party", self.party, ("D", "R"))
        check_range("majority_weight", self.majority_weight, 0)
        check_range("senate_weight", self.senate_weight, 0)


@dataclass(frozen=True, eq=False)
class Contest:
    """A party, its prospects and its goal.

    Attributes:
        per_win: (races,): the seats that each win counts as.
        sought: The control that the goal seeks, or else that of every chamber that has one, if
            it is defined.
        majority: The control whose chance is reported: the same, unless that counts majorities.
        majority_words: What that is the chance of, such as ``both majorities``.
    """

    party: str
    prospects: Prospects
    goal_name: str
    goal: Goal
    per_win: Floats
    sought: Majorities | None
    majority: Majorities | None
    majority_words: str

    @classmethod
    def of(cls, forecast: Forecast, aim: Aim, prospects: Prospects | None = None) -> "Contest":
        """With the party in the Democrats' place. Its goals may share their ``prospects``."""
        party, name = aim.party, aim.goal or usual_goal(forecast.chambers)
        if prospects is None:
            outcomes = forecast.outcomes if party == "D" else forecast.outcomes.mirrored()
            prospects = Prospects(outcomes, _own_chambers(forecast, party, aim.seats_needed))
        outcomes, chambers = prospects.outcomes, prospects.chambers
        if len(chambers) > 1 and name == "majority":
            name = BOTH
        bodies = _bodies_at_stake(chambers, name)
        makers = {EITHER: Majorities.of_any, DENY_TRIFECTA: Majorities.denying_every}
        make = makers.get(name, Majorities.of_every)
        sought = majority = make(bodies, chambers) if bodies else None
        if name == MAJORITIES:
            sought = Majorities.counting(bodies, chambers, _weights(bodies, aim.weights))
        per_win = _seats_per_win(chambers, aim.senate_weight)
        goal: Goal
        if name == "median":
            check_median(forecast)
            assert aim.positions is not None
            away = np.array([[1 if party == "D" else -1], [1]])  # scores rise away from the party
            own, other = (aim.positions[side] * away for side in ("DR" if party == "D" else "RD"))
            goal = MedianGoal(outcomes, own, other, chambers[0].needed or 0)
        elif is_control(name) or name == MAJORITIES:
            goal = SeatGoal(prospects, np.zeros_like(per_win), sought, 1.0)
        else:
            per_majority = aim.majority_weight if name == "blend" else 0
            goal = SeatGoal(prospects, per_win, majority, per_majority)
        words = _control_words(bodies or chambers, name)
        if len(chambers) == 1:
            words = _lone_majority_words(chambers[0])
        return cls(party, prospects, name, goal, per_win, sought, majority, words)

    @property
    def unit(self) -> str:
        """What the goal is measured in."""
        first, *others = self.prospects.chambers
        if is_control(self.goal_name):
            words = self.aim_words
            return f"chance of {'winning ' if words.startswith('the ') else ''}{words}"
        if self.goal_name == MAJORITIES or not others:
            return _UNITS[self.goal_name].replace("seats", first.unit)
        return "seats" if (self.per_win == 1).all() else f"{first.name} {first.unit}' worth"

    @property
    def aim_words(self) -> str:
        """What the goal is, after "aimed at"."""
        first, *others = self.prospects.chambers
        if not is_control(self.goal_name):
            return _AIMS[self.goal_name].replace("seats", "seats" if others else first.unit)
        if others:
            return self.majority_words
        return f"the {first.prize}" if first.popular_vote else "a majority"

    def standing(self, shift: Floats) -> dict[str, float | None]:
        """The expected ``seats``, the chance of the ``majority`` and the goal's ``value``."""
        standing, majority = self.prospects.at(shift), self.majority
        return {
            "seats": sum(standing.seats(chamber) for chamber in self.prospects.chambers),
            "majority": None if majority is None else min(majority.value(standing), 1.0),
            "value": self.goal.value(shift),
        }

    @cached_property
    def race_columns(self) -> list[pl.Series]:
        """Why each race matters, before any new money."""
        standing, (first, *others) = self.prospects.at(), self.prospects.chambers
        weights, density = standing.weights, standing.chances.tie_density
        columns = {
            "win_prob": standing.win_probability,
            "tie_prob": tie_probability(self.prospects.outcomes),
            "q_seats": weights @ density * self.per_win,
        }
        if self.sought is not None:
            decisive = self.sought.decisive(standing)
            columns["q_majority"] = weights @ (density * decisive)
            columns["decisive_prob"] = weights @ decisive
            if not others and is_plain(first):
                terms = equation_14(standing, first.needed or 0)
                columns["mean_effect"], columns["variance_effect"] = terms
        return [pl.Series(name, column) for name, column in columns.items()]


def usual_goal(chambers: Sequence[Chamber]) -> str:
    """Seats; but control where they are only votes towards one prize."""
    offices = [OFFICES.get(chamber.office) for chamber in chambers]
    bodies = [chamber for chamber in chambers if has_majority(chamber)]
    if not any(office and office.nationwide for office in offices):
        return "seats"
    return TRIFECTA if len(bodies) == _IN_A_TRIFECTA else "majority"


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
    """(races,), in the first chamber's seats."""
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
    """Equal shares of public offices count alike. In a user's chambers, a seat is a seat."""
    office = OFFICES.get(chamber.office)
    return 1.0 if office is None else HOUSE.seats / office.seats


def _bodies_at_stake(chambers: Sequence[Chamber], goal: str) -> list[Chamber]:
    """Those whose control ``goal`` seeks or reports on. Only ``seats`` can do without any."""
    named = {chamber.office.lower(): chamber for chamber in chambers if chamber.office}
    several = len(chambers) > 1
    sought = [chamber for chamber in chambers if not several or has_majority(chamber)]
    if goal in (TRIFECTA, DENY_TRIFECTA) and len(sought) != _IN_A_TRIFECTA:
        raise InputError(
            f"A trifecta is control of three bodies, and this forecast has {len(sought)}. Use "
            f"{option('office', 'federal')}, or aim at majority."
        )
    if not several and goal in (BOTH, EITHER, *(OFFICES.keys() - named.keys())):
        raise InputError(
            f"The goal {goal} needs a forecast of several chambers, such as "
            f"{option('office', 'congress')}. For this forecast's one chamber, the goal is "
            "majority."
        )
    check_choice("goal", goal, dict.fromkeys([*_UNITS, "majority", *_JOINT, *named]))
    if goal in named:
        sought = [named[goal]]
    if sought and all(chamber.needed is not None for chamber in sought):
        return sought
    if goal == "seats":
        return []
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


def _weights(bodies: Sequence[Chamber], given: Mapping[str, float] | None) -> list[float]:
    """What each one's majority counts for. A user who weighs any must weigh them all."""
    if given is None:
        return [1.0] * len(bodies)
    keys = [chamber.office.lower() for chamber in bodies]
    if sorted(given) != sorted(keys) or not any(given.values()):
        like = ",".join(f"{key}=1" for key in keys)
        raise InputError(
            f"Give a weight for each of {some(keys, 20)}, and not all zero, as in "
            f"{option('weights', like)}; got {some(given, 20) or 'none'}."
        )
    return [given[key] for key in keys]


def _control_words(sought: Sequence[Chamber], goal: str) -> str:
    """Such as ``a Senate majority`` or ``both majorities``."""
    if len(sought) == 1 and sought[0].popular_vote:
        return f"the {sought[0].prize}"
    if len(sought) == 1 and sought[0].weights:
        return f"a majority of the votes for {sought[0].name}"
    if len(sought) == 1:
        article = "an" if sought[0].name.startswith(tuple("AEIOU")) else "a"
        return f"{article} {sought[0].name} majority"
    every = "both majorities" if len(sought) == 2 else f"all {len(sought)} majorities"
    return {
        EITHER: "at least one majority",
        TRIFECTA: "a trifecta",
        DENY_TRIFECTA: "denying the other party a trifecta",
    }.get(goal, every)


def _lone_majority_words(chamber: Chamber) -> str:
    if chamber.size == chamber.seats_up and chamber.tie_break is None:
        return f"{chamber.needed} {chamber.unit} or more"
    ties = " and who would break a tie" if chamber.tie_break else ""
    return f"a majority, counting seats that are not up{ties}"
