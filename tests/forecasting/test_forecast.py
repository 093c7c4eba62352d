import datetime as dt
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.core import clock
from hustings.core.tables.fundamentals import PREDICTORS
from hustings.data.cache import store
from hustings.data.cache.entry import FOREVER, Entry
from hustings.data.cache.store import Store
from hustings.files.reading.unpack import sha256
from hustings.simulate.elections import simulate_districts, simulate_elections
from hustings.simulate.polls import simulate_polls

MODELS = ("full", "incerti", "incerti-polls")
LIVE = Entry(
    name="live",
    url="",
    path="x.csv",
    read=Path.read_text,
    credit="",
    terms="",
    updated_until=FOREVER,
)


@pytest.fixture
def country(tmp_path, monkeypatch):
    """Files of made-up fundamentals and polls, with no public data in reach."""
    monkeypatch.delenv("HUSTINGS_DATA", raising=False)
    random = np.random.default_rng(0)
    years, year = np.arange(2000, 2025, 2), np.repeat(np.arange(13), 30)
    local = {name: random.uniform(0.3, 0.7, len(year)) for name in list(PREDICTORS)[:6]}
    national = {name: random.uniform(0.4, 0.6, 13)[year] for name in list(PREDICTORS)[6:]}
    races = pl.DataFrame(local | national).with_columns(
        year=years[year],
        district=pl.Series([f"CA-{n:02d}" for n in range(1, 31)] * 13),
        dem_share=pl.col("pres_lean") + random.normal(0, 0.04, len(year)),
    )
    files = {name: tmp_path / f"{name}.csv" for name in ("races", "polls")}
    races.write_csv(files["races"])
    simulate_polls(races.filter(year=2024), 2024).polls.write_csv(files["polls"])
    return {"model": "incerti-polls", **files}


def options(country):
    return [part for name, value in country.items() for part in (f"--{name}", value)]


def test_the_same_seed_gives_the_same_bytes_and_they_load_back_whole(country, cli, tmp_path):
    paths = [tmp_path / f"{name}.forecast" for name in "ab"]
    for path in paths:
        assert cli("forecast", "--year", 2024, *options(country), "--out", path)[0] == 0
    assert paths[0].read_bytes() == paths[1].read_bytes()
    made, loaded = hustings.forecast(2024, **country), hustings.load_forecast(paths[0])
    assert loaded.inputs == {name: sha256(country[name]) for name in ("polls", "races")}
    assert (loaded.version, loaded.settings["seed"]) == (hustings.__version__, 0)
    assert repr(loaded) == repr(made)
    assert all(table.equals(made.tables()[name]) for name, table in loaded.tables().items())


def test_a_rerun_repeats_the_settings_and_insists_on_the_same_files(country):
    made = hustings.forecast(2024, **country, as_of="2024-09-15", seed=3, step_days=1)
    made = made.given(national_vote=0.52, called={"CA-01": "D"})
    files = {name: country[name] for name in ("races", "polls")}
    assert hustings.rerun_forecast(made, **files).table.equals(made.table)
    pl.read_csv(files["polls"])[1:].write_csv(files["polls"])
    with pytest.raises(hustings.InputError, match="check `polls`"):
        hustings.rerun_forecast(made, **files)


def test_pinned_hashes_find_an_earlier_dated_copy(tmp_path, monkeypatch):
    monkeypatch.setenv("HUSTINGS_CACHE", str(tmp_path))
    copies = [tmp_path / "dated" / day / "x.csv" for day in ("2026-10-01", "2026-10-02")]
    for copy in copies:
        copy.parent.mkdir(parents=True)
        copy.write_text(copy.parent.name)
    assert Store().load(LIVE) == "2026-10-02"
    assert Store({"live": sha256(copies[0])}).load(LIVE) == "2026-10-01"
    with pytest.raises(hustings.MissingDataError, match="000"):
        Store({"live": "0" * 64}).load(LIVE)


def test_polls_40_days_old_are_the_first_thing_noted(country):
    polls = pl.read_csv(country["polls"]).filter(pl.col("end_date") <= "2024-09-25")
    assert hustings.forecast(2024, **country | {"polls": polls}).notes[0].startswith("STALE")
    assert not any("STALE" in note for note in hustings.forecast(2024, **country).notes)


