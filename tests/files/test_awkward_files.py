"""Files of plans, votes, placements and money that were once misread, and others of their kinds."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.errors import InputError
from hustings.files.citizens.networks import read_follows, read_gifts
from hustings.files.reading.own import Renaming, own_table
from hustings.simulate.rollcalls import legislature

CASES = Path(__file__).parents[1] / "cases"
ALLOCATE = ("allocate", "--party=D", "--budget=100k")
WIDE = legislature(12, 25, absence=0).wide()
SEASONS = ["Fall 2021", "Spring 2022", "Fall 2022", "Spring 2023", "Fall 2023"]


def case(name):
    return pl.read_csv(CASES / name, infer_schema=False)


@pytest.mark.parametrize(
    ("options", "asked"),
    [
        (["--column=demshre=Mine"], "Did you mean 'dem_share'?"),
        ([], "--ignore-column 'Mine'"),
    ],
)
def test_a_second_column_of_shares_is_never_passed_over(cli, monkeypatch, options, asked):
    monkeypatch.chdir(CASES / "plans")
    files = ("--forecast=shares-two-columns.csv", "--spent=spent.csv", "--column=district=Contest")
    code, _, message = cli(*ALLOCATE, *files, *options)
    assert code == 1 and asked in message


def test_what_was_already_given_is_a_question(cli, monkeypatch):
    monkeypatch.chdir(CASES / "plans")
    code, _, message = cli(*ALLOCATE, "--forecast=shares-hd.csv", "--limits=limits-given.csv")
    assert code == 1 and "'already given'" in message and "A cap is on new money" in message


def test_a_postmortem_reads_a_table_as_the_office_asked(data):
    judged = hustings.postmortem(
        2024, office="senate", forecast=CASES / "plans/postmortem-names.csv"
    )
    assert dict(judged.table["district", "forecast_share"].rows()) == pytest.approx(
        {"OH": 0.48, "PA": 0.52, "MT": 0.46, "NE": 0.45, "NE-special": 0.38}, abs=1e-3
    )


@pytest.mark.parametrize("names", ["V{}", "bill {0}{0}7"])
def test_an_id_and_a_party_code_are_not_roll_calls(names):
    votes = case("votes/code-columns.csv").rename({f"V{n}": names.format(n) for n in range(1, 26)})
    with pytest.raises(InputError, match=r"ignore=\['MID', 'PAR'\]"):
        hustings.roll_calls(votes, yea=1, nay=6)
    [read] = hustings.roll_calls(hustings.columns(votes, ignore=["MID", "PAR"]), yea=1, nay=6)
    assert read.votes.shape == (12, 25)


def test_a_column_beside_a_series_of_votes_is_a_question_with_two_answers():
    votes = WIDE.with_columns(urban=pl.int_range(12) % 2)
    with pytest.raises(InputError, match=r"'urban'.*not named like the others"):
        hustings.roll_calls(votes)
    assert hustings.roll_calls(hustings.columns(votes, ignore="urban"))[0].items.height == 25
    assert hustings.roll_calls(hustings.columns(votes, urban="urban"))[0].items.height == 26


def test_a_rows_number_is_no_vote_and_no_account():
    [read] = hustings.roll_calls(WIDE.with_columns(Rank=pl.int_range(12)), yea=1, nay=0)
    assert read.items.height == 25 and read.dropped["id"].to_list() == ["Rank"]
    follows = WIDE.drop("name", "party").with_columns(verified=1)
    assert read_follows([own_table(follows, Renaming())]).candidates.height == 25


@pytest.mark.parametrize("wide", [False, True])
def test_other_words_are_absences_once_yea_and_nay_are_named(wide):
    votes = case("votes/worded-absence.csv")
    votes = votes.pivot("item", index="id").with_columns(town=pl.lit("Ely")) if wide else votes
    [read] = hustings.roll_calls(votes, yea="Yes", nay="No")
    assert [np.count_nonzero(read.votes == side) for side in (1, -1, 0)] == [180, 163, 17]
    assert [note.facts["words"] for note in read.notes if "words" in note.facts] == ["'Speaker'"]


@pytest.mark.parametrize("word", ["Aye", "Yse", "Yess", "No (by proxy)"])
def test_a_word_that_could_be_a_vote_is_no_absence(word):
    votes = case("votes/worded-absence.csv")
    with pytest.raises(InputError, match=r"row 4.*may not be an absence"):
        hustings.roll_calls(votes.with_columns(votes["vote"].scatter(3, word)), yea="Yes", nay="No")


def test_a_roll_that_lists_some_voters_twice_loses_nobody():
    [read] = hustings.roll_calls(CASES / "votes/half-doubled.zip")
    assert read.votes.shape == (20, 60) and read.votes.all()


def test_positions_move_through_the_seasons_in_order():
    votes = case("votes/seasons.csv.gz")
    fit = hustings.irt(votes, dynamic=True).table
    assert fit.filter(id="M0")["session"].to_list() == SEASONS
    numbers = {season: str(number) for number, season in enumerate(SEASONS)}
    numbered = hustings.irt(votes.with_columns(pl.col("session").replace(numbers)), dynamic=True)
    assert fit["score"].to_numpy() == pytest.approx(numbered.table["score"].to_numpy())


@pytest.mark.parametrize("method", ["irt", "dwnominate"])
def test_sessions_in_no_known_order_are_a_question_only_where_positions_move(method):
    names = dict(zip(SEASONS, ["Stone", "Vinson", "Warren", "Burger", "Roberts"], strict=True))
    votes = case("votes/seasons.csv.gz").with_columns(pl.col("session").replace(names))
    assert len(hustings.roll_calls(votes)) == len(names)
    with pytest.raises(InputError, match="do not show their order"):
        hustings.irt(votes, dynamic=True) if method == "irt" else hustings.dwnominate(votes)


def test_a_member_who_crossed_the_floor_has_a_position_on_each_side():
    votes = case("votes/switch.csv")
    fit = hustings.irt(votes.sample(fraction=1, shuffle=True, seed=0), anchor="m19")
    spells = fit.table.filter(pl.col("id").str.starts_with("m0")).sort("score")
    assert spells["id", "party"].rows() == [("m0 (Left)", "Left"), ("m0", "Right")]
    assert spells["score"][0] < -0.5 and spells["score"][1] > 0.5
    assert "party-spells" in [note.code for note in fit.notes]


def test_a_renamed_or_mistyped_party_is_no_switch():
    votes = case("votes/switch.csv").filter(pl.col("id") != "m0")
    late = (pl.col("item").str.slice(1).cast(int) >= 50) & (pl.col("party") == "Left")
    renamed = pl.when(late).then(pl.lit("New Left")).otherwise("party")
    for party in (renamed, votes["party"].clone().scatter(votes.height - 1, "Rihgt")):
        [read] = hustings.roll_calls(votes.with_columns(party=party))
        assert (read.members.height, read.members["party"].n_unique()) == (19, 2)


def test_a_switch_between_pooled_sessions_is_noted():
    votes = case("votes/switch.csv").with_columns(
        session=pl.col("item").str.slice(1).cast(int) // 50
    )
    notes = {note.code: note.facts for note in hustings.irt(votes).notes}
    assert notes["switchers-pooled"] == {"ids": "m0"}


@pytest.mark.parametrize("missing", [None, 99, "99,none"])
def test_a_province_is_not_a_party(missing):
    survey = CASES / "citizens/extra-column.csv"
    with pytest.raises(InputError, match="'province' that could change the answer"):
        hustings.aldrich_mckelvey(survey, missing=missing)


@pytest.mark.parametrize("points", [2, 20])
def test_nor_is_any_column_on_another_scale(points):
    survey = case("citizens/extra-column.csv")
    survey = survey.with_columns(province=1 + pl.int_range(pl.len()) % points)
    with pytest.raises(InputError, match="'province' that could change the answer"):
        hustings.aldrich_mckelvey(survey, missing=99)
    fit = hustings.aldrich_mckelvey(hustings.columns(survey, ignore="province"), missing=99)
    assert fit.table.height == 5


@pytest.mark.parametrize("without", [(), ("tran_id",), ("filing_id",)], ids=str)
def test_only_the_latest_version_of_an_amended_gift_counts(without):
    gifts = case("money/amended-gifts.csv").drop(without).reverse()
    scores = dict(hustings.cfscore(gifts).table["id", "score"].rows())
    assert scores["C00000901"] == pytest.approx(-0.400, abs=5e-4)


def test_an_amendment_replaces_its_whole_report_in_any_file():
    first = pl.DataFrame({"donor": ["a", "b"], "id": "x", "amount": 100, "filing_id": 7})
    amended = first.head(1).with_columns(amount=250, amend_id=1)
    assert read_gifts([amended, first.with_columns(amend_id=0)]).matrix.sum() == 250


def test_two_versions_of_a_gift_that_do_not_say_which_is_later_are_a_question():
    with pytest.raises(InputError, match="have one transaction id, and the amounts"):
        hustings.cfscore(case("money/amended-gifts.csv").drop("amend_id"))


def test_the_fec_web_sites_totals_are_read(data):
    export, nominees = CASES / "money/fec-site-export.csv", CASES / "money/fec-site-nominees.csv"
    money = hustings.spending(2020, export, nominees=nominees)
    assert money.by_district().rows() == [("PA-07", 900_000, 600_000)]
    with pytest.raises(InputError, match="run to 2020, and so are not of the cycle"):
        hustings.spending(2024, export, nominees=nominees)
