"""What a plan may give: by federal law, and on a person's or a PAC's short list.

``races`` is as :func:`hustings.money.plans.electorates.party_races` gives it.
"""

import datetime as dt
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, get_args

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, CHANGES, Note
from hustings.core.offices import HOUSE, OFFICES
from hustings.core.tables.limits import Channel, Limits
from hustings.core.voting_age import voting_age_population
from hustings.errors import InputError, check_range
from hustings.money.projection import IN_PLAY
from hustings.numerics.arrays import Bools, Floats
from hustings.wording import option

Donor = Literal["individual", "pac", "party", "super-pac"]
DONORS = get_args(Donor)

GIVERS = ("individual", "pac")
"""The donors whose plan is a short list of gifts."""

KNOWN_UNTIL = dt.date(2026, 12, 31)
"""The limits are indexed every odd year, and the table has none later than this."""


_LAST_YEAR_AT_LARGE = dict.fromkeys(("AK-01", "DE-01", "ND-01", "SD-01", "VT-01", "WY-01"), 9999)
_LAST_YEAR_AT_LARGE["MT-01"] = 2021

# A Senate nominee's coordinated limit is the greater of $20,000 and 2 cents an adult, both in the
# prices of 1974 (52 U.S.C. 30116(d)). The two are equal at a million adults.
_ADULTS_AT_LEAST_LIMIT = 1_000_000
_MARGIN = 0.95  # the law's yearly counts of adults are not on file, so stay below their estimate
_ROUNDED_TO = 100

VIABLE = 0.2
"""A listed candidate's least chance, unless the donor names another: one in five."""

_ROUND_SUMS = (100, 50, 25, 10, 5, 1)
_SMALLEST_GIFT = 500
_NOMINATED = 0.9  # of the viable sides have a name once the primaries are over


def donor_channels(
    law: pl.DataFrame, donor: str, day: dt.date, races: pl.DataFrame
) -> list[Channel]:
    """The channels on ``day``, from the table in ``legal_limits.csv``."""
    rules = law.filter(pl.col("donor") == donor).sort("since")
    in_force = rules.filter(pl.col("since") <= day).unique(
        "channel", keep="last", maintain_order=True
    )
    if in_force.height < rules["channel"].n_unique():
        raise InputError(
            f"No limits for {donor} are on file for {day}. Give them with {option('channels')}."
        )
    in_force = in_force.with_columns(pl.col("^cap.*$").cast(pl.Float64).fill_null(np.inf))
    at_large = [day.year <= _LAST_YEAR_AT_LARGE.get(name, 0) for name in races["district"]]
    senate = races["statewide"].to_numpy()
    channels = []
    for rule in in_force.iter_rows(named=True):
        cap = np.where(at_large, rule["cap_at_large"], rule["cap"])
        cap[senate] = rule["cap_senate"]
        if rule["channel"] == "coordinated":
            cap[senate] = _by_population(rule["cap_senate"], races["state"].filter(senate), day)
            cap[races["independent"].to_numpy()] = 0  # a party may coordinate only with its own
        channels.append(Channel(name=rule["channel"], price=float(rule["price"]), cap=cap))
    return channels


def _by_population(least: float, states: pl.Series, day: dt.date) -> Floats:
    """Coordinated limits, by the adults of the year before. An unknown state gets the least."""
    adults = [voting_age_population(state, day.year - 1) if state else 0 for state in states]
    limits = least * np.maximum(_MARGIN * np.array(adults) / _ADULTS_AT_LEAST_LIMIT, 1)
    rounded: Floats = np.floor(limits / _ROUNDED_TO) * _ROUNDED_TO
    return np.maximum(rounded, least)


def legal_notes(
    donor: str, races: pl.DataFrame, day: dt.date, channels: Mapping[str, Channel]
) -> list[Note]:
    """What a donor should check of the federal limits."""
    names = [office.name for key, office in OFFICES.items() if key in races["office"]]
    notes = [
        Note(
            "federal-limits",
            ASSUMPTION,
            "Federal limits for one {offices} general election, as of {day}, with nothing given "
            "so far. Check them before giving.",
            f"{option('channels')} overrides them.",
            offices=" or ".join(names) or HOUSE.name,
            day=min(day, KNOWN_UNTIL),
        )
    ]
    if day > KNOWN_UNTIL and donor == "individual":
        template = "A person's limit rises with prices in each odd year, so it may be higher."
        notes.append(Note("limit-may-be-higher", ASSUMPTION, template))
    if donor == "party" and races["statewide"].any():
        template = (
            "The national and Senate committees share one limit on gifts to a Senate candidate, "
            "for the primary and the general election together."
        )
        notes.append(Note("shared-senate-limit", ASSUMPTION, template))
        if np.isfinite(channels["coordinated"].cap).all():
            template = "Senate coordinated limits are estimated, about 5% below the FEC's own."
            notes.append(Note("coordinated-limit-estimated", ASSUMPTION, template))
    if races["office"].has_nulls():
        template = "These are not all House races, so other limits may apply."
        notes.append(Note("office-assumed", ASSUMPTION, template, f"See {option('office')}."))
    return notes


def no_legal_limits(*, federal: bool) -> Note:
    """The note on a plan that has no channels."""
    how = f"Name the kind of {option('donor')}" if federal else f"Give {option('channels')}"
    template = "No legal limits were applied."
    return Note("no-legal-limits", ASSUMPTION, template, f"{how} to apply them.")


def with_least_chance(limits: Limits, races: pl.DataFrame, least: float) -> Limits:
    """Leave out the races that the party has less than this chance of winning."""
    check_range("min_chance", least, 0, 1)
    return _only(limits, races["win_prob"].to_numpy() >= least)


def as_gift_list(
    limits: Limits, races: pl.DataFrame, budget: float, least: float | None
) -> tuple[Limits, list[Note]]:
    """A few round gifts to named candidates with a chance of ``least`` or more; and notes."""
    least = VIABLE if least is None else least
    check_range("min_chance", least, 0, 1)
    win_prob, named = races["win_prob"].to_numpy(), races["named"].to_numpy()
    eligible = (win_prob >= least) & (win_prob <= max(1 - IN_PLAY, least))
    notes = []
    if eligible.any() and np.mean(named[eligible]) < _NOMINATED:
        template = (
            "This ranks seats, not candidates: the forecast has no nominee for many of them. Where "
            "none is named, hold the gift until the primary. Check that anyone named is running."
        )
        notes.append(Note("ranks-seats", CHANGES, template))
    else:
        eligible &= named
    notes.append(
        Note(
            "viable-candidates-only",
            ASSUMPTION,
            "The list holds only candidates with a chance from {least:.0%} to {most:.0%}.",
            f"{option('min_chance')} sets the lower end.",
            least=least,
            most=1 - IN_PLAY,
        )
    )
    return _in_round_gifts(_only(limits, eligible), budget), notes


def _only(limits: Limits, eligible: Bools) -> Limits:
    """Leave out the other races, but for those that must get something."""
    return replace(limits, most=np.where(eligible | (limits.least > 0), limits.most, 0))


def _in_round_gifts(limits: Limits, budget: float) -> Limits:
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
