"""The likelihood and its derivatives.

P(answer_ij is above level k) = Φ(slope_j · x_i + intercept_jk),   intercepts falling in k
"""

from dataclasses import dataclass

import numpy as np

from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.jit import inline, kernel
from hustings.numerics.special import log, normal, probit, rough_probit_slope
from hustings.scaling.blocks import cast_votes


@dataclass(frozen=True)
class AnswerCells:
    """Who gave each answer to each item.

    Attributes:
        members: Row numbers, in order of item and then level.
        starts: (items, most levels + 1): where each item's levels begin in ``members``.
        levels: (items,): how many levels each item has.
    """

    members: Ints
    starts: Ints
    levels: Ints

    @classmethod
    def of(cls, answers: Ints) -> "AnswerCells":
        """From (members, items) levels 1, 2, ..., with 0 for missing."""
        by_item = cast_votes(answers).tocsc()
        count, most = answers.shape[1], int(by_item.data.max())
        item = np.repeat(np.arange(count), np.diff(by_item.indptr))
        kind = item * (most + 1) + by_item.data
        counts = np.bincount(kind, minlength=count * (most + 1)).reshape(count, -1)
        levels = most - (counts[:, ::-1] > 0).argmax(axis=1)
        members = by_item.indices[kind.argsort(kind="stable")].astype(np.uint32)
        return cls(members, counts.cumsum().reshape(count, -1), levels)


@kernel
def ordered_derivatives(
    members: Ints,
    starts: Ints,
    levels: Ints,
    positions: Floats,
    items: Floats,
    position_gradient: Floats,
    item_gradient: Floats,
    position_information: Floats,
    item_information: Floats,
    cross: Floats,
) -> float:
    """Return the log-likelihood, and add its derivatives to those outputs that are not empty.

    ``positions`` is (dims, members) and ``items`` (items, slopes then intercepts). The
    information is Gauss-Newton's: (dims, dims, members), (items, terms, terms) and, across the
    two, (terms, dims, cells).
    """
    dims, size = positions.shape
    room = np.empty((7 + dims, size))
    z, d_high, d_low, w_high, w_low, both, w = (
        room[0], room[1], room[2], room[3], room[4], room[5], room[6],
    )  # fmt: skip
    likelihood = 0.0
    for j in range(len(items)):
        for level in range(levels[j]):
            who = members[starts[j, level] : starts[j, level + 1]]
            count = len(who)
            # An end level has one threshold: the other's derivatives are zero.
            high, low = dims + max(level - 1, 0), dims + min(level, levels[j] - 2)
            for c in range(count):
                z[c] = items[j, high]
            for a in range(dims):
                x, source, slope = room[7 + a], positions[a], items[j, a]
                for c in range(count):
                    x[c] = source[who[c]]
                    z[c] += slope * x[c]
            if high == low:
                sign = 1.0 if level else -1.0
                for c in range(count):
                    value, rate, curve = probit(sign * z[c])
                    likelihood += value
                    d_high[c], w_high[c] = sign * rate, curve
                for c in range(count):
                    d_low[c] = w_low[c] = both[c] = 0.0
            else:
                gap = items[j, high] - items[j, low]
                likelihood += _between(count, z, gap, d_high, d_low)
                if len(item_information):
                    for c in range(count):
                        both[c] = d_high[c] * d_low[c]
                        w_high[c] = d_high[c] * (d_high[c] + z[c]) + both[c]
                        w_low[c] = d_low[c] * (d_low[c] + z[c] - gap) + both[c]
            item_gradient[j, high] += _sum(count, d_high)
            item_gradient[j, low] += _sum(count, d_low)
            for a in range(dims):
                x, target, slope, total = room[7 + a], position_gradient[a], items[j, a], 0.0
                for c in range(count):
                    rate = d_high[c] + d_low[c]
                    total += rate * x[c]
                    target[who[c]] += rate * slope
                item_gradient[j, a] += total
            if not len(item_information):
                continue
            block, shared = item_information[j], _sum(count, both)
            block[high, high] += _sum(count, w_high) - shared
            block[low, low] += _sum(count, w_low) - shared
            block[high, low] += shared
            block[low, high] += shared
            for a in range(dims):
                x, with_high, with_low = room[7 + a], 0.0, 0.0
                for c in range(count):
                    with_high += w_high[c] * x[c]
                    with_low += w_low[c] * x[c]
                    w[c] = w_high[c] + w_low[c]
                block[a, high] += with_high
                block[a, low] += with_low
                block[high, a], block[low, a] = block[a, high], block[a, low]
                for b in range(dims):
                    other, target, total = room[7 + b], position_information[a, b], 0.0
                    slopes = items[j, a] * items[j, b]
                    for c in range(count):
                        total += w[c] * x[c] * other[c]
                        target[who[c]] += w[c] * slopes
                    block[a, b] += total
                if len(cross):
                    slope, first = items[j, a], starts[j, level]
                    for c in range(count):
                        cross[high, a, first + c] += w_high[c] * slope
                        cross[low, a, first + c] += w_low[c] * slope
                        for b in range(dims):
                            cross[b, a, first + c] += w[c] * slope * room[7 + b, c]
    return likelihood


