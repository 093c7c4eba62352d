"""A model on a few rows with no files, and a made-up office that is added as one record."""

import datetime as dt
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.core.offices import Office
from hustings.core.tables.polls import ROW_SCHEMA
from hustings.core.tables.races import Races
from hustings.files.reading import formats
from hustings.forecasting.full.election import ElectionData, OfficeData
from hustings.forecasting.full.model import FullModel
from hustings.forecasting.full.offices import DISTRICTS, GOVERNORS
from hustings.forecasting.full.records import with_records
from hustings.forecasting.load import RECORDS, OfficeRecord

MAYOR = Office("mayor", "Mayors", term=2, interval=2, held_in=2000, seats=9)
DAY = dt.date(2022, 10, 10)


def mayors(store, year, **_):
    """Simulated races in nine cities, whose votes follow their lean."""
    random = np.random.default_rng(0)
    rows = [
        {
            "year": then,
            "district": f"Mayor {city + 1}",
            "state": state,
            "lean": lean,
            "incumbent": 0,
            "redrawn": False,
            "dem_share": (share := 0.5 + lean + random.normal(0, 0.02)),
            "winner": "D" if share > 0.5 else "R",
        }
        for then in MAYOR.elections(2008, year)
        for city, (state, lean) in enumerate(
            zip(["PA", "OH", "GA"] * 3, np.linspace(-0.06, 0.06, 9), strict=True)
        )
    ]
    return Races(pl.DataFrame(rows), office=MAYOR)


def poll(published, dem):
    row = {"poll": str(published), "year": 2022, "election": dt.date(2022, 11, 8), "rivals": 0}
    row |= {"office": "mayor", "district": "Mayor 5", "pollster": "Acme", "source": "simulated"}
    row |= dict.fromkeys(("start", "end", "published"), published)
    return pl.DataFrame([row | {"sample_size": 900, "dem": dem, "rep": 1 - dem}], ROW_SCHEMA)


def test_a_model_is_a_function_of_its_data_and_sees_nothing_after_its_day():
    races = replace(mayors(None, 2022), public=False)
    data = ElectionData(2022, (OfficeData(races, DISTRICTS),), races)
    plain = FullModel(data)(DAY).table
    assert plain["dem_share"].to_numpy() == pytest.approx(0.5 + plain["lean"].to_numpy(), abs=0.03)

    counted = pl.when(year=2022).then(0.9).otherwise("dem_share").alias("dem_share")
    rigged = replace(races, table=races.table.with_columns(counted))
    later = ElectionData(
        2022, (OfficeData(rigged, DISTRICTS),), rigged, poll(DAY + dt.timedelta(days=1), 0.56)
    )
    assert FullModel(later)(DAY).table.equals(plain)
    polled = FullModel(replace(data, polls=poll(DAY, 0.56)))(DAY).table
    assert polled["dem_share"][4] > plain["dem_share"][4] + 0.005


def test_a_made_up_office_joins_two_others_and_one_budget_covers_all_three(data, monkeypatch):
    monkeypatch.setitem(RECORDS, MAYOR.key, OfficeRecord(MAYOR, GOVERNORS, races=mayors))

    joint = hustings.forecast(2022, office="house,senate,mayor", as_of=DAY)
    assert [chamber.races for chamber in joint.chambers] == [435, 35, 9]
    assert joint.control.columns == ["house", "senate", "mayor", "probability"]
    assert joint.control["probability"].sum() == pytest.approx(1)
    wave = joint.given(national_vote=joint.national_vote + 0.03)
    assert wave.office("mayor").expected_seats > joint.office("mayor").expected_seats + 0.3

    spent = joint.table.select("district", dem_spent=2e6, rep_spent=2e6)
    options = {"party": "D", "budget": 8e6, "spent": spent, "sensitivity": False}
    everywhere = hustings.allocate(joint, goal="majority", **options)
    assert everywhere.majority_before == pytest.approx(joint.majority_probability)
    assert everywhere.majority_after > everywhere.majority_before
    assert everywhere.chambers["office"].to_list() == ["house", "senate", "mayor"]
    cities = hustings.allocate(joint, goal="mayor", **options).table.filter(pl.col("amount") > 0)
    assert set(cities["office"]) == {"mayor"}


@pytest.fixture(scope="module")
def all_three(data):
    return hustings.forecast(2022, office="congress,governor", as_of=DAY)


def test_a_state_with_two_statewide_races_keeps_them_apart(all_three):
    assert all_three.table["district"].is_unique().all()
    assert (all_three.race("Georgia"), all_three.race("Georgia governor")) == ("GA", "GA-governor")
    alone = hustings.forecast(2022, office="governor", as_of=DAY).table["dem_share"]
    assert (all_three.office("governor").table["dem_share"] - alone).abs().mean() < 0.01
    assert all_three.control.columns == ["house", "senate", "probability"]


def test_a_states_two_races_keep_their_own_money(all_three):
    spent = all_three.table.select("district", dem_spent=2e6, rep_spent=2e6).with_columns(
        pl.when(district="GA-governor").then(9e6).otherwise("dem_spent").alias("dem_spent")
    )
    plan = hustings.allocate(all_three, party="D", budget=5e6, spent=spent, sensitivity=False)
    base = dict(plan.table.select("district", "base").rows())
    assert (base["GA"], base["GA-governor"]) == (2e6, 9e6)


def test_a_backtest_of_both_statewide_offices_takes_a_users_results(data):
    counted = hustings.races(2022, office="senate,governor").table.drop_nulls("dem_share")
    results = counted.select("office", "district", "dem_share", "winner")
    public, own = (
        hustings.backtest(2022, office="senate,governor", results=each).table
        for each in (None, results)
    )
    assert own["brier"].to_list() == pytest.approx(public["brier"].to_list())


def test_several_offices_have_a_series_and_a_change(all_three, cli):
    earlier = hustings.forecast(2022, office="congress,governor", as_of="2022-10-03")
    changes = all_three.changes_since(earlier)
    seats = [all_three.office(key).expected_seats for key in ("house", "senate", "governor")]
    assert changes.chambers["dem_seats"].to_list() == pytest.approx(seats)
    assert "chance of winning the Senate went from" in repr(changes)

    series = hustings.forecast_series(2022, "2022-10-03", as_of=DAY, every=7, office="congress")
    assert series.table["office"].to_list() == ["house", "senate"] * 2
    assert len(series.plot().vconcat) == 4


def test_a_users_file_is_parsed_once(data, tmp_path, monkeypatch):
    path = tmp_path / "senate.csv"
    hustings.races(2022, office="senate").table.select("district", "lean").write_csv(path)
    parsed, read_grid = [], formats.read_grid
    monkeypatch.setattr(formats, "read_grid", lambda *a: parsed.append(a[0]) or read_grid(*a))
    hustings.forecast(2022, office="senate", races=path, as_of=DAY)
    assert parsed.count(path) == 1


def test_a_member_does_not_inherit_the_record_of_the_one_whom_they_beat():
    table = mayors(None, 2022).table.with_columns(
        incumbent=1.0, last_district="district", expected_share="dem_share"
    )
    upset = (pl.col("year") == 2020) & (pl.col("district") == "Mayor 9")
    table = table.with_columns(incumbent=pl.when(upset).then(-1.0).otherwise("incumbent"))
    races = with_records(table).filter(year=2022)
    assert races.filter(district="Mayor 9").select("beat_member", "older_ahead").row(0) == (
        True,
        None,
    )
    assert races.filter(district="Mayor 8")["older_ahead"].item() is not None
