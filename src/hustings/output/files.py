"""Tables as files, in the format that the name ends with, and as pandas frames."""

import errno
import gzip
import io
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
import polars.selectors as cs

from hustings.errors import InputError, some
from hustings.output.atomic import PathLike, replacing
from hustings.output.latex import Caption, latex_table
from hustings.output.text import markdown_table

if TYPE_CHECKING:
    import pandas as pd

TABLE_ENDINGS = (".csv", ".tsv", ".parquet", ".json", ".xlsx", ".dta", ".rds", ".md", ".tex")
CHART_ENDINGS = (".svg", ".png", ".pdf")
PAGE_ENDING = ".html"
RESULT_ENDINGS = (*TABLE_ENDINGS, *CHART_ENDINGS, PAGE_ENDING)
FORECAST_ENDING = ".forecast"

FORMULA_START = r"[=+\-@\t\r]"
"""Text that starts so is a formula to a spreadsheet, unless an apostrophe comes first."""

_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_575, 16_384

_STATA_NAME_LENGTH = 32
_RESERVED = re.compile(r"[\d_].*|str(\d+|L)|byte|double|float|if|in|int|long|using|with|")
_LARGEST_INTEGER = 2_147_483_620  # both programs keep the 32-bit numbers above for missing values


def ending_of(path: PathLike, allowed: Collection[str]) -> str:
    """The lower-case ending of ``path``, which must be one of ``allowed``."""
    ending = Path(path).suffix.lower()
    if ending not in allowed:
        raise InputError(f"Cannot write {path}: the name must end in {some(allowed, 20)}.")
    return ending


def write_table(frame: pl.DataFrame, path: PathLike, caption: Caption | None = None) -> None:
    """Write CSV, TSV, Parquet, JSON, Excel, Stata, R, Markdown or LaTeX, atomically.

    Only LaTeX shows the ``caption``; without one, the file's name serves.
    """
    ending = ending_of(path, TABLE_ENDINGS)
    with replacing(path) as scratch:
        if ending == ".dta":
            _write_stata(frame, scratch)
        elif ending == ".tex":
            name = Path(path).stem
            caption = caption or Caption(name.replace("_", " ").capitalize())
            scratch.write_text(latex_table(frame, caption, label=name), "utf-8")
        else:
            scratch.write_bytes(_table_bytes(frame, ending, Path(path).name))


def _table_bytes(frame: pl.DataFrame, ending: str, name: str) -> bytes:
    """Made in memory, since each library has its own way to report a disk's faults."""
    buffer = io.BytesIO()
    match ending:
        case ".csv" | ".tsv":
            buffer.write(csv_text(frame, "," if ending == ".csv" else "\t").encode())
        case ".parquet":
            frame.write_parquet(buffer)
        case ".json":
            frame.write_json(buffer)
        case ".xlsx":
            _write_excel(frame, buffer, name)
        case ".rds":
            buffer.write(_rds_bytes(frame))
        case ".md":
            buffer.write(markdown_table(frame).encode())
    return buffer.getvalue()


def csv_text(frame: pl.DataFrame, separator: str = ",") -> str:
    """CSV in which text that a spreadsheet would run gets a leading apostrophe."""

    def guard(text: pl.Expr) -> pl.Expr:
        risky = text.str.contains(f"^'*{FORMULA_START}") & ~text.str.contains(r"^-\d*\.?\d*$")
        return pl.when(risky).then("'" + text).otherwise(text)

    texts = [
        n for n, dtype in frame.schema.items() if dtype in (pl.String, pl.Categorical, pl.Enum)
    ]
    frame = frame.with_columns(guard(pl.col(name).cast(pl.String)).alias(name) for name in texts)
    names = pl.DataFrame({"name": frame.columns}, {"name": pl.String}).select(guard(pl.col("name")))
    frame.columns = names.to_series().to_list()
    return frame.write_csv(separator=separator)


