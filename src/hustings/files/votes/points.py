"""One point for each member: starting values, or career points."""

from collections.abc import Sequence

import polars as pl

from hustings.core.spelling import identity_keys, spelt_as
from hustings.core.tables.rollcalls import RollCalls
from hustings.errors import InputError
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.totals import without_total_rows
from hustings.files.votes import members as who
from hustings.files.votes.missing_codes import scores_without_codes
from hustings.files.votes.vote_tables import without_repeated_rows

_COLUMNS = {
    "score": ("score", "nominate_dim1", "coord1D", "dwnom1"),
    "score2": ("score2", "nominate_dim2", "coord2D", "dwnom2"),
}
_EDGE = 1.5  # published careers pass the unit circle a little


def read_points(
    source: Source, name: str, sessions: Sequence[RollCalls], *, in_unit_ball: bool = False
) -> pl.DataFrame:
    """``id, score``, and ``score2`` if it is there. A member's several rows are averaged.

    A row with a blank score gives no point. ``name`` is what messages call a frame. Ids are spelt
    as in ``sessions``.
    """
    table = read_table(source, expect=(*who.ID_COLUMNS, *who.NAME_COLUMNS), name=name)
    table.require(*_COLUMNS["score"])
    table = without_total_rows(table, *who.label_columns(table), names=True)
    table = without_repeated_rows(table, who.id_column(table))
    table = _of_bodies(table, sessions)
    ids = values.ids(table, who.id_column(table))
    voters = [part.members["id"] for part in sessions]
    points = pl.DataFrame({"id": spelt_as(ids, pl.concat([*voters, ids]))})
    for key, names in _COLUMNS.items():
        if column := table.find(*names):
            scores = scores_without_codes(table, column)
            if in_unit_ball:
                problem = "is not on NOMINATE's scale. Rescale the points to run from -1 to 1."
                table.reject_where(scores.abs() > _EDGE, column, problem)
            if key == "score" or scores.count():
                points = points.with_columns(scores.alias(key))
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
    ids = identity_keys(values.ids(table, who.id_column(table)))
    rows = pl.DataFrame({"id": ids, "body": bodies.str.to_lowercase(), "ours": bodies.is_in(voted)})
    ours = pl.col("ours").fill_null(False)
    if not any(part.body for part in sessions):
        several = rows.select(pl.col("body").n_unique().over("id") > 1).to_series()
        problem = "is one of several bodies that this id has a point in. Keep one body's rows."
        table.reject_where(several, column, problem)
    other = rows.select(~ours & ours.any().over("id")).to_series()
    return table.set_aside(other, "it is for another body")
