"""A user's own tables: their names for columns, and what became of each column and row.

A public function is decorated with :func:`accounted`, which hands it each of its tables as an
:class:`OwnTable`. Readers enter what they use and set aside in that value, and the result's
``dropped`` lists the rest. A table that is no ``OwnTable`` is a publisher's, or hustings' own.
"""

import difflib
import functools
import inspect
import os
import re
import shlex
import typing
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ParamSpec, Protocol, TypeVar, cast

import polars as pl

from hustings.core.result import OWN_COLUMN, OWN_ROW, Result, dropped
from hustings.errors import InputError, some
from hustings.wording import either

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


@functools.lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """What is compared when column names are: ``Dem. Share`` and ``dem_share`` are the same."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def column_words(name: str) -> str:
    """A name's words in lower case, with single spaces: ``MinSpend`` is ``min spend``."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower().strip()


def naming_column(ours: str, yours: str = "NAME") -> str:
    """How to give a column our name, for a message."""
    python = f"`hustings.columns(table, {ours}={yours!r})`"
    return either(terminal=f"--column {shlex.quote(f'{ours}={yours}')}", python=python)


def ignoring_column(*yours: str) -> str:
    """How to read a table without some columns, for a message."""
    python = f"`hustings.columns(table, ignore={yours[0] if len(yours) == 1 else list(yours)!r})`"
    return either(terminal=" ".join(f"--ignore-column {name!r}" for name in yours), python=python)


def question(origin: str, doubts: Mapping[str, str], advice: str) -> InputError:
    """The error that asks about a table's columns. ``doubts`` has why each could matter."""
    if len(doubts) == 1:
        [(name, why)] = doubts.items()
        asked = f"a column {name!r} that could change the answer but is not understood: it {why}"
    else:
        each = "; ".join(f"{name!r} {why}" for name, why in doubts.items())
        asked = f"columns that could change the answer but are not understood: {each}"
    unless = "If it does not matter" if len(doubts) == 1 else "If none matters"
    sentences = (f"{origin} has {asked}.", advice, f"{unless}, pass {ignoring_column(*doubts)}.")
    return InputError(" ".join(filter(None, sentences)))


@dataclass(frozen=True)
class Renaming:
    """``ours`` has our name for each of a user's columns, or ``None`` to ignore it."""

    ours: Mapping[str, str | None] = field(default_factory=dict)

    @classmethod
    def of(cls, names: Mapping[str, str], ignore: Sequence[str]) -> "Renaming":
        """From the user's name for each of ours, and those to ``ignore``."""
        pairs = [*names.items(), *((None, name) for name in ignore)]
        ours = {yours: name for name, yours in pairs}
        if len({column_key(yours) for yours in ours}) < len(pairs):
            raise InputError(f"A column is named twice among {some(yours for _, yours in pairs)}.")
        return cls(ours)

    def applied_to(self, header: Sequence[str], origin: str) -> dict[str, str | None]:
        """The name that readers see for each column; ``None`` if it is ignored or displaced.

        A name such as ``limits.csv:cap`` applies only if that file is the ``origin``.
        """
        ours = {column_key(y.removeprefix(f"{origin}:")): name for y, name in self.ours.items()}
        chosen = {name: ours[column_key(name)] for name in header if column_key(name) in ours}
        taken = [column_key(name) for name in chosen.values() if name]
        if len(set(taken)) < len(taken):
            raise InputError(f"Two of the columns {some(chosen)} would have one name. Rename one.")
        return {
            name: chosen.get(name, None if column_key(name) in taken else name) for name in header
        }

    def check(self, tables: Iterable["OwnTable"]) -> None:
        """Refuse a name, the user's or ours, that fits none of ``tables`` and so does nothing."""
        readings = [reading for table in tables for reading in table.readings.values()]
        seen = {column_key(name): name for each in readings for name in each.columns.values()}
        in_files = {
            column_key(f"{each.origin}:{name}")
            for each in readings
            for name in each.columns.values()
        }
        if absent := [repr(n) for n in self.ours if column_key(n) not in seen.keys() | in_files]:
            raise InputError(
                f"None of your tables has a column {some(absent)}. They have "
                f"{some(seen.values(), 20) or 'none'}. Give our name and then yours, as in "
                f"{naming_column('district', 'Seat')}."
            )
        for yours, ours in self.ours.items():
            if ours is None:
                _refuse_ignoring_too_widely(yours, readings)
            having = [each for each in readings if ours in each.columns]
            if ours and having and not any(each.knows(ours) for each in having):
                declared = sorted({name for each in having for name in each.declared})
                nearest = difflib.get_close_matches(ours.lower(), declared, n=1)
                remedy = f"Did you mean {nearest[0]!r}?" if nearest else "Give our name first."
                raise InputError(
                    f"{having[0].origin} is read for no column {ours!r}, the name given to "
                    f"{yours!r}. {remedy}"
                )


