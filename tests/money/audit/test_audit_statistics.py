import numpy as np
import polars as pl
import pytest

from hustings.money.audit.statistics import SPENDING_STEPS, correlation, spending_regressions


def test_the_interval_covers_the_true_correlation_of_skewed_money():
    def sample(size, random):
        value = np.exp(-0.5 * (random.normal(0, 0.16, size) / 0.07) ** 2)
        return value * random.lognormal(0, 0.5, size), value

    random = np.random.default_rng(0)
    truth = np.corrcoef(*sample(1_000_000, random))[0, 1]
    covered = 0
    for _ in range(200):
        money, value = sample(380, random)
        found = correlation(money, value, seed=0)
        lower, upper = found.interval()
        covered += lower <= truth <= upper
    assert found.value == pytest.approx(np.corrcoef(money, value)[0, 1])
    assert 0.88 <= covered / 200 <= 0.99


def test_no_correlation_without_variation():
    value = np.arange(10.0)
    assert correlation(np.zeros(10), value, 0) is None
    assert correlation(value[:3], value[:3], 0) is None
    assert correlation(value, value * 1e-200, 0).value == pytest.approx(1)


def test_regressions_match_the_textbook_formulas_with_dummies():
    random, seats = np.random.default_rng(1), 40
    terms = [term for step in SPENDING_STEPS for term in step]
    panel = pl.DataFrame(
        {
            "year": np.repeat([2004, 2006, 2008], seats),
            "district": [f"PA-{seat}" for seat in range(seats)] * 3,
            "party": "D",
            **{name: random.random(3 * seats) for name in ("q_seats", "amount", "win_probability")},
            **{name: random.random(3 * seats) < 0.3 for name in terms[1:-1]},
        }
    )
    found = spending_regressions(panel)
    shares = panel.with_columns(
        (100 * pl.col(name) / pl.sum(name).over("year")).alias(share)
        for name, share in (("amount", "share"), ("q_seats", "q_share"))
    )
    y, x = shares["share"].to_numpy(), shares[terms].cast(pl.Float64).to_numpy()
    for model, effects in ((4, np.ones((3 * seats, 1))), (5, np.tile(np.eye(seats), (3, 1)))):
        design = np.hstack([x, effects])
        bread = np.linalg.inv(design.T @ design)
        beta = bread @ design.T @ y
        meat = design.T * (y - design @ beta) ** 2 @ design
        se = np.sqrt(np.diag(bread @ meat @ bread) * len(y) / (len(y) - design.shape[1]))
        ours = found.filter(party="D", model=model)
        np.testing.assert_allclose(ours["estimate"], beta[: len(terms)])
        np.testing.assert_allclose(ours["se"], se[: len(terms)])
    assert found.filter(party="R")["note"].null_count() == 0
