"""Users' own tables of money by district."""

from collections.abc import Sequence

import polars as pl

from hustings.core.offices import HOUSE, Office
from hustings.core.tables.transactions import DONOR_TYPES, KINDS
from hustings.errors import InputError, some
from hustings.files.elections.forecast_files import DISTRICT_COLUMNS
from hustings.files.elections.office_rows import one_contest, race_names, refuse_several_years
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.totals import without_total_rows

_SIDES = {"D": "dem_spent", "R": "rep_spent"}
_ROUNDING = 0.05  # amounts typed as $1.2m
# Unread columns that would add to a side's money, or turn it against the side named.
_MORE_MONEY = r"\b(outside|independent exp\w*|ies?|super ?pacs?)\b"
_AGAINST = r"\b(oppose\w*|opp|against)\b"
_EXPECTED = ("district", "side", *_SIDES.values())


def read_spending(source: Source, offices: Sequence[Office] = (HOUSE,)) -> pl.DataFrame:
    """``district, side, donor_type, kind, date, sector, amount``; null where a table is silent.

    The table is long (``district, side, amount`` and any of the rest, as ``hustings spending``
    writes it) or wide (``district, dem_spent, rep_spent``).
    """
    table = _spending_table(source, offices)
    if _is_wide(table):
        wide = _wide(table, offices).rename({column: side for side, column in _SIDES.items()})
        rows = wide.unpivot(index="district", variable_name="side", value_name="amount")
    else:
        rows = _long(table, offices)
    blank = dict.fromkeys(("district", "side", "donor_type", "kind"), pl.String())
    schema = pl.Schema({**blank, "date": pl.Date(), "sector": pl.String(), "amount": pl.Float64()})
    return pl.concat([schema.to_frame(), rows.drop_nulls("amount")], how="diagonal")


def read_spent(source: Source, offices: Sequence[Office] = (HOUSE,)) -> pl.DataFrame:
    """``district, dem_spent, rep_spent`` from either layout.

    A blank in the wide layout stays null. In the long layout a side with no rows, or with more
    refunded than spent, has zero.
    """
    table = _spending_table(source, offices)
    if _is_wide(table):
        return _wide(table, offices)
    sums = (
        pl.col("amount").filter(side=side).sum().clip(0).alias(column)
        for side, column in _SIDES.items()
    )
    return _long(table, offices).group_by("district", maintain_order=True).agg(sums)


def _spending_table(source: Source, offices: Sequence[Office]) -> Table:
    table = read_table(source, expect=_EXPECTED, name="The table of spending")
    district = table.require(*DISTRICT_COLUMNS)
    labels = filter(
        None, map(table.find, ("year", "side", "party", "donor_type", "kind", "sector"))
    )
    amounts = tuple(filter(None, map(table.find, (*_SIDES.values(), "amount"))))
    table = without_total_rows(table, district, *labels, sums=amounts)
    table = one_contest(table, district, offices=offices)
    refuse_several_years(table)
    return table


def _is_wide(table: Table) -> bool:
    return table.find(*_SIDES.values()) is not None


def _wide(table: Table, offices: Sequence[Office]) -> pl.DataFrame:
    rows = _districts(table, offices).to_frame("district")
    table.reject_repeats(rows, "district")
    for name in _SIDES.values():
        amounts = values.money(table, column := table.require(name))
        table.reject_where(amounts < 0, column, "is negative. Give what was spent, net of refunds.")
        rows = rows.with_columns(amounts.alias(name))
    if stated := table.find("total", "total_spent"):
        total, both = values.money(table, stated), rows["dem_spent"] + rows["rep_spent"]
        remedy = "is less than the two parties' spending. Correct the row."
        table.reject_where(total < both * (1 - _ROUNDING), stated, remedy)
    table.refuse_unused(_MORE_MONEY, "Add all of a side's money into dem_spent or rep_spent.")
    return rows


def _long(table: Table, offices: Sequence[Office]) -> pl.DataFrame:
    side = values.parties(table, column := table.require("side", "party"), required=True)
    table.reject_where(~side.is_in(list(_SIDES)), column, "is not a side. Write D or R.")
    rows = {
        "district": _districts(table, offices),
        "side": side,
        "amount": values.money(table, table.require("amount"), required=True),
    }
    for name, choices in (("donor_type", DONOR_TYPES), ("kind", KINDS)):
        if found := table.find(name):
            rows[name] = (
                values.text(table, found).str.to_lowercase().str.replace_all(r"[\s-]+", "_")
            )
            table.reject_where(
                ~rows[name].is_in(choices), found, f"must be one of {some(choices)}."
            )
    if found := table.find("date"):
        rows["date"] = values.dates(table, found)
    if found := table.find("sector"):
        rows["sector"] = values.text(table, found)
    table.refuse_unused(_AGAINST, "Give as the side the party that the money helps.")
    _refuse_copies(table.filter(rows["amount"] != 0))
    return pl.DataFrame(rows)


def _refuse_copies(table: Table) -> None:
    """Two equal payments cannot be told from one that was pasted twice."""
    try:
        table.reject_repeats(table.frame, "the payment", shown=3)
    except InputError as error:
        raise InputError(
            f"{error} If both were made, add a column that tells them apart."
        ) from None


def _districts(table: Table, offices: Sequence[Office]) -> pl.Series:
    return race_names(table, table.require(*DISTRICT_COLUMNS), offices)


def read_nominees(source: Source, offices: Sequence[Office] = (HOUSE,)) -> pl.DataFrame:
    """``district, party, fec_id, fec_ids`` from a table of the first three."""
    table = read_table(source, expect=("district", "fec_id"), name="The table of nominees")
    table = one_contest(table, table.require(*DISTRICT_COLUMNS), offices=offices)
    party = values.parties(table, column := table.require("party"), required=True)
    table.reject_where(~party.is_in(list(_SIDES)), column, "is not a side. Write D or R.")
    column = table.require("fec_id", "id")
    ids = values.ids(table, column, required=False).str.to_uppercase()
    remedy = "is not an FEC candidate id like H8PA07200. Leave it empty if there is none."
    table.reject_where(~ids.str.contains(r"^[HSP][0-9A-Z]{8}$"), column, remedy)
    table.filter(ids.is_not_null()).reject_repeats(ids.drop_nulls().to_frame(), "candidate")
    rows = pl.DataFrame({"district": _districts(table, offices), "party": party, "fec_id": ids})
    return rows.with_columns(fec_ids=pl.concat_list("fec_id"))