def test_a_series_and_what_moved_agree_with_single_forecasts(country):
    first, last = (hustings.forecast(2024, **country, as_of=f"2024-10-{d}") for d in (10, 20))
    series = hustings.forecast_series(2024, "2024-10-08", as_of="2024-10-20", every=5, **country)
    assert series.table["dem_seats"][[0, 2]].to_list() == [f.expected_seats for f in (first, last)]
    moved = last.changes_since(first)
    causes = moved.details["causes"].group_by("district").agg(pl.sum("change"))
    both = moved.table.join(causes, on="district")
    np.testing.assert_allclose(both["change"], both["share_change"], atol=1e-6)
    assert (moved.details["new_polls"]["end"] > first.as_of).all()
    assert moved.details["new_polls"].height > 0
    charts = ("seats", "races", "trend", "house_effects", "weights", "causes")
    for chart in (series.plot(), moved.plot(), *map(last.plot, charts)):
        assert "2024" in chart.to_dict()["title"]["text"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--year", 2023), "even year"),
        (("--year", 2024, "--as-of", "2022-11-01"), "builds on the election of 2022-11-08"),
        (("--year", 2024, "--as-of", "soon"), "date like"),
        (("--year", 2024, "--step-days", 3), "one of 1, 14"),
        (("--year", 2024, "--draws", 0), "from 1 to"),
        (("--year", 2024, "--call", "CA-01"), "like PA-07=D"),
        (("--year", 2024, "--saved", "a.forecast"), "one of --year"),
    ],
)
def test_bad_options_get_a_message(country, cli, arguments, message):
    code, _, printed = cli("forecast", *options(country), *arguments)
    assert code == 1
    assert message in printed


def test_later_years_say_what_stands_in(data):
    notes = " ".join(hustings.forecast(2022, model="incerti-polls").notes)
    assert "Previous office holder" in notes
    assert "redistricting" in notes
    assert "backtest" in notes


@pytest.mark.parametrize("model", MODELS)
def test_every_run_records_the_same_public_inputs(data, model):
    made = hustings.forecast(2018, model=model, as_of=dt.date(2018, 9, 1))
    again = hustings.rerun_forecast(made)
    assert {"medsl-house", "polls-generic-2018-2024"} <= set(made.inputs)
    assert again.inputs == made.inputs
    assert again.diagnostics["rerun_difference"] == 0


def test_a_live_file_is_fetched_once_a_day_and_old_copies_stay(tmp_path, monkeypatch):
    fetched = []

    def download(_, target, *rest):
        fetched.append(target)
        target.parent.mkdir(parents=True)
        target.write_text("new")
        return target

    monkeypatch.setenv("HUSTINGS_CACHE", str(tmp_path))
    monkeypatch.delenv("HUSTINGS_OFFLINE")
    monkeypatch.setattr(store, "download", download)
    yesterday = tmp_path / "dated" / str(clock.today() - dt.timedelta(1)) / LIVE.path
    yesterday.parent.mkdir(parents=True)
    yesterday.write_text("old")
    assert [Store().load(LIVE), Store().load(LIVE)] == ["new", "new"]
    assert len(fetched) == 1
    assert [copy.read_text() for copy in store.dated_copies(LIVE)] == ["old", "new"]


@pytest.mark.parametrize("model", MODELS)
def test_a_users_own_history_needs_no_public_data_and_its_result_is_unseen(monkeypatch, model):
    monkeypatch.delenv("HUSTINGS_DATA", raising=False)
    made = simulate_elections(simulate_districts(60), year=2026, earlier=8)
    spoilt = pl.when(year=2026).then(0.9).otherwise("dem_share")
    tables = [
        hustings.forecast(2026, model=model, races=races, polls=made.polls).table
        for races in (made.races, made.races.with_columns(dem_share=spoilt))
    ]
    assert tables[0].equals(tables[1])
    both = tables[0].filter(pl.col("sd") > 0).join(made.results, on="district")
    assert (both["dem_share"] - both["dem_share_right"]).abs().mean() < 0.05


def test_polls_of_another_election_are_pointed_out(country):
    notes = hustings.forecast(2022, **country).notes
    assert "None of the polls in your file is of the 2022 House election" in notes[0]
