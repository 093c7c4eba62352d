"""``hustings.validate``."""

from collections.abc import Sequence

import polars as pl

from hustings.errors import InputError, some
from hustings.positions.irt import fit_irt
from hustings.sources import store
from hustings.sources.publishers import voteview
from hustings.sources.score_tables import read_scores
from hustings.sources.table import Source
from hustings.sources.vote_codes import Codes
from hustings.studies.options import Numbers
from hustings.studies.roll_calls import roll_calls
from hustings.tables.result import Result, dropped
from hustings.tables.rollcalls import RollCalls
from hustings.tables.validation import Validation
from hustings.validation.prediction import accuracy, count_errors, divided_votes, within_party_r2


def validate(
    scores: Source,
    *,
    votes: Source | Sequence[Source] | None = None,
    chamber: str | None = None,
    congress: Numbers | None = None,
    members: Source | None = None,
    yea: Codes = None,
    nay: Codes = None,
    measure: str | Sequence[str] = (),
) -> Validation:
    """Test measures against roll calls, with one logit per vote.

    The votes are chosen as in :func:`hustings.roll_calls`.

    Args:
        scores: ``id``, optionally ``congress`` or ``session``, and a column per measure. Or the
            result of a scaling method, or ``"dwnominate-legacy"``.
        measure: The columns to test; by default all that hold numbers.
    """
    if isinstance(scores, str) and scores == voteview.LEGACY_SCORES.name:
        [scores] = store.locate([voteview.LEGACY_SCORES])
    sessions = roll_calls(
        votes, chamber=chamber, congress=congress, members=members, yea=yea, nay=nay
    )
    source = scores.table if isinstance(scores, Result) else scores
    measures, unused = read_scores(source, [measure] if isinstance(measure, str) else measure)
    counts, joined, left_out = [], [], [unused]
    for part in map(divided_votes, sessions):
        known = _scored_members(part, measures)
        for (name,), covered in known.group_by("measure", maintain_order=True):
            cast = part.votes[covered["row"].to_numpy()]
            figures = count_errors(cast, covered["score"].to_numpy(), covered["party"])
            counts.append({"measure": name, "session": part.label, "n": covered.height, **figures})
        unscored = part.keep_members(
            part.members["id"].is_in(known["id"].implode()).to_numpy(), "has no score"
        )
        joined.append(known.drop("row"))
        left_out.append(unscored.dropped)
    if not counts:
        raise InputError(
            f"No id among the scores ({some(measures['id'].unique().sort(), 3)}) matches a member's "
            f"({some(sessions[0].members['id'], 3)}) in the same session. For Congress, use ICPSR ids."
        )
    members_table = pl.concat(joined)
    strangers = measures["id"].filter(~measures["id"].is_in(members_table["id"].implode()))
    left_out.append(
        dropped("score", strangers.unique(maintain_order=True), "not in these sessions")
    )
    by_session = pl.DataFrame(counts)
    r2 = within_party_r2(members_table)
    wide = r2.filter(pl.col("party").is_in(["D", "R"])).pivot("party", index="measure", values="r2")
    table = by_session.group_by("measure", maintain_order=True).agg(accuracy())
    return Validation(
        title="Measures against roll calls",
        table=table.join(
            wide.rename({"D": "r2_dem", "R": "r2_rep"}, strict=False),
            on="measure",
            how="left",
            maintain_order="left",
        ),
        details={
            "by_session": by_session.group_by("measure", "session", maintain_order=True).agg(
                accuracy()
            ),
            "within_party": r2,
            "members": members_table,
        },
        dropped=pl.concat(left_out),
    )


def _scored_members(votes: RollCalls, measures: pl.DataFrame) -> pl.DataFrame:
    """Members who have a score, with their ``row`` and their probit ideal point."""
    if votes.members["party"].null_count() == votes.members.height:
        raise InputError("Validation needs parties. Add a party column, or give a members file.")
    here = (
        measures.filter(
            pl.col(name).is_null() | (pl.col(name).str.to_lowercase() == label.lower())
            for name, label in (("session", votes.session), ("body", votes.body))
            if label is not None
        )
        if votes.label
        else measures
    )
    party = pl.col("party").replace("I", "D") if votes.congress else pl.col("party")
    benchmark = fit_irt(votes).table.select("id", benchmark="score")
    return (
        votes.members.with_row_index("row")
        .select("row", "id", "name", party, session=pl.lit(votes.label))
        .join(here.select("measure", "id", "score"), on="id", maintain_order="right")
        .join(benchmark, on="id", how="left", maintain_order="left")
    )
