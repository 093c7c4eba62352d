"""Charts of positions. Most take a table with ``id, name, party, score``."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from hustings.errors import some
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

_NAMED_ROWS = 60  # more names than this cannot be read
_MOST_POINTS = 3000
_STACKS = 50  # as many dots as fit across a phone
_SHORTEST_STACK, _TALLEST_STACK = 12, 80  # dots
_DOT_STEP = 7  # pixels
_MOST_CAREER_POINTS = 12_000
_SMALL_PARTY = 0.03  # a party with less of the seats gets no mean
_MOST_LINES = 3000
_PICKED = 6  # more bands than this hide each other
_GREY = "#b5b5b5"
_AXIS = "Score"
_SIDE = 440
_SHORT_NAME = pl.col("label").str.replace(r"^(.+?)\s*[,(].*", "$1")  # up to a comma or bracket
_NO_PARTY = "No party"
# Their number shares no factor with that of the colours, so a pair seldom repeats.
_SHAPES = (
    *("circle", "square", "triangle-up", "diamond", "cross"),
    *("triangle-down", "triangle-right", "triangle-left"),
    "M0,-1.2L.3,-.4L1.1,-.4L.45,.15L.7,1L0,.5L-.7,1L-.45,.15L-1.1,-.4L-.3,-.4Z",  # a star
)


def ranked_positions(table: pl.DataFrame, title: str) -> Chart:
    """Everyone in order of score, with 95% intervals where there are any.

    In a large chamber those dots would hide each other, so they are stacked, above the intervals.
    """
    everyone = _with_intervals(_labelled(table).drop_nulls("score").sort("score"))
    everyone = everyone.with_columns(rank=pl.int_range(1, pl.len() + 1))
    everyone = everyone.select(pl.col("^(label|party|score|rank|lower|upper)$"))
    rows, subtitle = _thinned(everyone)
    named = rows.height <= _NAMED_ROWS and not rows["label"].is_duplicated().any()
    y = alt.Y("label:N", title=None, sort=None) if named else alt.Y("rank:Q", title="Rank")
    x = alt.X("score:Q", title=_AXIS).scale(zero=False)
    base = alt.Chart(data(rows)).encode(y=y, color=party_color(rows["party"]))
    lines = []
    if "lower" in rows.columns:
        lines = [
            base.mark_rule(opacity=0.45).encode(
                x=alt.X("lower:Q", title=_AXIS).scale(zero=False), x2="upper:Q"
            )
        ]
        subtitle = f"Lines are 95% intervals. {subtitle}".strip()
    if not named and (stacks := _stacked(everyone)) is not None:
        ranks = [line.encode(tooltip=_tooltip()).properties(height=220) for line in lines]
        panels = alt.vconcat(stacks, *ranks).resolve_scale(x="shared")
        return finish(panels, title, f"Each dot is one person. {subtitle}".strip())
    points = base.mark_point(size=45 if named else 16, opacity=1, filled=True).encode(
        x=x, shape=_party_shape(rows["party"]), tooltip=_tooltip()
    )
    height = alt.Step(14) if named else 420
    return finish(alt.layer(*lines, points).properties(height=height), title, subtitle)


def _stacked(rows: pl.DataFrame) -> Chart | None:
    """A dot for each row, stacked in narrow bins of score; nothing if a stack would be too tall."""
    score = pl.col("score")
    shown = pl.col("^(score|lower|upper)$")  # the axis is shared with the intervals
    width = ((pl.max_horizontal(shown).max() - pl.min_horizontal(shown).min()) / _STACKS).clip(1e-9)
    column = ((score - score.min()) / width).round()
    dots = rows.with_columns(middle=score.min() + column * width).sort("middle", "party", "score")
    dots = dots.with_columns(place=pl.int_range(pl.len()).over("middle") + 0.5)
    tallest = dots.group_by("middle").len()["len"].to_numpy().max(initial=1).item()
    if tallest > _TALLEST_STACK or rows.height > _MOST_POINTS:
        return None
    levels = max(tallest, _SHORTEST_STACK)
    return (
        alt.Chart(data(dots), height=_DOT_STEP * levels)
        .mark_point(size=30, opacity=1, filled=True)
        .encode(
            x=alt.X("middle:Q", title=_AXIS).scale(zero=False),
            y=alt.Y("place:Q", axis=None).scale(domain=[0, levels], nice=False),
            color=party_color(dots["party"]),
            shape=_party_shape(dots["party"]),
            tooltip=_tooltip(),
        )
    )


def position_map(
    table: pl.DataFrame,
    title: str,
    *,
    unit_circle: bool = False,
    named: Sequence[str] = (),
    lines: pl.DataFrame | None = None,
) -> Chart:
    """The first two dimensions, with the ids in ``named`` labelled and any votes' ``lines``."""
    everyone = _labelled(table).select("id", "label", "party", "score", "score2")
    rows, subtitle = _thinned(everyone)
    axes, layers = _plane(everyone, unit_circle)
    if lines is not None:
        drawn = lines.gather_every(max(ceil(lines.height / _MOST_LINES), 1))
        faint = min(0.8, 4 / max(drawn.height, 1) ** 0.5)
        layers.append(_cuts(drawn, everyone, unit_circle, axes, opacity=faint, width=0.5))
        subtitle = f"Cutting lines of {drawn.height:,} votes. {subtitle}".strip()
    marks = {"color": party_color(rows["party"]), "shape": _party_shape(rows["party"])}
    points = alt.Chart(data(rows)).mark_point(size=40, opacity=0.85, filled=True)
    layers.append(points.encode(**axes, **marks, tooltip=_tooltip()))
    if named:
        chosen = everyone.filter(pl.col("id").is_in(list(named)))
        layers += [_rings(chosen, axes), *_names(chosen, axes)]
    return finish(alt.layer(*layers).properties(width=_SIDE, height=_SIDE), title, subtitle)


