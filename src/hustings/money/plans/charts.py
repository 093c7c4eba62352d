"""Charts of a spending plan."""

import altair as alt
import polars as pl

from hustings.output.chart_style import DEMOCRAT, REPUBLICAN, Chart, data, finish

_COLORS = {"D": DEMOCRAT, "R": REPUBLICAN}
_PARTY = alt.Color("party:N", legend=None).scale(domain=list(_COLORS), range=list(_COLORS.values()))
_ROUND_SUMS = [digit * 10**power for power in range(2, 10) for digit in (1, 3)]
_DOLLARS = "format(datum.value, '$~s')"
MOST_BARS = 20


def plan_bars(table: pl.DataFrame, title: str) -> Chart:
    """A bar for each of the largest amounts (``district, party, amount``, largest first)."""
    funded = table.filter(pl.col("amount") > 0).select("district", "party", "amount")
    bars = (
        alt.Chart(data(funded.head(MOST_BARS)), height=alt.Step(20))
        .mark_bar()
        .encode(
            x=alt.X("amount:Q", title=None).axis(labelExpr=_DOLLARS, tickCount=5),
            y=alt.Y("district:N", title=None, sort=None),
            color=_PARTY,
            tooltip=["district:N", alt.Tooltip("amount:Q", format="$,.0f")],
        )
    )
    cut = f"The {MOST_BARS} largest of {funded.height} amounts."
    return finish(bars, title, cut if funded.height > MOST_BARS else "")


def value_against_money(table: pl.DataFrame) -> Chart:
    """Each race's ``base`` against its ``value``, with an arrow for the ``amount`` added."""
    points = alt.Chart(
        data(table.select("district", "party", "value", "base", "amount")), height=400
    ).encode(
        x=alt.X("value:Q", title="What a vote is worth, beside the top race").axis(
            format="%", tickCount=5
        ),
        y=alt.Y("base:Q", title=None)
        .scale(type="log", nice=False, padding=8)
        .axis(format="$~s", values=_ROUND_SUMS),
        color=_PARTY,
        tooltip=[
            "district:N",
            alt.Tooltip("base:Q", title="Others' money", format="$,.0f"),
            alt.Tooltip("amount:Q", title="The plan adds", format="$,.0f"),
        ],
    )
    added = points.transform_filter("datum.amount > 0").transform_calculate(
        total="datum.base + datum.amount"
    )
    chart = alt.layer(
        points.mark_circle(size=45, opacity=0.4),
        added.mark_rule(strokeWidth=1.5).encode(y2="total:Q"),
        added.mark_point(shape="triangle-up", filled=True, size=55, opacity=1).encode(y="total:Q"),
    )
    return finish(
        chart,
        "Each race's worth and money",
        "Dots are others' money. Arrows are what the plan adds.",
    )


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
