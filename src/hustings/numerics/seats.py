"""Kernels on independent races: each row of an array is one node of the shared shocks."""

import numpy as np

from hustings.numerics.arrays import Floats
from hustings.numerics.jit import kernel
from hustings.numerics.special import normal

_NEGLIGIBLE = 1e-140  # products of two such numbers are still normal floats, and so fast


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
    races = win.shape[1]
    prefix = np.zeros((races + 1, races + 3))  # column s + 1 holds P(s seats)
    low, high = np.ones(races + 1, np.int64), np.full(races + 1, 2, np.int64)
    rest, earlier = np.zeros(races + 3), np.zeros(races + 3)
    prefix[0, 1] = 1.0
    for k in range(start, stop):
        for i in range(races):
            a, b = low[i], high[i] + 1
            same, fewer, after = prefix[i, a:b], prefix[i, a - 1 : b - 1], prefix[i + 1, a:b]
            p, q = win[k, i], lose[k, i]
            for s in range(b - a):
                after[s] = q * same[s] + p * fewer[s]
            while b - a > 1 and prefix[i + 1, a] < _NEGLIGIBLE:
                a += 1
            while b - a > 1 and prefix[i + 1, b - 1] < _NEGLIGIBLE:
                b -= 1
            low[i + 1], high[i + 1] = a, b
            prefix[i + 1, a - 1] = prefix[i + 1, b] = 0.0
        for s in range(races + 1):
            counts[k, s] = prefix[races, s + 1] if low[races] <= s + 1 < high[races] else 0.0
        if decisive.size == 0:
            continue
        for s in range(races + 3):  # rest[s + 1] = P(later races bring s seats to needed − 1)
            rest[s] = 1.0 if s == needed else 0.0
        for i in range(races - 1, -1, -1):
            a, b = low[i], high[i]
            before, same, more, new = prefix[i, a:b], rest[a:b], rest[a + 1 : b + 1], earlier[a:b]
            p, q, total = win[k, i], lose[k, i], 0.0
            for s in range(b - a):
                total += before[s] * same[s]
                chance = q * same[s] + p * more[s]
                new[s] = chance if chance > _NEGLIGIBLE else 0.0
            decisive[k, i] = total
            if i > 0:
                for s in range(low[i - 1], a):
                    earlier[s] = 0.0
                for s in range(b, high[i - 1] + 1):
                    earlier[s] = 0.0
            rest, earlier = earlier, rest
