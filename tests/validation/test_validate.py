import numpy as np
import polars as pl
import pytest

import hustings
from hustings.simulate.rollcalls import legislature
from hustings.validation.logits import fit_logits


def test_a_case_that_can_be_checked_on_paper():
    votes = pl.DataFrame(
        {
            "id": ["a", "b", "c", "d", "e", "f"],
            "party": ["D", "D", "D", "R", "R", "R"],
            "party_line": [1, 1, 1, 0, 0, 0],
            "one_crosses": [1, 1, 0, 0, 0, 0],
            "other_crosses": [1, 1, 1, 1, 0, 0],
            "unanimous": [1, 1, 1, 1, 1, 1],
        }
    )
    scores = pl.DataFrame(
        {"id": list("fedcba"), "order": [6, 5, 4, 3, 2, 1], "side": [1, 1, 1, 0, 0, 0]}
    )
    table = hustings.validate(scores, votes=votes).table
    assert table["measure"].to_list() == ["order", "side"]
    assert table["pcp"].to_list() == pytest.approx([1, 16 / 18])
    assert table["pcp_party"].to_list() == pytest.approx([16 / 18, 16 / 18])
    assert table["improvement"].to_list() == pytest.approx([1, 0])


def test_logits_recover_simulated_coefficients():
    random = np.random.default_rng(0)
    scores = random.normal(3, 2, 4000)
    chance = 1 / (1 + np.exp(-(np.outer(scores, [1, -0.5]) + np.array([-2, 1]))))
    fit = fit_logits(np.where(random.random(chance.shape) < chance, 1, -1).astype(np.int8), scores)
    np.testing.assert_allclose(fit.slope, [1, -0.5], atol=0.08)
    np.testing.assert_allclose(fit.intercept, [-2, 1], atol=0.2)


def test_truth_beats_noise_and_the_scale_of_a_measure_does_not_matter():
    truth = legislature(120, 200, seed=3)
    x = truth.positions[:, 0]
    noisy = x + np.random.default_rng(1).normal(0, 0.8, len(x))
    scores = truth.votes.members.select("id").with_columns(
        true=x, flipped=7 - 1000 * x, noisy=noisy
    )
    table = hustings.validate(scores, votes=truth.wide()).table
    true, flipped, noise = table["improvement"]
    assert true == pytest.approx(flipped)
    assert true > 0.2 > noise
    assert table["r2_dem"][0] > 0.85 > table["r2_dem"][2]


def test_scores_that_match_nobody_are_refused():
    scores = pl.DataFrame({"id": ["x"], "m": [1.0]})
    with pytest.raises(hustings.InputError):
        hustings.validate(scores, votes=legislature(20, 40).wide())


def test_logits_match_r(data):
    [votes] = hustings.roll_calls(data / "reference/h112/votes.csv.gz")
    peer = pl.read_csv(data / "reference/h112/wnominate_1d_legislators.csv")
    x = votes.members.join(
        peer.with_columns(pl.col("id").cast(pl.String)), on="id", how="left", maintain_order="left"
    )["coord1D"]
    fit = fit_logits(votes.votes[x.is_not_null().to_numpy()], x.drop_nulls().to_numpy())
    ours = votes.items.with_columns(a=fit.intercept, b=fit.slope, apart=fit.separated)
    both = pl.read_csv(data / "reference/h112/glm_rollcalls.csv").join(
        ours, left_on="rollcall", right_on="item"
    )
    finite = both.filter(~pl.col("separated").cast(pl.Boolean))
    assert finite.height > 1300
    np.testing.assert_allclose(finite["b"], finite["slope"], rtol=1e-3, atol=1e-4)
    np.testing.assert_allclose(finite["a"], finite["intercept"], rtol=1e-3, atol=1e-4)


def test_table_2_of_the_paper(data, cli, tmp_path):
    scores, out = data / "positions/dwnominate_legacy/HL_SL01113D21_BSSE.csv.gz", tmp_path / "t.csv"
    assert (
        cli("validate", scores, "--chamber", "house", "--congress", "107-113", "--out", out)[0] == 0
    )
    row = pl.read_csv(out).row(0, named=True)
    assert row["n"] == 3094
    assert [round(row[name], 3) for name in ("pcp_party", "pcp", "improvement")] == [
        0.917,
        0.929,
        0.146,
    ]
