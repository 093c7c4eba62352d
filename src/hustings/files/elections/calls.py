"""Races that a user calls, typed as ``PA-07=D`` or listed in a file, and votes as they come in."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core.offices import HOUSE, Office
from hustings.errors import InputError
from hustings.files.elections import returns_layouts, returns_rows
from hustings.files.elections.office_rows import (
    CONTEST,
    DISTRICT,
    MAJOR_PARTY,
    YEAR,
    not_of,
    one_contest,
    other_office,
    race_names,
    refuse_several_years,
)
from hustings.files.elections.race_columns import RESULTS
from hustings.files.elections.race_files import read_results
from hustings.files.elections.returns_columns import LINE, RETURNS, VOTES
from hustings.files.elections.returns_results import race_name
from hustings.files.elections.shares import DEM_SHARE
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.schema import PARTY, CellType, Column, Schema
from hustings.files.reading.table import Table

FINISHED = 99
"""The percent counted at which a race is finished: wire services stop there for weeks."""

_COUNT = {
    "district": pl.String,
    "winner": pl.String,
    "dem_share": pl.Float64,
    "reporting": pl.Float64,
    "has_votes": pl.Boolean,
}


def _percent(table: Table, column: str) -> pl.Series:
    """From 0 to 100. A count that is only said to be over some figure is taken at that figure."""
    cells, marked = table.frame[column], False
    if cells.dtype == pl.String:
        marked = cells.str.ends_with("%").any()
        cells = cells.str.strip_chars_start(">≥ ").str.strip_chars_end("%+ ")
    percent = values.numbers(replace(table, frame=table.frame.with_columns(cells)), column)
    table.reject_where(~percent.is_between(0, 100), column, "is not a percent from 0 to 100.")
    if not marked and not (percent > 1).any():
        remedy = "could mean 1% of the votes, or all. Write 100 for all, or add % signs."
        table.reject_where(100 * percent >= FINISHED, column, remedy)
    return percent


REPORTING = Column(
    "reporting",
    CellType(pl.Float64, _percent),
    "The percent of the expected vote that is counted.",
    also=(
        *(
            f"{unit} {what}".strip()
            for what in ("reporting", "reported", "counted", "in")
            for unit in ("pct", "percent", "")
        ),
        *("reporting_pct", "expected_vote_pct", "eevp"),
    ),
)
_WINNER = Column(
    "winner", MAJOR_PARTY, "Empty until a call.", also=("party", "called"), required=True
)
CALLS = Schema(
    "The calls",
    (_WINNER,),
    consulted=(DISTRICT, *CONTEST, REPORTING),
    harmless=("precincts_reporting", "precincts_total", "total_precincts"),
    written_by=("RaceTable", "Postmortem"),
    doubtful=((r"\b(called|final|status)\b", "Leave the winner empty until a call."),),
    headers=RESULTS.headers,
)


def typed_calls(typed: Sequence[str]) -> list[tuple[str, str | float]]:
    """Each race with its winner or final share, from ``PA-07=D``, ``PA-07=0.52`` or ``=52%``."""
    calls: list[tuple[str, str | float]] = []
    for call in (call for text in typed for call in text.split(",")):
        district, equals, result = map(str.strip, call.partition("="))
        if not equals:
            raise InputError(f"A call must be like PA-07=D or PA-07=0.52; got {call!r}.")
        share = re.fullmatch(r"(\d*\.?\d+) ?(%?)", result)
        calls.append((district, float(share[1]) / (100 if share[2] else 1) if share else result))
    return calls


def has_votes(table: Table) -> bool:
    """Whether a table of calls has votes or shares, and not only winners."""
    return bool(table.find("dem_votes", "rep_votes", "dem_share") or VOTES.find(table))


def read_calls(source: Source | Table, offices: Sequence[Office] = (HOUSE,)) -> pl.DataFrame:
    """``district, winner``, of the rows that have a winner and are of one of ``offices``."""
    table = CALLS.table(source)
    table = table.set_aside(other_office(table, offices), not_of(offices))
    table = one_contest(table, DISTRICT, offices=offices)
    refuse_several_years(table)
    table = table.without_copies()
    districts = race_names(table, DISTRICT, offices)
    calls = districts.to_frame().hstack(CALLS.read(table)).drop_nulls()
    return _one_call_each(table, calls)


def read_count(table: Table, year: int, office: Office, among: Sequence[Office]) -> pl.DataFrame:
    """One office's races, from results in any layout with a column for the percent ``reporting``.

    Returns:
        - ``district``, and ``reporting``: the least in any of its rows; null if one does not say.
        - ``winner``: D, R or I, if the table marks one or the race is decided.
        - ``dem_share``: null until the race is finished and decided.
        - ``has_votes``: whether any are counted.
    """
    table.ignore(*table.find_each(*CALLS.harmless))
    by_candidate = returns_layouts.is_by_candidate(table)
    if by_candidate:
        table = returns_layouts.adapted(RETURNS.table(table))
    else:
        table.use(*returns_layouts.side_columns(table, "name"))
    table = returns_rows.general_elections(table, office, among)
    if table.frame.is_empty():
        return pl.DataFrame(schema=_COUNT)
    YEAR.reject_where(table, YEAR.read(table) != year, f"is not the forecast's year, {year}.")
    rows = returns_rows.races(table, office, year).select(
        race_name(office),
        REPORTING.read(table),
        winner=_marked_winners(table, by_candidate),
        has_votes=_any_counted(table),
        aside=pl.col("special") & (not office.statewide),
    )
    table.set_aside(rows["aside"], "it is of a special election")
    table, rows = table.filter(~rows["aside"]), rows.remove("aside")
    reporting, winner = pl.col("reporting"), pl.col("winner")
    _one_call_each(table, rows.select("district", "winner").drop_nulls())
    races = rows.group_by("district", maintain_order=True).agg(
        winner.max(),
        pl.when(~reporting.has_nulls()).then(reporting.min()),
        pl.col("has_votes").any(),
    )
    finished = races.filter(reporting >= FINISHED, "has_votes")["district"]
    if finished.is_empty():
        return races.with_columns(dem_share=pl.lit(None, pl.Float64)).select(*_COUNT)
    done = table.filter(rows["district"].is_in(finished.implode()))
    results = read_results(done, year, office).select("district", "dem_share", leader="winner")
    lead = (2 * pl.col("dem_share") - 1).abs().fill_null(1)
    decided = (winner == pl.col("leader")).fill_null(lead * reporting > 100 - reporting)
    return (
        races.join(results, "district", "left", maintain_order="left")
        .with_columns(
            winner.fill_null(pl.when(decided).then("leader")),
            pl.when(decided).then("dem_share"),
        )
        .select(*_COUNT)
    )


def _one_call_each(table: Table, calls: pl.DataFrame) -> pl.DataFrame:
    calls = calls.unique(maintain_order=True)
    for name in calls["district"].filter(calls["district"].is_duplicated()).head(1):
        raise InputError(f"{table.origin}: {name} is called for both parties. Keep one call.")
    return calls


def _marked_winners(table: Table, by_candidate: bool) -> pl.Series:
    """Each row's D, R or I, if it says who has won."""
    if by_candidate:
        side = RETURNS["caucus"].read(table).fill_null(LINE.read(table))
        side = side.replace_strict({"D": "D", "R": "R"}, default="I")
        return pl.select(pl.when(RETURNS["won"].read(table)).then(side)).to_series()
    known = PARTY.refusing(lambda party: ~party.is_in(["D", "R", "I"]), "must be D, R, I or empty.")
    return replace(_WINNER, type=known, required=False).read(table)


def _any_counted(table: Table) -> pl.Series:
    columns = [*returns_layouts.side_columns(table, "votes"), VOTES.find(table)]
    counts = [VOTES.type.read(table, column) > 0 for column in columns if column]
    if not counts:
        return DEM_SHARE.read(table).is_not_null()
    return pl.select(pl.any_horizontal(counts).fill_null(False)).to_series()
