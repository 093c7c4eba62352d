"""Kernels on independent races: each row of an array is one node of the shared shocks."""

import numpy as np

from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.jit import inline, kernel
from hustings.numerics.special import normal

NEGLIGIBLE = 1e-60  # far below any node's weight; dropping such chances keeps the sums short


@kernel
def race_chances(
    start: int,
    stop: int,
    swings: Floats,
    lead: Floats,
    sd: Floats,
    steady: Floats,
    scale: Floats,
    tail_weight: Floats,
    tail_ratio: float,
    out: Floats,
) -> None:
    """Fill ``out`` (3, nodes, races) with P(win), P(lose) and the density of a tie.

    A race's lead at node k is ``lead + swings[k]`` plus an error that is N(0, s² + ``steady``).
    Here s = sd·scale[k], or with probability ``tail_weight[k]`` is ``tail_ratio`` times that.
    """
    for k in range(start, stop):
        swing, win, lose, density = swings[k], out[0, k], out[1, k], out[2, k]
        for i in range(len(lead)):
            win[i] = lose[i] = density[i] = 0.0
        for part in range(2 if tail_weight[k] > 0 else 1):
            weight = tail_weight[k] if part else 1 - tail_weight[k]
            width = scale[k] * (tail_ratio if part else 1.0)
            for i in range(len(lead)):
                precision = 1 / np.sqrt((sd[i] * width) ** 2 + steady[i] + 1e-24)
                z = (lead[i] + swing[i]) * precision
                upset, height = normal(-abs(z))
                upset = upset if upset > NEGLIGIBLE else 0.0
                win[i] += weight * (1 - upset if z > 0 else upset)
                lose[i] += weight * (upset if z > 0 else 1 - upset)
                density[i] += weight * height * precision if upset > 0 else 0.0


def seat_counts(
    start: int,
    stop: int,
    win: Floats,
    lose: Floats,
    order: Ints,
    worth: Ints,
    needed: int,
    tie_chance: Floats,
    counts: Floats,
    decisive: Floats,
) -> None:
    """The distribution of seats, and each race's chance of deciding control.

    Race i is worth w_i seats. Taking the races in ``order``, the distribution of the seats won so
    far is convolved with each in turn:

        F_next[s] = lose_i·F[s] + win_i·F[s − w_i]

    ``counts[k]`` is the first F, and becomes the last. A party has control with ``needed``
    seats, and with one fewer by ``tie_chance[k]``. Let G[s] be what one seat more than s adds to
    that chance, given the races still to come. Going backward,

        decisive_i = Σ_s F[s]·(G[s] + ... + G[s + w_i − 1])
        G_before[s] = lose_i·G[s] + win_i·G[s + w_i]

    so nothing is divided or subtracted. That pass is skipped if ``decisive`` is empty, which
    must otherwise start as zeros.

    Only the band of each F that is not negligible is kept, one after another on a tape. By
    Hoeffding's inequality it is at most 2·√(Σw²·ln(1/negligible)/2) wide.
    """
    races, total, widest = len(order), counts.shape[1] - 1, int(worth.max())
    reach = np.sqrt((worth * worth).sum() * -np.log(NEGLIGIBLE) / 2)
    band = min(total, int(2 * reach)) + 2
    tape = np.empty((races + 1) * band + 3 * (total + widest))
    bands = np.empty((3, races + 1), np.int64)
    later = np.empty((2, total + 3 * widest + 1))
    # Making these arrays in the kernel would nearly double the time that it takes to compile.
    given = (win, lose, order, worth, needed, tie_chance, counts, decisive)
    _seat_counts(start, stop, *given, widest, tape, *bands, *later)


@kernel
def _seat_counts(
    start: int,
    stop: int,
    win: Floats,
    lose: Floats,
    order: Ints,
    worth: Ints,
    needed: int,
    tie_chance: Floats,
    counts: Floats,
    decisive: Floats,
    widest: int,
    tape: Floats,
    place: Ints,
    low: Ints,
    width: Ints,
    ahead: Floats,
    behind: Floats,
) -> None:
    """Each band starts at ``place`` on the tape, with ``low`` seats. G[s] is at s + ``widest``."""
    races, total = len(order), counts.shape[1] - 1
    for k in range(start, stop):
        row, left, right = counts[k], 0, total + 1
        while row[left] == 0:
            left += 1
        while row[right - 1] == 0:
            right -= 1
        place[0], low[0], width[0] = widest, left, right - left
        for s in range(right - left):
            tape[widest + s], row[left + s] = row[left + s], 0.0
        for step in range(races):
            i, at, size = order[step], place[step], width[step]
            w = worth[i]
            _clear(tape, at - w, at)
            _clear(tape, at + size, at + size + w)
            first = at + size + w + worth[order[step + 1 if step + 1 < races else step]]
            _mix(tape, first, tape, at, at - w, size + w, lose[k, i], win[k, i])
            left, right = first, first + size + w
            while right - left > 1 and tape[left] < NEGLIGIBLE:
                left += 1
            while right - left > 1 and tape[right - 1] < NEGLIGIBLE:
                right -= 1
            place[step + 1], width[step + 1] = left, right - left
            low[step + 1] = low[step] + left - first
        for s in range(width[races]):
            counts[k, low[races] + s] = tape[place[races] + s]
        in_reach = low[races] - widest <= needed <= low[races] + width[races] + widest
        if decisive.size == 0 or not in_reach:
            continue

        for s in range(len(ahead)):
            ahead[s] = 0.0
        if 1 <= needed <= total:
            ahead[widest + needed - 1] = 1 - tie_chance[k]
        if 2 <= needed <= total + 1:
            ahead[widest + needed - 2] = tie_chance[k]
        for step in range(races - 1, -1, -1):
            i, size = order[step], width[step]
            for extra in range(worth[i]):
                decisive[k, i] += _dot(tape, place[step], ahead, widest + low[step] + extra, size)
            # An earlier race's other result moves the band by up to the largest worth.
            left, right = low[step], low[step] + size + 2 * widest
            _mix(behind, left, ahead, left, left + worth[i], right - left, lose[k, i], win[k, i])
            if step > 0:
                _clear(behind, low[step - 1], left)
                _clear(behind, right, low[step - 1] + width[step - 1] + 3 * widest)
            ahead, behind = behind, ahead


# Indices are unsigned in these three, which lets their loops vectorise.


@inline
def _mix(
    out: Floats, to: int, values: Floats, one: int, other: int, size: int, q: float, p: float
) -> None:
    """``out[to + s] = q·values[one + s] + p·values[other + s]``, for ``size`` values of s."""
    for s in range(size):
        mixed = q * values[np.uint64(one + s)] + p * values[np.uint64(other + s)]
        out[np.uint64(to + s)] = mixed if mixed > NEGLIGIBLE else 0.0


@inline
def _dot(first: Floats, one: int, second: Floats, other: int, size: int) -> float:
    total = 0.0
    for s in range(size):
        total += first[np.uint64(one + s)] * second[np.uint64(other + s)]
    return total


@inline
def _clear(values: Floats, start: int, stop: int) -> None:
    for s in range(start, stop):
        values[np.uint64(s)] = 0.0
