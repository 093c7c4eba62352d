"""Users' own tables of races and of results."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core import clock
from hustings.core.count import RACE
from hustings.core.districts import parse_district, parse_statewide
from hustings.core.offices import HOUSE, Office
from hustings.core.spelling import named_as
from hustings.core.tables.races import COLUMNS, SIDES, STATE, conformed
from hustings.errors import InputError, some
from hustings.files.elections import returns_layouts, returns_rows
from hustings.files.elections.office_rows import (
    DISTRICT,
    YEAR,
    one_contest,
    race_names,
    rows_for,
)
from hustings.files.elections.race_columns import (
    DEM_SUPPORT_SHARE,
    ELECTION,
    OTHER_VOTES,
    RACES,
    RESULTS,
    TOTAL_VOTES,
    seat_column,
)
from hustings.files.elections.returns_columns import DAY, PARTS, RETURNS
from hustings.files.elections.returns_results import own_results, race_name
from hustings.files.elections.returns_rows import NO_ELECTION, YEARS
from hustings.files.elections.shares import DEM_SHARE, DEM_SUPPORT, support_column
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.schema import Schema
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_rows
from hustings.wording import command

__all__ = ["YEARS", "fits", "has_history", "read_races", "read_results"]

# Of ten or more Democratic incumbents, no real table has a fifth who lost on Republican ground,
# or who are running where it is safe for Republicans.
_FEWEST_FLAGS, _MOST_UPSETS, _SAFE_LEAN = 10, 0.2, 0.08
_ROUNDED_SHARE = 0.00501  # one typed in whole points


def read_races(
    source: Source | Table, year: int | None, office: Office = HOUSE, among: Sequence[Office] = ()
) -> pl.DataFrame:
    """``year, district`` and whichever other columns of a table of races the source has.

    Args:
        source: A table in the layout of ``RACES``.
        year: The election that it must have races for, and that of every row if it has no ``year``
            column. With ``None``, any will do.
        office: The office whose rows are wanted. A table of a user's own chamber comes with its
            ``office`` as typed.
        among: All the offices that the table serves. It may then have no row for this one.
    """
    table = one_contest(RACES.table(source), DISTRICT, offices=among or [office])
    if not office.statewide:  # a state's lean is on record
        table.require("lean")
    table = rows_for(table, office, among)
    if table.frame.is_empty():
        return pl.DataFrame(schema=COLUMNS)
    races = _read(table, year or office.next_election(clock.today()), office)
    races = _with_seats_and_days(table, races, office)
    if "last_district" in races.columns and not office.statewide:
        seats = races["seat" if "seat" in races.columns else "district"].drop_nulls()
        races = races.with_columns(named_as(races["last_district"], seats))
    _check_incumbents(table, conformed(races))
    if year is None:
        return races
    # A user's history has a calendar of its own, unless it is of the public office.
    regular = races.filter(pl.col("year").is_in(office.elections(*YEARS)))
    if not has_history(races, year) or (2 * regular.height > races.height and fits(office, races)):
        _check_calendar(table, races["year"], office)
    if table.find("lean"):
        _check_leans(table, conformed(races), year)
    if not (races["year"] == year).any():
        raise InputError(
            f"{table.origin} has no races for {year}; its years are "
            f"{some(races['year'].unique().sort())}. Change the year, or write a table with "
            f"{command('races')}."
        )
    return races


def read_results(
    source: Source | Table, year: int, office: Office = HOUSE, among: Sequence[Office] = ()
) -> pl.DataFrame:
    """``year, district, dem_share, winner``, and any votes and names, of each deciding round.

    The source has a row for each candidate, as in ``RETURNS``; or one for each race, as in
    ``RESULTS``, with ``dem_share``, ``winner`` or both ``dem_votes`` and ``rep_votes``. Without a
    ``year`` column, every row is for ``year``. ``office`` and ``among`` are as in
    :func:`read_races`.
    """
    table = RESULTS.table(source)
    by_candidate = returns_layouts.is_by_candidate(table) or returns_layouts.is_princeton(table)
    if by_candidate:
        table = returns_layouts.adapted(RETURNS.table(table))
    else:
        labels = table.find_each("district", "state", "year")
        table = without_total_rows(table, *labels, sums=table.find_each("dem_votes", "rep_votes"))
    table = returns_rows.general_elections(table, office, among)
    if table.frame.is_empty():
        return pl.DataFrame(schema=COLUMNS)
    if by_candidate:
        return own_results(table, office, year)
    results = _by_race(table, office, year)
    if results["winner"].is_null().all():
        raise InputError(
            f"{table.origin} holds no results. It needs a column named 'dem_share' or 'winner', "
            "or both 'dem_votes' and 'rep_votes'."
        )
    return results


def _by_race(table: Table, office: Office, year: int) -> pl.DataFrame:
    """Each race's last row, as typed; but where it has votes, as they count."""
    keys = returns_rows.races(table, office, year)
    if not office.statewide:
        table = table.set_aside(keys["special"], "it is of a special election")
        keys = keys.filter(~pl.col("special"))
    _check_calendar(table, keys["year"], office)
    keys = keys.select("year", race_name(office), "round", DAY.read(table))
    has_votes = returns_layouts.is_by_race(table)
    places = [part.read(table) for part in PARTS if has_votes and part.find(table)]
    table.reject_repeats(keys.with_columns(places), "the race", shown=len(RACE))
    if has_votes:
        table.use(*returns_layouts.side_columns(table))
    rows = _with_outcome(_with_gaps_refused(table, RESULTS, keys))
    _check_outcomes(table, rows)
    last = rows.sort("round", "date", maintain_order=True).drop("round", "date")
    last = last.unique(RACE, keep="last", maintain_order=True)
    return _recounted(table, rows, last, office, year) if has_votes else last