@inline
def _between(count: int, z: Floats, gap: float, d_high: Floats, d_low: Floats) -> float:
    """Σ log(Φ(z) − Φ(z − gap)), and its slope in each threshold."""
    total = 0.0
    for c in range(count):
        sign = 1.0 if 2 * z[c] < gap else -1.0  # work in the lower tail, where Φ is accurate
        above, high = normal(sign * z[c])
        below, low = normal(sign * (z[c] - gap))
        mass = abs(above - below) + 1e-250
        total += log(mass)
        d_high[c], d_low[c] = high / mass, -low / mass
    return total


@inline
def _sum(count: int, values: Floats) -> float:
    total = 0.0
    for c in range(count):
        total += values[c]
    return total


@kernel
def binary_log_likelihood(
    votes: Ints,
    spans: Ints,
    dims: int,
    point: Floats,
    gradient: Floats,
    want_value: bool,
) -> float:
    """The two-level case, in single precision along whole rows of ``votes``.

    ``votes`` is 1, −1 or 0, and member ``i`` is absent outside ``spans[i]``. ``point`` holds
    the positions (members, dims), then the items (items, slopes and intercept).

    The gradient is approximate. It only steers a proposal, which the exact value then judges.
    """
    size, width = votes.shape
    split, terms = size * dims, dims + 1
    items, item_gradient = (
        np.empty((terms, width), np.float32),
        np.empty((terms, width), np.float32),
    )
    others, rates = np.empty(width, np.float32), np.empty(width, np.float32)
    total = 0.0
    for a in range(terms):
        for j in range(width):
            items[a, j], item_gradient[a, j] = point[split + j * terms + a], 0.0
    for i in range(size):
        span = slice(spans[i, 0], spans[i, 1])
        vote, offset = votes[i, span], items[dims, span]
        for a in range(1, dims):  # the later dimensions join the intercept
            x, slope = np.float32(point[i * dims + a]), items[a, span]
            for j in range(len(vote)):
                others[j] = offset[j] + x * slope[j]
            offset = others[: len(vote)]
        x, slope, row = np.float32(point[i * dims]), items[0, span], np.float32(0)
        if want_value:
            for j in range(len(vote)):
                y = np.float32(vote[j])
                row += y * y * probit(y * (offset[j] + x * slope[j]))[0]
            total, row = total + float(row), np.float32(0)
        of_slope, of_intercept = item_gradient[0, span], item_gradient[dims, span]
        for j in range(len(vote)):
            y = np.float32(vote[j])
            rates[j] = rate = y * rough_probit_slope(y * (offset[j] + x * slope[j]))
            row += rate * slope[j]
            of_slope[j] += rate * x
            of_intercept[j] += rate
        gradient[i * dims] = row
        for a in range(1, dims):
            x, row = np.float32(point[i * dims + a]), np.float32(0)
            slope, of_slope = items[a, span], item_gradient[a, span]
            for j in range(len(vote)):
                row += rates[j] * slope[j]
                of_slope[j] += rates[j] * x
            gradient[i * dims + a] = row
    for a in range(terms):
        for j in range(width):
            gradient[split + j * terms + a] = item_gradient[a, j]
    return total
