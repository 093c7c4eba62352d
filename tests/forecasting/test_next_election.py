"""The election that is running now: its record, its roster, and its files that do not yet exist."""

import datetime as dt
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.core.offices import HOUSE
from hustings.data.cache import store
from hustings.data.cache.store import Store
from hustings.data.publishers import downballot, legislators, medsl, nyt, returns, scorvec
from hustings.data.record.ballots import ballots
from hustings.data.record.polls import approval_rows, poll_rows
from hustings.forecasting.full import districts
from hustings.forecasting.full.records import carried_variance

CASES = Path(__file__).parents[1] / "cases"


def race(table, district):
    return table.filter(district=district).row(0, named=True)


def mentions(result, words):
    return any(words in note for note in result.notes)


@pytest.fixture
def folder(data, tmp_path, monkeypatch):
    """A data folder of links to the real files, which a test may add to or take from."""
    for path in data.rglob("*"):
        if path.is_file() and path.parts[len(data.parts)] != "reference":
            link = tmp_path / "data" / path.relative_to(data)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path)
    monkeypatch.setenv("HUSTINGS_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.mark.parametrize(
    ("day", "year"),
    [("2026-11-03", 2026), ("2026-11-04", 2028), ("2027-06-01", 2028), ("2028-11-08", 2030)],
)
def test_the_next_election(day, year):
    assert HOUSE.next_election(dt.date.fromisoformat(day)) == year


def test_the_record_of_2026_agrees_with_the_list_of_new_members(data):
    listed = pl.read_csv(data / "elections/results-2026/roster-120/new_members_2026-11-23.csv")
    listed = listed.filter(status="new").with_columns(
        district=pl.col("seat").str.replace("-AL", "-01")
    )
    winners = ballots(Store(), 2026).filter("won", year=2026)
    both = winners.join(listed, on="district")
    assert both.height > 100
    assert (both["party"] == both["party_right"]).all()
    assert not both["incumbent"].any()
    # The list leaves out former members who came back, and seats that were still pending.
    others = winners.filter(~pl.col("incumbent")).join(listed, on="district", how="anti")
    assert set(others["district"]) == {
        *("AL-01", "CA-38", "IL-08", "TX-33", "UT-01", "VA-02"),
        *("CA-14", "CA-40", "LA-05", "LA-06", "MN-01"),
    }


def test_2028_is_on_the_final_map_with_the_winners_of_2026(data):
    races = hustings.races()
    assert races.settings["year"] == 2028
    assert races.table["incumbent"].value_counts().sort("incumbent")["count"].to_list() == [
        175,
        260,
    ]
    assert race(races.table, "LA-06")["lean"] == pytest.approx(-0.15, abs=0.02)
    assert race(races.table, "PA-07")["dem_name"] == "Bob Brooks"
    assert [race(races.table, seat)["freshman"] for seat in ("CA-04", "CA-41")] == [True, False]
    redrawn = races.details["history"].filter("redrawn", year=2026)["district"].str.head(2)
    assert set(redrawn) == {"AL", "CA", "FL", "LA", "NC", "OH", "TN", "TX", "UT"}
    assert race(hustings.forecast().table, "LA-06")["dem_win_prob"] < 0.05


def test_the_unofficial_count_is_labelled_wherever_it_is_used(data):
    jobs = (hustings.races, hustings.forecast, hustings.predict, hustings.data_status)
    for result in (*(job() for job in jobs), hustings.races(2026), hustings.backtest(2026)):
        assert mentions(result, "The results of 2026 are unofficial"), result.title
    assert hustings.races(2026).table["unofficial"].all()
    assert not mentions(hustings.forecast(2026), "unofficial")


