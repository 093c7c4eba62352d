"""Votes from a long table (``id, item, vote``) or a wide one (a row per member)."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.result import OWN_COLUMN, OWN_ROW, dropped
from hustings.core.sessions import session_order
from hustings.core.spelling import identity_keys, one_spelling
from hustings.core.tables.rollcalls import NAY, YEA, RollCalls, check_size, natural_order
from hustings.errors import InputError, some
from hustings.files.reading import unknown, values
from hustings.files.reading.own import Source, column_key, naming_column
from hustings.files.reading.schema import TEXT, Column, Schema
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_columns, without_total_rows
from hustings.files.votes import members as who
from hustings.files.votes.switchers import by_party_spell
from hustings.files.votes.vote_codes import VoteCodes
from hustings.numerics.arrays import Ints
from hustings.wording import command, option

ITEM = Column(
    "item",
    who.LABEL,
    "The roll call or the question.",
    also=("rollnumber", "roll_call", "roll_call_id", "vote_id", "question", "bill"),
    required=True,
    filled=True,
)
VOTE = Column(
    "vote",
    TEXT,
    "The member's vote, as a word or a code.",
    also=("cast_code", "answer", "choice"),
    required=True,
)
ABOUT_ITEMS = (
    *("yeas", "nays", "yea_count", "nay_count", "yea", "nay", "absent", "passed", "result"),
    *("bill_number", "prob", "rollcalls_in_session"),
)
"""Columns that describe a roll call, though they hold numbers."""
LONG_VOTES = Schema(
    "The votes table",
    (ITEM, VOTE),
    consulted=(*who.MEMBERS.columns, who.SESSION, who.BODY),
    key=("id", "item", "session", "body"),
    harmless=(*who.TRAITS, *ABOUT_ITEMS),
    advice="If it tells sessions or chambers apart, it is our session or body.",
    headers=(*who.HEADERS, *VOTE.names),
)
"""A row for each member and vote. A wide table has a column for each vote in place of these two."""

_COUNT_COLUMN = "rollcalls_in_session"
NOT_VOTES = (
    who.TRAITS
    | {column_key(name) for column in LONG_VOTES.consulted for name in column.names}
    | {column_key(name) for name in ("office", "index", _COUNT_COLUMN)}
)
_UNKNOWN = (
    "is not a known vote. Votes can be 1 and 0, or words such as yea, nay and absent; "
    f"for other codes give {option('yea')} and {option('nay')}, and for ordered answers give "
    f"{option('answers')} to {command('scale irt', 'irt')}. Remove the column if it holds no votes."
)
_NEITHER = (
    f"is not among your codes, and may not be an absence. Add it to {option('yea')} or "
    f"{option('nay')}, or write absent."
)
_FEWEST_ODD_CODES, _ODD_SHARE = 3, 0.25  # of a column that is more likely a code for members
_TRANSPOSE = f"give {option('transpose', True)} if the columns are the members"

_YEAS_ROW = r"(?i)^\W*(yeas|ayes|yes votes|total (yeas?|ayes?|yes))\W*$"
_NAYS_ROW = r"(?i)^\W*(nays|noes|no votes|total (nays?|noes|no))\W*$"
_TOTAL_ROW = r"(?i)^\W*(grand )?totals?( votes)?\W*$"
_OUTCOME_ROW = r"(?i)^\W*(result|outcome|passed|margin|tally|absences|not voting)\W*$"


def votes_from_table(table: Table, codes: VoteCodes) -> list[RollCalls]:
    """One ``RollCalls`` for each session and body in the table."""
    item, vote = ITEM.find(table), VOTE.find(table)
    if item and vote:
        return _long_sessions(without_tallies(table, *who.label_columns(table), item), codes)
    if item or vote:
        raise InputError(
            f"{table.origin} has the column {item or vote!r}, and so needs a column named "
            f"{'vote' if item else 'item'!r}. Give the columns id, item and vote, or one row per "
            "member with a column for each vote. Name one of yours as in "
            f"{naming_column('item', 'rcid')}, or {_TRANSPOSE}."
        )
    return _wide_sessions(table, codes)


def _long_sessions(table: Table, codes: VoteCodes) -> list[RollCalls]:
    table.ignore(*filter(None, [who.body_column(table)]))
    cast = LONG_VOTES.read(table)
    decoded, abstained = codes.decode(cast["vote"]), codes.abstaining(cast["vote"])
    VOTE.reject_where(table, decoded.is_null(), _unknown(codes))
    rows = who.describe(table).with_columns(item=cast["item"], vote=decoded)
    absences, sessions = codes.notes_on(cast["vote"]), []
    for labels, at in _sessions(table):
        spells, notes = by_party_spell(rows[at])
        part = from_long(spells, table.rows[at], table.origin)
        abstentions = int(abstained[at].sum())
        sessions.append(replace(part, **labels, abstentions=abstentions, notes=absences + notes))
    return sessions


def _unknown(codes: VoteCodes) -> str:
    """What is wrong with a cell that ``codes`` cannot read."""
    return _NEITHER if codes.given else _UNKNOWN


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


def session_name(source: Source, number: int) -> str:
    """What one input among several is called if it names no session: its file, or its number."""
    return Path(source).name if isinstance(source, str | os.PathLike) else str(number)


def refuse_repeated_sessions(labels: Sequence[str]) -> None:
    """Refuse inputs of which two have the same label."""
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise InputError(f"Two inputs both hold {repeated[0]}. Join them, or label them apart.")


def _places(labels: pl.Series, ordered: pl.Series) -> Ints:
    return labels.cast(pl.Enum(ordered)).to_physical().to_numpy().astype(np.int64)


def _sessions(table: Table) -> list[tuple[dict[str, Any], pl.Series]]:
    """Each session's labels and the positions of its rows, in order."""
    session, body = who.SESSION.find(table), who.body_column(table)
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
    names = groups.select(pl.concat_str("session", "body", separator=" ", ignore_nulls=True))
    groups = groups[natural_order(names.to_series())]
    order = session_order(groups["session"])
    numbered = groups["session"].str.contains(r"^[0-9]+$").all()
    congress = session is not None and column_key(session) == "congress" and numbered
    return [
        ({"session": label, "body": name, "congress": congress, "in_order": order is not None}, at)
        for label, name, at in zip(*(groups if order is None else groups[order]), strict=True)
    ]


