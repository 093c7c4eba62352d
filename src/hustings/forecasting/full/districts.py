"""One office's races before any poll of them, from the regression and the national environment."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.forecasting.causes import ADJUSTMENT, MONEY, NATION
from hustings.forecasting.full.belief import Belief
from hustings.forecasting.full.field import Turnover, as_presumed
from hustings.forecasting.full.money import has_money, with_money
from hustings.forecasting.full.records import carried_variance, national_weights, unstretch
from hustings.forecasting.full.regression import Election, Fundamentals, fit_fundamentals
from hustings.forecasting.full.specification import Specification
from hustings.numerics.arrays import Floats

_NEWTON_STEPS, _LONGEST_STEP = 12, 0.2
_LEAST_SHARE = 0.01  # that a user's adjustment may leave to either side


@dataclass(frozen=True, eq=False)
class Regression:
    """The forecast year's predictors, and the ``fit`` to earlier years.

    Attributes:
        presumed: The field whose mean district the nation is, if not that of ``election``. While
            most members are only presumed to run, one's retirement must not lift the others.
    """

    election: Election
    fit: Fundamentals
    presumed: Election | None = None


@dataclass(frozen=True, eq=False)
class Districts:
    """One office's ``races`` on one day.

    Attributes:
        races: The rows, with their records and receipts.
        plain: The regression without money, which stays the same all through a campaign.
        best: The one with money, or ``plain`` itself where money cannot be compared.
    """

    races: pl.DataFrame
    plain: Regression
    best: Regression

    @property
    def uses_money(self) -> bool:
        """Whether receipts are among the predictors."""
        return self.best is not self.plain


class DistrictFits:
    """Fits of the regression, each kept for as long as the earlier years' money is the same.

    Attributes:
        earlier: Each earlier election's rows and arrays, without money.
        plain: The regression on those.
    """

    def __init__(
        self, specification: Specification, races: pl.DataFrame, turnover: Turnover
    ) -> None:
        """``races`` has the earlier elections to learn from, and then the one to forecast."""
        self._specification, self._turnover = specification, turnover
        self._fits: dict[int | None, Fundamentals] = {}
        unknown = pl.lit(None, pl.Float64)
        plain = races.with_columns(dem_receipts=unknown, rep_receipts=unknown)
        if specification.uses_money:
            plain = with_money(plain)
        self.earlier = self._counted(plain)
        self.plain = self._regression(plain, None)

    def __call__(self, earlier: pl.DataFrame, races: pl.DataFrame, stage: int) -> Districts:
        """``earlier`` has the money of past campaigns at the ``stage`` that ``races`` has reached.

        Money is used only if this year and the last one with results can be compared on it.
        """
        years = [rows for rows in earlier.partition_by("year") if rows["vote"].count()]
        if not (has_money(races) and years and has_money(years[-1])):
            return Districts(races, self.plain, self.plain)
        table = pl.concat([*filter(has_money, years), races])
        return Districts(races, self.plain, self._regression(with_money(table), stage))

    def _regression(self, races: pl.DataFrame, stage: int | None) -> Regression:
        year = races["year"][-1]
        if stage not in self._fits:
            earlier = self.earlier if stage is None else self._counted(races)
            elections = [each for _, each in earlier]
            self._fits[stage] = fit_fundamentals(elections, year, self._specification)
        fit, now = self._fits[stage], races.filter(year=year)
        election = self._turnover.expected(now, fit)
        if self._specification.nation is not None or not now["may_retire"].any():
            return Regression(election, fit)
        return Regression(election, fit, self._turnover.expected(as_presumed(now), fit))

    def _counted(self, races: pl.DataFrame) -> list[tuple[pl.DataFrame, Election]]:
        years = [x for x in races.partition_by("year", maintain_order=True) if x["vote"].count()]
        return [(rows, Election.of(rows, self._specification)) for rows in years]


@dataclass(frozen=True, eq=False)
class Placement:
    """The races, given the nation's share. Arrays are (races,).

    Attributes:
        belief: With no national error in it.
        swing: How far each share moves for a unit of the nation's.
        slope: How far it moves for a unit of its stretched vote.
        causes: The parts of each share's distance from one half.
    """

    belief: Belief
    swing: Floats
    slope: Floats
    causes: dict[str, Floats]


def place(districts: Districts, nation: float, composition: float = 0.0) -> Placement:
    """Place the races where the mean district's share is ``nation``.

    ``composition`` is how far these races lean from the whole of their chamber.
    """
    races, fit = districts.races, districts.best.fit
    specification = fit.specification
    contested = races["certain"].is_null()
    weights = national_weights(races, contested if contested.any() else ~contested)

    def shares(regression: Regression, national: float) -> Floats:
        regression = _in_nation(regression, national)
        votes = regression.election.design @ regression.fit.coefficients
        if specification.nation is None:
            field = regression.presumed or regression.election
            usual = field.design @ regression.fit.coefficients
            votes = votes + _level(usual, weights, national + composition)
        return unstretch(votes)

    share = shares(districts.best, nation)
    slope = 4 * share * (1 - share)
    election = _in_nation(districts.best, nation).election
    loadings = fit.loadings(election) * slope[:, None]
    if specification.nation is None:
        swing = slope / (weights @ slope)
        # The error of the mean district is learnt directly, so these only move votes among races.
        loadings -= np.outer(swing, weights @ loadings)
    else:
        swing = slope * fit.effect(specification.nation)
    carried: Floats = np.zeros_like(share)
    if specification.carried is not None:
        carried = carried_variance(races, *map(fit.effect, specification.carried))
    own = slope**2 * (fit.own_sd(election) ** 2 + election.unsettled + carried)
    own += races["doubt"].to_numpy()

    # Each cause is added in turn, so that one which cannot change in a campaign does not.
    plain, funded = shares(districts.plain, 0.5), shares(districts.best, 0.5)
    causes = _lasting_causes(_in_nation(districts.plain, 0.5), plain)
    if specification.uses_money:
        causes[MONEY] = funded - plain
    causes[NATION] = causes[NATION] + share - funded
    if races["adjustment"].count():
        adjusted = share + races["adjustment"].fill_null(0).to_numpy()
        adjusted = adjusted.clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
        share, causes[ADJUSTMENT] = adjusted, adjusted - share
    return Placement(Belief(share, loadings, own), swing, slope, causes)


def _in_nation(regression: Regression, share: float) -> Regression:
    """The same, with the nation's column filled in, if the specification has one."""
    specification = regression.fit.specification
    if specification.nation is None:
        return regression
    design = regression.election.design.copy()
    column = specification.predictors.index(specification.nation)
    design[:, column] = (share - 0.5) * specification.nation.unit
    return replace(regression, election=replace(regression.election, design=design))


def _lasting_causes(regression: Regression, share: Floats) -> dict[str, Floats]:
    """Each predictor's term on the scale of shares. What they leave is the nation's."""
    vote = np.arctanh(2 * share - 1) / 2
    to_share = np.divide(share - 0.5, vote, out=np.ones_like(vote), where=np.abs(vote) > 1e-9)
    terms = regression.election.design * regression.fit.coefficients * to_share[:, None]
    causes = {NATION: share - 0.5 - terms.sum(axis=1)}
    for predictor, term in zip(regression.fit.specification.predictors, terms.T, strict=True):
        causes[predictor.cause] = causes.get(predictor.cause, 0.0) + term
    return causes


def _level(votes: Floats, weights: Floats, mean_share: float) -> float:
    """What must be added to every stretched vote to give that mean share, by Newton's method."""
    level = 0.0
    for _ in range(_NEWTON_STEPS):
        share = unstretch(votes + level)
        step = (mean_share - weights @ share) / (weights @ (4 * share * (1 - share)))
        level += float(np.clip(step, -_LONGEST_STEP, _LONGEST_STEP))
    return level
