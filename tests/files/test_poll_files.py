"""Polls as people have them: pasted, by candidate, in rounds, and in publishers' old layouts."""

import datetime as dt
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hustings
from hustings.core.offices import GOVERNOR, HOUSE, PRESIDENT, SENATE
from hustings.files.elections.polls import read_polls
from hustings.files.reading.own import Renaming, own_table
from hustings.forecasting.poll_sides import of_nominees, of_races
from hustings.forecasting.polls import known_polls

CASES = Path(__file__).parents[1] / "cases/polls"
RACES = pl.DataFrame(
    [
        (2020, "GA", "GA-II", None, None, None, None),
        (2020, "GA-special", "GA-III", None, None, None, None),
        (2026, "MT", "MT-II", "Ida Vale", "Bram Toller", "D", None),
        (2026, "NC", "NC-II", "Ada Quill", "Bram Toller", None, None),
        (2026, "OH-special", "OH-III", "Ada Quill", "Bram Toller", None, None),
        (2028, "OH", "OH-III", None, "Bram Toller", None, "the holder runs again"),
    ],
    ["year", "district", "seat", "dem_name", "rep_name", "independent", "assumed"],
    orient="row",
)
HEAD, POLL = "state,pollster,end_date", "NC,Acme,2026-10-04"


@pytest.fixture
def file(tmp_path):
    def write(*lines):
        (tmp_path / "polls.csv").write_text("\n".join(lines), "utf-8")
        return tmp_path / "polls.csv"

    return write


def read(source, offices=(SENATE,), unseen=()):
    return read_polls(own_table(source, Renaming()), "added", offices, unseen)


def used(source, races=RACES, offices=(SENATE,)):
    rows = of_nominees(of_races(read(source, offices), races), races)
    return known_polls(rows, dt.date(2030, 1, 1)).table


def shares(source, **options):
    return [
        (race, round(x, 3)) for race, x in used(source, **options)["district", "dem_share"].rows()
    ]


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("independent-poll", [("MT", 0.494), ("MT", 0.512)]),
        ("utah", [("UT", 0.471)]),
        ("rounds", [("AK", 0.48)]),
        ("two-questions", [("NC", 0.522)]),
        ("senate-class", [("GA", 0.5), ("GA-special", 0.422)]),
        ("fte-2020-layout", [("OH", 0.505)]),
        ("field-period", [("TX", 0.495), ("TX", 0.495)]),
    ],
)
def test_a_case_gives_its_right_share(name, right):
    assert shares(CASES / f"{name}.csv") == right


def test_a_pair_of_firms_is_of_no_side_and_a_footnote_hides_nothing():
    assert read(CASES / "bipartisan-pair.csv")["sponsor"].to_list() == [None, "R"]


def test_a_period_and_a_sample_give_their_parts():
    assert read(CASES / "field-period.csv")["start", "end", "sample_size", "population"].rows() == [
        (dt.date(2026, 10, 17), dt.date(2026, 10, 21), 800, "lv"),
        (dt.date(2026, 9, 29), dt.date(2026, 10, 3), 1100, "rv"),
    ]


def test_one_poll_of_an_independent_hardly_moves_another_state(data):
    asked = {"office": "senate", "as_of": "2028-10-20"}
    before, after = (hustings.forecast(**asked, add_polls=x) for x in (None, CASES / "utah.csv"))
    assert after.polls["dem_share"].to_list() == pytest.approx([41 / 87])
    moves = (after.table["dem_win_prob"] - before.table["dem_win_prob"]).abs()
    assert moves.filter(before.table["district"] != "UT").max() < 0.05


