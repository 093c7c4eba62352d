import datetime as dt
import shutil

import polars as pl
import pytest

import hustings
from hustings.core.calendar import congress_elected_in, vice_president
from hustings.core.offices import GOVERNOR, HOUSE, SENATE, offices_named
from hustings.data.cache.store import Store
from hustings.data.publishers import legislators
from hustings.data.publishers.voteview_history import chamber_members
from hustings.data.record.nominees import nominees
from hustings.data.record.polls import poll_rows
from hustings.data.record.race_table import race_table, which_election
from hustings.errors import InputError

pytestmark = pytest.mark.usefixtures("data")

# Democrats with their caucus after each election. Shelby changed party the day after that of 1994.
SENATE_DEMOCRATS = [62, 59, 47, 46, 47, 55, 55, 56, 57, 48, 45, 45, 50]
SENATE_DEMOCRATS += [49, 45, 51, 59, 53, 55, 46, 48, 47, 50, 51, 47, 56]


@pytest.fixture(scope="module")
def senate(data):
    return race_table(Store(), 2028, office=SENATE)


@pytest.fixture(scope="module")
def governors(data):
    return race_table(Store(), 2028, office=GOVERNOR)


def race(races, year, district):
    return races.table.filter(year=year, district=district).row(0, named=True)


def test_offices_and_ties():
    assert offices_named(" U.S. Senate") == (SENATE,)
    assert offices_named("Congress") == (HOUSE, SENATE)
    assert offices_named("Virginia Senate") == ()
    assert [vice_president(year) for year in (2018, 2020, 2022, 2026)] == ["R", None, "D", "R"]


def test_the_senates_seats_match_the_record_in_every_year():
    seats = hustings.races(2026, office="senate").details["seats"]
    assert seats["year"].to_list() == list(range(1976, 2027, 2))
    assert seats["dem_seats"].to_list() == SENATE_DEMOCRATS
    assert (seats["dem_seats"] + seats["rep_seats"] == 100).all()


def test_every_winner_and_incumbent_is_a_senator_in_voteview():
    people = nominees(Store(), [1978, 1994, 2010, 2020], office=SENATE).filter(
        pl.col("won") | pl.col("incumbent")
    )
    assert people["icpsr"].null_count() == 0
    assert people.filter(year=1978, district="WY")["name"].to_list() == ["Alan Kooi Simpson"]


def test_the_seats_not_up_are_held_by_voteviews_parties(senate):
    members = chamber_members(Store(), congress_elected_in(2024), chamber="senate")
    for year in SENATE.elections(1976, 2024):
        seated = members.filter(congress=congress_elected_in(year) - 1)
        seated = set(seated.select("state", pl.col("party") == "R").rows())
        for seat, party, _ in senate.not_up(year).rows():
            # Voteview keeps Jeffords and Campbell under both parties, so each has a match.
            assert (seat.partition("-")[0], party == "R") in seated, (year, seat)


def test_the_governors_match_the_publishers_holders_in_every_year(governors, data):
    table = governors.table
    for year in range(1996, 2029):
        assert governors.not_up(year).height + table.filter(year=year).height == 50
    listed = pl.read_csv(data / "elections/fte-results/races.csv.gz", infer_schema=False)
    listed = listed.filter(type="GubernatorialRace", stage="general", special="false").select(
        pl.col("cycle").cast(int) - 1,
        seat="state_abbrev",
        theirs=pl.col("incumbent_party").str.head(1),
    )
    differ = set()
    for (year,), theirs in listed.filter(pl.col("cycle").is_between(1996, 2025)).group_by("cycle"):
        both = governors.not_up(year).join(theirs, on="seat")
        differ |= set(
            both.filter(pl.col("party") != pl.col("theirs")).select("cycle", "seat").rows()
        )
    changed_party = {(2009, "AZ"), (2013, "RI"), (2019, "WV")}  # they give the last winner's
    independent, their_slip = {(2001, "MN"), (2017, "AK")}, {(2025, "AR")}
    assert differ == changed_party | independent | their_slip


