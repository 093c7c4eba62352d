"""The short cuts of a search give what counting every race afresh gives."""

from dataclasses import replace

import numpy as np
import pytest

from hustings.forecasting.chamber import Chamber
from hustings.forecasting.outcomes import Outcomes
from hustings.money.objective.marginal import NormalStanding
from hustings.money.objective.prospects import Prospects


def outcomes(races):
    mean = np.random.default_rng(0).normal(0.5, 0.08, races)
    return Outcomes.with_national_swing(mean, np.full(races, 0.04), 0.01)


@pytest.mark.parametrize("weights", [(), (1, 2, 3) * 20])
def test_moving_a_few_races_at_a_time(weights):
    known, random = outcomes(60), np.random.default_rng(1)
    chamber = Chamber(races=60, weights=weights, needed=(sum(weights) or 60) // 2, can_tie=True)
    prospects = Prospects(known, [chamber])
    for share in (0, 0.05, 0.05, 0.3, 0.05, 1):
        shift = random.normal(0, 0.03, 60) * (random.random(60) < share)
        afresh = replace(known, mean=known.mean + shift)
        expected = chamber.control(afresh, chamber.seat_counts(afresh)).dem
        assert prospects.at(shift).control(chamber) == pytest.approx(expected, abs=1e-12)


def test_normal_seats_are_close_in_a_large_chamber_and_unused_in_a_hopeless_one():
    known = outcomes(400)
    for needed, error in ((205, 0.01), (330, 0)):
        chamber = Chamber(races=400, needed=needed)
        exact = Prospects(known, [chamber]).at()
        approximate = NormalStanding.like(exact)
        found, wanted = (each.weights @ each.decisive(chamber) for each in (approximate, exact))
        assert found == pytest.approx(wanted, rel=error, abs=0)


def test_a_chamber_in_which_nothing_moves_keeps_its_count():
    known, shift = outcomes(40), np.repeat([0.02, 0], 20)
    chambers = [Chamber(first=first, races=20, needed=11) for first in (0, 20)]
    moved = Prospects(known, chambers).at(shift)
    afresh = Prospects(replace(known, mean=known.mean + shift), chambers).at()
    for chamber in chambers:
        assert moved.control(chamber) == pytest.approx(afresh.control(chamber), abs=1e-12)
        assert moved.decisive(chamber) == pytest.approx(afresh.decisive(chamber), abs=1e-12)
