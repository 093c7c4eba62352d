"""Standard errors without draws, by the reckoning of ``irt.uncertainty``."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from hustings.numerics.arrays import Floats, Ints
from hustings.scaling.irt.normals import Belief, NormalTerms, outer
from hustings.scaling.irt.priors import IrtPriors
from hustings.scaling.irt.uncertainty import Uncertainty, uncertainty
from hustings.scaling.irt.updates import Curvature
from hustings.scaling.irt.variational import VariationalFit
from hustings.scaling.unfolding.model import (
    TERMS,
    VoteBatch,
    expected_likelihood,
    powers,
    steepness,
)
from hustings.scaling.unfolding.variational import UnfoldingFit


@dataclass(frozen=True)
class UnfoldingCurvature:
    """How sharply the votes in ``batches`` hold the positions and the curves."""

    batches: Sequence[VoteBatch]

    def curvature(
        self, positions: Belief, items: Belief, prior: NormalTerms, basis: csr_array
    ) -> Curvature:
        """``basis`` is (members, functions): the ways in which the scale may move."""
        of_positions, of_items = np.zeros(len(positions.mean)), prior.precision.copy()
        across = np.zeros((*items.mean.shape, basis.shape[1]))
        for batch in self.batches:
            x, functions = positions.mean[batch.members, 0], basis[batch.members]
            if_yea, if_nay = expected_likelihood(x, items, batch.items)[2]
            weight = if_yea * (batch.votes.T > 0) + if_nay * (batch.votes.T < 0)
            design, rise = powers(x), steepness(x, items.mean[batch.items]).T
            products = outer(design).reshape(len(x), -1)
            of_items[batch.items] += (weight @ products).reshape(-1, TERMS, TERMS)
            of_positions[batch.members] += (weight * rise**2).sum(axis=0)
            for term, factor in enumerate(design.T):
                across[batch.items, term] = (weight * rise * factor) @ functions
        flat: Floats = across.reshape(items.mean.size, -1)
        return Curvature(of_positions[:, None, None], np.linalg.inv(of_items), csr_array(flat))


def position_errors(batches: Sequence[VoteBatch], fit: UnfoldingFit, groups: Ints) -> Uncertainty:
    """``groups`` numbers the members' sessions or bodies, whose scales can move apart.

    A member's own error comes from the grid, so it is wide where two places fit their votes.
    """
    positions = fit.positions
    priors = IrtPriors(NormalTerms.independent(np.ones_like(positions.mean)), fit.item_priors())
    normal = VariationalFit(positions, fit.items, priors, fit.sweeps, fit.converged)
    errors = uncertainty(UnfoldingCurvature(batches), normal, groups, doubt_prior=True)
    return replace(errors, own=positions.covariance)
