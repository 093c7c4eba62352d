"""Users' own tables of races and of results."""

from collections.abc import Callable, Sequence

import polars as pl

from hustings.core import clock
from hustings.core.names import with_readable_names
from hustings.core.offices import HOUSE, Office
from hustings.core.parties import party_code
from hustings.core.tables.races import COLUMNS, SIDES, SIGN, conformed
from hustings.errors import InputError, some
from hustings.files.elections import mit_layout
from hustings.files.elections.office_rows import (
    not_of,
    one_contest,
    other_office,
    race_names,
    rows_of,
)
from hustings.files.elections.race_places import fits, place_columns
from hustings.files.elections.returns import counted_rows
from hustings.files.elections.shares import support_column, two_party_share
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table, read_table

Reader = Callable[[Table, str], pl.Series]

YEARS = (1900, 2200)
"""The first and last year that a user's table may have."""

_NO_ELECTION = "is not an election year, such as 2024."
_ROUNDED_SHARE = 0.00501  # one typed in whole points
_INCUMBENTS = {"1": 1, "+1": 1, "-1": -1, "−1": -1, "0": 0, "open": 0, "no": 0, "neither": 0}


def read_races(
    source: Source, year: int | None, office: Office = HOUSE, among: Sequence[Office] = ()
) -> pl.DataFrame:
    """``year, district`` and whichever other columns of a table of races the source has.

    Args:
        year: The election that it must have races for, and that of every row if it has no ``year``
            column. With ``None``, any will do.
        office: The office whose rows are wanted. A table of a user's own chamber comes with its
            ``office`` as typed.
        among: All the offices that the table serves. It may then have no row for this one.
    """
    table = read_table(source, expect=("district",), name="The races table")
    district = table.require("district")
    if not office.statewide:  # a state's lean is on record
        table.require("lean")
    table = rows_of(
        one_contest(table, district, offices=among or [office]), district, office, among
    )
    if table.frame.is_empty():
        return pl.DataFrame(schema=COLUMNS)
    races = _read(table, year or office.next_election(clock.today()), office, _BEFORE | _AFTER)
    races = races.with_columns(**place_columns(table, races, office))
    if year is None:
        return races
    # A user's history has a calendar of its own, unless it is of the public office.
    regular = races.filter(pl.col("year").is_in(office.elections(*YEARS)))
    if not has_history(races, year) or (2 * regular.height > races.height and fits(office, races)):
        _check_calendar(table, races["year"], office)
    # The public table itself lacks some leans on new maps, and must read back.
    rows = conformed(races)
    excused = rows["certain"].is_not_null() | rows["winner"].is_not_null() | rows["redrawn"]
    gaps = (rows["year"] == year) & rows["lean"].is_null() & ~excused.fill_null(False)
    remedy = "needs a value, such as 0.03 for a district 3 points more Democratic than the nation."
    if table.find("lean") or has_history(races, year):
        table.reject_where(gaps, table.require("lean"), remedy)
    if not (races["year"] == year).any():
        raise InputError(
            f"{table.origin} has no races for {year}; its years are "
            f"{some(races['year'].unique().sort())}. Change the year, or write a table with "
            "`hustings races`."
        )
    return races


def read_results(
    source: Source, year: int, office: Office = HOUSE, among: Sequence[Office] = ()
) -> pl.DataFrame:
    """``year, district, dem_share, winner``, and any votes and names, from either layout.

    One layout is MIT's, for the House. The other has ``district`` and one of ``dem_share``,
    ``winner`` or both ``dem_votes`` and ``rep_votes``. Without a ``year`` column, every row is for
    ``year``. ``office`` and ``among`` are as in :func:`read_races`.
    """
    table = read_table(source, expect=("district",), name="The results")
    offices, nothing = among or [office], pl.DataFrame(schema=COLUMNS)
    if mit_layout.is_house_layout(table):
        if HOUSE not in offices:
            raise InputError(
                f"{table.origin} is in MIT's layout, which is read only for the House. Give a row "
                "per race, with district, dem_votes and rep_votes."
            )
        return _from_mit_layout(table) if office == HOUSE else nothing
    district = table.require("district")
    votes = tuple(filter(None, map(table.find, ("dem_votes", "rep_votes"))))
    table = one_contest(table, district, sums=votes, offices=offices)
    table = table.set_aside(other_office(table, offices), not_of(offices))
    table = rows_of(table, district, office, among)
    if table.frame.is_empty():
        return nothing
    results = _read(table, year, office, {"dem_name": _name, "rep_name": _name} | _AFTER)
    _check_calendar(table, results["year"], office)
    _check_outcomes(table, results)
    if results["winner"].is_null().all():
        raise InputError(
            f"{table.origin} holds no results. It needs a column named 'dem_share' or 'winner', "
            "or both 'dem_votes' and 'rep_votes'."
        )
    return results


