"""Simulated state legislatures, some of whose members answer one questionnaire."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.simulate.rollcalls import questionnaire, voting


@dataclass(frozen=True)
class States:
    """Simulated files, and the truth behind them.

    Attributes:
        votes: Long: ``id, item, vote, body, party``.
        questionnaire: Wide: ``id, q1, q2, ...``.
        truth: ``id, name, party, body, position``, with mean 0 and SD 1.
    """

    votes: pl.DataFrame
    questionnaire: pl.DataFrame
    truth: pl.DataFrame


def states(
    count: int = 50,
    members: int = 100,
    items: int = 300,
    *,
    questions: int = 40,
    levels: int = 2,
    response: float = 0.3,
    drift: float = 0.2,
    seed: int = 0,
) -> States:
    """States that differ in their centre, their polarization and their parties' sizes.

    Each votes on its own agenda. A share ``response`` of members answer the questionnaire, from
    a position that is off their own by a normal error of SD ``drift``.
    """
    random = np.random.default_rng([seed, 3])
    shape, column = (count, members), (count, 1)
    right = random.random(shape) < random.uniform(0.3, 0.7, column)
    positions = random.normal(0, 0.4, column) + random.normal(0, 0.35, shape)
    positions += np.where(right, 1, -1) * random.uniform(0.4, 1.1, column)
    positions = (positions - positions.mean()) / positions.std(ddof=1)
    people, votes = [], []
    for number, own in enumerate(positions):
        body = f"State {number + 1}"
        ids = pl.Series("id", [f"{number + 1}-{seat + 1}" for seat in range(members)])
        who = ids.to_frame().with_columns(
            name="Simulated member " + pl.col("id"),
            party=pl.Series(np.where(right[number], "R", "D")),
            body=pl.lit(body),
        )
        local = ((own - own.mean()) / own.std())[:, None]
        cast = voting(who, local, items, seed=int(random.integers(2**31))).long()
        votes.append(cast.join(who.drop("name"), on="id", maintain_order="left"))
        people.append(who.with_columns(position=own))
    truth = pl.concat(people)
    answered = np.sort(np.argsort(random.random(shape))[:, : round(response * members)])
    respondents = truth[(answered + members * np.arange(count)[:, None]).ravel()]
    stated = respondents["position"].to_numpy() + random.normal(0, drift, respondents.height)
    answers = questionnaire(
        respondents.select("id"), stated[:, None], questions, levels=levels, seed=seed
    )
    return States(pl.concat(votes), answers, truth)
