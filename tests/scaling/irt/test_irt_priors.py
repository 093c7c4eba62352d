"""Learned and given priors, fixed positions, starts, and choosing the dimensions."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import iqr

import hustings
from hustings import InputError
from hustings.simulate.rollcalls import legislature, questionnaire, voting

SHORT = {"draws": 100, "max_draws": 100, "chains": 2}


def people(ids):
    return pl.DataFrame({"id": [str(one) for one in ids]}).with_columns(
        name="id", party=pl.lit("D")
    )


def coverage(table, truth):
    truth = (truth - truth.mean()) / truth.std(ddof=1)
    scores = table["score"].to_numpy() * np.sign(table["score"].to_numpy() @ truth)
    return np.mean(np.abs(scores - truth) < 1.96 * table["se"].to_numpy())


@pytest.fixture(scope="module")
def chamber():
    return legislature(40, 150, seed=2)


def test_learned_priors_hold_where_one_party_is_tight_and_pscls_do_not():
    rng = np.random.default_rng(0)
    x = np.concatenate([rng.normal(-1, 0.5, 50), rng.normal(0.9, 0.15, 50)])
    sharp = rng.random(600) < 0.3
    slopes = rng.choice([-1, 1], 600) * np.where(sharp, 8, 2) * rng.gamma(8, 1 / 8, 600)
    cuts = np.where(sharp, rng.normal(0.9, 0.2, 600), rng.normal(-0.7, 0.7, 600))
    cast = (x[:, None] - cuts) * slopes + rng.normal(size=(100, 600)) > 0
    votes = pl.DataFrame(cast.astype(int)).with_row_index("id")
    assert coverage(hustings.irt(votes).table, x) > 0.88
    assert coverage(hustings.irt(votes, **SHORT).table, x) > 0.88
    assert coverage(hustings.irt(votes, priors="pscl").table, x) < 0.75


@pytest.mark.parametrize("copies", [1, 2])
def test_a_bloc_that_never_crosses_does_not_squeeze_the_other_parties(data, copies):
    """The French Communists of 1946-51. Each vote twice is a record long enough to learn all."""
    wide = pl.read_csv(data / "positions/abroad/france4_first_legislature.csv.gz")
    if copies == 2:
        wide = wide.with_columns(pl.exclude("id", "party").name.suffix("b"))
    ours, usual = hustings.irt(wide), hustings.irt(wide, priors="pscl")
    assert ours.converged
    assert abs(np.corrcoef(ours.table["score"], usual.table["score"])[0, 1]) > 0.99
    centre = ours.table["party"].is_in(["2", "3", "4", "5"])
    widths = [iqr(fit.table["score"].filter(centre)) for fit in (ours, usual)]
    assert widths[0] > 0.75 * widths[1]


def test_errors_at_the_mode_are_those_of_the_posterior(chamber):
    mode, drawn = hustings.irt(chamber.votes), hustings.irt(chamber.votes, **SHORT)
    assert (mode.table["se"] / drawn.table["se"]).median() == pytest.approx(1, abs=0.15)
    slopes = drawn.to_arviz().posterior["slope"].mean(("chain", "draw"))
    assert slopes.to_numpy()[:, 0] == pytest.approx(drawn.items["slope"], abs=1e-4)


@pytest.mark.parametrize("method", [hustings.irt, hustings.oc])
def test_no_pooled_session_is_mirrored(method):
    x = np.random.default_rng(1).normal(size=30 + 8 * 24)
    seats = [range(8 * session, 8 * session + 30) for session in range(25)]
    sessions = [voting(people(ids), x[ids, None], 40, seed=ids[0]).votes for ids in seats]
    table = method(sessions, anchor=str(x.argmax())).table
    scores = dict(table["id", "score"].iter_rows())
    for ids in seats:
        assert np.corrcoef([scores[str(one)] for one in ids], x[ids])[0, 1] > 0.7


def test_covariates_help_those_with_few_answers():
    group = legislature(400, 1, polarization=0.9)
    answers = questionnaire(group.votes.members, group.positions, 4)
    plain, helped = (
        np.corrcoef(
            hustings.irt(answers, answers="1-5", min_votes=1, **more).table["score"],
            group.positions[:, 0],
        )
        for more in ({}, {"covariates": "party"})
    )
    assert helped[0, 1] > plain[0, 1] + 0.02


def test_two_fixed_members_set_the_scale(chamber):
    free = hustings.irt(chamber.votes).table
    left, right = free.sort("score")["id"].gather([5, 34])
    for more in ({}, SHORT):
        fit = hustings.irt(chamber.votes, fixed=[f"{left}=100", f"{right}=0"], **more).table
        assert fit.filter(pl.col("id") == left)["score", "se"].row(0) == (100, 0)
        assert np.corrcoef(fit["score"], free["score"])[0, 1] < -0.99


def test_many_fixed_members_put_the_rest_on_their_scale(chamber):
    truth = chamber.votes.members.select("id", score=pl.Series(50 + 10 * chamber.positions[:, 0]))
    table = hustings.irt(chamber.votes, fixed=truth.head(20)).table
    assert table["score"][:20].to_list() == truth["score"][:20].to_list()
    assert ((table["score"] - truth["score"]).abs() < 1.96 * table["se"])[20:].mean() >= 0.8


def test_each_dimension_has_its_anchor():
    votes = legislature(40, 200, dims=2, seed=4).votes
    free = hustings.irt(votes, dims=2).table
    anchors = [free.sort(name)["id"][0] for name in ("score", "score2")]
    turned = hustings.irt(votes, dims=2, anchor=anchors).table
    assert turned["score", "score2"].to_numpy() == pytest.approx(
        -free["score", "score2"].to_numpy()
    )


@pytest.mark.parametrize("dims", [1, 2])
def test_held_out_votes_find_the_true_dimensions(dims):
    found = hustings.scree(legislature(50, 200, dims=dims, seed=1).votes, dims=3, folds=3)
    assert found.suggested == dims
    assert (found.table["gmp"] < found.table["gmp_fitted"]).all()
    assert found.plot().to_dict()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": "1=-1"}, "at least 2 members"),
        ({"fixed": {"1": -1, "2": "high"}}, "one number for each"),
        ({"fixed": {"1": -1, "2": 1}, "anchor": "2"}, "already set the sign"),
        ({"anchor": ["1", "2"]}, "at most one anchor"),
        ({"covariates": "age"}, "no covariate 'age'"),
        ({"covariates": "party", "priors": "pscl"}, "do not go with"),
        ({"step_variance": 0.1}, "Add `dynamic=True`"),
        ({"dynamic": True, "dims": 2}, "one dimension"),
    ],
)
def test_options_that_cannot_be_met_are_refused(chamber, options, message):
    with pytest.raises(InputError, match=message):
        hustings.irt(chamber.votes, **options)


def test_cases_in_rows_are_noticed_and_can_be_transposed():
    court = legislature(9, 43).wide().drop("name", "party")
    court = court.with_columns(id=pl.Series(list("ABCDEFGHI")))
    cases = court.drop("id").transpose(
        include_header=True, header_name="id", column_names=court["id"]
    )
    assert "`transpose=True`" in " ".join(hustings.irt(cases).notes)
    assert hustings.irt(cases, transpose=True).table.equals(hustings.irt(court).table)


def test_abstentions_are_counted(chamber):
    votes = chamber.long().with_columns(pl.col("vote").replace("absent", "Abstain"))
    count = np.count_nonzero(chamber.votes.votes == 0)
    assert f"count as absences: {count}." in " ".join(hustings.irt(votes).remarks())


def test_swedish_party_codes_are_not_voteviews(chamber):
    coded = chamber.wide().with_columns(pl.col("party").replace({"D": "100", "R": "200"}))
    assert set(hustings.irt(coded).table["party"]) == {"100", "200"}
    assert set(hustings.irt(coded.rename({"id": "icpsr"})).table["party"]) == {"D", "R"}
