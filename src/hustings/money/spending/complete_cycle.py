"""The latest election whose spending is on the record."""

import datetime as dt

from hustings.core.calendar import election_day
from hustings.core.offices import HOUSE
from hustings.data.cache.store import Store
from hustings.data.publishers import fec_reports
from hustings.data.record.finances import finances


def last_complete_cycle(store: Store, day: dt.date) -> int | None:
    """The latest election before ``day`` whose typical nominee had reported past election day."""
    for year in reversed(HOUSE.elections(min(fec_reports.CYCLES), HOUSE.last_election(day))):
        through = finances(store, year, books_close(year, day))["through"]
        if 2 * (through >= election_day(year)).sum() > through.count():
            return year
    return None


def books_close(year: int, day: dt.date) -> dt.date:
    """The day after a cycle's year-end reports are due, or ``day`` if that is earlier."""
    return min(dt.date(year + 1, 2, 1), day)
