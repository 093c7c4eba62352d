"""Where each public office's races, holders, polls and nominees come from.

To give an office a public record, add its ``Office`` and its entry in ``SOURCES``.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from hustings.core.notes import Note
from hustings.core.offices import GOVERNOR, HOUSE, PRESIDENT, SENATE
from hustings.data.cache.entry import Entry
from hustings.data.cache.store import Store
from hustings.data.publishers import fte_polls, fte_results, medsl, nyt, presidential
from hustings.data.record import ballots, house, presidency
from hustings.data.record.calendar import Request
from hustings.data.record.statewide import races as statewide
from hustings.data.record.statewide import senators

Frame = pl.DataFrame


@dataclass(frozen=True, kw_only=True)
class Nominees:
    """Who runs for a chamber of Congress. Each function takes an election's year.

    Attributes:
        on_ballot: The candidates of an election that has returns.
        paths: The files that ``on_ballot`` reads.
        with_member_ids: Adds Voteview's ids to the people whom a table of races names.
        newcomers: An election's new members, whom a roster must show if it is up to date.
    """

    on_ballot: Callable[[Store, int], Frame]
    paths: Callable[[Store, int], list[Path]]
    with_member_ids: Callable[[Store, Frame, int], Frame]
    newcomers: Callable[[Store, int], Frame]


@dataclass(frozen=True, kw_only=True)
class Sources:
    """One office's public record.

    Attributes:
        first_year: Its first election on record.
        has_race: Whether a race of this name, in this year, could be one of the office's.
        last_known_map: The last election whose seats are known. A user may name others after it.
        counted_races: The races that have returns, from the files in ``publishers.returns``.
        scheduled: The later races, each with its ``year``, given those that were counted.
        next_races: One year of the scheduled races, filled in from the table so far and from the
            user's results.
        with_specials: The table with the special elections that one year of a user's rows adds.
        with_persons: One year's rows, with a key for each person whose name has changed.
        holders: ``seat, day, party`` each time that a seat changed hands, if some are not up.
        notes: What a reader must know of the seats in a finished table.
        poll_cycles: The files of its past polls, each with the years that are taken from it.
        poll_feed: The live feed of its polls, and then the pinned copies of that feed.
        nominees: Its candidates, if it is a chamber of Congress.
    """

    first_year: int
    has_race: Callable[[str, int], bool]
    last_known_map: int | None = None
    counted_races: Callable[[Request], Frame]
    scheduled: Callable[[Request, Frame], Frame]
    next_races: Callable[[Request, Frame, Frame, Frame], Frame]
    with_specials: Callable[[Request, Frame, Frame], Frame] | None = None
    with_persons: Callable[[Store, Frame, Frame], Frame] | None = None
    holders: Callable[[Request, Frame], Frame] | None = None
    notes: Callable[[Request, Frame], list[Note]] | None = None
    poll_cycles: Mapping[Entry[Frame], tuple[int, int]] = field(default_factory=dict)
    poll_feed: Sequence[Entry[Frame]] = ()
    nominees: Nominees | None = None


_HOUSE = Sources(
    first_year=medsl.FIRST_YEAR,
    has_race=house.has_race,
    last_known_map=house.LAST_KNOWN_MAP,
    counted_races=house.counted_races,
    scheduled=house.scheduled,
    next_races=house.next_races,
    poll_cycles={fte_polls.DISTRICTS: (2018, 2024)},
    poll_feed=(),  # its polls come in the feed of the generic ballot, which every office reads
    nominees=Nominees(
        on_ballot=house.on_ballot,
        paths=ballots.ballot_paths,
        with_member_ids=house.with_member_ids,
        newcomers=house.newcomers,
    ),
)
_GOVERNORS = Sources(
    first_year=fte_results.FIRST_GOVERNOR,
    has_race=statewide.has_race,
    counted_races=statewide.counted_races,
    scheduled=statewide.scheduled,
    next_races=statewide.next_races,
    with_specials=statewide.with_specials,
    with_persons=statewide.with_persons,
    holders=statewide.changes_of_holder,
    notes=statewide.notes,
    poll_cycles=fte_polls.STATEWIDE[GOVERNOR],
    poll_feed=nyt.STATEWIDE[GOVERNOR],
)
_SENATE = replace(
    _GOVERNORS,
    first_year=fte_results.FIRST_SENATE,
    poll_cycles=fte_polls.STATEWIDE[SENATE],
    poll_feed=nyt.STATEWIDE[SENATE],
    nominees=Nominees(
        on_ballot=senators.on_ballot,
        paths=senators.paths,
        with_member_ids=senators.with_member_ids,
        newcomers=senators.newcomers,
    ),
)
_PRESIDENCY = Sources(
    first_year=presidential.FIRST_YEAR,
    has_race=presidency.has_race,
    counted_races=presidency.counted_races,
    scheduled=presidency.scheduled,
    next_races=presidency.next_races,
    poll_cycles={fte_polls.FINAL_WEEKS: (2020, 2020), presidential.POLLS_2024: (2024, 2024)},
)
SOURCES = {
    HOUSE.key: _HOUSE,
    SENATE.key: _SENATE,
    GOVERNOR.key: _GOVERNORS,
    PRESIDENT.key: _PRESIDENCY,
}
"""Each public office's record, by its key."""
