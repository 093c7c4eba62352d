"""``hustings.irt`` and ``hustings.scree``."""

from collections.abc import Sequence
from typing import Literal, get_args

import polars as pl

from hustings.core.tables.answers import Answers
from hustings.core.tables.rollcalls import RollCalls
from hustings.data.cache.store import Store
from hustings.errors import InputError, check_choice, check_range
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Numbers
from hustings.files.votes import prior_tables
from hustings.files.votes.answers import Items, read_answers
from hustings.files.votes.prior_tables import FixedPositions
from hustings.files.votes.vote_codes import Codes
from hustings.scaling.chains import Sampling
from hustings.scaling.irt.assumptions import Assumptions
from hustings.scaling.irt.dynamic import by_seat
from hustings.scaling.irt.estimate import IrtScores, fit_irt
from hustings.scaling.irt.responses import by_person
from hustings.scaling.irt.scree import Scree, fit_scree
from hustings.scaling.orientation import Anchors
from hustings.scaling.roll_calls import VoteSources, WhichVotes, chosen_votes
from hustings.scaling.spells import split_records
from hustings.wording import option

Priors = Literal["learned", "pscl"]


@accounted
def irt(
    votes: VoteSources | None = None,
    *,
    chamber: str | None = None,
    congress: Numbers | None = None,
    members: Source | None = None,
    yea: Codes = None,
    nay: Codes = None,
    transpose: bool = False,
    anchor: Anchors = None,
    min_votes: int | None = None,
    dims: int = 1,
    lop: float = 0.0,
    split: str | Sequence[str] | None = None,
    answers: Codes = None,
    missing: Codes = None,
    items: Items = None,
    dynamic: bool = False,
    step_variance: float | None = None,
    sessions: Source | None = None,
    priors: Priors | None = None,
    item_variance: float | None = None,
    covariates: str | Sequence[str] | None = None,
    position_priors: Source | None = None,
    fixed: FixedPositions = None,
    draws: int | None = None,
    max_draws: int | None = None,
    chains: int = 4,
    seed: int = 0,
) -> IrtScores:
    """Probit ideal points from votes or a questionnaire, at the mode or from the posterior.

    Several sessions give one point per member, or with ``dynamic`` one per member and session.

    Args:
        votes: One or more files, folders or frames: long (id, item, vote), wide (a row per
            member), or in a publisher's layout.
        chamber: house, senate or both. With files, the body to keep, such as assembly; committee
            votes are read only as committees.
        congress: Read Voteview's votes in place of files: 112, 107-113 or 107,109.
        members: A table of id, name and party, joined by id.
        yea: The codes for a yea, such as 1,2,3, if votes are not 1 and 0 or words.
        nay: The codes for a nay.
        transpose: The table has a row for each vote and a column for each member.
        anchor: The id or name of a member to put on the positive side. Give a second for the
            second dimension, and so on.
        min_votes: Drop members with fewer votes; by default 20, or less in a short record, 3 in
            a questionnaire, and 1 in each session if positions move.
        dims: The number of dimensions.
        lop: Drop votes whose minority has this share or less.
        split: Give a member a position before and after a vote or session, as in Jeffords=169; or
            party, for a position in each party that a member sat for. May be repeated.
        answers: The possible answers from lowest to highest, such as 1-5 or no,maybe,yes.
        missing: The codes for no answer besides a blank, such as 0 or 8,9.
        items: The questions, such as q1,q2 or q1:q9, if the file has other columns too.
        dynamic: Give each member a position in each session, moving as a random walk.
        step_variance: The variance of a step, on the scale of Martin and Quinn's priors, where
            0.1 is usual. By default it is estimated.
        sessions: A table of item and session, if the votes have no column of sessions.
        priors: learned, from the votes; or pscl, as in its ideal. By default learned, unless you
            give a variance or position_priors.
        item_variance: A fixed prior variance for each slope and intercept. Where priors are not
            learned it is 25 for votes, 2 for a questionnaire, and 1 with a step_variance.
        covariates: Columns of the members that predict their positions, such as party.
        position_priors: A table of id and any of prior_mean, prior_variance and step_variance.
        fixed: Positions to hold, which set the scale: Kennedy=-1 and then Helms=1, or a table of
            id and score. Give at least one more than there are dimensions.
        draws: Sample the posterior: at least this many draws in all, and more until the chains
            converge. Without it, the mode.
        max_draws: Stop here even if they have not; by default 20,000.
        chains: How many chains share the draws.
        seed: For the chains.

    Examples:
        >>> import hustings
        >>> from hustings.simulate.rollcalls import legislature
        >>> fit = hustings.irt(legislature(members=30, items=100).wide())
        >>> fit.table.columns[:5]
        ['id', 'name', 'party', 'score', 'se']
        >>> fit.settings["sign"]
        'Republicans are positive'
    """
    if item_variance is not None:
        check_range("item_variance", item_variance, 0.01, 1e4)
    if step_variance is not None:
        check_range("step_variance", step_variance, 1e-6, 100)
    if not dynamic and (step_variance is not None or sessions is not None):
        raise InputError(
            f"{option('step_variance')} and {option('sessions')} are for positions that move. "
            f"Add {option('dynamic', True)}."
        )
    if dims != 1 and (dynamic or position_priors is not None):
        raise InputError(
            f"{option('dynamic')} and {option('position_priors')} take one dimension. "
            f"Leave out {option('dims')}."
        )
    if dynamic and (fixed is not None or covariates):
        raise InputError(
            f"{option('dynamic')} takes neither {option('fixed')} nor {option('covariates')}. To "
            "hold a member, give them a small prior_variance and step_variance in "
            f"{option('position_priors')}."
        )
    if fixed is not None and position_priors is not None:
        raise InputError(
            f"{option('fixed')} and {option('position_priors')} both set the scale. "
            "Give one of them."
        )
    stated = any(each is not None for each in (item_variance, step_variance, position_priors))
    learn = _learns_priors(priors, stated=stated, covariates=bool(covariates))
    sampling = Sampling.asked(draws, max_draws, chains, seed)

    store = Store()
    which = WhichVotes(
        votes,
        chamber=chamber,
        congress=congress,
        members=members,
        yea=yea,
        nay=nay,
        transpose=transpose,
    )
    by_session = dynamic and sessions is None
    found = _votes_or_answers(store, which, answers, missing, items, by_session=by_session)
    if not isinstance(found, Answers):
        found = split_records(found, split)
    elif split:
        raise InputError(f"{option('split')} is for roll calls, and these are answers.")
    if dynamic:
        responses = by_seat(found, _item_sessions(sessions, found), lop=lop, min_votes=min_votes)
    else:
        responses = by_person(found, lop=lop, min_votes=min_votes)
    people = responses.votes.members
    ids = people["member" if dynamic else "id"].unique(maintain_order=True)
    assumed = Assumptions(
        learn=learn,
        item_variance=item_variance,
        step_variance=step_variance,
        covariates=_covariates(covariates, people, members),
        position_priors=_position_priors(position_priors, ids, dynamic=dynamic),
        fixed=prior_tables.read_fixed(fixed, ids),
    )
    scores = fit_irt(
        responses, dims=dims, anchor=anchor, dynamic=dynamic, assumed=assumed, sampling=sampling
    )
    return store.credited(scores)


