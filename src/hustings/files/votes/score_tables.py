"""A table of scores to test: who, optionally when, and a column per measure."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core.result import OWN_COLUMN, Result, dropped
from hustings.core.tables.scores import ScoreTable, conformed
from hustings.errors import InputError
from hustings.files.reading import values
from hustings.files.reading.own import Source, column_key, given
from hustings.files.reading.schema import DATE, FLAG, PARTY, SHARE, Column, Schema
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.totals import without_total_rows
from hustings.files.reading.unknown import without_ordinary
from hustings.files.votes import members as who
from hustings.files.votes import voteview_layout
from hustings.files.votes.vote_codes import scores_without_codes

_ID = replace(who.ID, also=(*who.ID.also, "bioguide", "bioguide_id", "fec_id"))
_NAME = replace(who.NAME, also=(*who.NAME.also, "candidate"))
_SCORES = Schema(
    "The scores table",
    (
        _NAME,
        replace(who.PARTY, type=PARTY),
        replace(who.STATE, type=who.LABEL),
        replace(who.DISTRICT, type=who.LABEL),
        replace(who.SESSION, type=who.LABEL, also=(*who.SESSION.also, "cycle")),
        Column("as_of", DATE, "The last day whose data shaped the scores."),
        Column("elected", DATE, "The day of the person's first election."),
        Column("incumbent", FLAG, "Whether the person held the seat."),
        Column(
            "rep_pres",
            SHARE,
            "The Republican share of the district's presidential vote.",
            also=("rep_pres_vote", "rep_pres_share"),
        ),
    ),
    consulted=(_ID, who.BODY),
    open_ended=True,
    headers=(*_ID.names, *_NAME.names, "idno"),
)
"""Every other column of numbers is a measure."""

_NOT_MEASURES = {
    *(column_key(name) for each in (*_SCORES.columns, *_SCORES.consulted) for name in each.names),
    *(column_key(name) for name in (*who.ROW_NAMES, "office")),
}
_BESIDE_A_SCORE = ("se", "correct", "score2", "donors", "followers", "raters")
_VOTEVIEW_MEASURES = ("nominate_dim1", "nokken_poole_dim1")
# Published columns that are scaled from roll calls, or trained to predict such scores.
_FROM_ROLL_CALLS = {
    column_key(name)
    for name in (
        *(*_VOTEVIEW_MEASURES, "nominate_dim2", "nokken_poole_dim2", "dwnom1", "dwnom2"),
        *("dwdime", "composite.score"),
    )
}
# Published columns that are estimated from whole careers, whatever date is claimed for them.
_CAREER_SCORES = {
    *_FROM_ROLL_CALLS,
    *map(column_key, ("recipient.cfscore", "recipient.cfscore.dyn")),
}


def read_scores(
    source: Source, measures: Sequence[str] = (), as_of: dt.date | None = None
) -> ScoreTable:
    """Without ``measures``, every column of numbers is one; in hustings' own output, ``score`` is.

    ``as_of`` dates the rows that have no date of their own.
    """
    table = _SCORES.table(source)
    if table.find("idno") and table.find("dwnom1"):
        return legacy_table(voteview_layout.read_legacy_scores(table), measures)
    if isinstance(given(source), Result):
        table.use(*table.frame.columns)  # it is our own layout, whose other columns need no listing
        measures = measures or ["score"]
    labels = filter(None, (_ID.find(table), _NAME.find(table)))
    table = without_total_rows(table, *labels, names=True).without_copies()
    people = _people(table)
    unnamed = pl.col("id").is_null()
    keys = people.select(
        "id", "session", "body", "as_of", pl.when(unnamed).then(pl.col("name", "state", "district"))
    )
    table.reject_repeats(keys, "member")
    columns, left_out = list(dict.fromkeys(map(table.require, measures))), dropped()
    if not columns:
        columns, left_out = _measure_columns(table)
    people = people.with_columns(as_of=pl.coalesce("as_of", pl.lit(as_of, pl.Date)))
    rows = pl.concat(
        people.with_columns(measure=pl.lit(name), score=scores_without_codes(table, name))
        for name in columns
    ).drop_nulls("score")
    if empty := [name for name in columns if name not in rows["measure"]]:
        raise InputError(f"{table.origin} has no scores in {empty[0]!r}. Fill or remove it.")
    table.set_aside(~table.rows.is_in(rows["row"].implode()), "it has no score")
    hindsight = frozenset(name for name in columns if column_key(name) in _CAREER_SCORES)
    from_votes = all(map(table.find, ("votes", "errors", "correct")))
    circular = frozenset(
        name for name in columns if from_votes or column_key(name) in _FROM_ROLL_CALLS
    )
    return ScoreTable(
        conformed(rows), left_out, hindsight=hindsight, circular=circular, from_votes=from_votes
    )


def legacy_table(scores: pl.DataFrame, measures: Sequence[str] = ()) -> ScoreTable:
    """The legacy DW-NOMINATE file, as :func:`voteview_layout.read_legacy_scores` gives it."""
    table = read_table(scores, name="The DW-NOMINATE file")
    columns = [table.require(name) for name in measures or ["dwnom1"]]
    members = scores.filter(pl.col("chamber") != "president").with_row_index("row", 1)
    members = members.rename({"congress": "session", "chamber": "body"})
    rows = pl.concat(members.with_columns(measure=pl.lit(name), score=name) for name in columns)
    named = frozenset(columns)
    return ScoreTable(
        conformed(rows.drop_nulls("score")), hindsight=named, circular=named, public=True
    )


def _people(table: Table) -> pl.DataFrame:
    """What the table says of each row, beside its scores. Row names stand in for ids and names."""
    named = _ID.find(table) or _NAME.find(table)
    person = named or who.MEMBER.require(table)
    ids = _ID.read(table) if named else who.LABEL.read(table, person)
    people = _SCORES.read(table).with_columns(row=table.rows, id=ids)
    if body := who.body_column(table):
        people = people.with_columns(body=values.text(table, body).str.to_lowercase())
    table.reject_where(ids.is_null() & people["name"].is_null(), person, "needs an id or a name.")
    return conformed(people)


def _measure_columns(table: Table) -> tuple[list[str], pl.DataFrame]:
    others = [name for name in table.frame.columns if column_key(name) not in _NOT_MEASURES]
    numeric = [
        name
        for name in others
        if values.text(table, name).str.contains(r"^[-+−]?[\d.,]*\d([eE][-+]?\d+)?$").any()
    ]
    chosen = without_ordinary(table, numeric) or numeric
    if table.find("score") and table.find(*_BESIDE_A_SCORE):
        chosen = [table.require("score")]
    elif table.find("bioname") and all(map(table.find, _VOTEVIEW_MEASURES)):
        chosen = [table.require(name) for name in _VOTEVIEW_MEASURES]
    if not chosen:
        raise InputError(f"{table.origin} has no column of scores. Add one column per measure.")
    left_out = [
        dropped(OWN_COLUMN, (n for n in others if n not in numeric), "with no numbers"),
        dropped(OWN_COLUMN, (n for n in numeric if n not in chosen), "not named as measures"),
    ]
    return chosen, pl.concat(left_out)
