"""State legislatures, from their returns.

Backtests of lower chambers on election eve, with the national forecast of that day and no polls of
the state. Returns are Princeton's to 2014 and w85kramer's after that, as they were published. Leans
are the last presidential vote, and exist up to 2021. The model's form and constants were chosen on
elections to 2016. Left out are Nebraska, which has no parties, and five chambers whose races are
incomplete in the source.

Brier scores are pooled over the seats that both parties contested. "Last result" is a probit on the
district's last share, with a walkover as 75% and the scale that does best in hindsight. "Lean
alone" is `backtest`'s baseline, and the score beside it is the model's on the same races.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import ndtr

import hustings
from benchmarks.harness import Measurement, command, data_folder, memory, seconds
from hustings.data.cache.store import Store
from hustings.data.publishers import medsl
from hustings.forecasting.backtests.scores import lean_only
from hustings.forecasting.forecaster import Choices
from hustings.simulate.legislatures import simulate_returns

HEADINGS = (
    "Elections",
    "Brier; last result",
    "With a lean; lean alone",
    "Inside 80%: shares; seats",
    "Target",
)
SCORED = range(2018, 2025)

_INCOMPLETE = ("NE", "ID", "MD", "NH", "VT", "WA")
_LAST_OF_PRINCETON = 2014
_KRAMER_ALONE = (
    "MA",
    "NJ",
)  # Princeton names the first's districts otherwise, and pairs the other's
_NO_2016_LEANS = ("AR", "FL")
_WALKOVER = 0.75


def run():
    races, totals = backtests(SCORED)
    for year in (2018, 2020, 2022, 2024):
        cycle = pl.col("year").is_in([year, year + 1])
        label = f"{year} and {year + 1}" if year + 1 in SCORED else str(year)
        yield _row(label, races.filter(cycle), totals.filter(cycle))[0]
    virginia = pl.col("state") == "VA"
    yield _row("Virginia alone", races.filter(virginia), totals.filter(virginia))[0]
    several = races.filter(pl.col("district").str.contains("seat")).select("state", "year").unique()
    yield _row(
        "With several members a district",
        *(x.join(several, ["state", "year"]) for x in (races, totals)),
    )[0]
    row, met = _row(f"All {totals['state'].n_unique()} chambers", races, totals)
    target = "20% below the last result; below lean alone; 74% to 86%; 70%"
    yield Measurement(row.case, row.ours, row.peer, row.result, target, met)
    yield from _timings()


def backtests(years, states=None):
    """Each contested race's forecast and baselines, and whether each seat total was inside."""
    races, totals = [], []
    for state, returns in _returns().items():
        if states and state not in states:
            continue
        given = {"office": f"{state} House", "returns": returns, "races": _leans(state)}
        choices = Choices(**given)
        [chamber] = choices.legislatures.values()
        held = chamber.people.filter(~pl.col("special"), pl.col("votes") > 0).group_by("year").len()
        held = held.filter(pl.col("year") > pl.min("year"), 5 * pl.col("len") > pl.max("len"))
        for year in sorted(set(held["year"]) & set(years)):
            forecast = hustings.forecast(year, **given)
            rows = _scored(forecast, chamber.races(Store(), year).table, year)
            races.append(rows.with_columns(state=pl.lit(state)))
            totals.append((state, year, _holds_total(forecast, rows)))
    contested = pl.concat(races, how="diagonal").drop_nulls("result")
    return contested, pl.DataFrame(totals, ["state", "year", "inside"], orient="row")


def _scored(forecast, history, year):
    won = pl.col("winner").replace_strict({"D": _WALKOVER, "R": 1 - _WALKOVER}, default=None)
    last = history.filter(pl.col("year") < year).unique("seat", keep="last", maintain_order=True)
    last = last.select("seat", last=pl.coalesce("dem_share", won))
    truth = history.filter(year=year).drop_nulls("winner").join(last, "seat", "left")
    truth = truth.select(
        "year",
        "district",
        "last",
        result="dem_share",
        won=pl.col("winner") == "D",
        has_lean=pl.col("lean").is_not_null(),
    )
    rows = forecast.table.with_row_index("place").join(truth, "district")
    if rows["has_lean"].any() and history.filter(pl.col("year") < year)["lean"].count():
        baseline = lean_only(history, year).select("district", lean_alone="dem_win_prob")
        rows = rows.join(baseline, "district").with_columns(pl.when("has_lean").then("lean_alone"))
    return rows.select(
        "place",
        "dem_win_prob",
        "dem_share",
        "lower80",
        "upper80",
        *truth.columns,
        pl.col("^lean_alone$"),
    )