def without_repeated_rows(table: Table, column: str) -> Table:
    """A wide table less its copies of a row, however the ids in ``column`` are spelt."""
    ids = identity_keys(table.frame[column].cast(pl.String))
    if not ids.is_duplicated().any():
        return table
    first = table.frame.with_columns(ids).select(pl.struct(pl.all()).is_first_distinct())
    return table.set_aside(~first.to_series(), who.REPEAT)


def _wide_sessions(whole: Table, codes: VoteCodes) -> list[RollCalls]:
    people = who.label_columns(whole)
    if not people:
        raise InputError(
            f"{whole.origin} has no column named 'id' or 'name'; it has "
            f"{some(whole.frame.columns, 8)}. Name the members' column, as in "
            f"{naming_column('id', whole.frame.columns[0])}, or {_TRANSPOSE}."
        )
    table = without_repeated_rows(without_tallies(whole, *people), who.MEMBER.require(whole))
    members, height = who.describe(table), table.frame.height
    names = [name for name in table.frame.columns if column_key(name) not in NOT_VOTES]
    names = unknown.without_ordinary(table, without_total_columns(names))
    table.use(*(name for name in table.frame.columns if name == _COUNT_COLUMN))
    if not names:
        raise InputError(
            f"{table.origin} has no votes. Give the columns id, item and vote, or one row per "
            "member with a column for each vote."
        )
    check_size(height, len(names))
    _refuse_members_years(table, members["id"])
    items, votes, abstained, notes = _vote_columns(table, names, codes)
    others = pl.Series(names).filter(~pl.Series(names).is_in(items["item"].implode()))
    left_out = dropped(OWN_COLUMN, others, f"of {table.reading.origin} with no votes")
    if height < whole.frame.height:
        check_tallies(whole, people, items["item"].to_list(), votes)
    notes += _transposing_notes(table, items["item"])
    sessions: list[RollCalls] = []
    for labels, at in _sessions(table):
        here = members[at]
        replace(table, rows=table.rows[at]).reject_repeats(here.select("id"), "member")
        order = natural_order(here["id"])
        block = votes[:, at[order].to_numpy()].T
        used = block.any(axis=0) | (labels["session"] is None and labels["body"] is None)
        part = RollCalls(
            members=here[order],
            items=items.filter(np.asarray(used)),
            votes=np.ascontiguousarray(block[:, used]),
            dropped=dropped() if sessions else left_out,
            abstentions=int(abstained[at.to_numpy()].sum()),
            notes=notes,
        )
        sessions.append(replace(part, **labels))
    return sessions


