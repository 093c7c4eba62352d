"""Several chains, run until they agree, and what their draws say about each member."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from hustings.core.notes import CHANGES, Note
from hustings.core.tables.rollcalls import BRIDGE
from hustings.errors import InputError, check_range
from hustings.numerics.arrays import Floats
from hustings.numerics.chains import HamiltonianChain
from hustings.numerics.convergence import (
    Convergence,
    convergence,
    early_failure,
    run_until_converged,
)
from hustings.numerics.jobs import run_jobs
from hustings.scaling.fit import numbered
from hustings.wording import option

MAX_NUMBERS = 250_000_000  # stored draws of positions, or entries of the curvature
_USUAL_MAX_DRAWS = 20_000
_FEWEST_PER_CHAIN = 10
_GROWTH = 1.2
_ROUND_CELLS = 100_000_000  # answers times draws in one job: about a second's work
_ROUND_NUMBERS = 4_000_000


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """How long to run. ``draws`` and ``max_draws`` count all chains together."""

    draws: int
    max_draws: int | None = None
    chains: int = 4
    seed: int = 0
    max_rhat: float = 1.01
    min_ess: float = 400

    @classmethod
    def asked(
        cls, draws: int | None, max_draws: int | None, chains: int, seed: int
    ) -> "Sampling | None":
        """From a public function's keywords; ``None`` for the mode."""
        if draws is not None:
            return cls(draws=draws, max_draws=max_draws, chains=chains, seed=seed)
        if max_draws is not None:
            raise InputError(
                f"{option('max_draws')} limits the posterior's draws. Give {option('draws')} too."
            )
        return None

    def __post_init__(self) -> None:
        check_range("draws", self.draws, 1)
        check_range("chains", self.chains, 2, 64)
        check_range("seed", self.seed, 0)
        if self.max_draws is not None:
            check_range("max_draws", self.max_draws, self.draws)


@dataclass(frozen=True)
class Posterior:
    """Each draw is put on the scores' scale.

    Attributes:
        draws: (chains, draws, members, dims).
        items: The posterior means of (items, slopes then intercepts).
        item_sd: Their standard deviations.
        item_draws: (chains, draws, items, terms), unless they would pass ``MAX_NUMBERS``.
    """

    draws: Floats
    items: Floats
    item_sd: Floats
    item_draws: Floats | None
    convergence: Convergence
    converged: bool
    acceptance: float

    def shortfall(self) -> Note:
        """A plain statement that the chains do not yet agree."""
        fewer_dims = f" or lower {option('dims')}" if self.draws.shape[-1] > 1 else ""
        return Note(
            "chains-not-converged",
            CHANGES,
            "The chains have NOT converged after {draws:,} draws: the largest R-hat is "
            "{max_rhat:.3f} and the smallest effective sample size {min_ess:,.0f}. Do not rely on "
            "the intervals.",
            f"Raise {option('max_draws')}{fewer_dims}.",
            draws=math.prod(self.draws.shape[:2]),
            max_rhat=float(self.convergence.rhat.max()),
            min_ess=float(self.convergence.ess.min()),
        )


