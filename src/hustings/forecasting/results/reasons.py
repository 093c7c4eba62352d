"""Why a forecast moved between two days: what is new, and how many seats each cause moved."""

import numpy as np
import polars as pl

from hustings.core.tables.polls import NATION
from hustings.errors import some
from hustings.forecasting import causes
from hustings.forecasting.results.findings import listed
from hustings.forecasting.results.summary import Summary

UNCERTAINTY, BALLOT = "uncertainty", "ballot"

_IN_WORDS = {
    causes.NATION: "the national mood",
    causes.OWN_POLLS: "races' own polls",
    causes.OTHER_POLLS: "polls of other races",
    causes.MONEY: "fundraising",
    causes.OTHER_MONEY: "fundraising in other races",
    causes.ADJUSTMENT: "our adjustments",
    "lean": "districts' leans",
    "position": "candidates' positions",
    "scenario": "calls and suppositions",
    UNCERTAINTY: "a change in uncertainty",
    BALLOT: "races won or left uncontested",
}
_LEAST_MOVE = 1e-6  # of a share; under it, a ratio to the move would be noise
_LEAST_SEATS = 0.05  # less rounds to nothing
_MOST_NAMED = 3


def seats_by_cause(before: Summary, after: Summary, moves: pl.DataFrame) -> pl.DataFrame:
    """``name, cause, seats_change``: each chamber's change in expected seats, in parts.

    Putting a race back at its earlier share, with today's errors, shows how much of the change in
    its chance is due to the share. That is divided among its ``moves`` (``district, cause,
    change``). What is left over is due to errors that have narrowed or widened.
    """
    earlier = before.table.select("district", then="dem_share", was="dem_win_prob", old_sd="sd")
    races = after.table.join(earlier, on="district", how="left", maintain_order="left")
    move = (races["dem_share"] - races["then"]).fill_null(0).to_numpy()
    step = np.where(np.abs(move) < _LEAST_MOVE, _LEAST_MOVE, move)
    moved_back = after.outcomes.weights @ after.outcomes.chances(0.5 + step).win
    races = races.with_columns(
        slope=(races["dem_win_prob"] - moved_back) / step,
        open=((pl.col("sd") > 0) & (pl.col("old_sd") > 0)).fill_null(False),
    )
    parts, seats, gain = [], pl.col("seats_change"), pl.col("dem_win_prob") - pl.col("was")
    for chamber in after.chambers:
        contested = races[chamber.places].with_columns(worth=chamber.worth).filter("open")
        named = (
            moves.join(contested, on="district", maintain_order="left")
            .group_by("cause", maintain_order=True)
            .agg(seats_change=(pl.col("worth") * pl.col("slope") * pl.col("change")).sum())
        )
        in_contested = contested.select(pl.col("worth").dot(gain)).item() or 0.0
        then = before.office(chamber.office) if len(after.chambers) > 1 else before
        whole = chamber.dem_seats(races["dem_win_prob"].to_numpy()) - then.expected_seats
        explained = float(named["seats_change"].sum())
        rest = {
            "cause": [UNCERTAINTY, BALLOT],
            "seats_change": [
                in_contested - explained,
                whole - in_contested,
            ],
        }
        table = pl.concat([named, pl.DataFrame(rest)]).filter(seats.abs() > _LEAST_MOVE)
        table = table.sort(seats.abs(), descending=True)
        parts.append(table.select(pl.lit(chamber.name).alias("name"), pl.all()))
    return pl.concat(parts)


def in_words(cause: str) -> str:
    """A cause as a reader would name it."""
    return _IN_WORDS.get(cause, cause.replace("_", " "))


def main_causes(parts: pl.DataFrame, unit: str) -> list[str]:
    """A sentence on one chamber's largest ``seats_change``; none if all round to nothing."""
    largest = parts.filter(pl.col("seats_change").abs() >= _LEAST_SEATS).head(_MOST_NAMED)
    named = [
        f"{in_words(cause)} ({abs(change):.1f}{'' if rank else f' {unit}'} to "
        f"{'Democrats' if change > 0 else 'Republicans'})"
        for rank, (cause, change) in enumerate(largest["cause", "seats_change"].rows())
    ]
    if not named:
        return []
    return [f"The main cause{'s are' if len(named) > 1 else ' is'} {listed(named)}."]


def news(
    before: Summary, after: Summary, new_polls: pl.DataFrame | None, refunded: int
) -> list[str]:
    """What the later forecast knows that the earlier did not, and any change in how it is made.

    Args:
        refunded: How many races' receipts differ.
    """
    found = []
    if new_polls is not None:
        of_races = new_polls.remove(district=NATION)
        if national := new_polls.height - of_races.height:
            found.append(_counted(national, "generic-ballot poll"))
        if of_races.height:
            races = _counted(of_races["district"].n_unique(), "race")
            found.append(f"{_counted(of_races.height, 'poll')} of {races}")
    if refunded:
        found.append(f"fundraising figures in {_counted(refunded, 'race')}")
    names = [x for x in ("dem_name", "rep_name") if x in before.table and x in after.table]
    kept = after.table.join(before.table, "district", "semi", maintain_order="left")
    key = ["district", *names]
    renamed = kept.join(before.table, key, "anti", nulls_equal=True, maintain_order="left")
    if renamed.height:
        found.append(f"a change of candidate in {some(renamed['district'])}")
    lines = [
        f"New since then: {listed(found)}."
        if found
        else "No poll of the vote, fundraising figure or candidate is new."
    ]
    for what in ("model", "version"):
        if (then := getattr(before, what)) != (now := getattr(after, what)):
            lines.append(f"The {what} changed from {then} to {now}, which can move any race.")
    return lines


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' if count > 1 else ''}"