def _vote_columns(
    table: Table, names: list[str], codes: VoteCodes
) -> tuple[pl.DataFrame, Ints, Ints, tuple[Note, ...]]:
    """Those of a wide table's columns ``names`` that hold votes.

    A column that is mostly something else describes the members; a stray value is a mistake.

    Returns:
        Their ``item``; the votes (items, members); each member's number of abstentions; and a
        note of any words that were taken for absences.
    """
    shape = (len(names), table.frame.height)
    typed = pl.concat([values.text(table, name) for name in names])
    decoded = codes.decode(typed)
    unread = decoded.is_null().to_numpy().reshape(shape)
    votes = decoded.fill_null(0).to_numpy().reshape(shape)
    worded = typed.is_in(codes.other_words(typed)).fill_null(False).to_numpy().reshape(shape)
    other = (unread | worded).sum(axis=1) > np.count_nonzero(votes, axis=1)
    other &= ~(worded.any(axis=1) & votes.any(axis=1))  # a vote that most members missed
    other[other] = [not _looks_coded(values.text(table, names[j])) for j in np.flatnonzero(other)]
    stray = unread & ~other[:, None] if other.mean() < 0.5 else unread
    if stray.any():
        column, row = np.argwhere(stray)[0]
        table.reject(int(row), names[column], _unknown(codes))
    read = list(compress(names, ~other))
    odd = dict.fromkeys(unknown.out_of_series(read), unknown.OUT_OF_SERIES)
    if codes.given:
        odd |= _with_codes_of_their_own(names, typed, votes)
    other |= np.isin(names, list(odd)) & ~votes.any(axis=1)
    divided = ~other & (votes == YEA).any(axis=1) & (votes == NAY).any(axis=1)
    odd = {name: odd[name] for name in compress(names, divided) if name in odd}  # they could count
    other |= np.isin(names, unknown.settle_odd_columns(table, odd, "a vote"))
    kept = typed.filter(np.repeat(~other, table.frame.height))
    abstained = codes.abstaining(kept).to_numpy().reshape(-1, table.frame.height).sum(axis=0)
    items = pl.DataFrame({"item": names}).filter(~other)
    return items, votes[~other], abstained, codes.notes_on(kept)


