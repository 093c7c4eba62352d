"""Which election, and which day of its campaign, a job is about."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from hustings.core import clock
from hustings.core.calendar import federal_cycle
from hustings.core.offices import HOUSE, Office
from hustings.data.cache.store import Store
from hustings.errors import InputError
from hustings.files.typed import Day, day


@dataclass(frozen=True, eq=False)
class Request:
    """What an office's sources are asked for: its races up to ``year``, as known on a ``day``.

    Attributes:
        roster: The office's members in the Congress elected in a year, as listed by a day; or
            ``None`` if there is no such list.
    """

    store: Store
    office: Office
    year: int
    day: dt.date
    roster: Callable[[int, dt.date], pl.DataFrame | None]


def primaries_end(year: int) -> dt.date:
    """The day from which a past election's map and candidates count as known.

    By 1 September every map is drawn, and only the few states that vote that month lack nominees.
    """
    return dt.date(year, 9, 1)


def election_year(year: int | None, as_of: Day | None, office: Office = HOUSE) -> int:
    """The year asked for, or else the election that was next on ``as_of``, or is next today."""
    if year is not None:
        return year
    return office.next_election(clock.today() if as_of is None else day("as_of", as_of))


def as_of_day(year: int, as_of: Day | None, office: Office = HOUSE) -> dt.date:
    """The day asked for, no later than the election. By default its eve, or today if earlier."""
    election = office.election_day(year)
    if office.is_own:
        previous = office.election_day(office.previous_election(year))
    else:  # whatever its term, a public office's campaign lasts as long as that for Congress
        previous = office.election_day(HOUSE.previous_election(federal_cycle(year)))
    if as_of is None:
        eve = election - dt.timedelta(days=1)
        return min(eve, max(clock.today(), previous + dt.timedelta(days=1)))
    date = day("as_of", as_of)
    if date <= previous:
        raise InputError(
            f"A forecast of {year} builds on the election of {previous}, so its date must be "
            f"later than that; got {date}."
        )
    return min(date, election)
