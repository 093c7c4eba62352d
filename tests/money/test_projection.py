import datetime as dt
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import hustings
from benchmarks.bench_prices import final_sides, misplaced, recorded_outside
from hustings.core.offices import HOUSE, SENATE
from hustings.data.cache.store import Store
from hustings.data.record import finances
from hustings.money.plans.base import FLOOR
from hustings.money.plans.load_projection import projected_base, sides_of
from hustings.money.projection import (
    RATES,
    LateMoney,
    closeness,
    learn_late_money,
    outside_money,
    project,
)


def test_the_projection_recovers_how_late_money_arrives_and_carries_to_a_richer_cycle():
    random = np.random.default_rng(0)
    chance, size = random.uniform(0, 1, 200), np.exp(random.normal(0, 0.6, 200))
    close, size = 4 * chance * (1 - chance), size / size.mean()
    final = 1e6 * np.exp(0.2 + np.log(size) + close * (1 - 0.3 * np.log(size)))
    sides = pl.DataFrame({"win_prob": chance, "receipts": 8e5 * size, "pace": 2e5 * size})
    sides = sides.with_columns(district=np.arange(200) // 2, incumbent=False, dem_share=0.5)
    late = learn_late_money(sides.with_columns(final_spent=final))
    assert late.rates == pytest.approx((0.2, 1, 1, -0.3))
    richer = sides.with_columns(pl.col("receipts", "pace") * 2)
    projected = project(richer.with_columns(spent="pace", cash="pace"), late, richer, 1.5)
    np.testing.assert_allclose(projected["base"] - projected["expected_outside"], 2 * final)
    parts = pl.sum_horizontal("spent", "cash", "expected_receipts", "expected_outside")
    np.testing.assert_allclose(projected.select(parts).to_series(), projected["base"])


def test_without_dated_filings_to_learn_from_an_early_report_is_not_taken_for_a_cheap_race():
    finals = pl.DataFrame({"win_prob": 0.5, "incumbent": False, "money": 40e6, "weight": 1.0})
    race = pl.DataFrame({"receipts": [1e6, 30e6], "pace": [3e6, 0.0]}).with_columns(
        district=pl.lit("NC"), win_prob=0.5, incumbent=False, spent=0.0, cash="receipts"
    )
    early, finished = project(race, LateMoney(finals=finals), race, 0)["base"]
    assert (early, finished) == pytest.approx((1e6 + 0.75**0.5 * 40e6, 30e6))


def test_outside_money_is_even_between_the_sides_and_shuns_certain_seats():
    races = pl.DataFrame({"district": ["A", "B"], "dem_win_prob": [0.5, 1.0]})
    sides = sides_of(races).with_columns(own=pl.Series([9e6, 9e6, 4e6, 4e6]))
    outside = sides.select(outside_money(pl.col("own"), 2)).to_series()
    assert outside.to_list() == [12e6, 0, 12e6, 0]


@pytest.mark.parametrize("office", [HOUSE, SENATE], ids=lambda office: office.key)
def test_estimated_outside_money_is_near_the_transactions_of_2016(data, office):
    sides = final_sides(hustings.forecast(2016, office=office.key, as_of="2016-10-10"), office)
    record = recorded_outside(2016, office)
    estimate = outside_money(pl.col("amount"), RATES[office.key])
    assert 1 / 1.5 < sides.select(estimate.sum()).item() / record["amount"].sum() < 1.5
    for simpler in (pl.col("amount"), closeness()):
        assert misplaced(sides, record, estimate) < misplaced(sides, record, simpler)


@pytest.mark.parametrize(("year", "day"), [(2028, "2027-01-02"), (2024, "2024-10-20")])
def test_a_race_has_one_price_whichever_offices_are_asked_for(data, year, day):
    def prices(forecast):
        return projected_base(Store(), forecast, year, forecast.as_of, FLOOR).parts.sort(
            "district", "side"
        )

    both = prices(hustings.forecast(year, office="congress", as_of=day))
    for office in ("house", "senate"):
        alone = prices(hustings.forecast(year, office=office, as_of=day))
        together = both.join(alone, on="district", how="semi", maintain_order="left")
        np.testing.assert_allclose(together["base"], alone["base"], rtol=1e-6)
        assert 0.2 < alone["expected_outside"].sum() / alone["base"].sum() < 0.6


def test_a_real_plan_adds_to_projected_spending_and_sees_no_later_filing(data):
    day = dt.date(2018, 10, 10)
    result = hustings.allocate(
        year=2018, as_of=day, party="D", budget=5e6, donor="party", sensitivity=False
    )
    base = result.details["base"].filter(~pl.col("imputed"))
    assert base["through"].max() < day
    assert (base["base"] >= base["spent"] + base["cash"] - 0.01).all()
    assert result.table["amount"].sum() == pytest.approx(5e6)
    assert "Democratic nominee" not in result.table["recipient"].head(5)


def test_the_projection_ignores_results_and_later_filings(data, monkeypatch):
    day, shares = (
        dt.date(2018, 10, 10),
        hustings.races(2018).table.select("district", dem_share=0.5),
    )
    forecast = hustings.load_forecast(shares)
    honest = projected_base(Store(), forecast, 2018, day, 1e5).parts
    nominees, filings = finances.find_nominees, finances.filings

    def other_leaders(store, years, **options):
        return nominees(store, years, **options).with_columns(lead=~pl.col("lead"))

    def richer_later(store, people, year):
        filed = filings(store, people, year)
        factor = 1 + 9 * (pl.col("filed") > day) * (year == 2018)
        reports = filed.reports.with_columns(pl.col("receipts", "spent", "cash") * factor)
        return replace(filed, reports=reports)

    monkeypatch.setattr(finances, "find_nominees", other_leaders)
    monkeypatch.setattr(finances, "filings", richer_later)
    assert projected_base(Store(), forecast, 2018, day, 1e5).parts.equals(honest)


def test_a_party_with_nobody_on_the_ballot_has_no_money(data):
    forecast = hustings.forecast(2024, as_of="2024-10-10")
    sides = projected_base(Store(), forecast, 2024, forecast.as_of, FLOOR).parts
    assert sides.filter(district="MA-01")["side"].to_list() == ["D"]
    assert sides.filter(district="AL-04")["side"].to_list() == ["R"]
    assert sides.filter(district="PA-07")["side"].to_list() == ["D", "R"]
