"""The columns of each layout of polls."""

from dataclasses import replace
from functools import partial

import polars as pl

from hustings.core.parties import party_code
from hustings.files.elections.office_rows import CONTEST, IS_SPECIAL
from hustings.files.elections.shares import DEM_SUPPORT, REP_SUPPORT
from hustings.files.reading import values
from hustings.files.reading.schema import (
    FLAG,
    ID,
    INTEGER,
    NAME,
    PARTY,
    SHARE,
    TEXT,
    WORDS,
    CellType,
    Column,
    Schema,
)
from hustings.files.reading.table import Table

POPULATIONS = {
    **dict.fromkeys(("lv", "likely", "likely voters", "likely voter"), "lv"),
    **dict.fromkeys(("rv", "v", "voters", "registered", "registered voters"), "rv"),
    **dict.fromkeys(("a", "adults", "all adults"), "a"),
}

_MAX_SAMPLE = 10_000_000
_SAMPLE_OF = r"(?i)^(.*\d)\s*(lv|rv|a)$"  # as in "800 LV"
# Each party's committees and leadership super PACs, or its name or mark in a sponsor's.
_SIDES = {
    "D": r"\b(dccc|dnc|dscc|hmp|house majority (pac|forward)|democrat(s|ic)?)\b|\((d|dem)\)",
    "R": r"\b(nrcc|rnc|nrsc|clf|congressional leadership fund|republicans?|gop)\b|\((r|rep)\)",
}
_NO_SIDE = r"^(no|n|false|0|non-? ?partisan|neither|bipartisan|public|media)$"
_SOME_SIDE = r"^(yes|y|true|t|1|x|partisan|internal)$"


def sponsors(table: Table) -> pl.Series:
    """``D`` or ``R`` for a poll paid for by one side, by its mark, its sponsor or its firm."""
    mark = PARTISAN.read(table)
    firms_mark = POLLSTER.read(table).str.to_lowercase().str.extract(r"\((d|r)\)$")
    found = sides(mark).fill_null(sides(_SPONSOR.read(table))).fill_null(sides(firms_mark))
    unsaid = mark.str.contains(_SOME_SIDE) & found.is_null()
    PARTISAN.reject_where(table, unsaid, "does not say which side paid. Write D or R.")
    return pl.select(pl.when(~mark.str.contains(_NO_SIDE).fill_null(False)).then(found))[:, 0]


def sides(typed: pl.Series) -> pl.Series:
    """The one party that each cell names, if it names one."""
    codes = typed.replace({word: party_code(word) for word in typed.drop_nulls().unique()})
    dem, rep = (typed.str.contains(_SIDES[side]) | (codes == side) for side in "DR")
    return pl.select(pl.when(dem & ~rep).then(pl.lit("D")).when(rep & ~dem).then(pl.lit("R")))[:, 0]


def _day(table: Table, column: str, month_first: bool | None = None) -> pl.Series:
    days = values.dates(table, column, month_first=month_first)
    remedy = "is not a poll's date. Check the year."
    table.reject_where(~days.dt.year().is_between(1930, 2198), column, remedy)
    return days


def _sample_size(table: Table, column: str) -> pl.Series:
    counts = table
    if table.frame[column].dtype == pl.String:
        bare = pl.col(column).str.replace(_SAMPLE_OF, "$1")
        counts = replace(table, frame=table.frame.with_columns(bare))
    sizes = values.money(counts, column)  # counts, like dollars, are typed with separators
    remedy = "is not a sample size. Correct it, or leave the cell empty if it is not known."
    table.reject_where(~sizes.is_between(1, _MAX_SAMPLE), column, remedy)
    return sizes


def _sample_population(table: Table, column: str) -> pl.Series:
    return values.text(table, column).str.extract(_SAMPLE_OF, 2).str.to_lowercase()


def _population(table: Table, column: str) -> pl.Series:
    typed = values.words(table, column)
    known = typed.replace_strict(POPULATIONS, default=None, return_dtype=pl.String)
    unknown = known.is_null() & typed.is_not_null()
    table.reject_where(unknown, column, "must be lv, rv or a (adults), or be left empty.")
    return known


def _percent(table: Table, column: str) -> pl.Series:
    return values.numbers(table, column) / 100


_DAY = CellType(pl.Date, _day)
_US_DAY = CellType(pl.Date, partial(_day, month_first=True))
_PERCENT = CellType(pl.Float64, _percent)

PLACE = Column(
    "district",
    TEXT,
    "The race, or US for the generic ballot.",
    also=("location", "seat_number", "seat", "cd", "race", "state"),
    required=True,
)
STATE = Column("state", WORDS, "The race's state.")
SEAT_NAME = Column("seat_name", WORDS, "A Senate seat's class.")
POLLSTER = Column("pollster", NAME, "The firm.")
PARTISAN = Column("partisan", WORDS, "The side that paid, if one did.", also=("sponsor_party",))
_SPONSOR = Column("sponsor", WORDS, "Who paid.", also=("sponsors", "client", "paid_by"))
_SAMPLE_SIZE = Column("sample_size", CellType(pl.Float64, _sample_size), "How many were asked.")
SAMPLE_POPULATION = replace(_SAMPLE_SIZE, type=CellType(pl.String, _sample_population))
"""The population in a sample size such as ``800 LV``."""
QUESTION = Column("question_id", ID, "What the answers to one question share.")

