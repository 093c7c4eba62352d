"""Real spending beside the optimum."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.tables.result import Result


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Audit(Result):
    """``table`` has ``year, donor_type, goal, correlation`` and its 95% interval.

    ``details`` has ``by_party``, ``by_date``, ``goals``, ``margin``, ``spending_shares``,
    ``finance``, ``districts`` and the ``reconciliation`` of what was read.
    """

    def headline(self) -> list[str]:
        whole = self.table.filter(donor_type="all", goal="seats").drop_nulls("correlation")
        verdicts = dict(self.details["goals"].filter(donor_type="all")["year", "fits"].rows())
        words = {"seats": "; it fits seats better than a majority"}
        words["majority"] = "; it fits a majority better than seats"
        words["cannot tell"] = "; the two goals cannot be told apart"
        lines = [
            f"{f'In {year} the' if year else 'The'} money correlates {r:.2f} with Q for seats (95% "
            f"interval {lower:.2f} to {upper:.2f}){words.get(verdicts[year], '')}."
            for year, r, lower, upper in whole["year", "correlation", "lower", "upper"].rows()
        ]
        latest = self._latest()
        for label, rows in (("over", latest.head(3)), ("under", latest.reverse().head(3))):
            named = [
                f"{district} {party} (${amount:,.0f} against ${optimal:,.0f})"
                for district, party, amount, optimal, excess in rows[_GAP].rows()
                if (excess > 0) == (label == "over") and excess
            ]
            year = f" in {latest['year'][0]}" if named and whole.height > 1 else ""
            lines += [f"Most {label}-funded{year}: {', '.join(named)}."] * bool(named)
        return lines

    def preview(self) -> pl.DataFrame:
        """One year whole; of several, all the money and the candidates' own spending."""
        shown = self.table.select("year", "donor_type", "goal", "correlation", "lower", "upper")
        shown = shown.with_columns(self.table.select(basis=pl.coalesce("note", "basis")))
        several = shown["year"].n_unique() > 1
        return shown.filter(pl.col("donor_type").is_in(["all", "candidate"])) if several else shown

    def plot(self) -> Any:
        """The correlations, and the latest year's money against the optimum."""
        from hustings.charts.money import audit_overview

        dates = self.details["by_date"].filter(pl.col("year").eq_missing(pl.col("year").max()))
        return audit_overview(self.table, self._latest(), dates, self.title)

    def _latest(self) -> pl.DataFrame:
        rows = self.details["districts"].filter(pl.col("year").eq_missing(pl.col("year").max()))
        return rows.sort("excess", descending=True, maintain_order=True)


_GAP = ["district", "party", "amount", "optimal", "excess"]
