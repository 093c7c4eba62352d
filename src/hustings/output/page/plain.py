"""The page that any result has: its chart, and all of its tables."""

from collections.abc import Callable, Mapping
from itertools import takewhile
from typing import Any

import polars as pl

from hustings.output.glossary import MAIN, Glossary
from hustings.output.page.parts import Block, Column, Downloads, Figure, Listing, Section, Text

_NAMED_FIGURES = ("diagnostics", "settings")  # a row for each, under its code name
_POSITIONS = ("score", "benchmark")


def table_sections(
    chart: Any,
    preview: pl.DataFrame,
    tables: Mapping[str, pl.DataFrame],
    glossary: Callable[[str], Glossary],
) -> list[Section]:
    """``tables`` has the main one, under ``MAIN``; ``chart`` may be ``None``.

    The rows of the ``preview`` head the main table. If it sums that table up instead, it stands
    above the chart, and the main table has a section of its own.
    """
    main, words = tables[MAIN], glossary(MAIN)
    results: list[Block] = []
    if any(name in frame.columns for frame in tables.values() for name in _POSITIONS):
        results.append(Text("Lower positions are more liberal, and higher ones more conservative."))
    ordered = _led_by(preview, main)
    if ordered is None:
        results.append(Listing(preview, glossary=words))
    if chart is not None:
        results.append(Figure(chart, heading="", glossary=words))
    leading = [
        name for name in words.leading(main.columns) if main[name].count() or not main.height
    ]
    columns = dict.fromkeys(leading, Column())
    rows = Listing(main if ordered is None else ordered, columns=columns, glossary=words)
    if ordered is not None:
        results.append(rows)
    details = []
    if len(leading) < main.width:
        details.append(Listing(main, "The results, with every column", glossary=words, folded=True))
    for name, frame in tables.items():
        if name in _NAMED_FIGURES:
            frame = frame.with_columns(name=pl.Series([words[key].label for key in frame["name"]]))
        if name != MAIN:
            details.append(
                Listing(frame, glossary(name).heading(), None, glossary(name), folded=True)
            )
    files = {"results" if name == MAIN else name: frame for name, frame in tables.items()}
    sections = [
        Section("Results", "Results", results),
        Section("Table", "Every row", [rows] if ordered is None else []),
        Section("Details", "Details", details),
        Section("Data", "Download the data", [Downloads(files)]),
    ]
    return [section for section in sections if section.blocks]


def _led_by(preview: pl.DataFrame, main: pl.DataFrame) -> pl.DataFrame | None:
    """``main`` with the rows of ``preview`` first; nothing if they are not among its rows.

    Rows are told apart by as many of the preview's first columns as it takes.
    """
    keys = list(
        takewhile(lambda name: main.schema.get(name) == preview[name].dtype, preview.columns)
    )
    for count in range(1, len(keys) + 1):
        key = keys[:count]
        if not main.select(key).is_duplicated().any():
            first = preview.select(key).join(main, on=key, nulls_equal=True, maintain_order="left")
            if first.height == preview.height:
                rest = main.join(preview, key, how="anti", nulls_equal=True, maintain_order="left")
                return pl.concat([first.select(main.columns), rest])
    return main if set(preview.columns) <= set(main.columns) else None
