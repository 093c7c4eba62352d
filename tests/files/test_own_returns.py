"""Users' returns: the cases that once went wrong, publishers' layouts, and what must not matter."""

import datetime as dt
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import hustings
from hustings.core.offices import GOVERNOR, HOUSE, SENATE, own_office
from hustings.errors import InputError
from hustings.files.elections.race_files import read_results
from hustings.files.elections.returns import RETURNS, read_returns
from hustings.files.reading import batches
from hustings.files.reading.own import Renaming, own_table

CASES = Path(__file__).parents[1] / "cases/results"
OHIO = own_office("Ohio House")
PLAIN = "year,district,name,party,votes"


@pytest.fixture
def file(tmp_path):
    def write(*lines, name="returns.csv"):
        (tmp_path / name).write_text("\n".join(lines))
        return own_table(tmp_path / name, Renaming())

    return write


def outcomes(results):
    rows = results.select("district", pl.col("dem_share").round(3), "winner").rows()
    return {district: (share, winner) for district, share, winner in rows}


def tally(people):
    return people.filter("final").select("district", "name", "party", "votes", "won").rows()


@pytest.mark.parametrize(
    ("case", "office", "right"),
    [
        ("runoff", SENATE, {"GA": (0.509, "D"), "NC": (0.525, "D")}),
        (
            "independent-result",
            SENATE,
            {"NE": (0.516, "D"), "MT": (0.518, "D"), "NC": (0.525, "D")},
        ),
        ("unnamed-write-ins", HOUSE, {"PA-07": (0.517, "D")}),
        ("medsl-state", HOUSE, {"NH-01": (0.48, "R")}),
        ("senate-by-candidate", SENATE, {"NC": (0.525, "D")}),
        ("results-state", GOVERNOR, {"VA": (0.576, "D"), "NJ": (0.562, "D")}),
        ("results-ohio", SENATE, {"OH-special": (0.475, "R")}),
    ],
)
def test_a_case_reaches_the_record(data, case, office, right):
    history = hustings.races(2028, office=office.key, results=CASES / f"{case}.csv").details[
        "history"
    ]
    rows = history.filter(pl.col("year").is_in([2025, 2026]), pl.col("district").is_in(list(right)))
    assert outcomes(rows) == right


def test_an_all_party_ballot_needs_a_majority(file):
    case = CASES / "jungle-no-majority.csv"
    with pytest.raises(InputError, match="needs a runoff"):
        read_results(case, 2026)
    lines = case.read_text().splitlines()
    outright = file(*lines, "2026,LA,US HOUSE,5,GEN,Ivo Jay,REPUBLICAN,260000")
    assert outcomes(read_results(outright, 2026)) == {"LA-05": (0.147, "R")}
    runoff = (
        "2026,LA,US HOUSE,5,RUNOFF,Edda Rook,D,40",
        "2026,LA,US HOUSE,5,RUNOFF,Finn Gault,R,60",
    )
    assert outcomes(read_results(file(*lines, *runoff), 2026)) == {"LA-05": (0.4, "R")}
    beside = file(*lines, "2026,LA,US HOUSE,2,GEN,Kit Lowe,D,9000")
    assert outcomes(read_results(beside, 2026)) == {"LA-02": (None, "D")}
    assert beside.readings[""].dropped().filter(pl.col("reason").str.contains("runoff")).height == 4


@pytest.mark.parametrize(
    "lines",
    [
        ("district,stage,dem_votes,rep_votes", "ME-2,runoff,52,48", "ME-2,general,45,46"),
        ("district,rcv_round,dem_votes,rep_votes", "ME-2,1,45,46", "ME-2,final,52,48"),
        ("district,dem_votes,rep_votes,total_votes", "ME-2,52,48,110"),
        ("district,round,dem_share", "ME-2,2,52%", "ME-2,1,49%"),
        ("district,date,dem_votes,rep_votes", "ME-2,11/10/2026,52,48", "ME-2,11/3/2026,45,46"),
        ("district,county,dem_votes,rep_votes", "ME-2,A,2,40", "ME-2,B,50,8", "ME-2,Total,52,48"),
        ("district,stage,dem_votes,rep_votes", "ME-2,special,5,48", "ME-2,general,52,48"),
        (
            "district,round,candidate,party,votes",
            *("ME-2,1,Al Ott,D,45", "ME-2,1,Bo Pym,R,46", "ME-2,1,Cy Roe,I,9"),
            *("ME-2,2,Al Ott,D,52", "ME-2,2,Bo Pym,R,48", "ME-2,2,Exhausted ballots,,70"),
        ),
    ],
)
def test_the_deciding_round_counts_in_either_layout(file, lines):
    assert outcomes(read_results(file(*lines), 2026)) == {"ME-02": (0.52, "D")}


