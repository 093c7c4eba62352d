"""Votes from a long table (``id, item, vote``) or a wide one (a row per member)."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hustings.core.result import OWN_COLUMN, OWN_ROW, dropped
from hustings.core.spelling import identity_keys, one_spelling
from hustings.core.tables.rollcalls import RollCalls, check_size, natural_order
from hustings.errors import InputError, some
from hustings.files.reading import values
from hustings.files.reading.own import column_key
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_columns
from hustings.files.votes import members as who
from hustings.files.votes.tallies import check_tallies, without_tallies
from hustings.files.votes.vote_codes import VoteCodes
from hustings.numerics.arrays import Ints

ITEM_COLUMNS = ("item", "rollnumber", "roll_call", "roll_call_id", "vote_id", "question", "bill")
VOTE_COLUMNS = ("vote", "cast_code", "answer", "choice")

_COUNT_COLUMN = "rollcalls_in_session"
NOT_VOTES = who.TRAITS | {
    column_key(name)
    for names in (
        (*who.ID_COLUMNS, *who.NAME_COLUMNS, *who.PARTY_COLUMNS, *who.UNNAMED_COLUMNS),
        (*who.SESSION_COLUMNS, *who.BODY_COLUMNS, "office", "index", _COUNT_COLUMN),
        *who.PLACE_COLUMNS.values(),
    )
    for name in names
}
_UNKNOWN = (
    "is not a known vote. Votes can be 1 and 0, or words such as yea, nay and absent; "
    "for other codes give --yea and --nay, and for ordered answers give --answers to `scale irt`. "
    "Remove the column if it holds no votes."
)


def votes_from_table(table: Table, codes: VoteCodes) -> list[RollCalls]:
    """One ``RollCalls`` for each session and body in the table."""
    item, vote = table.find(*ITEM_COLUMNS), table.find(*VOTE_COLUMNS)
    if item and vote:
        table = without_tallies(table, *who.label_columns(table), item)
        typed = values.text(table, vote)
        decoded, abstained = codes.decode(typed), codes.abstaining(typed)
        table.reject_where(decoded.is_null(), vote, _UNKNOWN)
        rows = who.describe(table).with_columns(
            item=one_spelling(values.ids(table, item)), vote=decoded
        )
        return [
            replace(
                from_long(rows[at], table.rows[at], table.origin),
                **labels,
                abstentions=int(abstained[at].sum()),
            )
            for labels, at in _sessions(table)
        ]
    if item or vote:
        raise InputError(
            f"{table.origin} has the column {item or vote!r}, and so needs a column named "
            f"{'vote' if item else 'item'!r}. Give the columns id, item and vote, or one row per "
            "member with a column for each vote. Name one of yours as in --column item=rcid, or "
            "give --transpose if the columns are the members."
        )
    return _from_wide(table, codes)


def from_long(rows: pl.DataFrame, numbers: pl.Series, origin: str) -> RollCalls:
    """One session from ``id, name, party, item, vote`` (1, −1 or 0), with each row's number."""
    members = rows.drop("item", "vote").group_by("id").agg(pl.all().drop_nulls().last())
    members = members[natural_order(members["id"])]
    items = rows["item"].unique()
    items = items[natural_order(items)]
    check_size(members.height, len(items))
    cell = _places(rows["id"], members["id"]) * len(items) + _places(rows["item"], items)
    cast = rows["vote"].to_numpy()
    votes = np.zeros(members.height * len(items), np.int8)
    votes[cell] = cast
    if (clash := np.flatnonzero(votes[cell] != cast)).size:
        first = int(clash[0])
        other = int(np.flatnonzero((cell == cell[first]) & (cast != cast[first]))[0])
        raise InputError(
            f"{origin}, rows {numbers[min(first, other)]} and {numbers[max(first, other)]}: member "
            f"{rows['id'][first]} has two different votes on {rows['item'][first]}. Keep one, or "
            "add a session or body column if they are different roll calls."
        )
    repeats = numbers.filter(~pl.Series(cell).is_first_distinct())
    return RollCalls(
        members=members,
        items=items.to_frame("item"),
        votes=votes.reshape(members.height, len(items)),
        dropped=dropped(OWN_ROW, (f"{Path(origin).name} row {row}" for row in repeats), who.REPEAT),
    )


def _places(labels: pl.Series, ordered: pl.Series) -> Ints:
    return labels.cast(pl.Enum(ordered)).to_physical().to_numpy().astype(np.int64)


def _sessions(table: Table) -> list[tuple[dict[str, Any], pl.Series]]:
    """Each session's labels and the positions of its rows, in order."""
    session, body = table.find(*who.SESSION_COLUMNS), who.body_column(table)
    # Labels are cleaned once for each way that they are typed, on the first row that has it.
    columns = [table.frame[name].alias(f"key {name}") for name in (session, body) if name]
    rows = pl.select(at=pl.int_range(table.frame.height, dtype=pl.UInt32))
    typed = rows.group_by(columns or pl.lit(0), maintain_order=True).agg("at")
    first = typed["at"].list.first()
    firsts = replace(table, frame=table.frame[first], rows=table.rows[first])
    keys = typed.select(
        "at",
        session=one_spelling(values.ids(firsts, session)) if session else pl.lit(None, pl.String),
        body=values.text(firsts, body, required=True) if body else pl.lit(None, pl.String),
    )
    spelling = pl.col("body").str.to_lowercase()
    keys = keys.with_columns(pl.col("body").first().over(spelling))
    groups = keys.group_by("session", "body").agg(pl.col("at").explode().sort())
    order = groups.select(pl.concat_str("session", "body", separator=" ", ignore_nulls=True))
    numbered = groups["session"].str.contains(r"^[0-9]+$").all()
    congress = session is not None and column_key(session) == "congress" and numbered
    return [
        ({"session": label, "body": name, "congress": congress}, at)
        for label, name, at in zip(*groups[natural_order(order.to_series())], strict=True)
    ]


