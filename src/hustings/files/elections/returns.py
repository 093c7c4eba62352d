"""A user's returns in MIT's layout, a row per candidate, cleared of all that is not a vote."""

import polars as pl

from hustings.core.districts import STATES
from hustings.core.spelling import identity_keys
from hustings.errors import InputError
from hustings.files.elections import mit_layout
from hustings.files.elections.office_rows import (
    OTHER_OFFICE,
    OTHER_STAGE,
    other_office,
    other_stage,
    year_columns,
)
from hustings.files.reading import values
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_rows

_RACE = ("year", "state", "seat", "special", "runoff")
# Columns that split a candidate's votes into parts, beside the lines of several parties.
_PARTS = (("mode", "vote_type", "method"), ("county_name", "county"), ("precinct",))
_WHOLE = r"^((grand |district |county )?totals?( votes)?|all( \w+)?|combined)$"
_SLACK = 0.001  # MIT's own totals are out by a few votes
_MINOR_CANDIDATES = 0.1  # the share of a race's votes that a file may leave out unremarked


def counted_rows(table: Table) -> Table:
    """The rows of candidates in the House general election, with each vote in just one of them."""
    table = without_total_rows(table, *year_columns(table))
    table = table.set_aside(other_office(table), OTHER_OFFICE)
    special = mit_layout.flag(table, "special")  # MIT files Texas's elections of 1996 as primaries
    table = table.set_aside(other_stage(table) & ~special, OTHER_STAGE)
    state = values.text(table, table.require("state_po")).str.to_uppercase()
    totals = values.words(table, table.require("state_po")).str.contains(_WHOLE)
    table = table.set_aside(totals, "it is a tally, not a candidate")
    state = state.filter(~totals.fill_null(False))
    table.reject_where(
        ~state.str.contains("^[A-Z]{2}$"), table.require("state_po"), "is not a state's code."
    )
    table = table.set_aside(~state.is_in(list(STATES)), OTHER_OFFICE).without_copies()
    lines = _lines(table)
    replaced = pl.col("special") & ~pl.col("special").all().over("year", "state", "seat")
    table = table.set_aside(lines.select(replaced).to_series(), "it is of a special election")
    table = _without_subtotals(table)
    lines = _lines(table)
    _check_race_totals(table, lines)
    table = table.set_aside(lines["tally"], "it is a tally, not a candidate")
    keys = lines.filter(~pl.col("tally")).drop("votes", "tally")
    table.reject_repeats(keys.select("name", pl.exclude("name")), "the candidate", shown=1)
    return table


def _lines(table: Table) -> pl.DataFrame:
    names = values.text(table, table.require("candidate"))
    lines = {
        "year": values.integers(table, table.require("year"), required=True),
        "state": values.words(table, table.require("state_po")),
        "seat": mit_layout.seats(table),
        "special": mit_layout.flag(table, "special"),
        "runoff": mit_layout.flag(table, "runoff"),
        "write_in": mit_layout.flag(table, "writein"),
        "name": identity_keys(names),
        "tally": names.str.contains(mit_layout.TALLY).fill_null(True),
        "votes": values.integers(table, table.require("candidatevotes"), required=True),
    }
    parts = {column: values.words(table, column) for column in _part_columns(table)}
    return pl.DataFrame({f"part {column}": cells for column, cells in parts.items()} | lines)


def _part_columns(table: Table) -> list[str]:
    return [
        column for names in (*_PARTS, mit_layout.PARTY_COLUMNS) if (column := table.find(*names))
    ]


def _without_subtotals(table: Table) -> Table:
    """Where a candidate has a total beside its parts, check them, and keep one or the other."""
    for column in _part_columns(table):
        lines, part = _lines(table), f"part {column}"
        whole, votes = pl.col(part).str.contains(_WHOLE).fill_null(False), pl.col("votes")
        others = [name for name in lines.columns if name.startswith("part ") and name != part]
        person = [*_RACE, "name", *others]
        lines = lines.with_columns(
            beside=whole & ~pl.col("tally") & (~whole).any().over(person),
            parts=votes.filter(~whole).sum().over(person),
        )
        wrong = lines.select(pl.col("beside") & (votes != pl.col("parts"))).to_series()
        if wrong.any():
            problem = (
                f"is a total, but the candidate's other rows by {table.typed_name(column)} add up "
                f"to {lines['parts'].filter(wrong)[0]:,}. Correct them, or keep only the total."
            )
            table.reject_where(wrong, table.require("candidatevotes"), problem)
        table = table.set_aside(lines["beside"], "it is the total of other rows")
    return table


def _check_race_totals(table: Table, lines: pl.DataFrame) -> None:
    """Refuse more votes than a race's total, or so many fewer that the winner is in doubt."""
    votes, person = pl.col("votes"), ~pl.col("tally")
    stated = votes.filter(pl.col("name").str.contains(r"^total( votes( cast)?)?$")).sum()
    source = "its row of totals"
    if column := table.find("totalvotes"):
        lines = lines.with_columns(total=values.integers(table, column))
        by_county = pl.col("total").n_unique() > 1  # then it is not the race's
        stated = pl.when(~by_county).then(pl.col("total").first())
        source = f"its column {table.typed_name(column)!r}"
    each = lines.with_columns(own=votes.sum().over(*_RACE, "name"))
    leaders = pl.col("own").filter(person & pl.col("name").is_first_distinct()).top_k(2)
    races = each.group_by(_RACE, maintain_order=True).agg(
        stated=stated,
        counted=votes.filter(person).sum(),
        lead=2 * leaders.max() - leaders.sum(),
    )
    missing = pl.col("stated") - pl.col("counted")
    doubt = (missing > _MINOR_CANDIDATES * pl.col("stated")) & (missing > pl.col("lead"))
    wrong = races.filter(pl.col("stated") > 1, doubt | (-missing > _SLACK * pl.col("stated")))
    # MIT's own years are mended as a whole, ranked-choice rounds among them.
    for race in wrong.filter(pl.col("year") > mit_layout.LAST_YEAR).head(1).to_dicts():
        raise InputError(
            f"{table.origin}: the candidates in {race['state'].upper()}-{race['seat']:02d} in "
            f"{race['year']} have {race['counted']:,} votes, but {source} says {race['stated']:,}. "
            "Look for a missing or repeated row, or remove the total."
        )
