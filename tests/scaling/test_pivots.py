import numpy as np
import pytest

from hustings.scaling.pivots import median_among, pivots


def test_the_pivots_of_congress_are_the_textbooks():
    seats = np.random.default_rng(0).permutation(np.arange(1.0, 436))[None]
    house = {name: at.item() for name, at in pivots(seats, filibuster=False).items()}
    assert house == {"veto_left": 146, "median": 218, "veto_right": 290}
    senate = pivots(seats[seats <= 100][None], filibuster=True)
    assert [at.item() for at in senate.values()] == [34, 41, 50.5, 60, 67]


@pytest.mark.parametrize("size", [1, 2, 9, 40, 99])
def test_mirroring_a_chamber_swaps_its_pivots(size):
    positions = np.random.default_rng(size).normal(size=(5, size))
    found, mirrored = (list(pivots(x, filibuster=True).values()) for x in (positions, -positions))
    assert np.array(found) == pytest.approx(-np.array(mirrored[::-1]))


def test_a_party_without_seats_has_no_median():
    among = np.array([[True, True, False], [False, False, False]])
    medians = median_among(np.array([[1.0, 2, 9]] * 2), among)
    assert medians == pytest.approx([1.5, np.nan], nan_ok=True)