@pytest.mark.parametrize(
    ("office", "slips"),
    [
        (SENATE, {(2020, "AL"), (2020, "MS")}),
        (GOVERNOR, {(2006, "MA"), (2018, "AR"), (2018, "AK")}),
    ],
)
def test_incumbents_and_votes_agree_with_cha_kuriwaki_and_snyder(office, slips, data):
    theirs = pl.read_csv(data / "elections/kuriwaki/candidates_2006-2020.csv", infer_schema=False)
    votes = pl.col("candidatevotes").cast(float, strict=False)
    theirs = (
        theirs.filter(office=office.name[0])
        .group_by(pl.col("year").cast(int), "state", special=pl.col("type") == "S")
        .agg(
            running=(pl.col("inc") != "0").any(),
            share=votes.filter(party="D").sum()
            / votes.filter(pl.col("party").is_in(["D", "R"])).sum(),
        )
    )
    both = race_table(Store(), 2022, office=office).table.join(
        theirs, on=["year", "state", "special"]
    )
    assert both.height > 200
    # They leave out most appointees and successors, have four slips, and count a governor
    # of Alaska who had withdrawn.
    elected = both.filter(~pl.col("appointed"))
    differ = elected.filter((pl.col("incumbent") != 0) != pl.col("running"))
    assert set(differ.select("year", "state").rows()) == slips
    gaps = both.filter(pl.col("independent").is_null()).select(
        pl.col("dem_share") - pl.col("share")
    )
    assert (gaps.to_series().abs() < 0.005).mean() > 0.95


@pytest.mark.parametrize(
    ("year", "district", "facts"),
    [
        (
            2020,
            "GA",
            {"seat": "GA-II", "previous_year": 2014, "last_district": "GA-II", "winner": "D"},
        ),
        (2020, "GA-special", {"seat": "GA-III", "appointed": True, "decided": dt.date(2021, 1, 5)}),
        (2022, "GA", {"incumbent": 1, "previous_year": 2020, "last_district": "GA-III"}),
        (2020, "AL", {"incumbent": 1, "appointed": False, "last_district": None}),
        (2024, "NE", {"independent": "D", "dem_name": "Dan Osborn", "winner": "R"}),
        (2022, "UT", {"independent": "D", "certain": None}),
        (2010, "AK", {"independent": "R", "incumbent": -1, "dem_share": None, "winner": "R"}),
        (2010, "FL", {"dem_share": None, "certain": None, "winner": "R"}),
        (2018, "CA", {"certain": "D", "dem_name": "Dianne Feinstein"}),
        (2026, "TX", {"dem_votes": 5_444_982, "unofficial": True}),
        (2026, "OH-special", {"seat": "OH-III", "appointed": True, "winner": "D"}),
        (2028, "OH", {"dem_name": "Sherrod Brown", "previous_year": 2026, "winner": None}),
    ],
)
def test_awkward_senate_races(senate, year, district, facts):
    assert race(senate, year, district).items() >= facts.items()


def test_a_lean_is_from_the_election_before(senate):
    before, after = race(senate, 2020, "GA"), race(senate, 2022, "GA")
    assert before["lean_after"] == after["lean"] == pytest.approx(0.5012 - 0.5227, abs=5e-4)
    assert before["voters"] == 1_877_963 + 2_089_104


def test_a_person_is_followed_across_offices_but_a_namesake_is_not(senate, governors):
    assert race(senate, 2026, "NC")["dem_person"] == race(governors, 2020, "NC")["dem_person"]
    assert race(senate, 2024, "MD")["rep_person"] == race(governors, 2014, "MD")["rep_person"]
    assert race(senate, 2012, "FL")["rep_person"] != race(senate, 1994, "FL")["rep_person"]
    assert race(senate, 2026, "SC")["rep_person"] != race(senate, 2020, "SC")["rep_person"]


