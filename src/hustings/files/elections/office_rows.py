"""The rows of a table of races that are of the chosen offices, and their races' names."""

from collections.abc import Sequence

import polars as pl

from hustings.core.districts import Statewide, parse_district, parse_statewide
from hustings.core.offices import GOVERNOR, HOUSE, SENATE, UNNAMED, Office
from hustings.core.spelling import identity_keys
from hustings.errors import InputError, some
from hustings.files.reading import values
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_rows

OTHER_OFFICE = "it is not of a voting House seat"
OTHER_STAGE = "it is of a primary or a runoff"

OTHER = "other"
"""An office or a stage that is never read."""
GENERAL, SPECIAL, RUNOFF = "general", "special", "runoff"

OFFICE_COLUMNS = ("office", "chamber", "contest", "race_type")
_STAGE_COLUMNS = ("stage", "election_type", "election_stage")
_US = r"(u\.? ?s\.?|united states)"
_REST = r"(,? \(?(special|class|race|seat|general|election)\b.*)?$"
_OFFICES = {
    HOUSE.key: (
        rf"^({_US} )?(h|house( of rep\w*\.?)?|rep(resentatives?|\.)?( (in|to) congress)?|cong\w*)"
        r"(,? (district|dist\.?|seat|race|ballot|[a-z]{2}-\d+|\d+)\b.*)?$|^generic"
    ),
    SENATE.key: rf"^({_US} )?(s|sen\.?|senate|senator){_REST}",
    GOVERNOR.key: rf"^(g|gov\.?|governor|governors|governorship|gubernatorial){_REST}",
    OTHER: (
        r"\b(state|sen|senat\w+|gov\w*|gubernatorial|pres\w*|assembly|delegates?|legislat\w+"
        r"|mayor\w*|attorney|secretary|treasurer|auditor|council|county|commissioner|judge|justice"
        r"|court|sheriff|amendment|referendum|proposition|measure)\b|^p$"
    ),
}
_STAGES = {
    GENERAL: r"^(g|ge|gen|(\d{4} )?general( election)?|jungle.*)$",
    OTHER: r"^(p|pri)$|primary|caucus|convention|recall",
    RUNOFF: r"run-? ?off",
    SPECIAL: r"special",
}


def office_keys(table: Table, offices: Sequence[Office] = (HOUSE,)) -> pl.Series:
    """The key of each row's office, or ``OTHER``; null where the table does not say.

    A user's chamber among ``offices`` is known by its name. If it has none, so is "House".
    """
    column = table.find(*OFFICE_COLUMNS)
    remedy = "is not a known office. Write US House, or another such as Senate or State House."
    own = next((office for office in offices if office.is_own), None)
    if own is None or column is None:
        return _kinds(table, column, _OFFICES, remedy)
    typed = identity_keys(values.words(table, column))
    ours = typed.is_in(identity_keys(pl.Series([own.name, own.key])).implode())
    public = _first_fit(typed, _OFFICES)
    if own.name == UNNAMED:
        public = public.replace(HOUSE.key, own.key)
    unknown = pl.when(typed.is_not_null()).then(pl.lit(OTHER))
    return pl.select(pl.coalesce(pl.when(ours).then(pl.lit(own.key)), public, unknown)).to_series()


def other_office(table: Table, offices: Sequence[Office] = (HOUSE,)) -> pl.Series:
    """Whether each row is of none of these offices. An empty cell is of one of them."""
    keys = office_keys(table, offices)
    return (~keys.is_in([office.key for office in offices])).fill_null(False)


def not_of(offices: Sequence[Office]) -> str:
    """Why a row of another office is set aside."""
    if list(offices) == [HOUSE]:
        return OTHER_OFFICE
    return f"it is of another office than {' or '.join(office.name for office in offices)}"