def test_certified_returns_replace_the_count_through_the_catalogue(folder, monkeypatch):
    count = (
        Store()
        .load(scorvec.HOUSE)
        .filter(pl.col("name").is_not_null() | (pl.col("winner") == pl.col("party")))
    )
    recounted = pl.when(district="PA-07", party="R").then(10**6).otherwise(pl.col("votes"))
    count.select(
        "year",
        "party",
        state_po=pl.col("district").str.head(2),
        district=pl.col("district").str.tail(2),
        candidate=pl.col("name").fill_null("Pat Doe"),
        candidatevotes=recounted.fill_null(100 + (pl.col("winner") == pl.col("party"))),
        **dict.fromkeys(("runoff", "special", "writein"), False),
    ).write_csv(folder / "certified.csv")
    certified = returns.Returns(
        replace(medsl.HOUSE, name="certified", path="certified.csv"), range(2026, 2027)
    )
    monkeypatch.setattr(returns, "RETURNS", [certified, *returns.RETURNS])
    races = hustings.races()
    assert race(races.table, "PA-07")["rep_name"] == "Ryan Mackenzie"
    assert not races.details["history"]["unofficial"].any()
    assert not mentions(hustings.forecast(), "unofficial")


def write_roster(folder, members):
    members.select(
        type=pl.lit("rep"),
        state=pl.col("district").str.head(2),
        district=pl.col("district").str.tail(2),
        senate_class=None,
        full_name="name",
        first_name=None,
        last_name=None,
        party="party",
        bioguide_id=pl.coalesce("bioguide", "district"),
    ).write_csv(folder / legislators.ROSTER.path)


def test_the_roster_shows_who_has_left_and_who_has_come(folder, monkeypatch):
    monkeypatch.setenv("HUSTINGS_TODAY", "2027-06-01")
    monkeypatch.setattr(store, "day_of", lambda path: dt.date(2027, 5, 1))
    before = hustings.races().table  # the saved roster is of the last House, whatever its date
    assert (before["incumbent"] == 1).sum() == 260

    members = (
        ballots(Store(), 2026)
        .filter("won", year=2026)
        .select("district", "name", "party", "bioguide")
    )
    changes = pl.DataFrame(
        {"district": ["PA-07", "LA-05"], "name": ["Ann Newton", "Bo Ray"], "party": ["R", "R"]}
    )
    write_roster(folder, members.update(changes, on="district").remove(district="TX-28"))
    after = hustings.races().table
    special, vacant, named = (race(after, seat) for seat in ("PA-07", "TX-28", "LA-05"))
    assert (special["incumbent"], special["rep_name"], special["dem_name"]) == (
        -1,
        "Ann Newton",
        None,
    )
    assert (special["freshman"], special["last_district"]) == (True, None)
    assert (vacant["incumbent"], vacant["dem_name"], vacant["holder_unknown"]) == (0, None, False)
    assert (named["rep_name"], named["last_district"]) == ("Bo Ray", "LA-05")
    assert (before["incumbent"] != after["incumbent"]).sum() == 2

    # A roster that was copied after the as-of day does not reach back.
    assert hustings.races(as_of="2027-04-30").table.equals(before)
    days = hustings.forecast_series(None, "2027-04-02", every=60).details["districts"]
    moves = days.sort("date").group_by("district").agg(move=pl.col("dem_share").diff().last())
    assert abs(race(moves, "TX-28")["move"]) > 0.005 > 0.002 > moves["move"].abs().median()


def test_a_member_with_no_id_yet_is_seated(folder, monkeypatch):
    monkeypatch.setenv("HUSTINGS_TODAY", "2027-06-01")
    monkeypatch.setattr(store, "day_of", lambda path: dt.date(2027, 5, 1))
    members = (
        ballots(Store(), 2026)
        .filter("won", year=2026)
        .select("district", "name", "party", "bioguide")
    )
    new = pl.DataFrame({"district": "PA-07", "name": "Ann Newton", "party": "R", "bioguide": ""})
    write_roster(folder, members.update(new, on="district"))
    seated = race(hustings.races().table, "PA-07")
    assert (seated["rep_name"], seated["freshman"]) == ("Ann Newton", True)


@pytest.mark.parametrize(
    "lost", [scorvec.HOUSE.path, downballot.MAPS[2026].path, "money/fec-master/cn26.txt.gz"]
)
def test_offline_a_file_of_the_record_is_not_done_without(folder, lost):
    (folder / lost).unlink()
    with pytest.raises(hustings.MissingDataError, match=Path(lost).name.partition(".")[0]):
        hustings.forecast(2026)


