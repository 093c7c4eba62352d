"""Summing a candidate's votes over precincts and modes, so that each vote counts once.

The functions take ``lines`` whose ``at`` is each one's position in the table.
"""

from typing import NamedTuple

import polars as pl

from hustings.core.names import likeness, normalise
from hustings.errors import InputError
from hustings.files.elections.returns_columns import PARTS, TOTAL, VOTES
from hustings.files.elections.returns_layouts import is_as_reported
from hustings.files.reading.table import Table

RACE = ("year", "district", "special")
ROUND = (*RACE, "round")

# What stands in place of a name, in a row that counts something else.
_OTHER_VOTES = (
    r"(all )?others?( candidates?| votes)?|scatter(ed|ing)?( votes)?|misc(ellaneous)?\.?"
    r"|((other|un\w+|invalid|scatter\w*|total|rejected) )?write.?ins?\b.*|not assigned"
    r"|(blank|void|invalid|spoiled|null)(s| ?votes?.*|/.*)?"
    r"|(total )?(over|under).?vote[sd]?( ballots)?"
    r"|(exhausted|inactive|blank|spoiled|rejected|unresolved) ballots?|exhausted"
    r"|none of (these candidates|the above)"
)
_SUMS = (
    r"(grand |sub-?|contest )?totals?( .*)?|((total )?(ballots|votes)|times) (cast|counted).*"
    r"|continuing ballots|registered voters.*|turnout|cast votes"
)
_RACE_TOTAL = r"^total( votes( cast)?)?$"
_WHOLE = r"\b(sub-?)?totals?\b|^(all( (\w+ies|precincts|wards|modes|votes))?|combined|cumulative)$"
_SLACK = 0.001  # MIT's own totals are out by a few votes
_SUBTOTAL = "it is the total of other rows"


class _Spelling(NamedTuple):
    """One way in which a race's rows write a name, and the ``places`` that do so."""

    person: str
    name: str
    party: str | None
    places: list[int]

    def could_be(self, other: "_Spelling") -> bool:
        alike = {self.party, other.party} != {"D", "R"} and likeness(self.name, other.name) > 0
        return alike and set(self.places).isdisjoint(other.places)


def summed(table: Table, lines: pl.DataFrame, *, check_after: int) -> pl.DataFrame:
    """A row for each ballot line of each round, without tallies, totals or the columns of parts.

    Args:
        table: The rows that ``lines`` were read from. Those that are not counted are set aside.
        lines: Each row, typed, with those of ``PARTS`` that the table has.
        check_after: The last year whose faults are a publisher's. Up to it, totals are not checked,
            and a race that lists a candidate twice is set aside.
    """
    parts = [column.name for column in PARTS if column.name in lines.columns]
    lines = _with_kinds(lines.with_row_index("at"))
    is_person = pl.col("kind") == "person"
    lines = _with_one_name(lines, parts)
    for finest in reversed(range(len(parts) + 1)):
        lines = _without_subtotals(table, lines, [*parts, "line"][: finest + 1])
    _check_race_totals(table, lines.filter(pl.col("year") > check_after))
    lines = _kept(table, lines, is_person, "it is a tally, not a candidate")
    if not is_as_reported(table):
        keys = ("person", *ROUND, "line", "write_in", *parts)
        mixed = pl.struct(keys).is_duplicated().any().over(RACE) & (pl.col("year") <= check_after)
        lines = _kept(table, lines, ~mixed, "its race has two rounds that are not told apart")
        repeated = table.filter(_among(table, lines))
        repeated.reject_repeats(lines.select(keys), "the candidate", shown=1)
    votes, about = pl.col("votes"), pl.exclude(*parts, "at", "kind", "total", "votes", "rows")
    return (
        lines.group_by(*ROUND, "person", "line", "write_in", maintain_order=True)
        .agg("rows", about.drop_nulls().first(), votes=pl.when(votes.count() > 0).then(votes.sum()))
        .drop("person", "line")
    )


def _among(table: Table, lines: pl.DataFrame) -> pl.Series:
    return pl.repeat(False, table.frame.height, eager=True).scatter(lines["at"], True)


def _kept(table: Table, lines: pl.DataFrame, keep: pl.Expr, reason: str) -> pl.DataFrame:
    """The lines to ``keep``. The table lists the rest."""
    unwanted = lines.filter(~keep)
    if unwanted.is_empty():
        return lines
    table.set_aside(_among(table, unwanted), reason)
    return lines.filter(keep)


def _with_kinds(lines: pl.DataFrame) -> pl.DataFrame:
    """Add ``kind``: a ``person``, ``other`` votes, or a ``sum``; and a key for each ``person``."""
    names = lines["name"].drop_nulls().unique()
    plain = pl.lit(names).str.to_lowercase().str.strip_chars("[]():* ")
    kind = (
        pl.when(plain.str.contains(f"^({_OTHER_VOTES})$"))
        .then(pl.lit("other"))
        .when(plain.str.contains(f"^({_SUMS})$"))
        .then(pl.lit("sum"))
        .otherwise(pl.lit("person"))
    )
    keys = pl.Series([normalise(name) for name in names], dtype=pl.String)
    known = pl.select(name=names, kind=kind, person=keys)
    nameless = pl.col("party").is_in(["D", "R", "I"]) & ~pl.col("write_in")
    return lines.join(known, "name", "left", maintain_order="left").with_columns(
        pl.col("person").fill_null(pl.col("party")),
        pl.col("kind").fill_null(
            pl.when(nameless).then(pl.lit("person")).otherwise(pl.lit("other"))
        ),
        line=pl.col("line").str.to_lowercase(),
    )


