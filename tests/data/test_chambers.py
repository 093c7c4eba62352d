import datetime as dt

import polars as pl
import pytest

import hustings
from hustings.core.districts import STATES
from hustings.core.offices import own_office
from hustings.data.cache.store import Store
from hustings.data.record.calendar import as_of_day
from hustings.data.record.race_table import race_table, read_election, which_election
from hustings.errors import InputError


def history(seats_by_year):
    """Every race is won by the Democrat if its name ends in an even character code."""
    last = max(seats_by_year)
    rows = [
        (year, seat, 0.01, 1, None if year == last else 0.6 - 0.2 * (ord(seat[-1]) % 2))
        for year, seats in seats_by_year.items()
        for seat in seats
    ]
    return pl.DataFrame(rows, ["year", "district", "lean", "incumbent", "dem_share"], orient="row")


SEATS = [f"Ward {number}" for number in range(1, 11)]
STAGGERED = history(
    {year: SEATS[:6] if year % 4 == 1 else SEATS[6:] for year in range(2015, 2028, 2)}
)


def test_a_staggered_chamber_of_odd_years():
    year, (office,) = which_election("house", races=STAGGERED)
    assert (year, office.name, office.term, office.interval) == (2027, "Chamber", 4, 2)
    assert (office.seats, office.majority) == (10, 6)
    known = race_table(Store(), year, office=office, races=STAGGERED)
    assert known.office == office
    assert not known.public
    assert known.held(2027) == (3, 3)
    assert known.of(2027)["previous_year"].to_list() == [2023] * 4
    assert known.of(2027)["last_district"].to_list() == SEATS[6:]


def test_a_chamber_keeps_its_name_and_reads_back(cli, tmp_path):
    STAGGERED.write_csv(path := tmp_path / "mine.csv")
    code, out, _ = cli("races", "--races", path, "--office", "City Council")
    assert code == 0
    assert out.startswith("City Council races of 2027")
    first = hustings.races(races=path, office="City Council")
    again = hustings.races(races=first.details["history"])
    assert again.title == first.title
    assert again.table.equals(first.table)


def test_a_term_can_be_given():
    midterms = history(dict.fromkeys((2014, 2018, 2022, 2026), SEATS))
    assert race_table(Store(), 2026, races=midterms).office.term == 4
    shorter = race_table(Store(), 2026, races=midterms, term=2)
    assert shorter.of(2026)["previous_year"].to_list() == [2024] * 10


def test_a_made_up_senate_keeps_each_states_two_seats_apart():
    states = list(STATES)
    classes = [states[:33], states[17:], [*states[:17], *states[33:]]]
    made_up = history({year: classes[year // 2 % 3] for year in range(2010, 2029, 2)})
    for office, name in (("house", "Chamber"), ("My Senate", "My Senate")):
        known = race_table(Store(), 2028, office=office, races=made_up)
        assert (known.office.name, known.office.term, known.office.seats) == (name, 6, 100)
        assert set(known.of(2028)["previous_year"]) == {2022}
        assert sum(known.held(2028)) == 67


@pytest.mark.parametrize(
    ("seats", "options", "name", "public"),
    [
        (("PA-1", "OH-2"), {}, "House", True),
        (("PA-1", "PA-2"), {}, "House", True),
        (("PA-1", "PA-2"), {"office": own_office("State Senate")}, "State Senate", False),
        (("PA-1", "PA-2"), {"term": 4}, "Chamber", False),
        (("PA-1", "PA-50"), {}, "Chamber", False),  # Pennsylvania has never had 50 districts
        (("AL-1", "AK-2"), {}, "House", False),  # as in the demo
    ],
)
def test_a_history_is_ones_own_if_so_named_or_if_its_races_are_not_the_offices(
    seats, options, name, public
):
    races = history(dict.fromkeys((2024, 2026, 2028), seats))
    election = read_election(2028, races=races, **options)
    assert (election.office.name, election.public) == (name, public)


def test_one_mistyped_district_does_not_make_a_chamber(data):
    races = history({2026: ("PA-1", "AK-2"), 2028: ("PA-1", "AK-1")})
    with pytest.raises(InputError, match="2026 has no House race named AK-02"):
        race_table(Store(), 2028, races=races)


def test_seats_days_and_weights_may_be_given():
    rows = history({2019: ["Old East", "West"], 2023: ["East", "West"]}).with_columns(
        seat=pl.Series(["1", "2", "1.0", "2"]),
        election=pl.Series(["2019-05-04", "2019-05-04", "2023-05-06", "2023-05-06"]),
        weight=pl.Series([3, 5, 3, 5]),
    )
    known = race_table(Store(), 2023, races=rows)
    assert known.of(2023).select("last_district", "previous_year", "weight").rows() == [
        ("1", 2019, 3),
        ("2", 2019, 5),
    ]
    assert as_of_day(2023, None, known.office) == dt.date(2023, 5, 5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"office": "Ohio Senate"}, "no public record of 'Ohio Senate'"),
        ({"term": 4}, "only to your own chamber"),
        ({"office": "senate", "year": 2027}, "an even year"),
        ({"races": STAGGERED, "term": 0}, "term must be"),
        ({"races": STAGGERED, "year": 2026}, "no races for 2026"),
        ({"races": STAGGERED.with_columns(weight=0)}, "row 1, column 'weight'"),
        ({"races": STAGGERED.with_columns(seat=1)}, "the seat .* is there twice"),
        (
            {
                "races": history({2024: ["PA-1", "OH-1"], 2025: ["PA-1"], 2028: ["PA-1", "OH-1"]}),
                "year": 2028,
            },
            "not an election year",
        ),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        hustings.races(**options)
