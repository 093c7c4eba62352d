"""``hustings.load_forecast``."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from hustings.core.districts import parse_district, parse_statewide
from hustings.core.notes import ASSUMPTION, Note
from hustings.core.offices import HOUSE, Office, offices_named, own_office
from hustings.data.catalogue import publishers_of
from hustings.errors import InputError, check_range, some
from hustings.files.elections.forecast_files import read_shares
from hustings.files.reading.own import Source, accounted, given
from hustings.files.reading.unpack import content_ending, unpacked
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.outcomes import Outcomes
from hustings.forecasting.results.archive import read_archive
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.summary import plain_chamber
from hustings.output.files import FORECAST_ENDING
from hustings.wording import option

DISTRICT_SD = 0.03
"""The full model's error about each year's mean error, in its backtests of 2012 to 2024."""

NATIONAL_SD = 0.02

_LEAST_SD = 0.001


@accounted
def load_forecast(
    source: Source | Forecast,
    *,
    office: str | None = None,
    district_sd: float | None = None,
    national_sd: float | None = None,
    seats_needed: int | None = None,
) -> Forecast:
    """Open a saved ``.forecast`` whole, or make a forecast of a ``district, dem_share`` table.

    Args:
        source: A saved forecast, or a table. Its optional ``district_sd`` column gives each
            race's own error; an ``sd`` column gives the total, national error included. A
            ``weight`` column gives the seats or electoral votes that each race is worth.
        office: Take this chamber of a saved forecast; or read a table's races as this office's.
        district_sd: Every race's own error, in place of those columns. By default 0.03.
        national_sd: The error that all races share. By default 0.02.
        seats_needed: How many of the seats give Democrats a majority; 218 if the table lists every
            House district, and 270 if its weights add up to 538.

    Examples:
        >>> import hustings, polars as pl
        >>> shares = pl.DataFrame({"district": ["A", "B", "C"], "dem_share": [0.45, 0.5, 0.55]})
        >>> round(hustings.load_forecast(shares, seats_needed=2).majority_probability, 3)
        0.5
    """
    if isinstance(source, str | os.PathLike) and content_ending(Path(source)) == FORECAST_ENDING:
        path = Path(source).expanduser()
        stored = read_archive(unpacked(path), str(source))
        source = Forecast(**stored, publishers=publishers_of(stored["inputs"]))
    if isinstance(given(source), Forecast):
        source = given(source)
    offices = () if office is None else offices_named(office) or (own_office(office),)
    if not isinstance(source, Forecast):
        races = read_shares(source, offices or (HOUSE,))
        return _from_shares(races, offices, district_sd, national_sd, seats_needed)
    if district_sd is not None or national_sd is not None:
        raise InputError("A saved forecast carries its own errors. Leave out both sd options.")
    if offices:
        source = _of_offices(source, offices)
    if seats_needed is None:
        return source
    return source.with_chambers(source.chamber.needing(seats_needed))


def _of_offices(forecast: Forecast, offices: Sequence[Office]) -> Forecast:
    """The chambers asked for. Races that have no office yet are taken as the one's."""
    keys = [chamber.office for chamber in forecast.chambers]
    if keys == [office.key for office in offices]:
        return forecast
    first, *others = offices
    if not others and first.key in keys:
        return forecast.office(first.key)
    if not others and keys == [""]:
        _check_names(forecast.table["district"], first)
        return forecast.with_chambers(replace(forecast.chamber, office=first.key, name=first.name))
    held = " and ".join(chamber.name or "one chamber" for chamber in forecast.chambers)
    asked = " and ".join(office.name for office in offices)
    raise InputError(f"The forecast is of {held}, not {asked}. Leave out {option('office')}.")


def _check_names(names: pl.Series, office: Office) -> None:
    """Refuse races that a public office cannot have."""
    parse = parse_statewide if office.statewide else parse_district
    odd = [name for name in names if not (parse(name) or office.other_place(name))]
    if odd and not office.is_own:
        like = "GA, or GA-special" if office.statewide else "PA-07"
        raise InputError(
            f"{some(odd, 3)} cannot be {office.name} races. Write them like {like}, or leave out "
            f"{option('office')}."
        )


def _in_chambers(
    races: pl.DataFrame, offices: Sequence[Office], needed: int | None
) -> tuple[pl.DataFrame, list[Chamber]]:
    """A table's races, chamber by chamber. Of two, the House has those named like districts."""
    if not offices:
        return races, [plain_chamber(races, needed)]
    parts = [races]
    if len(offices) > 1:
        in_house = pl.Series([parse_district(name) is not None for name in races["district"]])
        parts = [races.filter(in_house), races.filter(~in_house)]
        if needed is not None or len(offices) > 2 or any(part.is_empty() for part in parts):
            raise InputError(
                "A table of two offices needs House districts and statewide races, and takes no "
                f"{option('seats_needed')}. For others, save the forecast as a .forecast file."
            )
    chambers: list[Chamber] = []
    for office, part in zip(offices, parts, strict=True):
        _check_names(part["district"], office)
        first = sum(chamber.races for chamber in chambers)
        plain = plain_chamber(part, needed)
        chambers.append(
            replace(
                plain,
                office=office.key,
                name=office.name,
                first=first,
                has_majority=office.has_majority,
            )
        )
    return pl.concat(parts), chambers


def _from_shares(
    races: pl.DataFrame,
    offices: Sequence[Office],
    district_sd: float | None,
    national_sd: float | None,
    needed: int | None,
) -> Forecast:
    races, chambers = _in_chambers(races, offices, needed)
    assumed = [] if national_sd is not None else [f"a national error of {NATIONAL_SD}"]
    national = NATIONAL_SD if national_sd is None else national_sd
    check_range("national_sd", national, 0, 0.25)
    total = pl.col("sd")
    rest = (total**2 - national**2).clip(total**2 / 4).sqrt()
    own = races.select(pl.coalesce("district_sd", rest)).to_series()
    if district_sd is not None:
        check_range("district_sd", district_sd, _LEAST_SD, 0.5)
        own = pl.repeat(district_sd, races.height, dtype=pl.Float64, eager=True)
    elif own.has_nulls():
        assumed.append(f"a district error of {DISTRICT_SD}")
    own = own.fill_null(DISTRICT_SD)
    remedy = f"Set {option('district_sd')} and {option('national_sd')} to change it."
    note = Note(
        "assumed-errors", ASSUMPTION, "This assumes {errors}.", remedy, errors=" and ".join(assumed)
    )
    return Forecast.of(
        races.drop("dem_share", "district_sd", "sd"),
        Outcomes.with_national_swing(races["dem_share"].to_numpy(), own.to_numpy(), national),
        title="Your forecast",
        model="user",
        chambers=chambers,
        settings={"district_sd": district_sd, "national_sd": national},
        notes=[note] if assumed else [],
    )
