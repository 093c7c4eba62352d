"""Returns by precinct

A million simulated rows in the 25 columns of MIT's precinct files: 99 districts over five
elections, by mode of voting, alone and among other offices. Each figure is of a whole process.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Measurement, command, memory, process, seconds

ROWS = 1_000_000
YEARS = (2016, 2018, 2020, 2022, 2024)
OFFICES = ("STATE HOUSE", "US HOUSE", "COUNTY COMMISSIONER", "GOVERNOR")
MODES = ("ELECTION DAY", "ABSENTEE")
READ = """
import sys
from hustings.core.offices import own_office
from hustings.files.elections.returns import read_returns
from hustings.files.reading.own import Renaming, own_table
assert read_returns(own_table(sys.argv[1], Renaming()), own_office("Ohio House")).height == 990
"""


def write_precincts(path, offices):
    """Two candidates for each of ``offices`` in each precinct, year and mode."""
    precincts = ROWS // (len(YEARS) * len(offices) * len(MODES) * 2)
    rows = pl.DataFrame({"place": range(precincts)})
    for name, each in {"year": YEARS, "office": offices, "mode": MODES, "side": (0, 1)}.items():
        rows = rows.join(pl.DataFrame({name: each}), how="cross")
    place, side = pl.col("place"), pl.col("side")
    district = place % 99 + 1
    noise = pl.Series(np.random.default_rng(1).integers(0, 60, rows.height))
    party = side.replace_strict({0: "DEMOCRAT", 1: "REPUBLICAN"})
    county = pl.format("COUNTY {}", place % 88)
    rows.select(
        "year",
        "office",
        "mode",
        precinct=pl.format("PRECINCT NUMBER {}", place),
        party_detailed=party,
        party_simplified=party,
        votes=noise + pl.when(side == 0).then(100 + district).otherwise(200 - district),
        county_name=county,
        county_fips=39001 + place % 88,
        jurisdiction_name=county,
        jurisdiction_fips=39001 + place % 88,
        candidate=pl.format("{} NUMBER{}", side.replace_strict({0: "ADA", 1: "BRAM"}), district),
        district=district.cast(pl.String).str.zfill(3),
        date=pl.format("{}-11-08", "year"),
        **{name: pl.lit(text) for name, text in {"stage": "GEN", "state_po": "OH"}.items()},
        **{name: pl.lit(text) for name, text in {"dataverse": "STATE", "state": "OHIO"}.items()},
        **dict.fromkeys(("special", "writein", "readme_check"), False),
        state_fips=39,
        state_cen=31,
        state_ic=24,
        magnitude=1,
    ).write_csv(path)


def run():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "precincts.csv")
        for offices in (OFFICES[:1], OFFICES):
            write_precincts(path, offices)
            share = "all" if len(offices) == 1 else "a quarter"
            took, peak = process("-c", READ, path)
            case, met = f"Reading, with {share} of the rows wanted", took < 7 and peak < 1e9
            yield Measurement(case, seconds(took), "", memory(peak), "under 7 s and 1 GB", met)
            took, peak = command("forecast", "--office", "Ohio House", "--returns", path, repeats=1)
            case, met = f"`forecast`, with {share} of the rows wanted", took < 10 and peak < 1e9
            yield Measurement(case, seconds(took), "", memory(peak), "under 10 s and 1 GB", met)
