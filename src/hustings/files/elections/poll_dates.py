"""A poll's field period, typed in one cell: ``October 17–21, 2026`` or ``9/29 - 10/3/26``."""

import re
from dataclasses import replace

import polars as pl

from hustings.files.reading import values
from hustings.files.reading.table import Table

_FIRST_YEAR, _LAST_YEAR = 1930, 2198  # from the first polls to the end of the calendar
_TO = re.compile(r"\s*(?:[-‐‑–—−]+|\bto\b|\bthrough\b)\s*", re.IGNORECASE)
_NO_YEAR = re.compile(r"\d{1,2}[/.]\d{1,2}")
_MONTH, _DAY, _YEAR = r"[A-Za-z]{3,}", r"(?<!\d)\d{1,2}(?!\d)", r"\d{4}"
_TIME = r"(?i)[ T]+\d{1,2}:\d\d.*$"
_SPARE = "(other end)"
_REMEDY = "is not a date. Write it with its year, like 2024-11-05 or October 17–21, 2024."


def days(table: Table, column: str, month_first: bool | None) -> pl.Series:
    """A column of single days."""
    found = values.dates(table, column, month_first=month_first)
    unlikely = ~found.dt.year().is_between(_FIRST_YEAR, _LAST_YEAR)
    table.reject_where(unlikely, column, "is not a poll's date. Check the year.")
    return found


def field_periods(table: Table, column: str, month_first: bool | None) -> pl.DataFrame:
    """``start, end`` from a column of periods or of last days. A day alone is both."""
    typed = values.names(table, column).str.replace(_TIME, "")
    periods = {text: _ends(text) for text in typed.drop_nulls().unique()}
    table.reject_where(typed.is_in([x for x in periods if periods[x] is None]), column, _REMEDY)
    # The other columns stay, since their dates may show whether the month comes first.
    firsts, lasts = ({x: ends[n] for x, ends in periods.items() if ends} for n in (0, 1))
    frame = table.frame.with_columns(typed.replace(lasts), typed.replace(firsts).alias(_SPARE))
    end = days(replace(table, frame=frame), column, month_first)
    frame = frame.with_columns(pl.col(_SPARE).alias(column), pl.col(column).alias(_SPARE))
    start = days(replace(table, frame=frame), column, month_first)
    over_new_year = (start > end) & (start.dt.month() > end.dt.month() + 6)
    start = start.dt.offset_by("-1y").zip_with(over_new_year.fill_null(False), start)
    table.reject_where(start > end, column, "starts after it ends. Correct one of the days.")
    return pl.DataFrame({"start": start, "end": end})


def _ends(text: str) -> tuple[str, str] | None:
    """A period's first and last days, each written in full; ``None`` if they are not clear."""
    if _is_day(text):
        return text, text
    for dash in _TO.finditer(text):
        first, last = text[: dash.start()], text[dash.end() :]
        if not (_is_day(first or last) and _is_day(last)):
            first, last = _completed(first, last)
        if _is_day(first or last) and _is_day(last):
            return first or last, last  # "through October 21" gives only its end
    return None


def _completed(first: str, last: str) -> tuple[str, str]:
    """Give each end of a period the month or the year that only the other one states."""
    if _NO_YEAR.fullmatch(first):
        return first + first.strip("0123456789") + re.split(r"\D", last)[-1], last
    return _written_out(first, last), _written_out(last, first)


def _written_out(day: str, other: str) -> str:
    parts = [re.findall(_DAY, day)]
    parts += [re.findall(part, day) or re.findall(part, other) for part in (_MONTH, _YEAR)]
    return " ".join(word for part in parts for word in part)


def _is_day(text: str) -> bool:
    return any(values.parse_date(text, month_first) for month_first in (True, False))
