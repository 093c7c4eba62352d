"""Seats that their holders leave in mid-term, and the Senate's special elections that follow.

Nobody is a senator and a governor at once, so whoever wins one office vacates the other. A new
name in the roster of Congress shows any other vacancy.
"""

import datetime as dt

import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.offices import Office
from hustings.data.record.statewide.holders import APPOINTED, ELECTED, VACATED, as_events
from hustings.wording import option

# Each state's rule as of 2026, model-labelled from summaries of its statutes. In a state that is in
# neither list, an appointee serves until the next general election for Congress.
_WITHIN_MONTHS = (
    *("AK", "AL", "CT", "KY", "LA", "MA", "MS", "MT", "ND"),
    *("OK", "OR", "RI", "TX", "UT", "VT", "WA", "WI"),
)
_ANY_NOVEMBER = ("MN", "NJ", "PA", "VA")

_PARTIES = {"D": "Democrats", "R": "Republicans"}


def vacated(events: pl.DataFrame, races: pl.DataFrame, moves: pl.DataFrame) -> pl.DataFrame:
    """An event for each holder who won the other office while their own seat was not up.

    Their successor is taken to be of their party: a new governor names the senator who follows
    them, and a governor is followed by their lieutenant.

    Args:
        events: One office's changes of holder.
        races: Its races.
        moves: ``person, year, decided`` of the other office's winners.
    """
    tenures = events.sort("day", maintain_order=True).with_columns(
        until=pl.col("day").shift(-1).over("seat").fill_null(dt.date.max)
    )
    sitting = tenures.join(moves, on="person").filter(
        pl.col("decided").is_between("day", "until", closed="none")
    )
    leaving = sitting.join(races, on=["seat", "year"], how="anti")
    day = pl.col("decided") + dt.timedelta(days=1)
    return as_events(leaving.select("seat", "party", day=day, how=pl.lit(VACATED))).sort("seat")


def unelected(events: pl.DataFrame, races: pl.DataFrame, office: Office) -> pl.DataFrame:
    """The seats that have had no race since their holder ``left`` on a ``day``.

    Each has its ``state``, its holder's ``party``, whether it is still ``vacant``, and the year
    of its ``special`` election. That is null if the state holds it on a day of its own, and for a
    governor, whose successor serves out the term.
    """
    last_race = races.group_by("seat").agg(pl.first("state"), pl.max("election"))
    rows = events.sort("day", maintain_order=True).join(last_race, on="seat", maintain_order="left")
    how, day = pl.col("how"), pl.col("day")
    elected = pl.max_horizontal(day.filter(how == ELECTED).max().over("seat"), "election")
    seats = (
        rows.with_columns(left=pl.col("name").shift().over("seat"))
        .filter(how.is_in([APPOINTED, VACATED]), day > elected)
        .group_by("seat", maintain_order=True)
        .agg(pl.first("state", "left", "day"), pl.last("party"), vacant=how.last() == VACATED)
    )
    years = [_special_year(state, left, office) for state, left in seats["state", "day"].rows()]
    return seats.with_columns(special=pl.Series(years, dtype=pl.Int64)).sort("seat")


def vacancy_notes(seats: pl.DataFrame, year: int) -> list[Note]:
    """A note, for a forecast of ``year``, on each :func:`unelected` seat that is still vacant."""
    notes = []
    for seat in seats.filter("vacant").iter_rows(named=True):
        text = "{left} won another office and leaves {seat}. "
        remedy = f"Name its holder with the event seated, in {option('events')}."
        if seat["special"] == year:
            text += "Its special election counts as an open race until the appointee is known."
        elif seat["special"]:
            text += "Its special election, in {special}, is not forecast: it counts for {party}."
        else:
            text += "Until their successor is known, it counts for {party}."
        facts = {name: seat[name] for name in ("seat", "left", "special")}
        party = _PARTIES.get(seat["party"], "neither party")
        notes.append(Note("vacancy", ASSUMPTION, text, remedy, **facts, party=party))
    return notes


def _special_year(state: str, left: dt.date, office: Office) -> int | None:
    if not office.in_congress or state in _WITHIN_MONTHS:
        return None
    if state in _ANY_NOVEMBER:
        return left.year + (left > office.election_day(left.year))
    return office.next_election(left)
