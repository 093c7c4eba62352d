"""The ``incerti-polls`` model: Incerti's (2015) section 4.2."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.calendar import election_day
from hustings.core.notes import ASSUMPTION, Note
from hustings.core.offices import HOUSE
from hustings.core.tables.polls import NATION, dropped_polls
from hustings.errors import check_choice
from hustings.forecasting.incerti.random_walk import (
    Observations,
    Smoothed,
    StepPrior,
    filter_walks,
    moments,
    smooth,
)
from hustings.forecasting.outcomes import Outcomes
from hustings.forecasting.polls import Polls
from hustings.forecasting.results.forecast import Forecast
from hustings.numerics.arrays import Bools, Floats, Ints
from hustings.numerics.nodes import normal_nodes
from hustings.numerics.threads import serial_blas

HOUSE_SD = 0.05
STEP_SHAPE, STEP_SCALE = 3.0, 0.005  # the inverse gamma prior on the variance over two weeks

_FORTNIGHT = 14
_NODES = 512
_Z95 = 1.959964


@dataclass(frozen=True)
class _Calendar:
    """Steps of ``days`` each, counted back from election day, which is in the last."""

    election: dt.date
    days: int
    steps: int

    def step_of(self, dates: pl.Series) -> Ints:
        before: Ints = (self.election - dates).dt.total_days().to_numpy()
        return self.steps - 1 - before // self.days

    def last_days(self) -> pl.Series:
        first = self.election - dt.timedelta(days=self.days * (self.steps - 1))
        return pl.date_range(first, self.election, f"{self.days}d", eager=True)

    def prior(self) -> StepPrior:
        return StepPrior.inverse_gamma(STEP_SHAPE, STEP_SCALE * self.days / _FORTNIGHT)

    def fortnight_sd(self, weights: Floats) -> float:
        return float(weights @ np.sqrt(self.prior().variances * _FORTNIGHT / self.days))


@dataclass(frozen=True)
class _Deviations:
    """Each district's election-day vote less the nation's. Arrays are (races,)."""

    mean: Floats
    variance: Floats
    fundamentals_weight: Floats
    step_sd: float


@serial_blas()
def forecast_with_polls(
    fundamentals: Forecast,
    polls: Polls,
    year: int,
    as_of: dt.date,
    *,
    step_days: int = _FORTNIGHT,
    use_fundamentals: bool = True,
) -> Forecast:
    """Update a forecast from fundamentals with the polls known on ``as_of``.

    Args:
        step_days: The length of a step: 14, as in the paper, or 1.
        use_fundamentals: Whether the fundamentals enter as an election-day poll. Without it they
            only stand in where there is no poll at all.
    """
    check_choice("step_days", step_days, (1, _FORTNIGHT))
    base, districts = fundamentals.outcomes, fundamentals.table["district"]
    contested = base.total_sd > 0
    table, unused = _usable(polls.table, districts.filter(contested), year)
    election = election_day(year)
    first = min([as_of, *table["date"].sort().head(1)])
    calendar = _Calendar(election, step_days, (election - first).days // step_days + 1)
    national, local = table.filter(district=NATION), table.remove(district=NATION)

    pseudo_mean, pseudo_variance = _pseudo_polls(base)
    anchored = use_fundamentals or national.is_empty()
    pollsters = national["pollster"].drop_nulls().value_counts(name="polls").sort("pollster")
    pseudo = (pseudo_mean[0], pseudo_variance[0]) if anchored else None
    walk = _national_walk(national, pollsters["pollster"], calendar, pseudo)
    trend, trend_variance = moments(walk.weights, walk.means, walk.variances)
    race = _positions(local["district"], districts)
    step = calendar.step_of(local["date"])
    seen = Observations(
        step, race, local["dem_share"].to_numpy() - trend[step], local["variance"].to_numpy()
    )
    own = _deviations(seen, pseudo_mean[1:], pseudo_variance[1:], calendar, use_fundamentals)

    national_weight = anchored * walk.weights @ walk.variances[:, -1] / pseudo_variance[0]
    on_fundamentals = np.append(national_weight, own.fundamentals_weight).clip(0, 1)
    counts = np.append(national.height, np.bincount(race, minlength=len(districts)))
    weights = pl.DataFrame(
        {
            "district": [NATION, *districts],
            "polls": counts,
            "poll_weight": np.where(counts > 0, 1 - on_fundamentals, 0),
            "fundamentals_weight": np.where(counts > 0, on_fundamentals, 1),
            "fundamentals": pseudo_mean,
            "estimate": np.append(trend[-1], own.mean),
            "sd": np.sqrt(np.append(trend_variance[-1], own.variance)),
        }
    )
    moves = {
        "national_polls": np.full(len(districts), trend[-1] - pseudo_mean[0]),
        "district_polls": own.mean - pseudo_mean[1:],
    }
    margin = _Z95 * np.sqrt(trend_variance)
    polls_alone = Note(
        "polls-alone",
        ASSUMPTION,
        "Where there is no poll, the fundamentals stand in; elsewhere they are not used.",
    )
    return Forecast.of(
        fundamentals.table.select("district", "certain").hstack(weights[1:, 1:3]),
        _outcomes(walk, own, contested, base.expected),
        title=f"House {year}, from polls and fundamentals (incerti-polls)",
        model="incerti-polls",
        year=year,
        as_of=as_of,
        seats_needed=fundamentals.seats_needed,
        trend=pl.DataFrame(
            {
                "date": calendar.last_days(),
                "dem_share": trend,
                "lower": trend - margin,
                "upper": trend + margin,
            }
        ),
        house_effects=pollsters.select(
            "pollster",
            pl.Series("house_effect", walk.house_mean),
            pl.Series("se", walk.house_sd),
            "polls",
        ).sort("house_effect", "pollster"),
        poll_weights=weights.filter(np.append(True, contested)),
        causes=_causes(fundamentals, moves, contested),
        polls=table,
        own_national_vote=float(trend[-1]),
        diagnostics={
            "national_step_sd": calendar.fortnight_sd(walk.weights),
            "district_step_sd": own.step_sd,
            "national_polls": national.height,
            "district_polls": local.height,
            "polled_districts": local["district"].n_unique(),
        },
        seed=fundamentals.seed,
        step_days=step_days,
        use_fundamentals=use_fundamentals,
        dropped=pl.concat([fundamentals.dropped, polls.dropped, unused]),
        notes=fundamentals.notes if use_fundamentals else [*fundamentals.notes, polls_alone],
    )


def _usable(
    polls: pl.DataFrame, contested: pl.Series, year: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    previous = election_day(HOUSE.previous_election(year))
    reasons = {
        "it is from before the previous election": pl.col("date") < previous,
        "its district is not a contested race": ~pl.col("district").is_in([NATION, *contested]),
    }
    unused = []
    for reason, rule in reasons.items():
        unused.append(dropped_polls(polls.filter(rule), reason))
        polls = polls.filter(~rule)
    return polls, pl.concat(unused)


def _pseudo_polls(base: Outcomes) -> tuple[Floats, Floats]:
    """The predictive means and variances of the mean district vote, then of each race less it."""
    races = len(base.mean)
    swings = base.swings - base.weights @ base.swings
    national = swings.mean(axis=1)
    own = base.total_sd**2 - base.weights @ swings**2
    pooled = own.sum() / races**2
    relative = base.weights @ (swings - national[:, None]) ** 2 + own * (1 - 2 / races) + pooled
    level = base.expected.mean()
    variances = np.append(base.weights @ national**2 + pooled, relative)
    return np.append(level, base.expected - level), np.maximum(variances, 1e-10)


def _national_walk(
    polls: pl.DataFrame,
    pollsters: pl.Series,
    calendar: _Calendar,
    pseudo: tuple[float, float] | None,
) -> Smoothed:
    columns = [
        calendar.step_of(polls["date"]),
        _positions(polls["pollster"], pollsters),
        polls["dem_share"].to_numpy(),
        polls["variance"].to_numpy(),
    ]
    if pseudo is not None:
        last = (calendar.steps - 1, -1, *pseudo)
        columns = [np.append(column, value) for column, value in zip(columns, last, strict=True)]
    return smooth(Observations(*columns), calendar.steps, calendar.prior(), HOUSE_SD)


def _deviations(
    polls: Observations, mean: Floats, variance: Floats, calendar: _Calendar, anchored: bool
) -> _Deviations:
    """Filter each district up to its pseudo-poll, N(``mean``, ``variance``), or past its polls."""
    races, end, prior = len(mean), calendar.steps - 1, calendar.prior()
    with_pseudo = np.full(races, True) if anchored else ~np.isin(np.arange(races), polls.group)
    step = np.append(polls.step, np.full(with_pseudo.sum(), end))
    race = np.append(polls.group, np.flatnonzero(with_pseudo))
    order = np.lexsort((step, race))
    values = np.append(polls.value, mean[with_pseudo])[order]
    variances = np.append(polls.variance, variance[with_pseudo])[order]
    walks = filter_walks(Observations(step[order], race[order], values, variances), prior)
    last = np.cumsum(np.bincount(race)) - 1
    ahead = walks.variances[:, last] + prior.variances[:, None] * (end - step[order][last])
    return _Deviations(
        *moments(walks.weights, walks.means[:, last], ahead),
        fundamentals_weight=with_pseudo * (walks.weights @ ahead) / variance,
        step_sd=calendar.fortnight_sd(walks.weights),
    )


def _outcomes(walk: Smoothed, own: _Deviations, contested: Bools, certain: Floats) -> Outcomes:
    """μ_T + ξ_iT. The nodes carry μ_T's whole mixture; each ξ_iT has its exact two moments."""
    means, variances = walk.means[:, -1], walk.variances[:, -1]
    centre, variance = moments(walk.weights, means, variances)
    nodes, weights = normal_nodes(_NODES, 1)
    shocks = nodes * np.sqrt(variance)
    heights = np.exp(0.5 * nodes**2 - 0.5 * (centre + shocks - means) ** 2 / variances)
    weights = weights * (heights @ (walk.weights / np.sqrt(variances)))
    return Outcomes(
        mean=np.where(contested, centre + own.mean, certain),
        sd=np.where(contested, np.sqrt(own.variance), 0),
        loadings=contested[:, None] * 1.0,
        shocks=shocks,
        weights=weights / weights.sum(),
        scale=np.ones(_NODES),
        tail_weight=np.zeros(_NODES),
    )


def _causes(fundamentals: Forecast, moves: dict[str, Floats], contested: Bools) -> pl.DataFrame:
    added = fundamentals.table.select("district").hstack(pl.DataFrame(moves)).filter(contested)
    long = added.unpivot(index="district", variable_name="cause", value_name="effect")
    return pl.concat([part for part in (fundamentals.causes, long) if part is not None])


def _positions(names: pl.Series, among: pl.Series) -> Ints:
    """Where each name stands in ``among``; −1 for a null."""
    places = {name: place for place, name in enumerate(among)}
    return np.array([places.get(name, -1) for name in names], np.int64)
