"""Final forecasts that FiveThirtyEight and Cory McCartan published, 2018-2022.

Each reader gives ``office, year, model, district`` and what the file predicts. None reads the
files' own record of who won, which has errors.
"""

from functools import partial
from pathlib import Path

import polars as pl

from hustings.core.districts import SPECIAL_MARK, parse_district
from hustings.core.offices import HOUSE, Office
from hustings.core.tables.forecasts import PREDICTIONS, predictions
from hustings.data.cache.entry import Entry, github
from hustings.data.cache.store import Store
from hustings.errors import InputError
from hustings.files.reading import values
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.unpack import decoded, unpacked

_KEYS = ("year", "model", "district")
_CREDIT = "FiveThirtyEight / ABC News"
_TERMS = "CC BY 4.0"
_VOTE_HASHES = {
    ("classic", 2020): "e90c267da3470d4f1d1d624d9627ea0903674bdda20636be918b55a7403ea5fe",
    ("lite", 2020): "adc50d313a9ef815dace688f42b64aa8d614926ccda56d302ef5898f536b8799",
    ("deluxe", 2020): "43bff3e3d872249b8183376a358e59a842cd5aa4d845359a4d5d15a60a37aefa",
    ("classic", 2022): "633799b255cb6f76531b593856b7178744687845cae14cb1bdd0020f8618d1c2",
    ("lite", 2022): "3b95ddc67a0b47fa170be086e69f1dd6ce9bb2994553638d48263cc60d779590",
    ("deluxe", 2022): "806b62f5785c999e6917ded678fdaba8892e490ec3a1535eb8d85d51431d7156",
}


def published(store: Store, years: list[int], office: Office) -> pl.DataFrame:
    """Every published forecast of an office in these years, a row per year, model and district."""
    entries = [entry for year in years for entry in _BY_YEAR.get(year, ())]
    if office.statewide:  # the other files have only districts
        entries = [entry for entry in entries if entry in (_CLASSIC, _ALL_2018)]
    entries = list({entry.name: entry for entry in entries}.values())
    parts = [entry.read(path) for entry, path in zip(entries, store.locate(entries), strict=True)]
    parts = [part.filter(office=office.key).drop("office") for part in parts]
    rows = pl.concat(parts or [predictions(pl.DataFrame(schema=dict.fromkeys(_KEYS, pl.String)))])
    # The later file counts Maine's independent senator with the Democrats, as the record does.
    given = pl.col(PREDICTIONS).drop_nulls()
    merged = rows.group_by(_KEYS).agg(given.last() if office.statewide else given.first())
    if parts:  # the usual comparison is on the races in which one Democrat had an opponent
        merged = merged.join(parts[0], on=["year", "district"], how="semi")
    return merged.filter(pl.col("year").is_in(years)).sort(_KEYS)


def _read_classic(path: Path) -> pl.DataFrame:
    table = read_table(path)
    office, special = values.words(table, table.require("office")), values.flags(table, "special")
    rows = _rows(
        office=office,
        year=values.integers(table, table.require("year")),
        model=pl.lit("538-classic"),
        district=_races(office, _districts(table), special),
        dem_win_prob=values.numbers(table, table.require("dem_prob")),
    )
    return rows.filter(~special | (office != HOUSE.key))


def _read_2018(path: Path) -> pl.DataFrame:
    table = read_table(path)
    office, race = values.words(table, table.require("branch")), values.text(table, "race")
    seats = pl.Series([parse_district(name) or name for name in race])
    return _rows(
        office=office,
        year=2018,
        model="538-" + values.text(table, table.require("version")),
        district=_races(office, seats, race.str.ends_with("-S2")),
        dem_win_prob=values.numbers(table, table.require("Democrat_WinProbability")),
    )


def _read_votes(version: str, year: int, path: Path) -> pl.DataFrame:
    """Expected votes, separated by spaces under a header that is printed twice."""
    header, *lines = (line.split() for line in decoded(unpacked(path)).splitlines())
    cells = [line for line in lines if line and line != header]
    if any(len(line) != len(header) for line in cells):
        raise InputError(f"{path} is not a table of AREA, DEM, REP and OTH. Download it again.")
    table = read_table(pl.DataFrame(cells, header, orient="row"), name=str(path))
    dem, rep = (values.numbers(table, table.require(party)) for party in ("DEM", "REP"))
    return _rows(
        year=year,
        model=pl.lit(f"538-{version}"),
        district=values.districts(table, table.require("AREA")),
        dem_share=(dem / (dem + rep)).fill_nan(None),
    )


