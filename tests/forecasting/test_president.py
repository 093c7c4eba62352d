"""The presidency, alone and with Congress."""

import datetime as dt
import itertools
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from beliefs import covariance
from scipy.stats import norm

import hustings
from hustings.core.offices import PRESIDENT
from hustings.data.cache.store import Store
from hustings.data.record.polls import poll_rows
from hustings.data.record.race_table import race_table
from hustings.forecasting.chamber import Chamber, with_tie_breaks
from hustings.forecasting.charts.tiles import electoral_map
from hustings.forecasting.full.belief import Belief
from hustings.forecasting.full.model import FullModel
from hustings.forecasting.full.nationwide import with_coattails
from hustings.forecasting.load import load_election
from hustings.forecasting.outcomes import Outcomes
from hustings.forecasting.results.forecast import Forecast

DAY = dt.date(2012, 10, 30)


@pytest.fixture(scope="module")
def federal(data):
    return hustings.forecast(office="federal")


@pytest.fixture(scope="module")
def president(data):
    return hustings.forecast(2012, office="president", as_of=DAY)


def test_the_chances_match_brute_force_on_a_small_map():
    """Five states of 20 votes, and three Senate seats of which one is a tie."""
    votes, mean = (
        np.array([7, 5, 3, 3, 2]),
        np.array([0.51, 0.48, 0.5, 0.55, 0.46, 0.5, 0.47, 0.49]),
    )
    expected = {}
    swings, weights = np.polynomial.hermite_e.hermegauss(60)
    win = norm.cdf((mean + 0.025 * swings[:, None] - 0.5) / 0.03)
    for won in itertools.product([True, False], repeat=len(mean)):
        chance = weights @ np.where(won, win, 1 - win).prod(axis=1) / weights.sum()
        top = {1: "D", 0: "tie", -1: "R"}[np.sign(votes @ won[:5] - 10)]
        senate = {0: "R", 1: top}.get(sum(won[5:]), "D")
        for party in "DR" if senate == "tie" else senate:
            part = chance / 2 if senate == "tie" else chance
            expected[top, party] = expected.get((top, party), 0) + part

    outcomes = Outcomes.with_national_swing(mean, np.full(len(mean), 0.03), 0.025)
    chambers = (
        Chamber(office="top", races=5, weights=tuple(votes), needed=11, can_tie=True),
        Chamber(office="senate", first=5, races=3, needed=2, can_tie=True, tie_follows="top"),
    )
    races = pl.DataFrame({"district": list("ABCDEFGH")})
    small = Forecast.of(
        races, outcomes, chambers=with_tie_breaks(outcomes, chambers), title="", model=""
    )
    assert {row[:2]: row[2] for row in small.control.rows()} == pytest.approx(expected, abs=1e-4)
    senate = sum(chance for (_, party), chance in expected.items() if party == "D")
    assert small.office("senate").majority_probability == pytest.approx(senate, abs=1e-4)


def test_coattails_tie_races_together_and_leave_each_offices_own_errors():
    top = pl.DataFrame({"seat": ["A", "B", "C"], "voters": 1}).with_columns(state="seat")
    senate = pl.DataFrame({"state": ["A", "B"]})
    apart = Belief(np.full(5, 0.5), np.diag([1, 1, 2, 2, 2]) * 1e-2, np.repeat([16e-4, 0], [2, 3]))
    tied = covariance(with_coattails(apart, [senate, top], [0.6, 0.0], top=1))
    assert tied[0, 2:] == pytest.approx(0.6 * 4e-4 * np.array([2, -1, -1]) / 3)
    for coattail in (0.6, 50.0):
        tied = with_coattails(apart, [senate, top], [coattail, 0.0], top=1)
        for side in (slice(0, 2), slice(2, 5)):
            assert covariance(tied)[side, side] == pytest.approx(covariance(apart)[side, side])


def test_each_election_has_its_own_538_votes(data):
    history = hustings.races(2028, office="president").details["history"]
    assert set(history.group_by("year").agg(pl.sum("weight"))["weight"]) == {538}
    votes = {(year, name): n for year, name, n in history["year", "district", "weight"].rows()}
    assert [votes[year, "TX"] for year in (2000, 2004, 2012, 2024, 2028)] == [32, 34, 38, 40, 40]
    assert (votes[1988, "NE"], votes[1992, "NE"], votes[1992, "NE-02"]) == (5, 2, 1)
    assert history.filter(year=2028)["incumbent"].unique().to_list() == [0]


def test_a_users_later_poll_changes_nothing(president):
    later = poll("PA", 20, 70, DAY + dt.timedelta(days=1))
    polled = hustings.forecast(2012, office="president", as_of=DAY, add_polls=later)
    assert polled.table.equals(president.table)