def test_an_independent_stands_for_a_side_only_as_a_main_challenger(file):
    races = ("KS,Al Ott,I,45", "KS,Bo Pym,R,55", "AR,Cy Roe,Libertarian,33", "AR,Di Sun,R,67")
    results = read_results(file("state,name,party,votes", *races), 2026, SENATE)
    assert outcomes(results) == {"AR": (None, "R"), "KS": (0.45, "R")}
    assert results.select("independent", "dem_name").row(1) == ("D", "Al Ott")
    mirrored = file("state,name,party,votes", *(race.replace(",R,", ",D,") for race in races))
    assert outcomes(read_results(mirrored, 2026, SENATE)) == {"AR": (None, "D"), "KS": (0.55, "D")}
    said = file("state,name,party,votes,caucus", "CT,Al Ott,I,50,D", "CT,Bo Pym,D,40,")
    assert outcomes(read_results(said, 2026, SENATE)) == {"CT": (None, "D")}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (("district,dem_votes,rep_votes,other_votes", "NE-1,10,33,35"), "ind_votes"),
        (("district,dem_votes,rep_votes,total_votes", "NE-1,10,33,80"), "ind_votes"),
        (("district,name,party,votes", "NE-1,Al Ott,I,90"), "caucus"),
        (("district,name,party,votes", "NE-1,Al Ott,D,90", "NE-1,AL OTT,D,80"), "twice"),
        (
            (
                "district,name,party,votes,totalvotes",
                "NE-1,Al Ott,D,49,100",
                "NE-1,Bo Pym,R,48,100",
            ),
            "97 votes, but .* says 100",
        ),
        (("district,name,party,votes,batch", "NE-1,Al Ott,D,9,a", "NE-1,Al Ott,D,8,b"), "'batch'"),
        (
            ("district,name,party,votes,won", "NE-1,Al Ott,D,4,yes", "NE-1,Bo Pym,R,5,no"),
            "fewer votes",
        ),
        (
            ("district,county,dem_votes,rep_votes,winner", "NE-1,A,4,5,R", "NE-1,B,9,5,D"),
            "one place to another",
        ),
        (("district,party,votes", "NE-1,D,4", "NE-1,R,5"), "needs a column named 'name'"),
        (("district,name,party,votes", "#REF!,Al Ott,D,90"), "spreadsheet's error"),
        (("state,district,name,party,votes", "OH,n/a,Al Ott,D,90"), "row 2, column 'district'"),
        (("district,name,party,votes", "Narnia,Al Ott,D,90"), "row 2, column 'district'"),
    ],
)
def test_what_could_hide_the_winner_is_a_question(file, lines, message):
    with pytest.raises(InputError, match=message):
        read_results(file(*lines), 2026)


def test_a_race_of_another_office_is_not_taken_for_the_senates(file):
    both = file("district,dem_votes,rep_votes", "OH-Sen,6,4", "OH-Gov,3,7")
    assert outcomes(read_results(both, 2026, SENATE)) == {"OH": (0.6, "D")}
    assert outcomes(read_results(both, 2026, GOVERNOR)) == {"OH": (0.3, "R")}
    with pytest.raises(InputError, match="does not name a race of the Senate"):
        read_results(file("state,district,dem_votes,rep_votes", "PA,7,3,7"), 2026, SENATE)


