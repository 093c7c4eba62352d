"""Typed columns out of a user's table, however their values were spelled.

Each function gives a Series in which a blank or ``NA`` is null. With ``required`` a null is an
error. A value that cannot be read, or could mean two things, is an error that names its cell.
"""

import datetime as dt
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import polars as pl

from hustings.core.districts import parse_district
from hustings.core.parties import party_code
from hustings.core.spelling import one_seat_spelling
from hustings.files.reading.table import Table

BLANKS = ("na", "n/a", "#n/a", "nan", "null", "none", "<na>", ".", "-", "–", "—")
NEEDS_A_VALUE = "needs a value. Fill it in or remove the row."

_COMMA_DECIMAL = r",\d{1,2}(e.*)?$|,\d{4,}|^[-+]?0?,\d|\d{4},\d+$|\.\d{3},\d|\.\d{3}\.\d{3}"
_POINT_DECIMAL = r"\.\d{1,2}(e.*)?$|\.\d{4,}|^[-+]?0?\.\d|\d{4}\.\d+$|,\d{3}\.\d|,\d{3},\d{3}"
_MULTIPLES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "billion": 1e9}
_NUMERIC_DATE = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d{2})")
_NUMERIC_DATE_START = r"\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d{2})\b"
_ROUNDED = (
    "is an id that a spreadsheet has rounded, so different ids may look the same. Export the "
    "file again with this column formatted as text."
)
_DATE_FORMATS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%b %d %y")


def text(table: Table, column: str, *, required: bool = False) -> pl.Series:
    """Text as typed, or a Stata or SPSS value's label."""
    table.use(column)
    return _checked(table, column, as_text(table, column), required)


def as_text(table: Table, column: str) -> pl.Series:
    """As :func:`text`, for a look at a column that does not count as reading it."""
    values = table.frame[column]
    if column not in table.labels or not values.dtype.is_numeric():
        return _plain(values)
    labels = {float(value): label for value, label in table.labels[column].items()}
    return values.cast(pl.Float64).replace_strict(
        labels, default=_plain(values), return_dtype=pl.String
    )


def names(table: Table, column: str) -> pl.Series:
    """Names as typed, where ``NA`` is as an empty cell."""
    return without_blanks(text(table, column))


def words(table: Table, column: str) -> pl.Series:
    """A category in lower case with single spaces, where ``NA`` is as an empty cell."""
    return names(table, column).str.to_lowercase().str.replace_all(r"[\s_]+", " ")


def ids(table: Table, column: str, *, required: bool = True) -> pl.Series:
    """Identifiers as text, so that ``14679``, ``14679.0`` and ``"14679"`` match.

    An id that a spreadsheet has rounded, such as ``5.00032E+11``, is refused.
    """
    cells = _cells(table, column)
    values = _plain(cells)
    if cells.dtype.is_float():
        table.reject_where(cells.abs() > 2.0**53, column, _ROUNDED)
    if cells.dtype == pl.String:
        if values.str.contains("+", literal=True).any():
            values = _without_exponents(table, column, values)
        if values.str.len_bytes().sum() != values.str.len_chars().sum():
            values = values.str.normalize("NFKC")
        values = values.str.replace(r"^(\d+)[.,]0+$", "$1")
    return _checked(table, column, values, required)


def parties(table: Table, column: str, *, required: bool = False) -> pl.Series:
    """``D``, ``R`` and ``I`` for their usual spellings; other parties as typed."""
    values = _each(table, column, without_blanks(text(table, column)), party_code, pl.String, "")
    return _checked(table, column, values, required)


def districts(table: Table, column: str, *, house_only: bool = True) -> pl.Series:
    """Districts as ``PA-07``. Without ``house_only``, any other seat keeps its typed name."""
    names = seat_names(table, column)
    if not house_only:
        return one_seat_spelling(names)
    remedy = "is not a House district. Write it like PA-07, or AK-01 for an at-large seat."
    return _each(table, column, names, parse_district, pl.String, remedy)


def optional_districts(table: Table, column: str) -> pl.Series:
    """Districts in a column that may have blanks."""
    given = ~text(table, column).str.to_lowercase().is_in(BLANKS).fill_null(True)
    seats = districts(table.filter(given), column, house_only=False)
    return pl.repeat(None, len(given), dtype=pl.String, eager=True).scatter(given.arg_true(), seats)


