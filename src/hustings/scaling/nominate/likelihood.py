"""The two NOMINATE likelihoods, over many sessions' votes laid out for the kernels.

A *seat* is one member in one session. ``points`` are (seats, 2) and ``outcomes`` are (votes, 4):
the yea outcome, then the nay outcome. Both run through the sessions in order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.threads import over_rows
from hustings.scaling.nominate import kernels

_LANES = 16  # rows are padded with missing votes to a whole number of vectors


@dataclass(frozen=True)
class Variant:
    """An error and a utility.

    Attributes:
        logistic: The error is logistic, not normal.
        exponent: The published utility is ``β·exp(−exponent·Σ weight²·distance²)``.
    """

    logistic: bool
    exponent: float

    @property
    def link(self) -> str:
        return "logit" if self.logistic else "probit"


W_NOMINATE = Variant(logistic=True, exponent=0.5)
DW_NOMINATE = Variant(logistic=False, exponent=1.0)


@dataclass(frozen=True)
class Configuration:
    """``points`` and ``outcomes`` in the kernels' coordinates, and β."""

    points: Floats
    outcomes: Floats
    beta: float


@dataclass(frozen=True)
class SeatDerivatives:
    """(seats,), (seats, 2), (seats, 2, 2), and the whole likelihood's slope in log β."""

    values: Floats
    gradient: Floats
    information: Floats
    beta_slope: float


class Likelihood:
    """The choices of ``sessions``, each (members, votes), under a logistic or a normal error."""

    def __init__(self, sessions: Sequence[Ints], logistic: bool) -> None:
        self.sessions, self.logistic = sessions, logistic
        self.seats = slices([votes.shape[0] for votes in sessions])
        self.votes = slices([votes.shape[1] for votes in sessions])
        self.choices = np.concatenate([np.count_nonzero(votes, axis=1) for votes in sessions])
        self._by_seat = _flat(sessions, self.votes)
        self._by_vote = _flat([votes.T for votes in sessions], self.seats)

    def first_outcomes(self, points: Floats) -> Floats:
        """A start: each outcome at the mean of those who chose it."""
        means = []
        for votes, seats in zip(self.sessions, self.seats, strict=True):
            padded = np.column_stack([points[seats], np.ones(len(votes))]).astype(np.float32)
            sums = [(votes == side).T.astype(np.float32) @ padded for side in (1, -1)]
            means.append(np.hstack([side[:, :2] / np.maximum(side[:, 2:], 1) for side in sums]))
        return np.concatenate(means).astype(np.float64)

    def fit_outcomes(
        self, points: Floats, start: Floats, beta: float, midpoint_sd: float, spread_sd: float
    ) -> tuple[Floats, float]:
        """The outcomes' posterior mode given the points, and the log posterior there."""
        outcomes, values = _columns(start), np.empty(len(start))
        model = _columns(points), outcomes, np.float32(beta), self.logistic
        priors = float(midpoint_sd**-2), float(spread_sd**-2)
        cells = len(self._by_vote[0])
        over_rows(
            kernels.fit_outcomes, len(start), *self._by_vote, *model, *priors, values, cells=cells
        )
        return outcomes[:, : len(start)].T.astype(np.float64), float(values.sum())

    def vote_derivatives(
        self, points: Floats, outcomes: Floats, beta: float, which: Ints
    ) -> tuple[Floats, Floats, Floats]:
        """The log-likelihood, gradient and information of the votes ``which``, at ``outcomes``."""
        choices, spans = self._by_vote
        values, out = np.empty(len(which)), np.zeros((len(which), 5, 4))
        model = _columns(points), np.ascontiguousarray(outcomes), np.float32(beta), self.logistic
        own = spans[which]
        cells = int(own[:, 2].sum()) // 4
        over_rows(
            kernels.vote_derivatives, len(own), choices, own, *model, values, out, cells=cells
        )
        lower = out[:, :4]
        return values, out[:, 4], lower + np.tril(lower, -1).mT

    def seat_derivatives(
        self, points: Floats, outcomes: Floats, beta: float, which: Ints | None = None
    ) -> SeatDerivatives:
        """The log-likelihood and its derivatives of the seats ``which``, by default all."""
        choices, spans = self._by_seat
        spans = spans if which is None else spans[which]
        out = np.empty((len(points), 7))
        model = _columns(points), _columns(outcomes), np.float32(beta), self.logistic
        cells = int(spans[:, 2].sum()) // 4
        over_rows(kernels.member_derivatives, len(out), choices, spans, *model, out, cells=cells)
        information = out[:, [3, 4, 4, 5]].reshape(-1, 2, 2)
        return SeatDerivatives(out[:, 0], out[:, 1:3], information, float(out[:, 6].sum()))


def utility_gap(points: Floats, outcomes: Floats, beta: float) -> Floats:
    """(members, votes) of one session: the utility of a yea less that of a nay."""
    index = np.empty((len(points), len(outcomes)))
    kernels.fill_index(_columns(points), _columns(outcomes), np.float32(beta), index)
    return index


def slices(sizes: Sequence[int]) -> list[slice]:
    """Where blocks of these sizes fall when laid end to end."""
    return [slice(*ends) for ends in pairwise([0, *np.cumsum(sizes).tolist()])]


def _flat(blocks: Sequence[Ints], columns: Sequence[slice]) -> tuple[Ints, Ints]:
    """All rows end to end, and their spans."""
    padded = [np.pad(block, ((0, 0), (0, -block.shape[1] % _LANES))) for block in blocks]
    rows = [len(block) for block in blocks]
    counts = np.repeat([block.shape[1] for block in padded], rows)
    firsts = np.repeat([part.start for part in columns], rows)
    spans = np.column_stack([counts.cumsum() - counts, firsts, counts]).astype(np.int64)
    return np.concatenate([block.ravel() for block in padded]), spans


def _columns(rows: Floats) -> Floats:
    """The transpose, with room for the last session's padding."""
    columns = np.zeros((rows.shape[1], len(rows) + _LANES), np.float32)
    columns[:, : len(rows)] = rows.T
    return columns
