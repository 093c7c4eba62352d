"""What today's polls of single races say about every race, with bounds on each one's influence.

Under normal errors a poll pulls in proportion to its surprise, however absurd that is. Each bound
is Huber's: past a limit, evidence gets the extra variance that holds its pull at the limit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import scipy

from hustings.forecasting.full.belief import Belief
from hustings.forecasting.full.components import EACH_ROW, Component, Effects, FittedErrors
from hustings.forecasting.full.nation import Nation
from hustings.forecasting.full.poll_errors import OF_ITS_RACE, against
from hustings.numerics.arrays import Bools, Floats, Ints
from hustings.numerics.matrices import square_root

_MOST_SURPRISE = 2.0  # standard deviations, which leaves 19 honest polls in 20 as they are
# The most that one race moves an office's other races, in seats, as a part of the standard
# deviation of as many coin tosses: 0.15 of 34 seats, and 0.52 of 435. Half of what a new poll may
# do, since it can turn its race's pull around.
_MOST_INFLUENCE = 0.05
_MOST_ROUNDS = 50
_SETTLED = 1e-3  # the relative change in every variance at which reweighting stops

_LEAST_RESPONSE = 0.2  # however much polls understate a lead, they show a fifth of it
_CYCLE_DAYS = 730  # from one federal election to the next
_CHECKED_POLLS = 100  # the worst fitted; where there are more, each of the others counts for little
_POLL_ALLOWANCE = 1.25  # of a race's limit, so that a lone poll is held back as a race, not twice
_GENERIC_REST = Component("rest of the generic ballot's error", 0.0)


def surprise_variance(surprise: Floats, variance: Floats, prior: Floats, race: Ints) -> Floats:
    """(polls,): extra variance for polls that are far from the prior and their race's other polls.

    Args:
        surprise: Each poll less what the prior expects of it.
        variance: That of its whole error.
        prior: The prior variance of what it measures.
        race: Which race it is of, counted from 0.
    """
    extra = np.zeros_like(variance)
    for _ in range(_MOST_ROUNDS):
        weight = 1 / (variance + extra)
        others_precision = 1 / prior + np.bincount(race, weight)[race] - weight
        others_sum = np.bincount(race, weight * surprise)[race] - weight * surprise
        expected_variance = variance + 1 / others_precision
        distance = np.abs(surprise - others_sum / others_precision) / np.sqrt(expected_variance)
        before, extra = extra, expected_variance * np.maximum(distance / _MOST_SURPRISE - 1, 0)
        if (np.abs(extra - before) < _SETTLED * (variance + extra)).all():
            break
    return extra


@dataclass(frozen=True, eq=False)
class Influence:
    """Measures how far evidence about one race moves the others.

    Attributes:
        effect: (shares, seen): the covariance of each share with what polls see.
        stakes: (offices, shares): the seats in a unit of each share, over its office's limit.
    """

    effect: Floats
    stakes: Floats

    @classmethod
    def of(cls, effect: Floats, mean: Floats, sd: Floats, contested: Bools) -> "Influence":
        """For shares with this prior. ``contested`` (offices, shares) marks each office's races."""
        tie_density = np.exp(-0.5 * ((mean - 0.5) / sd) ** 2) / (np.sqrt(2 * np.pi) * sd)
        limits = _MOST_INFLUENCE * np.sqrt(contested.sum(axis=1, keepdims=True).clip(1)) / 2
        return cls(effect, contested * tie_density / limits)

    def excess(self, signals: Floats, races: Ints) -> Floats:
        """(pieces,): how far past the limit each piece of evidence is, in limits; else zero.

        Moves in opposite directions do not cancel. A share with no seat at stake, such as the
        popular vote, is polled for the sake of the others and has no limit.

        Args:
            signals: (seen, pieces): what each adds to the signal, given all other evidence.
            races: (pieces,): the place among the shares of the race that it is about.
        """
        moves = np.abs(self.effect @ signals)
        moves[races, np.arange(len(races))] = 0
        excess: Floats = np.maximum((self.stakes @ moves).max(axis=0) - 1, 0)
        return np.where(self.stakes[:, races].any(axis=0), excess, 0.0)