def test_an_unknown_result_is_carried_forward_as_doubt(data, monkeypatch):
    certified = [source for source in returns.RETURNS if not source.unofficial]
    monkeypatch.setattr(returns, "RETURNS", certified)
    races = hustings.races().table
    assert races["holder_unknown"].all()
    assert (races["incumbent"] == 0).all()
    assert race(races, "LA-06")["lean"] < -0.1
    unknown = hustings.forecast()
    assert mentions(unknown, "The 2026 winner of 435 seats is not known")
    held = unknown.details["causes"].filter(cause="incumbency")
    held = held.join(hustings.forecast(2026).table, on="district")
    assert held.height == 435
    assert (held["effect"].sign() == (held["dem_win_prob"] - 0.5).sign()).all()
    monkeypatch.setattr(districts, "carried_variance", lambda *_: 0.0)
    assert (unknown.table["sd"] > hustings.forecast().table["sd"]).all()


def test_the_carried_variance_matches_simulation():
    shares = np.random.default_rng(0).normal(0.52, 0.04, 400_000)
    races = pl.DataFrame(
        {"holder_prob": [np.mean(shares > 0.5), 0.0], "last_share_sd": [0.04, 0.0]}
    )
    simulated = np.var(0.02 * np.sign(shares - 0.5) + 0.4 * shares)
    assert carried_variance(races, 0.02, 0.4) == pytest.approx([simulated, 0], rel=0.01)


def test_after_the_next_election_the_one_after_it_runs_with_no_new_files(data, monkeypatch):
    monkeypatch.setenv("HUSTINGS_TODAY", "2028-12-01")
    forecast = hustings.forecast()
    assert (forecast.year, forecast.as_of) == (2030, dt.date(2028, 12, 1))
    assert mentions(forecast, "The 2028 winner of 435 seats is not known")


@pytest.mark.parametrize(("feed", "added"), [("feed-with-leftover.csv", 1), ("feed-empty.csv", 0)])
def test_a_thin_feed_displaces_no_pinned_poll(folder, feed, added):
    def usable(year):
        return poll_rows(Store(), 2028).filter(pl.col("unusable").is_null(), year=year).height

    pinned = usable(2026)
    (folder / nyt.CURRENT.path).write_bytes((CASES / "polls" / feed).read_bytes())
    assert (usable(2026), usable(2028)) == (pinned, added)
    assert pinned > 500


def test_the_real_approval_feed_agrees_with_votehub(data):
    feed = nyt.APPROVAL.read(store.find(nyt.APPROVAL_2026))
    other = pl.read_csv(data / "elections/votehub/approval_polls.csv", try_parse_dates=True)
    other = other.filter(pl.col("date_end").dt.year() == 2025)
    ours = feed.filter(pl.col("end").dt.year() == 2025)
    assert feed.height > 1100
    for answer in ("approve", "disapprove"):
        assert 100 * ours[answer].mean() == pytest.approx(other[answer].mean(), abs=1)


def test_approval_comes_from_the_feed_with_the_pinned_copy_behind_it(folder):
    pinned = approval_rows(Store(), 2028)
    repeat = pinned.row(-1, named=True)
    (folder / nyt.APPROVAL.path).write_text(
        "pollster,end_date,question_id,yes,no\n"
        f"Other,{repeat['end']},1,{100 * repeat['approve']},{100 * repeat['disapprove']}\n"
        "Acme,12/30/26,2,38,58\n"
        "Acme,soon,3,38,58\n"
        "Acme,12/29/26,4,,58\n"
    )
    job = Store()
    assert approval_rows(job, 2028).height == pinned.height + 1
    listed = job.credited(hustings.Result(title="", table=pl.DataFrame())).dropped
    assert sorted(listed["id"]) == ["approval-current ending 2026-12-29", "approval-current row 4"]
    status = race(hustings.data_status().table.rename({"input": "district"}), "approval polls")
    assert (status["newest"], status["reaches"].month) == (dt.date(2026, 12, 30), 8)
