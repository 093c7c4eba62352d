"""Standard errors without draws, and the part of the error that no posterior shows.

Given the items, each member has an error of their own. But the items are not given: the whole
scale can shift, stretch and bend while they follow. Those moves are smooth in the position, so a
few straight pieces for each group of members span them. On that basis F, with T the positions'
precision, K the curvature across positions and items, and V the items' covariance,

    covariance of the positions = T⁻¹ + F (H⁻¹ − (FᵀTF)⁻¹) Fᵀ,    H = FᵀTF − KᵀVK.

An error in the items' prior bends the scale too, and it does not average out, since every item
has the same prior. If all J items' priors are off together by κ of the items' SD, in the way that
bends the scale most, the bend has the covariance

    κ² J H⁻¹ (KᵀV P V K) H⁻¹,    P = the inverse of the items' second moment.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.matrices import square_root
from hustings.scaling.irt.normals import Belief, NormalTerms, block_diagonal
from hustings.scaling.irt.updates import Curvature, Curved, Updates
from hustings.scaling.irt.variational import VariationalFit

PRIOR_ERROR = 0.6
"""κ, set so that 95% intervals hold on the first chambers of ``benchmarks/bench_coverage.py``."""

_MOST_KNOTS, _FEWEST_KNOTS = 9, 2
_KNOTS_IN_ALL = 320  # many groups get fewer knots each, since H is inverted whole
_LEAST_SEEN = 0.25  # of a walk's steps; the share is erratic where the votes determine hardly any
_JITTER = 1e-7  # as a share of the diagonal: a small group's pieces may be collinear


@dataclass(frozen=True)
class Uncertainty:
    """The errors of the positions.

    Attributes:
        own: (members, dims, dims), given the items.
        basis: F, (members, functions).
        shared: The covariance of the (dims · functions) coefficients of the shared error.
        bend: A root of the part of ``shared`` that is the prior's error, or None.
    """

    own: Floats
    basis: csr_array
    shared: Floats
    bend: Floats | None

    def standard_errors(self, positions: Floats, to_scores: Floats, held: Ints | None) -> Floats:
        """Of ``positions @ to_scores``, on a scale that is fitted to the rows ``held``, if any."""
        size, dims = positions.shape
        own = np.einsum("ad,iab,bd->id", to_scores, self.own, to_scores)
        basis = self.basis.toarray()
        if held is not None:  # each error loses its regression on the held members' positions
            design = np.column_stack([positions, np.ones(size)])
            solver = np.linalg.pinv(design[held])
            basis -= design @ (solver @ basis[held])
            passed_on = np.einsum("ah,hd,bh->abd", solver, own[held], solver)
            own[held] *= 1 - 2 * np.einsum("ha,ah->h", design[held], solver)[:, None]
            own += np.einsum("ia,abd,ib->id", design, passed_on, design)
        shared = self.shared.reshape(dims, basis.shape[1], dims, basis.shape[1])
        for d, axis in enumerate(to_scores.T):
            own[:, d] += np.vecdot(basis @ np.einsum("a,afbg,b->fg", axis, shared, axis), basis)
        return np.asarray(np.sqrt(np.maximum(own, 0)))

    def bends(self, count: int, random: np.random.Generator) -> Floats:
        """Draws (count, members, dims) of what the prior's error does to the positions."""
        assert self.bend is not None
        return self._smooth_moves(self.bend, count, random)

    def draws(self, count: int, random: np.random.Generator) -> Floats:
        """Normal draws (count, members, dims) of the whole error, for positions that stay put."""
        noise = random.standard_normal((count, *self.own.shape[:2]))
        own = np.einsum("iab,nib->nia", np.linalg.cholesky(self.own), noise)
        return np.asarray(own + self._smooth_moves(square_root(self.shared), count, random))

    def _smooth_moves(self, root: Floats, count: int, random: np.random.Generator) -> Floats:
        size, dims, _ = self.own.shape
        coefficients = random.standard_normal((count, len(root))) @ root.T
        moves = coefficients.reshape(count * dims, -1) @ self.basis.T
        return np.asarray(moves.reshape(count, dims, size).mT)


