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


def information(
    batches: Sequence[VoteBatch], positions: Floats, items: Belief, basis: csr_array
) -> tuple[Floats, Floats, Floats]:
    """How sharply the votes hold the positions, the votes' terms, and the two together.

    The results are (members,), (items, 3, 3) and (items · 3, functions). ``basis`` is (members,
    functions): the ways in which the members may move.
    """
    of_positions, of_items = np.zeros(len(positions)), np.zeros(items.covariance.shape)
    across = np.zeros((*items.mean.shape, basis.shape[1]))
    for batch in batches:
        x, functions = positions[batch.members], basis[batch.members]
        if_yea, if_nay = expected_likelihood(x, items, batch.items)[2]
        weight = if_yea * (batch.votes.T > 0) + if_nay * (batch.votes.T < 0)
        design, rise = powers(x), steepness(x, items.mean[batch.items]).T
        products = outer(design).reshape(len(x), -1)
        of_items[batch.items] = (weight @ products).reshape(-1, TERMS, TERMS)
        of_positions[batch.members] += (weight * rise**2).sum(axis=0)
        for term, factor in enumerate(design.T):
            across[batch.items, term] = (weight * rise * factor) @ functions
    return of_positions, of_items, across.reshape(items.mean.size, -1)


@dataclass(frozen=True)
class UnfoldingCurvature:
    """The ``information`` of the votes in ``batches``, as ``irt.uncertainty`` asks for it."""

    batches: Sequence[VoteBatch]

    def curvature(
        self, positions: Belief, items: Belief, prior: NormalTerms, basis: csr_array
    ) -> Curvature:
        of_positions, of_items, across = information(
            self.batches, positions.mean[:, 0], items, basis
        )
        covariance = np.linalg.inv(of_items + prior.precision)
        return Curvature(of_positions[:, None, None], covariance, csr_array(across))


def position_errors(batches: Sequence[VoteBatch], fit: UnfoldingFit, groups: Ints) -> Uncertainty:
    """``groups`` numbers the members' sessions or bodies, whose scales can move apart.

    A member's own error comes from the grid, so it is wide where two places fit their votes.
    """
    positions = fit.positions
    priors = IrtPriors(
        NormalTerms.independent(np.ones_like(positions.mean)), fit.prior.near(fit.items)
    )
    normal = VariationalFit(positions, fit.items, priors, 0, fit.settled)
    errors = uncertainty(UnfoldingCurvature(batches), normal, groups, doubt_prior=True)
    return replace(errors, own=positions.covariance)
