"""Small tables that tell a model what to assume: points, sessions, priors and covariates."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from hustings.core.spelling import identity_keys, spelt_as
from hustings.core.tables.rollcalls import RollCalls
from hustings.errors import InputError, some
from hustings.files.reading import values
from hustings.files.reading.own import Source, column_key, given, source_list
from hustings.files.reading.schema import NUMBER, CellType, Column, Schema
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.totals import without_total_rows
from hustings.files.votes import members as who
from hustings.files.votes.vote_codes import scores_without_codes
from hustings.files.votes.vote_tables import ITEM, without_repeated_rows

_COORDINATE = CellType(pl.Float64, scores_without_codes)
_POINTS = Schema(
    "The table of points",
    (
        Column(
            "score",
            _COORDINATE,
            "The position on the first dimension.",
            also=("nominate_dim1", "coord1D", "dwnom1"),
            required=True,
        ),
        Column(
            "score2",
            _COORDINATE,
            "The position on the second dimension.",
            also=("nominate_dim2", "coord2D", "dwnom2"),
        ),
    ),
    consulted=(*who.MEMBERS.columns, who.SESSION, who.BODY),
    key=("id", "session", "body"),
    written_by=("Scores",),
    headers=who.HEADERS,
)
_EDGE = 1.5  # published careers pass the unit circle a little

FixedPositions = Source | Sequence[Source] | Mapping[str, float | Sequence[float]] | None
"""A table of ``id, score``, a mapping, or text such as ``"Kennedy=-1"`` or ``"Kennedy=-1,0"``."""

_ITEM_SESSIONS = Schema(
    "The sessions table",
    (
        replace(ITEM, also=(*ITEM.also, "rcid")),
        Column(
            "session",
            who.LABEL,
            "The session that the item is in.",
            also=("congress", "term", "year"),
            required=True,
            filled=True,
        ),
    ),
    open_ended=True,  # a list of roll calls, whose other columns can only describe them
    headers=(*ITEM.names, "rcid"),
)
_VARIANCE = NUMBER.refusing(lambda numbers: numbers <= 0, "is no variance. Give a number above 0.")
_PRIORS = Schema(
    "The priors table",
    (
        Column("prior_mean", NUMBER, "The mean of the member's first position."),
        Column("prior_variance", _VARIANCE, "The variance of the member's first position."),
        Column("step_variance", _VARIANCE, "The variance of a move between two sessions."),
    ),
    consulted=who.MEMBERS.columns,
    harmless=(*who.TRAITS, "first_term", "last_term"),
    headers=who.HEADERS,
)
_FIXED = Schema(
    "The table of fixed positions",
    (Column("score", _COORDINATE, "The position on the first dimension.", required=True),),
    consulted=who.MEMBERS.columns,
    written_by=("Scores",),
    headers=who.HEADERS,
)
"""Further dimensions are ``score2``, ``score3`` and so on."""

_MOST_CATEGORIES = 200


def read_points(
    source: Source, name: str, sessions: Sequence[RollCalls], *, in_unit_ball: bool = False
) -> pl.DataFrame:
    """``id, score``, and ``score2`` if it is there. A member's several rows are averaged.

    A row with a blank score gives no point. ``name`` is what messages call a frame. Ids are spelt
    as in ``sessions``.
    """
    table = replace(_POINTS, title=name).table(source)
    if column_key(_POINTS["score"].require(table)) != "score":  # Voteview's file, or R's
        table.ignore(*table.frame.columns)
    table = without_total_rows(table, *who.label_columns(table), names=True)
    table = without_repeated_rows(table, who.MEMBER.require(table))
    table = _of_bodies(table, sessions)
    ids = values.ids(table, who.MEMBER.require(table))
    voters = [part.members["id"] for part in sessions]
    points = _POINTS.read(table).insert_column(
        0, spelt_as(ids, pl.concat([*voters, ids])).alias("id")
    )
    if in_unit_ball:
        problem = "is not on NOMINATE's scale. Rescale the points to run from -1 to 1."
        for column in _POINTS.columns:
            column.reject_where(table, points[column.name].abs() > _EDGE, problem)
    if not points["score2"].count():
        points = points.drop("score2")
    if points.drop_nulls().is_empty():
        raise InputError(f"{table.origin} has no row with a score. Fill some in.")
    blank = points.select(pl.any_horizontal(pl.all().is_null())).to_series()
    table.set_aside(blank, "it has no score")
    return points.filter(~blank).group_by("id", maintain_order=True).mean()


def _of_bodies(table: Table, sessions: Sequence[RollCalls]) -> Table:
    """Of an id that is in several bodies, only its rows for the bodies that voted."""
    column = who.body_column(table)
    if column is None:
        return table
    bodies = values.text(table, column)
    voted = [
        body
        for body in bodies.drop_nulls().unique()
        if any(who.same_body(body, part.body) for part in sessions)
    ]
    ids = identity_keys(values.ids(table, who.MEMBER.require(table)))
    rows = pl.DataFrame({"id": ids, "body": bodies.str.to_lowercase(), "ours": bodies.is_in(voted)})
    ours = pl.col("ours").fill_null(False)
    if not any(part.body for part in sessions):
        several = rows.select(pl.col("body").n_unique().over("id") > 1).to_series()
        problem = "is one of several bodies that this id has a point in. Keep one body's rows."
        table.reject_where(several, column, problem)
    other = rows.select(~ours & ours.any().over("id")).to_series()
    return table.set_aside(other, "it is for another body")


def read_item_sessions(source: Source, items: pl.Series) -> pl.DataFrame:
    """``item, session``, with each item spelt as in ``items``."""
    table = _ITEM_SESSIONS.table(source).without_copies()
    sessions = _ITEM_SESSIONS.read(table)
    sessions = sessions.with_columns(spelt_as(sessions["item"], items))
    table.reject_repeats(sessions.select("item"), "item")
    return sessions


def read_position_priors(source: Source, ids: pl.Series) -> pl.DataFrame:
    """``id, prior_mean, prior_variance, step_variance``; a number that is not given is null."""
    table, priors = _of_members(_PRIORS.table(source), ids)
    table.require(*(column.name for column in _PRIORS.columns))
    priors = priors.hstack(_PRIORS.read(table))
    strangers = ~priors["id"].is_in(ids.implode())
    table.set_aside(strangers, "its member is not in the votes")
    return priors.filter(~strangers)


def read_covariates(
    names: Sequence[str], own: pl.DataFrame, members: Source | None
) -> pl.DataFrame:
    """``id`` and the columns ``names``, from the input's ``own`` members or from a members file.

    A column of numbers gives numbers, and any other gives categories.
    """
    covariates = own.select("id")
    tables = [(read_table(own, name="The input"), covariates)]
    if members is not None:
        tables.append(_of_members(who.MEMBERS.table(members), own["id"], repeats=True))
    for number, name in enumerate(names):
        holders = [
            (table, rows, column)
            for table, rows in tables
            if (column := table.find(name)) and table.frame[column].count()
        ]
        if not holders:
            known = dict.fromkeys(column for table, _ in tables for column in table.frame.columns)
            raise InputError(
                f"There is no covariate {name!r} with any value. The members have "
                f"{some(known, 12)}. Add it to a table of members, and give that as members."
            )
        table, rows, column = holders[0]
        found = rows.with_columns(_covariate(table, column).alias(f"covariate {number}"))
        covariates = covariates.join(found.unique("id", keep="last"), on="id", how="left")
    return covariates


def read_fixed(fixed: FixedPositions, ids: pl.Series) -> pl.DataFrame | None:
    """``id`` and a column for each dimension. An id that was typed may be a name."""
    pairs: list[tuple[str, object]] = []
    if isinstance(fixed, Mapping):
        pairs = [(str(member), place) for member, place in fixed.items()]
    else:
        for source in source_list(fixed):
            typed = given(source)
            if isinstance(typed, str) and "=" in typed and not Path(typed).is_file():
                member, _, place = typed.rpartition("=")
                pairs.append((member.strip(), place.replace("−", "-").split(",")))
            else:
                pairs += _fixed_in(source, ids)
    if not pairs:
        return None
    try:
        places = np.array([np.atleast_1d(np.asarray(place, np.float64)) for _, place in pairs])
    except ValueError:
        places = np.array([np.nan])
    if not np.isfinite(places).all():
        raise InputError(
            "Each fixed position needs one number for each dimension, as in Kennedy=-1 or "
            f"Kennedy=-1,0.5; got {some(f'{member}={place}' for member, place in pairs)}."
        )
    return pl.DataFrame(places, orient="row").with_columns(id=pl.Series([one for one, _ in pairs]))


def _fixed_in(source: Source, ids: pl.Series) -> list[tuple[str, object]]:
    table, rows = _of_members(_FIXED.table(source), ids)
    scores = _FIXED.read(table)
    while column := table.find(f"score{scores.width + 1}"):
        scores = scores.with_columns(_COORDINATE.read(table, column).alias(column))
    blank = scores.select(pl.any_horizontal(pl.all().is_null())).to_series()
    unused = blank | ~rows["id"].is_in(ids.implode())
    table.set_aside(unused, "it has no score, or its member is not scaled")
    if unused.all():
        raise InputError(f"{table.origin} has no score for anyone who is scaled. Fill some in.")
    return list(zip(rows["id"].filter(~unused), scores.filter(~unused).rows(), strict=True))


def _of_members(
    table: Table, ids: pl.Series, *, repeats: bool = False
) -> tuple[Table, pl.DataFrame]:
    """A table with a row for each member, and its ``id`` spelt as in ``ids``."""
    table = without_total_rows(table, *who.label_columns(table), names=True).without_copies()
    rows = spelt_as(values.ids(table, who.MEMBER.require(table)), ids).to_frame("id")
    if not rows["id"].is_in(ids.implode()).any():
        raise InputError(
            f"No id in {table.origin} ({some(rows['id'], 3)}) matches the votes' ({some(ids, 3)}). "
            "Use the same ids in both."
        )
    if not repeats:
        table.reject_repeats(rows, "member")
    return table, rows


def _covariate(table: Table, column: str) -> pl.Series:
    typed = values.text(table, column)
    numeric = typed.str.contains(r"^[-+−]?[0-9.,]+(e[-+]?[0-9]+)?$").mean()
    if isinstance(numeric, float) and numeric > 0.5 and column not in ("party", "state"):
        return values.numbers(table, column).cast(pl.Float64)
    if typed.n_unique() > _MOST_CATEGORIES:
        raise InputError(
            f"The covariate {column!r} has {typed.n_unique():,} categories, and the limit is "
            f"{_MOST_CATEGORIES}. Group them."
        )
    return typed.str.to_lowercase()
