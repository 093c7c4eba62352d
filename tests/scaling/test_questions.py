"""Ranks, party medians, pivots, pairs and switchers, against counts made from the draws."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.errors import InputError
from hustings.scaling.benches import Bench
from hustings.scaling.questions import pivot_draws, rank_columns
from hustings.simulate import citizens, placements
from hustings.simulate.rollcalls import legislature, questionnaire, voting

FEW = {"draws": 200, "max_draws": 200, "chains": 2}


@pytest.fixture(scope="module")
def senate():
    """Member 1 leaves halfway, and member 101 takes the seat."""
    votes = legislature(members=101, items=120).votes
    cast = votes.votes.copy()
    cast[0, 60:], cast[100, :60] = 0, 0
    return hustings.irt(replace(votes, votes=cast), **FEW)


def drawn(fit):
    return fit.draws.reshape(-1, fit.table.height)


def test_pivots_are_among_those_who_sat_together(senate):
    sitting = np.sort(drawn(senate)[:, 1:], axis=1)
    pivots = senate.named_table("pivots")
    expected = [sitting[:, places].mean() for places in ([33], [40], [49, 50], [59], [66])]
    assert pivots["score"].to_list() == pytest.approx(expected, abs=1e-5)
    assert set(pivots["members"]) == {100}
    assert senate.table["p_median"][0] == 0
    chances = senate.named_table("pivotal").group_by("pivot").agg(pl.sum("chance"))
    assert chances["chance"].to_list() == pytest.approx([1] * 5)
    assert senate.table.sort("p_median")["name"][-1] in senate.headline()[-1]


def test_party_medians_and_their_gap(senate):
    parties, draws = senate.table["party"].to_numpy()[1:], drawn(senate)[:, 1:]
    dem, rep = (np.median(draws[:, parties == party], axis=1) for party in "DR")
    table = senate.named_table("parties")
    assert table["score"].to_list() == pytest.approx([dem.mean(), rep.mean(), (rep - dem).mean()])
    assert table["upper"][2] == pytest.approx(np.quantile(rep - dem, 0.975))


def test_ranks_and_medians_on_paper():
    members = pl.DataFrame({"id": list("abcd")})
    odd = np.array([[1, 2, 3], [1, 2, 3], [1, 2, 3], [2, 1, 3.0]])
    assert pivot_draws(Bench({}, members[:3], odd))["median"][1].tolist() == [0.25, 0.75, 0]
    ranks = rank_columns(members[:3], odd)
    assert [ranks[name].tolist() for name in ("rank_lower", "rank", "rank_upper")] == [
        [1, 1, 3],
        [1, 2, 3],
        [2, 2, 3],
    ]
    even = Bench({}, members, np.array([[4, 1, 3, 2.0]]))
    assert pivot_draws(even)["median"][1].tolist() == [0, 0, 0.5, 0.5]


def test_ranks_are_those_of_the_draws(senate):
    ranks = drawn(senate).argsort(axis=1).argsort(axis=1) + 1
    assert np.abs(senate.table["rank"] - np.median(ranks, axis=0)).max() <= 1
    assert senate.named_table("ranks")["rank"].is_sorted()


def test_the_chance_that_one_is_left_of_another(senate):
    one, other = np.argsort(senate.table["score"].to_numpy())[[20, 24]]
    ids, draws = senate.table["id"], drawn(senate)
    pair = senate.compare(ids[int(one)], ids[int(other)])
    assert pair.table["p_left"].item() == np.mean(draws[:, one] < draws[:, other])
    assert "is left of" in pair.headline()[0]
    with pytest.raises(InputError, match="two or more different"):
        senate.compare("2", "2")


def test_a_fit_without_draws_says_how_to_get_them():
    with pytest.raises(InputError, match="has no draws"):
        hustings.irt(legislature(members=20, items=60).votes).compare(1, 2)


@pytest.mark.parametrize(("move", "found"), [(1.5, True), (0, False)])
def test_a_switchers_change_is_tested(move, found):
    chamber = legislature(members=40, items=100, seed=2)
    later = chamber.positions.copy()
    later[0] += move
    members = chamber.votes.members
    switched = members.with_columns(members["party"].scatter(0, "R"))
    sessions = [
        replace(chamber.votes, session="1"),
        replace(voting(switched, later, 100, seed=3).votes, session="2"),
    ]
    [change] = hustings.irt(sessions, split="party", **FEW).named_table("switchers").to_dicts()
    assert (change["party"], change["other_party"]) == ("D", "R")
    assert change["lower"] < move < change["upper"]
    assert (change["lower"] > 0) == found


def test_posterior_means_keep_a_slope_that_single_draws_flatten():
    """As ``docs/draws.md`` says of a short questionnaire."""
    people = legislature(members=1500, items=1, polarization=0)
    answers = questionnaire(people.votes.members, people.positions, 5, levels=2, skipped=0)
    fit = hustings.irt(answers, answers="1-2", **FEW)
    outcome = people.positions[fit.table["id"].cast(int) - 1, 0]
    assert np.polyfit(fit.table["score"], outcome, 1)[0] == pytest.approx(1, abs=0.07)
    assert np.mean([np.polyfit(draw, outcome, 1)[0] for draw in drawn(fit)]) < 0.8


def test_a_journals_table_has_a_caption_plain_headings_and_safe_text(senate, tmp_path):
    named = replace(senate, table=senate.table.with_columns(name=pl.lit("A & B_$5")))
    named.save(tmp_path / "scores.tex")
    text = (tmp_path / "scores.tex").read_text()
    assert r"\caption{Probit ideal points}" in text and r"\begin{longtable}" in text
    assert r"A \& B\_\$5" in text and r"95\% interval" in text and "rhat" not in text
    assert text.count("{") == text.count("}")


def test_a_record_is_split_at_a_vote():
    votes = legislature(members=30, items=120).votes
    whole, split = hustings.irt(votes), hustings.irt(votes, split="7=v61")
    spells = split.table.filter(name="Simulated member 7")
    assert set(spells["id"]) == {"7", "7 (before v61)"}
    assert spells["votes"].sum() == whole.table.filter(id="7")["votes"].item()
    with pytest.raises(InputError, match="no vote or session 'v999'"):
        hustings.irt(votes, split="7=v999")


VOTES = legislature(20, 40).wide()


@pytest.mark.parametrize(
    ("method", "table", "options"),
    [
        ("irt", VOTES, "--draws 20 --max-draws 20 --chains 2"),
        ("unfolding", VOTES, "--draws 20 --max-draws 20 --chains 2"),
        ("wnominate", VOTES, "--dims 1 --trials 10"),
        ("bridge", pl.concat(VOTES.with_columns(session=n) for n in (1, 2)), "--draws 100"),
        ("cfscore", citizens.gifts(20, 300).rows, "--bootstrap 10"),
        ("aldrich-mckelvey", placements.survey(2, 100).rows, "--bayes --draws 100"),
    ],
    ids=lambda each: each if isinstance(each, str) and " " not in each else "",
)
def test_every_method_with_draws_exports_and_compares_them(cli, tmp_path, method, table, options):
    table.write_csv(tmp_path / "input.csv")
    job = ("scale", method, tmp_path / "input.csv", *options.split())
    assert cli(*job, "--table", "draws", "--out", tmp_path / "draws.parquet")[0] == 0
    draws = pl.read_parquet(tmp_path / "draws.parquet")
    assert draws.columns[:3] == ["draw", "chain", "id"]
    one, other = draws["id"].unique(maintain_order=True)[:2]
    pair = ("--compare", one, "--compare", other)
    assert cli(*job, *pair, "--out", tmp_path / "pair.parquet")[0] == 0
    gaps = draws.filter(id=other)["score"] - draws.filter(id=one)["score"]
    assert pl.read_parquet(tmp_path / "pair.parquet")["gap"].item() == pytest.approx(gaps.mean())