def has_history(races: pl.DataFrame, year: int) -> bool:
    """Whether a user's races have earlier elections with results, to learn from."""
    return races.filter(pl.col("year") < year)["dem_share"].count() > 0


def _from_mit_layout(table: Table) -> pl.DataFrame:
    people = with_readable_names(mit_layout.candidates(counted_rows(table)))
    results = mit_layout.results(people).drop("independent")
    best = people.sort("final", "votes", descending=True, nulls_last=True, maintain_order=True)
    for party, side in SIDES.items():
        names = best.filter(party=party).unique(["year", "district"], keep="first")
        names = names.select("year", "district", pl.col("name").alias(f"{side}_name"))
        results = results.join(names, on=["year", "district"], how="left")
    _refuse_unknown_winners(table, results, best)
    return results


def _read(table: Table, year: int, office: Office, readers: dict[str, Reader]) -> pl.DataFrame:
    years = pl.repeat(year, table.frame.height, dtype=pl.Int64, eager=True)
    if column := table.find("year", "cycle"):
        years = values.integers(table, column, required=True)
        table.reject_where(~years.is_between(*YEARS), column, _NO_ELECTION)
    district = race_names(table, table.require("district"), [office])
    keys = pl.DataFrame({"year": years, "district": district})
    table.reject_repeats(keys, "the race")
    found = {name: column for name in readers if (column := table.find(name))}
    if not {"dem_share", "dem_votes"} & found.keys() and _has_support(table):
        found["dem_share"] = str(support_column(table, "dem"))
    frame = keys.with_columns(
        readers[name](table, column).alias(name) for name, column in found.items()
    )
    if {"dem_votes", "rep_votes"} <= found.keys():
        outcome = conformed(frame)
        unsaid = outcome["dem_share"].is_null() & outcome["winner"].is_null()
        for name, other in (("dem_votes", "rep_votes"), ("rep_votes", "dem_votes")):
            gap = frame[name].is_null() & frame[other].is_not_null() & unsaid
            table.reject_where(gap, found[name], "needs a count, or 0 if the party did not run.")
    return _with_outcome(frame)


def _check_calendar(table: Table, years: pl.Series, office: Office) -> None:
    if column := table.find("year", "cycle"):
        held = [year for year in years.unique() if office.has_election(year)]
        table.reject_where(~years.is_in(held), column, _NO_ELECTION)


def _refuse_unknown_winners(table: Table, results: pl.DataFrame, best: pl.DataFrame) -> None:
    """A seat won by neither party would silently count as one with no result."""
    neither = results.filter(pl.col("winner").is_null(), pl.col("year") > mit_layout.LAST_YEAR)
    leaders = best.join(neither, on=["year", "district"], how="semi", maintain_order="left")
    if leaders.height:
        year, district, name = leaders.select("year", "district", "name").row(0)
        raise InputError(
            f"{table.origin}: {name} leads in {district} in {year}, but is neither a Democrat nor "
            "a Republican. Give the party that they will sit with, or remove the race."
        )


def _has_support(table: Table) -> bool:
    """Whether there are shares under ``dem`` or the like, and not the candidates' names."""
    column = support_column(table, "dem")
    return bool(column and table.frame[column].cast(pl.String).str.contains(r"\d").any())


def _check_outcomes(table: Table, results: pl.DataFrame) -> None:
    """Refuse a row of results that contradicts itself."""
    dem, rep, share, winner = conformed(results)["dem_votes", "rep_votes", "dem_share", "winner"]
    if column := table.find("dem_share"):
        remedy = "is not the two-party share of the row's votes. Correct one, or remove the column."
        table.reject_where((share - dem / (dem + rep)).abs() > _ROUNDED_SHARE, column, remedy)
    if column := table.find("winner"):
        behind = ((winner == "D") & (share < 0.5)) | ((winner == "R") & (share > 0.5))
        remedy = "has the smaller share. Give the share or votes of the deciding round."
        table.reject_where(behind, column, remedy)
    if column := table.find("total_votes", "total"):
        remedy = "is less than the two parties' votes. Correct the row."
        table.reject_where(values.integers(table, column) < dem + rep, column, remedy)


