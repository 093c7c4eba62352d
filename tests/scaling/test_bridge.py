"""``bridge``: maps between bodies, and who is who."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hustings
from hustings import InputError
from hustings.files.reading.table import read_table
from hustings.scaling.bridge.api import overridden_seats
from hustings.scaling.bridge.maps import Seats, fit_maps
from hustings.scaling.bridge.seat_links import link_seats
from hustings.simulate.rollcalls import questionnaire, voting
from hustings.simulate.states import states


def two_bodies(x, y, variance):
    body, person = np.indices((2, len(x))).reshape(2, -1)
    return Seats(body, person, np.concatenate([x, y]), np.repeat(variance, len(x)), body < 0)


def test_two_bodies_give_demings_line_and_not_the_flattened_one():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=4000)
    x, y = truth + rng.normal(0, 0.35, 4000), 1 - 2 * truth + rng.normal(0, 0.3, 4000)
    maps, used = fit_maps(two_bodies(x, y, [0.4**2, 0.4**2 * (0.3 / 0.35) ** 2]), ["x", "y"])
    (xx, xy), (_, yy) = np.cov(x[used[:4000]], y[used[:4000]])
    ratio = (0.3 / 0.35) ** 2
    deming = (yy - ratio * xx + np.sqrt((yy - ratio * xx) ** 2 + 4 * ratio * xy**2)) / (2 * xy)
    assert maps.slope[1] / maps.slope[0] == pytest.approx(deming, rel=1e-5)
    assert deming == pytest.approx(-2, abs=0.03)
    assert xy / xx > -1.82


@given(st.floats(-3, 3), st.floats(0.2, 5), st.sampled_from([-1, 1]))
def test_a_bodys_own_units_do_not_matter(shift, stretch, sign):
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=30) + rng.normal(0, 0.3, (2, 30))
    plain = two_bodies(x, y, [0.02, 0.03])
    moved = two_bodies(x, shift + sign * stretch * y, [0.02, 0.03 * stretch**2])
    one, other = (fit_maps(seats, ["x", "y"])[0].common(seats) for seats in (plain, moved))
    assert other == pytest.approx(one, abs=1e-4)


def test_fifty_states_are_recovered_with_honest_intervals():
    country = states(50, 40, 80, questions=30, response=0.4)
    fit = hustings.bridge(country.votes, questionnaire=country.questionnaire, draws=200)
    both = fit.table.join(country.truth, on="id")
    assert both.height == 2000
    assert np.corrcoef(both["score"], both["position"])[0, 1] > 0.97
    assert 0.9 < both["position"].is_between(both["lower"], both["upper"]).mean() < 0.98
    position = pl.col("position")
    true = country.truth.group_by("body").agg(
        centre=position.mean(), spread=position.std(), middle=position.median()
    )
    bodies = fit.details["bodies"].join(true, on="body")
    assert (bodies["stretch"] / bodies["spread"]).mean() == pytest.approx(1, abs=0.04)
    assert np.polyfit(bodies["centre"], bodies["shift"], 1)[0] == pytest.approx(1, abs=0.1)
    assert bodies["middle"].is_between(bodies["median_lower"], bodies["median_upper"]).mean() > 0.85
    assert "State 50" in str(fit.plot_bodies().to_dict())


SURNAMES = [a + b for a in ("Ash", "Black", "Cold", "Dun") for b in ("ford", "well", "by", "ton")]


def session(names, positions, label, seed):
    who = pl.DataFrame({"id": names})
    cast = voting(who, np.array(positions)[:, None], 80, seed=seed).long()
    return cast.rename({"id": "name"}).with_columns(session=pl.lit(label))


@pytest.fixture(scope="module")
def by_surname():
    """Two Smiths become one, and another Jones takes over from the far side."""
    spread = np.linspace(-1.5, 1.5, 16).tolist()
    first = session([*SURNAMES, "Ann Smith", "Bo Smith", "Jones"], [*spread, -1, 1, -1.3], "1", 1)
    second = session([*SURNAMES[4:], "Smith", "Jones"], [*spread[4:], 1, 1.3], "2", 2)
    return pl.concat([first, second])


def test_ambiguous_names_are_listed_and_overrides_settle_them(by_surname, cli, tmp_path):
    votes, listed, out = (tmp_path / f"{name}.csv" for name in ("votes", "listed", "out"))
    by_surname.write_csv(votes)
    code, _, said = cli("scale", "bridge", votes, "--table", "ambiguous", "--out", listed)
    assert code == 0
    assert "2 ambiguous links" in said
    doubts = pl.read_csv(listed)
    assert doubts.select("name", "candidates").sort("name").rows() == [
        ("Jones", "Jones"),
        ("Smith", "Ann Smith; Bo Smith"),
    ]
    doubts.with_columns(pl.col("id").replace("Smith", "Bo Smith")).write_csv(listed)
    assert cli("scale", "bridge", votes, "--overrides", listed, "--out", out)[0] == 0
    seats = dict(pl.read_csv(out).select("id", "seats").rows())
    assert [seats[id_] for id_ in ("Bo Smith", "Ann Smith", "Jones", "Jones (2)")] == [2, 1, 1, 1]


def test_row_order_changes_nothing(by_surname):
    one, other = (hustings.bridge(rows, draws=100) for rows in (by_surname, by_surname.reverse()))
    assert one.table.equals(other.table)
    assert one.table.filter(id="Ashford")["score"].item() < 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda votes: votes.filter(body="State 1"), "two or more bodies"),
        (lambda votes: votes, r"2 groups .*\(State 1\), \(State 2\)"),
        (lambda votes: votes.with_columns(pl.col("id").str.slice(2)), "means the same person"),
    ],
)
def test_bodies_that_nothing_ties_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        hustings.bridge(change(states(2, 30, 40).votes), draws=100)


def seats(*rows):
    """From ``name, body, session``, with a ``first`` and ``last`` month if they are known."""
    dated = [
        (*row[:3], *((row[3:] and [dt.date(2001, m, 1) for m in row[3:]]) or [None] * 2))
        for row in rows
    ]
    types = {"name": str, "body": str, "session": str, "first": pl.Date, "last": pl.Date}
    return pl.DataFrame(dated, types, orient="row").with_columns(
        id="name",
        label=pl.concat_str("body", "session", separator=" ", ignore_nulls=True),
        state=pl.lit(None, pl.String),
        surveyed=pl.col("body") == "questionnaire",
    )


HOUSE, SENATE = "CA assembly", "CA senate"


@pytest.mark.parametrize(
    ("rows", "people", "doubts"),
    [
        ([("Cox", HOUSE, "1"), ("Cox", SENATE, "2")], [0, 0], 0),
        ([("De Leon", HOUSE, "9"), ("De León", HOUSE, "10")], [0, 0], 0),
        ([("Cox", HOUSE, "1"), ("Cox", "TX house", "2")], [0, 1], 0),
        ([("Cox", HOUSE, "1"), ("Cox", HOUSE, "2"), ("Cox", SENATE, "2")], [0, 0, 1], 1),
        ([("Cox", HOUSE, "1"), ("Al Cox", HOUSE, "2"), ("Cox", SENATE, "2")], [0, 1, 2], 2),
        ([("Al Cox", HOUSE, "1"), ("Eve Cox", HOUSE, "2")], [0, 1], 0),
        ([("Cox", HOUSE, "1"), ("Yee", HOUSE, "2"), ("Cox", SENATE, "3")], [0, 1, 2], 1),
        ([("Al Cox", HOUSE, "1"), ("Yee", HOUSE, "2"), ("Al Cox", HOUSE, "3")], [0, 1, 0], 0),
        ([("Cox", SENATE, "1", 6, 9), ("Cox", HOUSE, "1", 1, 5)], [0, 0], 0),
        ([("Cox", SENATE, "1", 2, 9), ("Cox", HOUSE, "1", 1, 5)], [0, 1], 0),
        ([("Cox", HOUSE, "1"), ("Al Cox", "questionnaire", None)], [0, 0], 0),
        ([("Cox", HOUSE, "1"), ("Cox", "TX house", "1"), ("Cox", "questionnaire", None)], None, 1),
    ],
)
def test_names_are_linked_only_when_nobody_else_could_be_meant(rows, people, doubts):
    links = link_seats(seats(*rows), {})
    order = links.ids.unique(maintain_order=True).to_list()
    assert [order.index(id_) for id_ in links.ids] == (people or [0, 1, 2])
    assert links.ambiguous.height == doubts


def overridden_links(table, rules):
    return link_seats(table, overridden_seats(table, read_table(rules, expect=("name",))))


def test_a_blank_override_parts_namesakes_and_a_slip_is_refused():
    table = seats(*[("Cox", HOUSE, label) for label in "123"], ("Yee", HOUSE, "3"))
    rule = pl.DataFrame({"name": ["COX"], "session": [2], "id": [None]})
    assert overridden_links(table, rule).ids[:3].to_list() == ["Cox", *["Cox (CA assembly 2)"] * 2]
    for slip, message in [
        ({"name": pl.lit("Kox")}, "column 'name': 'Kox' is nobody"),
        ({"session": 4}, "is not a session here"),
    ]:
        with pytest.raises(InputError, match=message):
            overridden_links(table, rule.with_columns(**slip))
    twice = pl.DataFrame({"name": ["Cox", "Yee"], "id": ["x", "x"]})
    with pytest.raises(InputError, match="2 members of CA assembly 3"):
        overridden_links(table, twice)


def test_one_id_for_different_names_is_refused():
    table = seats(("Al Cox", "Ohio", None), ("Eve Yee", "Utah", None)).with_columns(id=pl.lit("1"))
    with pytest.raises(InputError, match="1 is Al Cox in Ohio and Eve Yee in Utah"):
        link_seats(table, {})


def test_californias_chambers_join_through_those_who_moved(data):
    files = [data / f"positions/state_rollcalls/caleg{years}.zip" for years in ("01-02", "03-04")]
    sessions = [
        part.keep_items(np.arange(part.items.height) % 8 == 0, "to save time")
        for part in hustings.roll_calls(files)
    ]
    fit = hustings.bridge(sessions, anchor="McClintock", draws=100)
    assert fit.details["ambiguous"]["name"].sort().to_list()[:4] == [
        "Campbell",
        "Jerome Horton",
        "Pacheco",
        "Shirley Horton",
    ]
    assert fit.details["seats"].filter(id="Haynes")["body"].to_list() == [SENATE, HOUSE]
    scores = dict(fit.table.select("id", "score").rows())
    assert scores["Kuehl"] < scores["Machado"] < scores["Maldonado"] < scores["McClintock"]


@pytest.mark.parametrize("layout", ["long", "wide", "files"])
def test_ordered_votes_are_bridged_through_those_who_sat_in_both(layout):
    truth = np.random.default_rng(5).normal(0, 0.8, 60) + np.linspace(-1, 1, 60)
    words, parts = {1: "no", 2: "abstain", 3: "yes"}, []
    for session, rows in enumerate((np.arange(40), np.arange(20, 60)), 1):
        who = pl.DataFrame({"id": rows, "session": session})
        cast = questionnaire(who, truth[rows, None], 40, levels=3, seed=session)
        parts.append(cast.with_columns(pl.col("^q.*$").replace_strict(words, default=None)))
    votes = {
        "files": [part.drop("session") for part in parts],
        "wide": pl.concat(parts),
        "long": pl.concat(parts).unpivot(
            index=["id", "session"], variable_name="item", value_name="vote"
        ),
    }[layout]
    fit = hustings.bridge(votes, answers="no,abstain,yes", anchor=str(truth.argmax()), draws=200)
    assert fit.bodies["members"].to_list() == [40, 40] and fit.bridges == 20
    truth = (truth - truth.mean()) / truth.std(ddof=1)
    assert np.corrcoef(fit.table["score"], truth)[0, 1] > 0.96
    assert (
        (fit.table["lower"].to_numpy() < truth) & (truth < fit.table["upper"].to_numpy())
    ).mean() > 0.85
