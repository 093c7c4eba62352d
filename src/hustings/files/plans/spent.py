"""Users' own tables of money by district, and of the nominees whom it is for."""

from collections.abc import Sequence

import polars as pl

from hustings.core.offices import HOUSE, Office
from hustings.core.tables.transactions import DONOR_TYPES, KINDS
from hustings.errors import InputError, some
from hustings.files.elections.office_rows import (
    CONTEST,
    RACE,
    one_contest,
    race_names,
    refuse_several_years,
)
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.schema import DATE, MONEY, PARTY, TEXT, CellType, Column, Schema
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_rows

_SIDES = {"D": "dem_spent", "R": "rep_spent"}
_ROUNDING = 0.05  # amounts typed as $1.2m
# Unread columns that would turn money against the side named.
_AGAINST = r"\b(oppose\w*|opp|against)\b"

ABOUT_RACES = ("dem_share", "dem_win_prob", "sd", "district_sd", "weight", "voters", "lean")
"""What a forecast says of a race, which a table of its money may repeat."""
PAYMENT_LABELS = (
    *(
        "payee",
        "vendor",
        "recipient",
        "candidate",
        "name",
        "spender",
        "donor",
        "committee",
        "payer",
    ),
    *("purpose", "description", "item", "category", "industry", "medium", "station", "market"),
    *("invoice", "check", "reference", "date", "week", "month", "quarter"),
)
"""Columns that tell one payment from another, where all of them count."""


def _one_of(choices: Sequence[str]) -> CellType:
    def read(table: Table, column: str) -> pl.Series:
        return values.text(table, column).str.to_lowercase().str.replace_all(r"[\s-]+", "_")

    remedy = f"must be one of {some(choices)}."
    return CellType(pl.String, read).refusing(lambda typed: ~typed.is_in(choices), remedy)


def _fec_id(table: Table, column: str) -> pl.Series:
    ids = values.ids(table, column, required=False).str.to_uppercase()
    remedy = "is not an FEC candidate id like H8PA07200. Leave it empty if there is none."
    table.reject_where(~ids.str.contains(r"^[HSP][0-9A-Z]{8}$"), column, remedy)
    return ids


_SIDE = PARTY.refusing(lambda side: ~side.is_in(list(_SIDES)), "is not a side. Write D or R.")
_SPENT = MONEY.refusing(
    lambda dollars: dollars < 0, "is negative. Give what was spent, net of refunds."
)
_TOTAL = Column("total", MONEY, "All that was spent in the race.", also=("total_spent",))

SPENT = Schema(
    "The table of spending",
    (
        Column("dem_spent", _SPENT, "All that was spent for the Democrat.", required=True),
        Column("rep_spent", _SPENT, "All that was spent for the Republican.", required=True),
    ),
    consulted=(RACE, _TOTAL, *CONTEST),
    harmless=ABOUT_RACES,
    advice="If it is more money, add it into dem_spent or rep_spent.",
    headers=("district", "side", *_SIDES.values()),
)
PAYMENTS = Schema(
    SPENT.title,
    (
        Column("side", _SIDE, "The party it helps.", also=("party",), required=True, filled=True),
        Column("donor_type", _one_of(DONOR_TYPES), "Who paid."),
        Column("kind", _one_of(KINDS), "How it was paid."),
        Column("date", DATE, "When it was paid."),
        Column("sector", TEXT, "The payer's line of business."),
        Column("amount", MONEY, "Dollars; a refund is negative.", required=True, filled=True),
    ),
    consulted=(RACE, *CONTEST),
    key=("district", "state", "office", "special", "side"),
    harmless=PAYMENT_LABELS,
    advice="Every row counts as money spent, so remove any that should not.",
    doubtful=((_AGAINST, "Give as the side the party that the money helps."),),
    headers=SPENT.headers,
)
NOMINEES = Schema(
    "The table of nominees",
    (
        Column("party", _SIDE, "The nominee's party.", required=True, filled=True),
        Column("fec_id", CellType(pl.String, _fec_id), "Their id.", also=("id",), required=True),
    ),
    consulted=(RACE, *CONTEST),
    harmless=("name",),
    written_by=("RaceTable", "Predictions"),
    headers=("district", "fec_id"),
)


def read_spending(source: Source | Table, offices: Sequence[Office] = (HOUSE,)) -> pl.DataFrame:
    """``district, side, donor_type, kind, date, sector, amount``; null where a table is silent.

    The table is long (``PAYMENTS``, as ``hustings spending`` writes it) or wide (``SPENT``).
    """
    table = _spending_table(source, offices)
    if not _is_wide(table):
        return _long(table, offices)
    wide = _wide(table, offices).rename({column: side for side, column in _SIDES.items()})
    rows = wide.unpivot(index="district", variable_name="side", value_name="amount")
    columns = {column.name: column.type.dtype for column in (RACE, *PAYMENTS.columns)}
    return pl.concat([pl.DataFrame(schema=columns), rows.drop_nulls("amount")], how="diagonal")


def read_spent(source: Source | Table, offices: Sequence[Office] = (HOUSE,)) -> pl.DataFrame:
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


def read_nominees(source: Source | Table, offices: Sequence[Office] = (HOUSE,)) -> pl.DataFrame:
    """``district, party, fec_id, fec_ids`` from a table of the first three."""
    table = one_contest(NOMINEES.table(source), RACE, offices=offices)
    rows = race_names(table, RACE, offices).to_frame().hstack(NOMINEES.read(table))
    ids = rows["fec_id"]
    table.filter(ids.is_not_null()).reject_repeats(ids.drop_nulls().to_frame(), "candidate")
    return rows.with_columns(fec_ids=pl.concat_list("fec_id"))


def _spending_table(source: Source | Table, offices: Sequence[Office]) -> Table:
    table = SPENT.table(source)
    labels = table.find_each("year", "side", "party", "donor_type", "kind", "sector")
    amounts = table.find_each(*_SIDES.values(), "amount")
    table = without_total_rows(table, RACE.require(table), *labels, sums=amounts)
    table = one_contest(table, RACE, offices=offices)
    refuse_several_years(table)
    return table


def _is_wide(table: Table) -> bool:
    return table.find(*_SIDES.values()) is not None


def _wide(table: Table, offices: Sequence[Office]) -> pl.DataFrame:
    races = race_names(table, RACE, offices).to_frame()
    table.reject_repeats(races, "district")
    spent = SPENT.read(table)
    too_little = _TOTAL.read(table) < (spent["dem_spent"] + spent["rep_spent"]) * (1 - _ROUNDING)
    remedy = "is less than the two parties' spending. Correct the row."
    _TOTAL.reject_where(table, too_little, remedy)
    return races.hstack(spent)


def _long(table: Table, offices: Sequence[Office]) -> pl.DataFrame:
    payments = PAYMENTS.read(PAYMENTS.table(table))
    _refuse_copies(table.filter(payments["amount"] != 0))
    return race_names(table, RACE, offices).to_frame().hstack(payments)


def _refuse_copies(table: Table) -> None:
    """Two equal payments cannot be told from one that was pasted twice."""
    try:
        table.reject_repeats(table.frame, "the payment", shown=3)
    except InputError as error:
        raise InputError(
            f"{error.message} If both were made, add a column, such as id, that tells them apart."
        ) from None
