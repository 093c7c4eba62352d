"""Who sits in Congress now, after any deaths, resignations and special elections."""

import datetime as dt

import polars as pl

from hustings.core.calendar import sitting_house
from hustings.core.offices import HOUSE, Office
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store, day_of
from hustings.data.publishers import legislators, returns
from hustings.data.record.sources import SOURCES
from hustings.files.linking import link

_MOST = 0.5  # of the newcomers; a few may have left, or be spelt otherwise


def roster(
    store: Store, elected: int, as_of: dt.date, office: Office = HOUSE
) -> pl.DataFrame | None:
    """``seat, bioguide, name, party`` of one chamber of the Congress chosen in ``elected``.

    It comes from the newest copy of the live roster made by ``as_of``, and is ``None`` if that
    copy is of another Congress, or if the office is not in Congress.
    """
    nominees = SOURCES[office.key].nominees if office.in_congress else None
    if nominees is None or sitting_house(as_of) < elected:
        return None
    path = store.optional(legislators.ROSTER, by=as_of)
    if path is None or sitting_house(day_of(path)) != elected:
        return None
    members = derived(legislators.ROSTER.name, [path], lambda: legislators.ROSTER.read(path))
    members = members.filter(office=office.key).drop("office")
    # A copy can be older than its date, so it must also show the last newcomers on record.
    counted = max(year for year in returns.at_hand(store, elected, office) if year <= elected)
    newcomers = nominees.newcomers(store, counted)
    found = link(newcomers, members.rename({"bioguide": "id"}), blocks=[("party",)]).ids
    return members if found.count() > _MOST * newcomers.height else None
