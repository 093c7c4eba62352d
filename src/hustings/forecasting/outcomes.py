"""The joint distribution of every race's vote: one form for all models."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hustings.errors import InputError
from hustings.numerics import seats
from hustings.numerics.arrays import Bools, Floats, Ints
from hustings.numerics.nodes import normal_nodes
from hustings.numerics.threads import over_rows

MAX_RACES = 10_000
"""Enough for every state legislature at once. It also bounds the sum of races' weights."""

_LAST_STEP = 3e-4  # a step from a quantile whose chance is so near leaves it within a millionth
_NODES = 1024  # for one shared swing
MOST_CELLS = 2_560_000  # nodes times races: 20 MB an array, and still 256 nodes at the limit


class Chances(NamedTuple):
    """Each (nodes, races): given the shared shocks, races are independent with these chances."""

    win: Floats
    lose: Floats
    tie_density: Floats

    def of_races(self, places: slice) -> Chances:
        """Some of the races."""
        return Chances(self.win[:, places], self.lose[:, places], self.tie_density[:, places])


class SeatCounts(NamedTuple):
    """A party's seats at each node.

    Attributes:
        counts: (nodes, seats + 1): the chance of each number of seats.
        decisive: (nodes, races): the chance of control if a race is won, less that if it is lost.
    """

    counts: Floats
    decisive: Floats


