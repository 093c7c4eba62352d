"""All that a prediction of candidates' positions may see."""

from dataclasses import dataclass, field

import polars as pl

from hustings.core.notes import Note
from hustings.core.result import dropped
from hustings.core.tables.rollcalls import RollCalls


@dataclass(frozen=True, kw_only=True, eq=False)
class CandidateEvidence:
    """What was known on one day before the election of ``year``.

    A ``person`` is someone who had served by that day. Parties are D and R.

    Attributes:
        year: The election.
        terms: ``person, party, year, district, score``: the House chosen in each earlier ``year``.
            The Nokken-Poole ``score`` is null in a Congress that had not ended.
        votes: The sitting Congress's roll calls so far, with ``person`` among its members' columns.
        seats: ``year, district, lean, incumbent, redrawn``, as in a table of races.
        campaigns: ``year, district, party, name, id, person, incumbent, rating, rating_se,
            receipts, spent, cash`` for the nominees of ``year`` and of earlier elections.
        gifts: ``donor, holder, party, amount, kind, interest`` in this cycle, to nominees as
            :func:`holder` names them. ``kind`` is ``direct``, or ``for`` or ``against`` for
            outside spending. ``interest`` is ``business``, ``labor``, ``individual`` or null.
        scores: ``measure, holder, score``: state-legislative records and the user's own scores.
        dropped: What was left out on the way.
        notes: What a reader must know.
    """

    year: int
    terms: pl.DataFrame
    votes: RollCalls | None = None
    seats: pl.DataFrame
    campaigns: pl.DataFrame
    gifts: pl.DataFrame | None = None
    scores: pl.DataFrame | None = None
    dropped: pl.DataFrame = field(default_factory=dropped)
    notes: tuple[Note, ...] = ()


RECENT_YEARS = 6
"""The members to learn from were elected within this many years: the last three Houses."""


def holder() -> pl.Expr:
    """What identifies a campaign's candidate, whether or not they have served."""
    return pl.coalesce("person", pl.concat_str("district", "party", "name", separator=" "))
