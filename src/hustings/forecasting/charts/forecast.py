"""A forecast's charts: its races, its seats, its tipping points and its movement."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import polars as pl

from hustings.core.tables.ratings import rating
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.charts.tiles import COLOURS
from hustings.output.chart_style import DEMOCRAT, INK, NEUTRAL, REPUBLICAN, Chart, data, finish
from hustings.output.figures import chance

_ROWS = 30
_ROW = alt.Step(15)
_WIDEST_MARGIN = 40  # points
_LEAST_EFFECT = 0.0005
_LABEL_ROOM = 36  # pixels

_PANEL_WIDTH, _PANEL_HEIGHT = 560, 170
_CONTROL = {"Republican majority": REPUBLICAN, "Tie": NEUTRAL, "Democratic majority": DEMOCRAT}

_TIPPING_ROWS = 15

_MOVED_ROWS = 25
_MARGIN = 25  # pixels, or a steady interval would fill the chart and pass for its background


def side_color(field: str, even: float = 0) -> alt.ColorValue:
    """Blue where ``field`` favours Democrats, and red elsewhere."""
    democratic = {"test": f"datum.{field} > {even}", "value": DEMOCRAT}
    return alt.ColorValue(REPUBLICAN, condition=democratic)


def even_line(**at: float) -> Chart:
    """A dashed rule at ``x`` or ``y``."""
    rule = alt.Chart({"values": [{}]}).mark_rule(color=NEUTRAL, strokeDash=[4, 3])
    return rule.encode(**{axis: alt.datum(value) for axis, value in at.items()})


def closest_races(table: pl.DataFrame, title: str) -> Chart:
    """The shares of the closest races, with 80% and 95% intervals."""
    closest = table.sort((pl.col("dem_win_prob") - 0.5).abs(), maintain_order=True).head(_ROWS)
    columns = ("district", "dem_share", "dem_win_prob", "lower80", "upper80", "lower", "upper")
    closest = closest.sort("dem_share", descending=True).select(columns)
    closest = closest.with_columns(pl.col("dem_win_prob").map_elements(chance, pl.String))
    base = alt.Chart(data(closest)).encode(
        y=alt.Y("district:N", sort=None, title=None),
        color=side_color("dem_share", 0.5),
        tooltip=["district:N", "dem_win_prob:N"],
    )
    share = (
        alt.X("lower:Q", title="Democratic two-party share")
        .scale(zero=False)
        .axis(format="%", tickCount=8)
    )
    chart = alt.layer(
        base.mark_rule().encode(x=share, x2="upper:Q"),
        base.mark_rule(strokeWidth=4, opacity=0.5).encode(x="lower80:Q", x2="upper80:Q"),
        base.mark_circle(size=50, opacity=1).encode(x="dem_share:Q"),
        even_line(x=0.5),
    )
    return finish(chart.properties(height=_ROW), title, "The closest races; 80% and 95% intervals")


def by_margin(table: pl.DataFrame, chamber: Chamber, title: str) -> Chart:
    """A chamber's races from the most Democratic down, with each party's running total of votes.

    Each party counts from its own end, and the two meet at the race that decides it.
    """
    share, worth, needed = pl.col("dem_share"), pl.col("worth"), chamber.needed or 0
    ordered = table.with_columns(worth=chamber.worth).sort(share, descending=True)
    dem, rep = worth.cum_sum(), worth.cum_sum(reverse=True)
    decides = (dem >= needed) & (dem - worth < needed)
    name = pl.col("district").str.strip_suffix(f"-{chamber.office}")
    rows = ordered.select(
        "district",
        *((200 * (pl.col(x) - 0.5)).alias(x) for x in ("dem_share", "lower80", "upper80")),
        pl.col("dem_win_prob").map_elements(chance, pl.String),
        label=pl.format("{} ({})", name, worth),
        decides=decides,
        total=pl.when(decides)
        .then(pl.format("D {} or R {}", dem, rep))
        .when(dem < needed)
        .then(pl.format("D {}", dem))
        .otherwise(pl.format("R {}", rep)),
    ).with_columns(pl.col(pl.Float64).clip(-_WIDEST_MARGIN, _WIDEST_MARGIN))
    base = alt.Chart(data(rows)).encode(
        y=alt.Y("label:N", sort=rows["label"].to_list(), title=None),
        tooltip=["district:N", "dem_win_prob:N"],
    )
    lead = (
        alt.X("lower80:Q", title="Margin in points, with its 80% interval")
        .scale(domain=[-_WIDEST_MARGIN, _WIDEST_MARGIN], reverse=True)
        .axis(
            labelExpr="datum.value ? (datum.value > 0 ? 'D +' : 'R +') + abs(datum.value) : 'Even'"
        )
    )
    color = side_color("dem_share")
    chart = alt.layer(
        base.transform_filter("datum.decides").mark_rect(color=COLOURS["Toss-up"]),
        even_line(x=0),
        base.mark_rule(strokeWidth=4, opacity=0.4).encode(x=lead, x2="upper80:Q", color=color),
        base.mark_circle(size=50, opacity=1).encode(x="dem_share:Q", color=color),
        base.mark_text(align="left", dx=8, color=INK).encode(x=alt.value("width"), text="total:N"),
    )
    subtitle = (
        f"Each party's running total is on the right; the shaded row brings one to {needed}. "
        f"Margins past {_WIDEST_MARGIN} are at the edge."
    )
    return finish(chart.properties(height=_ROW), title, subtitle)


def trend(path: pl.DataFrame, polls: pl.DataFrame | None, title: str) -> Chart:
    """The national vote (``date, dem_share, lower, upper``) over the generic-ballot polls."""
    share = alt.Y("dem_share:Q", title="Democratic two-party share").scale(zero=False)
    when = alt.X("date:T", title=None).axis(format="%b %Y", tickCount=5)
    base = alt.Chart(data(path)).encode(x=when)
    layers = [
        base.mark_area(color=NEUTRAL, opacity=0.25).encode(y="lower:Q", y2="upper:Q"),
        base.mark_line(color=INK).encode(y=share.axis(format="%")),
        even_line(y=0.5),
    ]
    if polls is not None and polls.height and path.height:
        shown = polls.filter(pl.col("date") >= path["date"].min())
        dots = alt.Chart(data(shown.select("date", "dem_share", "pollster")))
        tips = ["pollster:N", "date:T", alt.Tooltip("dem_share:Q", format=".1%")]
        layers.insert(
            0,
            dots.mark_circle(size=18, opacity=0.35).encode(
                x=when, y="dem_share:Q", color=side_color("dem_share", 0.5), tooltip=tips
            ),
        )
    return finish(
        alt.layer(*layers), title, "The national trend with its 95% interval, and the polls"
    )


def house_effects(effects: pl.DataFrame, title: str) -> Chart:
    """The busiest pollsters' ``house_effect``, two standard errors either way."""
    effect, margin = pl.col("house_effect"), 2 * pl.col("se")
    shown = effects.sort("polls", descending=True, maintain_order=True).head(_ROWS)
    shown = shown.sort(effect, descending=True).with_columns(
        low=effect - margin, high=effect + margin
    )
    base = alt.Chart(data(shown)).encode(
        y=alt.Y("pollster:N", sort=None, title=None).axis(labelLimit=240),
        color=side_color("house_effect"),
        tooltip=["pollster:N", "polls:Q", alt.Tooltip("house_effect:Q", format="+.1%")],
    )
    lean = alt.X("low:Q", title="Added to the Democratic share").axis(format="+%")
    chart = alt.layer(
        base.mark_rule().encode(x=lean, x2="high:Q"),
        base.mark_circle(size=50, opacity=1).encode(x="house_effect:Q"),
        even_line(x=0),
    )
    return finish(chart.properties(height=_ROW), title, "House effects of the busiest pollsters")


