"""The channels open to each kind of donor, with federal limits for a general election."""

import datetime as dt
from pathlib import Path

import numpy as np
import polars as pl

from hustings.core.offices import SENATE
from hustings.core.tables.limits import CHANNELS, Channel
from hustings.core.voting_age import voting_age_population
from hustings.errors import InputError
from hustings.files.plans.plan_files import BINDING
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import read_table
from hustings.files.reading.totals import without_total_rows
from hustings.numerics.arrays import Floats

DONORS = ("individual", "pac", "party", "super-pac")
KNOWN_UNTIL = dt.date(2026, 12, 31)
"""The limits are indexed every odd year, and the table has none later than this."""


_LAST_YEAR_AT_LARGE = dict.fromkeys(("AK-01", "DE-01", "ND-01", "SD-01", "VT-01", "WY-01"), 9999)
_LAST_YEAR_AT_LARGE["MT-01"] = 2021

# A Senate nominee's coordinated limit is the greater of $20,000 and 2 cents an adult, both in the
# prices of 1974 (52 U.S.C. 30116(d)). The two are equal at a million adults.
_ADULTS_AT_LEAST_LIMIT = 1_000_000
_MARGIN = 0.95  # the law's yearly counts of adults are not on file, so stay below their estimate
_ROUNDED_TO = 100


def donor_channels(donor: str, day: dt.date, races: pl.DataFrame) -> list[Channel]:
    """The channels on ``day``. ``races`` has ``district, office, state, independent``."""
    table = pl.read_csv(Path(__file__).with_suffix(".csv"), try_parse_dates=True, glob=False)
    rules = table.filter(pl.col("donor") == donor).sort("since")
    in_force = rules.filter(pl.col("since") <= day).unique(
        "channel", keep="last", maintain_order=True
    )
    if in_force.height < rules["channel"].n_unique():
        raise InputError(f"No limits for {donor} are on file for {day}. Give them with --channels.")
    in_force = in_force.with_columns(pl.col("^cap.*$").cast(pl.Float64).fill_null(np.inf))
    at_large = [day.year <= _LAST_YEAR_AT_LARGE.get(name, 0) for name in races["district"]]
    senate = races["office"].eq_missing(SENATE.key).to_numpy()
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


def read_channels(source: Source) -> pl.DataFrame:
    """A user's ``channel, cap, price``. An empty cap is no limit; an empty price stays null."""
    table = read_table(source, expect=("channel",), name="The channels table")
    table = without_total_rows(table, table.require("channel"))
    name, cap, price = table.require("channel"), table.require("cap"), table.find("price")
    channels = values.text(table, name, required=True).str.to_lowercase().to_frame("channel")
    table.reject_where(
        ~channels["channel"].is_in(CHANNELS), name, f"must be one of {', '.join(CHANNELS)}."
    )
    table.reject_repeats(channels, "channel")
    caps, prices = values.money(table, cap), None
    table.reject_where(caps < 0, cap, "cannot be negative. Leave it empty for no limit.")
    if price:
        prices = values.numbers(table, price)
        table.reject_where(prices <= 0, price, "must be above 0; 1 is a candidate's own rate.")
    table.refuse_unused(BINDING, "A channel has only a cap and a price.")
    return channels.with_columns(cap=caps, price=pl.lit(prices, pl.Float64))
