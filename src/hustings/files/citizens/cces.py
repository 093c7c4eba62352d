"""The placements in the 2018 Cooperative Congressional Election Study, whose columns are roles."""

from dataclasses import replace

import polars as pl

from hustings.files.reading import values
from hustings.files.reading.schema import ID, TEXT, Column, Schema
from hustings.files.reading.table import Table

MARK = "CC18_334A"
MISSING = (8.0, 9.0)

_NATIONAL = {
    "A": ("self", None),
    "C": ("Donald Trump", "R"),
    "D": ("Democratic Party", "D"),
    "E": ("Republican Party", "R"),
    "F": ("Supreme Court", None),
}
_LOCAL = {
    "B": "CurrentGov{}",
    "G": "CurrentSen1{}",
    "H": "CurrentSen2{}",
    "I": "SenCand1{}",
    "J": "SenCand2{}",
    "I2": "SenCand1{}2",
    "J2": "SenCand2{}2",
    "M": "HouseCand1{}",
    "N": "HouseCand2{}",
    "O": "CurrentHouse{}",
}
_RESPONDENTS = Schema(
    "The CCES",
    (
        Column("caseid", ID, "The respondent.", filled=True),
        Column("pid3", TEXT, "Their party, as a code or a word."),
        Column("inputstate", ID, "Their state's FIPS code.", filled=True),
    ),
    open_ended=True,
)
_PARTY_OF_RATER = {
    "1": "D",
    "2": "R",
    "3": "I",
    "Democrat": "D",
    "Republican": "R",
    "Independent": "I",
}


def as_long(table: Table) -> Table:
    """``rater, id, name, party, placement, rater_party``.

    An id is a name, with the state's FIPS code where two states have that name. A rater who is
    asked about one person in two roles keeps their first answer.
    """
    unknown = pl.lit(None, pl.String)
    raters = _RESPONDENTS.read(table).select(
        row=table.rows,
        rater=pl.coalesce("caseid", pl.int_range(1, pl.len() + 1).cast(pl.String)),
        rater_party="pid3",
        state="inputstate",
    )
    parts = []
    for letter in (*_NATIONAL, *_LOCAL):
        if column := table.find(f"CC18_334{letter}"):
            if letter in _NATIONAL:
                name, side = (pl.lit(text, pl.String) for text in _NATIONAL[letter])
                who = raters.with_columns(name=name, party=side, state=unknown)
            else:
                named, sided = (table.require(_LOCAL[letter].format(k)) for k in ("Name", "Party"))
                who = raters.with_columns(
                    name=values.text(table, named), party=values.parties(table, sided)
                )
            parts.append(who.with_columns(placement=values.ids(table, column, required=False)))
    rows = pl.concat(parts).drop_nulls(["name", "placement"])
    unsure = pl.col("placement").is_in(["8", "9", "NA", "Not sure"])
    rows = rows.sort(unsure, maintain_order=True).unique(
        ["row", "name"], keep="first", maintain_order=True
    )
    shared = pl.col("state").n_unique().over("name") > 1
    rows = rows.with_columns(
        pl.col("rater_party").replace_strict(_PARTY_OF_RATER, default=None),
        id=pl.when(shared).then(pl.format("{} ({})", "name", "state")).otherwise("name"),
    )
    return replace(table, frame=rows.drop("row", "state"), rows=rows["row"], labels={})