def stages(table: Table) -> pl.Series:
    """Each row's stage: ``GENERAL``, ``SPECIAL``, ``RUNOFF`` or ``OTHER``. Empty is general."""
    remedy = "is not a known stage. Write general, primary, runoff or special."
    found = _kinds(table, table.find(*_STAGE_COLUMNS), _STAGES, remedy).fill_null(GENERAL)
    if column := table.find("primary", "is_primary"):
        found = found.scatter(values.flags(table, column).arg_true(), OTHER)
    return found


def other_stage(table: Table) -> pl.Series:
    """Whether each row is of a primary, a runoff or a special election."""
    return stages(table) != GENERAL


def one_contest(
    table: Table,
    district: str,
    *,
    sums: tuple[str, ...] = (),
    offices: Sequence[Office] = (HOUSE,),
) -> Table:
    """The general-election rows of a table by district, without its totals.

    Unless a statewide office is asked for, the table may be of any one office. Among several,
    ``offices`` are meant.

    Args:
        district: The column that names the races.
        sums: The columns that must add up to a row of totals.
    """
    table = without_total_rows(table, district, *year_columns(table), sums=sums)
    statewide = any(office.statewide for office in offices)
    if column := table.find(*OFFICE_COLUMNS):
        typed = values.words(table, column)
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


def race_names(table: Table, column: str, offices: Sequence[Office] = (HOUSE,)) -> pl.Series:
    """Races as ``PA-07`` or, for a statewide office, ``GA`` and ``GA-special``.

    Any other seat keeps its typed name.
    """
    names = values.districts(table, column, house_only=False)
    if not any(office.statewide for office in offices):
        return names
    special = stages(table) == SPECIAL
    if marked := table.find("special"):
        special |= values.flags(table, marked).fill_null(False)
    keys, spelt = [office.key for office in offices], []
    for row, (name, flagged) in enumerate(zip(names, special, strict=True)):
        race = parse_statewide(name)
        if race and race.office not in (None, *keys):
            table.reject(row, column, f"is a race for {race.office}. Remove the row.")
        spelt.append(Statewide(race.state, race.special or flagged).name if race else name)
    return pl.Series(names.name, spelt, pl.String)


def rows_of(table: Table, column: str, office: Office, among: Sequence[Office]) -> Table:
    """The rows for ``office``, of a table that serves all of ``among``. There may be none."""
    if len(among) < 2:
        return table
    statewide = next(one for one in (office, *among) if one.statewide)
    names = values.districts(table, column, house_only=False)
    by_name = [HOUSE.key if parse_district(name) else statewide.key for name in names]
    keys = office_keys(table, among).fill_null(pl.Series(by_name, dtype=pl.String))
    return table.filter(keys == office.key)


def year_columns(table: Table) -> list[str]:
    """The column of years, if there is one. It often comes first, so "Total" is typed in it."""
    return [column] if (column := table.find("year", "cycle")) else []


def refuse_several_years(table: Table) -> None:
    """Refuse a table that should be of one election, if a column shows that it is not."""
    for column in year_columns(table):
        years = values.ids(table, column, required=False)
        first = years.drop_nulls().first()
        if first is not None:
            remedy = f"is not the year of the rows above, {first!s}. Keep one election's rows."
            table.reject_where(years != first, column, remedy)


def _kinds(table: Table, column: str | None, patterns: dict[str, str], remedy: str) -> pl.Series:
    if column is None:
        return pl.repeat(None, table.frame.height, dtype=pl.String, eager=True)
    typed = values.words(table, column)
    kinds = _first_fit(typed, patterns)
    unknown = kinds.is_null() & typed.is_not_null()
    if table.reading.own:  # nobody can ask a publisher, whose new words are not ours
        table.reject_where(unknown, column, remedy)
    return kinds.scatter(unknown.arg_true(), OTHER)


def _first_fit(typed: pl.Series, patterns: dict[str, str]) -> pl.Series:
    fits = (pl.when(typed.str.contains(rule)).then(pl.lit(key)) for key, rule in patterns.items())
    return pl.select(pl.coalesce(fits)).to_series()
