"""Kernels on independent races: each row of an array is one node of the shared shocks."""

import numpy as np

from hustings.numerics.arrays import Floats
from hustings.numerics.jit import kernel
from hustings.numerics.special import normal

_NEGLIGIBLE = 1e-60  # far below any node's weight; dropping such chances keeps the sums short


@kernel
def race_chances(
    start: int,
    stop: int,
    swings: Floats,
    lead: Floats,
    sd: Floats,
    scale: Floats,
    tail_weight: Floats,
    tail_ratio: float,
    out: Floats,
) -> None:
    """Fill ``out`` (3, nodes, races) with P(win), P(lose) and the density of a tie.

    A race's lead at node k is ``lead + swings[k]`` plus an error that is N(0, s²) with
    s = sd·scale[k], or with probability ``tail_weight[k]`` is ``tail_ratio`` times as wide.
    """
    for k in range(start, stop):
        swing, win, lose, density = swings[k], out[0, k], out[1, k], out[2, k]
        for i in range(len(lead)):
            win[i] = lose[i] = density[i] = 0.0
        for part in range(2 if tail_weight[k] > 0 else 1):
            weight = tail_weight[k] if part else 1 - tail_weight[k]
            width = scale[k] * (tail_ratio if part else 1.0)
            for i in range(len(lead)):
                precision = 1 / max(sd[i] * width, 1e-12)
                z = (lead[i] + swing[i]) * precision
                upset, height = normal(-abs(z))
                upset = upset if upset > _NEGLIGIBLE else 0.0
                win[i] += weight * (1 - upset if z > 0 else upset)
                lose[i] += weight * (upset if z > 0 else 1 - upset)
                density[i] += weight * height * precision if upset > 0 else 0.0


@kernel
def seat_counts(
    start: int, stop: int, win: Floats, lose: Floats, needed: int, counts: Floats, decisive: Floats
) -> None:
    """The Poisson-binomial distribution of seats, and each race's chance of deciding.

    ``counts[k, s]`` becomes P(s seats). Unless ``decisive`` is empty, ``decisive[k, i]`` becomes
    P(the races other than i give exactly needed − 1): a forward convolution keeps every prefix's
    distribution and a backward one meets it, so nothing is divided.
    """
    races, one = win.shape[1], np.uint64(1)  # unsigned indices let the loops vectorise
    prefix = np.empty((races + 1, races + 3))  # column s + 1 holds P(s seats)
    low, high = np.ones(races + 1, np.uint64), np.full(races + 1, 2, np.uint64)
    rest = np.empty((2, races + 3))
    prefix[0, 0], prefix[0, 1], prefix[0, 2] = 0.0, 1.0, 0.0
    for k in range(start, stop):
        for i in range(races):
            a, b, p, q = low[i], high[i] + one, win[k, i], lose[k, i]
            for s in range(a, b):
                prefix[i + 1, s] = q * prefix[i, s] + p * prefix[i, s - one]
            while b - a > one and prefix[i + 1, a] < _NEGLIGIBLE:
                a += one
            while b - a > one and prefix[i + 1, b - one] < _NEGLIGIBLE:
                b -= one
            low[i + 1], high[i + 1] = a, b
            prefix[i + 1, a - one] = prefix[i + 1, b] = 0.0
        for seats in range(races + 1):
            inside = low[races] <= seats + 1 < high[races]
            counts[k, seats] = prefix[races, seats + 1] if inside else 0.0
        if decisive.size == 0:
            continue
        for column in range(races + 3):  # P(the races after i turn s seats into needed − 1)
            rest[(races - 1) % 2, column] = 1.0 if column == needed else 0.0
        for i in range(races - 1, -1, -1):
            now, earlier, total = i % 2, 1 - i % 2, 0.0
            a, b, p, q = low[i], high[i], win[k, i], lose[k, i]
            for s in range(a, b):
                total += prefix[i, s] * rest[now, s]
            decisive[k, i] = total
            for s in range(a, b):
                chance = q * rest[now, s] + p * rest[now, s + one]
                rest[earlier, s] = chance if chance > _NEGLIGIBLE else 0.0
            for s in range(low[max(i - 1, 0)], a):
                rest[earlier, s] = 0.0
            for s in range(b, high[max(i - 1, 0)] + one):
                rest[earlier, s] = 0.0