def careers(table: pl.DataFrame, time: str, title: str, named: Sequence[str] = ()) -> Chart:
    """A faint line for each career over the column ``time``, under the parties' means.

    The ids in ``named`` are drawn in full and labelled.
    """
    when, x = _time_axis(table[time])
    rows = _labelled(table).select("id", "label", "party", "score", when=when)
    rows = rows.group_by("id", "when", maintain_order=True).agg(
        pl.col("label", "party").last(), pl.col("score").mean()
    )
    means = rows.group_by("party", "when", maintain_order=True).agg(
        pl.col("score").mean(), pl.len()
    )
    means = means.filter(pl.col("len").sum().over("party") >= _SMALL_PARTY * rows.height)
    step = ceil(rows.height / _MOST_CAREER_POINTS)
    drawn = rows.filter(pl.col("id").rank("dense") % step == 0)
    color = party_color(rows["party"])

    def lines(frame: pl.DataFrame) -> alt.Chart:
        y = alt.Y("score:Q", title=_AXIS)
        return alt.Chart(data(frame)).encode(x=x, y=y, color=color)

    faint = min(0.6, max(0.12, 6 / drawn["id"].n_unique() ** 0.5))
    layers = [
        lines(drawn)
        .mark_line(strokeWidth=0.7, opacity=faint)
        .encode(detail="id:N", tooltip=_tooltip()),
        lines(means).mark_line(strokeWidth=3.5),
    ]
    if named:
        chosen = rows.filter(pl.col("id").is_in(list(named)))
        ink = {"color": alt.value(INK), "detail": "id:N"}
        ends = lines(chosen.unique("id", keep="last", maintain_order=True))
        layers += [
            lines(chosen).mark_line(point={"size": 18, "color": INK}).encode(**ink),
            ends.mark_text(align="left", dx=6).encode(text="label:N", **ink),
        ]
    members = f"members, one in {step}" if step > 1 else "members"
    subtitle = f"Thin lines are {members}; thick lines are party means."
    return finish(alt.layer(*layers).properties(width=WIDTH, height=380), title, subtitle)


def careers_with_intervals(
    table: pl.DataFrame, time: str, title: str, named: Sequence[str]
) -> Chart:
    """Every career in grey. Those ``named``, or else those who moved most, get 95% bands."""
    table = _with_intervals(table)
    name = pl.coalesce("name", "id").last().over("id")
    shared = pl.col("id").n_unique().over(name) > 1
    label = pl.when(shared).then(pl.format("{} ({})", name, "id")).otherwise(name)
    when, x = _time_axis(table[time])
    rows = table.select("id", "score", "lower", "upper", label=label, when=when)
    picked = rows.filter(pl.col("id").is_in(list(named or _moved_most(rows))))
    every = ceil(rows.height / _MOST_CAREER_POINTS)
    others = rows.filter(pl.col("id").rank("dense") % every == 0).select(
        "id", "label", "when", "score"
    )

    y = alt.Y("score:Q", title=_AXIS)
    colour = alt.Color("label:N", title=None).scale(range=list(OTHERS))
    tooltip = [alt.Tooltip("label:N", title="Name"), alt.Tooltip("score:Q", format=".2f")]
    chosen = alt.Chart(data(picked)).encode(x=x, color=colour.legend(symbolOpacity=1, columns=3))
    layers = [
        alt.Chart(data(others))
        .mark_line(color=_GREY, strokeWidth=0.7, opacity=0.7)
        .encode(x=x, y=y, detail="id:N", tooltip=tooltip),
        chosen.mark_area(opacity=0.18).encode(y="lower:Q", y2="upper:Q"),
        chosen.mark_line(strokeWidth=2).encode(y=y, tooltip=tooltip),
    ]
    who = "" if named else " of those who moved most"
    rest = "everyone else" if every == 1 else f"one in {every} of the others"
    subtitle = f"Bands are 95% intervals{who}. Grey lines are {rest}."
    return finish(alt.layer(*layers).properties(width=WIDTH, height=380), title, subtitle)


