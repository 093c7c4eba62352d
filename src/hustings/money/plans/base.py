"""The base: the money that a forecast already reflects, which a plan adds to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, CHANGES, Note
from hustings.errors import InputError, some
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.results.forecast import Forecast
from hustings.money.plans.electorates import electorates
from hustings.money.projection import closeness, doubtful, likely_money
from hustings.numerics.arrays import Bools, Floats
from hustings.output.figures import money as money_text
from hustings.wording import option

FLOOR = 100_000
"""The least that a side is taken to spend, where its money is projected or unknown."""

# Where nothing is on record: the dollars a voter that each side of a toss-up spends, and the voters
# if they are not known. The statewide rate is about that of a toss-up for the U.S. House, as it is
# projected. The rest are set by judgement.
_STATEWIDE_RATE, _STATEWIDE_VOTERS = 35, 2_000_000
_DISTRICT_RATE, _DISTRICT_VOTERS = 10, 30_000
_SAFE_SEAT = 0.1  # of a toss-up's money


@dataclass(frozen=True, eq=False)
class Base:
    """What others will spend.

    Attributes:
        dollars: Each party's money in each race.
        assumed: Which of those figures are taken from similar races.
        notes: What a reader should be told of them.
        parts: What makes up each side's figure, if it is a projection.
        nominal: Whether nobody else spends, so that a plan splits a party's whole budget.
    """

    dollars: dict[str, Floats]
    assumed: dict[str, Bools] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    parts: pl.DataFrame | None = None
    nominal: bool = False


def nominal_base(forecast: Forecast, floor: float = FLOOR) -> Base:
    """The same sum in every race: where the curve starts when a whole budget is split."""
    dollars = np.full(forecast.table.height, floor, float)
    return Base({"D": dollars, "R": dollars}, nominal=True)


def assumed_money(races: pl.DataFrame, chamber: Chamber) -> tuple[pl.DataFrame, Note]:
    """``district, side, base, imputed`` for a chamber that has no record of spending; and a note.

    ``races`` has its :func:`electorates` and their ``dem_win_prob``.
    """
    rate = _STATEWIDE_RATE if races["statewide"].all() else _DISTRICT_RATE
    known = not races["voters"].has_nulls()
    usual = _STATEWIDE_VOTERS if races["statewide"].all() else _DISTRICT_VOTERS
    toss_up = rate * (float(np.median(races["voters"])) if known else usual)
    part = closeness().sqrt().clip(_SAFE_SEAT)
    money = races.with_columns(win_prob="dem_win_prob").select(
        "district", base=toss_up * pl.col("size") * part, imputed=True
    )
    note = Note(
        "no-record-of-money",
        CHANGES,
        "No spending is on record for {chamber}, so it is assumed: each side of a toss-up of "
        "the usual size spends {toss_up}, or ${rate} a voter{voters}. Larger races cost more, and "
        "safer ones get less, down to {least:.0%} of that.",
        f"Give your own figures with {option('spent')}.",
        chamber=f"the {chamber.prize}" if chamber.prize and chamber.has_majority else "these races",
        toss_up=money_text(toss_up),
        rate=rate,
        voters="" if known else f" if there are {usual:,}",
        least=_SAFE_SEAT,
    )
    return pl.concat(money.with_columns(side=pl.lit(side)) for side in "DR"), note


def floored_base(spent: dict[str, Floats], forecast: Forecast, party: str, floor: float) -> Base:
    """Each party's figures as they stand. A race with none gets ``floor``."""
    base = Base(
        {side: np.where(amounts > 0, amounts, floor) for side, amounts in spent.items()},
        assumed={side: amounts <= 0 for side, amounts in spent.items()},
    )
    empty = forecast.table["district"].filter(base.assumed[party])
    if empty.is_empty():
        return base
    note = Note(
        "money-from-floor",
        ASSUMPTION,
        "{count} races have no recorded money and start from ${floor:,.0f}: {races}.",
        count=len(empty),
        floor=floor,
        races=some(empty),
    )
    return replace(base, notes=(note,))


def completed_base(spent: dict[str, Floats], forecast: Forecast, party: str) -> Base:
    """Each party's figures, with similar races' in place of any that is missing or implausible."""
    money = np.array([spent["D"], spent["R"]])
    if not money.any():
        return floored_base(spent, forecast, party, FLOOR)
    dem_chance = forecast.table["dem_win_prob"].to_numpy()
    chance = np.array([dem_chance, 1 - dem_chance])
    size = electorates(forecast)["size"].to_numpy()
    gaps = np.zeros(money.shape, bool)
    for chamber in forecast.chambers:
        at = chamber.places
        per_size, its_chance = money[:, at] / size[at], chance[:, at]
        missing = doubtful(per_size.ravel(), its_chance.ravel()).reshape(per_size.shape)
        if missing.all():
            raise InputError(
                f"The table of spending has no money for the {chamber.name}. Add its races, or "
                f"leave that chamber out with {option('office')}."
            )
        known = its_chance[~missing], per_size[~missing]
        per_size[missing] = likely_money(its_chance[missing], *known)
        money[:, at] = np.where(missing, np.maximum(per_size * size[at], FLOOR), money[:, at])
        gaps[:, at] = missing
    base = Base(by_side(money), assumed=by_side(gaps))
    assumed = base.assumed[party]
    if not assumed.any():
        return base
    closest_first = np.argsort(np.abs(dem_chance - 0.5)[assumed])
    note = Note(
        "money-assumed",
        ASSUMPTION,
        "These races' money is missing or too small to believe, so they take the upper quartile "
        "of races with a similar chance: {races}.",
        f"With {option('floor')}, your figures stand.",
        races=some(forecast.table["district"].filter(assumed).gather(closest_first)),
    )
    return replace(base, notes=(note,))


def joined(bases: Sequence[Base]) -> Base:
    """One base from that of each chamber in turn."""
    parts = [base.parts for base in bases if base.parts is not None]
    return Base(
        {side: np.concatenate([base.dollars[side] for base in bases]) for side in "DR"},
        assumed={side: np.concatenate([base.assumed[side] for base in bases]) for side in "DR"},
        notes=tuple(note for base in bases for note in base.notes),
        parts=pl.concat(parts, how="diagonal") if parts else None,
    )


def by_side(both: np.ndarray) -> dict[str, np.ndarray]:
    """From the Democrats' figures and then the Republicans'."""
    return dict(zip("DR", both.reshape(2, -1), strict=True))
