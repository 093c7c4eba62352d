import datetime as dt

import polars as pl
import pytest

import hustings
from hustings.data.cache.store import Store
from hustings.data.publishers import jacobson
from hustings.data.record.finances import finances
from hustings.data.record.nominees import nominees, unlinked
from hustings.data.record.race_table import race_table
from hustings.errors import InputError

pytestmark = pytest.mark.usefixtures("data")


def _race(year, district, **options):
    return (
        race_table(Store(), year, **options)
        .table.filter(year=year, district=district)
        .row(0, named=True)
    )


def test_the_table_agrees_with_jacobson():
    both = race_table(Store(), 2016).table.join(jacobson.house(Store()), on=["year", "district"])
    assert (both["incumbent"] == both["incumbent_right"]).mean() > 0.995
    assert ((both["dem_share"] - both["dem_share_right"]).abs() < 0.005).mean() > 0.985


def test_each_year_has_435_races_and_certain_seats_go_as_marked():
    table = race_table(Store(), 2026).table
    assert set(table["year"].value_counts()["count"]) == {435}
    assert (table["certain"] != table["winner"]).sum() == 0


@pytest.mark.parametrize(
    ("year", "district", "incumbent"),
    [
        (2018, "MI-09", 0),  # a member's son
        (2018, "PA-05", 0),  # joined the sitting Congress on election day
        (2018, "PA-17", 0),  # two members
        (2020, "CO-03", 0),  # the member lost the primary
        (2022, "AK-01", 1),  # won a special election that summer
        (2024, "CO-04", -1),  # moved districts
    ],
)
def test_incumbency(year, district, incumbent):
    assert _race(year, district)["incumbent"] == incumbent


def test_a_presidential_years_lean_is_from_four_years_before():
    table = race_table(Store(), 2024).table.filter(~pl.col("redrawn"))
    before = table.select(pl.col("year") + 2, "district", before="lean")
    both = table.join(before, on=["year", "district"]).filter(pl.col("year") % 4 == 0)
    moves = both.group_by("year").agg(move=(pl.col("lean") - pl.col("before")).abs().mean())
    assert moves["move"].max() < 0.003


def test_a_member_is_followed_across_a_new_map():
    race = _race(2022, "NY-12")
    assert (race["last_district"], race["redrawn"]) == ("NY-10", True)


def test_the_crosswalk_lists_its_gaps_and_takes_overrides():
    people = nominees(Store(), [2018])
    assert people["fec_id"].null_count() < 0.01 * people.height
    member = people.filter(district="AK-01", party="R").select("fec_id", "icpsr", "bioguide")
    assert member.row(0) == ("H6AK00045", "14066", "Y000033")
    fixes = pl.DataFrame({"name": ["Young, Don", "Alyse S Galvin"], "id": [None, "H0AK00000"]})
    fixed = nominees(Store(), [2018], overrides=fixes)
    assert fixed.filter(district="AK-01")["fec_id"].to_list() == ["H0AK00000", None]
    assert "2018 AK-01 Don Young" in unlinked(fixed)["id"]


def test_a_primary_losers_money_is_not_the_nominees():
    money = finances(Store(), 2018, dt.date(2018, 11, 5))
    [crenshaw] = money.filter(district="TX-02", party="R").to_dicts()
    assert crenshaw["fec_id"] == "H8TX02166"
    assert crenshaw["receipts"] < 2e6  # the reports on file for the seat are a rival's $6 million
    assert money["through"].max() <= dt.date(2018, 11, 5)


def test_the_prefilled_table_reads_back_with_its_edits(cli, tmp_path):
    path = tmp_path / "races.csv"
    assert cli("races", "--year", 2028, "--out", path)[0] == 0
    assert race_table(Store(), 2028, races=path).table.equals(race_table(Store(), 2028).table)
    typed = pl.read_csv(path)
    assert typed["assumed"].count() == typed.height == 435
    retires = pl.when(pl.col("district") == "AK-01").then(0).otherwise("incumbent")
    race = _race(2028, "AK-01", races=typed.with_columns(incumbent=retires))
    assert (race["incumbent"], race["last_district"]) == (0, None)


def test_a_past_year_reads_back_although_some_leans_are_unknown():
    table = race_table(Store(), 2016).table
    assert race_table(Store(), 2016, races=table.filter(year=2016)).table.equals(table)


def test_newer_results_make_the_next_incumbents():
    results = pl.DataFrame({"district": ["AK-01"], "dem_share": [0.51], "dem_name": ["Ann Lee"]})
    race = _race(2028, "AK-01", results=results)
    assert (race["incumbent"], race["freshman"], race["dem_name"]) == (1, True, "Ann Lee")
    assert race["rep_name"] is None
    with pytest.raises(InputError, match="AK-02"):
        hustings.races(2028, results=results.with_columns(district=pl.lit("AK-02")))
