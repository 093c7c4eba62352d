"""The ``incerti`` model: a forecast from fundamentals alone."""

import datetime as dt
from collections.abc import Sequence

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.result import dropped
from hustings.core.tables.fundamentals import PREDICTORS, UNCONTESTED_SHARE
from hustings.errors import InputError, some
from hustings.forecasting.incerti.hierarchical import Posterior, fit_hierarchical
from hustings.forecasting.results.forecast import Forecast
from hustings.numerics.arrays import Floats

_DRAWS = 4000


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
