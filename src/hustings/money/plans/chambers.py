"""How a plan divides its money among chambers, in sentences, from its table ``chambers``."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from hustings.core.offices import OFFICES
from hustings.forecasting.results.summary import percent
from hustings.output.figures import brief, money

Row = Mapping[str, Any]

_ABOUT_EQUAL = 1.25  # a ratio of returns well within what the effect of money leaves in doubt
_NEXT_SUM = 1e6
_LISTED = 3  # chambers in the finding; a plan for legislatures may have dozens


def split_sentence(chambers: pl.DataFrame) -> str:
    """Which chambers get the money."""
    first, *others = [row for row in _by_money(chambers) if row["races"]]
    if not others:
        return f"All of it is for the {_name(first)}."
    parts = [f"{money(row['placed'])} for the {_name(row)}" for row in (first, *others)[:_LISTED]]
    if rest := others[_LISTED - 1 :]:
        parts.append(f"{money(sum(row['placed'] for row in rest))} for others")
    return f"That is {', '.join(parts[:-1])} and {parts[-1]}."


def split_remarks(chambers: pl.DataFrame, scale: float, unit: str) -> list[str]:
    """How sure the split is, and what it does in each chamber. Gains are ``scale`` × ``unit``."""
    if "next_gain" not in chambers.columns:
        return []
    rows = _by_money(chambers)
    standings = map(_standing, chambers.iter_rows(named=True))
    return [*_best_share(rows[0]), *_next_dollar(rows, scale, unit), *standings]


def _by_money(chambers: pl.DataFrame) -> list[dict[str, Any]]:
    return chambers.sort("placed", descending=True, maintain_order=True).rows(named=True)


def _name(chamber: Row) -> str:
    """What stands after "the"."""
    office = OFFICES.get(chamber["office"])
    if office is None:
        return str(chamber["name"])
    return (office.prize or office.name) if office.has_majority else f"{chamber['name']} races"


def _best_share(main: Row) -> list[str]:
    if main["share_low"] is None:
        return []
    low, high = f"{main['share_low']:.0%}", f"{main['share_high']:.0%}"
    if low == high:
        return [f"Whatever the effect of money, the best plan gives the {_name(main)} {low}."]
    gives = f"the best plan gives the {_name(main)} from {low} to {high}"
    return [f"As the effect of money varies, {gives}."]


def _standing(chamber: Row) -> str:
    office = OFFICES.get(chamber["office"])
    unit = "electoral votes" if office and office.nationwide else "seats"
    line = (
        f"{chamber['name']}: expected {unit} {chamber['seats_before']:.2f} to "
        f"{chamber['seats_after']:.2f}"
    )
    before, after = chamber["majority_before"], chamber["majority_after"]
    if before is None:
        return f"{line}."
    return f"{line}; chance of control {percent(before)} to {percent(after)}."


def _next_dollar(chambers: list[dict[str, Any]], scale: float, unit: str) -> list[str]:
    best, other = sorted(chambers, key=lambda row: row["next_gain"], reverse=True)[:2]
    if best["next_race"] is None:
        return []
    first = f"the {_name(best)} ({best['next_race']})"
    rate = f"at a rate of {brief(scale * best['next_gain'])} {unit} per {money(_NEXT_SUM)}"
    if other["next_race"] is None:
        return [f"The next dollar does most for {first}, {rate}."]
    second = f"the {_name(other)} ({other['next_race']})"
    if best["next_gain"] < _ABOUT_EQUAL * other["next_gain"]:
        return [f"The next dollar does about as much for {first} as for {second}, {rate}."]
    return [
        f"The next dollar does most for {first}, {rate}, against "
        f"{brief(scale * other['next_gain'])} for {second}."
    ]
