"""What a user's own history is the history of: its term, its calendar, its seats and its name."""

import math
from dataclasses import replace

import polars as pl

from hustings.core import calendar
from hustings.core.districts import parse_district, parse_statewide
from hustings.core.offices import HOUSE, UNNAMED, Office, offices_named, own_office
from hustings.core.tables.races import STATE, Races, conformed
from hustings.data.record.sources import SOURCES
from hustings.errors import InputError, check_range

LONGEST_TERM = 8

_NEARLY_ALL = 0.8  # of seats; a new map renames a few, and vacancies shift a few


def office_meant(races: pl.DataFrame, asked: Office) -> Office:
    """The office that the user named. The House is the default, so the races' label beats it."""
    label = _label(races)
    if asked == HOUSE and label:
        return next(iter(offices_named(label)), own_office(label))
    return asked


def is_own_chamber(races: pl.DataFrame, office: Office, term: int | None) -> bool:
    """Whether a user's history is of a chamber of their own, and not edits of a public ``office``.

    It is theirs if they gave it a name or a term of its own, or if its races are not the office's.
    One strange name in one year is more likely a slip, which the edits then refuse.
    """
    if office.is_own or term not in (None, office.term):
        return True
    has_race = SOURCES[office.key].has_race
    rows = races.select("district", "year").rows()
    strangers = [
        name for name, year in rows if not (has_race(name, year) and office.has_election(year))
    ]
    return len(strangers) == len(rows) or len(set(strangers)) < len(strangers)


def own_chamber(
    races: pl.DataFrame, year: int, asked: Office, term: int | None
) -> tuple[Office, pl.DataFrame]:
    """The office of a user's races up to ``year``, and those races with their seats and last races.

    Made-up districts with the House's kind of names and its calendar, as in the demo, are a House.

    Args:
        races: As ``read_races`` gives them.
        year: The election to forecast.
        asked: The office that the user named, or the House if they named none.
        term: The years in a term, in place of what the races show.
    """
    if term is not None:
        check_range("term", term, 1, LONGEST_TERM)
    rows = conformed(races).with_columns(seat=pl.coalesce("seat", "district"))
    term = term or _term(rows)
    if "seat" not in races.columns:
        rows = _told_apart(rows, term)
    rows = _with_previous_years(rows, term)
    if office_meant(races, asked) == HOUSE and term == HOUSE.term and _like_the_house(rows):
        return HOUSE, rows.with_columns(office=pl.lit(HOUSE.key))
    name = (_label(races) or UNNAMED) if asked == HOUSE else asked.name
    if name == HOUSE.key:
        name = UNNAMED
    office = _calendar(own_office(name), rows, year, term)
    rows = rows.with_columns(office=pl.lit(office.key))
    not_up = Races(rows, public=False, office=office).not_up(year)
    return replace(office, seats=rows.filter(year=year).height + not_up.height), rows


def _label(races: pl.DataFrame) -> str | None:
    """The one office that the races' column ``office`` names, if there is one."""
    labels = conformed(races)["office"].drop_nulls().unique()
    return labels.item() if len(labels) == 1 else None


def _like_the_house(rows: pl.DataFrame) -> bool:
    """One state's numbered districts are its legislature's, unless the table says "house"."""
    numbered = all(parse_district(name) for name in rows["district"].unique())
    on_calendar = all(HOUSE.has_election(year) for year in rows["year"].unique())
    national = _label(rows) == HOUSE.key or rows.select(STATE.n_unique()).item() > 1
    return numbered and on_calendar and national


def _term(rows: pl.DataFrame) -> int:
    """The smallest gap at which nearly all seats recur, or else that at which most do."""
    years: list[int] = sorted(rows["year"].unique())
    gaps = sorted({later - year for year in years for later in years if later > year})
    recurring = {}
    for gap in (gap for gap in gaps if gap <= LONGEST_TERM):
        due = rows.select("seat", pl.col("year") + gap).filter(pl.col("year").is_in(years))
        recurring[gap] = due.join(rows, on=["seat", "year"], how="semi").height / due.height
        if recurring[gap] >= _NEARLY_ALL:
            return gap
    return max(recurring, key=lambda gap: recurring[gap], default=gaps[0])


def _told_apart(rows: pl.DataFrame, term: int) -> pl.DataFrame:
    """Where a name is up again within most of its terms, as a state is, it has several seats."""
    since = (pl.col("year") - pl.col("year").shift().over("seat")).alias("since")
    again = rows.sort("year").with_columns(since)
    again = again.join(rows.select("seat", pl.col("year") + term), on=["seat", "year"], how="semi")
    if 2 * (again["since"] < term).sum() <= again.height:
        return rows
    if any((race := parse_statewide(name)) and race.special for name in rows["district"].unique()):
        raise InputError(
            "The races have several seats under one name, and special elections that could be for "
            "any of them. Add a column 'seat' that is the same in all races for one seat."
        )
    first = pl.min("year").over(pl.col("year") % term)
    return rows.with_columns(seat=pl.format("{} (class of {})", "seat", first))


def _with_previous_years(rows: pl.DataFrame, term: int) -> pl.DataFrame:
    """A seat's previous race is its last one in the table, if that is within a term."""
    year = pl.col("year")
    last = pl.max_horizontal(year.shift().over("seat"), year - term)
    ordered = rows.sort("year", maintain_order=True)
    return ordered.with_columns(pl.col("previous_year").fill_null(last))


def _calendar(office: Office, rows: pl.DataFrame, year: int, term: int) -> Office:
    usual = rows.drop_nulls("election").group_by("year").agg(pl.col("election").mode().max())
    days = [day for each, day in usual.sort("year").rows() if day != calendar.election_day(each)]
    interval = math.gcd(term, *(year - each for each in rows["year"].unique()))
    return replace(office, term=term, interval=interval, held_in=year, days=tuple(days))
