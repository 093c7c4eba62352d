"""The notice that an input ends long before the day of a forecast."""

import datetime as dt

from hustings.core.notes import CHANGES, Note

_FRESH_DAYS = 30


def stale(
    what: str, newest: dt.date | None, as_of: dt.date, *, which: str = "newest"
) -> list[Note]:
    """A note if the ``newest`` of ``what`` (in the singular) is over 30 days old; else none."""
    if newest is None or (days := (as_of - newest).days) <= _FRESH_DAYS:
        return []
    text = "STALE INPUT. The {which} {input} is from {date}, {days} days before {as_of}."
    return [
        Note(
            "stale-input",
            CHANGES,
            text,
            which=which,
            input=what,
            date=newest,
            days=days,
            as_of=as_of,
        )
    ]
