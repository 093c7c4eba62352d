"""The loading that the jobs on gifts, follows and placements share."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core.tables.ties import Ties
from hustings.errors import InputError
from hustings.files.reading.own import Source, source_list
from hustings.files.votes.members import mismatches, read_members, with_members


def listed(sources: Source | Sequence[Source] | None, needed: str | None = None) -> list[Source]:
    """One source or several, as a list. With ``needed``, none is an error that asks for that."""
    found = source_list(sources)
    if needed and not found:
        raise InputError(f"Give {needed}.")
    return found


def named(ties: Ties, members: Source | None) -> Ties:
    """With the names and parties of a members file, if there is one."""
    if members is None:
        return ties
    known = read_members(members)
    joined = with_members(ties.candidates, known)
    left_out = pl.concat([ties.dropped, mismatches(joined, known)])
    return replace(ties, candidates=joined, dropped=left_out)
