"""Every member of every Congress, from Voteview's one file of all members."""

from pathlib import Path

import polars as pl

from hustings.data.cache.derived import derived
from hustings.data.cache.entry import Entry
from hustings.data.cache.store import Store
from hustings.data.publishers import voteview
from hustings.files.votes import voteview_layout

_LAST_SETTLED = 117  # later Congresses come from their own files, which are kept fresher
_MODEL = voteview.members_entry("house", _LAST_SETTLED)

ALL_MEMBERS = Entry(
    name="voteview-members-all",
    url=_MODEL.url.replace(f"H{_LAST_SETTLED}", "HSall"),
    path="positions/members/HSall_members.csv",
    also=("positions/members/HSall_members_2024.csv",),
    read=voteview_layout.read_members,
    credit=_MODEL.credit,
    terms=_MODEL.terms,
    behind=voteview.pinned_copy("HSall_members", "members", voteview_layout.read_members),
)
ENTRIES = (ALL_MEMBERS,)


def member_paths(store: Store, needed: int, wanted: int, chamber: str = "house") -> list[Path]:
    """The files for each Congress up to ``needed``, and up to ``wanted`` as far as they exist."""
    later = range(_LAST_SETTLED + 1, min(wanted, voteview.current_congress()) + 1)
    entries = {congress: voteview.members_entry(chamber, congress) for congress in later}
    paths = store.locate([ALL_MEMBERS, *(entries[c] for c in later if c <= needed)])
    return paths + [path for c in later if c > needed and (path := store.optional(entries[c]))]


def chamber_members(
    store: Store, needed: int, wanted: int = 0, chamber: str = "house"
) -> pl.DataFrame:
    """The voting members in the files of :func:`member_paths`, as a members file has them."""
    paths = member_paths(store, needed, max(needed, wanted), chamber)

    def build() -> pl.DataFrame:
        settled, *later = map(voteview_layout.read_members, paths)
        members = pl.concat([settled.filter(pl.col("congress") <= _LAST_SETTLED), *later])
        if chamber == "house":
            return members.filter(pl.col("district").is_not_null())
        return members.filter(chamber=chamber)

    return derived(f"{chamber}-members-{len(paths)}", paths, build)
