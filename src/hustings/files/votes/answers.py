"""A questionnaire, from a long table (``id, item, answer``) or a wide one (a row per person)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.result import OWN_COLUMN, dropped
from hustings.core.spelling import one_spelling
from hustings.core.tables.answers import Answers
from hustings.core.tables.rollcalls import check_size, natural_order
from hustings.errors import InputError, some
from hustings.files.reading import unknown, values
from hustings.files.reading.own import Reading, Source, column_key
from hustings.files.reading.schema import TEXT, Column, Schema
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.totals import without_total_columns, without_total_rows
from hustings.files.votes import members as who
from hustings.files.votes.vote_codes import AnswerScale, Codes
from hustings.files.votes.vote_tables import (
    ABOUT_ITEMS,
    ITEM,
    NOT_VOTES,
    VOTE,
    from_long,
    refuse_repeated_sessions,
    session_name,
    without_repeated_rows,
)
from hustings.wording import option

Items = str | Sequence[str] | None
"""Column names, or text such as ``"q1,q4:q9"``, where a colon takes in all between."""

_ANSWER_NAMES = ("answer", "response")  # which say that numbers are answers, and not vote codes
_RESPONDENT = replace(
    who.MEMBER, also=(*who.ID.also, "respondent_id", "respondent", *who.NAME.names, *who.ROW_NAMES)
)
_ANSWER = Column("answer", TEXT, "The answer, as a word or a code.", also=("response", *VOTE.names))
_WAVE = replace(who.SESSION, also=(*who.SESSION.also, "wave"))
_ANSWERS = Schema(
    "The answers table",
    (),
    consulted=(
        _RESPONDENT,
        ITEM,
        _ANSWER,
        _WAVE,
        who.NAME,
        who.PARTY,
        who.STATE,
        who.DISTRICT,
        who.BODY,
    ),
    key=("id", "item", "session", "body"),
    harmless=(*who.TRAITS, *ABOUT_ITEMS),
    headers=(*_RESPONDENT.names, *_ANSWER.names),
)
"""A row for each respondent and item. A wide table has a column for each item instead."""


def read_answers(
    source: Source | Table,
    *,
    answers: Codes = None,
    missing: Codes = None,
    items: Items = None,
    members: Source | None = None,
    certain: bool = True,
    by_session: bool = False,
) -> Answers:
    """Read binary or ordered answers.

    Args:
        source: A file or frame. A wide one with no ids gets its rows' numbers, from 1.
        answers: The possible answers, lowest first. Not needed for 1 and 0, 1 to n, yes and no,
            or words of agreement.
        missing: Codes for no answer, besides a blank.
        items: The questions to use; by default all.
        members: A table of ``id, name, party``, joined by id.
        certain: The table is known to be a questionnaire. If not, numbers count as ordered only
            in a column named ``answer`` or ``response``, since they may be vote codes.
        by_session: Give each row's ``member`` and ``session`` too, if there is a column of them.
    """
    table = _ANSWERS.table(source)
    labels = [column.find(table) for column in (_RESPONDENT, who.NAME, ITEM)]
    table = without_total_rows(table, *filter(None, labels), names=True)
    if ITEM.find(table) and (answer := _ANSWER.find(table)):
        table, unchosen = _rows_of_items(table, items)
        _ANSWERS.check_unknown(table)
        certain = certain or column_key(answer) in _ANSWER_NAMES
        scale, typed = _scale(table, [answer], answers, missing, certain)
        found = _from_long(table, scale.decode(typed), scale, by_session)
        found = replace(found, dropped=pl.concat([unchosen, found.dropped]))
    else:
        if person := _RESPONDENT.find(table):
            table = without_repeated_rows(table, person)
        columns = _item_columns(table, items)
        scale, typed = _scale(table, columns, answers, missing, certain)
        found = _from_wide(
            table, columns, scale.decode(typed), scale, chosen=bool(items), by_session=by_session
        )
    if answers is None and len(scale.levels) > 2:
        ordered, order = "Answers were read as ordered: {order}.", " < ".join(scale.levels)
        found = replace(found, notes=(Note("answers-ordered", ASSUMPTION, ordered, order=order),))
    return found if members is None else _with_members(found, who.read_members(members))


def read_ordered_votes(
    sources: Sequence[Source],
    *,
    answers: Codes,
    missing: Codes,
    items: Items,
    members: Source | None,
) -> list[Answers]:
    """Votes such as no, abstain and yes: one ``Answers`` for each body and session.

    An input that names neither is a session.
    """
    known = None if members is None else who.read_members(members)
    parts = []
    for number, source in enumerate(sources, 1):
        table = read_table(source, expect=who.HEADERS, name="The votes table")
        columns = {"body": who.body_column(table), "session": who.SESSION.find(table)}
        labels = {key: one_spelling(values.ids(table, x)) for key, x in columns.items() if x}
        if not labels:
            labels = {
                "session": pl.repeat(session_name(source, number), table.frame.height, eager=True)
            }
        keys = pl.DataFrame(labels)
        for label in keys.unique(maintain_order=True).iter_rows(named=True):
            own = keys.select(pl.all_horizontal(pl.col(k) == v for k, v in label.items()))
            rows = table.filter(own.to_series())
            found = read_answers(rows, answers=answers, missing=missing, items=items)
            if known is not None:
                found = _with_members(found, known)
            parts.append(replace(found, body=label.get("body"), session=label.get("session")))
    refuse_repeated_sessions([part.label for part in parts])
    return parts


def _with_members(found: Answers, members: pl.DataFrame) -> Answers:
    joined = who.with_members(found.members, members)
    left_out = pl.concat([found.dropped, who.mismatches(joined, members)])
    return replace(found, members=joined, dropped=left_out)


def _rows_of_items(table: Table, items: Items) -> tuple[Table, pl.DataFrame]:
    """A long table's rows for the chosen items, and a listing of the other items."""
    asked = ITEM.read(table)
    known = asked.unique(maintain_order=True).to_list()
    chosen = _chosen(known, items, table.origin) or known
    unchosen = dropped("vote", sorted(set(known) - set(chosen)), "not among the chosen items")
    return table.filter(asked.is_in(chosen)), unchosen


