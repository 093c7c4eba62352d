"""A simulated country's House elections, with the polls taken before each."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.calendar import is_presidential
from hustings.core.districts import STATES, district_name
from hustings.core.offices import HOUSE
from hustings.core.tables.races import STATE
from hustings.errors import check_range
from hustings.numerics.arrays import Floats
from hustings.simulate.polls import simulate_polls

_RETIRES, _UNOPPOSED, _UNREPORTED = 0.12, 0.25, 0.04
_INCUMBENCY, _MIDTERM_PENALTY, _MONEY_EFFECT = 0.025, 0.02, 0.01
_NATIONAL_SD, _STATE_SD, _TALENT_SD, _LUCK_SD, _POLL_ERROR_SD = 0.02, 0.012, 0.02, 0.02, 0.012
_YEARS_IN_POWER = 8  # the simulated parties take turns in the White House


@dataclass(frozen=True, eq=False)
class SimulatedElections:
    """Files in the layouts that a user would supply, and the truth behind them.

    Attributes:
        races: For ``races=``: every year's races, with results for all years but the last.
        polls: For ``polls=``: every year's polls.
        results: ``year, district, dem_share, winner`` for the last year.
        trend: ``date, dem_share``: national opinion during the last campaign.
        house_effects: ``pollster, house_effect`` in the last campaign.
    """

    races: pl.DataFrame
    polls: pl.DataFrame
    results: pl.DataFrame
    trend: pl.DataFrame
    house_effects: pl.DataFrame


def simulate_districts(seats: int = HOUSE.seats, *, seed: int = 0) -> pl.DataFrame:
    """``district, lean`` for made-up districts, about nine to a state."""
    check_range("seats", seats, 10, HOUSE.seats)
    random = np.random.default_rng(seed)
    count = math.ceil(seats / 9)
    state = np.arange(seats) % count
    names = [district_name(list(STATES)[each], n // count + 1) for n, each in enumerate(state)]
    lean = 0.4 * np.tanh(
        (random.normal(0, 0.06, count)[state] + random.normal(0, 0.11, seats)) / 0.4
    )
    return pl.DataFrame({"district": names, "lean": (lean - lean.mean()).round(4)}).sort("district")


def simulate_elections(
    districts: pl.DataFrame | None = None, *, year: int = 2026, earlier: int = 6, seed: int = 0
) -> SimulatedElections:
    """Run ``earlier`` elections and then ``year``'s. Winners stay on until they retire or lose.

    A share is the lean plus a national swing, a state swing, incumbency, each candidate's lasting
    talent, the log ratio of receipts and luck. Talent and good prospects also attract money.

    Args:
        districts: ``district, lean``; by default from :func:`simulate_districts`.
    """
    check_range("earlier", earlier, 1, 20)
    seats = (simulate_districts(seed=seed) if districts is None else districts).select(
        "district", "lean"
    )
    random = np.random.default_rng([seed, 1])
    lean, count = seats["lean"].to_numpy(), seats.height
    state = np.unique(seats.select(STATE).to_series().to_numpy(), return_inverse=True)[1]
    holder, new = np.where(lean > 0, 1, -1), np.zeros(count, bool)
    sides = np.array([[1], [-1]])
    talent = random.normal(0, _TALENT_SD, (2, count))
    tables, polls = [], []
    for each in range(year - HOUSE.interval * earlier, year + 1, HOUSE.interval):
        incumbent = holder * (random.random(count) > _RETIRES)
        talent = np.where(incumbent == sides, talent, random.normal(0, _TALENT_SD, (2, count)))
        president = 1 if (each - 1) // _YEARS_IN_POWER % 2 else -1
        penalty = 0.0 if is_presidential(each) else _MIDTERM_PENALTY
        swing = random.normal(-penalty * president, _NATIONAL_SD)
        prospects = lean + _INCUMBENCY * incumbent
        receipts = _receipts(sides * prospects, incumbent == sides, talent, random)
        share = 0.5 + prospects + swing + random.normal(0, _STATE_SD, state.max() + 1)[state]
        share += talent[0] - talent[1] + _MONEY_EFFECT * np.log(receipts[0] / receipts[1])
        share = np.clip(share + random.normal(0, _LUCK_SD, count), 0.03, 0.97).round(4)
        alone = (incumbent * lean > 0.15) & (random.random(count) < _UNOPPOSED)
        winner = np.where(alone, incumbent, np.where(share > 0.5, 1, -1))
        unreported = random.random((2, count)) < _UNREPORTED
        receipts[unreported | (alone & (incumbent != sides))] = np.nan
        party = pl.Series(np.where(winner == 1, "D", "R"))
        races = seats.select(
            pl.lit(each, pl.Int64).alias("year"),
            "district",
            "lean",
            incumbent=incumbent,
            freshman=new & (incumbent != 0),
            certain=pl.when(pl.Series(alone)).then(party),
            dem_receipts=pl.Series(receipts[0]).fill_nan(None),
            rep_receipts=pl.Series(receipts[1]).fill_nan(None),
            president=pl.lit("D" if president == 1 else "R"),
            dem_share=pl.when(pl.Series(~alone)).then(pl.Series(share)),
            winner=party,
        )
        polled = simulate_polls(
            races,
            each,
            national_polls=100,
            district_polls=count // 3,
            national_step_sd=0.004,
            district_step_sd=0.008,
            shared_error_sd=_POLL_ERROR_SD,
            seed=seed,
        )
        tables.append(races)
        polls.append(polled.polls)
        holder, new = winner, winner != incumbent
    results = tables[-1].select("year", "district", "dem_share", "winner")
    before = pl.concat([*tables[:-1], tables[-1].drop("dem_share", "winner")], how="diagonal")
    return SimulatedElections(before, pl.concat(polls), results, polled.trend, polled.house_effects)


def _receipts(
    prospects: Floats, member: Floats, talent: Floats, random: np.random.Generator
) -> Floats:
    """(2, races) dollars: most for members and in close races, least for hopeless challengers."""
    close = np.exp(-0.5 * (prospects / 0.06) ** 2)
    size = 13.3 + 0.6 * member + 1.3 * close + 8 * np.minimum(prospects, 0) + 12 * talent
    return np.asarray(np.exp(size + random.normal(0, 0.5, size.shape)).round())
