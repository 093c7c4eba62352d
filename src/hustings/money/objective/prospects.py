"""A party's prospects once its shares are shifted.

A search asks for the same shifts often, and most move only a few races. What the others give is
worked out once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hustings.forecasting.chamber import Chamber
from hustings.forecasting.outcomes import Chances, Outcomes, count_seats
from hustings.money.objective.curves import WinCurves
from hustings.numerics.arrays import Bools, Floats, Ints
from hustings.numerics.seats import NEGLIGIBLE

_REMEMBERED = 5
_MOST_NODES = _MOST_RACES = 0.5  # past these shares, working on a part of them saves nothing


@dataclass(frozen=True, eq=False)
class Standing:
    """The ``chances`` at each node of some ``outcomes``, and what follows on demand.

    Attributes:
        moved: (races,): those whose chances differ from the ``baseline``'s.
    """

    chances: Chances
    outcomes: Outcomes
    baseline: "Baseline"
    moved: Bools
    _control: dict[Chamber, Floats] = field(default_factory=dict)
    _decisive: dict[Chamber, Floats] = field(default_factory=dict)

    @property
    def weights(self) -> Floats:
        """(nodes,)."""
        return self.outcomes.weights

    @cached_property
    def win_probability(self) -> Floats:
        """(races,)."""
        return np.clip(self.weights @ self.chances.win, 0, 1)

    def seats(self, chamber: Chamber) -> float:
        """The expected seats, with any that are not up."""
        return float(chamber.dem_seats(self.win_probability))

    def control(self, chamber: Chamber) -> Floats:
        """(nodes,): the chance of control of a chamber that has a majority."""
        if chamber not in self._control:
            self._count(chamber, needed=None)
        return self._control[chamber]

    def decisive(self, chamber: Chamber) -> Floats:
        """(nodes, its races): that chance if a race is won, less that if it is lost.

        It costs more than :meth:`control`, which then comes free.
        """
        if chamber not in self._decisive:
            self._decisive[chamber] = self._count(chamber, chamber.needed)
        return self._decisive[chamber]

    def _count(self, chamber: Chamber, needed: int | None) -> Floats:
        """Count seats only at the nodes where control is in doubt; at the others it is plain."""
        if self.moved.any() and not self.moved[chamber.places].any():
            return self._as_unmoved(chamber, needed)
        chances, worth = self.chances.of_races(chamber.places), chamber.worth
        lead = chances.win @ worth - (chamber.needed or 0)
        doubt = _in_doubt(lead, np.einsum("kn,kn,n->k", chances.win, chances.lose, worth**2), worth)
        if needed is None and doubt.mean() > _MOST_NODES:
            counts = self.baseline.counts(chamber, chances, self.moved[chamber.places])
            decisive = np.empty((len(lead), 0))
        else:
            win, lose = chances.win[doubt], chances.lose[doubt]
            tie_chance = chamber.tie_chance(self.outcomes)[doubt]
            found = count_seats(Chances(win, lose, win), needed, worth=worth, tie_chance=tie_chance)
            counts = np.zeros((len(lead), chamber.seats_up + 1))
            counts[lead > 0, -1] = counts[lead <= 0, 0] = 1
            decisive = np.zeros((len(lead), found.decisive.shape[1]))
            counts[doubt], decisive[doubt] = found
        control = chamber.control(self.outcomes, counts)
        assert control is not None
        self._control[chamber] = control.dem
        return decisive

    def _as_unmoved(self, chamber: Chamber, needed: int | None) -> Floats:
        """A chamber in which no race has moved is counted once, for every plan."""
        unmoved = self.baseline.standing
        decisive = np.empty((len(self.weights), 0)) if needed is None else unmoved.decisive(chamber)
        self._control[chamber] = unmoved.control(chamber)
        return decisive


class Baseline:
    """The ``chances`` with no shift, and each chamber's seats from races that have never moved."""

    def __init__(self, outcomes: Outcomes) -> None:
        self.chances = outcomes.chances()
        self.standing = Standing(self.chances, outcomes, self, np.zeros(len(outcomes.mean), bool))
        self._unmoved: dict[Chamber, tuple[Bools, Floats]] = {}

    def counts(self, chamber: Chamber, chances: Chances, moved: Bools) -> Floats:
        """(nodes, seats + 1), for a chamber's ``chances`` that differ only where ``moved``."""
        still, so_far = self._unmoved.get(chamber, (~moved, None))
        if so_far is None or (still & moved).any():
            still = still & ~moved
            so_far = count_seats(chances, worth=chamber.worth, only=still).counts
            self._unmoved[chamber] = still, so_far
        return count_seats(chances, worth=chamber.worth, only=~still, so_far=so_far).counts


def _in_doubt(lead: Floats, variance: Floats, worth: Ints) -> Bools:
    """(nodes,): whether seats could come within one race, or a tie, of the number needed.

    By Bernstein's inequality, seats stray t from their mean with a chance of at most
    exp(−t² / (2·(variance + w·t/3))), where w is the most that a race is worth.
    """
    most = worth.max()
    gap = np.maximum(np.abs(lead) - most - 1, 0)
    doubt: Bools = gap**2 <= 2 * (variance + most * gap / 3) * -np.log(NEGLIGIBLE)
    return doubt


class Prospects:
    """A party's own ``outcomes`` and ``chambers``. For Republicans, both come mirrored."""

    def __init__(self, outcomes: Outcomes, chambers: Sequence[Chamber]) -> None:
        self.outcomes, self.chambers = outcomes, tuple(chambers)
        self._baseline = Baseline(outcomes)
        self._recent: dict[bytes, Standing] = {}
        self._curves: WinCurves | None = None

    def curves(self, low: Floats, high: Floats) -> WinCurves:
        """Over at least the shifts from ``low`` to ``high``. The last ones are used again."""
        if self._curves is None or not self._curves.serve(low, high):
            self._curves = WinCurves(self.outcomes, low, high)
        return self._curves

    def at(self, shift: Floats | float = 0.0) -> Standing:
        """With ``shift`` added to the shares."""
        if not np.any(shift):
            return self._baseline.standing
        threshold = np.full(len(self.outcomes.mean), 0.5) - shift
        key = threshold.tobytes()
        standing = self._recent.pop(key, None)
        if standing is None:
            moved = threshold != 0.5
            chances = self._chances(threshold, np.flatnonzero(moved))
            standing = Standing(chances, self.outcomes, self._baseline, moved)
        self._recent = dict([*self._recent.items(), (key, standing)][-_REMEMBERED:])
        return standing

    def _chances(self, threshold: Floats, moved: Ints) -> Chances:
        if len(moved) == 0:
            return self._baseline.chances
        if len(moved) > _MOST_RACES * len(threshold):
            return self.outcomes.chances(threshold)
        chances = np.array(self._baseline.chances)
        chances[:, :, moved] = self.outcomes.of_races(moved).chances(threshold[moved])
        return Chances(*chances)
