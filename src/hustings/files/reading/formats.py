"""Each file format as a grid of cells under its header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from hustings.errors import HustingsError, InputError, some
from hustings.files.reading.own import column_key
from hustings.files.reading.unpack import content_ending, decoded, unpacked

ROW_LABELS = "(unnamed 1)"
"""The name given to a first column with a blank header, as R and pandas write row labels."""

CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]"
"""Control characters but tab and newline, such as a word processor's soft break."""

_SEPARATORS = ",\t;|"
_TOP_ROWS = 60  # the header is looked for among these


@dataclass(frozen=True)
class Grid:
    """Cells, the file's number for the first row, and what else the format tells."""

    frame: pl.DataFrame
    first_row: int = 1
    separator: str | None = None
    labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict)


def read_grid(path: Path, expect: Set[str]) -> Grid:
    """Read a file in the format that its name ends with; text, if that says nothing."""
    ending = content_ending(path)
    try:
        if path.suffix.lower() == ".parquet" and path.is_file():
            return Grid(pl.read_parquet(path, glob=False))
        content = unpacked(path)
        match ending:
            case ".parquet":
                return Grid(pl.read_parquet(content))
            case ".json":
                return Grid(pl.read_json(content, infer_schema_length=None))
            case ".xlsx" | ".xls" | ".xlsm" | ".xlsb" | ".ods":
                return _spreadsheet(content, path, expect)
            case ".dta" | ".sav" | ".zsav":
                return _stata_or_spss(content, ending)
            case ".rda" | ".rdata" | ".rds":
                return _r_data(content, path, ending)
            case _:
                return delimited(decoded(content), str(path), expect)
    except (HustingsError, MemoryError):
        raise
    except Exception as error:  # each format's library has its own errors for a damaged file
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(
            f"Cannot read {path} as a {ending or 'text'} file: {cause}. Check that the name's "
            "ending fits its content, or save it again as CSV."
        ) from error


