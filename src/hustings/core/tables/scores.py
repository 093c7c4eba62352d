"""Scores to test or to learn from, as their readers give them."""

from dataclasses import dataclass, field

import polars as pl

from hustings.core.result import dropped

SCHEMA = pl.Schema(
    {
        "row": pl.Int64,
        **dict.fromkeys(("id", "name", "party", "state", "district", "session", "body"), pl.String),
        **dict.fromkeys(("as_of", "elected"), pl.Date),
        "incumbent": pl.Boolean,
        "rep_pres": pl.Float64,
        "measure": pl.String,
        "score": pl.Float64,
    }
)


@dataclass(frozen=True)
class ScoreTable:
    """Scores in long form.

    Attributes:
        rows: The columns of ``SCHEMA``: one row per measure and row of the input, none unscored.
            ``as_of`` is the last day whose data shaped the score, and ``elected`` the day of the
            person's first election.
        dropped: The columns that were left out.
        hindsight: Measures known to draw on a member's time in office.
        circular: Measures that were fitted to, or trained on, roll calls of members in office.
        from_votes: Whether these were scaled from the roll calls of each row's session.
        public: Whether these are a publisher's scores, whose unused rows need no listing.
    """

    rows: pl.DataFrame
    dropped: pl.DataFrame = field(default_factory=dropped)
    hindsight: frozenset[str] = frozenset()
    circular: frozenset[str] = frozenset()
    from_votes: bool = False
    public: bool = False

    @property
    def measures(self) -> list[str]:
        """In the order given."""
        return self.rows["measure"].unique(maintain_order=True).to_list()


def conformed(rows: pl.DataFrame) -> pl.DataFrame:
    """The columns of ``SCHEMA``, null where ``rows`` lacks them."""
    if "row" not in rows.columns:
        rows = rows.with_row_index("row", 1)
    return rows.select(
        (pl.col(name) if name in rows.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in SCHEMA.items()
    )
