"""The results against which forecasts are scored."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from hustings.core.offices import Office
from hustings.data.cache.store import Store
from hustings.data.record.race_table import with_results
from hustings.errors import InputError, some
from hustings.files.elections.fundamentals import read_fundamentals
from hustings.files.elections.race_files import read_results
from hustings.forecasting.chamber import race_names
from hustings.forecasting.forecaster import Choices
from hustings.forecasting.load_incerti import has_predictors
from hustings.wording import option


class Truth(NamedTuple):
    """Every race with ``lean`` and ``dem_won``, and whether these are the real elections."""

    races: pl.DataFrame
    public: bool


def truth_of(
    store: Store, years: list[int], office: Office, among: Sequence[Office], chosen: Choices
) -> Truth:
    """One office's races up to the last of ``years``, each of which must have results."""
    races, results, last = chosen.tables.get("races"), chosen.tables.get("results"), max(years)
    if races is not None and has_predictors(races):
        table, public = read_fundamentals(races), False
        table = table.with_columns(lean="pres_lean", winner="certain")
    else:
        known = chosen.races_of(store, last, office, among)
        table, public = known.table, known.public
        if results is not None:
            latest = read_results(results, last, office, among).filter(year=last)
            latest = latest.join(known.omitted, on=["year", "district"], how="anti")
            table = with_results(table, latest) if latest.height else table
    table = table.with_columns(
        district=race_names(office, among),
        dem_won=pl.coalesce(pl.col("winner") == "D", pl.col("dem_share") > 0.5),
    )
    if missing := set(years) - set(table.drop_nulls("dem_won")["year"]):
        raise InputError(
            f"There are no results for {some(sorted(missing))}. Give them with "
            f"{option('results')}, or choose other years."
        )
    return Truth(table, public)
