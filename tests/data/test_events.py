"""A user's events, and what they do to the table of races."""

import datetime as dt
import io
import random

import polars as pl
import pytest

from hustings.core.offices import HOUSE, PRESIDENT, SENATE, own_office
from hustings.core.tables.events import counted, unused_events
from hustings.core.tables.races import Races, conformed
from hustings.data.cache.store import Store
from hustings.data.record.edits import filled
from hustings.data.record.events import with_events
from hustings.data.record.race_table import race_table
from hustings.errors import InputError
from hustings.files.elections.events import read_events

DAY = dt.date(2027, 9, 1)
PRESUMED = "the 2026 winner runs again; both parties run; the map and lean of 2026 hold"
MEMBERS = pl.DataFrame(
    {
        "year": 2028,
        "district": ["PA-01", "PA-02", "PA-03", "OH-01"],
        "lean": [0.01, -0.02, 0.1, 0.0],
        "incumbent": [1, -1, 1, -1],
        "dem_name": ["Ann Lee", None, "Cy Diaz", None],
        "rep_name": [None, "Robert Roe", None, "Robert Roe"],
        "freshman": [True, False, False, False],
        "may_retire": True,
        "may_redraw": True,
        "assumed": PRESUMED,
    }
)


def typed(*lines, header="district,event,party,name,date,value,office"):
    text = "\n".join([header, *lines])
    return pl.read_csv(io.StringIO(text), infer_schema=False)


def after(*lines, races=MEMBERS, office=HOUSE, **options):
    events = read_events(typed(*lines, **options), [office])
    return with_events(Races(filled(races), office=office), 2028, events, DAY)


def race(known, district, *columns):
    return known.of(2028).filter(district=district).select(columns).row(0)


def test_a_retirement_opens_the_seat_and_nothing_else():
    known = after("pa 1,Retiring")
    assert race(known, "PA-01", "incumbent", "dem_name", "freshman", "last_district") == (
        (0, None, False, None)
    )
    assert "runs again" not in race(known, "PA-01", "assumed")[0]
    assert known.table[1:].equals(Races(filled(MEMBERS)).table[1:])


def test_a_member_who_runs_again_is_no_longer_presumed_to():
    known = after("PA-02,retires,,,2027-02-01", "PA-02,runs,,Bob Roe,2027-03-01")
    assert race(known, "PA-02", "incumbent", "last_district", "may_retire") == (-1, "PA-02", False)


def test_a_challenger_in_the_primary_counts_once_the_member_is_beaten_or_leaves():
    enters = "PA-01,runs,D,Eve Fox,2027-02-01"
    assert race(after(enters), "PA-01", "incumbent", "dem_name") == (1, "Ann Lee")
    for then in ("PA-01,retires,,Lee,2027-03-01", "PA-01,nominated,,Eve Fox,2027-03-01"):
        assert race(after(enters, then), "PA-01", "incumbent", "dem_name") == (0, "Eve Fox")


def test_of_several_newcomers_none_is_the_nominee():
    both = ("PA-01,runs,R,Eve Fox,2027-02-01", "PA-01,runs,R,Gus Hill,2027-02-02")
    assert race(after(*both), "PA-01", "rep_name") == (None,)
    left = after(*both, "PA-01,drops out,,Gus Hill,2027-04-01")
    assert race(left, "PA-01", "rep_name", "incumbent") == ("Eve Fox", 1)


def test_two_nominees_settle_a_race():
    known = after("PA-01,nominated,D", "PA-01,wins primary,R,Eve Fox")
    assert race(known, "PA-01", "assumed", "may_retire", "may_redraw") == (None, False, False)


def test_a_member_who_runs_for_the_senate_opens_their_seat_and_not_a_namesakes():
    known = after("PA,runs,R,Robert Roe")
    assert known.of(2028)["incumbent"].to_list() == [1, 0, 1, -1]


def test_a_member_who_moves_takes_their_record_with_them():
    known = after("PA-01,retires", "PA-01,runs,D,Cy Diaz")
    assert race(known, "PA-01", "incumbent", "last_district", "freshman") == (1, "PA-03", False)
    assert race(known, "PA-03", "incumbent", "dem_name") == (0, None)
    assert race(after("PA-02,runs,D,Cy Diaz"), "PA-02", "incumbent") == (0,)


def test_a_special_elections_winner_is_a_freshman_with_no_record():
    known = after("PA-02,special,D,Eve Fox,2027-05-04")
    columns = ("incumbent", "dem_name", "rep_name", "freshman", "last_district", "may_retire")
    assert race(known, "PA-02", *columns) == (1, "Eve Fox", None, True, None, True)
    assert race(after("PA-02,special"), "PA-02", "incumbent") == (0,)


@pytest.mark.parametrize(
    ("party", "value"),
    [("", "R+2.5"), ("R", "2.5"), ("", "-2.5"), ("D", "-2.5 pts"), ("", "r +2.5")],
)
def test_points_go_to_the_party_that_is_named(party, value):
    known = after(f"PA-01,lean,{party},,,{value}", f"PA-02,adjustment,{party},,,{value}")
    assert race(known, "PA-01", "lean", "redrawn", "may_redraw") == (-0.025, True, False)
    assert race(known, "PA-02", "adjustment") == (-0.025,)


