"""What a user brings to a plan. Each reader aligns its rows with the forecast's districts."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hustings.core.offices import HOUSE, Office
from hustings.core.spelling import rows_of
from hustings.errors import InputError, some
from hustings.files.elections.forecast_files import DISTRICT_COLUMNS
from hustings.files.elections.office_rows import one_contest, race_names, refuse_several_years
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table, read_table
from hustings.numerics.arrays import Floats

_LIMIT_WORDS = {
    "minimum": ("minimum", "min", "floor", "at least"),
    "cap": ("cap", "maximum", "max", "ceiling", "at most"),
    "locked": ("locked", "lock", "fixed"),
}
_MONEY_LIMITS = {
    name: tuple(
        spelling
        for noun in ("", "spend", "spending", "amount", "dollars")
        for word in words
        for spelling in (f"{word} {noun}", f"{noun} {word}")
    )
    for name, words in _LIMIT_WORDS.items()
}
# An unread column that is named so was meant to bind the plan.
BINDING = (
    r"\b(min|minimum|max|maximum|caps?|lock\w*|floor|ceiling|limits?|least|most|fixed|commit\w*"
    r"|reserved|exclu\w+|include\w*|skip|eligible|costs?|price|budget|amount)\b"
)


def read_plan(source: Source, districts: pl.Series, offices: Sequence[Office] = (HOUSE,)) -> Floats:
    """(races,) from ``district, amount``. A race on several rows gets their sum."""
    table, rows = _aligned(_read(source, "The plan"), districts, offices, "amount")
    column = table.require("amount")
    table.reject_repeats(table.frame, "the amount for", shown=1)
    amounts = values.money(table, column).fill_null(0)
    totals = np.bincount(rows.to_numpy(), amounts.to_numpy(), len(districts))
    table.reject_where(
        (amounts < 0) & pl.Series(totals[rows.to_numpy()] < 0),
        column,
        "leaves the race with less than nothing.",
    )
    return totals.astype(np.float64)


def read_race_limits(
    source: Source, districts: pl.Series, offices: Sequence[Office] = (HOUSE,)
) -> pl.DataFrame:
    """``minimum, cap, locked, cost, exclude`` for every district, null where not given."""
    table, rows = _aligned(_read(source, "The limits table"), districts, offices)
    table.reject_repeats(districts[rows].to_frame(), "district")
    given: dict[str, pl.Series] = {}
    for name, spellings in _MONEY_LIMITS.items():
        if column := table.find(*spellings):
            given[name] = values.money(table, column)
            table.reject_where(given[name] < 0, column, "cannot be negative.")
    if column := table.find("cost"):
        given["cost"] = values.numbers(table, column)
        table.reject_where(given["cost"] <= 0, column, "must be above 0; 1 is the usual cost.")
    if column := table.find("exclude", "excluded"):
        given["exclude"] = values.flags(table, column)
    table.refuse_unused(BINDING, "Name it minimum, cap, locked, cost or exclude.")
    if not given:
        raise InputError(f"{table.origin} needs a column minimum, cap, locked, cost or exclude.")
    everywhere = pl.DataFrame({"row": range(len(districts))})
    limits = everywhere.join(
        pl.DataFrame({"row": rows, **given}), on="row", how="left", maintain_order="left"
    )
    empty = dict.fromkeys([*_MONEY_LIMITS, "cost"], pl.Float64) | {"exclude": pl.Boolean}
    return pl.concat([pl.DataFrame(schema=empty), limits.drop("row")], how="diagonal")


def read_positions(source: Source | Table, districts: pl.Series) -> tuple[dict[str, Floats], int]:
    """Each party's (2, races) scores and errors from ``district, party, score, se``.

    A race with no candidate of a party gets that party's mean and spread; they are counted.
    """
    table = _read(source, "The positions table").without_copies()
    table, rows = _aligned(table, districts, (HOUSE,))
    error = table.find("se")
    candidates = pl.DataFrame(
        {
            "row": rows,
            "party": values.parties(table, table.require("party"), required=True),
            "score": values.numbers(table, table.require("score"), required=True),
        }
    ).with_columns(se=values.numbers(table, error).fill_null(0) if error else pl.lit(0.0))
    major = candidates["party"].is_in(["D", "R"])
    table.reject_where(~major, table.require("party"), "must be D or R. Remove other candidates.")
    table.reject_where(candidates["se"] < 0, error or "", "cannot be negative.")
    spread = (pl.col("score").var(ddof=0) + (pl.col("se") ** 2).mean()).sqrt()
    positions, filled = {}, 0
    for party in "DR":
        own = candidates.filter(pl.col("party") == party)
        if own.is_empty():
            raise InputError(f"{table.origin} has no candidate of party {party}. It needs both.")
        typical = own.select(pl.col("score").mean(), se=spread).row(0)
        by_race = own.group_by("row").agg(pl.col("score").mean(), se=spread)
        positions[party] = np.tile(np.array(typical)[:, None], len(districts))
        positions[party][:, by_race["row"].to_numpy()] = by_race["score", "se"].to_numpy().T
        filled += len(districts) - by_race.height
    return positions, filled


def _read(source: Source | Table, name: str) -> Table:
    return read_table(source, expect=DISTRICT_COLUMNS, name=name)


def _aligned(
    table: Table, districts: pl.Series, offices: Sequence[Office], *sums: str
) -> tuple[Table, pl.Series]:
    """The table's races, and the place of each among the ``districts``."""
    column = table.require(*DISTRICT_COLUMNS)
    table = one_contest(
        table, column, sums=tuple(filter(None, map(table.find, sums))), offices=offices
    )
    refuse_several_years(table)
    rows = rows_of(race_names(table, column, offices), districts)
    remedy = (
        f"is not in the forecast, which has {some(districts, 3)}. Correct it or remove the row."
    )
    table.reject_where(rows.is_null(), column, remedy)
    return table, rows
