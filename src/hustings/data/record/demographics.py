"""Who lives in each House district, as far as the Census Bureau had said by a given day."""

import datetime as dt

import polars as pl

from hustings.core.tables.races import NO_CENSUS
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.publishers import censuses


def published_by(store: Store, as_of: dt.date) -> pl.DataFrame:
    """Every figure that had been released by a day, in the layout of ``censuses``."""
    found = {entry: path for entry in censuses.ENTRIES if (path := store.optional(entry))}

    def build() -> pl.DataFrame:
        parts = [entry.read(path).select(NO_CENSUS.columns) for entry, path in found.items()]
        return pl.concat([NO_CENSUS, *parts])

    return derived("censuses", list(found.values()), build).filter(pl.col("published") <= as_of)
