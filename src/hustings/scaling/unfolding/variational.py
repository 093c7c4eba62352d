"""Variational EM, with each member's whole posterior held on a grid.

A member who often votes with the other side is either a moderate or an extremist, so their
likelihood can have two peaks, and climbing it would find whichever was nearer. Instead every
member is tried at every place. Each vote's terms have a normal approximate posterior, which takes
one Newton step in a sweep. Anderson mixing speeds up the sweeps.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.optimisers import fixed_point
from hustings.progress import progress
from hustings.scaling.irt.normals import Belief, NormalTerms, apply, outer
from hustings.scaling.unfolding.grid import Grid, normalised
from hustings.scaling.unfolding.model import (
    TERMS,
    VoteBatch,
    by_member,
    expected_likelihood,
    index_moments,
    measured,
    powers,
    rescaling,
    vote_batches,
)
from hustings.scaling.unfolding.prior import ItemPrior

_START_SD = 0.1
_START_STEPS = 8
_LONG_STEP, _HALVINGS = 0.3, 4
_PRIOR_STEPS = 3  # within one step, which may cross from the wide side of the prior to the narrow
_ROUGH, _TOLERANCE = 0.02, 0.003  # of a fit's ``change``, to compare it and to report it
_ROUGH_SWEEPS, _MAX_SWEEPS = 25, 200
_MOST_TRIALS = 3
_MOVED_SHARE = 0.01  # of the members, in each trial
_CLEAR_GAIN = 10.0  # in evidence; rough fits of one solution differ by less


@dataclass(frozen=True)
class UnfoldingFit:
    """The approximate posterior, on a scale where the true positions have mean 0 and SD 1.

    Attributes:
        chances: (members, places of ``grid``): each member's posterior.
        pull: What is added to the precision of the positions' prior. Where votes are sharper than
            their prior allows, they would stretch the scale, and this holds its SD at 1.
        evidence: A lower bound on the log marginal likelihood, by which fits are compared.
        change: How far a further sweep would move the votes' terms, in their own SDs.
        image: Where it would move them, flattened.
    """

    grid: Grid
    chances: Floats
    items: Belief
    prior: ItemPrior
    pull: float
    evidence: float
    change: float
    image: Floats
    settled: bool

    @property
    def positions(self) -> Belief:
        """Each member's mean and variance, given what is believed of the votes."""
        return self.grid.moments(self.chances)

    def chance_of_yea(self) -> Floats:
        """(members, items), averaged over what is believed of both."""
        from scipy.special import ndtr

        mean, variance = index_moments(self.grid.places, self.items, slice(None))
        return np.asarray(self.chances @ ndtr(mean / np.sqrt(1 + variance)).T)


def variational_fit(votes: Ints, start: Floats) -> tuple[UnfoldingFit, int]:
    """Fit from the positions ``start``. Also returns the number of sweeps.

    Nobody moves to an end until the votes' curves turn down there, and they do not turn down until
    somebody is there. So the members whose nays are least explained are put at the end of their
    side on trial, and the fit is made again. It is kept if its evidence is greater.
    """
    sweeps = _Sweeps(vote_batches(votes), len(votes), Grid.standard())
    with progress("Placing the members"):
        best, total = sweeps.settle(sweeps.items_for(start), _ROUGH, _ROUGH_SWEEPS)
        for _ in range(_MOST_TRIALS):
            items = sweeps.items_for(_with_strays_at_the_ends(votes, best))
            trial, count = sweeps.settle(items, _ROUGH, _ROUGH_SWEEPS)
            total += count
            if not trial.evidence > best.evidence + _CLEAR_GAIN:
                break
            best = trial
        best, count = sweeps.settle(best.items, _TOLERANCE, _MAX_SWEEPS)
    return best, total + count


def _with_strays_at_the_ends(votes: Ints, fit: UnfoldingFit) -> Floats:
    positions = fit.positions.mean[:, 0]
    surprise = measured(votes, positions, fit.items.mean).stray_nays(votes, positions).surprise
    moved = np.argsort(-surprise, kind="stable")[: math.ceil(_MOVED_SHARE * len(votes))]
    positions[moved] = np.where(positions[moved] > 0, positions.max() + 0.5, positions.min() - 0.5)
    return positions


