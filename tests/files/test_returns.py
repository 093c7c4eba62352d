import polars as pl
import pytest

from hustings.data.cache.store import Store
from hustings.data.publishers import jacobson
from hustings.data.publishers.voteview_history import chamber_members
from hustings.data.record.history import history
from hustings.files.elections.race_files import read_results
from hustings.files.mends import mends

RACE = ["year", "district"]
COLUMNS = ["district", "candidate", "party", "candidatevotes", "runoff", "special", "writein"]


def _results(*lines):
    rows = [(*line, False, False, False)[:7] for line in lines]
    frame = pl.DataFrame(rows, COLUMNS, orient="row").with_columns(year=2030, state_po=pl.lit("NY"))
    return read_results(frame, 2030).select("dem_share", "winner").rows()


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
    return history(Store(), 2024)


def test_every_seat_has_a_winner(results):
    seats = results.filter(pl.col("winner").is_in(["D", "R"])).group_by("year").len().sort("year")
    assert seats.rows() == [(year, 435) for year in range(1976, 2025, 2)]


def test_winners_match_jacobsons_to_2016(results):
    both = results.join(jacobson.house(Store()).unique(RACE), on=RACE)
    assert both.height == 21 * 435
    assert both.filter(pl.col("winner").ne_missing(pl.col("winner_right"))).is_empty()


def test_winners_match_fivethirtyeights_from_2018_to_2022(results, data):
    lines = pl.read_csv(
        data / "elections/fte-results/election_results_house.csv.gz", infer_schema=False
    )
    winners = lines.filter(
        pl.col("stage").is_in(["general", "jungle primary", "runoff"]),
        pl.col("ballot_party").is_in(["DEM", "REP"]),
        winner="true",
        special="false",
    )
    seat = pl.col("office_seat_name").str.extract(r"(\d+)").str.zfill(2)
    winners = winners.sort(pl.col("stage") == "runoff").select(
        year=pl.col("cycle").cast(pl.Int64),
        district=pl.col("state_abbrev") + "-" + seat,
        theirs=pl.col("ballot_party").str.head(1),
    )
    both = results.filter(pl.col("year").is_between(2018, 2022))
    both = both.join(winners.unique(RACE, keep="last"), on=RACE, how="left")
    differ = both.filter(pl.col("winner").ne_missing(pl.col("theirs")))
    assert differ.select(RACE).rows() == [(2018, "NC-09")]  # never certified


def test_the_winners_of_2024_sat_in_the_next_house_for_their_party(results):
    members = chamber_members(Store(), 119).filter(congress=119).select("district", winner="party")
    unseated = results.filter(year=2024).join(members, on=["district", "winner"], how="anti")
    assert unseated["district"].to_list() == []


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
