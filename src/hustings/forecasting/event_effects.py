"""What each of a user's events did: its race's forecast without it, and with it.

The forecast is made again in rounds. The first has no event, the next has each race's first event,
and so on, so the cost depends on the most events in one race and not on how many races have any.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import polars as pl

from hustings.core.notes import CHANGES, Note
from hustings.core.tables.events import SHOWN, counted
from hustings.core.tables.races import Races
from hustings.forecasting.chamber import race_names
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.summary import percent

_MOST_ROUNDS = 4  # a race's later events are measured together
_MOST_NOTES = 10


def with_effects(
    result: Forecast, tables: Sequence[Races], rerun: Callable[[Sequence[int]], Forecast]
) -> Forecast:
    """``result`` with the table ``events``, and notes on those that did most.

    Args:
        tables: Each office's races, under all of the events.
        rerun: Gives the forecast under only the events in these rows of the user's table.
    """
    offices = [races.office for races in tables]
    log = counted(
        races.events.with_columns(district=race_names(races.office, offices))
        for races in tables
        if races.events is not None
    )
    if log.is_empty():
        return result
    log = log.with_columns(round=_rounds(log))
    earlier = (log.filter(pl.col("round") <= each) for each in range(max(log["round"])))
    forecasts = [
        *(rerun(rows["row"].to_list() if rows["matters"].any() else []) for rows in earlier),
        result,
    ]
    figures = pl.concat(
        forecast.table.select("district", "dem_share", "dem_win_prob", round=pl.lit(each, pl.Int64))
        for each, forecast in enumerate(forecasts)
    )
    for when, back in (("without", pl.col("matters").cast(pl.Int64)), ("with", 0)):
        named = figures.rename({"dem_share": f"share_{when}", "dem_win_prob": f"win_prob_{when}"})
        log = log.with_columns(then=pl.col("round") - back).join(
            named.rename({"round": "then"}), ["district", "then"], "left", maintain_order="left"
        )
    table = log.select(*SHOWN, "share_without", "share_with", "win_prob_without", "win_prob_with")
    notes = (_total(forecasts[0], result), *_largest(table), *result.notes)
    return replace(result, details={**result.details, "events": table}, notes=notes)


def _rounds(log: pl.DataFrame) -> pl.Series:
    """An event that matters comes a round after the last event in any race that it bears on."""
    latest: dict[str, int] = {}
    rounds: dict[int, int] = {}
    events = log.group_by("row").agg("district", pl.any("matters"), pl.min("turn"))
    for row, districts, matters, _ in events.sort("turn", "row").iter_rows():
        before = max(latest.get(district, 0) for district in districts)
        rounds[row] = min(before + matters, _MOST_ROUNDS)
        latest |= dict.fromkeys(districts, rounds[row])
    return log["row"].replace_strict(rounds, return_dtype=pl.Int64)


def _total(without: Forecast, result: Forecast) -> Note:
    moves = []
    for chamber in result.chambers:
        before, after = (each.office(chamber.office) for each in (without, result))
        move = f"from {before.expected_seats:.1f} to {after.expected_seats:.1f} {chamber.unit}"
        moves.append(f"{move} ({chamber.name})" if len(result.chambers) > 1 else move)
    text = "Your events take the Democrats {moves}. The table 'events' says what each did."
    return Note("events", CHANGES, text, moves=", and ".join(moves))


def _largest(table: pl.DataFrame) -> list[Note]:
    """A note on each of the events that moved a chance most, race by race."""
    moved = (pl.col("win_prob_with") - pl.col("win_prob_without")).abs().fill_null(1)
    shown = table.filter(moved.rank("ordinal", descending=True) <= _MOST_NOTES)
    notes = []
    for event in shown.sort("district", maintain_order=True).iter_rows(named=True):
        text, before, after = (
            "{district}: {changed}",
            event["win_prob_without"],
            event["win_prob_with"],
        )
        facts = {name: event[name] for name in ("district", "changed")}
        if before is not None and percent(after) != percent(before):
            text += " The Democrats' chance goes from {before} to {after}."
            facts |= {"before": percent(before), "after": percent(after)}
        elif after is not None:
            text += " The Democrats' chance is {after}."
            facts["after"] = percent(after)
        notes.append(Note("event", CHANGES, text, **facts))
    return notes
