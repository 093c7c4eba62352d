"""Each body on its own scale."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.notes import Note
from hustings.core.result import Value
from hustings.core.tables.answers import Answers
from hustings.core.tables.rollcalls import RollCalls
from hustings.errors import InputError
from hustings.numerics.arrays import Floats
from hustings.numerics.jobs import run_jobs
from hustings.scaling.benches import sittings
from hustings.scaling.irt.assumptions import Assumptions
from hustings.scaling.irt.estimate import fit_irt
from hustings.scaling.irt.point import PointEstimate, point_estimate
from hustings.scaling.irt.responses import screened
from hustings.wording import command

QUESTIONNAIRE = "questionnaire"
MAX_NUMBERS = 50_000_000


@dataclass(frozen=True, eq=False)
class LocalFit:
    """One body in one session, or the questionnaire.

    Attributes:
        seats: ``id, name, party, state, body, session, label, surveyed, score, se, votes``,
            whether each was ``sitting`` when the body was at its fullest, and the dates of a
            member's ``first`` and ``last`` votes, where known.
        draws: (draws, members).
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
    """Only means and spreads are needed, so a normal approximation to each posterior suffices."""
    _check_size(bodies, draws)
    tasks = [(body, draws, seed, min_votes) for body in bodies]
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


def _scale(task: tuple[RollCalls | Answers, int, int, int | None]) -> LocalFit:
    data, count, seed, min_votes = task
    surveyed = isinstance(data, Answers) and not data.label
    label = QUESTIONNAIRE if surveyed else data.label or "votes"
    try:
        responses = screened(data, lop=0, min_votes=None if surveyed else min_votes)
        point = point_estimate(responses, None, 1, Assumptions(), marginal=True)
        fit = fit_irt(responses, point=point)
    except InputError as error:
        raise InputError(f"{label}: {error.message}") from None
    votes = fit.sessions[0]
    state = pl.col("state") if "state" in fit.table.columns else pl.lit(None, pl.String)
    seats = fit.table.select(
        *("id", "name", "party", "score", "se", "votes"),
        state=state,
        body=pl.lit(QUESTIONNAIRE if surveyed else data.body, pl.String),
        session=pl.lit(data.session, pl.String),
        label=pl.lit(label),
        surveyed=surveyed,
        sitting=pl.col("id").is_in(sittings(votes)[-1].ids.implode()),
        **_service(votes),
    )
    random = np.random.default_rng([seed, zlib.crc32(label.encode())])
    draws = _draws(point, seats["score"].to_numpy(), count, random)
    notes = data.notes if surveyed else ()
    return LocalFit(seats, draws, fit.diagnostics, fit.dropped, notes, fit.publishers)


def _draws(point: PointEstimate, scores: Floats, count: int, random: np.random.Generator) -> Floats:
    """(count, members) about ``scores``, each with mean 0 and SD 1."""
    errors = (point.errors.draws(count, random) @ point.scale.to_scores)[..., 0]
    draws = scores + errors - errors.mean(axis=0)
    draws -= draws.mean(axis=1, keepdims=True)
    return np.asarray(draws / draws.std(axis=1, ddof=1, keepdims=True))


def _service(votes: RollCalls) -> dict[str, pl.Series | pl.Expr]:
    dates = votes.items.get_column("date", default=None)
    if dates is None or dates.dtype != pl.Date or dates.has_nulls():
        return dict.fromkeys(("first", "last"), pl.lit(None, pl.Date))
    order = dates.arg_sort()
    dates, voted = dates[order], votes.votes[:, order.to_numpy()] != 0
    first, from_end = voted.argmax(axis=1), voted[:, ::-1].argmax(axis=1)
    return {"first": dates[first], "last": dates.reverse()[from_end]}
