"""A user's forecasts of past elections, to be scored."""

from collections.abc import Sequence

import polars as pl

from hustings.core.offices import HOUSE, Office
from hustings.core.tables.forecasts import predictions
from hustings.errors import InputError
from hustings.files.elections.office_rows import CONTEST, DISTRICT, YEAR, one_contest, race_names
from hustings.files.elections.shares import DEM_SHARE, REP_SHARE
from hustings.files.reading.own import Source
from hustings.files.reading.schema import SHARE, TEXT, Column, Schema
from hustings.files.reading.table import Table

PAST_FORECASTS = Schema(
    "The forecast",
    (
        YEAR,
        Column("model", TEXT, "Whose forecast it is.", filled=True),
        DEM_SHARE,
        Column("dem_win_prob", SHARE, "The Democrat's chance of winning.", filled=True),
        Column("lower80", SHARE, "The lower bound of the share's 80% interval."),
        Column("upper80", SHARE, "Its upper bound."),
        Column("lower", SHARE, "The lower bound of the share's 95% interval."),
        Column("upper", SHARE, "Its upper bound."),
    ),
    consulted=(DISTRICT, REP_SHARE, *CONTEST),
    written_by=("Summary", "Postmortem", "Backtest", "Backtest races", "RaceTable"),
    headers=("district",),
)


def read_predictions(
    source: Source | Table, year: int | None, model: str, offices: Sequence[Office] = (HOUSE,)
) -> pl.DataFrame:
    """``district`` with ``dem_win_prob``, ``dem_share`` or both, and any interval bounds.

    ``year`` and ``model`` apply where the table has no such column.
    """
    table = one_contest(PAST_FORECASTS.table(source), DISTRICT, offices=offices)
    if not table.find("dem_win_prob"):
        DEM_SHARE.require(table)
    if year is None and not YEAR.find(table):
        raise InputError(f"{table.origin} has no year column. Add one, or give a single year.")
    rows = PAST_FORECASTS.read(table).with_columns(
        race_names(table, DISTRICT, offices),
        pl.coalesce("year", pl.lit(year, pl.Int64)),
        pl.col("model").fill_null(model),
    )
    table.reject_repeats(rows.select("year", "model", "district"), "the race")
    return predictions(rows)
