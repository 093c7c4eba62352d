"""The results of testing measures against roll calls."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.core.parties import party_name
from hustings.core.result import Result, detail, setting
from hustings.errors import some
from hustings.validation.benchmarks import BENCHMARKS, Benchmark
from hustings.validation.verdicts import findings

_SHOWN = ("measure", "verdict", "improvement", "cv_improvement", "r2_dem", "r2_rep", "n")
_SIGNIFICANT = 0.05
_MOST_SENTENCES = 2
_MOST_NAMED = 4


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Validation(Result):
    """``table`` starts ``measure, pcp, pcp_party, improvement, n``, with shares from 0 to 1.

    ``n`` counts legislator-sessions. The tested measures come first; ``role`` tells them from the
    ``baseline`` and the ``ceiling`` rows. A measure's ``verdict`` is ``passed``,
    ``passed in part``, ``failed``, ``circular`` or ``untested``.
    """

    benchmark: Benchmark = setting()
    within_party: pl.DataFrame = detail()
    members: pl.DataFrame = detail()
    paired: pl.DataFrame | None = detail(optional=True)
    district_bias: pl.DataFrame | None = detail(optional=True)

    def headline(self) -> list[str]:
        return findings(self.table.filter(role="measure"), self.within_party)

    def remarks(self) -> list[str]:
        standard = (
            "A measure passes if it clearly beats party on members held out of the fit, and "
            "explains at least half of the differences within each of the two largest parties. "
            f"The benchmark is {BENCHMARKS[self.benchmark]}."
        )
        measures = self.table.filter(role="measure")
        return [standard, *map(_accuracy, measures.iter_rows(named=True))]

    def preview(self) -> pl.DataFrame:
        return self.table.select(name for name in _SHOWN if name in self.table.columns)

    def plot(self) -> Any:
        """Each measure against the benchmark within each party, with loess lines."""
        from hustings.validation.charts import party_scatters

        members, fits = self.members.filter(role="measure"), self.within_party
        if fits.is_empty() or not fits["r2"].count():
            return self.plot_improvement()
        return party_scatters(members, fits, self.title, BENCHMARKS[self.benchmark])

    def plot_improvement(self) -> Any:
        """Each measure's improvement over party, fitted and cross-validated."""
        from hustings.validation.charts import improvement_intervals

        return improvement_intervals(self.table.filter(pl.col("role") != "baseline"), self.title)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Polarization(Result):
    """``table`` has each measure's party means and ``gap`` by period.

    ``change`` splits the change in the gap between the two parties.
    """

    change: pl.DataFrame = detail()

    def headline(self) -> list[str]:
        return self._changes()[:_MOST_SENTENCES]

    def remarks(self) -> list[str]:
        return self._changes()[_MOST_SENTENCES:]

    def _changes(self) -> list[str]:
        left, right = (party_name(self.table[f"{side}_party"][0]) for side in ("left", "right"))
        return [
            f"{', '.join(filter(None, (row['measure'], row['body'], row['group'])))}: from "
            f"{row['first']} to {row['last']} the gap between the parties "
            f"{'grew' if row['change'] >= 0 else 'shrank'} by {abs(row['change']):.2f}. "
            f"{left} moved {_move(-row['left_part'])}, and {right} {_move(row['right_part'])}."
            for row in self.change.iter_rows(named=True)
        ]

    def plot(self) -> Any:
        """The party means over time, a panel for each measure and group."""
        from hustings.validation.charts import party_trends

        return party_trends(self.table, self.title)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class DistrictBias(Result):
    """``table`` has ``measure, party, term, estimate, se, p, ols_se, n, r2``."""

    def headline(self) -> list[str]:
        """Each party has two terms to test, so each is tested at half of the level."""
        bent = self._terms().filter(pl.col("p") < _SIGNIFICANT / 2)
        lines, measures = [], self.table["measure"].unique(maintain_order=True)
        biased = measures.filter(measures.is_in(bent["measure"].implode()))
        named = []
        for measure in biased:
            parties = bent.filter(measure=measure)["party"].unique().sort()
            named.append(f"{measure} (among {' and '.join(map(party_name, parties))})")
        if named:
            lines.append(
                "Members who vote alike get different scores according to where they were elected: "
                f"{some(named, _MOST_NAMED)}."
            )
        if clear := [measure for measure in measures if measure not in biased]:
            lines.append(f"No clear bias by constituency: {some(clear, _MOST_NAMED)}.")
        return lines

    def preview(self) -> pl.DataFrame:
        """The two terms that an unbiased measure would have at zero."""
        return self._terms().select("measure", "party", "term", "estimate", "se", "p", "n").head(20)

    def _terms(self) -> pl.DataFrame:
        return self.table.filter(pl.col("term").is_in(["rep_pres", "interaction"]))

    def plot(self) -> Any:
        """The two coefficients that an unbiased measure would have at zero."""
        from hustings.validation.charts import bias_coefficients

        return bias_coefficients(self.table, self.title)


def _move(change: float) -> str:
    return f"{abs(change):.2f} to the {'right' if change >= 0 else 'left'}"


def _accuracy(row: dict[str, Any]) -> str:
    line = f"{row['measure']} predicts {row['pcp']:.1%} of votes, party {row['pcp_party']:.1%}"
    if row["improvement"] is not None:
        line += f": an improvement of {row['improvement']:.1%}"
    if row["cv_lower"] is not None:
        interval = f"{row['cv_lower']:.1%} to {row['cv_upper']:.1%}"
        line += f"; cross-validated, {row['cv_improvement']:.1%} ({interval})"
    return line + "."
