"""The Senate, the governors, and both chambers at once."""

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.errors import InputError

DAY = "2022-10-10"


@pytest.fixture(scope="module")
def congress(data):
    return hustings.forecast(2022, office="congress", as_of=DAY)


def chance(forecast, district):
    return forecast.table.filter(district=district)["dem_win_prob"].item()


def poll(district, dem, rep, **more):
    row = {"district": district, "pollster": "Acme", "end_date": "2022-10-05", "sample_size": 2000}
    return pl.DataFrame([row | {"dem": dem, "rep": rep} | more])


def test_the_four_splits_of_control_match_simulated_elections(congress):
    draws = congress.draws(20_000)
    house, senate = draws["dem_house_seats"] >= 218, draws["dem_senate_seats"] >= 50
    assert congress.control.height == 4
    for row in congress.control.to_dicts():
        same = (house == (row["house"] == "D")) & (senate == (row["senate"] == "D"))
        assert row["probability"] == pytest.approx(same.mean(), abs=0.015)
    assert np.corrcoef(draws["dem_house_seats"], draws["dem_senate_seats"])[0, 1] > 0.3


def test_a_chamber_of_the_joint_forecast_is_close_to_its_own(congress):
    alone = hustings.forecast(2022, office="senate", as_of=DAY)
    senate = congress.office("senate")
    assert senate.table["district"].equals(alone.table["district"])
    assert (senate.table["dem_share"] - alone.table["dem_share"]).abs().mean() < 0.01


def test_a_call_and_a_scenario_cross_chambers(congress):
    called = congress.given(called={"OH": "D", "FL": "D"})
    assert called.office("house").expected_seats > congress.office("house").expected_seats + 3
    wave = congress.given(national_vote=congress.national_vote + 0.03)
    assert wave.office("senate").expected_seats > congress.office("senate").expected_seats + 1


def test_a_senate_poll_moves_its_own_states_house_races_most(congress):
    added = poll("KS", 50, 45, office="senate")
    polled = hustings.forecast(2022, office="congress", as_of=DAY, add_polls=added)
    moves = congress.table.select(
        "office", "state", move=polled.table["dem_share"] - pl.col("dem_share")
    )
    kansas = moves.filter(state="KS")
    own, near = (kansas.filter(office=name)["move"].mean() for name in ("senate", "house"))
    elsewhere = moves.filter(pl.col("state") != "KS", office="house")["move"].abs().mean()
    assert own > near > elsewhere


@pytest.mark.parametrize(("year", "fewest"), [(2018, 51), (2022, 50)])
def test_a_tied_senate_goes_to_the_sitting_vice_president(data, year, fewest):
    senate = hustings.forecast(year, office="senate")
    enough = senate.seats.filter(pl.col("dem_seats") >= fewest)["probability"].sum()
    assert senate.majority_probability == pytest.approx(enough)


def test_a_tie_in_a_presidential_year_goes_with_the_presidency(data):
    senate = hustings.forecast(2020, office="senate")
    tie = senate.seats.filter(dem_seats=50)["probability"].item()
    outright = senate.seats.filter(pl.col("dem_seats") > 50)["probability"].sum()
    assert outright + 0.05 * tie < senate.majority_probability < outright + 0.99 * tie
    assert {"GA", "GA-special", "AZ-special"} <= set(senate.table["district"])


def test_an_independent_challengers_polls_count(data):
    senate = hustings.forecast(2024, office="senate")
    assert senate.polls.filter(district="NE").height > 10
    assert chance(senate, "NE") > 10 * chance(senate, "NE-special")


def test_governors_have_odd_years_and_no_majority(data):
    governors = hustings.forecast(2021, office="governor")
    assert governors.table["district"].to_list() == ["NJ", "VA"]
    assert governors.majority_probability is None
    assert set(governors.polls["district"]) == {"NJ", "VA", "US"}


def test_a_poll_may_name_its_state_in_full(data):
    plain, short, long = (
        hustings.forecast(2022, office="governor", as_of=DAY, add_polls=added)
        for added in (None, poll("KS", 60, 35), poll("Kansas", 60, 35))
    )
    assert long.table.equals(short.table)
    assert chance(short, "KS") > chance(plain, "KS")


def test_a_joint_forecast_is_saved_whole_and_reruns(congress, tmp_path):
    congress.save(path := tmp_path / "congress.forecast")
    assert hustings.load_forecast(path).control.equals(congress.control)
    assert hustings.rerun_forecast(path).diagnostics["rerun_difference"] < 1e-9


def test_incertis_models_are_of_the_house_alone():
    with pytest.raises(InputError, match="House alone"):
        hustings.forecast(2022, office="senate", model="incerti")


@pytest.mark.parametrize(
    ("office", "year", "ours", "classic"),
    [
        ("senate", 2018, 0.0674, 0.060),
        ("senate", 2022, 0.0431, 0.037),
        ("governor", 2018, 0.0670, 0.070),
    ],
)
def test_scores_are_as_pinned_and_classics_as_published(data, office, year, ours, classic):
    scores = dict(hustings.backtest(year, office=office).table["model", "brier"].rows())
    assert scores["full"] == pytest.approx(ours, abs=1e-4)
    assert scores["538-classic"] == pytest.approx(classic, abs=1e-3)


@pytest.mark.parametrize("office", ["senate", "governor"])
def test_the_next_elections_forecast_reruns_exactly(data, office):
    made = hustings.forecast(office=office)
    again = hustings.rerun_forecast(made)
    assert again.inputs == made.inputs
    assert again.table.equals(made.table)


def test_a_second_forecast_with_ratings_names_the_same_inputs(data):
    ratings = pl.DataFrame({"district": "NC", "rating": "Safe R", "year": [2008, 2014]})
    first, second = (hustings.forecast(2014, office="senate", ratings=ratings) for _ in range(2))
    assert second.inputs == first.inputs


def test_seats_with_no_result_yet_carry_their_doubt_forward(data, monkeypatch, tmp_path):
    monkeypatch.setenv("HUSTINGS_TODAY", "2028-11-08")
    last, now = (hustings.forecast(year, office="senate") for year in (2028, 2030))
    # The seats won in 2026 are up in neither year.
    settled = hustings.races(2026, office="senate").table.filter(~pl.col("special"), winner="D")
    won = [
        each.draws(40_000, seed=n).drop("draw", "dem_seats") for n, each in enumerate((last, now))
    ]
    seats = settled.height + sum((shares.to_numpy() > 0.5).sum(axis=1) for shares in won)
    tie = last.outcomes.weights @ last.chamber.tie_chance(last.outcomes)
    assert now.expected_seats == pytest.approx(seats.mean(), abs=0.05)
    assert now.seat_interval() == pytest.approx(np.quantile(seats, [0.1, 0.9]), abs=1)
    assert now.draws(40_000)["dem_seats"].std() == pytest.approx(seats.std(), rel=0.03)
    majority = (seats > 50).mean() + tie * (seats == 50).mean()
    assert now.majority_probability == pytest.approx(majority, abs=0.006)

    theirs, outcomes = now.chamber.mirrored(), now.outcomes.mirrored()
    control = theirs.control(outcomes, theirs.seat_counts(outcomes))
    assert outcomes.weights @ control.dem == pytest.approx(1 - now.majority_probability)
    now.save(tmp_path / "senate.forecast")
    assert hustings.load_forecast(tmp_path / "senate.forecast").headline() == now.headline()
