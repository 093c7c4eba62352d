"""No one poll moves a forecast far."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
from scipy.special import ndtr

import hustings
from hustings.forecasting.full.belief import Belief
from hustings.forecasting.full.nation import Nation
from hustings.forecasting.full.poll_errors import RACE_POLLS
from hustings.forecasting.full.poll_update import Prior, surprise_variance, update

ELECTION, RACES = dt.date(2028, 11, 7), 36
NATION = Nation(0.5, 0.03, 0.5, 0.0, lambda ages: (0 * ages, 0 * ages + 0.015**2))
MEAN = np.append(np.linspace(0.4, 0.6, RACES), 0.5)
IS_RACE = np.arange(RACES + 1) < RACES


def updated(polls, age=7, bounded=True):
    """The belief about a small chamber, given polls as ``(race, pollster, share)``."""
    rows = pl.DataFrame(polls, ["race", "pollster", "today"], orient="row").with_columns(
        poll="pollster",
        district="race",
        state="race",
        election=ELECTION,
        date=ELECTION - dt.timedelta(days=age),
        sponsor=pl.lit(None, pl.String),
        population=pl.lit("lv"),
        fresh=1.0,
        incumbent=0,
        variance=0.25 / 100_000,
    )
    apart = Belief(MEAN, 0.015 * IS_RACE[:, None], 0.035**2 * IS_RACE)
    prior = Prior(apart, np.ones(RACES + 1), NATION, IS_RACE[None] & bounded)
    return update(prior, [(rows, RACE_POLLS.prior())]).belief


def seats_beside(race, belief):
    chances = ndtr((belief.mean - 0.5) / np.sqrt(belief.variance))[:RACES]
    return chances.sum() - chances[race]


def test_a_lone_wild_poll_counts_as_one_two_standard_deviations_away():
    surprise, variance, prior = np.array([0.4, -0.09]), np.full(2, 0.03**2), np.full(2, 0.04**2)
    extra = surprise_variance(surprise, variance, prior, np.array([0, 1]))
    assert surprise / (prior + variance + extra) == pytest.approx([0.1 / 0.05**2, -0.09 / 0.05**2])


def test_polls_that_agree_are_believed_however_far_from_the_prior():
    belief = updated([(17, f"firm {n}", 0.68) for n in range(12)])
    assert belief.mean[17] > 0.6
    assert seats_beside(17, belief) - seats_beside(17, updated([(17, "firm", MEAN[17])])) < 0.2


@pytest.mark.parametrize("share", [0.05, 0.42, 0.58, 0.95])
@pytest.mark.parametrize("polled", [1, 6, RACES])
def test_one_more_poll_moves_the_other_races_little(polled, share):
    earlier = [(race, firm, MEAN[race]) for race in range(polled) for firm in ("Acme", "Best")]
    for race in (0, 17):
        before, after = updated(earlier), updated([*earlier, (race, "Acme", share)])
        assert abs(seats_beside(race, after) - seats_beside(race, before)) < 0.25
        assert (after.mean[race] > before.mean[race]) == (share > MEAN[race])


def test_polls_of_many_races_still_move_the_nation():
    polls = [(race, f"firm {race}", MEAN[race] + 0.04) for race in range(RACES)]
    moved = updated(polls).mean[-1] - 0.5
    assert moved > 0.015
    assert moved == pytest.approx(updated(polls, bounded=False).mean[-1] - 0.5, rel=0.02)


def test_a_poll_says_nothing_of_a_swing_that_is_still_to_come():
    early = updated([(race, f"firm {race}", 0.6) for race in range(1, RACES)], age=730)
    assert early.mean[[0, -1]] == pytest.approx(MEAN[[0, -1]])
    assert early.variance[-1] == pytest.approx(NATION.sd**2)
    assert early.mean[1] > MEAN[1] + 0.005  # a race's own standing is already there to see


@pytest.mark.parametrize(
    ("office", "day", "poll", "limit"),
    [
        ("senate", "2027-01-02", {"district": "KS", "dem": 75, "rep": 20}, 0.3),
        ("senate", "2028-10-20", {"district": "UT", "dem": 8, "rep": 46}, 0.3),
        ("house", "2027-01-02", {"district": "TN-04", "dem": 50, "rep": 44, "partisan": "D"}, 1.5),
    ],
)
def test_a_wild_poll_leaves_a_real_forecast_standing(data, office, day, poll, limit):
    added = pl.DataFrame([poll | {"pollster": "Acme", "end_date": day, "sample_size": 5000}])
    before, after = (
        hustings.forecast(2028, office=office, as_of=day, add_polls=polls).table
        for polls in (None, added)
    )
    moves = (after["dem_win_prob"] - before["dem_win_prob"]).abs()
    assert 0 < moves.filter(before["district"] != poll["district"]).sum() < limit
