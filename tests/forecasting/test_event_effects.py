"""What a forecast says of each event agrees with separate forecasts without and with it."""

import polars as pl
import pytest

import hustings
from hustings.errors import InputError
from hustings.simulate.elections import simulate_districts, simulate_elections

RACES = simulate_elections(simulate_districts(40), earlier=4).races
HELD = RACES.filter(year=2026, incumbent=1).sort(pl.col("lean").abs())["district"]
EVENTS = pl.DataFrame(
    {
        "district": [HELD[0], HELD[0], HELD[1], HELD[2]],
        "event": ["retires", "adjustment", "lean", "retires"],
        "value": [None, "D+2", "R+10", None],
        "date": ["2026-01-05", "2026-02-01", "2026-02-01", "2026-08-01"],
    }
)


def forecast(events):
    return hustings.forecast(2026, races=RACES, events=events, as_of="2026-06-01")


@pytest.fixture(scope="module")
def result():
    return forecast(EVENTS)


def test_each_event_starts_where_the_last_in_its_race_ended(result):
    effects = result.details["events"]
    retires, adjustment = effects.filter(district=HELD[0]).iter_rows(named=True)
    plain, final = (x.table.filter(district=HELD[0]) for x in (forecast(None), result))
    assert retires["win_prob_without"] == plain["dem_win_prob"].item()
    assert retires["win_prob_with"] == adjustment["win_prob_without"]
    assert adjustment["win_prob_with"] == final["dem_win_prob"].item()
    assert retires["share_with"] < retires["share_without"]
    assert adjustment["share_with"] - adjustment["share_without"] == pytest.approx(0.02, abs=0.002)
    lean = effects.filter(event="lean").row(0, named=True)
    assert lean["share_with"] < lean["share_without"] - 0.03


def test_the_notes_tell_of_them_and_a_later_event_is_listed(result):
    codes = [note.code for note in result.notes]
    assert (codes.count("events"), codes.count("event")) == (1, 3)
    assert "it is dated after 2026-06-01" in result.dropped["reason"]


def test_a_saved_forecast_keeps_them(result, tmp_path):
    result.save(tmp_path / "mine.forecast")
    again = hustings.load_forecast(tmp_path / "mine.forecast")
    assert again.details["events"].equals(result.details["events"])
    assert again.notes == result.notes


def test_a_model_that_cannot_use_them_refuses():
    with pytest.raises(InputError, match="Only the full model"):
        hustings.forecast(2026, races=RACES, events=EVENTS, model="incerti")
