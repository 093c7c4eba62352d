"""The calibration of win probabilities."""

import altair as alt
import polars as pl

from hustings.output.chart_style import INK, NEUTRAL, OTHERS, Chart, data, finish


def calibration(bands: pl.DataFrame, title: str) -> Chart:
    """``observed`` against ``predicted`` for each ``model`` and ``horizon``, the first in bold."""
    dated = pl.col("horizon").n_unique().over("model") > 1
    name = pl.when(dated).then(pl.format("{} ({})", "model", "horizon")).otherwise("model")
    named = bands.with_columns(forecast=name)
    names = named["forecast"].unique(maintain_order=True).to_list()
    colors = alt.Scale(domain=names, range=[INK, *OTHERS])
    whole = alt.Scale(domain=[0, 1])
    base = alt.Chart(data(named)).encode(
        x=alt.X("predicted:Q", title="Forecast chance of a Democratic win", scale=whole).axis(
            format="%"
        ),
        y=alt.Y("observed:Q", title="Share that Democrats won", scale=whole).axis(format="%"),
        color=alt.Color("forecast:N", title=None, scale=colors).legend(columns=3),
        tooltip=[
            "forecast:N",
            "n:Q",
            *(alt.Tooltip(f"{name}:Q", format=".0%") for name in ("predicted", "observed")),
        ],
    )
    diagonal = (
        alt.Chart({"values": [{"p": 0}, {"p": 1}]})
        .mark_line(color=NEUTRAL, strokeDash=[4, 3], strokeWidth=1)
        .encode(x="p:Q", y="p:Q")
    )
    first = alt.FieldOneOfPredicate(field="forecast", oneOf=names[:1])
    rivals = base.transform_filter(~first).mark_line(point={"size": 16}, strokeWidth=1)
    ours = base.transform_filter(first).mark_line(point={"size": 50}, strokeWidth=2.5)
    chart = alt.layer(rivals, ours, diagonal)
    subtitle = (
        "Of the races given a 70% chance, about 70% should be won: the diagonal. Each line covers "
        "its own years."
    )
    return finish(chart.properties(width=420, height=420), title, subtitle)
