"""Voteview's votes and members, and the legacy DW-NOMINATE scores."""

import csv
import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import polars as pl

from hustings.core import clock
from hustings.core.calendar import congress_sitting_on, first_year_of_congress
from hustings.core.tables.rollcalls import RollCalls
from hustings.data.cache.derived import derived
from hustings.data.cache.entry import Content, Entry, github
from hustings.data.cache.store import Store
from hustings.errors import check_choice, check_range
from hustings.files.votes.members import with_members
from hustings.files.votes.voteview_layout import (
    read_legacy_scores,
    read_members,
    read_votes,
)

CHAMBERS = ("house", "senate")

_SITE = "https://voteview.com/static/data/out"
_CREDIT = "Voteview: Lewis, Poole, Rosenthal, Boche, Rudkin and Sonnet"
_TERMS = "No licence stated; Voteview asks for a citation"


def current_congress() -> int:
    """The Congress that sits today."""
    return congress_sitting_on(clock.today())


def votes_entry(chamber: str, congress: int) -> Entry[list[RollCalls]]:
    """The votes of one chamber in one Congress."""
    stem = _stem(chamber, congress)
    return Entry(
        name=f"voteview-votes-{stem}",
        url=f"{_SITE}/votes/{stem}_votes.csv",
        path=f"positions/rollcalls/{stem}_votes.csv",
        also=(f"positions/rollcalls/{stem}_votes.ord",),
        read=read_votes,
        credit=_CREDIT,
        terms=_TERMS,
        updated_until=_settled(congress),
        out_by=_settled(congress - 1),
        behind=pinned_copy(f"{stem}_votes", "rollcalls", read_votes),
    )


def members_entry(chamber: str, congress: int) -> Entry[pl.DataFrame]:
    """The members of one chamber in one Congress."""
    stem = _stem(chamber, congress)
    return Entry(
        name=f"voteview-members-{stem}",
        url=f"{_SITE}/members/{stem}_members.csv",
        path=f"positions/members/{stem}_members.csv",
        read=read_members,
        credit=_CREDIT,
        terms=_TERMS,
        updated_until=_settled(congress),
        out_by=_settled(congress - 1),
        count=len,
        behind=pinned_copy(f"{stem}_members", "members", read_members),
    )


def pinned_copy(file: str, folder: str, read: Callable[[Path], Content]) -> Entry[Content] | None:
    """Someone's copy of a file such as ``H112_votes``, for when Voteview cannot be reached."""
    copy = _copies().get(file)
    if copy is None:
        return None
    return Entry(
        name=f"voteview-{file}-pinned",
        url=github(copy["repository"], copy["commit"], copy["path"]),
        path=f"positions/{folder}/{file}_pinned{Path(copy['path']).suffix}",
        sha256=copy["sha256"],
        read=read,
        credit=_CREDIT,
        terms=_TERMS,
    )


@cache
def _copies() -> dict[str, dict[str, str]]:
    with Path(__file__).with_name("voteview_copies.csv").open(encoding="utf-8") as table:
        return {Path(row["path"]).stem: row for row in csv.DictReader(table)}


def congress_votes(
    store: Store, chambers: Sequence[str], congresses: Sequence[int]
) -> list[RollCalls]:
    """Each chamber's votes in each Congress, with members' names, parties and districts."""
    wanted = [(chamber, congress) for congress in congresses for chamber in chambers]
    paths = store.locate(entry(*key) for key in wanted for entry in (votes_entry, members_entry))
    sessions = []
    for (chamber, _), votes, members in zip(wanted, paths[::2], paths[1::2], strict=True):
        known = read_members(members).select("id", "name", "party", "state", "district", "bioguide")
        sessions += [
            replace(part, members=with_members(part.members, known))
            for part in read_votes(votes)
            if part.body == chamber
        ]
    return sessions


LEGACY_SCORES = Entry(
    name="dwnominate-legacy",
    url=github(
        "lindbrook/vizip", "c0f62297137a332f7c5b64c78cd318b32ec65202", "data/ideal.points.dw.rda"
    ),
    path="positions/dwnominate_legacy/ideal.points.dw.rda",
    sha256="bc52661b017b510e730b2387f4df8d0a1edf60cd4d44ecb30ac38e22798426c9",
    read=read_legacy_scores,
    credit="Carroll, Lewis, Lo, McCarty, Poole and Rosenthal",
    terms="No licence stated for the data; from a GPL package",
)


def legacy_scores(store: Store) -> pl.DataFrame:
    """The legacy DW-NOMINATE scores, cached because the R file is slow to parse."""
    [path] = store.locate([LEGACY_SCORES])
    return derived("dwnominate-legacy", [path], lambda: read_legacy_scores(path))


def _settled(congress: int) -> dt.date:
    """Voteview adds the last votes and refits the scores in the weeks after a Congress ends."""
    return dt.date(first_year_of_congress(congress + 1), 3, 1)


def _stem(chamber: str, congress: int) -> str:
    check_choice("chamber", chamber, CHAMBERS)
    check_range("congress", congress, 1, current_congress())
    return f"{chamber[0].upper()}{congress:03d}"


ENTRIES = (
    *(
        entry(chamber, congress)
        for chamber in CHAMBERS
        for congress in range(103, current_congress() + 1)
        for entry in (votes_entry, members_entry)
    ),
    LEGACY_SCORES,
)
