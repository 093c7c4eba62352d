"""The specification of a U.S. state's chamber, which needs nothing but its own returns.

Each district has a normal vote: its share in a tied nation with no incumbent. A Kalman filter
follows that through the district's results, and a lean is weighed against it where there is one.

The constants are on the stretched scale of :func:`~.records.stretch`. They were fitted once, by
likelihood, to 38 lower chambers' elections of 1998 to 2016 (Princeton's returns). Those of the
regression are only priors, which a chamber's own elections revise.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy

from hustings.core import slates
from hustings.core.calendar import PRESIDENTIAL_TERM
from hustings.core.tables.races import SIGN
from hustings.forecasting.causes import MONEY, NATION
from hustings.forecasting.full.belief import Belief
from hustings.forecasting.full.components import columns_of
from hustings.forecasting.full.districts import Districts, Placement
from hustings.forecasting.full.offices import DISTRICTS
from hustings.forecasting.full.records import stretch
from hustings.forecasting.full.specification import (
    Background,
    Predictor,
    Shock,
    Specification,
    Spread,
    by_trait,
)
from hustings.numerics.arrays import Floats

_DRIFT = 0.05  # of a normal vote in two years
_REDRAWING = 0.047  # the further step when its lines are redrawn
_NOISE = 0.045  # of one result about it
_LEAN_ERROR = 0.084  # of a lean about it
_BETWEEN_DISTRICTS, _PRIOR_DISTRICTS = 0.2, 5  # a first guess at their spread, and its weight
_UNOPPOSED, _UNOPPOSED_NOISE = (
    0.195,
    0.195,
)  # a walkover counts as a vague result at least this good
_TOKEN_SHARE = 0.1  # a rival with less was seldom on the ballot, so the race is a walkover too
_LARGEST_SURPRISE = 3  # standard deviations; a result further out counts as that far
_PER_NATION, _PER_MIDTERM, _PER_INCUMBENT = 0.67, -0.008, 0.037  # what is taken out of a result
_RUNS_AGAIN = 0.76  # of seats have their member on the ballot
_TYPICAL_ERROR = 0.05  # at which the error's size is stated

# From the districts with several members in eight states, to 2016.
_SLATE_STEP = 0.045  # between a district's races, for one normal score of their place in it
_SLATE_SHOCK, _SLATE_OWN = 0.8, 0.55  # of a lone race's error: what they share, and what not

# Where the last election is not in the returns, its holder must have stood in that one too.
_SIDE = pl.when("holder_unknown").then(_RUNS_AGAIN**2 * pl.col("holder")).otherwise("incumbent")
_IS_CONTEST = pl.col("dem_share").is_between(_TOKEN_SHARE, 1 - _TOKEN_SHARE)
_SEVERAL = pl.col("seats").fill_null(1) > 1
_MIDTERM = pl.col("president").replace_strict(SIGN, default=0) * (
    pl.col("year") % PRESIDENTIAL_TERM != 0
)
_WINNER = pl.coalesce("winner", "certain").replace_strict(SIGN, default=0)
_ERROR_SIZE = (pl.col("normal_variance") + _NOISE**2).sqrt() / _TYPICAL_ERROR
_OWN_SD = 0.03


class NormalVote(NamedTuple):
    """What is known of a district after its election of ``year``.

    Attributes:
        mean: Its normal vote.
        variance: The doubt about that.
        residual: How far that election's result lay above it.
        holder: 1 if Democrats won its seats, −1 if Republicans did, and between for a split.
        walkover: The same, if they were not contested; otherwise zero.
    """

    year: int
    mean: float
    variance: float
    residual: float = 0.0
    holder: float = 0.0
    walkover: float = 0.0


def with_normal_votes(races: pl.DataFrame, background: Background) -> pl.DataFrame:
    """Add the predictors of a legislative race. No row reads its own result or a later one."""
    counted = races.filter(pl.col("dem_share").is_not_null())["election"].unique()
    nation = {day: background.national_vote(day) - 0.5 for day in counted}
    races = races.with_columns(
        pl.col("incumbent").cast(pl.Float64),
        vote=pl.when(_IS_CONTEST).then(stretch(pl.col("dem_share"))),
        nation=pl.col("election").replace_strict(nation, default=0.0, return_dtype=pl.Float64),
    )
    known: dict[str, NormalVote] = {}
    years = []
    for rows in races.partition_by("year", maintain_order=True):
        districts = _districts(rows)
        before = _carried_forward(districts, rows, known)
        centre = _centre(known) if known else None
        known |= _observed(districts, before)
        expected = pl.DataFrame(list(before.values()), NormalVote._fields, orient="row")
        expected = expected.drop("year").with_columns(centre=pl.lit(centre, pl.Float64))
        years.append(rows.hstack(expected[_index(rows, pl.Series(list(before)))]))
    return _weighed_against_leans(_with_state_leans(pl.concat(years), background.related))


def _centre(known: dict[str, NormalVote]) -> float:
    """The mean district's normal vote."""
    return float(np.mean([each.mean for each in known.values()])) if known else 0.0


