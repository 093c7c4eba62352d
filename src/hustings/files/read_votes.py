"""Roll calls from any file or frame, in whichever layout it has."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from hustings.core.result import dropped
from hustings.core.spelling import one_spelling
from hustings.core.tables.rollcalls import RollCalls, with_dropped
from hustings.errors import InputError, some
from hustings.files.exports import california, legiscan, openstates, pscl
from hustings.files.exports.bundle import as_published, open_bundle
from hustings.files.reading.own import Source, source_list
from hustings.files.reading.table import read_table
from hustings.files.reading.unpack import content_ending
from hustings.files.votes import members as who
from hustings.files.votes import voteview_layout
from hustings.files.votes.vote_codes import Codes, VoteCodes
from hustings.files.votes.vote_tables import (
    ITEM,
    LONG_VOTES,
    refuse_repeated_sessions,
    session_name,
    transposed,
    votes_from_table,
)
from hustings.wording import option


def read_votes(
    sources: Source | Sequence[Source],
    *,
    chamber: str | None = None,
    members: Source | None = None,
    yea: Codes = None,
    nay: Codes = None,
    transpose: bool = False,
) -> list[RollCalls]:
    """Read one or more files, folders or frames into one ``RollCalls`` for each session and body.

    Among several inputs, one that names no session is a session, named after its file.
    ``chamber`` keeps the bodies whose names end so. Without it committee votes are left out.
    """
    codes = VoteCodes.of(yea, nay)
    known = None if members is None else who.read_members(members)
    inputs = source_list(sources)
    sessions = []
    for number, source in enumerate(inputs, 1):
        parts = _read_transposed(source, codes) if transpose else _read(source, codes, known)
        if len(inputs) > 1:
            name = session_name(source, number)
            parts = [replace(part, session=part.session or name) for part in parts]
        sessions += parts
    refuse_repeated_sessions([part.label for part in sessions])
    sessions = _spelt_alike(_of_chamber(sessions, chamber))
    return sessions if known is None else who.with_known(sessions, known)


def _read_transposed(source: Source, codes: VoteCodes) -> list[RollCalls]:
    table = read_table(source, expect=ITEM.names, name=LONG_VOTES.title)
    return votes_from_table(transposed(table, codes), codes)


def _read(source: Source, codes: VoteCodes, known: pl.DataFrame | None) -> list[RollCalls]:
    if isinstance(source, RollCalls):
        return [source]
    if isinstance(source, str | os.PathLike) and (parts := _publishers_file(source, known)):
        return parts
    table = LONG_VOTES.table(source)
    if voteview_layout.is_long_layout(table) and not codes.given:
        return voteview_layout.votes_from_long(as_published(table))
    if legiscan.is_votes_layout(table) and not codes.given:
        return legiscan.from_votes(table, source)
    if openstates.is_votes_layout(table):
        return openstates.from_votes(table, source, known)
    return votes_from_table(table, codes)


def _publishers_file(source: str | os.PathLike[str], known: pl.DataFrame | None) -> list[RollCalls]:
    """Votes that are not one table; nothing if the file should be read as a table."""
    path = Path(source).expanduser()
    if not (path.is_dir() or path.suffix.lower() == ".zip"):
        if content_ending(path) == ".ord":
            return voteview_layout.read_votes(path)
        return pscl.read(source) if content_ending(path) in pscl.ENDINGS else []
    with open_bundle(source) as bundle:
        parts = [*california.read(bundle), *legiscan.read(bundle), *openstates.read(bundle, known)]
    if not parts and path.is_dir():
        raise InputError(
            f"The folder {path} holds no roll calls from Open States, LegiScan or Lewis's "
            "California files. Name the files to read."
        )
    return parts


def _of_chamber(sessions: list[RollCalls], chamber: str | None) -> list[RollCalls]:
    if chamber in (None, "both"):
        kept = [part for part in sessions if not part.committee] or sessions
    else:
        wanted = who.chamber_words(chamber)
        bodies = {part.body for part in sessions if part.body}
        kept = [part for part in sessions if str(part.body).lower() == str(chamber).lower()]
        kept = kept or [part for part in sessions if who.chamber_words(part.body).endswith(wanted)]
        if bodies and not kept:
            raise InputError(
                f"chamber must be one of {some(sorted(bodies), 20)}; got {chamber!r}."
                + _about_unnamed(sessions)
            )
        kept = kept or sessions
    floors = {f"{part.body} committees" for part in kept}
    aside = [
        f"{part.label}: {part.items.height:,} votes"
        for part in sessions
        if part.committee and part not in kept and (part.body in floors or not chamber)
    ]
    listed = dropped(
        "body", aside, "committee votes, which are read only as the chamber 'committees'"
    )
    return [with_dropped(kept[0], listed), *kept[1:]]


def _about_unnamed(sessions: list[RollCalls]) -> str:
    """Who sits in each body that an export does not name, so that the user can tell which it is."""
    bodies = [
        f"{part.body} has {part.members.height} members ({some(part.members['name'], 3)})"
        for part in sessions
        if openstates.UNNAMED in str(part.body) and not part.committee
    ]
    if not bodies:
        return ""
    return (
        f" The export does not say which chamber voted: {'; '.join(bodies)}. Add its organizations "
        f"file, choose one as in {option('chamber', f'{openstates.UNNAMED}1')}, or leave out "
        f"{option('chamber')}."
    )


def _spelt_alike(sessions: list[RollCalls]) -> list[RollCalls]:
    """Each member's id as the first session spells it, so that ``007`` and ``7`` are one career."""
    if len(sessions) == 1:
        return sessions
    everyone = pl.concat(part.members["id"] for part in sessions)
    spelt, start, alike = one_spelling(everyone), 0, []
    for part in sessions:
        ids = spelt.slice(start, part.members.height)
        start += len(ids)
        apart = ids.is_duplicated().any()  # a publisher lists them as two people
        alike.append(part if apart else replace(part, members=part.members.with_columns(ids)))
    return alike