def seat_names(table: Table, column: str) -> pl.Series:
    """Seats as typed. A bare number or ``AL`` is joined to its row's ``state``, if there is one."""
    typed = text(table, column, required=True).str.replace(r"^(\d+)[.,]0+$", "$1")
    bare = typed.str.contains(r"(?i)^((cd|district)\W*)?(\d{1,2}(st|nd|rd|th)?|al|at.?large)$")
    state = table.find("state", "state_po") if bare.any() else None
    if state is None or state == column:
        return typed
    states = text(table, state)
    alabama = states.str.contains(r"(?i)^al(abama)?$") & (typed.str.to_lowercase() == "al")
    bare &= ~alabama.fill_null(False)  # the state itself, which has no at-large seat
    joined = states + " " + typed
    return joined.zip_with(bare & joined.is_not_null(), typed).alias(column)


def flags(table: Table, column: str, *, required: bool = False) -> pl.Series:
    """True or false, from yes/no, true/false or 1/0."""
    words = dict.fromkeys(("1", "true", "t", "yes", "y"), True)
    words |= dict.fromkeys(("0", "false", "f", "no", "n"), False)
    typed = without_blanks(ids(table, column, required=False)).str.to_lowercase()
    values = _each(table, column, typed, words.get, pl.Boolean, "must be yes or no.")
    return _checked(table, column, values, required)


def numbers(table: Table, column: str, *, required: bool = False) -> pl.Series:
    """Finite numbers, with a decimal point or a decimal comma."""
    return _numbers(table, column, _cells(table, column), required, large=False)


def integers(table: Table, column: str, *, required: bool = False) -> pl.Series:
    """Whole numbers."""
    values = _numbers(table, column, _cells(table, column), required, large=True)
    bad = (values != values.round()) | (values.abs() > 2.0**53)
    table.reject_where(bad, column, "must be a whole number.")
    return values.cast(pl.Int64)


def money(table: Table, column: str, *, required: bool = False) -> pl.Series:
    """Dollars, from ``1200000``, ``$1,200,000``, ``$1.2m`` or ``(250)`` for a negative."""
    values = _cells(table, column)
    _reject_split_amounts(table, column)
    if values.dtype != pl.String or _is_plain(values):
        return _numbers(table, column, values, required, large=True)
    values = without_blanks(values).str.to_lowercase().str.replace_all(r"us\$|usd|\$", "")
    values = values.str.strip_chars().str.replace(r"^\((.*)\)$", "-$1")
    suffix = rf"([\d\s])({'|'.join(_MULTIPLES)})$"
    multiple = values.str.extract(suffix, 2).replace_strict(_MULTIPLES, default=1.0)
    # Read apart: the point in $1.250m marks decimals, and says nothing about that in 250.000.
    digits, scaled = values.str.replace(suffix, "$1").str.strip_chars(), multiple > 1
    short, full = pl.select(
        short=pl.when(scaled).then(digits.str.replace(r"^([-+]?\d+\.\d{3})$", "${1}0")),
        full=pl.when(~scaled).then(digits),
    )
    amounts = _numbers(table, column, full, False, large=True)
    amounts = amounts.fill_null(_numbers(table, column, short, False, large=True)).alias(column)
    _checked(table, column, amounts, required)
    table.reject_where((amounts * multiple).is_infinite(), column, "is too large an amount.")
    return amounts * multiple


def shares(table: Table, column: str, *, required: bool = False) -> pl.Series:
    """Shares from 0 to 1, typed as ``0.52``, ``0,52``, ``52`` or ``52%``."""
    values = _cells(table, column)
    marked = pl.repeat(False, len(values), eager=True)
    if values.dtype == pl.String:
        marked = values.str.ends_with("%").fill_null(False)
        values = values.str.strip_suffix("%")
    values = _numbers(table, column, values, required, large=False)
    table.reject_where(~values.is_between(0, 100), column, "is not a share from 0 to 1 or 100%.")
    percent = ~marked & (values > 1)
    if not percent.any():
        return (values / 100).zip_with(marked, values)
    first = percent.arg_true()[0]
    table.reject_where(
        ~marked & values.is_between(0, 1, closed="right"),
        column,
        f"could be a fraction or a percentage, since row {table.rows[first]} has "
        f"{values[first]:g}. Use one form in the column, or add % signs.",
    )
    return values / 100


