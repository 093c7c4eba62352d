"""Charts of a post-mortem."""

import altair as alt
import polars as pl

from hustings.errors import InputError
from hustings.forecasting.charts.forecast import even_line
from hustings.forecasting.postmortem.errors import PARTS
from hustings.output.chart_style import INK, OTHERS, WIDTH, Chart, data, finish, party_color

_MISSES, _CANDIDATES = 20, 15
_COLORS = {"nation": INK, "state": OTHERS[0], "race": OTHERS[1]}
_ABOUT = (
    "Each miss is split into what the whole nation shared, what the state shared, and the race's "
    "own part. A replacement is a usual candidate in the same place. All are in points of the "
    "two-party share."
)
_SIDE = pl.col("party").replace({"D": "Democrats", "R": "Republicans", "I": "independent"})
_ROW = alt.Step(18)


def overview(races: pl.DataFrame, candidates: pl.DataFrame, title: str) -> Chart:
    """Both charts, one above the other."""
    missed = races.drop_nulls("error")
    if missed.is_empty():
        raise InputError("No race had both parties, so there is nothing to chart.")
    panels = [_misses(missed), *([_performances(candidates)] if candidates.height else [])]
    stacked = alt.vconcat(*panels, spacing=28).resolve_scale(color="independent")
    return finish(stacked, title, _ABOUT)


def _misses(races: pl.DataFrame) -> Chart:
    wrong = races.filter("wrong")
    shown = (wrong if wrong.height else races).head(_MISSES)
    heading = "The wrong calls" if wrong.height else "The largest misses"
    if wrong.height > _MISSES:
        heading = f"The {_MISSES} widest of {wrong.height} wrong calls"
    parts = (
        shown.sort("error")
        .select("district", *((100 * pl.col(name)).alias(part) for name, part in PARTS.items()))
        .unpivot(index="district", variable_name="part", value_name="points")
        .drop_nulls()
    )
    used = [part for part in _COLORS if part in parts["part"]]
    bars = (
        alt.Chart(
            data(parts.with_columns(place=pl.col("part").replace_strict(used, range(len(used)))))
        )
        .mark_bar()
        .encode(
            x=alt.X("points:Q", title="Democrat's result less the forecast").axis(format="+~f"),
            y=alt.Y("district:N", sort=None, title=None),
            color=alt.Color("part:N", title=None).scale(
                domain=used, range=[_COLORS[part] for part in used]
            ),
            order="place:Q",
            tooltip=["district:N", "part:N", alt.Tooltip("points:Q", format="+.1f")],
        )
    )
    return (bars + even_line(x=0)).properties(width=WIDTH, height=_ROW, title=_heading(heading))


def _performances(candidates: pl.DataFrame) -> Chart:
    shown = candidates.head(_CANDIDATES).select(
        "party",
        candidate=pl.format("{} {}", "district", pl.coalesce("name", _SIDE)),
        points=100 * pl.col("above_replacement"),
    )
    base = alt.Chart(data(shown)).encode(
        x=alt.X("points:Q", title="Above a usual candidate"),
        y=alt.Y("candidate:N", sort=None, title=None).axis(labelLimit=220),
    )
    bars = base.mark_bar().encode(color=party_color(shown["party"]))
    values = base.mark_text(align="left", dx=3, color=INK).encode(
        text=alt.Text("points:Q", format="+.1f")
    )
    heading = _heading("Furthest above a replacement")
    return (bars + values).properties(width=WIDTH, height=_ROW, title=heading)


def _heading(text: str) -> alt.Title:
    return alt.Title(text, fontSize=13, anchor="start")
