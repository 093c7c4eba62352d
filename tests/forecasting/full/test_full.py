import datetime as dt

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.simulate.elections import simulate_districts, simulate_elections

EVE = dt.date(2026, 11, 2)
SWAP = {"D": "R", "R": "D"}


def _country(seed, seats=90, earlier=4):
    return simulate_elections(simulate_districts(seats, seed=seed), earlier=earlier, seed=seed)


def _forecast(races, polls=None, as_of=EVE):
    return hustings.forecast(2026, races=races, polls=polls, as_of=as_of)


@pytest.fixture(scope="module")
def country():
    return _country(0)


@pytest.fixture(scope="module")
def forecast(country):
    return _forecast(country.races, country.polls)


def test_simulated_results_fall_in_their_intervals_and_polls_help():
    scores = []
    for seed in range(8):
        country = _country(seed)
        truth = country.results.select("district", truth="dem_share")
        with_polls, without = (
            _forecast(country.races, polls).table.join(truth, on="district").drop_nulls("truth")
            for polls in (country.polls, None)
        )
        inside = with_polls["truth"].is_between(with_polls["lower80"], with_polls["upper80"])
        errors = [((t["dem_share"] - t["truth"]) ** 2).mean() for t in (with_polls, without)]
        scores.append((inside.mean(), *errors))
    coverage, polled, unpolled = np.mean(scores, axis=0)
    assert 0.74 < coverage < 0.88
    assert polled < 0.85 * unpolled


def test_the_trend_and_house_effects_are_recovered(country, forecast):
    trend = forecast.details["trend"].join(country.trend, on="date")
    assert (trend["dem_share"] - trend["dem_share_right"]).std() < 0.007
    houses = forecast.details["house_effects"].join(country.house_effects, on="pollster")
    assert houses.select(pl.corr("house_effect", "house_effect_right")).item() > 0.85


def test_causes_sum_to_the_share(forecast):
    sums = forecast.details["causes"].group_by("district").agg(pl.col("effect").sum())
    both = sums.join(forecast.table, on="district")
    assert both.height == forecast.table["certain"].null_count()
    assert (both["effect"] + 0.5).to_list() == pytest.approx(both["dem_share"].to_list())


def test_mirrored_input_gives_the_mirrored_forecast(country, forecast):
    races = country.races.with_columns(
        -pl.col("lean", "incumbent"),
        pl.col("certain", "president", "winner").replace(SWAP),
        dem_share=1 - pl.col("dem_share"),
        dem_receipts="rep_receipts",
        rep_receipts="dem_receipts",
    )
    mirrored = _forecast(races, country.polls.with_columns(dem="rep", rep="dem")).table
    for column in ("dem_share", "dem_win_prob"):
        assert (1 - mirrored[column]).to_list() == pytest.approx(
            forecast.table[column].to_list(), abs=1e-6
        )


def test_the_years_own_results_change_nothing(country, forecast):
    this = pl.col("year") == 2026
    races = country.races.with_columns(
        dem_share=pl.when(this).then(0.9).otherwise("dem_share"), lean_after=pl.when(this).then(0.1)
    )
    assert _forecast(races, country.polls).table.equals(forecast.table)


def test_national_error_widens_with_the_horizon(country, forecast):
    days = [EVE - dt.timedelta(days=back) for back in (120, 300, 540)]
    earlier = [_forecast(country.races, country.polls, day) for day in days]
    widths = [each.diagnostics["national_sd"] for each in (forecast, *earlier)]
    assert widths == sorted(set(widths))


def test_old_polls_grow_no_surer_as_the_election_nears(country):
    old = country.polls.filter(pl.col("end_date") < dt.date(2026, 5, 1))
    june, eve = (_forecast(country.races, old, day) for day in (dt.date(2026, 6, 1), EVE))
    assert eve.diagnostics["national_sd"] == pytest.approx(june.diagnostics["national_sd"])


def test_one_earlier_year_of_leans_and_shares_is_enough(country):
    races = country.races.filter(pl.col("year") >= 2024).select(
        "year", "district", "lean", "dem_share"
    )
    table = _forecast(races).table.join(country.results, on="district")
    assert table.select(pl.corr("dem_share", "dem_share_right")).item() > 0.9


def test_a_handful_of_results_does_not_stand_for_a_year(country):
    last, few = pl.col("year") == 2024, pl.col("district").str.starts_with("AK")
    some, none = (
        _forecast(country.races.with_columns(pl.when(kept).then("dem_share")))
        for kept in (~last | few, ~last)
    )
    assert some.table.equals(none.table)
    assert "2024" in some.dropped["id"]


def test_every_seat_certain(country):
    certain = pl.when(pl.col("year") == 2026).then(pl.lit("D")).otherwise("certain")
    assert (
        _forecast(country.races.with_columns(certain=certain), country.polls).expected_seats == 90
    )


def test_a_few_races_get_the_shares_that_they_have_among_all(data):
    some = hustings.races(2018).table.filter(pl.col("district").str.starts_with("WV"))
    whole = hustings.forecast(2018).table.filter(pl.col("district").str.starts_with("WV"))
    part = hustings.forecast(2018, races=some).table
    assert part["dem_share"].to_list() == pytest.approx(whole["dem_share"].to_list())


def test_the_next_election_needs_no_hand_work(data):
    forecast = hustings.forecast(2028, as_of="2027-05-01")
    assert forecast.table.height == 435
    assert 170 < forecast.expected_seats < 265
    assert forecast.diagnostics["national_sd"] > 0.015
    assert not forecast.diagnostics["uses_money"]
    assert any(note.startswith("Assumed") for note in forecast.notes)


@pytest.mark.parametrize(
    ("name", "count", "limit"),
    [("Ward {}", 10_001, "10,000 races"), ("County {}-A", 3001, "up to 3,000 states")],
)
def test_a_chamber_past_the_limit_is_refused_before_any_fitting(name, count, limit):
    names = [name.format(number) for number in range(count)]
    races = pl.concat(
        pl.DataFrame({"district": names}).with_columns(year=year, lean=0.0, dem_share=share)
        for year, share in ((2024, 0.55), (2026, pl.lit(None, pl.Float64)))
    )
    with pytest.raises(hustings.InputError, match=limit):
        hustings.forecast(2026, races=races)