def _recounted(
    table: Table, rows: pl.DataFrame, last: pl.DataFrame, office: Office, year: int
) -> pl.DataFrame:
    """The races of ``last``, with those that have votes counted from all of their ``rows``."""
    complete = pl.col("dem_votes") + pl.col("rep_votes") > 0
    countable = last.filter(complete)
    if len(returns_layouts.side_columns(table, "votes")) == len(SIDES):
        countable = countable.filter(pl.col("winner").ne_missing("I"))
    if countable.is_empty():
        return last
    of_countable = pl.struct(RACE).is_in(countable.select(RACE).to_struct().implode())
    table = table.filter(rows.select(complete.fill_null(False) & of_countable).to_series())
    counted = own_results(returns_layouts.by_candidate(_for_counting(table)), office, year)
    said = [name for name in ("lean_after", "unofficial", "decided", "independent") if name in last]
    counted = conformed(counted).update(last.select(*RACE, *said), on=RACE)
    uncounted = conformed(last.join(countable, on=RACE, how="anti"))
    columns = [*RACE, *(column.name for column in RESULTS.columns)]
    return pl.concat([counted, uncounted]).select(columns).sort(RACE)


def _for_counting(table: Table) -> Table:
    """Only the columns that say which race a row is of, and who had how many votes."""
    names = [column.find(table) for column in RETURNS.consulted]
    kept = {*names, *returns_layouts.side_columns(table), table.find("winner")}
    return replace(table, frame=table.frame.select(n for n in table.frame.columns if n in kept))


def has_history(races: pl.DataFrame, year: int) -> bool:
    """Whether a user's races have earlier elections with results, to learn from."""
    return races.filter(pl.col("year") < year)["dem_share"].count() > 0


def fits(office: Office, races: pl.DataFrame) -> bool:
    """Whether the races' names are those of a public office.

    One state's numbered districts are taken for its legislature's, unless the table says "house".
    """
    names = races["district"].unique()
    if office.statewide:
        return all(parse_statewide(name) or office.other_place(name) for name in names)
    if office != HOUSE or not all(parse_district(name) for name in names):
        return False
    marked = "office" in races.columns and (races["office"] == HOUSE.key).all()
    return marked or races.select(STATE.n_unique()).item() > 1


def _read(table: Table, year: int, office: Office) -> pl.DataFrame:
    years = YEAR.read(table)
    YEAR.reject_where(table, ~years.is_between(*YEARS), NO_ELECTION)
    keys = pl.DataFrame([years.fill_null(year), race_names(table, DISTRICT, [office])])
    table.reject_repeats(keys, "the race")
    return _with_outcome(_with_gaps_refused(table, RACES, keys))


def _with_gaps_refused(table: Table, schema: Schema, keys: pl.DataFrame) -> pl.DataFrame:
    """``keys`` and the table's columns. One party's votes without the other's mean nothing."""
    frame = keys.hstack(schema.read_present(table))
    if not table.find("dem_share", "dem_votes") and support_column(table, DEM_SUPPORT):
        frame = frame.with_columns(DEM_SUPPORT_SHARE.read(table))
    if table.find("dem_votes") and table.find("rep_votes"):
        outcome = conformed(frame)
        unsaid = outcome["dem_share"].is_null() & outcome["winner"].is_null()
        for name, other in (("dem_votes", "rep_votes"), ("rep_votes", "dem_votes")):
            gap = frame[name].is_null() & frame[other].is_not_null() & unsaid
            schema[name].reject_where(table, gap, "needs a count, or 0 if the party did not run.")
    return frame


