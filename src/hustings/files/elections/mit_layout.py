"""House returns in the layout of the MIT Election Data and Science Lab: a row per ballot line.

MIT's own file goes through :func:`candidates` and :func:`results`. A user's returns in the same
layout go through :func:`own_results`, which first clears them of all that is not a vote.
"""

from dataclasses import replace

import polars as pl

from hustings.core.districts import STATES
from hustings.core.names import normalise, with_readable_names
from hustings.core.offices import HOUSE
from hustings.core.spelling import identity_keys
from hustings.core.tables.races import SIDES
from hustings.errors import InputError
from hustings.files.elections.office_rows import (
    CONTEST,
    GENERAL,
    IS_SPECIAL,
    OTHER_OFFICE,
    OTHER_STAGE,
    YEAR,
    other_office,
    stages,
    year_columns,
)
from hustings.files.mends import mended
from hustings.files.reading import values
from hustings.files.reading.schema import (
    FLAG,
    INTEGER,
    PARTY,
    TEXT,
    WORDS,
    CellType,
    Column,
    Schema,
)
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_rows

OFFICE = HOUSE
FIRST_YEAR, LAST_YEAR = 1976, 2024

# What stands under ``candidate`` in a row that counts something else.
_TALLY = (
    r"(?i)^((ALL )?OTHERS?|OTHER WRITE.*|WRITE-?INS?\b.*|SCATTER(ING)?|(BLANK|VOID)(S| VOTE.*)?"
    r"|(OVER|UNDER) ?VOTES?|(EXHAUSTED|CONTINUING|BLANK|SPOILED|REJECTED) BALLOTS?"
    r"|(GRAND |SUB-?)?TOTALS?( .*)?|(BALLOTS|VOTES) CAST.*|REGISTERED VOTERS.*|TURNOUT)$"
)
_PARTIES = {
    "DEMOCRATIC-FARM-LABOR": "D",
    "INDEPENDENT-REPUBLICAN": "R",
    "REPUBLICAN, LIBERTARIAN": "R",
}
_CONTEST = ("year", "state", "seat", "special", "runoff")
_WHOLE = r"^((grand |district |county )?totals?( votes)?|all( \w+)?|combined)$"
_SLACK = 0.001  # MIT's own totals are out by a few votes
_MINOR_CANDIDATES = 0.1  # the share of a race's votes that a file may leave out unremarked


def _seat_number(table: Table, column: str) -> pl.Series:
    typed = values.words(table, column).str.replace(r"^(al|at.?large|statewide)$", "1")
    numbered = replace(table, frame=table.frame.with_columns(typed))
    return values.integers(numbered, column).clip(1)


_STATE = Column("state_po", TEXT, "The state's postal code.", required=True, filled=True)
_PARTY = Column(
    "party", PARTY, "The line's party.", also=("party_detailed", "party_simplified"), required=True
)
_VOTES = Column("candidatevotes", INTEGER, "The votes on this line.", required=True, filled=True)
_TOTAL_VOTES = Column("totalvotes", INTEGER, "All the votes in the race.")
# The columns that split a candidate's votes into parts.
_PARTS = (
    Column("mode", WORDS, "How the votes were cast.", also=("vote_type", "method")),
    Column("county_name", WORDS, "The county that they were cast in.", also=("county",)),
    Column("precinct", WORDS, "The precinct that they were cast in."),
    replace(_PARTY, type=WORDS),
)
RETURNS = Schema(
    "The results",
    (
        replace(YEAR, also=(), required=True),
        _STATE,
        Column(
            "district",
            CellType(pl.Int64, _seat_number),
            "The district's number, in which an at-large seat is 1.",
            required=True,
            filled=True,
        ),
        Column("candidate", TEXT, "The candidate, or what else is counted.", required=True),
        _PARTY,
        _VOTES,
        Column("runoff", FLAG, "Whether the votes are of a runoff."),
        IS_SPECIAL,
        Column("writein", FLAG, "Whether the name was written in."),
    ),
    consulted=(_TOTAL_VOTES, *_PARTS, *CONTEST),
    harmless=("state_fips", "state_cen", "state_ic", "fusion_ticket", "version"),
    headers=("candidatevotes",),
)


def is_house_layout(table: Table) -> bool:
    """Whether a table has the columns of MIT's House returns."""
    return all(table.find(name) for name in ("state_po", "candidate", "candidatevotes"))


