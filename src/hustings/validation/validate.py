"""``hustings.validate``."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core.notes import ROUTINE, Note
from hustings.core.tables.rollcalls import RollCalls, publishers_of
from hustings.core.tables.scores import ScoreTable
from hustings.data.cache.store import Store
from hustings.errors import DownloadError, InputError, MissingDataError
from hustings.files.reading.own import Source, accounted, given
from hustings.files.typed import Day, Numbers, number_list
from hustings.files.votes.members import with_known
from hustings.files.votes.vote_codes import Codes
from hustings.numerics.threads import serial_blas
from hustings.scaling.roll_calls import WhichVotes, chosen_votes
from hustings.scaling.scores import RollCallScores
from hustings.validation.benchmarks import Benchmark
from hustings.validation.classification import divided_votes
from hustings.validation.evaluation import Design, evaluate
from hustings.validation.load import load_sample, load_scores
from hustings.validation.load_roster import roster_of_votes, with_presidential_vote
from hustings.validation.result import Validation
from hustings.wording import command


@accounted
def validate(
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
    as_of: Day | None = None,
    prospective: bool = False,
    benchmark: Benchmark = "nominate",
    ceilings: bool = True,
    eras: str | Sequence[str] = (),
    folds: int = 5,
    draws: int = 1000,
    seed: int = 0,
) -> Validation:
    """Test whether measures predict roll calls better than party does.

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
        as_of: The last day whose data shaped the scores, for rows without an as_of column.
        prospective: Test scores from before each member's first election on their first term.
        benchmark: The score from roll calls to compare with: nominate, as in the paper, or
            unfolding, which lets the far left and the far right vote together.
        ceilings: Add rows for party, the benchmark and Optimal Classification.
        eras: Ranges of Congresses or years, such as 107-109; by default decades.
        folds: For cross-validation over members.
        draws: Bootstrap draws for the 95% intervals.
        seed: The same seed gives the same result.

    Examples:
        >>> import hustings
        >>> tested = hustings.validate("cfscore", chamber="senate", congress=112, ceilings=False)
        >>> tested.table.select("measure", "n").rows()
        [('cfscore', 51)]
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
    eras = [eras] if isinstance(eras, str) else eras
    design = Design(
        prospective=prospective,
        benchmark=benchmark,
        ceilings=ceilings,
        eras={era: number_list("An era", era) for era in eras},
        folds=folds,
        draws=draws,
        seed=seed,
    )
    table = load_scores(store, scores, measure, as_of)
    sessions = chosen_votes(store, which)
    if _is_fitted_to(given(scores), sessions):
        table = replace(table, hindsight=frozenset(table.measures))
    elif isinstance(given(scores), RollCallScores):  # it was fitted to other sessions
        table = replace(table, circular=frozenset())
    tested = validate_sessions(
        store, table, sessions, design, public=congress is not None, overrides=overrides
    )
    return store.credited(replace(tested, publishers=publishers_of(sessions)))


@serial_blas()
def validate_sessions(
    store: Store,
    table: ScoreTable,
    sessions: Sequence[RollCalls],
    design: Design,
    *,
    public: bool,
    overrides: Source | None = None,
) -> Validation:
    """As :func:`validate`, on what has been read. ``public`` says that the votes are Voteview's."""
    sessions = _testable(_with_parties(sessions, table))
    roster = roster_of_votes(store, sessions, public=public, benchmark=design.benchmark)
    sample = load_sample(table, roster, overrides, prospective=design.prospective)
    try:
        sample = with_presidential_vote(store, sample)
    except DownloadError:
        raise
    except MissingDataError:
        remedy = f"{command('district-bias')} names the files that it lacks."
        note = Note("no-district-bias", ROUTINE, "District bias is left out.", remedy)
        sample = replace(sample, notes=(*sample.notes, note))
    return evaluate(sample, design)


def _is_fitted_to(scores: object, sessions: Sequence[RollCalls]) -> bool:
    """Whether ``scores`` is a scaling of any of these very sessions."""
    labels = {part.label for part in sessions}
    return isinstance(scores, RollCallScores) and any(
        part.label in labels for part in scores.sessions
    )


def _with_parties(sessions: Sequence[RollCalls], table: ScoreTable) -> Sequence[RollCalls]:
    """Votes that name no party take the parties in the scores."""
    known = table.rows.drop_nulls(["id", "party"]).select("id", "party", "session")
    seated = pl.concat(part.members.select("id", "party") for part in sessions)
    if seated["party"].count() or known.join(seated, on="id").is_empty():
        return sessions
    return with_known(sessions, known)


def _testable(sessions: Sequence[RollCalls]) -> list[RollCalls]:
    if not any(part.members["party"].count() for part in sessions):
        raise InputError("Validation needs parties. Add a party column, or give a members file.")
    divided = [divided_votes(part) for part in sessions]
    if not any(part.items.height for part in divided):
        raise InputError("Every vote is unanimous, so there is nothing to predict.")
    return divided
