"""A forecast that a user brings: a table of ``district, dem_share``."""

from collections.abc import Sequence

import polars as pl

from hustings.core.offices import HOUSE, Office
from hustings.files.elections.office_rows import one_contest, race_names, refuse_several_years
from hustings.files.elections.shares import support_column, two_party_share
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import read_table

DISTRICT_COLUMNS = ("district", "seat", "race", "state")


def read_shares(source: Source, offices: Sequence[Office] = (HOUSE,)) -> pl.DataFrame:
    """``district, dem_share``, with ``district_sd`` and ``sd`` null where not given.

    It also has each race's ``weight`` and its number of ``voters``, if the table does.

    Seats of any chamber keep their typed names; House districts become ``PA-07``, and the races
    of a statewide office ``GA``.
    """
    table = read_table(source, expect=(*DISTRICT_COLUMNS, "dem_share"), name="The forecast")
    district = table.require(*DISTRICT_COLUMNS)
    table = one_contest(table, district, offices=offices)
    refuse_several_years(table)
    share = table.find("dem_share") or support_column(table, "dem") or table.require("dem_share")
    races = pl.DataFrame(
        {
            "district": race_names(table, district, offices),
            "dem_share": two_party_share(table, share, required=True),
        }
    )
    table.reject_repeats(races.select("district"), "district")
    for name in ("district_sd", "sd"):
        spread = pl.Series(name, dtype=pl.Float64).clear(races.height)
        if column := table.find(name):
            spread = values.numbers(table, column)
            remedy = "must be from 0 to 0.5. Write 6 points as 0.06."
            table.reject_where(~spread.is_between(0, 0.5), column, remedy)
        races = races.with_columns(spread.alias(name))
    if column := table.find("weight", "electoral_votes", "electors", "ev"):
        weights = values.integers(table, column, required=True)
        remedy = "must be 1 or more: the seats or electoral votes that the race is worth."
        table.reject_where(weights < 1, column, remedy)
        races = races.with_columns(weight=weights)
    if column := table.find("voters"):
        voters = values.numbers(table, column)
        table.reject_where(voters <= 0, column, "must be above 0.")
        races = races.with_columns(voters=voters)
    return races