@pytest.mark.parametrize(
    ("typed", "start", "end"),
    [
        ("Oct. 17-21, 2026", "2026-10-17", "2026-10-21"),
        ("17–21 October 2026", "2026-10-17", "2026-10-21"),
        ("29 Sept - 3 Oct 2026", "2026-09-29", "2026-10-03"),
        ("December 29, 2025 – January 3, 2026", "2025-12-29", "2026-01-03"),
        ("Dec 29 – Jan 3, 2026", "2025-12-29", "2026-01-03"),
        ("9/29 - 10/3/26", "2026-09-29", "2026-10-03"),
        ("10/17/2026-10/21/2026", "2026-10-17", "2026-10-21"),
        ("2026-10-17 to 2026-10-21", "2026-10-17", "2026-10-21"),
        ("through October 21, 2026", "2026-10-21", "2026-10-21"),
        ("21-Oct-2026", "2026-10-21", "2026-10-21"),
        ("2026-10-21T09:00:00-05:00", "2026-10-21", "2026-10-21"),
    ],
)
def test_field_periods_are_read(file, typed, start, end):
    rows = read(file("state,dates,dem,rep", f'NC,"{typed}",48,44'))
    assert tuple(map(str, rows["start", "end"].row(0))) == (start, end)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("10/17 - 10/21", "with its year"),
        ("October 17–21", "with its year"),
        ("October 2026", "with its year"),
        ("October 21–17, 2026", "starts after it ends"),
        ("10/1 - 10/3/26", "month first or day first"),
    ],
)
def test_a_period_that_is_not_clear_is_named(file, typed, message):
    with pytest.raises(hustings.InputError, match=f"row 2, column 'dates': .*{message}"):
        read(file("state,dates,dem,rep", f'NC,"{typed}",48,44'))


def test_a_table_pasted_from_wikipedia_is_read(file):
    pasted = file(
        "State,Poll source,Date(s) administered,Sample size[a],Margin of error,Ada Quill (D),"
        "Cy Fox (D),Bram Toller (R),Other,Undecided",
        'NC,Larch Research[12],"October 17–21, 2026",800 (RV),± 3.5%,44%,–,44%,2%[b],10%',
        ",,,700 (LV),± 3.9%,48%,–,44%,<1%,7%",
        ',,"October 1, 2026",Primary election held,,,,,,',
        'NC,Pinyon (R)[13][A],"May 1–3, 2026",– (LV),–,–,39%,47%,–,14%',
        ",,,,,45%,–,45%,–,10%",
        ",Average,,,,46%,,44%,,",
    )
    assert used(pasted)["pollster", "sponsor", "sample_size", "dem", "rep"].rows() == [
        ("Pinyon (R)", "R", 500, 0.45, 0.45),
        ("Larch Research", None, 700, 0.48, 0.44),
    ]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Quill (D),Toller (R),Spread", "48,44,Quill +4"),
        ("Bram Toller Republican,Ada Quill Democratic,Cy Fox Libertarian", "44,48,1"),
        ("toller,quill,fox,undecided", "44,48,1,7"),
        ("Quill (D),Toller", "48,44"),
        ("Democrat,Republican,dem_pct,rep_pct", "Quill,Toller,48,44"),
        ("dem,rep,lib,other", "0.48,0.44,0.01,0.02"),
        ("dem,rep,ind", "48,44,1"),
        ("dem,rep,ind", "48,44,"),
    ],
)
def test_columns_of_candidates_find_their_sides(file, header, cells):
    assert shares(file(f"{HEAD},{header}", f"{POLL},{cells}")) == [("NC", 0.522)]


@pytest.mark.parametrize(
    ("header", "answers"),
    [
        ("candidate,pct", ["Quill,48", "Toller,44", "Undecided,8"]),
        ("answer,percent", ["Quill (D),48", "Toller (R),44", "Fox (L),1"]),
        ("party,pct,incumbent", ["D,48,open", "R,44,holder"]),
    ],
)
def test_rows_of_candidates_find_their_sides(file, header, answers):
    assert shares(file(f"{HEAD},{header}", *(f"{POLL},{x}" for x in answers))) == [("NC", 0.522)]


@pytest.mark.parametrize(
    ("race", "header", "cells", "right"),
    [
        ("MT", "dem,ind,rep", "25,20,40", 20 / 60),  # the race says who stands for the side
        ("MT", "Cy Fox (D),Ida Vale (I),Toller (R)", "25,20,40", 20 / 60),
        ("MT", "ind,rep", "45,50", 45 / 95),
        ("MT", "dem,rep,other", "45,50,2", 45 / 95),
        ("MT", "dem,rep,other", "12,45,40", 40 / 85),
        ("NC", "dem,ind,rep", "25,30,40", 25 / 65),  # a race of three
        ("NC", "dem,ind,rep", "46,41,8", 46 / 87),
    ],
)
def test_an_independent_stands_for_a_side_where_they_are_its_candidate(
    file, race, header, cells, right
):
    polls = used(file(f"{HEAD},{header}", f"{race},Acme,2026-10-04,{cells}"))
    assert polls["dem_share"].to_list() == pytest.approx([right])


