"""A folder of daily forecasts, and the site that is written from it."""

import errno
import json
import shutil
import xml.etree.ElementTree as ET
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect

import hustings
from hustings.reporting.publishing import folder as folders
from hustings.simulate.elections import simulate_elections

WORLD = simulate_elections(year=2026, earlier=4)
OWN = {"year": 2026, "races": WORLD.races, "polls": WORLD.polls}
DAYS = ["2026-09-01", "2026-10-01", "2026-11-02"]


@pytest.fixture(scope="module")
def days():
    return [hustings.forecast(as_of=day, **OWN) for day in DAYS]


@pytest.fixture(scope="module")
def published(days, tmp_path_factory):
    hustings.publish(place := tmp_path_factory.mktemp("published"), forecast=days[1:], plans=False)
    return place


@pytest.fixture
def folder(published, tmp_path):
    return shutil.copytree(published, tmp_path / "folder")


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def toplines(folder):
    return json.loads((folder / "site/toplines.json").read_text("utf-8"))


def test_the_data_files_are_the_forecasts_own(published, days):
    found, (_, before, latest) = toplines(published), days
    assert (found["date"], found["previous_date"]) == (DAYS[2], DAYS[1])
    [house] = found["chambers"]
    assert house["dem_majority_prob"] == round(latest.majority_probability, 4)
    assert house["dem_seats_before"] == round(before.expected_seats, 4)
    assert (house["lower80"], house["upper80"]) == latest.seat_interval()
    series = pl.read_csv(published / "site/series.csv")
    assert series["dem_seats"].to_list() == [round(x.expected_seats, 4) for x in days[1:]]
    races = pl.read_json(published / "site/races.json")
    assert races["dem_win_prob"].to_numpy() == pytest.approx(latest.table["dem_win_prob"], abs=1e-4)
    assert pl.read_csv(published / "site/series-by-race.csv").height == 2 * races.height
    words = " ".join(ET.parse(published / "site" / found["embeds"][0]).getroot().itertext())
    assert f"{latest.majority_probability:.0%}" in words and "2 November 2026" in words


def test_the_page_says_what_changed_and_gives_no_advice(published, days, visit):
    page = visit(published / "site/index.html", 390)
    expect(page.locator("header")).to_contain_text("Since 1 October 2026, the Democrats' chance")
    changes = days[2].changes_since(days[1])
    expect(page.locator("#changes")).to_contain_text("The main cause")
    expect(page.locator("#changes tbody tr").first).to_contain_text(changes.table["district"][0])
    assert page.locator("#money, [data-file=plans]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_daily_run_adds_today_and_a_second_changes_nothing(days, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HUSTINGS_TODAY", DAYS[1])
    monkeypatch.chdir(tmp_path)
    WORLD.races.write_csv("races.csv")
    WORLD.polls.write_csv("polls.csv")
    typed = ("publish", "out", "--races", "races.csv", "--polls", "polls.csv", "--no-plans")
    code, printed, _ = cli(*typed)
    assert code == 0 and days[1].headline()[0] in printed
    assert toplines(Path("out"))["date"] == DAYS[1] and not toplines(Path("out"))["changes"]
    first = files(tmp_path)
    assert cli(*typed)[0] == 0 and files(tmp_path) == first


def test_an_earlier_day_joins_the_series_and_only_new_files_are_opened(folder, days, monkeypatch):
    days[0].save(folder / f"forecasts/{DAYS[0]}.forecast")
    report = hustings.publish(folder, forecast=days[2], budgets=["1m"])
    assert pl.read_csv(folder / "site/series.csv")["date"].to_list() == DAYS
    assert toplines(folder)["date"] == DAYS[2] and report.contents.plans
    opened = []
    load = folders.load_forecast
    monkeypatch.setattr(folders, "load_forecast", lambda x: opened.append(x.stem) or load(x))
    assert folders.Folder(folder).history().chambers.height == 3 and opened == DAYS[2:]
    (folder / f"forecasts/{DAYS[1]}.forecast").unlink()
    assert folders.Folder(folder).history().chambers.height == 2
    (folder / "index/races.parquet").write_text("damaged")
    assert folders.Folder(folder).history().races.height == 2 * days[0].table.height