def pandas_frame(frame: pl.DataFrame) -> "pd.DataFrame":
    """A copy in pandas, made without PyArrow, which Polars' own conversion needs."""
    import pandas as pd

    def column(values: pl.Series) -> Any:
        dtype = values.dtype
        if isinstance(dtype, pl.Enum):
            return pd.Categorical(values.to_list(), dtype.categories.to_list(), ordered=True)
        if dtype == pl.Categorical:
            return pd.Categorical(values.to_list())
        if dtype == pl.Boolean and values.has_nulls():
            return pd.array(values.to_list(), dtype="boolean")
        if dtype.is_integer() and values.has_nulls():
            return pd.array(values.to_list(), dtype=str(dtype))  # both call it Int64 or UInt32
        if dtype.is_nested() or dtype == pl.Null:
            return pd.Series(values.to_list(), dtype=object)
        if isinstance(dtype, pl.Datetime) and dtype.time_zone:
            return pd.to_datetime(values.to_numpy(), utc=True).tz_convert(dtype.time_zone)
        return values.to_numpy()

    return pd.DataFrame({values.name: column(values) for values in frame}, copy=True)


def _write_excel(frame: pl.DataFrame, buffer: io.BytesIO, name: str) -> None:
    from xlsxwriter import Workbook

    if frame.height > _EXCEL_ROWS or frame.width > _EXCEL_COLUMNS:
        raise InputError(
            f"{name}: {frame.height:,} rows by {frame.width:,} columns do not fit in an Excel "
            "sheet. Use a name that ends in .csv or .parquet."
        )
    options = {"in_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd"}
    with Workbook(buffer, options) as workbook:
        sheet = workbook.add_worksheet()
        sheet.add_write_handler(str, type(sheet).write_string)  # never a formula or a link
        for number, row in enumerate([frame.columns, *frame.iter_rows()]):
            sheet.write_row(number, 0, row)
        sheet.freeze_panes(1, 0)
        sheet.autofit()


def _write_stata(frame: pl.DataFrame, path: Path) -> None:
    """A ``.dta`` file. A name that Stata forbids is changed, and kept as the variable's label."""
    import pyreadstat

    plain = _plain(frame).with_columns(cs.boolean().cast(pl.Int32), cs.string().fill_null(""))
    plain.columns = _stata_names(frame.columns)
    path.touch()  # so that the system, and not pyreadstat, says why a place cannot be written
    try:
        pyreadstat.write_dta(plain, str(path), column_labels=frame.columns)
    except pyreadstat.ReadstatError as error:
        if "Unable to write" not in str(error):
            raise
    # pyreadstat does not notice a disk that fills during its last block.
    if not path.read_bytes().endswith(b"</stata_dta>"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _rds_bytes(frame: pl.DataFrame) -> bytes:
    """A ``data.frame`` for R's ``readRDS``. Dates are text, as ``2024-11-05``."""
    import pandas as pd
    from rdata.conversion import convert_python_to_r_data
    from rdata.unparser import unparse_data

    def column(values: pl.Series) -> Any:
        if values.dtype.is_float():
            return values.to_numpy()
        kinds = {pl.Boolean: "boolean", pl.Int32: "Int32", pl.String: "string[python]"}
        return pd.array(values.to_list(), dtype=kinds[type(values.dtype)])

    plain = _plain(frame).with_columns(cs.temporal().cast(pl.String))
    table = pd.DataFrame({values.name: column(values) for values in plain})
    table.index = pd.RangeIndex(1, frame.height + 1)
    return gzip.compress(unparse_data(convert_python_to_r_data(table)), mtime=0)


def _plain(frame: pl.DataFrame) -> pl.DataFrame:
    """Only the types that both programs have: 32-bit integers, doubles, truths, times and text."""

    def converted(values: pl.Series) -> pl.Series:
        if values.dtype.is_numeric():
            doubles = values.cast(pl.Float64)
            fits = values.dtype.is_integer() and (doubles.abs() <= _LARGEST_INTEGER).all()
            return values.cast(pl.Int32) if fits else doubles
        if values.dtype == pl.Boolean or values.dtype.is_temporal():
            return values
        if values.dtype == pl.List:
            return values.cast(pl.List(pl.String)).list.join(", ")
        return values.cast(pl.String)

    return pl.DataFrame([converted(values) for values in frame])


def _stata_names(columns: list[str]) -> list[str]:
    names: list[str] = []
    for column in columns:
        stem = re.sub(r"\W", "_", column, flags=re.ASCII)
        if _RESERVED.fullmatch(stem):
            stem = f"v_{stem}"
        name, repeats = stem[:_STATA_NAME_LENGTH], 1
        while name in names:
            repeats += 1
            name = f"{stem[: _STATA_NAME_LENGTH - len(str(repeats)) - 1]}_{repeats}"
        names.append(name)
    return names
