"""The posterior of unfolding, from a start at the variational fit.

Hamiltonian Monte Carlo moves all positions and votes at once. It cannot carry a member between two
distant places that both fit their votes, so after each trajectory every member is also offered a
place from anywhere on the grid.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.chains import HamiltonianChain, coupled_metric
from hustings.numerics.hamiltonian import ChainState, Metric
from hustings.numerics.matrices import inverse_roots
from hustings.scaling.blocks import vote_spans
from hustings.scaling.chains import Posterior, PosteriorSize, Sampling, run_chains
from hustings.scaling.irt.likelihood import binary_log_likelihood
from hustings.scaling.irt.normals import Belief, block_diagonal
from hustings.scaling.irt.uncertainty import Uncertainty
from hustings.scaling.unfolding.grid import Grid, normalised
from hustings.scaling.unfolding.model import (
    TERMS,
    VoteBatch,
    by_member,
    expected_likelihood,
    measured,
    powers,
    rescaling,
)
from hustings.scaling.unfolding.prior import ItemPrior, position_prior
from hustings.scaling.unfolding.uncertainty import information
from hustings.scaling.unfolding.variational import UnfoldingFit

_SLOW_DIRECTIONS = 16
_ITEM_PACE = 0.5  # votes outnumber members and are skewed, so at full pace they limit the step


def sample_posterior(
    votes: Ints,
    batches: Sequence[VoteBatch],
    fit: UnfoldingFit,
    errors: Uncertainty,
    sampling: Sampling,
) -> Posterior:
    """Each draw has mean 0 and SD 1, and faces the way that ``fit`` does."""
    size, count = votes.shape
    target = UnfoldingTarget(votes, vote_spans(votes), batches, fit.grid, fit.prior, fit.pull)
    shape = PosteriorSize(size, 1, count, TERMS, int(np.count_nonzero(votes)))
    return run_chains(_Sampler(target, fit, errors), shape, sampling)


@dataclass(frozen=True)
class UnfoldingTarget:
    """A ``numerics.chains.Target`` over the positions and then the votes' terms.

    Attributes:
        pull: What is added to the precision of the positions' prior; see ``UnfoldingFit``.
    """

    votes: Ints
    spans: Ints
    batches: Sequence[VoteBatch]
    grid: Grid
    prior: ItemPrior
    pull: float

    def split(self, point: Floats) -> tuple[Floats, Floats]:
        """Positions (..., members) and terms (..., items, 3)."""
        size = len(self.votes)
        return point[..., :size], point[..., size:].reshape(*point.shape[:-1], -1, TERMS)

    def density(self, point: Floats, gradient: Floats, want_value: bool) -> float:
        """The likelihood is that of a probit model whose two dimensions are x and x²."""
        x, items = self.split(point)
        plane = np.concatenate([powers(x)[:, :2].ravel(), items.ravel()])
        slopes = np.empty(len(plane))
        value = binary_log_likelihood(self.votes, self.spans, 2, plane, slopes, want_value)
        in_x, in_square = slopes[: 2 * len(x)].reshape(-1, 2).T
        of_positions, position_gradient = self._position_prior(x)
        of_items, item_gradient = self.prior.log_density(items)
        gradient[: len(x)] = in_x + 2 * x * in_square + position_gradient
        gradient[len(x) :] = slopes[2 * len(x) :] + item_gradient.ravel()
        return value + float(of_positions.sum()) + of_items

    def metric(self, points: Floats) -> Metric:
        positions, items = self.split(points)
        size, everyone = len(self.votes), csr_array(eye_array(len(self.votes)))
        each = [
            information(self.batches, x, _known(terms), everyone)
            for x, terms in zip(positions, items, strict=True)
        ]
        of_positions, of_items, across = (np.mean(part, axis=0) for part in zip(*each, strict=True))
        of_prior = np.mean([self.prior.near(_known(terms)).precision for terms in items], axis=0)
        return coupled_metric(
            csr_array(diags_array((of_positions + 1 + self.pull) ** -0.5)),
            block_diagonal(inverse_roots(of_items + of_prior)),
            across.astype(np.float32),
            _SLOW_DIRECTIONS,
            np.empty((size, 0)),
            np.repeat([1, _ITEM_PACE], [size, items[0].size]),
        )

    def after_trajectory(
        self, before: ChainState, reached: ChainState, rng: np.random.Generator
    ) -> ChainState:
        """Offer each member a place drawn from their posterior on the grid, given the votes' terms.

        The grid is close to the true density, and a Metropolis test makes it exact.
        """
        (x, items), grid = self.split(reached.point), self.grid
        tables = [expected_likelihood(grid.knots, _known(items), one.items) for one in self.batches]
        at_knots = by_member(self.batches, tables, len(x))
        chances = normalised(grid.log_posterior(at_knots, self.pull))[0]
        cumulative, edges, rows = chances.cumsum(axis=1, dtype=float), grid.edges, np.arange(len(x))
        cell = (cumulative < rng.random((len(x), 1)) * cumulative[:, -1:]).sum(axis=1)
        offer = rng.uniform(edges[cell], edges[cell + 1])

        def log_weight(places: Floats) -> Floats:
            cells = (np.searchsorted(edges, places) - 1).clip(0, len(edges) - 2)
            offered = chances[rows, cells] / np.diff(edges)[cells]
            likelihood = measured(self.votes, places, items).members[:, 3]
            return np.asarray(likelihood + self._position_prior(places)[0] - np.log(offered))

        moves = np.log(rng.random(len(x))) < log_weight(offer) - log_weight(x)
        point = np.concatenate([np.where(moves, offer, x), items.ravel()])
        return ChainState.at(self.density, point)

    def _position_prior(self, positions: Floats) -> tuple[Floats, Floats]:
        values, gradient = position_prior(positions)
        return values - self.pull * positions**2 / 2, gradient - self.pull * positions


@dataclass(frozen=True)
class _Sampler:
    """A ``scaling.chains.Sampler``."""

    target: UnfoldingTarget
    fit: UnfoldingFit
    errors: Uncertainty

    def warmed_up(self, seed: np.random.SeedSequence) -> HamiltonianChain:
        rng, positions = np.random.default_rng(seed), self.fit.positions
        scattered = rng.normal(positions.mean[:, 0], np.sqrt(positions.covariance[:, 0, 0]))
        point = np.concatenate([scattered.clip(-3, 3), self.fit.items.mean.ravel()])
        return HamiltonianChain.warmed_up(self.target, point, rng)

    def scaled(self, points: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        positions, items = self.target.split(points)
        maps = np.array([rescaling(x.mean(), x.std(ddof=1)) for x in positions])
        bent = positions[..., None] + self.errors.bends(len(points), rng)
        bent -= bent.mean(axis=1, keepdims=True)
        return bent / bent.std(axis=1, ddof=1, keepdims=True), items @ maps


def _known(items: Floats) -> Belief:
    return Belief(items, np.zeros((len(items), TERMS, TERMS)))
