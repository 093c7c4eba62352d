"""Predicted positions, how earlier predictions turned out, and the next chamber."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.core.result import Result, detail
from hustings.forecasting.results.summary import percent
from hustings.scaling.scores import Scores

PARTIES = {"D": "Democrats", "R": "Republicans"}
_ENDS = 4  # nominees shown at each end of a party
INTERVALS = {"lower80": 0.1, "upper80": 0.9, "lower": 0.025, "upper": 0.975}

QUANTITIES = {
    "median": "Chamber median",
    "dem_median": "Democratic median",
    "rep_median": "Republican median",
    "polarization": "Polarization",
    "dem_seats": "Democratic seats",
}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Predictions(Scores):
    """Each nominee's Nokken-Poole score in the next Congress, if they win.

    ``table`` has ``id, name, party, district, score, se``, the 80% interval ``lower80, upper80``,
    the 95% interval ``lower, upper``, ``sources``, and ``party_se``: the part of ``se`` that the
    whole party shares. ``details["cross_validation"]`` has the fit to sitting members.
    """

    def headline(self) -> list[str]:
        counts = self.table["sources"].str.split(", ").explode().value_counts()
        counts = counts.sort("count", "sources", descending=[True, False])
        rests = ", ".join(f"{source} {count}" for source, count in counts.iter_rows())
        return [f"{self.table.height:,} nominees. How many rest on each source: {rests}."]

    def preview(self) -> pl.DataFrame:
        """Each party's two ends, among those without a record."""
        ranked = self.table.filter(pl.col("sources") != "record").sort("score", maintain_order=True)
        place = pl.int_range(pl.len()).over("party")
        ends = ranked.filter((place < _ENDS) | (place >= pl.len().over("party") - _ENDS))
        return ends.select("name", "party", "district", "score", "lower80", "upper80", "sources")

    def plot(self) -> Any:
        """Every nominee's position against the district's lean."""
        from hustings.prediction.charts import nominees

        return nominees(self.table, self.title)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PredictionTest(Result):
    """Predictions for past newcomers against their first terms.

    ``table`` has ``year, party, n``, ``r2`` with its 95% interval ``lower, upper``, ``r2_lean``
    for district lean alone, ``rmse`` and ``coverage80``; the year ``all`` pools the others.
    """

    newcomers: pl.DataFrame = detail()
    members: pl.DataFrame = detail()
    improvement: pl.DataFrame | None = detail(optional=True)

    def headline(self) -> list[str]:
        lines = [
            f"{PARTIES[row['party']]}, {row['n']} newcomers: within-party R² {row['r2']:.2f} "
            f"(lean alone {row['r2_lean']:.2f}); 80% intervals cover {row['coverage80']:.0%}."
            for row in self.table.filter(year="all")
            .drop_nulls(["r2", "r2_lean"])
            .iter_rows(named=True)
        ]
        if self.improvement is not None:
            row = self.improvement.row(0, named=True)
            lines.append(
                f"Improvement over party on their roll calls: {row['improvement']:.1%} "
                f"({row['n']} newcomers)."
            )
        return lines

    def preview(self) -> pl.DataFrame:
        return self.table

    def plot(self) -> Any:
        """Each newcomer's first term against the prediction."""
        from hustings.prediction.charts import newcomers

        return newcomers(self.newcomers, self.title)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class NextHouse(Result):
    """One row per ``quantity``, with ``mean, sd, lower80, upper80`` and the 95% ``lower, upper``.

    ``polarization`` is the Republicans' mean less the Democrats'. ``details["draws"]`` has each
    simulated chamber, and ``details["by_control"]`` the same summary under each ``majority``.
    """

    by_control: pl.DataFrame = detail()
    draws: pl.DataFrame = detail()

    def headline(self) -> list[str]:
        lines = [
            f"{QUANTITIES[row['quantity']]} {row['mean']:.2f} "
            f"(80% interval {row['lower80']:.2f} to {row['upper80']:.2f})."
            for row in self.table.drop_nulls("mean").iter_rows(named=True)
            if row["quantity"] != "dem_seats"
        ]
        medians = self.by_control.filter(quantity="median")
        words = {"D": "a Democratic majority", "R": "a Republican majority", "tie": "a tie"}
        given = [
            f"{mean:.2f} with {words[majority]} ({percent(chance)})"
            for majority, chance, mean in medians.select("majority", "chance", "mean").iter_rows()
        ]
        return [*lines, f"The median is expected at {', '.join(given)}."]

    def plot(self) -> Any:
        """The distributions of the three medians and of polarization."""
        from hustings.prediction.charts import next_house

        labels = {name: label for name, label in QUANTITIES.items() if name != "dem_seats"}
        return next_house(self.draws, labels, self.title, self.headline()[-1])
