"""A user's own table of fundamentals for the ``incerti`` model."""

import polars as pl

from hustings.core.tables.fundamentals import PREDICTORS
from hustings.files.elections.office_rows import one_contest
from hustings.files.elections.shares import two_party_share
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table, read_table

_SHARES = ("last_share", "generic_ballot")


def is_fundamentals(table: Table) -> bool:
    """Whether a table is in this layout and not that of ``hustings races``."""
    return table.find("relative_nominate") is not None


def read_fundamentals(source: Source) -> pl.DataFrame:
    """``year, district, dem_share``, an optional ``certain``, and the nine predictors."""
    table = read_table(source, expect=("district",), name="The races table")
    table = one_contest(table, table.require("district"))
    races = pl.DataFrame(
        {
            "year": values.integers(table, table.require("year"), required=True),
            "district": values.districts(table, table.require("district"), house_only=False),
            "dem_share": two_party_share(table, table.require("dem_share")),
        }
    )
    table.reject_repeats(races.select("year", "district"), "the race")
    races = races.with_columns(certain=pl.lit(None, pl.String))
    if column := table.find("certain"):
        certain = values.parties(table, column)
        table.reject_where(~certain.is_in(["D", "R"]), column, "must be D, R or empty.")
        races = races.with_columns(certain=certain)
    for name in PREDICTORS:
        column = table.require(name)
        predictor = (values.shares if name in _SHARES else values.numbers)(table, column)
        limit = 2 if name == "relative_nominate" else 1
        remedy = f"must be from -{limit} to {limit}. Write 5 points as 0.05."
        table.reject_where(predictor.abs() > limit, column, remedy)
        races = races.with_columns(predictor.alias(name))
    return races
