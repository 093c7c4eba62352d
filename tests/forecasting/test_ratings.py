"""Experts' ratings count as far as their record has earned."""

import datetime as dt
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.core.offices import SENATE
from hustings.errors import InputError
from hustings.files.elections.ratings import read_ratings
from hustings.forecasting.ratings import Ratings, learn_weight
from hustings.simulate.elections import simulate_elections

CASES = Path(__file__).parents[1] / "cases/ratings"
WORLD = simulate_elections(year=2026, earlier=6)


def forecast(ratings=None):
    own = {"races": WORLD.races, "polls": WORLD.polls}
    return hustings.forecast(2026, as_of="2026-10-01", ratings=ratings, **own)


@pytest.fixture(scope="module")
def plain():
    return forecast()


@pytest.fixture(scope="module")
def ratings(plain):
    closest = plain.table.sort((pl.col("dem_share") - 0.5).abs())["district"].head(2)
    return pl.DataFrame({"district": closest, "rating": ["Likely D", "Likely R"]})


@pytest.mark.parametrize("truth", [0.0, 0.6])
def test_a_raters_weight_is_recovered(truth):
    random = np.random.default_rng(0)
    year, gap = np.repeat(np.arange(12), 300), random.normal(0, 0.03, 3600)
    error = truth * gap + random.normal(0, 0.015, 12)[year] + random.normal(0, 0.03, 3600)
    record = pl.DataFrame({"year": year, "gap": gap, "result": 0.5 + error}).with_columns(
        district=pl.int_range(pl.len()), sd=0.03, dem_share=0.5
    )
    assert learn_weight(record) == pytest.approx(truth, abs=0.06)


def test_ratings_move_only_their_races_and_are_a_cause(plain, ratings):
    rated = forecast(ratings)
    moves = plain.table.select("district", move=rated.table["dem_share"] - pl.col("dem_share"))
    up, down = (moves.filter(district=name)["move"].item() for name in ratings["district"])
    assert up > 0.005 and down < -0.005
    assert (moves["move"].abs() > 1e-12).sum() == 2
    assert sorted(rated.causes.filter(cause="ratings")["effect"]) == pytest.approx([down, up])


@pytest.mark.parametrize("count", [1, 3, 60])
@pytest.mark.parametrize(("rating", "lead"), [("Lean R", -0.95), ("Toss-up", 0), ("Lean D", 0.95)])
def test_each_race_moves_towards_its_rating_and_not_past_it(plain, count, rating, lead):
    races = plain.table.filter(pl.col("sd") > 0, pl.col("dem_share") > 0.5).sort("dem_share")
    races = races.head(count).with_columns(rating=pl.lit(rating), year=2026)
    own = read_ratings(races.select("district", "rating"), 2026)
    rated = Ratings(own, dict.fromkeys(own["rater"], 0.3)).applied_to(plain, plain.as_of).table
    both = races.join(rated.select("district", after="dem_share"), on="district")
    part = (both["after"] - both["dem_share"]) / (0.5 + lead * both["sd"] - both["dem_share"])
    assert len(part) == count
    assert part.is_between(0.05, 1 + 1e-9).all()


def test_a_column_for_each_rater_is_read():
    wide = pl.DataFrame(
        {
            "District": ["PA-1", "PA-2", "PA-3"],
            "Member": ["Ann", "Bo", "Cy"],
            "Cook": ["Lean R", "Tossup", None],
            "Inside Elections": [None, "Likely D", None],
        }
    )
    assert read_ratings(wide, 2026).select("rater", "district", "step").rows() == [
        ("cook", "PA-01", -2),
        ("cook", "PA-02", 0),
        ("inside elections", "PA-02", 3),
    ]
    wide[1, "Cook"] = "Maybe"
    with pytest.raises(InputError, match="'Cook': 'Maybe' is not a rating"):
        read_ratings(wide, 2026)


def test_a_later_rating_changes_nothing_and_is_listed(plain, ratings):
    rated = forecast(ratings.with_columns(date=pl.lit("2026-10-02")))
    assert rated.table.equals(plain.table)
    assert rated.dropped.filter(kind="your rating").height == 2


