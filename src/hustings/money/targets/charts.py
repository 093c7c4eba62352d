"""The chart of a target list."""

import altair as alt
import polars as pl

from hustings.output.chart_style import DEMOCRAT, REPUBLICAN, Chart, data, finish

_MOST_BARS = 40


def target_bars(table: pl.DataFrame, party: str, stances: list[str], title: str) -> Chart:
    """A bar for each of the first races, in the colour of the party that defends it.

    ``stances`` has the words for defence and offence.
    """
    colors = [DEMOCRAT, REPUBLICAN] if party == "D" else [REPUBLICAN, DEMOCRAT]
    rows = table.head(_MOST_BARS).select("district", "tier", "stance", "in_play_prob")
    bars = (
        alt.Chart(data(rows), height=alt.Step(16))
        .mark_bar()
        .encode(
            x=alt.X("in_play_prob:Q", title="Chance of being in play")
            .axis(format="%", tickCount=5)
            .scale(domain=[0, 1]),
            y=alt.Y("district:N", title=None, sort=None),
            color=alt.Color("stance:N", title=None).scale(domain=stances, range=colors),
            tooltip=["district:N", "tier:N", alt.Tooltip("in_play_prob:Q", format=".0%")],
        )
    )
    cut = f"The first {_MOST_BARS} of {table.height:,} races."
    return finish(bars, title, cut if table.height > _MOST_BARS else "")