def _with_codes_of_their_own(names: list[str], typed: pl.Series, votes: Ints) -> dict[str, str]:
    """The columns with many numbers that are found in hardly any other.

    Where all other numbers are absences, members' ids and party codes would be read as votes.
    """
    neither = np.flatnonzero(votes == 0)
    cells = pl.DataFrame({"column": neither // votes.shape[1], "code": typed.gather(neither)})
    counts = cells.filter(pl.col("code").str.contains(r"^-?\d")).group_by("column", "code").len()
    rare = counts.filter(pl.len().over("code") <= max(2, len(names) // 10))
    odd = (
        rare.group_by("column")
        .agg(pl.col("code").sort(), pl.sum("len"))
        .filter(
            pl.col("code").list.len() >= _FEWEST_ODD_CODES,
            pl.col("len") >= _ODD_SHARE * votes.shape[1],
        )
    )
    return {
        names[column]: f"has codes that the votes lack ({some(codes, 3)})"
        for column, codes, _ in odd.sort("column").iter_rows()
    }


def transposed(table: Table, codes: VoteCodes) -> Table:
    """A table with a row for each vote and a column for each member, as a row for each member.

    Its column of items, or else its first, names the votes. One of sessions is kept, and
    those that describe the votes are left to be listed.
    """
    item = table.find(*ITEM.names, *who.ID.names, *who.ROW_NAMES) or table.frame.columns[0]
    table = without_tallies(table.without_copies(), item)
    keys = {"item": values.ids(table, item)}
    session = table.find(*who.SESSION.names, "term")
    if session:
        keys["session"] = values.ids(table, session)
    table.reject_repeats(pl.DataFrame(keys), "vote")
    people = without_total_columns([x for x in table.frame.columns if x not in (item, session)])
    about = set(map(column_key, ABOUT_ITEMS))
    people = [x for x in unknown.without_ordinary(table, people) if column_key(x) not in about]
    # If none has a vote, it is the codes that are wrong, and the error will say so.
    people = [x for x in people if _may_be_votes(values.as_text(table, x), codes)] or people
    if not people:
        raise InputError(f"{table.origin} has no votes. Give a column for each member.")
    long = pl.concat(
        pl.DataFrame(keys).with_columns(id=pl.lit(name), vote=values.text(table, name))
        for name in people
    )
    return replace(table, frame=long, rows=pl.concat([table.rows] * len(people)))


def _may_be_votes(typed: pl.Series, codes: VoteCodes) -> bool:
    """Whether a column has a yea or a nay, or only absences, or else votes in unknown codes."""
    decoded = codes.decode(typed)
    absent = not (decoded.has_nulls() or codes.other_words(typed))
    return bool(decoded.abs().sum()) or absent or _looks_coded(typed)


def _transposing_notes(table: Table, items: pl.Series) -> tuple[Note, ...]:
    """Few columns, with names and no numbers in them, may be the judges of many cases."""
    if table.frame.height <= 2 * len(items) or who.PARTY.find(table):
        return ()
    if items.str.contains(r"[0-9]").any():
        return ()
    note = Note(
        "rows-read-as-members",
        ASSUMPTION,
        "Rows were read as {members:,} members, and columns ({examples}) as {votes:,} votes.",
        f"If the columns are the members, give {option('transpose', True)}.",
        members=table.frame.height,
        examples=some(items, 3),
        votes=len(items),
    )
    return (note,)


def _refuse_members_years(table: Table, ids: pl.Series) -> None:
    """A ``year`` that no member has two of may well be when each was born or elected."""
    column = who.SESSION.find(table)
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


def without_tallies(table: Table, *labels: str) -> Table:
    """Set aside rows that ``labels`` call a total, the yeas, the nays or the result."""
    table = without_total_rows(table, *labels, names=True)
    tally = _called(
        table, labels, "|".join(f"(?:{one})" for one in (_YEAS_ROW, _NAYS_ROW, _OUTCOME_ROW))
    )
    return table.set_aside(tally, "it is a tally")


def check_tallies(table: Table, labels: list[str], items: list[str], votes: Ints) -> None:
    """Hold the votes of a wide ``table`` against its tallies. ``votes`` is (items, members).

    A total may be of the yeas, of all who voted, or of ones and minus ones. Several rows of one
    kind are each of some group, and are not checked.
    """
    yeas, nays = (np.count_nonzero(votes == side, axis=1) for side in (YEA, NAY))
    meanings = {_YEAS_ROW: [yeas], _NAYS_ROW: [nays], _TOTAL_ROW: [yeas, yeas + nays, yeas - nays]}
    for pattern, counts in meanings.items():
        found = _called(table, labels, pattern).arg_true()
        if len(found) != 1:
            continue
        typed = pl.Series(table.frame[found[0], items].cast(pl.String).row(0), dtype=pl.String)
        stated = typed.cast(pl.Float64, strict=False).to_numpy()
        misses = [np.flatnonzero((stated != count) & ~np.isnan(stated)) for count in counts]
        if len(wrong := min(misses, key=len)):
            at = int(wrong[0])
            raise InputError(
                f"{table.cell(found[0], items[at])} does not fit the other rows, which have "
                f"{yeas[at]} yeas and {nays[at]} nays. Look for a missing or repeated row, or "
                "remove the tally."
            )


def _called(table: Table, labels: tuple[str, ...] | list[str], pattern: str) -> pl.Series:
    found = pl.repeat(False, table.frame.height, eager=True)
    for column in labels:
        if table.frame[column].dtype == pl.String:
            found |= table.frame[column].str.contains(pattern).fill_null(False)
    return found
