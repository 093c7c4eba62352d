"""The columns of returns: a row for each candidate, or for each part of a candidate's votes."""

from dataclasses import replace

import polars as pl

from hustings.files.elections.office_rows import CONTEST, MAJOR_PARTY
from hustings.files.elections.race_columns import LEAN, SEATS
from hustings.files.elections.returns_large import LargeSchema
from hustings.files.reading import values
from hustings.files.reading.schema import (
    FLAG,
    INTEGER,
    NAME,
    PARTY,
    WORDS,
    CellType,
    Column,
)
from hustings.files.reading.table import Table

# MIT's file for the Senate has a TRRUE.
_YES = r"^(1|t|tr+ue|y|yes|x|\*|✓|✔|i|inc|incumbent|w|won|win|winner|(re-?)?elected)$"
_NO = r"^(0|f|false|n|no|c|challenger|o|open|l|lost|loss|loser|defeated|advanced|run-? ?off)$"
_NO_COUNT = r"(?i)^(\*+|unopposed|uncontested)$"  # a star hides a small precinct's votes
_LAST_ROUND = 999


def _mark(table: Table, column: str) -> pl.Series:
    typed = values.words(table, column).str.replace(r"[.,]0+$", "")
    table.reject_where(~typed.str.contains(f"{_YES}|{_NO}"), column, "must be yes or no.")
    return typed.str.contains(_YES)


def _votes(table: Table, column: str) -> pl.Series:
    cells = table.frame[column]
    if cells.dtype == pl.String:
        table = replace(table, frame=table.frame.with_columns(cells.str.replace(_NO_COUNT, "NA")))
    votes = values.integers(table, column)
    table.reject_where(votes < -1, column, "cannot be negative. Leave it empty if unknown.")
    return votes.replace(-1, None)  # MIT's mark for no count


def _round(table: Table, column: str) -> pl.Series:
    words = {"first": "1", "second": "2", "final": str(_LAST_ROUND), "last": str(_LAST_ROUND)}
    typed = values.words(table, column).str.replace_all(r" ?(round|choice) ?|[.,]0+$", "")
    numbers = typed.replace(words).str.extract(r"^(\d{1,3})(st|nd|rd|th)?$").cast(pl.Int64)
    table.reject_where(numbers.is_null() & typed.is_not_null(), column, "must be 1, 2... or final.")
    return numbers


def _seat(table: Table, column: str) -> pl.Series:
    seats = values.without_blanks(values.ids(table, column, required=False))
    table.reject_where(seats.str.contains(r"^#[A-Z]"), column, "is a spreadsheet's error.")
    return seats


def _day(table: Table, column: str) -> pl.Series:
    """Dates that all begin with 11/ are of November's elections."""
    in_november = values.text(table, column).str.starts_with("11/").all()
    return values.dates(table, column, month_first=in_november or None)


def _optional(name: str, kind: CellType, meaning: str, *also: str) -> Column:
    return Column(name, kind, meaning, also=also)


_SEAT = CellType(pl.String, _seat)
_MARK = CellType(pl.Boolean, _mark)

STATE = _optional("state_po", NAME, "The state.", "state", "state_abbrev")
SEAT = _optional("district", _SEAT, "The district.", "district_number", "seat", "race")
POST = _optional("post", _SEAT, "Which of a district's separate races it is.", "position", "seat")
RUNOFF = _optional("runoff", FLAG, "Whether the votes are of a runoff.")
ROUND = _optional(
    "round",
    CellType(pl.Int64, _round),
    "The round of a ranked-choice count.",
    *("rcv_round", "ranked_choice_round"),
)
DAY = _optional(
    "date", CellType(pl.Date, _day), "The day of the vote.", "election_date", "election_day"
)
CANDIDATE = Column(
    "name", NAME, "The candidate.", also=("candidate", "candidate_name"), required=True
)
LINE = Column(
    "party",
    PARTY,
    "The party on the ballot line.",
    also=("party_detailed", "party_simplified", "ballot_party"),
    required=True,
)
VOTES = Column(
    "votes",
    CellType(pl.Int64, _votes),
    "The votes on this line; empty for a coming election.",
    also=("candidatevotes", "vote_count"),
    required=True,
)
SIMPLE_PARTY = _optional("party_simplified", PARTY, "MIT's party, where the line has none.")
TOTAL = _optional("totalvotes", INTEGER, "All the votes in the race.", "total_votes")
PARTS = (
    _optional("county", WORDS, "The county of the votes.", "county_name", "parish", "locality"),
    _optional("town", WORDS, "Their town.", "jurisdiction_name", "municipality", "city"),
    _optional("ward", WORDS, "Their ward."),
    _optional("precinct", WORDS, "Their precinct.", "precinct_name", "precinct_code"),
    _optional("mode", WORDS, "How they were cast.", "vote_type", "method"),
)
"""The columns that split a candidate's votes into parts, from the coarsest to the finest."""

ABOUT = (
    _optional("seats", SEATS, "How many the race elects.", "magnitude", "num_seats"),
    _optional("write_in", _MARK, "Whether the name was written in."),
    _optional("won", _MARK, "Whether the candidate won.", "winner", "elected", "result"),
    _optional("incumbent", _MARK, "Whether they held the seat.", "is_incumbent"),
    _optional("caucus", MAJOR_PARTY, "The side that an independent stands for.", "side"),
    _optional("lean", LEAN, "The Democratic presidential share, less the nation's.", "pvi"),
)
RETURNS = LargeSchema(
    "The returns",
    (CANDIDATE, LINE, VOTES, *ABOUT),
    consulted=(*CONTEST, STATE, SEAT, POST, RUNOFF, ROUND, DAY, TOTAL, SIMPLE_PARTY, *PARTS),
    harmless=(
        *("state", "state_fips", "state_cen", "state_ic", "county_fips", "jurisdiction_fips"),
        *("fusion_ticket", "version", "dataverse", "readme_check", "status"),
        *("pct", "percent", "percentage", "share", "vote_share", "vote_pct", "precinct_code"),
        "unofficial",
    ),
    headers=(*VOTES.names, "candidate", "district"),
)
