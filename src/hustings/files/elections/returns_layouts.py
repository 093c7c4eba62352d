"""Publishers' layouts of returns, each as one adapter onto ``RETURNS``.

MIT's files need none, since the schema knows their columns' names.
"""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from hustings.core.names import normalise
from hustings.files.elections.office_rows import OFFICE, STAGE, YEAR
from hustings.files.elections.returns_columns import CANDIDATE, DAY, LINE, STATE, TOTAL, VOTES
from hustings.files.reading import values
from hustings.files.reading.table import Table

_OPENELECTIONS_NAME = re.compile(r"(\d{4})(\d\d)(\d\d)__([a-z]{2})__(.+)")
_BY_MODE = r"(?i)absentee|early|election.?day|mail|provisional|advance|in.?person|machine|poll"
_KRAMER = ("chamber", "seat", "type", "result", "is_incumbent")
_STATES_WITH_POSTS = ("WA", "ID")
_WINNERS_AS_INCUMBENTS = 2025  # from this year, Kramer's file marks the winners
_PLACEHOLDERS = (1, 100)  # Princeton's votes for an unopposed candidate
_SIDES = {
    "dem": "D",
    "rep": "R",
    "ind": "I",
    "independent": "I",
    "lib": "Libertarian",
    "green": "Green",
}


def adapted(table: Table) -> Table:
    """A table in any known layout, with the columns of ``RETURNS``."""
    if is_by_race(table):
        return _princeton(table) if is_princeton(table) else by_candidate(table)
    if all(map(table.find, _KRAMER)):
        return _kramer(table)
    return _openelections(table) if _file_name(table) else table


def is_by_race(table: Table) -> bool:
    """Whether each row has both parties' votes."""
    return bool(table.find("dem_votes") and table.find("rep_votes"))


def is_princeton(table: Table) -> bool:
    """Whether it is the Princeton Gerrymandering Project's file of lower chambers."""
    return is_by_race(table) and all(map(table.find, ("d_voteshare", "party")))


def side_columns(table: Table, *kinds: str) -> list[str]:
    """A table's columns such as ``ind_votes``, of these kinds, or else of votes and names."""
    return table.find_each(*(f"{w}_{kind}" for w in _SIDES for kind in kinds or ("votes", "name")))


def is_by_candidate(table: Table) -> bool:
    """Whether each row has one candidate's votes."""
    if is_by_race(table) or table.find("dem_share"):
        return False
    found = [column for column in (CANDIDATE, LINE, VOTES) if column.find(table)]
    return len(found) > 1 and (VOTES in found or not table.find("winner"))


def is_as_reported(table: Table) -> bool:
    """Whether it is MIT's or OpenElections' copy of what each county reported.

    There, two precincts can share a name, and a total need not be the sum of its parts.
    """
    return bool(table.find("jurisdiction_fips") or _file_name(table))


def by_candidate(table: Table) -> Table:
    """A row for each side of a row that has ``dem_votes, rep_votes`` and perhaps ``ind_votes``."""
    sides, read = [], table.find_each("winner", "incumbent", *TOTAL.names)
    table.ignore(*table.find_each(*TOTAL.names))  # it includes minor candidates, who have no column
    for word, party in _SIDES.items():
        if not (votes := table.find(f"{word}_votes")):
            continue
        name = table.find(f"{word}_name")
        read += filter(None, (votes, name))
        cells = pl.select(
            name=values.names(table, name) if name else pl.lit(None, pl.String),
            party=pl.lit(party),
            votes=VOTES.type.read(table, votes),
            won=_is_party(table, "winner", party),
            incumbent=_is_party(table, "incumbent", party),
        )
        sides.append(cells)
    rest = table.frame.drop(set(read))
    long = replace(
        table,
        frame=pl.concat(rest.hstack(cells) for cells in sides),
        rows=pl.concat([table.rows] * len(sides)),
    )
    coming = (pl.col("votes").is_null() & pl.col("won").is_null()).all().over(long.rows)
    ran = (pl.col("votes") > 0) | pl.col("won") | pl.col("name").is_not_null()
    ran |= coming & pl.col("party").is_in(["D", "R"])
    ran_in = long.frame.select(ran.fill_null(False)).to_series()
    table.set_aside(~table.rows.is_in(long.rows.filter(ran_in).implode()), "it has no votes")
    return long.filter(ran_in)


