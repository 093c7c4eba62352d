"""Each column's label, definition and number format. ``glossary.toml`` holds them all."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from hustings.output.figures import chance, signed
from hustings.output.text import cells

MAIN = "main"
"""The name of a result's main table."""

_EVERY_RESULT = "Result"
_CODED = ("donor_type", "term", "quantity")  # the columns whose cells hold codes
_FORMATS: dict[str, Callable[[float], str]] = {
    "share": lambda share: f"{share:.1%}",
    "chance": chance,
    "points": lambda share: signed(100 * share),
    "size": lambda share: f"{100 * share:.1f}",
    "dollars": lambda dollars: f"{'-' if dollars <= -0.5 else ''}${abs(dollars):,.0f}",
    "whole": lambda count: f"{count:,.0f}",
    "side": lambda sign: "D" if sign > 0 else "R" if sign < 0 else "none",
    "score": lambda score: f"{score:.4f}",
}


@dataclass(frozen=True)
class Meaning:
    """What a column is.

    Attributes:
        form: A key of ``_FORMATS``; or ``number``, ``text``, or ``name`` for digits that count
            nothing, such as a year.
    """

    form: str
    label: str
    definition: str

    def texts(self, column: pl.Series) -> list[str]:
        """The column's values as a reader sees them."""
        if column.dtype == pl.Boolean:
            return [{True: "yes", False: "no", None: ""}[value] for value in column]
        if column.dtype == pl.List:
            column = column.cast(pl.List(pl.String)).list.join(", ")
        if column.dtype == pl.String and column.name in _CODED:
            column = column.replace(plain_values())
        if self.form in _FORMATS and column.dtype.is_numeric():
            numbers = column.cast(pl.Float64).fill_nan(None)
            return ["" if value is None else _FORMATS[self.form](value) for value in numbers]
        return cells(column)


@dataclass(frozen=True)
class Glossary:
    """The meanings of one table's columns.

    Attributes:
        kinds: The names of its result's classes, the most particular first.
        table: The table's name in that result.
    """

    kinds: Sequence[str] = ()
    table: str = MAIN

    def __getitem__(self, column: str) -> Meaning:
        """A column of the user's own is labelled by its name, and has no definition."""
        sections = []
        for kind in (*self.kinds, _EVERY_RESULT):
            particular = f"{kind} {self.table}"
            sections += [particular, *_entries()["same_as"].get(particular, ()), kind]
        for section in sections:
            if entry := _entries()["columns"].get(section, {}).get(column):
                return Meaning(*entry.split(" | "))
        words = column.replace("_", " ")
        return Meaning("number", words[:1].upper() + words[1:], "")

    def leading(self, columns: Sequence[str]) -> list[str]:
        """Those of a main table's ``columns`` that a reader needs first."""
        for kind in self.kinds if self.table == MAIN else ():
            if kind in _entries()["leading"]:
                return [name for name in _entries()["leading"][kind] if name in columns]
        return list(columns)

    def heading(self) -> str:
        """What a page calls the table."""
        return str(_entries()["tables"].get(self.table, self.table.replace("_", " ").capitalize()))


def plain_values() -> dict[str, str]:
    """Words for the codes that stand in cells and in charts."""
    return dict(_entries()["values"])


def written_columns(sections: Sequence[str]) -> list[str]:
    """The names of the columns in these sections, and in the one that every result shares."""
    return [name for each in (_EVERY_RESULT, *sections) for name in _entries()["columns"][each]]


def manual() -> str:
    """Every entry as Markdown: the body of ``docs/columns.md``."""
    lines = []
    for section, columns in _entries()["columns"].items():
        lines += [f"## {_entries()['headings'][section]}", ""]
        lines += ["| Column | Label | Definition |", "|---|---|---|"]
        lines += [f"| `{name}` | {entry.partition(' | ')[2]} |" for name, entry in columns.items()]
        lines.append("")
    return "\n".join(lines)


@cache
def _entries() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def labelled(frame: pl.DataFrame, glossary: Glossary) -> pl.DataFrame:
    """The same table as text, with labels for names. Numbers are padded to line up on the right."""
    columns: dict[str, pl.Series] = {}
    for column in frame.iter_columns():
        meaning = glossary[column.name]
        label = column.name if meaning.label in columns else meaning.label
        texts = pl.Series(meaning.texts(column), dtype=pl.String)
        if column.dtype.is_numeric():
            texts = texts.str.pad_start(max([len(label), *texts.str.len_chars()]))
        columns[label] = texts
    return pl.DataFrame(columns)


def definitions(
    tables: Mapping[str, pl.DataFrame], glossary: Callable[[str], Glossary]
) -> pl.DataFrame:
    """``table, column, label, definition`` for every column that has one."""
    rows = [
        (name, column, meaning.label, meaning.definition)
        for name, frame in tables.items()
        for column in frame.columns
        if (meaning := glossary(name)[column]).definition
    ]
    names = ("table", "column", "label", "definition")
    return pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row")
