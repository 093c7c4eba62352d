"""A questionnaire, from a long table (``id, item, answer``) or a wide one (a row per person)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hustings.core.result import OWN_COLUMN, dropped
from hustings.core.spelling import one_spelling
from hustings.core.tables.answers import Answers
from hustings.core.tables.rollcalls import check_size, natural_order
from hustings.errors import InputError, some
from hustings.files.reading import values
from hustings.files.reading.own import Reading, Source, column_key
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.totals import without_total_columns, without_total_rows
from hustings.files.votes import members as who
from hustings.files.votes.answer_scale import AnswerScale
from hustings.files.votes.vote_codes import Codes
from hustings.files.votes.vote_tables import (
    ITEM_COLUMNS,
    NOT_VOTES,
    VOTE_COLUMNS,
    from_long,
    without_repeated_rows,
)

Items = str | Sequence[str] | None
"""Column names, or text such as ``"q1,q4:q9"``, where a colon takes in all between."""

_ANSWER_COLUMNS = ("answer", "response")
_ID_COLUMNS = (
    *who.ID_COLUMNS,
    "respondent_id",
    "respondent",
    *who.NAME_COLUMNS,
    *who.UNNAMED_COLUMNS,
)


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
    expect = (*_ID_COLUMNS, *VOTE_COLUMNS, *_ANSWER_COLUMNS)
    table = read_table(source, expect=expect, name="The answers table")
    item, answer = table.find(*ITEM_COLUMNS), table.find(*_ANSWER_COLUMNS, *VOTE_COLUMNS)
    person = table.find(*_ID_COLUMNS)
    labelled = [name for name in (person, table.find(*who.NAME_COLUMNS), item) if name]
    table = without_total_rows(table, *labelled, names=True)
    if item and answer:
        asked = one_spelling(values.ids(table, item))
        known = asked.unique(maintain_order=True).to_list()
        chosen = _chosen(known, items, table.origin) or known
        left_out = dropped("vote", sorted(set(known) - set(chosen)), "not among the chosen items")
        table, columns = table.filter(asked.is_in(chosen)), [answer]
        certain = certain or column_key(answer) in _ANSWER_COLUMNS
    else:
        labels = NOT_VOTES | {column_key(name) for name in _ID_COLUMNS}
        names = table.frame.columns
        columns = _chosen(names, items, table.origin)
        others = [name for name in names if column_key(name) not in labels]
        columns = columns or without_total_columns(others)
        table = without_repeated_rows(table, person) if person else table
        if not columns:
            raise InputError(
                f"{table.origin} has no answers. Give the columns id, item and answer, or one row "
                "per person with a column for each question."
            )
        check_size(table.frame.height, len(columns))
    scale, typed = _scale(table, columns, answers, missing, certain)
    if item and answer:
        found = _from_long(table, item, answer, scale.decode(typed), scale, by_session)
        found = replace(found, dropped=pl.concat([left_out, found.dropped]))
    else:
        found = _from_wide(
            table, columns, scale.decode(typed), scale, chosen=bool(items), by_session=by_session
        )
    if answers is None and len(scale.levels) > 2:
        note = f"Answers were read as ordered: {' < '.join(scale.levels)}."
        found = replace(found, notes=(note,))
    if members is None:
        return found
    listed = who.read_members(members)
    joined = who.with_members(found.members, listed)
    left_out = pl.concat([found.dropped, who.mismatches(joined, listed)])
    return replace(found, members=joined, dropped=left_out)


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
            "as in --answers 1-5, and give any code for no answer, as in --missing 0."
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
        f"is not one of the answers ({some(scale.levels, 11)}). Add it to --answers or --missing, "
        "or name the questions with --items."
    )


def _people(table: Table, *, numbered: bool, by_session: bool) -> pl.DataFrame:
    """``id, name, party``. Someone who answered in several years has an id for each."""
    column = table.find(*_ID_COLUMNS) if numbered else table.require(*_ID_COLUMNS)
    ids = values.ids(table, column) if column else pl.int_range(1, len(table.rows) + 1, eager=True)
    frame = table.frame.drop(name) if (name := table.find("id")) else table.frame
    people = who.describe(replace(table, frame=frame.with_columns(id=ids)))
    if column and (session := table.find(*who.SESSION_COLUMNS, "wave")):
        when = pl.lit(values.ids(table, session, required=False))
        dated = pl.concat_str("id", when, separator=" ", ignore_nulls=True)
        people = people.with_columns(when=when, dated=dated)
        if by_session:
            people = people.with_columns(member="id", session=values.ids(table, session))
        again = pl.col("when").n_unique().over("id") > 1
        people = people.with_columns(id=pl.when(again).then("dated").otherwise("id"))
        people = people.drop("when", "dated")
    return people


def _from_long(
    table: Table, item: str, answer: str, levels: pl.Series, scale: AnswerScale, by_session: bool
) -> Answers:
    table.reject_where(levels.is_null(), answer, _unknown(scale))
    rows = _people(table, numbered=False, by_session=by_session).with_columns(
        item=one_spelling(values.ids(table, item)), vote=levels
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
    unknown = decoded.is_null().to_numpy().reshape(shape)
    levels = decoded.fill_null(0).to_numpy().reshape(shape)
    # A column with no answer at all describes people; anything in between is for the user to say.
    other = np.asarray(unknown.any(axis=1) & ~levels.any(axis=1) & (not chosen))
    stray = unknown & ~other[:, None] if not other.all() else unknown
    if stray.any():
        column, row = np.argwhere(stray)[0]
        table.reject(int(row), columns[column], _unknown(scale))
    names = pl.Series("item", columns)
    people = _people(table, numbered=True, by_session=by_session)
    table.reject_repeats(people.select("id"), "respondent")
    used = {*names.filter(~other), table.find(*_ID_COLUMNS)}
    used |= {table.find(*who.NAME_COLUMNS), table.find(*who.PARTY_COLUMNS)}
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
