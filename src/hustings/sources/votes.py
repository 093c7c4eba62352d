"""Roll calls from any file or frame, in whichever layout it has."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hustings.errors import InputError
from hustings.sources import members as who
from hustings.sources.publishers import voteview
from hustings.sources.table import Source, read_table
from hustings.sources.unpack import content_ending
from hustings.sources.vote_codes import Codes, VoteCodes
from hustings.sources.vote_tables import VOTE_COLUMNS, votes_from_table
from hustings.tables.rollcalls import RollCalls


def read_votes(
    sources: Source | Sequence[Source],
    *,
    members: Source | None = None,
    yea: Codes = None,
    nay: Codes = None,
) -> list[RollCalls]:
    """Read one or more files or frames into one ``RollCalls`` for each session and body.

    Among several inputs, one that names no session is a session, named after its file.
    """
    codes = VoteCodes.of(yea, nay)
    inputs = list(sources) if isinstance(sources, list | tuple) else [sources]
    sessions = []
    for number, source in enumerate(inputs, 1):
        parts = _read(source, codes)
        if len(inputs) > 1:
            name = Path(source).name if isinstance(source, str | os.PathLike) else str(number)
            parts = [replace(part, session=part.session or name) for part in parts]
        sessions += parts
    labels = [part.label for part in sessions]
    if repeated := [label for label in labels if labels.count(label) > 1]:
        raise InputError(f"Two inputs both hold {repeated[0]}. Join them, or label them apart.")
    if members is not None:
        known = who.read_members(members)
        sessions = [
            replace(part, members=who.with_members(part.members, known, part.session))
            for part in sessions
        ]
    return sessions


def _read(source: Source, codes: VoteCodes) -> list[RollCalls]:
    if isinstance(source, RollCalls):
        return [source]
    if isinstance(source, str | os.PathLike) and content_ending(Path(source)) == ".ord":
        return voteview.read_votes(Path(source).expanduser())
    expect = (*who.ID_COLUMNS, *who.NAME_COLUMNS, *VOTE_COLUMNS)
    table = read_table(source, expect=expect, name="The votes table")
    if voteview.is_long_layout(table) and not codes.given:
        return voteview.votes_from_long(table)
    return votes_from_table(table, codes)
