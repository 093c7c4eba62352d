"""The FEC's bulk files of transactions. ``data.money`` reads the large ones block by block."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from hustings.core.districts import STATES
from hustings.data.cache.entry import Entry
from hustings.data.publishers.fec_bulk import bulk_entry, current_cycle
from hustings.errors import InputError
from hustings.files.reading.bad_cells import sifted
from hustings.files.reading.blocks import first_line
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.values import dates, ids, integers, money, text

FIRST_CYCLE = 2000
FIRST_NOTICES = 2010
GENERAL_ONLY = "itpas2_2016_general.txt"
"""An extract of the 2016 ``pas2`` that a data folder may hold: what was marked for the general."""


def read_notices(path: Path) -> pl.DataFrame:
    """Every row of the 24- and 48-hour notices, in every version that was filed.

    A row with a cell that cannot be read keeps only its filer, and so is listed as unreadable.
    """
    table = read_table(path, expect=("spe_id",))
    table.use(*table.frame.columns)
    rows, _ = sifted(table, _notices)
    every = pl.DataFrame({"row": table.rows, "filer": text(table, table.require("spe_id"))})
    every = every.with_columns(pl.col("filer").str.to_uppercase())
    return every.join(rows, on="row", how="left", maintain_order="left").drop("row")


def _notices(table: Table) -> pl.DataFrame:
    def words(column: str) -> pl.Series:
        return text(table, table.require(column)).str.to_uppercase()

    def day(column: str) -> pl.Series:
        return dates(table, table.require(column), month_first=True)

    rows = pl.DataFrame(
        {
            "row": table.rows,
            "candidate": words("cand_id"),
            "name": words("cand_name"),
            "state": words("can_office_state"),
            "seat": words("can_office_dis"),
            "office": words("can_office"),
            "election": words("ele_type"),
            "type": words("sup_opp").replace_strict({"S": "24E", "O": "24A"}, default=None),
            "amount": money(table, table.require("exp_amo")),
            "date": day("exp_date").fill_null(day("dissem_dt")),
            "received": day("receipt_dat"),
            "image": ids(table, table.require("image_num"), required=False),
            "transaction": text(table, table.require("tran_id")),
            "filing": integers(table, table.require("file_num")),
            "replaces": integers(table, table.require("prev_file_num")),
        }
    )
    seat = pl.col("seat").cast(pl.Int64, strict=False).clip(1).cast(pl.String).str.zfill(2)
    house = (pl.col("office") == "H") & pl.col("state").is_in(list(STATES))
    district = pl.when(house).then(pl.col("state") + "-" + seat).when(office="S").then("state")
    return rows.with_columns(district=district).drop("state", "seat", "office")


def pas2_entry(cycle: int) -> Entry[Path]:
    """Committees' gifts to candidates, and their spending for or against them."""
    entry = bulk_entry("pas2", "fec-pas2", cycle, _checked)
    extract = (f"money/fec-pas2/{GENERAL_ONLY}",) if cycle == 2016 else ()
    return replace(entry, also=(*entry.also, *extract))


def notices_entry(cycle: int) -> Entry[pl.DataFrame]:
    """Independent spending as it is reported within a day or two."""
    entry, name = bulk_entry("notices", "fec-ie", cycle, read_notices), "independent_expenditure"
    return replace(
        entry,
        url=f"{entry.url.rpartition('/')[0]}/{name}_{cycle}.csv",
        path=f"money/fec-ie/{name}_{cycle}.csv",
        also=(),
    )


def _checked(path: Path) -> Path:
    if not re.match(rb"C\d{8}\|", first_line(path)):
        raise InputError(f"{path} does not start with an FEC transaction. Download it again.")
    return path


ENTRIES = (
    *map(pas2_entry, range(FIRST_CYCLE, current_cycle() + 1, 2)),
    *map(notices_entry, range(FIRST_NOTICES, current_cycle() + 1, 2)),
)
