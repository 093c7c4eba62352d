"""How well a measure predicts roll calls, beyond party (Tausanovitch and Warshaw 2016, eq. 5).

Each roll call has its own logit: P(yea) = logistic(intercept + slope · score). Against an
unfolding benchmark it may also have a term in score², so that both ends can oppose the middle.
"""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import polars as pl

from hustings.core.tables.rollcalls import RollCalls
from hustings.numerics.arrays import Bools, Floats, Ints
from hustings.numerics.regression import row_derivatives, solve_each

_LEAVE_ONE_OUT = 20  # with this many members or fewer, each is a fold
_FEWEST_PAIRED = 3

_MAX_STEPS = 30
_TOLERANCE = 1e-9  # the rise in log-likelihood that a further step promises
_STEEP = 1e3  # the slope given to a separated vote, per gap between the two sides
_WORTH_A_CURVE = 2.0  # the gain in log-likelihood from a squared term: significant at about 5%
_RIDGE = 1e-2  # on standardised scores; it only keeps a perfect curve finite


@dataclass(frozen=True)
class SessionTest:
    """One session's ``votes`` (members, items) and its scored ``members``.

    ``members`` has ``measure, role, seat, party, score``, where ``seat`` is a row of ``votes``.
    The logits are ``curved`` if they may have a squared term.
    """

    votes: Ints
    members: pl.DataFrame
    folds: int
    seed: int
    curved: bool = False


@dataclass(frozen=True)
class Logits:
    """Each (items,). A ``separated`` vote has no finite estimate, and classifies without error.

    Its line is steep and crosses zero midway between the sides.
    """

    intercept: Floats
    slope: Floats
    separated: Bools
    curvature: Floats | float = 0.0

    def index(self, scores: Floats) -> Floats:
        """(members, items): the log odds of a yea."""
        x = scores[:, None]
        return np.asarray(x * (x * self.curvature + self.slope) + self.intercept)


def count_errors(test: SessionTest) -> tuple[pl.DataFrame, list[pl.DataFrame]]:
    """Each member's errors under each measure, and under each pair of measures.

    Returns:
        ``members`` with ``choices, errors, party_errors, cv_errors, cv_party_errors``; and for
        each pair, the members who have both with ``versus, errors, versus_errors, party_errors``.
        Every model is fitted on just the members whom it is scored on.
    """
    groups = [group.sort("seat") for group in test.members.partition_by("measure")]
    counted = [_with_errors(test, group) for group in groups]
    pairs = []
    for one, other in combinations(counted, 2):
        shared = one["seat"].filter(one["seat"].is_in(other["seat"].implode()))
        roles = {one["role"][0], other["role"][0]}
        if "measure" in roles and "baseline" not in roles and len(shared) >= _FEWEST_PAIRED:
            ours, theirs = (_refitted(test, group, shared) for group in (one, other))
            pairs.append(
                ours.with_columns(versus=theirs["measure"], versus_errors=theirs["errors"])
            )
    return pl.concat(counted), pairs


def divided_votes(votes: RollCalls) -> RollCalls:
    """Without the roll calls on which the whole chamber agreed: the paper's only screen."""
    divided = (votes.votes > 0).any(axis=0) & (votes.votes < 0).any(axis=0)
    return votes.keep_items(np.asarray(divided), "unanimous")


def fit_logits(votes: Ints, scores: Floats) -> Logits:
    """Maximum likelihood for ``votes`` (members, items), coded 1, −1, 0, on ``scores``."""
    order = np.argsort(scores, kind="stable")
    centre, spread = scores.mean(), np.ptp(scores) / 4 or 1.0
    x = (scores[order] - centre) / spread
    by_item = np.ascontiguousarray(votes[order].T)
    coefficients, separated = _separating_lines(by_item, x)
    _maximise(by_item, np.vstack([np.ones_like(x), x]), coefficients, ~separated)
    slope = coefficients[:, 1] / spread
    return Logits(coefficients[:, 0] - slope * centre, slope, separated)


def fit_curves(votes: Ints, scores: Floats) -> Logits:
    """:func:`fit_logits` of standardised ``scores``, with a squared term where it clearly helps."""
    lines, by_item = fit_logits(votes, scores), np.ascontiguousarray(votes.T)
    design = np.vstack([np.ones_like(scores), scores, scores**2])
    straight = np.column_stack([lines.intercept, lines.slope, np.zeros(len(by_item))])
    bent = np.zeros_like(straight)
    _maximise(by_item, design, bent, ~lines.separated, _RIDGE)
    plain, curved = (
        row_derivatives(by_item, design, each, logistic=True)[0] for each in (straight, bent)
    )
    better = (curved - plain > _WORTH_A_CURVE) & ~lines.separated
    intercept, slope, curvature = np.where(better[:, None], bent, straight).T
    return replace(lines, intercept=intercept, slope=slope, curvature=curvature)


