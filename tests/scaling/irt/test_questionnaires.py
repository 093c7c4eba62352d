"""``irt`` on binary and ordered answers."""

import numpy as np
import polars as pl
import pytest

import hustings
from hustings import InputError
from hustings.simulate.rollcalls import legislature, questionnaire

WORDS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
QUESTIONS = pl.col(r"^q\d+$")


def survey(people, items, dims=1, **options):
    group = legislature(people, 1, dims=dims, polarization=0.6)
    truth = group.positions - group.positions.mean(axis=0)
    answers = questionnaire(group.votes.members, group.positions, items, **options)
    return answers, truth / truth.std(axis=0)


@pytest.fixture(scope="module")
def small():
    return survey(60, 10)[0]


@pytest.fixture(scope="module")
def scores(small):
    return hustings.irt(small, answers="1-5").table["score"].to_numpy()


@pytest.mark.parametrize("levels", [2, 5, (2, 3, 7)])
def test_the_mode_recovers_the_truth_with_honest_errors(levels):
    answers, truth = survey(1500, 20, levels=levels)
    table = hustings.irt(answers, answers="1-7").table
    assert np.corrcoef(table["score"], truth[:, 0])[0, 1] > 0.92
    assert 0.93 < (np.abs(table["score"] - truth[:, 0]) < 1.96 * table["se"]).mean() < 0.97


def test_many_people_with_few_votes_are_not_ranked_by_one_vote():
    answers, truth = survey(2000, 12, levels=2)
    fit = hustings.irt(answers.with_columns(QUESTIONS - 1))
    assert fit.settings["estimate"] == "marginal mode"
    assert np.corrcoef(fit.table["score"], truth[:, 0])[0, 1] > 0.88
    assert fit.items["slope"].abs().max() < 3


def test_two_dimensions():
    answers, truth = survey(400, 40, dims=2)
    scores = hustings.irt(answers, answers="1-5", dims=2).table.select("score", "score2")
    unexplained = np.linalg.lstsq(scores.to_numpy(), truth)[1] / 400
    assert (unexplained < 0.15).all()


def test_draws_agree_with_the_mode_and_cover_the_truth():
    answers, truth = survey(200, 15, levels=(3, 5))
    mode = hustings.irt(answers, answers="1-5")
    fit = hustings.irt(answers, answers="1-5", draws=600, max_draws=600, chains=2)
    assert fit.table["score"].to_numpy() == pytest.approx(mode.table["score"], abs=0.1)
    assert (fit.table["se"] / mode.table["se"]).median() == pytest.approx(1, abs=0.06)
    assert pl.Series(truth[:, 0]).is_between(fit.table["lower"], fit.table["upper"]).mean() > 0.9
    ours, theirs = (one.details["thresholds"] for one in (fit, mode))
    assert ours.filter(item="q2")["above"].to_list() == ["1", "2", "3", "4"]
    assert ours["intercept"].to_numpy() == pytest.approx(theirs["intercept"], abs=0.15)


def test_asahi_todai_from_the_command_line(data, cli, tmp_path):
    """``ideal3`` is the MCMC estimate that is published with the answers."""
    path, out = data / "positions/questionnaires/asahi_todai.csv.gz", tmp_path / "out.csv"
    options = ("--answers", "1-3", "--missing", "0", "--items", "defense:pminelec")
    assert cli("scale", "irt", path, *options, "--out", out)[0] == 0
    table = pl.read_csv(out, infer_schema_length=None)
    assert table.height == 17_460
    assert abs(np.corrcoef(table["score"], table["ideal3"])[0, 1]) > 0.95
    code, _, said = cli("scale", "irt", path, *options[:4])
    assert code == 1
    assert "--items" in said


def long(wide):
    return wide.unpivot(index=["id", "name", "party"], variable_name="item", value_name="answer")


def in_words(wide):
    return wide.with_columns(QUESTIONS.replace_strict(range(1, 6), WORDS, default="Don't know"))


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (pl.DataFrame.reverse, {"answers": "1-5"}),
        (lambda wide: wide, {"answers": [1, 2, 3, 4, 5, 6]}),
        (lambda wide: wide.with_columns(QUESTIONS * 1.0), {"answers": "1,2,3,4,5"}),
        (lambda wide: wide.with_columns(QUESTIONS - 3), {"answers": "-2:2"}),
        (lambda wide: wide.fill_null(9), {"missing": 9}),
        (lambda wide: wide.drop("id", "name"), {"answers": "1-5"}),
        (lambda wide: wide.with_columns(age=3), {"items": "Q1:q9, q10"}),
        (lambda wide: wide.with_columns(town=pl.lit("Ely")), {"answers": "1-5"}),
        (long, {}),
        (in_words, {}),
        (lambda wide: long(in_words(wide)), {"answers": WORDS}),
    ],
)
def test_any_layout_or_coding_gives_the_same_scores(small, scores, change, options):
    assert hustings.irt(change(small), **options).table["score"].to_numpy() == pytest.approx(
        scores, abs=2e-3
    )


def test_reversing_a_question_changes_nothing(small, scores):
    fit = hustings.irt(small.with_columns(q1=6 - pl.col("q1")), answers="1-5")
    assert fit.table["score"].to_numpy() == pytest.approx(scores, abs=2e-3)


def test_what_is_left_out_is_listed(small):
    silent = pl.when(pl.col("id") != "7").then(QUESTIONS).name.keep()
    fit = hustings.irt(small.with_columns(silent, same=4, town=pl.lit("Ely")), answers="1-5")
    assert set(fit.dropped["id"]) == {"7", "same", "town"}


def test_someone_who_answered_twice_has_a_row_for_each_year(small):
    both = pl.concat([small.with_columns(year=2020), small.head(1).with_columns(year=2022)])
    assert hustings.irt(both, answers="1-5").table["id"][:3].to_list() == ["1 2020", "1 2022", "2"]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda wide: wide, {}, "`answers`"),
        (lambda wide: long(wide).rename({"answer": "vote"}), {}, "not a known vote"),
        (lambda wide: wide.fill_null(0), {"items": "q1:q10"}, "missing=0"),
        (lambda wide: wide.fill_null(9), {"answers": "1-5"}, r"row \d+, column 'q1': '9' is not"),
        (
            lambda wide: pl.concat([wide, wide[1].with_columns(id=wide["id"][:1])]),
            {"answers": "1-5"},
            "there twice",
        ),
        (lambda wide: wide, {"items": "q1:q99"}, "no item 'q99'"),
        (lambda wide: wide, {"answers": "1-5", "missing": 5}, "both an answer and missing"),
        (lambda wide: wide, {"answers": "1-100"}, "from 2 to 21"),
        (lambda wide: wide, {"answers": "1-5", "yea": 1, "nay": 2}, "one questionnaire"),
        (lambda wide: wide.head(1), {"answers": "1-5"}, "No divided vote"),
        (lambda wide: wide.select("id"), {"answers": "1-5"}, "has no answers"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused(small, change, options, message):
    with pytest.raises(InputError, match=message):
        hustings.irt(change(small), **options)