def test_five_columns_give_winners_and_leave_the_coming_year_open(file):
    rows = ('2024,8,"OTT, AL",Dem,600', "2024,HD 08,Bo Pym,GOP,400", "2024,9,Cy Roe,R,")
    people = read_returns(file(PLAIN, *rows, "2028,District 8,Al Ott,D,"), OHIO)
    assert tally(people) == [
        ("8", "Al Ott", "D", 600, True),
        ("8", "Bo Pym", "R", 400, False),
        ("9", "Cy Roe", "R", None, True),
        ("8", "Al Ott", "D", None, None),
    ]


def test_several_seats_come_from_a_column_the_winners_or_the_state(file):
    rows = ["2024,1,Al Ott,D,40", "2024,1,Bo Pym,D,10", "2024,1,Cy Roe,R,30", "2024,1,Di Sun,R,20"]
    marked = [row + mark for row, mark in zip(rows, (",won", ",", ",won", ","), strict=True)]
    for lines, office in (
        ((f"{PLAIN},magnitude", *(f"{row},2" for row in rows)), OHIO),
        ((f"{PLAIN},result", *marked), OHIO),
        ((PLAIN, *rows), own_office("Arizona House")),
    ):
        people = read_returns(file(*lines), office)
        assert people["seats"].to_list() == [2] * 4
        assert people.filter("won")["name"].to_list() == ["Al Ott", "Cy Roe"]
    with pytest.raises(InputError, match="Add a column 'seats'"):
        read_returns(file(PLAIN, *rows), OHIO)


def test_openelections_files_are_dated_by_their_names(file, tmp_path):
    header = "county,precinct,office,district,party,candidate,votes,election_day,absentee"
    file(
        header,
        "King,1,State Representative Pos. 1,5,DEM,Al Ott,30,20,10",
        "Pierce,1,State Representative Pos. 1,5,,ALBERT J. OTT,30,20,10",
        "Pierce,Total,State Representative Pos. 1,5,,ALBERT J. OTT,30,20,10",
        "King,1,State Representative Pos. 1,5,REP,Bo Pym,50,40,10",
        "King,1,State Representative Pos. 1,5,,Under Votes,99,90,9",
        "King,1,State Representative Pos. 2,5,REP,Cy Roe,70,60,10",
        "King,1,State Senate,5,REP,Di Sun,70,60,10",
        "King,1,U.S. House,5,REP,Ed Tay,70,60,10",
        "King,1,Registered Voters,,,,500,,",
        name="20221108__wa__general__precinct.csv",
    )
    row = "King,1,State Representative Pos. 1,5,DEM,Flo Ure,30,20,10"
    file(header, row, name="20220802__wa__primary__precinct.csv")
    file(header, row, name="20201103__wa__general__precinct.csv")
    people = read_returns(own_table(tmp_path, Renaming()), own_office("WA House"))
    assert people["election"].unique().sort().to_list() == [
        dt.date(2020, 11, 3),
        dt.date(2022, 11, 8),
    ]
    assert people.filter(year=2022).select("district", "party", "votes", "won").rows() == [
        ("5A", "D", 60, True),
        ("5A", "R", 50, False),
        ("5B", "R", 70, True),
    ]
    file(header, row, name="20201103__wa__general__county.csv")
    with pytest.raises(InputError, match="Keep one of them"):
        read_returns(tmp_path, own_office("WA House"))
    with pytest.raises(InputError, match="needs a column named 'year'"):
        read_returns(file(header, row), own_office("WA House"))


def test_mits_precinct_file_counts_each_vote_once_in_batches_too(file, monkeypatch):
    header = (
        "precinct,mode,votes,candidate,party_detailed,party_simplified,office,county_name,"
        "county_fips,jurisdiction_name,jurisdiction_fips,district,dataverse,year,stage,state,"
        "special,writein,state_po,state_fips,state_cen,state_ic,date,magnitude"
    )
    rest = "STATE HOUSE,ADAMS,39001,ADAMS,39001,008,STATE,2024,GEN,OHIO,FALSE,FALSE,OH,39,31,24,2024-11-05,1"  # noqa: E501
    rows = (
        *("A,TOTAL,30,AL OTT,DEMOCRAT,DEMOCRAT", "A,ABSENTEE,10,AL OTT,DEMOCRAT,DEMOCRAT"),
        *("A,TOTAL,5,AL OTT,WORKING FAMILIES,OTHER", "B,TOTAL,*,AL OTT,DEMOCRAT,DEMOCRAT"),
        *(
            "A,TOTAL,20,BO PYM,REPUBLICAN,REPUBLICAN",
            "ALL SAINTS,TOTAL,20,BO PYM,REPUBLICAN,REPUBLICAN",
        ),
        *("COUNTY TOTALS,TOTAL,40,BO PYM,REPUBLICAN,REPUBLICAN", "A,TOTAL,99,UNDERVOTES,,"),
    )
    source = file(header, *(f"{row},{rest}" for row in rows))
    whole = read_returns(source, OHIO)
    assert tally(whole) == [("8", "Al Ott", "D", 35, False), ("8", "Bo Pym", "R", 40, True)]
    monkeypatch.setattr(batches, "BATCH_BYTES", 500)
    assert RETURNS.table(source).frame["precinct"].dtype == pl.Categorical
    assert_frame_equal(read_returns(source, OHIO), whole)