def _with_state_leans(races: pl.DataFrame, presidential: pl.DataFrame) -> pl.DataFrame:
    """Add the ``state_lean`` at the last ``presidential`` election before each race."""
    leans = presidential.drop_nulls("lean_after").sort("year")
    leans = leans.select(pl.col("year") + 1, state="district", state_lean="lean_after")
    return races.join_asof(leans, on="year", by="state", check_sortedness=False)


def _index(rows: pl.DataFrame, districts: pl.Series) -> pl.Series:
    """The place of each race's district among ``districts``."""
    return rows.select(slates.DISTRICT.replace_strict(districts, range(len(districts)))).to_series()


def _districts(rows: pl.DataFrame) -> pl.DataFrame:
    """One election by district: where its members came from, and its result net of the rest."""
    others = _PER_NATION * pl.col("nation") + _PER_MIDTERM * _MIDTERM
    others += _PER_INCUMBENT * pl.col("incumbent") + _SLATE_STEP * _place_score()
    rows = rows.with_columns(net=pl.col("vote") - others, side=_WINNER)
    return rows.group_by(name=slates.DISTRICT, maintain_order=True).agg(
        pl.first("year"),
        pl.any("redrawn"),
        origin=slates.district_of(pl.col("last_district")).drop_nulls().min(),
        result=pl.mean("net"),
        holder=pl.mean("side"),
        settled=pl.coalesce("winner", "certain").is_not_null().any(),
    )


def _renumbered(rows: pl.DataFrame, known: dict[str, NormalVote]) -> float:
    """The share of districts whose names now mean another place, judged by the incumbents.

    A member may be known to have come from another district. Where only the member's party is
    known, about half of such moves show, as a member of the party that did not hold the seat.
    """
    sitting = rows.filter(pl.col("incumbent") != 0, ~pl.col("may_retire")).select(
        slates.DISTRICT, slates.district_of(pl.col("last_district")), "incumbent"
    )
    strays = [
        origin != district
        if origin
        else 2 * (district not in known or side * known[district].holder < 0)
        for district, origin, side in sitting.iter_rows()
    ]
    return min(float(np.mean(strays)), 1.0) if strays else 0.0


def _carried_forward(
    districts: pl.DataFrame, rows: pl.DataFrame, known: dict[str, NormalVote]
) -> dict[str, NormalVote]:
    """Each district's normal vote before this election.

    A member brings that of the district that they last won. Any other district keeps its own, but
    with the chance that its name has moved it could be any of the chamber's.
    """
    means = np.array([each.mean for each in known.values()])
    centre = _centre(known)
    squares = ((means - centre) ** 2).sum() + _PRIOR_DISTRICTS * _BETWEEN_DISTRICTS**2
    between = squares / (len(means) + _PRIOR_DISTRICTS)
    renumbered = _renumbered(rows, known)
    before = {}
    for name, year, redrawn, origin in districts["name", "year", "redrawn", "origin"].iter_rows():
        last = known.get(origin) or known.get(name)
        if last is None:
            before[name] = NormalVote(year, centre, between)
            continue
        kept = 1.0 if origin in known else 1 - renumbered
        variance = last.variance + _DRIFT**2 * (year - last.year) / 2 + _REDRAWING**2 * redrawn
        gap = last.mean - centre
        before[name] = NormalVote(
            year,
            centre + kept * gap,
            kept * variance + (1 - kept) * between + kept * (1 - kept) * gap**2,
            kept * last.residual,
            kept * last.holder,
            kept * last.walkover,
        )
    return before