def _maximise(
    by_item: Ints, design: Floats, coefficients: Floats, wanted: Bools, ridge: float = 1e-12
) -> None:
    """Newton's method on the ``wanted`` rows of ``coefficients``, in place."""
    active = np.flatnonzero(wanted)
    for _ in range(_MAX_STEPS):
        if not len(active):
            break
        _, gradient, information = row_derivatives(
            by_item[active], design, coefficients[active], logistic=True
        )
        gradient -= ridge * coefficients[active]
        step = solve_each(information + ridge * np.eye(len(design)), gradient)
        coefficients[active] += step
        active = active[np.einsum("ij,ij->i", step, gradient) > _TOLERANCE]


def _with_errors(test: SessionTest, group: pl.DataFrame) -> pl.DataFrame:
    votes, scores, parties = _arrays(test.votes, group)
    everyone = np.ones(len(votes), bool)
    party = _party_errors(votes, parties, everyone, everyone)
    cv_errors, cv_party_errors = np.zeros(len(votes)), np.zeros(len(votes))
    baseline = group["role"][0] == "baseline"
    folds = _folds(parties, test.folds, test.seed)
    for fold in np.unique(folds):
        out = folds == fold
        cv_party_errors[out] = cv_errors[out] = _party_errors(votes, parties, ~out, out)
        if not baseline and not out.all():
            cv_errors[out] = _logit_errors(votes, scores, ~out, out, test.curved)
    return group.with_columns(
        choices=np.count_nonzero(votes, axis=1),
        errors=party if baseline else _logit_errors(votes, scores, everyone, everyone, test.curved),
        party_errors=party,
        cv_errors=cv_errors,
        cv_party_errors=cv_party_errors,
    )


def _refitted(test: SessionTest, group: pl.DataFrame, seats: pl.Series) -> pl.DataFrame:
    if len(seats) == group.height:
        return group
    group = group.filter(pl.col("seat").is_in(seats.implode()))
    votes, scores, parties = _arrays(test.votes, group)
    everyone = np.ones(len(votes), bool)
    return group.with_columns(
        errors=_logit_errors(votes, scores, everyone, everyone, test.curved),
        party_errors=_party_errors(votes, parties, everyone, everyone),
    )


def _arrays(votes: Ints, group: pl.DataFrame) -> tuple[Ints, Floats, Ints]:
    """Votes, scores, and parties numbered as they first appear, whatever they are called."""
    first = group.select(pl.col("seat").min().over("party").rank("dense") - 1).to_series()
    return votes[group["seat"].to_numpy()], group["score"].to_numpy(), first.to_numpy()


def _folds(parties: Ints, count: int, seed: int) -> Ints:
    """Random folds that share out each party evenly."""
    count = len(parties) if len(parties) <= _LEAVE_ONE_OUT else count
    order = np.lexsort((np.random.default_rng(seed).random(len(parties)), parties))
    return np.argsort(order) % count


def _logit_errors(
    votes: Ints, scores: Floats, fitted: Bools, scored: Bools, curved: bool
) -> Floats:
    if curved:
        scores = (scores - scores.mean()) / (scores.std() or 1.0)
    logits = (fit_curves if curved else fit_logits)(votes[fitted], scores[fitted])
    return _misses(votes[scored], logits.index(scores[scored]))


def _party_errors(votes: Ints, parties: Ints, fitted: Bools, scored: Bools) -> Floats:
    """A logit on party predicts each party's majority; with nobody to go by, the chamber's."""
    errors = np.zeros(len(votes))
    overall = votes[fitted].sum(axis=0)
    for party in np.unique(parties[scored]):
        own = votes[fitted & (parties == party)]
        index = np.where(own.any(axis=0), own.sum(axis=0), overall)
        members = scored & (parties == party)
        errors[members] = _misses(votes[members], index)
    return errors[scored]


def _misses(votes: Ints, index: Floats | Ints) -> Floats:
    """Each member's errors, where ``index`` is positive for a yea. A toss-up is half an error."""
    predicted = (index > 1e-9).astype(np.int8) - (index < -1e-9)
    return np.asarray((np.count_nonzero(votes, axis=1) - (votes * predicted).sum(axis=1)) / 2)


def _separating_lines(by_item: Ints, x: Floats) -> tuple[Floats, Bools]:
    """Lines for the votes that a cut of the sorted ``x`` gets wholly right; zeros elsewhere."""
    ends = []
    for side in (by_item > 0, by_item < 0):
        some = side.any(axis=1)
        ends.append(np.where(some, x[side.argmax(axis=1)], np.inf))
        ends.append(np.where(some, x[::-1][side[:, ::-1].argmax(axis=1)], -np.inf))
    first_yea, last_yea, first_nay, last_nay = ends
    rising, falling = last_nay < first_yea, last_yea < first_nay
    lines = np.zeros((len(by_item), 2))
    unanimous = np.isinf(first_yea) | np.isinf(first_nay)
    lines[:, 0] = _STEEP * np.isinf(first_nay) - _STEEP * np.isinf(first_yea)
    for rows, nay, yea in ((rising, last_nay, first_yea), (falling, first_nay, last_yea)):
        cut = rows & ~unanimous
        lines[cut, 1] = _STEEP / (yea[cut] - nay[cut])
        lines[cut, 0] = -lines[cut, 1] * (yea[cut] + nay[cut]) / 2
    return lines, rising | falling