@accounted
def scree(
    votes: VoteSources | None = None,
    *,
    chamber: str | None = None,
    congress: Numbers | None = None,
    members: Source | None = None,
    yea: Codes = None,
    nay: Codes = None,
    transpose: bool = False,
    answers: Codes = None,
    missing: Codes = None,
    items: Items = None,
    dims: int = 4,
    folds: int = 5,
    lop: float = 0.0,
    min_votes: int | None = None,
    seed: int = 0,
) -> Scree:
    """Cross-validate probit ideal points in each number of dimensions, to choose among them.

    Args:
        votes: One or more files, folders or frames: long (id, item, vote), wide (a row per
            member), or in a publisher's layout.
        chamber: house, senate or both. With files, the body to keep, such as assembly; committee
            votes are read only as committees.
        congress: Read Voteview's votes in place of files: 112, 107-113 or 107,109.
        members: A table of id, name and party, joined by id.
        yea: The codes for a yea, such as 1,2,3, if votes are not 1 and 0 or words.
        nay: The codes for a nay.
        transpose: The table has a row for each vote and a column for each member.
        answers: The possible answers from lowest to highest, such as 1-5 or no,maybe,yes.
        missing: The codes for no answer besides a blank, such as 0 or 8,9.
        items: The questions, such as q1,q2 or q1:q9, if the file has other columns too.
        dims: The most dimensions to try.
        folds: Each vote is held out once, with one in this many.
        lop: Drop votes whose minority has this share or less.
        min_votes: Drop members with fewer votes; by default 20, or less in a short record.
        seed: For sharing the votes among the folds.

    Examples:
        >>> import hustings
        >>> from hustings.simulate.rollcalls import legislature
        >>> hustings.scree(legislature(members=40, items=100).wide(), dims=2, folds=3).suggested
        1
    """
    store = Store()
    which = WhichVotes(
        votes,
        chamber=chamber,
        congress=congress,
        members=members,
        yea=yea,
        nay=nay,
        transpose=transpose,
    )
    found = _votes_or_answers(store, which, answers, missing, items)
    responses = by_person(found, lop=lop, min_votes=min_votes)
    return store.credited(fit_scree(responses, dims=dims, folds=folds, seed=seed))


