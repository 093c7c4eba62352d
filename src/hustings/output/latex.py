"""A table as a journal would print it: a caption, plain headings, three rules and notes."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from hustings.output.glossary import Glossary
from hustings.output.text import printable

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": r"\textbar{}", "[": "{[}", "*": "{*}", '"': "''"}
    | {"−": "$-$", "²": "$^2$", "θ": r"$\theta$", "±": r"$\pm$", "×": r"$\times$"}
    | {"≥": r"$\geq$", "≤": r"$\leq$", "→": r"$\to$"}
)
_MINUS = re.compile(r"(?<![\w)%])-(?=\$?\d)")
_INTERVALS = {"lower": "95%", "lower80": "80%"}

# In characters of 9-point type, on a page with margins of an inch.
_PAGE_WIDTH, _PADDING, _LONGEST_CELL, _HEADING_WIDTH = 92, 3, 36, 10
_ROWS_ON_A_PAGE = 40
_EMS_A_CHARACTER = 0.5


@dataclass(frozen=True)
class Caption:
    """What stands above a table and below it, and the ``glossary`` that words its columns."""

    title: str
    glossary: Glossary = field(default_factory=Glossary)
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class _Column:
    heading: str
    cells: list[str]
    numeric: bool
    definition: str

    @property
    def heading_lines(self) -> list[str]:
        room = max(_HEADING_WIDTH, self._longest())
        return textwrap.wrap(self.heading, room, break_long_words=False) or [""]

    @property
    def width(self) -> int:
        return max(self._longest(), *map(len, self.heading_lines)) + _PADDING

    @property
    def alignment(self) -> str:
        if max(map(len, self.cells), default=0) > _LONGEST_CELL:
            return f"p{{{_LONGEST_CELL * _EMS_A_CHARACTER:g}em}}"
        return "r" if self.numeric else "l"

    def _longest(self) -> int:
        return min(max(map(len, self.cells), default=0), _LONGEST_CELL)


def latex_table(frame: pl.DataFrame, caption: Caption, *, label: str) -> str:
    """A ``table``, or a ``longtable`` if it would not fit on a page. Both need booktabs.

    Columns that do not fit across a page go into further panels, each led by the first column.
    """
    columns = _columns(frame.select(caption.glossary.leading(frame.columns)), caption.glossary)
    panels = _panels(columns)
    long = frame.height * len(panels) > _ROWS_ON_A_PAGE
    name = re.sub("[^A-Za-z0-9]+", "-", label)
    title = rf"\caption{{{_escaped(caption.title)}}}\label{{tab:{name}}}"
    defined = [f"{one.heading}: {one.definition}" for one in columns if one.definition]
    foot = []
    if said := _escaped(" ".join([*defined, *caption.notes])):
        foot = [
            r"\par\smallskip\noindent",
            rf"\parbox{{\linewidth}}{{\footnotesize \emph{{Notes:}} {said}}}",
        ]
    if not long:
        body = [line for panel in panels for line in _tabular(panel)]
        lines = [r"\begin{table}[htbp]", r"\centering", title, r"\smallskip\small", *body, *foot]
        return "\n".join([r"% Needs \usepackage{booktabs}", *lines, r"\end{table}", ""])
    body = [line for at, panel in enumerate(panels) for line in _long(panel, "" if at else title)]
    lines = [r"% Needs \usepackage{booktabs,longtable}", r"\begingroup\small", *body, *foot]
    return "\n".join([*lines, r"\endgroup", ""])


def _columns(frame: pl.DataFrame, glossary: Glossary) -> list[_Column]:
    """As text. An interval's ends share a cell, and an empty column is left out."""
    ends = {low: low.replace("lower", "upper") for low in _INTERVALS}
    ends = {low: high for low, high in ends.items() if {low, high} <= set(frame.columns)}
    columns = []
    for column in frame.iter_columns():
        if column.name in ends.values() or (frame.height and not column.count()):
            continue
        meaning = glossary[column.name]
        heading, cells, definition = meaning.label, meaning.texts(column), meaning.definition
        numeric = column.dtype.is_numeric()
        if column.name in ends:
            highs = meaning.texts(frame[ends[column.name]])
            cells = [low and f"[{low}, {high}]" for low, high in zip(cells, highs, strict=True)]
            heading, definition = f"{_INTERVALS[column.name]} interval", ""
        plain = not numeric or meaning.form == "name" or column.name == "se"
        columns.append(_Column(heading, cells, numeric, "" if plain else definition))
    return columns or [_Column("", [], False, "")]


def _panels(columns: list[_Column]) -> list[list[_Column]]:
    first, *rest = columns
    panels = [[first]]
    for column in rest:
        full = sum(one.width for one in panels[-1]) + column.width > _PAGE_WIDTH
        if full and len(panels[-1]) > 1:
            panels.append([first])
        panels[-1].append(column)
    return panels


def _tabular(panel: list[_Column]) -> list[str]:
    begin = rf"\begin{{tabular}}{{{''.join(one.alignment for one in panel)}}}"
    return [begin, *_head(panel), *_rows(panel), r"\bottomrule", r"\end{tabular}\par\medskip"]


def _long(panel: list[_Column], title: str) -> list[str]:
    """Every ``longtable`` takes a number, so one that has no ``title`` gives it back."""
    begin = rf"\begin{{longtable}}{{{''.join(one.alignment for one in panel)}}}"
    first = [rf"{title} \\", *_head(panel), r"\endfirsthead"] if title else []
    later = [*_head(panel), r"\endhead", r"\bottomrule", r"\endfoot"]
    end = r"\end{longtable}" + ("" if title else r"\addtocounter{table}{-1}")
    return [begin, *first, *later, *_rows(panel), end]


def _head(panel: list[_Column]) -> list[str]:
    headings = []
    for column in panel:
        lines, side = [_escaped(line) for line in column.heading_lines], "lr"[column.numeric]
        stacked = (
            rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"
        )
        headings.append(stacked if len(lines) > 1 else lines[0])
    return [r"\toprule", " & ".join(headings) + r" \\", r"\midrule"]


def _rows(panel: list[_Column]) -> list[str]:
    rows = zip(*(column.cells for column in panel), strict=True)
    return [" & ".join(map(_escaped, row)) + r" \\" for row in rows]


def _escaped(text: str) -> str:
    return _MINUS.sub("−", printable(text)).translate(_ESCAPES)
