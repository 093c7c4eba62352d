from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import hustings

RACES = pl.DataFrame(
    {
        "district": [f"CA-{seat:02d}" for seat in range(1, 21)],
        "dem_share": np.linspace(0.4, 0.6, 20),
        "dem_spent": np.minimum(np.geomspace(1e5, 4e8, 20), 8e6),
        "rep_spent": 5e6,
    }
)


def gifts(names, **options):
    forecast = hustings.load_forecast(RACES)
    named = forecast.table.with_columns(dem_name=pl.Series(names, dtype=pl.String))
    defaults = {"party": "D", "donor": "individual", "as_of": "2026-10-01", "sensitivity": False}
    result = hustings.allocate(replace(forecast, table=named), spent=RACES, **defaults | options)
    return result, result.table.filter(pl.col("amount") > 0)


NAMES = [f"Candidate {number}" for number in range(20)]


@pytest.mark.parametrize(
    ("donor", "budget", "amounts"),
    [
        ("individual", 10_000, [3500, 3500, 3000]),
        ("individual", 7000, [3500, 3500]),
        ("individual", 1234, [1200]),
        ("individual", 250, [250]),
        ("individual", 27, [27]),
        ("pac", 20_000, [5000] * 4),
    ],
)
def test_a_list_is_short_round_lawful_and_viable(donor, budget, amounts):
    result, listed = gifts(NAMES, donor=donor, budget=budget)
    assert listed["amount"].to_list() == amounts
    assert listed["win_prob"].is_between(0.2, 0.95).all()
    assert all(why in repr(result) and "others will spend" in why for why in listed["why"])
    assert "from 20% to 95%" in " ".join(result.caveats()) and "ranks seats" not in repr(result)


def test_a_list_at_another_budget_has_as_many_gifts_as_that_needs():
    result, _ = gifts(NAMES, budget=10_000, min_chance=0, sensitivity=True)
    assert result.budget_curve.select("budget", "placed").row(-1) == (40_000, 40_000)


def test_a_donor_is_told_to_wait_if_the_best_races_have_no_candidate_yet():
    names = [name if number in (13, 14) else None for number, name in enumerate(NAMES)]
    result, listed = gifts(names, budget=7000, as_of="2025-02-01")
    assert result.headline()[1].startswith("Better still, wait") and result.commit_now == 0
    assert listed.height and not set(result.wait_for) & set(listed["district"])


def test_the_donor_can_set_the_rules_aside():
    assert gifts(NAMES, budget=10_000, min_chance=0)[1]["win_prob"].min() < 0.2
    assert gifts(NAMES, budget=5000, cap=1000)[1].height == 5


@pytest.mark.parametrize("curve", [None, "log"])
def test_a_seat_with_no_candidate_gets_no_gift(curve):
    options = {"budget": 3500, "min_chance": 0.1, "curve": curve}
    best = gifts(NAMES, **options)[1].row(0, named=True)
    for kept in (set(NAMES) - {best["recipient"]}, NAMES[12:14]):
        result, listed = gifts([name if name in kept else None for name in NAMES], **options)
        assert listed.height and set(listed["recipient"]) <= set(kept)
        assert "no-candidate-yet" in [note.code for note in result.notes]
        assert "nominee" not in "".join(result.table["recipient"].drop_nulls())


def test_a_forecast_that_names_nobody_ranks_seats():
    result, listed = gifts([None] * 20, budget=10_000)
    assert listed.height == 3 and listed["recipient"].count() == 0 and "ranks seats" in repr(result)


@pytest.mark.parametrize(("donor", "limit"), [("individual", 3500), ("pac", 5000)])
def test_the_primary_counts_only_while_none_can_have_been_held(donor, limit):
    _, early = gifts(NAMES, donor=donor, budget=4 * limit, as_of="2026-01-31")
    assert early.select("amount", "primary", "general").rows() == [(2 * limit, limit, limit)] * 2
    result, later = gifts(NAMES, donor=donor, budget=4 * limit, as_of="2026-02-01")
    assert later["amount"].to_list() == [limit] * 4 and "as much again" in " ".join(
        result.caveats()
    )


def test_a_donor_adds_to_others_money_as_of_today(data, monkeypatch):
    monkeypatch.setenv("HUSTINGS_TODAY", "2027-01-02")
    result = hustings.allocate(party="D", budget=14_000, donor="individual", sensitivity=False)
    assert (result.settings["question"], result.settings["as_of"]) == ("added money", "2027-01-02")
    assert result.table["amount"].head(3).to_list() == [7000, 7000, 0]
    assert (result.commit_now, result.reserve) == (7000, 7000)
    assert "2028" in result.title and "Democratic nominee" not in repr(result)