def cause_steps(effects: pl.DataFrame) -> pl.DataFrame:
    """Each district's causes, largest first, with the ``start`` and ``end`` of their steps.

    A cause that rounds to nothing is left out.
    """
    effect = pl.col("effect")
    end = 0.5 + effect.cum_sum().over("district")
    ordered = effects.sort("district", -effect.abs(), maintain_order=True)
    steps = ordered.with_columns(
        pl.col("cause").str.replace_all("_", " "), start=end - effect, end=end
    )
    return steps.filter((effect.abs() >= _LEAST_EFFECT) | pl.col("district").is_first_distinct())


def causes(effects: pl.DataFrame, district: str, title: str) -> Chart:
    """One race's ``cause, effect``, as steps from an even race to its share."""
    base = (
        alt.Chart(data(cause_steps(effects)))
        .transform_calculate(
            points="format(100 * datum.effect, '+.1f')", right="max(datum.start, datum.end)"
        )
        .encode(y=alt.Y("cause:N", sort=None, title=None))
    )
    share = alt.X("start:Q", title="Democratic two-party share").axis(format=".1~%", tickCount=5)
    bars = base.mark_bar().encode(
        x=share.scale(zero=False, nice=False, padding=_LABEL_ROOM),
        x2="end:Q",
        color=side_color("effect"),
        tooltip=[
            alt.Tooltip("cause:N", title="Cause"),
            alt.Tooltip("points:N", title="Points added"),
            alt.Tooltip("end:Q", title="Share so far", format=".1%"),
        ],
    )
    values = base.mark_text(align="left", dx=4, color=INK).encode(x="right:Q", text="points:N")
    total = 0.5 + float(effects["effect"].sum())
    subtitle = f"{district}: from an even race to {total:.1%}, in points of the Democratic share"
    chart = (even_line(x=0.5) + bars + values).properties(height=alt.Step(22))
    return finish(chart, title, subtitle)