def check_races(races: int) -> int:
    """Refuse more races than a forecast can have."""
    if not 1 <= races <= MAX_RACES:
        raise InputError(f"A forecast must have 1 to {MAX_RACES:,} races; got {races:,}.")
    return races


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcomes:
    """Two-party shares: at node k, ``share = mean + loadings @ shocks[k] + error``.

    Errors are independent across races, N(0, (sd·scale[k])²), or with probability
    ``tail_weight[k]`` ``tail_ratio`` times as wide. A certain seat has zero ``sd`` and loadings.

    The shocks may also vary about each node, by ``spread`` times some standard normals. A race's
    own chance is averaged over those exactly. A count of seats takes them as independent across
    races, so whatever moves many close races together belongs in the nodes.

    Attributes:
        mean: (races,).
        sd: (races,).
        loadings: (races, factors).
        shocks: (nodes, factors).
        weights: (nodes,), summing to one.
        scale: (nodes,).
        tail_weight: (nodes,).
        tail_ratio: How much wider the errors in the tails are.
        spread: (factors, normals); by default there is none.
    """

    mean: Floats
    sd: Floats
    loadings: Floats
    shocks: Floats
    weights: Floats
    scale: Floats
    tail_weight: Floats
    tail_ratio: float = 1.0
    spread: Floats = field(default_factory=lambda: np.zeros((0, 0)))

    def __post_init__(self) -> None:
        races, (nodes, factors) = check_races(len(self.mean)), self.shocks.shape
        shapes = {"mean": (races,), "sd": (races,), "loadings": (races, factors)}
        shapes |= {"shocks": (nodes, factors), "weights": (nodes,), "scale": (nodes,)}
        if not self.spread.size:
            object.__setattr__(self, "spread", np.zeros((factors, 0)))
        shapes |= {"tail_weight": (nodes,), "spread": (factors, self.spread.shape[-1])}
        for name, shape in shapes.items():
            array = np.array(getattr(self, name), np.float64, order="C")
            if array.shape != shape or not np.isfinite(array).all():
                raise InputError(f"A forecast's {name} must be finite, of shape {shape}.")
            object.__setattr__(self, name, array)
        if (self.sd < 0).any() or (self.weights < 0).any() or abs(self.weights.sum() - 1) > 1e-9:
            raise InputError("A forecast needs errors of at least 0, and weights that sum to 1.")

    @classmethod
    def with_national_swing(cls, mean: Floats, sd: Floats, national_sd: float) -> Outcomes:
        """Normal errors, and one normal swing that every uncertain race shares."""
        races = check_races(len(mean))
        shocks, weights = normal_nodes(min(_NODES, 2 * (MOST_CELLS // (2 * races))), 1)
        return cls(
            mean=mean,
            sd=sd,
            loadings=(sd > 0)[:, None] * float(national_sd),
            shocks=shocks,
            weights=weights,
            scale=np.ones_like(weights),
            tail_weight=np.zeros_like(weights),
        )

    def mirrored(self) -> Outcomes:
        """The other party's shares."""
        return replace(self, mean=1 - self.mean, loadings=-self.loadings)

    def of_races(self, places: slice | Ints) -> Outcomes:
        """Some of the races, on the same nodes."""
        if isinstance(places, slice) and places == slice(0, len(self.mean)):
            return self
        mean, sd, loadings = self.mean[places], self.sd[places], self.loadings[places]
        return replace(self, mean=mean, sd=sd, loadings=loadings)

    def settled(self, races: Bools, shares: Floats) -> Outcomes:
        """With some ``races`` certain at their ``shares`` (races,), and the others as they were."""
        mean, loadings = np.where(races, shares, self.mean), self.loadings * ~races[:, None]
        return replace(self, mean=mean, sd=self.sd * ~races, loadings=loadings)

    def thinned(self, nodes: int) -> Outcomes:
        """About ``nodes`` evenly spaced nodes, in opposite pairs, for work that repeats often."""
        total = len(self.weights)
        stride = max(1, total // nodes)
        half = np.arange(total // 2 + stride // 2, total, stride)
        keep = np.unique(np.concatenate([total - 1 - half, half]))
        return replace(
            self,
            shocks=self.shocks[keep],
            weights=self.weights[keep] / self.weights[keep].sum(),
            scale=self.scale[keep],
            tail_weight=self.tail_weight[keep],
        )

    @cached_property
    def spread_variance(self) -> Floats:
        """(races,): the variance that the spread about a node adds to each race."""
        variance: Floats = ((self.loadings @ self.spread) ** 2).sum(axis=1)
        return variance

    @cached_property
    def swings(self) -> Floats:
        """(nodes, races): what the shared shocks add to each race."""
        return self.shocks @ self.loadings.T

    @cached_property
    def expected(self) -> Floats:
        """(races,): the mean share."""
        return self.mean + self.loadings @ (self.weights @ self.shocks)

    @cached_property
    def total_sd(self) -> Floats:
        """(races,): the standard deviation of the share, from all sources."""
        size = self.weights @ (self.scale**2 * (1 + self.tail_weight * (self.tail_ratio**2 - 1)))
        shared = self.weights @ (self.swings - (self.expected - self.mean)) ** 2
        return np.sqrt(self.sd**2 * size + self.spread_variance + shared)

    def chances(self, threshold: Floats | float = 0.5) -> Chances:
        """The chance at each node that each race's share passes ``threshold``."""
        out = np.empty((3, *self.swings.shape))
        errors = (self.sd, self.spread_variance, self.scale, self.tail_weight)
        arguments = (self.swings, self.mean - threshold, *errors, float(self.tail_ratio), out)
        over_rows(seats.race_chances, len(self.weights), *arguments, cells=out.size)
        return Chances(*out)

    def win_probability(self) -> Floats:
        """(races,)."""
        return np.clip(self.weights @ self.chances().win, 0, 1)

    def seat_probability(self) -> Floats:
        """(races + 1,): the chance of each number of seats."""
        return self.weights @ count_seats(self.chances()).counts

    def quantile(self, level: float) -> Floats:
        """(races,): the share below which each race falls with chance ``level``."""
        from scipy.special import ndtri

        spread = self.total_sd
        share: Floats = self.expected + spread * ndtri(level)
        reach = spread / np.sqrt(min(level, 1 - level))  # Chebyshev's bound
        low, high = self.expected - reach, self.expected + reach
        for _ in range(60):
            chances = self.chances(share)
            below = np.where(spread > 0, self.weights @ chances.lose, level).clip(1e-15, 1 - 1e-15)
            low, high = np.where(below < level, share, low), np.where(below > level, share, high)
            # Newton's method on Φ⁻¹ of the chance, which is nearly straight in the share.
            z, density = ndtri(below), np.maximum(self.weights @ chances.tie_density, 1e-300)
            newton = share - (z - ndtri(level)) * np.exp(-0.5 * z**2) / np.sqrt(2 * np.pi) / density
            within = (low <= newton) & (newton <= high)
            share = np.where(within, newton, (low + high) / 2)
            if within.all() and np.abs(below - level).max() < _LAST_STEP:
                break
        return np.clip(share, 0, 1)

    def sample(self, draws: int, seed: int) -> Floats:
        """(draws, races): simulated elections."""
        random = np.random.default_rng(seed)
        node = random.choice(len(self.weights), draws, p=self.weights)
        shape = (draws, len(self.mean))
        wide = random.random(shape) < self.tail_weight[node, None]
        width = self.sd * self.scale[node, None] * np.where(wide, self.tail_ratio, 1)
        shares = self.mean + self.swings[node] + width * random.standard_normal(shape)
        exposure = self.loadings @ self.spread
        shares += random.standard_normal((draws, exposure.shape[1])) @ exposure.T
        return np.clip(shares, 0, 1)


def count_seats(
    chances: Chances,
    needed: int | None = None,
    *,
    worth: Ints | None = None,
    tie_chance: Floats | float = 0.0,
    only: Bools | None = None,
    so_far: Floats | None = None,
) -> SeatCounts:
    """Count the seats at each node.

    Args:
        chances: Those of the party whose seats they are.
        needed: The seats that give it control. Without it, ``decisive`` is empty.
        worth: (races,): the seats that each race is worth; by default one.
        tie_chance: (nodes,): its chance of control with one seat fewer than ``needed``.
        only: (races,): the races to count; by default all.
        so_far: The ``counts`` of the other races, to go on from.
    """
    win, lose = np.ascontiguousarray(chances.win), np.ascontiguousarray(chances.lose)
    nodes, races = win.shape
    worth = np.ones(races, np.int64) if worth is None else worth
    counts = np.zeros((nodes, worth.sum() + 1)) if so_far is None else so_far.copy()
    if so_far is None:
        counts[:, 0] = 1
    decisive = np.zeros((nodes, 0 if needed is None else races))
    # With the surest races first, the distribution stays narrow for as long as it can.
    order = np.argsort(np.einsum("kn,kn->n", win, lose) * worth**2, kind="stable")
    order = order if only is None else order[only[order]]
    control = (needed or 0, np.zeros(nodes) + tie_chance)
    arguments = (win, lose, order, worth, *control, counts, decisive)
    over_rows(seats.seat_counts, nodes, *arguments, cells=counts.size * len(order) // 16)
    return SeatCounts(counts, decisive)
