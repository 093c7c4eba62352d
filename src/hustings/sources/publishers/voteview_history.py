"""Every member of the House in every Congress, from Voteview's one file of all members."""

from typing import Any

import polars as pl

from hustings.sources.public import store
from hustings.sources.public.derived import derived
from hustings.sources.public.entry import Entry
from hustings.sources.publishers import voteview

_LAST_SETTLED = 117  # later Congresses come from their own files, which are kept fresher
_MODEL = voteview.members_entry("house", _LAST_SETTLED)

ALL_MEMBERS = Entry(
    name="voteview-members-all",
    url=_MODEL.url.replace(f"H{_LAST_SETTLED}", "HSall"),
    path="positions/members/HSall_members.csv",
    also=("positions/members/HSall_members_2024.csv",),
    read=voteview.read_members,
    credit=_MODEL.credit,
    terms=_MODEL.terms,
)
ENTRIES = (ALL_MEMBERS,)


def house_entries(last_congress: int) -> list[Entry[Any]]:
    """The files that :func:`house_members` reads."""
    later = range(_LAST_SETTLED + 1, last_congress + 1)
    return [ALL_MEMBERS, *(voteview.members_entry("house", congress) for congress in later)]


def house_members(last_congress: int) -> pl.DataFrame:
    """Representatives up to at least ``last_congress``, with the columns of a members file."""
    paths = store.locate(house_entries(last_congress))

    def build() -> pl.DataFrame:
        settled, *later = map(voteview.read_members, paths)
        members = pl.concat([settled.filter(pl.col("congress") <= _LAST_SETTLED), *later])
        return members.filter(pl.col("district").is_not_null())

    return derived(f"house-members-{len(paths)}", paths, build)