def dates(
    table: Table, column: str, *, required: bool = False, month_first: bool | None = None
) -> pl.Series:
    """Dates. The table must show whether 01/02/2024 is month first, or ``month_first`` says."""
    values = _cells(table, column)
    if values.dtype.is_temporal():
        return _checked(table, column, values.cast(pl.Date), required)
    values = without_blanks(_plain(values)).str.replace(r"(?i)[ T]+\d{1,2}:\d\d.*$", "")
    if month_first is None:
        month_first = _month_first(table, column, values)
    remedy = "is not a date. Write it like 2024-11-05."
    parsed = _each(table, column, values, lambda day: parse_date(day, month_first), pl.Date, remedy)
    return _checked(table, column, parsed, required)


def parse_date(typed: str, month_first: bool | None = None) -> dt.date | None:
    """One date, or ``None``. All-number forms with the year last need ``month_first``."""
    if re.fullmatch(r"[2-6][0-9]{4}(\.[0-9]+)?", typed):  # a spreadsheet's count of days
        return dt.date(1899, 12, 30) + dt.timedelta(days=int(float(typed)))
    if re.fullmatch(r"\d{4}-\d\d-\d\d", typed):  # by far the commonest, and quick to read
        with suppress(ValueError):
            return dt.date.fromisoformat(typed)
    patterns: tuple[str, ...] = _DATE_FORMATS
    if match := _NUMERIC_DATE.fullmatch(typed):
        year = "%Y" if len(match[4]) == 4 else "%y"
        patterns = {True: (f"%m %d {year}",), False: (f"%d %m {year}",), None: ()}[month_first]
    elif re.fullmatch(r"\d{8}", typed):
        patterns = ("%Y%m%d",)
    bare = re.sub(
        r"(?i)^(mon|tue|wed|thu|fri|sat|sun)\w*|(?<=\d)(st|nd|rd|th)|(?<=sep)t\b", "", typed
    )
    for pattern in patterns:
        try:
            return dt.datetime.strptime(re.sub(r"[-/.,\s]+", " ", bare).strip(), pattern).date()
        except ValueError:
            continue
    return None


def _cells(table: Table, column: str) -> pl.Series:
    table.use(column)
    return table.frame[column]


def _without_exponents(table: Table, column: str, typed: pl.Series) -> pl.Series:
    """R writes the id 100000 as 1e+05, exactly. A spreadsheet rounds ids of twelve digits."""
    scientific = typed.str.contains(r"^\d([.,]\d+)?[eE]\+\d+$")
    exact = typed.str.contains(r"^\d(\.\d+)?[eE]\+(0?\d|10)$")
    table.reject_where(scientific & ~exact, column, _ROUNDED)
    whole = pl.when(exact).then(typed).cast(pl.Float64).round().cast(pl.Int64).cast(pl.String)
    return pl.select(pl.coalesce(whole, typed).alias(column)).to_series()


def _reject_split_amounts(table: Table, column: str) -> None:
    """Refuse ``250,000`` typed without quotes, where an empty last column took up the shift."""
    later = table.frame[:, table.frame.get_column_index(column) :]
    if table.separator != "," or later.width < 2 or set(later.dtypes) != {pl.String}:
        return
    head, tail, last = later[:, 0], later[:, 1], later[:, -1]
    three_digits = tail.str.contains(r"^\d{3}(\.\d\d)?$").fill_null(False)
    if not three_digits.any():
        return
    split = three_digits & head.str.contains(r"^[-$]{0,2}[1-9]\d{0,2}$").fill_null(False)
    # Two small numbers side by side prove nothing, unless a number also lands among the notes.
    numeric = last.str.contains(r"^[-$]{0,2}[\d.]+[kKmM]?$").fill_null(False)
    spilt = numeric & (not split.all() and not numeric.filter(~split).any())
    padded = tail.str.starts_with("0") & (not (three_digits & ~split).any())
    table.reject_where(
        split & (tail.str.starts_with("000") | spilt | (padded & (not three_digits.all()))),
        column,
        "and the next cell look like one amount, split at its comma. Put quotes around amounts, "
        "or leave out their commas.",
    )


def _month_first(table: Table, column: str, values: pl.Series) -> bool:
    """The order that this column shows, or else the one that the table's other dates show."""
    matches = _numeric_dates(values)
    if orders := _orders(matches):
        return True in orders
    unclear = [match[0] for match in matches if int(match[1]) != int(match[3])]
    if not unclear:
        return True
    others = (cells for cells in table.frame if cells.dtype == pl.String)
    starts = pl.concat([cells.str.extract(f"^({_NUMERIC_DATE_START})") for cells in others])
    orders = _orders(_numeric_dates(starts))
    if len(orders) != 1:
        problem = "could be month first or day first. Write dates like 2024-11-05."
        table.reject_where(values.is_in(unclear), column, problem)
    return True in orders