_SURVEY = (
    Column("poll_id", ID, "What the questions of one poll share.", also=("poll",)),
    Column("cycle", INTEGER, "The year of the election.", also=("year",)),
    POLLSTER,
    _SAMPLE_SIZE,
    Column("population", CellType(pl.String, _population), "Who was asked: lv, rv or a."),
    Column("subpopulation", WORDS, "The part of the electorate, if not all of it."),
    Column("internal", FLAG, "Whether a campaign ran it."),
    IS_SPECIAL,
    Column("runoff", FLAG, "Whether it is of a runoff."),
    Column("hypothetical", FLAG, "Whether it names someone who is not a nominee."),
    Column("notes", WORDS, "Remarks. A poll whose remarks begin with 'fake' is not used."),
)
_DAYS = (
    Column(
        "end_date",
        _DAY,
        "Its last day.",
        also=("end", "date", "poll_date"),
        required=True,
        filled=True,
    ),
    Column("start_date", _DAY, "Its first day.", also=("start",)),
    Column("published", _DAY, "The day that it appeared.", also=("created_at",)),
    Column("election_date", _DAY, "The day of the election."),
)
_US_DAYS = tuple(replace(column, type=_US_DAY) for column in _DAYS)
_BOTH_ANSWERS = (
    Column(
        "dem",
        SHARE,
        "The Democrat's support. Alone, dem_share is of the two parties'.",
        also=(*DEM_SUPPORT, "dem_share", "d"),
        required=True,
        filled=True,
    ),
    Column(
        "rep",
        SHARE,
        "The Republican's support.",
        also=(*REP_SUPPORT, "rep_share", "r"),
        filled=True,
    ),
    Column("dem_name", NAME, "The Democratic candidate."),
    Column("rep_name", NAME, "The Republican candidate."),
)
_ONE_ANSWER = (
    Column("party", PARTY, "The candidate's party.", required=True),
    Column("candidate_name", NAME, "The candidate.", also=("candidate", "answer")),
)
_SUPPORT = Column("pct", SHARE, "The candidate's support.", required=True, filled=True)
_PERCENT_SUPPORT = replace(
    _SUPPORT, type=_PERCENT.refusing(lambda part: ~part.is_between(0, 1), "is not a percentage.")
)
# Unread columns that would select or weight the polls.
_SELECTING = r"^(weights?|exclude[d]?|include[d]?|use|drop|ignore|skip|round|party)$"

POLLS = Schema(
    "The polls",
    (*_DAYS, *_SURVEY, *_BOTH_ANSWERS),
    consulted=(PLACE, STATE, SEAT_NAME, PARTISAN, _SPONSOR, QUESTION, *CONTEST),
    harmless=("moe", "margin_of_error", "url", "methodology"),
    doubtful=((_SELECTING, "Every row counts as a poll; remove those that should not."),),
    headers=("pollster", "end_date", "dem", "dem_share", "pct"),
)
"""A typed table with a row per poll. Its ``table`` finds the header of any layout of polls."""
POLLS_BY_ANSWER = replace(POLLS, columns=(*_DAYS, *_SURVEY, *_ONE_ANSWER, _SUPPORT))
"""A typed table with a row per candidate."""
FEED = replace(POLLS, columns=(*_US_DAYS, *_SURVEY, *_BOTH_ANSWERS), doubtful=())
"""FiveThirtyEight's generic ballot, with a row per question."""
FEED_BY_ANSWER = replace(FEED, columns=(*_US_DAYS, *_SURVEY, *_ONE_ANSWER, _PERCENT_SUPPORT))
"""FiveThirtyEight's polls of races, and all of the Times's, with a row per candidate."""

RATED_KIND = Column("type_simple", TEXT, "The office and stage, such as Sen-G.", required=True)
RATED = replace(
    FEED,
    columns=(
        Column("poll_id", ID, "What the questions of one poll share.", required=True, filled=True),
        RATED_KIND,
        Column("type_detail", WORDS, "As type_simple, with special and all-party races marked."),
        Column("pollster", TEXT, "The firm.", required=True),
        Column("polldate", _US_DAY, "Its middle day.", required=True, filled=True),
        Column("electiondate", _US_DAY, "The day of the election.", required=True, filled=True),
        _SAMPLE_SIZE,
        Column("comment", WORDS, "Remarks, which say if it was not of likely voters."),
        Column("cand1_name", TEXT, "One of the two leading candidates.", required=True),
        Column("cand1_party", PARTY, "Their party.", required=True),
        Column("cand1_pct", _PERCENT, "Their support.", required=True),
        Column("cand2_name", TEXT, "The other candidate.", required=True),
        Column("cand2_party", PARTY, "Their party.", required=True),
        Column("cand2_pct", _PERCENT, "Their support.", required=True),
    ),
)
"""The file behind FiveThirtyEight's pollster ratings. Its elections' results are never read."""


def approval_schema(table: Table) -> Schema:
    """The columns of approval polls. FiveThirtyEight's layout puts the month first."""
    day = _US_DAY if QUESTION.find(table) else _DAY
    columns = (
        Column("pollster", TEXT, "The firm.", required=True),
        Column("end_date", day, "Its last day.", also=("date_end",), required=True, filled=True),
        Column("created_at", day, "The day that it appeared."),
        Column("yes", _PERCENT, "Those who approve.", also=("approve",), required=True),
        Column("no", _PERCENT, "Those who disapprove.", also=("disapprove",), required=True),
    )
    return Schema("The approval polls", columns)
