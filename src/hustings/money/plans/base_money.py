"""The money that a forecast already reflects: a user's figures, or a projection from the FEC's."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from hustings.core.offices import HOUSE, SENATE, Office
from hustings.core.spelling import rows_of
from hustings.data.cache.store import Store
from hustings.errors import InputError, some
from hustings.files.plans.spent import read_spent
from hustings.files.reading.own import Source
from hustings.forecasting.results.forecast import Forecast
from hustings.money.plans.electorates import electorates, offices_of
from hustings.money.plans.projected import Projector, priced_races, sides_of
from hustings.money.projection.comparables import doubtful, likely_money
from hustings.numerics.arrays import Bools, Floats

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
    """

    dollars: dict[str, Floats]
    assumed: dict[str, Bools] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    parts: pl.DataFrame | None = None


def nominal_base(dollars: Floats) -> Base:
    """The same sums for both parties: where the curve starts when a whole budget is split."""
    return Base({"D": dollars, "R": dollars})


def given_base(
    spent: Source,
    districts: pl.Series,
    party: str,
    floor: float,
    offices: Sequence[Office] = (HOUSE,),
) -> Base:
    """The user's figures as they stand. A race with none gets ``floor``."""
    table = read_spent(spent, offices)
    rows = rows_of(table["district"], districts)
    if rows.has_nulls():
        raise InputError(
            f"The table of spending has {some(table['district'].filter(rows.is_null()))}, which "
            f"the forecast ({some(districts, 3)}) lacks. Use the same names in both, or remove "
            "those rows."
        )
    dollars = {
        side: np.bincount(rows.to_numpy(), table[column].fill_null(0).to_numpy(), len(districts))
        for side, column in (("D", "dem_spent"), ("R", "rep_spent"))
    }
    empty = districts.filter(dollars[party] <= 0)
    note = f"{len(empty)} races have no recorded money and start from ${floor:,.0f}: {some(empty)}."
    return Base(
        {side: np.where(amounts > 0, amounts, floor) for side, amounts in dollars.items()},
        assumed={side: amounts <= 0 for side, amounts in dollars.items()},
        notes=(note,) if len(empty) else (),
    )


def completed_base(spent: Source, forecast: Forecast, party: str) -> Base:
    """The user's figures, with similar races' in place of any that is missing or implausible."""
    districts = forecast.table["district"]
    given = given_base(spent, districts, party, FLOOR, offices_of(forecast))
    money = np.array([np.where(given.assumed[side], 0, given.dollars[side]) for side in "DR"])
    if not money.any():
        return given
    chance = sides_of(forecast.table)["win_prob"].to_numpy().reshape(money.shape)
    usual = electorates(forecast)["size"].to_numpy()
    gaps = np.zeros(money.shape, bool)
    for chamber in forecast.chambers:
        at = chamber.places
        per_size, its_chance = money[:, at] / usual[at], chance[:, at]
        missing = doubtful(per_size.ravel(), its_chance.ravel()).reshape(per_size.shape)
        if missing.all():
            raise InputError(
                f"The table of spending has no money for the {chamber.name}. Add its races, or "
                "plan for the other chamber alone with --office."
            )
        known = its_chance[~missing], per_size[~missing]
        per_size[missing] = likely_money(its_chance[missing], *known)
        money[:, at] = np.where(missing, np.maximum(per_size * usual[at], FLOOR), money[:, at])
        gaps[:, at] = missing
    assumed, closeness = _by_side(gaps), np.abs(chance[0] - 0.5)
    names = districts.filter(assumed[party]).gather(np.argsort(closeness[assumed[party]]))
    note = (
        "These races' money is missing or too small to believe, so they take the upper quartile "
        f"of races with a similar chance: {some(names)}. With --floor, your figures stand."
    )
    notes = (note,) if len(names) else ()
    return replace(given, dollars=_by_side(money), assumed=assumed, notes=notes)


def projected_base(
    store: Store, forecast: Forecast, year: int, as_of: dt.date, floor: float
) -> Base:
    """Election-day spending as it could be projected on ``as_of``, and never below ``floor``."""
    if not electorates(forecast)["office"].is_in([HOUSE.key, SENATE.key]).fill_null(False).all():
        raise InputError(
            "Spending can be projected only for the House and the Senate (--office senate). Give "
            "what others will spend with --spent, or split a whole budget with --whole-budget."
        )
    races, parts, notes = priced_races(forecast), [], []
    for chamber, office in zip(forecast.chambers, offices_of(forecast), strict=True):
        part, its_notes = Projector(store, office)(races[chamber.places], year, as_of, floor)
        parts.append(part)
        notes += its_notes
    sides = pl.concat(parts).sort("side", maintain_order=True)
    return Base(
        _by_side(sides["base"].to_numpy()),
        assumed=_by_side(sides["imputed"].to_numpy()),
        notes=tuple(dict.fromkeys(notes)),
        parts=sides.drop("pace", "win_prob", "incumbent"),
    )


def _by_side(both: np.ndarray) -> dict[str, np.ndarray]:
    """From the Democrats' figures and then the Republicans'."""
    return dict(zip("DR", both.reshape(2, -1), strict=True))
