"""The record of the presidency.

Backtests of `full` on the 50 states and DC. The form was chosen on the elections up to 2012, and
the later three were then scored. No presidential poll is on file before 2000, and up to 2020 only
those of a campaign's last three weeks are. In January of the year before, the forecast has no
nominees and no presidential polls. The error is the Democrat's forecast share less the result, in
points, averaged over the states.
"""

import polars as pl

import hustings
from benchmarks.harness import Measurement, data_folder

HEADINGS = ("Case", "hustings", "Rivals", "Races", "Target")
_HELD_OUT = (2016, 2020, 2024)
_FIVE_THIRTY_EIGHT = 0.046
_COVERAGE = (0.74, 0.86)
_IS_LATER = pl.col("year").is_in(_HELD_OUT)


def run():
    races = hustings.backtest("2000-2024", office="president", horizon="eve,22m").races
    states = races.filter(pl.col("district").str.len_chars() == 2, model="full")
    eve, early = (states.filter(horizon=horizon) for horizon in ("eve", "22m"))
    theirs = _published().join(eve.select("year", "district", "dem_won"), on=["year", "district"])

    later = eve.filter(_IS_LATER)
    yield Measurement(
        "Eve of 2016, 2020 and 2024: mean Brier score",
        f"{_brier(later):.4f}",
        f"FiveThirtyEight {_brier(theirs):.4f}",
        str(later.height),
        f"under {_FIVE_THIRTY_EIGHT}",
        _brier(later) < _FIVE_THIRTY_EIGHT,
    )
    low, high = _COVERAGE
    yield Measurement(
        "Eve of 2000 to 2024: shares inside the 80% interval",
        f"{_inside(eve):.1%}",
        "",
        str(eve.height),
        f"{low:.0%} to {high:.0%}",
        low <= _inside(eve) <= high,
    )
    for (year,), rows in eve.group_by("year", maintain_order=True):
        rival = f"FiveThirtyEight {_brier(theirs.filter(year=year)):.4f}" if year >= 2016 else ""
        yield _described(f"Eve of {year}", rows, rival)
    yield _described("22 months ahead, 2000 to 2012", early.remove(_IS_LATER))
    yield _described("22 months ahead, 2016 to 2024", early.filter(_IS_LATER))


def _published():
    path = data_folder() / "elections/president/final_state_probabilities_2016_2024.csv.gz"
    rows = pl.read_csv(path).filter(pl.col("model").is_in(["538", "FiveThirtyEight"]))
    return rows.select("year", district="state", dem_win_prob="p_dem")


def _brier(rows):
    return ((rows["dem_win_prob"] - rows["dem_won"].cast(pl.Float64)) ** 2).mean()


def _inside(rows):
    return rows["result"].is_between(rows["lower80"], rows["upper80"]).mean()


def _described(case, rows, rival=""):
    error = 100 * (rows["dem_share"] - rows["result"]).mean()
    ours = f"Brier {_brier(rows):.4f}; {_inside(rows):.0%} inside; error {error:+.1f}"
    return Measurement(case, ours, rival, str(rows.height))
