"""A forecast over time, and between two days."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import polars as pl

from hustings.forecasting.chamber import Chamber
from hustings.forecasting.charts.races import even_line, side_color
from hustings.output.chart_style import DEMOCRAT, Chart, data, finish

_ROWS = 25
_MARGIN = 25  # pixels, or a steady interval would fill the chart and pass for its background


def over_time(chambers: Sequence[tuple[Chamber, pl.DataFrame]], title: str, subtitle: str) -> Chart:
    """Each chamber's Democratic seats with their 80% interval, above its chance of a majority."""
    panels = []
    for chamber, days in chambers:
        seats, *majority = _panels(chamber, days)
        panels += [seats.properties(title=chamber.name) if len(chambers) > 1 else seats, *majority]
    if len(panels) == 1:
        return finish(panels[0], title, subtitle)
    return finish(alt.vconcat(*(panel.properties(height=200) for panel in panels)), title, subtitle)


def _panels(chamber: Chamber, days: pl.DataFrame) -> list[Any]:
    base = alt.Chart(data(days)).encode(x=alt.X("date:T", title=None).axis(format="%-d %b %y"))
    count = alt.Y("dem_seats:Q", title="Democratic seats, 80% interval")
    count = count.scale(zero=False, padding=_MARGIN)
    seats = alt.layer(
        base.mark_area(color=DEMOCRAT, opacity=0.2).encode(y="lower80:Q", y2="upper80:Q"),
        base.mark_line(color=DEMOCRAT).encode(y=count),
    )
    if chamber.needed is None:
        return [seats]
    chance = alt.Y("dem_majority_prob:Q", title="Chance of a Democratic majority")
    majority = base.mark_line(color=DEMOCRAT).encode(y=chance.scale(domain=[0, 1]).axis(format="%"))
    return [seats + even_line(y=chamber.dem_held + chamber.needed), majority + even_line(y=0.5)]


def largest_moves(changes: pl.DataFrame, title: str, subtitle: str) -> Chart:
    """A line from each race's earlier win probability to a dot at its later one."""
    base = alt.Chart(data(changes.head(_ROWS))).encode(
        y=alt.Y("district:N", sort=None, title=None),
        color=side_color("win_prob_change"),
        tooltip=["district:N", alt.Tooltip("win_prob_change:Q", format="+.0%")],
    )
    chance = alt.X("dem_win_prob_before:Q", title="Chance that the Democrat wins; the dot is later")
    chart = alt.layer(
        base.mark_rule(strokeWidth=2).encode(
            x=chance.scale(domain=[0, 1]).axis(format="%"), x2="dem_win_prob:Q"
        ),
        base.mark_circle(size=60, opacity=1).encode(x="dem_win_prob:Q"),
        even_line(x=0.5),
    )
    return finish(chart.properties(height=alt.Step(15)), title, subtitle)
