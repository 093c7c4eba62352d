"""What a page is made of. All text is plain, and is escaped when the page is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from hustings.output.glossary import Glossary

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
        fixed: Scale it as a whole, keeping its shape.
        narrow: Another chart to draw on a phone.
        glossary: The labels for its tooltips.
    """

    chart: Any
    heading: str | None = None
    caption: str | None = None
    variants: Mapping[str, Rows] | None = None
    fixed: bool = False
    narrow: Any = None
    glossary: Glossary = field(default_factory=Glossary)


@dataclass(frozen=True)
class Column:
    """How a column shows, where its entry in the glossary is not all.

    Attributes:
        label: Its heading, for a column that only a page has.
        definition: What such a column means.
        shown: The column whose text stands for its values.
        wide: Leave it out on a phone.
        bar: Draw its values, Democrats' chances, as a bar.
    """

    label: str | None = None
    definition: str | None = None
    shown: str | None = None
    wide: bool = False
    bar: bool = False


@dataclass(frozen=True)
class Listing:
    """A whole table that can be sorted, and searched when it is long.

    A race's name in the column ``district`` opens its panel, if the page has one. A search also
    sees the columns ``district``, ``state``, ``rating`` and ``ballot`` where they are not on show.

    Attributes:
        columns: The columns to show; by default all that hold anything.
        order: What the first order of the rows is, to name the way back to it.
        folded: Whether it starts closed, under its ``heading``.
    """

    frame: pl.DataFrame
    heading: str = ""
    columns: Mapping[str, Column] | None = None
    glossary: Glossary = field(default_factory=Glossary)
    order: str = "Original order"
    folded: bool = False


@dataclass(frozen=True)
class Choice:
    """What one setting of a chooser's controls shows, and its ``download`` as ``file``."""

    sentence: str
    warnings: Sequence[str]
    listing: Listing
    file: str
    download: pl.DataFrame


@dataclass(frozen=True)
class Chooser:
    """Controls that pick among things worked out in advance.

    A choice's key is the chosen label of each control, joined by ``|``.

    Attributes:
        controls: Each control's labels, by its name.
        initial: The first choice's key.
    """

    controls: Mapping[str, Sequence[str]]
    initial: str
    choices: Mapping[str, Choice]
    figures: Sequence[Figure]


@dataclass(frozen=True)
class Downloads:
    """Tables to save as CSV, by a word or two. A file's name is the page's and then those."""

    tables: Mapping[str, pl.DataFrame]


@dataclass(frozen=True)
class Pair:
    """Figures side by side where there is room."""

    figures: Sequence[Figure]


@dataclass(frozen=True)
class Scenarios:
    """Controls by which a reader calls races or sets the national vote. A page has at most one.

    Attributes:
        chambers: Each one's name, and whether a party can control it.
        sweep: What winning all of them is called; empty if there is only one to win.
        vote: What the national vote is called; empty if it cannot be set.
        margins: The least and the most that it can be set to, as a Democratic lead in points.
        model: What ``updating.js`` works on.
    """

    chambers: Sequence[tuple[str, bool]]
    sweep: str
    vote: str
    margins: tuple[int, int]
    model: Mapping[str, Any]


Block = Text | Figure | Listing | Chooser | Downloads | Pair | Scenarios


@dataclass(frozen=True)
class Section:
    """A part of the page. Its ``name`` is in the menu, and in lower case is its address."""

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
class Standing:
    """The two parties in one chamber, which needs a ``name`` only beside another."""

    name: str
    democrats: Side
    republicans: Side


@dataclass(frozen=True)
class Sheet:
    """A small table of text in a panel, with a ``note`` beneath it or in its place."""

    heading: str
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    note: str = ""


@dataclass(frozen=True)
class Panel:
    """What opens for one race."""

    title: str
    summary: str
    sheets: Sequence[Sheet]


@dataclass(frozen=True, kw_only=True)
class Page:
    """A whole page.

    Attributes:
        lead: The finding, which stands under the title.
        alerts: The key notes. They follow the ``standings``, or else the first section.
        notes: The other notes, which are folded away beneath those.
        panels: By the race's name, which is also the panel's address.
        panel_figure: A chart with a variant for each race that has one.
        states: Each state's name by its code, so that a search can take either.
        nicknames: Every form of each given name, so that a search can take any.
    """

    title: str
    kicker: str = ""
    lead: Sequence[str] = ()
    alerts: Sequence[str] = ()
    notes: Sequence[str] = ()
    standings: Sequence[Standing] = ()
    sections: Sequence[Section] = ()
    panels: Mapping[str, Panel] = field(default_factory=dict)
    panel_figure: Figure | None = None
    states: Mapping[str, str] = field(default_factory=dict)
    nicknames: Mapping[str, Sequence[str]] = field(default_factory=dict)
    footer: str = ""
