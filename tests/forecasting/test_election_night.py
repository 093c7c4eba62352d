"""Files of votes as they come in. ``test_integration`` checks the arithmetic by brute force."""

import numpy as np
import polars as pl
import pytest

import hustings

HEADER = "district,dem_votes,rep_votes,reporting,winner\n"


@pytest.fixture(scope="module")
def house():
    names = ["PA-07", "PA-08", "VA-02", "GA-02", "CA-22", "CA-45"]
    return hustings.load_forecast(pl.DataFrame({"district": names, "dem_share": 0.5}))


@pytest.fixture(scope="module")
def federal(data):
    return hustings.forecast(2024, office="federal")


@pytest.fixture
def night(house, tmp_path):
    def run(text, forecast=house):
        (tmp_path / "calls.csv").write_text(text)
        return hustings.election_night(forecast, tmp_path / "calls.csv")

    return run


def same(one, other):
    return np.allclose(one.table["dem_share"], other.table["dem_share"], atol=1e-9)


def codes(forecast):
    return [note.code for note in forecast.notes]


def test_a_final_share_gives_the_conditional_normal(house, night):
    updated = night(HEADER + "PA-07,56000,44000,100,\n")
    shared = 0.02**2 / (0.02**2 + 0.03**2)
    assert updated.table["dem_share"].to_list() == pytest.approx(
        [0.56, *[0.5 + 0.06 * shared] * 5], abs=1e-5
    )
    variance = 0.02**2 * (1 - shared) + 0.03**2
    assert updated.table["sd"].to_list() == pytest.approx([0, *[variance**0.5] * 5], rel=1e-3)
    assert "with 1 of 6 races decided" in updated.title and "scenario" not in codes(updated)


def test_a_partial_count_is_held_back_and_its_call_is_not(house, night):
    rows = (
        "PA-07,560,440,100%,\nPA-08,300,700,1%,\nVA-02,400,600,>95%,D\nGA-02,9,1,,\nCA-22,0,0,0,\n"
    )
    updated = night(HEADER + rows)
    assert same(updated, house.given(called={"PA-07": 0.56, "VA-02": "D"}))
    statuses = updated.details["count"]["status"].to_list()
    assert statuses == ["finished", "held back", "called", "held back"]
    assert "3 unfinished races" in repr(updated) and "PA-08 (1% counted)" in repr(updated)


def test_a_race_that_the_last_votes_could_turn_is_not_finished(house, night):
    updated = night(HEADER + "PA-07,5020,4980,99,\nPA-08,5200,4800,99,\nVA-02,500,500,100,\n")
    assert same(updated, house.given(called={"PA-08": 0.52}))


def test_before_any_count_the_forecast_stands(house, night):
    assert same(night(HEADER + "PA-07,0,0,0,\nPA-08,,,,\n"), house)


def test_votes_with_no_percent_counted_are_never_final(house, night):
    with pytest.raises(hustings.InputError, match="does not say how much"):
        night("district,dem_votes,rep_votes,precincts_reporting\nPA-07,560,440,100\n")
    updated = night("district,dem_votes,rep_votes,winner\nPA-07,560,440,D\nPA-08,560,440,\n")
    assert same(updated, house.given(called={"PA-07": "D"})) and "held-back" in codes(updated)


def test_rows_by_candidate_and_county_are_summed_once_every_county_is_done(house, night):
    updated = night(
        "state,district,county,candidate,party,votes,% in,winner\n"
        "PA,7,Lehigh,Ann Lee,Democratic,300,100,\nPA,7,Lehigh,Bo Ray,Republican,140,100,\n"
        "PA,7,Carbon,Ann Lee,Democratic,260,100,\nPA,7,Carbon,Bo Ray,Republican,300,100,\n"
        "PA,8,Pike,Cy Fox,Democratic,10,100,\nPA,8,Pike,Di Orr,Republican,90,100,\n"
        "PA,8,Wayne,Cy Fox,Democratic,1,5,\nPA,8,Wayne,Di Orr,Republican,9,5,\n"
        "VA,2,Accomack,Ed Poe,Democratic,9,40,\nVA,2,Accomack,Flo Wu,Republican,1,40,yes\n"
    )
    assert same(updated, house.given(called={"PA-07": 0.56, "VA-02": "R"}))


def test_swapped_votes_move_no_other_race(house, night):
    updated = night(HEADER + "PA-07,200,800,100,\n")
    assert updated.table["dem_share"].to_list() == pytest.approx([0.2, *[0.5] * 5])
    assert "wild-shares" in codes(updated)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("PA-07,56,44,1,\nPA-08,56,44,0.4,\n", "row 2.*could mean 1%"),
        ("PA-07,56,44,140,\n", "row 2.*from 0 to 100"),
        ("PA-07,56,44,100,R\n", "smaller share"),
        ("PA-07,56,44,100,\nPA-07,57,44,100,\n", "there twice"),
        ("PA-07,56,44,50,D\nPA-07,57,44,60,R\n", "both parties"),
        ("TX-01,56,44,100,\n", "no such race"),
        ("PA-07,5,4,10,I\n", "an independent has won"),
    ],
)
def test_doubtful_counts_are_refused(night, rows, message):
    with pytest.raises(hustings.InputError, match=message):
        night(HEADER + rows)


def test_a_margin_moves_every_office(federal, night):
    updated = night(HEADER + "VA-07,560,440,100,\n", federal)
    moves = updated.table["dem_share"] - federal.table["dem_share"]
    by_race = dict(zip(federal.table["district"], moves, strict=True))
    assert min(by_race[name] for name in ("CA-22", "OH", "PA-president")) > 0.001
    assert by_race["VA-president"] > by_race["AZ-president"]


def test_offices_are_named_in_a_column_or_in_the_race(federal, night):
    called = {"ME-02": 0.51, "ME-02-president": 0.45, "PA": 0.499, "PA-president": 0.49, "VT": "D"}
    named = (
        "ME-02,51,49,100,\nME-02-president,45,55,100,\nPA,499,501,100,\nPA-president,49,51,100,\n"
    )
    by_office = (
        "office," + HEADER + "House,ME-2,51,49,100,\nPresident,ME-2,45,55,100,\n"
        "Senate,Pennsylvania,499,501,100,\nPresident,PA,49,51,100,\nGovernor,NC,6,4,100,\nSenate,"
    )
    for text in (HEADER + named, by_office):
        assert same(night(text + "VT,0,0,0,I\n", federal), federal.given(called=called))
    with pytest.raises(hustings.InputError, match="not the forecast's year"):
        night("year," + HEADER + "2022,PA-07,51,49,100,\n", federal)


def test_the_command_joins_a_file_to_typed_calls_and_saves_them(house, cli, tmp_path):
    saved, calls, out = (tmp_path / name for name in ("a.forecast", "calls.csv", "b.forecast"))
    house.save(saved)
    calls.write_text(HEADER + "PA-07,560,440,100,\n")
    typed = ("--call", "PA-7=D", "--call", "VA-02=48%")
    assert cli("forecast", "--saved", saved, "--calls", calls, *typed, "--out", out)[0] == 0
    opened = hustings.load_forecast(out)
    assert same(opened, house.given(called={"PA-07": 0.56, "VA-02": 0.48}))
    assert opened.called == "PA-07=0.56,VA-02=0.48" and "scenario" in codes(opened)