def test_a_full_disk_leaves_yesterdays_site_whole(folder, days, monkeypatch):
    before, write = files(folder), Path.write_bytes

    def filling(path, content):
        if path.suffix == ".html":
            write(path, content[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", filling)
    with pytest.raises(hustings.HustingsError, match=r"index\.html: the disk is full"):
        hustings.publish(folder, forecast=days[0], plans=False)
    assert files(folder) == before


def test_a_run_that_is_refused_changes_nothing(folder, days, monkeypatch):
    before, calls = files(folder), pl.DataFrame({"district": ["PA-07"], "winner": "D"})
    refused = {
        "folder of its own": {"forecast": replace(days[0], year=2028)},
        "not a table or a scenario": {"forecast": days[2].given(national_vote=0.5)},
        "The campaign is over": OWN,
        "no new forecast is made": {"calls": calls, "as_of": DAYS[0]},
        "newest forecast is": {"calls": calls, "year": 2024},
        "no race": {"calls": calls.with_columns(district=pl.lit("PA-77"))},
        "has a column 'Seat'": {"calls": hustings.columns(calls, ignore="Seat")},
    }
    for message, options in refused.items():
        with pytest.raises(hustings.InputError, match=message):
            hustings.publish(folder, plans=False, **options)
    monkeypatch.setenv("HUSTINGS_TODAY", "2026-08-01")
    with pytest.raises(hustings.InputError, match="before that day"):
        hustings.publish(folder, forecast=days[0])
    assert files(folder) == before
    (folder / "site/toplines.json").unlink()
    with pytest.raises(hustings.InputError, match="a site of its own"):
        hustings.publish(folder, forecast=days[0])


def test_election_night_updates_the_site_and_not_the_forecasts(folder, days, visit):
    eve, kept = days[2], files(folder / "forecasts")
    done, partly, called = eve.closest()["district"][:3]
    count = {"dem_votes": [530, 10, 40], "rep_votes": [470, 90, 60], "reporting": [100, 20, 70]}
    votes = pl.DataFrame({"district": [done, partly, called], **count, "winner": [None, None, "R"]})
    hustings.publish(folder, calls=votes)
    found, given = toplines(folder), eve.given(called={done: 0.53, called: "R"})
    assert found["chambers"][0]["dem_seats"] == pytest.approx(given.expected_seats, abs=1e-3)
    assert found["races_decided"] == 2 and files(folder / "forecasts") == kept
    page = visit(folder / "site/index.html", address=f"#{done}")
    expect(page.locator("dialog .lead")).to_contain_text("has won, at D +6.0.")
    expect(page.locator(".kicker")).to_contain_text("2 of 435 races decided")
    expect(page.locator("header .alerts")).to_contain_text(f"{partly} (20% counted)")
    assert page.locator("#money").count() == 0


def test_the_causes_of_a_move_in_seats(days):
    before, after = days[1:]
    parts = after.changes_since(before).seats_by_cause
    assert parts["seats_change"].sum() == pytest.approx(
        after.expected_seats - before.expected_seats, abs=1e-4
    )
    # Two points of national swing and nothing else, and then only errors that have narrowed.
    swung = before.with_outcomes(
        replace(before.outcomes, mean=before.outcomes.mean + 0.02 * (before.outcomes.sd > 0))
    )
    effect = pl.col("effect") + 0.02 * (pl.col("cause") == "nation")
    swung = replace(swung, causes=before.causes.with_columns(effect))
    surer = before.with_outcomes(replace(before.outcomes, sd=before.outcomes.sd / 2))
    for later, cause in ((swung, "nation"), (surer, "uncertainty")):
        changes = later.changes_since(before)
        whole = pytest.approx(later.expected_seats - before.expected_seats)
        assert changes.seats_by_cause["cause", "seats_change"].rows() == [(cause, whole)]
        assert changes.news == ("No poll of the vote, fundraising figure or candidate is new.",)
