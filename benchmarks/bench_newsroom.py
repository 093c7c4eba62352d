"""Publishing and election night.

The replay is a backtest. Each eve's forecast of the House, the Senate and the governors is given
the final results of the states that lie mostly in Eastern time, and is scored on the other
contested races. The figures are the forecast on the eve, with the East's winners, and with its
margins. The count of 2026 is unofficial.

Times are for both chambers in 2024, with compiled code and the public files at hand. The daily
update is that of 31 October, in a folder that has the day before. The update on election night
reads a saved forecast and the East's results.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import hustings
from benchmarks.harness import Measurement, command, memory, seconds, timed, within

HEADINGS = ("Case", "Brier score, or time", "Error of shares, points", "Change", "Target")
EAST = "CT DE FL GA IN KY MA MD ME MI NC NH NJ NY OH PA RI SC VA VT WV".split()  # noqa: SIM905
_IN_THE_EAST = pl.col("district").str.head(2).is_in(EAST)


def results(year, offices):
    """``office, district, winner, dem_share``, with the names of a joint forecast."""
    parts = []
    for office in offices:
        rows = hustings.races(year, office=office).tables()["history"].filter(year=year)
        suffix = "-governor" if office == "governor" else ""
        parts.append(rows.select(pl.col("district") + suffix, "winner", "dem_share"))
    return pl.concat(parts).drop_nulls("winner")


def count(truth):
    """The East's results, as a newsroom would type them. A race with no share has its winner."""
    agrees = (pl.col("dem_share") > 0.5) == (pl.col("winner") == "D")
    share = pl.when(agrees).then("dem_share")
    return truth.filter(_IN_THE_EAST).with_columns(
        dem_share=share, reporting=pl.when(share.is_not_null()).then(100)
    )


def scores(forecast, truth):
    """The Brier score, and the root mean square error of the shares in points."""
    rows = forecast.table.join(truth, on="district", suffix="_won").filter(
        ~_IN_THE_EAST, pl.col("certain").is_null()
    )
    return rows.select(
        brier=((pl.col("dem_win_prob") - (pl.col("winner") == "D")) ** 2).mean(),
        error=100 * ((pl.col("dem_share") - pl.col("dem_share_won")) ** 2).mean().sqrt(),
    ).row(0)


def _row(case, figures):
    briers, errors = np.transpose(figures)
    return Measurement(
        case,
        ", ".join(f"{brier:.4f}" for brier in briers),
        ", ".join(f"{error:.2f}" for error in errors),
        f"Brier {briers[-1] / briers[0] - 1:+.0%}, error {errors[-1] / errors[0] - 1:+.0%}",
    )


def replay():
    years = []
    for year in range(2018, 2027, 2):
        eve = hustings.forecast(year, office="congress,governor")
        truth = results(year, ("house", "senate", "governor"))
        known = (count(truth).select("district", "winner"), count(truth))
        stages = [eve, *(hustings.election_night(eve, calls) for calls in known)]
        years.append([scores(stage, truth) for stage in stages])
        yield _row(f"Replay of {year}", years[-1])
    yield _row("Mean of the five", np.mean(years, axis=0))


def times(folder):
    daily = ("publish", folder / "site", "--office", "congress", "--year", 2024, "--as-of")
    command(*daily, "2024-10-30", repeats=1)
    yield within("A daily update, with plans", command(*daily, "2024-10-31", repeats=1), 15)
    quick = command(*daily, "2024-11-01", "--no-plans", repeats=1)
    yield within("A daily update, without", quick, 15)

    eve, votes = folder / "eve.forecast", folder / "votes.csv"
    hustings.forecast(2024, office="congress").save(eve)
    count(results(2024, ("house", "senate"))).write_csv(votes)
    took, _ = timed(lambda: hustings.election_night(eve, votes))
    yield Measurement("Election night, the call", seconds(took), "", "", "under 1 s", took < 1)
    night = ("forecast", "--saved", eve, "--calls", votes, "--out", folder / "now.json")
    yield within("Election night, the whole command", command(*night, repeats=5), 1)
    took, peak = command("publish", folder / "site", "--forecast", eve, "--calls", votes)
    yield Measurement("Election night, the site", seconds(took), "", memory(peak))


def run():
    yield from replay()
    with tempfile.TemporaryDirectory() as folder:
        yield from times(Path(folder))
