"""Races that are worth several seats, ties, and very many races."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy.stats import binom

import hustings
from hustings.forecasting.outcomes import Chances, count_seats


@pytest.mark.parametrize("seed", range(12))
def test_counts_and_decisive_races_match_enumeration(seed):
    random = np.random.default_rng(seed)
    win, tie = random.random((3, 6)), random.random(3)
    win[:, : seed % 4] = win[:, : seed % 4].round()  # some races are certain
    worth = random.integers(1, [2, 4, 30][seed % 3], 6)
    winners = np.array(list(product([0, 1], repeat=6)))
    seats = winners @ worth
    factors = np.where(winners[:, None], win, 1 - win)
    for needed in range(-1, worth.sum() + 4):
        found = count_seats(Chances(win, 1 - win, win), needed, worth=worth, tie_chance=tie)
        control = (seats >= needed)[:, None] + (seats == needed - 1)[:, None] * tie
        for race in range(6):
            others = np.delete(factors, race, axis=2).prod(axis=2)
            expected = (2 * winners[:, race] - 1) @ (others * control)
            np.testing.assert_allclose(found.decisive[:, race], expected, atol=1e-12)
    for node in range(3):
        expected = np.bincount(seats, factors[:, node].prod(axis=1))
        np.testing.assert_allclose(found.counts[node], expected, atol=1e-12)


def test_ten_thousand_alike_races_are_binomial():
    win = np.repeat([[0.5], [0.48], [0.1]], 10_000, axis=1)
    counts, decisive = count_seats(Chances(win, 1 - win, win), 5001)
    close = {"rtol": 1e-9, "atol": 1e-50}
    np.testing.assert_allclose(counts, binom.pmf(range(10_001), 10_000, win[:, :1]), **close)
    np.testing.assert_allclose(decisive, binom.pmf(5000, 9999, win), **close)


def states():
    votes, shares = [200, 69, 20, 49, 200], [0.9, 0.5, 0.52, 0.47, 0.1]
    names = ["Coast", "Lakes", "Desert", "Piedmont", "Plains"]
    return pl.DataFrame({"State": names, "dem_share": shares, "Electoral votes": votes})


def test_a_file_of_states_gives_an_electoral_college(tmp_path):
    hustings.load_forecast(states()).save(path := tmp_path / "states.forecast")
    forecast = hustings.load_forecast(path)
    votes = forecast.draws(40_000)["dem_seats"]
    simulated = {"D": votes > 269, "tie": votes == 269, "R": votes < 269}
    for party, chance in forecast.control.rows():
        assert chance == pytest.approx(simulated[party].mean(), abs=0.01) and chance > 0.05
    assert forecast.expected_seats == pytest.approx(votes.mean(), abs=1)
    assert "They need 270; the chance of a tie is" in forecast.headline()[1]


def test_other_weights_need_their_majority_named():
    swing = states()[1:4]
    assert hustings.load_forecast(swing).majority_probability is None
    assert 0 < hustings.load_forecast(swing, seats_needed=70).majority_probability < 1


@pytest.mark.parametrize(
    ("weight", "message"), [(0, "1 or more"), (1.5, "whole"), (None, "row"), (5000, "larger units")]
)
def test_impossible_weights_are_refused(weight, message):
    table = states().with_columns(pl.lit(weight, pl.Float64).alias("Electoral votes"))
    with pytest.raises(hustings.InputError, match=message):
        hustings.load_forecast(table)


def test_too_many_races_are_refused():
    table = pl.DataFrame({"district": [f"Seat {n}" for n in range(10_001)], "dem_share": 0.5})
    with pytest.raises(hustings.InputError, match="1 to 10,000 races"):
        hustings.load_forecast(table)
