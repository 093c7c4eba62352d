import datetime as dt

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hustings
from hustings.data.cache.store import Store
from hustings.data.record.polls import approval_rows, poll_rows
from hustings.files.elections.polls import read_polls
from hustings.forecasting.poll_sides import of_nominees
from hustings.forecasting.polls import known_polls, net_approval

EVE = dt.date(2024, 11, 4)
POLL = {
    "district": "PA-07",
    "pollster": "Acme",
    "start_date": "2024-10-01",
    "end_date": "2024-10-04",
    "sample_size": 600,
    "dem": 48,
    "rep": 44,
}


def rows(*changes):
    return read_polls(pl.DataFrame([POLL | change for change in changes]))


def known(*changes, as_of=EVE, nominees=None):
    return known_polls(of_nominees(rows(*changes), nominees), as_of)


def answers(*questions):
    """FiveThirtyEight's layout: a row per candidate per question."""
    survey = {"poll_id": 1, "pollster": "Acme", "state": "Alaska", "seat_number": 1}
    survey |= {"start_date": "10/1/24", "end_date": "10/4/24", "election_date": "11/5/24"}
    survey |= {"stage": "general", "hypothetical": "false", "fte_grade": "B"}
    return pl.DataFrame(
        survey | {"question_id": number, "candidate_name": name, "party": party, "pct": pct} | more
        for number, (candidates, more) in enumerate(questions)
        for name, party, pct in candidates
    )


PAIR = [("Ann Lee", "DEM", 45), ("Bo Ray", "REP", 50)]


def test_a_polls_share_variance_and_midpoint():
    [poll] = known({"end_date": "2024-10-05"}).table.to_dicts()
    assert poll["dem_share"] == pytest.approx(48 / 92)
    assert poll["variance"] == pytest.approx(48 * 44 / 92**2 / (600 * 0.92))
    assert (poll["date"], poll["year"]) == (dt.date(2024, 10, 3), 2024)


def test_likely_voters_stand_for_the_poll():
    polls = known({"population": "RV", "dem": 50}, {"population": "LV"}, {"population": "adults"})
    assert polls.table.select("population", "dem").rows() == [("lv", 0.48)]
    assert polls.dropped.height == 2


def test_a_later_release_does_not_displace_what_was_known():
    early = {"population": "rv", "published": "2024-10-05"}
    late = {"population": "lv", "published": "2024-10-20"}
    assert known(early, late, as_of=dt.date(2024, 10, 19)).table["population"].to_list() == ["rv"]


def test_one_poll_under_two_ids_counts_once():
    polls = known({"poll_id": 1}, {"poll_id": 2, "pollster": "ACME."})
    assert polls.table["sample_size"].to_list() == [600]
    assert "repeats" in polls.dropped["reason"].item()


@given(st.integers(1, 7), st.integers(1, 20))
def test_a_tracker_counts_each_interview_once(window, releases):
    first = dt.date(2024, 9, 1)
    tracker = [
        {
            "start_date": first + dt.timedelta(day),
            "end_date": first + dt.timedelta(day + window - 1),
            "sample_size": 100 * window,
            "dem": 48 if releases > 2 else 47 + day,  # a lone pair with equal figures is one poll
        }
        for day in range(releases)
    ]
    interviews = 100 * (window + releases - 1)
    assert known(*tracker).table["sample_size"].sum() == pytest.approx(interviews)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"end_date": "2024-10-21"}, "after the as-of date"),
        ({"published": "2024-10-21"}, "after the as-of date"),
    ],
)
def test_what_is_left_out_is_listed(change, reason):
    polls = known(change, as_of=dt.date(2024, 10, 20))
    assert polls.table.is_empty()
    assert reason in polls.dropped["reason"].item()


def test_the_final_round_of_ranked_choice_is_used():
    first = [("Ann Lee", "DEM", 44), ("Bo Ray", "REP", 30), ("Cy Fox", "REP", 24)]
    table = known_polls(read_polls(answers((first, {}), (PAIR, {}))), EVE).table
    assert table.select("district", "dem", "rep").rows() == [("AK-01", 0.45, 0.5)]


