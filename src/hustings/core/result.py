"""What every public function returns."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar

import polars as pl

from hustings.core import clock
from hustings.core.districts import STATES
from hustings.core.names import NICKNAMES
from hustings.core.notes import ASSUMPTION, CHANGES, ROUTINE, Note, Weight
from hustings.errors import InputError, check_choice, some
from hustings.output.atomic import PathLike, write_bytes
from hustings.output.chart_files import write_chart
from hustings.output.figures import long_date
from hustings.output.files import (
    CHART_ENDINGS,
    PAGE_ENDING,
    RESULT_ENDINGS,
    ending_of,
    pandas_frame,
    write_table,
)
from hustings.output.glossary import MAIN, Glossary, definitions, labelled
from hustings.output.latex import Caption
from hustings.output.page.parts import Page
from hustings.output.page.plain import table_sections
from hustings.output.page.render import render
from hustings.output.text import html_table, plain_table, printable
from hustings.version import __version__
from hustings.wording import Reader, either, worded

if TYPE_CHECKING:
    import pandas as pd

Value = str | int | float | bool | None

OWN, PUBLIC = "your ", "public "
"""A ``kind`` in ``dropped`` that begins so heads the summary, or is only counted in it."""

OWN_ROW, OWN_COLUMN = f"{OWN}row", f"{OWN}column"

_DROPPED = {"kind": pl.String, "id": pl.String, "reason": pl.String}
_PREVIEW_ROWS = 20
_EXAMPLES = 3
_MOST_NOTES = 3
_LEFT_OUT, _REMARK = "left-out", "remark"  # codes in the table of notes
_GLOSSARY = "glossary"
NOTES = "notes"


def dropped(kind: str = "", ids: Iterable[object] = (), reason: str = "") -> pl.DataFrame:
    """Rows for a ``dropped`` table: the things of one kind that were left out for one reason."""
    names = [str(id_) for id_ in ids]
    columns = {"kind": [kind] * len(names), "id": names, "reason": [reason] * len(names)}
    return pl.DataFrame(columns, _DROPPED)


def detail(*, optional: bool = False, name: str | None = None) -> Any:
    """Declare a result's typed table that users also find in ``details``, under its ``name``."""
    return _shown_in("details", optional, name)


def diagnostic(*, optional: bool = False, name: str | None = None) -> Any:
    """Declare a result's typed figure that users also find in ``diagnostics``."""
    return _shown_in("diagnostics", optional, name)


def setting(*, optional: bool = False, name: str | None = None) -> Any:
    """Declare a result's typed option that users also find in ``settings``."""
    return _shown_in("settings", optional, name)


