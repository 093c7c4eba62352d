from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hustings.core.districts import parse_chamber
from hustings.core.seats import parse_seat
from hustings.core.spelling import named_as, one_seat_spelling, rows_of
from hustings.errors import InputError
from hustings.files.elections.forecast_files import read_shares
from hustings.files.elections.race_files import read_races
from hustings.files.plans.spent import read_spent

CASES = Path(__file__).parents[1] / "cases"


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("8", ["008", "8.0", "District 8", "8th District", "HD-08", "OH-08", "Eighth", "No. 8"]),
        ("4A", ["04A", "4a", "HD 4-A", "4, Seat A", "District 4 Position 1", "4 pos. no. 1"]),
        ("Middlesex 23", ["MIDDLESEX23.", "Twenty-third Middlesex District", "23rd Middlesex"]),
        ("Washington 1", ["Washington-1"]),
        ("Chittenden 6-1", ["Chittenden-6-1", "CHITTENDEN 06 01"]),
    ],
)
def test_a_seat_has_one_name(name, spellings):
    assert {parse_seat(typed).name for typed in [name, *spellings]} == {name}


@pytest.mark.parametrize(
    "names",
    [
        ["4", "4A", "4B", "41", "4-1"],
        ["HD 1", "SD 1", "SD 2"],
        ["SD 1", "SD 2", "SD 3"],
        ["PA-01", "OH-01", "SD-01", "1"],
        ["Belknap 5", "Grafton 5", "Ward 5"],
    ],
)
def test_different_seats_stay_apart_and_as_typed(names):
    assert one_seat_spelling(pl.Series(names)).to_list() == names


def test_south_dakota_is_still_a_state():
    assert one_seat_spelling(pl.Series(["SD 1", "pa 7"])).to_list() == ["SD-01", "PA-07"]


def test_a_name_finds_its_seat_and_no_other():
    def found(names, districts):
        return rows_of(pl.Series(names), pl.Series(districts)).to_list()

    assert found(["8", "SD-02", "9"], ["SD 2", "SD 8", "SD 3"]) == [1, 0, None]
    assert found(["HD 2", "2"], ["SD 2", "SD 3"]) == [None, None]
    assert found(["1", "OH-02"], ["SD-01", "PA-02"]) == [None, None]
    assert found(["OH-02"], ["PA-01", "PA-02"]) == [None]


def test_a_state_stands_for_its_special_only_if_that_is_its_one_race():
    races = pl.Series(["GA", "GA-special", "OH-special"])
    assert named_as(pl.Series(["Georgia", "Ohio"]), races).to_list() == ["GA", "OH-special"]
    assert named_as(pl.Series(["OH", "OH-special"]), races).to_list() == ["OH", "OH-special"]


@pytest.mark.parametrize(
    ("text", "chamber"),
    [
        ("Ohio House", ("OH", False)),
        ("OH State Senate", ("OH", True)),
        ("West Virginia House of Delegates", ("WV", False)),
        ("New York State Assembly", ("NY", False)),
        ("Senate of Virginia", ("VA", True)),
        ("IN House", ("IN", False)),
        ("Nebraska Legislature", ("NE", True)),
        ("Representative in General Court", (None, False)),
        ("State Representative Pos. 2", (None, False)),
        ("US House", None),
        ("U.S. Senate", None),
        ("Representative in Congress", None),
        ("County Legislature", None),
        ("Delegate to National Convention", None),
    ],
)
def test_a_chamber_is_known_by_its_name(text, chamber):
    found = parse_chamber(text)
    assert (found and found[:2]) == chamber


def test_a_history_that_respells_its_seats_has_each_once():
    races = read_races(CASES / "chambers/seat-labels.csv", 2026)
    assert races["district"].n_unique() == 14
    assert set(races.filter(year=2026)["district"]) == set(races.filter(year=2024)["district"])


def test_senate_districts_are_not_south_dakotas():
    names = read_races(CASES / "chambers/history-staggered.csv", None)["district"]
    assert "SD 2" in names
    assert names.str.starts_with("SD ").all()


def test_an_incumbent_flag_is_not_a_democrat_in_every_seat():
    with pytest.raises(InputError, match=r"column 'incumbent'.*Write D or R"):
        read_races(CASES / "chambers/history-incumbent-flag.csv", None)


def test_a_lean_may_be_written_as_cooks_index():
    clean, typed = (
        read_races(CASES / f"chambers/{name}.csv", None) for name in ("history", "history-pvi")
    )
    assert_frame_equal(typed, clean)


def test_spending_finds_its_seats_however_they_are_typed():
    seats = read_shares(CASES / "plans/shares-hd.csv")["district"]
    spent = read_spent(CASES / "plans/spent-hd.csv")
    by_seat = dict(zip(named_as(spent["district"], seats), spent["dem_spent"], strict=True))
    assert [by_seat[seat] / 1000 for seat in seats] == [100, 90, 200, 50, 70]
