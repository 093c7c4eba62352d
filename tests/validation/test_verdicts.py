"""Whether a measure passed, who counts in which party, and the unfolding benchmark."""

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.simulate.rollcalls import legislature
from hustings.validation.classification import fit_curves


def verdicts(result):
    return dict(result.table.filter(role="measure")["measure", "verdict"].rows())


def test_each_kind_of_measure_gets_its_verdict():
    chamber, random = legislature(200, 200, seed=3), np.random.default_rng(0)
    x, democrat = chamber.positions[:, 0], chamber.votes.members["party"].to_numpy() == "D"
    centre = x[democrat].mean()
    scores = chamber.votes.members.select("id").with_columns(
        true=x,
        one_party=np.where(democrat, centre + random.normal(0, 0.01, 200), x),
        party_only=np.where(democrat, -1, 1) + random.normal(0, 0.1, 200),
        dwdime=x,
        few=pl.Series(x).scatter(range(5, 200), None),
    )
    result = hustings.validate(scores, votes=chamber.votes, ceilings=False)
    assert verdicts(result) == {
        "true": "passed",
        "one_party": "passed in part",
        "party_only": "failed",
        "dwdime": "circular",
        "few": "untested",
    }
    assert result.headline()[0] == "Passed: true."
    assert len(" ".join(result.headline()).split()) < 60

    [line] = hustings.validate(
        scores, votes=chamber.votes, measure="one_party", ceilings=False
    ).headline()
    assert "passed in part" in line and "of the differences among Democrats" in line


def test_a_scaling_of_the_same_votes_is_circular_and_of_others_is_not(tmp_path):
    votes = legislature(60, 160, seed=1).wide()
    people, items = votes.select("id", "party"), votes.select("^v\\d+$")
    first, second = (
        people.hstack(part).with_columns(session=pl.lit(label))
        for part, label in ((items[:, :80], "a"), (items[:, 80:], "b"))
    )
    fit = hustings.irt(first)
    fit.save(tmp_path / "fit.csv")
    for scores in (fit, tmp_path / "fit.csv"):
        assert verdicts(hustings.validate(scores, votes=first, ceilings=False)) == {
            "score": "circular"
        }
    carried = fit.table.select("id", "score")
    assert verdicts(hustings.validate(carried, votes=second, ceilings=False)) == {"score": "passed"}


def test_the_interval_of_a_difference_is_in_the_same_units():
    chamber = legislature(60, 100, seed=2)
    x = chamber.positions[:, 0]
    scores = chamber.votes.members.select("id").with_columns(true=x, rough=x.round())
    result = hustings.validate(scores, votes=chamber.votes, ceilings=False)
    words, row = result.glossary("paired"), result.details["paired"]
    low, middle, high = (
        float(words[name].texts(row[name])[0]) for name in ("lower", "difference", "upper")
    )
    assert low < middle < high
    assert middle == pytest.approx(100 * row["difference"][0], abs=0.06)


def test_curves_match_statsmodels_and_leave_straight_votes_alone():
    from statsmodels.discrete.discrete_model import Logit

    random = np.random.default_rng(0)
    x = random.normal(size=2000)
    index = np.column_stack([1 + 0.5 * x - 1.5 * x**2, 2 * x])
    yea = random.random(index.shape) < 1 / (1 + np.exp(-index))
    fit = fit_curves(np.where(yea, 1, -1).astype(np.int8), x)
    theirs = Logit(yea[:, 0], np.column_stack([np.ones(2000), x, x**2])).fit(disp=False).params
    assert [fit.intercept[0], fit.slope[0], fit.curvature[0]] == pytest.approx(theirs, abs=0.005)
    assert fit.curvature[1] == 0


def test_only_unfolding_credits_the_truth_when_the_ends_oppose_the_middle():
    """Simulated: on a third of the votes, both ends vote nay."""
    random = np.random.default_rng(1)
    x = np.sort(random.normal(size=150))
    straight = 3 * (x[:, None] - random.normal(0, 0.8, 120)) * random.choice([-1, 1], 120)
    peaked = 3 * (random.uniform(0.4, 1.2, 60) - (x[:, None] - random.normal(-0.4, 0.2, 60)) ** 2)
    index = np.hstack([straight, peaked])
    cast = pl.DataFrame((index + random.normal(size=index.shape) > 0).astype(int))
    people = pl.DataFrame({"id": range(150), "party": ["D"] * 75 + ["R"] * 75})
    scores, votes = people.select("id", true=x), people.hstack(cast)
    plain, unfolded = (
        hustings.validate(scores, votes=votes, benchmark=name, ceilings=False).table.row(
            0, named=True
        )
        for name in ("nominate", "unfolding")
    )
    assert 1 - unfolded["r2_dem"] < min(0.05, (1 - plain["r2_dem"]) / 2)
    assert unfolded["cv_improvement"] > plain["cv_improvement"] + 0.1
    with pytest.raises(hustings.InputError, match="nominate, unfolding"):
        hustings.validate(scores, votes=votes, benchmark="irt")


def test_an_independent_sits_with_their_caucus_or_with_nobody(data):
    house = hustings.validate("cfscore,dwdime", chamber="house", congress=116, ceilings=False)
    assert house.table["r2_dem"][0] < 0.01  # it is 0.036 with Amash among the Democrats
    assert verdicts(house)["dwdime"] == "circular"
    alone = house.dropped.filter(reason="sat with neither party")["id"]
    assert alone.str.contains("(?i)amash").any()

    bias = hustings.district_bias("twitter_2018", chamber="senate", congress=116)
    senators = bias.details["members"]
    sanders = senators.filter(pl.col("name").str.contains("(?i)sanders")).row(0, named=True)
    # Trump had 34.8% of Vermont's two-party vote in 2016, and 48.9% of the nation's.
    assert (sanders["party"], round(sanders["rep_pres"], 2)) == ("D", -0.14)
    assert set(bias.table["party"]) == {"D", "R"} and senators["rep_pres"].null_count() == 0
