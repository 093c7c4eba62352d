"""A user's tables for a plan, read into values: others' money, limits, channels and positions."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.offices import Office
from hustings.core.spelling import rows_of
from hustings.core.tables.limits import CHANNELS, Channel, Limits
from hustings.data.cache.store import Store
from hustings.errors import InputError, check_choice, check_range, some
from hustings.files.plans.plan_files import (
    BINDING,
    read_positions,
    read_race_limits,
)
from hustings.files.plans.spent import read_spent
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import read_table
from hustings.files.reading.totals import without_total_rows
from hustings.files.typed import Dollars, dollars
from hustings.forecasting.results.forecast import Forecast
from hustings.money.objective.contest import check_median
from hustings.money.plans.base import Base, completed_base, floored_base
from hustings.money.plans.electorates import offices_of
from hustings.money.plans.limits import DONORS, donor_channels, legal_notes, no_legal_limits
from hustings.numerics.arrays import Floats
from hustings.prediction.predict import predict_positions
from hustings.wording import option

_LEGAL_LIMITS = Path(__file__).with_name("legal_limits.csv")


def load_base(spent: Source, forecast: Forecast, party: str, floor: float | None) -> Base:
    """The user's figures. A race with none gets ``floor``, or else similar races' money."""
    money = load_spent(spent, forecast)
    if floor is None:
        return completed_base(money, forecast, party)
    return floored_base(money, forecast, party, floor)


def load_spent(spent: Source, forecast: Forecast) -> dict[str, Floats]:
    """Each party's dollars in each of the forecast's races; 0 where the table has none."""
    table, districts = read_spent(spent, offices_of(forecast)), forecast.table["district"]
    rows = rows_of(table["district"], districts)
    if rows.has_nulls():
        raise InputError(
            f"The table of spending has {some(table['district'].filter(rows.is_null()))}, which "
            f"the forecast ({some(districts, 3)}) lacks. Use the same names in both, or remove "
            "those rows."
        )
    money = {}
    for side, column in (("D", "dem_spent"), ("R", "rep_spent")):
        sums = np.bincount(rows.to_numpy(), table[column].fill_null(0).to_numpy(), len(districts))
        money[side] = np.maximum(sums, 0.0)
    return money


def load_limits(
    table: Source | None,
    districts: pl.Series,
    offices: Sequence[Office],
    *,
    channels: tuple[Channel, ...],
    cap: Dollars | None,
    minimum: Dollars,
    most_races: int | None,
    round_to: Dollars,
    exclude: str | Sequence[str],
) -> tuple[Limits, Limits]:
    """The party's limits and an opponent's.

    Both have the general limits and each market's prices. What ``table`` and ``exclude`` say of
    single races binds the party alone, and a race's own cap replaces the general one.
    """
    if most_races is not None:
        check_range("most_races", most_races, 1)
    general = replace(
        Limits.none(len(districts)),
        most=np.full(len(districts), np.inf if cap is None else dollars("cap", cap)),
        channels=channels,
        smallest_gift=dollars("minimum", minimum),
        most_races=most_races,
        unit=dollars("round_to", round_to),
    )
    least, most, cost = general.least, general.most.copy(), general.cost
    if table is not None:
        given = read_race_limits(table, districts, offices).select(
            least=pl.coalesce("locked", "minimum", 0.0),
            most=pl.when("exclude")
            .then(0.0)
            .otherwise(pl.coalesce("locked", "cap", pl.Series(most))),
            cost=pl.col("cost").fill_null(1.0),
        )
        least, most, cost = given.to_numpy().T.copy()
    most[_excluded(exclude, districts).to_numpy()] = 0
    return replace(general, least=least, most=most, cost=cost), replace(general, cost=cost)


def _excluded(exclude: str | Sequence[str], districts: pl.Series) -> pl.Series:
    """The places of the races that are named."""
    listed = [exclude] if isinstance(exclude, str) else exclude
    typed = [name.strip() for text in listed for name in text.split(",")]
    names = pl.Series(typed, dtype=pl.String)
    rows = rows_of(names, districts)
    if rows.has_nulls():
        raise InputError(
            f"Cannot exclude {names.filter(rows.is_null())[0]!r}: it is not in the forecast."
        )
    return rows


def load_channels(
    donor: str | None, table: Source | None, races: pl.DataFrame, day: dt.date
) -> tuple[tuple[Channel, ...], list[Note]]:
    """The donor's channels on ``day``, cheapest first, with the ``table``'s rows in place of ours.

    ``races`` is as :func:`party_races` gives it. A race of no known office is taken as federal.
    """
    federal = races["federal"].all()
    channels, notes = {}, []
    if donor is not None:
        check_choice("donor", donor, DONORS)
        if federal:
            law = pl.read_csv(_LEGAL_LIMITS, try_parse_dates=True, glob=False)
            channels = {one.name: one for one in donor_channels(law, donor, day, races)}
            notes = legal_notes(donor, races, day, channels)
        elif table is None:
            raise InputError(
                "State law sets the limits for these races, and only federal limits are on file. "
                f"Give yours with {option('channels')}, or leave out {option('donor')} and give a "
                f"{option('cap')}."
            )
    if table is not None:
        for name, cap, price in read_channels(table).iter_rows():
            usual = channels[name].price if name in channels else 1.0
            caps = np.full(races.height, np.inf if cap is None else cap)
            channels[name] = Channel(name=name, price=price or usual, cap=caps)
    if not channels:
        return (), [no_legal_limits(federal=federal)]
    ordered = sorted(channels.values(), key=lambda one: (one.price, CHANNELS.index(one.name)))
    return tuple(ordered), notes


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


def load_positions(
    store: Store, table: Source | None, forecast: Forecast, year: int | None, as_of: dt.date | None
) -> tuple[dict[str, Floats], list[Note]]:
    """The candidates' positions for the median goal: the user's, or else predicted ones."""
    check_median(forecast)
    if table is None:
        if year is None:
            raise InputError(
                f"The median goal needs {option('positions')} (district, party, score, se), or a "
                f"{option('year')} to predict them for."
            )
        table = predict_positions(store, year, as_of=as_of)
    positions, filled = read_positions(table, forecast.table["district"])
    if not filled:
        return positions, []
    template = "{count} nominees have no position, and take their party's mean and spread."
    return positions, [Note("positions-assumed", ASSUMPTION, template, count=filled)]
