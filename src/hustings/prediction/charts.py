"""Predicted positions, their test, and the chamber that they would make."""

from collections.abc import Mapping

import altair as alt
import polars as pl

from hustings.output.chart_style import (
    DEMOCRAT,
    NEUTRAL,
    REPUBLICAN,
    WIDTH,
    Chart,
    data,
    finish,
    party_color,
)

_SCORE = "Predicted score (higher is more conservative)"
_BINS = 120
_BASES = ["Own record", "Predicted"]
_MAJORITIES = {"D": "Democratic majority", "R": "Republican majority", "tie": "Tie"}


def nominees(table: pl.DataFrame, title: str) -> Chart:
    """Each nominee's score and 80% interval against the district's lean."""
    basis = (
        pl.when(pl.col("record_weight") > 0).then(pl.lit(_BASES[0])).otherwise(pl.lit(_BASES[1]))
    )
    shown = table.drop_nulls("lean").with_columns(basis=basis)
    base = alt.Chart(data(shown)).encode(
        x=alt.X("lean:Q", title="District's lean to the Democrats").axis(format="+%"),
        color=party_color(shown["party"]).legend(symbolOpacity=1),
    )
    ranges = base.mark_rule(opacity=0.12).encode(y=alt.Y("lower80:Q", title=_SCORE), y2="upper80:Q")
    points = base.mark_point(size=22, strokeWidth=1.2).encode(
        y="score:Q",
        shape=alt.Shape("basis:N", title=None).scale(domain=_BASES, range=["circle", "stroke"]),
        tooltip=["name:N", "district:N", alt.Tooltip("score:Q", format=".2f"), "sources:N"],
    )
    unshown = table.height - shown.height
    subtitle = "Lines are 80% intervals."
    if unshown:
        subtitle += f" {unshown} with no known lean are not shown."
    return finish((ranges + points).properties(height=380), title, subtitle)


def newcomers(table: pl.DataFrame, title: str) -> Chart:
    """First-term scores against predictions, a panel for each party."""
    base = alt.Chart().encode(x=alt.X("score:Q", title="Predicted").scale(zero=False))
    equal = base.mark_line(color=NEUTRAL, strokeDash=[4, 3], strokeWidth=1).encode(y="score:Q")
    points = base.mark_circle(size=26, opacity=0.65).encode(
        y=alt.Y("benchmark:Q", title="Score in the first term").scale(zero=False),
        color=party_color(table["party"]),
        tooltip=["name:N", "year:O", "district:N", "sources:N"],
    )
    panels = (
        alt.layer(equal, points, data=data(table))
        .properties(width=260, height=260)
        .facet(column=alt.Column("party:N", header=None))
        .resolve_scale(x="independent", y="independent")
    )
    return finish(
        panels, title, "A backtest, on winners only. The line marks a perfect prediction."
    )


def next_house(draws: pl.DataFrame, labels: Mapping[str, str], title: str, subtitle: str) -> Chart:
    """A histogram of each quantity in ``labels``, coloured by who holds the majority."""
    present = [name for name in _MAJORITIES if name in draws["majority"]]
    colors = {"D": DEMOCRAT, "R": REPUBLICAN, "tie": NEUTRAL}
    scale = alt.Scale(domain=[_MAJORITIES[n] for n in present], range=[colors[n] for n in present])

    def histogram(name: str, width: int, bins: int) -> Chart:
        value = pl.col(name)
        step = ((value.max() - value.min()) / bins).clip(1e-4)
        start = value.min() + ((value - value.min()) / step).floor().clip(0, bins - 1) * step
        bars = (
            draws.drop_nulls(name)
            .select(pl.col("majority").replace(_MAJORITIES), start=start, end=start + step)
            .group_by(pl.all())
            .agg(chance=pl.len() / draws.height)
            .sort("start", "majority")
            .with_columns(top=pl.col("chance").cum_sum().over("start"))
            .with_columns(bottom=pl.col("top") - pl.col("chance"))
        )
        return (
            alt.Chart(data(bars), width=width, height=width // 3 if bins == _BINS else 100)
            .mark_rect()
            .encode(
                x=alt.X("start:Q", title=labels[name])
                .scale(zero=False, nice=False)
                .axis(grid=False, tickCount=width // 60),
                x2="end:Q",
                y=alt.Y("top:Q", title="Chance" if bins == _BINS else None).axis(
                    format="%", tickCount=3
                ),
                y2="bottom:Q",
                color=alt.Color("majority:N", scale=scale, title=None),
                tooltip=["majority:N", alt.Tooltip("chance:Q", format=".1%")],
            )
        )

    first, *others = labels
    row = alt.hconcat(*(histogram(name, WIDTH // 3 - 34, _BINS // 4) for name in others))
    return finish(alt.vconcat(histogram(first, WIDTH, _BINS), row), title, subtitle)
