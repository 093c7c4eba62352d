"""Which election, and which day of its campaign, a job is about."""

import datetime as dt

from hustings.core import clock
from hustings.core.calendar import federal_cycle
from hustings.core.offices import GOVERNOR, HOUSE, Office
from hustings.errors import InputError
from hustings.files.typed import Day, day


def election_year(year: int | None, as_of: Day | None, office: Office = HOUSE) -> int:
    """The year asked for, or else the election that was next on ``as_of``, or is next today."""
    if year is not None:
        return year
    return office.next_election(clock.today() if as_of is None else day("as_of", as_of))


def as_of_day(year: int, as_of: Day | None, office: Office = HOUSE) -> dt.date:
    """The day asked for, no later than the election. By default its eve, or today if earlier."""
    election = office.election_day(year)
    previous = office.election_day(office.previous_election(year))
    if office == GOVERNOR:  # most are elected with Congress, and a campaign lasts as long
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
