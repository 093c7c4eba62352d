"""``hustings.bridge``."""

from collections.abc import Sequence

import polars as pl

from hustings.core import names
from hustings.core.tables.answers import Answers
from hustings.core.tables.rollcalls import RollCalls, natural_order, time_order
from hustings.data.cache.store import Store
from hustings.errors import InputError, check_range, some
from hustings.files.linking import overridden, read_overrides
from hustings.files.reading import values
from hustings.files.reading.own import Source, accounted
from hustings.files.reading.table import Table
from hustings.files.typed import Numbers
from hustings.files.votes.answers import Items, read_answers, read_ordered_votes
from hustings.files.votes.vote_codes import Codes
from hustings.numerics.threads import serial_blas
from hustings.scaling.bridge.estimate import BridgedScores, join_bodies
from hustings.scaling.bridge.local import QUESTIONNAIRE, scale_each
from hustings.scaling.bridge.seat_links import SEAT_KEYS, with_names
from hustings.scaling.orientation import Anchors
from hustings.scaling.roll_calls import VoteSources, WhichVotes, chosen_votes


@accounted
@serial_blas()
def bridge(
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
    anchor: Anchors = None,
    min_votes: int | None = None,
    questionnaire: Source | None = None,
    overrides: Source | None = None,
    draws: int = 500,
    seed: int = 0,
) -> BridgedScores:
    """Scale each body and session alone, then map all onto one scale (Shor and McCarty 2011).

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
        answers: The possible answers from lowest to highest, such as 1-5 or no,abstain,yes: the
            questionnaire's, or if there is none the votes'.
        missing: The codes for no answer besides a blank, such as 0 or 8,9.
        items: The questions, such as q1,q2 or q1:q9, if the file has other columns too.
        anchor: The id or name of a person to put on the positive side.
        min_votes: Drop members with fewer votes; by default 20, or less in a short record.
        questionnaire: Answers by members of several bodies, under the same ids or names.
        overrides: A table of name and id, with body and session to narrow a row, that says who is
            who. The table ``ambiguous`` gives one to correct.
        draws: How many draws carry the uncertainty.
        seed: For the draws.

    Examples:
        >>> import hustings
        >>> from hustings.simulate.states import states
        >>> made_up = states(count=2, members=30, items=60, response=0.5)
        >>> fit = hustings.bridge(made_up.votes, questionnaire=made_up.questionnaire, draws=100)
        >>> fit.bodies["label"].to_list()
        ['questionnaire', 'State 1', 'State 2']
    """
    check_range("draws", draws, 100)
    check_range("seed", seed, 0)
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
    rules = None if overrides is None else read_overrides(overrides)
    sessions: Sequence[RollCalls | Answers]
    if questionnaire is None and any(each is not None for each in (answers, missing, items)):
        sessions = _ordered_votes(which, answers, missing, items)
    else:
        sessions = chosen_votes(store, which)
    order = natural_order(pl.Series([f"{part.session} {part.body}" for part in sessions]))
    order = order[time_order(pl.Series([sessions[at].session or "" for at in order]))]
    bodies = [sessions[at] for at in order]
    if questionnaire is not None:
        if any(part.label == QUESTIONNAIRE for part in sessions):
            raise InputError(f"A body of votes is also called {QUESTIONNAIRE}. Rename it.")
        bodies.insert(0, read_answers(questionnaire, answers=answers, missing=missing, items=items))

    fits = scale_each(bodies, draws=draws, seed=seed, min_votes=min_votes)
    seats = pl.concat([fit.seats for fit in fits])
    given_ids = {} if rules is None else overridden_seats(seats, rules)
    scores = join_bodies(fits, given_ids, anchor=anchor, min_votes=min_votes, seed=seed)
    return store.credited(scores)


def _ordered_votes(
    which: WhichVotes, answers: Codes, missing: Codes, items: Items
) -> Sequence[Answers]:
    """With no questionnaire, the options that describe answers describe the votes."""
    if answers is None or which.is_only_for_roll_calls():
        raise InputError(
            "With no questionnaire, answers, missing and items describe ordered votes. Give their "
            "files and the answers, and no chamber, congress, yea or nay."
        )
    return read_ordered_votes(
        which.sources(), answers=answers, missing=missing, items=items, members=which.members
    )


def overridden_seats(seats: pl.DataFrame, rules: Table) -> dict[int, str | None]:
    """The id that the user gives each row of ``seats``, or ``None`` for a blank one."""
    seats, column = with_names(seats), rules.require("name")
    known = {names.normalise(name) for name in seats["name"]}
    unknown = [
        names.normalise(name) not in known for name in values.text(rules, column, required=True)
    ]
    rules.reject_where(pl.Series(unknown), column, "is nobody who was scaled. Check its spelling.")
    for key in ("body", "session"):
        if found := rules.find(key):
            labels = seats[key].drop_nulls().unique(maintain_order=True)
            typed = values.ids(rules, found, required=False).str.to_lowercase()
            wrong = ~typed.is_in(labels.str.to_lowercase().implode())
            rules.reject_where(wrong, found, f"is not a {key} here. Use one of {some(labels, 12)}.")
    chosen = overridden(seats.select(SEAT_KEYS), rules, names.normalise)
    return {row: ids[0] if ids else None for row, ids in chosen.items()}
