"""Everything that the full model learnt from earlier elections, as tables."""

import numpy as np
import polars as pl

from hustings.forecasting.full.components import FittedErrors
from hustings.forecasting.full.estimate import OfficeToday
from hustings.forecasting.full.lessons import Lessons

_Row = tuple[str, str, float, float | None]
_SCHEMA = pl.Schema({"part": pl.String, "name": pl.String, "value": pl.Float64, "se": pl.Float64})


def office_parameters(office: OfficeToday, state_link: float) -> pl.DataFrame:
    """``part, name, value, se`` for one office's races and their polls."""
    election, fit = office.districts.best.election, office.districts.best.fit
    names = [predictor.name for predictor in fit.specification.predictors]
    coefficients = zip(names, fit.coefficients, np.sqrt(fit.covariance.diagonal()), strict=True)
    sizes = {f"step of {name}": sd for name, sd in zip(names, fit.step_sd, strict=True)}
    sizes |= {x.name: sd for x, sd in zip(fit.specification.shocks, fit.shock_sd, strict=True)}
    rows = [
        *(("district coefficient", *row) for row in coefficients),
        *(("district sd", name, fit.calibration * sd, None) for name, sd in sizes.items()),
        ("district sd", "own error", float(np.median(fit.own_sd(election))), None),
        *_slopes("district poll", office.poll_error),
        *_sizes("district poll sd", office.poll_error),
    ]
    if state_link:
        rows.append(("state", "link between offices", state_link, None))
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def national_parameters(lessons: Lessons) -> pl.DataFrame:
    """The same for the generic ballot and the popular vote."""
    gap, variance = lessons.popular_gap
    rows = [
        *_slopes("generic ballot", lessons.generic.fit),
        *_sizes("generic ballot sd", lessons.trend),
        *_sizes("generic ballot sd", lessons.generic.fit),
        ("popular vote", "gap from the mean district", gap, variance**0.5),
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def _slopes(part: str, fit: FittedErrors) -> list[_Row]:
    return [(part, x.name, fit.slope(x), fit.slope_variance(x) ** 0.5) for x in fit.model.slopes]


def _sizes(part: str, fit: FittedErrors) -> list[_Row]:
    learnt = [component for component in fit.model.components if component.learnt]
    return [(part, x.name, fit.variances[x] ** 0.5, None) for x in learnt]
