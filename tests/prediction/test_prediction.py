from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated_careers import careers

from hustings.core.tables.evidence import Service
from hustings.numerics.threads import serial_blas
from hustings.prediction.model import place
from hustings.prediction.records import records
from hustings.prediction.ridge import Block, regress

KEY = ["district", "party"]
ERROR = pl.col("score") - pl.col("truth")


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    with serial_blas():
        yield


@pytest.fixture(scope="module")
def world():
    return careers(200)


def scored(world, **changes):
    return place(replace(world.evidence, **changes)).nominees.join(world.truth, on=KEY).sort(KEY)


def unrated(world):
    return world.evidence.campaigns.with_columns(rating=pl.lit(None, pl.Float64))


def outsiders(rows):
    return rows.filter(pl.col("sources") != "record")


def rmse(rows):
    return rows.select((ERROR**2).mean().sqrt()).item()


def test_regression_agrees_with_scikit_learn_s_evidence_maximisation():
    from sklearn.linear_model import BayesianRidge

    random = np.random.default_rng(0)
    x = random.normal(size=(260, 30)) / np.sqrt(30)
    y = 3 + x @ random.normal(size=30) + random.normal(0, 0.7, 260)
    fit = regress([Block(x)], np.where(np.arange(260) < 200, y, np.nan), np.zeros(260))
    mean, sd = BayesianRidge().fit(x[:200], y[:200]).predict(x[200:], return_std=True)
    np.testing.assert_allclose(fit.mean[200:], mean, atol=0.02)
    np.testing.assert_allclose(np.sqrt(fit.variance[200:]), sd, rtol=0.02)


@given(st.integers(0, 10_000), st.floats(0.1, 50), st.floats(-20, 20))
def test_held_out_values_match_a_refit_and_follow_the_outcome_s_units(seed, stretch, shift):
    random = np.random.default_rng(seed)
    blocks = [Block(random.normal(size=(120, 3)) / np.sqrt(3))]
    y, noise = blocks[0].columns @ [2, -1, 1] + random.normal(0, 0.5, 120), np.full(120, 0.05)
    fit = regress(blocks, y, noise)
    moved = regress(blocks, stretch * y + shift, noise * stretch**2)
    np.testing.assert_allclose((moved.held_out - shift) / stretch, fit.held_out, atol=1e-8)
    without = regress(blocks, np.where(np.arange(120) == 0, np.nan, y), noise)
    assert without.mean[0] == pytest.approx(fit.held_out[0], abs=0.01)


def test_records_recover_how_much_members_move():
    record = records(Service(careers(600, seed=1).evidence.service.terms), "D")
    assert record.drift**0.5 == pytest.approx(0.03, abs=0.008)
    assert record.noise**0.5 == pytest.approx(0.04, abs=0.005)


def test_recovers_a_simulated_truth_with_honest_intervals():
    worlds = [careers(250, seed=seed) for seed in range(3)]
    rows = pl.concat(scored(world) for world in worlds)
    bare = pl.concat(scored(world, campaigns=unrated(world), gifts=None) for world in worlds)
    covered = (ERROR.abs() < 1.2816 * pl.col("se")).mean()
    for part in (outsiders(bare), rows.filter(sources="record")):
        assert 0.75 < part.select(covered).item() < 0.86
        assert abs(part.select(ERROR.mean()).item()) < 0.015
    # Only half the gain from ratings and gifts is trusted, and here all of it is real.
    assert 0.8 < outsiders(rows).select(covered).item() < 0.95
    # Knowing today's true positions would leave 0.05: one change, and one term's noise.
    assert rmse(rows.filter(sources="record")) < 1.4 * 0.05
    assert rmse(outsiders(rows)) < 0.8 * rmse(outsiders(rows).with_columns(score="lean_only"))


def test_each_source_helps_and_any_may_be_missing(world):
    steps = [
        outsiders(scored(world, campaigns=unrated(world), gifts=None)),
        outsiders(scored(world, gifts=None)),
        outsiders(scored(world)),
    ]
    named = [step["sources"].mode().item() for step in steps]
    assert named == ["district", "district, ratings", "district, ratings, gifts"]
    assert rmse(steps[0]) > rmse(steps[1]) > rmse(steps[2])
    assert steps[0]["se"].mean() > steps[1]["se"].mean() > steps[2]["se"].mean()