def uncertainty(
    updates: Curved, fit: VariationalFit, groups: Ints, *, doubt_prior: bool
) -> Uncertainty:
    """``groups`` numbers the members' sessions or bodies, whose scales can move apart."""
    size, dims = fit.positions.mean.shape
    basis, curvature, given_items, follow = _on_basis(updates, fit, groups)
    covariance = np.linalg.inv(given_items - (curvature.across.T @ follow).toarray())
    shared, bend = covariance - np.linalg.inv(given_items), None
    if doubt_prior:
        count = len(fit.items.mean) / (groups.max() + 1)
        sensitivity = (follow.T @ _item_precision(fit.items) @ follow).toarray()
        bend = PRIOR_ERROR * np.sqrt(count) * covariance @ square_root(sensitivity)
        shared += bend @ bend.T
    evidence = NormalTerms(np.zeros((size, dims)), curvature.of_positions)
    return Uncertainty(fit.priors.positions_given(evidence).covariance, basis, shared, bend)


def share_of_steps_seen(
    updates: Updates, fit: VariationalFit, sessions: Ints, *, free_agenda: bool
) -> float:
    """How many of the walk's steps the votes determine, as a share of what a sweep counts.

    That number is Σ (1 − posterior / prior variance) over the steps. A sweep takes the items as
    independent of the positions. But they follow any shift, stretch or bend of their session, and
    so hide that part of each step: about 30% on a court of nine. As in restricted maximum
    likelihood, the squared steps must be divided by the number that is left.
    """
    walk = fit.priors.walk
    assert walk is not None
    basis, curvature, given_items, follow = _on_basis(updates, fit, sessions)
    information = given_items - (curvature.across.T @ follow).toarray()
    if free_agenda:  # the items' prior says nothing of a session's zero
        of_votes = information - (basis.T @ fit.priors.position_precision() @ basis).toarray()
        shifts = np.repeat(np.eye(sessions.max() + 1), len(of_votes) // (sessions.max() + 1), 0)
        moved = of_votes @ shifts
        information -= moved @ np.linalg.solve(shifts.T @ moved, moved.T)
    shared = np.linalg.inv(information) - np.linalg.inv(given_items)
    hidden = np.vdot(shared, (basis.T @ walk.precision() @ basis).toarray())
    at_means = NormalTerms(np.zeros(fit.positions.mean.shape), curvature.of_positions)
    _, averaged = updates.step(fit.positions, fit.items, fit.priors.items)
    determined, claimed = (
        walk.steps() - walk.smooth(fit.priors.positions + evidence)[2]
        for evidence in (at_means, averaged)
    )
    return float(np.clip((determined - hidden) / claimed, _LEAST_SEEN, 1))


def _on_basis(
    updates: Curved, fit: VariationalFit, groups: Ints
) -> tuple[csr_array, Curvature, Floats, csr_array]:
    """F, the curvature, FᵀTF, and VK, which is how the items follow each function."""
    positions, priors = fit.positions, fit.priors
    dims, basis = positions.mean.shape[1], _basis(positions.mean, groups)
    curvature = updates.curvature(positions, fit.items, priors.items, basis)
    precision = priors.position_precision(curvature.of_positions)
    given_items = np.block(
        [
            [(basis.T @ precision[a::dims, b::dims] @ basis).toarray() for b in range(dims)]
            for a in range(dims)
        ]
    )
    given_items += np.diag(_JITTER * (1 + given_items.diagonal()))
    follow = block_diagonal(curvature.item_covariance) @ curvature.across
    return basis, curvature, given_items, follow


def _item_precision(items: Belief) -> csr_array:
    precision = np.linalg.inv(items.second_moment().mean(axis=0))
    return block_diagonal(np.tile(precision, (len(items.mean), 1, 1)))


def _basis(positions: Floats, groups: Ints) -> csr_array:
    """For each group: tents between quantiles of its main axis, and its other axes themselves."""
    size, dims = positions.shape
    count = int(groups.max()) + 1
    knots = int(np.clip(_KNOTS_IN_ALL // (count * dims), _FEWEST_KNOTS, _MOST_KNOTS))
    place = np.empty(size)
    for rows in np.split(groups.argsort(), np.bincount(groups).cumsum()[:-1]):
        along = np.sort(positions[rows, 0])
        ends = along[np.linspace(0, len(along) - 1, knots).round().astype(int)]
        place[rows] = np.interp(positions[rows, 0], ends, np.arange(knots))
    left = np.minimum(place.astype(int), knots - 2)
    everyone, first = np.arange(size), groups * knots + left
    heights = np.concatenate([1 - (place - left), place - left])
    places = np.tile(everyone, 2), np.concatenate([first, first + 1])
    tents = csr_array((heights, places), (size, count * knots))
    axes = [csr_array((axis, (everyone, groups)), (size, count)) for axis in positions.T[1:]]
    return hstack([tents, *axes], format="csr")
