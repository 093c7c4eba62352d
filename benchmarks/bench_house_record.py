"""The House forecast's record.

Backtests of `full`. Brier scores are over all 435 seats, and the rest is on election eve. A miss
is the forecast less the result, in points of the mean contested district's share, beside the
stated national error. Seats are Democratic, with the 80% interval, and then the result's
percentile. The last column supposes the true popular vote. 2026 has the polls of
`benchmarks/inputs_2026.py` added, and its count is unofficial.
"""

import numpy as np
import polars as pl

import hustings
from benchmarks import inputs_2026
from benchmarks.harness import Measurement

HEADINGS = ("Year: seats won", "Brier: 18 October, eve", "Miss, stated", "Seats", "Given the vote")
_RELEASED = {2012: 0.0211, 2014: 0.0244, 2016: 0.0201, 2018: 0.0277, 2020: 0.0312}
_RELEASED |= {2022: 0.0259, 2024: 0.0147}
"""The Brier scores of version 0.1.0 on 18 October."""


def run():
    years = {year: _year(year) for year in range(2012, 2027, 2)}
    yield from (each["row"] for each in years.values())

    def target(case, figure, wanted, met):
        return Measurement(case, figure, "", "", wanted, bool(met))

    recent = np.mean([years[year]["october"] for year in (2018, 2020, 2022)])
    yield target("18 October, 2018-22", f"{recent:.4f}", "≤ 0.025", recent <= 0.025)
    last = years[2024]["october"]
    yield target("18 October, 2024", f"{last:.4f}", "≤ 0.013", last <= 0.013)
    worst = max(years[year]["october"] / old - 1 for year, old in _RELEASED.items())
    yield target("Worst year against 0.1.0", f"{worst:+.1%}", "≤ +10%", worst <= 0.1)
    real, stated = (
        np.sqrt(np.mean([each[name] ** 2 for each in years.values()])) for name in ("miss", "sd")
    )
    figures = f"{100 * stated:.2f}, {100 * real:.2f}"
    close = abs(stated / real - 1) <= 0.25
    yield target("National error: stated, realised", figures, "within 25%", close)
    for name, case in (("plain", "Seats"), ("given", "Given the vote")):
        tails = np.array([min(each[name], 1 - each[name]) for each in years.values()])
        inside = (tails >= 0.1).sum(), (tails >= 0.01).sum()
        figures, met = f"{inside[0]}, {inside[1]}", inside[0] >= 6 and inside[1] == 8
        yield target(f"{case}: years inside 80%, 98%", figures, "≥ 6, 8", met)
    covered = pl.concat(each["covered"] for each in years.values()).mean()
    yield target("Shares inside 80%", f"{covered:.1%}", "76% to 84%", 0.76 <= covered <= 0.84)
    pooled = hustings.backtest("2018,2020,2022").pooled
    ours, theirs = (pooled.filter(model=name)["brier"].item() for name in ("full", "538-classic"))
    case = "Eve, 2018-22, on the races of FiveThirtyEight's Classic"
    yield Measurement(case, f"{ours:.4f} (Classic {theirs:.4f})")
    yield from _of_2026(target)


def _of_2026(target):
    """scorvec forecast the 417 seats with two parties, so all are scored on those."""
    rival = inputs_2026.rivals("house")
    given = {"model": "full", "forecast": rival, "add_polls": inputs_2026.polls("house")}
    for case, ratings in (("", None), (", with July's ratings", inputs_2026.cook_ratings())):
        scores = hustings.backtest(2026, **given, ratings=ratings).table
        ours, theirs = (scores.filter(model=name)["brier"].item() for name in ("full", "scorvec"))
        figures = f"{ours:.4f} (scorvec {theirs:.4f})"
        yield target(f"2026, {scores['n'][0]} seats{case}", figures, "≤ 0.045", ours <= 0.045)


def _year(year):
    added = {"add_polls": inputs_2026.polls("house")} if year == 2026 else {}
    truth = hustings.races(year).table.select(
        "district", "dem_votes", "rep_votes", won=pl.col("winner") == "D", result="dem_share"
    )
    dem, rep = truth["dem_votes"].sum(), truth["rep_votes"].sum()
    vote = inputs_2026.popular_vote() if year == 2026 else dem / (dem + rep)
    eve = hustings.forecast(year, **added)
    given = eve.given(national_vote=vote)
    october = hustings.forecast(year, as_of=f"{year}-10-18", **added)
    briers = [_brier(forecast, truth) for forecast in (october, eve)]
    shares = eve.table.join(truth.drop_nulls("result"), on="district").filter(pl.col("sd") > 0)
    miss, won = (shares["dem_share"] - shares["result"]).mean(), truth["won"].sum()
    row = Measurement(
        f"{year}: {won}",
        "{:.4f}, {:.4f}".format(*briers),
        f"{100 * miss:+.1f}, {100 * eve.national_sd:.1f}",
        _seats(eve, won),
        _seats(given, won),
    )
    return {
        "row": row,
        "october": briers[0],
        "miss": miss,
        "sd": eve.national_sd,
        "plain": _percentile(eve, won),
        "given": _percentile(given, won),
        "covered": shares["result"].is_between(shares["lower80"], shares["upper80"]),
    }


def _brier(forecast, truth):
    races = forecast.table.join(truth, on="district")
    return ((races["dem_win_prob"] - races["won"]) ** 2).mean()


def _percentile(forecast, won):
    seats, chance = forecast.seats["dem_seats"], forecast.seats["probability"]
    return chance.filter(seats < won).sum() + chance.filter(seats == won).sum() / 2


def _seats(forecast, won):
    low, high = forecast.seat_interval()
    return f"{forecast.expected_seats:.0f} ({low}-{high}); {_percentile(forecast, won):.0%}"
