"""Predicted positions, how earlier predictions turned out, and the next chamber."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.core.result import Result, detail, setting
from hustings.output.figures import chance, position
from hustings.scaling.pivots import PIVOT_NAMES
from hustings.scaling.scores import Scores

PARTIES = {"D": "Democrats", "R": "Republicans"}
INTERVALS = {"lower80": 0.1, "upper80": 0.9, "lower": 0.025, "upper": 0.975}
RECORD, HOUSE_RECORD = "record", "House record"

QUANTITIES = {
    "median": PIVOT_NAMES["median"],
    "dem_median": "Democratic median",
    "rep_median": "Republican median",
    "polarization": "Polarization",
    "dem_seats": "Democratic seats",
    **PIVOT_NAMES,
}

_ENDS = 3  # nominees shown at each end of a party
_WORTH_SAYING = 0.01  # the chance of a majority
_MAJORITIES = {"D": "a Democratic majority", "R": "a Republican majority", "tie": "a tie"}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Predictions(Scores):
    """Each nominee's Nokken-Poole score in the next Congress, if they win.

    ``table`` has ``id, name, party, district, score, se``, the 80% interval ``lower80, upper80``,
    the 95% interval ``lower, upper``, ``sources``, ``party_se``, which is the part of ``se`` that
    the whole party shares, and ``record_weight``, which is how far the score rests on the
    nominee's own votes. ``details["cross_validation"]`` has the fit to sitting members.

    Attributes:
        unnamed: The same for a typical candidate, wherever a party has no nominee.
        holdovers: The same for the senators whose seats are not up.
    """

    office: str = setting()
    year: int = setting()
    unnamed: pl.DataFrame = detail()
    holdovers: pl.DataFrame | None = detail(optional=True)

    def headline(self) -> list[str]:
        medians = self.table.group_by("party").agg(pl.median("score")).sort("party")
        typical = " and ".join(
            f"{PARTIES[party]} near {position(score)}" for party, score in medians.iter_rows()
        )
        lines = [f"On a scale from −1 (left) to +1 (right), expect {typical}."]
        margin = ((pl.col("upper80") - pl.col("lower80")) / 2).median()
        voted = pl.col("record_weight") > 0
        for who, rows in (
            ("who have voted in Congress", self.table.filter(voted)),
            ("others, judged mostly by where they run,", self.table.remove(voted)),
        ):
            if rows.height:
                within = rows.select(margin).item()
                lines.append(f"The {rows.height:,} {who} are placed to within {within:.2f}.")
        return [lines[0], " ".join(lines[1:])]

    def remarks(self) -> list[str]:
        counts = self.table["sources"].str.split(", ").explode().value_counts()
        counts = counts.sort("count", "sources", descending=[True, False])
        rests = ", ".join(f"{source} {count}" for source, count in counts.iter_rows())
        return [f"How many nominees rest on each source: {rests}."]

    def preview(self) -> pl.DataFrame:
        """Each party's two ends, among those with no record in this chamber unless they are few."""
        place = pl.int_range(pl.len()).over("party")
        new = self.table.filter(pl.col("sources") != RECORD)
        ranked = (new if new.height > _ENDS else self.table).sort("score", maintain_order=True)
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
    by_source: pl.DataFrame = detail()
    improvement: pl.DataFrame | None = detail(optional=True)

    def headline(self) -> list[str]:
        pooled = self.table.filter(year="all").drop_nulls(["r2", "r2_lean"])
        explained = [
            f"{row['r2']:.0%} of the differences among {row['n']} new {PARTIES[row['party']]} "
            f"(lean alone, {row['r2_lean']:.0%})"
            for row in pooled.iter_rows(named=True)
        ]
        lines = [f"The predictions explained {' and '.join(explained)}."] if explained else []
        if self.newcomers.height:
            held = self.newcomers.filter(pl.col("benchmark").is_between("lower80", "upper80"))
            share = held.height / self.newcomers.height
            lines.append(f"The 80% intervals held {share:.0%} of their first terms' scores.")
        return lines

    def remarks(self) -> list[str]:
        if self.improvement is None:
            return []
        row = self.improvement.row(0, named=True)
        return [
            f"On the roll calls of {row['n']} newcomers, the predictions made "
            f"{row['improvement']:.1%} fewer errors than party alone."
        ]

    def preview(self) -> pl.DataFrame:
        return self.table.select("year", "party", "n", "r2", "r2_lean", "rmse", "coverage80")

    def plot(self) -> Any:
        """Each newcomer's first term against the prediction."""
        from hustings.prediction.charts import newcomers

        return newcomers(self.newcomers, self.title)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class NextHouse(Result):
    """One row per ``quantity``, with ``mean, sd, lower80, upper80`` and the 95% ``lower, upper``.

    ``polarization`` is the Republicans' mean less the Democrats'. The veto pivots, and in the
    Senate the filibuster pivots, are those of :mod:`hustings.scaling.pivots`.

    Attributes:
        by_control: The same summary under each ``majority``.
        pivotal: Each member's ``chance`` of being each pivot.
        draws: Each simulated chamber.
        seats: The chamber's size, with any seats that are not up.
    """

    by_control: pl.DataFrame = detail()
    pivotal: pl.DataFrame = detail()
    draws: pl.DataFrame = detail()
    seats: int = setting()

    def headline(self) -> list[str]:
        figures = {row["quantity"]: row for row in self.table.iter_rows(named=True)}
        median, seats = figures["median"], figures["dem_seats"]
        if seats["sd"] == 0:
            lines = [
                f"Democrats hold {seats['mean']:.0f} of the {self.seats} seats, which puts the "
                f"median member near {position(median['mean'])}."
            ]
        else:
            medians = self.by_control.filter(quantity="median").sort("chance", descending=True)
            cases = [
                f"{position(mean)} with {_MAJORITIES[majority]} ({chance(share)})"
                for majority, share, mean in medians.select("majority", "chance", "mean").rows()
                if share >= _WORTH_SAYING
            ]
            lines = [f"The median member will stand near {', or '.join(cases)}."]
        if None not in (sides := [figures[name]["mean"] for name in ("dem_median", "rep_median")]):
            left, right = map(position, sides)
            lines.append(f"The middle Democrat is at {left} and the middle Republican at {right}.")
        if "filibuster_right" in figures:
            left, right = (position(figures[f"filibuster_{x}"]["mean"]) for x in ("right", "left"))
            lines.append(
                f"To beat a filibuster, the left needs a senator at {left}, and the right one "
                f"at {right}."
            )
        return lines

    def preview(self) -> pl.DataFrame:
        """The positions, from left to right."""
        places = self.table.remove(pl.col("quantity").is_in(["polarization", "dem_seats"]))
        places = places.drop_nulls("mean").sort("mean", maintain_order=True)
        rows = pl.concat([places, self.table.filter(quantity="polarization").drop_nulls("mean")])
        return rows.select("quantity", "mean", "lower80", "upper80")

    def under_rows(self, shown: pl.DataFrame) -> list[str]:
        return []

    def plot(self) -> Any:
        """The distributions of the median, of polarization, and of two more positions."""
        from hustings.prediction.charts import next_house

        beside = ("dem_median", "rep_median")
        if "filibuster_left" in self.draws.columns:
            beside = ("filibuster_left", "filibuster_right")
        labels = {name: QUANTITIES[name] for name in ("median", *beside, "polarization")}
        return next_house(self.draws, labels, self.title, "Across simulated chambers.")