def test_the_sitting_congress_s_votes_place_its_first_term_members(world):
    first_term = pl.col("incumbent") & pl.col("name").str.ends_with("2028")
    silent = {"service": Service(world.evidence.service.terms)}
    placed, unseen = (scored(world, **changes).filter(first_term) for changes in ({}, silent))
    assert set(placed["sources"]) == {"record"}
    assert "record" not in unseen["sources"]
    assert unseen["score"].is_finite().all()


def test_a_short_or_old_record_counts_for_less(world):
    """A stranger is given one wild score: from a whole Congress, from few votes, or long ago."""
    stranger = world.evidence.campaigns.filter(year=2030, party="D", incumbent=False).head(1)
    who = pl.col("id") == stranger["id"].item()
    campaigns = world.evidence.campaigns.with_columns(
        person=pl.when(who).then("id").otherwise("person")
    )

    def placed(year, votes):
        term = stranger.select(
            "party", "district", person="id", year=pl.lit(year, pl.Int64), score=-0.95, votes=votes
        )
        terms = pl.concat([world.evidence.service.terms, term], how="diagonal")
        service = replace(world.evidence.service, terms=terms)
        return (
            scored(world, service=service, campaigns=campaigns, gifts=None)
            .filter(who)
            .row(0, named=True)
        )

    whole, short, old = placed(2026, 900.0), placed(2026, 30.0), placed(2014, 900.0)
    unknown = scored(world, gifts=None).filter(who).row(0, named=True)
    assert whole["score"] < old["score"] < short["score"] < unknown["score"]
    assert whole["se"] < old["se"] < short["se"]
    assert short["record_weight"] < 0.25 < 0.7 < whole["record_weight"]
    assert unknown["record_weight"] == 0


def test_a_senators_walk_starts_from_their_house_record():
    """Simulated: half of the senators come from the House, and each changes by 0.08 on moving."""
    random, people = np.random.default_rng(0), 600
    names = [f"p{n}" for n in range(people)]
    position = random.normal(0.4, 0.15, people)
    moved = position + random.normal(0, 0.08, people)

    def service(truth, years, rows):
        terms = [
            pl.DataFrame({"person": names, "score": truth + random.normal(0, 0.04, people)})[
                rows
            ].with_columns(year=pl.lit(year, pl.Int64), party=pl.lit("R"), votes=500.0)
            for year in years
        ]
        return Service(pl.concat(terms))

    house = records(service(position, (2010, 2012, 2014), slice(150, None)), "R")
    senate = records(service(moved, (2016, 2018, 2020), slice(300)), "R", house)
    assert senate.carried == set(names[300:])
    rows = pl.DataFrame({"person": names, "truth": moved})[300:].join(senate.table, on="person")
    z = (rows["level"] - rows["truth"]) / rows["variance"].sqrt()
    assert z.std() == pytest.approx(1, abs=0.15)


def test_a_users_score_counts_only_if_members_have_it_too(world):
    ids = world.evidence.campaigns.filter(year=2030).join(world.truth, on=KEY)
    own = ids.select("incumbent", measure=pl.lit("mine"), holder="id", score=7 - 30 * ids["truth"])
    plain = outsiders(scored(world, gifts=None))
    better = outsiders(scored(world, gifts=None, scores=own))
    assert better["sources"].str.ends_with("mine").all()
    assert rmse(better) < 0.6 * rmse(plain)
    alone = place(replace(world.evidence, gifts=None, scores=own.filter(~pl.col("incumbent"))))
    assert alone.unused == [("D", "mine"), ("R", "mine")]
    np.testing.assert_allclose(outsiders(alone.nominees)["score"], plain["score"], atol=1e-9)


def test_mirroring_the_parties_mirrors_the_scores(world):
    evidence, other = world.evidence, pl.col("party").replace({"D": "R", "R": "D"})
    terms, votes = evidence.service.terms, evidence.service.votes
    named = evidence.campaigns.with_columns(holder="id", party=other)
    renamed = pl.col("holder").str.replace_many([" D ", " R "], [" R ", " D "])
    mirrored = replace(
        evidence,
        service=Service(
            terms.with_columns(other, -pl.col("score")),
            replace(votes, members=votes.members.with_columns(other)),
        ),
        seats=evidence.seats.with_columns(-pl.col("lean", "incumbent")),
        campaigns=named.drop("holder").with_columns(rating=8 - pl.col("rating")),
        gifts=evidence.gifts.with_columns(other, renamed),
    )
    one, two = place(evidence).nominees, place(mirrored).nominees.with_columns(other).sort(KEY)
    np.testing.assert_allclose(one["score"], -two["score"], atol=1e-6)
    np.testing.assert_allclose(one["se"], two["se"], atol=1e-6)
