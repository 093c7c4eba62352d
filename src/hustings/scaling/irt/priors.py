"""The priors, apart from the likelihood: what they are, and how they are to be found.

A prior may be learned from the rows it applies to (empirical Bayes), a step of EM at a time.
Each learner keeps its parameters in one vector, so that Anderson mixing can speed them up with
the rest. All assume positions of mean 0 and SD 1, in which units their constants are.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from hustings.numerics.arrays import Bools, Floats, Ints
from hustings.numerics.jit import kernel
from hustings.numerics.special import exp
from hustings.scaling.irt.normals import Belief, NormalTerms, apply, block_diagonal, outer
from hustings.scaling.irt.walk import Walk

VOTE_VARIANCE = 25.0  # of a slope or an intercept, in pscl's prior
_PRIOR_ROWS = 3.0  # a learned variance leans on its guess as if this many rows had shown it
_ITEM_GUESS = 1.0
_POSITION_GUESS = 0.16  # the variance within a party, whose SD in Congress is about 0.4
_RIDGE = 1.0  # the prior precision of a regression's coefficient
_NO_PARAMETERS = np.empty(0)


class Learner(Protocol):
    """A prior for each row, as a function of what is believed of all rows."""

    def start(self, rows: Belief) -> Floats:
        """The first parameters."""

    def step(self, parameters: Floats, rows: Belief) -> tuple[NormalTerms, Floats]:
        """Each row's prior, and better parameters."""


class _Stateless:
    def start(self, rows: Belief) -> Floats:
        return _NO_PARAMETERS


@dataclass(frozen=True)
class Given(_Stateless):
    """A prior that is not learned."""

    terms: NormalTerms

    def step(self, parameters: Floats, rows: Belief) -> tuple[NormalTerms, Floats]:
        return self.terms, parameters


@dataclass(frozen=True)
class ItemSpreads(_Stateless):
    """Slopes are N(0, u) and the intercepts in ``used`` (items, terms) are N(0, v)."""

    dims: int
    used: Bools

    def step(self, parameters: Floats, rows: Belief) -> tuple[NormalTerms, Floats]:
        squares = (rows.mean**2 + rows.covariance.diagonal(0, 1, 2)) * self.used
        precisions = np.empty(self.used.shape)
        for kind in (np.s_[:, : self.dims], np.s_[:, self.dims :]):
            total = squares[kind].sum() + _PRIOR_ROWS * _ITEM_GUESS
            precisions[kind] = self.used[kind] * (self.used[kind].sum() + _PRIOR_ROWS) / total
        return NormalTerms.independent(precisions), parameters


@dataclass(frozen=True)
class CovariatePrior(_Stateless):
    """x_i ~ N(design_i @ coefficients, Σ of i's group).

    Attributes:
        design: (members, columns).
        groups: (members,), from 0.
    """

    design: Floats
    groups: Ints

    def step(self, parameters: Floats, rows: Belief) -> tuple[NormalTerms, Floats]:
        gram = self.design.T @ self.design + _RIDGE * np.eye(self.design.shape[1])
        expected = self.design @ np.linalg.solve(gram, self.design.T @ rows.mean)
        dims, counts = expected.shape[1], np.bincount(self.groups)
        scatter = np.tile(_PRIOR_ROWS * _POSITION_GUESS * np.eye(dims), (len(counts), 1, 1))
        np.add.at(scatter, self.groups, outer(rows.mean - expected) + rows.covariance)
        precision = np.linalg.inv(scatter / (counts + _PRIOR_ROWS)[:, None, None])[self.groups]
        return NormalTerms(apply(precision, expected), precision), parameters


@dataclass(frozen=True)
class Mixture:
    """Rows come in a few kinds: θ ~ Σ_k weight_k N(mean_k, Σ_k).

    A row's prior is the kinds' log densities averaged with its chances of being of each, which is
    the variational approximation to the mixture.

    Attributes:
        of_items: Each kind then has a mirror image N(−mean_k, Σ_k), since which side of a vote is
            called the yea means nothing.
    """

    kinds: int
    of_items: bool

    def start(self, rows: Belief) -> Floats:
        """Equal shares of the rows, in order of cutpoint or of position."""
        first, count = rows.mean[:, 0], len(rows.mean)
        key = (
            np.arctan2(rows.mean[:, -1] * np.sign(first), np.abs(first)) if self.of_items else first
        )
        kind = key.argsort(kind="stable").argsort() * self.kinds // count
        chances = (kind == np.arange(self.kinds)[:, None]).astype(np.float64)
        signed = chances * np.sign(first) if self.of_items else chances
        return self._fitted(chances, signed, rows.mean, rows.second_moment().reshape(count, -1))

    def step(self, parameters: Floats, rows: Belief) -> tuple[NormalTerms, Floats]:
        count, k = rows.mean.shape
        kinds, moments = parameters.reshape(self.kinds, -1), rows.second_moment().reshape(count, -1)
        log_weights, means, covariances = kinds[:, :1], kinds[:, 1 : 1 + k], kinds[:, 1 + k :]
        precisions = np.linalg.inv(covariances.reshape(-1, k, k))
        shifts = apply(precisions, means)
        constant = np.linalg.slogdet(precisions)[1] - np.vecdot(shifts, means)
        flat = precisions.reshape(self.kinds, -1)
        # E log(weight_k N(θ | ±mean_k, Σ_k)) is ``even`` ± ``odd``, each (kinds, rows).
        even = (flat / -2) @ moments.T + (log_weights + constant[:, None] / 2)
        chances, signed = _shares(even, shifts @ rows.mean.T, self.of_items)
        prior = NormalTerms(signed.T @ shifts, (chances.T @ flat).reshape(count, k, k))
        return prior, self._fitted(chances, signed, rows.mean, moments)

    def _fitted(self, chances: Floats, signed: Floats, rows: Floats, moments: Floats) -> Floats:
        """Each kind's log weight, mean and covariance; ``signed`` is negative if mirrored."""
        k, sizes = rows.shape[1], chances.sum(axis=1, keepdims=True)
        means = signed @ rows / (sizes + 0.1)
        scatter = chances @ moments
        scatter -= (sizes + 0.1) * outer(means).reshape(self.kinds, -1)
        guess = (_ITEM_GUESS if self.of_items else _POSITION_GUESS) * np.eye(k).ravel()
        covariances = (scatter + _PRIOR_ROWS * guess) / (sizes + _PRIOR_ROWS)
        return np.hstack([np.log(sizes + 1), means, covariances]).ravel()


