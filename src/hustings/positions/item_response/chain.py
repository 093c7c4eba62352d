"""One Markov chain over all positions and items at once."""

import copy
import math
from dataclasses import dataclass, replace

import numpy as np

from hustings.numerics.arrays import Floats
from hustings.numerics.hamiltonian import Metric, State, transition
from hustings.positions.item_response.metric import metric_at
from hustings.positions.item_response.model import Model

_WINDOWS = (12, 20, 36)  # warm-up trajectories before each new metric
_TUNING = 40
_CURVATURE_POINTS = 12
_ACCEPTANCE = 0.8
_DURATION = 1.8  # in posterior standard deviations


@dataclass(frozen=True)
class Slice:
    """The posterior with its rotation fixed: ``frame.T @ positions`` stays symmetric.

    Rotating the space changes no prior and no prediction, so one orientation can stand for all
    if it is weighted by the volume of its orbit, Π (λ_a + λ_b) over pairs of that matrix's
    eigenvalues. The weight varies so little that only the Metropolis test needs it.
    """

    model: Model
    frame: Floats

    def __call__(self, point: Floats, gradient: Floats, want_value: bool) -> float:
        value = self.model.log_posterior(point, gradient, want_value)
        if not want_value or self.model.dims == 1 or not math.isfinite(value):
            return value
        roots = np.linalg.eigvalsh(self.frame.T @ self.model.split(point)[0])
        if roots[0] <= 0:
            return -math.inf
        pairs = np.add.outer(roots, roots)[np.triu_indices(len(roots), 1)]
        return value + float(np.log(pairs).sum())


@dataclass(frozen=True)
class Chain:
    """All that is needed to go on drawing."""

    density: Slice
    metric: Metric
    state: State
    step: float
    rng: np.random.Generator

    def draw(self, count: int, *, tune: bool = False) -> tuple["Chain", Floats, float]:
        """The chain ``count`` draws on, the draws (count, parameters) and the acceptance rate."""
        rng, state, step = copy.deepcopy(self.rng), self.state, self.step
        points, steps, accepted = np.empty((count, len(state.point))), [], 0.0
        for done in range(count):
            state, chance = transition(self.density, self.metric, state, step, _DURATION, rng)
            points[done] = state.point
            accepted += chance
            if tune:
                step *= math.exp((chance - _ACCEPTANCE) / math.sqrt(1 + done))
                steps.append(step)
        if tune:
            step = float(np.exp(np.log(steps[count // 2 :]).mean()))
        return replace(self, state=state, step=step, rng=rng), points, accepted / count


def warmed_up(model: Model, centre: Floats, seed: np.random.SeedSequence) -> Chain:
    """Start with every member scattered about ``centre``, then learn the metric and the step."""
    rng, point = np.random.default_rng(seed), centre.copy()
    positions, items = model.split(point)
    information = model.derivatives([positions], items).position_information
    positions += rng.standard_normal(positions.shape) / np.sqrt(information.diagonal(0, 1, 2))
    density = Slice(model, positions.copy())
    metric = metric_at(model, point[None], density.frame)
    chain = Chain(density, metric, State.at(density, point), 0.5 * len(point) ** -0.25, rng)
    for window in _WINDOWS:
        chain, points, _ = chain.draw(window, tune=True)
        recent = points[window // 3 :: max(1, 2 * window // (3 * _CURVATURE_POINTS))]
        chain = replace(chain, metric=metric_at(model, recent, density.frame))
    return chain.draw(_TUNING, tune=True)[0]
