"""Everything that a report can show, and its figures as a reader would say them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from hustings.core.notes import Note
from hustings.core.result import Result
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.movement import Changes
from hustings.money.plans.result import Plan

ASSUMED = " (assumed)"


@dataclass(frozen=True, eq=False)
class TrackRecord:
    """Backtests of one office: their ``scores`` and ``calibration``, and notes on the results."""

    scores: pl.DataFrame
    calibration: pl.DataFrame
    notes: Sequence[Note] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Contents:
    """A part that is ``None`` or empty is left off the page.

    Attributes:
        chambers: Each of the forecast's chambers as a forecast of its own, by its office.
        series: Each one's forecast over time.
        changes: What moved since the forecast that was published before.
        plans: One for every party, goal and budget on offer.
        money: ``district, side, base`` and, from the FEC, ``receipts, spent, cash, through`` and
            whether ``base`` is ``imputed``.
        money_notes: How ``base`` was projected or assumed.
        positions: ``district, party, name, score, se``.
        next_house: The next chamber's ideology.
        records: Each office's backtests.
        sources: ``credit, terms, copy``.
        notes: What was left off, and why.
        simulated: Whether the country is made up.
    """

    forecast: Forecast
    chambers: Mapping[str, Forecast]
    series: Mapping[str, Result] = field(default_factory=dict)
    changes: Changes | None = None
    plans: Sequence[Plan] = ()
    money: pl.DataFrame | None = None
    money_notes: Sequence[Note] = ()
    positions: pl.DataFrame | None = None
    next_house: Result | None = None
    records: Mapping[str, TrackRecord] = field(default_factory=dict)
    sources: pl.DataFrame | None = None
    notes: Sequence[Note] = ()
    simulated: bool = False

    def named(self, office: str, heading: str) -> str:
        """A heading, with the chamber's name if the page has several."""
        if len(self.chambers) == 1:
            return heading
        name = self.chambers[office].chamber.name
        return f"{name}: {heading[0].lower()}{heading[1:]}" if heading else name


def on_page(notes: Iterable[Note]) -> list[str]:
    """Notes in their wording for a page."""
    return [note.worded("page") for note in notes]


def margin(dem_share: float) -> str:
    """The lead in points: ``D +4.2``."""
    lead = round(200 * (dem_share - 0.5), 1)
    return f"{'D' if lead > 0 else 'R'} +{abs(lead):.1f}" if lead else "Even"


def position(score: float) -> str:
    """``−0.40`` or ``+0.51``."""
    return f"{score:+.2f}".replace("-", "−")
