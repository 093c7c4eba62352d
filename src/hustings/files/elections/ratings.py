"""Experts' ratings of races, such as ``Lean D`` or ``Toss-up``."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core.offices import HOUSE, Office
from hustings.core.tables.ratings import LEAN, LIKELY, SAFE, TILT, TOSS_UP
from hustings.files.elections.office_rows import (
    CONTEST,
    DISTRICT,
    YEAR,
    one_contest,
    race_names,
)
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.schema import DATE, TEXT, WORDS, Column, Schema
from hustings.files.reading.table import Table

# The first that fits counts, so that "Toss-up/Tilt Democrat" is a tilt. "Tossup D" only says
# which party holds the seat.
_STRENGTHS = {
    "tilt": TILT,
    "toss": TOSS_UP,
    "lean": LEAN,
    "likely|favou?red": LIKELY,
    "safe|solid": SAFE,
}
_PARTIES = {r"\b(d|dem\w*)\b": 1, r"\b(r|rep\w*|gop)\b": -1}
_UNNAMED = "yours"

_RACE = replace(DISTRICT, also=("state",))
_RATING = Column(
    "rating", TEXT, "Such as Lean D.", also=("final_rating", "description", "category")
)
_RATER = Column("rater", WORDS, "Whose rating it is.", also=("source", "forecaster"))
RATINGS = Schema(
    "The ratings",
    (YEAR, Column("date", DATE, "The day of the rating.", also=("as_of",))),
    consulted=(_RACE, _RATING, _RATER, *CONTEST),
    headers=("district",),
)


def read_ratings(
    source: Source | Table, year: int, offices: Sequence[Office] = (HOUSE,)
) -> pl.DataFrame:
    """``year, rater, district, step, date`` from ``district, rating``, and whichever else it has.

    Without a ``year`` column every row is for ``year``. A race may be rated again on another day.
    In place of ``rating`` there may be a column for each rater.
    """
    table = one_contest(RATINGS.table(source).without_copies(), _RACE, offices=offices)
    by_rater = _raters_columns(table)
    columns = by_rater or [_RATING.require(table)]
    blank = pl.all_horizontal(values.text(table, column).is_null() for column in columns)
    table = table.set_aside(pl.select(blank).to_series(), "it has no rating")
    rows = RATINGS.read(table).with_columns(
        race_names(table, _RACE, offices), pl.col("year").fill_null(year)
    )
    parts = []
    for column in columns:
        rater = pl.lit(column.lower()) if by_rater else _RATER.read(table).fill_null(_UNNAMED)
        rated = values.text(table, column).is_not_null()
        part = rows.select("district", "year", rater.alias("rater"), "date").filter(rated)
        table.filter(rated).reject_repeats(part, "the rating")
        parts.append(part.with_columns(step=steps(table.filter(rated), column)))
    return pl.concat(parts)


def _raters_columns(table: Table) -> list[str]:
    """The columns of ratings, if the table has one for each rater."""
    if _RATING.find(table) or table.find("rater"):
        return []
    return [
        column.name
        for column in table.frame.select(pl.col(pl.String))
        if any(_step(text.lower()) is not None for text in column.drop_nulls().unique())
    ]


def steps(table: Table, column: str) -> pl.Series:
    """From −4 for a safe Republican seat, through 0 for a toss-up, to 4 for a safe Democrat."""
    typed = values.words(table, column)
    known = {text: _step(text) for text in typed.drop_nulls().unique()}
    found = typed.replace_strict(known, default=None, return_dtype=pl.Int64)
    remedy = "is not a rating. Write Toss-up, or Tilt, Lean, Likely or Safe and then D or R."
    table.reject_where(found.is_null(), column, remedy)
    return found


def _step(text: str) -> int | None:
    text = text.replace("_", " ")
    strength = next((x for words, x in _STRENGTHS.items() if re.search(words, text)), None)
    signs = [sign for words, sign in _PARTIES.items() if re.search(words, text)]
    if strength == TOSS_UP:
        return TOSS_UP
    return strength * signs[0] if strength is not None and len(signs) == 1 else None
