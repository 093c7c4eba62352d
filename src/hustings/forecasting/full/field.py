"""What is not yet known of a field: who retires, who is nominated, and which lines are redrawn.

The regression is learnt from final fields. A race whose field is only presumed is a mixture of the
fields that it may come to have, with chances and sizes taken from earlier elections.
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.core.calendar import CENSUS_YEARS
from hustings.core.tables.races import SIDES, SIGN
from hustings.forecasting.full.components import columns_of
from hustings.forecasting.full.records import WINNER, with_previous
from hustings.forecasting.full.regression import Election, Fundamentals
from hustings.forecasting.full.specification import Specification
from hustings.forecasting.full.trend import YEARLY_MEMORY
from hustings.numerics.arrays import Floats

_PRIOR_LEAVING, _PRIOR_MEMBERS = 0.15, 10  # a first guess, and how many members it counts for
_COMPETITIVE_LEAN = 0.1  # past it, good recruits come to one party alone
_PRIOR_NOMINEES = 1.0  # who brought nothing, towards whom the usual nominee is shrunk
_NEW_MAP_YEARS = (1, 2)  # of a decade
# In the House from 1984 to 2006, a wave that nobody expected two years ahead moved a toss-up twice
# as far as a safe seat.
_WAVE_IN_CLOSE_RACES = 1.0

_MEMBER, _WEIGHT = pl.col("incumbent") != 0, pl.col("weight")


@dataclass(frozen=True, eq=False)
class Turnover:
    """How an office's fields have changed between one election and the next.

    Attributes:
        leaving: (races,): the chance that each race's presumed incumbent is not on the ballot.
        redrawing: (races,): the variance that new lines may yet add to each lean.
        usual_nominee: (2, predictors): what nominees have brought, on :func:`_nominees`' columns.
        nominee_covariance: (predictors, predictors): how one has differed from that.
    """

    leaving: Floats
    redrawing: Floats
    usual_nominee: Floats
    nominee_covariance: Floats

    @classmethod
    def learn(cls, history: pl.DataFrame, specification: Specification) -> "Turnover":
        """From the earlier elections of a prepared ``history``, for the races of its last."""
        year = history["year"][-1]
        history = history.with_columns(weight=YEARLY_MEMORY ** (year - pl.col("year")))
        earlier = history.filter(pl.col("year") < year).drop_nulls("vote")
        brought = [
            x.column * x.unit if x.of_nominees else pl.lit(0) for x in specification.predictors
        ]
        root_weight = np.sqrt(earlier.select(_WEIGHT).to_numpy())
        columns, count = _nominees(earlier, named=True)
        columns, values = root_weight * columns, root_weight * columns_of(earlier, brought)
        gram = columns.T @ columns + _PRIOR_NOMINEES * np.eye(2)
        usual = np.linalg.solve(gram, columns.T @ values)
        residual = values - columns @ usual
        nominees = count @ earlier["weight"].to_numpy() + _PRIOR_NOMINEES
        return cls(_leaving(history), _redrawing(history), usual, residual.T @ residual / nominees)

    def expected(self, races: pl.DataFrame, fit: Fundamentals) -> Election:
        """The year's ``races`` as arrays, averaged over the fields that they may come to have.

        With a chance r that a member leaves, and a gap g between the votes with and without them,
        the predictors are mixed in those proportions, and the race's variance gains r(1 − r)·g².
        """
        stays = self._with_nominees(races, fit)
        design, unsettled = stays.design, stays.unsettled + self.redrawing
        if races["may_retire"].any():
            chance = self.leaving * races["may_retire"].to_numpy()
            leaves = self._with_nominees(_without_members(races), fit)
            gap = (leaves.design - design) @ fit.coefficients
            own = [fit.own_sd(each) ** 2 + each.unsettled for each in (stays, leaves)]
            design = design + chance[:, None] * (leaves.design - design)
            unsettled = unsettled + chance * (1 - chance) * gap**2 + chance * (own[1] - own[0])
        return replace(stays, design=design, unsettled=unsettled)

    def _with_nominees(self, races: pl.DataFrame, fit: Fundamentals) -> Election:
        """With a usual nominee for each one whom ``races`` does not name."""
        election = Election.of(races, fit.specification)
        columns, count = _nominees(races, named=False)
        variance = fit.coefficients @ self.nominee_covariance @ fit.coefficients
        design = election.design + columns @ self.usual_nominee
        return replace(election, design=design, unsettled=count * variance)


def in_a_wave(swing: Floats, share: Floats, campaign_left: float) -> Floats:
    """Each race's ``swing`` with the nation, while some part of the campaign is still to come.

    Retirements, good recruits and money follow a wave into the races that it could turn. So those
    move further than the rest, and the mean race as far as before.
    """
    closeness = np.exp(-0.5 * ((share - 0.5) / _COMPETITIVE_LEAN) ** 2)
    boost = 1 + _WAVE_IN_CLOSE_RACES * campaign_left * closeness
    moved: Floats = swing * boost / np.average(boost, weights=share * (1 - share))
    return moved


def as_presumed(races: pl.DataFrame) -> pl.DataFrame:
    """Districts with their records, as if nothing were known of their fields but who won last."""
    opened = ~_MEMBER & pl.col("held").is_not_null()
    return races.with_columns(
        incumbent=pl.when(opened).then("held").otherwise("incumbent"),
        last_district=pl.when(opened).then("seat").otherwise("last_district"),
        record=pl.when(opened).then("last_ahead").otherwise("record"),
        may_retire=_MEMBER | opened,
        challenger_record=0.0,
        former_member=0,
        dem_name=None,
        rep_name=None,
    )


def _leaving(history: pl.DataFrame) -> Floats:
    """Those who have just won their seat leave less often, so they have a chance of their own.

    A state in which no such member has ever run again has a term limit, and says nothing of choice.
    """
    year = history["year"][-1]
    rows = history.select(
        "year", "previous_year", "seat", "state", "incumbent", "winner", "redrawn", "weight"
    )
    rows = with_previous(rows, "seat", newcomer=pl.col("incumbent") != WINNER)
    left = (_WEIGHT * ~_MEMBER).sum() + _PRIOR_LEAVING * _PRIOR_MEMBERS
    chances = (
        rows.filter(pl.col("year") < year, ~pl.col("redrawn"))
        .filter(_MEMBER.any().over("state", "newcomer"))
        .group_by("newcomer")
        .agg(chance=left / (_WEIGHT.sum() + _PRIOR_MEMBERS))
    )
    now = rows.filter(year=year).join(chances, on="newcomer", how="left", maintain_order="left")
    return now["chance"].fill_null(_PRIOR_LEAVING).to_numpy()


def _redrawing(history: pl.DataFrame) -> Floats:
    """The mean square of the moves in members' leans, in years that follow a census or do not."""
    year = history["year"][-1]
    has_lines = pl.col("may_redraw") & (pl.len().over("state") > 1)
    unsettled = history.filter(year=year).select(has_lines).to_series().to_numpy()
    rows = history.select(
        "year", "previous_year", "seat", "last_district", "lean", "lean_after", "redrawn", "weight"
    )
    rows = with_previous(rows, "last_district", lean_then=pl.coalesce("lean_after", "lean"))
    new_maps = (pl.col("year") % CENSUS_YEARS).is_in(_NEW_MAP_YEARS)
    alike = rows.filter(pl.col("year") < year, new_maps == (year % CENSUS_YEARS in _NEW_MAP_YEARS))
    move = (pl.col("lean") - pl.col("lean_then")) * pl.col("redrawn")
    mean_square = (_WEIGHT * move**2).sum() / _WEIGHT.sum()
    variance: float = alike.drop_nulls("lean_then").select(mean_square.fill_nan(0)).item()
    return np.where(unsettled, variance, 0.0)


def _without_members(races: pl.DataFrame) -> pl.DataFrame:
    names = (
        pl.when(pl.col("incumbent") * SIGN[party] <= 0).then(f"{side}_name")
        for party, side in SIDES.items()
    )
    return races.with_columns(*names, incumbent=0)


def _nominees(races: pl.DataFrame, *, named: bool) -> tuple[Floats, Floats]:
    """Of each race's nominees who are not members, those who are ``named``, or else the others.

    Returns:
        (races, 2): their signs summed, and their number times how far the lean favours Democrats.
        (races,): their number.
    """
    chosen = [
        (pl.col(f"{side}_name").is_not_null() == named) & (pl.col("incumbent") * SIGN[party] <= 0)
        for party, side in SIDES.items()
    ]
    dem, rep = columns_of(races, chosen).T
    favour = np.tanh(races["lean"].to_numpy() / _COMPETITIVE_LEAN)
    return np.column_stack([dem - rep, (dem + rep) * favour]), dem + rep
