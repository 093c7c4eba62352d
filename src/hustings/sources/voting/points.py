"""One point for each member: starting values, or career points."""

import polars as pl

from hustings.errors import InputError
from hustings.sources.files import values
from hustings.sources.files.table import Source, read_table
from hustings.sources.voting import members as who

_COLUMNS = {
    "score": ("score", "nominate_dim1", "coord1D", "dwnom1"),
    "score2": ("score2", "nominate_dim2", "coord2D", "dwnom2"),
}
_EDGE = 1.5  # published careers pass the unit circle a little


def read_points(source: Source, name: str, *, in_unit_ball: bool = False) -> pl.DataFrame:
    """``id, score``, and ``score2`` if it is there. A member's several rows are averaged.

    A row with a blank score gives no point. ``name`` is what messages call a frame.
    """
    table = read_table(source, expect=(*who.ID_COLUMNS, *who.NAME_COLUMNS), name=name)
    table.require(*_COLUMNS["score"])
    points = pl.DataFrame({"id": values.ids(table, who.id_column(table))})
    for key, names in _COLUMNS.items():
        if column := table.find(*names):
            scores = values.numbers(table, column)
            if in_unit_ball:
                problem = "is not on NOMINATE's scale. Rescale the points to run from -1 to 1."
                table.reject_where(scores.abs() > _EDGE, column, problem)
            if key == "score" or scores.count():
                points = points.with_columns(scores.alias(key))
    points = points.drop_nulls().group_by("id", maintain_order=True).mean()
    if points.is_empty():
        raise InputError(f"{table.origin} has no row with a score. Fill some in.")
    return points
