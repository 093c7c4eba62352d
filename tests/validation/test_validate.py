import numpy as np
import polars as pl
import pytest

import hustings
from hustings.simulate.rollcalls import legislature
from hustings.validation.classification import SessionTest, count_errors, fit_logits
from hustings.validation.summaries import Bootstrap, accuracy, within_party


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
    table = hustings.validate(scores, votes=votes).table.filter(role="measure")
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
    table = hustings.validate(scores, votes=truth.wide(), ceilings=False).table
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


def scored(chamber, **measures):
    return chamber.votes.members.select("id").with_columns(**measures)


def counted(votes, scores, parties):
    members = pl.DataFrame({"score": scores, "party": parties}).with_row_index("seat")
    members = members.with_columns(measure=pl.lit("m"), role=pl.lit("measure"), person="seat")
    return count_errors(SessionTest(votes, members, folds=5, seed=0))[0]


def test_leaving_one_out_agrees_with_a_plain_loop():
    chamber = legislature(14, 25, seed=1)
    votes, x = chamber.votes.votes, chamber.positions[:, 0]
    parties = chamber.votes.members["party"].to_numpy()
    ours = counted(votes, x, parties)
    for i in range(14):
        others = np.arange(14) != i
        fit = fit_logits(votes[others], x[others])
        wrong = votes[i] * (fit.intercept + fit.slope * x[i]) < 0
        lead = votes[i] * votes[others & (parties == parties[i])].sum(axis=0)
        assert ours["cv_errors"][i] == wrong.sum()
        assert ours["cv_party_errors"][i] == (lead < 0).sum() + (votes[i][lead == 0] != 0).sum() / 2


def test_cross_validation_takes_away_what_a_small_sample_flatters():
    chamber = legislature(12, 300, seed=2)
    noise = np.random.default_rng(0).normal(size=12) * 0.1 + np.arange(12) % 2
    row = hustings.validate(scored(chamber, m=noise), votes=chamber.votes).table.row(0, named=True)
    assert row["improvement"] > 0.05 and row["cv_improvement"] < 0.02


def test_intervals_cover_the_values_of_a_large_population():
    chamber, random = legislature(4000, 60, seed=5), np.random.default_rng(0)
    votes, x = chamber.votes.votes, chamber.positions[:, 0]
    score, parties = x + random.normal(0, 0.4, 4000), chamber.votes.members["party"].to_numpy()

    def figures(rows, draws):
        members = counted(votes[rows], score[rows], parties[rows])
        members = members.with_columns(benchmark=x[rows], body=0)
        gain = accuracy(members, ["measure"], Bootstrap(draws, 0))
        fit = within_party(members.filter(party="D"), ["party"], Bootstrap(draws, 0))
        return gain["cv_lower", "cv_improvement", "cv_upper"].row(0), fit[
            "lower", "r2", "upper"
        ].row(0)

    truth = [value for _, value, _ in figures(np.arange(4000), 0)]
    samples = [figures(random.choice(4000, 200, replace=False), 300) for _ in range(50)]
    for k in (0, 1):
        assert np.mean([sample[k][0] <= truth[k] <= sample[k][2] for sample in samples]) >= 0.85


def test_pairs_are_compared_on_the_members_who_have_both():
    chamber = legislature(80, 150, seed=4)
    x = chamber.positions[:, 0]
    rough = pl.Series(x + np.random.default_rng(0).normal(0, 1, 80)).scatter(range(30), None)
    scores = scored(chamber, true=x, rough=rough)
    result = hustings.validate(scores, votes=chamber.votes)
    alone = hustings.validate(scores.drop_nulls(), votes=chamber.votes, ceilings=False).table
    pair = result.details["paired"].filter(measure="true", versus="rough").row(0, named=True)
    assert [pair["improvement"], pair["versus_improvement"]] == pytest.approx(
        alone["improvement"].to_list()
    )
    assert pair["n"] == 50 and pair["lower"] > 0
    coverage = result.details["coverage"].filter(measure="rough")
    assert coverage["coverage"].to_list() == [25 / 40, 25 / 40]
    assert result.table["measure"].to_list()[2:] == [
        "Party",
        "DW-NOMINATE",
        "Optimal Classification",
    ]
    assert result.details["by_party"].filter(measure="true")["n"].to_list() == [40, 40]