def _observed(districts: pl.DataFrame, before: dict[str, NormalVote]) -> dict[str, NormalVote]:
    """The same after the election: one step of the Kalman filter."""
    after = {}
    for name, result, holder, settled in districts[
        "name", "result", "holder", "settled"
    ].iter_rows():
        prior = before[name]
        if not settled:
            after[name] = prior
            continue
        seen, noise = result, _NOISE
        if result is None:
            side = np.sign(holder)
            seen = side * max(_UNOPPOSED, side * prior.mean) if side else prior.mean
            noise = _UNOPPOSED_NOISE
        gain = prior.variance / (prior.variance + noise**2)
        largest = _LARGEST_SURPRISE * (prior.variance + noise**2) ** 0.5
        surprise = min(max(seen - prior.mean, -largest), largest)
        mean = prior.mean + gain * surprise
        residual, walkover = (0.0, holder) if result is None else ((1 - gain) * surprise, 0.0)
        variance = prior.variance * (1 - gain)
        after[name] = NormalVote(prior.year, mean, variance, residual, holder, walkover)
    return after


def _weighed_against_leans(races: pl.DataFrame) -> pl.DataFrame:
    """Split each normal vote into the parts from past results and from the lean, by precision.

    ``lean_gap`` is how far the whole chamber's past results lie from its leans, and ``state_gap``
    how far the state's vote for president lies from them: legislatures have moved towards it. Where
    there is no lean, the normal vote takes its place in the table.
    """
    past, lean = pl.col("mean"), stretch(0.5 + pl.col("lean"))
    by_precision = _LEAN_ERROR**2 / (_LEAN_ERROR**2 + pl.col("variance"))
    on_past = pl.when(lean.is_null()).then(1.0).otherwise(by_precision)
    has_past = pl.col("variance") < _BETWEEN_DISTRICTS**2 / 2
    gap = (past - lean).filter(has_past).mean().over("year")
    return races.with_columns(
        from_past=on_past * past,
        from_lean=((1 - on_past) * lean).fill_null(0),
        lean_gap=(1 - on_past) * gap,
        state_gap=on_past * (stretch(0.5 + pl.col("state_lean")) - pl.col("centre")),
        normal_variance=on_past * pl.col("variance"),
        last_ahead=pl.when(pl.col("residual") != 0).then("residual"),
        lean=pl.coalesce("lean", (2 * past).tanh() / 2),
        doubt=0.0,
    ).drop("mean", "variance")


def _place_score() -> pl.Expr:
    """The normal score of a race's place among its district's; zero for a lone seat.

    It is zero too where a past election gives only one share for the whole district.
    """
    seats = pl.col("seats").fill_null(1)
    quantile = (seats - slates.PLACE + 0.625) / (seats + 0.25)
    score = quantile.map_batches(scipy.special.ndtri, pl.Float64)
    shares = pl.col("dem_share")
    one_share = ((shares.n_unique() == 1) & (shares.count() > 1)).over("year", slates.DISTRICT)
    return pl.when(one_share).then(0.0).otherwise(score)


def _pooled(name: str, cause: str, column: pl.Expr, effect: float, sd: float) -> Predictor:
    """A predictor whose ``effect`` over all states differs by about ``sd`` in any one of them."""
    return Predictor(name, cause, column, sd, prior_mean=effect / sd, prior_sd=1.0, step_sd=0.4)