def _item_columns(table: Table, items: Items) -> list[str]:
    """A wide table's chosen columns; by default all that do not describe the respondent."""
    labels = NOT_VOTES | {column_key(name) for name in _RESPONDENT.names}
    others = [name for name in table.frame.columns if column_key(name) not in labels]
    others = unknown.without_ordinary(table, others)
    columns = _chosen(table.frame.columns, items, table.origin) or without_total_columns(others)
    if not columns:
        raise InputError(
            f"{table.origin} has no answers. Give the columns id, item and answer, or one row "
            "per person with a column for each question."
        )
    check_size(table.frame.height, len(columns))
    return columns


def _scale(
    table: Table, columns: list[str], answers: Codes, missing: Codes, certain: bool
) -> tuple[AnswerScale, pl.Series]:
    """The scale, and the columns' cells end to end: Stata's and SPSS's codes, else their labels."""
    given = None if answers is None else AnswerScale.of(answers, missing)
    coded = given is not None and all(level.lstrip("-").isdecimal() for level in given.levels)
    read = values.ids if coded else values.text
    typed = pl.concat([read(table, name, required=False) for name in columns], rechunk=True)
    scale = given or AnswerScale.evident(typed, missing, numbers=certain)
    if scale is None:
        raise InputError(
            f"{table.origin} does not show the order of its answers "
            f"({some(typed.drop_nulls().unique().sort(), 8)}). List them from lowest to highest, "
            f"as in {option('answers', '1-5')}, and give any code for no answer, as in "
            f"{option('missing', 0)}."
        )
    return scale, typed


def _chosen(names: list[str], items: Items, origin: str) -> list[str]:
    place = {column_key(name): at for at, name in enumerate(names)}
    place |= {name: at for at, name in enumerate(names)}
    chosen: set[int] = set()
    given = [items] if isinstance(items, str) else items or ()
    for part in (x for text in given for x in ([text] if text in place else text.split(","))):
        ends = [part] if part in place else part.split(":", 1)
        found = [place.get(end.strip(), place.get(column_key(end))) for end in ends]
        if None in found:
            raise InputError(
                f"{origin} has no item {ends[found.index(None)].strip()!r}. It has "
                f"{some(names, 12)}. Name items as in q1,q2 or q1:q9."
            )
        span = sorted(at for at in found if at is not None)
        chosen.update(range(span[0], span[-1] + 1))
    return [names[at] for at in sorted(chosen)]