def test_mirroring_the_parties_mirrors_the_answer(president):
    def mirrored(table):
        pairs = [("dem", "rep"), ("dem_name", "rep_name"), ("dem_votes", "rep_votes")]
        swapped = {a: b for pair in pairs for a, b in (pair, pair[::-1]) if a in table.columns}
        return table.with_columns(
            -pl.col("^(lean|lean_after|incumbent)$"),
            -pl.col("^dem_share$") + 1,
            pl.col("^(winner|certain|president|sponsor)$").replace({"D": "R", "R": "D"}),
            **swapped,
        )

    def other_way(races):
        return replace(races, table=mirrored(races.table))

    store = Store()
    races = other_way(race_table(store, 2012, office=PRESIDENT, as_of=DAY))
    polls = mirrored(poll_rows(store, 2012, offices=[PRESIDENT]))
    election = load_election(store, 2012, [races], polls, DAY)
    mirror = FullModel(replace(election, nation=other_way(election.nation)))(DAY)
    for column in ("dem_share", "dem_win_prob"):
        assert 1 - mirror.table[column].to_numpy() == pytest.approx(
            president.table[column], abs=1e-6
        )
    chances = dict(president.control.rows())
    assert dict(mirror.control.rows()) == pytest.approx(
        {"D": chances["R"], "R": chances["D"], "tie": chances["tie"]}, abs=1e-6
    )


def poll(state, dem, rep, day):
    row = {"state": state, "pollster": "Acme", "end_date": day, "sample_size": 1000}
    return pl.DataFrame([row | {"dem": dem, "rep": rep}])


def test_a_national_poll_moves_every_state_and_a_districts_mostly_its_own(data):
    day = dt.date(2028, 10, 1)
    plain, national, district = (
        hustings.forecast(office="president", as_of=day, add_polls=added).table
        for added in (None, poll("National", 45, 50, day), poll("Maine CD-2", 40, 54, day))
    )
    assert (national["dem_share"] < plain["dem_share"] - 0.002).all()
    moves = district["dem_share"] - plain["dem_share"]
    assert plain["district"][moves.arg_min()] == "ME-02"


def test_the_count_and_the_popular_vote_match_simulated_elections(federal):
    top = federal.office("president")
    shares = top.outcomes.sample(40_000, seed=1)
    votes = (shares > 0.5) @ top.chamber.worth
    assert top.majority_probability == pytest.approx((votes >= 270).mean(), abs=0.008)
    turnout = np.where(top.table["district"].str.contains(r"\d"), 0, top.table["voters"])
    popular = shares @ turnout / turnout.sum()
    vote = top.chamber.popular_vote.as_race(top.outcomes)
    assert (vote.expected[0], vote.total_sd[0]) == pytest.approx(
        (popular.mean(), popular.std()), abs=0.001
    )
    assert top.given(national_vote=0.45).majority_probability < 0.02


def test_congress_and_the_presidency_alone_agree_with_the_federal_forecast(federal):
    congress = hustings.forecast(office="congress")
    own = federal.table.filter(pl.col("office") != "president")
    assert congress.table["dem_win_prob"].to_numpy() == pytest.approx(own["dem_win_prob"])
    splits = federal.control.group_by("house", "senate").agg(pl.sum("probability"))
    assert congress.control["probability"].to_numpy() == pytest.approx(
        splits.sort("house", "senate")["probability"], abs=0.001
    )
    alone = hustings.forecast(office="president").majority_probability
    assert alone == pytest.approx(federal.office("president").majority_probability, abs=0.01)
    assert "Chance of a trifecta" in federal.headline()[1]


def test_a_called_state_moves_its_other_races_most(federal):
    called = federal.given(called={"Pennsylvania president": "R"})
    moves = federal.table.with_columns(move=called.table["dem_share"] - pl.col("dem_share"))
    for office in ("house", "senate"):
        close = moves.filter(pl.col("dem_share").is_between(0.4, 0.65), office=office)
        there, elsewhere = (
            part(state="PA")["move"].mean() for part in (close.filter, close.remove)
        )
        assert there < elsewhere - 0.001 < -0.005


def test_once_the_presidency_is_called_it_breaks_a_tied_senate(federal):
    top = federal.office("president").table.sort("dem_share")
    lost = top.filter(pl.col("weight").cum_sum() - pl.col("weight") < 270)["district"]
    senate = federal.given(called=dict.fromkeys(lost, "R")).office("senate")
    outright = senate.seats.filter(pl.col("dem_seats") > 50)["probability"].sum()
    assert senate.majority_probability == pytest.approx(outright, abs=1e-9)


def test_a_federal_forecast_is_saved_whole_and_has_its_charts(federal, tmp_path):
    federal.save(tmp_path / "federal.forecast")
    saved = hustings.load_forecast(tmp_path / "federal.forecast")
    assert saved.headline() == federal.headline()
    assert saved.race("Nebraska's 2nd") == "NE-02"
    assert saved.race("NE-2 president") == "NE-02-president"

    tiles = electoral_map(saved.office("president").table, "").layer[0].data["values"]
    assert len({(tile["column"], tile["row"]) for tile in tiles}) == 538
    rows = max(saved.plot("margins").to_dict()["datasets"].values(), key=len)
    [deciding] = (row for row in rows if row["decides"])
    assert all(int(total) >= 270 for total in deciding["total"].split()[1::3])
