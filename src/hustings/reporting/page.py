"""The report: a forecast and all that goes with it, as one page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from hustings.core.districts import STATES
from hustings.core.names import NICKNAMES
from hustings.core.notes import CHANGES, Note
from hustings.core.result import Result
from hustings.forecasting.charts.forecast import tipping_bars
from hustings.forecasting.charts.tiles import electoral_map, tile_map
from hustings.forecasting.results.forecast import Forecast
from hustings.output.figures import long_date
from hustings.output.glossary import MAIN, Glossary
from hustings.output.page.parts import Block, Figure, Page, Pair, Section, Text
from hustings.reporting import odds
from hustings.reporting.changes import change_line, change_section
from hustings.reporting.contents import Contents, on_page, position
from hustings.reporting.plans import plan_blocks
from hustings.reporting.races import cause_figure, race_blocks, race_panels
from hustings.reporting.record import record_blocks, source_blocks
from hustings.reporting.what_if import what_if_blocks

SIMULATED = Note(
    "simulated", CHANGES, "This country is simulated. No candidate, poll or result here is real."
)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Report(Result):
    """Save it under a name that ends in ``.html``. ``table`` is the forecast's."""

    contents: Contents

    def headline(self) -> list[str]:
        verdict, *others = self.contents.forecast.headline()
        return [verdict, *change_line(self.contents), *others]

    def noted(self) -> Forecast:
        """The forecast, with the notes that a reader of the page needs."""
        forecast = self.contents.forecast
        if self.contents.simulated:
            return replace(forecast, notes=(SIMULATED, *forecast.notes))
        return forecast

    def preview(self) -> pl.DataFrame:
        return self.contents.forecast.preview()

    def under_rows(self, shown: pl.DataFrame) -> list[str]:
        return self.contents.forecast.under_rows(shown)

    def glossary(self, table: str = MAIN) -> Glossary:
        return self.contents.forecast.glossary(table)

    def sources(self) -> Sequence[str]:
        if self.contents.simulated:
            return ["simulated"]
        return sorted({*self.publishers, *self.contents.forecast.sources()})

    def plot(self) -> Any:
        """The map; of the first chamber, if there are several."""
        first = next(iter(self.contents.chambers.values()))
        return _map(first, first.title)

    def page(self) -> Page:
        contents, forecast = self.contents, self.contents.forecast
        tipping, noted = forecast.tipping().table, self.noted()
        sections = [
            change_section(contents),
            Section("Odds", "The range of outcomes", odds.odds_blocks(contents)),
            Section("Map", "Every race", _maps(contents)),
            Section("Tipping", "The races that could decide it", _tipping(contents, tipping)),
            Section("Races", "Race by race", race_blocks(contents, tipping)),
            Section("Scenarios", "What if?", what_if_blocks(forecast)),
            Section("Money", "Where the next dollar does most", plan_blocks(contents)),
            Section("Ideology", "How the next House would lean", _ideology(contents.next_house)),
            Section("Record", "How the model has done", record_blocks(contents)),
            Section("Sources", "Sources and data", source_blocks(contents, tipping)),
        ]
        return Page(
            title=odds.title(forecast),
            kicker=_kicker(contents),
            lead=[*change_line(contents), *odds.lead(forecast)],
            alerts=on_page(noted.key_notes()),
            notes=on_page(noted.other_notes()),
            standings=odds.standings(contents),
            sections=[section for section in sections if section.blocks],
            panels=race_panels(contents, tipping),
            panel_figure=cause_figure(forecast),
            states=STATES,
            nicknames=NICKNAMES,
            footer=f"{self.source_line()} Model: {forecast.model}.",
        )


def _kicker(contents: Contents) -> str:
    forecast = contents.forecast
    parts = [odds.chamber_name(forecast) or "Chamber", "forecast", str(forecast.year or "")]
    if contents.simulated:
        parts.insert(0, "Simulated")
    if forecast.count is not None:
        parts.append(f"· {forecast.decided:,} of {forecast.table.height:,} races decided")
    elif forecast.as_of:
        parts.append(f"· as of {long_date(forecast.as_of)}")
    return " ".join(filter(None, parts))


def _map(chamber: Forecast, title: str, *, phone: bool = False) -> Any:
    draw = electoral_map if chamber.chamber.popular_vote else tile_map
    return draw(chamber.table, title, phone=phone)


def _maps(contents: Contents) -> list[Block]:
    return [
        Figure(
            _map(chamber, ""),
            contents.named(office, ""),
            fixed=True,
            narrow=_map(chamber, "", phone=True),
        )
        for office, chamber in contents.chambers.items()
    ]


def _tipping(contents: Contents, tipping: pl.DataFrame) -> list[Block]:
    if contents.forecast.control is None:
        return []
    about = (
        "Line up a chamber's races from the winning party's best to its worst. The one that brings "
        "it to a majority is the tipping point."
    )
    figures = []
    for office, chamber in contents.chambers.items():
        races = tipping.join(chamber.table, on="district", how="semi", maintain_order="left")
        figures.append(Figure(tipping_bars(races, ""), contents.named(office, ""), ""))
    in_order = [
        Figure(chamber.plot("margins"), contents.named(office, "The states in order of margin"))
        for office, chamber in contents.chambers.items()
        if "margins" in chamber.charts()
    ]
    return [Text(about), Pair(figures), *in_order]


def _ideology(next_house: Result | None) -> list[Block]:
    if next_house is None:
        return []
    means = dict(next_house.table.select("quantity", "mean").iter_rows())
    about = "Positions run from about −1, the most liberal, to 1, the most conservative."
    if means["dem_median"] is not None and means["rep_median"] is not None:
        about += (
            f" The middle Democrat is expected at {position(means['dem_median'])} and the "
            f"middle Republican at {position(means['rep_median'])}. The chamber's median "
            "member casts the deciding vote, and where that member stands turns on who wins the "
            "majority."
        )
    caption = "Across simulated elections."
    chart = Figure(next_house.plot(), "The median member", caption, glossary=next_house.glossary())
    return [Text(about), chart]
