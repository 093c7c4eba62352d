"""The members whose votes decide, in a chamber ordered from left to right (Krehbiel 1998).

A rule that needs k votes has two pivots. A move to the right needs the k members furthest right,
so its pivot is the k-th from the right, who sits left of the median; and the reverse. Under a
Republican president the veto pivot that matters is the right one, whom a bill from the left needs.
"""

import math
from fractions import Fraction

import numpy as np

from hustings.numerics.arrays import Bools, Floats

CLOTURE, OVERRIDE = Fraction(3, 5), Fraction(2, 3)
PIVOT_NAMES = {
    "veto_left": "Veto pivot on the left",
    "filibuster_left": "Filibuster pivot on the left",
    "median": "Chamber median",
    "filibuster_right": "Filibuster pivot on the right",
    "veto_right": "Veto pivot on the right",
}


def pivot_places(size: int, *, filibuster: bool) -> dict[str, list[int]]:
    """Each pivot's place from the left, counted from 0, in the order of ``PIVOT_NAMES``.

    The median of a chamber of even size has two places. Of 100, the others are the 34th, 41st,
    60th and 67th members.
    """
    places = {"median": sorted({(size - 1) // 2, size // 2})}
    for rule, share in (
        {"veto": OVERRIDE} | ({"filibuster": CLOTURE} if filibuster else {})
    ).items():
        needed = math.ceil(share * size)
        places |= {f"{rule}_left": [size - needed], f"{rule}_right": [needed - 1]}
    return {name: places[name] for name in PIVOT_NAMES if name in places}


def pivots(positions: Floats, *, filibuster: bool) -> dict[str, Floats]:
    """Where each pivot stands in each of the (draws, seats) ``positions``."""
    ranked = np.sort(positions, axis=1)
    places = pivot_places(positions.shape[1], filibuster=filibuster)
    return {name: ranked[:, place].mean(axis=1) for name, place in places.items()}


def median_among(positions: Floats, among: Bools) -> Floats:
    """Each draw's median of the seats ``among``, both (draws, seats); not a number if none."""
    ranked = np.sort(np.where(among, positions, np.inf), axis=1)
    count, draw = among.sum(axis=1), np.arange(len(positions))
    middle = (ranked[draw, (count - 1) // 2] + ranked[draw, count // 2]) / 2
    return np.where(count > 0, middle, np.nan)
