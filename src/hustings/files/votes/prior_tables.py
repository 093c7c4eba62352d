"""Small tables that tell an item response model what to assume: sessions, priors, covariates."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from hustings.core.spelling import one_spelling, spelt_as
from hustings.errors import InputError, some
from hustings.files.reading import values
from hustings.files.reading.own import Source, given, source_list
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.totals import without_total_rows
from hustings.files.votes import members as who
from hustings.files.votes.missing_codes import scores_without_codes
from hustings.files.votes.vote_tables import ITEM_COLUMNS

FixedPositions = Source | Sequence[Source] | Mapping[str, float | Sequence[float]] | None
"""A table of ``id, score``, a mapping, or text such as ``"Kennedy=-1"`` or ``"Kennedy=-1,0"``."""

_ITEM_COLUMNS = (*ITEM_COLUMNS, "rcid")
_SESSION_COLUMNS = ("session", "congress", "term", "year")
_PRIOR_COLUMNS = ("prior_mean", "prior_variance", "step_variance")
_MOST_CATEGORIES = 200


def read_item_sessions(source: Source, items: pl.Series) -> pl.DataFrame:
    """``item, session``, with each item spelt as in ``items``."""
    table = read_table(source, expect=_ITEM_COLUMNS, name="The sessions table").without_copies()
    named = spelt_as(values.ids(table, table.require(*_ITEM_COLUMNS)), items)
    session = one_spelling(values.ids(table, table.require(*_SESSION_COLUMNS)))
    table.reject_repeats(named.to_frame("item"), "item")
    return pl.DataFrame({"item": named, "session": session})


def read_position_priors(source: Source, ids: pl.Series) -> pl.DataFrame:
    """``id, prior_mean, prior_variance, step_variance``; a number that is not given is null."""
    table, priors = _of_members(source, "The priors table", ids)
    table.require(*_PRIOR_COLUMNS)
    for name in _PRIOR_COLUMNS:
        numbers = pl.Series([None] * priors.height, dtype=pl.Float64)
        if column := table.find(name):
            numbers = values.numbers(table, column).cast(pl.Float64)
            if name != "prior_mean":
                table.reject_where(numbers <= 0, column, "is no variance. Give a number above 0.")
        priors = priors.with_columns(numbers.alias(name))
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
        tables.append(_of_members(members, "The members table", own["id"], repeats=True))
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
    table, rows = _of_members(source, "The table of fixed positions", ids)
    columns = [table.require("score")]
    while column := table.find(f"score{len(columns) + 1}"):
        columns.append(column)
    scores = pl.DataFrame([scores_without_codes(table, column) for column in columns])
    blank = scores.select(pl.any_horizontal(pl.all().is_null())).to_series()
    unused = blank | ~rows["id"].is_in(ids.implode())
    table.set_aside(unused, "it has no score, or its member is not scaled")
    if unused.all():
        raise InputError(f"{table.origin} has no score for anyone who is scaled. Fill some in.")
    return list(zip(rows["id"].filter(~unused), scores.filter(~unused).rows(), strict=True))


def _of_members(
    source: Source, name: str, ids: pl.Series, *, repeats: bool = False
) -> tuple[Table, pl.DataFrame]:
    """A table with a row for each member, and its ``id`` spelt as in ``ids``."""
    table = read_table(source, expect=(*who.ID_COLUMNS, *who.NAME_COLUMNS), name=name)
    table = without_total_rows(table, *who.label_columns(table), names=True).without_copies()
    rows = spelt_as(values.ids(table, who.id_column(table)), ids).to_frame("id")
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