class Sampler(Protocol):
    """A model of members and items, ready to be sampled."""

    def warmed_up(self, seed: np.random.SeedSequence) -> HamiltonianChain:
        """A chain whose next draw may be kept."""

    def scaled(self, points: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Its draws on the scores' scale: (draws, members, dims) and (draws, items, terms)."""


@dataclass(frozen=True)
class PosteriorSize:
    """How many members, dimensions, items, terms of each item and answers a model has."""

    members: int
    dims: int
    items: int
    terms: int
    answers: int


@dataclass(frozen=True)
class _Batch:
    chain: HamiltonianChain
    scores: Floats
    items: Floats
    accepted: float


def run_chains(sampler: Sampler, size: PosteriorSize, sampling: Sampling) -> Posterior:
    """Draw at least ``sampling.draws``, and more until converged or at ``max_draws``."""
    wanted, most = _lengths(size, sampling)
    parameters = size.members * size.dims + size.items * size.terms
    stride = max(1, min(_ROUND_CELLS // size.answers, _ROUND_NUMBERS // parameters))
    seeds = np.random.SeedSequence(sampling.seed).spawn(sampling.chains)
    chains = run_jobs(sampler.warmed_up, seeds, "Warming up")
    moments, accepted = np.zeros((2, size.items, size.terms)), 0.0
    item_batches: list[Floats] = []
    limits = {"max_rhat": sampling.max_rhat, "min_ess": sampling.min_ess}

    def draw(count: int) -> Floats:
        nonlocal chains, moments, accepted
        batches = run_jobs(_draw, [(one, count, sampler) for one in chains], "Sampling")
        chains = [batch.chain for batch in batches]
        drawn = np.array([batch.items for batch in batches])
        moments += [drawn.sum(axis=(0, 1)), np.square(drawn).sum(axis=(0, 1))]
        if most * sampling.chains * size.items * size.terms <= MAX_NUMBERS:
            item_batches.append(drawn.astype(np.float32))
        accepted += sum(batch.accepted for batch in batches)
        return np.array([batch.scores for batch in batches])

    def judge(draws: Floats) -> Convergence:
        failed = early_failure(draws, **limits) if draws.shape[1] < most else None
        return failed or convergence(draws)

    def longer(length: int, verdict: Convergence) -> int:
        needed = max(_GROWTH, min(1.2 * sampling.min_ess / verdict.ess.min(), 8))
        return min(most, math.ceil(length * needed))

    draws, verdict = run_until_converged(
        draw, judge, longer, length=wanted, stride=stride, **limits
    )
    converged = verdict.reached(sampling.max_rhat, sampling.min_ess)
    total = sampling.chains * draws.shape[1]
    mean, square = moments / total
    sd = np.sqrt(np.maximum(square - mean**2, 0))
    item_draws = np.concatenate(item_batches, axis=1) if item_batches else None
    return Posterior(draws, mean, sd, item_draws, verdict, converged, accepted / total)


def _lengths(size: PosteriorSize, sampling: Sampling) -> tuple[int, int]:
    """The fewest and the most draws in each chain."""
    width = size.members * size.dims
    if width * size.items * size.terms > MAX_NUMBERS:
        raise InputError(
            f"{size.members:,} members by {size.items:,} items is too large for draws. Leave "
            f"out {option('draws')} for the mode, or scale sessions apart and join them with "
            f"{BRIDGE}."
        )
    room = MAX_NUMBERS // width
    most = sampling.max_draws or max(sampling.draws, min(_USUAL_MAX_DRAWS, room))
    if most > room:
        raise InputError(
            f"{most:,} draws of {width:,} positions is past the limit of {MAX_NUMBERS:,} numbers. "
            f"Ask for {room:,} or fewer."
        )
    least, most = (
        max(_FEWEST_PER_CHAIN, math.ceil(n / sampling.chains)) for n in (sampling.draws, most)
    )
    return least, most


def _draw(task: tuple[HamiltonianChain, int, Sampler]) -> _Batch:
    chain, count, sampler = task
    chain, points, acceptance = chain.draw(count)
    scores, items = sampler.scaled(points, chain.rng)
    return _Batch(chain, scores.astype(np.float32), items, acceptance * count)


def interval_columns(draws: Floats) -> dict[str, Floats]:
    """``score, se, lower, upper``, numbered by dimension, from (draws, members, dims)."""
    lower, upper = np.quantile(draws, [0.025, 0.975], axis=0).astype(np.float64)
    figures = {
        "score": draws.mean(axis=0, dtype=np.float64),
        "se": draws.std(axis=0, ddof=1).astype(np.float64),
        "lower": lower,
        "upper": upper,
    }
    return {
        key: part for name, all_ in figures.items() for key, part in numbered(name, all_).items()
    }
