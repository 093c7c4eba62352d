"""The New York Times's polls of each office, of the generic ballot and of approval, from 2025."""

import datetime as dt
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import polars as pl

from hustings.core import clock
from hustings.core.calendar import president_elected_before
from hustings.core.offices import GOVERNOR, HOUSE, SENATE, Office
from hustings.core.tables.polls import ROW_SCHEMA
from hustings.data.cache.download import has_no_rows
from hustings.data.cache.entry import FOREVER, Entry, github
from hustings.data.publishers import approval
from hustings.files.elections.polls import read_polls
from hustings.files.reading.unpack import unpacked

_CREDIT = "The New York Times"
_TERMS = "CC BY 4.0"


def _read(path: Path, offices: Sequence[Office] = (HOUSE,)) -> pl.DataFrame:
    """Before a cycle's first poll, a feed may be a header alone."""
    if has_no_rows(path) and b"pollster" in unpacked(path):
        return ROW_SCHEMA.to_frame()
    return read_polls(path, "New York Times", offices)


def _polls_of_coming_elections(rows: pl.DataFrame) -> int:
    """A feed may drop an election once it is over, and its pinned copy then has those polls."""
    return rows.filter(pl.col("election") >= clock.today())["poll"].n_unique()


def _polls_of_this_term(rows: pl.DataFrame) -> int:
    """The approval feed may start again with each president."""
    elected = president_elected_before(clock.today().year)
    return rows.filter(pl.col("end") >= dt.date(elected + 1, 1, 20)).height


def _feed(
    name: str, office: Office, behind: Entry[pl.DataFrame] | None = None
) -> Entry[pl.DataFrame]:
    return Entry(
        name=name,
        url=f"https://www.nytimes.com/newsgraphics/polls/{office.key}.csv",
        path=f"elections/nyt-polls/{office.key}.csv",
        read=partial(_read, offices=[office]),
        credit=_CREDIT,
        terms=_TERMS,
        updated_until=FOREVER,
        count=_polls_of_coming_elections,
        behind=behind,
    )


CYCLE_2026 = Entry(
    name="polls-2026",
    url=github(
        "thisismactan/US-2026",
        "0a8b4b6dea3800926770f4ff9a183501814e7c84",
        "data/polls/house_polls_2026.csv",
    ),
    path="elections/nyt-polls/house_polls_2026.csv",
    sha256="391a302d3e814ddad0b922038715fc37dfb27eb4066298047913f3d5bb7bd2db",
    read=_read,
    credit=_CREDIT,
    terms=_TERMS,
)
PAST_CYCLES = (CYCLE_2026,)
CURRENT = _feed("polls-current", HOUSE, behind=CYCLE_2026)

APPROVAL = Entry(
    name="approval-current",
    url="https://www.nytimes.com/newsgraphics/polls/approval/president.csv",
    path="elections/nyt-polls/president.csv",
    read=approval.read_feed,
    credit=_CREDIT,
    terms=_TERMS,
    updated_until=FOREVER,
    count=_polls_of_this_term,
)
APPROVAL_2026 = Entry(
    name="approval-2026-08-22",
    url=github("davidmold/spockpoll", "d91b8049f9570cf62a403a42f1ecaf6a08d11eac", "president.csv"),
    path="elections/nyt-polls/approval_2026-08-22.csv",
    sha256="a4bfb8caa78feff828786a64d1dc0b886c1abfe716a3e46af87fb0c43536a09d",
    read=approval.read_feed,
    credit=_CREDIT,
    terms=_TERMS,
)
_SENATE_2026 = Entry(
    name="polls-senate-2026",
    url=github(
        "thisismactan/US-2026",
        "0a8b4b6dea3800926770f4ff9a183501814e7c84",
        "data/polls/senate_polls_2026.csv",
    ),
    path="elections/nyt-polls/senate_polls_2026.csv",
    sha256="f3ee8a3b47349d2ce690dd7ff2a0f7fcd60d230573d30a70ad1fcee398ba8437",
    read=partial(_read, offices=[SENATE]),
    credit=_CREDIT,
    terms=_TERMS,
)
STATEWIDE = {
    SENATE: (_feed("polls-senate-current", SENATE), _SENATE_2026),
    GOVERNOR: (_feed("polls-governor-current", GOVERNOR),),
}
"""Each statewide office's feed, and then its pinned cycles."""

ENTRIES = (CURRENT, *PAST_CYCLES, *STATEWIDE[SENATE], *STATEWIDE[GOVERNOR], APPROVAL, APPROVAL_2026)
