"""``irt`` with draws."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hustings
from hustings import InputError
from hustings.simulate.rollcalls import legislature, voting

SHORT = {"draws": 200, "max_draws": 200, "chains": 2}


def standard(values):
    return (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)


@pytest.fixture(scope="module")
def chamber():
    return legislature(101, 200, seed=3)


@pytest.fixture(scope="module")
def fit(chamber):
    return hustings.irt(chamber.votes, draws=100)


def test_senate_agrees_with_ideal(data):
    """The reference is pscl's ``ideal``: 16,000 standardised draws under the same priors."""
    folder = data / "reference/s109"
    ours = hustings.irt(folder / "votes.csv.gz", draws=1000, priors="pscl")
    theirs = pl.read_csv(folder / "ideal_1d_legislators.csv", schema_overrides={"id": pl.String})
    both = ours.table.join(theirs, on="id")
    assert both.height == 102
    assert np.corrcoef(both["score"], both["mean"])[0, 1] > 0.9995
    assert (both["se"] / both["sd"]).median() == pytest.approx(1, abs=0.03)
    assert ours.diagnostics["median_ess"] > 0.4 * ours.diagnostics["draws"]


def test_it_runs_until_converged(fit):
    assert fit.diagnostics["converged"]
    assert fit.diagnostics["draws"] > 100
    assert fit.table["rhat"].max() <= 1.01
    assert fit.table["ess"].min() >= 400
    assert not fit.notes


def test_intervals_cover_a_truth_drawn_from_the_priors():
    rng, covered = np.random.default_rng(0), []
    for _ in range(12):
        positions, (slopes, intercepts) = rng.normal(size=(50, 1)), rng.normal(0, 2, (2, 60))
        cast = positions * slopes + intercepts + rng.normal(size=(50, 60)) > 0
        votes = pl.DataFrame(cast.astype(int)).with_row_index("id")
        anchor = str(positions.argmax())
        table = hustings.irt(votes, item_variance=4, anchor=anchor, **SHORT).table
        truth = pl.Series(standard(positions[:, 0]))
        covered.append(truth.is_between(table["lower"], table["upper"]).mean())
    assert 0.92 < np.mean(covered) < 0.975


def test_ranks_and_the_median_are_found(chamber, fit):
    truth = pl.Series(chamber.positions[:, 0])
    assert truth.rank().is_between(fit.table["rank_lower"], fit.table["rank_upper"]).mean() >= 0.9
    assert fit.table["p_median"].sum() == pytest.approx(1)
    assert fit.table["p_median"][truth.arg_sort()[50]] > 0.02


def test_draws_go_to_arviz(fit):
    from arviz_stats.base import array_stats

    tree = fit.to_arviz()
    assert tree.posterior["score"].mean(("chain", "draw")).to_numpy()[:, 0] == pytest.approx(
        fit.table["score"], abs=1e-4
    )
    rhat = array_stats.rhat(tree.posterior["score"].transpose(..., "chain", "draw").to_numpy())
    assert rhat[:, 0] == pytest.approx(fit.table["rhat"], abs=1e-3)


def test_stopping_early_is_said_plainly(cli, chamber, tmp_path):
    chamber.wide().write_csv(tmp_path / "votes.csv")
    out = tmp_path / "out.csv"
    code, _, said = cli(
        "scale", "irt", tmp_path / "votes.csv", "--draws", 60, "--max-draws", 60, "--out", out
    )
    assert code == 0
    assert "have NOT converged after 60 draws" in said
    assert {"score", "se", "lower", "upper", "rank", "p_median", "rhat", "ess"} <= set(
        pl.read_csv(out).columns
    )


