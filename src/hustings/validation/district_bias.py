"""``hustings.district_bias``."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core.result import dropped
from hustings.core.tables.rollcalls import publishers_of
from hustings.data.cache.store import Store
from hustings.errors import InputError
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Numbers
from hustings.files.votes.vote_codes import Codes
from hustings.scaling.roll_calls import WhichVotes, chosen_votes
from hustings.validation.applications import FEWEST_PEOPLE, bias_regressions
from hustings.validation.benchmarks import Benchmark
from hustings.validation.load import load_sample, load_scores
from hustings.validation.load_roster import roster_of_votes, with_presidential_vote
from hustings.validation.result import DistrictBias
from hustings.validation.sample import Sample, seat_names

_MEMBER_COLUMNS = ("measure", "session", "id", "name", "party", "score", "benchmark", "rep_pres")


@accounted
def district_bias(
    scores: Source,
    *,
    votes: Source | Sequence[Source] | None = None,
    chamber: str | None = None,
    congress: Numbers | None = None,
    members: Source | None = None,
    yea: Codes = None,
    nay: Codes = None,
    transpose: bool = False,
    measure: str | Sequence[str] = (),
    overrides: Source | None = None,
    benchmark: Benchmark = "nominate",
) -> DistrictBias:
    """Regress each measure on voting, the presidential vote and their product, by party.

    The Republican presidential share is the ``rep_pres`` column of the scores. For the House and
    the Senate it is looked up if that is absent.

    Args:
        scores: A table of id (or name with state or district), optionally congress or session,
            and a column per measure. Or the result of a scaling method, or a published measure,
            such as dwnominate-legacy or voter_ratings.
        votes: Files of votes, in place of a chamber and a congress.
        chamber: house, senate or both. With files, the body to keep, such as assembly; committee
            votes are read only as committees.
        congress: Read Voteview's votes in place of files: 112, 107-113 or 107,109.
        members: A table of id, name and party, joined by id.
        yea: The codes for a yea, such as 1,2,3, if votes are not 1 and 0 or words.
        nay: The codes for a nay.
        transpose: The table has a row for each vote and a column for each member.
        measure: The columns to use; by default all that hold numbers.
        overrides: A table of name and id that settles unmatched and ambiguous names.
        benchmark: The score from roll calls to compare with: nominate, as in the paper, or
            unfolding, which lets the far left and the far right vote together.

    Examples:
        >>> import hustings
        >>> bias = hustings.district_bias("cfscore", chamber="house", congress=113)
        >>> bias.table.filter(party="D")["term"].to_list()
        ['benchmark', 'rep_pres', 'interaction', 'constant']
    """
    store = Store()
    which = WhichVotes(
        votes=votes,
        chamber=chamber,
        congress=congress,
        members=members,
        yea=yea,
        nay=nay,
        transpose=transpose,
    )
    table = load_scores(store, scores, measure)
    sessions = chosen_votes(store, which)
    roster = roster_of_votes(store, sessions, public=congress is not None, benchmark=benchmark)
    sample = with_presidential_vote(store, load_sample(table, roster, overrides))
    return store.credited(replace(_regressed(sample), publishers=publishers_of(sessions)))


def _regressed(sample: Sample) -> DistrictBias:
    rows = sample.scored
    fits = bias_regressions(rows)
    if fits.is_empty():
        raise InputError(
            f"No party has {FEWEST_PEOPLE} scored members whose presidential votes are known and "
            "differ. Add party, and rep_pres: the Republican presidential share in each district."
        )
    left_out = [sample.dropped]
    for column, what in (("rep_pres", "presidential vote"), ("benchmark", "benchmark score")):
        lacking = rows.filter(pl.col(column).is_null()).unique(["label", "id"], maintain_order=True)
        left_out.append(dropped("member", seat_names(lacking), f"has no {what}"))
    groups = rows.select("measure", "party").unique(maintain_order=True)
    unfitted = groups.join(fits, on=["measure", "party"], how="anti", maintain_order="left")
    names = [f"{measure}, {party or 'no party'}" for measure, party in unfitted.iter_rows()]
    left_out.append(dropped("group", names, "too few members, or all alike"))
    return DistrictBias(
        title="District bias",
        table=fits,
        details={"members": rows.select(_MEMBER_COLUMNS), "unmatched": sample.unsettled},
        settings={
            "benchmark": sample.roster.benchmark,
            "dwnominate": sample.roster.benchmark_source,
        },
        dropped=pl.concat(left_out),
    )