def delimited(text: str, origin: str, expect: Set[str]) -> Grid:
    """Split text on whichever of comma, tab, semicolon and pipe makes it a table."""
    if "\0" in text[:4096]:
        raise InputError(f"{origin} is not a text table. Give it its true ending, or save as CSV.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    separator, header, header_row, lines = find_header(text, expect)
    if not header:
        return Grid(pl.DataFrame())
    body = "".join(text.split("\n", lines)[lines:])
    return under_header(body, separator, header, origin, header_row)


def under_header(
    body: str, separator: str, header: Sequence[str], origin: str, header_row: int
) -> Grid:
    """Split the lines that follow row ``header_row`` into the header's columns."""
    width = len(header) + 1  # a spare column catches rows with too many cells
    schema = {str(i): pl.String for i in range(width)}
    frame = None
    stray_quote = rf'[^"\n{separator}]"[^"\n{separator}]'
    if '"' not in body or not pl.Series([body]).str.contains(stray_quote).item():
        frame = _split_quickly(body, separator, schema)
    if frame is None:
        frame = _split_leniently(body, separator, schema, origin, header_row)
    spare = frame[str(width - 1)].str.strip_chars().str.len_bytes().gt(0).arg_true()
    if len(spare):
        raise InputError(
            f"{origin}, row {header_row + 1 + spare[0]}: {frame[spare[0], -1]!r} has no column; "
            f"the header has {len(header)}. Put quotes around values that contain {separator!r}."
        )
    frame = frame.drop(str(width - 1))
    frame.columns = _column_names(header, origin)
    return Grid(frame, header_row + 1, separator)


def find_header(text: str, expect: Set[str]) -> tuple[str, list[str], int, int]:
    """The separator, the header's cells, its row number and the lines up to and including it."""
    top = text[: 4 * 1024**2].split("\n", _TOP_ROWS)[:_TOP_ROWS]
    best: tuple[tuple[bool, int, int], tuple[str, list[str], int, int]] | None = None
    for separator in _SEPARATORS:
        reader = csv.reader(
            (line + "\n" for line in top), delimiter=separator, skipinitialspace=True
        )
        try:
            records = [(row, reader.line_num) for row in islice(reader, _TOP_ROWS)]
        except csv.Error:  # under the wrong separator, a wide row is one enormous cell
            continue
        rows = [row for row, _ in records]
        at = _header_index(rows, expect)
        width = len(rows[at])
        named = width > 1 and any(column_key(cell) in expect for cell in rows[at])
        rank = (named, sum(len(row) == width > 1 for row in rows), width)
        if best is None or rank > best[0]:
            best = rank, (separator, rows[at], at + 1, records[at][1])
    return best[1] if best else (",", [], 0, 0)


def from_pandas(frame: Any) -> pl.DataFrame:
    """A pandas frame in Polars, without needing PyArrow. An index of labels becomes a column."""
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        unnamed = [None] * frame.index.nlevels == list(frame.index.names)
        repeated = any(name in frame.columns for name in frame.index.names)
        names = [ROW_LABELS] if unnamed and frame.index.nlevels == 1 else None
        frame = frame.reset_index(drop=repeated, names=names)
    names = _column_names([str(name) for name in frame.columns], "The frame")
    columns = []
    for name, (_, column) in zip(names, frame.items(), strict=True):
        values = column.to_numpy()
        if values.dtype.kind in "iufbM":
            columns.append(pl.Series(name, values))
        else:
            cells = zip(values, column.isna().to_numpy(), strict=True)
            columns.append(
                pl.Series(name, [None if gap else str(v) for v, gap in cells], pl.String)
            )
    return pl.DataFrame(columns)


def _split_quickly(body: str, separator: str, schema: Mapping[str, Any]) -> pl.DataFrame | None:
    """Split well-formed CSV; ``None`` if it is not."""
    content = (separator * (len(schema) - 1) + "\n" + body).encode()
    try:
        return pl.read_csv(content, has_header=False, separator=separator, schema=schema)[1:]
    except pl.exceptions.PolarsError:
        return None


def _split_leniently(
    body: str, separator: str, schema: Mapping[str, Any], origin: str, header_row: int
) -> pl.DataFrame:
    """Split typed text, where a quote inside a cell is a character and rows can be ragged."""
    width = len(schema)
    rows: list[list[str]] = []
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            cells = row[: width - 1]
            rows.append([*cells, *[""] * (width - 1 - len(cells)), "".join(row[width - 1 :])])
    except csv.Error as error:
        raise InputError(
            f"{origin}, row {header_row + 1 + len(rows)}: a quotation mark opens a value and does "
            f"not close it ({error}). Close it, or double quotes that belong to the value."
        ) from error
    return pl.DataFrame(rows, schema=schema, orient="row")


def _header_index(rows: Sequence[Sequence[str | None]], expect: Set[str]) -> int:
    """The first row that is as full as a header and names an expected column, if any does."""
    filled = [sum(bool(cell and cell.strip()) for cell in row) for row in rows]
    fullest = max(filled, default=0)
    full = [i for i, count in enumerate(filled) if count == fullest or count > max(1, fullest / 2)]
    named = [i for i in full if any(column_key(cell or "") in expect for cell in rows[i])]
    return (named or full or [0])[0]


def _column_names(header: Sequence[str | None], origin: str) -> list[str]:
    names = [
        " ".join(re.sub(CONTROL, " ", cell or "").split()) or f"(unnamed {i})"
        for i, cell in enumerate(header, 1)
    ]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise InputError(f"{origin} has two columns named {some(repeated)}. Rename or remove one.")
    return names


def _spreadsheet(content: bytes, path: Path, expect: Set[str]) -> Grid:
    import fastexcel

    book = fastexcel.read_excel(content)
    grids = {}
    for name in book.sheet_names:
        cells = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
        if not cells.is_empty():
            at = _header_index(cells.head(_TOP_ROWS).rows(), expect)
            grids[name] = cells, at
    named = {
        name: (cells, at)
        for name, (cells, at) in grids.items()
        if any(column_key(cell or "") in expect for cell in cells.row(at))
    }
    grids = named or grids
    if len(grids) > 1:
        raise InputError(
            f"{path} has data on the sheets {some(grids)}. Save the one to read alone."
        )
    if not grids:
        return Grid(pl.DataFrame())
    [(cells, at)] = grids.values()
    frame = cells.slice(at + 1)
    frame.columns = _column_names(cells.row(at), str(path))
    return Grid(frame, at + 2)


def _stata_or_spss(content: bytes, ending: str) -> Grid:
    import pyreadstat

    read = pyreadstat.read_dta if ending == ".dta" else pyreadstat.read_sav
    frame, meta = read(io.BytesIO(content), output_format="polars")
    return Grid(frame, labels=meta.variable_value_labels)


def _r_data(content: bytes, path: Path, ending: str) -> Grid:
    from hustings.files.reading.r_files import r_objects

    loaded = r_objects(content, ending)
    objects = {path.stem: loaded} if ending == ".rds" else loaded
    tables = {name: item for name, item in objects.items() if getattr(item, "ndim", 0) == 2}
    if len(tables) != 1:
        raise InputError(
            f"{path} should hold one data frame or matrix, but holds {some(objects) or 'nothing'}. "
            "Save the table alone with saveRDS()."
        )
    [table] = tables.values()
    if not hasattr(table, "columns"):
        import xarray

        table = xarray.DataArray(table).to_pandas().rename_axis(index=None, columns=None)
    return Grid(from_pandas(table))
