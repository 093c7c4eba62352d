"""The posterior of probit ideal points, from a start at the point estimate."""

from dataclasses import dataclass

import numpy as np

from hustings.numerics.arrays import Floats
from hustings.numerics.chains import HamiltonianChain
from hustings.scaling.chains import Posterior, PosteriorSize, Sampling, run_chains
from hustings.scaling.irt.model import ItemResponseModel
from hustings.scaling.irt.point import PointEstimate
from hustings.scaling.irt.sampler import PosteriorDensity, warmed_up
from hustings.scaling.irt.scale import best_affine_map, mapped_items


def sample_posterior(
    model: ItemResponseModel, start: PointEstimate, sampling: Sampling
) -> Posterior:
    """Draw at least ``sampling.draws``, and more until converged or at ``max_draws``."""
    positions, items = start.fit.positions.mean, start.fit.items.mean
    if start.log_posterior is not None:  # the bulk lies at another scale than the joint mode
        variance = 1 / start.fit.priors.items.precision[0, 0, 0]
        volume = len(positions) - len(items)
        positions, items = best_affine_map(positions, items, variance, volume=volume)
    density = PosteriorDensity(model, start.fit.priors)
    centre = np.concatenate([positions.ravel(), items.ravel()])
    size = PosteriorSize(model.size, model.dims, len(items), model.terms, len(model.cells.members))
    return run_chains(_Sampler(density, centre, start), size, sampling)


@dataclass(frozen=True)
class _Sampler:
    density: PosteriorDensity
    centre: Floats
    start: PointEstimate

    def warmed_up(self, seed: np.random.SeedSequence) -> HamiltonianChain:
        return warmed_up(self.density, self.centre, seed)

    def scaled(self, points: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        model, start = self.density.model, self.start
        positions, items = model.split(points)
        centre, to_scores = start.scale.of_draws(positions, start.scores())
        items = mapped_items(model.natural(items), centre, to_scores)
        if start.errors.bend is not None:
            positions = positions + start.errors.bends(len(points), rng)
            centre, to_scores = start.scale.of_draws(positions, start.scores())
        return start.scale.exact((positions - centre[:, None]) @ to_scores), items
