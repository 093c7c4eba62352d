"""Any legislature from its returns, and the awkward histories of users' chambers."""

import datetime as dt
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.errors import InputError
from hustings.simulate.legislatures import simulate_returns

CASES = Path(__file__).parents[1] / "cases/chambers"
HOUSE = "Kansas House"
YEARS = range(2014, 2025, 2)
RETURNS = simulate_returns(60, YEARS, seed=1)


def returns(text, columns="year,district,name,party,votes"):
    return pl.read_csv("\n".join([columns, *text.split(";")]).encode())


def table(rows, office=HOUSE, **options):
    return hustings.races(office=office, returns=rows, **options).table


def chances(forecast):
    return forecast.table.sort("district")["dem_win_prob"].to_numpy()


TWO_SEATS = "2026,1,Ann Able,D,60;2026,1,Bo Bell,R,40;2026,2,Cy Cole,D,45;2026,2,Di Dunn,R,55"


def test_without_candidates_the_last_winners_are_presumed_to_run():
    races = table(returns(TWO_SEATS))
    assert races.select("year", "incumbent", "dem_name", "rep_name", "may_retire").rows() == [
        (2028, 1, "Ann Able", None, True),
        (2028, -1, None, "Di Dunn", True),
    ]


def test_incumbents_are_found_by_name_wherever_they_run():
    ballot = '2028,1,Ed Eng,D,;2028,1,Bo Bell,R,;2028,2,"ABLE, Ann B.",D,'
    races = table(returns(f"{TWO_SEATS};{ballot}"))
    assert races.select("incumbent", "last_district", "certain").rows() == [
        (0, None, None),
        (1, "1", "D"),
    ]


def test_a_list_of_one_partys_candidates_leaves_nobody_unopposed():
    races = table(returns(f"{TWO_SEATS};2028,1,Ann Able,D,;2028,2,Cy Cole,D,"))
    assert races["certain"].to_list() == [None, None]


def test_a_special_election_changes_the_holder_once_it_is_held():
    rows = RETURNS.with_columns(date=pl.format("{}-11-05", "year"))
    held = table(rows, year=2026).filter(incumbent=-1)["district"][0]
    special = returns(f"2025,{held},Fay Fox,D,60;2025,{held},Gus Gray,R,40")
    rows = pl.concat([rows, special.with_columns(date=pl.lit("2025-06-03"))])
    before, after = (
        table(rows, as_of=day).filter(district=held) for day in ("2025-06-02", "2025-06-04")
    )
    assert (before["incumbent"].item(), before["year"].item()) == (-1, 2026)
    assert after.select("incumbent", "dem_name").row(0) == (1, "Fay Fox")


