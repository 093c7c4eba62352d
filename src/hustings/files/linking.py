"""Linking the rows of two tables by people's names, and a user's overrides of such links."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.core.names import handles, likeness, normalise
from hustings.errors import some
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.schema import ID, TEXT, Column, Schema
from hustings.files.reading.table import Table

_OVERRIDES = Schema(
    "The overrides",
    (
        Column("name", TEXT, "The name as it is typed elsewhere.", required=True, filled=True),
        Column("id", ID, "Whose name it is; empty if it is nobody's.", required=True),
    ),
    consulted=tuple(
        Column(name, TEXT, f"The only {name} that the rule holds for.")
        for name in ("party", "state", "district", "year", "session", "body")
    ),
    written_by=("RaceTable",),
    advice="A rule can be limited by party, state, district, session or body.",
    headers=("name",),
)


@dataclass(frozen=True, eq=False)
class Links:
    """What :func:`link` found.

    Attributes:
        ids: For each row of ``left``, the id of its person, or null.
        matched: Rows of ``left``, with that id as ``match``.
        ambiguous: Rows that fit several people equally, whose ids are listed in ``candidates``.
        unmatched: Rows that fit nobody.
    """

    ids: pl.Series
    matched: pl.DataFrame
    ambiguous: pl.DataFrame
    unmatched: pl.DataFrame


def link(
    left: pl.DataFrame,
    right: pl.DataFrame,
    *,
    blocks: Sequence[Sequence[str]] = ((),),
    loose: bool = False,
    overrides: Source | None = None,
) -> Links:
    """Find the person in ``right`` whom each row of ``left`` names.

    Args:
        left: Has ``name`` and the columns of ``blocks``.
        right: Has ``id``, ``name`` and those columns. An id may have many rows.
        blocks: Sets of columns that must agree, tried in turn until one holds a fit, such as
            ``[("district", "party"), ("state",)]``. A row with a null skips that block.
        loose: In the first block, let a surname suffice although given names differ. This is for
            a block so small that namesakes are rarer than unknown nicknames.
        overrides: A table of ``name, id`` and any other columns of ``left``, where a blank
            fits anything. Its rows win. A blank ``id`` means that the name fits nobody.
    """
    fits: dict[int, list[str]] = {}
    if overrides is not None:
        fits = overridden(left, read_overrides(overrides), normalise)
    right = right.drop_nulls(["id", "name"]).with_columns(pl.col("id").cast(pl.String))
    for turn, block in enumerate(blocks):
        waiting: dict[tuple[Any, ...], list[tuple[int, str]]] = {}
        for row, wanted in enumerate(left.select("name", *block).iter_rows()):
            if row not in fits and None not in wanted:
                waiting.setdefault(wanted[1:], []).append((row, wanted[0]))
        people: dict[tuple[Any, ...], set[tuple[str, str]]] = {key: set() for key in waiting}
        if not waiting:
            continue
        for id_, name, *place in right.select("id", "name", *block).iter_rows():
            if (neighbours := people.get(tuple(place))) is not None:
                neighbours.add((id_, name))
        for key, rows in waiting.items():
            if people[key]:
                best = _best({name for _, name in rows}, people[key], loose and turn == 0)
                fits |= {row: best[name] for row, name in rows if name in best}
    found = [fits.get(row, ()) for row in range(left.height)]
    count = pl.Series(map(len, found), dtype=pl.Int64)
    candidates = pl.Series(map(" ".join, found), dtype=pl.String)
    ids = pl.select(pl.when(count == 1).then(candidates).alias("id")).to_series()
    return Links(
        ids=ids,
        matched=left.with_columns(match=ids).filter(count == 1),
        ambiguous=left.with_columns(candidates=candidates).filter(count > 1),
        unmatched=left.filter(count == 0),
    )


def read_overrides(source: Source) -> Table:
    """An override file, checked for its ``name`` and ``id`` columns."""
    table = _OVERRIDES.table(source)
    _OVERRIDES.read(table)
    return table


def _best(names: set[str], people: set[tuple[str, str]], loose: bool) -> dict[str, list[str]]:
    """The ids of the ``people`` (id, name) who fit best, for each name that fits anyone."""
    if len(names) == len(people) == 1:  # most blocks are so small
        [name], [(id_, other)] = names, people
        fit = not handles(name).isdisjoint(handles(other)) and likeness(name, other, loose=loose)
        return {name: [id_]} if fit else {}
    index: dict[str, list[tuple[str, str]]] = {}
    wanted = frozenset[str]().union(*map(handles, names))
    for person in people:
        for handle in handles(person[1]) & wanted:
            index.setdefault(handle, []).append(person)
    best = {}
    for name in names if index else ():
        near = {person for handle in handles(name) for person in index.get(handle, ())}
        scored = [(likeness(name, other, loose=loose), id_) for id_, other in near]
        if scored and (top := max(scored)[0]):
            best[name] = sorted({id_ for score, id_ in scored if score == top})
    return best


def overridden(left: pl.DataFrame, table: Table, key: Callable[[str], str]) -> dict[int, list[str]]:
    """The id, or none, for each row of ``left`` that a rule fits. Names are compared by ``key``."""
    readers = {"district": values.optional_districts, "party": values.parties}
    columns = {name: found for name in left.columns if name != "id" and (found := table.find(name))}
    rules = pl.DataFrame(
        {
            name: readers[name](table, found)
            if name in readers
            else values.ids(table, found, required=False)
            for name, found in columns.items()
        }
    )
    rules, rows = _comparable(rules, key), _comparable(left.select(list(columns)), key)
    table.reject_repeats(rules, "the name")
    fits: dict[int, list[str]] = {}
    ids = values.ids(table, table.require("id"), required=False)
    for number, (rule, id_) in enumerate(zip(rules.iter_rows(named=True), ids, strict=True)):
        agrees = [pl.col(name) == value for name, value in rule.items() if value is not None]
        for row in rows.select(pl.all_horizontal(agrees)).to_series().arg_true():
            choice = [] if id_ is None else [id_]
            if fits.setdefault(row, choice) != choice:
                problem = f"is also given the id {some(fits[row]) or 'of nobody'}. Keep one row."
                table.reject(number, columns["name"], problem)
    return fits


def _comparable(frame: pl.DataFrame, key: Callable[[str], str]) -> pl.DataFrame:
    keys = pl.Series("name", [name and key(name) for name in frame["name"]], pl.String)
    return frame.select(pl.all().cast(pl.String).str.to_lowercase()).with_columns(keys)
