"""A user's forecasts of past elections, to be scored."""

from collections.abc import Sequence

import polars as pl

from hustings.core.offices import HOUSE, Office
from hustings.core.tables.forecasts import PREDICTIONS, predictions
from hustings.errors import InputError
from hustings.files.elections.office_rows import one_contest, race_names
from hustings.files.elections.shares import two_party_share
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import read_table


def read_predictions(
    source: Source, year: int | None, model: str, offices: Sequence[Office] = (HOUSE,)
) -> pl.DataFrame:
    """``district`` with ``dem_win_prob``, ``dem_share`` or both, and any interval bounds.

    ``year`` and ``model`` apply where the table has no such column.
    """
    table = read_table(source, expect=("district",), name="The forecast")
    table = one_contest(table, table.require("district"), offices=offices)
    if not table.find("dem_win_prob"):
        table.require("dem_share")
    if year is None and not table.find("year", "cycle"):
        raise InputError(f"{table.origin} has no year column. Add one, or give a single year.")
    rows = pl.DataFrame(
        {"district": race_names(table, table.require("district"), offices)}
    ).with_columns(year=year, model=pl.lit(model))
    if column := table.find("year", "cycle"):
        rows = rows.with_columns(year=values.integers(table, column, required=True))
    if column := table.find("model"):
        rows = rows.with_columns(model=values.text(table, column, required=True))
    for name in PREDICTIONS:
        if column := table.find(name):
            read = two_party_share if name == "dem_share" else values.shares
            shares = read(table, column, required=name == "dem_win_prob")
            rows = rows.with_columns(shares.alias(name))
    table.reject_repeats(rows.select("year", "model", "district"), "the race")
    return predictions(rows)
