"""The answers in a table of polls, whichever way they are laid out.

| Layout | Columns |
|---|---|
| A row per candidate | ``pct``, with ``party`` or ``candidate_name`` |
| A column per party | ``dem, rep, ind``, or the two-party ``dem_share`` alone |
| A column per candidate | ``Ada Quill (D)``, or ``Quill`` if the race's nominees are known |
| Two candidates a row | ``cand1_name, cand1_party, cand1_pct`` and the same for ``cand2`` |
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from hustings.core.parties import party_code
from hustings.files.elections import poll_columns as columns
from hustings.files.elections.shares import check_lone_share
from hustings.files.reading import values
from hustings.files.reading.own import column_key, column_words
from hustings.files.reading.schema import Schema
from hustings.files.reading.synonyms import with_synonyms
from hustings.files.reading.table import Table
from hustings.files.reading.unknown import is_ordinary

FIGURE = r"^\W*\d[\d.,]*([eE][-+]?\d+)?\s*%?\W*$"
"""A cell that could be a candidate's support."""

_MARKED = re.compile(
    r"(.+?)\s*(?:\((\w{1,12})(?:\W+(?:inc\w*\.?|write.in))?\)"
    r"|\s(democrat|democratic|republican|independent|libertarian|green))\W*",
    re.IGNORECASE,
)
# Words that show a column of numbers to hold something else than a candidate's support.
_NOT_SUPPORT = re.compile(
    r"\b(margin|lead|spread|net|change|swing|error|result|actual|adj\w*|approv\w*|fav\w*|sample)\b"
)
_MINOR = ("L", "G", "other")
# FiveThirtyEight's layout of 2016 has a column that begins with each of these for every candidate.
_RAW, _ADJUSTED = "rawpoll_", "adjpoll_"
_NOBODY = [column_key(name) for name in columns.NO_CANDIDATE]


@dataclass(frozen=True)
class _Choice:
    """A ``column`` of support, and whose it is: in the whole table, or in each row."""

    column: str
    name: pl.Series | str | None = None
    party: pl.Series | str | None = None


def is_by_answer(table: Table) -> bool:
    """Whether a table has a row for each candidate."""
    who = columns.ANSWER_PARTY.find(table) or columns.CANDIDATE.find(table)
    return bool(who and columns.SUPPORT.find(table))


def answers(table: Table, schema: Schema) -> pl.DataFrame:
    """``row, column, name, party, support`` for each figure that is of a candidate."""
    choices = _choices(table, schema)
    found = pl.concat(
        pl.DataFrame({"row": table.rows, "support": support}).with_columns(
            column=pl.lit(choice.column),
            name=pl.lit(choice.name, pl.String),
            party=pl.lit(choice.party, pl.String),
        )
        for choice, support in zip(choices, _supports(table, choices), strict=True)
    )
    if len(choices) == 1 and not is_by_answer(table):  # the two-party share
        name = columns.PARTY_NAMES["R"].read(table)
        rest = found.with_columns(name=name, party=pl.lit("R"), support=1 - pl.col("support"))
        found = pl.concat([found, rest])
    key = pl.col("name").str.to_lowercase().str.replace_all(r"[\W_]", "")
    nobody = (pl.col("party") == "NONE") | key.is_in(_NOBODY)
    return found.drop_nulls("support").remove(nobody)


def _choices(table: Table, schema: Schema) -> list[_Choice]:
    if table.find("cand1_pct"):
        return [
            _Choice(
                table.require(f"cand{n}_pct"),
                values.names(table, table.require(f"cand{n}_name")),
                values.parties(table, table.require(f"cand{n}_party")),
            )
            for n in (1, 2)
        ]
    if is_by_answer(table):
        return [_of_each_row(table)]
    choices = _of_parties(table)
    taken = {choice.column: choice.party for choice in choices}
    choices += _of_candidates(table, schema, taken)
    sides = {choice.party for choice in choices if isinstance(choice.party, str)}
    if "R" not in sides and table.find("dem_share"):
        column = columns.DEM.require(table)
        check_lone_share(table, column)
        _reject_blanks(table, column)
        return [_Choice(column, columns.PARTY_NAMES["D"].read(table), "D")]
    contenders = [choice.column for choice in choices if choice.party not in _MINOR]
    if len(contenders) < 2:
        contenders = [columns.DEM.require(table), columns.REP.require(table)]
        table.reject(0, next(x for x in contenders if x not in taken), "is not a share.")
    if len(contenders) == 2:  # among more, an empty cell is a candidate who was not asked about
        for column in contenders:
            _reject_blanks(table, column)
    return choices


def _reject_blanks(table: Table, column: str) -> None:
    table.reject_where(values.names(table, column).is_null(), column, values.NEEDS_A_VALUE)


