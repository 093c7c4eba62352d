"""What a plan may give: by federal law, and by a race's chance.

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
_LAST_PRIMARY_MONTH = 9


def elections_ahead(year: int, day: dt.date) -> int:
    """How many a gift can surely still be for: 2 with the primary, or 1.

    States' primary days are not on file. Since 2004, none for Congress has been before February.
    """
    return 2 if day < dt.date(year, 2, 1) else 1


def donor_channels(
    law: pl.DataFrame, donor: str, day: dt.date, races: pl.DataFrame
) -> list[Channel]:
    """The channels on ``day``, from the table in ``legal_limits.csv``."""
    if donor in GIVERS and races["nationwide"].all():
        raise InputError(
            "A gift to a national campaign cannot be aimed at a state, so there is no list. "
            f"Plan independent spending with {option('donor', 'super-pac')}."
        )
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
    senate = (races["statewide"] & ~races["nationwide"]).to_numpy()
    channels = []
    for rule in in_force.iter_rows(named=True):
        cap = np.where(at_large, rule["cap_at_large"], rule["cap"])
        cap[senate] = rule["cap_senate"]
        if rule["channel"] == "coordinated":
            cap[senate] = _by_population(rule["cap_senate"], races["state"].filter(senate), day)
            cap[races["independent"].to_numpy()] = 0  # a party may coordinate only with its own
        if rule["channel"] != "independent":
            cap[races["nationwide"].to_numpy()] = 0  # such a gift is not to one state's race
        channels.append(Channel(name=rule["channel"], price=float(rule["price"]), cap=cap))
    return channels


def _by_population(least: float, states: pl.Series, day: dt.date) -> Floats:
    """Coordinated limits, by the adults of the year before. An unknown state gets the least."""
    adults = [voting_age_population(state, day.year - 1) if state else 0 for state in states]
    limits = least * np.maximum(_MARGIN * np.array(adults) / _ADULTS_AT_LEAST_LIMIT, 1)
    rounded: Floats = np.floor(limits / _ROUNDED_TO) * _ROUNDED_TO
    return np.maximum(rounded, least)


def legal_notes(
    donor: str, races: pl.DataFrame, day: dt.date, channels: Mapping[str, Channel], elections: int
) -> list[Note]:
    """What a donor should check of the federal limits."""
    names = [office.name for key, office in OFFICES.items() if key in races["office"]]
    notes = [
        Note(
            "federal-limits",
            ASSUMPTION,
            "The plan keeps to the federal limits for one {offices} {elections}, as of {day}, and "
            "assumes that you have given nothing yet. Check them before giving.",
            f"{option('channels')} overrides them.",
            offices=" or ".join(names) or HOUSE.name,
            elections="primary and general election" if elections > 1 else "general election",
            day=min(day, KNOWN_UNTIL),
        )
    ]
    if donor in GIVERS and elections == 1 and day.month <= _LAST_PRIMARY_MONTH:
        template = "A candidate whose primary is still to come may take as much again for it."
        notes.append(Note("primary-not-counted", ASSUMPTION, template))
    if day > KNOWN_UNTIL and donor == "individual":
        template = "A person's limit rises with prices in each odd year, so it may be higher."
        notes.append(Note("limit-may-be-higher", ASSUMPTION, template))
    if donor == "party" and (races["statewide"] & ~races["nationwide"]).any():
        template = (
            "The national and Senate committees share one limit on gifts to a Senate candidate, "
            "for the primary and the general election together."
        )
        notes.append(Note("shared-senate-limit", ASSUMPTION, template))
        if np.isfinite(channels["coordinated"].cap).all():
            template = "Senate coordinated limits are estimated, about 5% below the FEC's own."
            notes.append(Note("coordinated-limit-estimated", ASSUMPTION, template))
    if donor != "super-pac" and races["nationwide"].any():
        template = (
            "A gift to a national campaign cannot be aimed at a state, so none is planned; nor is "
            "spending that is coordinated with one."
        )
        notes.append(Note("no-national-gift", CHANGES, template))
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
    return only_races(limits, races["win_prob"].to_numpy() >= least)


def only_races(limits: Limits, eligible: Bools) -> Limits:
    """Leave out the other races, but for those that must get something."""
    return replace(limits, most=np.where(eligible | (limits.least > 0), limits.most, 0))
