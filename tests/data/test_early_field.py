"""The table of races shows what was known on the day: presumed fields, and vacancies."""

import datetime as dt

import polars as pl
import pytest

from hustings.data.cache.store import Store
from hustings.data.record.race_table import race_table

pytestmark = pytest.mark.usefixtures("data")


def on(day, year, office="house", **tables):
    return race_table(Store(), year, office=office, as_of=dt.date.fromisoformat(day), **tables)


@pytest.mark.parametrize("year", [2014, 2022, 2026])
def test_before_the_primaries_end_the_last_winners_run_on_the_last_map(year):
    known = on(f"{year}-08-31", year)
    early, last = known.table.filter(year=year), known.table.filter(year=year - 2)
    assert early["district"].equals(last["district"])
    assert (early["incumbent"] == 1).to_list() == (last["winner"] == "D").to_list()
    assert (early["dem_name"].is_null() | early["rep_name"].is_null()).all()
    assert early.select(
        pl.all_horizontal("may_retire", "may_redraw", ~pl.col("redrawn")).all()
    ).item()
    assert early.select("certain", "winner", "dem_share", "lean_after").count().row(0) == (0,) * 4


def test_the_last_presidential_vote_gives_the_lean():
    assert on("2013-01-06", 2014).of(2014)["lean"].equals(on("2014-11-01", 2014).of(2014)["lean"])


@pytest.mark.parametrize("office", ["house", "senate", "governor"])
def test_from_then_on_the_field_is_final(office):
    final = race_table(Store(), 2022, office=office).of(2022)
    assert on("2022-09-01", 2022, office).of(2022).equals(final)
    assert not final["assumed"].count()


def test_a_users_races_on_the_new_map_are_laid_over_it():
    own = pl.DataFrame({"district": ["TX-38"], "lean": [-0.1]})
    assert on("2022-03-01", 2022, races=own).omitted.height == 434


def test_a_special_election_is_known_once_its_seat_is_vacated():
    def specials(day):
        return on(day, 2020, "senate").of(2020).filter("special")["district"].to_list()

    assert specials("2019-01-06") == []
    assert specials("2019-06-01") == ["AZ-special"]
    assert specials("2020-06-01") == ["AZ-special", "GA-special"]


def test_a_senator_who_wins_a_governorship_leaves_a_seat():
    known = on("2027-01-04", 2028, "senate")
    special = known.of(2028).filter("special").select("district", "seat", "incumbent", "rep_name")
    assert special.rows() == [("TN-special", "TN-I", 0, None)]
    vacancies = {x.facts["seat"]: x.facts["special"] for x in known.notes if x.code == "vacancy"}
    assert vacancies == {"MN-I": 2027, "TN-I": 2028}
    assert sum(known.held(2028)) + known.of(2028).height == 100


@pytest.mark.parametrize(("name", "incumbent"), [("Marsha Blackburn", 0), ("Ann Other", -1)])
def test_the_roster_names_the_appointee(monkeypatch, name, incumbent):
    sitting = pl.DataFrame(
        {"seat": ["TN-I", "OH-I", "TX-I"], "name": [name, "Bo Other", "Cy Other"], "party": "R"}
    )
    monkeypatch.setattr("hustings.data.record.race_table.roster", lambda *_: sitting)
    special = on("2027-06-01", 2028, "senate").of(2028).filter("special")
    # Texas fills a seat within months, so it has no race in 2028.
    assert special.select("district", "incumbent", "appointed").rows() == [
        ("OH-special", -1, True),
        ("TN-special", incumbent, incumbent != 0),
    ]
