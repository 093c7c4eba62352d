import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hustings
from hustings.simulate import placements


def covered(table, truth):
    both = table.join(truth, on="id")
    true = (both["score_right"] - both["score_right"].mean()) / both["score_right"].std()
    return true.is_between(both["lower"], both["upper"]).to_list()


@given(st.integers(0, 10**6), st.integers(3, 8))
def test_complete_cases_give_the_papers_eigenvector(seed, width):
    random = np.random.default_rng(seed)
    placed = np.outer(random.normal(1, 1, 30), np.arange(width)) + random.normal(size=(30, width))
    designs = [np.column_stack([np.ones(width), row]) for row in placed]
    expected = np.linalg.eigh(sum(x @ np.linalg.pinv(x) for x in designs))[1][:, -2]
    score = hustings.aldrich_mckelvey(pl.DataFrame(placed)).table["score"].to_numpy()
    assert np.abs(score) == pytest.approx(np.abs(expected) * np.sqrt(width - 1), abs=1e-7)


@pytest.mark.parametrize("self_last", [False, True])
def test_agrees_with_aldmck_and_missing_stays_missing(data, self_last):
    folder = data / "reference/lc1980"
    rows = pl.read_csv(folder / "placements.csv")
    fit = hustings.aldrich_mckelvey(rows.select(pl.exclude("Self"), "Self") if self_last else rows)
    peer = pl.read_csv(folder / "aldmck_stimuli.csv").sort("stimulus")["position"]
    assert fit.table["score"].to_numpy() / 5**0.5 == pytest.approx(peer, abs=1e-8)
    peers = pl.read_csv(folder / "aldmck_respondents.csv").drop_nulls().cast({"id": pl.String})
    both = fit.details["raters"].join(peers, left_on="rater", right_on="id")
    assert both["score"].to_numpy() / 5**0.5 == pytest.approx(both["idealpt"], abs=1e-7)
    assert both["reversed"].to_list() == (both["weight"] < 0).to_list()


def test_agrees_with_jags(data):
    fit = hustings.aldrich_mckelvey(data / "reference/lc1980/placements.csv", bayes=True)
    peer = pl.read_csv(data / "reference/lc1980/bam_stimuli.csv").sort("stimulus")
    assert fit.table["score"].to_numpy() == pytest.approx(peer["mean"], abs=0.006)
    assert fit.table["sd"].to_numpy() == pytest.approx(peer["sd"], rel=0.1)
    assert fit.diagnostics["converged"]


@pytest.mark.parametrize("bayes", [False, True])
def test_a_national_survey_is_recovered(bayes):
    inside = []
    for seed in range(3):
        truth = placements.survey(60, 600, seed=seed)
        fit = hustings.aldrich_mckelvey(truth.rows, bayes=bayes, draws=2000)
        inside += covered(fit.table, truth.candidates)
    assert 0.89 < np.mean(inside) < 0.995
    raters = fit.details["raters"].cast({"rater": pl.Int64}).join(truth.citizens, on="rater")
    assert (raters["reversed"] == (raters["stretch_right"] < 0)).mean() > 0.98
    assert raters.select(pl.corr("score", "score_right", method="spearman")).item() > 0.7
    if bayes:
        scale = truth.candidates["score"]
        true = (raters["score_right"] - scale.mean()) / scale.std()
        assert true.is_between(raters["lower"], raters["upper"]).mean() == pytest.approx(
            0.95, abs=0.03
        )


def test_order_changes_nothing_and_a_mirrored_scale_follows_the_parties():
    truth = placements.survey(8, 150)
    mirrored = truth.rows.reverse().with_columns(placement=8 - pl.col("placement"))
    one, other = (
        hustings.aldrich_mckelvey(rows, members=truth.candidates) for rows in (truth.rows, mirrored)
    )
    assert one.table["score"].to_numpy() == pytest.approx(other.table["score"], abs=1e-7)
    assert one.details["raters"]["reversed"].equals(other.details["raters"]["reversed"])


