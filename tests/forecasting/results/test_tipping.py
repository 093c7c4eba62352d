from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import integrate, stats

import hustings
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.conditioning import LinkedShare

MEANS, SD = np.array([0.56, 0.52, 0.5, 0.45]), 0.03
RACES = pl.DataFrame({"district": ["PA-01", "PA-07", "NY-17", "OH-09"], "dem_share": MEANS})


def exact(rank):
    """Each race's chance of being the rank-th largest. A uniform swing changes no order."""

    def density(share, race):
        counts = np.ones(1)
        for above in stats.norm.sf(share, np.delete(MEANS, race), SD):
            counts = np.convolve(counts, [1 - above, above])
        return stats.norm.pdf(share, MEANS[race], SD) * counts[rank - 1]

    return np.array([integrate.quad(density, 0.2, 0.8, args=(race,))[0] for race in range(4)])


def chances(forecast):
    table = RACES.join(forecast.tipping().table, on="district", maintain_order="left")
    return table["tipping_prob"].to_numpy()


@pytest.fixture(scope="module")
def forecast():
    return hustings.load_forecast(RACES, district_sd=SD, seats_needed=3)


def test_it_agrees_with_the_integral_over_order_statistics(forecast):
    assert chances(forecast) == pytest.approx(exact(3), abs=0.01)


def test_a_tie_moves_it_towards_whoever_breaks_the_tie(forecast):
    even = Chamber(races=4, needed=3, can_tie=True)
    unbroken = forecast.with_chambers(even)
    assert chances(unbroken) == pytest.approx((exact(2) + exact(3)) / 2, abs=0.01)
    democratic = replace(even, tie_break=LinkedShare(0.9, 0.01, np.zeros(1)))
    assert chances(forecast.with_chambers(democratic)) == pytest.approx(exact(2), abs=0.01)


def test_a_race_worth_a_majority_always_tips_it(forecast):
    weighted = forecast.with_chambers(Chamber(races=4, weights=(1, 1, 1, 4), needed=4))
    assert chances(weighted).tolist() == [0, 0, 0, 1]


def test_district_narrows_every_table_or_says_why_not(forecast, cli, tmp_path):
    forecast.save(saved := tmp_path / "a.forecast")
    out = tmp_path / "a.csv"

    def run(*options):
        return cli("forecast", "--saved", saved, *options, "--out", out)

    assert run("--table", "tipping", "--district", "pa 7")[0] == 0
    assert pl.read_csv(out)[:, :2].rows() == [("PA-07", pytest.approx(exact(3)[1], abs=0.01))]
    assert run("--district", "Pennsylvania")[0] == 0
    assert pl.read_csv(out)["district"].to_list() == ["PA-01", "PA-07"]
    assert run("--draws", 3, "--district", "OH-09")[0] == 0
    assert pl.read_csv(out).columns == ["draw", "dem_seats", "OH-09"]
    assert "no races" in run("--table", "seats", "--district", "PA-07")[2]
    assert "no race 'TX-01'" in run("--district", "TX-01")[2]
