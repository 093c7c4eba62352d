"""Charts of a spending plan."""

import altair as alt
import polars as pl

from hustings.charts.style import DEMOCRAT, REPUBLICAN, Chart, data, finish

_COLORS = {"D": DEMOCRAT, "R": REPUBLICAN}
_MOST_BARS = 30


def plan_bars(table: pl.DataFrame, party: str, title: str) -> Chart:
    """A bar for each of the largest amounts (``district, amount``, largest first)."""
    funded = table.filter(pl.col("amount") > 0).select("district", "amount")
    bars = (
        alt.Chart(data(funded.head(_MOST_BARS)), height=alt.Step(15))
        .mark_bar(color=_COLORS[party])
        .encode(
            x=alt.X("amount:Q", title=None).axis(format="$~s", tickCount=5),
            y=alt.Y("district:N", title=None, sort=None),
            tooltip=["district:N", alt.Tooltip("amount:Q", format="$,.0f")],
        )
    )
    cut = funded.height > _MOST_BARS
    return finish(bars, title, f"The {_MOST_BARS} largest of {funded.height} amounts." * cut)


def gain_curve(curve: pl.DataFrame, party: str, unit: str) -> Chart:
    """The ``gain`` from the best plan at each ``budget``."""
    line = (
        alt.Chart(data(curve.select("budget", "gain")))
        .mark_line(color=_COLORS[party], point={"color": _COLORS[party]})
        .encode(
            x=alt.X("budget:Q", title="Budget").axis(format="$~s", tickCount=5),
            y=alt.Y("gain:Q", title=f"Modelled gain, in {unit}"),
            tooltip=[alt.Tooltip("budget:Q", format="$,.0f"), alt.Tooltip("gain:Q", format=".3g")],
        )
    )
    return finish(line, "What more money buys")