def test_a_file_of_several_states_or_chambers_needs_the_offices_name(file):
    rows = (
        "OH,House,2024,1,Al Ott,D,9",
        "OH,Senate,2024,1,Bo Pym,D,9",
        "PA,House,2024,1,Cy Roe,D,9",
    )
    source = file(f"state,chamber,{PLAIN}", *rows)
    assert read_returns(source, own_office("OH State Senate"))["name"].to_list() == ["Bo Pym"]
    with pytest.raises(InputError, match="Name the state"):
        read_returns(source, own_office("State House"))
    with pytest.raises(InputError, match="no returns for Pennsylvania Senate"):
        read_returns(source, own_office("Pennsylvania Senate"))


def test_kramers_and_princetons_files_agree(data):
    files = ("stateleg-kramer/returns", "princeton-stateleg/state_house_results_1971_2018")
    kramer, princeton = (
        read_returns(data / f"elections/{name}.csv.gz", own_office("Virginia House of Delegates"))
        .filter("won", ~pl.col("special"), year=2017)
        .select("district", "party")
        for name in files
    )
    assert princeton.height == 100
    assert kramer.height > 90
    assert kramer.join(princeton, on=["district", "party"], how="anti").height <= 1  # a drawn lot


@pytest.mark.parametrize(("name", "office"), [("house.tab.gz", HOUSE), ("senate.csv", SENATE)])
def test_mits_own_files_give_the_records_winners(data, name, office):
    source = own_table(data / f"elections/medsl/1976-2024-{name}", Renaming())
    record = (
        hustings.races(2026, office=office.key).details["history"].filter(pl.col("year") < 2025)
    )
    both = record.join(read_results(source, 2024, office), on=["year", "district"])
    assert both.height > 0.97 * record.height
    assert (both["winner"] == both["winner_right"]).mean() > 0.99


SPELLINGS = ("{}", "District {}", "HD-{:02d}", "{:03d}", "{}th district")
COUNTS = st.lists(st.integers(2, 5000), min_size=1, max_size=3)


@given(
    st.lists(st.tuples(COUNTS, COUNTS), min_size=1, max_size=3), st.randoms(use_true_random=False)
)
@settings(max_examples=15)
def test_precincts_earlier_rounds_and_spellings_change_nothing(races, random):
    plain, typed = [], []
    for seat, sides in enumerate(races, 1):
        for name, party, counts in zip(("Al Ott", "Bo Pym"), "DR", sides, strict=True):
            plain.append((2024, str(seat), name, party, sum(counts)))
            parts = [(f"P{place}", 2, votes) for place, votes in enumerate(counts)]
            parts += [("Total", 2, sum(counts)), ("P0", 1, random.randrange(9000))]
            for precinct, round_, votes in parts:
                district = random.choice(SPELLINGS).format(seat)
                typed.append((2024, district, name, party, votes, precinct, round_))
        typed.append((2024, str(seat), "Cy Roe", "R", random.randrange(9000), "P0", 1))
    random.shuffle(typed)
    plain = pl.DataFrame(plain, PLAIN.split(","), orient="row")
    typed = pl.DataFrame(typed, [*plain.columns, "precinct", "round"], orient="row")
    assert_frame_equal(read_returns(typed, OHIO).filter("final"), read_returns(plain, OHIO))