_NATION = Predictor(NATION, NATION, pl.col("nation"), prior_mean=0.86, prior_sd=0.1, step_sd=0.03)
STATE_SWING = Shock("state", 0.02, by_trait(pl.lit(1.0)))
"""What a state's races share in one election, beyond the nation."""

LEGISLATURE = replace(
    DISTRICTS,
    prepare=with_normal_votes,
    predictors=(
        _NATION,
        _pooled("intercept", NATION, pl.lit(1.0), 0.0, 0.005),
        _pooled("midterm", NATION, _MIDTERM, -0.006, 0.003),
        _pooled("past_results", "past results", pl.col("from_past"), 0.875, 0.06),
        _pooled("lean", "lean", pl.col("from_lean"), 1.14, 0.08),
        _pooled("lean_gap", "past results", pl.col("lean_gap"), 0.87, 0.15),
        _pooled("state_gap", "lean", pl.col("state_gap"), 0.28, 0.08),
        _pooled("incumbent", "incumbency", _SIDE, 0.013, 0.01),
        # Where little is known of a district, its member's party says more.
        _pooled("member_party", "incumbency", _SIDE * pl.col("normal_variance").sqrt(), 0.535, 0.1),
        _pooled("freshman", "incumbency", _SIDE * pl.col("freshman"), -0.007, 0.004),
        _pooled("record", "past results", pl.col("residual") * _SIDE.abs(), 0.275, 0.1),
        _pooled("open_seat", "past results", pl.col("holder") * (_SIDE == 0), 0.008, 0.004),
        _pooled("walkover", "past results", pl.col("walkover"), -0.01, 0.004),
        *(each for each in DISTRICTS.predictors if each.cause == MONEY),
    ),
    shocks=(STATE_SWING,),
    spreads=(
        Spread("doubt", _ERROR_SIZE.log(), prior_mean=0.97),
        Spread("open", 1 - _SIDE.abs(), prior_mean=0.25),
        Spread("safe", (pl.col("from_past") + pl.col("from_lean")).abs(), prior_mean=0.53),
    ),
    own_sd=_OWN_SD,
    nation=_NATION,
    carried=None,
)


def with_slates(specification: Specification) -> Specification:
    """The same, for a chamber in which some districts elect several members.

    A district's races share most of their error, and lie in order about its normal vote.
    """
    size = _ERROR_SIZE if specification is LEGISLATURE else pl.lit(1.0)

    def by_district(races: pl.DataFrame) -> Floats:
        names = races.select(pl.when(_SEVERAL).then(slates.DISTRICT)).to_series()
        shared = (
            names.fill_null("").to_numpy()[:, None] == names.drop_nulls().unique().sort().to_numpy()
        )
        loadings: Floats = shared * columns_of(races, [size])
        return loadings

    place = _pooled("place_in_slate", "lean", _place_score(), _SLATE_STEP, 0.02)
    district = Shock("district", _SLATE_SHOCK * specification.own_sd, by_district)
    several = Spread("several_members", _SEVERAL, prior_mean=float(np.log(_SLATE_OWN)))
    return replace(
        specification,
        predictors=(*specification.predictors, place),
        shocks=(*specification.shocks, district),
        spreads=(*specification.spreads, several),
    )


def with_state_swings(
    apart: Belief, offices: Sequence[Districts], placed: Sequence[Placement]
) -> Belief:
    """Put two chambers of one state on one factor for its swing. No race's variance changes.

    From 2012 to 2016, the swings of 28 states' two chambers differed by no more than their noise.

    Args:
        apart: The beliefs that are ``placed`` for the ``offices``, side by side.
    """
    loadings, first_factor = apart.loadings.copy(), 0
    factor_of_state: dict[str, int] = {}
    for office, placement in zip(offices, placed, strict=True):
        specification = office.best.fit.specification
        if specification.shocks[0] == STATE_SWING:
            own = first_factor + len(specification.predictors)
            shared = factor_of_state.setdefault(office.races["state"][0], own)
            loadings[:, own] = 0
            loadings[:, shared] += apart.loadings[:, own]
        first_factor += placement.belief.loadings.shape[1]
    return replace(apart, loadings=loadings)
