"""The record of the presidency, and the speed of the federal forecast.

Backtests of `full`. The form was chosen on the elections up to 2012. Brier scores are of election
eve, on the 50 states and DC. Coverage is of the same places' shares. In January of the year before,
the forecast has no nominees and no presidential polls.
"""

import polars as pl

import hustings
from benchmarks.harness import Measurement, command, data_folder, memory, seconds

HEADINGS = ("Case", "hustings", "Rivals", "Races or memory", "Target")
_HELD_OUT = (2016, 2020, 2024)
_FIVE_THIRTY_EIGHT = 0.046


def run():
    both = hustings.backtest("2000-2024", office="president", horizon="eve,22m").races
    states = both.filter(pl.col("district").str.len_chars() == 2, model="full")
    eve, early = (states.filter(horizon=horizon) for horizon in ("eve", "22m"))
    theirs = _published().join(eve.select("year", "district", "dem_won"), on=["year", "district"])
    for year in _HELD_OUT:
        yield _brier_row(f"Brier, {year}", eve.filter(year=year), theirs.filter(year=year))
    later = eve.filter(pl.col("year").is_in(_HELD_OUT))
    yield _brier_row("Brier, mean of those", later, theirs, _FIVE_THIRTY_EIGHT)
    yield _brier_row("Brier, 2000 to 2012", eve.filter(pl.col("year") < _HELD_OUT[0]))
    yield _brier_row("Brier, 22 months ahead, 2000 to 2024", early)
    for name, rows in (("eve", eve), ("22 months ahead", early)):
        part = rows["result"].is_between(rows["lower80"], rows["upper80"]).mean()
        case, met = f"Inside 80%, {name}, 2000 to 2024", 0.74 <= part <= 0.86
        yield Measurement(case, f"{part:.1%}", "", str(rows.height), "74% to 86%", met)
    for case, options in (("today", ()), ("eve of 2024", ("--year", "2024"))):
        took, peak = command("forecast", "--office", "federal", *options)
        met = took < 4 and peak < 1e9
        yield Measurement(f"Federal, {case}", seconds(took), "", memory(peak), "4 s, 1 GB", met)


def _published():
    path = data_folder() / "elections/president/final_state_probabilities_2016_2024.csv.gz"
    rows = pl.read_csv(path).filter(pl.col("model").is_in(["538", "FiveThirtyEight"]))
    return rows.select("year", district="state", dem_win_prob="p_dem")


def _brier(rows):
    return ((rows["dem_win_prob"] - rows["dem_won"].cast(pl.Float64)) ** 2).mean()


def _brier_row(case, ours, theirs=None, target=None):
    rival = "" if theirs is None else f"FiveThirtyEight {_brier(theirs):.4f}"
    wanted, met = (f"under {target}", _brier(ours) < target) if target else ("", None)
    return Measurement(case, f"{_brier(ours):.4f}", rival, str(ours.height), wanted, met)