def race_variance(gain: Floats, signal: Floats, polled: Ints, influence: Influence) -> Floats:
    """(seen,): extra variance, shared by a race's polls, where they would move others too far.

    Race j's polls add G[:, j]·s[j]/G[j, j] to the signal. Bounding what that does, and not the
    residual alone, is Schweppe's form of robust regression.

    Args:
        gain: (seen, seen): G, for the ``polled`` races and last the nation, which gets none.
        signal: (seen,): s.
    """
    extra = np.zeros_like(signal)
    for _ in range(_MOST_ROUNDS):
        held = np.flatnonzero(extra)
        spread = np.diag(1 / extra[held]) + gain[np.ix_(held, held)]
        through = np.linalg.solve(spread, gain[held]).T
        gain_now, signal_now = gain - through @ gain[held], signal - through @ signal[held]
        variance = 1 / gain_now.diagonal()[:-1]
        plain = variance - extra[:-1]
        unbounded = (gain_now * signal_now)[:, :-1] * variance**2 / plain
        before, extra = extra, np.append(plain * influence.excess(unbounded, polled), 0)
        if (np.abs(extra - before)[:-1] < _SETTLED * variance).all():
            break
    return extra


# What today's polls of single races say about every race, and about the nation.
#
# Polls see z: the polled races apart from the nation, and then the nation. It has a normal prior of
# covariance K, and a covariance C with the shares on election day. The polls are y = A·z + error,
# with an error of covariance V. With J = A'·V⁻¹·A and h = A'·V⁻¹·(y − E(y)),
#
#     shift of the mean = C·s,          s = (I + J·K)⁻¹·h
#     fall in the covariance = C·G·C',  G = (I + J·K)⁻¹·J
#
# What races share builds up as a random walk from one federal election to the next, so a poll sees
# only the part that has happened by its day. ``outliers`` bounds the pull of a poll and of a race.


@dataclass(frozen=True, eq=False)
class Prior:
    """The shares before any poll of a race, with the nation's last.

    Attributes:
        apart: The belief about them if the nation's share were known.
        swing: (shares,): how far each moves for a unit of the nation's.
        nation: The forecast of that.
        contested: (offices, shares): which are each office's uncertain races.
    """

    apart: Belief
    swing: Floats
    nation: Nation
    contested: Bools

    @property
    def belief(self) -> Belief:
        """With the nation's error, as the last factor."""
        loadings = np.column_stack([self.apart.loadings, self.nation.sd * self.swing])
        return replace(self.apart, loadings=loadings)


@dataclass(frozen=True, eq=False)
class Update:
    """The new ``belief``, and the part of each mean's shift that the race's ``own_polls`` made."""

    belief: Belief
    own_polls: Floats


@dataclass(frozen=True, eq=False)
class _Polls:
    """Polls as arrays, each (polls,) unless it says otherwise.

    Attributes:
        surprise: The poll less what the prior expects of it.
        response: How far it moves for a unit of its race's share.
        national: How far it moves for a unit of the nation's share on election day.
        elapsed: The part of the cycle that had passed at its race's newest poll.
        sizes: Each component's size.
        slope_doubt: (polls, slopes): loadings that carry the doubt about the lasting biases.
    """

    rows: pl.DataFrame
    surprise: Floats
    response: Floats
    national: Floats
    elapsed: Floats
    sizes: dict[Component, Floats]
    slope_doubt: Floats

    @property
    def polled(self) -> Ints:
        """The places of the races that have polls."""
        return np.unique(self.rows["race"].to_numpy())

    @property
    def column(self) -> Ints:
        """Which of those each poll is of."""
        return np.searchsorted(self.polled, self.rows["race"].to_numpy())

    def design(self) -> "scipy.sparse.csr_array":
        """(polls, seen): A."""
        to_races = scipy.sparse.csr_array(
            (self.response, (np.arange(self.rows.height), self.column))
        )
        return scipy.sparse.hstack([to_races, self.national[:, None]], format="csr")

    def error_variance(self) -> Floats:
        """That of each poll's whole error."""
        age = self.rows["age"].to_numpy()
        parts = (size**2 * (age if part.walk else 1) for part, size in self.sizes.items())
        variance: Floats = self.rows["variance"].to_numpy() + sum(parts)
        return variance


