import numpy as np
import polars as pl
import pytest
from plans import chamber, column, plan

import hustings
from hustings.money.projection import LateMoney, doubtful, likely_money, project

TOSS_UPS = chamber(8).with_columns(dem_share=0.5, dem_spent=pl.Series(np.linspace(3e6, 9e6, 8)))


@pytest.mark.parametrize("curve", [None, "log"])
@pytest.mark.parametrize("figure", [None, 0, 4.89, "no row"])
def test_a_gap_in_the_table_of_spending_is_no_bargain(curve, figure):
    spent = TOSS_UPS.with_columns(rep_spent="dem_spent").head(7)
    if figure != "no row":
        last = TOSS_UPS.tail(1).with_columns(dem_spent=pl.lit(figure, pl.Float64), rep_spent=9e6)
        spent = pl.concat([spent, last])
    result = plan(TOSS_UPS, budget=2e6, spent=spent, curve=curve, floor=None)
    amounts, bases = column(result, TOSS_UPS), column(result, TOSS_UPS, "base")
    assert bases[7] >= np.quantile(bases[:7], 0.7)
    assert amounts[7] <= (0 if curve else amounts[bases < bases[7]].min())
    assert column(result, TOSS_UPS, "base_assumed").tolist() == [False] * 7 + [True]
    assert any("similar chance: Seat 7" in note for note in result.notes)


def test_a_row_that_matches_no_race_is_an_error():
    stray = pl.concat([TOSS_UPS, TOSS_UPS.head(1).with_columns(district=pl.lit("Seat 99"))])
    with pytest.raises(hustings.InputError, match="Seat 99"):
        plan(TOSS_UPS, budget=1e6, spent=stray)
    with pytest.raises(hustings.InputError, match="Seat 99"):
        plan(TOSS_UPS, budget=1e6, limits=stray.select("district", cap=1e5))


def test_a_small_budget_is_believed_of_a_hopeless_side_only():
    chance = np.array([0.5, 0.45, 0.55, 0.5, 0.01, 0.01, 0.01, 0.01])
    money = np.array([5e6, 4e6, 6e6, 900, 2e5, 3e5, 900, np.nan])
    assert np.flatnonzero(doubtful(money, chance)).tolist() == [3, 7]


def test_likely_money_recovers_the_median_and_upper_quartile_of_similar_sides():
    random = np.random.default_rng(0)
    odds = random.uniform(-6, 6, 20_000)
    money = np.exp(14 + 0.1 * odds + random.normal(0, 0.5, len(odds)))
    chance, known = 1 / (1 + np.exp(-np.array([-2.0, 0, 2]))), 1 / (1 + np.exp(-odds))
    median = np.exp(14 + np.array([-0.2, 0, 0.2]))
    found = likely_money(chance, known, money, cautious=False)
    np.testing.assert_allclose(found, median, rtol=0.03)
    upper = likely_money(chance, known, money)
    np.testing.assert_allclose(upper, median * np.exp(0.6745 * 0.5), rtol=0.03)


def test_a_toss_up_tied_to_the_wrong_filing_is_projected_like_other_toss_ups():
    receipts = pl.Series([4.89, 4e6, 5e6, 6e6])
    sides = pl.DataFrame({"receipts": receipts, "spent": receipts}).with_columns(
        district=pl.Series(list("AABB")), win_prob=0.5, incumbent=False, cash=0.0, pace=0.0
    )
    projected = project(sides, LateMoney(), sides, outside_rate=0)
    assert projected["imputed"].to_list() == [True, False, False, False]
    assert 5e6 < projected["base"][0] < 6e6


def test_the_next_election_is_planned_before_anyone_has_filed(data, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("HUSTINGS_TODAY", "2027-01-02")
    code, printed, _ = cli("allocate", "--party", "D", "--budget", "5m", "--no-sensitivity")
    assert code == 0
    assert all(text in printed for text in ("2028", "Spread $5M", "others may spend"))
    table = hustings.allocate(party="R", budget=5e6, sensitivity=False).table
    assert table.filter(pl.col("amount") > 0)["win_prob"].is_between(0.1, 0.9).all()
    toss_ups = table.filter(pl.col("win_prob").is_between(0.35, 0.65))["base"]
    assert toss_ups.min() > 5 * table.filter(pl.col("win_prob") < 0.001)["base"].max()
