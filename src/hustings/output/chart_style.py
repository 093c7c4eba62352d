"""The look that all charts share. The colours stay apart for colour-blind readers."""

from functools import cache
from typing import Any

import altair as alt
import polars as pl

Chart = Any
"""Any top-level Altair chart."""

DEMOCRAT = "#2166ac"
REPUBLICAN = "#d6452f"
NEUTRAL = "#6b7280"
INK = "#1f2430"
RULE = "#e5e7eb"
OTHERS = ("#e69f00", "#009e73", "#7b3294", "#56b4e9", "#cc79a7", "#8c6d31", NEUTRAL)
_PARTIES = (*OTHERS, "#000000", "#b5bd00", "#882255", "#332288", "#f4a6a0", "#00555a", "#d55e00")
WIDTH = 560
_FONT = "Helvetica, Arial, Liberation Sans, sans-serif"


def party_color(parties: pl.Series) -> alt.Color | alt.ColorValue:
    """Colour by party: blue for D, red for R, and other colours for any other labels."""
    labels = sorted(parties.drop_nulls().unique())
    if not labels:
        return alt.ColorValue(NEUTRAL)
    others = [label for label in labels if label not in ("D", "R")]
    colors = {"D": DEMOCRAT, "R": REPUBLICAN}
    colors |= {label: _PARTIES[i % len(_PARTIES)] for i, label in enumerate(others)}
    scale = alt.Scale(domain=labels, range=[colors[label] for label in labels])
    return alt.Color(f"{parties.name}:N", scale=scale, title=None)


def data(frame: pl.DataFrame) -> dict[str, Any]:
    """A frame as inline chart data, with no row limit. Give each field's type: ``"score:Q"``."""
    frame = frame.with_columns(
        pl.col(pl.Date).cast(pl.String) + "T00:00:00",  # local midnight, so no day shifts
        pl.col(pl.Float32, pl.Float64).cast(pl.Float64).fill_nan(None).round_sig_figs(6),
    )
    return {"values": tuple(frame.to_dicts())}  # Altair would copy a list at every step


def finish(chart: Chart, title: str, subtitle: str = "") -> Chart:
    """Give a whole chart its title and the shared look."""
    finished = chart.copy(deep=False)
    finished.title = alt.Title(title, subtitle=subtitle or alt.Undefined, anchor="start", offset=12)
    finished.config = _look().copy(deep=False)
    return finished


@cache  # Altair checks it against its whole schema
def _look() -> alt.Config:
    axis = alt.AxisConfig(
        gridColor=RULE,
        domainColor=NEUTRAL,
        tickColor=NEUTRAL,
        labelFontSize=11,
        titleFontSize=12,
        titleFontWeight="normal",
        titleColor="#596170",
        labelColor=INK,
    )
    return alt.Config(
        font=_FONT,
        background="white",
        view=alt.ViewConfig(stroke=None, continuousWidth=WIDTH, continuousHeight=300),
        title=alt.TitleConfig(color=INK, fontSize=15, subtitleColor=NEUTRAL, subtitleFontSize=12),
        axis=axis,
        axisQuantitative=alt.AxisConfig(tickCount=6),
        axisTemporal=alt.AxisConfig(tickCount=5, grid=False),
        axisX=alt.AxisConfig(labelSeparation=8),
        axisY=alt.AxisConfig(domain=False, ticks=False, labelPadding=6),
        legend=alt.LegendConfig(orient="top", labelFontSize=12),
    )