def _unknown(scale: AnswerScale) -> str:
    return (
        f"is not one of the answers ({some(scale.levels, 11)}). Add it to {option('answers')} or "
        f"{option('missing')}, or name the questions with {option('items')}."
    )


def _people(table: Table, *, numbered: bool, by_session: bool) -> pl.DataFrame:
    """``id, name, party``. Someone who answered in several years has an id for each."""
    column = _RESPONDENT.find(table) if numbered else _RESPONDENT.require(table)
    ids = values.ids(table, column) if column else pl.int_range(1, len(table.rows) + 1, eager=True)
    frame = table.frame.drop(name) if (name := table.find("id")) else table.frame
    people = who.describe(replace(table, frame=frame.with_columns(id=ids)))
    if column and (session := _WAVE.find(table)):
        when = pl.lit(values.ids(table, session, required=False))
        dated = pl.concat_str("id", when, separator=" ", ignore_nulls=True)
        people = people.with_columns(when=when, dated=dated)
        if by_session:
            people = people.with_columns(member="id", session=values.ids(table, session))
        again = pl.col("when").n_unique().over("id") > 1
        people = people.with_columns(id=pl.when(again).then("dated").otherwise("id"))
        people = people.drop("when", "dated")
    return people


def _from_long(table: Table, levels: pl.Series, scale: AnswerScale, by_session: bool) -> Answers:
    _ANSWER.reject_where(table, levels.is_null(), _unknown(scale))
    rows = _people(table, numbered=False, by_session=by_session).with_columns(
        item=ITEM.read(table), vote=levels
    )
    grid = from_long(rows, table.rows, table.origin)
    return Answers(
        members=grid.members,
        items=grid.items,
        levels=grid.votes,
        scale=scale.levels,
        dropped=grid.dropped,
    )


def _from_wide(
    table: Table,
    columns: list[str],
    decoded: pl.Series,
    scale: AnswerScale,
    *,
    chosen: bool,
    by_session: bool,
) -> Answers:
    shape = (len(columns), table.frame.height)
    unread = decoded.is_null().to_numpy().reshape(shape)
    levels = decoded.fill_null(0).to_numpy().reshape(shape)
    # A column with no answer at all describes people; anything in between is for the user to say.
    other = np.asarray(unread.any(axis=1) & ~levels.any(axis=1) & (not chosen))
    stray = unread & ~other[:, None] if not other.all() else unread
    if stray.any():
        column, row = np.argwhere(stray)[0]
        table.reject(int(row), columns[column], _unknown(scale))
    names = pl.Series("item", columns)
    if not chosen:
        odd = unknown.out_of_series(names.filter(~other).to_list())
        divided = (name for name in odd if len(set(levels[columns.index(name)]) - {0}) > 1)
        why = dict.fromkeys(divided, unknown.OUT_OF_SERIES)
        other |= np.isin(columns, unknown.settle_odd_columns(table, why, "a question"))
    people = _people(table, numbered=True, by_session=by_session)
    table.reject_repeats(people.select("id"), "respondent")
    used = {*names.filter(~other), _RESPONDENT.find(table)}
    used |= {who.NAME.find(table), who.PARTY.find(table)}
    # Other columns ride along to the result, but are not used, and so are still listed.
    unlisted = replace(table, reading=Reading(table.origin))
    people = people.with_columns(
        values.text(unlisted, name).alias(name)
        for name in table.frame.columns
        if name not in used and column_key(name) not in people.columns
    )
    order = natural_order(people["id"])
    return Answers(
        members=people[order],
        items=names.filter(~other).to_frame(),
        levels=np.ascontiguousarray(levels[~other].T[order.to_numpy()]),
        scale=scale.levels,
        dropped=dropped(
            OWN_COLUMN, names.filter(other), f"of {table.reading.origin} with no answers"
        ),
    )
