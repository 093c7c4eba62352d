"""Target lists, on made-up races and on today's record."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

import hustings
from hustings.money.autumn import days_to_autumn, resolved_share

SHARES = np.array([0.2, 0.3, 0.42, 0.45, 0.48, 0.51, 0.54, 0.57, 0.7, 0.8])
TABLE = pl.DataFrame(
    {
        "district": [f"CA-{n:02d}" for n in range(1, 11)],
        "dem_share": SHARES,
        "holder": [*"DRRDRDRDDR"],
    }
)
EARLY = {"year": 2028, "as_of": "2027-01-04", "district_sd": 0.04, "national_sd": 0.03}


def test_the_chance_of_being_in_play_matches_simulated_autumns():
    table = hustings.targets(TABLE, party="D", **EARLY).table.sort("district")
    resolved = resolved_share(days_to_autumn(2028, date(2027, 1, 4)))
    random = np.random.default_rng(0)
    autumn = SHARES + 0.05 * np.sqrt(resolved) * random.normal(size=(200_000, 1))
    chance = norm.cdf(autumn, 0.5, 0.05 * np.sqrt(1 - resolved))
    in_play = ((chance >= 0.05) & (chance <= 0.95)).mean(axis=0)
    np.testing.assert_allclose(table["in_play_prob"], in_play, atol=0.004)
    close = norm.cdf(0.525, SHARES, 0.05) - norm.cdf(0.475, SHARES, 0.05)
    np.testing.assert_allclose(table["close_prob"], close, atol=1e-6)


def test_tiers_follow_the_holder_and_one_partys_defence_is_the_others_offence():
    ours, theirs = (hustings.targets(TABLE, party=party, **EARLY) for party in "DR")
    assert ours.table.columns[:3] == ["district", "tier", "in_play_prob"]
    assert ours.table["in_play_prob"].is_sorted(descending=True)
    tiers = ours.table.sort("district")["tier"].to_list()
    assert tiers[:2] + tiers[-2:] == ["likely loss", "out of reach", "safe", "likely gain"]
    assert tiers[4:6] == ["offence 1", "defence 1"]
    assert "lost without a close race: CA-01" in repr(ours)
    assert theirs.table["district"].equals(ours.table["district"])
    assert (theirs.table["stance"] != ours.table["stance"]).all()
    np.testing.assert_allclose(theirs.table["in_play_prob"], ours.table["in_play_prob"], atol=1e-9)
    assert ours.plot().to_dict() and ours.tiers["races"].sum() == 10


def test_a_late_list_is_surer_than_an_early_one():
    early, late = (
        hustings.targets(TABLE, party="D", **EARLY | {"as_of": day}).table["in_play_prob"]
        for day in ("2027-01-04", "2028-11-06")
    )
    assert late[0] > early[0] and late[-1] <= early[-1]


def test_a_bare_table_says_what_is_assumed():
    result = hustings.targets(TABLE.drop("holder"), party="republican")
    assert {"forecast-undated", "holder-assumed"} <= {note.code for note in result.notes}
    assert result.table.filter(district="CA-05")["tier"].item() == "defence 1"
    with pytest.raises(hustings.InputError, match="party must be"):
        hustings.targets(TABLE, party="Green")


def test_a_saved_forecast_gives_the_same_list_as_the_year(data, cli, tmp_path):
    forecast = hustings.forecast(2024, office="senate", as_of="2023-01-06")
    forecast.save(tmp_path / "early.forecast")
    out = tmp_path / "targets.csv"
    assert (
        cli("targets", "--forecast", tmp_path / "early.forecast", "--party", "D", "--out", out)[0]
        == 0
    )
    saved, made = pl.read_csv(out), hustings.targets(forecast, party="D").table
    assert saved.select("district", "tier").equals(made.select("district", "tier"))
    stances = dict(saved.select("district", "stance").rows())
    assert (stances["MT"], stances["TX"]) == ("defence", "offence")
