import numpy as np
import polars as pl
import pytest
from scipy.stats import multivariate_normal

import hustings
from hustings.data.cache.store import Store
from hustings.data.publishers import jacobson
from hustings.forecasting.incerti.fundamentals_model import fit_hierarchical

BETA = np.array([0.1, 0.03, 0.5])


def elections(seed, years=10, races=25):
    random = np.random.default_rng(seed)
    year = np.repeat(np.arange(years), races)
    design = np.column_stack(
        [random.normal(size=len(year)), random.normal(size=years)[year], np.ones(len(year))]
    )
    shares = design @ BETA + random.normal(0, 0.02, years)[year] + random.normal(0, 0.05, len(year))
    return design, shares, year


def test_grid_weights_match_the_dense_marginal_likelihood():
    design, shares, year = elections(0, years=7, races=8)
    posterior = fit_hierarchical(design, shares, year)
    points = np.argsort(posterior.weights)[[-1, -40, -200]]
    dense = []
    for g in points:
        sigma, national = posterior.district_sd[g], posterior.national_sd[g]
        noise = sigma**2 * np.eye(len(year)) + national**2 * (year[:, None] == year)
        vague = multivariate_normal(cov=noise + 1e3 * design @ design.T)
        dense.append(vague.logpdf(shares) + np.log(sigma * national))
        weighted = design.T @ np.linalg.inv(noise)
        np.testing.assert_allclose(
            posterior.means[g], np.linalg.solve(weighted @ design, weighted @ shares)
        )
    np.testing.assert_allclose(
        np.diff(np.log(posterior.weights[points])), np.diff(dense), atol=1e-3
    )


def test_intervals_cover_a_simulated_truth():
    covered = []
    for seed in range(40):
        low, high = np.quantile(
            fit_hierarchical(*elections(seed)).draws(400, seed), [0.05, 0.95], axis=0
        )
        truth = [*BETA, 0.05, 0.02]
        covered.append((low < truth) & (truth < high))
    assert 0.84 < np.mean(covered) < 0.96


def test_nodes_agree_with_plain_posterior_simulation():
    design, shares, year = elections(1)
    posterior = fit_hierarchical(design[year < 9], shares[year < 9], year[year < 9])
    new = design[year == 9]
    outcomes = posterior.predict(new, np.ones(25, bool), np.zeros(25))
    draws, random = posterior.draws(100_000, 2), np.random.default_rng(3)
    simulated = draws[:, :3] @ new.T + draws[:, 4:] * random.normal(size=(len(draws), 1))
    simulated += draws[:, 3:4] * random.normal(size=simulated.shape)
    seats = np.bincount((simulated > 0.5).sum(axis=1), minlength=26) / len(draws)
    np.testing.assert_allclose(
        outcomes.win_probability(), (simulated > 0.5).mean(axis=0), atol=0.006
    )
    np.testing.assert_allclose(outcomes.seat_probability(), seats, atol=0.006)
    np.testing.assert_allclose(
        outcomes.quantile(0.1), np.quantile(simulated, 0.1, axis=0), atol=0.002
    )


def test_too_few_elections_are_refused():
    with pytest.raises(hustings.InputError, match="at least 4 earlier elections"):
        fit_hierarchical(*elections(0, years=3))


def test_the_1980_to_2008_fit_lies_in_the_published_intervals(data):
    published = {
        "last_share": (0.394, 0.441),
        "pres_lean": (0.314, 0.360),
        "incumbent": (0.089, 0.100),
        "relative_nominate": (0.049, 0.070),
        "freshman": (0.007, 0.018),
        "office_holder": (0.028, 0.037),
        "net_approval": (0.025, 0.095),
        "generic_ballot": (-0.351, 0.202),
        "midterm": (-0.060, -0.029),
        "intercept": (0.197, 0.488),
        "district_sd": (0.060, 0.063),
        "national_sd": (0.007, 0.026),
    }
    fitted = hustings.forecast(2010, model="incerti").details["coefficients"]
    means = dict(fitted.select("term", "mean").iter_rows())
    assert [term for term, (low, high) in published.items() if not low <= means[term] <= high] == []


def test_backtest_of_the_papers_five_elections(data):
    forecasts = pl.concat(
        hustings.forecast(year, model="incerti").table.with_columns(year=pl.lit(year, pl.Int64))
        for year in (2000, 2004, 2006, 2008, 2010)
    )
    results = jacobson.house(Store()).select("year", "district", true="dem_share")
    races = forecasts.filter(pl.col("sd") > 0).join(results.drop_nulls(), on=["year", "district"])
    assert races.height > 1850
    assert ((races["dem_share"] - races["true"]) ** 2).mean() ** 0.5 <= 0.058
    assert ((races["dem_share"] > 0.5) != (races["true"] > 0.5)).mean() <= 0.075