def test_term_limits_open_the_coming_governors_races(governors):
    coming = governors.table.filter(pl.col("year") > 2026)
    assert coming.height == 3 + 11
    assert coming.filter(incumbent=0)["district"].to_list() == ["KY", "MS", "MT"]
    assert race(governors, 2028, "VT")["previous_year"] == 2026


def test_a_runoff_and_a_switch_are_not_known_beforehand():
    early = race_table(Store(), 2022, office=SENATE, as_of=dt.date(2020, 12, 1))
    assert race(early, 2020, "GA")["winner"] is None
    assert early.held(2022) == (35, 31)  # nor was Oklahoma's special election known
    assert race_table(Store(), 2022, office=SENATE).held(2022) == (36, 29)
    before, after = (
        race_table(Store(), 2002, office=SENATE, as_of=dt.date(2001, m, 1)) for m in (3, 9)
    )
    assert after.held(2002)[0] == before.held(2002)[0] + 1  # Jeffords


def test_later_results_change_nothing(data, tmp_path, monkeypatch):
    day = dt.date(2018, 11, 5)
    true = [race_table(Store(), 2018, office=office, as_of=day) for office in (SENATE, GOVERNOR)]
    for folder in (
        "elections/fte-results",
        "elections/medsl",
        "elections/mactan",
        "elections/jacksonjude",
        "positions/members",
    ):
        shutil.copytree(data / folder, tmp_path / folder, copy_function=shutil.copyfile)
    for name in ("senate", "gubernatorial"):
        path = tmp_path / f"elections/fte-results/election_results_{name}.csv"
        lines = pl.read_csv(path, infer_schema=False)
        later, contest = pl.col("cycle") >= "2018", ("race_id", "ranked_choice_round")
        turned = (
            pl.when(later).then(pl.col(x).reverse().over(contest)).otherwise(x)
            for x in ("votes", "winner")
        )
        lines.with_columns(turned).write_csv(path)
    monkeypatch.setenv("HUSTINGS_DATA", str(tmp_path))
    monkeypatch.setenv("HUSTINGS_CACHE", str(tmp_path / "cache"))
    for known in true:
        altered = race_table(Store(), 2018, office=known.office, as_of=day)
        assert not altered.table.equals(known.table)
        assert altered.of(2018).equals(known.of(2018))
        assert altered.before(2018).equals(known.before(2018))
        assert altered.held(2018) == known.held(2018)


def test_the_roster_gives_an_appointee_and_a_change_of_party(senate, monkeypatch):
    up = (
        senate.of(2028)
        .filter(~pl.col("special"))
        .select(
            "seat",
            name=pl.coalesce("dem_name", "rep_name"),
            party=pl.col("incumbent").replace_strict({1: "D", -1: "R"}),
        )
    )
    sitting = pl.concat([up, pl.DataFrame({"seat": "ME-I", "name": "Angus King", "party": "I"})])
    sitting = sitting.with_columns(
        pl.col("name").replace({"Chuck Grassley": "Ann Other"}),
        party=pl.when(seat="AK-III").then(pl.lit("D")).otherwise("party"),
    )
    monkeypatch.setattr("hustings.data.record.race_table.roster", lambda *_: sitting)
    known = race_table(Store(), 2028, office=SENATE, as_of=dt.date(2027, 6, 1))
    iowa = {"rep_name": "Ann Other", "appointed": True, "last_district": None}
    assert race(known, 2028, "IA").items() >= iowa.items()
    assert race(known, 2028, "AK").items() >= {"incumbent": 1, "appointed": False}.items()
    assert known.held(2028) == senate.held(2028)


def test_the_live_roster_has_each_senate_seat_once(data):
    members = legislators.read_roster(
        data / "money/congress-legislators/legislators-current.csv.gz"
    )
    assert members.filter(office="senate")["seat"].n_unique() == 100