@settings(max_examples=15, deadline=None)
@given(st.tuples(*[st.integers(2, 33)] * 3), st.sampled_from([None, "D", "R"]))
def test_layout_changes_nothing_and_mirroring_mirrors(support, side):
    survey = {"state": "NC", "pollster": "Acme", "end_date": "2026-10-04"}
    races = RACES.with_columns(independent=pl.lit(side, pl.String))
    mirror = races.with_columns(pl.col("independent").replace({"D": "R", "R": "D"}))

    def share(table, races=races):
        return used(pl.DataFrame(table), races)["dem_share"].item()

    wide = share([survey | dict(zip(("dem", "rep", "ind"), support, strict=True))])
    long = share([survey | {"party": p, "pct": x} for p, x in zip("DRI", support, strict=True)])
    other = share([survey | dict(zip(("rep", "dem", "ind"), support, strict=True))], mirror)
    assert wide == pytest.approx(long) == pytest.approx(1 - other)


@pytest.mark.parametrize("seats", [("Regular", "Special"), ("Class 2", "Class III")])
def test_a_states_two_seats_are_told_apart(file, seats):
    lines = (
        f"GA,Acme,2020-10-04,{seat},{dem},50" for seat, dem in zip(seats, (50, 30), strict=True)
    )
    assert shares(file(f"{HEAD},seat,dem,rep", *lines)) == [("GA", 0.5), ("GA-special", 0.375)]


def test_a_states_generic_ballot_is_not_the_nations(file):
    lines = [f"{POLL},Senate,48,44", f"{POLL},Generic ballot,58,36"]
    assert shares(file(f"{HEAD},race,dem,rep", *lines)) == [("NC", 0.522)]


def test_a_class_names_the_seat_and_one_that_is_not_up_is_not_the_other(file):
    lines = ["OH,Acme,2026-10-04,3,48,44", "NC,Acme,2026-10-04,3,48,44"]
    assert shares(file(f"{HEAD},class,dem,rep", *lines)) == [("OH-special", 0.522)]


@pytest.mark.parametrize(
    ("column", "first", "last"),
    [
        ("round", "1", "3"),
        ("RCV round", "1st", "Final"),
        ("ranked_choice_reallocated", "no", "yes"),
    ],
)
def test_the_last_round_counts_in_any_order(file, column, first, last):
    lines = [f"{POLL},{first},41,30", f"{POLL},{last},48,52"]
    for order in (lines, lines[::-1]):
        assert shares(file(f"{HEAD},{column},dem,rep", *order)) == [("NC", 0.48)]


@pytest.mark.parametrize(
    ("header", "lines", "message"),
    [
        ("dem,rep,ballot", ["48,44,Initial", "58,36,Informed"], "'ballot'.*tells row 2 from row 3"),
        ("dem,rep,question", ["48,44,Senate", "58,36,After bios"], "'question'"),
        ("dem,rep,notes", ["48,44,Senate", "58,36,Governor"], "rows 2, 3: one poll has figures"),
        ("dem,rep,ind", ["48%,44%,1"], "add up to over 100%"),
        ("dem,rep,wave", ["48,44,3"], "'wave'.*numbers"),
        ("dem,rep,Vale", ["8,44,41"], "'Vale'.*numbers"),
        ("Quill (D),Toller (R),Margin (D)", ["48,44,4"], "'Margin .D.'.*numbers"),
        ("blue,red", ["48,44"], r"\(row 2\) does not say which party is that of"),
        ("dem,rep", ["48,0.44"], "'0.44' could be a fraction or a percentage"),
        ("dem,rep", ["48,44", "47,"], "row 3, column 'rep'.*needs a value"),
        ("dem,rep,round", ["48,44,soon"], "'soon' is not a round"),
        ("dem_share,ind", ["45,9"], "'ind'"),
    ],
)
def test_what_could_change_the_answer_is_asked(file, header, lines, message):
    with pytest.raises(hustings.InputError, match=message):
        used(file(f"{HEAD},{header}", *(f"{POLL},{line}" for line in lines)))


def test_a_bare_name_is_asked_about_while_the_field_is_open(file):
    with pytest.raises(hustings.InputError, match="which party is that of Quill"):
        used(file(f"{HEAD},Quill,Toller", "OH,Acme,2027-10-04,48,44"))


