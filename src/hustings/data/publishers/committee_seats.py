"""Who sat on House committees, chaired them or led a party, in the autumn of an election year.

Stewart and Woon cover the years to 2016, and snapshots of congress-legislators the later ones.
"""

import datetime as dt
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from hustings.core.calendar import congress_elected_in
from hustings.core.districts import district_name
from hustings.core.parties import party_code
from hustings.data.cache.derived import derived
from hustings.data.cache.entry import Entry, github
from hustings.data.cache.store import Store
from hustings.errors import InputError
from hustings.files.reading import values
from hustings.files.reading.table import read_table
from hustings.files.reading.unpack import unpacked

ROLES = ("ways_and_means", "party_leader", "committee_chair", "finance_member", "finance_head")
FIRST_YEAR = 1994

_CODES = {"196": "ways_and_means", "HSWM": "ways_and_means", "113": "finance", "HSBA": "finance"}
_FIRST_JOINT_CODE = 500
_LEADERS = "^(House )?(Speaker( of the House)?|(Majority|Minority) (Leader|Whip))$"
_SEATS = {"id": pl.String, "committee": pl.String, "post": pl.String}


class _Snapshot(NamedTuple):
    day: str
    commit: str
    seats: str
    members: str


_SNAPSHOTS = {
    2018: _Snapshot(
        "2018-10-08",
        "205a2300b25107173daa3143d07e5158bd291202",
        "371fb099853b48af40ff3d7059273d912fb1edd0b968ac2ac400d9fb9da5e7c6",
        "3fefd1180d0966a16d122455b57619614807c7d54801d0cda96c7eec8074447d",
    ),
    2020: _Snapshot(
        "2020-10-30",
        "5378cfbff0f32e7a9bdff97a60e30f7357c36cb6",
        "c2140e16cffcf9110388d6c47546de7aea145c90bcf7245e4817a8561d4b776b",
        "7b1d51ebe8bd54e6070643282de7326320a0b8859c780b9e377fb4e34e18f543",
    ),
    2022: _Snapshot(
        "2022-10-26",
        "0d7d64369f9b01dc924415d570285e2dffe642ee",
        "4526b1210fe8dcc718b4262302e46b482f9f5dcf32503f3e325bb692e38a8ce6",
        "b73d3cb43813ad9b711f4c57c574f299d4badef7f11bf1d10434728ea7e27980",
    ),
    2024: _Snapshot(
        "2024-09-25",
        "1dc24b9904436835bad71a5c791cb320bda140a5",
        "e60afcd14b0b99d2b09994a747f7f7daada2c842546e68223580b18d032bb648",
        "46a2d1059a738e811b31b668a8fc1d16faf88d88d6b3ce582c9511a0f08eb2a6",
    ),
    2026: _Snapshot(
        "2026-06-15",
        "dfa9622263dd4c8d08636926e498f1845704d7eb",
        "b969798fdacc1ea00b95a5d760daebdb1b2ddbbfc6ffdc1bfed3dc05c8b99c93",
        "423f7bdf2d4ee46589eed93361451408d309c2f81b45e5d7bb6fe9fa4ff0c321",
    ),
}
YEARS = range(FIRST_YEAR, max(_SNAPSHOTS) + 1, 2)


def roles(store: Store, year: int) -> pl.DataFrame:
    """The ``ROLES`` of each member, after ``icpsr`` or, from 2018, ``bioguide``.

    ``finance_head`` is the chair or ranking member of Financial Services. The party leaders are
    the Speaker, the two floor leaders and the two whips.
    """
    if year in _SNAPSHOTS:
        key, paths = "bioguide", store.locate(_snapshot_entries(year))
        seats = derived(f"committee-seats-{year}", paths, lambda: _snapshot(year, *paths))
    else:
        key, paths, day = "icpsr", store.locate([ASSIGNMENTS]), dt.date(year, 9, 1)
        seats = derived("stewart-woon", paths, lambda: read_assignments(paths[0])).filter(
            pl.col("congress") == congress_elected_in(year) - 1, _serving(day)
        )
    post, finance = pl.col("post"), pl.col("committee").eq_missing("finance")
    return seats.group_by(pl.col("id").alias(key), maintain_order=True).agg(
        ways_and_means=pl.col("committee").eq_missing("ways_and_means").any(),
        party_leader=(post == "leader").any(),
        committee_chair=(post == "chair").any(),
        finance_member=finance.any(),
        finance_head=(finance & post.is_in(["chair", "ranking"])).any(),
    )


