"""The scores from roll calls that a measure or a prediction is held against."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import polars as pl

from hustings.core.tables.rollcalls import RollCalls
from hustings.errors import InputError
from hustings.numerics.jobs import run_jobs
from hustings.scaling.nominate.dwnominate import fit_dwnominate
from hustings.scaling.unfolding.estimate import fit_unfolding

Benchmark = Literal["nominate", "unfolding"]
BENCHMARKS: dict[Benchmark, str] = {"nominate": "DW-NOMINATE", "unfolding": "Unfolding"}

_SCORES = pl.Schema({"id": pl.String, "label": pl.String, "benchmark": pl.Float64})


def fitted_nominate(sessions: Sequence[RollCalls]) -> pl.DataFrame:
    """``id, label, benchmark``: DW-NOMINATE fitted to each body's votes, where it can be."""
    parts = [pl.DataFrame(schema=_SCORES)]
    for body in dict.fromkeys(part.body for part in sessions):
        own = [part for part in sessions if part.body == body]
        try:
            fit = fit_dwnominate(own)
        except InputError:  # as when sessions share no members; the votes can still be predicted
            continue
        seats = [part.members.select("id", label=pl.lit(part.label)) for part in fit.sessions]
        parts.append(pl.concat(seats).with_columns(benchmark=fit.table["score"]))
    return pl.concat(parts).unique(["label", "id"])


def with_unfolding(seats: pl.DataFrame, sessions: Sequence[RollCalls]) -> pl.DataFrame:
    """``seats`` with each session's unfolding as ``benchmark``, on the former one's scale."""
    fits = pl.concat(run_jobs(_unfolding, sessions, "Unfolding"))
    rows = seats.join(fits, on=["label", "id"], how="left", suffix="_new", maintain_order="left")
    new = pl.col("benchmark_new")
    scaled = on_scale_of(new, pl.col("benchmark")).over("label")
    return rows.with_columns(benchmark=scaled.fill_nan(None).fill_null(new)).drop("benchmark_new")


def _unfolding(votes: RollCalls) -> pl.DataFrame:
    with suppress(InputError):  # a session that cannot be scaled has no benchmark
        scores = fit_unfolding(votes).table
        return scores.select("id", label=pl.lit(votes.label), benchmark="score")
    return pl.DataFrame(schema=_SCORES)


def on_scale_of(scores: pl.Expr, reference: pl.Expr) -> pl.Expr:
    """``scores`` with the mean, spread and direction of ``reference``, among those who have both.

    Each session's unfolding has a scale of its own. This puts them all on NOMINATE's, which holds
    over time, and keeps members' order and relative distances.
    """
    both = scores.is_not_null() & reference.is_not_null()
    ours, theirs = scores.filter(both), reference.filter(both)
    stretch = pl.corr(ours, theirs).sign() * theirs.std() / ours.std()
    return theirs.mean() + stretch * (scores - ours.mean())