def test_fivethirtyeights_old_layouts_are_read(file):
    of_2016 = file(
        "cycle,branch,type,matchup,forecastdate,state,startdate,enddate,pollster,grade,samplesize,"
        "population,poll_wt,rawpoll_quill,rawpoll_toller,rawpoll_fox,adjpoll_quill,adjpoll_toller,"
        "multiversions,url,poll_id,question_id,createddate,timestamp",
        *(
            f"2016,President,{model},Quill vs. Toller,11/8/16,{place},11/3/2016,11/6/2016,Acme,A+,"
            "900,lv,8.7,48,44,1,45.2,41.7,,,4,7,11/7/16,09:35:33  8 Nov 2016"
            for place in ("U.S.", "Maine CD-2")
            for model in ("polls-plus", "now-cast")
        ),
    )
    races = RACES.filter(district="NC").with_columns(year=2016, district=pl.lit("ME-02"))
    found = shares(of_2016, races=races, offices=[PRESIDENT])
    assert found == [("ME-02", 0.522), ("national", 0.522)]
    generic = file(
        "subgroup,modeldate,startdate,enddate,pollster,grade,samplesize,population,weight,influence,"
        "dem,rep,adjusted_dem,adjusted_rep,multiversions,tracking,url,poll_id,question_id",
        "All polls,11/6/2018,10/1/2018,10/3/2018,Acme,B,900,rv,0.9,0,48,44,47.1,44.2,,T,,4,7",
    )
    assert shares(generic, offices=[HOUSE]) == [("US", 0.522)]
    rated = file(
        "poll_id,question_id,cycle,location,type_simple,race,pollster,aapor_roper,partisan,polldate,"
        "electiondate,samplesize,cand1_name,cand1_party,cand1_pct,cand1_actual,cand2_name,"
        "cand2_party,cand2_pct,cand2_actual",
        "4,7,2020,GA,Sen-G,2020_Sen-GS_GA,Acme,TRUE,NA,2020-10-20,2020-11-03,900,Ada Quill,DEM,48,"
        "50,Bram Toller,REP,44,47",
    )
    assert shares(rated) == [("GA-special", 0.522)]


@pytest.mark.parametrize(
    ("place", "office", "offices", "unseen", "right"),
    [
        ("US", None, [PRESIDENT], [], ("president", "national")),
        ("Generic", None, [PRESIDENT], [], (None, "US")),
        ("D.C.", None, [PRESIDENT], [], ("president", "DC")),
        ("NE-2", "President", [HOUSE, SENATE, PRESIDENT], [], ("president", "NE-02")),
        ("US", "House", [HOUSE, SENATE, PRESIDENT], [], (None, "US")),
        ("US", None, [SENATE], [PRESIDENT], (None, "US")),
        ("GA", None, [SENATE], [PRESIDENT], ("senate", "GA")),
        ("GA", "President", [SENATE], [PRESIDENT], ("president", "GA")),
        ("GA-Gov", None, [SENATE, GOVERNOR], [], ("governor", "GA")),
    ],
)
def test_a_row_is_of_the_one_office_that_it_fits(place, office, offices, unseen, right):
    row = {"district": place, "office": office, "end_date": "2028-10-04", "dem": 48, "rep": 44}
    assert read(pl.DataFrame([row]), offices, unseen)["office", "district"].row(0) == right


@pytest.mark.parametrize("place", ["US", "GA", "ME-02"])
def test_a_row_that_fits_two_offices_must_say_which(file, place):
    with pytest.raises(hustings.InputError, match="needs a column named 'office'"):
        read(file(f"{HEAD},dem,rep", f"{place},Acme,2028-10-04,48,44"), [HOUSE, SENATE, PRESIDENT])


def test_the_economists_presidential_polls_are_read_unedited(data):
    path = data / "elections/president/polls_2016.csv.gz"
    races = pl.read_csv(path, columns=["state"]).unique().rename({"state": "district"})
    races = races.with_columns(
        year=2016, seat="district", dem_name=pl.lit("Hillary Clinton"), rep_name=pl.lit("D. Trump")
    )
    polls = used(path, races, [PRESIDENT]).filter(pl.col("end") > dt.date(2016, 10, 31))
    means = dict(polls.group_by("district").agg(pl.mean("dem_share")).rows())
    assert means["CA"] > 0.6 > means["national"] > 0.5 > 0.4 > means["WV"]
