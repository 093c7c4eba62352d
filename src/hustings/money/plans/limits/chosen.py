"""A plan's limits, from the options and files that a user gives."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.core.offices import HOUSE, SENATE, Office
from hustings.core.spelling import rows_of
from hustings.core.tables.limits import CHANNELS, Channel, Limits
from hustings.errors import InputError, check_choice, check_range
from hustings.files.plans.plan_files import read_race_limits
from hustings.files.typed import dollars
from hustings.money.plans.limits import gift_list, legal_limits
from hustings.money.plans.options import PlanOptions
from hustings.numerics.arrays import Bools


@dataclass(frozen=True, eq=False)
class PlanLimits:
    """The party's ``own`` limits, those of an ``opponent``, and what a reader should be told."""

    own: Limits
    opponent: Limits
    notes: list[str]


def plan_limits(
    options: PlanOptions, races: pl.DataFrame, offices: Sequence[Office], day: dt.date
) -> PlanLimits:
    """The limits on ``day``.

    ``races`` has ``district, office, state, independent, named, win_prob``.
    """
    districts, chance = races["district"], races["win_prob"].to_numpy()
    channels, notes = _channels(options, races, day)
    general = _general_limits(options, races.height, channels)
    own = _with_race_limits(general, districts, offices, options)
    if options.adds_money and options.donor in gift_list.GIVERS and options.curve is None:
        least = gift_list.VIABLE if options.min_chance is None else options.min_chance
        eligible, rules = gift_list.listed(chance, races["named"].to_numpy(), least)
        own = gift_list.in_round_gifts(_only(own, eligible), options.budget_dollars)
        notes = rules + notes
    else:
        own = _only(own, chance >= (options.min_chance or 0))
    own.check(options.budget_dollars, districts.to_list())
    # A market's prices are the opponent's too.
    return PlanLimits(own, replace(general, cost=own.cost), notes)


def _only(limits: Limits, eligible: Bools) -> Limits:
    """Leave out the other races, but for those that must get something."""
    return replace(limits, most=np.where(eligible | (limits.least > 0), limits.most, 0))


def _general_limits(options: PlanOptions, races: int, channels: tuple[Channel, ...]) -> Limits:
    """The limits that apply to every race alike."""
    if options.most_races is not None:
        check_range("most_races", options.most_races, 1)
    return replace(
        Limits.none(races),
        most=np.full(races, np.inf if options.cap is None else dollars("cap", options.cap)),
        channels=channels,
        smallest_gift=dollars("minimum", options.minimum),
        most_races=options.most_races,
        unit=dollars("round_to", options.round_to),
    )


def _with_race_limits(
    limits: Limits, districts: pl.Series, offices: Sequence[Office], options: PlanOptions
) -> Limits:
    """Add what is said of single races. A race's own cap replaces the general one."""
    least, most, cost = limits.least, limits.most.copy(), limits.cost
    if options.limits is not None:
        given = read_race_limits(options.limits, districts, offices).select(
            least=pl.coalesce("locked", "minimum", 0.0),
            most=pl.when("exclude")
            .then(0.0)
            .otherwise(pl.coalesce("locked", "cap", pl.Series(most))),
            cost=pl.col("cost").fill_null(1.0),
        )
        least, most, cost = given.to_numpy().T.copy()
    listed = [options.exclude] if isinstance(options.exclude, str) else options.exclude
    names = pl.Series(
        [name.strip() for text in listed for name in text.split(",")], dtype=pl.String
    )
    rows = rows_of(names, districts)
    if rows.has_nulls():
        raise InputError(
            f"Cannot exclude {names.filter(rows.is_null())[0]!r}: it is not in the forecast."
        )
    most[rows.to_numpy()] = 0
    return replace(limits, least=least, most=most, cost=cost)


def _channels(
    options: PlanOptions, races: pl.DataFrame, day: dt.date
) -> tuple[tuple[Channel, ...], list[str]]:
    """The donor's channels on ``day``, with a user's rows in place of ours, and notes on them."""
    if options.donor is not None:
        check_choice("donor", options.donor, legal_limits.DONORS)
    federal = races["office"].fill_null(HOUSE.key).is_in([HOUSE.key, SENATE.key]).all()
    if options.donor is not None and not federal and options.channels is None:
        raise InputError(
            "State law sets the limits for these races, and only federal limits are on file. "
            "Give yours with --channels, or leave out --donor and give a --cap."
        )
    channels, notes = {}, []
    if options.donor is not None and federal:
        channels = {one.name: one for one in legal_limits.donor_channels(options.donor, day, races)}
        notes = _legal_notes(options.donor, races, day, channels)
    if options.channels is not None:
        for name, cap, price in legal_limits.read_channels(options.channels).iter_rows():
            usual = channels[name].price if name in channels else 1.0
            caps = np.full(races.height, np.inf if cap is None else cap)
            channels[name] = Channel(name=name, price=price or usual, cap=caps)
    if not channels:
        remedy = "Name the kind of donor" if federal else "Give --channels"
        return (), [f"No legal limits were applied. {remedy} to apply them."]
    cheapest_first = sorted(
        channels.values(), key=lambda one: (one.price, CHANNELS.index(one.name))
    )
    return tuple(cheapest_first), notes


def _legal_notes(
    donor: str, races: pl.DataFrame, day: dt.date, channels: Mapping[str, Channel]
) -> list[str]:
    offices = [office for office in (HOUSE, SENATE) if office.key in races["office"]] or [HOUSE]
    notes = [
        f"Federal limits for one {' or '.join(office.name for office in offices)} general "
        f"election, as of {min(day, legal_limits.KNOWN_UNTIL)}, with nothing given so far. Check "
        "them before giving; --channels overrides them."
    ]
    if day > legal_limits.KNOWN_UNTIL and donor == "individual":
        notes.append("A person's limit rises with prices in each odd year, so it may be higher.")
    if donor == "party" and SENATE in offices:
        notes.append(
            "The national and Senate committees share one limit on gifts to a Senate candidate, "
            "for the primary and the general election together."
        )
        if np.isfinite(channels["coordinated"].cap).all():
            notes.append("Senate coordinated limits are estimated, about 5% below the FEC's own.")
    if races["office"].has_nulls():
        notes.append("These are not all House races, so other limits may apply. See --office.")
    return notes
