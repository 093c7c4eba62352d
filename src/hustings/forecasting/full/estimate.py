"""One day's forecast: the nation, each office's races around it, and then their polls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.forecasting.causes import OTHER_POLLS, OWN_POLLS
from hustings.forecasting.full.belief import Belief, side_by_side
from hustings.forecasting.full.components import (
    EACH_ROW,
    Component,
    ErrorModel,
    FittedErrors,
    Slope,
)
from hustings.forecasting.full.districts import Districts, Placement, place
from hustings.forecasting.full.field import in_a_wave
from hustings.forecasting.full.legislature import with_state_swings
from hustings.forecasting.full.nation import Nation, NationalEnvironment
from hustings.forecasting.full.nationwide import IS_NATIONWIDE, summed, with_coattails
from hustings.forecasting.full.poll_errors import OF_ITS_RACE, adjusted
from hustings.forecasting.full.poll_update import Prior, update
from hustings.forecasting.full.regression import Election
from hustings.numerics.arrays import Floats

_LINK = Slope("link", 0.0, 1.0, pl.col("house"))
_MODEL = ErrorModel((Component("election", 0.02), Component("own", 0.05, by=EACH_ROW)), (_LINK,))
_PRIOR_SEATS = 4  # about (a race's own error / its state's shock)²: a small state's mean is shrunk
_MOST_OF_OWN = 0.5  # the link may explain no more of a statewide race's own variance


@dataclass(frozen=True, eq=False)
class OfficeToday:
    """One office on one day.

    Attributes:
        districts: Its races, and the regression.
        polls: The polls of those races that count.
        poll_error: How such polls have erred.
        composition: How far its races lean from the whole chamber.
        dropped: What was left out.
    """

    districts: Districts
    polls: pl.DataFrame
    poll_error: FittedErrors
    composition: float
    dropped: pl.DataFrame

    @property
    def nationwide(self) -> bool:
        """Whether its races are one national contest, whose popular vote is their last row."""
        return bool(self.districts.races.select(IS_NATIONWIDE.any()).item())

    def named(self, name: pl.Expr) -> "OfficeToday":
        """With each race, and its polls, under another ``district``."""
        districts = replace(self.districts, races=self.districts.races.with_columns(district=name))
        return replace(self, districts=districts, polls=self.polls.with_columns(district=name))


@dataclass(frozen=True, eq=False)
class Estimate:
    """A ``belief`` about every office's races in turn, and last the mean district's share.

    ``causes`` has ``race, district`` and a column for each cause, for the uncertain races.
    """

    belief: Belief
    causes: pl.DataFrame


def estimate(
    offices: Sequence[OfficeToday],
    environment: NationalEnvironment,
    state_links: Sequence[float] = (),
    coattails: Sequence[float] = (),
) -> Estimate:
    """Place the races, tie them together, and bring in their polls.

    Args:
        state_links: How far each office after the first follows that one's races in its state.
        coattails: How far each office follows the nationwide one's race in its state.
    """
    nation = environment.nation
    placed = [_placed(each, nation) for each in offices]
    the_nation = Belief(np.array([nation.mean]), np.zeros((1, 1)), np.zeros(1))
    apart = side_by_side([*(each.belief for each in placed), the_nation])
    apart = with_state_swings(apart, [each.districts for each in offices], placed)
    if any(state_links):
        apart = linked(apart, [each.districts.races["state"] for each in offices], state_links)
    if any(coattails):
        top = [each.nationwide for each in offices].index(True)
        apart = with_coattails(apart, [each.districts.races for each in offices], coattails, top)
    swing = np.concatenate([*(each.swing for each in placed), [1.0]])

    races = pl.concat(
        (
            each.districts.races.select("district", OF_ITS_RACE, "certain", part=number)
            for number, each in enumerate(offices)
        ),
        how="diagonal_relaxed",
    ).with_row_index("race")
    uncertain = races.filter(pl.col("certain").is_null()).drop("certain")
    polls = []
    for number, office in enumerate(offices):
        rows = office.polls.join(uncertain.filter(part=number), "district", maintain_order="left")
        polls.append((adjusted(rows, environment.trend), office.poll_error))
    contested = np.zeros((len(offices), len(swing)), bool)
    seats = uncertain.remove(IS_NATIONWIDE)
    contested[seats["part"].to_numpy(), seats["race"].to_numpy()] = True
    updated = update(Prior(apart, swing, nation, contested), polls)

    shift = (updated.belief.mean - apart.mean)[: races.height]
    own_polls = updated.own_polls[: races.height]
    causes = pl.concat((pl.DataFrame(each.causes) for each in placed), how="diagonal")
    causes = causes.hstack(pl.DataFrame({OWN_POLLS: own_polls, OTHER_POLLS: shift - own_polls}))
    causes = races.select("race", "district").hstack(causes).filter(races["certain"].is_null())
    return Estimate(_with_certain_seats(updated.belief, races["certain"]), causes)


def _placed(office: OfficeToday, nation: Nation) -> Placement:
    placed = place(office.districts, nation.mean, office.composition)
    if office.nationwide:
        return summed(placed, office.districts.races)
    return replace(placed, swing=in_a_wave(placed.swing, placed.belief.mean, nation.campaign_left))


def _with_certain_seats(belief: Belief, certain: pl.Series) -> Belief:
    """A seat with one party on the ballot has a share of 1 or 0, and no error."""
    uncertain = np.append(certain.is_null().to_numpy(), True)
    settled = np.append((certain == "D").fill_null(False).to_numpy(), False)
    return Belief(
        np.where(uncertain, belief.mean, settled),
        belief.loadings * uncertain[:, None],
        belief.own * uncertain,
    )


def learn_link(
    house: Sequence[tuple[pl.DataFrame, Election]],
    statewide: Sequence[tuple[pl.DataFrame, Election]],
    coefficients: Floats,
) -> float:
    """The slope of statewide races' residuals on the shrunk mean residual of the state's seats."""
    by_year = {election.year: _state_means(races, election) for races, election in house}
    elections = []
    for races, election in statewide:
        if election.year in by_year:
            residual = pl.Series(election.vote - election.design @ coefficients).fill_nan(None)
            rows = races.select("state", error=residual, variance=0.0).drop_nulls("error")
            elections.append(
                (rows.join(by_year[election.year], "state", maintain_order="left"), 1.0)
            )
    return _MODEL.learn([each for each in elections if each[0].height]).slope(_LINK)


def linked(apart: Belief, states: Sequence[pl.Series], links: Sequence[float]) -> Belief:
    """Tie independent beliefs about several offices' races to those of the first.

    With M the mean over a state's races for the first office, each other race gains
    ``link·M·(the first office's shocks)``. Its variance comes out of its own, so no total changes.

    Args:
        states: The state of each race, for each office in turn.
        links: The slope of each office after the first.
    """
    first, *others = states
    leading = slice(0, len(first))
    following = slice(leading.stop, leading.stop + sum(map(len, others)))
    members = pl.concat(others).to_numpy()[:, None] == first.to_numpy()
    link = np.repeat(links, [len(each) for each in others])[:, None]
    means = link * members / np.maximum(members.sum(axis=1, keepdims=True), 1)
    gained = means @ apart.loadings[leading]
    variance, room = (gained**2).sum(axis=1), _MOST_OF_OWN * apart.own[following]
    loadings, own = apart.loadings.copy(), apart.own.copy()
    loadings[following] += gained * np.sqrt(room / np.maximum(variance, room))[:, None]
    own[following] -= np.minimum(variance, room)
    return Belief(apart.mean, loadings, own)


def _state_means(races: pl.DataFrame, election: Election) -> pl.DataFrame:
    seen = ~np.isnan(election.vote)
    design = np.column_stack([np.ones(seen.sum()), election.design[seen]])
    residual = election.vote[seen] - design @ np.linalg.lstsq(design, election.vote[seen])[0]
    rows = pl.DataFrame({"state": races["state"].filter(seen), "residual": residual})
    return rows.group_by("state").agg(house=pl.sum("residual") / (pl.len() + _PRIOR_SEATS))
