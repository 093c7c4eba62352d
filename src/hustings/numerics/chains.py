"""A Hamiltonian chain that tunes itself, and a metric for two blocks of parameters."""

import copy
import math
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.sparse import block_diag, csr_array

from hustings.numerics.arrays import Floats
from hustings.numerics.hamiltonian import ChainState, Density, Factor, Metric, transition

_WINDOWS = (12, 20, 36)  # warm-up trajectories before each new metric
_TUNING = 40
_CURVATURE_EVERY = 3  # of the draws after a window's first third
_ACCEPTANCE = 0.8
_DURATION = 1.8  # in posterior standard deviations

_POWER_STEPS = 6
_WORTH_CORRECTING = 0.5
_LEAST_PRECISION = 1e-4


class Target(Protocol):
    """What a chain needs of a model."""

    @property
    def density(self) -> Density: ...

    def metric(self, points: Floats) -> Metric:
        """From the average curvature at ``points``, (draws, parameters)."""

    def after_trajectory(
        self, before: ChainState, reached: ChainState, rng: np.random.Generator
    ) -> ChainState:
        """The next draw, after any further test or move that the model needs."""


@dataclass(frozen=True)
class HamiltonianChain:
    """All that is needed to go on drawing."""

    target: Target
    metric: Metric
    state: ChainState
    step: float
    rng: np.random.Generator

    @classmethod
    def warmed_up(
        cls, target: Target, point: Floats, rng: np.random.Generator
    ) -> "HamiltonianChain":
        """Start at ``point``, and learn the metric and the step."""
        state = ChainState.at(target.density, point)
        chain = cls(target, target.metric(point[None]), state, 0.5 * len(point) ** -0.25, rng)
        for window in _WINDOWS:
            chain, points, _ = chain.draw(window, tune=True)
            recent = points[window // 3 :: _CURVATURE_EVERY]
            chain = replace(chain, metric=target.metric(recent))
        return chain.draw(_TUNING, tune=True)[0]

    def draw(self, count: int, *, tune: bool = False) -> tuple["HamiltonianChain", Floats, float]:
        """The chain ``count`` draws on, the draws (count, parameters) and the acceptance rate."""
        rng, state, step = copy.deepcopy(self.rng), self.state, self.step
        points, steps, accepted = np.empty((count, len(state.point))), [], 0.0
        for done in range(count):
            offer, chance = transition(
                self.target.density, self.metric, state, step, _DURATION, rng
            )
            state = self.target.after_trajectory(state, offer, rng)
            points[done] = state.point
            accepted += chance
            if tune:
                step *= math.exp((chance - _ACCEPTANCE) / math.sqrt(1 + done))
                steps.append(step)
        if tune:
            step = float(np.exp(np.log(steps[count // 2 :]).mean()))
        return replace(self, state=state, step=step, rng=rng), points, accepted / count


def coupled_metric(
    first_root: csr_array,
    second_root: csr_array,
    cross: Floats | csr_array,
    rank: int,
    held: Floats,
    paces: Floats | None = None,
) -> Metric:
    """For two blocks of parameters, each of which is easy to move given the other.

    What is slow is the few ways in which one block can move while the other follows. They are the
    leading singular vectors of the whitened curvature across the blocks: a singular value s marks
    a direction of variance 1/(1 − s), and the metric takes steps of that size along it.

    Args:
        first_root: R, with RRᵀ the first block's covariance given the second.
        second_root: The same for the second block.
        cross: (second, first): minus the second derivatives across the blocks.
        rank: The most slow directions to look for.
        held: (first, directions): ways in which the first block may not move.
        paces: (first + second): how much faster than its root says each parameter moves by itself.
            The slow directions keep their pace.
    """

    def forward(vectors: Floats) -> Floats:
        return np.asarray(second_root.T @ (cross @ (first_root @ vectors).astype(np.float32)))

    def backward(vectors: Floats) -> Floats:
        return np.asarray(first_root.T @ (cross.T @ (second_root @ vectors).astype(np.float32)))

    fixed = np.linalg.qr(first_root.T @ held)[0]
    rank = min(rank, cross.shape[0], len(fixed) - fixed.shape[1])
    basis: Floats = np.random.default_rng(0).standard_normal((len(fixed), rank))
    for step in range(_POWER_STEPS + 1):
        basis = backward(forward(basis)) if step else basis
        basis = np.linalg.qr(np.column_stack([fixed, basis]))[0][:, fixed.shape[1] :]
    followers, strengths, turn = np.linalg.svd(forward(basis), full_matrices=False)
    slow = strengths > _WORTH_CORRECTING
    extra = 1 / np.maximum(1 - strengths[slow], _LEAST_PRECISION) - 1
    spread = np.vstack([basis @ turn.T, -followers])[:, slow] * np.sqrt(extra / 2)

    paces = np.ones(len(spread)) if paces is None else paces
    root = csr_array(csr_array(block_diag([first_root, second_root])) * paces)
    axes, lengths, _ = np.linalg.svd(spread / paces[:, None], full_matrices=False)
    still = np.linalg.qr(root.T @ np.pad(held, ((0, len(followers)), (0, 0))))[0]
    directions = np.column_stack([axes, still])
    variances = np.pad(1 + lengths**2, (0, still.shape[1]))[:, None]
    moves = (root @ directions).T
    return Metric(
        covariance=Factor.of(root @ root.T, moves, (variances - 1) * moves),
        root=Factor.of(root, moves, (np.sqrt(variances) - 1) * directions.T),
    )
