"""``irt`` with positions that move."""

import numpy as np
import polars as pl
import pytest

import hustings
from hustings import InputError
from hustings.scaling.irt.normals import NormalTerms
from hustings.scaling.irt.walk import Walk
from hustings.scaling.sessions import SeatIndex

STEP = 0.15


def wandering(cuts, members=30, sessions=6, items=50, seed=0):
    """Long votes or answers of members on random walks, and the standardised truth."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=members) + rng.normal(0, STEP, (sessions, members)).cumsum(axis=0)
    slopes, intercepts = rng.normal(0, 2, (2, sessions, 1, items))
    utility = x[..., None] * slopes + intercepts / 2 + rng.normal(size=(*x.shape, items))
    session, member, item = np.indices(utility.shape).reshape(3, -1)
    rows = {"session": session + 1, "id": member, "item": session * items + item}
    rows["vote"] = np.digitize(utility.ravel(), cuts)
    truth = (
        pl.DataFrame(rows).unique(["session", "id"], maintain_order=True).select("session", "id")
    )
    truth = truth.cast(pl.String).with_columns(truth=((x - x.mean()) / x.std()).ravel())
    return pl.DataFrame(rows), truth, str(x[0].argmax())


def within(table, one, other):
    centred = table.select(pl.col(one, other) - pl.col(one, other).mean().over("id"))
    return centred.select(pl.corr(one, other)).item()


@pytest.mark.parametrize(("cuts", "options"), [([0], {}), ([-0.6, 0.6], {"answers": "0-2"})])
def test_simulated_movement_is_recovered_at_the_mode_and_with_draws(cuts, options):
    votes, truth, anchor = wandering(cuts)
    mode = hustings.irt(votes, dynamic=True, anchor=anchor, **options)
    short = {"draws": 100, "max_draws": 100, "chains": 2}
    drawn = hustings.irt(votes, dynamic=True, anchor=anchor, **short, **options)
    assert mode.converged
    assert mode.step_variance**0.5 == pytest.approx(STEP, rel=0.4)
    for fit in (mode, drawn):
        both = fit.table.join(truth, on=["id", "session"])
        assert both.height == 180
        assert within(both, "score", "truth") > 0.55
        assert ((both["score"] - both["truth"]).abs() < 1.96 * both["se"]).mean() > 0.87
    medians = drawn.table.group_by("session").agg(pl.col("p_median").sum())["p_median"]
    assert medians.to_list() == pytest.approx([1] * 6)
    assert drawn.to_arviz().posterior["id"].to_numpy()[0] == "0 1"
    assert mode.plot_careers(3).to_dict()["layer"]
    assert mode.plot_vote(mode.items["item"][0]).to_dict()


def test_a_small_court_moves_as_much_as_it_truly_does():
    """Its items hide about 30% of each step, which halves an estimate that ignores them."""
    ratios, moves = [], []
    for seed in range(6):
        votes, truth, anchor = wandering([0], members=9, sessions=20, items=60, seed=seed)
        fit = hustings.irt(votes, dynamic=True, anchor=anchor)
        ratios.append(
            fit.step_variance / truth.select(pl.col("truth").diff().over("id").var()).item()
        )
        both = fit.table.join(truth, on=["id", "session"])
        moves.append(
            both.select(pl.col("score", "truth") - pl.col("score", "truth").mean().over("id"))
        )
    assert 0.8 < np.mean(ratios) < 1.2
    found, true = pl.concat(moves).to_numpy().T
    assert found @ true / (found @ found) == pytest.approx(1, abs=0.07)


def test_the_smoother_is_the_inverse_of_the_precision():
    rng = np.random.default_rng(0)
    seats = SeatIndex(np.array([0, 1, 0, 1, 2, 0]), np.array([1.0, 1, 2, 2, 2, 5]))
    walk, own = Walk.of(seats, 0.3), rng.uniform(0.5, 2, (6, 1))
    terms = NormalTerms.independent(own, rng.normal(size=(6, 1)))
    covariance = np.linalg.inv(walk.precision().toarray() + np.diag(own[:, 0]))
    belief, _, unknown = walk.smooth(terms)
    assert belief.mean == pytest.approx(covariance @ terms.shift)
    assert belief.covariance.ravel() == pytest.approx(covariance.diagonal())
    assert unknown == pytest.approx(np.trace(walk.precision() @ covariance))


def test_sessions_may_come_from_a_table_of_items():
    votes, _, _ = wandering([0], members=12, sessions=3, items=30)
    apart = hustings.irt(votes.drop("session"), dynamic=True, sessions=votes["item", "session"])
    together = hustings.irt(votes, dynamic=True)
    assert apart.table["score"].to_numpy() == pytest.approx(together.table["score"], abs=1e-6)
    with pytest.raises(InputError, match="two or more sessions"):
        hustings.irt(votes.drop("session"), dynamic=True)
    with pytest.raises(InputError, match="no row for 0"):
        some = votes["item", "session"].filter(pl.col("item") > 0)
        hustings.irt(votes.drop("session"), dynamic=True, sessions=some)


def test_the_supreme_court_agrees_with_martin_and_quinn(data, cli, tmp_path):
    folder, out = data / "reference/mq", tmp_path / "scores.csv"
    given = (
        "--sessions",
        folder / "dynirt_cases.csv.gz",
        "--position-priors",
        folder / "justices.csv",
    )
    assert cli("scale", "irt", folder / "votes.csv.gz", "--dynamic", *given, "--out", out)[0] == 0
    theirs = pl.read_csv(folder / "dynirt_justices.csv").rename({"term": "session"})
    both = pl.read_csv(out).join(theirs, on=["id", "session"])
    assert both.select(pl.corr("score", "martin_quinn_mcmc")).item() > 0.97
    assert within(both, "score", "martin_quinn_mcmc") > 0.9
