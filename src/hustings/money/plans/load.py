"""What a user gives a plan, read into values: the forecast, money, limits and positions."""

import datetime as dt
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from hustings.core import clock
from hustings.core.notes import ASSUMPTION, Note
from hustings.core.offices import HOUSE, Office, offices_named
from hustings.core.result import dropped
from hustings.core.spelling import rows_of
from hustings.core.tables.limits import CHANNELS, Channel, Limits
from hustings.data.cache.store import Store
from hustings.errors import InputError, check_choice, check_range, some
from hustings.files.plans.plan_files import (
    read_channels,
    read_positions,
    read_race_limits,
)
from hustings.files.plans.spent import read_spent
from hustings.files.reading.own import Source
from hustings.files.typed import Dollars, dollars
from hustings.forecasting.forecaster import Choices, Forecaster
from hustings.forecasting.load_saved import load_forecast
from hustings.forecasting.results.forecast import Forecast
from hustings.money.objective.contest import check_median
from hustings.money.plans.base import Base, completed_base, floored_base, joined
from hustings.money.plans.electorates import offices_of
from hustings.money.plans.limits import DONORS, donor_channels, legal_notes, no_legal_limits
from hustings.numerics.arrays import Floats
from hustings.prediction.predict import predict_positions
from hustings.wording import option

_LEGAL_LIMITS = Path(__file__).with_name("legal_limits.csv")


def load_outlook(
    store: Store,
    given: Source | None,
    office: str | None,
    year: int | None,
    as_of: dt.date | None,
    choices: Choices,
    errors: tuple[float | None, float | None],
) -> Forecast:
    """The forecast that is ``given``, with a table's district and national ``errors``.

    Without one, it is made from the ``choices``.
    """
    if given is None:
        choices = replace(choices, office=office or HOUSE.key)
        given, office = Forecaster(store, year, choices, as_of).explained(as_of), None
    elif has_own_data(choices) or choices.model != "full":
        raise InputError("A model and its data apply to a year, and this forecast is already made.")
    forecast = load_forecast(given, office=office, district_sd=errors[0], national_sd=errors[1])
    if year is not None and forecast.year not in (None, year):
        raise InputError(f"The forecast is of {forecast.year}, not {year}.")
    if as_of and forecast.as_of and forecast.as_of > as_of:
        raise InputError(
            f"The forecast is as of {forecast.as_of}, later than {as_of}. Forecast again."
        )
    return forecast if has_own_data(choices) else replace(forecast, dropped=dropped())


def has_own_data(choices: Choices) -> bool:
    """Whether the user gave the model any table."""
    return bool(choices.files()) or choices.returns is not None


def latest_day(year: int | None) -> dt.date:
    """Today, or the day of an election that is past."""
    return min(clock.today(), HOUSE.election_day(year)) if year else clock.today()


def read_weights(weights: str | Mapping[str, float]) -> dict[str, float]:
    """Each office's weight, from a mapping or from text such as ``house=1,senate=2``."""
    if isinstance(weights, str):
        pairs = [re.split("[=:]", part) for part in re.split("[,;]", weights) if part.strip()]
    else:
        pairs = [[name, str(weight)] for name, weight in weights.items()]
    read = {}
    for pair in pairs:
        try:
            name, number = pair
            weight = float(number)
        except ValueError:
            raise InputError(
                f"{option('weights')} must be like house=1,senate=2; got {'='.join(pair)!r}."
            ) from None
        check_range(f"The weight of {name.strip()}", weight, 0)
        offices = offices_named(name)
        key = offices[0].key if len(offices) == 1 else " ".join(name.lower().split())
        if key in read:
            raise InputError(f"{option('weights')} names {key} twice. Give it one weight.")
        read[key] = weight
    return read


def load_base(
    spent: Source,
    forecast: Forecast,
    party: str,
    floor: float | None,
    projected: Callable[[Forecast], Base] | None = None,
) -> Base:
    """The user's figures. A race with none gets ``floor``, or else similar races' money.

    Of several chambers, one with no figures at all is ``projected``, if it can be.
    """
    money = load_spent(spent, forecast)
    given = [(money["D"] + money["R"])[chamber.places].any() for chamber in forecast.chambers]
    if floor is not None:
        return floored_base(money, forecast, party, floor)
    if projected is None or all(given) or not any(given):
        return completed_base(money, forecast, party)
    bases = []
    for chamber, is_given in zip(forecast.chambers, given, strict=True):
        alone, own = forecast.office(chamber.office), {s: money[s][chamber.places] for s in money}
        bases.append(completed_base(own, alone, party) if is_given else projected(alone))
    return joined(bases)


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
    donor: str | None, table: Source | None, races: pl.DataFrame, day: dt.date, elections: int = 1
) -> tuple[tuple[Channel, ...], list[Note]]:
    """The donor's channels on ``day``, cheapest first, with the ``table``'s rows in place of ours.

    ``races`` is as :func:`party_races` gives it. A race of no known office is taken as federal.
    ``elections`` is 2 for a donor who gives for both the primary and the general.
    """
    federal = races["federal"].all()
    channels, notes = {}, []
    if donor is not None:
        check_choice("donor", donor, DONORS)
        if federal:
            law = pl.read_csv(_LEGAL_LIMITS, try_parse_dates=True, glob=False)
            for one in donor_channels(law, donor, day, races):
                channels[one.name] = replace(one, cap=elections * one.cap)
            notes = legal_notes(donor, races, day, channels, elections)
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
