"""A user's own table of fundamentals for the ``incerti`` model."""

from dataclasses import replace

import polars as pl

from hustings.core.tables.fundamentals import PREDICTORS
from hustings.files.elections.office_rows import (
    CONTEST,
    DISTRICT,
    MAJOR_PARTY,
    YEAR,
    one_contest,
    race_names,
)
from hustings.files.elections.shares import DEM_SHARE, REP_SHARE
from hustings.files.reading.own import Source
from hustings.files.reading.schema import NUMBER, SHARE, Column, Schema
from hustings.files.reading.table import Table


def _predictor(name: str) -> Column:
    limit = 2 if name == "relative_nominate" else 1
    remedy = f"must be from -{limit} to {limit}. Write 5 points as 0.05."
    numbers = SHARE if name in ("last_share", "generic_ballot") else NUMBER
    bounded = numbers.refusing(lambda predictor: predictor.abs() > limit, remedy)
    return Column(name, bounded, PREDICTORS[name], required=True)


FUNDAMENTALS = Schema(
    "The races table",
    (
        replace(YEAR, also=(), required=True),
        replace(DEM_SHARE, required=True),
        Column("certain", MAJOR_PARTY, "The party that is alone on the ballot."),
        *map(_predictor, PREDICTORS),
    ),
    consulted=(DISTRICT, REP_SHARE, *CONTEST),
    written_by=("RaceTable",),
    headers=("district",),
)


def is_fundamentals(table: Table) -> bool:
    """Whether a table is in this layout and not that of ``hustings races``."""
    return table.find("relative_nominate") is not None


def read_fundamentals(source: Source | Table) -> pl.DataFrame:
    """``year, district, dem_share``, an optional ``certain``, and the nine predictors."""
    table = one_contest(FUNDAMENTALS.table(source), DISTRICT)
    races = FUNDAMENTALS.read(table).insert_column(1, race_names(table, DISTRICT))
    table.reject_repeats(races.select("year", "district"), "the race")
    return races
