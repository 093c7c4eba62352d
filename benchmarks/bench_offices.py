"""The record of the Senate and the governors.

Backtests of `full` on election eve. Where FiveThirtyEight's Classic forecast ran, both are scored
on its races. Coverage pools 1998 to 2024. In 2026 the summer's and the autumn's polls are added
from `benchmarks/inputs_2026.py`, and the count is unofficial.
"""

import polars as pl

import hustings
from benchmarks import inputs_2026
from benchmarks.harness import Measurement

HEADINGS = ("Case", "hustings", "Rivals", "Races", "Target")
_TARGETS = (
    ("senate", "2018,2020,2022", 0.044),
    ("senate", "2024", 0.035),
    ("governor", "2018,2022", 0.040),
)


def run():
    for office, years, target in _TARGETS:
        pooled = hustings.backtest(years, office=office).pooled
        yield _row(f"{office}, {years.replace(',', ', ')}", pooled, target)
    for office in ("senate", "governor"):
        both = hustings.backtest("1998-2024", office=office, horizon="eve,09-01").races
        shares = both.filter(model="full").drop_nulls("result")
        for horizon in ("eve", "09-01"):
            rows = shares.filter(horizon=horizon)
            part = rows["result"].is_between(rows["lower80"], rows["upper80"]).mean()
            case, met = f"{office}, inside 80%, {horizon}", 0.74 <= part <= 0.86
            yield Measurement(case, f"{part:.1%}", "", str(rows.height), "74% to 86%", met)
        given = {"forecast": inputs_2026.rivals(office), "add_polls": inputs_2026.polls(office)}
        yield _row(
            f"{office}, 2026", hustings.backtest(2026, office=office, model="full", **given).pooled
        )


def _row(case, pooled, target=None):
    ours = pooled.filter(model="full").row(0, named=True)
    rivals = pooled.filter(pl.col("model").is_in(["538-classic", "scorvec", "Bonica", "lean-only"]))
    named = ", ".join(f"{name} {brier:.3f}" for name, brier in rivals["model", "brier"].rows())
    wanted, met = (f"≤ {target:.3f}", ours["brier"] <= target) if target else ("", None)
    return Measurement(case, f"{ours['brier']:.4f}", named, str(ours["n"]), wanted, met)
