"""Campaign money from any publisher, in one table in which each dollar counts once."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from hustings.core.notes import Note
from hustings.core.result import dropped

KINDS = ("direct", "coordinated", "independent", "communication")
DONOR_TYPES = ("national_party", "party_connected", "allied_pac", "other_pac", "individual")

KEYS = pl.Schema(
    {
        "source": pl.Categorical(),
        "donor": pl.String(),
        "candidate": pl.String(),
        "individual": pl.Boolean(),
        "kind": pl.Enum(KINDS),
        "against": pl.Boolean(),
        "primary": pl.Boolean(),
        "industry": pl.String(),
        "date": pl.Date(),
    }
)
COLUMNS = tuple(KEYS)
KEPT = "kept"
TALLY = pl.Schema(
    {"source": pl.String(), "outcome": pl.String(), "rows": pl.Int64(), "dollars": pl.Float64()}
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Transactions:
    """Money to or about candidates, and an account of every row that was read.

    Attributes:
        rows: Net dollars (``amount``) and the number of rows read (``count``) for each
            combination of these, or of those that were asked for: ``source``, the layout;
            ``donor``, an FEC committee id or a person's key; ``candidate``, an FEC id;
            ``individual``; ``kind``; ``against``; ``primary``, true of money marked for a
            primary, convention or special election; ``industry``, an OpenSecrets code; ``date``.
        reconciliation: ``source, outcome, rows, dollars``. The outcome is ``kept``, or the reason
            for setting rows aside. Together they are all that was read.
        dropped: What a reader should look at by name: hoaxes and unreadable rows.
        notes: What a reader must see.
    """

    rows: pl.DataFrame
    reconciliation: pl.DataFrame
    dropped: pl.DataFrame = field(default_factory=dropped)
    notes: tuple[Note, ...] = ()


def tally(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Add up pieces of a reconciliation. Within a source, what was kept comes first."""
    whole = pl.concat([TALLY.to_frame(), *(part.select(*TALLY).cast(TALLY) for part in parts)])
    summed = whole.group_by("source", "outcome").agg(
        pl.col("rows").sum(), pl.col("dollars").sum().round(2)
    )
    return summed.sort("source", pl.col("outcome") != KEPT, -pl.col("dollars").abs(), "outcome")


def in_words(reconciliation: pl.DataFrame) -> list[str]:
    """A line for each source and for each reason for setting its rows aside."""
    lines = []
    for (source,), part in reconciliation.group_by("source", maintain_order=True):
        kept = pl.col("outcome") == KEPT
        lines.append(f"{source}: read {_size(part)}; kept {_size(part.filter(kept))}.")
        lines += [
            f"  set aside, {reason['outcome'][0]}: {_size(reason)}"
            for reason in part.filter(~kept).iter_slices(1)
        ]
    return lines


def _size(part: pl.DataFrame) -> str:
    rows, dollars = part["rows"].sum(), float(part["dollars"].sum())
    return f"{rows:,} row{'s' * (rows != 1)}, {'-' * (dollars < 0)}${abs(dollars):,.0f}"
