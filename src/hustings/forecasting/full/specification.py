"""What the full model assumes of an office before it has seen an election.

Every prior is a weak first guess, set by judgement on the scale of two-party shares. Earlier
elections revise them; a forecast's ``parameters`` table shows the result.
"""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.forecasting.causes import MONEY
from hustings.forecasting.full.components import ErrorModel, columns_of
from hustings.numerics.arrays import Floats

# The Census Bureau's nine divisions.
# fmt: off
_DIVISIONS = (
    "CT ME MA NH RI VT", "NJ NY PA", "IL IN MI OH WI", "IA KS MN MO NE ND SD",
    "DC DE FL GA MD NC SC VA WV", "AL KY MS TN", "AR LA OK TX", "AZ CO ID MT NV NM UT WY",
    "AK CA HI OR WA",
)
# fmt: on
_REGION_OF = {state: place for place, states in enumerate(_DIVISIONS) for state in states.split()}
_NAMES_A_STATE = (pl.col("state") != pl.col("district")) | pl.col("state").str.contains(
    "^[A-Z]{2}$"
)
SHARED_STATE = pl.when(_NAMES_A_STATE).then("state").otherwise(pl.lit(""))
"""Races whose names have no state in them, such as "Ward 3", are all in one."""

REGION = pl.col("state").replace_strict(_REGION_OF, default=None, return_dtype=pl.Int64)
"""The number of a race's division."""


@dataclass(frozen=True, eq=False)
class Predictor:
    """A column of the regression, whose coefficient drifts from one election to the next.

    Attributes:
        name: What it is called in a forecast's parameters.
        cause: What its effect is counted towards when a forecast is explained.
        column: Its value in a table of races. An unknown value counts as zero.
        unit: The column is multiplied by this, so that a coefficient of about one is plausible.
        prior_mean: The coefficient before the first election.
        prior_sd: The doubt about that.
        step_sd: A first guess at how far the coefficient moves in two years.
        relative_steps: Whether ``step_sd`` is a part of the coefficient's size at the time.
        of_nominees: Whether it describes nominees who are not members, and so needs their names.
            Whatever describes a member must be zero where ``incumbent`` is.
    """

    name: str
    cause: str
    column: pl.Expr
    unit: float = 1.0
    prior_mean: float = 0.0
    prior_sd: float = 0.7
    step_sd: float = 0.12
    relative_steps: bool = False
    of_nominees: bool = False


@dataclass(frozen=True, eq=False)
class Shock:
    """Effects that races share in one election. ``loadings`` gives (races, effects)."""

    name: str
    prior_sd: float
    loadings: Callable[[pl.DataFrame], Floats]


@dataclass(frozen=True, eq=False)
class Spread:
    """A trait of a race on which the log size of its own error may depend, by ``prior_mean``."""

    name: str
    column: pl.Expr
    prior_mean: float = 0.0


@dataclass(frozen=True, eq=False)
class PollPriors:
    """How polls of single races err.

    Attributes:
        errors: All the parts of the error.
        elections: How many earlier elections are learnt from.
        days: How long before those elections their polls may be.
    """

    errors: ErrorModel
    elections: int = 8
    days: int = 200


@dataclass(frozen=True, eq=False)
class Background:
    """What an office's predictors may draw on, beside its own races.

    Attributes:
        related: The earlier races of another office for which its candidates run.
        census: Who lives in each district.
        last_forecast: The table of the forecast of its last election, if some winners are unknown.
        national_vote: The mean district's share on an earlier election day.
    """

    related: pl.DataFrame
    census: pl.DataFrame
    last_forecast: pl.DataFrame | None
    national_vote: Callable[[dt.date], float]


@dataclass(frozen=True, eq=False)
class Specification:
    """One office's model.

    Attributes:
        prepare: Adds to a history of races the columns that the rest of this reads.
        predictors: The regression's columns.
        shocks: What races share beyond the nation.
        spreads: What makes a race's own error larger or smaller.
        polls: How polls of its races err.
        own_sd: A first guess at a race's own error.
        elections: How many earlier elections the regression is filtered through.
        shock_memory: How much an election counts, relative to the next, for the sizes of shocks.
        spread_memory: The same for races' own errors, of which each election shows far more.
        nation: The predictor that holds the mean House district's share, less one half. Without
            one, the office's own races make up the nation, and its forecast sets their level.
        carried: The predictors of incumbency and of the last result, which are in doubt where a
            seat's last winner is unknown.
    """

    prepare: Callable[[pl.DataFrame, Background], pl.DataFrame]
    predictors: tuple[Predictor, ...]
    shocks: tuple[Shock, ...]
    spreads: tuple[Spread, ...]
    polls: PollPriors
    own_sd: float
    elections: int
    shock_memory: float
    spread_memory: float
    nation: Predictor | None = None
    carried: tuple[Predictor, Predictor] | None = None

    @property
    def uses_money(self) -> bool:
        """Whether any predictor comes from receipts."""
        return any(predictor.cause == MONEY for predictor in self.predictors)


def by_trait(column: pl.Expr) -> Callable[[pl.DataFrame], Floats]:
    """Loadings (races, 1) in proportion to a column."""
    return lambda races: columns_of(races, [column])


def by_state(races: pl.DataFrame) -> Floats:
    """(races, states): one where a race is in a state."""
    states = races.select(SHARED_STATE).to_series().to_numpy()
    return np.asarray(states[:, None] == np.unique(states), float)


def by_region(races: pl.DataFrame) -> Floats:
    """(races, regions): one where a race is in a region. An unknown state is in none."""
    regions = np.array([_REGION_OF.get(state, -1) for state in races["state"].to_list()])
    return np.asarray(regions[:, None] == np.arange(len(_DIVISIONS)), float)
