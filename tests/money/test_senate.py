"""The Senate's money, on the public record."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.data.cache.store import Store
from hustings.data.publishers import returns
from hustings.money.plans import allocate
from hustings.money.plans.base import FLOOR, floored_base
from hustings.money.plans.load_projection import projected_base


def test_spending_for_congress_is_that_of_its_two_chambers(data):
    house, senate, both = (
        hustings.spending(2016, office=office, since="2016-09-01")
        for office in ("house", "senate", "congress")
    )
    apart = pl.concat([house.by_district(), senate.by_district()]).sort("district")
    together = both.by_district().sort("district")
    assert together["district"].equals(apart["district"])
    assert together["rep_spent"].to_list() == pytest.approx(apart["rep_spent"].to_list())
    assert senate.by_district()["district"][0] == "PA"
    national = senate.committees.filter(donor_type="national_party")["committee"]
    assert "C00027466" in national  # the NRSC
    assert "no independent spending by the DSCC" in " ".join(senate.caveats())
    with pytest.raises(hustings.InputError, match="the house, the senate or congress"):
        hustings.spending(2016, office="governor")


def test_senate_money_followed_the_close_races_in_2016(data):
    result = hustings.audit(2016, office="senate")
    found = result.table.filter(donor_type="all")
    assert (found["lower"] > 0).all() and found["n"].to_list() == [33, 33]
    with pytest.raises(hustings.InputError, match="one chamber"):
        hustings.audit(2016, office="congress")


def test_a_senate_plan_agrees_with_its_forecast_and_labels_independents(data):
    forecast = hustings.forecast(2024, office="senate", as_of="2024-10-20")
    parts = projected_base(Store(), forecast, 2024, forecast.as_of, FLOOR).parts
    filed = parts.filter(~pl.col("imputed"))
    assert filed.height > 50 and (filed["base"] >= filed["spent"] * (1 - 1e-9)).all()
    spent = parts.select("district", "side", amount="base")
    options = {"budget": 2e7, "goal": "majority", "donor": "party", "curve": "sqrt"}
    chances = dict(forecast.control.rows())
    for party in "RD":
        plan = hustings.allocate(forecast, party=party, spent=spent, sensitivity=False, **options)
        assert plan.majority_before == pytest.approx(chances[party])
    osborn = plan.table.row(by_predicate=pl.col("district") == "NE", named=True)
    assert osborn["recipient"].endswith("(I)") and osborn["coordinated"] == 0


def test_a_given_forecast_of_the_coming_election_is_planned_as_its_year_is(data):
    forecast, options = hustings.forecast(office="senate"), {"party": "R", "budget": 5e6}
    given = hustings.allocate(forecast, **options)
    assert given.table.equals(hustings.allocate(office="senate", **options).table)
    assert "base" not in hustings.allocate(forecast, whole_budget=True, **options).table


def test_the_question_does_not_depend_on_the_day(monkeypatch):
    shares = pl.DataFrame({"district": ["GA", "MT"], "dem_share": [0.5, 0.45]})
    forecast = replace(hustings.load_forecast(shares, office="senate"), publishers=("MIT",))
    spent = floored_base(dict.fromkeys("DR", np.full(2, 1e6)), forecast, "D", FLOOR)
    monkeypatch.setattr(allocate, "projected_base", lambda *_: spent)
    for today in ("2020-01-01", "2040-01-01"):
        monkeypatch.setenv("HUSTINGS_TODAY", today)
        on_record = returns.last_counted()
        for year, question in ((on_record, "whole budget"), (on_record + 2, "added money")):
            plan = hustings.allocate(
                replace(forecast, year=year), party="D", budget=1e5, sensitivity=False
            )
            assert plan.question == question