def _learns_priors(priors: Priors | None, *, stated: bool, covariates: bool) -> bool:
    """Priors are learned unless pscl's are asked for, or the user has ``stated`` some."""
    if priors is not None:
        check_choice("priors", priors, get_args(Priors))
    learn = priors != "pscl" and not stated
    if not learn and (covariates or priors == "learned"):
        raise InputError(
            "Learned priors and covariates do not go with pscl's priors, "
            f"{option('item_variance')}, {option('step_variance')} or {option('position_priors')}. "
            "Give one kind or the other."
        )
    return learn


def _votes_or_answers(
    store: Store,
    which: WhichVotes,
    answers: Codes,
    missing: Codes,
    items: Items,
    *,
    by_session: bool = False,
) -> list[RollCalls] | Answers:
    """A table that is not votes is read as answers if it is plainly a questionnaire."""
    sources, members = which.sources(), which.members
    may_be_answers = len(sources) == 1 and not (which.transpose or which.is_only_for_roll_calls())
    if any(each is not None for each in (answers, missing, items)):
        if not may_be_answers:
            raise InputError(
                "answers, missing and items describe one questionnaire. Give one file, and no "
                "chamber, congress, yea, nay or transpose."
            )
        return read_answers(
            sources[0],
            answers=answers,
            missing=missing,
            items=items,
            members=members,
            by_session=by_session,
        )
    try:
        return chosen_votes(store, which)
    except InputError as not_votes:
        if not may_be_answers:
            raise
        try:
            return read_answers(sources[0], members=members, certain=False, by_session=by_session)
        except (InputError, OSError):
            raise not_votes from None


def _item_sessions(
    sessions: Source | None, found: list[RollCalls] | Answers
) -> pl.DataFrame | None:
    """``item, session``, for votes or answers that name no sessions of their own."""
    if sessions is None:
        return None
    if isinstance(found, Answers):
        return prior_tables.read_item_sessions(sessions, found.items["item"])
    if len(found) > 1:
        raise InputError(
            f"The votes already have sessions or bodies. Leave out {option('sessions')}."
        )
    return prior_tables.read_item_sessions(sessions, found[0].items["item"])


def _covariates(
    covariates: str | Sequence[str] | None, people: pl.DataFrame, members: Source | None
) -> pl.DataFrame | None:
    """Several names may have been typed as one, with commas."""
    if not covariates:
        return None
    typed = [covariates] if isinstance(covariates, str) else covariates
    names = [name.strip() for text in typed for name in text.split(",")]
    return prior_tables.read_covariates(names, people, members)


def _position_priors(
    source: Source | None, ids: pl.Series, *, dynamic: bool
) -> pl.DataFrame | None:
    if source is None:
        return None
    table = prior_tables.read_position_priors(source, ids)
    if table["step_variance"].count() and not dynamic:
        raise InputError(
            f"{option('position_priors')} has step variances. Add {option('dynamic', True)}, or "
            "remove them."
        )
    return table
