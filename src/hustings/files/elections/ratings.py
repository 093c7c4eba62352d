"""Experts' ratings of races, such as ``Lean D`` or ``Toss-up``."""

import datetime as dt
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
from hustings.files.elections.pasted import without_footnotes
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.schema import DATE, TEXT, WORDS, Column, Schema
from hustings.files.reading.table import Table

# The first that fits counts, so that "Toss-up/Tilt Democrat" is a tilt. "Tossup D" only says
# which party holds the seat.
_STRENGTHS = {
    r"\btilt": TILT,
    r"\btoss(.?ups?)?\b": TOSS_UP,
    r"\blean(s|ing)?\b": LEAN,
    "likely|favou?red": LIKELY,
    "safe|solid": SAFE,
}
_PARTIES = {r"\b(d|dem\w*)\b": 1, r"\b(r|rep\w*|gop)\b": -1}
_INDEPENDENT = r"\b(i|ind|independent)\b"
_DAY = re.compile(r"([A-Za-z]{3,9}\.? \d{1,2},? \d{4}|\d{4}-\d\d-\d\d)\)?$")
_UNNAMED = "yours"

_RACE = replace(DISTRICT, also=("state", "race", "seat", "constituency"))
_RATING = Column(
    "rating",
    TEXT,
    "Such as Lean D.",
    also=("final_rating", "new_rating", "current_rating", "ranking", "description", "category"),
)
_RATER = Column("rater", WORDS, "Whose rating it is.", also=("source", "forecaster"))
RATINGS = Schema(
    "The ratings",
    (YEAR, Column("date", DATE, "The day of the rating.", also=("as_of",))),
    consulted=(_RACE, _RATING, _RATER, *CONTEST),
    key=(),
    # What a rater's table says of a race beside its rating
    harmless=(
        *("pvi", "cpvi", "cook_pvi", "lean", "margin", "class", "open", "open_seat", "incumbent"),
        *("last_election", "last_race", "last_result", "first_elected", "result", "flip"),
    ),
    headers=("district", "rating"),
)


def read_ratings(
    source: Source | Table, year: int, offices: Sequence[Office] = (HOUSE,)
) -> pl.DataFrame:
    """``year, rater, district, step, independent, date`` from ``district, rating`` and more.

    Without a ``year`` column every row is for ``year``. A race may be rated again on another day.
    In place of ``rating`` there may be a column for each rater, whose name may end in a date.
    The ``step`` of a race that an ``independent`` leads is positive, until their side is known.
    """
    table = without_footnotes(RATINGS.table(source)).without_copies()
    table = one_contest(table, _RACE, offices=offices)
    by_rater = _raters_columns(table)
    columns = by_rater or [_RATING.require(table)]
    blank = pl.all_horizontal(values.names(table, column).is_null() for column in columns)
    table = table.set_aside(pl.select(blank).to_series(), "it has no rating")
    rows = RATINGS.read(table).with_columns(
        race_names(table, _RACE, offices), pl.col("year").fill_null(year)
    )
    parts = []
    for column in columns:
        name, day = _rater_and_day(column) if by_rater else (None, None)
        rater = pl.coalesce(pl.lit(name, pl.String), _RATER.read(table), pl.lit(_UNNAMED))
        rated = values.names(table, column).is_not_null()
        date = pl.col("date").fill_null(pl.lit(day, pl.Date))
        part = rows.select("district", "year", rater.alias("rater"), date).filter(rated)
        theirs = table.filter(rated)
        theirs.reject_repeats(part, "the rating")
        independent = values.words(theirs, column).str.contains(_INDEPENDENT)
        parts.append(part.with_columns(step=steps(theirs, column), independent=independent))
    return pl.concat(parts)


def _rater_and_day(header: str) -> tuple[str, dt.date | None]:
    """From a column's name such as ``Cook`` or ``Cook (Oct 20, 2026)``."""
    dated = _DAY.search(header)
    day = values.parse_date(dated[1]) if dated else None
    name = header[: dated.start()].rstrip(" (,") if dated and day else header
    return name.lower() or _UNNAMED, day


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
    sides = {**_PARTIES, _INDEPENDENT: 1}
    signs = [sign for words, sign in sides.items() if re.search(words, text)]
    if strength == TOSS_UP:
        return TOSS_UP
    return strength * signs[0] if strength is not None and len(signs) == 1 else None
