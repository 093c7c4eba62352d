"""Gary Jacobson's file of House elections, 1946-2016."""

from pathlib import Path

import polars as pl

from hustings.core import offices
from hustings.core.districts import STATES
from hustings.data.cache.derived import derived
from hustings.data.cache.entry import Entry, github
from hustings.data.cache.store import Store
from hustings.files.mends import mended
from hustings.files.reading import values
from hustings.files.reading.table import read_table

LAST_YEAR = 2016

_FIELDS = ("year", "stcd", "inc", "pwin", "dv", "dvp", "fr", "po1", "po2", "redist")
_FIELDS_AFTER = ("dexp", "rexp", "dpres")
_INDEPENDENTS = {"VT-01": "D", "VA-05": "R"}  # Sanders and Goode, by the party they sat with


def read_house(path: Path) -> pl.DataFrame:
    """One row per race.

    What was known before election day:

    - ``year, district, redistricted``.
    - ``incumbent``, ``freshman`` and ``office_holder``: 1 Democrat, −1 Republican, 0 neither.
      ``office_holder`` marks the only non-incumbent who has held elected office.
    - ``certain``: the party that had the race to itself, else null. ``odd``: a third-party race.
    - ``last_share``: the previous two-party vote, null if it was uncontested, and ``last_winner``.
    - ``pres_share``: the district's two-party vote in the previous presidential election.

    What was known after it: ``dem_share``, ``winner``, and the candidates' whole-cycle
    ``dem_spent`` and ``rep_spent``.
    """
    table = read_table(path, expect=("stcd",))
    raw = pl.DataFrame(
        {name: values.numbers(table, table.require(name)) for name in (*_FIELDS, *_FIELDS_AFTER)}
    )
    code, inc, quality = pl.col("stcd").cast(pl.Int64), pl.col("inc"), pl.col("po1")
    state = (code // 100).replace_strict(dict(enumerate(STATES, 1)))
    district = state + "-" + (code % 100).clip(1).cast(pl.String).str.zfill(2)
    # The file codes Sanders's re-elections as races between two Republicans.
    inc = pl.when((district == "VT-01") & (inc == 9)).then(8.0).otherwise(inc)
    independent = district.replace_strict(_INDEPENDENTS, default=None)
    incumbent = _sign(inc.is_in([1.0, 6.0, 8.0]), inc.is_in([0.0, 7.0, 9.0]))
    races = raw.select(
        year=pl.col("year").cast(pl.Int64),
        district=district,
        redistricted=pl.col("redist") == 1,
        incumbent=incumbent,
        freshman=incumbent * (pl.col("fr") == 1),
        office_holder=_sign(quality == 2, quality == 3)
        - incumbent * (quality == 1).fill_null(False),
        certain=_party(
            inc.is_in([8.0, 11.0]) | (quality == 7) | ((quality == 5) & (incumbent == 1)),
            inc.is_in([9.0, 10.0]) | (quality == 6) | ((quality == 5) & (incumbent == -1)),
        ),
        odd=(pl.col("po2") == 9).fill_null(False),
        last_share=pl.col("dvp") / 100,
        same_year_pres=pl.col("dpres") / 100,
        dem_share=pl.col("dv") / 100,
        winner=pl.coalesce(_party(pl.col("pwin") == 1, pl.col("pwin") == 0), independent),
        dem_spent="dexp",
        rep_spent="rexp",
    )
    races = mended(races, "jacobson")
    previous = races.unique(["year", "district"], keep="first").select(
        pl.col("year") + offices.HOUSE.term,
        "district",
        last_winner="winner",
        earlier_pres="same_year_pres",
    )
    # In a presidential year the file holds that same day's vote, so the row before supplies it.
    midterm = pl.col("year") % 4 == 2
    return (
        races.join(previous, on=["year", "district"], how="left", maintain_order="left")
        .with_columns(pres_share=pl.when(midterm).then("same_year_pres").otherwise("earlier_pres"))
        .with_columns(pres_share=pl.when(midterm | (pl.col("year") % 10 != 2)).then("pres_share"))
        .drop("same_year_pres", "earlier_pres")
    )


def house(store: Store) -> pl.DataFrame:
    """The file as :func:`read_house` gives it, cached."""
    [path] = store.locate([HOUSE])
    return derived("jacobson", [path], lambda: read_house(path))


def _sign(democrat: pl.Expr, republican: pl.Expr) -> pl.Expr:
    return pl.when(democrat).then(1).when(republican).then(-1).otherwise(0).cast(pl.Int64)


def _party(democrat: pl.Expr, republican: pl.Expr) -> pl.Expr:
    return pl.when(democrat).then(pl.lit("D")).when(republican).then(pl.lit("R"))


HOUSE = Entry(
    name="jacobson-house",
    url=github(
        "mikedecr/PS811-computing", "1f77575e6f8e14967599f72e0c14cc2458bbb208", "data/HR4616.xls"
    ),
    path="elections/jacobson/HR4616.xls",
    sha256="22c953a70f5cce15f42f9b6e8f0165ef8f5b21176e97576586b5225feada2ad6",
    read=read_house,
    credit="Gary C. Jacobson, University of California, San Diego",
    terms="No licence stated",
)
ENTRIES = (HOUSE,)
