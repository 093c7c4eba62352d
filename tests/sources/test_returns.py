import polars as pl
import pytest

from hustings.sources import store
from hustings.sources.mends import mends
from hustings.sources.publishers import medsl
from hustings.sources.table import read_table

COLUMNS = ["district", "candidate", "party", "candidatevotes", "runoff", "special", "writein"]


def _results(*lines):
    rows = [(*line, False, False, False)[:7] for line in lines]
    frame = pl.DataFrame(rows, COLUMNS, orient="row").with_columns(year=2030, state_po=pl.lit("NY"))
    return medsl.results(medsl.candidates(read_table(frame))).select("dem_share", "winner").rows()


def test_fusion_lines_are_summed_and_blank_ballots_win_nothing():
    assert _results(
        (1, "ANN LEE", "DEMOCRAT", 45),
        (1, "BO DIAZ", "REPUBLICAN", 40),
        (1, "Bo Díaz", "CONSERVATIVE", 15),
        (1, "CONTINUING BALLOTS", None, 100),
    ) == [(0.45, "R")]


def test_a_runoff_decides_and_a_special_election_does_not():
    assert _results(
        (1, "ANN LEE", "DEMOCRAT", 300),
        (1, "BO DIAZ", "REPUBLICAN", 400),
        (1, "CY FOX", "DEMOCRAT", 200),
        (1, "ANN LEE", "DEMOCRAT", 60, True),
        (1, "BO DIAZ", "REPUBLICAN", 40, True),
        (1, "DI ROY", "REPUBLICAN", 900, False, True),
    ) == [(0.6, "D")]


def test_same_party_and_unopposed_races_have_a_winner_and_no_share():
    assert _results(
        (1, "ANN LEE", "DEMOCRAT", 60),
        (1, "CY FOX", "DEMOCRAT", 40),
        (2, "BO DIAZ", "REPUBLICAN", -1),
        (3, "DI ROY", "DEMOCRAT", 1),
        (4, "ED ORR", "REPUBLICAN", 90),
        (4, "FLO YU", "DEMOCRAT", 3, False, False, True),
    ) == [(None, "D"), (None, "R"), (None, "D"), (None, "R")]


@pytest.fixture(scope="module")
def results(data):
    return medsl.results(store.load(medsl.HOUSE))


def test_seat_totals_match_the_record(results):
    # The Clerk of the House's totals, with each independent added to the party they sat with.
    record = [292, 277, 243, 269, 253, 258, 260, 268, 259, 205, 208, 212, 213]
    record += [206, 203, 233, 257, 193, 201, 188, 194, 235, 222, 213, 215]
    won = [(pl.col("winner") == party).sum().alias(party) for party in "DR"]
    seats = results.group_by("year").agg(won).sort("year")
    assert seats["D"].to_list() == record
    assert (seats["D"] + seats["R"]).to_list() == [435] * 25


@pytest.mark.parametrize(
    ("year", "district", "margin"),
    [
        (2020, "NY-22", -109),
        (2020, "IA-02", -6),
        (2022, "ME-02", 18_994),
        (2024, "ME-02", 2_706),
        (2022, "AK-01", 24_792),
        (2006, "TX-23", 6_039),
        (2002, "LA-05", 974),
        (2014, "LA-05", -59_610),
    ],
)
def test_awkward_races(results, year, district, margin):
    race = results.filter(year=year, district=district).row(0, named=True)
    assert race["dem_votes"] - race["rep_votes"] == margin
    assert race["winner"] == ("D" if margin > 0 else "R")


def test_every_mend_gives_its_reason():
    assert mends()["reason"].str.len_chars().fill_null(0).min() > 15
