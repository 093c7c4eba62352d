"""The Democratic two-party share, from a table that may give each party's share of all votes."""

import polars as pl

from hustings.files.reading import values
from hustings.files.reading.schema import SHARE, CellType, Column
from hustings.files.reading.table import Table

MOST_IN_ALL = 1.03
"""What two rounded shares can add up to."""


def _support_names(letter: str, *words: str) -> tuple[str, ...]:
    ends = ("pct", "percent", "support")
    return (*words, *(f"{word}_{end}" for word in (*words, letter) for end in ends))


DEM_SUPPORT = _support_names("d", "dem", "democrat", "democrats", "democratic", "dems")
REP_SUPPORT = _support_names("r", "rep", "republican", "republicans", "gop", "reps")
"""Names for a party's support that do not say "share"."""

REP_SHARE = Column(
    "rep_share", SHARE, "The Republican's share, if dem_share is of all votes.", also=REP_SUPPORT
)

# Unread columns which suggest that a lone Democratic share is not of the two-party vote.
_REST_OF_THE_VOTE = (
    r"^(rep|republican|gop|r|others?|third( party)?|ind|independent|undecided)"
    r"( (vote )?(share|pct|percent|support|vote|forecast|estimate))?$"
)


def check_both_shares(table: Table, column: str, dem: pl.Series, rep: pl.Series) -> None:
    """Refuse two shares of everyone that add up to more than everyone. ``column`` holds ``dem``."""
    remedy = "and the Republican share add up to over 100%."
    table.reject_where(dem + rep > MOST_IN_ALL, column, remedy)


def check_lone_share(table: Table, column: str) -> None:
    """Refuse to take ``column`` for a two-party share if another column casts doubt on that."""
    table.refuse_unused(
        _REST_OF_THE_VOTE,
        f"Alone, {table.typed_name(column)!r} is the Democratic share of the two parties' vote; if "
        "it is of all votes, give the Republican's as rep_share.",
    )


def support_column(table: Table, names: tuple[str, ...]) -> str | None:
    """The column by one of these names, unless it holds the candidates' names and not numbers."""
    column = table.find(*names)
    if column and not table.frame[column].cast(pl.String).str.contains(r"\d").any():
        table.ignore(column)
        return None
    return column


def _two_party_share(table: Table, column: str) -> pl.Series:
    other = table.find("rep_share") or support_column(table, REP_SUPPORT)
    if other is None:
        check_lone_share(table, column)
        return values.shares(table, column)
    dem, rep = values.shares(table, column), values.shares(table, other)
    check_both_shares(table, column, dem, rep)
    unopposed = dem.is_in([0.0, 1.0])
    remedy = "needs a share, or 0 if the party did not run."
    table.reject_where(dem.is_not_null() & rep.is_null() & ~unopposed, other, remedy)
    table.reject_where(dem.is_null() & rep.is_not_null(), column, remedy)
    table.reject_where(dem + rep == 0, column, "leaves neither party with any votes.")
    return (dem / (dem + rep)).fill_null(dem)


TWO_PARTY_SHARE = CellType(pl.Float64, _two_party_share)
"""The Democrat's share, as a part of it and the Republican's if the table gives that."""

DEM_SHARE = Column("dem_share", TWO_PARTY_SHARE, "The Democrat's share of the two parties' vote.")
