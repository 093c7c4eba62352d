"""Each body on its own scale."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.core.notes import Note
from hustings.core.result import Value
from hustings.core.tables.answers import Answers
from hustings.core.tables.rollcalls import RollCalls
from hustings.errors import InputError
from hustings.numerics.arrays import Floats
from hustings.numerics.jobs import run_jobs
from hustings.scaling.chains import Sampling
from hustings.scaling.irt.estimate import fit_irt
from hustings.scaling.irt.responses import screened
from hustings.wording import command

QUESTIONNAIRE = "questionnaire"
MAX_NUMBERS = 50_000_000
_CHAINS = 2


@dataclass(frozen=True, eq=False)
class LocalFit:
    """One body in one session, or the questionnaire.

    Attributes:
        seats: ``id, name, party, state, body, session, label, surveyed, score, se, votes`` and
            the dates of a member's ``first`` and ``last`` votes, where known.
        draws: (draws, members), chain after chain.
        notes: On how the questionnaire was read.
    """

    seats: pl.DataFrame
    draws: Floats
    diagnostics: Mapping[str, Value]
    dropped: pl.DataFrame
    notes: tuple[Note, ...]
    publishers: tuple[str, ...]


def scale_each(
    bodies: Sequence[RollCalls | Answers], *, draws: int, seed: int, min_votes: int | None
) -> list[LocalFit]:
    """Sample each posterior. Only means and spreads are needed, so short chains suffice."""
    _check_size(bodies, draws)
    sampling = Sampling(draws=draws, chains=_CHAINS, seed=seed, max_rhat=1.05, min_ess=100)
    tasks = [(body, sampling, min_votes) for body in bodies]
    return run_jobs(_scale, tasks, "Scaling each body")


def _check_size(bodies: Sequence[RollCalls | Answers], draws: int) -> None:
    if len(bodies) < 2:
        raise InputError(
            "Bridging needs two or more bodies or sessions, or a questionnaire. Give several "
            "files, or add a body or session column; to scale one body, use "
            f"{command('scale irt', 'irt')}."
        )
    seats = sum(body.members.height for body in bodies)
    if seats * draws > MAX_NUMBERS:
        raise InputError(
            f"{draws:,} draws of {seats:,} seats is past the limit of {MAX_NUMBERS:,} numbers. "
            "Ask for fewer draws."
        )


def _scale(task: tuple[RollCalls | Answers, Sampling, int | None]) -> LocalFit:
    data, sampling, min_votes = task
    surveyed = isinstance(data, Answers) and not data.label
    label = QUESTIONNAIRE if surveyed else data.label or "votes"
    sampling = replace(sampling, seed=sampling.seed * 2**32 + zlib.crc32(label.encode()))
    try:
        fit = fit_irt(
            screened(data, lop=0, min_votes=None if surveyed else min_votes), sampling=sampling
        )
    except InputError as error:
        raise InputError(f"{label}: {error.message}") from None
    assert fit.draws is not None
    votes = fit.sessions[0]
    state = pl.col("state") if "state" in fit.table.columns else pl.lit(None, pl.String)
    seats = fit.table.select(
        *("id", "name", "party", "score", "se", "votes"),
        state=state,
        body=pl.lit(QUESTIONNAIRE if surveyed else data.body, pl.String),
        session=pl.lit(data.session, pl.String),
        label=pl.lit(label),
        surveyed=surveyed,
        **_service(votes),
    )
    pooled = fit.draws.reshape(-1, seats.height)
    spaced = pooled[np.arange(sampling.draws) * len(pooled) // sampling.draws]
    notes = data.notes if surveyed else ()
    return LocalFit(seats, spaced, fit.diagnostics, fit.dropped, notes, fit.publishers)


def _service(votes: RollCalls) -> dict[str, pl.Series | pl.Expr]:
    dates = votes.items.get_column("date", default=None)
    if dates is None or dates.dtype != pl.Date or dates.has_nulls():
        return dict.fromkeys(("first", "last"), pl.lit(None, pl.Date))
    order = dates.arg_sort()
    dates, voted = dates[order], votes.votes[:, order.to_numpy()] != 0
    first, from_end = voted.argmax(axis=1), voted[:, ::-1].argmax(axis=1)
    return {"first": dates[first], "last": dates.reverse()[from_end]}
