"""Hassell, Heseltine and Reuning's scores from voters' placements of candidates in the CES."""

import datetime as dt

import polars as pl

from hustings.core.calendar import election_day
from hustings.core.districts import STATES
from hustings.core.offices import HOUSE
from hustings.core.tables.published import dime_ids, published
from hustings.data.cache.entry import Entry, github
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table, read_table

MEASURES = ("voter_perceptions", "voter_ratings")

_REPOSITORY = ("reuning/Voter-Perceptions", "3813afc3be5001ab8cf70f45cb4bf9becc1be30d")
_CREDIT = "Hassell, Heseltine and Reuning (2025), from the Cooperative Election Study"


def read_scores(source: Source) -> pl.DataFrame:
    """Candidates for Congress by survey year, as ``tables.published``.

    ``voter_perceptions`` is the authors' model, which smooths over all years. ``voter_ratings``
    is the plain mean, from 1 to 7, of one survey, which in an even year closes by election day.
    Years between two surveys, which the authors interpolate, are not read.
    """
    table = read_table(source, expect=("candidate_mean",))
    table = table.filter(values.text(table, table.require("type")).is_in(["Rep", "Sen"]))
    figures = ("mean", "sd", "candidate_mean", "candidate_sd")
    rows = _people(table).with_columns(
        *(values.numbers(table, table.require(name)).alias(name) for name in figures),
        name=values.text(table, table.require("candidate")),
        raters=values.integers(table, table.require("candidate_ratings")),
    )
    closed = {
        year: election_day(year) if HOUSE.has_election(year) else dt.date(year, 12, 31)
        for year in rows["year"].unique()
    }
    model = rows.with_columns(
        measure=pl.lit(MEASURES[0]), score="mean", se="sd", through=max(closed.values())
    )
    plain = rows.with_columns(
        measure=pl.lit(MEASURES[1]),
        score="candidate_mean",
        se=pl.col("candidate_sd") / pl.col("raters").sqrt(),
        through=pl.col("year").replace_strict(closed, return_dtype=pl.Date),
    )
    return pl.concat([published(model), published(plain)])


def read_crosswalk(source: Source) -> pl.DataFrame:
    """``dime_id, id, fec_id, name, year, chamber, state, district`` for each survey since 2006."""
    table = read_table(source, expect=("bonica.rid",))
    return _people(table).with_columns(name=values.text(table, table.require("ces_name")))


def _people(table: Table) -> pl.DataFrame:
    chambers = {"Rep": "house", "Sen": "senate", "Gov": "governor"}
    codes = {name.lower(): code for code, name in STATES.items()}
    rows = pl.DataFrame(
        {
            "dime_id": values.text(table, table.require("bonica.rid")).replace("NA", None),
            "icpsr2": values.ids(table, table.require("icpsr2"), required=False),
            "year": values.integers(table, table.require("year"), required=True),
            "chamber": values.text(table, table.require("type")).replace(chambers),
            "state": values.text(table, table.require("state")).replace_strict(codes, default=None),
            "district": values.integers(table, table.require("district")),
        }
    )
    seat = pl.col("state") + "-" + pl.col("district").clip(1).cast(pl.String).str.zfill(2)
    house = pl.col("chamber") == "house"
    return rows.with_columns(**dime_ids("icpsr2"), district=pl.when(house).then(seat)).drop(
        "icpsr2"
    )


SCORES = Entry(
    name="voter-perceptions-scores",
    url=github(*_REPOSITORY, "generate/out/all_scores.csv"),
    path="positions/voter_perceptions/all_scores.csv",
    sha256="571904a106647bea0f6a036dcb239d1ab3320adf6d741cd79204d342e5e05f25",
    read=read_scores,
    credit=_CREDIT,
    terms="No licence stated",
)
CROSSWALK = Entry(
    name="voter-perceptions-crosswalk",
    url=github(*_REPOSITORY, "generate/posterior/crosswalk.csv"),
    path="positions/voter_perceptions/crosswalk.csv",
    sha256="4b8c90ac62e434cfc9959ab8243216efcc5a6b95d31291391d43f81b5b72b772",
    read=read_crosswalk,
    credit=_CREDIT,
    terms="No licence stated",
)
ENTRIES = (SCORES, CROSSWALK)
