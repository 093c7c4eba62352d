"""Who lives in each House district, from the Census Bureau's counts and surveys.

Each reader gives ``lines, published, district, trait, share``: the election whose map the figures
are on, a day by which the Bureau had released them, and each trait's share of the residents.
"""

import datetime as dt
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from hustings.core.districts import parse_district
from hustings.data.cache.entry import Entry, github
from hustings.files.reading import values
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.unpack import unpacked

_LAST_REGULAR_SURVEY = 2018  # the survey of 2020 was not released as usual
_CENSUS_OF_2020 = dt.date(2021, 8, 12)
_SURVEY_OF_2022 = dt.date(2023, 12, 31)  # its five-year figures


def read_surveys(path: Path) -> pl.DataFrame:
    """Race and origin in each election year's American Community Survey."""
    table = read_table(path, expect=("state",))
    names = values.text(table, "state") + " " + values.text(table, "district")
    columns = {"hispanic": "hispanic or latino", "black": "black", "asian": "asian"}
    shares = _long(table, names, columns, values.integers(table, "year"))
    shares = shares.filter(pl.col("lines") % 2 == 0, pl.col("lines") <= _LAST_REGULAR_SURVEY)
    return shares.with_columns(published=_released(pl.col("lines")))


def read_profile(path: Path) -> pl.DataFrame:
    """Adults with a degree in the survey of 2019."""
    table = read_table(path, expect=("bachelors",))
    names = values.text(table, table.require("districtDemographics"))
    parts = _long(table, names, {"college": "bachelors", "graduate": "graduate"}, 2018)
    degrees = parts.group_by("lines", "district", maintain_order=True).agg(pl.sum("share") / 100)
    return degrees.with_columns(trait=pl.lit("college"), published=_released(pl.lit(2019)))


def read_guide(path: Path) -> pl.DataFrame:
    """Adults by race in the census of 2020. The sheet's columns are known by their second row."""
    cells = pl.read_csv(unpacked(path), has_header=False, infer_schema=False)
    labels = cells.row(1)
    columns = {"hispanic": "Hispanic or Latino", "black": "Black", "asian": "Asian"}
    chosen = cells[2:].select(
        district=pl.nth(1), **{name: pl.nth(labels.index(x)) for name, x in columns.items()}
    )
    table = read_table(chosen, name=str(path))
    shares = _long(table, table.frame["district"], {name: name for name in columns}, 2022)
    return shares.with_columns(pl.col("share") / 100, published=_CENSUS_OF_2020)


def read_hub(path: Path) -> pl.DataFrame:
    """Race in the census of 2020, and degrees in the survey of 2022."""
    table = read_table(path, expect=("CONG119",))
    columns = {
        "hispanic": "Hispanic",
        "black": "NH Black plus NH Black and White",
        "asian": "NH Asian plus NH Asian and White",
        "college": "BACH_PLUS_pct",
    }
    shares = _long(table, values.text(table, table.require("CONG119")), columns, 2024)
    return shares.with_columns(published=_SURVEY_OF_2022)


def _released(survey: pl.Expr) -> pl.Expr:
    """A year's figures come out in the next September."""
    return pl.date(survey + 1, 9, 30)


def _long(
    table: Table, names: pl.Series, columns: Mapping[str, str], lines: int | pl.Series
) -> pl.DataFrame:
    wide = pl.DataFrame(
        {
            "district": pl.Series([parse_district(name or "") for name in names], dtype=pl.String),
            **{trait: values.numbers(table, table.require(x)) for trait, x in columns.items()},
        }
    )
    wide = wide.with_columns(lines=lines).cast({"lines": pl.Int64})
    long = wide.unpivot(index=["lines", "district"], variable_name="trait", value_name="share")
    return long.drop_nulls()


_CENSUS, _PUBLIC = "U.S. Census Bureau", "Census data are public domain; the copy states no licence"
ENTRIES = (
    Entry(
        name="census-surveys",
        url=github(
            "jrdelgado2018/GOV1347",
            "ce20a2fe01a28a37ea07792f60b359ffb9b5d14d",
            "data/demographic_2009_2020.csv",
        ),
        path="demographics/gov1347/cd_age_race_2009_2020.csv",
        sha256="71d1592852c0e982fe403cfc0157343042257b5aadb433acbfdad4dde688b03d",
        read=read_surveys,
        credit=f"{_CENSUS}, through Harvard Gov 1347 course data",
        terms=_PUBLIC,
    ),
    Entry(
        name="census-2019",
        url=github(
            "samuelswank/2020-House-Election",
            "e27fc132a62f94e46d89b09bd3bee4844355bde8",
            "data/census/demographics/preprocessed/modelData.csv",
        ),
        path="demographics/acs/cd116_profile_2019.csv",
        sha256="1de4987c0ac39bebf2cfbe4fb3412a5218df395dabaa4f73dc8364bd3a739c78",
        read=read_profile,
        credit=f"{_CENSUS}; compiled by Samuel Swank",
        terms=_PUBLIC,
    ),
    Entry(
        name="census-2022-lines",
        url=github(
            "callum-doty/political-portfolio",
            "ef5ce7b36f4d194a3e15ecfc48ca50d4bcd8d505",
            "data/118th%20Congress%20Members%20Guide%20with%20Election%20Results%20and"
            "%20Demographic%20Data%20by%20District%20-%20House.csv",
        ),
        path="demographics/downballot/118th_congress_guide_house.csv",
        sha256="64b9db6179307b69f664e7d8ab13511c6a3ba4cfc7504fe50a70959660d53b50",
        read=read_guide,
        credit=f"{_CENSUS}; compiled by The Downballot",
        terms=_PUBLIC,
    ),
    Entry(
        name="census-2024-lines",
        url=github(
            "thomasjwood/code_lab",
            "ec6d0065d96f29e9ed1ede191191a4873d5583d5",
            "data/national_cong119_district_data.csv",
        ),
        path="demographics/rdh/cd119_district_data.csv",
        sha256="5899a87ccf93f1a787c59a3ad7ab55cc378d2f4bde1a450dbe7bbb19ffb9eb83",
        read=read_hub,
        credit=f"{_CENSUS}; compiled by the Redistricting Data Hub",
        terms="No licence stated in this copy; the Hub has terms of its own",
    ),
)
