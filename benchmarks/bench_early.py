"""Forecasts made up to two years ahead.

Backtests of `full` that know only what was known on the day. Until 1 September the last winners
are presumed to run on the last map, and no challenger is named. The first forecast is made on
6 January of the year before the election. The count of 2026 is unofficial.

The CRPS is a proper score in the units of what is forecast, here points of the two-party share or
seats; lower is better. Races are scored where the lines did not change, and seat totals over the
whole chamber, with any Senate seat that changed hands before it was due. A total is inside an
interval if its mid-percentile is. A favourite has a chance above 90%. A swing seat has a member
and leans within 8 points of the nation, and opening it is the event `retires`. Incumbency was
worth far more before 2018, the first year of the record from which that target comes.

The model's form was chosen with these years in view, so they flatter it:
[the full model](../full-model.md#record) says how far.
"""

import datetime as dt

import numpy as np
import polars as pl

import hustings
from benchmarks.harness import Measurement
from hustings.data.cache.store import Store
from hustings.forecasting.forecaster import Choices, Forecaster

HEADINGS = ("Case", "Races", "Seats", "Also", "Target")
_LAST = 2026
_YEARS = {
    "house": range(1982, _LAST + 1, 2),
    "senate": range(1984, _LAST + 1, 2),
    "governor": range(2002, _LAST + 1, 2),
}
_RECENT = 2008  # the first of the last ten elections
_JANUARY = "January before"
_DAYS = {
    _JANUARY: (-1, 1, 6),
    "November before": (-1, 11, 1),
    "1 May": (0, 5, 1),
    "1 September": (0, 9, 1),
}
_SWING_LEAN = 0.08

_CHANCE = pl.col("dem_win_prob")


def run():
    for office, years in _YEARS.items():
        record = hustings.races(_LAST, office=office).tables()
        scored = [each for year in years for each in _scored(office, year, record)]
        races = pl.concat(races for races, _ in scored)
        totals = pl.DataFrame([total for _, total in scored])
        yield from _by_horizon(office, races, totals)
        recent = (pl.col("year") >= _RECENT) & (pl.col("day") == _JANUARY)
        if office != "governor":
            yield from _by_year(office, races.filter(recent), totals.filter(recent))
            yield _totals_covered(office, totals.filter(recent))
        if office == "senate":
            yield from _senate_targets(races.filter(recent))
    yield from _open_seats()


def _scored(office, year, record):
    """For each day, the races beside their results, and how the seat total fared."""
    truth = record["history"].filter(year=year)
    won = truth.filter(winner="D").height
    if office == "senate":
        won = record["seats"].filter(year=year)["dem_seats"].item()
    truth = truth.filter(~pl.col("redrawn")).select(
        "district", won=pl.col("winner") == "D", result="dem_share"
    )
    forecaster = Forecaster(Store(), year, Choices(office=office))
    for name, (years, month, day) in _DAYS.items():
        forecast = forecaster(dt.date(year + years, month, day))
        races = (
            forecast.table.select("district", "dem_win_prob", "lower80", "upper80")
            .with_columns(year=year, day=pl.lit(name))
            .join(truth, on="district", how="left", maintain_order="left")
        )
        races = races.with_columns(crps=_share_crps(forecast, races["result"].to_numpy()))
        yield races.drop_nulls("won"), {"year": year, "day": name, **_total(forecast, won)}


def _share_crps(forecast, results):
    """E|X − result| − E|X − X′|/2, from simulated elections."""
    draws = np.sort(forecast.outcomes.sample(2000, seed=0), axis=0)
    ranks = (np.arange(len(draws)) + 0.5) / len(draws)
    half_spread = (2 * ranks - 1) @ draws / len(draws)
    return pl.Series(100 * (np.abs(draws - results).mean(axis=0) - half_spread)).fill_nan(None)


