"""Real spending beside the optimum."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.core.result import Result, detail, setting
from hustings.errors import some
from hustings.output.figures import money

UNKNOWN = "its money is missing, or too small to believe"
SAFE = "a safe seat, whose fundraising is mostly not for this race"

_NO_FINDING = "The money cannot be compared with the races' worth."
_WORTH = (
    "A race's worth, which Incerti calls Q, is how much a little more of the vote there adds to a "
    "party's expected seats, or to its chance of a majority. It is highest in toss-ups."
)
_NAMED = 2  # of the sides at each end
_GAP = ["district", "party", "amount", "optimal", "excess"]
_TRIFLE = 0.001  # of the largest optimal amount
_STRENGTHS = (
    (0.85, "closely followed"),
    (0.6, "largely followed"),
    (0.3, "loosely followed"),
    (-1.1, "did not follow"),
)
_VERDICTS = {
    "seats": "; it fits seats better than a majority",
    "majority": "; it fits a majority better than seats",
    "cannot tell": "; the two goals cannot be told apart",
}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Audit(Result):
    """``table`` has ``year, donor_type, goal, correlation`` and its 95% interval.

    Attributes:
        by_party: The same for each side.
        spending_shares: Regressions of a district's share of the money on its share of Q.
        finance: The same for the finance industry's gifts to incumbents.
        districts: Each side's money beside its optimum.
        by_date: The correlation with each day's Q.
        goals: Seats against a majority, as accounts of the money.
        margin: Q against the plain margin.
        reconciliation: What was read and set aside.
    """

    by_party: pl.DataFrame = detail()
    spending_shares: pl.DataFrame = detail()
    finance: pl.DataFrame = detail()
    districts: pl.DataFrame = detail()
    by_date: pl.DataFrame = detail()
    goals: pl.DataFrame = detail()
    margin: pl.DataFrame = detail()
    reconciliation: pl.DataFrame = detail()
    seed: int = setting()

    def headline(self) -> list[str]:
        years = self._whole()["year"]
        return [self._finding(years[-1]), *self._gaps()] if len(years) else [_NO_FINDING]

    def remarks(self) -> list[str]:
        verdicts = dict(self.goals.filter(donor_type="all")["year", "fits"].rows())
        lines = [
            f"{f'In {year} the' if year else 'The'} money correlates {r:.2f} with the races' worth "
            f"for seats (95% interval {lower:.2f} to {upper:.2f})"
            f"{_VERDICTS.get(verdicts[year], '')}."
            for year, r, lower, upper in self._whole()[
                "year", "correlation", "lower", "upper"
            ].rows()
        ]
        return [_WORTH, *lines, *self._not_ranked()]

    def _whole(self) -> pl.DataFrame:
        return self.table.filter(donor_type="all", goal="seats").drop_nulls("correlation")

    def _finding(self, year: int | None) -> str:
        """How well the money followed Q, and what the races that mattered most got."""
        sides = self.districts.filter(pl.col("year").eq_missing(year))
        judged = pl.col("amount").filter(pl.col("note").ne_missing(SAFE))
        races = sides.group_by("district").agg(judged.sum(), pl.col("q_seats").first())
        count = max(races.height // 10, 1)
        top = races.sort("q_seats", "district", descending=True).head(count)
        got, worth = (
            float(top[name].sum()) / (float(races[name].sum()) or 1)
            for name in ("amount", "q_seats")
        )
        correlation = races.select(pl.corr("amount", "q_seats").fill_nan(0)).item() or 0
        how = next(words for least, words in _STRENGTHS if correlation >= least)
        return (
            f"{f'In {year} money' if year else 'Money'} {how} the races where it could change the "
            f"result. Fundraising in safe seats aside, the {count} most valuable of {races.height} "
            f"races got {got:.0%} of it; a split by each race's worth would give them {worth:.0%}."
        )

    def _gaps(self) -> list[str]:
        """The sides furthest from the optimum."""
        latest, lines = self._latest(), []
        judged = latest.drop_nulls("excess")
        trifle = _TRIFLE * max(judged["optimal"], default=0)
        for label, rows in (
            ("over", judged.head(_NAMED)),
            ("under", judged.reverse().head(_NAMED)),
        ):
            named = [
                f"{district} {party} ({money(amount)}, worth {money(optimal)})"
                for district, party, amount, optimal, excess in rows[_GAP].rows()
                if (excess > 0) == (label == "over") and abs(excess) > trifle
            ]
            if named:
                lines.append(f"Most {label}-funded: {', '.join(named)}.")
        return lines

    def _not_ranked(self) -> list[str]:
        latest, lines = self._latest(), []
        if safe := latest.filter(note=SAFE)["amount"].sum():
            lines.append(
                f"Not ranked: {money(float(safe))} for favourites in safe seats, where leaders and "
                "other members raise money to pass on."
            )
        unknown = latest.filter(note=UNKNOWN).sort("q_seats", descending=True, maintain_order=True)
        if unknown.height:
            names = (
                f"{district} {party}" for district, party in unknown["district", "party"].rows()
            )
            lines.append(f"Not ranked, with no believable record of money: {some(names)}.")
        return lines

    def preview(self) -> pl.DataFrame:
        """How closely each kind of money followed the races' worth; of several years, all of it."""
        rows = self.table.filter(goal="seats")
        if rows["year"].n_unique() > 1:
            rows = rows.filter(donor_type="all")
        if not rows["correlation"].count():
            return rows.select("donor_type", "note")
        shown = ("year", "donor_type", "dollars", "correlation", "lower", "upper", "basis")
        rows = rows.drop_nulls("correlation").select(shown)
        return rows.drop("year") if rows["year"].n_unique() == 1 else rows

    def plot(self) -> Any:
        """The correlations, and the latest year's money against the optimum."""
        from hustings.money.charts import audit_overview

        dates = self.by_date.filter(pl.col("year").eq_missing(pl.col("year").max()))
        return audit_overview(self.table, self._latest(), dates, self.title)

    def _latest(self) -> pl.DataFrame:
        rows = self.districts.filter(pl.col("year").eq_missing(pl.col("year").max()))
        return rows.sort("excess", descending=True, nulls_last=True, maintain_order=True)
