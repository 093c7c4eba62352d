"""A forecast of a chamber, from any model or from a user's file."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import polars as pl

from hustings.errors import check_range
from hustings.output.atomic import PathLike
from hustings.output.endings import FORECAST_ENDING, ending_of
from hustings.tables.archive import write_archive
from hustings.tables.districts import HOUSE_SEATS
from hustings.tables.outcomes import Outcomes
from hustings.tables.result import Result, Value, dropped
from hustings.version import __version__

_INTERVALS = {"lower80": 0.1, "upper80": 0.9, "lower": 0.025, "upper": 0.975}
_SUMMARY = ("dem_share", "dem_win_prob", "sd", *_INTERVALS)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Forecast(Result):
    """Democratic two-party shares and what follows from them. Make one with :meth:`of`.

    ``table`` has ``district, dem_share, dem_win_prob, sd``, the 80% interval ``lower80, upper80``,
    the 95% interval ``lower, upper``, and whatever the model adds. ``details["seats"]`` has
    ``dem_seats, probability``.

    Attributes:
        outcomes: The joint distribution, with races in the order of ``table``.
        model: The model's name.
        year: The election's year, if known.
        as_of: The last day whose information was used, if known.
        seats_needed: How many of these races give Democrats a majority, if known.
        inputs: The SHA-256 of each file that was read, by name.
        version: The release of hustings that made it.
    """

    outcomes: Outcomes
    model: str
    year: int | None = None
    as_of: dt.date | None = None
    seats_needed: int | None = None
    inputs: Mapping[str, str] = field(default_factory=dict)
    version: str = __version__

    endings: ClassVar[tuple[str, ...]] = (*Result.endings, FORECAST_ENDING)

    @classmethod
    def of(
        cls,
        races: pl.DataFrame,
        outcomes: Outcomes,
        *,
        title: str,
        model: str,
        year: int | None = None,
        as_of: dt.date | None = None,
        seats_needed: int | None = None,
        details: Mapping[str, pl.DataFrame] | None = None,
        diagnostics: Mapping[str, Value] | None = None,
        settings: Mapping[str, Value] | None = None,
        left_out: pl.DataFrame | None = None,
        notes: Sequence[str] = (),
    ) -> Forecast:
        """Summarise ``outcomes``. ``races`` has ``district`` and any columns to carry along."""
        if seats_needed is None and races.height == HOUSE_SEATS:
            seats_needed = HOUSE_SEATS // 2 + 1
        if seats_needed is not None:
            check_range("seats_needed", seats_needed, 1, races.height)
        table = races.select(
            "district",
            pl.Series("dem_share", np.clip(outcomes.expected, 0, 1)),
            pl.Series("dem_win_prob", outcomes.win_probability()),
            pl.Series("sd", outcomes.total_sd),
            *(pl.Series(name, outcomes.quantile(level)) for name, level in _INTERVALS.items()),
            pl.exclude("district", *_SUMMARY),
        )
        probability = outcomes.seat_probability()
        seats = pl.DataFrame({"dem_seats": range(races.height + 1), "probability": probability})
        return cls(
            title=title,
            table=table,
            outcomes=outcomes,
            model=model,
            year=year,
            as_of=as_of,
            seats_needed=seats_needed,
            details={**(details or {}), "seats": seats},
            diagnostics=diagnostics or {},
            settings=settings or {},
            dropped=dropped() if left_out is None else left_out,
            notes=tuple(notes),
        )

    @property
    def seats(self) -> pl.DataFrame:
        """The chance of each number of Democratic seats."""
        return self.details["seats"]

    @property
    def expected_seats(self) -> float:
        """The mean number of Democratic seats."""
        return float(self.table["dem_win_prob"].sum())

    @property
    def majority_probability(self) -> float | None:
        """The chance that Democrats win at least ``seats_needed``."""
        if self.seats_needed is None:
            return None
        return min(1.0, float(self.seats["probability"][self.seats_needed :].sum()))

    def seat_interval(self, level: float = 0.8) -> tuple[int, int]:
        """The central interval for Democratic seats."""
        below = self.seats["probability"].cum_sum().to_numpy()
        low, high = np.searchsorted(below, [(1 - level) / 2, (1 + level) / 2])
        return int(low), int(high)

    def headline(self) -> list[str]:
        low, high = self.seat_interval()
        lines = [
            f"Democrats are expected to win {self.expected_seats:.1f} of {self.table.height} "
            f"seats (80% interval {low} to {high}), Republicans "
            f"{self.table.height - self.expected_seats:.1f}."
        ]
        if (chance := self.majority_probability) is not None:
            lines.append(
                f"Chance of a majority: Democrats {percent(chance)}, "
                f"Republicans {percent(1 - chance)}."
            )
        return lines

    def preview(self) -> pl.DataFrame:
        """The closest races."""
        closest = self.table.sort((pl.col("dem_win_prob") - 0.5).abs(), maintain_order=True)
        return closest.head(15).select("district", "dem_share", "lower", "upper", "dem_win_prob")

    def plot(self) -> Any:
        """The seat distribution."""
        from hustings.charts.seats import seat_distribution

        return seat_distribution(self.seats, self.seats_needed, self.title, self.headline()[-1])

    def save(self, path: PathLike) -> None:
        """Write the table or chart, or with the ending ``.forecast`` everything."""
        if ending_of(path, self.endings) == FORECAST_ENDING:
            write_archive(self, path)
        else:
            super().save(path)


def percent(chance: float) -> str:
    """A chance as a percentage that never rounds to a certainty."""
    return "under 0.1%" if chance < 0.001 else "over 99.9%" if chance > 0.999 else f"{chance:.1%}"