def _of_each_row(table: Table) -> _Choice:
    column, typed = columns.SUPPORT.require(table), columns.CANDIDATE.read(table)
    if columns.ANSWER_PARTY.find(table):
        parties = columns.ANSWER_PARTY.read(table)
        _reject_blanks(table.filter(parties.is_in(["D", "R"]).fill_null(False)), column)
        return _Choice(column, typed, parties)
    _reject_blanks(table, column)
    people = pl.DataFrame(
        map(_candidate, typed), {"name": pl.String, "party": pl.String}, orient="row"
    )
    return _Choice(column, people["name"], people["party"])


def _of_parties(table: Table) -> list[_Choice]:
    """A column called "Democrat" may hold the candidates' names, beside one of figures."""
    choices = []
    for party, support in columns.PARTY_SUPPORT.items():
        found = table.find_each(*with_synonyms(support.names))
        figures = [column for column in found if _has_figures(table, column)]
        names = columns.PARTY_NAMES[party].read(table)
        if figures:
            for column in set(found) - set(figures):
                names = names.fill_null(values.names(table, column))
            choices.append(_Choice(figures[0], names, party))
    return choices


def _of_candidates(table: Table, schema: Schema, taken: Mapping[str, object]) -> list[_Choice]:
    """The columns that are named after candidates, beside those ``taken`` for parties.

    A bare name counts only where the table has no other pair of contenders.
    """
    known = [name for column in (*schema.columns, *schema.consulted) for name in column.names]
    keys = set(map(column_key, with_synonyms((*known, *schema.harmless))))
    choices = []
    for column in table.frame.columns:
        words = column_words(column)
        if column.startswith(_ADJUSTED):
            table.ignore(column)
        spoken_for = column in taken or column_key(column) in keys or is_ordinary(column)
        doubtful = any(re.search(pattern, words) for pattern, _ in schema.doubtful)
        if not (spoken_for or doubtful or _NOT_SUPPORT.search(words)):
            choices.append(_Choice(column, *_candidate(column.removeprefix(_RAW))))
    choices = [
        x for x in choices if x.party not in taken.values() and _has_figures(table, x.column)
    ]
    marked = [choice for choice in choices if choice.party is not None]
    if len(marked) > 1 or {"D", "R"} & {*taken.values()}:
        return marked
    bare = [choice for choice in choices if choice.party is None]
    return marked + [x for x in bare if values.as_text(table, x.column).str.contains(FIGURE).any()]


def _candidate(text: str | None) -> tuple[str | None, str | None]:
    """The name and the party in ``Ada Quill (D)``, ``Ada Quill Democratic``, ``Quill`` or ``D``."""
    if text is not None and party_code(text) in ("D", "R", "I"):
        return None, party_code(text)
    match = _MARKED.fullmatch(unicodedata.normalize("NFKC", text or ""))
    if match is None or (match[3] == "Green" and " " not in match[1]):  # that is a surname
        return text, None
    name = None if match[1].lower() == "generic" else match[1]
    return name, party_code(match[2] or match[3])


def _has_figures(table: Table, column: str) -> bool:
    return bool(values.as_text(table, column).str.contains(r"\d").any())


def _supports(table: Table, choices: list[_Choice]) -> list[pl.Series]:
    """Shares from 0 to 1. All of a table's figures are fractions, or all are percentages.

    A minor candidate may have 1% or less. For a major party's in a table of percentages, such a
    figure could be a fraction, and is refused.
    """
    typed = [values.as_text(table, choice.column).str.replace(r"^<\s*", "") for choice in choices]
    marked = [cells.str.contains(r"%\W*$").fill_null(False) for cells in typed]
    bare = [cells.str.replace(r"\s*%\W*$", "") for cells in typed]
    plain = replace(table, frame=table.frame.with_columns(bare))
    numbers = [values.numbers(plain, choice.column) for choice in choices]
    in_percent = any(((x > 1) & ~signs).any() for x, signs in zip(numbers, marked, strict=True))
    supports = []
    for choice, figures, signs in zip(choices, numbers, marked, strict=True):
        remedy = "is not a share from 0 to 1 or 100%."
        table.reject_where(~figures.is_between(0, 100), choice.column, remedy)
        if in_percent and not columns.is_published(table):
            major = pl.select(pl.lit(choice.party, pl.String).is_in(["D", "R"])).to_series()
            remedy = (
                "could be a fraction or a percentage. Use one form in the table, or add % signs."
            )
            small = figures.is_between(0, 1, closed="right") & ~signs & major
            table.reject_where(small, choice.column, remedy)
        supports.append((figures / 100).zip_with(signs | in_percent, figures))
    return supports
