"""What a user's own history is the history of: its term, its calendar, its seats and its name."""

import datetime as dt
import math
from dataclasses import replace

import polars as pl

from hustings.core import calendar, slates
from hustings.core.districts import parse_chamber, parse_district, parse_statewide
from hustings.core.offices import HOUSE, UNNAMED, Office, offices_named, own_office
from hustings.core.tables.races import STATE, Races, conformed, placed, winners
from hustings.data.record.schedule import NEARLY_ALL, with_due_races
from hustings.data.record.sources import SOURCES
from hustings.errors import InputError, check_range

LONGEST_TERM = 8

FEW_RACES = 0.2
"""A year with no more than this share of the fullest year's races has only special elections."""

_SPECIAL = r"(?i)\W*\bspecial( election)?\W*$"
_REGULAR = ~pl.col("special")
# By their constitutions, other lower chambers serve two years, and other senates four.
_FOUR_YEAR_HOUSES = ("AL", "LA", "MD", "MS", "ND")
_TWO_YEAR_SENATES = ("AZ", "CT", "GA", "ID", "ME", "MA", "NH", "NY", "NC", "RI", "SD", "VT")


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
    """The office of a user's races up to ``year``, and a row for each seat in each election.

    Made-up districts with the House's kind of names and its calendar, as in the demo, are a House.

    Args:
        races: As ``read_races`` gives them.
        year: The election to forecast.
        asked: The office that the user named, or the House if they named none.
        term: The years in a term, in place of what the races show.
    """
    name = (_label(races) or UNNAMED) if asked == HOUSE else asked.name
    office = own_office(UNNAMED if name == HOUSE.key else name)
    chamber = parse_chamber(office.name)
    state = chamber.state if chamber else None
    rows = _with_seats(
        conformed(races).with_columns(pl.col("state").fill_null(state or pl.lit(None))), year
    )
    term = term_of(rows, office.name, term)
    if "seat" not in races.columns:
        rows = _told_apart(rows, term)
    office = replace(office, follows_nation=asked.follows_nation or state is not None)
    office = _calendar(office, rows, year, term)
    if office_meant(races, asked) == HOUSE and term == HOUSE.term and _like_the_house(rows):
        return HOUSE, _with_previous_years(rows, term).with_columns(office=pl.lit(HOUSE.key))
    rows = _with_previous_years(with_due_races(rows, office, year), term)
    rows = _with_presidents(_with_new_seats_noted(rows, year), office)
    rows = rows.with_columns(office=pl.lit(office.key))
    known = own_races(rows, office, year)
    return replace(office, seats=known.of(year).height + known.not_up(year).height), rows


def own_races(rows: pl.DataFrame, office: Office, year: int, as_of: dt.date | None = None) -> Races:
    """The races of a user's chamber. A special election on a day of its own only changes a holder.

    Its turnout and its mood are its own, so its share would mislead the model.
    """
    rows = placed(rows, office)
    day = pl.col("election")
    general = day == day.filter(_REGULAR).mode().max().over("year")
    seat_is_up = pl.col("seat").is_in(pl.col("seat").filter(_REGULAR).implode()).over("year")
    apart = pl.col("special") & (~general | seat_is_up).fill_null(pl.col("year") < year)
    party = pl.coalesce("winner", "certain")
    won = rows.filter(party.is_not_null(), ~(apart & (day > (as_of or dt.date.max))))
    holders = winners(won.sort("election", _REGULAR, maintain_order=True))
    return Races(rows.filter(~apart), public=False, office=office, holders=holders)


def _with_seats(rows: pl.DataFrame, year: int) -> pl.DataFrame:
    """Mark the special elections, say which seat each race is for, and give each seat a row."""
    named = pl.col("district").str.contains(_SPECIAL)
    races = pl.len().over("year")
    off_year = (races <= FEW_RACES * races.max()) & (pl.col("year") < year)
    special = pl.col("special").fill_null(False) | named | off_year
    rows = rows.with_columns(
        special=special, seat=pl.coalesce("seat", pl.col("district").str.replace(_SPECIAL, ""))
    )
    whole = pl.col("seat") == slates.DISTRICT
    count = pl.when(whole).then("seats").fill_null(1)
    places = rows.with_columns(place=pl.int_ranges(1, count + 1)).explode("place")
    names = ("district", "seat", "last_district")
    return places.with_columns(
        pl.when(whole)
        .then(slates.seat_name(pl.col(name), pl.col("place")))
        .otherwise(name)
        .alias(name)
        for name in names
    ).drop("place")


def term_of(rows: pl.DataFrame, name: str, term: int | None) -> int:
    """The ``term`` that was given, or that of the state's chamber, or that which ``rows`` show."""
    if term is not None:
        check_range("term", term, 1, LONGEST_TERM)
        return term
    chamber = parse_chamber(name)
    if chamber is None or chamber.state is None:
        return _term(rows.filter(_REGULAR))
    if chamber.upper:
        return 2 if chamber.state in _TWO_YEAR_SENATES else 4
    return 4 if chamber.state in _FOUR_YEAR_HOUSES else 2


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
        if recurring[gap] >= NEARLY_ALL:
            return gap
    return max(recurring, key=lambda gap: recurring[gap], default=gaps[0] if gaps else HOUSE.term)


def _told_apart(rows: pl.DataFrame, term: int) -> pl.DataFrame:
    """Where a name is up again within most of its terms, as a state is, it has several seats."""
    since = (pl.col("year") - pl.col("year").shift().over("seat")).alias("since")
    again = rows.filter(_REGULAR).sort("year").with_columns(since)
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
    """A seat's previous race is its last regular one in the table, if that is within a term."""
    year = pl.col("year")
    regular = pl.when(_REGULAR).then(year).shift().forward_fill().over("seat")
    ordered = rows.sort("year", _REGULAR, maintain_order=True)
    last = pl.max_horizontal(regular, year - term)
    rows = ordered.with_columns(pl.col("previous_year").fill_null(last))
    return rows.sort("year", "special", maintain_order=True)


def _with_new_seats_noted(rows: pl.DataFrame, year: int) -> pl.DataFrame:
    """Say where a race of ``year`` has no past under its name, as after a renaming."""
    new = (pl.col("year") == year) & (pl.col("year").min().over("seat") == year)
    text = pl.lit("a seat has no past, since no earlier race has its name")
    unexplained = new & pl.col("last_district").is_null() & pl.col("assumed").is_null()
    return rows.with_columns(assumed=pl.when(unexplained).then(text).otherwise("assumed"))


def _with_presidents(rows: pl.DataFrame, office: Office) -> pl.DataFrame:
    """Every race of a year has the same president, who is on record for a U.S. chamber."""
    president = pl.col("president").fill_null(pl.col("president").max().over("year"))
    if office.follows_nation:
        parties = {year: calendar.president_party(year) for year in rows["year"].unique()}
        president = president.fill_null(
            pl.col("year").replace_strict(parties, return_dtype=pl.String)
        )
    return rows.with_columns(president)


def _calendar(office: Office, rows: pl.DataFrame, year: int, term: int) -> Office:
    rows = rows.filter(_REGULAR | (pl.col("year") == year))
    usual = rows.drop_nulls("election").group_by("year").agg(pl.col("election").mode().max())
    days = [day for each, day in usual.sort("year").rows() if day != calendar.election_day(each)]
    interval = math.gcd(term, *(year - each for each in rows["year"].unique()))
    return replace(office, term=term, interval=interval, held_in=year, days=tuple(days))
