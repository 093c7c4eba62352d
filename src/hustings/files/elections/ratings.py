"""Experts' ratings of races, such as ``Lean D`` or ``Toss-up``."""

import re
from collections.abc import Sequence

import polars as pl

from hustings.core.offices import HOUSE, Office
from hustings.core.tables.ratings import LEAN, LIKELY, SAFE, TILT, TOSS_UP
from hustings.files.elections.office_rows import one_contest, race_names
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table, read_table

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
_RATING = ("rating", "final_rating", "description", "category")
_UNNAMED = "yours"


def read_ratings(source: Source, year: int, offices: Sequence[Office] = (HOUSE,)) -> pl.DataFrame:
    """``year, rater, district, step, date`` from ``district, rating``, and whichever else it has.

    Without a ``year`` column every row is for ``year``. A race may be rated again on another day.
    In place of ``rating`` there may be a column for each rater.
    """
    table = read_table(source, expect=("district",), name="The ratings").without_copies()
    district = table.require("district", "state")
    table = one_contest(table, district, offices=offices)
    columns = _rating_columns(table)
    blank = pl.DataFrame({name: values.text(table, name).is_null() for name in columns})
    table = table.set_aside(
        blank.select(pl.all_horizontal(pl.all())).to_series(), "it has no rating"
    )
    rows = pl.DataFrame({"district": race_names(table, district, offices)}).with_columns(
        year=pl.lit(year, pl.Int64), rater=pl.lit(None, pl.String), date=pl.lit(None, pl.Date)
    )
    if column := table.find("year", "cycle"):
        rows = rows.with_columns(year=values.integers(table, column, required=True))
    if _UNNAMED in columns.values() and (column := table.find("rater", "source", "forecaster")):
        rows = rows.with_columns(rater=values.words(table, column))
    if column := table.find("date", "as_of"):
        rows = rows.with_columns(date=values.dates(table, column))
    parts = []
    for column, rater in columns.items():
        rated = values.text(table, column).is_not_null()
        part = rows.filter(rated).with_columns(pl.col("rater").fill_null(rater))
        table.filter(rated).reject_repeats(part, "the rating")
        parts.append(part.with_columns(step=steps(table.filter(rated), column)))
    return pl.concat(parts)


def _rating_columns(table: Table) -> dict[str, str]:
    """Each column of ratings, and whose they are if no other column says."""
    if not table.find(*_RATING) and not table.find("rater"):
        raters = {
            column.name: column.name.lower()
            for column in table.frame.select(pl.col(pl.String))
            if any(_step(text.lower()) is not None for text in column.drop_nulls().unique())
        }
        if raters:
            return raters
    return {table.require(*_RATING): _UNNAMED}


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