class _Fit:
    """The solution for some polls, in which no race moves the others too far.

    Attributes:
        rows: The polls, each with its ``extra`` variance added.
        gain: (seen, seen): G, with no race held back.
        held_back: (seen,): the extra variance that each race's polls share.
        signal: (seen,): s, with that variance.
        residual: (polls,): the surprises, times the inverse of their whole covariance.
    """

    def __init__(self, polls: _Polls, extra: Floats, seen: Floats, influence: Influence) -> None:
        self.rows = polls.rows.with_columns(pl.col("variance") + extra)
        self._errors = Effects(self.rows, polls.sizes, [polls.slope_doubt])
        self._design, self._influence = polls.design(), influence
        information = self._errors.information(self._design)
        score = self._design.T @ self._errors.whiten(polls.surprise)
        damping = scipy.linalg.lu_factor(np.eye(len(seen)) + information @ seen)
        self.gain = scipy.linalg.lu_solve(damping, information)
        self.held_back = race_variance(
            self.gain, scipy.linalg.lu_solve(damping, score), polls.polled, influence
        )
        self._seen = seen + np.diag(self.held_back)
        self._damping = scipy.linalg.lu_factor(np.eye(len(seen)) + information @ self._seen)
        self.signal = scipy.linalg.lu_solve(self._damping, score)
        fitted = self._design @ (self._seen @ self.signal)
        self.residual = self._errors.whiten(polls.surprise - fitted)

    def poll_variance(self, checked: Ints) -> Floats:
        """(polls,): extra variance for any of the ``checked`` polls that moves others too far.

        A poll can do so by differing from its race's other polls, which says that its pollster or
        its kind of poll errs everywhere.
        """
        precision = self._errors.precision(checked)
        scores = self._design.T @ precision
        signals = scipy.linalg.lu_solve(self._damping, scores)
        explained = (scores * (self._seen @ signals)).sum(axis=0)
        variance = 1 / (precision[checked].diagonal() - explained)  # given all other polls
        added = signals * self.residual[checked] * variance / _POLL_ALLOWANCE
        races = self.rows["race"].to_numpy()[checked]
        extra = np.zeros(self.rows.height)
        extra[checked] = variance * self._influence.excess(added, races)
        return extra


def update(prior: Prior, polls: Sequence[tuple[pl.DataFrame, FittedErrors]]) -> Update:
    """Condition on each office's ``adjusted`` polls, which have the place of their ``race``.

    A poll moves its own race, and through the shared shocks every race like it.
    """
    before = prior.belief
    offices = [_prepared(rows, error, prior) for rows, error in polls if rows.height]
    if not offices:
        return Update(before, np.zeros_like(before.mean))
    found = _joined(offices)
    polled, column, sd = found.polled, found.column, np.sqrt(before.variance)
    elapsed = np.zeros(len(polled))
    elapsed[column] = found.elapsed
    factors, factors_with_seen, seen = _as_polls_see(prior, polled, elapsed)
    with_seen = factors @ factors_with_seen
    influence = Influence.of(with_seen, before.mean, sd, prior.contested)

    variance = found.error_variance()
    doubt = (found.response * sd[polled][column]) ** 2
    extra = surprise_variance(found.surprise, variance, doubt, column)
    fit = _Fit(found, extra, seen, influence)
    more = fit.poll_variance(np.argsort(-(fit.residual**2) * (variance + extra))[:_CHECKED_POLLS])
    if more.any():
        fit = _Fit(found, extra + more, seen, influence)

    # What stays a race's own is what would be left if everything shared were known.
    local = {part: size for part, size in found.sizes.items() if part.by in ("district", EACH_ROW)}
    whitened = Effects(fit.rows, local).whiten(found.response)
    precision = np.bincount(column, found.response * whitened)
    own = before.own.copy()
    own[polled] /= 1 + own[polled] * precision
    kept = np.append(np.ones(before.loadings.shape[1]), 1 - own[polled] / before.own[polled])
    left = np.diag(kept) - factors_with_seen @ fit.gain @ factors_with_seen.T

    # What a race's polls may not say of other races, they still say of their own.
    own_polls = np.zeros_like(own)
    own_polls[polled] = own[polled] * precision * (fit.held_back * fit.signal)[:-1]
    mean = before.mean + with_seen @ fit.signal + own_polls
    own_polls[polled] += with_seen[polled].diagonal() * fit.signal[:-1]
    own_polls[polled] += with_seen[polled, -1] * np.bincount(column, found.national * fit.residual)
    return Update(Belief(mean, factors @ square_root(left), own), own_polls)