def candidates(table: Table) -> pl.DataFrame:
    """One row per candidate: ``year, district, name, party, votes, final, write_in, independent``.

    Fusion lines are summed, and blank or spoilt ballots left out. ``party`` is D, R or null.
    ``final`` marks those in the deciding round, whose ``votes`` are from that round. ``votes`` is
    null where an unopposed candidate was not voted on. An ``independent`` has the ``party``
    that they sat with.
    """
    lines = _lines(table).filter(pl.col("state").is_in(list(STATES)), ~pl.col("tally"))
    lines = lines.with_columns(
        district=pl.col("state") + "-" + pl.col("seat").cast(pl.String).str.zfill(2),
        name=pl.col("name").str.replace_all(r"\\", ""),
    )
    # A special election counts only where it took the general election's place.
    special = pl.col("special")
    lines = lines.filter(~special | special.all().over("year", "district"))
    lines = mended(lines.with_columns(caucus=pl.lit(None, pl.String)), "medsl")
    keys = {name: normalise(name) for name in lines["name"].unique()}
    party, votes, runoff = pl.col("party"), pl.col("votes"), pl.col("runoff")
    people = (
        lines.sort("write_in", "votes", descending=[False, True], maintain_order=True)
        .group_by("year", "district", key=pl.col("name").replace_strict(keys))
        .agg(
            pl.col("name").first(),
            party=pl.coalesce(
                pl.col("caucus").first(), party.filter(party.is_in(["D", "R"])).first()
            ),
            votes=pl.when(runoff.any()).then(votes.filter(runoff).sum()).otherwise(votes.sum()),
            final=runoff.any(),
            write_in=pl.col("write_in").all(),
            independent=pl.col("caucus").is_not_null().any(),
        )
    )
    race = ("year", "district")
    return (
        mended(people, "medsl-totals")
        .sort(*race, "key")
        .drop("key")
        .with_columns(
            final=pl.col("final") | ~pl.col("final").any().over(race),
            votes=pl.when(votes.max().over(race) > 1).then(votes),
        )
    )


def results(people: pl.DataFrame) -> pl.DataFrame:
    """``year, district, dem_votes, rep_votes, dem_share, winner, independent`` for each race.

    Where a party had several candidates in the deciding round, its votes are summed. The share
    is null unless both parties were on that round's ballot.
    """
    party, votes = pl.col("party"), pl.col("votes")
    ranked = people.filter("final").sort("votes", "party", descending=True, nulls_last=True)
    ranked = ranked.filter(~pl.col("write_in") | pl.struct("year", "district").is_first_distinct())
    totals = ranked.group_by("year", "district").agg(
        dem_votes=votes.filter(party == "D").sum().replace(0, None),
        rep_votes=votes.filter(party == "R").sum().replace(0, None),
        winner=party.first(),
        independent=pl.col("independent").first(),
    )
    share = pl.col("dem_votes") / (pl.col("dem_votes") + pl.col("rep_votes"))
    return totals.with_columns(dem_share=share).sort("year", "district")


def own_results(table: Table) -> pl.DataFrame:
    """The :func:`results` of a user's returns, with each party's leading candidate."""
    table = _counted_rows(RETURNS.table(table))
    people = with_readable_names(candidates(table))
    races = results(people).drop("independent")
    best = people.sort("final", "votes", descending=True, nulls_last=True, maintain_order=True)
    for party, side in SIDES.items():
        names = best.filter(party=party).unique(["year", "district"], keep="first")
        names = names.select("year", "district", pl.col("name").alias(f"{side}_name"))
        races = races.join(names, on=["year", "district"], how="left")
    _refuse_unknown_winners(table, races, best)
    return races


def _lines(table: Table) -> pl.DataFrame:
    """Each row, typed. A ``tally`` counts something other than a candidate's votes."""
    lines = RETURNS.read(table).with_columns(pl.col(pl.Boolean).fill_null(False))
    return lines.select(
        "year",
        state=pl.col("state_po").str.to_uppercase(),
        seat="district",
        special="special",
        runoff="runoff",
        write_in="writein",
        name="candidate",
        party=pl.col("party").replace(_PARTIES),
        tally=pl.col("candidate").str.contains(_TALLY).fill_null(True),
        votes="candidatevotes",
    )


def _counted_rows(table: Table) -> Table:
    """The rows of candidates in the House general election, with each vote in just one of them."""
    table = _general_election_rows(table)
    parts = {f"part {column.name}": column for column in _PARTS if column.find(table)}
    lines = pl.DataFrame({part: column.read(table) for part, column in parts.items()})
    lines = lines.hstack(_lines(table).drop("party"))
    lines = lines.with_columns(identity_keys(lines["name"]))
    special = pl.col("special")
    beside_general = lines.select(special & ~special.all().over("year", "state", "seat"))[:, 0]
    table = table.set_aside(beside_general, "it is of a special election")
    lines = lines.filter(~beside_general)
    for part, column in parts.items():
        subtotals = _subtotals(table, lines, part, column)
        table = table.set_aside(subtotals, "it is the total of other rows")
        lines = lines.filter(~subtotals)
    _check_race_totals(table, lines)
    table = table.set_aside(lines["tally"], "it is a tally, not a candidate")
    keys = lines.filter(~pl.col("tally")).drop("votes", "tally")
    table.reject_repeats(keys.select("name", pl.exclude("name")), "the candidate", shown=1)
    return table


