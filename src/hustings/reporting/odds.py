"""The top of the page, and the range of outcomes."""

import polars as pl

from hustings.core.offices import offices_named
from hustings.forecasting.results.findings import PARTIES, listed, verdict
from hustings.forecasting.results.forecast import Forecast
from hustings.output.figures import chance
from hustings.output.glossary import Glossary
from hustings.output.page.parts import Block, Column, Figure, Listing, Pair, Side, Standing, Text
from hustings.reporting.contents import Contents

_TREND_HEIGHT = 440  # that of the two panels beside it


def chamber_name(forecast: Forecast) -> str:
    """``House``, ``House and Senate``; empty if it has none."""
    return listed([chamber.name for chamber in forecast.chambers])


def title(forecast: Forecast) -> str:
    """The finding in a line."""
    # Three chances are too many for a line, so the top of the ticket stands for them.
    top = [each for each in forecast.odds if each.chamber.popular_vote and len(forecast.odds) > 2]
    return verdict(top or forecast.odds)


def lead(forecast: Forecast) -> list[str]:
    """What stands under the title. Of several chambers, the details come with their charts."""
    return forecast.headline()[1:] if len(forecast.chambers) == 1 else forecast.sweep_lines()


def standings(contents: Contents) -> list[Standing]:
    """Each party's chance and seats in each chamber."""
    found = []
    for odds in contents.forecast.odds:
        if odds.control:
            sides = []
            for party, name in PARTIES.items():
                average = f"{odds.expected(party)} {odds.chamber.unit} on average"
                sides.append(Side(name, chance(odds.control[party]), average, odds.control[party]))
            found.append(Standing(contents.named(odds.chamber.office, ""), *sides))
    return found


def odds_blocks(contents: Contents) -> list[Block]:
    """The splits of control, the seats, and how they and the national vote have moved."""
    forecast = contents.forecast
    blocks: list[Block] = []
    if len(forecast.chambers) > 1:
        blocks += [Text(" ".join([x.range_line(), *x.standing_lines()])) for x in forecast.odds]
    if (splits := forecast.splits()) is not None:
        offices = offices_named(",".join(splits.drop("probability").columns))
        heading = (
            "Who controls Congress" if offices == offices_named("congress") else "Who has control"
        )
        columns = dict.fromkeys(splits.columns, Column()) | {"probability": Column(shown="shown")}
        splits = splits.with_columns(shown=pl.col("probability").map_elements(chance, pl.String))
        blocks.append(Listing(splits, heading, columns, forecast.glossary()))
    seats = [
        Figure(
            chamber.plot(),
            contents.named(office, chamber.chamber.unit.capitalize()),
            "Taller bars are likelier results.",
        )
        for office, chamber in contents.chambers.items()
    ]
    caption = "Each point uses only what was known on its day."
    moves = [
        Figure(series.plot(), contents.named(office, "The forecast over time"), caption)
        for office, series in contents.series.items()
    ]
    if forecast.trend is not None and forecast.trend.height:
        trend = forecast.plot("trend")
        beside = len(moves) == 1
        trend = trend.properties(height=_TREND_HEIGHT) if beside else trend
        moves.append(Figure(trend, "The generic ballot"))
    blocks.append(Pair(seats))
    if forecast.not_up is not None:
        blocks.append(_not_up(forecast.not_up, forecast.glossary("not_up")))
    return [*blocks, *(Pair(moves[at : at + 2]) for at in range(0, len(moves), 2))]


def _not_up(seats: pl.DataFrame, glossary: Glossary) -> Listing:
    if seats["office"].n_unique() == 1:
        seats = seats.drop("office")
    return Listing(seats, "Who holds the seats that are not up", glossary=glossary, folded=True)
