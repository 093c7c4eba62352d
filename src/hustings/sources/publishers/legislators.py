"""Everyone who has served in Congress, with their ids, from congress-legislators."""

from pathlib import Path

import polars as pl

from hustings.sources.files import values
from hustings.sources.files.table import read_table
from hustings.sources.public import store
from hustings.sources.public.derived import derived
from hustings.sources.public.entry import Entry, github


def read_people(path: Path) -> pl.DataFrame:
    """``bioguide, icpsr, name, fec_ids, opensecrets``. Many recent members lack ``icpsr``."""
    table = read_table(path, expect=("bioguide_id",))
    last, first, nickname, fec, bioguide, opensecrets = (
        values.text(table, table.require(name))
        for name in (
            "last_name",
            "first_name",
            "nickname",
            "fec_ids",
            "bioguide_id",
            "opensecrets_id",
        )
    )
    return pl.DataFrame(
        {
            "bioguide": bioguide,
            "icpsr": values.ids(table, table.require("icpsr_id"), required=False),
            "name": last + ", " + first + (" (" + nickname + ")").fill_null(""),
            "fec_ids": fec.str.split(",").fill_null([]),
            "opensecrets": opensecrets,
        }
    )


def people() -> pl.DataFrame:
    """Sitting and former members, as :func:`read_people` gives them."""
    paths = store.locate(ENTRIES)
    return derived("legislators", paths, lambda: pl.concat(map(read_people, paths)))


def _entry(which: str, sha256: str) -> Entry[pl.DataFrame]:
    name, commit = f"legislators-{which}.csv", "61c9ce6a4b093e76e1244a53ada21d8d30981f42"
    return Entry(
        name=f"legislators-{which}",
        url=github("unitedstates/congress-legislators", commit, name),
        path=f"money/congress-legislators/{name}",
        sha256=sha256,
        read=read_people,
        credit="The @unitedstates project",
        terms="CC0",
    )


ENTRIES = (
    _entry("current", "c5a6cbdbaae0bb19faa89852c29922809ececc70b97c149b4709588087e5e391"),
    _entry("historical", "1c0ab01f5facc965bd467e1a8d02fe23641b8781b494c34221f67298d0d3e2eb"),
)