def _holds_total(forecast, rows):
    """Of the seats that have a result."""
    chances = forecast.outcomes.of_races(rows["place"].to_numpy()).seat_probability().cumsum()
    low, high = np.searchsorted(chances, [0.1, 0.9])
    return bool(low <= rows["won"].sum() <= high)


def _row(label, races, totals):
    def brier(rows, chances):
        return float(((np.asarray(chances) - rows["won"].to_numpy()) ** 2).mean())

    ours, lead = brier(races, races["dem_win_prob"]), races["last"].fill_null(0.5).to_numpy() - 0.5
    last = min(brier(races, ndtr(lead / sd)) for sd in np.geomspace(0.02, 0.5, 40))
    shares = races.select(pl.col("result").is_between("lower80", "upper80").mean()).item()
    seats, leans = totals["inside"].mean(), races.drop_nulls("lean_alone")
    met, beside = ours <= 0.8 * last and 0.74 <= shares <= 0.86 and seats >= 0.7, ""
    if leans.height:
        with_lean, alone = (brier(leans, leans[name]) for name in ("dem_win_prob", "lean_alone"))
        met, beside = met and with_lean < alone, f"{with_lean:.4f}; {alone:.4f}"
    return Measurement(
        f"{label}: {totals.height} elections, {races.height:,} races",
        f"{ours:.4f}; {last:.4f} ({ours / last - 1:+.0%})",
        beside,
        f"{shares:.1%}; {seats:.0%}",
    ), met


def _read(name):
    return pl.read_csv(data_folder() / "elections" / name, infer_schema=False)


def _returns():
    """Each state's rows of the two sources."""
    early = _read("princeton-stateleg/state_house_results_1971_2018.csv.gz")
    early = early.filter(pl.col("Year").cast(int).is_between(2000, _LAST_OF_PRINCETON))
    later = _read("stateleg-kramer/returns.csv.gz").filter(pl.col("chamber") != "Senate")
    states = sorted(set(later["state"]) - set(_INCOMPLETE))
    sources = {}
    for state in states:
        first, rest = early.filter(State=state), later.filter(state=state)
        if first.height and state not in _KRAMER_ALONE:
            sources[state] = [first, rest.filter(pl.col("year").cast(int) > _LAST_OF_PRINCETON)]
        else:
            sources[state] = [rest]
    return sources


def _leans(state):
    """Each election takes the presidential vote before it. North Carolina's is on later lines."""
    rows = _read("downballot-stateleg/pres_2012_2016_by_district.csv.gz")
    rows = rows.filter(state=state, chamber="Lower").with_columns(
        pl.col("district").str.replace(r"^\w\w (House|Assembly) ", ""),
        pl.col("clinton16", "trump16", "obama12", "romney12").cast(float),
    )
    if state == "NC" or not rows["district"].str.contains(r"^\d+$").all():
        return None
    nation, first = medsl.national_president(Store()), 1 if state in ("VA", "LA") else 2
    votes = {2012: ("obama12", "romney12"), 2016: ("clinton16", "trump16")}
    leans = [
        rows.select(
            "district",
            year=year + first,
            lean=pl.col(dem) / (pl.col(dem) + pl.col(rep)) - nation[year],
        )
        for year, (dem, rep) in votes.items()
        if year == 2012 or state not in _NO_2016_LEANS
    ]
    leans = pl.concat(leans).drop_nulls().drop_nans()
    return leans if leans.height else None


def _timings():
    """Simulated returns, as whole commands."""
    cases = {
        "200 seats, seven elections": (1, 3, None),
        "The same in a million precinct rows": (400, 10, 1),
    }
    with tempfile.TemporaryDirectory() as folder:
        for case, (precincts, most_seconds, most_gb) in cases.items():
            path = Path(folder) / "returns.csv"
            rows = simulate_returns(200, range(2014, 2027, 2), precincts=precincts, seed=2027)
            rows.write_csv(path)
            took, peak = command("forecast", "--office", "Ohio House", "--returns", str(path))
            met = took < most_seconds and peak < (most_gb or np.inf) * 1e9
            target = f"under {most_seconds} s" + (f" and {most_gb} GB" if most_gb else "")
            yield Measurement(
                f"{case} ({rows.height:,} rows)", seconds(took), memory(peak), "", target, met
            )
