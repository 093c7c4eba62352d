"""How district polls have erred, and what today's say about every race."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.linalg import solve_triangular

from hustings.forecasting.full.components import Components, Sample, alike, learn
from hustings.forecasting.full.nation import MEMORY, Nation
from hustings.forecasting.full.trend import FIRM, SPONSOR, UNSCREENED, Trend
from hustings.numerics.arrays import Floats

PARTS = {
    "shared error": 0.015,
    "house effect": 0.012,
    "population": 0.01,
    "sponsor's change": 0.01,
    "exaggeration's change": 0.1,
    "incumbent's change": 0.007,
    "district's error": 0.02,
    "district's daily drift": 0.002,
    "poll's own error": 0.015,
    "sponsored poll's own error": 0.015,
}
"""First guesses at standard deviations. Those from ``_LOCAL`` on stay within one district."""

SLOPES = {
    "bias": (0.0, 0.007),
    "sponsor": (0.02, 0.02),
    "incumbent": (0.0, 0.01),
    "exaggeration": (0.0, 0.1),
    "sponsored exaggeration": (0.0, 0.15),
    "early exaggeration": (0.0, 0.1),
}
"""Prior means and standard deviations of what moves a poll in the same way every year."""

_LOCAL = 6
_LEARNT_FROM = 8
_LEARNT_DAYS = 200
_AGE = (pl.col("election") - pl.col("date")).dt.total_days().clip(0)
_GUESS_CORRELATION, _GUESS_COUNT = 0.5, 4.0


@dataclass(frozen=True, eq=False)
class PollError:
    """``fit`` by ``PARTS`` and ``SLOPES``; ``correlation`` with the generic ballot's error."""

    fit: Components
    correlation: float


@dataclass(frozen=True, eq=False)
class Belief:
    """Normal shares: ``mean`` (races,), ``shared`` covariance (races, races), ``own`` variance."""

    mean: Floats
    shared: Floats
    own: Floats


def adjusted(polls: pl.DataFrame, trend: Trend | None) -> pl.DataFrame:
    """Add ``today``: each poll's share, moved as the generic ballot has moved since."""
    if trend is None or polls.is_empty():
        return polls.with_columns(today="dem_share")
    ages = polls.select((trend.as_of - pl.col("date")).dt.total_days().clip(0)).to_series()
    level = trend.at(np.append(ages.to_numpy(), 0.0))[0]
    return polls.with_columns(today=pl.col("dem_share") + (level[-1] - level[:-1]))


def learn_poll_error(polls: pl.DataFrame, generic_misses: Mapping[int, float]) -> PollError:
    """Learn from earlier :func:`adjusted` polls with their race's ``result`` and ``incumbent``."""
    recent = polls.filter(_AGE < _LEARNT_DAYS)
    cycles = recent.sort("year", maintain_order=True).partition_by("year")[-_LEARNT_FROM:]
    samples = {}
    for rows in cycles:
        weight = MEMORY ** ((cycles[-1]["year"][0] - rows["year"][0]) / 2)
        samples[rows["year"][0]] = _sample(rows, rows["result"].to_numpy(), weight)
    fit = learn(list(samples.values()), list(PARTS.values()), list(SLOPES.values()))
    pairs = [
        (sample.weight, generic_misses[year], _shared_miss(sample, fit))
        for year, sample in samples.items()
        if year in generic_misses
    ]
    weight, generic, district = np.reshape(pairs, (-1, 3)).T
    size = np.sqrt((weight @ generic**2) * (weight @ district**2))
    seen = weight @ (generic * district) / size if size > 0 else 0.0
    count = weight.sum()
    return PollError(
        fit, (count * seen + _GUESS_COUNT * _GUESS_CORRELATION) / (count + _GUESS_COUNT)
    )


def update(
    prior: Belief, polls: pl.DataFrame, error: PollError, nation: Nation, swing: Floats
) -> Belief:
    """Condition on polls that are :func:`adjusted` and have their ``race`` and ``incumbent``.

    A poll moves its own race, and through the shared shocks every race like it. ``swing`` is what
    one standard deviation of national error adds to each race. That error came partly from the
    generic ballot, so district polls are likely to repeat it.
    """
    if polls.is_empty():
        return prior
    fit, race = error.fit, polls["race"].to_numpy()
    sample = _sample(polls, prior.mean[race], 1.0)
    reach = np.maximum(1 + _exaggerations(polls) @ fit.slopes[-3:], 0.2)
    together = error.correlation * nation.shared_sd * np.sqrt(fit.variances[0])
    echo = -nation.poll_weight * (together + nation.drift_variance) / nation.sd
    echo = max(echo, -0.95 * np.sqrt(fit.variances[0] + nation.drift_variance))
    total = prior.shared + np.diag(prior.own)
    cross = reach[:, None] * total[race] + echo * swing
    covariance = cross[:, race] * reach + echo * (reach * swing[race])[:, None]
    covariance += nation.drift_variance
    covariance += (
        sample.covariance(fit.variances) + sample.design @ fit.covariance @ sample.design.T
    )
    surprise = sample.values - sample.design @ fit.slopes - nation.drift_mean
    root = np.linalg.cholesky(covariance)
    white = solve_triangular(root, np.column_stack([cross, surprise]), lower=True)
    gain, surprise = white[:, :-1], white[:, -1]
    local = np.tensordot(fit.variances[_LOCAL:], sample.patterns[_LOCAL:], 1) + sample.fixed
    precision = np.bincount(race, reach * np.linalg.solve(local, reach), len(prior.own))
    own = prior.own / (1 + prior.own * precision)
    return Belief(prior.mean + surprise @ gain, total - gain.T @ gain - np.diag(own), own)


def _sample(polls: pl.DataFrame, truth: Floats, weight: float) -> Sample:
    columns = polls.select(
        age=_AGE,
        sponsor=SPONSOR,
        unscreened=UNSCREENED,
        fresh="fresh",
        incumbent="incumbent",
    )
    age, sponsor, unscreened, fresh, incumbent = columns.cast(pl.Float64).to_numpy().T
    district = alike(polls["district"].to_list())
    patterns = [
        np.ones_like(district),
        alike(polls.select(FIRM).to_series().to_list()),
        np.outer(unscreened, unscreened),
        np.outer(sponsor, sponsor),
        np.outer(truth - 0.5, truth - 0.5),
        np.outer(incumbent, incumbent),
        district,
        district * np.minimum.outer(age, age),
        np.diag(1 / fresh),
        np.diag(np.abs(sponsor) / fresh),
    ]
    margins = _exaggerations(polls) * (truth - 0.5)[:, None]
    design = np.column_stack([np.ones(len(age)), sponsor, incumbent, margins])
    noise = np.diag(polls["variance"].to_numpy())
    return Sample(polls["today"].to_numpy() - truth, design, np.array(patterns), noise, weight)


def _exaggerations(polls: pl.DataFrame) -> Floats:
    """(polls, 3): what may make a race look closer than it is. A campaign shows only such polls."""
    early = _AGE.clip(0, _LEARNT_DAYS) / 100
    return polls.select(all=1.0, sponsored=SPONSOR.abs(), early=early).to_numpy()


def _shared_miss(sample: Sample, fit: Components) -> float:
    surprise = sample.values - sample.design[:, 1:] @ fit.slopes[1:]
    return float(
        fit.variances[0] * np.linalg.solve(sample.covariance(fit.variances), surprise).sum()
    )
