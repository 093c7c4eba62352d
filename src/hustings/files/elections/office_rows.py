"""Which contest a row is of: the columns that say so, and the rows of the chosen offices."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core.districts import Statewide, parse_district, parse_statewide
from hustings.core.offices import (
    GOVERNOR,
    HOUSE,
    PRESIDENT,
    SENATE,
    UNNAMED,
    Office,
    marked_offices,
)
from hustings.core.spelling import identity_keys
from hustings.errors import InputError, some
from hustings.files.reading import values
from hustings.files.reading.schema import FLAG, INTEGER, PARTY, TEXT, WORDS, Column
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_rows

OTHER_OFFICE = "it is not of a voting House seat"
OTHER_STAGE = "it is of a primary or a runoff"

OTHER = "other"
"""An office or a stage that is never read."""
GENERAL, SPECIAL, RUNOFF = "general", "special", "runoff"

DISTRICT = Column("district", TEXT, "The race, such as PA-07 or GA.", required=True)
RACE = replace(DISTRICT, also=("seat", "race", "state"))
"""The same, in a table that has no other use for these names."""
YEAR = Column("year", INTEGER, "The year of the election.", also=("cycle",), filled=True)
OFFICE = Column("office", WORDS, "What the race is for.", also=("chamber", "contest", "race_type"))
STAGE = Column(
    "stage", WORDS, "General, primary, runoff or special.", also=("election_type", "election_stage")
)
_PRIMARY = Column("primary", FLAG, "Whether it is a primary.", also=("is_primary",))
IS_SPECIAL = Column("special", FLAG, "Whether the race is for the rest of a term.")
_STATE = Column("state", TEXT, "The state of a district given by its number.", also=("state_po",))
CONTEST = (YEAR, OFFICE, STAGE, _PRIMARY, IS_SPECIAL, _STATE)
"""The columns by which any table of races may say which contest a row is of."""

MAJOR_PARTY = PARTY.refusing(lambda party: ~party.is_in(["D", "R"]), "must be D, R or empty.")

_NOT_OF: dict[tuple[Office, ...], str] = {(HOUSE,): OTHER_OFFICE}  # it has delegates too
_US = r"(u\.? ?s\.?|united states)"
_REST = r"(,? \(?(special|class|race|seat|general|election)\b.*)?$"
_OFFICES = {
    HOUSE.key: (
        rf"^({_US} )?(h|house( of rep\w*\.?)?|rep(resentatives?|\.)?( (in|to) congress)?|cong\w*)"
        r"(,? (district|dist\.?|seat|race|ballot|[a-z]{2}-\d+|\d+)\b.*)?$|^generic"
    ),
    SENATE.key: rf"^({_US} )?(s|sen\.?|senate|senator){_REST}",
    GOVERNOR.key: rf"^(g|gov\.?|governor|governors|governorship|gubernatorial){_REST}",
    PRESIDENT.key: (
        rf"^({_US} )?(p|pres\.?|president|presidency|presidential|potus)"
        rf"( of the united states| ?(and|&|/) ?vice.*| electors?)?{_REST}"
    ),
    OTHER: (
        r"\b(state|sen|senat\w+|gov\w*|gubernatorial|pres\w*|assembly|delegates?|legislat\w+"
        r"|mayor\w*|attorney|secretary|treasurer|auditor|council|county|commissioner|judge|justice"
        r"|court|sheriff|amendment|referendum|proposition|measure)\b"
    ),
}
_STAGES = {
    GENERAL: r"^(g|ge|gen|(\d{4} )?general( election)?|regular|first round|(jungle|all.party).*)$",
    OTHER: r"^(p|pri|pre)\b|primary|caucus|convention|recall|run-? ?off [dr]$",
    RUNOFF: r"run-? ?off|^second round$",
    SPECIAL: r"special",
}


def office_keys(table: Table, offices: Sequence[Office] = (HOUSE,)) -> pl.Series:
    """The key of each row's office, or ``OTHER``; null where the table does not say.

    A user's chamber among ``offices`` is known by its name. If it has none, so is "House".
    """
    own = [office for office in offices if office.is_own]
    if not own:
        remedy = "is not a known office. Write US House, or another such as Senate or State House."
        return _kinds(table, OFFICE, _OFFICES, remedy)
    typed = identity_keys(OFFICE.read(table))
    keys = _first_fit(typed, _OFFICES)
    for office in own:
        if office.name == UNNAMED:
            keys = keys.replace(HOUSE.key, office.key)
        named = typed.is_in(identity_keys(pl.Series([office.name, office.key])).implode())
        keys = keys.scatter(named.arg_true(), office.key)
    return keys.scatter((keys.is_null() & typed.is_not_null()).arg_true(), OTHER)


def public_offices(typed: pl.Series) -> pl.Series:
    """The key of the public office that each of these lower-case labels names; else null."""
    return _first_fit(typed, _OFFICES).replace(OTHER, None)


def other_office(table: Table, offices: Sequence[Office] = (HOUSE,)) -> pl.Series:
    """Whether each row is of none of these offices. An empty cell is of one of them."""
    keys = office_keys(table, offices)
    return (~keys.is_in([office.key for office in offices])).fill_null(False)


def not_of(offices: Sequence[Office]) -> str:
    """Why a row of another office is set aside."""
    names = " or ".join(office.name for office in offices)
    return _NOT_OF.get(tuple(offices), f"it is of another office than {names}")


def stages(table: Table) -> pl.Series:
    """Each row's stage: ``GENERAL``, ``SPECIAL``, ``RUNOFF`` or ``OTHER``. Empty is general."""
    remedy = "is not a known stage. Write general, primary, runoff or special."
    found = _kinds(table, STAGE, _STAGES, remedy).fill_null(GENERAL)
    return found.scatter(_PRIMARY.read(table).arg_true(), OTHER)