@dataclass(frozen=True)
class _Sweeps:
    """The steps of the fit, for the votes of ``size`` members on one grid."""

    batches: Sequence[VoteBatch]
    size: int
    grid: Grid

    def items_for(self, positions: Floats) -> Belief:
        """The votes' terms, with members held near ``positions`` once those are standardised."""
        positions = (positions - positions.mean()) / positions.std()
        chances = normalised(-0.5 * ((self.grid.places - positions[:, None]) / _START_SD) ** 2)[0]
        step = _ItemStep(self.grid.knots, self._voters(chances), ItemPrior.first())
        means = np.zeros((self.batches[-1].items.stop, TERMS))
        items = NormalTerms.independent(np.full(means.shape, _START_SD**-2)).belief()
        for _ in range(_START_STEPS):
            items = step.improved(items, self._tables(items))
        return items

    def settle(self, items: Belief, tolerance: float, most: int) -> tuple[UnfoldingFit, int]:
        """Sweep until the ``change`` is within ``tolerance``. Also returns the number of sweeps."""

        def worse(latest: UnfoldingFit, before: UnfoldingFit) -> bool:
            return not latest.change < 2 * before.change

        sweep = partial(self._sweep, tolerance=tolerance)
        with np.errstate(all="ignore"):  # a mixed point may be nonsense, and is then thrown away
            return fixed_point(sweep, _flat(items), worse=worse, max_sweeps=most)

    def _sweep(self, point: Floats, tolerance: float) -> UnfoldingFit:
        """Place the members given the votes' terms, standardise them, and improve the terms."""
        items, grid = _unflattened(point), self.grid
        tables, prior = self._tables(items), ItemPrior.learned(items)
        pull = max(prior.stretching(items) / self.size, 0)
        at_knots = by_member(self.batches, tables, self.size)
        chances, of_members = normalised(grid.log_posterior(at_knots, pull))
        everyone = grid.moments(chances.mean(axis=0, keepdims=True))
        centre, spread = everyone.mean.item(), everyone.covariance.item() ** 0.5
        step = _ItemStep((grid.knots - centre) / spread, self._voters(chances), prior)
        better = step.improved(items.times(rescaling(centre, spread)), tables)
        change = float(np.sqrt(np.mean(_moves(items, better) ** 2)))
        evidence = float(of_members.sum() + pull * self.size / 2 - prior.divergence(items).sum())
        return UnfoldingFit(
            grid, chances, items, prior, pull, evidence, change, _flat(better), change <= tolerance
        )

    def _tables(self, items: Belief) -> list[Floats]:
        return [expected_likelihood(self.grid.knots, items, batch.items) for batch in self.batches]

    def _voters(self, chances: Floats) -> list[Floats]:
        weights = chances @ self.grid.spline.T
        return [
            (batch.sides.T @ weights[batch.members]).reshape(2, -1, weights.shape[1])
            for batch in self.batches
        ]


@dataclass(frozen=True)
class _ItemStep:
    """A Newton step for each vote's terms.

    Attributes:
        voters: For each batch (yea or nay, items, knots): how many are expected to have voted so.
    """

    knots: Floats
    voters: Sequence[Floats]
    prior: ItemPrior

    def improved(self, items: Belief, tables: Sequence[Floats]) -> Belief:
        """``tables`` is their ``expected_likelihood``. A whole step in covariance would swing."""
        design = powers(self.knots)
        slopes, information = np.hstack(
            [
                np.einsum("sjk,dsjk->djk", counts, table[1:])
                for table, counts in zip(tables, self.voters, strict=True)
            ]
        )
        precision = np.tensordot(information, outer(design), 1)
        of_votes = NormalTerms(slopes @ design + apply(precision, items.mean), precision)
        better = items
        for _ in range(_PRIOR_STEPS):
            better = (of_votes + self.prior.near(Belief(better.mean, items.covariance))).belief()
        halfway = (items.covariance + better.covariance) / 2
        return self._backtracked(items, Belief(better.mean, halfway))

    def _backtracked(self, items: Belief, reached: Belief) -> Belief:
        """Halve each long step until it gains. Nearly perfect votes would otherwise never rest."""
        voters = np.hstack(self.voters)

        def bound(terms: Belief, rows: Ints) -> Floats:
            some = Belief(terms.mean[rows], terms.covariance[rows])
            values = expected_likelihood(self.knots, some, slice(None))[0]
            of_votes = (voters[:, rows] * values).sum(axis=(0, 2))
            return np.asarray(of_votes - self.prior.divergence(some))

        rows = np.flatnonzero(_moves(items, reached).max(axis=1) > _LONG_STEP)
        before = bound(items, rows)
        for _ in range(_HALVINGS):
            worse = ~(bound(reached, rows) >= before)
            rows, before = rows[worse], before[worse]
            reached.mean[rows] = (reached.mean[rows] + items.mean[rows]) / 2
            reached.covariance[rows] = (reached.covariance[rows] + items.covariance[rows]) / 2
        return reached


def _moves(items: Belief, reached: Belief) -> Floats:
    """(items, 3): how far each term has moved, in its SDs."""
    return np.asarray(np.abs(reached.mean - items.mean) / items.covariance.diagonal(0, 1, 2) ** 0.5)


def _flat(items: Belief) -> Floats:
    """With roots for covariances, so that any mix of such points is a distribution."""
    return np.concatenate(
        [items.mean[:, None], np.linalg.cholesky(items.covariance)], axis=1
    ).ravel()


def _unflattened(point: Floats) -> Belief:
    rows = point.reshape(-1, 1 + TERMS, TERMS)
    return Belief(rows[:, 0], rows[:, 1:] @ rows[:, 1:].mT)