def _as_polls_see(prior: Prior, polled: Ints, elapsed: Floats) -> tuple[Floats, Floats, Floats]:
    """B, M and K, if each polled race is seen when ``elapsed`` of the cycle has passed. C = B·M.

    B (shares, factors) has the prior's loadings, and then a factor for each polled race's own
    error. M (factors, seen) is the covariance of those factors with what polls see.
    """
    shared, own_sd = prior.apart.loadings[polled], np.sqrt(prior.apart.own[polled])
    own = np.zeros((len(prior.swing), len(polled)))
    own[polled, np.arange(len(polled))] = own_sd
    with_seen = np.vstack(
        [
            scipy.linalg.block_diag(shared.T * elapsed, prior.nation.sd),
            np.column_stack([np.diag(own_sd), np.zeros(len(polled))]),
        ]
    )
    among = shared @ shared.T * np.minimum.outer(elapsed, elapsed) + np.diag(own_sd**2)
    return (
        np.hstack([prior.belief.loadings, own]),
        with_seen,
        scipy.linalg.block_diag(among, prior.nation.sd**2),
    )


def _prepared(polls: pl.DataFrame, fit: FittedErrors, prior: Prior) -> _Polls:
    """The national forecast's error came partly from the generic ballot's, which polls repeat.

    That error is split into its regression on the nation's share and an independent rest. Once
    the generic ballot is well polled the slope is nearly −1, so these polls say which races
    differ from the nation, and little about the nation itself.
    """
    race, nation = polls["race"].to_numpy(), prior.nation
    rows = against(polls, pl.Series(prior.apart.mean[race]))
    bias, variance = nation.poll_miss(rows["age"].to_numpy())
    on_nation = -nation.poll_weight * variance / nation.sd**2
    rest = np.sqrt(variance - (on_nation * nation.sd) ** 2)
    repeated = _response(rows, fit, "generic_miss")
    bias, on_nation, rest = repeated * bias, repeated * on_nation, repeated * rest
    response = _response(rows, fit, "lead")
    newest = rows.select(pl.min("age").over("race")).to_series().to_numpy()
    elapsed = np.maximum(1 - newest / _CYCLE_DAYS, 0)
    return _Polls(
        rows=rows.select("race", "district", "firm", "age", "variance", OF_ITS_RACE),
        surprise=rows["error"].to_numpy() - fit.expected(rows) - bias,
        response=response,
        national=elapsed * (response * prior.swing[race] + on_nation),
        elapsed=elapsed,
        sizes={**fit.sizes(rows), _GENERIC_REST: rest},
        slope_doubt=fit.model.design(rows) @ square_root(fit.slope_covariance),
    )


def _joined(offices: list[_Polls]) -> _Polls:
    """Several offices' polls as one set."""
    return _Polls(
        rows=pl.concat((office.rows for office in offices), how="diagonal_relaxed"),
        surprise=np.concatenate([office.surprise for office in offices]),
        response=np.concatenate([office.response for office in offices]),
        national=np.concatenate([office.national for office in offices]),
        elapsed=np.concatenate([office.elapsed for office in offices]),
        sizes=_joined_sizes(offices),
        slope_doubt=scipy.linalg.block_diag(*(office.slope_doubt for office in offices)),
    )


def _response(rows: pl.DataFrame, fit: FittedErrors, column: str) -> Floats:
    """How far each poll moves for a unit of a ``column``, which but for a slope is one."""
    at_one, at_zero = (fit.expected(rows.with_columns(**{column: x})) for x in (1.0, 0.0))
    return np.maximum(1 + at_one - at_zero, _LEAST_RESPONSE)


def _joined_sizes(offices: list[_Polls]) -> dict[Component, Floats]:
    """Offices share the effects of components that have one name, each at its own size."""
    ends = np.cumsum([office.rows.height for office in offices])
    named: dict[str, Component] = {}
    sizes: dict[Component, Floats] = {}
    for office, end in zip(offices, ends, strict=True):
        for part, size in office.sizes.items():
            joined = sizes.setdefault(named.setdefault(part.name, part), np.zeros(ends[-1]))
            joined[end - len(size) : end] = size
    return sizes