def test_row_order_and_threads_change_nothing_and_a_seed_little(monkeypatch):
    votes = legislature(30, 80).wide()
    first = hustings.irt(votes, **SHORT).table
    monkeypatch.setenv("HUSTINGS_THREADS", "1")
    assert_frame_equal(hustings.irt(votes.reverse(), **SHORT).table, first, check_exact=True)
    other = hustings.irt(votes, seed=1, **SHORT).table
    assert 0 < ((other["score"] - first["score"]).abs() / first["se"]).max() < 0.6


def test_swapping_the_parties_mirrors_the_result():
    votes = legislature(30, 80).wide()
    swapped = votes.with_columns(pl.col("party").replace({"D": "R", "R": "D"}))
    one, other = (hustings.irt(frame, **SHORT).table for frame in (votes, swapped))
    assert one.filter(party="R")["score"].mean() > 0
    assert other["lower"].to_numpy() == pytest.approx(-one["upper"].to_numpy(), abs=1e-6)
    assert (other["rank_lower"] == 31 - one["rank_upper"]).all()


def test_two_dimensions_are_recovered_with_honest_errors():
    chamber = legislature(80, 250, dims=2, seed=1)
    fit = hustings.irt(chamber.votes, dims=2, draws=600, max_draws=600, chains=2)
    scores = fit.table.select("score", "score2").to_numpy()
    white = np.linalg.svd(standard(chamber.positions), full_matrices=False)[0] * np.sqrt(79)
    left, _, right = np.linalg.svd(white.T @ scores)
    truth = white @ left @ right
    lower, upper = (fit.table.select(end, f"{end}2").to_numpy() for end in ("lower", "upper"))
    assert np.corrcoef(truth[:, 1], scores[:, 1])[0, 1] > 0.93
    assert ((lower < truth) & (truth < upper)).mean() > 0.87
    assert fit.diagnostics["max_rhat"] < 1.05


def test_a_unanimous_vote_and_a_stranger_are_listed_and_mavericks_show():
    who = pl.DataFrame({"id": [f"m{n}" for n in range(21)]}).with_columns(name="id", party=None)
    cast = np.where(np.arange(21)[:, None] >= 3 + np.arange(40) % 15, 1.0, 0.0)
    cast[:2, [6, 8, 10, 12, 14]], cast[20, 2:] = 1, np.nan
    votes = who.drop("party").hstack(pl.DataFrame(cast)).with_columns(all_agree=1)
    fit = hustings.irt(votes, **SHORT)
    assert set(fit.dropped["id"]) == {"all_agree", "m20"}
    assert "all_agree" not in fit.items["item"]
    assert set(fit.table.sort("gmp").head(2)["id"]) == {"m0", "m1"}


def test_a_split_majority_is_noted():
    who = pl.DataFrame({"id": [str(n) for n in range(40)], "party": ["D"] * 30 + ["R"] * 10})
    positions = np.repeat([-1.2, 1.2, 0], [15, 15, 10])[:, None]
    votes = voting(who.select("id", "party", name="id"), positions, 60).votes
    assert "does not separate the parties" in " ".join(hustings.irt(votes, **SHORT).notes)


def test_the_smallest_legislature_has_finite_answers():
    fit = hustings.irt(pl.DataFrame({"id": ["a", "b"], "v1": [1, 0], "v2": [0, 1]}), draws=100)
    assert fit.table["score"].to_list() == pytest.approx([-(0.5**0.5), 0.5**0.5])
    assert fit.table["p_median"].to_list() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"draws": 0}, "draws must be"),
        ({"draws": 100, "chains": 1}, "chains must be"),
        ({"draws": 100, "max_draws": 50}, "max_draws must be"),
        ({"draws": 100, "seed": -1}, "seed must be"),
        ({"max_draws": 50}, "Give `draws` too"),
        ({"draws": 10**9}, "past the limit"),
        ({"draws": 100, "anchor": "nobody"}, "not among those scaled"),
    ],
)
def test_bad_options_are_refused(chamber, options, message):
    with pytest.raises(InputError, match=message):
        hustings.irt(chamber.votes, **options)