def _shown_in(mapping: str, optional: bool, name: str | None) -> Any:
    """An optional field is ``None`` by default, and is then left out of its mapping."""
    metadata = {"mapping": mapping, "name": name}
    return field(default=None, metadata=metadata) if optional else field(metadata=metadata)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result:
    """A main table, and all that is needed to judge it.

    The three mappings are for users, and code never reads them. A kind of result declares what
    code needs as a typed field, with :func:`detail`, :func:`diagnostic` or :func:`setting`.

    Attributes:
        title: What this is, in a line.
        table: The main table, which ``--out`` writes.
        details: Further tables by name.
        diagnostics: Single figures on fit and convergence.
        settings: The options that made it.
        dropped: ``kind, id, reason`` for everything left out.
        notes: What a reader must know. Each is a sentence, with a ``code`` and a ``weight``.
        publishers: Whose public files it read.
    """

    title: str
    table: pl.DataFrame
    details: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    diagnostics: Mapping[str, Value] = field(default_factory=dict)
    settings: Mapping[str, Value] = field(default_factory=dict)
    dropped: pl.DataFrame = field(default_factory=dropped)
    notes: tuple[Note, ...] = ()
    publishers: tuple[str, ...] = ()

    endings: ClassVar[tuple[str, ...]] = RESULT_ENDINGS

    def __post_init__(self) -> None:
        for attribute, mapping, name, optional in self.shown_fields():
            value, entries = getattr(self, attribute), dict(getattr(self, mapping))
            if value is not None or not optional:
                entries[name] = value
            elif entries.get(name) is not None:
                del entries[name]
            object.__setattr__(self, mapping, entries)

    @classmethod
    def shown_fields(cls) -> list[tuple[str, str, str, bool]]:
        """Each typed field's attribute, its mapping, its name there, and whether it is optional."""
        return [
            (x.name, x.metadata["mapping"], x.metadata["name"] or x.name, x.default is not MISSING)
            for x in fields(cls)
            if x.metadata
        ]

    def headline(self) -> list[str]:
        """The finding, in a sentence or two that someone could repeat. It comes before any row."""
        return []

    def remarks(self) -> list[str]:
        """Lesser findings, and how they were reached. They are listed with the notes."""
        return []

    def preview(self) -> pl.DataFrame:
        """The rows and columns that matter most, which follow the finding."""
        return self.table.head(_PREVIEW_ROWS)

    def plot(self) -> Any:
        """The main chart, as an Altair chart."""
        raise InputError(f"{self.title} has no chart. Save it as a table.")

    def plot_races(self, races: Sequence[str]) -> Any:
        """The chart of only some races."""
        raise InputError(
            "This result has no chart of single races. "
            + either(terminal="Leave out --district.", python="Use `plot()`.")
        )

    def glossary(self, table: str = MAIN) -> Glossary:
        """The labels and definitions of one table's columns."""
        return Glossary([kind.__name__ for kind in type(self).__mro__], table)

    def sources(self) -> Sequence[str]:
        """The publishers of the data behind it."""
        return self.publishers

    def source_line(self) -> str:
        """What stands under a chart or a page."""
        data = "; ".join(self.sources()) or "the author's own"
        return f"Made with hustings {__version__} on {long_date(clock.today())}. Data: {data}."

    def page(self) -> Page:
        """The web page: the findings, the chart and every table."""
        try:
            chart = self.plot()
        except InputError:
            chart = None
        tables = {name: frame for name, frame in self.tables().items() if frame.height}
        return Page(
            title=self.title,
            lead=self.headline(),
            alerts=[note.worded("page") for note in self.key_notes()],
            notes=[note.worded("page") for note in self.other_notes()],
            sections=table_sections(
                chart, self.preview(), {MAIN: self.table, **tables}, self.glossary
            ),
            states=STATES,
            nicknames=NICKNAMES,
            footer=self.source_line(),
        )

    def save(self, path: PathLike) -> None:
        """Write the table, the chart or a web page, as the ending of ``path`` asks."""
        ending = ending_of(path, self.endings)
        if ending == PAGE_ENDING:
            write_bytes(path, render(self.page()).encode())
        elif ending in CHART_ENDINGS:
            write_chart(self.plot(), path, self.source_line(), self.glossary())
        else:
            write_table(self.table, path, self.caption())

    def caption(self, table: str = MAIN) -> Caption:
        """What a journal prints above and below one of the tables."""
        glossary = self.glossary(table)
        title = self.title if table == MAIN else f"{self.title}: {glossary.heading().lower()}"
        notes = [note.worded("page") for note in self.key_notes() if note.weight == CHANGES]
        return Caption(title, glossary, [*notes, self.source_line()])

    def table_names(self) -> list[str]:
        """The names that :meth:`named_table` takes."""
        return [MAIN, *self.tables(), NOTES, _GLOSSARY]

    def named_table(self, name: str) -> pl.DataFrame:
        """The main table, one of :meth:`tables`, or one that is made only when it is asked for."""
        if name == MAIN:
            return self.table
        if name == _GLOSSARY:
            return definitions({MAIN: self.table, **self.details}, self.glossary)
        if name == NOTES:
            return self.notes_table()
        check_choice(either(terminal="--table", python="The table"), name, self.table_names())
        return self.tables()[name]

    def to_pandas(self, table: str | None = None) -> "pd.DataFrame":
        """The main table, or the one that :meth:`named_table` names, as a pandas frame.

        Whole numbers and truths with gaps take pandas' nullable types, dates become ``datetime64``,
        and a list stays a list.
        """
        return pandas_frame(self.table if table is None else self.named_table(table))

    def notes_table(self, reader: Reader = "python") -> pl.DataFrame:
        """``code, weight, text`` for :meth:`key_notes` and then for :meth:`other_notes`."""
        notes = [*self.key_notes(), *self.other_notes()]
        rows = [(note.code, note.weight, note.worded(reader)) for note in notes]
        return pl.DataFrame(
            rows, dict.fromkeys(("code", "weight", "text"), pl.String), orient="row"
        )

    def tables(self) -> dict[str, pl.DataFrame]:
        """Every table but the main one, by name."""
        figures = {"diagnostics": self.diagnostics, "settings": self.settings}
        listed = {
            name: pl.DataFrame(
                [(key, None if value is None else str(value)) for key, value in mapping.items()],
                {"name": pl.String, "value": pl.String},
                orient="row",
            )
            for name, mapping in figures.items()
        }
        return {**self.details, "dropped": self.dropped, **listed}

    def caveats(self, reader: Reader = "python") -> list[str]:
        """Every note and all that was left out, in the order in which they matter to the answer."""
        return [_line(note, reader) for note in self._by_weight()]

    def key_notes(self) -> list[Note]:
        """The few notes that most change how to read the answer. A routine one is never such."""
        return [note for note in self._by_weight() if note.weight != ROUTINE][:_MOST_NOTES]

    def other_notes(self) -> list[Note]:
        """The notes that a summary only counts, and then the :meth:`remarks`."""
        rest = self._by_weight()[len(self.key_notes()) :]
        return [*rest, *_as_notes(_REMARK, ROUTINE, self.remarks())]

    def _by_weight(self) -> list[Note]:
        kind = pl.col("kind")
        own, public = kind.str.starts_with(OWN), kind.str.starts_with(PUBLIC)
        own_losses = [
            *_by_reason(self.dropped.filter(own, kind != OWN_COLUMN)),
            *_unused_columns(self.dropped.filter(kind == OWN_COLUMN)),
        ]
        return [
            *_each_kind_first(note for note in self.notes if note.weight == CHANGES),
            *_as_notes(_LEFT_OUT, ASSUMPTION, own_losses),
            *_each_kind_first(note for note in self.notes if note.weight == ASSUMPTION),
            *_as_notes(_LEFT_OUT, ASSUMPTION, _by_reason(self.dropped.filter(~own, ~public))),
            *(note for note in self.notes if note.weight == ROUTINE),
            *_as_notes(_LEFT_OUT, ROUTINE, _screened(self.dropped.filter(public))),
        ]

    def note_lines(self, reader: Reader = "python") -> list[str]:
        """The key notes, and a line that counts the others and says where they are."""
        lines = [_line(note, reader) for note in self.key_notes()]
        if not (others := self.other_notes()):
            return lines
        count = f"{len(others)}{' more' if lines else ''} note{'s' if len(others) > 1 else ''}"
        if weighty := sum(note.weight == CHANGES for note in others):
            count += f", of which {weighty} can change the answer"
        where = either(terminal="--table notes", python='`named_table("notes")`')
        closing = f"See {worded(where, reader)} for {count}."
        own_rows = self.dropped.filter(pl.col("kind").str.starts_with(OWN)).remove(kind=OWN_COLUMN)
        if not set(_by_reason(own_rows)) <= set(lines):
            closing += f" Left out of your own tables: {own_rows.height:,} in all."
        return [*lines, closing]

    def __repr__(self) -> str:
        return self.summary()

    def summary(self, reader: Reader = "python") -> str:
        """The finding, the rows that matter and the key notes, as text."""
        shown = labelled(self.preview(), self.glossary())
        parts = [
            "\n".join(map(printable, [self.title, *self.headline()])),
            "\n".join([plain_table(shown), *self.under_rows(shown)]),
            "\n".join(map(printable, self.note_lines(reader))),
        ]
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        shown = labelled(self.preview(), self.glossary())
        above = "<br>".join(map(html.escape, self.headline()))
        notes = [_line(note, "python") for note in self.key_notes()]
        below = "<br>".join(map(html.escape, [*self.under_rows(shown), *notes]))
        folded = ""
        if others := "".join(f"<li>{html.escape(note)}</li>" for note in self.other_notes()):
            folded = f"<details><summary>More notes</summary><ul>{others}</ul></details>"
        title = html.escape(self.title)
        return f"<h4>{title}</h4><p>{above}</p>{html_table(shown)}<p>{below}</p>{folded}"

    def under_rows(self, shown: pl.DataFrame) -> list[str]:
        """What follows the rows that are ``shown``: by default, how many more the table has.

        A preview without the table's first column sums the table up, and is no part of it.
        """
        cut = shown.height < self.table.height and self.table.columns[0] in self.preview().columns
        return [f"({shown.height:,} of {self.table.height:,} rows)"] if cut else []


