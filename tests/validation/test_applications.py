"""Polarization and district bias."""

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.errors import InputError
from hustings.simulate.rollcalls import legislature
from hustings.validation.applications import bias_regressions

CANDIDATES = pl.DataFrame(
    {
        "id": list("abcdeabcde"),
        "year": [2012] * 5 + [1998] * 5,
        "party": ["D", "D", "R", "R", "Green"] * 2,
        "incumbent": ["yes", "no", "yes", "no", "no"] * 2,
        "m": [-2.0, -4, 5, 9, -9, -1, -3, 1, 3, -9],
    }
)


def test_polarization_that_can_be_checked_on_paper():
    result = hustings.polarization(CANDIDATES)
    assert result.table["group", "period", "left_mean", "right_mean", "gap"].rows() == [
        ("all", 1998, -2, 2, 4),
        ("all", 2012, -3, 7, 10),
        ("incumbents", 1998, -1, 1, 2),
        ("incumbents", 2012, -2, 5, 7),
    ]
    assert result.table["se"].to_list() == pytest.approx([2**0.5, 5**0.5, None, None])
    assert result.details["change"]["change", "left_part", "right_part"].rows() == [
        (6, 1, 5),
        (5, 1, 4),
    ]
    assert result.dropped["id"].to_list() == ["e"] and result.plot().to_dict()


def test_polarization_mirrors_and_takes_any_two_parties():
    mirrored = CANDIDATES.with_columns(
        -pl.col("m"), pl.col("party").replace({"D": "Tory", "R": "Labour"})
    )
    result = hustings.polarization(mirrored)
    assert result.table["left_party"][0] == "Labour"
    assert result.details["change"]["change", "left_part", "right_part"].row(0) == (6, 5, 1)


def test_polarization_needs_parties_and_times():
    assert not hustings.polarization(CANDIDATES.head(5)).headline()
    with pytest.raises(InputError, match="two parties"):
        hustings.polarization(CANDIDATES.drop("party"))
    with pytest.raises(InputError, match="each score's time"):
        hustings.polarization(CANDIDATES.head(5).drop("year"))


def panel(random, people, sessions, bend):
    """People who keep their position, district and most of their error across sessions."""
    x, z, quirk = np.repeat(random.normal(size=(3, people)), sessions, axis=1)
    score = x + bend * x * z + quirk + random.normal(0, 0.3, len(x))
    person = np.repeat(np.arange(people), sessions)
    rows = pl.DataFrame({"person": person, "score": score, "benchmark": x, "rep_pres": z})
    return rows.with_columns(measure=pl.lit("m"), party=pl.lit("D"))


def test_bias_regression_matches_statsmodels():
    from statsmodels.regression.linear_model import OLS

    rows = panel(np.random.default_rng(0), 60, 1, 0.5)
    y, x, z = rows.select((c - c.mean()) / c.std() for c in rows[:, 1:4]).to_numpy().T
    theirs, ours = OLS(y, np.column_stack([x, z, x * z, np.ones(60)])).fit(), bias_regressions(rows)
    np.testing.assert_allclose(ours["estimate"], theirs.params)
    np.testing.assert_allclose(ours["ols_se"], theirs.bse)
    np.testing.assert_allclose(ours["se"], theirs.HC3_se * np.sqrt(59 / 60))
    assert ours["r2"][0] == pytest.approx(theirs.rsquared)


def test_repeated_members_do_not_make_bias_out_of_nothing():
    random = np.random.default_rng(1)
    fits = pl.concat(bias_regressions(panel(random, 80, 5, 0)) for _ in range(150))
    fits = fits.filter(term="interaction")
    assert (fits["p"] < 0.05).mean() < 0.1
    assert (fits["estimate"].abs() > 1.96 * fits["ols_se"]).mean() > 0.25


def test_a_measure_that_panders_is_caught_in_any_legislature(cli, tmp_path):
    chamber = legislature(200, 300, seed=1)
    x, lean = chamber.positions[:, 0], np.random.default_rng(2).uniform(0.3, 0.7, 200)
    scores = chamber.votes.members.select("id").with_columns(
        rep_pres=lean, honest=x, bent=x + 4 * lean
    )
    result = hustings.district_bias(scores, votes=chamber.votes)
    vote = result.table.filter(term="rep_pres")
    assert vote.filter(measure="bent")["estimate"].min() > 0.4
    assert vote.filter(measure="honest")["estimate"].abs().max() < 0.08
    inside = hustings.validate(scores, votes=chamber.votes, ceilings=False).details["district_bias"]
    assert inside["estimate"].to_list() == pytest.approx(result.table["estimate"].to_list())
    assert result.plot().to_dict()
    scores.drop("rep_pres").write_csv(tmp_path / "scores.csv")
    chamber.wide().write_csv(tmp_path / "votes.csv")
    code, _, message = cli(
        "district-bias", tmp_path / "scores.csv", "--votes", tmp_path / "votes.csv"
    )
    assert code == 1 and "rep_pres" in message