@pytest.mark.parametrize(
    ("office", "year"), [("senate", 2020), ("governor", 2010), ("senate", 2028), ("congress", 2024)]
)
def test_the_table_reads_back(cli, tmp_path, office, year):
    path = tmp_path / "races.csv"
    assert cli("races", "--office", office, "--year", year, "--out", path)[0] == 0
    public, again = (hustings.races(year, office=office, races=x) for x in (None, path))
    assert again.table.drop("dem_share").equals(public.table.drop("dem_share"))
    assert not again.dropped["kind"].str.starts_with("your").any()


def test_a_typed_table_names_nominees_and_adds_a_special_election():
    typed = pl.DataFrame(
        {
            "district": ["North Carolina", "al", "Texas (special)"],
            "state": ["NC", "Alabama", "TX"],
            "seat": [None, None, "Class 1"],
            "dem_name": ["Roy Cooper", "Doug Jones", "Ann Other"],
        }
    )
    known = race_table(Store(), 2028, office="senate", races=typed)
    assert known.of(2028).select(
        "district", "seat", "special", "incumbent", "dem_person"
    ).rows() == [
        ("NC", "NC-III", False, -1, "roy a cooper NC 2016"),
        ("AL", "AL-III", False, -1, "gordon douglas jones AL 2017"),
        ("TX-special", "TX-I", True, 0, "ann other TX 2028"),
    ]
    assert known.held(2028) == (40, 24)
    with pytest.raises(InputError, match="one of TX-I, TX-II"):
        race_table(Store(), 2028, office="senate", races=typed.drop("seat"))


def test_another_offices_table_is_refused(governors):
    with pytest.raises(InputError, match="another office than Senate"):
        race_table(Store(), 2024, office=SENATE, races=governors.of(2024))
    with pytest.raises(InputError, match="choose another `office`"):
        race_table(Store(), 2024, races=governors.of(2024))


def test_your_results_move_the_seats(senate):
    results = pl.DataFrame({"district": ["NC"], "dem_share": [0.52], "dem_name": ["Ann Other"]})
    without, known = (race_table(Store(), 2030, office=SENATE, results=x) for x in (None, results))
    assert known.held(2030)[0] == without.held(2030)[0] + 1
    assert "33 seats that are not up have no result" in known.notes[-1]
    assert (
        race(
            race_table(Store(), 2034, office=SENATE, results=results.with_columns(year=2028)),
            2034,
            "NC",
        )["dem_name"]
        == "Ann Other"
    )


def test_senate_money_counts_what_was_carried_into_the_cycle(data):
    day = dt.date(2024, 11, 4)
    money = hustings.forecast(2024, office="senate", as_of=day).money
    assert money["dem_receipts"].count() + money["rep_receipts"].count() == 68
    people = hustings.races(2024, office="senate", as_of=day).details["nominees"]
    tester = people.filter(name="Jon Tester").row(0, named=True)
    assert tester["receipts"] == pytest.approx(tester["spent"] + tester["cash"], rel=1e-3)
    assert tester["through"] <= day
    assert hustings.forecast(2024, office="governor").money["dem_receipts"].count() == 0


def test_an_appointee_does_not_take_a_relatives_money():
    assert (
        nominees(Store(), [2026], office=SENATE).filter(name="Darline Graham")["fec_id"].item()
        is None
    )


def test_the_status_of_a_statewide_offices_inputs():
    senate = hustings.data_status(2024, office="senate").table
    rows = dict(senate.select("input", "rows").rows())
    assert (rows["results"], rows["nominees' money"]) == (35, 68)
    assert rows["state polls"] > 500
    assert "nominees' money" not in hustings.data_status(office="governor").table["input"]


