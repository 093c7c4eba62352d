"""A user's table in pieces of bounded size, for files too large to hold as text."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

import polars as pl

from hustings.errors import InputError
from hustings.files.reading import formats
from hustings.files.reading.own import OwnTable, Source, given
from hustings.files.reading.table import Table, header_keys, read_table
from hustings.files.reading.unpack import content_ending, decoded, opened
from hustings.progress import progress

BATCH_BYTES = 16 * 1024**2
BATCH_CELLS = 6_000_000

_LONGEST_LINE = 16 * 1024**2
_LINES_IN_A_VALUE = 1000  # a quotation mark still open after these was only a character
_TEXT = ("", ".csv", ".tsv", ".txt", ".tab", ".zip")


def read_batches(source: Source, *, expect: Sequence[str], name: str) -> Iterator[Table]:
    """The rows that ``read_table`` would give, with the same numbers, in batches.

    Delimited text and Parquet can be of any size. Other formats are read whole.
    """
    frame = given(source)
    if isinstance(frame, pl.DataFrame) and frame.height * frame.width > BATCH_CELLS:
        return _slices(frame.lazy(), name, source)
    if isinstance(source, str | os.PathLike) and (path := Path(source).expanduser()).is_file():
        if path.suffix.lower() == ".parquet" and path.stat().st_size > BATCH_BYTES // 64:
            return _slices(pl.scan_parquet(path, glob=False), str(source), source)
        if content_ending(path) in _TEXT:
            return _chunks(source, path, expect)
    return iter([read_table(source, expect=expect, name=name)])


def _slices(frame: pl.LazyFrame, name: str, whole: Source) -> Iterator[Table]:
    try:
        height = frame.select(pl.len()).collect().item()
        step = max(1, BATCH_CELLS // len(frame.collect_schema()))
        with progress(f"Reading {name}", height) as advance:
            for start in range(0, height, step):
                yield from _numbered(frame.slice(start, step).collect(), name, whole, start + 1)
                advance(step)
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Cannot read {name}: {cause}. Save it again.") from error


def _chunks(source: Source, path: Path, expect: Sequence[str]) -> Iterator[Table]:
    name = str(source)
    yours = source.renaming.ours if isinstance(source, OwnTable) else ()
    with opened(path) as stream, progress(f"Reading {name}"):
        content = whole_rows(stream, BATCH_BYTES)
        if len(content) < BATCH_BYTES or b"\0" in content or content.count(b"\n") < 2:
            yield read_table(source, expect=expect)
            return
        text = decoded(content).replace("\r\n", "\n")
        separator, header, row, lines = formats.find_header(text, header_keys([*expect, *yours]))
        text = text.split("\n", lines)[-1]
        while text:
            grid = formats.under_header(text, separator, header, name, row)
            yield from _numbered(grid.frame, name, source, grid.first_row, separator)
            row += grid.frame.height
            content = whole_rows(stream, BATCH_BYTES)
            text = decoded(content).replace("\r\n", "\n") if content else ""


def whole_rows(stream: IO[bytes], size: int, *, quoted: bool = True) -> bytes:
    """``size`` bytes, read on to the end of a line that is not inside a quoted value."""
    lines = [stream.read(size), stream.readline(_LONGEST_LINE)]
    quotes = sum(line.count(b'"') for line in lines) if quoted else 0
    while quotes % 2 and len(lines) < _LINES_IN_A_VALUE:
        lines.append(stream.readline(_LONGEST_LINE))
        quotes += lines[-1].count(b'"')
    return b"".join(lines)


def _numbered(
    frame: pl.DataFrame, name: str, whole: Source, first_row: int, separator: str | None = None
) -> Iterator[Table]:
    filled = pl.any_horizontal(pl.all().cast(pl.String).str.strip_chars() != "").any()
    if frame.head(1).select(filled).item() or frame.select(filled).item():
        table = read_table(frame, name=name, part_of=whole)
        yield replace(table, rows=table.rows + first_row - 1, separator=separator)