def _numeric_dates(values: pl.Series) -> list[re.Match[str]]:
    return [m for day in values.drop_nulls().unique() if (m := _NUMERIC_DATE.fullmatch(day))]


def _orders(dates: list[re.Match[str]]) -> set[bool]:
    """True if some date must be month first, and False if some must be day first."""
    return {int(date[3]) > 12 for date in dates if max(int(date[1]), int(date[3])) > 12}


def _numbers(
    table: Table, column: str, values: pl.Series, required: bool, large: bool
) -> pl.Series:
    """``large`` marks counts and money, where 1.250 may well be over a thousand."""
    if values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Null) or _is_plain(values):
        parsed = values.cast(pl.Float64).fill_nan(None)
    else:
        typed = without_blanks(_plain(values)).str.to_lowercase().str.replace("−", "-")
        typed = typed.str.replace_all(r"^\s+|\s+$|^([-+])\s+|[\s'’](\d{3})", "$1$2")
        parsed = _with_decimal_point(table, column, typed, large).cast(pl.Float64, strict=False)
        table.reject_where(
            parsed.fill_nan(None).is_null() & typed.is_not_null(),
            column,
            "is not a number. Correct it, or leave the cell empty if it is not known.",
        )
    table.reject_where(parsed.is_infinite(), column, "must be a finite number.")
    return _checked(table, column, parsed, required)


def _is_plain(values: pl.Series) -> bool:
    """Whether text is all numbers that nobody could read in two ways."""
    if values.dtype != pl.String:
        return False
    if values.cast(pl.Float64, strict=False).null_count() > values.null_count():
        return False
    return not values.str.contains(r"^[-+]?[1-9]\d{0,2}\.\d{3}$").any()


def _with_decimal_point(table: Table, column: str, typed: pl.Series, large: bool) -> pl.Series:
    comma, point = typed.str.contains(_COMMA_DECIMAL), typed.str.contains(_POINT_DECIMAL)
    if comma.any() and point.any():
        other = f"row {table.rows[point.arg_true()[0]]} has a decimal point"
        table.reject_where(comma, column, f"has a decimal comma, but {other}. Use one of them.")
    if not comma.any() and not point.any():
        if large:
            unclear = typed.str.contains(r"\d[.,]\d" if table.separator == ";" else r"\d\.\d")
        else:
            unclear = typed.str.contains(r"\d,\d")
        remedy = "could have decimals or thousands. Write it like 1234 or 1.2340."
        table.reject_where(unclear, column, remedy)
    group, decimal = (".", ",") if comma.any() else (",", ".")
    grouped = typed.str.contains(rf"^[-+]?\d{{1,3}}(\{group}\d{{3}})+(\{decimal}\d*)?$")
    bare = typed.str.replace_all(group, "", literal=True).zip_with(grouped, typed)
    stray = bare.str.contains(group, literal=True)
    table.reject_where(stray, column, "is not a number. Check its separators.")
    return bare.str.replace(decimal, ".", literal=True)


def _plain(values: pl.Series) -> pl.Series:
    """Any column as text; a whole float loses its ``.0``."""
    if values.dtype.is_nested() or values.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series(values.name, [None if v is None else str(v) for v in values], pl.String)
    typed = values.cast(pl.String)
    return typed.str.strip_suffix(".0") if values.dtype.is_float() else typed


def without_blanks(values: pl.Series) -> pl.Series:
    """Text in which ``NA`` and its like are null."""
    blank = values.str.to_lowercase().is_in(BLANKS)
    return pl.select(pl.when(~blank).then(values).alias(values.name)).to_series()


def _each(
    table: Table,
    column: str,
    values: pl.Series,
    parse: Callable[[str], Any],
    dtype: Any,
    problem: str,
) -> pl.Series:
    """Parse each distinct value once; ``None`` from ``parse`` rejects the cell."""
    distinct = values.drop_nulls().unique()
    readings = pl.Series([parse(value) for value in distinct], dtype=dtype)
    parsed = values.replace_strict(distinct, readings, default=None, return_dtype=dtype)
    table.reject_where(parsed.is_null() & values.is_not_null(), column, problem)
    return parsed


def _checked(table: Table, column: str, values: pl.Series, required: bool) -> pl.Series:
    if required:
        table.reject_where(values.is_null(), column, NEEDS_A_VALUE)
    return values
