"""LegiScan's session datasets, in CSV or JSON."""

from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from hustings.core.districts import state_code
from hustings.core.tables.rollcalls import RollCalls
from hustings.errors import InputError
from hustings.files.exports.bundle import Bundle, as_published, beside
from hustings.files.exports.rolls import COUNTS, by_chamber, checked
from hustings.files.reading import values
from hustings.files.reading.bad_cells import without_bad_rows
from hustings.files.reading.own import Source
from hustings.files.reading.schema import ID, INTEGER, TEXT, CellType, Column, Schema
from hustings.files.reading.table import Table
from hustings.files.votes.members import describe
from hustings.files.votes.vote_codes import VoteCodes
from hustings.files.votes.vote_tables import from_long

_CODES = VoteCodes(frozenset({"1", "yea"}), frozenset({"2", "nay"}), given=True)
_CHAMBERS = {"h": "house", "s": "senate", "a": "assembly"}
_CALL_FIELDS = ("roll_call_id", "chamber", "date", "desc", "yea", "nay")


def _vote_codes(votes: Table, column: str) -> pl.Series:
    typed = values.text(votes, column, required=True)
    decoded = _CODES.decode(typed)
    known = typed.cast(pl.Float64, strict=False).is_between(1, 4).fill_null(True)
    remedy = "is not one of LegiScan's codes: 1 yea, 2 nay, 3 not voting, 4 absent."
    votes.reject_where(decoded.is_null() | ~known, column, remedy)
    return decoded


_ROLL_CALL = Column("roll_call_id", ID, "The roll call.", required=True, filled=True)
_VOTES = Schema(
    "LegiScan's votes",
    (
        Column("people_id", ID, "The member.", required=True, filled=True),
        _ROLL_CALL,
        Column("vote", CellType(pl.Int8, _vote_codes), "The member's vote.", required=True),
    ),
)
_CALLS = Schema(
    "LegiScan's roll calls",
    (
        _ROLL_CALL,
        Column("chamber", TEXT, "The chamber's name or initial.", required=True, filled=True),
        Column(
            "date",
            CellType(pl.Date, partial(values.dates, month_first=True)),
            "The day of the vote.",
            required=True,
        ),
        Column("description", TEXT, "The motion.", also=("desc",), required=True),
        Column("yea", INTEGER, "The clerk's count of yeas."),
        Column("nay", INTEGER, "The clerk's count of nays."),
    ),
)


def read(bundle: Bundle) -> list[RollCalls]:
    """Every session in a zip or folder laid out as ``STATE/SESSION/csv`` or ``.../vote``."""
    sessions = []
    tabled = [match[1] for match in bundle.matching(r"((?:.*/)?)rollcalls\.csv")]
    for folder in tabled:
        votes, calls, people = (
            bundle.table(f"{folder}{name}.csv") for name in ("votes", "rollcalls", "people")
        )
        sessions += _session(votes, calls, people, bundle.path.resolve() / folder)
    for folder in sorted({match[1] for match in bundle.matching(r"((?:.*/)?)vote/\d+\.json")}):
        if f"{folder}csv/" not in tabled:
            sessions += _session(*_json_tables(bundle, folder), bundle.path.resolve() / folder)
    return sessions


def is_votes_layout(table: Table) -> bool:
    """Whether a table is LegiScan's ``votes.csv``, the only one that its codes apply to."""
    return all(column.find(table) for column in _VOTES.columns)


def from_votes(votes: Table, source: Source) -> list[RollCalls]:
    """``votes.csv``, with the files that lie beside it. Alone, it does not tell chambers apart."""
    as_published(votes)
    calls = beside(source, "rollcalls.csv")
    if calls and (people := beside(source, "people.csv")):
        return _session(votes, calls, people, Path(str(source)).expanduser().resolve().parent)
    unknown = pl.lit(None, pl.String)
    rows = without_bad_rows(votes, _cast).with_columns(name=unknown, party=unknown)
    return [from_long(rows.drop("row"), rows["row"], votes.origin)]


def _cast(votes: Table) -> pl.DataFrame:
    """``row, id, item, vote``."""
    return _VOTES.read(votes).select(
        row=votes.rows, id="people_id", item="roll_call_id", vote="vote"
    )


def _calls(calls: Table) -> pl.DataFrame:
    """``item, chamber, committee, date, description``, and the count of ``yeas`` and ``nays``."""
    items = _CALLS.read(calls).select(
        item="roll_call_id",
        chamber=pl.col("chamber").str.to_lowercase().replace(_CHAMBERS),
        date="date",
        description="description",
        yeas=pl.col("yea").fill_null(0),
        nays=pl.col("nay").fill_null(0),
        committee=False,
    )
    return items.unique("item", keep="first")


def _session(votes: Table, calls: Table, people: Table, folder: Path) -> list[RollCalls]:
    items = without_bad_rows(calls, _calls)

    def described(table: Table) -> pl.DataFrame:
        rows = _cast(table)
        remedy = f"is not in {calls.origin}. Use the files of one download."
        unknown = ~rows["item"].is_in(items["item"].implode())
        _ROLL_CALL.reject_where(table, unknown, remedy)
        return rows

    members = without_bad_rows(people, describe).unique("id", keep="first")
    rows = without_bad_rows(votes, described).join(
        members, on="id", how="left", maintain_order="left"
    )
    rows, left_out = checked(rows, items.select(*COUNTS).cast(COUNTS), None, votes.origin)
    folder = folder.parent if folder.name == "csv" else folder
    state = "US" if folder.parent.name == "US" else state_code(folder.parent.name)
    session = folder.name.removesuffix(".zip")
    items = items.drop("yeas", "nays")
    return by_chamber(rows, items, left_out, origin=votes.origin, state=state, session=session)


def _json_tables(bundle: Bundle, folder: str) -> tuple[Table, Table, Table]:
    """The three CSV tables, from one file per roll call and one per person."""
    calls = _records(bundle, f"{folder}vote/", "roll_call", ("roll_call_id", "chamber", "date"))
    people = _records(bundle, f"{folder}people/", "person", ("people_id", "name"))
    try:
        cast = [
            (str(call["roll_call_id"]), str(vote["people_id"]), str(vote["vote_id"]))
            for call in calls
            for vote in call.get("votes") or ()
        ]
    except (KeyError, TypeError) as error:
        raise InputError(
            f"{bundle.origin(folder + 'vote')} has a vote without people_id and vote_id. "
            "Download the dataset again."
        ) from error
    votes = pl.DataFrame(cast, ["roll_call_id", "people_id", "vote"], orient="row")
    return (
        bundle.part(votes, f"{folder}vote (members' votes)"),
        bundle.part(_cells(calls, _CALL_FIELDS), f"{folder}vote"),
        bundle.part(_cells(people, ("people_id", "name", "party", "district")), f"{folder}people"),
    )


def _records(bundle: Bundle, folder: str, key: str, needs: tuple[str, ...]) -> list[dict[str, Any]]:
    records = []
    for name in bundle.names:
        if name.startswith(folder) and name.endswith(".json"):
            content = bundle.json(name)
            record = content.get(key) if isinstance(content, dict) else None
            if not isinstance(record, dict) or not record.keys() >= set(needs):
                raise InputError(
                    f"{bundle.origin(name)} is not a LegiScan {key} with {', '.join(needs)}. "
                    "Download the dataset again."
                )
            records.append(record)
    return records


def _cells(records: list[dict[str, Any]], fields: tuple[str, ...]) -> pl.DataFrame:
    return pl.DataFrame(
        {field: [str(record.get(field) or "") for record in records] for field in fields}
    )