def test_a_staggered_senate_counts_the_seats_that_are_not_up():
    rows = RETURNS.filter((pl.col("year") // 2 + pl.col("district")) % 2 == 0)
    known = hustings.races(2026, office="Kansas Senate", returns=rows)
    winners = rows.filter(year=2024).sort("votes").unique("district", keep="last")
    assert known.table["district"].to_list() == [str(number) for number in range(1, 60, 2)]
    assert sorted(known.not_up["party"]) == sorted(winners["party"])


def test_a_gap_in_the_numbers_is_a_seat_and_many_are_a_question():
    assert table(RETURNS.filter(pl.col("district") != 7)).height == 60
    with pytest.raises(InputError, match="districts up to 60, but no race for 40"):
        table(RETURNS.filter(pl.col("district") % 3 == 0))


def test_a_slate_is_paired_so_that_its_races_give_its_seats():
    rows = returns(
        "2024,1,Ann Able,D,50,3;2024,1,Cy Cole,D,30,3;2024,1,Bo Bell,R,45,3;2024,1,Di Dunn,R,40,3;"
        "2024,1,Ed Eng,R,20,3;2026,1,Ann Able,D,,3;2026,1,Fay Fox,D,,3;2026,1,Bo Bell,R,,3;"
        "2026,1,Gus Gray,R,,3",
        "year,district,name,party,votes,seats",
    )
    history = hustings.races(office=HOUSE, returns=rows).details["history"]
    past, coming = history.partition_by("year")
    assert past["district"].to_list() == ["1 (seat 1)", "1 (seat 2)", "1 (seat 3)"]
    assert past["winner"].to_list() == ["D", "R", "R"]
    assert past["dem_share"].to_list() == [pytest.approx(50 / 70), pytest.approx(30 / 70), None]
    assert coming.select("incumbent", "certain").rows() == [(1, "D"), (0, None), (-1, "R")]


def test_leans_come_from_a_table_of_races():
    leans = pl.DataFrame({"Seat": ["HD 1", "District 02"], "lean": ["D+3", "R+5"]})
    races = table(returns(TWO_SEATS), races=leans.rename({"Seat": "district"}))
    assert races["lean"].to_list() == pytest.approx([0.03, -0.05])
    with pytest.raises(InputError, match="districts that the returns do not have: 9"):
        table(returns(TWO_SEATS), races=pl.DataFrame({"district": [9], "lean": [0.1]}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"office": "house"}, "Say whose returns these are"),
        ({"year": 2027}, "no election to forecast in 2027"),
        ({"office": "Kansas House,Ohio House"}, "one file for each chamber"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        hustings.races(**{"office": HOUSE, "returns": RETURNS, **options})


@pytest.fixture(scope="module")
def eve(data):
    return hustings.forecast(2024, office=HOUSE, returns=RETURNS)


def test_neither_the_years_votes_nor_the_rows_order_reach_a_forecast(eve):
    this_year = pl.col("year") == 2024
    scrambled = pl.when(this_year).then(pl.col("votes").reverse()).otherwise("votes")
    rows = RETURNS.with_columns(votes=scrambled).sample(fraction=1, shuffle=True, seed=0)
    assert chances(hustings.forecast(2024, office=HOUSE, returns=rows)) == pytest.approx(
        chances(eve)
    )


def test_a_chamber_shares_the_national_mood(eve):
    wave, ebb = (eve.given(national_vote=vote).table["dem_share"] for vote in (0.53, 0.47))
    close = (eve.table["dem_share"] - 0.5).abs() < 0.05
    assert 0.6 < (wave - ebb).filter(close).mean() / 0.06 < 1.1


def test_renumbered_districts_follow_their_members(eve):
    number = pl.col("district")
    rows = RETURNS.with_columns(district=pl.when(year=2024).then(61 - number).otherwise(number))
    after = hustings.forecast(2024, office=HOUSE, returns=rows).table.reverse()
    sitting = eve.table["incumbent"] != 0
    assert (after["dem_share"] - eve.table["dem_share"]).filter(sitting).abs().mean() < 0.02
    open_seats = ~sitting & (eve.table["sd"] > 0)
    assert after["sd"].filter(open_seats).mean() > 1.5 * eve.table["sd"].filter(open_seats).mean()


@pytest.mark.parametrize("seats", [1, 2])
def test_a_simulated_chamber_is_recovered(data, seats):
    rows = simulate_returns(300 // seats, YEARS, seats=seats, seed=2)
    scores = hustings.backtest(office="State House", returns=rows).table
    ours, last = (scores.filter(model=name).row(0, named=True) for name in ("full", "last-result"))
    assert ours["n"] == 300
    assert ours["brier"] < last["brier"]
    assert 0.7 < ours["coverage80"] < 0.95


def test_one_budget_is_planned_across_a_states_two_chambers(data):
    senate = simulate_returns(21, YEARS, seed=3)
    given = {"office": "Maine House,Maine Senate", "returns": [RETURNS, senate]}
    both = hustings.forecast(2026, as_of=dt.date(2025, 1, 10), **given)
    at_one_vote = both.given(national_vote=0.52).outcomes.sample(2000, seed=0) > 0.5
    seats = (at_one_vote[:, chamber.places].sum(axis=1) for chamber in both.chambers)
    assert np.corrcoef(*seats)[0, 1] > 0.25  # the state's own swing
    plan = hustings.allocate(both, party="D", budget="1m", goal="majorities")
    assert plan.table["amount"].sum() == pytest.approx(1e6)


def test_a_postmortem_needs_no_leans(data):
    judged = hustings.postmortem(office=HOUSE, returns=RETURNS).table.drop_nulls("dem_share")
    assert judged["above_replacement"].count() == judged.height > 40


@pytest.fixture(scope="module")
def clean():
    return hustings.forecast(races=CASES / "history.csv")


@pytest.mark.parametrize("case", ["one-special", "competitive-only", "renamed", "pvi"])
def test_an_awkward_history_gives_the_clean_ones_answer(clean, case):
    forecast = hustings.forecast(races=CASES / f"history-{case}.csv")
    assert (forecast.chamber.size, forecast.as_of) == (40, clean.as_of)
    assert forecast.majority_probability == pytest.approx(clean.majority_probability, abs=0.01)


def test_a_special_on_election_day_is_for_one_of_the_seats():
    chamber = hustings.forecast(races=CASES / "history-special-same-day.csv").chamber
    assert (chamber.size, chamber.races) == (40, 21)


def test_a_seat_with_a_new_name_is_said_to_have_no_past():
    rows = pl.read_csv(CASES / "history.csv")
    name = pl.when(year=2028, district="HD 1").then(pl.lit("Riverside")).otherwise("district")
    races = hustings.races(races=rows.with_columns(district=name)).table
    assert races.height == 40
    assert "no past" in races.filter(district="Riverside")["assumed"].item()


def test_the_parties_can_split_a_district_of_several_members():
    forecast = hustings.forecast(races=CASES / "multi-member.csv")
    slate = forecast.table.with_row_index().filter(pl.col("district").str.starts_with("8 "))
    seats = (forecast.outcomes.sample(2000, seed=0)[:, slate["index"]] > 0.5).sum(axis=1)
    assert forecast.chamber.size == 29
    assert set(seats) == set(range(slate.height + 1))
    assert slate["dem_win_prob"].is_sorted(descending=True)


def test_one_published_file_serves_both_of_a_states_chambers(tmp_path):
    path = tmp_path / "20261103__me__general__precinct.csv"
    rows = [
        f"York,{precinct},State {chamber},{district},{name} {chamber},{party},{votes}"
        for precinct in ("North", "South")
        for chamber, dem_votes in (("House", 60), ("Senate", 30))
        for district, (dem, rep) in {1: ("Ann", "Bo"), 2: ("Cy", "Di")}.items()
        for name, party, votes in ((dem, "DEM", dem_votes), (rep, "REP", 40))
    ]
    path.write_text("\n".join(["county,precinct,office,district,candidate,party,votes", *rows]))
    races = table(path, office="Maine House,Maine Senate")
    assert races.select("office", "incumbent").rows() == [
        *[("Maine House", 1)] * 2,
        *[("Maine Senate", -1)] * 2,
    ]


def test_a_reports_plans_are_of_budgets_that_the_chamber_can_use(data):
    returns = simulate_returns(33, range(2020, 2027, 2))
    report = hustings.report(office="Ohio House", returns=returns)
    plans = report.contents.plans
    assert {plan.budget for plan in plans} == {1e4, 5e4, 2e5, 5e5}
    assert all(plan.placed == pytest.approx(plan.budget) for plan in plans)
    assert "district" in plans[0].headline()[0]
    assert "No spending is on record for the Ohio House" in plans[0].key_notes()[0]
