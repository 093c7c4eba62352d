"""Each office's returns, best first. An election comes from the first that has it."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.offices import GOVERNOR, HOUSE, PRESIDENT, SENATE, Office
from hustings.data.cache.entry import Entry
from hustings.data.cache.store import Store
from hustings.data.publishers import fte_results, jacksonjude, medsl, presidential, scorvec


@dataclass(frozen=True)
class Returns:
    """A file with a row per candidate.

    Attributes:
        entry: The file.
        years: The elections in it.
        unofficial: What kind of count it is, if it is not certified.
        office: What its races are for.
        whose: What names that office in a note on unofficial results.
    """

    entry: Entry[pl.DataFrame]
    years: Sequence[int]
    unofficial: str | None = None
    office: Office = HOUSE
    whose: str = ""


RETURNS = [
    Returns(medsl.HOUSE, HOUSE.elections(medsl.FIRST_YEAR, medsl.LAST_YEAR)),
    Returns(
        scorvec.HOUSE,
        [scorvec.YEAR],
        unofficial="the count of 9 November, when California and Washington were far from "
        "complete; later reports settle the races that were uncalled",
    ),
    Returns(
        fte_results.SENATORS,
        range(fte_results.FIRST_SENATE, fte_results.LAST_YEAR + 1),
        office=SENATE,
    ),
    Returns(
        scorvec.statewide_entry(SENATE),
        [scorvec.YEAR],
        unofficial="the count of 9 November, which has no votes for Alaska or Maine; later "
        "reports settle Alaska and Mississippi",
        office=SENATE,
        whose=" for the Senate",
    ),
    Returns(
        fte_results.GOVERNORS,
        range(fte_results.FIRST_GOVERNOR, fte_results.LAST_YEAR + 1),
        office=GOVERNOR,
    ),
    Returns(jacksonjude.GOVERNORS, jacksonjude.YEARS, office=GOVERNOR),
    Returns(
        scorvec.statewide_entry(GOVERNOR),
        [scorvec.YEAR],
        unofficial="the count of 9 November, which has votes for only 10 of the 36 governors; "
        "one later report settles Alaska",
        office=GOVERNOR,
        whose=" for governors",
    ),
    Returns(
        presidential.RETURNS,
        PRESIDENT.elections(presidential.FIRST_YEAR, presidential.LAST_YEAR),
        office=PRESIDENT,
    ),
]


def by_year(office: Office = HOUSE) -> dict[int, Returns]:
    """The source of each election, in order."""
    ours = [source for source in RETURNS if source.office == office]
    return dict(sorted({year: one for one in reversed(ours) for year in one.years}.items()))


def at_hand(store: Store, year: int, office: Office = HOUSE) -> dict[int, Returns]:
    """The source of each certified election, and of each later one to ``year`` that can be had."""
    return {
        each: source
        for each, source in by_year(office).items()
        if source.unofficial is None or (each <= year and store.optional(source.entry))
    }


def last_counted(office: Office = HOUSE) -> int:
    """The last election that has returns in the catalogue, official or not."""
    return max(by_year(office))


def last_certified(office: Office = HOUSE) -> int:
    """The last election that has certified returns."""
    return max(year for year, source in by_year(office).items() if source.unofficial is None)


def unofficial_notes(years: list[int], office: Office = HOUSE) -> list[Note]:
    """A note on each of ``years`` whose returns are not certified."""
    return [
        Note(
            "unofficial-results",
            ASSUMPTION,
            "The results of {year}{whose} are unofficial: {count}.",
            year=year,
            whose=source.whose,
            count=source.unofficial,
        )
        for year, source in by_year(office).items()
        if year in years and source.unofficial
    ]
