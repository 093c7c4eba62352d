"""What others will spend.

The first rows derive the rate of outside money from the forecast of 10 October and nominees' final
spending. A cycle's outside money is what the chamber's party committees and two leading super PACs
reported, times the ratio of all outside money to theirs in 2016, the one cycle with transactions
at hand. "Misplaced" is the share of the recorded money that the formula puts in another race,
beside that of a split by closeness alone. The record is transactions for 2016, and rough district
totals for the House in other years. The last rows compare nominees' projected and final spending
in races between 15% and 85%. The formulas were chosen on these years, so none of this is held out.
"""

import datetime as dt
from statistics import mean

import polars as pl

import hustings
from benchmarks.harness import Measurement
from hustings.core.offices import HOUSE, SENATE
from hustings.data.cache.store import Store
from hustings.data.money import totals
from hustings.data.money.federal import SENATE_COMMITTEES
from hustings.data.publishers import fec_bulk, fec_committees
from hustings.data.record.nominees import nominees
from hustings.money.plans.base import FLOOR
from hustings.money.plans.load_projection import priced_races, projected_base, sides_of
from hustings.money.projection import RATES, closeness, outside_money

YEARS = range(2016, 2025, 2)
ITEMISED = 2016
KEYS = ["district", "side"]
LEADERS = {
    # The DCCC, the NRCC, House Majority PAC and the Congressional Leadership Fund.
    HOUSE: ["C00000935", "C00075820", "C00495028", "C00504530"],
    # The DSCC, the NRSC, Senate Majority PAC, WinSenate (which spent for it in 2024) and the
    # Senate Leadership Fund.
    SENATE: [*SENATE_COMMITTEES, "C00484642", "C00865444", "C00571703"],
}
DAYS = {
    HOUSE: ["2019-10-20", "2020-10-20", "2021-10-20", "2022-10-20", "2023-10-20", "2024-10-20"],
    SENATE: ["2016-10-26", "2018-10-01", "2020-09-15", "2022-10-22", "2024-09-01", "2024-10-20"],
}


def reported(committees, year):
    """Their independent and coordinated dollars, from fields 24 and 25 of ``webk``."""
    [path] = Store().locate([fec_committees.totals_entry(year)])
    rows = fec_bulk.read_pipes(path, [str(field) for field in range(1, 28)], ["1", "24", "25"])
    rows = rows.filter(pl.col("1").is_in(committees)).drop("1").cast(pl.Float64)
    return rows.sum_horizontal().sum()


def own_spending(year, office=HOUSE):
    """``district, side, amount`` that nominees spent in the whole cycle."""
    spent = Store().load(fec_bulk.totals_entry(year)).select("fec_id", amount="spent")
    own = nominees(Store(), [year], office=office).filter("lead").join(spent, on="fec_id")
    return own.select("district", side="party", amount=pl.col("amount").fill_null(0).clip(0))


def recorded_outside(year, office=HOUSE):
    """``district, side, amount``; None for a Senate with no transactions."""
    if year == ITEMISED:
        rows = hustings.spending(year, office=office.key, by="kind").table
        rows = rows.filter(pl.col("kind").is_in(["independent", "coordinated"]))
    elif office is HOUSE:
        rows = pl.concat(
            [totals.independent(Store(), year, None), totals.coordinated(Store(), year, None)]
        )
    else:
        return None
    return rows.group_by(KEYS).agg(pl.col("amount").sum())


def final_sides(forecast, office):
    own = own_spending(forecast.year, office)
    return sides_of(priced_races(forecast)).join(own, on=KEYS, how="left").fill_null(0)


def misplaced(sides, record, weight):
    races = sides.with_columns(weight=weight).join(record, on=KEYS, how="left", suffix="_outside")
    races = races.group_by("district").agg(pl.col("weight", "amount_outside").sum())
    guess, truth = (races[name] / races[name].sum() for name in ("weight", "amount_outside"))
    return (guess - truth).abs().sum() / 2


def rates(office):
    itemised = recorded_outside(ITEMISED, office)["amount"].sum()
    if office is SENATE:  # the transactions at hand lack these two
        itemised += reported(list(SENATE_COMMITTEES), ITEMISED)
    ratio, found = itemised / reported(LEADERS[office], ITEMISED), []
    for year in YEARS:
        sides = final_sides(
            hustings.forecast(year, office=office.key, as_of=f"{year}-10-10"), office
        )
        formula, total = outside_money(pl.col("amount"), 1), ratio * reported(LEADERS[office], year)
        found.append(total / sides.select(formula.sum()).item())
        ours, peer = f"${total / 1e6:,.0f}M outside", ""
        if (record := recorded_outside(year, office)) is not None:
            ours += f"; {misplaced(sides, record, formula):.0%} misplaced"
            peer = f"by closeness: {misplaced(sides, record, closeness()):.0%}"
        yield Measurement(f"{office.name}, {year}", ours, peer, f"rate {found[-1]:.2f}")
    used = RATES[office.key]
    yield Measurement(
        f"{office.name}, mean",
        f"all is {ratio:.2f} times the leaders'",
        f"rate in use: {used}",
        f"rate {mean(found):.2f}",
        "within 0.05",
        abs(mean(found) - used) <= 0.05,
    )


def projections(office):
    for day in map(dt.date.fromisoformat, DAYS[office]):
        forecast = hustings.forecast(office=office.key, as_of=day)
        parts = projected_base(Store(), forecast, forecast.year, day, FLOOR).parts
        sides = final_sides(forecast, office).join(parts, on=KEYS)
        sides = sides.filter(pl.col("win_prob").is_between(0.15, 0.85), pl.col("amount") > 0)
        error = ((sides["base"] - sides["expected_outside"]) / sides["amount"]).log()
        yield Measurement(
            f"{office.name} nominees, {day}",
            f"median {error.exp().median():.2f} times the final",
            result=f"half within {error.abs().exp().median():.2f}x, of {sides.height}",
        )


def run():
    for measure in (rates, projections):
        for office in (HOUSE, SENATE):
            yield from measure(office)