def test_raters_spellings_are_read():
    typed = ["Toss-up", "Tossup D", "Toss-up/Tilt Republican", "leans dem", "LIKELY GOP", "Solid D"]
    table = pl.DataFrame({"district": [f"PA-{n + 1}" for n in range(6)], "rating": typed})
    assert read_ratings(table, 2026)["step"].to_list() == [0, 0, -1, 2, -3, 4]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"rating": "Lean"}, "is not a rating"), ({"year": 2024}, "none is for 2026")],
)
def test_unusable_ratings_are_refused(ratings, change, message):
    with pytest.raises(InputError, match=message):
        forecast(ratings.with_columns(**{name: pl.lit(x) for name, x in change.items()}))


def test_a_real_rater_is_weighted_by_earlier_years_and_helps(data):
    """Ratings helped in five of six years (``benchmarks/bench_ratings.py``), but not in 2020."""
    closing = pl.read_csv(data / "elections/inside-elections/house_2010_2022.csv").filter(year=2016)
    typed = closing.select(
        district=pl.format("{}-{}", "state", "district"),
        rating=pl.col("description").str.strip_prefix("Currently "),
        rater=pl.lit("Inside Elections"),
    )
    without, rated = (hustings.backtest(2016, ratings=given).table for given in (None, typed))
    assert rated.filter(model="full")["brier"].item() < without.filter(model="full")["brier"].item()


def test_a_pasted_table_gives_its_raters_and_their_days():
    pasted = pl.DataFrame(
        {
            "State": ["North Carolina", "Maine[a]"],
            "PVI": ["R+1", "D+4"],
            "Senator": ["Leandra D. Tossell", "Bo Ray"],
            "Last election": ["48.7% R", "51.0% R"],
            "Cook[12] Oct 20, 2026": ["Lean D (flip)", "–"],
        }
    )
    ratings = read_ratings(pasted, 2026, [SENATE]).select("district", "rater", "date", "step")
    assert ratings.rows() == [("NC", "cook", dt.date(2026, 10, 20), 2)]


@pytest.mark.parametrize(("side", "same"), [("D", "Likely D"), ("R", "Likely R"), (None, None)])
def test_an_independents_lead_is_their_sides(plain, ratings, side, same):
    marked = replace(plain, table=plain.table.with_columns(independent=pl.lit(side, pl.String)))

    def rated(rating):
        own = read_ratings(ratings.with_columns(rating=pl.lit(rating)), 2026)
        return Ratings(own, {"yours": 0.3}).applied_to(marked, plain.as_of).table["dem_share"]

    if side:
        assert rated("Likely I").equals(rated(same))
    else:
        with pytest.raises(InputError, match="favour an independent"):
            rated("Likely I")


@pytest.mark.parametrize(
    ("case", "leads"),
    [
        ("one", {"NC": -2.3}),
        ("three", dict.fromkeys(("NC", "GA", "WI"), -0.95)),
        ("wide", {"NC": -0.45, "GA": 0, "WI": 1.65}),
    ],
)
def test_each_race_of_a_case_moves_towards_its_rating(plain, case, leads):
    """Three close races, in each of which the Democrat is a slight favourite, stand for states."""
    table = plain.table.with_row_index().filter(pl.col("sd") > 0, pl.col("dem_win_prob") > 0.6)
    places = table.sort("dem_win_prob")["index"].head(3)
    names = plain.table["district"].clone().scatter(places, ["NC", "GA", "WI"])
    before = replace(plain, table=plain.table.with_columns(names))
    own = read_ratings(CASES / f"{case}.csv", 2026, [SENATE])
    after = Ratings(own, dict.fromkeys(own["rater"], 0.3)).applied_to(before, plain.as_of)
    for race, lead in leads.items():
        [(share, sd)] = before.table.filter(district=race)["dem_share", "sd"].rows()
        move = after.table.filter(district=race)["dem_share"].item() - share
        assert move / (0.5 + lead * sd - share) > 0.1
