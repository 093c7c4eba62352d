"""Votes with ordered answers, such as no, abstain and yes, in several bodies or sessions."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from hustings.core.spelling import one_spelling
from hustings.core.tables.answers import Answers
from hustings.errors import InputError
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import read_table
from hustings.files.votes import members as who
from hustings.files.votes.answers import Items, read_answers
from hustings.files.votes.vote_codes import Codes


def read_ordered_votes(
    sources: Sequence[Source],
    *,
    answers: Codes,
    missing: Codes,
    items: Items,
    members: Source | None,
) -> list[Answers]:
    """One ``Answers`` for each body and session. An input that names neither is a session."""
    parts = []
    for number, source in enumerate(sources, 1):
        expect = (*who.ID_COLUMNS, *who.NAME_COLUMNS)
        table = read_table(source, expect=expect, name="The votes table")
        columns = {"body": who.body_column(table), "session": table.find(*who.SESSION_COLUMNS)}
        labels = {key: one_spelling(values.ids(table, x)) for key, x in columns.items() if x}
        if not labels:
            name = Path(source).name if isinstance(source, str | os.PathLike) else str(number)
            labels = {"session": pl.repeat(name, table.frame.height, eager=True)}
        keys = pl.DataFrame(labels)
        for label in keys.unique(maintain_order=True).iter_rows(named=True):
            own = keys.select(pl.all_horizontal(pl.col(k) == v for k, v in label.items()))
            found = read_answers(
                table.filter(own.to_series()),
                answers=answers,
                missing=missing,
                items=items,
                members=members,
            )
            parts.append(replace(found, body=label.get("body"), session=label.get("session")))
    if repeated := [name for name, n in Counter(part.label for part in parts).items() if n > 1]:
        raise InputError(f"Two inputs both hold {repeated[0]}. Join them, or label them apart.")
    return parts
