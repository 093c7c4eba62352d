"""A person's or a PAC's short list of gifts.

``races`` is as :func:`hustings.money.plans.electorates.party_races` gives it.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, CHANGES, Note
from hustings.core.tables.limits import Limits
from hustings.errors import check_range, some
from hustings.money.plans.limits import only_races, with_least_chance
from hustings.money.plans.reserve import with_commitments
from hustings.money.plans.result import Plan
from hustings.money.projection import IN_PLAY
from hustings.numerics.arrays import Floats
from hustings.wording import option

VIABLE = 0.2
"""A listed candidate's least chance, unless the donor names another: one in five."""

_ROUND_SUMS = (100, 50, 25, 10, 5, 1)
_SMALLEST_GIFT = 500
_WORTH_WAITING = 1.25  # a ratio of gains well beyond that of races that are tied


def viable_limits(
    limits: Limits, races: pl.DataFrame, least: float | None, *, short: bool
) -> tuple[Limits, list[Note]]:
    """Gifts to races with a chance of ``least`` or more; and notes.

    A ``short`` list has none to long shots, or to those who are safe.
    """
    if not short:
        return with_least_chance(limits, races, least or 0), []
    least = VIABLE if least is None else least
    check_range("min_chance", least, 0, 1)
    viable = races["win_prob"].is_between(least, max(1 - IN_PLAY, least)).to_numpy()
    rule = Note(
        "viable-candidates-only",
        ASSUMPTION,
        "The list holds only candidates with a chance from {least:.0%} to {most:.0%}.",
        f"{option('min_chance')} sets the lower end.",
        least=least,
        most=1 - IN_PLAY,
    )
    return only_races(limits, viable), [rule]


def to_people(limits: Limits, races: pl.DataFrame) -> tuple[Limits, list[Note]]:
    """Leave out the seats that have no candidate, unless the forecast names nobody at all."""
    if not races["named"].any():
        template = "This ranks seats, since the forecast names no candidate. Check who is running."
        return limits, [Note("ranks-seats", CHANGES, template)]
    unnamed = races.filter((limits.most > 0) & (limits.least == 0)).filter(~pl.col("named"))
    unnamed = unnamed.filter(pl.col("win_prob").is_between(IN_PLAY, 1 - IN_PLAY))
    notes = []
    if unnamed.height:
        closest = unnamed.sort((pl.col("win_prob") - 0.5).abs(), "district")["district"]
        note = Note(
            "no-candidate-yet",
            CHANGES,
            "Seats with no candidate to give to are left out, the closest first: {races}. Check "
            "that anyone who is only presumed to run is running.",
            f"Name those who have declared with {option('events')}.",
            races=some(closest),
        )
        notes.append(note)
    return only_races(limits, races["named"].to_numpy()), notes


def beside_waiting(plan: Plan, later: Plan, races: pl.DataFrame) -> Plan:
    """With advice to wait, if the plan that is ``later`` open to every seat does clearly better."""
    unnamed = later.funded().join(races.filter("named"), "district", how="anti")["district"]
    if unnamed.is_empty() or not plan.gain or (later.gain or 0) < _WORTH_WAITING * plan.gain:
        return plan
    return replace(plan, wait_for=tuple(unnamed), wait_gain=(later.gain or 0) / plan.gain)


def without_placeholders(plan: Plan, races: pl.DataFrame) -> Plan:
    """With no ``recipient`` where no candidate is named."""
    named = pl.col("district").is_in(races.filter("named")["district"].implode())
    return replace(plan, table=plan.table.with_columns(pl.when(named).then("recipient")))


def by_election(plan: Plan, districts: pl.Series, limit: Floats) -> Plan:
    """With each gift split into ``primary`` and ``general``, given the ``limit`` for one election.

    The primary's comes first: it lapses on that day, and a nominee may carry it forward.
    """
    amounts = districts.to_frame().join(plan.table, "district", maintain_order="left")["amount"]
    note = Note(
        "early-money",
        ASSUMPTION,
        "A gift for the primary is given now, and is taken to do as much as one in the autumn, "
        "since a nominee may carry it forward. A gift for the general cannot be spent before the "
        "primary, so it is held until more is known.",
    )
    primary = np.minimum(amounts.to_numpy(), limit)
    split = districts.to_frame().with_columns(primary=primary, general=amounts - primary)
    plan = with_commitments(
        plan, districts, np.zeros_like(primary) if plan.wait_for else primary, note
    )
    return replace(plan, table=plan.table.join(split, "district", maintain_order="left"))


def in_round_gifts(limits: Limits, budget: float) -> Limits:
    """With the fewest gifts that the law allows, in round amounts, unless the donor has said."""
    largest = min(budget, float(limits.allowed.max()))
    unit: float = _ROUND_SUMS[0]
    if largest % _SMALLEST_GIFT == budget % _SMALLEST_GIFT == 0:
        unit = _SMALLEST_GIFT
    elif largest < 2 * _SMALLEST_GIFT:
        unit = next((unit for unit in _ROUND_SUMS if largest % unit == 0), _ROUND_SUMS[-1])
    unit = limits.unit or unit
    smallest = min(_SMALLEST_GIFT, largest // unit * unit)
    limits = replace(limits, unit=unit, smallest_gift=limits.smallest_gift or smallest)
    required, room = limits.required(), np.sort(limits.ranges()[1][limits.least == 0])[::-1]
    to_place = limits.floor(np.array(budget - required.sum()))
    gifts = int(np.count_nonzero(required) + np.searchsorted(room.cumsum(), to_place)) + 1
    return replace(limits, most_races=limits.most_races or gifts)