def scree_chart(table: pl.DataFrame, title: str) -> Chart:
    """The geometric mean probability of fitted and of held-out votes, by number of dimensions."""
    sides = {"gmp": "Held out", "gmp_fitted": "Fitted"}
    rows = table.select("dims", *sides).rename(sides).unpivot(index="dims", variable_name="votes")
    lines = (
        alt.Chart(data(rows), width=WIDTH, height=320)
        .mark_line(point=True)
        .encode(
            x=alt.X("dims:O", title="Dimensions").axis(labelAngle=0),
            y=alt.Y("value:Q", title="Geometric mean probability").scale(zero=False),
            color=alt.Color("votes:N", title=None).scale(
                domain=[*sides.values()], range=[INK, _GREY]
            ),
            tooltip=["dims:O", "votes:N", alt.Tooltip("value:Q", format=".4f")],
        )
    )
    return finish(lines, title, "With no dimensions, each vote is predicted from its margin alone.")


def cutting_line(
    members: pl.DataFrame, line: Mapping[str, Any], title: str, *, unit_circle: bool = False
) -> Chart:
    """Yeas and nays (``vote`` is 1 or −1), and the line ``normal · x = cutpoint`` between them.

    Members on the wrong side are ringed, and listed above. An unfolding model's ``line`` is a
    curve, with up to two cutpoints.
    """
    flat = "score2" not in members.columns
    if "curvature" in line:
        score = pl.col("score")
        predicted = (line["curvature"] * score + line["slope"]) * score + line["intercept"] > 0
        cutpoints = [line[name] for name in ("cutpoint", "cutpoint2") if line[name] is not None]
    else:
        along = pl.sum_horizontal(
            pl.col(name) * line[name.replace("score", "normal")]
            for name in members.select("^score\\d*$").columns
        )
        predicted, cutpoints = along > line["cutpoint"], [line["cutpoint"] * line["normal"]]
    yea = pl.col("vote") > 0
    rows = _labelled(members).select(
        pl.col("^(label|party|score|score2)$"),
        vote=pl.when(yea).then(pl.lit("Yea")).otherwise(pl.lit("Nay")),
        wrong=yea != predicted,
    )
    wrong = rows.filter("wrong")
    if flat:
        x = alt.X("score:Q", title=_AXIS).scale(_span(rows["score"]))
        axes: dict[str, Any] = {"x": x, "y": alt.Y("vote:N", title=None, sort=["Yea", "Nay"])}
        cut = alt.Chart({"values": [{"score": cutpoint} for cutpoint in cutpoints]})
        layers, size = [cut.mark_rule(color=INK, clip=True).encode(x=x)], {"height": 120}
    else:
        axes, layers = _plane(rows, unit_circle)
        layers.append(
            _cuts(pl.DataFrame([dict(line)]), rows, unit_circle, axes, opacity=1, width=2)
        )
        size = {"width": _SIDE, "height": _SIDE}
    shape = alt.Shape("vote:N", title=None).scale(domain=["Yea", "Nay"], range=["circle", "cross"])
    points = alt.Chart(data(rows)).mark_point(size=40, filled=True, opacity=0.6)
    layers.append(
        points.encode(**axes, shape=shape, color=party_color(rows["party"]), tooltip=_tooltip())
    )
    layers.append(_rings(wrong, axes))
    names = some(wrong.sort("score").select(_SHORT_NAME).to_series())
    subtitle = f"Misclassified, and ringed ({wrong.height:,}): {names or 'nobody'}."
    return finish(alt.layer(*layers).properties(**size), title, subtitle)


def _moved_most(rows: pl.DataFrame) -> list[str]:
    """Those with the widest gap between two of their own intervals."""
    gaps = rows.group_by("id").agg(
        gap=pl.col("lower").max() - pl.col("upper").min(), seats=pl.len()
    )
    return gaps.filter(pl.col("seats") > 1).sort("gap", "id")["id"].tail(_PICKED).to_list()


def _with_intervals(table: pl.DataFrame) -> pl.DataFrame:
    """With normal 95% intervals, if it has standard errors and no intervals of its own."""
    if "lower" in table.columns or "se" not in table.columns:
        return table
    margin = 1.96 * pl.col("se")
    return table.with_columns(lower=pl.col("score") - margin, upper=pl.col("score") + margin)


