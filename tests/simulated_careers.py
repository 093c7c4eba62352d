"""A simulated House over many elections, with what would be known before the last one."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.core.districts import STATES
from hustings.core.tables.evidence import CandidateEvidence, Service, holder
from hustings.core.tables.races import SIGN
from hustings.numerics.arrays import Bools, Floats
from hustings.simulate.rollcalls import voting

_ELECTIONS = 8
_TURNOVER = 0.2
_SPREAD, _DRIFT, _NOISE = 0.1, 0.03, 0.04  # of a person, of a change, and of one term's score
_RATING_ERROR = 0.2
_DONORS = 150


@dataclass(frozen=True)
class Careers:
    """The ``evidence``, and the ``truth``: each nominee's ``district, party, truth`` if elected."""

    evidence: CandidateEvidence
    truth: pl.DataFrame


def careers(seats: int = 300, year: int = 2030, *, seed: int = 0) -> Careers:
    """Positions follow party, lean and state. Ratings and gifts follow positions, with noise."""
    random = np.random.default_rng(seed)
    state, lean = np.arange(seats) % len(STATES), random.normal(0, 0.13, seats)
    districts = [f"{list(STATES)[code]}-{n // len(STATES) + 1:02d}" for n, code in enumerate(state)]
    places = pl.DataFrame({"district": districts, "lean": lean})
    local = random.normal(0, 0.05, len(STATES))[state] - 0.5 * lean

    def entrants(democrat: Bools) -> Floats:
        return np.where(democrat, -0.35, 0.35) + local + random.normal(0, _SPREAD, seats)

    def chamber(when: int, democrat: Bools, since: Floats, position: Floats) -> pl.DataFrame:
        return places.with_columns(
            year=pl.lit(when, pl.Int64),
            party=np.where(democrat, "D", "R"),
            name=pl.format("Simulated {} of {}", "district", pl.Series(since.astype(int))),
            incumbent=since < when,
            position=position,
            score=position + random.normal(0, _NOISE, seats),
        )

    democrat, since, position = np.zeros(seats, bool), np.zeros(seats), np.zeros(seats)
    houses: list[pl.DataFrame] = []
    for when in range(year - 2 * _ELECTIONS, year + 1, 2):
        new = random.random(seats) < (_TURNOVER if houses else 1)
        democrat = np.where(new, lean + random.normal(0, 0.06, seats) > 0, democrat)
        since = np.where(new, when, since)
        position = np.where(new, entrants(democrat), position + random.normal(0, _DRIFT, seats))
        houses.append(chamber(when, democrat, since, position))
    rivals = chamber(year, ~democrat, np.full(seats, year), entrants(~democrat))
    served = pl.col("incumbent") | (pl.col("year") < year)
    runs = pl.concat([*houses, rivals]).with_columns(person=pl.when(served).then("name"))
    ratings = 4 + 2 * runs["position"] + pl.Series(random.normal(0, _RATING_ERROR, runs.height))
    runs = runs.with_columns(rating=ratings, rating_se=_RATING_ERROR, id=holder())
    sitting, running = runs.filter(year=year - 2), runs.filter(year=year)
    votes = voting(
        sitting.select("id", "name", "party"),
        2 * sitting["position"].to_numpy()[:, None],
        200,
        seed=seed,
    ).votes
    money = dict.fromkeys(("receipts", "spent", "cash"), pl.lit(None, pl.Float64))
    ended = pl.when(pl.col("year") < year - 2)
    terms = runs.filter(pl.col("year") < year).select(
        "person", "party", "year", "district", ended.then("score"), votes=ended.then(900.0)
    )
    evidence = CandidateEvidence(
        year=year,
        service=Service(terms, replace(votes, members=votes.members.with_columns(person="id"))),
        seats=pl.concat(houses).select(
            "year",
            "district",
            "lean",
            redrawn=False,
            incumbent=pl.col("incumbent") * pl.col("party").replace_strict(SIGN),
        ),
        campaigns=runs.drop("lean", "position", "score").with_columns(**money),
        gifts=_gifts(running, random),
    )
    return Careers(evidence, running.select("district", "party", truth="score"))


def _gifts(running: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    """Each donor gives mostly to the candidates near them."""
    distance = running["position"].to_numpy()[:, None] - random.uniform(-0.8, 0.8, _DONORS)
    chance = 0.5 * np.exp(-((distance / 0.25) ** 2))
    to, donor = np.nonzero(random.random(chance.shape) < chance)
    return running[to].select(
        "party",
        holder="id",
        donor=pl.Series(donor).cast(pl.String),
        amount=500.0 * random.integers(1, 11, len(to)),
        kind=pl.lit("direct"),
        interest=pl.lit(None, pl.String),
    )
