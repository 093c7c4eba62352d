"""Small charts of one chamber, which stay readable at the width of a phone or a sidebar."""

import textwrap

import altair as alt
import polars as pl

from hustings.forecasting.charts.forecast import even_line, seat_bars
from hustings.forecasting.results.findings import PARTIES, Odds, verdict
from hustings.forecasting.results.forecast import Forecast
from hustings.output.chart_style import DEMOCRAT, NEUTRAL, REPUBLICAN, RULE, Chart, data, finish
from hustings.output.figures import chance

_WIDTH, _HEIGHT = 300, 130
_TITLE_LETTERS = 40
_COLOURS = {"D": DEMOCRAT, "R": REPUBLICAN}


def embeds(chamber: Forecast, days: pl.DataFrame) -> dict[str, Chart]:
    """Each chart by its name. ``days`` are the chamber's rows of the series."""
    [odds] = chamber.odds
    seats = seat_bars(chamber.seats, odds.chamber, f"Democratic {odds.counted}")
    followed = f"chance of winning {odds.prize}" if odds.control else f"expected {odds.counted}"
    charts = {
        "odds": (_split(odds), verdict([odds])),
        "seats": (seats.properties(height=_HEIGHT), odds.range_line().partition(". ")[0]),
        "over-time": (_over_time(odds, days), f"The Democrats' {followed}"),
    }
    return {
        name: finish(chart.properties(width=_WIDTH), "")
        .properties(title=alt.Title(_lines(title), anchor="start", offset=10))
        .configure_legend(orient="top", labelFontSize=11, symbolSize=60, columnPadding=6)
        for name, (chart, title) in charts.items()
    }


def _lines(title: str) -> list[str]:
    return textwrap.wrap(title.removesuffix("."), _TITLE_LETTERS)


def _split(odds: Odds) -> Chart:
    """A bar that the parties fill from either end: by their chances, or else by their seats."""
    dem = odds.dem_seats / odds.chamber.size
    shares = odds.control or {"D": dem, "R": 1 - dem}
    base: Chart = alt.Chart({"values": [{}]})
    layers = [base.mark_rect(color=RULE, x=0, x2=_WIDTH, y=56, y2=70)]
    for party, edge, inward, align in (("D", 0, 1, "left"), ("R", _WIDTH, -1, "right")):
        colour, end = _COLOURS[party], edge + inward * _WIDTH * shares[party]
        figure = chance(shares[party]) if odds.control else odds.expected(party)
        text = {"x": edge, "align": align, "baseline": "top", "color": colour, "fontWeight": "bold"}
        layers += [
            base.mark_text(text=PARTIES[party], y=0, fontSize=13, **text),
            base.mark_text(text=figure, y=17, fontSize=34, **text),
            base.mark_rect(color=colour, x=edge, x2=end, y=56, y2=70),
        ]
        if odds.control:
            average = f"{odds.expected(party)} {odds.chamber.unit}"
            plain = text | {"color": NEUTRAL, "fontWeight": "normal"}
            layers.append(base.mark_text(text=[average, "on average"], y=76, fontSize=12, **plain))
    return alt.layer(*layers).properties(height=104 if odds.control else 70)


def _over_time(odds: Odds, days: pl.DataFrame) -> Chart:
    """A line that ends in a dot, so that the first day shows too."""
    if odds.control:
        column, label = "dem_majority_prob", chance(days["dem_majority_prob"][-1])
        level = alt.Y(f"{column}:Q", title=None).scale(domain=[0, 1])
        level, guides = level.axis(format="%", values=[0, 0.5, 1]), [even_line(y=0.5)]
    else:
        column, label = "dem_seats", f"{days['dem_seats'][-1]:.1f}"
        level, guides = alt.Y(f"{column}:Q", title=None).scale(zero=False, padding=20), []
    days = days.select("date", column)
    ends = [row["date"] for row in data(days[[0, -1]].unique(maintain_order=True))["values"]]
    when = alt.X("date:T", title=None).axis(format="%-d %b %Y", values=ends)
    line, last = (alt.Chart(data(rows)).encode(x=when, y=level) for rows in (days, days.tail(1)))
    return alt.layer(
        *guides,
        line.mark_line(color=DEMOCRAT),
        last.mark_circle(color=DEMOCRAT, size=50, opacity=1),
        last.mark_text(text=label, color=DEMOCRAT, align="left", dx=7, fontWeight="bold"),
    ).properties(height=_HEIGHT)