def test_swapping_the_parties_and_reversing_the_rows_changes_nothing():
    chamber = legislature(40, 60, seed=6)
    scores, votes = scored(chamber, m=chamber.positions[:, 0]), chamber.wide()
    one = hustings.validate(scores, votes=votes).table
    swapped = votes.with_columns(pl.col("party").replace({"D": "R", "R": "D"})).reverse()
    other = hustings.validate(scores.with_columns(-pl.col("m")).reverse(), votes=swapped).table
    for name, mirror in (("cv_improvement",) * 2, ("lower",) * 2, ("r2_dem", "r2_rep")):
        assert one[name][0] == pytest.approx(other[mirror][0])


def test_degenerate_input():
    chamber = legislature(20, 40)
    votes, scores = chamber.wide(), scored(chamber, m=chamber.positions[:, 0])
    one = hustings.validate(scores.head(1), votes=votes)
    assert one.table["pcp", "improvement", "n"].row(0) == (1, None, 1) and one.plot().to_dict()
    flat = hustings.validate(scored(chamber, m=1.0), votes=votes).table
    assert flat["improvement"][0] < 0 and flat["r2_dem"][0] is None
    assert (
        "r2_rep" not in hustings.validate(scores, votes=votes.with_columns(party=pl.lit("D"))).table
    )
    apart = hustings.validate(scores, votes=votes.with_columns(session=pl.col("id").cast(int) > 10))
    assert apart.table["n"][0] == 20 and "cannot be fitted" in apart.notes[0]
    for problem, bad_scores, bad_votes in (
        ("needs parties", scores.select("id", "m"), votes.drop("party")),
        ("unanimous", scores, votes.select("id", "party", v=1)),
        ("finite", scored(chamber, m=np.r_[np.inf, np.ones(19)]), votes),
        ("no column of scores", scored(chamber, m=pl.lit("left")), votes),
        ("there twice", pl.concat([scores, scores.with_columns(m=0.5)]), votes),
        ("neither a file", "no-such-measure", votes),
    ):
        with pytest.raises(hustings.InputError, match=problem):
            hustings.validate(bad_scores, votes=bad_votes)


def test_the_command_exports_tables_and_charts(cli, tmp_path):
    chamber = legislature(30, 50)
    chamber.wide().write_csv(tmp_path / "votes.csv")
    scored(chamber, my_measure=chamber.positions[:, 0]).write_csv(tmp_path / "scores.csv")
    outs = [
        part for end in ("csv", "md", "tex", "svg") for part in ("--out", tmp_path / f"t.{end}")
    ]
    assert (
        cli("validate", tmp_path / "scores.csv", "--votes", tmp_path / "votes.csv", *outs)[0] == 0
    )
    assert pl.read_csv(tmp_path / "t.csv").columns[:5] == [
        "measure",
        "pcp",
        "pcp_party",
        "improvement",
        "n",
    ]
    assert r"my\_measure" in (tmp_path / "t.tex").read_text()
    assert "R² = " in (tmp_path / "t.svg").read_text(encoding="utf-8")


def test_the_papers_tables(data):
    result = hustings.replicate_tausanovitch_warshaw()
    rows = result.table.filter(pl.col("table").is_in([2, 4]))
    rows = rows.filter(pl.col("measure").is_in(["Party", "DW-NOMINATE", "Optimal Classification"]))
    assert rows.height == 6 and (rows["pcp"] - rows["published_pcp"]).abs().max() < 0.003
    house = rows.filter(table=2, measure="DW-NOMINATE").row(0, named=True)
    assert [round(house[name], 3) for name in ("pcp", "improvement", "n")] == [0.929, 0.146, 3094]
    assert result.table.filter(measure="NPAT")["data"].item().startswith("missing")
    change = result.details["figure_3_change"].row(0, named=True)
    assert change["right_part"] > 4 * change["left_part"] > 0
    assert result.details["table_6"]["estimate"].count() == 20
