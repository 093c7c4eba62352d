"""Campaign money by district and side."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.core.result import Result, detail, setting
from hustings.core.tables.transactions import in_words
from hustings.output.figures import money

_MOST_ROWS = 15
_USUAL_COLUMNS = 4


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Spending(Result):
    """``table`` has ``district, side, donor_type``, any further groupings, and ``amount``.

    Attributes:
        reconciliation: The rows and dollars that were read, kept and set aside.
        committees: Each spender's money.
        nominees: Those whose money was counted.
        since: The first day that counts, or empty; ``as_of`` is the last.
    """

    reconciliation: pl.DataFrame = detail()
    committees: pl.DataFrame = detail()
    nominees: pl.DataFrame = detail()
    year: int = setting()
    since: str = setting()
    as_of: str = setting()

    def by_district(self) -> pl.DataFrame:
        """``district, dem_spent, rep_spent``, the most expensive first."""
        amount = pl.col("amount")
        sums = self.table.group_by("district").agg(
            dem_spent=amount.filter(side="D").sum(), rep_spent=amount.filter(side="R").sum()
        )
        return sums.sort(-(pl.col("dem_spent") + pl.col("rep_spent")), "district")

    def headline(self) -> list[str]:
        sums = self.by_district()
        if sums.is_empty():
            return ["No money is on record for these races."]
        dem, rep = (money(float(sums[side].sum())) for side in ("dem_spent", "rep_spent"))
        dearest, *sides = sums.row(0)
        return [
            f"{dem} helped Democrats and {rep} helped Republicans, in {sums.height:,} "
            f"{'race' if sums.height == 1 else 'races'}. The most went to {dearest}: "
            f"{money(sum(sides))}."
        ]

    def remarks(self) -> list[str]:
        return in_words(self.reconciliation)

    def preview(self) -> pl.DataFrame:
        """The most expensive races; or the largest amounts, if more was kept apart."""
        if self.table.width > _USUAL_COLUMNS:
            return self.table.sort("amount", descending=True, maintain_order=True).head(_MOST_ROWS)
        return self.by_district().head(_MOST_ROWS)

    def under_rows(self, shown: pl.DataFrame) -> list[str]:
        if self.table.width > _USUAL_COLUMNS:
            return super().under_rows(shown)
        races = self.table["district"].n_unique()
        return [f"({shown.height} of {races:,} races)"] if shown.height < races else []

    def plot(self) -> Any:
        """The most expensive districts."""
        from hustings.money.charts import spending_by_district

        top = self.by_district()["district"].head(25).to_list()
        return spending_by_district(self.table, top, self.title)