def _read_mccartan(path: Path) -> pl.DataFrame:
    table = read_table(path)
    columns = {"dem_win_prob": "pr_dem", "dem_share": "dem_mean"}
    columns |= {"lower80": "dem_q10", "upper80": "dem_q90"}
    return _rows(
        year=2022,
        model=pl.lit("mccartan"),
        district=_districts(table),
        **{name: values.numbers(table, table.require(given)) for name, given in columns.items()},
    )


def _districts(table: Table) -> pl.Series:
    seat = values.ids(table, table.require("district")).str.zfill(2)
    return values.text(table, table.require("state")) + "-" + seat


def _races(office: pl.Series, seats: pl.Series, special: pl.Series) -> pl.Expr:
    """The files give a statewide race a seat's number, after its state's two letters."""
    state = seats.str.head(2)
    statewide = pl.when(special).then(state + SPECIAL_MARK).otherwise(state)
    return pl.when(office == HOUSE.key).then(seats).otherwise(statewide)


def _rows(office: pl.Series | None = None, **columns: pl.Series | pl.Expr | int) -> pl.DataFrame:
    rows = predictions(pl.DataFrame().select(**columns))
    return rows.with_columns(office=pl.lit(HOUSE.key) if office is None else office)


def _votes_entry(version: str, year: int) -> Entry[pl.DataFrame]:
    file = f"House_538_{version}_{year}.csv"
    return Entry(
        name=f"forecast-538-{version}-{year}",
        url=github(
            "rdavis27/voting_538", "47a3af30ce9fc35150eb2fec6fbada4539843e7f", f"data/{file}"
        ),
        path=f"elections/fte-forecasts/{file}",
        sha256=_VOTE_HASHES[version, year],
        read=partial(_read_votes, version, year),
        credit=_CREDIT,
        terms=_TERMS,
    )


_CLASSIC = Entry(
    name="forecast-538-classic",
    url=github(
        "albertostefanelli/DSPC_coding_sessions",
        "654d513d1a8e8c5fbc60bd80651479bc6dbc4bf6",
        "wk11_forecasts_and_calibration/data/fivethirtyeight_final_forecasts_2018_2022.csv",
    ),
    path="elections/fte-forecasts/fivethirtyeight_final_forecasts_2018_2022.csv",
    sha256="1ff315c4a9f79f073febe045383518d2631499330ad0b71e6123e6b0c8bc7c85",
    read=_read_classic,
    credit=_CREDIT,
    terms=_TERMS,
)
_ALL_2018 = Entry(
    name="forecast-538-2018",
    url=github(
        "fivethirtyeight/data",
        "fcf572c4fba05a42f1f34f415bd5e6dc389efd68",
        "forecast-review/forecast_results_2018.csv",
    ),
    path="elections/fte-forecasts/forecast_results_2018.csv",
    sha256="f06b04061ecf9af5996c433b9b9de3be2045ef615e53bfdf794ebae587e136a8",
    read=_read_2018,
    credit=_CREDIT,
    terms=_TERMS,
)
_MCCARTAN = Entry(
    name="forecast-mccartan-2022",
    url=github(
        "CoryMcCartan/midterms-22",
        "c50e8dd0efd136fd06c92b1e846b8898ced71271",
        "docs/house_districts.csv",
    ),
    path="elections/other-forecasts/mccartan_2022_house_districts.csv",
    sha256="0a01de34beed0cca2422727ec85b870f92ddd4f7db3c806297a83680de3126ef",
    read=_read_mccartan,
    credit="Cory McCartan",
    terms="No licence stated",
)
_VOTES = {key: _votes_entry(*key) for key in _VOTE_HASHES}
_BY_YEAR = {
    2018: [_CLASSIC, _ALL_2018],
    2020: [_CLASSIC, *(entry for key, entry in _VOTES.items() if key[1] == 2020)],
    2022: [_CLASSIC, _MCCARTAN, *(entry for key, entry in _VOTES.items() if key[1] == 2022)],
}
ENTRIES = (_CLASSIC, _ALL_2018, _MCCARTAN, *_VOTES.values())
