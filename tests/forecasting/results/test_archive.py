"""Each ``format-N.forecast`` was saved from simulated data. Keep them: users hold such files."""

import datetime as dt
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import hustings

FORMAT_1 = Path(__file__).with_name("format-1.forecast")
FORMAT_2 = Path(__file__).with_name("format-2.forecast")


def test_a_file_of_format_1_opens_whole():
    saved = hustings.load_forecast(FORMAT_1)
    assert (saved.model, saved.year, saved.as_of) == ("full", 2026, dt.date(2026, 10, 1))
    assert (saved.seats_needed, saved.settings["seed"]) == (7, 0)
    assert (set(saved.inputs), set(saved.details)) == (
        {"races", "polls"},
        {"causes", "seats", "control"},
    )
    assert saved.expected_seats == pytest.approx(6.8345394)
    assert saved.majority_probability == pytest.approx(0.6789753)
    assert "simulated" in repr(saved)


def test_a_file_of_format_2_opens_whole_and_answers_as_it_did():
    saved = hustings.load_forecast(FORMAT_2)
    assert (saved.chamber.name, saved.year, saved.seats_needed) == ("Simulated council", 2026, 5)
    assert {"money", "polls", "causes", "parameters", "seats", "control"} <= set(saved.details)
    assert saved.majority_probability == pytest.approx(0.6448851)
    assert saved.given(national_vote=0.53).expected_seats == pytest.approx(6.1599229)
    # A call is now fitted by expectation propagation. The figure is from reweighting the nodes.
    called = saved.given(called={"Simulated 4": "D"})
    assert called.expected_seats == pytest.approx(5.9596284, abs=0.03)
    assert "Note: The races file holds earlier results" in repr(saved)


@pytest.mark.parametrize("path", [FORMAT_1, FORMAT_2], ids=lambda path: path.stem)
def test_its_arrays_still_mean_what_its_tables_say(path):
    saved = hustings.load_forecast(path)
    outcomes = saved.outcomes
    np.testing.assert_allclose(outcomes.win_probability(), saved.table["dem_win_prob"], atol=1e-9)
    np.testing.assert_allclose(outcomes.seat_probability(), saved.seats["probability"], atol=1e-9)
    plan = hustings.allocate(path, party="R", budget=1e6, goal="majority")
    assert plan.table["amount"].sum() == pytest.approx(1e6)


def test_a_newer_format_and_a_cut_file_are_refused(tmp_path):
    with zipfile.ZipFile(newer := tmp_path / "newer.forecast", "w") as archive:
        archive.writestr("forecast.json", json.dumps({"format": 99, "version": "9.0"}))
    with pytest.raises(hustings.InputError, match="upgrade"):
        hustings.load_forecast(newer)
    (cut := tmp_path / "cut.forecast").write_bytes(FORMAT_1.read_bytes()[:-500])
    with pytest.raises(hustings.InputError, match="not a whole saved forecast"):
        hustings.load_forecast(cut)