def _total(forecast, won):
    seats, chance = (forecast.seats[name].to_numpy() for name in ("dem_seats", "probability"))
    beyond = max(seats[0] - won, won - seats[-1] - 1, 0)
    return {
        "won": won,
        "expected": forecast.expected_seats,
        "interval": "{}-{}".format(*forecast.seat_interval()),
        "percentile": chance[seats < won].sum() + chance[seats == won].sum() / 2,
        "crps": ((chance.cumsum() - (seats >= won)) ** 2).sum() + beyond,
        "national_sd": forecast.national_sd,
    }


def _brier(races):
    return races.select(((_CHANCE - pl.col("won")) ** 2).mean()).item()


def _inside(totals, level):
    return ((totals["percentile"] - 0.5).abs() <= level / 2).sum()


def _by_horizon(office, races, totals):
    for day in _DAYS:
        these, seats = races.filter(day=day), totals.filter(day=day)
        covered = these["result"].is_between(these["lower80"], these["upper80"]).mean()
        yield Measurement(
            f"{office}, {seats['year'].min()}-{_LAST}, {day}",
            f"Brier {_brier(these):.4f}, CRPS {these['crps'].mean():.2f}",
            f"CRPS {seats['crps'].mean():.2f}; inside 80% in {_inside(seats, 0.8)} of "
            f"{seats.height}, 98% in {_inside(seats, 0.98)}",
            f"{covered:.0%} of shares inside 80%",
        )


def _by_year(office, races, totals):
    for total in totals.iter_rows(named=True):
        these = races.filter(year=total["year"])
        yield Measurement(
            f"{office}, {total['year']}, from January",
            f"Brier {_brier(these):.4f} on {these.height}",
            "{expected:.0f} ({interval}); won {won}, at {percentile:.1%}".format(**total),
            f"national error {100 * total['national_sd']:.1f}",
        )


def _totals_covered(office, totals):
    usual, wide = _inside(totals, 0.8), _inside(totals, 0.98)
    case = f"{office}, {_RECENT}-{_LAST}, from January: years inside 80%, 98%"
    target = ("≥ 7, 10", usual >= 7 and wide == 10) if office == "house" else ()
    return Measurement(case, "", f"{usual}, {wide}", "", *target)


def _senate_targets(races):
    case, brier = f"senate, {_RECENT}-{_LAST}, from January", _brier(races)
    yield Measurement(case, f"Brier {brier:.4f}", "", "", "≤ 0.087", brier <= 0.087)
    favourites = races.filter((_CHANCE - 0.5).abs() > 0.4)
    lost, stated = favourites.select(
        lost=((_CHANCE > 0.5) != pl.col("won")).sum(),
        stated=pl.min_horizontal(_CHANCE, 1 - _CHANCE).sum(),
    ).row(0)
    figures = f"{lost} of {favourites.height} lost, {stated:.1f} expected"
    ratio = lost / stated
    yield Measurement(f"{case}: favourites", figures, "", f"{ratio:.2f}x", "≤ 1.6x", ratio <= 1.6)


def _open_seats():
    costs = {year: _costs_of_opening(year) for year in range(2014, _LAST + 3, 2)}
    for first, last in ((2014, _LAST), (2018, _LAST), (_LAST + 2, _LAST + 2)):
        case = f"{first}-{last}" if first < last else first
        seats = pl.concat(costs[year] for year in range(first, last + 1, 2))
        cost = seats["cost"].mean()
        kinds = (seats.filter(freshman=new)["cost"].mean() for new in (False, True))
        yield Measurement(
            f"house, {case}, from January: opening a swing seat",
            f"costs {cost:.2f} points, in {seats.height} seats",
            "",
            "veterans {:.2f}, freshmen {:.2f}".format(*kinds),
            "1 to 3",
            1 <= cost <= 3,
        )


def _costs_of_opening(year):
    day = dt.date(year - 1, 1, 4)
    races = hustings.races(year, as_of=day).table
    swing = races.filter(pl.col("lean").abs() <= _SWING_LEAN, pl.col("incumbent") != 0)
    events = swing.select("district", event=pl.lit("retires"))
    moves = hustings.forecast(year, as_of=day, events=events).details["events"]
    lost = pl.col("incumbent") * (pl.col("share_without") - pl.col("share_with"))
    return swing.join(moves, on="district").select("freshman", cost=100 * lost)
