"""The scores that a test is about: the user's own, a result, or a published measure by name."""

import os
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from hustings.core.result import Result
from hustings.data.cache.store import Store
from hustings.data.publishers import voteview
from hustings.errors import InputError, some
from hustings.files.reading.own import Source, given
from hustings.files.typed import Day, day
from hustings.files.votes.score_tables import ScoreTable, conformed, legacy_table, read_scores
from hustings.validation.published import MEASURES, published_scores

_YEARLY = ("voter_perceptions", "voter_ratings", "cfscore_dynamic")


def load_scores(
    store: Store, scores: Source, measure: str | Sequence[str] = (), as_of: Day | None = None
) -> ScoreTable:
    """Read scores. A published measure keeps its true dates, whatever ``as_of`` says."""
    measures = [measure] if isinstance(measure, str) else list(measure)
    date = None if as_of is None else day("as_of", as_of)
    typed = given(scores)
    if isinstance(typed, Result):
        return read_scores(typed.table, measures or ["score"], date)
    if isinstance(typed, str) and not Path(typed).expanduser().exists():
        if typed == voteview.LEGACY_SCORES.name:
            return legacy_table(voteview.legacy_scores(store), measures)
        if names := published_names(scores):
            return published_table(names)
        if not Path(typed).suffix and os.sep not in typed:
            known = some([voteview.LEGACY_SCORES.name, *MEASURES], 30)
            raise InputError(f"{typed!r} is neither a file nor one of the measures {known}.")
    return read_scores(scores, measures, date)


def published_names(scores: Source) -> list[str]:
    """The published measures that ``scores`` names, separated by commas; none if it is a table."""
    typed = given(scores)
    if not isinstance(typed, str) or Path(typed).expanduser().exists():
        return []
    names = list(dict.fromkeys(name.strip() for name in typed.split(",")))
    return names if set(names) <= set(MEASURES) else []


def published_candidates(measures: Sequence[str]) -> ScoreTable:
    """Other scholars' scores of every candidate, winner or not, by year."""
    scores = published_scores(measures).drop_nulls("score")
    person = pl.coalesce("id", "dime_id", "fec_id")
    rows = scores.with_columns(id=person, session="year", body="chamber")
    return ScoreTable(conformed(rows), public=True)


def published_table(measures: Sequence[str]) -> ScoreTable:
    """Other scholars' scores of those who have served: by year, or else one per person."""
    scores = published_scores(measures).drop_nulls(["id", "score"]).with_columns(as_of="through")
    yearly = pl.col("measure").is_in(_YEARLY)
    scores = scores.with_columns(
        session=pl.when(yearly).then("year"), body=pl.when(yearly).then("chamber")
    ).unique(["measure", "id", "session", "body"], keep="last", maintain_order=True)
    rows = pl.concat(scores.filter(measure=name) for name in measures)
    return ScoreTable(conformed(rows), public=True)