def _with_outcome(frame: pl.DataFrame) -> pl.DataFrame:
    """Fill in the share from the votes and the winner from the share. 0 or 1 means unopposed."""
    dem, rep, typed, winner = conformed(frame)["dem_votes", "rep_votes", "dem_share", "winner"]
    share = pl.coalesce(typed, (dem / (dem + rep)).fill_nan(None))
    ahead = pl.when(share > 0.5).then(pl.lit("D")).when(share < 0.5).then(pl.lit("R"))
    return frame.with_columns(
        dem_share=pl.when(share.is_between(0, 1, closed="none")).then(share),
        winner=pl.coalesce(winner, ahead),
    )


def _lean(table: Table, column: str) -> pl.Series:
    lean = values.numbers(table, column)
    remedy = (
        "is not a lean. Give the district's Democratic two-party share less the nation's, "
        "such as 0.03 or -0.12."
    )
    table.reject_where(lean.abs() > _LARGEST_LEAN, column, remedy)
    if lean.count() >= 20 and (lean.drop_nulls() > 0.1).all():
        table.reject(lean.is_not_null().arg_true()[0], column, remedy + " Every row is positive.")
    return lean


def _incumbent(table: Table, column: str) -> pl.Series:
    typed = values.text(table, column).str.to_lowercase().str.replace(r"[.,]0+$", "")
    words = _INCUMBENTS | dict.fromkeys(values.BLANKS, 0)
    codes = [0 if word is None else words.get(word, SIGN.get(party_code(word))) for word in typed]
    incumbent = pl.Series(codes, dtype=pl.Int64)
    remedy = "must be D or 1, R or -1, or 0 for an open seat."
    table.reject_where(incumbent.is_null(), column, remedy)
    return incumbent


def _major_party(table: Table, column: str) -> pl.Series:
    party = values.parties(table, column)
    table.reject_where(~party.is_in(list(SIGN)), column, "must be D, R or empty.")
    return party


def _winner(table: Table, column: str) -> pl.Series:
    party = values.parties(table, column)
    table.reject_where(~party.is_in([*SIGN, "I"]), column, "must be D, R, I or empty.")
    return party


def _weight(table: Table, column: str) -> pl.Series:
    weights = values.numbers(table, column)
    table.reject_where(weights <= 0, column, "must be above 0: what the race counts for.")
    if weights.count():
        table.reject_where(weights.is_null(), column, "needs a weight, as other rows have one.")
    return weights


def _name(table: Table, column: str) -> pl.Series:
    typed = values.ids(table, column, required=False)
    return pl.select(
        pl.when(~typed.str.to_lowercase().is_in(values.BLANKS)).then(typed)
    ).to_series()


def _at_least_zero(read: Reader) -> Reader:
    def checked(table: Table, column: str) -> pl.Series:
        amounts = read(table, column)
        table.reject_where(amounts < 0, column, "cannot be negative. Leave it empty if unknown.")
        return amounts

    return checked


_LARGEST_LEAN = 0.65
_BEFORE: dict[str, Reader] = {
    "lean": _lean,
    "incumbent": _incumbent,
    "freshman": values.flags,
    "last_district": values.optional_districts,
    "redrawn": values.flags,
    "certain": _major_party,
    "dem_name": _name,
    "rep_name": _name,
    "dem_receipts": _at_least_zero(values.money),
    "rep_receipts": _at_least_zero(values.money),
    "president": _major_party,
    "incumbent_icpsr": _name,
    "incumbent_score": values.numbers,
    "holder_unknown": values.flags,
    "assumed": _name,
    "weight": _weight,
    "special": values.flags,
    "appointed": values.flags,
    "dem_person": _name,
    "rep_person": _name,
    "independent": _major_party,
    "voters": _at_least_zero(values.integers),
}
_AFTER: dict[str, Reader] = {
    "dem_votes": _at_least_zero(values.integers),
    "rep_votes": _at_least_zero(values.integers),
    "dem_share": two_party_share,
    "winner": _winner,
    "lean_after": _lean,
    "unofficial": values.flags,
    "decided": values.dates,
}
