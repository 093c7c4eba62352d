"""Everyone who has served in Congress, with their ids, from congress-legislators."""

from pathlib import Path

import polars as pl

from hustings.core.districts import STATES, district_name
from hustings.core.offices import SENATE_CLASSES
from hustings.data.cache.derived import derived
from hustings.data.cache.entry import FOREVER, Entry, github
from hustings.data.cache.store import Store
from hustings.files.reading import values
from hustings.files.reading.table import read_table

_CREDIT, _TERMS = "The @unitedstates project", "CC0"
_PERSON = pl.Schema(
    {
        **dict.fromkeys(("bioguide", "icpsr", "name"), pl.String()),
        "fec_ids": pl.List(pl.String),
        "opensecrets": pl.String(),
    }
)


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


def people(store: Store) -> pl.DataFrame:
    """Sitting and former members, as :func:`read_people` gives them."""
    paths = list(filter(None, map(store.optional, EVERYONE)))
    nobody = pl.DataFrame(schema=_PERSON)
    return derived("legislators", paths, lambda: pl.concat([nobody, *map(read_people, paths)]))


def read_roster(path: Path) -> pl.DataFrame:
    """``office, seat, bioguide, name, party`` of the sitting members who have a vote."""
    table = read_table(path, expect=("bioguide_id",))
    table = table.filter(values.text(table, table.require("state")).is_in(list(STATES)))
    senator = values.text(table, table.require("type")) == "sen"
    states = values.text(table, table.require("state"))
    numbers = values.integers(table, table.require("district"))
    table.reject_where(numbers.is_null() & ~senator, table.require("district"), "needs a number.")
    districts = pl.Series(list(map(district_name, states, numbers.fill_null(1))), dtype=pl.String)
    classes = values.integers(table, table.require("senate_class"))
    classes = classes.replace_strict(dict(enumerate(SENATE_CLASSES, 1)), return_dtype=pl.String)
    given, surname = (values.text(table, table.require(n)) for n in ("first_name", "last_name"))
    seats = (states + "-" + classes).zip_with(senator, districts)
    # A new member can be listed before they have an id. Theirs then matches nobody on record.
    ids = values.text(table, table.require("bioguide_id")).fill_null("no id yet, " + seats)
    return pl.DataFrame(
        {
            "office": senator.replace_strict({True: "senate", False: "house"}),
            "seat": seats,
            "bioguide": ids,
            "name": values.text(table, table.require("full_name")).fill_null(given + " " + surname),
            "party": values.parties(table, table.require("party")),
        }
    )


def _entry(which: str, sha256: str) -> Entry[pl.DataFrame]:
    name, commit = f"legislators-{which}.csv", "61c9ce6a4b093e76e1244a53ada21d8d30981f42"
    return Entry(
        name=f"legislators-{which}",
        url=github("unitedstates/congress-legislators", commit, name),
        path=f"money/congress-legislators/{name}",
        sha256=sha256,
        read=read_people,
        credit=_CREDIT,
        terms=_TERMS,
    )


EVERYONE = (
    _entry("current", "c5a6cbdbaae0bb19faa89852c29922809ececc70b97c149b4709588087e5e391"),
    _entry("historical", "1c0ab01f5facc965bd467e1a8d02fe23641b8781b494c34221f67298d0d3e2eb"),
)
ROSTER = Entry(
    name="legislators-live",
    url="https://unitedstates.github.io/congress-legislators/legislators-current.csv",
    path="money/congress-legislators/legislators-live.csv",
    read=read_roster,
    credit=_CREDIT,
    terms=_TERMS,
    updated_until=FOREVER,
    count=len,
    behind=EVERYONE[0],
)
ENTRIES = (*EVERYONE, ROSTER)
