"""Degenerate votes and options, and frames as people pass them, for every roll-call job."""

from dataclasses import replace

import polars as pl
import polars.selectors as cs
import pytest

import hustings
from hustings.errors import InputError
from hustings.simulate.rollcalls import legislature

CHAMBER = legislature(24, 40, seed=3)
WIDE, CAST = CHAMBER.wide(), cs.starts_with("v")
SCORES = WIDE.select("id", mine=CHAMBER.positions[:, 0])
JOBS = {
    "irt": hustings.irt,
    "wnominate": hustings.wnominate,
    "dwnominate": hustings.dwnominate,
    "nokken-poole": hustings.nokken_poole,
    "oc": hustings.oc,
    "unfolding": hustings.unfolding,
    "validate": lambda votes, **options: hustings.validate(SCORES, votes=votes, draws=0, **options),
}


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_degenerate_votes_are_scaled_or_refused(job):
    party_line = WIDE.with_columns(CAST.is_not_null() & (pl.col("party") == "D"))
    for votes in (WIDE[:2], WIDE.filter(party="D"), WIDE["id", "party", "v1"], party_line):
        figures = job(votes).table.select(cs.by_name("score", "pcp", require_all=False))
        assert figures.to_series().is_finite().all()
    for votes, message in (
        (WIDE[:0], "no rows"),
        (WIDE[:1], "divided|unanimous"),
        (WIDE.with_columns(CAST * 0), "divided|unanimous"),
        (WIDE.with_columns(v1=WIDE["v1"].cast(float).scatter(0, float("inf"))), "'inf'"),
        (WIDE.with_columns(year=1990 + pl.int_range(24) % 3), "share nobody"),
        (WIDE.rename({"id": "item"}), "one row per member"),
    ):
        with pytest.raises(InputError, match=message):
            job(votes)


@pytest.mark.parametrize(
    "options",
    [{"dims": 0}, {"dims": 1.5}, {"lop": float("nan")}, {"min_votes": 999}, {"draws": 1e12}],
)
def test_absurd_options_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        hustings.irt(WIDE, **options)


def test_row_names_ranges_of_codes_and_any_vote_name_are_read():
    typed = WIDE.drop("name", "party").with_columns(CAST.replace({0: 5, 1: 2}))
    typed = typed.rename({"id": "Unnamed: 0", "v1": "column_1"})
    [read] = hustings.roll_calls(typed, yea="1-3", nay=5.0)
    assert (read.votes == CHAMBER.votes.votes).all()
    assert repr(read) == "<RollCalls 24 members, 40 votes>"


def test_validation_takes_parties_from_the_scores_and_ignores_their_units():
    theirs = SCORES.with_columns(pl.col("mine") * 1e-200, party=WIDE["party"])
    found = hustings.validate(theirs, votes=CHAMBER.long(), draws=0).table
    columns = ["pcp", "pcp_party", "n"]
    assert found[columns].equals(JOBS["validate"](WIDE).table[columns])


@pytest.mark.parametrize("method", ["irt", "scree", "wnominate", "dwnominate", "oc"])
def test_a_result_names_the_publishers_of_the_sessions_it_was_given(method):
    own = legislature(20, 60).votes
    fit = getattr(hustings, method)
    assert fit([replace(own, publishers=("A publisher",))], dims=1).publishers == ("A publisher",)
    assert fit(own, dims=1).publishers == ()


def test_voteviews_roll_calls_credit_it_as_a_direct_fit_does(data):
    sessions = hustings.roll_calls(chamber="senate", congress="116-117")
    direct = hustings.irt(chamber="senate", congress=117).publishers
    assert "Voteview" in direct[0]
    assert hustings.irt(sessions).publishers == direct


def test_a_note_is_data_and_words_its_remedy_for_its_reader():
    [note] = hustings.oc(legislature(20, 60).wide().drop("party")).notes
    assert (note.code, note.weight) == ("arbitrary-sign", "assumption")
    assert "--anchor" in note.worded("terminal")
    assert "--" not in note