def test_an_event_counts_from_its_day():
    known = after("PA-01,retires,,,2027-09-01", "PA-02,retires,,,2027-09-02", "WI,runs,D,Al Bo")
    assert known.of(2028)["incumbent"].to_list() == [0, -1, 1, -1]
    assert unused_events([known.events])["reason"].to_list() == [
        "it is dated after 2027-09-01",
        "it is of another office, and opens no seat",
    ]


def test_the_order_of_rows_does_not_matter_and_the_parties_are_treated_alike():
    lines = [
        *("PA-01,retires", "PA-01,runs,{D},Eve Fox", "PA-01,runs,{R},Gus Hill"),
        *("PA-02,runs,{D},Cy Diaz,2027-02-01", "PA-02,retires,{R},,2027-02-01"),
        *("OH-01,adjustment,{D},,2027-02-01,1", "OH-01,adjustment,,,2027-03-01,{R}+3"),
    ]
    plain = after(*(line.format(D="D", R="R") for line in lines)).table
    swapped = {"dem_name": "rep_name", "rep_name": "dem_name"}
    mirror = MEMBERS.rename(swapped).with_columns(-pl.col("incumbent"))
    for seed in range(5):
        random.Random(seed).shuffle(lines)
        other = after(*(line.format(D="R", R="D") for line in lines), races=mirror).table
        other = other.rename(swapped).with_columns(-pl.col("incumbent", "adjustment"))
        assert conformed(other).equals(plain)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["PA-01,wins"], "'wins' is not a known event"),
        (["PA-09,retires"], "'PA-09' is no race for House in 2028"),
        (["PA-01,retires,,Cy Diaz"], "not in the race in PA-01, which has Ann Lee"),
        (["PA-01,retires,R"], "not the party of Ann Lee"),
        (["PA-01,runs,,Eve Fox"], "needs the party of Eve Fox"),
        (["PA-01,runs,R"], "needs a name"),
        (["PA-01,lean,,,,0.03"], "could be a share or points"),
        (["PA-01,adjustment,D"], "needs the points"),
        (["PA-01,runs,R,Eve Fox,,2"], "has no meaning for runs"),
        (["PA-01,lean,,,,2", "PA-01,lean,,,,3"], "conflicts with row"),
        (["PA-01,retires,,,2025-03-01"], "before the last election in PA-01"),
    ],
)
def test_a_bad_event_is_refused_with_its_row(lines, message):
    with pytest.raises(InputError, match=rf"row \d.*{message}"):
        after(*lines)


def test_one_list_may_serve_several_elections():
    lines = ("PA-01,retires,2025-03-01,2026", "PA-02,retires,2026-10-01,2028")
    known = after(*lines, header="district,event,date,year")
    assert known.of(2028)["incumbent"].to_list() == [1, 0, 1, -1]


def test_a_chamber_of_ones_own_takes_events():
    wards = pl.DataFrame({"year": 2028, "district": ["Ward 01", "Ward 02"], "incumbent": [1, -1]})
    lines = ("ward 1,retires,,Ann Lee", "Ward 2,lean,,,,D+3")
    known = after(*lines, races=wards, office=own_office("Council"))
    assert known.of(2028).select("incumbent", "lean").rows() == [(0, None), (-1, 0.03)]


def test_the_senate_takes_specials_appointees_and_recruits(data):
    events = typed(
        "Texas,special,,Ted Cruz,2027-03-01",
        "TX-special,runs,D,Colin Allred,2027-02-01",
        "TN,appointed,R,Ann Other,2027-01-20",
        "MN,wins special,R,Bo Other,2027-08-03",
        "NC-01,runs,R,Ted Budd,2027-05-01",
    )
    known = race_table(Store(), 2028, office=SENATE, events=events, as_of=DAY)
    assert race(known, "TX-special", "seat", "incumbent", "rep_name") == ("TX-I", 0, None)
    assert race(known, "TX-special", "dem_person")[0].endswith("TX 2024")
    assert race(known, "TN-special", "incumbent", "appointed") == (-1, True)
    assert race(known, "NC", "incumbent") == (0,)
    assert known.held(2028) == (39, 25)
    assert counted([known.events]).height == 5
    assert "vacancy" not in [note.code for note in known.notes]


def test_a_ticket_runs_in_every_state_and_its_nominee_leaves_their_seat():
    states = pl.DataFrame({"year": 2028, "district": ["PA", "OH"], "assumed": "both parties run"})
    lines = ("US,nominated,D,Ann Lee", "Ohio,adjustment,R,,,2")
    known = after(*lines, races=states, office=PRESIDENT)
    assert known.of(2028).select("dem_name", "adjustment").rows() == [
        ("Ann Lee", None),
        ("Ann Lee", -0.02),
    ]
    assert race(after(*lines), "PA-01", "incumbent") == (0,)
