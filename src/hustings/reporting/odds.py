"""The top of the page, and the range of outcomes."""

import polars as pl

from hustings.core.offices import GOVERNOR, offices_named
from hustings.forecasting.chamber import TIE, Chamber
from hustings.forecasting.results.forecast import Forecast
from hustings.money.objective.contest import has_majority
from hustings.money.plans.result import PARTY_NAMES
from hustings.output.figures import chance
from hustings.output.page.parts import Block, Column, Figure, Listing, Pair, Side, Standing
from hustings.reporting.contents import Contents, chance_phrase, margin

_CONTROL = {"D": "Democratic", "R": "Republican", TIE: "Tied"}
_SEAT_WORDS = {GOVERNOR.key: "governorships"}  # for offices whose seats make no chamber
_FEW_SEATS = 20  # among fewer, a whole number would hide the finding
_TREND_HEIGHT = 440  # that of the two panels beside it


def chamber_name(forecast: Forecast) -> str:
    """``House``, ``House and Senate``; empty if it has none."""
    *others, last = (chamber.name for chamber in forecast.chambers)
    return f"{', '.join(others)} and {last}" if others else last


def title(contents: Contents) -> str:
    """The finding in a line."""
    forecast = contents.forecast
    if len(contents.chambers) > 1 and forecast.control is not None:
        bodies = [one for one in contents.chambers.values() if has_majority(one.chamber)]
        # Three chances are too many for a line, so the top of the ticket stands for them.
        top = [one for one in bodies if one.chamber.popular_vote and len(bodies) > 2]
        return _joint_title(top or bodies)
    if forecast.control is None:
        seats = sum(chamber.expected_seats for chamber in contents.chambers.values())
        total = sum(chamber.size for chamber in forecast.chambers)
        seats_word = _counted(forecast.chamber) if len(contents.chambers) == 1 else "seats"
        expected = f"{seats:.1f}" if total < _FEW_SEATS else f"{seats:.0f}"
        return f"Democrats can expect {expected} of these {total} {seats_word}"
    party, odds = _favourite(forecast)
    if chance(odds) == chance(_control(forecast, "R" if party == "D" else "D")):
        return f"The two parties have an even chance of winning {_prize(forecast)}"
    return f"{PARTY_NAMES[party]} have {chance_phrase(odds)} of winning {_prize(forecast)}"


def _joint_title(chambers: list[Forecast]) -> str:
    """Each chamber's favourite, who is named again only where the party changes."""
    clauses: list[str] = []
    named = None
    for chamber in chambers:
        party, odds = _favourite(chamber)
        clause = f"{chance_phrase(odds)} of winning {_prize(chamber)}"
        if named is None:
            clause = f"{PARTY_NAMES[party]} have {clause}"
        elif party != named:
            clause = f"{PARTY_NAMES[party]} {clause}"
        clauses.append(clause)
        named = party
    *others, last = clauses
    return f"{', '.join(others)}, and {last}" if others else last


def _prize(forecast: Forecast) -> str:
    if forecast.chamber.office in _SEAT_WORDS:
        return f"most {_counted(forecast.chamber)}"
    return f"the {name}" if (name := forecast.chamber.prize) else "a majority"


def _counted(chamber: Chamber) -> str:
    """``Senate seats``, ``governorships``."""
    return _SEAT_WORDS.get(chamber.office) or chamber.counted


def _control(forecast: Forecast, party: str) -> float:
    """One chamber's chance of going to ``party``."""
    assert forecast.control is not None
    return float(dict(forecast.control.rows()).get(party, 0.0))


def _favourite(forecast: Forecast) -> tuple[str, float]:
    party = max("DR", key=lambda party: _control(forecast, party))
    return party, _control(forecast, party)


def lead(forecast: Forecast) -> str:
    """One chamber's likely seats for its favourite, and how many it needs."""
    chamber, (low, high) = forecast.chamber, forecast.seat_interval()
    party = "D" if forecast.control is None else _favourite(forecast)[0]
    if party == "R":
        low, high = chamber.size - high, chamber.size - low
    seats = _counted(chamber)
    verb = "hold" if chamber.size > chamber.seats_up else "win"
    span = f"between {low} and {high}" if low < high else str(low)
    line = f"Four times in five, {PARTY_NAMES[party]} {verb} {span} {seats}"
    if chamber.size > chamber.seats_up:
        held = chamber.dem_held if party == "D" else chamber.rep_held
        line += f", counting their {held} that are not up"
    if chamber.needed is None:
        return f"{line}."
    theirs = chamber if party == "D" else chamber.mirrored()
    needed = theirs.dem_held + (theirs.needed or 0)
    if chamber.tie_break is not None:
        return f"{line}. They need {needed}, or {needed - 1} and the vice presidency."
    tie = _control(forecast, TIE)
    line += f". They need {needed}" + (f"; the chance of a tie is {chance(tie)}." if tie else ".")
    if chamber.popular_vote is not None:
        line += f" The expected margin in the popular vote is {margin(forecast.national_vote)}."
    return line


def standings(contents: Contents) -> list[Standing]:
    """Each party's chance and seats in each chamber."""
    found = []
    for office, forecast in contents.chambers.items():
        if forecast.control is not None:
            seats = round(forecast.expected_seats)
            sides = []
            for party, count in (("D", seats), ("R", forecast.chamber.size - seats)):
                odds, average = (
                    _control(forecast, party),
                    f"{count} {forecast.chamber.unit} on average",
                )
                sides.append(Side(PARTY_NAMES[party], chance(odds), average, odds))
            found.append(Standing(contents.named(office, ""), *sides))
    return found


def odds_blocks(contents: Contents) -> list[Block]:
    """The splits of control, the seats, and how they and the national vote have moved."""
    forecast = contents.forecast
    blocks: list[Block] = []
    if len(contents.chambers) > 1 and forecast.control is not None:
        splits = forecast.control.sort("probability", descending=True).with_columns(
            pl.exclude("probability").replace(_CONTROL),
            shown=pl.col("probability").map_elements(chance, pl.String),
        )
        columns = dict.fromkeys(forecast.control.columns, Column())
        columns["probability"] = Column(shown="shown")
        offices = offices_named(",".join(forecast.control.drop("probability").columns))
        heading = (
            "Who controls Congress" if offices == offices_named("congress") else "Who has control"
        )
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
    return [*blocks, Pair(seats), *(Pair(moves[at : at + 2]) for at in range(0, len(moves), 2))]
