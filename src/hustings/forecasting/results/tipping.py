"""The tipping point: the race that gives the winning party its deciding seat.

Rank a chamber's races in one simulated election from the most Democratic share to the least. If
Democrats need k of them, the k-th is the tipping point: whichever party wins it has control. Where
k − 1 is a tie, Democrats need only those if the tie is broken their way, and then it is the
(k − 1)-th. A tie that nobody breaks makes each of the two half a tipping point. A race that is
worth several seats counts as that many.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.result import Result
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.outcomes import Outcomes
from hustings.forecasting.results.names import with_marked_names
from hustings.forecasting.results.summary import Summary
from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.threads import serial_blas

_DRAWS = 20_000  # a chance of 4% then has a standard error of 0.14 points
_MOST_SHARES = 2_000_000  # simulated at once, to bound the memory
_NAMED, _SHOWN = 3, 10
_CARRIED = "^(dem_share|dem_win_prob|dem_name|rep_name|independent|presumed|office)$"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Tipping(Result):
    """``table`` has ``district, tipping_prob``, likeliest first. A chamber's chances sum to 1."""

    findings: tuple[str, ...]

    def headline(self) -> list[str]:
        return list(self.findings)

    def preview(self) -> pl.DataFrame:
        """Each chamber's likeliest."""
        first = pl.int_range(pl.len()).over(
            pl.col("office") if "office" in self.table else pl.lit(0)
        )
        rows = with_marked_names(self.table.filter(first < _SHOWN))
        columns = ("district", "dem_name", "rep_name", "tipping_prob", "dem_win_prob")
        return rows.select(name for name in columns if rows[name].count())

    def plot(self) -> Any:
        """The likeliest tipping points."""
        from hustings.forecasting.charts.forecast import tipping_bars

        return tipping_bars(self.table, self.title)


@serial_blas()
def tipping(forecast: Summary) -> Tipping:
    """Each race's chance of being its chamber's tipping point."""
    parts, findings, notes = [], [], []
    for chamber in forecast.chambers:
        outcomes = forecast.outcomes.of_races(chamber.places)
        chances = pl.Series("tipping_prob", _chances(outcomes, chamber, forecast.seed or 0))
        races = forecast.table[chamber.places].select("district", chances, pl.col(_CARRIED))
        parts.append(races.sort("tipping_prob", descending=True, maintain_order=True))
        first = parts[-1].filter(pl.col("tipping_prob") > 0).head(_NAMED)
        listed = ", ".join(f"{race} ({share:.1%})" for race, share in first[:, :2].rows())
        place = f" ({chamber.name})" if len(forecast.chambers) > 1 else ""
        findings.append(f"The likeliest tipping points{place}: {listed}.")
        if not _is_at_stake(chamber):
            text = (
                "No majority is known to turn on these races, so the middle one by margin stands "
                "for the tipping point."
            )
            note = Note("no-majority", ASSUMPTION, text)
            notes.append(note.about(chamber.name) if place else note)
    return Tipping(
        title=f"{forecast.title}: tipping points",
        table=pl.concat(parts),
        findings=tuple(findings),
        notes=(*notes, *forecast.notes),
        publishers=tuple(forecast.sources()),
    )


def _is_at_stake(chamber: Chamber) -> bool:
    return chamber.needed is not None and 1 <= chamber.needed <= chamber.seats_up + chamber.can_tie


def _chances(outcomes: Outcomes, chamber: Chamber, seed: int) -> Floats:
    """(races,)."""
    if chamber.needed is None or not _is_at_stake(chamber):
        half, odd = divmod(chamber.seats_up, 2)
        chamber = replace(chamber.needing(half + 1), can_tie=not odd)
    assert chamber.needed is not None
    needed, favoured = chamber.needed, chamber.tie_chance(outcomes)
    if chamber.can_tie and chamber.tie_break is None:
        favoured = favoured + 0.5
    chances = np.zeros(chamber.races)
    for seats, at_node in ((needed, 1 - favoured), (needed - 1, favoured)):
        weights = outcomes.weights * at_node
        if weights.sum() > 0 and 1 <= seats <= chamber.seats_up:
            given = replace(outcomes, weights=weights / weights.sum())
            chances += weights.sum() * _completes(given, chamber.worth, seats, seed)
    return chances / (chances.sum() or 1.0)


def _completes(outcomes: Outcomes, worth: Ints, seats: int, seed: int) -> Floats:
    """(races,): the chance that each brings the ranked races to so many ``seats``."""
    races = len(outcomes.mean)
    batches = -(-_DRAWS * races // _MOST_SHARES)
    counts: Floats = np.zeros(races)
    for batch in range(batches):
        shares = outcomes.sample(_DRAWS // batches, seed * batches + batch)
        ranked = np.argsort(-shares, axis=1)
        place = (worth[ranked].cumsum(axis=1) < seats).sum(axis=1)
        counts += np.bincount(ranked[np.arange(len(ranked)), place], minlength=races)
    return counts / float(counts.sum())
