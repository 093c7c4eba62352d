"""What a forecast says first."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.core.tables.ratings import rating
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.conditioning import LinkedShare
from hustings.forecasting.outcomes import Outcomes

SENATE = Chamber(office="senate", name="Senate", races=4, dem_held=47, rep_held=49, needed=4)


def forecast(shares, *chambers):
    outcomes = Outcomes.with_national_swing(np.array(shares), np.full(len(shares), 0.03), 0.01)
    races = pl.DataFrame({"district": ["AZ", "GA", "NV", "OH", "PA-07"][: len(shares)]})
    return hustings.Forecast.of(races, outcomes, chambers=chambers, title="Test", model="user")


@pytest.mark.parametrize(
    ("chamber", "needs", "tie"),
    [
        (SENATE, "51.", "Republicans"),
        (replace(SENATE, needed=3), "50.", "Democrats"),
        (
            replace(SENATE, can_tie=True, tie_break=LinkedShare(0.5, 0.1, np.zeros(1))),
            "51 to win outright.",
            "whoever then holds the presidency",
        ),
    ],
)
def test_the_senate_says_who_holds_the_other_seats_and_who_gets_a_tie(chamber, needs, tie):
    assert forecast([0.7] * 4, chamber).headline() == [
        "Democrats have a better than 99% chance of winning the Senate.",
        f"Four times in five, Democrats hold 51 Senate seats. They need {needs}",
        "Of the 96 Senate seats not up, Democrats hold 47 and Republicans 49.",
        f"The vice president breaks a tie, so it goes to {tie}.",
    ]


def test_mirrored_forecasts_are_described_alike():
    shares = np.array([0.55, 0.56, 0.52, 0.6])
    ours, theirs = forecast(shares, SENATE), forecast(1 - shares, SENATE.mirrored())
    mirrored = [line.replace("Democrats", "Republicans") for line in ours.headline()[:2]]
    assert theirs.headline()[:2] == mirrored


def test_two_chambers_lead_with_each_favourite_and_list_their_splits():
    house = Chamber(office="house", name="House", first=4, races=1, needed=1)
    both = forecast([0.7, 0.7, 0.7, 0.7, 0.3], SENATE, house)
    assert both.headline()[:2] == [
        "Democrats have a better than 99% chance of winning the Senate, and Republicans a better "
        "than 99% chance of winning the House.",
        "Chance of winning both: Democrats <1%, Republicans <1%.",
    ]
    assert both.preview().row(0) == ("Democratic", "Republican", "over 99.9%")
    assert "House, closest races (Dem. chance): PA-07 <1%." in repr(both)
    assert "PA-07" in str(both.page())


def test_a_rating_goes_by_the_chance_as_it_is_shown():
    chances = pl.Series("p", [0.37, 0.406, 0.404, 0.596, 0.63, 0.75, 0.947, 0.0])
    assert pl.select(rating(pl.lit(chances))).to_series().to_list() == [
        *("Lean R", "Toss-up", "Lean R", "Lean D", "Lean D", "Likely D", "Safe D", "Safe R")
    ]
