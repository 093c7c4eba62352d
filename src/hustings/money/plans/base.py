"""The base: the money that a forecast already reflects, which a plan adds to."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.errors import InputError, some
from hustings.forecasting.results.forecast import Forecast
from hustings.money.plans.electorates import electorates
from hustings.money.projection import doubtful, likely_money
from hustings.numerics.arrays import Bools, Floats
from hustings.wording import option

FLOOR = 100_000
"""The least that a side is taken to spend, where its money is projected or unknown."""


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


def by_side(both: np.ndarray) -> dict[str, np.ndarray]:
    """From the Democrats' figures and then the Republicans'."""
    return dict(zip("DR", both.reshape(2, -1), strict=True))