def one_contest(
    table: Table,
    race: Column,
    *,
    sums: Sequence[str] = (),
    offices: Sequence[Office] = (HOUSE,),
) -> Table:
    """The general-election rows of a table by district, without its totals.

    Unless a statewide office is asked for, the table may be of any one office. Among several,
    ``offices`` are meant.

    Args:
        race: The column that names the races.
        sums: The names of any columns that must add up to a row of totals.
    """
    district = race.require(table)
    table = without_total_rows(table, district, *year_columns(table), sums=table.find_each(*sums))
    statewide = any(office.statewide for office in offices)
    if column := OFFICE.find(table):
        typed = OFFICE.read(table)
        own = any(office.is_own for office in offices)
        of_house = not own and typed.str.contains(_OFFICES[HOUSE.key]).any()
        if statewide or of_house or typed.has_nulls() or (own and typed.n_unique() > 1):
            table = table.set_aside(other_office(table, offices), not_of(offices))
        elif typed.n_unique() > 1:
            raise InputError(
                f"{table.origin} has rows for {some(typed.unique().sort())} in its column "
                f"{table.typed_name(column)!r}. Keep those of one office."
            )
    stage = stages(table)
    unwanted = stage != GENERAL
    if statewide:  # a special election for a statewide seat is held with the general one
        names = [parse_statewide(name or "") for name in values.text(table, district)]
        unwanted &= (stage != SPECIAL) | pl.Series([name is None for name in names])
    return table.set_aside(unwanted, OTHER_STAGE)


def race_names(table: Table, race: Column, offices: Sequence[Office] = (HOUSE,)) -> pl.Series:
    """Races as ``PA-07`` or, for a statewide office, ``GA`` and ``GA-special``.

    Beside the Senate's, a governor's race is ``GA-governor``. Any other seat keeps its typed name.
    """
    names = values.districts(table, race.require(table), house_only=False).alias(race.name)
    if not any(office.statewide for office in offices):
        return names
    special = (stages(table) == SPECIAL) | IS_SPECIAL.read(table).fill_null(False)
    keys, spelt = [office.key for office in offices], []
    marked = [office.key for office in marked_offices(offices)]
    typed_offices = office_keys(table, offices) if marked else [None] * len(names)
    for row, (name, flagged, key) in enumerate(zip(names, special, typed_offices, strict=True)):
        place = place_named(name, key, offices)
        if place and place.office not in (None, *keys):
            table.reject(row, race.require(table), f"is a race for {place.office}. Remove the row.")
        usual = Statewide(place.state, place.special or flagged).name if place else name
        if place and (meant := place.office or key or _only_statewide(offices)) in marked:
            usual += f"-{meant}"
        spelt.append(usual)
    return pl.Series(names.name, spelt, pl.String)


def _only_statewide(offices: Sequence[Office]) -> str | None:
    keys = [office.key for office in offices if office.statewide]
    return keys[0] if len(keys) == 1 else None


def place_named(name: str, key: str | None, offices: Sequence[Office]) -> Statewide | None:
    """The statewide race that is named. ``ME-02`` is the House's, unless the office's ``key`` or
    the name itself says otherwise."""
    for office in offices:
        place = office.other_place(name)
        said = key == office.key or office.key in name.lower() or HOUSE not in offices
        if place and (said or not parse_district(place)):
            return Statewide(place, office=office.key)
    return parse_statewide(name)


def rows_for(table: Table, office: Office, among: Sequence[Office]) -> Table:
    """The rows for ``office``, of a table that serves all of ``among``. There may be none.

    A row that names no office is of the House if its race is a House district.
    """
    if len(among) < 2:
        return table
    otherwise = next(one for one in (office, *among) if one.statewide or one.is_own)
    names = values.districts(table, DISTRICT.require(table), house_only=False)
    places = [place_named(name, None, among) for name in names]
    by_name = [
        (place and place.office) or (HOUSE.key if parse_district(name) else otherwise.key)
        for name, place in zip(names, places, strict=True)
    ]
    keys = office_keys(table, among).fill_null(pl.Series(by_name, dtype=pl.String))
    return table.filter(keys == office.key)


def year_columns(table: Table) -> list[str]:
    """The column of years, if there is one. It often comes first, so "Total" is typed in it."""
    return [column] if (column := YEAR.find(table)) else []


def refuse_several_years(table: Table) -> None:
    """Refuse a table that should be of one election, if a column shows that it is not."""
    for column in year_columns(table):
        years = values.ids(table, column, required=False)
        first = years.drop_nulls().first()
        if first is not None:
            remedy = f"is not the year of the rows above, {first!s}. Keep one election's rows."
            table.reject_where(years != first, column, remedy)


def _kinds(table: Table, column: Column, patterns: dict[str, str], remedy: str) -> pl.Series:
    typed = column.read(table)
    kinds = _first_fit(typed, patterns)
    unknown = kinds.is_null() & typed.is_not_null()
    if table.reading.own:  # nobody can ask a publisher, whose new words are not ours
        column.reject_where(table, unknown, remedy)
    return kinds.scatter(unknown.arg_true(), OTHER)


def _first_fit(typed: pl.Series, patterns: dict[str, str]) -> pl.Series:
    fits = (pl.when(typed.str.contains(rule)).then(pl.lit(key)) for key, rule in patterns.items())
    return pl.select(pl.coalesce(fits)).to_series()
