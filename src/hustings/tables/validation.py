"""The result of testing measures against roll calls."""

from dataclasses import dataclass
from typing import Any

from hustings.tables.result import Result


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Validation(Result):
    """``table`` has ``measure, pcp, pcp_party, improvement, n``, with shares from 0 to 1.

    ``n`` counts legislator-sessions. ``details`` has the same ``by_session``, the
    ``within_party`` R² and the joined ``members``.
    """

    def headline(self) -> list[str]:
        return [
            f"{row['measure']} predicts {row['pcp']:.1%} of votes, party {row['pcp_party']:.1%}"
            + (
                "."
                if row["improvement"] is None
                else f": an improvement of {row['improvement']:.1%}."
            )
            for row in self.table.iter_rows(named=True)
        ]

    def plot(self) -> Any:
        """Each measure's improvement over party."""
        from hustings.charts.validation import improvement_bars

        return improvement_bars(self.table, self.title)
