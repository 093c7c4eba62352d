"""Rows and columns that sum up others. They are not data, and they check the data."""

from collections.abc import Sequence

import polars as pl

from hustings.files.reading import values
from hustings.files.reading.table import Table

_ANY_SUM = r"(grand |sub-? ?)?totals?|sums?"
_AVERAGE = r"averages?|avg|means?|medians?|overall"
# The word alone, or with a few others: "Total (all races)", "PA total", "National average".
_SUMMARY = (
    rf"(?i)^\W*({_ANY_SUM}|{_AVERAGE}|all \w+s|(totals?|average)\b.*|.*\b(totals?|average))\W*$"
)
# Among names of people and donors, only what nobody is called: "Total Wine" and "Sum" are names.
_SUMMARY_ALONE = r"(?i)^\W*((grand |sub-? ?)?totals?( votes| amount)?|averages?|avg)\W*$"
_WHOLE_SUM = r"(?i)^\W*((grand )?totals?|sums?)\W*$"
_ROUNDING = 0.005  # of the total: amounts typed as $1.2m are that rough


def without_total_rows(
    table: Table, *labels: str, sums: Sequence[str] = (), names: bool = False
) -> Table:
    """Set aside rows such as "Total" and "Average".

    Args:
        labels: The columns that say what a row is of.
        sums: Columns of counts or money, which must add up to a row that says just "Total".
        names: Whether the labels are free text, such as donors, so that only the word alone counts.
    """
    summary = _labelled(table, labels, _SUMMARY_ALONE if names else _SUMMARY)
    if not summary.any():
        return table
    whole = _labelled(table, labels, _WHOLE_SUM)
    if whole.sum() == 1:  # several are each of some group, which the reader alone knows
        for column in sums:
            amounts = values.money(table.filter(whole | ~summary), column)
            is_total = whole.filter(whole | ~summary)
            total, parts = amounts.filter(is_total).item(), float(amounts.filter(~is_total).sum())
            if total is not None and abs(total - parts) > _ROUNDING * abs(total):
                problem = f"is not the sum of the other rows, {parts:,.0f}. Look for a missing or "
                table.reject_where(whole, column, problem + "repeated row, or remove the total.")
    return table.set_aside(summary, "it is a total or an average")


def without_total_columns(columns: Sequence[str]) -> list[str]:
    """The columns of a wide table, less any such as "Total". Left unread, those are listed."""
    headers = pl.Series(columns, dtype=pl.String).str.replace_all("_", " ")
    summary = headers.str.contains(_SUMMARY_ALONE) | headers.str.contains(
        rf"(?i)^(row )?({_ANY_SUM}|{_AVERAGE})$"
    )
    return [name for name, is_summary in zip(columns, summary, strict=True) if not is_summary]


def _labelled(table: Table, labels: Sequence[str], pattern: str) -> pl.Series:
    found = pl.repeat(False, table.frame.height, eager=True)
    for column in labels:
        if table.frame[column].dtype == pl.String:
            found |= table.frame[column].str.contains(pattern).fill_null(False)
    return found
