"""Why a plan funds each race, in a line."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from hustings.core.tables.ratings import rating
from hustings.money.plans.result import LONG_SHOT
from hustings.output.figures import chance, money

_FACTS = "^(win_prob|base|base_assumed|toss_up_base)$"
_CHEAP = 0.8  # of what a toss-up of the same size usually has
_DECISIVE = 0.5  # of the top race's worth for a majority


def reasons(table: pl.DataFrame, *, seeks_control: bool) -> pl.Series:
    """``why``, for each funded row of a plan. Added money's rows also have ``toss_up_base``."""
    decisive = pl.lit(False)
    if seeks_control:
        decisive = pl.col("q_majority") > _DECISIVE * pl.col("q_majority").max()
    toss_up = rating(pl.col("win_prob")) == "Toss-up"
    races = table.select(pl.col(_FACTS), decisive=decisive, toss_up=toss_up)
    funded = table["amount"] > 0
    lines = [_reason(race) for race in races.filter(funded).iter_rows(named=True)]
    return (
        pl.Series("why", dtype=pl.String)
        .extend_constant(None, table.height)
        .scatter(funded.arg_true(), pl.Series(lines, dtype=pl.String))
    )


def _reason(race: Mapping[str, Any]) -> str:
    merits = [f"{_standing(race)} ({chance(race['win_prob'])})"]
    if race["decisive"]:
        merits.append("could decide control")
    if "toss_up_base" not in race:
        return ", ".join(merits)
    if race["base"] < _CHEAP * race["toss_up_base"]:
        merits.append("cheap")
    spend = "may spend" if race["base_assumed"] else "will spend"
    return f"{', '.join(merits)}; others {spend} {money(race['base'])}"


def _standing(race: Mapping[str, Any]) -> str:
    if race["toss_up"]:
        return "Toss-up"
    if race["win_prob"] > 0.5:
        return "Ahead"
    return "Behind" if race["win_prob"] >= LONG_SHOT else "Long shot"
