"""Two state legislatures, as a user's own chambers.

Backtests on election eve from results, leans and the president's party, with no polls.
Returns are Princeton's to 2018 and w85kramer's after that. The latter's flag of incumbency leaks
the result of 2025, so an incumbent is a candidate who won the chamber's last general election.
Years on a map with no earlier presidential vote are not scored.
"""

import gzip
import json

import polars as pl

import hustings
from benchmarks.harness import Measurement, data_folder
from hustings.core.calendar import president_party
from hustings.data.cache.store import Store
from hustings.data.publishers import medsl

HEADINGS = ("Election", "Brier score", "Lean only", "Inside 80%", "Seats expected (80%); won")
_CHAMBERS = {
    "VA": ("Virginia House", range(2013, 2026, 2), (2017, 2019, 2021, 2025)),
    "PA": ("Pennsylvania House", range(2014, 2021, 2), (2016, 2018, 2020)),
}
_LAST_OF_PRINCETON, _NEW_MAP = 2018, 2023


def run():
    for state, (name, _, scored) in _CHAMBERS.items():
        races = history(state)
        for year in scored:
            given = {"office": name, "races": races.filter(pl.col("year") <= year)}
            scores = hustings.backtest(year, **given).table
            ours, lean = (scores.filter(model=x).row(0, named=True) for x in ("full", "lean-only"))
            low, high = hustings.forecast(year, **given).seat_interval()
            yield Measurement(
                f"{name}, {year}",
                f"{ours['brier']:.4f}",
                f"{lean['brier']:.4f}",
                f"{ours['coverage80']:.0%}",
                f"{ours['expected_seats']:.0f} ({low}-{high}); {ours['dem_seats']} of {ours['n']}",
            )


def history(state):
    """The table that a user would give as ``--races``."""
    later = _kramer(state)
    rows = pl.concat([_princeton(state), later.drop("margin")], how="diagonal_relaxed")
    rows = rows.filter(pl.col("year").is_in(_CHAMBERS[state][1])).sort("year", "number")
    rows = rows.join(_downballot(state), on="number").join(
        later.select("number", "margin").unique(), on="number", how="left"
    )
    nation, year = medsl.national_president(Store()), pl.col("year")
    lean = (
        pl.when(year >= _NEW_MAP)
        .then(0.5 + pl.col("margin") / 200 - nation[2024])
        .when(year > 2016)
        .then(pl.col("2016") - nation[2016])
        .otherwise(pl.col("2012") - nation[2012])
    )
    return rows.select(
        "year",
        "incumbent",
        "winner",
        "certain",
        dem_share=pl.when(pl.col("certain").is_null()).then("dem_share"),
        district=pl.format("HD {}", "number"),
        lean=lean,
        president=year.replace_strict({x: president_party(x) for x in _CHAMBERS[state][1]}),
        redrawn=year == _NEW_MAP,
    ).filter(pl.col("winner").is_in(["D", "R"]))


def _princeton(state):
    path = data_folder() / "elections/princeton-stateleg/state_house_results_1971_2018.csv.gz"
    rows = pl.read_csv(path, infer_schema=False).filter(State=state)
    share = pl.col("D Voteshare").cast(pl.Float64)
    return rows.select(
        year=pl.col("Year").cast(pl.Int64),
        number=pl.col("District").str.extract(r"(\d+)").cast(pl.Int64),
        incumbent=pl.col("Incumbent").replace_strict({"D": 1, "R": -1}, default=0),
        winner="Party",
        dem_share=share,
        certain=pl.when(share.is_in([0.0, 1.0])).then("Party"),
    )


def _kramer(state):
    [path] = (data_folder() / "elections/stateleg-kramer").glob(f"{state}.json*")
    with (gzip.open if path.suffix == ".gz" else open)(path) as file:
        districts = [x for x in json.load(file)["districts"] if x["chamber"] != "Senate"]
    generals = [
        (district, election)
        for district in districts
        for election in district["seats"][0]["elections"]
        if election["type"] == "General"
    ]
    winners = {
        (election["year"], candidate["name"])
        for _, election in generals
        for candidate in election["candidates"]
        if candidate["result"] == "Won"
    }
    later = (each for each in generals if each[1]["year"] > _LAST_OF_PRINCETON)
    return pl.DataFrame([_race(*each, winners) for each in later], infer_schema_length=None)


def _race(district, election, winners):
    sides = {x["party"]: x for x in election["candidates"][::-1] if x["party"] in ("D", "R")}
    sitting = {party: (election["year"] - 2, x["name"]) in winners for party, x in sides.items()}
    dem, rep = (sides.get(party, {}).get("votes") for party in "DR")
    return {
        "year": election["year"],
        "number": int(district["district_number"]),
        "margin": float(district["pres_2024_margin"]),
        "incumbent": sitting.get("D", 0) - sitting.get("R", 0),
        "winner": next((party for party, x in sides.items() if x["result"] == "Won"), None),
        "dem_share": dem / (dem + rep) if dem and rep else None,
        "certain": next(iter(sides)) if len(sides) == 1 else None,
    }


def _downballot(state):
    path = data_folder() / f"elections/downballot-stateleg/{state}_Lower.csv"

    def share(year):
        dem, rep = (
            pl.col(f"^.* {year} President {party}$").str.replace_all(",", "").cast(pl.Float64)
            for party in "DR"
        )
        return (pl.sum_horizontal(dem) / pl.sum_horizontal(dem, rep)).alias(str(year))

    number = pl.col("DISTRICT").str.extract(r"(\d+)").cast(pl.Int64)
    return pl.read_csv(path, infer_schema=False).select(share(2012), share(2016), number=number)
