"""What a page is made of. All text is plain, and is escaped when the page is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Text:
    """A paragraph."""

    text: str


@dataclass(frozen=True)
class Figure:
    """An Altair chart.

    Attributes:
        heading: In place of the chart's own title.
        caption: In place of its subtitle.
        variants: Rows to draw in place of the chart's main data, by the key of what is chosen.
        fixed: Keep its shape, and scroll it sideways on a narrow screen.
    """

    chart: Any
    heading: str | None = None
    caption: str | None = None
    variants: Mapping[str, Rows] | None = None
    fixed: bool = False


@dataclass(frozen=True)
class Column:
    """How a column shows.

    Attributes:
        label: Its heading.
        shown: The column whose text stands for its values, if not itself.
        wide: Leave it out on a narrow screen.
        chance: Draw its values, Democrats' chances, as a bar.
    """

    label: str
    shown: str | None = None
    wide: bool = False
    chance: bool = False


@dataclass(frozen=True)
class Listing:
    """A table that can be sorted, and searched when it is long.

    Attributes:
        columns: The columns to show; by default all, under their own names.
        opens: Whether the first column names a district whose panel it opens.
        folded: Whether it starts closed, under its ``heading``.
    """

    frame: pl.DataFrame
    heading: str = ""
    columns: Mapping[str, Column] | None = None
    opens: bool = False
    folded: bool = False


@dataclass(frozen=True)
class Chooser:
    """Controls that pick among things worked out in advance.

    A choice's key is the chosen label of each control, joined by ``|``.

    Attributes:
        controls: Each control's labels, by its name.
        initial: The first choice's key.
        sentences: What to say of each choice.
    """

    controls: Mapping[str, Sequence[str]]
    initial: str
    sentences: Mapping[str, str]
    figures: Sequence[Figure]


@dataclass(frozen=True)
class Downloads:
    """Tables to save as CSV, by file name without its ending."""

    tables: Mapping[str, pl.DataFrame]


@dataclass(frozen=True)
class Pair:
    """Figures side by side where there is room."""

    figures: Sequence[Figure]


Block = Text | Figure | Listing | Chooser | Downloads | Pair


@dataclass(frozen=True)
class Section:
    """A part of the page, named in its menu."""

    name: str
    heading: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Side:
    """One party's headline figure, and its ``share`` of the bar beneath."""

    name: str
    figure: str
    remark: str
    share: float


@dataclass(frozen=True)
class Panels:
    """What opens for a district.

    Attributes:
        districts: Each one's ``summary`` and ``tables``, which have a ``heading`` and either
            ``columns`` and ``rows`` of text, or an ``empty`` sentence.
        figure: A chart with a variant for each district that has one.
    """

    districts: Mapping[str, Mapping[str, Any]]
    figure: Figure | None = None


@dataclass(frozen=True, kw_only=True)
class Page:
    """``alerts`` stand at the top; ``sides`` are Democrats, then Republicans."""

    title: str
    kicker: str = ""
    lead: Sequence[str] = ()
    alerts: Sequence[str] = ()
    sides: Sequence[Side] = ()
    sections: Sequence[Section] = field(default_factory=list)
    panels: Panels | None = None
    footer: str = ""