def _refuse_ignoring_too_widely(yours: str, readings: Sequence["Reading"]) -> None:
    """A name that was ignored for one table's sake may be what another table is read for."""
    key = column_key(yours)
    having = [each for each in readings if key in map(column_key, each.columns.values())]
    needing = [each for each in having if key in map(column_key, each.declared)]
    others = [each for each in having if each not in needing]
    if needing and others and needing[0].origin != others[0].origin:
        raise InputError(
            f"Ignoring {yours!r} would also take it from {needing[0].origin}, where it counts. "
            f"Name each file that it is meant for, as in "
            f"{ignoring_column(f'{others[0].origin}:{yours}')}."
        )


class OtherFrame(Protocol):
    """A pandas frame, known by its shape so that pandas need not be imported."""

    @property
    def iloc(self) -> Any: ...


@dataclass(frozen=True, eq=False)
class Renamed:
    """A table and its ``renaming``, as :func:`columns` gives them."""

    table: "Source"
    renaming: Renaming


@dataclass(eq=False)
class Reading:
    """What readers made of one table.

    Attributes:
        origin: The table's name in lists: a file's without its folder, since results are shared.
        own: Whether it is the user's.
        columns: The name that each column has in the file, by the name that readers see.
        declared: Every name that the table's schema knows.
        used: The columns that were read.
        harmless: Unread columns that are known not to change the answer.
        rows: Row numbers that were set aside, each with its reason.
        answered: The columns that the user gave one of our names.
        waiting: If the job reads this table twice, as a forecast and as spending say, the questions
            that wait until both readers are done: each is the doubts by column, and the advice.
    """

    origin: str
    own: bool = False
    columns: dict[str, str] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)
    used: set[str] = field(default_factory=set)
    harmless: set[str] = field(default_factory=set)
    rows: dict[int, str] = field(default_factory=dict)
    answered: set[str] = field(default_factory=set)
    waiting: list[tuple[dict[str, str], str]] | None = None

    def knows(self, column: str) -> bool:
        """Whether a column's name means something here. Without a schema, any name may."""
        keys = set(map(column_key, self.declared))
        return not keys or column in self.used or column_key(column) in keys

    def dropped(self) -> pl.DataFrame:
        """``kind, id, reason`` for the rows set aside and the columns that were not read."""
        numbers = sorted(self.rows)
        rows = dropped(OWN_ROW, map(self.row_label, numbers))
        rows = rows.with_columns(reason=pl.Series([self.rows[n] for n in numbers], dtype=pl.String))
        if not self.used:  # a table that was only hashed has no use for columns
            return rows
        unused = [typed for name, typed in self.columns.items() if name not in self.used]
        return pl.concat([rows, dropped(OWN_COLUMN, unused, f"not used from {self.origin}")])

    def row_label(self, number: int) -> str:
        """What a list calls one row."""
        return f"{self.origin} row {number}"


@dataclass(frozen=True, eq=False)
class OwnTable:
    """A table that the user gave to one job.

    Attributes:
        given: The path, frame or result.
        renaming: The user's names for its columns.
        readings: What was made of it, by part. Only a folder or an archive has several.
        twins: The job's other tables that are the same file or frame.
    """

    given: Any
    renaming: Renaming
    readings: dict[str, Reading] = field(default_factory=dict)
    twins: list["OwnTable"] = field(default_factory=list)

    def reading(self, origin: str, part: str = "") -> Reading:
        """The record of one ``part``, however often it is read. Messages call it ``origin``."""
        name = Path(origin).name if os.path.isfile(origin) else origin  # noqa: PTH113 (never raises)
        new = Reading(name, own=True, waiting=[] if self.twins else None)
        reading = self.readings.setdefault(part, new)
        if not reading.used:  # the reader that uses a frame knows best what to call it
            reading.origin = name
        return reading

    def is_twin_of(self, other: "OwnTable") -> bool:
        """Whether the same file or frame was given for something else as well."""
        if isinstance(self, OwnFile) and isinstance(other, OwnFile):
            return self is not other and os.path.realpath(self) == os.path.realpath(other)
        return self is not other and self.given is other.given

    def ask_what_waited(self) -> None:
        """Ask about the doubtful columns that no twin has read."""
        readings = [reading for twin in self.twins for reading in twin.readings.values()]
        read = {each.columns.get(name) for each in readings for name in each.used}
        for reading in self.readings.values():
            reading.used.update(name for name, typed in reading.columns.items() if typed in read)
            for doubts, advice in reading.waiting or ():
                if left := {name: why for name, why in doubts.items() if name not in read}:
                    raise question(reading.origin, left, advice)


