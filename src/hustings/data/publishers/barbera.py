"""Pablo Barberá's scores from Twitter followers."""

import datetime as dt
import warnings
from pathlib import Path

import numpy as np
import polars as pl

from hustings.core.tables.published import published
from hustings.data.cache.entry import Entry, github
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.unpack import content_ending, unpacked

_REPOSITORY = ("pablobarbera/twitter_ideology", "5df1a01d7bc6e6133fd568b0824ef97a3d19927f")
_CREDIT, _TERMS = "Pablo Barberá", "From a GPL-2 repository"


def read_draws(path: Path) -> pl.DataFrame:
    """``handle, score, se`` from the posterior draws in the tweetscores package."""
    if content_ending(path) == ".rdata":
        import rdata

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about the encoding, which it takes as ASCII
            saved = rdata.conversion.convert(rdata.parser.parse_data(unpacked(path)))
        samples = saved["posterior_samples"]
        handles, draws = list(map(str, samples["screen_name"])), np.asarray(samples["phi"])
    else:
        table = read_table(path, expect=("screen_name",))
        handles = values.text(table, table.require("screen_name")).to_list()
        draws = np.array([values.numbers(table, name) for name in table.frame.columns[1:]])
    return pl.DataFrame({"handle": handles, "score": draws.mean(0), "se": draws.std(0, ddof=1)})


def read_handles(source: Source) -> pl.DataFrame:
    """``handle, bioguide, name, party, chamber`` of the members of June 2015."""
    table = read_table(source, expect=("bioid",))
    return _members(table, "type").with_columns(handle=values.text(table, table.require("twitter")))


def scores_2015(draws: pl.DataFrame, handles: pl.DataFrame) -> pl.DataFrame:
    """The members among the accounts released in June 2015, as ``tables.published``."""
    lower = pl.col("handle").str.to_lowercase()
    rows = handles.with_columns(lower).join(
        draws.with_columns(lower), on="handle", maintain_order="left"
    )
    released = dt.date(2015, 6, 3)
    return published(rows.with_columns(measure=pl.lit("twitter_2015"), year=2015, through=released))


def read_scores_2018(source: Source) -> pl.DataFrame:
    """The members among the accounts of July 2018, as ``tables.published``."""
    table = read_table(source, expect=("bioid",))
    rows = _members(table, "chamber").with_columns(
        score=values.numbers(table, table.require("phi")),
        measure=pl.lit("twitter_2018"),
        year=2018,
        through=dt.date(2018, 7, 31),
    )
    return published(rows.drop_nulls("bioguide"))


def _members(table: Table, chamber: str) -> pl.DataFrame:
    chambers = {"rep": "house", "sen": "senate"}
    return pl.DataFrame(
        {
            "bioguide": values.text(table, table.require("bioid")),
            "name": values.text(table, table.require("name")),
            "party": values.parties(table, table.require("party")),
            "chamber": values.text(table, table.require(chamber)).replace(chambers),
        }
    )


DRAWS = Entry(
    name="twitter-scores-2015",
    url=github(*_REPOSITORY, "pkg/tweetscores/data/posterior_samples.rdata"),
    path="positions/twitter/posterior_samples.rdata",
    also=("positions/twitter/tweetscores_2015_phi_draws.csv",),
    sha256="71aa4b8938c1d4f5538fa6da50f3d5bc21a7a823383f6ef1c2221d1581d426ec",
    read=read_draws,
    credit=_CREDIT,
    terms=_TERMS,
)
HANDLES = Entry(
    name="twitter-handles-2015",
    url=github(*_REPOSITORY, "primary/data/congress-social-media.csv"),
    path="positions/twitter/congress-social-media.csv",
    sha256="12c6fec3b67e985ae1a27e725d8fa65b1f79815c867ec7210d4c36dba5642f47",
    read=read_handles,
    credit=_CREDIT,
    terms=_TERMS,
)
SCORES_2018 = Entry(
    name="twitter-scores-2018",
    url=github(*_REPOSITORY, "2018-update/phi-ideal-points-201807.csv"),
    path="positions/twitter/phi-ideal-points-201807.csv",
    sha256="7f3ab01a877326b4f53678a85ac1e6e355e4d1f04621e8400e1add852bd6620b",
    read=read_scores_2018,
    credit=_CREDIT,
    terms=_TERMS,
)
ENTRIES = (DRAWS, HANDLES, SCORES_2018)