def _with_one_name(lines: pl.DataFrame, parts: list[str]) -> pl.DataFrame:
    """Counties spell a name differently. Like names that never share a place are one person's."""
    places = [part for part in parts if part != "mode"]
    if not places:
        return lines
    party = pl.col("party")
    people = (
        lines.filter(pl.col("kind") == "person", pl.col("name").is_not_null())
        .group_by(*RACE, "person")
        .agg(
            pl.first("name"),
            pl.sum("votes"),
            party=party.filter(party.is_in(["D", "R"])).first(),
            places=pl.struct(*places).hash().unique(),
        )
        .sort("votes", "person", descending=True)
    )
    merged = []
    for race, rivals in people.group_by(RACE):
        known: list[_Spelling] = []
        for one in map(_Spelling._make, rivals.select(_Spelling._fields).rows()):
            same = [other for other in known if one.could_be(other)]
            if len(same) == 1:
                merged.append((*race, one.person, same[0].person, same[0].name))
            else:
                known.append(one)
    schema = lines.select(*RACE, "person", same="person", usual="name").schema
    found = lines.join(
        pl.DataFrame(merged, schema, orient="row"), [*RACE, "person"], "left", maintain_order="left"
    )
    found = found.with_columns(
        person=pl.coalesce("same", "person"), name=pl.coalesce("usual", "name")
    )
    return found.drop("same", "usual")


def _without_subtotals(table: Table, lines: pl.DataFrame, parts: list[str]) -> pl.DataFrame:
    """Drop a candidate's total over the last of ``parts``, where its parts stand beside it.

    A row that names no such part is a total only if it equals their sum.
    """
    *coarser, part = parts
    labels = lines[part].drop_nulls().unique()
    says_total = pl.col(part).is_in(labels.filter(labels.str.contains(_WHOLE)).implode())
    lines = lines.with_columns(said=says_total.fill_null(False))
    said, votes = pl.col("said"), pl.col("votes")
    blank = pl.col(part).is_null() & (part != "line")
    if not 0 < lines.select((said | blank).sum()).item() < lines.height:
        return lines.drop("said")
    sums = {"stated": said, "unplaced": blank, "sum": ~said & ~blank}
    person = [*ROUND, "person", *coarser]
    lines = lines.with_columns(
        **{name: (votes * rows).sum().over(person) for name, rows in sums.items()},
        beside=said.any().over(person) & (~said).any().over(person),
    )
    stated, rest = pl.col("stated"), pl.col("sum") + pl.col("unplaced")
    wrong = lines.filter("beside", said, stated != rest, kind="person")
    if wrong.height and not is_as_reported(table):
        problem = (
            f"is a total, but the candidate's other rows by {part} add up to "
            f"{wrong.select(rest).item(0, 0):,}. Correct them, or keep only the total."
        )
        VOTES.reject_where(table, _among(table, wrong), problem)
    unsaid = blank & (pl.col("unplaced") == pl.col("sum")) & (pl.col("sum") > 0)
    lines = _kept(table, lines, ~(pl.col("beside") & said & (stated <= rest)) & ~unsaid, _SUBTOTAL)
    incomplete = pl.col("beside") & ~said & (stated > rest)
    lines = _kept(table, lines, ~incomplete, "it is a part of a total that is given")
    return lines.drop("said", "beside", *sums)


def _check_race_totals(table: Table, lines: pl.DataFrame) -> None:
    """Refuse more votes than a race's total, or so many fewer that the winner is in doubt."""
    votes, kind, total = pl.col("votes"), pl.col("kind"), pl.col("total")
    each = lines.group_by(*ROUND, "person", "kind", maintain_order=True).agg(
        votes.sum(), pl.first("seats"), total=total.max(), varies=total.drop_nulls().n_unique() > 1
    )
    stated = votes.filter(pl.col("person").str.contains(_RACE_TOTAL)).sum()
    source = "its row of totals"
    if column := TOTAL.find(table):
        of_race = ~pl.col("varies").any() & (total.drop_nulls().n_unique() == 1)  # not a county's
        stated, source = (
            pl.when(of_race).then(total.max()),
            f"its column {table.typed_name(column)!r}",
        )
    leaders = votes.filter(kind == "person").top_k(2)
    races = each.group_by(ROUND, maintain_order=True).agg(
        pl.max("seats"),
        stated=stated,
        counted=votes.filter(kind == "person").sum(),
        other=votes.filter(kind == "other").sum(),
        lead=2 * leaders.max() - leaders.sum(),
    )
    missing = pl.col("stated") - pl.col("counted")
    one_round = pl.len().over(RACE) == 1  # of several, the total may be any one's
    doubt = (missing - pl.col("other") > pl.col("lead")) & one_round
    excess = (-missing > _SLACK * pl.col("stated")) & (not is_as_reported(table))
    wrong = races.filter(doubt | excess, pl.col("stated") > 1, pl.col("seats").fill_null(1) == 1)
    for race in wrong.head(1).to_dicts():
        raise InputError(
            f"{table.origin}: the candidates in {race['district']} in {race['year']} have "
            f"{race['counted']:,} votes, but {source} says {race['stated']:,}. Look for a missing "
            "or repeated row, or remove the total."
        )
