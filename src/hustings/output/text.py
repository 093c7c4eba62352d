"""A table for people to read: plain text, HTML or Markdown."""

import html
import re

import polars as pl


def cells(column: pl.Series) -> list[str]:
    """A column's values as text, with one number format for the whole column."""
    pattern = "{}"
    if column.dtype.is_float():
        sizes = column.filter(column.is_finite()).abs().to_numpy()
        largest = sizes.max(initial=0.0)
        pattern = "{:,.0f}" if largest >= 1000 else "{:.3g}" if 0 < largest < 0.01 else "{:.3f}"
    return ["" if value is None else printable(pattern.format(value)) for value in column]


def printable(text: str) -> str:
    """Replace control characters, which could steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def plain_table(frame: pl.DataFrame) -> str:
    """Aligned columns."""
    columns = []
    for column in frame.iter_columns():
        texts = [printable(column.name), *cells(column)]
        align = str.rjust if column.dtype.is_numeric() else str.ljust
        width = max(map(len, texts))
        columns.append([align(text, width) for text in texts])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def html_table(frame: pl.DataFrame) -> str:
    """An HTML table in which every value is escaped."""
    head = "".join(f"<th>{html.escape(name)}</th>" for name in frame.columns)
    body = "".join(
        "<tr>" + "".join(f"<td>{html.escape(text)}</td>" for text in row) + "</tr>"
        for row in _rows(frame)
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def markdown_table(frame: pl.DataFrame) -> str:
    """A pipe table."""
    head, *body = (
        "| " + " | ".join(re.sub(r"([\\|<>*`\[\]&]|\b_)", r"\\\1", text) for text in row) + " |"
        for row in [frame.columns, *_rows(frame)]
    )
    rule = "|" + "".join("--:|" if dtype.is_numeric() else "---|" for dtype in frame.dtypes)
    return "\n".join([head, rule, *body]) + "\n"


def _rows(frame: pl.DataFrame) -> list[list[str]]:
    return [list(row) for row in zip(*map(cells, frame.iter_columns()), strict=True)]