def poll_weights(weights: pl.DataFrame, title: str) -> Chart:
    """Each polled district's ``poll_weight`` against its number of ``polls``."""
    polled = weights.filter(pl.col("polls") > 0)
    dots = (
        alt.Chart(data(polled))
        .mark_circle(size=45, color=INK, opacity=0.4)
        .encode(
            x=alt.X("polls:Q", title="Polls of the district").axis(tickMinStep=1, format="d"),
            y=alt.Y("poll_weight:Q", title="Weight on polls").scale(domain=[0, 1]).axis(format="%"),
            tooltip=["district:N", alt.Tooltip("poll_weight:Q", format=".0%")],
        )
    )
    return finish(dots, title, "The weight on polls; the rest is on the fundamentals")


def seat_distribution(
    seats: pl.DataFrame, chambers: Sequence[Chamber], title: str, subtitle: str
) -> Chart:
    """A bar for each number of seats (``dem_seats, probability``), coloured by who holds power."""
    if len(chambers) == 1:
        return finish(
            seat_bars(seats, chambers[0], f"Democratic {chambers[0].unit}"), title, subtitle
        )
    panels = [
        seat_bars(seats.filter(office=chamber.office), chamber, f"Democratic {chamber.counted}")
        for chamber in chambers
    ]
    sized = [panel.properties(width=_PANEL_WIDTH, height=_PANEL_HEIGHT) for panel in panels]
    return finish(alt.vconcat(*sized).resolve_scale(color="independent"), title, subtitle)


def seat_bars(seats: pl.DataFrame, chamber: Chamber, axis: str) -> alt.Chart:
    """One chamber's bars, with no title."""
    count, chance = pl.col("dem_seats"), pl.col("probability")
    enough = chamber.dem_held + (chamber.needed or 0)
    republican, tie, democratic = map(pl.lit, _CONTROL)
    shown = seats.filter(chance > chance.max() / 500).with_columns(
        start=count - 0.42,
        end=count + 0.42,
        control=pl.when(count >= enough)
        .then(democratic)
        .when(count == enough - 1, pl.lit(chamber.can_tie))
        .then(tie)
        .otherwise(republican),
    )
    kinds = [kind for kind in _CONTROL if kind != "Tie" or chamber.can_tie]
    control = alt.Scale(domain=kinds, range=[_CONTROL[kind] for kind in kinds])
    bars: alt.Chart = (
        alt.Chart(data(shown))
        .mark_rect()
        .encode(
            x=alt.X("start:Q", title=axis)
            .scale(zero=False, nice=False)
            .axis(grid=False, format="d", tickMinStep=1, tickCount=10),
            x2="end:Q",
            y=alt.Y("probability:Q", title="Chance").axis(format="%", tickCount=4),
            y2=alt.datum(0),
            color=alt.Color("control:N", scale=control, title=None)
            if chamber.needed is not None
            else alt.value(NEUTRAL),
            tooltip=[
                alt.Tooltip("dem_seats:Q", title=f"Democratic {chamber.unit}"),
                alt.Tooltip("probability:Q", title="Chance", format=".1%"),
            ],
        )
    )
    return bars


