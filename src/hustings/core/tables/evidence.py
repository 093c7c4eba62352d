"""All that a prediction of candidates' positions may see."""

from dataclasses import dataclass, field

import polars as pl

from hustings.core.notes import Note
from hustings.core.offices import HOUSE, Office
from hustings.core.result import dropped
from hustings.core.tables.races import STATE
from hustings.core.tables.rollcalls import RollCalls

_OTHERS = {
    **dict.fromkeys(("district", "party", "name", "person"), pl.String),
    "holdover": pl.Boolean,
}


@dataclass(frozen=True, eq=False)
class Service:
    """Who had sat in one chamber by a day, and how they had voted.

    Attributes:
        terms: ``person, party, year, district, score, votes``: the chamber after the election of
            each ``year``. A senator's ``district`` is their state. ``score`` rests on that many
            ``votes``, and both are null in a Congress that had not ended.
        votes: The sitting Congress's roll calls so far, with ``person`` among its members' columns.
    """

    terms: pl.DataFrame
    votes: RollCalls | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class CandidateEvidence:
    """What was known on one day before the election of ``year``.

    A ``person`` is someone who had served by that day. Parties are D and R, and an independent
    counts with their caucus.

    Attributes:
        year: The election.
        office: The House or the Senate.
        service: That chamber's members.
        limit: How far from 0 a score can lie.
        house: For the Senate, the House's members, whose records carry over.
        seats: ``year, district, lean, incumbent, redrawn``, as in a table of races. For the
            Senate there is a row for every state in every year.
        campaigns: ``year, district, party, name, id, person, incumbent, rating, rating_se,
            receipts, spent, cash`` for the nominees of ``year`` and of earlier elections.
        others: ``district, party, name, person, holdover`` of the rest who may sit next: those
            whose seats are not up, and an unnamed candidate wherever a party has no nominee.
        gifts: ``donor, holder, party, amount, kind, interest`` in this cycle, to nominees as
            :func:`holder` names them. ``kind`` is ``direct``, or ``for`` or ``against`` for
            outside spending. ``interest`` is ``business``, ``labor``, ``individual`` or null.
        scores: ``measure, holder, score``: state-legislative records and the user's own scores.
        dropped: What was left out on the way.
        notes: What a reader must know.
    """

    year: int
    office: Office = HOUSE
    service: Service
    limit: float = 1.0
    house: Service | None = None
    seats: pl.DataFrame
    campaigns: pl.DataFrame
    others: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=_OTHERS))
    gifts: pl.DataFrame | None = None
    scores: pl.DataFrame | None = None
    dropped: pl.DataFrame = field(default_factory=dropped)
    notes: tuple[Note, ...] = ()

    @property
    def constituency(self) -> pl.Expr:
        """A race's or a seat's ``district`` as ``seats`` has it: for the Senate, its state."""
        return (STATE if self.office.statewide else pl.col("district")).alias("district")

    def contenders(self) -> pl.DataFrame:
        """The year's campaigns and the ``others``, each with its ``holder``."""
        running = self.campaigns.filter(year=self.year).with_columns(nominee=True)
        others = self.others.with_columns(year=pl.lit(self.year, pl.Int64), nominee=False)
        return pl.concat([running, others], how="diagonal").with_columns(holder=holder())


RECENT_YEARS = 6
"""The members to learn from were elected within this many years: the last three Congresses."""


def holder() -> pl.Expr:
    """What identifies a campaign's candidate, whether or not they have served."""
    label = pl.concat_str("district", "party", "name", separator=" ", ignore_nulls=True)
    return pl.coalesce("person", label)
