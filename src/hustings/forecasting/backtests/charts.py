"""The calibration of win probabilities."""

import altair as alt
import polars as pl

from hustings.output.chart_style import INK, NEUTRAL, OTHERS, Chart, data, finish


def calibration(bands: pl.DataFrame, title: str) -> Chart:
    """``observed`` against ``predicted`` chances for each ``model`` and ``horizon``."""
    named = bands.with_columns(forecast=pl.format("{} ({})", "model", "horizon"))
    whole = alt.Scale(domain=[0, 1])
    base = alt.Chart(data(named)).encode(
        x=alt.X("predicted:Q", title="Forecast chance of a Democratic win", scale=whole).axis(
            format="%"
        ),
        y=alt.Y("observed:Q", title="Share that Democrats won", scale=whole).axis(format="%"),
        color=alt.Color("forecast:N", title=None).scale(range=[*OTHERS, INK]).legend(columns=3),
        tooltip=["forecast:N", "n:Q", alt.Tooltip("observed:Q", format=".0%")],
    )
    diagonal = (
        alt.Chart({"values": [{"p": 0}, {"p": 1}]})
        .mark_line(color=NEUTRAL, strokeDash=[4, 3], strokeWidth=1)
        .encode(x="p:Q", y="p:Q")
    )
    chart = alt.layer(base.mark_line(point=True, strokeWidth=1.5), diagonal)
    subtitle = "A calibrated forecast follows the diagonal. Each line covers its own years."
    return finish(chart.properties(width=420, height=420), title, subtitle)
