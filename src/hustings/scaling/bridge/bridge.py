"""``hustings.bridge``."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hustings.core.options import takes
from hustings.core.tables.answers import Answers
from hustings.core.tables.rollcalls import RollCalls, natural_order
from hustings.data.cache.store import Store
from hustings.errors import InputError, check_range, some
from hustings.files.reading.own import accounted
from hustings.files.votes.answers import read_answers
from hustings.files.votes.ordered_votes import read_ordered_votes
from hustings.numerics.threads import serial_blas
from hustings.scaling.bridge.common import fit_bridge
from hustings.scaling.bridge.local import QUESTIONNAIRE, scale_each
from hustings.scaling.bridge.options import BridgeOptions
from hustings.scaling.bridge.scores import BridgedScores, bridged_scores
from hustings.scaling.roll_calls import chosen_votes
from hustings.scaling.seat_links import link_seats, read_overrides

MAX_NUMBERS = 50_000_000


@accounted
@takes(BridgeOptions)
@serial_blas()
def bridge(options: BridgeOptions) -> BridgedScores:
    """Scale each body and session alone, then map all onto one scale (Shor and McCarty 2011)."""
    store = Store()
    questionnaire, draws = options.questionnaire, options.draws
    check_range("draws", draws, 100)
    rules = None if options.overrides is None else read_overrides(options.overrides)
    sessions = _sessions(store, options)
    order = natural_order(pl.Series([f"{part.session} {part.body}" for part in sessions]))
    bodies: list[RollCalls | Answers] = [sessions[at] for at in order]
    notes: list[str] = []
    if questionnaire is not None:
        survey = read_answers(
            questionnaire, answers=options.answers, missing=options.missing, items=options.items
        )
        bodies, notes = [survey, *bodies], [*survey.notes]
        if any(part.label == QUESTIONNAIRE for part in sessions):
            raise InputError(f"A body of votes is also called {QUESTIONNAIRE}. Rename it.")
    _check_size(bodies, draws)

    fits = scale_each(bodies, draws=draws, seed=options.seed, min_votes=options.min_votes)
    seats = pl.concat([fit.seats for fit in fits])
    labels = seats["label"].unique(maintain_order=True).to_list()
    apart: set[int] = set()
    while True:
        linked = link_seats(seats, rules, apart)
        fitted = fit_bridge(seats, linked.ids, labels)
        later, earlier = np.array(linked.pairs, np.int64).reshape(-1, 2).T
        contradicted = later[fitted.disagree(later, earlier)]
        if not len(contradicted):
            break
        apart.update(contradicted.tolist())
    if linked.ambiguous.height:
        notes.append(
            f"{linked.ambiguous.height:,} ambiguous links by name were not made "
            f"({some(linked.ambiguous['name'].unique(maintain_order=True))}). The ambiguous table "
            "lists them; correct its ids and give it as the overrides."
        )
    return store.credited(
        bridged_scores(
            fits,
            fitted,
            options,
            details={"links": linked.links, "ambiguous": linked.ambiguous},
            notes=notes,
        )
    )


def _sessions(store: Store, options: BridgeOptions) -> Sequence[RollCalls | Answers]:
    """With no questionnaire, the options that describe answers describe the votes."""
    if options.questionnaire is not None or not options.describes_answers():
        return chosen_votes(store, options)
    others = (options.chamber, options.congress, options.yea, options.nay)
    if options.answers is None or any(option is not None for option in others):
        raise InputError(
            "With no questionnaire, answers, missing and items describe ordered votes. Give their "
            "files and the answers, and no chamber, congress, yea or nay."
        )
    return read_ordered_votes(
        options.sources(),
        answers=options.answers,
        missing=options.missing,
        items=options.items,
        members=options.members,
    )


def _check_size(bodies: Sequence[RollCalls | Answers], draws: int) -> None:
    if len(bodies) < 2:
        raise InputError(
            "Bridging needs two or more bodies or sessions, or a questionnaire. Give several "
            "files, or add a body or session column; to scale one body, use `scale irt`."
        )
    seats = sum(body.members.height for body in bodies)
    if seats * draws > MAX_NUMBERS:
        raise InputError(
            f"{draws:,} draws of {seats:,} seats is past the limit of {MAX_NUMBERS:,} numbers. "
            "Ask for fewer draws."
        )