def test_groups_that_share_one_anchor_are_refused():
    rows = pl.DataFrame(
        [
            (f"{group}{rater}", id_, place + rater / 10 * place**2)
            for group, ids in {"n": "abz", "s": "cdz"}.items()
            for rater in range(3)
            for place, id_ in enumerate(ids)
        ],
        ["rater", "id", "placement"],
        orient="row",
    )
    with pytest.raises(hustings.InputError, match=r"\(a, b, z\) and a group of 2 \(c, d\)"):
        hustings.aldrich_mckelvey(rows)


@pytest.mark.parametrize("bayes", [False, True])
def test_raters_without_error_give_the_truth(bayes):
    placed = np.outer([1, 2, 0.5, -1, 3], [-1.5, 0, 0.5, 1]) + np.arange(5)[:, None]
    score = hustings.aldrich_mckelvey(pl.DataFrame(placed), bayes=bayes).table["score"].to_numpy()
    assert score == pytest.approx(np.array([-1.5, 0, 0.5, 1]) / np.sqrt(3.5 / 3), abs=0.05)


def test_experts_by_hand():
    rows = pl.DataFrame(
        {"rater_party": ["D", "Independent", "R", "D"], "x": [4, 3, 1, None], "y": [None] * 3 + [6]}
    )
    fit = hustings.experts(rows)
    assert fit.table["score"].to_list() == pytest.approx([3, 5])
    assert fit.table["raters"].to_list() == [3, 1]
    assert fit.details["biases"]["bias"].to_list() == pytest.approx([1, -2])
    partisans = hustings.experts(rows.filter(pl.col("rater_party") != "Independent"))
    assert partisans.table["score"].to_list() == pytest.approx([2.5, 4.5])


def test_experts_intervals_cover_and_beat_plain_means():
    parts = []
    for seed in range(10):
        truth = placements.expert_panel(40, 150, seed=seed)
        table = hustings.experts(truth.rows, members=truth.candidates).table
        parts.append(
            table.join(truth.candidates.select("id", true=4 + 1.5 * pl.col("score")), on="id")
        )
    both = pl.concat(parts)
    assert both["true"].is_between(both["lower"], both["upper"]).mean() == pytest.approx(
        0.95, abs=0.03
    )
    assert (both["score"] - both["true"]).std() < 0.85 * (both["uncorrected"] - both["true"]).std()


def test_real_files_from_the_command_line(cli, data, tmp_path):
    folder, out = data / "positions/placements", tmp_path / "scores.csv"

    def scores(method, name, *options):
        assert cli("scale", method, folder / f"{name}.csv.gz", *options, "--out", out)[0] == 0
        return dict(pl.read_csv(out, schema_overrides={"id": pl.String})["id", "score"].rows())

    code, _, message = cli("scale", "aldrich-mckelvey", folder / "anes1980_libcon.csv.gz")
    assert code == 1 and "--missing 8,9" in message
    anes = scores("aldrich-mckelvey", "anes1980_libcon", "--missing", "8,9")
    assert anes["Reagan"] == pytest.approx(0.5819244728 * 5**0.5)
    vignettes = scores("aldrich-mckelvey", "ches_eu_experts")
    assert vignettes["b"] < vignettes["a"] < vignettes["c"]
    for method in ("aldrich-mckelvey", "experts"):
        cces = scores(method, "cces2018_sample_placements")
        assert cces["Kamala Harris"] < cces["Supreme Court"] < cces["Ted Cruz"]


@pytest.mark.parametrize("bayes", [False, True])
@pytest.mark.parametrize(
    "rows",
    [[(1, 2, 3)], [(4, 4, 4), (2, 2, 2)], [(1e-200, 0.0, 3e-200)] * 2],
    ids=["one rater", "all alike", "alike to rounding"],
)
def test_too_little_to_scale(rows, bayes):
    with pytest.raises(hustings.InputError, match="Too little"):
        hustings.aldrich_mckelvey(pl.DataFrame(rows, list("abc"), orient="row"), bayes=bayes)