def test_of_several_match_ups_only_the_nominees_count():
    other = [("Di Cruz", "DEM", 30), ("Bo Ray", "REP", 55)]
    tried = read_polls(answers((PAIR, {}), (other, {})))
    nominees = pl.select(
        year=2024, district=pl.lit("AK-01"), dem_name=pl.lit("LEE, ANN M"), rep_name=None
    )
    assert known_polls(tried, EVE).table.is_empty()
    assert known_polls(of_nominees(tried, nominees), EVE).table["dem"].to_list() == [0.45]
    guessed = nominees.with_columns(assumed=pl.lit("a guess"))
    cruz = of_nominees(tried.filter(dem_name="Di Cruz"), guessed)
    assert known_polls(cruz, EVE).table.height == 1


@pytest.mark.parametrize(
    ("polled", "nominee", "counts"),
    [("Susie Lee", "Sam Leeman", False), ("Tom O’Halleran", "THOMAS O'HALLERAN", True)],
)
def test_a_poll_names_a_nominee_as_any_other_file_does(polled, nominee, counts):
    nominees = pl.DataFrame(
        {"year": 2024, "district": "PA-07", "dem_name": nominee, "rep_name": None}
    )
    assert known({"dem_name": polled}, nominees=nominees).table.height == counts


def test_renamed_and_unknown_columns_change_nothing():
    frame = answers((PAIR, {}))
    newer = frame.rename({"fte_grade": "numeric_grade"}).with_columns(mood=pl.lit("fine"))
    assert read_polls(newer).equals(read_polls(frame))


@pytest.mark.parametrize(
    "change",
    [
        {"dem": "48%", "rep": "44%", "district": "pa 7"},
        {"dem": "0,48", "rep": "0,44", "district": "PA07"},
        {"dem": 0.48, "rep": 0.44, "end_date": "Oct 4, 2024"},
        {"district": "7", "state": "Pennsylvania"},
    ],
)
def test_spellings_give_the_same_poll(change):
    assert rows(change).equals(rows({}))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"district": "Narnia"}, "row 2, column 'district': 'Narnia'"),
        ({"district": None}, "US for the generic ballot"),
        ({"dem": 70}, "over 100%"),
        ({"sample_size": 0}, "not a sample size"),
        ({"start_date": "2024-10-09"}, "after the poll's end"),
        ({"population": "cats"}, "lv, rv or a"),
    ],
)
def test_a_bad_cell_is_named(change, message):
    with pytest.raises(hustings.InputError, match=message):
        rows({}, change)


def test_approval_is_of_the_sitting_president_and_known_by_the_day():
    days = [dt.date(2021, 1, 10), dt.date(2021, 2, 1), dt.date(2021, 2, 2), dt.date(2021, 2, 3)]
    polls = pl.DataFrame(
        {"end": days, "pollster": ["a", "a", "a", "b"], "approve": [0.3, 0.5, 0.6, 0.4]}
    ).with_columns(published="end", disapprove=0.4)
    assert net_approval(polls, dt.date(2021, 1, 25)) is None
    assert net_approval(polls, days[1]) == pytest.approx(0.1)
    assert net_approval(polls, days[3]) == pytest.approx((0.15 + 0) / 2)


def test_the_public_polls_cover_what_their_publishers_say(data):
    polls = known_polls(poll_rows(Store(), 2026), pl.col("election")).table
    districts = polls.remove(district="US").group_by("year").agg(pl.n_unique("district"))
    assert dict(districts.iter_rows())[2010] == 121  # one more had only a special election polled
    assert set(districts["year"]) == set(range(1998, 2027, 2))
    generic = polls.filter(district="US").group_by("year").agg(pl.mean("dem_share"))
    generic = dict(generic.iter_rows())
    assert generic[2008] > 0.54 > 0.5 > generic[2010]  # the older file swaps the parties in 2008
    assert approval_rows(Store(), 2026)["end"].dt.year().n_unique() == 2026 - 1952


def test_a_users_polls_replace_their_own_kind_or_are_added(data):
    own, public = pl.DataFrame([POLL]), poll_rows(Store(), 2024).filter(year=2024)
    replaced = poll_rows(Store(), 2024, own).filter(year=2024)
    assert replaced.remove(district="US").height == 1
    assert replaced.filter(district="US").equals(public.filter(district="US"))
    assert poll_rows(Store(), 2024, add_polls=own).filter(year=2024).height == public.height + 1
