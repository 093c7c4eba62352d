"""The ``incerti`` model: a forecast from fundamentals alone.

    v_iy ~ N(X_iy β + δ_y, σ²),   δ_y ~ N(0, σ_δ²),   flat priors on β, σ and σ_δ

Given the two standard deviations the model is linear and Gaussian, so the posterior is a
mixture of normals in β over a grid of (σ, σ_δ).
"""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.result import dropped
from hustings.core.tables.fundamentals import PREDICTORS, UNCONTESTED_SHARE
from hustings.errors import InputError, some
from hustings.forecasting.outcomes import Outcomes
from hustings.forecasting.results.forecast import Forecast
from hustings.numerics.arrays import Bools, Floats, Ints
from hustings.numerics.nodes import kronecker, normal_nodes

_DISTRICT_GRID = np.linspace(-5, 5, 15)  # in standard errors of log σ
_NATIONAL_GRID = np.geomspace(2e-4, 0.25, 120)  # a share cannot swing more widely than this
_NODES = 2048
_SPARE_ELECTIONS = 2  # beyond the national terms; with fewer, σ_δ has no proper posterior

_DRAWS = 4000


@dataclass(frozen=True)
class Posterior:
    """A mixture over grid points g.

    Attributes:
        weights: (grid,).
        district_sd: (grid,): σ.
        national_sd: (grid,): σ_δ.
        means: (grid, terms): the mean of β given g.
        covariances: (grid, terms, terms).
    """

    weights: Floats
    district_sd: Floats
    national_sd: Floats
    means: Floats
    covariances: Floats

    @property
    def coefficients(self) -> Floats:
        """The posterior mean of β."""
        return self.weights @ self.means

    def draws(self, count: int, seed: int) -> Floats:
        """(count, terms + 2) independent draws of β, then σ and σ_δ."""
        random = np.random.default_rng(seed)
        g = random.choice(len(self.weights), count, p=self.weights)
        noise = random.standard_normal((count, self.means.shape[1], 1))
        beta = self.means[g] + (np.linalg.cholesky(self.covariances)[g] @ noise)[..., 0]
        columns = [beta]
        for grid in (self.district_sd, self.national_sd):  # spread each point over its cell
            step = np.diff(np.log(np.unique(grid))).mean()
            columns.append(grid[g] * np.exp(step * random.uniform(-0.5, 0.5, count)))
        return np.column_stack(columns)

    def predict(self, design: Floats, contested: Bools, certain: Floats) -> Outcomes:
        """A new election's shares. Races that are not ``contested`` stay at ``certain``.

        The first shock is the whole national swing, δ plus the error of β at the average race.
        Nodes sit on a fine grid of it, and everything else is drawn given each node.
        """
        terms = design.shape[1]
        centre = design[contested].mean(axis=0) if contested.any() else np.zeros(terms)
        to_shocks = np.vstack([centre, np.eye(terms)])
        means = (self.means - self.coefficients) @ to_shocks.T
        covariances = to_shocks @ self.covariances @ to_shocks.T
        covariances[:, 0, 0] += self.national_sd**2
        roots = np.linalg.cholesky(covariances)

        nodes, weights = normal_nodes(_NODES, terms + 1)
        swing_sd = roots[:, 0, 0]
        swing = nodes[:, 0] * np.sqrt(self.weights @ swing_sd**2)
        standard = (swing[:, None] - means[:, 0]) / swing_sd
        joint = np.cumsum(np.exp(-0.5 * standard**2) * (self.weights / swing_sd), axis=1)
        weights = weights * np.exp(0.5 * nodes[:, 0] ** 2) * joint[:, -1]
        level = kronecker(_NODES // 2, terms + 1)[:, -1]
        g = (joint < (np.concatenate([level[::-1], level]) * joint[:, -1])[:, None]).sum(axis=1)
        nodes[:, 0] = standard[np.arange(_NODES), g]
        return Outcomes(
            mean=np.where(contested, design @ self.coefficients, certain),
            sd=contested * 1.0,
            loadings=np.column_stack([np.ones(len(design)), design - centre]) * contested[:, None],
            shocks=means[g] + (roots[g] @ nodes[..., None])[..., 0],
            weights=weights / weights.sum(),
            scale=self.district_sd[g],
            tail_weight=np.zeros(_NODES),
        )


def fit_hierarchical(design: Floats, shares: Floats, years: Ints) -> Posterior:
    """Fit ``shares`` (races,) on ``design`` (races, terms), with one shock for each year."""
    _, year, sizes = np.unique(years, return_inverse=True, return_counts=True)
    data = np.column_stack([design, shares])
    averages = np.eye(len(sizes))[year].T @ data / sizes[:, None]
    deviations = data - averages[year]
    within = deviations.T @ deviations
    freedom = _check_identified(design, deviations[:, :-1], len(sizes))

    fitted = np.linalg.lstsq(within[:-1, :-1], within[:-1, -1], rcond=1e-10)[0]
    rough_sd = np.sqrt(max(within[-1, -1] - fitted @ within[:-1, -1], 1e-12) / freedom)
    grid = np.meshgrid(rough_sd * np.exp(_DISTRICT_GRID / np.sqrt(2 * freedom)), _NATIONAL_GRID)
    district_sd, national_sd = (axis.ravel() for axis in grid)
    year_variance = national_sd[:, None] ** 2 + district_sd[:, None] ** 2 / sizes
    moments = within / district_sd[:, None, None] ** 2
    moments += (averages.T / year_variance[:, None, :]) @ averages
    covariances = np.linalg.inv(moments[:, :-1, :-1])
    means = (covariances @ moments[:, :-1, -1:])[..., 0]
    misfit = moments[:, -1, -1] - (means * moments[:, :-1, -1]).sum(axis=1)
    log_weights = (
        0.5 * (np.linalg.slogdet(covariances)[1] - np.log(year_variance).sum(axis=1) - misfit)
        - (len(shares) - len(sizes)) * np.log(district_sd)
        + np.log(district_sd * national_sd)  # flat priors, on a logarithmic grid
    )
    weights = np.exp(log_weights - log_weights.max())
    return Posterior(weights / weights.sum(), district_sd, national_sd, means, covariances)


def _check_identified(design: Floats, deviations: Floats, elections: int) -> int:
    """The degrees of freedom left for σ."""
    local = int(np.linalg.matrix_rank(deviations, tol=1e-8))
    needed = design.shape[1] - local + _SPARE_ELECTIONS
    freedom = len(design) - elections - local
    if elections < needed or freedom < 10:
        raise InputError(
            f"The model needs at least {needed} earlier elections, with several contested races "
            f"in each; it has {len(design):,} races from {elections}. Add years, or forecast a "
            "later one."
        )
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise InputError(
            "A predictor is constant, or a combination of the others, in the earlier elections. "
            "Check that each of the nine columns varies."
        )
    return freedom


def forecast_fundamentals(
    fundamentals: pl.DataFrame,
    year: int,
    *,
    as_of: dt.date | None = None,
    seed: int = 0,
    notes: Sequence[Note] = (),
) -> Forecast:
    """Forecast ``year`` from a table of fundamentals, fitted on its earlier years only.

    ``details`` has the ``coefficients``, independent ``parameter_draws`` and the ``causes``.
    """
    races = fundamentals.filter(pl.col("year") == year).drop("dem_share").sort("district")
    if races.is_empty():
        known = some(fundamentals["year"].unique().sort(), 30)
        raise InputError(f"There are no races for {year}. The table has {known}.")
    contested = races["certain"].is_null().to_numpy()
    earlier = fundamentals.filter(pl.col("year") < year)
    # A predictor that is unknown this year, or never varied, is left out of the fit too.
    used = [n for n in PREDICTORS if races[n].count() and earlier[n].drop_nulls().n_unique() > 1]
    if unused := [label for name, label in PREDICTORS.items() if name not in used]:
        text = "Fitted without what is unknown or constant: {predictors}."
        notes = [*notes, Note("predictors-unused", ASSUMPTION, text, predictors=", ".join(unused))]
    terms = [*used, "intercept"]
    gaps = races.filter(contested).filter(~_complete(terms))
    if gaps.height:
        raise InputError(
            f"In {year}, {some(gaps['district'])} lack one of the nine predictors. Fill it in, "
            "or mark the seat as certain."
        )
    posterior, history, left_out = _fit(earlier, terms)
    design = np.nan_to_num(_design(races, terms))
    certain = races["certain"].replace_strict(UNCONTESTED_SHARE, default=0.5).to_numpy()
    draws = pl.DataFrame(posterior.draws(_DRAWS, seed), [*terms, "district_sd", "national_sd"])
    spreads = posterior.weights @ np.column_stack([posterior.district_sd, posterior.national_sd])
    return Forecast.of(
        races.select("district", "certain"),
        posterior.predict(design, contested, certain),
        title=f"House {year}, from fundamentals (incerti)",
        model="incerti",
        year=year,
        as_of=as_of,
        coefficients=_summary(draws, np.concatenate([posterior.coefficients, spreads])),
        details={"parameter_draws": draws},
        causes=_causes(races, terms, design, posterior.coefficients),
        diagnostics={
            "fitted_races": history.height,
            "fitted_elections": history["year"].n_unique(),
            "contested": int(contested.sum()),
        },
        seed=seed,
        dropped=left_out,
        notes=notes,
    )


def _fit(earlier: pl.DataFrame, terms: list[str]) -> tuple[Posterior, pl.DataFrame, pl.DataFrame]:
    contested = earlier.filter(pl.col("certain").is_null()).sort("year", "district")
    usable = _complete(terms) & pl.col("dem_share").is_not_null()
    history = contested.filter(usable)
    if history.is_empty():
        raise InputError("The model needs earlier elections with results. Add them to the table.")
    names = contested.filter(~usable).select(pl.format("{} {}", "year", "district")).to_series()
    posterior = fit_hierarchical(
        _design(history, terms), history["dem_share"].to_numpy(), history["year"].to_numpy()
    )
    return posterior, history, dropped("earlier race", names, "no two-party result or predictor")


def _complete(terms: list[str]) -> pl.Expr:
    return pl.all_horizontal(pl.col("year", *terms[:-1]).is_not_null())


def _design(races: pl.DataFrame, terms: list[str]) -> Floats:
    return races.with_columns(intercept=1.0).select(pl.col(terms).cast(pl.Float64)).to_numpy()


def _summary(draws: pl.DataFrame, means: Floats) -> pl.DataFrame:
    lower, upper = np.quantile(draws.to_numpy(), [0.025, 0.975], axis=0)
    return pl.DataFrame({"term": draws.columns, "mean": means, "lower": lower, "upper": upper})


def _causes(races: pl.DataFrame, terms: list[str], design: Floats, beta: Floats) -> pl.DataFrame:
    """``district, cause, effect``: the parts that add to a contested race's share less one half."""
    even = np.array([0.5 if term in ("last_share", "generic_ballot") else 0.0 for term in terms])
    effects = (design - even) * beta
    effects[:, -1] += even @ beta - 0.5
    parts = pl.DataFrame(effects, terms, orient="row").with_columns(races["district"])
    parts = parts.filter(races["certain"].is_null())
    return parts.unpivot(index="district", variable_name="cause", value_name="effect")