def read_assignments(path: Path) -> pl.DataFrame:
    """Stewart and Woon's ``congress, id, committee, post, start, end``."""
    table = read_table(path, expect=("Senior Party Member",))
    code, senior = (
        values.integers(table, table.require(name))
        for name in ("Committee code", "Senior Party Member")
    )
    post = (
        pl.when(senior.is_between(31, 66))
        .then(pl.lit("leader"))
        .when(senior.is_between(11, 16) & (code < _FIRST_JOINT_CODE))
        .then(pl.lit("chair"))
        .when(senior.is_between(21, 24))
        .then(pl.lit("ranking"))
    )
    return pl.select(
        congress=values.integers(table, table.require("Congress")),
        id=values.ids(table, table.require("ID"), required=False),
        committee=code.cast(pl.String).replace_strict(_CODES, default=None),
        post=post,
        start=values.dates(table, table.require("Date of Assignment")),
        end=values.dates(table, table.require("Date of Termination")),
    )


def read_membership(path: Path) -> pl.DataFrame:
    """``id, committee, post`` for the House's full committees."""
    rows = [
        (seat["bioguide"], _CODES.get(code), _post(seat.get("title", "")))
        for code, seats in _yaml(path, dict).items()
        if code.startswith("H") and len(code) == 4
        for seat in seats
    ]
    return pl.DataFrame(rows, _SEATS, orient="row")


def read_leaders(path: Path) -> pl.DataFrame:
    """``id, start, end`` of each spell as a party leader in the House."""
    rows = [
        (member["id"]["bioguide"], role["title"], role["start"], role.get("end"))
        for member in _yaml(path, list)
        for role in member.get("leadership_roles", ())
        if role["chamber"] == "house"
    ]
    schema = dict.fromkeys(("id", "title", "start", "end"), pl.String)
    spells = pl.DataFrame(rows, schema, orient="row").filter(pl.col("title").str.contains(_LEADERS))
    return spells.select("id", pl.col("start", "end").str.to_date("%Y-%m-%d"))


def read_representatives(path: Path) -> pl.DataFrame:
    """``bioguide, name, party, state, district`` of the representatives in a list of members."""
    rows = []
    for member in _yaml(path, list):
        term, name = member["terms"][-1], member["name"]
        if term["type"] == "rep":
            nickname = f" ({name['nickname']})" if "nickname" in name else ""
            rows.append(
                {
                    "bioguide": member["id"]["bioguide"],
                    "name": f"{name['last']}, {name['first']}{nickname}",
                    "party": party_code(term.get("caucus", term["party"])),
                    "state": term["state"],
                    "district": district_name(term["state"], int(term["district"])),
                }
            )
    return pl.DataFrame(rows)


def members_entry(year: int) -> Entry[pl.DataFrame] | None:
    """Those who sat in the House during the campaign of ``year``, if there is such a list."""
    if year not in _SNAPSHOTS:
        return None
    return replace(_snapshot_entries(year)[1], read=read_representatives)


def _snapshot(year: int, seats: Path, members: Path) -> pl.DataFrame:
    leaders = read_leaders(members).filter(_serving(dt.date.fromisoformat(_SNAPSHOTS[year].day)))
    parts = [read_membership(seats), leaders.select("id", post=pl.lit("leader"))]
    return pl.concat(parts, how="diagonal")


def _serving(day: dt.date) -> pl.Expr:
    return (pl.col("start") <= day).fill_null(True) & (pl.col("end") > day).fill_null(True)


def _post(title: str) -> str | None:
    return "chair" if title.startswith("Chair") else "ranking" if "Ranking" in title else None


def _yaml(path: Path, shape: type) -> Any:
    import yaml

    try:
        content = yaml.load(unpacked(path), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError:
        content = None
    if not isinstance(content, shape):
        raise InputError(f"{path} is not congress-legislators' YAML. Download it again.")
    return content


def _snapshot_entries(year: int) -> list[Entry[pl.DataFrame]]:
    day, commit, *checksums = _SNAPSHOTS[year]
    readers = {"committee-membership": read_membership, "legislators": read_leaders}
    return [
        Entry(
            name=f"{name}-{year}",
            url=github("unitedstates/congress-legislators", commit, f"{name}-current.yaml"),
            path=f"money/congress-legislators/{name}_{day}.yaml",
            sha256=checksum,
            read=read,
            credit="The @unitedstates project",
            terms="CC0",
        )
        for (name, read), checksum in zip(readers.items(), checksums, strict=True)
    ]


def entries(year: int) -> list[Entry[pl.DataFrame]]:
    """The files that :func:`roles` reads."""
    return _snapshot_entries(year) if year in _SNAPSHOTS else [ASSIGNMENTS]


ASSIGNMENTS = Entry(
    name="stewart-woon-assignments",
    url=github(
        "DamonCharlesRoberts/seniority-project",
        "842135580620ce3627a9118d434826b615d220c8",
        "data/stewart-woon/house_assignments_103-115-3.xls",
    ),
    path="money/stewart-woon/house_assignments_103-115-3.xls",
    sha256="03161355d4b035c0fc7c033aa7aafb9afc50cd0d999392b6a6f4ebae43112093",
    read=read_assignments,
    credit="Charles Stewart III and Jonathan Woon, Congressional Committee Assignments",
    terms="No licence stated",
)
ENTRIES = (ASSIGNMENTS, *(entry for year in _SNAPSHOTS for entry in _snapshot_entries(year)))
