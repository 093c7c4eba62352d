"""Declared columns, and the user's names for them."""

import datetime as dt
import importlib

import polars as pl
import pytest

import hustings
from hustings.core.offices import HOUSE, own_office
from hustings.core.result import OWN_COLUMN, OWN_ROW, Result
from hustings.core.tables.races import COLUMNS
from hustings.files.elections.polls import read_polls
from hustings.files.elections.race_columns import RACES
from hustings.files.elections.race_files import read_races
from hustings.files.reading.schema import DATE, FLAG, MONEY, TEXT, Column, Schema

PRICE = MONEY.refusing(lambda dollars: dollars < 0, "cannot be negative.")
PRICES = Schema(
    "The prices",
    (
        Column("market", TEXT, "Where.", also=("dma",), required=True, filled=True),
        Column("price", PRICE, "How much."),
        Column("date", DATE, "When."),
        Column("cable", FLAG, "Whether it is for cable."),
    ),
    harmless=("discount_url",),
    doubtful=(("discount", "Take it off the price."),),
)
MINE = pl.DataFrame({"Contest": ["PA-07", "NY-19"], "Mine": [0.5, 0.6], "Spread": 0.04})


def prices(**cells):
    return PRICES.read(PRICES.table(pl.DataFrame(cells)))


def test_a_schema_gives_every_column_its_name_and_type():
    read = prices(Date=["5 Nov 2024"], DMA=["Erie"], PRICE=["$1.5k"], discount_url=["x"])
    assert read.rows() == [("Erie", 1500, dt.date(2024, 11, 5), None)]
    assert read.schema == {
        "market": pl.String,
        "price": pl.Float64,
        "date": pl.Date,
        "cable": pl.Boolean,
    }


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"price": [1]}, "The prices needs a column named 'market'"),
        ({"dma": ["Erie", None], "price": [1, 2]}, "row 2, column 'dma': an empty cell needs a"),
        ({"dma": ["Erie"], "price": ["(5)"]}, "row 1, column 'price'.*cannot be negative"),
        ({"dma": ["Erie"], "Discount": [0.1]}, "'Discount' that could change.*Take it off"),
    ],
)
def test_a_schema_refuses_what_does_not_fit(cells, message):
    with pytest.raises(hustings.InputError, match=message):
        prices(**cells)


def test_every_column_of_races_can_be_typed():
    declared = {column.name for column in (*RACES.columns, *RACES.consulted)}
    assert declared >= COLUMNS.keys()
    assert all(column.type.dtype == COLUMNS[column.name] for column in RACES.columns)


def test_each_layout_of_one_poll_reads_alike():
    survey = {"district": "OH-09", "pollster": "Acme", "n": 600, "partisan": "DEM"}
    typed, feed = {"end_date": "2026-10-02"}, {"end_date": "10/2/26", "question_id": 1}
    both = [{"dem": 47, "rep": 44}]
    each = [{"party": "DEM", "pct": 47}, {"party": "REP", "pct": 44}]
    rated = {"poll_id": 1, "type_simple": "House-G", "polldate": "10/2/2026"}
    rated |= {"electiondate": "11/3/2026", "cand1_party": "REP", "cand2_party": "DEM"}
    named = [{"cand1_name": "Reed", "cand1_pct": 44, "cand2_name": "Moss", "cand2_pct": 47}]
    for layout, rows in ((typed, both), (typed, each), (feed, both), (feed, each), (rated, named)):
        polls = read_polls(pl.DataFrame([survey | layout | row for row in rows]))
        assert polls.select("district", "end", "sample_size", "sponsor").rows() == [
            ("OH-09", dt.date(2026, 10, 2), 600, "D")
        ]
        assert polls.select("dem", "rep").row(0) == pytest.approx((0.47, 0.44))


def test_one_table_serves_the_house_and_two_chambers_of_ones_own():
    among = (HOUSE, own_office("Assembly"), own_office("Council"))
    races = {"office": ["House", "assembly", "Council"], "district": ["OH-09", "North", "Docks"]}
    table = pl.DataFrame(races | {"lean": 0.02})
    read = [read_races(table, 2026, office, among)["district"].item() for office in among]
    assert read == races["district"]


def test_a_result_is_renamed_and_checked_like_any_table():
    result = Result(title="Mine", table=MINE)
    names = {"district": "Contest", "dem_share": "Mine"}
    read = hustings.load_forecast(hustings.columns(result, names, ignore="Spread"))
    assert read.table["dem_share"].to_list() == pytest.approx([0.5, 0.6], abs=1e-3)
    assert read.dropped.select("kind", "id").rows() == [(OWN_COLUMN, "Spread")]
    bad = Result(title="Mine", table=pl.DataFrame({"district": ["PA-07"], "dem_share": [140]}))
    with pytest.raises(hustings.InputError, match=r"row 1, column 'dem_share'.*is not a share"):
        hustings.load_forecast(bad)


def test_a_function_from_its_own_module_lists_what_it_left_out():
    module = importlib.import_module(hustings.load_forecast.__module__)
    table = pl.DataFrame({"district": ["PA-07", "Average"], "dem_share": 0.5, "Memo": "x"})
    assert module.load_forecast(table).dropped.select("kind", "id").rows() == [
        (OWN_ROW, "The forecast row 2"),
        (OWN_COLUMN, "Memo"),
    ]


def test_a_mistyped_name_of_ours_is_refused(cli, tmp_path):
    names = {"district": "Contest", "dem_share": "Mine"}
    hint = "Did you mean 'district_sd'?"
    with pytest.raises(hustings.InputError, match=hint):
        hustings.load_forecast(hustings.columns(MINE, names, distrct_sd="Spread"))
    MINE.write_csv(tmp_path / "mine.csv")
    command = ["allocate", "--party=D", "--budget=1m", "--forecast", tmp_path / "mine.csv"]
    command += ["--column=district=Contest", "--column=dem_share=Mine"]
    code, _, message = cli(*command, "--column=distrct_sd=Spread")
    assert code == 1
    assert hint in message
    assert cli(*command, "--column=district_sd=Spread")[0] == 0


def test_a_name_of_ours_that_the_job_has_no_need_of_is_only_listed():
    table = MINE.drop("Spread").with_columns(Where=pl.Series(["PA", "NY"]))
    named = hustings.columns(table, district="Contest", dem_share="Mine", state="Where")
    assert hustings.load_forecast(named).dropped["id"].to_list() == ["Where"]
