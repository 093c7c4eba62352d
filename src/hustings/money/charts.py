"""Where money went, and how that compares with the optimum."""

from collections.abc import Sequence

import altair as alt
import polars as pl

from hustings.output.chart_style import (
    INK,
    NEUTRAL,
    OTHERS,
    WIDTH,
    Chart,
    data,
    finish,
    party_color,
)

_DOLLARS = "$~s"
_GOALS = alt.Color("goal:N", title="Goal").scale(
    domain=["seats", "majority"], range=[INK, OTHERS[0]]
)


def spending_by_district(table: pl.DataFrame, districts: Sequence[str], title: str) -> Chart:
    """Each side's money in ``districts``, by type of donor."""
    sides = {"D": "For the Democrat", "R": "For the Republican"}
    sums = (
        table.filter(pl.col("district").is_in(districts))
        .group_by("district", pl.col("side").replace(sides), "donor_type")
        .agg(pl.col("amount").sum())
        .sort(pl.all())
    )
    bars = (
        alt.Chart(data(sums), width=WIDTH // 2, height=alt.Step(14))
        .mark_bar()
        .encode(
            x=alt.X("amount:Q", title=None).axis(format=_DOLLARS, tickCount=4),
            y=alt.Y("district:N", sort=list(districts), title=None),
            color=alt.Color("donor_type:N", title=None).scale(range=list(OTHERS)),
            column=alt.Column("side:N", title=None),
            tooltip=["district:N", "donor_type:N", alt.Tooltip("amount:Q", format="$,.0f")],
        )
    )
    return finish(bars, title, "The most expensive races")


def audit_overview(
    correlations: pl.DataFrame, districts: pl.DataFrame, dates: pl.DataFrame, title: str
) -> Chart:
    """Every chart of an audit. ``districts`` and ``dates`` are of one year."""
    year = f", {districts['year'][0]}" if districts["year"].count() else ""
    panels = [
        correlation_panel(correlations),
        optimum_panel(districts).properties(title=_heading(f"Money against worth{year}")),
        gap_panel(districts).properties(title=_heading(f"Most over- and under-funded{year}")),
    ]
    if dates["correlation"].count():
        panels.append(date_panel(dates).properties(title=_heading(f"As polls arrive{year}")))
    stacked = alt.vconcat(*panels, spacing=28).resolve_scale(color="independent")
    return finish(stacked, title, "Contested races; lines are 95% intervals")


def correlation_panel(correlations: pl.DataFrame) -> Chart:
    """Each donor type's correlation with Q, by year where there are several."""
    rows = correlations.drop_nulls("correlation")
    order = rows["donor_type"].unique(maintain_order=True).to_list()
    base = alt.Chart(
        data(rows.select("year", "donor_type", "goal", "correlation", "lower", "upper"))
    )
    if rows["year"].n_unique() > 1:
        base = base.encode(x=alt.X("year:O", title=None), xOffset="goal:N", color=_GOALS)
        lines = base.mark_rule().encode(y=alt.Y("lower:Q", title="Correlation"), y2="upper:Q")
        points = base.mark_circle(opacity=1).encode(y="correlation:Q")
        years = (lines + points).properties(width=WIDTH // 2 - 20, height=110)
        return years.facet(alt.Facet("donor_type:N", sort=order, title=None), columns=2)
    base = base.encode(
        y=alt.Y("donor_type:N", sort=order, title=None), yOffset="goal:N", color=_GOALS
    )
    lines = base.mark_rule().encode(
        x=alt.X("lower:Q", title="Correlation with the races' worth").axis(tickCount=6),
        x2="upper:Q",
    )
    points = base.mark_circle(opacity=1, size=50).encode(x="correlation:Q")
    return (lines + points).properties(width=WIDTH, height=26 * max(len(order), 1))


def optimum_panel(districts: pl.DataFrame) -> Chart:
    """Each side's money in each district against its optimum, with the line of agreement."""
    rows = districts.drop_nulls("excess").select("district", "party", "amount", "optimal")
    end = rows.select(pl.col("optimal").max()).item() or 0
    x = alt.X("optimal:Q", title="If split by the races' worth").axis(format=_DOLLARS, tickCount=6)
    y = alt.Y("amount:Q", title="Actual").axis(format=_DOLLARS, tickCount=5)
    even = pl.DataFrame({"optimal": [0.0, end], "amount": [0.0, end]})
    line = alt.Chart(data(even)).mark_line(color=NEUTRAL, strokeDash=[4, 4]).encode(x=x, y=y)
    dollars = [alt.Tooltip(f"{name}:Q", format="$,.0f") for name in ("amount", "optimal")]
    points = (
        alt.Chart(data(rows))
        .mark_circle(opacity=0.6, size=26)
        .encode(x=x, y=y, color=party_color(rows["party"]), tooltip=["district:N", *dollars])
    )
    return (line + points).properties(width=WIDTH, height=260)


def gap_panel(districts: pl.DataFrame, each: int = 8) -> Chart:
    """The largest gaps between money and optimum, in both directions."""
    ranked = districts.drop_nulls("excess").sort("excess", descending=True, maintain_order=True)
    ends = pl.concat([ranked.head(each), ranked.tail(each)]).unique(maintain_order=True)
    rows = ends.select("party", "excess", race=pl.format("{} {}", "district", "party"))
    return (
        alt.Chart(data(rows), width=WIDTH, height=alt.Step(14))
        .mark_bar()
        .encode(
            x=alt.X("excess:Q", title="Spent, less a split by worth").axis(
                format=_DOLLARS, tickCount=6
            ),
            y=alt.Y("race:N", sort=None, title=None),
            color=party_color(rows["party"]),
        )
    )


def date_panel(dates: pl.DataFrame) -> Chart:
    """The correlation with each day's Q."""
    names = {"later": "Money after that day", "whole": "All the money"}
    rows = dates.drop_nulls("correlation").with_columns(pl.col("money").replace(names))
    base = alt.Chart(data(rows.select("as_of", "money", "correlation", "lower", "upper"))).encode(
        x=alt.X("as_of:T", title="Day of the forecast").axis(format="%-d %b", tickCount=6),
        color=alt.Color("money:N", title=None).scale(range=[INK, OTHERS[1]]),
    )
    y = alt.Y("correlation:Q", title="Correlation with worth").scale(zero=False)
    bands = base.mark_rule(opacity=0.5).encode(y="lower:Q", y2="upper:Q")
    return (base.mark_line(point=True).encode(y=y) + bands).properties(width=WIDTH, height=180)


def _heading(text: str) -> alt.Title:
    return alt.Title(text, fontSize=13, anchor="start")
