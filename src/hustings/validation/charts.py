"""Charts of how measures fare against roll calls."""

import altair as alt
import polars as pl

from hustings.output.chart_style import INK, NEUTRAL, Chart, data, finish, party_color

_PANEL = 170
_PER_ROW = 4
_FEWEST_SMOOTHED = 10


def party_scatters(members: pl.DataFrame, fits: pl.DataFrame, title: str, benchmark: str) -> Chart:
    """``benchmark`` against ``score``: a panel for each row of ``fits``, with a loess line."""
    color = party_color(members["party"])
    alone = fits["measure"].n_unique() == 1
    side, rows = 2 * _PANEL if alone else _PANEL, []
    for (party,), own in (
        fits.drop_nulls("r2")
        .sort("party", maintain_order=True)
        .group_by("party", maintain_order=True)
    ):
        panels = []
        for measure, r2, n in own.select("measure", "r2", "n").iter_rows():
            points = members.filter(measure=measure, party=party).drop_nulls("benchmark")
            if points.is_empty():
                continue
            base = alt.Chart(data(points.select("party", "score", "benchmark"))).encode(
                x=alt.X("score:Q", title=measure).scale(zero=False).axis(tickCount=4),
                y=alt.Y("benchmark:Q", title=benchmark).scale(zero=False).axis(tickCount=4),
            )
            layers = [
                base.mark_circle(size=18, opacity=0.25 if n > 500 else 0.6).encode(color=color)
            ]
            if points["score"].n_unique() >= _FEWEST_SMOOTHED:
                smooth = base.transform_loess("score", "benchmark", bandwidth=0.75)
                layers.append(smooth.mark_line(color=INK, strokeWidth=1.5))
            label = alt.Title(
                f"{party}: R² = {r2:.2f}, n = {n:,}", fontSize=12, fontWeight="normal"
            )
            panels.append(alt.layer(*layers).properties(width=side, height=side, title=label))
        if panels:
            rows.append(alt.concat(*panels, columns=_PER_ROW))
    return finish(alt.hconcat(*rows) if alone else alt.vconcat(*rows), title)


def improvement_intervals(table: pl.DataFrame, title: str) -> Chart:
    """Each ``measure``'s ``improvement`` and ``cv_improvement``, with their intervals."""
    long = pl.concat(
        table.select(
            "measure",
            kind=pl.lit(kind),
            **{name: prefix + name for name in ("improvement", "lower", "upper")},
        )
        for kind, prefix in (("Fitted", ""), ("Cross-validated", "cv_"))
    )
    base = alt.Chart(data(long), height=alt.Step(14)).encode(
        y=alt.Y("measure:N", title=None, sort=None),
        yOffset=alt.YOffset("kind:N", sort=None),
        color=alt.Color("kind:N", title=None).scale(range=[INK, "#e69f00"]),
    )
    axis = alt.X("improvement:Q", title="Errors removed, against party alone").axis(format="%")
    intervals = base.mark_rule().encode(x="lower:Q", x2="upper:Q")
    chart = base.mark_circle(size=60, opacity=1).encode(x=axis) + intervals
    return finish(chart, title, "With 95% intervals")


def party_trends(table: pl.DataFrame, title: str) -> Chart:
    """``left_mean`` and ``right_mean`` by ``period``."""
    panel = pl.concat_str("measure", "body", "group", separator=", ", ignore_nulls=True)
    long = pl.concat(
        table.select("period", panel=panel, party=f"{side}_party", mean=f"{side}_mean")
        for side in ("left", "right")
    )
    if table["period"].dtype.is_numeric():
        time = alt.X("period:Q", title=None).scale(zero=False).axis(format="d", tickMinStep=1)
    else:
        time = alt.X("period:O", title=None, sort=None)
    lines = alt.Chart(data(long), width=2 * _PANEL, height=_PANEL + 40).mark_line(point=True)
    lines = lines.encode(
        x=time,
        y=alt.Y("mean:Q", title="Party mean").scale(zero=False),
        color=party_color(long["party"]),
    )
    panels = lines.facet(alt.Facet("panel:N", title=None, sort=None), columns=2)
    return finish(panels.resolve_scale(x="independent", y="independent"), title)


def bias_coefficients(table: pl.DataFrame, title: str) -> Chart:
    """The ``rep_pres`` and ``interaction`` terms, with 95% intervals."""
    names = {
        "rep_pres": "Republican presidential vote",
        "interaction": "Its product with the benchmark",
    }
    shown = table.filter(pl.col("term").is_in(list(names))).with_columns(
        pl.col("term").replace(names),
        lower=pl.col("estimate") - 1.96 * pl.col("se"),
        upper=pl.col("estimate") + 1.96 * pl.col("se"),
    )
    base = alt.Chart(width=260, height=alt.Step(14)).encode(
        y=alt.Y("measure:N", title=None, sort=None),
        yOffset="party:N",
        color=party_color(shown["party"]),
    )
    layers = alt.layer(
        alt.Chart().mark_rule(color=NEUTRAL).encode(x=alt.datum(0)),
        base.mark_circle(size=60, opacity=1).encode(
            x=alt.X("estimate:Q", title="Standardised coefficient")
        ),
        base.mark_rule().encode(x="lower:Q", x2="upper:Q"),
        data=data(shown),
    )
    return finish(layers.facet(column=alt.Column("term:N", title=None, sort="descending")), title)
