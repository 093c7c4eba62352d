import numpy as np
import polars as pl

import hustings
from hustings.money.effect import money_effects


def simulated(seed):
    """Money follows a district's lasting strength, which biases comparisons across districts."""
    random = np.random.default_rng(seed)
    strength = np.tile(random.normal(0, 0.04, 60), 3)
    ratio = 10 * strength + random.normal(0, 0.5, 180)
    year = np.repeat([2010, 2012, 2014], 60)
    share = 0.5 + strength + 0.01 * ratio + (year - 2012) / 100 + random.normal(0, 0.01, 180)
    races = {
        "year": year,
        "previous_year": year - 2,
        "seat": np.tile(np.arange(60), 3),
        "dem_share": share,
    }
    races |= {"dem_spent": 1e7 * np.exp(ratio), "incumbent": random.integers(-1, 2, 180)}
    return pl.DataFrame(races).with_columns(
        rep_spent=1e7, lean=0.0, redrawn=False, dem_id=1, rep_id=2
    )


def test_changes_within_districts_recover_a_simulated_effect():
    tables = pl.concat(money_effects(simulated(seed)) for seed in range(30))
    within = tables.filter(design="within districts")
    assert ((within["lower"] < 0.01) & (within["upper"] > 0.01)).mean() >= 0.8
    assert abs(within["theta"].mean() - 0.01) < 0.001
    assert tables.filter(design="across districts")["theta"].mean() > 0.03


def test_real_estimates_shrink_as_the_design_tightens(data):
    theta = dict(hustings.money_effect().table.select("design", "theta").iter_rows())
    assert theta["across districts, no controls"] > theta["within districts"] > 0
