"""One person's record cut in two, at a change of party or at any vote, and found again."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from hustings.core.tables.rollcalls import RollCalls, in_time_order
from hustings.errors import InputError, some
from hustings.scaling.orientation import rows_of
from hustings.wording import option

_PARTY = "party"
_BEFORE = "before "


def split_records(sessions: list[RollCalls], splits: str | Sequence[str] | None) -> list[RollCalls]:
    """Each of ``splits`` is ``party``, or ``member=start`` for a session or vote that starts anew.

    The last spell keeps the member's id. An earlier one is ``id (party)`` or ``id (before start)``.
    """
    if not splits:
        return sessions
    parts = in_time_order(sessions)
    for split in [splits] if isinstance(splits, str) else splits:
        member, _, start = (text.strip() for text in split.rpartition("="))
        if not member and start.lower() == _PARTY:
            parts = _by_party(parts)
        elif member and start:
            parts = _at(parts, member, start)
        else:
            raise InputError(
                f"{option('split')} must be party, or a member and the first vote or session of "
                f"their new spell, as in Jeffords=169; got {split!r}."
            )
    return parts


def _by_party(sessions: list[RollCalls]) -> list[RollCalls]:
    seats = pl.concat(part.members.select("id", "party") for part in sessions).drop_nulls()
    latest = seats.unique("id", keep="last")
    now = pl.col("id").replace_strict(latest["id"], latest["party"], default=None)
    spell = pl.when(pl.col("party") != now).then(pl.format("{} ({})", "id", "party"))
    return [
        replace(part, members=part.members.with_columns(id=spell.otherwise("id")))
        for part in sessions
    ]


def _at(sessions: list[RollCalls], member: str, start: str) -> list[RollCalls]:
    people = pl.concat(part.members.select("id", "name") for part in sessions)
    id_ = people["id"][rows_of(people, member, "The member to split")[0]]
    number, column = _start(sessions, start)
    parts, before, after = [], 0, 0
    for at, part in enumerate(sessions):
        row = part.members["id"].index_of(id_)
        if row is None:
            parts.append(part)
            continue
        cut = column if at == number else part.items.height * (at < number)
        spells = part.votes[[row, row]]
        spells[0, cut:], spells[1, :cut] = 0, 0
        cast = np.asarray(spells.any(axis=1))
        before, after = before + cast[0], after + cast[1]
        ids = pl.Series("id", [f"{id_} ({_BEFORE}{start})", id_])
        own = part.members[[row, row]].with_columns(ids).filter(cast)
        members = pl.concat([part.members[:row], own, part.members[row + 1 :]])
        votes = np.vstack([part.votes[:row], spells[cast], part.votes[row + 1 :]])
        parts.append(replace(part, members=members, votes=votes))
    if not before or not after:
        side = "from" if before else "before"
        raise InputError(f"{member} cast no vote {side} {start}. Split at another vote.")
    return parts


def _start(sessions: list[RollCalls], start: str) -> tuple[int, int]:
    """The session and column that ``start`` names: a session, a vote, or ``session:vote``."""
    labels = [part.session for part in sessions]
    if len(sessions) > 1 and start in labels:
        return labels.index(start), 0
    found = [
        (number, column)
        for number, part in enumerate(sessions)
        if (column := part.items["item"].index_of(start.removeprefix(f"{part.session}:")))
        is not None
    ]
    if len(found) > 1:
        example = f"{labels[found[0][0]]}:{start}"
        raise InputError(f"Several sessions have a vote {start}. Name one, as in {example}.")
    if not found:
        known = some(sessions[0].items["item"], 3)
        raise InputError(f"There is no vote or session {start!r} to split at. Votes are {known}.")
    return found[0]


def spell_pairs(votes: RollCalls) -> list[tuple[int, int]]:
    """The rows of each spell and the next of the same person.

    Voteview gives a switcher two ids and one ``bioguide``. Two who cast one vote are two people.
    """
    members, voted = votes.members.with_row_index("row"), votes.votes != 0
    parts = pl.col("id").str.extract_groups(r"^(?<stem>.+) \((?<spell>[^()]+)\)$").struct
    spell = parts.field("spell")
    is_spell = (spell == pl.col("party")) | spell.str.starts_with(_BEFORE)
    person = pl.when(is_spell).then(parts.field("stem")).otherwise("id")
    if "bioguide" in members.columns:
        person = pl.coalesce("bioguide", person)
    several = members.with_columns(person=person).filter(pl.col("person").is_duplicated())
    pairs = []
    for spells in several.partition_by("person"):
        rows = sorted(spells["row"], key=lambda row: voted[row].argmax())
        pairs += [(a, b) for a, b in pairwise(rows) if not (voted[a] & voted[b]).any()]
    return pairs
