"""The files of a publication's site."""

import json
import re
from typing import Any, NamedTuple

import polars as pl

from hustings.core.tables.ratings import rating
from hustings.forecasting.chamber import TIE, Chamber
from hustings.forecasting.results.findings import Odds
from hustings.forecasting.results.movement import Series
from hustings.output.chart_files import chart_bytes
from hustings.output.figures import long_date
from hustings.output.files import csv_text
from hustings.output.page.render import render
from hustings.reporting.changes import change_lines
from hustings.reporting.contents import Contents, on_page
from hustings.reporting.page import Report
from hustings.reporting.publishing.embeds import embeds

PAGE, TOPLINES = "index.html", "toplines.json"

_DECIMALS = 4
_RACE = "^(district|office|dem_name|rep_name|presumed|independent)$"
_FIGURES = ("dem_share", "lower80", "upper80", "dem_win_prob")


class History(NamedTuple):
    """A series' main table with a column ``office``, and its table of every race on every day."""

    chambers: pl.DataFrame
    races: pl.DataFrame

    @classmethod
    def of(cls, days: Series) -> "History":
        """The two tables of a series."""
        chambers = days.table
        if len(days.chambers) == 1:
            chambers = chambers.with_columns(office=pl.lit(days.chambers[0].office))
        return cls(chambers, days.details["districts"])

    def series(self, chamber: Chamber) -> Series:
        """One chamber's."""
        table = self.chambers.filter(office=chamber.office).drop("office")
        return Series(title=f"{chamber.name}: over time", table=table, chambers=(chamber,))


def site_files(report: Report, history: History) -> dict[str, bytes]:
    """Each file's content, by its place in the site. The toplines come last."""
    contents, forecast = report.contents, report.contents.forecast
    races = forecast.table.select(pl.col(_RACE), *_FIGURES, rating=rating(pl.col("dem_win_prob")))
    if forecast.count is not None:
        status = forecast.count["district", "status"]
        races = races.join(status, on="district", how="left", maintain_order="left")
    texts = {
        PAGE: render(report.page()),
        "races.json": _rounded(races).write_json(),
        "series.csv": csv_text(_rounded(history.chambers)),
        "series-by-race.csv": csv_text(_rounded(history.races)),
    }
    pictures = {}
    for office, chamber in contents.chambers.items():
        stem = "-".join(re.findall(r"[^\W_]+", office.lower())) or "chamber"
        days = history.chambers.filter(office=office)
        for name, chart in embeds(chamber, days).items():
            pictures[f"embed/{stem}-{name}.svg"] = chart_bytes(chart, ".svg", _credit(contents))
    texts[TOPLINES] = json.dumps(_toplines(report, list(pictures)), indent=1, ensure_ascii=False)
    return pictures | {name: text.encode() for name, text in texts.items()}


def _credit(contents: Contents) -> str:
    forecast = contents.forecast
    assert forecast.as_of is not None
    made = "Simulated. Made with hustings" if contents.simulated else "Made with hustings"
    if forecast.count is not None:
        return f"{made}, with {forecast.decided:,} of {forecast.table.height:,} races decided."
    return f"{made}, as of {long_date(forecast.as_of)}."


def _toplines(report: Report, pictures: list[str]) -> dict[str, Any]:
    contents, forecast = report.contents, report.contents.forecast
    changes, sweep = contents.changes, None
    if forecast.sweep_lines():
        sweep = {"dem": forecast.sweep_chance("D"), "rep": forecast.sweep_chance("R")}
    moved = [{}] * len(forecast.odds) if changes is None else changes.chambers.to_dicts()
    toplines = {
        "date": str(forecast.as_of),
        "year": forecast.year,
        "headline": forecast.headline()[0],
        "national_vote": forecast.national_vote,
        "chambers": [_chamber(*each) for each in zip(forecast.odds, moved, strict=True)],
        "sweep_prob": sweep,
        "races": forecast.table.height,
        "races_decided": forecast.decided,
        "previous_date": changes and str(changes.since),
        "changes": change_lines(contents),
        "notes": on_page(report.noted().key_notes()),
        "embeds": pictures,
        "model": forecast.model,
        "version": forecast.version,
        "simulated": contents.simulated,
        "sources": list(report.sources()),
    }
    # Reading the text back rounds every figure, however deep it lies.
    return dict(json.loads(json.dumps(toplines), parse_float=lambda x: round(float(x), _DECIMALS)))


def _chamber(odds: Odds, moved: dict[str, Any]) -> dict[str, Any]:
    chamber, (lower, upper) = odds.chamber, odds.interval
    return {
        "office": chamber.office,
        "name": chamber.name,
        "unit": chamber.unit,
        "size": chamber.size,
        "dem_seats": odds.dem_seats,
        "rep_seats": chamber.size - odds.dem_seats,
        "lower80": lower,
        "upper80": upper,
        "dem_majority_prob": odds.control.get("D"),
        "rep_majority_prob": odds.control.get("R"),
        "tie_prob": odds.control.get(TIE, 0.0) if odds.control else None,
        "dem_seats_before": moved.get("dem_seats_before"),
        "dem_majority_prob_before": moved.get("dem_majority_prob_before"),
    }


def _rounded(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(pl.col(pl.Float64).round(_DECIMALS))