def _is_party(table: Table, name: str, party: str) -> pl.Series | pl.Expr:
    column = table.find(name)
    if column is None:
        return pl.lit(None, pl.Boolean)
    return values.parties(table, column).replace({"1": "D", "-1": "R"}) == party


def _princeton(table: Table) -> Table:
    """A row per race of a lower chamber. ``Party`` is the winner's, and others have no votes."""
    columns = [table.require("dem_votes"), table.require("rep_votes")]
    dem, rep = (values.numbers(table, column).round() for column in columns)
    party = table.require("party")
    winner = values.parties(table, party).replace({"Other": "I", "Both": None})
    table.ignore(table.require("d_voteshare"))
    # An unopposed candidate's count may be made up, and so is a tie beside a third party's win.
    made_up = (dem + rep).is_in(list(map(float, _PLACEHOLDERS))) & (dem * rep == 0)
    counted = pl.when(~made_up & ~((winner == "I") & (dem == rep)).fill_null(False))
    frame = table.frame.drop(party).with_columns(
        counted.then(dem).alias(columns[0]),
        counted.then(rep).alias(columns[1]),
        ind_votes=pl.lit(None, pl.Int64),
        winner=winner,
        office=pl.lit("State House"),
    )
    return by_candidate(replace(table, frame=frame))


def _kramer(table: Table) -> Table:
    """Its ``seat`` is a post in two states. Elsewhere, one race's losers repeat under each seat."""
    seat, kind, flag = (table.require(name) for name in ("seat", "type", "is_incumbent"))
    table.use(seat, kind)
    table.ignore(*table.find_each("total_votes"))
    post = pl.when(STATE.read(table).is_in(_STATES_WITH_POSTS)).then(pl.col(seat))
    frame = table.frame.with_columns(
        post.alias(seat), pl.when(YEAR.read(table) < _WINNERS_AS_INCUMBENTS).then(flag)
    )
    frame = frame.drop(table.find_each("total_votes")).rename({kind: STAGE.name})
    table = replace(table, frame=frame)
    race, day = (
        table.find_each("state", "chamber", "district", "seat", "year", STAGE.name),
        pl.col(DAY.require(table)),
    )
    undated = frame.select(day.is_null() & day.is_not_null().any().over(race)).to_series()
    table = table.set_aside(undated, "it is of an undated round, beside a dated one")
    names = CANDIDATE.read(table)
    person = pl.struct(*race, day, "person", LINE.require(table))
    rows = table.frame.with_columns(
        person=names.replace({n: normalise(n) for n in names.drop_nulls()})
    )
    winners_first = rows.with_row_index().sort(
        table.require("result"), descending=True, nulls_last=True, maintain_order=True
    )
    repeats = winners_first.with_columns(repeat=~person.is_first_distinct()).sort("index")["repeat"]
    return table.set_aside(repeats, "it repeats a candidate of the same race")


def _file_name(table: Table) -> re.Match[str] | None:
    return _OPENELECTIONS_NAME.match(Path(table.origin).name.lower())


def _openelections(table: Table) -> Table:
    """One election, which a name such as ``20221108__oh__general__precinct.csv`` describes."""
    name = _file_name(table)
    assert name is not None
    year, month, day, state, kind = name.groups()
    by_mode = [column for column in table.frame.columns if re.search(_BY_MODE, column)]
    table.ignore(*by_mode)
    table = replace(table, frame=table.frame.drop(by_mode))  # their sum is in ``votes``
    stage = " ".join(word for word in ("special", "primary", "runoff") if word in kind)
    facts = {YEAR: year, DAY: f"{year}-{month}-{day}", STATE: state, STAGE: stage or "general"}
    OFFICE.require(table)
    lacking = {
        column.name: pl.lit(fact) for column, fact in facts.items() if not column.find(table)
    }
    return replace(table, frame=table.frame.with_columns(**lacking))
