"""The three fates of a column: it is read, it is listed, or it is a question."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hustings
from hustings.core.result import OWN_COLUMN
from hustings.errors import InputError
from hustings.files.citizens.networks import read_fitted, read_follows, read_gifts
from hustings.files.citizens.placements import read_placements
from hustings.files.linking import read_overrides
from hustings.files.plans.plan_files import read_channels
from hustings.files.plans.spent import read_spent
from hustings.files.read_votes import read_votes
from hustings.files.reading.own import Renaming, own_table
from hustings.files.reading.schema import MONEY, TEXT, Column, Schema
from hustings.files.votes.answers import read_answers
from hustings.files.votes.prior_tables import read_fixed, read_points, read_position_priors
from hustings.files.votes.score_tables import read_scores

BUYS = Schema(
    "The buys",
    (
        Column("market", TEXT, "Where.", required=True),
        Column("price", MONEY, "How much.", also=("cost",)),
    ),
    key=("market",),
    harmless=("station",),
)
ROWS = pl.DataFrame({"market": ["Erie", "York", "ERIE"], "price": [5, 6, 7]})
IDS = pl.Series(["a", "b", "c"])
OTHER_READERS = {
    "votes": (read_votes, {"id": IDS, "item": "v1", "vote": [1, 0, 1]}),
    "answers": (read_answers, {"id": IDS, "item": "q1", "answer": [1, 2, 3]}),
    "gifts": (lambda one: read_gifts([one]), {"donor": IDS, "id": "x", "amount": 50}),
    "follows": (lambda one: read_follows([one]), {"user": IDS, "id": "x"}),
    "placements": (lambda one: read_placements([one]), {"rater": IDS, "id": "x", "placement": 3}),
    "a fit": (lambda one: read_fitted(one, {"id": ["score"]}), {"id": IDS, "score": 0.5}),
    "points": (lambda one: read_points(one, "The points", []), {"id": IDS, "score": 0.5}),
    "fixed": (lambda one: read_fixed(one, IDS), {"id": IDS, "score": 0.5}),
    "priors": (lambda one: read_position_priors(one, IDS), {"id": IDS, "prior_mean": 0.5}),
    "overrides": (read_overrides, {"name": IDS, "id": IDS}),
    "channels": (read_channels, {"channel": ["direct", "coordinated", "independent"], "cap": 9}),
}


def listed(frame, read=lambda own: BUYS.read(BUYS.table(own)), ignore=()):
    """Read a user's table; returns the columns that are listed as unused."""
    own = own_table(frame, Renaming.of({}, ignore))
    read(own)
    unused = pl.concat(reading.dropped() for reading in own.readings.values())
    return unused.filter(kind=OWN_COLUMN)["id"].to_list()


def with_column(name, cells):
    return ROWS.with_columns(pl.Series(name, cells))


@pytest.mark.parametrize(
    "cells",
    [
        [2, 2, 2],
        [0.1, None, None],
        ["$1,200", "$1.2m", "(250)"],
        ["12%", "<1%", "—"],
        ["0,5", "1,5", "n/a"],
        ["D+3", "R+12", "EVEN"],
        ["yes", "no", "yes"],
        ["x", None, "x"],
        [True, False, True],
    ],
    ids=str,
)
def test_figures_are_a_question_however_they_are_typed(cells):
    with pytest.raises(InputError, match=r"'extra' that could change the answer.*ignore='extra'"):
        listed(with_column("extra", cells))
    assert listed(with_column("extra", cells), ignore=["extra"]) == ["extra"]


@pytest.mark.parametrize(
    "cells",
    [["west", "east", "West"], ["a", "a", "a"], [0, 0, None], ["no", "no", "no"], [None] * 3],
    ids=str,
)
def test_what_tells_no_two_rows_apart_is_listed(cells):
    assert listed(with_column("extra", cells)) == ["extra"]


@pytest.mark.parametrize("cells", [["low", "low", "high"], [None, None, "pledged"]], ids=str)
def test_a_label_that_separates_rows_which_would_be_merged_is_a_question(cells):
    with pytest.raises(InputError, match="tells row 1 from row 3"):
        listed(with_column("extra", cells))


@pytest.mark.parametrize(
    "name",
    [
        *("Notes", "comment 2", "URL", "Data source", "MoE", "id", "buyId", "Rank", "county_fips"),
        *("COUNTYFP", "GEOID20", "ZIP code", "Unnamed: 0", "index", "#", "updated_at", "station"),
    ],
)
def test_an_ordinary_column_passes_without_fuss(name):
    assert listed(with_column(name, [11, 12, 13])) == [name]


@pytest.mark.parametrize("name", ["cost", "Cost index", "amend_id", "paid", "Source dollars"])
def test_a_name_that_only_looks_ordinary_is_a_question(name):
    with pytest.raises(InputError, match="could change the answer"):
        listed(with_column(name, [11, 12, 13]))


