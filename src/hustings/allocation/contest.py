"""One party's view of a forecast: its shares, its goal, and the figures that describe a plan."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.allocation.goals import Goal, MedianGoal, SeatGoal
from hustings.allocation.marginal import majority_values, seat_values, tie_probability
from hustings.errors import InputError, check_choice, check_range
from hustings.numerics.arrays import Floats
from hustings.tables.forecast import Forecast
from hustings.tables.outcomes import Outcomes, count_seats

GOAL_UNITS = {
    "seats": "seats",
    "majority": "chance of a majority",
    "blend": "seats' worth",
    "median": "median position",
}


@dataclass(frozen=True, eq=False)
class Contest:
    """``outcomes`` are the party's own shares, and ``needed`` its seats for a majority if known."""

    party: str
    outcomes: Outcomes
    needed: int | None
    goal_name: str
    goal: Goal

    @classmethod
    def of(
        cls,
        forecast: Forecast,
        party: str,
        goal: str,
        *,
        seats_needed: int | None = None,
        majority_weight: float = 0.0,
        positions: dict[str, Floats] | None = None,
    ) -> "Contest":
        """``positions`` has each party's candidates' (2, races) scores and errors."""
        check_choice("goal", goal, GOAL_UNITS)
        races = forecast.table.height
        outcomes = forecast.outcomes if party == "D" else forecast.outcomes.mirrored()
        needed = seats_needed
        if needed is None and forecast.seats_needed is not None:
            needed = forecast.seats_needed if party == "D" else races + 1 - forecast.seats_needed
        if needed is None:
            if goal != "seats":
                raise InputError(
                    f"The {goal} goal needs --seats-needed: how many of these {races} races the "
                    "party must win, after counting the seats that are not in the forecast."
                )
            return cls(party, outcomes, None, goal, SeatGoal(outcomes))
        check_range("seats_needed", needed, 1, races)
        check_range("majority_weight", majority_weight, 0)
        if positions is not None:
            away = np.array([[1 if party == "D" else -1], [1]])
            own, other = (positions[side] * away for side in ("DR" if party == "D" else "RD"))
            return cls(party, outcomes, needed, goal, MedianGoal(outcomes, own, other, needed))
        weights = {"seats": (1, 0), "majority": (0, 1), "blend": (1, majority_weight)}[goal]
        return cls(party, outcomes, needed, goal, SeatGoal(outcomes, *weights, needed))

    def standing(self, shift: Floats) -> dict[str, float | None]:
        """The expected ``seats``, the chance of a ``majority`` and the goal's ``value``."""
        chances, weights = self.outcomes.chances(0.5 - shift), self.outcomes.weights
        seats, majority = float((weights @ chances.win).sum()), None
        if self.needed is not None:
            majority = min(float((weights @ count_seats(chances)[0])[self.needed :].sum()), 1.0)
        if isinstance(self.goal, SeatGoal):
            value = self.goal.per_seat * seats + self.goal.per_majority * (majority or 0.0)
        else:
            value = self.goal.assess(shift).value
        return {"seats": seats, "majority": majority, "value": value}

    def race_columns(self) -> list[pl.Series]:
        """Why each race matters, before any new money."""
        columns = {
            "win_prob": self.outcomes.win_probability(),
            "tie_prob": tie_probability(self.outcomes),
            "q_seats": seat_values(self.outcomes),
        }
        if self.needed is not None:
            values = majority_values(self.outcomes, self.needed)
            columns |= {"q_majority": values.exact, "decisive_prob": values.decisive}
            columns |= {
                "mean_effect": values.mean_effect,
                "variance_effect": values.variance_effect,
            }
        return [pl.Series(name, column) for name, column in columns.items()]