class OwnFile(OwnTable):
    """One that is a file or a folder. It serves wherever a path does."""

    def __fspath__(self) -> str:
        return str(os.fspath(self.given))

    __str__ = __fspath__


Source = str | os.PathLike[str] | pl.DataFrame | OtherFrame | Result | Renamed | OwnTable
"""A path, a Polars frame, a pandas frame, or a result whose main table is meant."""


def columns(
    table: Source,
    names: Mapping[str, str] | None = None,
    /,
    *,
    ignore: str | Sequence[str] = (),
    **more: str,
) -> Renamed:
    """A table of yours, to be read under the column names that hustings expects.

    Args:
        table: A path, a frame or a result.
        names: Your name for each of ours. A name that the table lacks is an error, and so is
            one of ours that is mistyped.
        ignore: Columns to read as if they were not there.
        **more: The same as ``names``, as keywords.

    Examples:
        >>> import hustings, polars as pl
        >>> mine = pl.DataFrame({"Contest": ["PA-07", "NY-19"], "Mine": [0.5, 0.6], "Theirs": 0.4})
        >>> named = hustings.columns(mine, district="Contest", dem_share="Mine", ignore="Theirs")
        >>> hustings.load_forecast(named).table["dem_share"].round(2).to_list()
        [0.5, 0.6]
    """
    ignored = [ignore] if isinstance(ignore, str) else ignore
    return Renamed(table, Renaming.of({**(names or {}), **more}, ignored))


def given(source: Source) -> Any:
    """What the user gave, for a job that treats a name or a kind of result apart from a table."""
    return source.given if isinstance(source, OwnTable) else source


def source_list(sources: Source | Sequence[Source] | None) -> list[Source]:
    """No source, one or several, as a list."""
    if sources is None:
        return []
    if isinstance(sources, Sequence) and not isinstance(sources, str):
        return list(sources)
    return [sources]


def own_table(table: object, renaming: Renaming) -> OwnTable:
    """``table`` as the user's."""
    return (OwnFile if isinstance(table, str | os.PathLike) else OwnTable)(table, renaming)


def takes_tables(annotation: object) -> bool:
    """Whether a keyword of this type is a ``Source``, or several."""
    return annotation is OtherFrame or any(map(takes_tables, typing.get_args(annotation)))


def accounted(job: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """``job``, on its tables as the user's own, with what it did not use of them in ``dropped``."""
    signature = inspect.signature(job, eval_str=True)
    names = [name for name, each in signature.parameters.items() if takes_tables(each.annotation)]

    @functools.wraps(job)
    def run(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        bound = signature.bind(*arguments, **keywords)
        tables: list[OwnTable] = []
        renamed: list[OwnTable] = []

        def owned(value: object) -> object:
            if isinstance(value, list | tuple):
                return [owned(each) for each in value]
            if isinstance(value, Renamed):
                value = own_table(value.table, value.renaming)
                renamed.append(value)
            elif isinstance(value, str | os.PathLike | Result | pl.LazyFrame | pl.DataFrame):
                value = value if isinstance(value, OwnFile) else own_table(value, Renaming())
            elif hasattr(value, "iloc"):
                value = own_table(value, Renaming())
            if isinstance(value, OwnTable):
                tables.append(value)
            return value

        bound.arguments.update(
            {n: owned(bound.arguments[n]) for n in names if n in bound.arguments}
        )
        outermost = [table for table in tables if not table.twins]  # one job may call another
        for table in outermost:
            table.twins.extend(filter(table.is_twin_of, tables))
        answer = job(*bound.args, **bound.kwargs)
        for table in outermost:
            table.ask_what_waited()
        for table in renamed:
            table.renaming.check([table])
        return with_unused(answer, tables)

    return run


def check_early(sources: Iterable[object]) -> None:
    """Ask now what is otherwise asked when a job returns, for a job that writes before then."""
    tables = [each for each in sources if isinstance(each, OwnTable)]
    for table in tables:
        table.ask_what_waited()
        table.renaming.check([each for each in tables if each.renaming is table.renaming])


def with_unused(answer: Answer, tables: Iterable[OwnTable]) -> Answer:
    """A result, or a list of sessions, whose ``dropped`` begins with what ``tables`` had unused."""
    if isinstance(answer, list) and answer:
        return cast(Answer, [with_unused(answer[0], tables), *answer[1:]])
    readings = [reading for table in tables for reading in table.readings.values()]
    listed = pl.concat([dropped(), *(reading.dropped() for reading in readings)])
    if listed.is_empty():
        return answer
    result = cast(Result, answer)
    others = result.dropped.join(listed, on=listed.columns, how="anti", maintain_order="left")
    return cast(Answer, replace(result, dropped=pl.concat([listed, others])))