def _each_kind_first(notes: Iterable[Note]) -> list[Note]:
    """One note of each code before a second of any, so that one kind cannot crowd out the rest."""
    firsts: dict[str, Note] = {}
    repeats = [note for note in notes if firsts.setdefault(note.code, note) is not note]
    return [*firsts.values(), *repeats]


def _as_notes(code: str, weight: Weight, lines: Iterable[str]) -> list[Note]:
    return [Note(code, weight, "{text}", text=line) for line in lines]


def _line(note: Note, reader: Reader) -> str:
    label = "" if reader == "page" or note.code == _LEFT_OUT else "Note: "
    return label + note.worded(reader)


def _by_reason(left_out: pl.DataFrame) -> list[str]:
    groups = left_out.group_by("kind", "reason", maintain_order=True).agg(
        pl.len(), pl.col("id").head(_EXAMPLES)
    )
    lines = []
    for kind, reason, count, ids in groups.iter_rows():
        examples = ", ".join(ids if count == len(ids) else [*ids, "..."])
        lines.append(f"Left out ({kind}, {count:,}): {reason} [{examples}]")
    return lines


def _unused_columns(left_out: pl.DataFrame) -> list[str]:
    groups = left_out.group_by("reason", maintain_order=True).agg("id")
    return [f"Columns {reason}: {some(names, 12)}." for reason, names in groups.iter_rows()]


def _screened(left_out: pl.DataFrame) -> list[str]:
    counts = [
        f"{count:,} {kind.removeprefix(PUBLIC)}{'s' if count > 1 else ''}"
        for kind, count in left_out.group_by("kind", maintain_order=True).len().iter_rows()
    ]
    if not counts:
        return []
    return [f"Screened out of the public data: {', '.join(counts)} (see the table 'dropped')."]
