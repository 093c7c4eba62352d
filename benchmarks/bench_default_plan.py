"""The default plan under each curve.

Backtests. A super PAC adds to projected spending for seats on 10 October. The default plan is
scored under the log, square-root and straight curves at θ = 0.01, with equal slopes at a toss-up's
median base, as a share of the gain of the plan made for that curve alone. In the first column that
plan has the default's limits, so a base at most doubles. In the second it has those of `--curve`,
which lets a base grow fivefold. The target is 55% in both. Long shots have under a 10% chance.
"""

import datetime as dt
import statistics
from itertools import product

import hustings
from benchmarks.harness import Measurement
from hustings.money.plans.base import FLOOR
from hustings.money.plans.search.spender import CURVES

HEADINGS = (
    "Case",
    "Kept: log, root, straight",
    "Against fivefold growth",
    "To long shots",
    "The log plan: least kept, to long shots",
)
YEARS, BUDGETS = (2018, 2020, 2022, 2024), (5e6, 5e7)
LEAST_KEPT, MOST_TO_LONG_SHOTS = 0.55, 0.25


def run():
    to_long_shots = []
    for year in YEARS:
        day = dt.date(year, 10, 10)
        forecast = hustings.forecast(year, as_of=day)
        projected = hustings.allocate(forecast, party="D", budget=0, as_of=day).details["base"]
        spent = projected.select("district", "side", amount="base")
        for party, budget in product("DR", BUDGETS):
            question = {"forecast": forecast, "spent": spent, "party": party, "budget": budget}
            question |= {"donor": "super-pac", "floor": FLOOR, "sensitivity": False}
            default, log = hustings.allocate(**question), hustings.allocate(**question, curve="log")
            like_for_like, wider = _kept(default, question, max_growth=2), _kept(default, question)
            to_long_shots.append(default.diagnostics["long_shot_share"])
            yield Measurement(
                f"{year}, {party}, ${budget / 1e6:.0f}M",
                _percentages(*like_for_like),
                _percentages(*wider),
                _percentages(to_long_shots[-1]),
                _percentages(min(_kept(log, question)), log.diagnostics["long_shot_share"]),
                min(like_for_like + wider) >= LEAST_KEPT,
            )
    mean = statistics.mean(to_long_shots)
    yield Measurement(
        f"Mean, to be at most {MOST_TO_LONG_SHOTS:.0%}",
        "",
        result=_percentages(mean),
        met=mean <= MOST_TO_LONG_SHOTS,
    )


def _kept(plan, question, **limits):
    """For each curve, ``plan``'s gain as a share of that curve's own optimum."""
    shares = []
    for curve in CURVES:
        best = hustings.allocate(**question, **limits, curve=curve, compare=plan)
        gains = dict(best.details["plans"]["plan", "gain"].rows())
        shares.append(gains["your plan"] / gains["this plan"])
    return shares


def _percentages(*shares):
    return ", ".join(f"{share:.1%}" for share in shares)
