"""What an early plan commits and what it holds."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from plans import chamber, column
from scipy.stats import norm

import hustings
from hustings.money.autumn import days_to_autumn, resolved_share
from hustings.money.plans.result import rounded

TABLE = chamber(60, 1, 0.5).with_columns(dem_spent=5e6, rep_spent=5e6)


def plan(table=TABLE, as_of="2027-01-04", **options):
    usual = {"party": "D", "budget": 2e6, "spent": table, "sensitivity": False, "year": 2028}
    return hustings.allocate(table, as_of=as_of, district_sd=0.04, **usual | options)


def test_the_amounts_stay_the_whole_budget_and_less_is_held_as_the_vote_nears():
    plans = [plan(as_of=day) for day in ("2027-01-04", "2028-01-04", "2028-07-01", "2028-09-01")]
    *early, late = plans
    assert 0 < early[0].commit_now < early[1].commit_now < early[2].commit_now < 2e6
    for each in early:
        np.testing.assert_array_equal(column(each, TABLE), column(late, TABLE))
        assert each.commit_now + each.reserve == pytest.approx(2e6)
        assert each.table.select(pl.min_horizontal("commit_now", "held").min()).item() >= 0
        assert f"hold {rounded(each.reserve)}" in each.headline()[1]
        assert "early money does up to 25% more" in each.headline()[1]
    assert late.reserve is None and "held" not in late.table.columns


def test_without_a_premium_money_is_held_unless_it_has_nowhere_else_to_go():
    assert plan(early_premium=0).commit_now == 0
    assert plan(early_premium=1).commit_now > plan().commit_now
    alone = plan(TABLE[:1], early_premium=0)
    assert alone.commit_now == alone.placed > 0


def test_commitments_keep_the_limits():
    locked = pl.DataFrame({"district": ["Seat 3"], "locked": [12_345]})
    now = plan(limits=locked, round_to=5000, minimum=20_000, early_premium=1).table
    assert now.filter(district="Seat 3")["commit_now"].item() == 12_345
    others = now.remove(district="Seat 3").filter(pl.col("commit_now") > 0)["commit_now"]
    assert others.min() >= 20_000 and (others % 5000 == 0).all()


def test_the_split_ignores_row_order_and_party_and_holds_still():
    now = column(plan(), TABLE, "commit_now")
    mirrored = TABLE.reverse().with_columns(dem_share=1 - pl.col("dem_share"))
    theirs = column(plan(mirrored, party="R"), TABLE, "commit_now")
    assert np.abs(theirs - now).sum() < 0.01 * now.sum()  # two equal races may swap their amounts
    noise = np.random.default_rng(0).normal(0, 0.0025, TABLE.height)
    moved = column(plan(TABLE.with_columns(pl.col("dem_share") + noise)), TABLE, "commit_now")
    assert np.minimum(now, moved).sum() > 0.8 * now.sum()


def test_a_whole_budgets_commitments_match_simulated_autumns():
    """Under the logarithm an autumn splits the budget as the densities of a tie, so λ = Σ Q / B."""
    result = plan(spent=None, whole_budget=True, early_premium=0.5)
    resolved = resolved_share(days_to_autumn(2028, date(2027, 1, 4)))
    random = np.random.default_rng(0)
    news = 0.02 * random.normal(size=(20_000, 1)) + 0.04 * random.normal(size=(20_000, 60))
    autumn = TABLE["dem_share"].to_numpy() + np.sqrt(resolved) * news
    values = norm.pdf(autumn, 0.5, np.hypot(0.02, 0.04) * np.sqrt(1 - resolved))
    last_dollar, amounts = values.sum(axis=1, keepdims=True) / 2e6, column(result, TABLE)
    parts = np.arange(0.01, 1, 0.02)
    pays = [
        (1 + 0.5 * (1 - part)) * np.minimum(values / (part * amounts), last_dollar).mean(axis=0)
        >= last_dollar.mean()
        for part in parts
    ]
    expected = np.mean(pays, axis=0) * amounts
    np.testing.assert_allclose(
        column(result, TABLE, "commit_now"), expected, atol=0.04 * amounts.max()
    )
    assert result.commit_now == pytest.approx(expected.sum(), rel=0.03)
