"""Voteview's layouts of votes, members and legacy scores."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from hustings.core.districts import ICPSR_STATES, STATES
from hustings.core.parties import party_code
from hustings.core.tables.rollcalls import RollCalls, check_size, natural_order
from hustings.errors import InputError
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.schema import ID, INTEGER, NUMBER, PARTY, TEXT, CellType, Column, Schema
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.unpack import content_ending, decoded, unpacked
from hustings.files.votes.vote_codes import VOTEVIEW_CODES
from hustings.files.votes.vote_tables import votes_from_table

_VOTES_FROM = 36
_CAST = np.array([0, 1, 1, 1, -1, -1, -1, 0, 0, 0], np.int8)
_LOWER_CASE = CellType(
    pl.String, lambda table, column: values.text(table, column).str.to_lowercase()
)
_CAST_CODE = Column(
    "cast_code",
    INTEGER.refusing(
        lambda code: ~code.is_between(0, 9), "is not one of Voteview's cast codes, 0 to 9."
    ),
    "1 to 3 for a yea, 4 to 6 for a nay, and any other digit for neither.",
    required=True,
)
_MEMBERS = Schema(
    "Voteview's members",
    (
        Column("congress", INTEGER, "The Congress's number.", required=True, filled=True),
        Column("chamber", _LOWER_CASE, "House, Senate or President.", required=True),
        Column(
            "icpsr", ID, "The member's id, new after a switch of party.", required=True, filled=True
        ),
        Column("bioname", TEXT, "The member's name.", required=True),
        Column("party_code", PARTY, "100 for a Democrat, 200 for a Republican.", required=True),
        Column("state_abbrev", TEXT, "The state's postal code.", required=True),
        Column("district_code", INTEGER, "The district's number.", required=True),
        Column("bioguide_id", TEXT, "The person's id, the same for life.", required=True),
        Column("nominate_dim1", NUMBER, "The career score.", required=True),
        Column("nominate_dim2", NUMBER, "Its second dimension.", required=True),
        Column("nokken_poole_dim1", NUMBER, "The score in this Congress.", required=True),
        Column("nokken_poole_dim2", NUMBER, "Its second dimension.", required=True),
        Column("nominate_number_of_votes", NUMBER, "How many votes that score rests on."),
        Column("died", NUMBER, "The year of the member's death."),
    ),
    open_ended=True,
    headers=("icpsr",),
)
_MEMBER_NAMES = {
    "icpsr": "id",
    "bioname": "name",
    "party_code": "party",
    "state_abbrev": "state",
    "district_code": "district",
    "bioguide_id": "bioguide",
    "nominate_number_of_votes": "votes",
}
_LEGACY_SCORES = Schema(
    "The DW-NOMINATE file",
    (
        Column("cong", INTEGER, "The Congress's number.", required=True, filled=True),
        Column("idno", ID, "The member's ICPSR number.", required=True, filled=True),
        Column("name", TEXT, "The member's name.", required=True),
        Column("party", PARTY, "100 for a Democrat, 200 for a Republican.", required=True),
        Column("state", INTEGER, "ICPSR's code for the state; 99 for a president.", required=True),
        Column("cd", INTEGER, "The district's number; 0 for a senator.", required=True),
        Column("dwnom1", NUMBER, "The score in this Congress.", required=True),
        Column("dwnom2", NUMBER, "Its second dimension.", required=True),
    ),
    open_ended=True,
    headers=("idno",),
)


def read_votes(path: Path) -> list[RollCalls]:
    """A ``.ord`` file or a long votes file, with the president set aside."""
    if content_ending(path) == ".ord":
        return [parse_ord(decoded(unpacked(path)), str(path))]
    return votes_from_long(read_table(path, expect=("icpsr",)))


def is_long_layout(table: Table) -> bool:
    """Whether a table is Voteview's long votes file, the only table its codes apply to."""
    return all(table.find(name) for name in ("icpsr", "rollnumber", "cast_code"))


def votes_from_long(table: Table) -> list[RollCalls]:
    """Voteview's ``congress, chamber, rollnumber, icpsr, cast_code``."""
    _CAST_CODE.read(table)
    return [
        without_president(replace(part, body=part.body and part.body.lower()))
        for part in votes_from_table(table, VOTEVIEW_CODES)
    ]