def tipping_bars(table: pl.DataFrame, title: str) -> Chart:
    """A bar for each likeliest ``tipping_prob``, in a panel for each ``office``."""
    offices = table.partition_by("office") if "office" in table.columns else [table]
    panels = [_tipping_bars(races, named=len(offices) > 1) for races in offices]
    chart = alt.vconcat(*panels) if len(panels) > 1 else panels[0]
    return finish(chart, title, "The chance that each race gives the winner its majority.")


def _tipping_bars(races: pl.DataFrame, *, named: bool) -> Chart:
    chance = pl.col("tipping_prob")
    shown = races.filter(chance > 0).head(_TIPPING_ROWS)
    shown = shown.select("district", chance, rating=rating(pl.col("dem_win_prob")).cast(pl.String))
    used = [name for name in COLOURS if name in shown["rating"]]
    axis = f"{races['office'][0].capitalize()}: chance" if named else "Chance"
    room = 1.12 * max(shown["tipping_prob"], default=1)  # for the longest bar's label
    base = alt.Chart(data(shown)).encode(
        x=alt.X("tipping_prob:Q", title=f"{axis} of being the tipping point")
        .scale(domain=[0, room], nice=False)
        .axis(format=".1~%", tickCount=4),
        y=alt.Y("district:N", sort=None, title=None),
    )
    bars = base.mark_bar(cursor="pointer").encode(
        color=alt.Color("rating:N", title=None).scale(domain=used, range=[COLOURS[x] for x in used])
    )
    labels = base.mark_text(align="left", dx=4, color=INK).encode(
        text=alt.Text("tipping_prob:Q", format=".1%")
    )
    return (bars + labels).properties(height=alt.Step(20))


def over_time(chambers: Sequence[tuple[Chamber, pl.DataFrame]], title: str, subtitle: str) -> Chart:
    """Each chamber's Democratic seats with their 80% interval, above its chance of a majority."""
    panels = []
    for chamber, days in chambers:
        seats, *majority = _panels(chamber, days)
        panels += [seats.properties(title=chamber.name) if len(chambers) > 1 else seats, *majority]
    if len(panels) == 1:
        return finish(panels[0], title, subtitle)
    return finish(alt.vconcat(*(panel.properties(height=200) for panel in panels)), title, subtitle)


def _panels(chamber: Chamber, days: pl.DataFrame) -> list[Any]:
    base = alt.Chart(data(days)).encode(x=alt.X("date:T", title=None).axis(format="%-d %b %y"))
    count = alt.Y("dem_seats:Q", title=f"Democratic {chamber.unit}, 80% interval")
    count = count.scale(zero=False, padding=_MARGIN)
    seats = alt.layer(
        base.mark_area(color=DEMOCRAT, opacity=0.2).encode(y="lower80:Q", y2="upper80:Q"),
        base.mark_line(color=DEMOCRAT).encode(y=count),
    )
    if chamber.needed is None:
        return [seats]
    chance = alt.Y("dem_majority_prob:Q", title="Chance of a Democratic majority")
    majority = base.mark_line(color=DEMOCRAT).encode(y=chance.scale(domain=[0, 1]).axis(format="%"))
    return [seats + even_line(y=chamber.dem_held + chamber.needed), majority + even_line(y=0.5)]


def largest_moves(changes: pl.DataFrame, title: str, subtitle: str) -> Chart:
    """A line from each race's earlier win probability to a dot at its later one."""
    base = alt.Chart(data(changes.head(_MOVED_ROWS))).encode(
        y=alt.Y("district:N", sort=None, title=None),
        color=side_color("win_prob_change"),
        tooltip=["district:N", alt.Tooltip("win_prob_change:Q", format="+.0%")],
    )
    chance = alt.X("dem_win_prob_before:Q", title="Chance that the Democrat wins; the dot is later")
    chart = alt.layer(
        base.mark_rule(strokeWidth=2).encode(
            x=chance.scale(domain=[0, 1]).axis(format="%"), x2="dem_win_prob:Q"
        ),
        base.mark_circle(size=60, opacity=1).encode(x="dem_win_prob:Q"),
        even_line(x=0.5),
    )
    return finish(chart.properties(height=alt.Step(15)), title, subtitle)
