"""Scores joined to the seats that they are tested on, with an account of every row."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from hustings.core.calendar import congress_sitting_in
from hustings.core.result import dropped
from hustings.core.spelling import spelt_as
from hustings.core.tables.rollcalls import RollCalls
from hustings.errors import InputError, some
from hustings.files.reading.own import Source
from hustings.files.votes.score_tables import ScoreTable
from hustings.validation import timing
from hustings.validation.roster import Roster, first_year, newcomers
from hustings.validation.score_links import link_scores

_PROBLEMS = {
    "unmatched": "fits no member; see the table unmatched, and settle it with --overrides",
    "ambiguous": "is ambiguous; see the table unmatched, and settle it with --overrides",
}


@dataclass(frozen=True)
class Joined:
    """``population`` is the seats under test, and ``scored`` a row per measure and scored seat.

    ``unsettled`` has the rows that fit no member or several.
    """

    population: pl.DataFrame
    scored: pl.DataFrame
    unsettled: pl.DataFrame
    dropped: pl.DataFrame
    notes: tuple[str, ...]


def join_scores(
    scores: ScoreTable,
    members: Roster,
    sessions: Sequence[RollCalls],
    *,
    overrides: Source | None = None,
    prospective: bool = False,
) -> Joined:
    """Give each seat at most one score per measure."""
    if prospective and scores.hindsight:
        raise InputError(
            f"{some(sorted(scores.hindsight))} is estimated from members' time in office, so it "
            "knows their first term whatever date it is given. It cannot enter a prospective test."
        )
    rows = scores.rows.with_columns(year=first_year(pl.col("session"), members.congress))
    rows = rows.with_columns(spelt_as(rows["id"], members.aliases["id"]))
    if scores.from_votes:
        sworn_in = pl.date(pl.col("year"), 1, 3)
        rows = rows.with_columns(
            pl.when(sworn_in > pl.col("as_of")).then(sworn_in).otherwise("as_of").alias("as_of")
        )
    if members.congress:
        sitting = congress_sitting_in(pl.col("year")).cast(pl.String)
        year_end = pl.date(pl.col("year"), 12, 31)
        rows = rows.with_columns(session=pl.coalesce(sitting, "session"))
        if not prospective:  # of two years in one Congress, the later counts
            rows = rows.with_columns(as_of=pl.coalesce("as_of", year_end))
    links = link_scores(rows, members.seats, members.aliases, overrides)
    rows = rows.join(links.people, on="row", maintain_order="left")
    population = members.seats
    if prospective and rows.height:
        elected = rows.group_by("person").agg(pl.min("elected"))
        population = newcomers(members, sessions, elected)
    offers = population.join(rows, on="person", suffix="_given")
    late = pl.DataFrame(schema={"row": pl.Int64, "reason": pl.String})
    if prospective and offers.height:
        chosen, late = timing.prospective(offers)
    else:
        chosen = timing.contemporaneous(offers)
    if chosen.is_empty():
        given = scores.rows.select(pl.coalesce("id", "name")).to_series().unique().sort()
        raise InputError(
            f"No score ({some(given, 3)}) fits a {'newcomer' if prospective else 'member'} "
            f"({some(population['id'], 3)}) in the same session and body. Give the members' ids "
            "(ICPSR for Congress), or names with a state or district."
        )
    order = pl.col("measure").cast(pl.Enum(scores.measures))
    scored = population.with_row_index("order").join(
        chosen.select("label", "id", "measure", "score", "rep_pres", "row"), on=["label", "id"]
    )
    scored = scored.sort(order, "order").drop("order")
    unsettled = links.unsettled.clear() if scores.public else links.unsettled
    left_out = [scores.dropped, *_listing(scores, scored, unsettled, late, prospective)]
    refusal = f"Refused, as not known to come before the election: {late.height:,} scores."
    notes = (refusal,) if late.height else ()
    return Joined(population, scored.drop("row"), unsettled, pl.concat(left_out), notes)


def _listing(
    scores: ScoreTable,
    scored: pl.DataFrame,
    unsettled: pl.DataFrame,
    late: pl.DataFrame,
    prospective: bool,
) -> list[pl.DataFrame]:
    reasons = pl.concat(
        [unsettled.select("row", reason=pl.col("problem").replace(_PROBLEMS)), late]
    )
    rows = scores.rows.unique("row", maintain_order=True).join(scored, on="row", how="anti")
    rows = rows.join(reasons, on="row", how="left", maintain_order="left")
    spare = (
        "not a newcomer's last score before election" if prospective else "not for these sessions"
    )
    rows = rows.drop_nulls("reason") if scores.public else rows
    listed = rows.select(
        kind=pl.lit("score"), id=pl.coalesce("id", "name"), reason=pl.col("reason").fill_null(spare)
    )
    absent = [name for name in scores.measures if name not in scored["measure"]]
    return [listed, dropped("measure", absent, "has no score for these members")]