def parse_ord(text: str, origin: str) -> RollCalls:
    """The fixed-width layout. Its columns count characters, not bytes."""
    lines = {
        n: line.rstrip() for n, line in enumerate(text.splitlines(), 1) if line.strip("\x1a \t")
    }
    if not lines:
        raise InputError(f"{origin} is empty. An .ord file has one line per member.")
    width = len(next(iter(lines.values())))
    check_size(len(lines), width)
    rows: dict[str, tuple[int, dict[str, str | None]]] = {}
    for number, line in lines.items():
        member = _ord_member(line, width, f"{origin}, row {number}")
        first, _ = rows.setdefault(str(member["id"]), (number, member))
        if first != number:
            raise InputError(
                f"{origin}, rows {first} and {number}: member {member['id']} is there twice. "
                "An .ord file holds one chamber in one Congress."
            )
    members = pl.DataFrame([member for _, member in rows.values()], infer_schema_length=None)
    members = members.cast(pl.String)
    digits = np.frombuffer(
        "".join(line[_VOTES_FROM:] for line in lines.values()).encode(), np.uint8
    )
    order = natural_order(members["id"])
    senate = (members["seat"] == "0").sum() > len(lines) / 2
    votes = RollCalls(
        members=members.drop("seat")[order],
        items=pl.DataFrame({"item": [str(n + 1) for n in range(width - _VOTES_FROM)]}),
        votes=_CAST[digits - ord("0")].reshape(len(lines), -1)[order.to_numpy()],
        session=str(int(next(iter(lines.values()))[:3])),
        body="senate" if senate else "house",
        congress=True,
        abstentions=int(np.count_nonzero((digits == ord("7")) | (digits == ord("8")))),
    )
    return without_president(votes)


def without_president(votes: RollCalls) -> RollCalls:
    """Set aside the row with a president's ICPSR number."""
    president = votes.members["id"].str.contains(r"^99(8[6-9]|9[0-2])\d$").to_numpy()
    return votes.keep_members(~president, "the president, who does not vote")


def read_members(source: Source) -> pl.DataFrame:
    """A members file, presidents and delegates included.

    The columns are ``congress, chamber, id, name, party, state, district, bioguide``, the
    two dimensions of ``nominate`` and ``nokken_poole``, ``votes`` and ``died``. A party switcher
    has two ids and one ``bioguide``. Senators, delegates and presidents have no district.
    """
    members = _MEMBERS.read(_MEMBERS.table(source)).rename(_MEMBER_NAMES)
    return members.with_columns(district=_district())


def read_legacy_scores(source: Source | Table) -> pl.DataFrame:
    """``congress, chamber, id, name, party, state, district, dwnom1, dwnom2``, Congresses 1-113.

    These scores move over a career and are scaled chamber by chamber. The file lists each
    president once per chamber; the House row is kept, with the chamber ``president``.
    """
    chamber = (
        pl.when(state=99)
        .then(pl.lit("president"))
        .when(cd=0)
        .then(pl.lit("senate"))
        .otherwise(pl.lit("house"))
    )
    scores = _LEGACY_SCORES.read(_LEGACY_SCORES.table(source)).select(
        congress="cong",
        chamber=chamber,
        id="idno",
        name="name",
        party="party",
        state=pl.col("state").replace_strict(ICPSR_STATES, default=None),
        district="cd",
        dwnom1="dwnom1",
        dwnom2="dwnom2",
    )
    scores = scores.unique(["congress", "chamber", "id"], keep="first", maintain_order=True)
    return scores.with_columns(district=_district())


def _district() -> pl.Expr:
    seat = pl.when(pl.col("district").is_between(1, 97)).then("district").otherwise(1)
    name = pl.col("state") + "-" + seat.cast(pl.String).str.zfill(2)
    return pl.when((pl.col("chamber") == "house") & pl.col("state").is_in(list(STATES))).then(name)


def _ord_member(line: str, width: int, where: str) -> dict[str, str | None]:
    fields = [line[:3], line[3:8], line[8:10], line[10:12], line[20:23], line[_VOTES_FROM:]]
    fields = [field.strip() for field in fields]
    if not all(field.isascii() and field.isdecimal() for field in fields) or len(line) != width:
        raise InputError(
            f"{where}: {line[:40]!r} is not in the .ord layout: Congress, id, state, district, "
            f"state name, party and name in 36 characters, then {max(width - _VOTES_FROM, 1):,} "
            "digits as in the first row. Download the file again."
        )
    if line[_VOTES_FROM] == " ":
        raise InputError(f"{where}: the votes must start at character 37. Download the file again.")
    return {
        "id": str(int(fields[1])),
        "name": line[25:_VOTES_FROM].strip(),
        "party": party_code(fields[4]),
        "state": ICPSR_STATES.get(int(fields[2])),
        "seat": str(int(fields[3])),
    }