@pytest.mark.parametrize("office", ["senate", "house"])  # with the default, the rows name theirs
def test_earlier_rows_are_edits_of_the_public_record(office):
    public = race_table(Store(), 2024, office=SENATE)
    mine = public.table.filter(pl.col("year") >= 2022)
    assert which_election(office, 2024, races=mine) == (2024, (SENATE,))
    known = race_table(Store(), 2024, office=SENATE, races=mine)
    assert known.public
    assert known.table.equals(public.table)
    assert known.of(2024).height + sum(known.held(2024)) == 100
    assert known.notes[0].code == "earlier-races-edited"


def test_an_earlier_row_with_only_a_result_keeps_its_incumbent():
    public = race_table(Store(), 2024, office=SENATE)
    earlier = pl.DataFrame({"year": 2022, "district": "NV", "dem_share": 0.52})
    rows = [public.of(2024).select("year", "district", "incumbent"), earlier]
    mine = pl.concat(rows, how="diagonal_relaxed")
    table = race_table(Store(), 2024, office=SENATE, races=mine).table
    nevada = table.filter(year=2022, district="NV").select("incumbent", "dem_share")
    assert nevada.row(0) == (1, 0.52)


def test_earlier_rows_leave_a_forecast_its_seats_and_polls():
    mine = race_table(Store(), 2024, office=SENATE).table.filter(pl.col("year") >= 2022)
    public, edited = (hustings.forecast(2024, office="senate", races=x) for x in (None, mine))
    assert edited.table.equals(public.table)
    assert edited.expected_seats == public.expected_seats


def test_an_earlier_row_changes_its_own_race_alone():
    public = race_table(Store(), 2024, office=SENATE)
    ohio = pl.DataFrame({"year": [2022, 1950], "district": "OH", "dem_share": 0.51})
    mine = pl.concat([public.of(2024).select("year", "district", "lean"), ohio], how="diagonal")
    known = race_table(Store(), 2024, office=SENATE, races=mine)
    assert known.held(2024) == (public.held(2024)[0] + 1, public.held(2024)[1] - 1)
    changed = known.before(2024).join(
        public.table, on=public.table.columns, how="anti", nulls_equal=True
    )
    assert changed.select("year", "district", "dem_share").rows() == [(2022, "OH", 0.51)]
    assert changed["lean"].count() == 1
    assert known.dropped["id"].to_list() == ["1950"]


def test_an_edited_runoff_stays_hidden_until_it_is_decided():
    rows = {"year": [2020, 2022], "district": "GA", "lean": 0.0, "dem_share": [0.6, None]}
    shares = [
        race(
            race_table(Store(), 2022, office=SENATE, races=pl.DataFrame(rows), as_of=day),
            2020,
            "GA",
        )["dem_share"]
        for day in (dt.date(2020, 12, 1), dt.date(2021, 2, 1))
    ]
    assert shares == [None, 0.6]


def test_any_offices_can_be_asked_for_together():
    together = hustings.races(2024, office="house,senate,governor")
    assert dict(together.table["office"].value_counts().rows()) == {
        "house": 435,
        "senate": 34,
        "governor": 11,
    }
    assert [line.split(":")[0] for line in together.headline()] == ["House", "Senate", "Governor"]
    states = together.table.filter(pl.col("office") != "house")
    again = hustings.races(2024, office="senate,governor", races=states)
    assert again.table.equals(states)
    with pytest.raises(InputError, match="needs a column named 'office'"):
        hustings.races(2024, office="senate,governor", races=states.drop("office"))
    with pytest.raises(InputError, match="from 1996"):
        which_election("house,governor", 1990)


def test_a_poll_of_a_state_must_say_which_office_if_it_could_be_either():
    poll = pl.DataFrame(
        {"pollster": "Acme", "district": "GA", "end_date": "2026-10-01", "dem": 48, "rep": 47}
    )
    both = {"public": False, "offices": [SENATE, GOVERNOR]}
    with pytest.raises(InputError, match="needs a column named 'office'"):
        poll_rows(Store(), 2026, poll, **both)
    named = poll_rows(Store(), 2026, poll.with_columns(office=pl.lit("Governor")), **both)
    assert named["office"].to_list() == ["governor"]
