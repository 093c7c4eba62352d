"""A forecast that a user brings: a table of ``district, dem_share``."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core.offices import HOUSE, Office
from hustings.files.elections.office_rows import (
    CONTEST,
    RACE,
    one_contest,
    race_names,
    refuse_several_years,
)
from hustings.files.elections.shares import DEM_SHARE, DEM_SUPPORT, REP_SHARE
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.schema import FLAG, INTEGER, NAME, NUMBER, CellType, Column, Schema
from hustings.files.reading.synonyms import with_synonyms
from hustings.files.reading.table import Table

DISTRICT_COLUMNS = RACE.names


def _holder(table: Table, column: str) -> pl.Series:
    """D or R. A column of this name may as well hold members' names, which say nothing of it."""
    parties = values.parties(table, column)
    return pl.select(pl.when(parties.is_in(["D", "R"])).then(parties)).to_series()


_SPREAD = NUMBER.refusing(
    lambda sd: ~sd.is_between(0, 0.5), "must be from 0 to 0.5. Write 6 points as 0.06."
)
_WEIGHT = INTEGER.refusing(
    lambda weight: weight < 1,
    "must be 1 or more: the seats or electoral votes that the race is worth.",
)
_SHARE_NAMES = (*with_synonyms(("dem_share",)), *DEM_SUPPORT)  # those that say "share" come first
_CARRIED = ("weight", "voters", "holder", "dem_name", "rep_name", "presumed", "ballot")
FORECAST = Schema(
    "The forecast",
    (
        replace(DEM_SHARE, also=_SHARE_NAMES, required=True, filled=True),
        Column("district_sd", _SPREAD, "The standard deviation of the race's own error."),
        Column("sd", _SPREAD, "That of its whole error, with what the races share."),
        Column(
            "weight",
            _WEIGHT,
            "The seats or electoral votes that it is worth.",
            also=("electoral_votes", "electors", "ev"),
            filled=True,
        ),
        Column("voters", NUMBER.refusing(lambda n: n <= 0, "must be above 0."), "How many vote."),
        Column(
            "holder",
            CellType(pl.String, _holder),
            "The party that holds the seat now.",
            also=("held_by", "current_party", "incumbent_party"),
        ),
        Column("dem_name", NAME, "The Democratic candidate."),
        Column("rep_name", NAME, "The Republican candidate."),
        Column("ballot", NAME, "Both sides' candidates, where one has several."),
        Column("presumed", FLAG, "Whether a candidate is only expected to be the nominee."),
    ),
    consulted=(RACE, REP_SHARE, *CONTEST),
    harmless=("dem_spent", "rep_spent"),
    written_by=(
        "Summary",
        "Changes",
        "Postmortem",
        "Backtest",
        "Backtest races",
        "RaceTable",
        "Plan",
    ),
    headers=(*RACE.names, "dem_share"),
)


def read_shares(source: Source | Table, offices: Sequence[Office] = (HOUSE,)) -> pl.DataFrame:
    """``district, dem_share``, with ``district_sd`` and ``sd`` null where not given.

    It also has any of the ``_CARRIED`` columns that the table does.

    Seats of any chamber keep their typed names; House districts become ``PA-07``, and the races
    of a statewide office ``GA``.
    """
    table = one_contest(FORECAST.table(source), RACE, offices=offices)
    refuse_several_years(table)
    races = race_names(table, RACE, offices).to_frame()
    table.reject_repeats(races, "district")
    absent = [name for name in _CARRIED if not FORECAST[name].find(table)]
    return races.hstack(FORECAST.read(table).drop(absent))