def _general_election_rows(table: Table) -> Table:
    table = without_total_rows(table, *year_columns(table))
    table = table.set_aside(other_office(table), OTHER_OFFICE)
    special = IS_SPECIAL.read(table).fill_null(False)  # MIT files Texas's of 1996 as primaries
    table = table.set_aside((stages(table) != GENERAL) & ~special, OTHER_STAGE)
    totals = values.words(table, _STATE.require(table)).str.contains(_WHOLE)
    table = table.set_aside(totals, "it is a tally, not a candidate")
    state = values.text(table, _STATE.require(table)).str.to_uppercase()
    _STATE.reject_where(table, ~state.str.contains("^[A-Z]{2}$"), "is not a state's code.")
    return table.set_aside(~state.is_in(list(STATES)), OTHER_OFFICE).without_copies()


def _subtotals(table: Table, lines: pl.DataFrame, part: str, column: Column) -> pl.Series:
    """The lines that are a candidate's total beside its parts in ``column``, which must add up."""
    whole, votes = pl.col(part).str.contains(_WHOLE).fill_null(False), pl.col("votes")
    others = [name for name in lines.columns if name.startswith("part ") and name != part]
    person = [*_CONTEST, "name", *others]
    subtotals, sums = lines.select(
        subtotal=whole & ~pl.col("tally") & (~whole).any().over(person),
        sum=votes.filter(~whole).sum().over(person),
    )
    wrong = subtotals & (lines["votes"] != sums)
    if wrong.any():
        name = table.typed_name(column.require(table))
        problem = (
            f"is a total, but the candidate's other rows by {name} add up to "
            f"{sums.filter(wrong)[0]:,}. Correct them, or keep only the total."
        )
        _VOTES.reject_where(table, wrong, problem)
    return subtotals


def _check_race_totals(table: Table, lines: pl.DataFrame) -> None:
    """Refuse more votes than a race's total, or so many fewer that the winner is in doubt."""
    votes, person = pl.col("votes"), ~pl.col("tally")
    stated = votes.filter(pl.col("name").str.contains(r"^total( votes( cast)?)?$")).sum()
    source = "its row of totals"
    if column := _TOTAL_VOTES.find(table):
        lines = lines.with_columns(total=_TOTAL_VOTES.read(table))
        by_county = pl.col("total").n_unique() > 1  # then it is not the race's
        stated = pl.when(~by_county).then(pl.col("total").first())
        source = f"its column {table.typed_name(column)!r}"
    each = lines.with_columns(own=votes.sum().over(*_CONTEST, "name"))
    leaders = pl.col("own").filter(person & pl.col("name").is_first_distinct()).top_k(2)
    races = each.group_by(_CONTEST, maintain_order=True).agg(
        stated=stated,
        counted=votes.filter(person).sum(),
        lead=2 * leaders.max() - leaders.sum(),
    )
    missing = pl.col("stated") - pl.col("counted")
    doubt = (missing > _MINOR_CANDIDATES * pl.col("stated")) & (missing > pl.col("lead"))
    wrong = races.filter(pl.col("stated") > 1, doubt | (-missing > _SLACK * pl.col("stated")))
    # MIT's own years are mended as a whole, ranked-choice rounds among them.
    for race in wrong.filter(pl.col("year") > LAST_YEAR).head(1).to_dicts():
        raise InputError(
            f"{table.origin}: the candidates in {race['state'].upper()}-{race['seat']:02d} in "
            f"{race['year']} have {race['counted']:,} votes, but {source} says {race['stated']:,}. "
            "Look for a missing or repeated row, or remove the total."
        )


def _refuse_unknown_winners(table: Table, races: pl.DataFrame, best: pl.DataFrame) -> None:
    """A seat won by neither party would silently count as one with no result."""
    neither = races.filter(pl.col("winner").is_null(), pl.col("year") > LAST_YEAR)
    leaders = best.join(neither, on=["year", "district"], how="semi", maintain_order="left")
    if leaders.height:
        year, district, name = leaders.select("year", "district", "name").row(0)
        raise InputError(
            f"{table.origin}: {name} leads in {district} in {year}, but is neither a Democrat nor "
            "a Republican. Give the party that they will sit with, or remove the race."
        )