@kernel
def _shares(even: Floats, odd: Floats, mirrored: bool) -> tuple[Floats, Floats]:
    """Each row's chance of each kind, and the same with its mirror image's counted against it."""
    kinds, count = even.shape
    chances, signed = np.empty((kinds, count)), np.empty((kinds, count))
    highest, total = np.empty(count), np.empty(count)
    for i in range(count):
        highest[i], total[i] = -1e300, 0.0
    for k in range(kinds):
        for i in range(count):
            highest[i] = max(highest[i], even[k, i] + (abs(odd[k, i]) if mirrored else odd[k, i]))
    for k in range(kinds):
        for i in range(count):
            own = exp(max(even[k, i] + odd[k, i] - highest[i], -30.0))
            image = exp(max(even[k, i] - odd[k, i] - highest[i], -30.0)) if mirrored else 0.0
            chances[k, i], signed[k, i] = own + image, own - image
            total[i] += own + image
    for k in range(kinds):
        for i in range(count):
            chances[k, i] /= total[i]
            signed[k, i] /= total[i]
    return chances, signed


@dataclass(frozen=True)
class IrtPriors:
    """A normal prior for each position and item, and a walk that links the positions.

    Attributes:
        items: On slopes and intercepts. An intercept that is not in use has no precision.
    """

    positions: NormalTerms
    items: NormalTerms
    walk: Walk | None = None

    @classmethod
    def plain(cls, size: int, dims: int, used: Bools, variance: float) -> "IrtPriors":
        """Positions N(0, I), and each of the items' parameters in ``used`` N(0, variance)."""
        positions = NormalTerms.independent(np.ones((size, dims)))
        return cls(positions, NormalTerms.independent(used / variance))

    @property
    def rotatable(self) -> bool:
        """Whether turning the space leaves the priors as they are."""
        dims = self.positions.shift.shape[1]
        return all(
            not terms.shift.any()
            and (terms.precision[:, :dims, :dims] == terms.precision[0, 0, 0] * np.eye(dims)).all()
            for terms in (self.positions, self.items)
        )

    def tempered(self, slopes: Floats, used: Bools) -> "IrtPriors":
        """Learned priors, giving way to pscl's as the ``slopes`` grow steeper than those allow.

        Where blocs never cross, the votes put no limit on the gap between them, and priors that
        follow the fit would widen it without end, squeezing each bloc to a point. So the
        share by which the mean squared slope passes pscl's variance is the weight that pscl's
        priors get: added to the items' own, and in place of the positions'.
        """
        excess = float((slopes**2).sum(axis=1).mean()) / VOTE_VARIANCE - 1
        if excess <= 0:
            return self
        size, dims = self.positions.shift.shape
        usual = IrtPriors.plain(size, dims, used, VOTE_VARIANCE)
        positions = self.positions
        if self.walk is None:
            share = min(excess, 1.0)
            positions = positions.weighted(1 - share) + usual.positions.weighted(share)
        return IrtPriors(positions, self.items + usual.items.weighted(excess), self.walk)

    def position_precision(self, information: Floats | float = 0.0) -> csr_array:
        """Over all positions, with each one's (dims, dims) ``information`` from the data added."""
        own = block_diagonal(self.positions.precision + information)
        return own if self.walk is None else csr_array(own + self.walk.precision())

    def positions_given(self, evidence: NormalTerms) -> Belief:
        """The posterior of the positions."""
        terms = self.positions + evidence
        return terms.belief() if self.walk is None else self.walk.smooth(terms)[0]

    def pinning(self, rows: Ints, places: Floats, precision: float) -> "IrtPriors":
        """With the positions ``rows`` held at ``places``."""
        shift, precisions = self.positions.shift.copy(), self.positions.precision.copy()
        shift[rows], precisions[rows] = precision * places, precision * np.eye(places.shape[1])
        return IrtPriors(NormalTerms(shift, precisions), self.items, self.walk)


Align = Callable[[Belief, Belief, Floats, NormalTerms, IrtPriors], tuple[Belief, Belief]]


@dataclass(frozen=True)
class PriorPlan:
    """Which priors are given and which are learned.

    Attributes:
        item_variance: If the items' prior is N(0, item_variance), which then sets the scale.
        learns_step: Whether the walk's variance is only a start.
        standardised: Whether the space is held at mean 0 and SD 1, as learned priors need.
        align: Moves sessions against each other; see ``dynamic.SessionAlignment``.
    """

    positions: Learner
    items: Learner
    item_variance: float | None = None
    walk: Walk | None = None
    learns_step: bool = False
    standardised: bool = False
    align: Align | None = None

    @classmethod
    def given(cls, priors: IrtPriors) -> "PriorPlan":
        """Nothing is learned."""
        return cls(Given(priors.positions), Given(priors.items), walk=priors.walk)

    @property
    def learned(self) -> bool:
        """Whether the items' prior is learned."""
        return not isinstance(self.items, Given)