def _with_outcome(frame: pl.DataFrame) -> pl.DataFrame:
    """Fill in the share from the votes and the winner from the share. 0 or 1 means unopposed."""
    dem, rep, typed, winner = conformed(frame)["dem_votes", "rep_votes", "dem_share", "winner"]
    share = pl.coalesce(typed, (dem / (dem + rep)).fill_nan(None))
    ahead = pl.when(share > 0.5).then(pl.lit("D")).when(share < 0.5).then(pl.lit("R"))
    return frame.with_columns(
        dem_share=pl.when(share.is_between(0, 1, closed="none")).then(share),
        winner=pl.coalesce(winner, ahead),
    )


def _with_seats_and_days(table: Table, races: pl.DataFrame, office: Office) -> pl.DataFrame:
    """Add ``seat`` and ``election`` if the table has them, and check its days against its years."""
    seat = seat_column(office)
    if seat.find(table):
        races = races.with_columns(seat.read(table))
        table.reject_repeats(races.select("year", pl.coalesce("seat", "district")), "the seat")
    if (column := ELECTION.find(table)) and _holds_days(table, column):
        races = races.with_columns(ELECTION.read(table))
        elsewhen = races["election"].dt.year() != races["year"]
        table.reject_where(elsewhen, column, "is not in the row's year.")
    if column := table.find("previous_year"):
        too_late = races["previous_year"] >= races["year"]
        table.reject_where(too_late, column, "must be before the row's year.")
    return races


def _holds_days(table: Table, column: str) -> bool:
    """A column ``election`` may as well hold years, or words such as "general"."""
    return bool(table.frame[column].cast(pl.String).str.contains(r"\d\D+\d|\d{5}").any())


def _check_calendar(table: Table, years: pl.Series, office: Office) -> None:
    if column := YEAR.find(table):
        held = [year for year in years.unique() if office.has_election(year)]
        table.reject_where(~years.is_in(held), column, NO_ELECTION)


def _check_leans(table: Table, races: pl.DataFrame, year: int) -> None:
    """The public table itself lacks some leans on new maps, and must read back."""
    excused = races["certain"].is_not_null() | races["winner"].is_not_null() | races["redrawn"]
    gaps = (races["year"] == year) & races["lean"].is_null() & ~excused.fill_null(False)
    remedy = "needs a value, such as 0.03 for a district 3 points more Democratic than the nation."
    table.reject_where(gaps, table.require("lean"), remedy)


def _check_incumbents(table: Table, races: pl.DataFrame) -> None:
    """Refuse 1 as a flag for any party's incumbent, where it would mean a Democrat in each."""
    flagged = races.filter(pl.col("incumbent") == 1)
    lost = pl.coalesce(pl.col("winner") == "R", pl.col("lean") < -_SAFE_LEAN)
    against = (lost & (pl.col("lean") < 0)).fill_null(False)
    if -1 in races["incumbent"] or flagged.height < _FEWEST_FLAGS:
        return
    if flagged.select(against.mean()).item() > _MOST_UPSETS:
        column = table.require("incumbent")
        remedy = (
            "would mean a Democratic incumbent, and no row has a Republican one. Write D or R for "
            "the party of the member who is running, and 0 for an open seat."
        )
        numeric = ~values.text(table, column).str.contains(r"(?i)^d")
        table.reject_where(
            numeric & races.select((pl.col("incumbent") == 1) & against)[:, 0], column, remedy
        )


def _check_outcomes(table: Table, results: pl.DataFrame) -> None:
    """Refuse a row of results that contradicts itself."""
    dem, rep, share, winner = conformed(results)["dem_votes", "rep_votes", "dem_share", "winner"]
    remedy = "is not the two-party share of the row's votes. Correct one, or remove the column."
    DEM_SHARE.reject_where(table, (share - dem / (dem + rep)).abs() > _ROUNDED_SHARE, remedy)
    behind = ((winner == "D") & (share < 0.5)) | ((winner == "R") & (share > 0.5))
    remedy = "has the smaller share. Give the share or votes of the deciding round."
    RESULTS["winner"].reject_where(table, behind, remedy)
    remedy = "is less than the two parties' votes. Correct the row."
    TOTAL_VOTES.reject_where(table, TOTAL_VOTES.read(table) < dem + rep, remedy)
    if len(returns_layouts.side_columns(table, "votes")) > len(SIDES):
        return
    remedy = "leaves room for someone else to have won. Give the leading one's as ind_votes."
    leader = dem.zip_with(dem > rep, rep).set(RESULTS["winner"].read(table).is_not_null(), None)
    TOTAL_VOTES.reject_where(table, TOTAL_VOTES.read(table) - dem - rep > leader, remedy)
    OTHER_VOTES.reject_where(table, OTHER_VOTES.read(table) > leader, remedy)
