"""A table of scores to test: ``id``, optionally ``congress``, and a column per measure."""

from collections.abc import Sequence

import polars as pl

from hustings.errors import InputError
from hustings.sources import members as who
from hustings.sources import values
from hustings.sources.formats import column_key
from hustings.sources.publishers import voteview
from hustings.sources.table import Source, Table, read_table
from hustings.tables.result import dropped

_LABELS = (
    who.ID_COLUMNS,
    who.NAME_COLUMNS,
    who.PARTY_COLUMNS,
    who.SESSION_COLUMNS,
    who.BODY_COLUMNS,
)
_NOT_MEASURES = {
    column_key(name)
    for names in (*_LABELS, *who.PLACE_COLUMNS.values(), ["column 1"])
    for name in names
}


def read_scores(source: Source, measures: Sequence[str] = ()) -> tuple[pl.DataFrame, pl.DataFrame]:
    """``measure, id, session, body, score`` with no null score, and the columns left out.

    Without ``measures``, every column of numbers is one; in hustings' own output, ``score`` is.
    """
    table = read_table(source, expect=(*who.ID_COLUMNS, "idno"), name="The scores table")
    if table.find("idno") and table.find("dwnom1"):
        table = read_table(voteview.read_legacy_scores(table), name=table.origin)
        measures = measures or ["dwnom1"]
    session, body = table.find(*who.SESSION_COLUMNS), table.find(*who.BODY_COLUMNS)
    unknown = pl.lit(None, pl.String)
    keys = pl.DataFrame({"id": values.ids(table, who.id_column(table))}).with_columns(
        session=values.ids(table, session, required=False) if session else unknown,
        body=values.text(table, body).str.to_lowercase() if body else unknown,
    )
    table.reject_repeats(keys, "member")
    columns = [table.require(name) for name in measures]
    left_out = dropped()
    if not columns:
        columns, words = _measure_columns(table)
        left_out = dropped("column", words, "holds no numbers")
    scores = pl.concat(
        keys.select(pl.lit(name).alias("measure"), pl.all(), score=values.numbers(table, name))
        for name in columns
    )
    return scores.drop_nulls("score"), left_out


def _measure_columns(table: Table) -> tuple[list[str], list[str]]:
    score = table.find("score")
    if score and any(table.find(name) for name in ("se", "correct", "score2")):
        return [score], []
    others = [name for name in table.frame.columns if column_key(name) not in _NOT_MEASURES]
    numeric = [
        name
        for name in others
        if values.text(table, name).str.contains(r"^[-+−]?[\d.,]*\d([eE][-+]?\d+)?$").any()
    ]
    if not numeric:
        raise InputError(f"{table.origin} has no column of scores. Add one column per measure.")
    return numeric, [name for name in others if name not in numeric]