def _time_axis(sessions: pl.Series) -> tuple[pl.Series, alt.X]:
    """The column ``when`` and its axis: to scale if sessions are numbered, and else in order."""
    when, title = sessions.cast(pl.String), sessions.name.capitalize()
    if not when.str.contains(r"^[0-9]{1,9}$").all():
        return when, alt.X("when:O", title=title, sort=when.unique(maintain_order=True).to_list())
    x = alt.X("when:Q", title=title).scale(zero=False, nice=False)
    return when.cast(pl.Int64), x.axis(format="d", tickMinStep=1, grid=False)


def _plane(rows: pl.DataFrame, unit_circle: bool) -> tuple[dict[str, Any], list[Chart]]:
    """The axes of a map, and the layer of its unit circle if it has one."""
    across, up = _span(rows["score"]), _span(rows["score2"])
    if unit_circle:
        edge = max(1.0, float(np.abs(rows.select("score", "score2").to_numpy()).max()))
        across = up = _span(pl.Series([-edge, edge]))
    axes = {
        "x": alt.X("score:Q", title="First dimension").scale(across).axis(tickCount=5),
        "y": alt.Y("score2:Q", title="Second dimension").scale(up).axis(tickCount=5),
    }
    if not unit_circle:
        return axes, []
    angle = np.linspace(0, 2 * np.pi, 181)
    rim = pl.DataFrame({"score": np.cos(angle), "score2": np.sin(angle), "angle": angle})
    circle = alt.Chart(data(rim)).mark_line(color=NEUTRAL, strokeWidth=1)
    return axes, [circle.encode(**axes, order="angle:Q")]


def _cuts(
    lines: pl.DataFrame,
    rows: pl.DataFrame,
    unit_circle: bool,
    axes: Mapping[str, Any],
    *,
    opacity: float,
    width: float,
) -> Chart:
    """Each line's chord of the unit circle, or else of a circle that holds the whole chart."""
    corner = np.abs(rows.select("score", "score2").to_numpy()).max(axis=0)
    radius = 1.0 if unit_circle else 1.2 * float(np.hypot(*corner))
    cut, across, up = lines.select("cutpoint", "normal", "normal2").to_numpy().T
    length = np.maximum(np.hypot(across, up), 1e-12)  # under 1 if there are more dimensions
    cut, across, up = cut / length, across / length, up / length
    half = np.sqrt(np.maximum(radius**2 - cut**2, 0))
    ends = {"score": cut * across - half * up, "score2": cut * up + half * across}
    ends |= {"end": cut * across + half * up, "end2": cut * up - half * across}
    chords = alt.Chart(data(pl.DataFrame(ends).filter(half > 0)))
    rules = chords.mark_rule(color=INK, opacity=opacity, strokeWidth=width, clip=True)
    return rules.encode(**axes, x2="end:Q", y2="end2:Q")


def _rings(rows: pl.DataFrame, axes: Mapping[str, Any]) -> Chart:
    rings = alt.Chart(data(rows)).mark_point(size=130, color=INK, strokeWidth=1.2, opacity=1)
    return rings.encode(**axes)


def _names(rows: pl.DataFrame, axes: Mapping[str, Any]) -> list[Chart]:
    """Each name above its member, on a white halo."""
    base = alt.Chart(data(rows.with_columns(_SHORT_NAME))).encode(**axes, text="label:N")
    halo = base.mark_text(dy=-12, fontSize=10, stroke="white", strokeWidth=2.5, opacity=0.8)
    return [halo, base.mark_text(dy=-12, fontSize=10, color=INK)]


def _party_shape(parties: pl.Series) -> Any:
    labels = sorted(parties.drop_nulls().unique())
    if not labels:
        return alt.value("circle")
    shapes = [_SHAPES[at % len(_SHAPES)] for at in range(len(labels))]
    return alt.Shape("party:N", title=None).scale(domain=labels, range=shapes)


def _labelled(table: pl.DataFrame) -> pl.DataFrame:
    party = pl.col("party").fill_null(_NO_PARTY) if table["party"].count() else pl.col("party")
    return table.with_columns(party, label=pl.coalesce("name", "id"))


def _thinned(rows: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    step = ceil(rows.height / _MOST_POINTS)
    note = f"One in {step} of {rows.height:,} is drawn." if step > 1 else ""
    return rows.gather_every(max(step, 1)), note


def _span(values: pl.Series) -> alt.Scale:
    low, high = float(values.to_numpy().min()), float(values.to_numpy().max())
    return alt.Scale(domain=[low - 0.04 * (high - low), high + 0.04 * (high - low)], nice=False)


def _tooltip() -> list[alt.Tooltip]:
    return [alt.Tooltip("label:N", title="Name"), alt.Tooltip("score:Q", format=".3f")]
