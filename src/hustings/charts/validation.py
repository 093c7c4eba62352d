"""Charts of how measures fare against roll calls."""

import altair as alt
import polars as pl

from hustings.charts.style import NEUTRAL, Chart, data, finish


def improvement_bars(table: pl.DataFrame, title: str) -> Chart:
    """A bar for each ``measure``'s ``improvement``."""
    bars = (
        alt.Chart(data(table.select("measure", "improvement")), height=alt.Step(26))
        .mark_bar(color=NEUTRAL)
        .encode(
            x=alt.X("improvement:Q", title="Errors removed, against party alone").axis(format="%"),
            y=alt.Y("measure:N", title=None, sort="-x"),
        )
    )
    return finish(bars, title)