def without_repeated_rows(table: Table, column: str) -> Table:
    """A wide table less its copies of a row, however the ids in ``column`` are spelt."""
    ids = identity_keys(table.frame[column].cast(pl.String))
    if not ids.is_duplicated().any():
        return table
    first = table.frame.with_columns(ids).select(pl.struct(pl.all()).is_first_distinct())
    return table.set_aside(~first.to_series(), who.REPEAT)


def _from_wide(whole: Table, codes: VoteCodes) -> list[RollCalls]:
    people = who.label_columns(whole)
    if not people:
        raise InputError(
            f"{whole.origin} has no column named 'id' or 'name'; it has "
            f"{some(whole.frame.columns, 8)}. Name the members' column, as in --column "
            f"id={whole.frame.columns[0]}, or give --transpose if the columns are the members."
        )
    table = without_repeated_rows(without_tallies(whole, *people), who.id_column(whole))
    members, height = who.describe(table), table.frame.height
    names = [name for name in table.frame.columns if column_key(name) not in NOT_VOTES]
    names = without_total_columns(names)
    table.use(*(name for name in table.frame.columns if name == _COUNT_COLUMN))
    if not names:
        raise InputError(
            f"{table.origin} has no votes. Give the columns id, item and vote, or one row per "
            "member with a column for each vote."
        )
    check_size(height, len(names))
    _refuse_members_years(table, members["id"])
    typed = pl.concat([values.text(table, name) for name in names])
    decoded = codes.decode(typed)
    unknown = decoded.is_null().to_numpy().reshape(len(names), height)
    votes = decoded.fill_null(0).to_numpy().reshape(len(names), height)
    # A column that is mostly something else describes the members; a stray value is a mistake.
    other = unknown.sum(axis=1) > np.count_nonzero(votes, axis=1)
    other[other] = [not _looks_coded(values.text(table, names[j])) for j in np.flatnonzero(other)]
    stray = unknown & ~other[:, None] if other.mean() < 0.5 else unknown
    if stray.any():
        column, row = np.argwhere(stray)[0]
        table.reject(int(row), names[column], _UNKNOWN)
    items = pl.DataFrame({"item": names}).filter(~other)
    left_out = dropped(
        OWN_COLUMN, pl.Series(names).filter(other), f"of {table.reading.origin} with no votes"
    )
    if height < whole.frame.height:
        check_tallies(whole, people, items["item"].to_list(), votes[~other])
    abstained = codes.abstaining(typed).to_numpy().reshape(len(names), height)[~other].sum(axis=0)
    notes = _transposing_notes(table, items["item"])
    sessions: list[RollCalls] = []
    for labels, at in _sessions(table):
        here = members[at]
        replace(table, rows=table.rows[at]).reject_repeats(here.select("id"), "member")
        order = natural_order(here["id"])
        block = votes[~other][:, at[order].to_numpy()].T
        used = block.any(axis=0) | (labels["session"] is None and labels["body"] is None)
        part = RollCalls(
            members=here[order],
            items=items.filter(used),
            votes=np.ascontiguousarray(block[:, used]),
            dropped=dropped() if sessions else left_out,
            abstentions=int(abstained[at.to_numpy()].sum()),
            notes=notes,
        )
        sessions.append(replace(part, **labels))
    return sessions


def transposed(table: Table) -> Table:
    """A table with a row for each vote and a column for each member, as a row for each member.

    Its column of items, or else its first, names the votes. One of sessions is kept.
    """
    item = (
        table.find(*ITEM_COLUMNS, *who.ID_COLUMNS, *who.UNNAMED_COLUMNS) or table.frame.columns[0]
    )
    table = without_tallies(table.without_copies(), item)
    keys = {"item": values.ids(table, item)}
    session = table.find(*who.SESSION_COLUMNS, "term")
    if session:
        keys["session"] = values.ids(table, session)
    table.reject_repeats(pl.DataFrame(keys), "vote")
    people = without_total_columns([x for x in table.frame.columns if x not in (item, session)])
    long = pl.concat(
        pl.DataFrame(keys).with_columns(id=pl.lit(name), vote=values.text(table, name))
        for name in people
    )
    return replace(table, frame=long, rows=pl.concat([table.rows] * len(people)))


def _transposing_notes(table: Table, items: pl.Series) -> tuple[str, ...]:
    """Few columns, with names and no numbers in them, may be the judges of many cases."""
    if table.frame.height <= 2 * len(items) or table.find(*who.PARTY_COLUMNS):
        return ()
    if items.str.contains(r"[0-9]").any():
        return ()
    return (
        f"Rows were read as {table.frame.height:,} members, and columns ({some(items, 3)}) as "
        f"{len(items):,} votes. If the columns are the members, give --transpose.",
    )


def _refuse_members_years(table: Table, ids: pl.Series) -> None:
    """A ``year`` that no member has two of may well be when each was born or elected."""
    column = table.find(*who.SESSION_COLUMNS)
    if column is None or column_key(column) != "year" or who.body_column(table):
        return
    if table.frame[column].n_unique() > 1 and ids.is_unique().all():
        raise InputError(
            f"{table.origin}: the column {column!r} would split the members into sessions that "
            "share nobody. Rename it to session if that is meant, and otherwise remove it."
        )


def _looks_coded(typed: pl.Series) -> bool:
    """Whether a column has only a few one-digit values, as votes in unknown codes would."""
    distinct = typed.drop_nulls().unique()
    return len(distinct) <= 4 and distinct.str.contains(r"^-?\d$").all()
