"""Known errors in publishers' files, mended from one table that gives each reason.

A row of ``mends.csv`` names a ``source`` and, by ``year``, ``district`` and ``name``, some of its
rows; a blank fits any, and ``OH-*`` a whole state. It sets ``column`` to ``value`` there, or to
null if ``value`` is blank.
"""

from pathlib import Path

import polars as pl


def mends() -> pl.DataFrame:
    """``source, year, district, name, column, value, reason``."""
    return pl.read_csv(Path(__file__).with_name("mends.csv").read_bytes(), infer_schema=False)


def mended(frame: pl.DataFrame, source: str) -> pl.DataFrame:
    """``frame`` with the mends for ``source`` applied in the table's order."""
    for row in mends().filter(source=source).iter_rows(named=True):
        keys = [key for key in ("year", "district", "name") if row[key] is not None]
        here = pl.all_horizontal(_fits(key, row[key]) for key in keys)
        dtype, typed = frame.schema[row["column"]], row["value"]
        value = pl.lit(typed == "true" if typed and dtype == pl.Boolean else typed).cast(dtype)
        mend = pl.when(here).then(value).otherwise(row["column"])
        frame = frame.with_columns(mend.alias(row["column"]))
    return frame


def _fits(key: str, wanted: str) -> pl.Expr:
    text = pl.col(key).cast(pl.String)
    return text.str.starts_with(wanted[:-1]) if wanted.endswith("*") else text == wanted
