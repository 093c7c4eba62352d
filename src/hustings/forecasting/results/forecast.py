"""A forecast of a chamber, from any model or from a user's file."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
import polars as pl

from hustings.core.result import Result
from hustings.core.tables.polls import NATION
from hustings.core.views import Charted
from hustings.errors import InputError, check_choice, check_range
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.results.archive import archive_bytes
from hustings.forecasting.results.movement import Changes, changes
from hustings.forecasting.results.scenarios import Call, scenario
from hustings.forecasting.results.summary import Summary
from hustings.forecasting.results.tipping import Tipping, tipping
from hustings.numerics.arrays import Floats, Ints
from hustings.output.atomic import PathLike, write_bytes
from hustings.output.files import FORECAST_ENDING, ending_of

_MAX_DRAWS = 100_000
_MAX_SHARES = 200_000_000  # draws times races: 1.6 GB
_TIPPING = "tipping"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Forecast(Summary):
    """A forecast's :class:`Summary`, and all that can be done with one."""

    endings: ClassVar[tuple[str, ...]] = (*Result.endings, FORECAST_ENDING)

    def charts(self) -> dict[str, pl.DataFrame]:
        """The table behind each chart that this forecast has, by the chart's name."""
        tables = {
            "seats": self.seats,
            "races": self.table,
            "map": self._electoral_races(),
            "margins": self._electoral_races(),
            "trend": self.trend,
            "house_effects": self.house_effects,
            "weights": self.poll_weights,
            "causes": self.causes,
        }
        return {name: table for name, table in tables.items() if table is not None}

    def _electoral(self) -> Chamber | None:
        return next((chamber for chamber in self.chambers if chamber.popular_vote), None)

    def _electoral_races(self) -> pl.DataFrame | None:
        chamber = self._electoral()
        return None if chamber is None else self.table[chamber.places]

    def plot(self, chart: str = "seats", district: str | None = None) -> Any:
        """One of :meth:`charts`, or ``tipping``.

        ``causes`` shows ``district``, or else the closest race.
        """
        return self.charted(chart).draw([self.race(district)] if district else [])

    def plot_races(self, races: Sequence[str]) -> Any:
        """What makes one race's forecast, or the intervals of several."""
        causes = self.causes
        explained = len(races) == 1 and causes is not None and races[0] in causes["district"]
        return self.charted("causes" if explained else "races").draw(races)

    def charted(self, chart: str) -> Charted:
        """One chart with its table."""
        check_choice("chart", chart, [*self.charts(), _TIPPING])
        table = self.tipping().table if chart == _TIPPING else self.charts()[chart]
        return Charted(
            title=self.title,
            table=table,
            notes=self.notes,
            publishers=tuple(self.sources()),
            draw=partial(self._draw, chart, table),
            words=self.glossary(chart),
            findings=self.headline(),
        )

    def _draw(self, chart: str, table: pl.DataFrame, races: Sequence[str]) -> Any:
        from hustings.forecasting.charts import forecast as charts
        from hustings.forecasting.charts.forecast import seat_distribution, tipping_bars
        from hustings.forecasting.charts.tiles import electoral_map

        if chart == "causes":
            if len(races) > 1:
                raise InputError("A chart of causes shows one race. Name only one.")
            name = races[0] if races else self.closest()["district"][0]
            check_choice(
                "The district of a chart of causes", name, table["district"].unique().sort()
            )
            return charts.causes(table.filter(district=name), name, self.title)
        if chart in ("map", "margins") and (chamber := self._electoral()):
            if chart == "map":
                return electoral_map(table, self.title)
            return charts.by_margin(table, chamber, self.title)
        if races and "district" in table.columns:
            table = table.filter(pl.col("district").is_in(races))
        match chart:
            case "seats":
                finding = [*self.sweep_lines(), *self.headline()][0]
                return seat_distribution(table, self.chambers, self.title, finding)
            case "races":
                return charts.closest_races(table, self.title)
            case "trend":
                national = None if self.polls is None else self.polls.filter(district=NATION)
                return charts.trend(table, national, self.title)
            case "tipping":
                return tipping_bars(table, self.title)
            case "weights":
                return charts.poll_weights(table.remove(district=NATION), self.title)
            case _:
                return charts.house_effects(table, self.title)

    def tipping(self) -> Tipping:
        """Each race's chance of giving the winning party its deciding seat."""
        return tipping(self)

    def table_names(self) -> list[str]:
        return [_TIPPING, *super().table_names()]

    def named_table(self, name: str) -> pl.DataFrame:
        return self.tipping().table if name == _TIPPING else super().named_table(name)

    def given(
        self, *, national_vote: float | None = None, called: Mapping[str, Call] | None = None
    ) -> Forecast:
        """A scenario: this forecast, updated on what is supposed.

        Args:
            national_vote: The Democratic two-party share, on the scale of :attr:`national_vote`.
            called: By district, the winner, ``D`` or ``R``; or the Democrat's final share of the
                two parties' vote, which says more.
        """
        return scenario(self, national_vote, (called or {}).items())

    def draws(self, count: int = 1000, *, seed: int = 0) -> pl.DataFrame:
        """Simulated elections, a row each: ``draw, dem_seats``, and every district's share."""
        check_range("draws", count, 1, min(_MAX_DRAWS, _MAX_SHARES // self.table.height))
        check_range("seed", seed, 0)
        shares = self.outcomes.sample(count, seed)
        totals = pl.DataFrame({"draw": range(1, count + 1), **self._seats_won(shares, seed)})
        return totals.hstack(pl.DataFrame(shares, self.table["district"].to_list(), orient="row"))

    def _seats_won(self, shares: Floats, seed: int) -> dict[str, Ints]:
        """Each draw's Democratic seats, in a column for each chamber."""
        several = len(self.chambers) > 1
        random = np.random.default_rng(seed).spawn(1)[0]  # apart from the shares' own draws
        return {
            f"dem_{chamber.office}_seats" if several else "dem_seats": chamber.drawn_seats(
                shares > 0.5, random
            )
            for chamber in self.chambers
        }

    def to_arviz(self, count: int = 1000, *, seed: int = 0) -> Any:
        """:meth:`draws` as the ``xarray.DataTree`` that ArviZ works on."""
        import xarray as xr

        shares = self.draws(count, seed=seed).select(*self.table["district"]).to_numpy()
        seats = self._seats_won(shares, seed)
        posterior = xr.Dataset(
            {
                "dem_share": (("chain", "draw", "district"), shares[None]),
                **{name: (("chain", "draw"), won[None]) for name, won in seats.items()},
            },
            {"chain": [0], "draw": range(count), "district": self.table["district"].to_list()},
        )
        return xr.DataTree.from_dict({"posterior": posterior})

    def changes_since(self, earlier: Forecast) -> Changes:
        """What moved between an ``earlier`` forecast of the same races and this one."""
        return replace(changes(earlier, self), publishers=tuple(self.sources()))

    def save(self, path: PathLike) -> None:
        """Write the table or chart, or with the ending ``.forecast`` everything."""
        if ending_of(path, self.endings) == FORECAST_ENDING:
            write_bytes(path, archive_bytes(self))
        else:
            super().save(path)


Model = Callable[[dt.date], Forecast]
"""A model that has learnt from earlier elections: it gives the forecast as of any day."""