@settings(max_examples=20)
@given(st.permutations(range(3)), st.permutations(["seats", "plan", "region", "notes"]))
def test_one_message_names_every_question_in_any_order_of_rows_and_columns(rows, names):
    cells = {"seats": [1, 2, 1], "plan": ["A", "A", "B"], "region": ["w", "e", "w"]}
    frame = ROWS.hstack(pl.DataFrame(cells | {"notes": [1, 2, 3]}).select(names))[rows]
    asked = [name for name in names if name in ("seats", "plan")]
    with pytest.raises(InputError) as refusal:
        listed(frame)
    assert f"ignore={asked}" in str(refusal.value)
    assert listed(frame, ignore=asked) == names


def test_a_publishers_table_is_asked_nothing():
    assert BUYS.read(BUYS.table(with_column("extra", [1, 2, 3]))).height == 3


@pytest.mark.parametrize(("read", "cells"), OTHER_READERS.values(), ids=OTHER_READERS)
def test_every_reader_of_positions_asks_about_numbers_alone(read, cells):
    frame = pl.DataFrame(cells).with_columns(Notes=pl.lit("seen"), row=pl.int_range(3))
    listed(frame, read)
    with pytest.raises(InputError, match="'Strength' that could change the answer"):
        listed(frame.with_columns(Strength=2), read)


NAMED = pl.DataFrame({"id": IDS, "Ames": [1, 0, 1], "Page": [0, 1, 1], "Voter ID": [1, 1, 0]})
WIDE_READERS = {
    "votes": lambda one: read_votes(one)[0].items["item"],
    "transposed": lambda one: read_votes(one, transpose=True)[0].members["id"],
    "answers": lambda one: read_answers(one).items["item"],
    "gifts": lambda one: read_gifts([one]).candidates["id"],
    "follows": lambda one: read_follows([one]).candidates["id"],
    "placements": lambda one: read_placements([one], "none").candidates["id"],
    "scores": lambda one: read_scores(one).rows["measure"],
}


@pytest.mark.parametrize("read", WIDE_READERS.values(), ids=WIDE_READERS)
def test_a_wide_table_lists_its_ordinary_columns(read):
    extras = {"county_fips": 39001, "Rank": pl.Series([1, 2, 3]), "moe": 3, "url": pl.lit("a.org")}
    own = own_table(NAMED.with_columns(**extras, MarkeyMemo="Page"), Renaming())
    assert set(read(own)) == {"Ames", "Page", "Voter ID", "MarkeyMemo"}


def test_a_transposed_table_may_describe_its_votes():
    votes = NAMED.with_columns(title=pl.lit("An act"), date=pl.lit("2026-03-04"), passed=1)
    unused = listed(votes, lambda one: read_votes(one, transpose=True))
    assert unused == ["title", "date", "passed"]


def test_payments_are_summed_over_their_payees_but_not_over_scenarios():
    rows = pl.DataFrame({"district": "PA-07", "side": "D", "amount": [100, 200]})
    assert listed(rows.with_columns(vendor=pl.Series(["A", "B"])), read_spent) == ["vendor"]
    with pytest.raises(InputError, match=r"'Scenario'.*tells row 1 from row 2"):
        listed(rows.with_columns(Scenario=pl.Series(["low", "high"])), read_spent)


WORKBOOK = pl.DataFrame(
    {
        "district": ["A", "B", "C"],
        "dem_share": [0.49, 0.5, 0.52],
        "Dem spending": 1e5,
        "Rep spending": 1e5,
        "cap": [1000, 50_000, 50_000],
    }
)


def test_one_table_given_for_several_things_is_asked_only_about_what_none_reads():
    def plan(table):
        return hustings.allocate(table, spent=table, limits=table, party="D", budget=90_000)

    made = plan(WORKBOOK)
    assert made.table.filter(district="A")["amount"].sum() <= 1000
    assert made.dropped.filter(kind=OWN_COLUMN).is_empty()
    with pytest.raises(InputError, match="'Outside' that could change"):
        plan(WORKBOOK.with_columns(Outside=5e4))


def test_ignoring_a_column_of_one_file_does_not_take_it_from_another(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    WORKBOOK.select("district", "dem_share", cap=1).write_csv("mine.csv")
    WORKBOOK.select("district", "cap", minimum=0).write_csv("limits.csv")
    command = ["allocate", "--party=D", "--budget=90k", "--forecast=mine.csv"]
    command += ["--limits=limits.csv", "--out=plan.csv"]
    code, _, message = cli(*command, "--ignore-column=cap")
    assert code == 1 and "--ignore-column 'mine.csv:cap'" in message
    assert cli(*command, "--ignore-column=mine.csv:cap")[0] == 0
    assert pl.read_csv("plan.csv").filter(district="A")["amount"].sum() <= 1000
