"""The columns of a table of polls."""

import re
from dataclasses import replace

import polars as pl

from hustings.core.parties import party_code
from hustings.files.elections.office_rows import CONTEST, IS_SPECIAL
from hustings.files.elections.poll_dates import days
from hustings.files.elections.shares import DEM_SUPPORT, REP_SUPPORT
from hustings.files.reading import values
from hustings.files.reading.schema import (
    DATE,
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
LAST_ROUND = 99
"""The ``round`` of a ranked-choice count that is only said to be the final one."""

_MAX_SAMPLE = 10_000_000
_SAMPLE_OF = r"(?i)^(?:n ?= ?|[~≈])?(.*?)\s*\(?(lv|rv|\ba|\bv)?\)?( ?±.*)?$"  # as in "800 (LV)"
_PART_OF = r"^(.*?)(?: \((?:lv|rv|a)\))?(?: ?- ?(.+))?$"  # as in "likely voters - democrat"
_ORDINALS = ("first|initial", "second", "third", "fourth", "fifth")
# Each party's committees and leadership super PACs, or its name or mark in a sponsor's.
_SIDES = {
    "D": r"\b(dccc|dnc|dscc|dga|hmp|(house|senate) majority (pac|forward)|democrat(s|ic)?)\b"
    r"|[(/](d|dem)[)/]",
    "R": r"\b(nrcc|rnc|nrsc|rga|clf|(congressional|senate) leadership fund|republicans?|gop)\b"
    r"|[(/](r|rep)[)/]",
}
_MARK = r"\((d|r|dem|rep|d/r|r/d)\)"
_NO_SIDE = r"^(no|n|false|0|non-? ?partisan|neither|bipartisan|public|media)$"
_SOME_SIDE = r"^(yes|y|true|t|1|x|partisan|internal)$"


def is_published(table: Table) -> bool:
    """Whether a table is in one of FiveThirtyEight's layouts, which the Times took over."""
    return bool(table.find("question_id") or is_rated(table))


def is_rated(table: Table) -> bool:
    """Whether it is the file behind FiveThirtyEight's pollster ratings."""
    return table.find("type_simple") is not None


def month_first(table: Table) -> bool | None:
    """Publishers put the month first. A typed table must show its order."""
    return True if is_published(table) else None


def sponsors(table: Table) -> pl.Series:
    """``D`` or ``R`` for a poll paid for by one side, by its mark, its sponsor or its firm.

    A pair of firms, one of each party, is of neither. A publisher's own marks stand as they are.
    """
    mark = _PARTISAN.read(table)
    if is_published(table) and _PARTISAN.find(table):
        return _sides(mark)
    firms = POLLSTER.read(table).str.to_lowercase().str.extract_all(_MARK).list.join(" ")
    said = [mark, _SPONSOR.read(table), firms]
    if _PARTISAN.find(table) and not SUPPORT.find(table):
        said.insert(1, _AFFILIATION.read(table))
    found = pl.select(pl.coalesce(map(_sides, said))).to_series()
    unsaid = mark.str.contains(_SOME_SIDE) & found.is_null()
    _PARTISAN.reject_where(table, unsaid, "does not say which side paid. Write D or R.")
    return pl.select(pl.when(~mark.str.contains(_NO_SIDE).fill_null(False)).then(found))[:, 0]


def _sides(typed: pl.Series) -> pl.Series:
    """The one party that each cell names, if it names one."""
    codes = typed.replace({word: party_code(word) for word in typed.drop_nulls().unique()})
    dem, rep = (typed.str.contains(_SIDES[side]) | (codes == side) for side in "DR")
    return pl.select(pl.when(dem & ~rep).then(pl.lit("D")).when(rep & ~dem).then(pl.lit("R")))[:, 0]


def _day(table: Table, column: str) -> pl.Series:
    return days(table, column, month_first(table))


def _sample_size(table: Table, column: str) -> pl.Series:
    counts = table
    if table.frame[column].dtype == pl.String:
        bare = values.names(table, column).str.extract(_SAMPLE_OF, 1).replace("", None)
        bare = bare.str.replace(r"^(\d{1,2})[.,](\d{3})$", "$1$2")  # nobody asks 1.2 people
        counts = replace(table, frame=table.frame.with_columns(bare))
    sizes = values.money(counts, column)  # counts, like dollars, are typed with separators
    remedy = "is not a sample size. Correct it, or leave the cell empty if it is not known."
    table.reject_where(~sizes.is_between(1, _MAX_SAMPLE), column, remedy)
    return sizes


def _sample_population(table: Table, column: str) -> pl.Series:
    return values.words(table, column).str.extract(_SAMPLE_OF, 2).replace(POPULATIONS)


def _population(table: Table, column: str) -> pl.Series:
    typed = values.words(table, column).str.extract(_PART_OF, 1)
    known = typed.replace_strict(POPULATIONS, default=None, return_dtype=pl.String)
    unknown = known.is_null() & typed.is_not_null()
    table.reject_where(unknown, column, "must be lv, rv or a (adults), or be left empty.")
    return known


def _population_part(table: Table, column: str) -> pl.Series:
    return values.words(table, column).str.extract(_PART_OF, 2)


def _rounds(table: Table, column: str) -> pl.Series:
    typed = values.words(table, column)
    known = {text: _round(text) for text in typed.drop_nulls().unique()}
    found = typed.replace_strict(known, default=None, return_dtype=pl.Int64)
    remedy = "is not a round of a ranked-choice count. Write its number, or first or final."
    table.reject_where(found.is_null() & typed.is_not_null(), column, remedy)
    return found


def _round(text: str) -> int | None:
    if re.search(r"final|last|reallocated|\bba\b", text):  # BA: after blank ballots are left out
        return LAST_ROUND
    if number := re.search(r"(?<!\d)\d{1,2}(?!\d)", text):
        return int(number[0])
    return next((n for n, word in enumerate(_ORDINALS, 1) if re.search(word, text)), None)


def _percent(table: Table, column: str) -> pl.Series:
    return values.numbers(table, column) / 100


_DAY = CellType(pl.Date, _day)
_PERCENT = CellType(pl.Float64, _percent)

PLACE = Column(
    "district",
    TEXT,
    "The race, or US for the generic ballot.",
    also=("location", "seat_number", "seat", "cd", "race", "state"),
)
STATE = Column("state", WORDS, "The race's state.", also=("state_po",))
SEAT_NAME = Column("seat_name", WORDS, "A Senate seat's class.", also=("senate_class", "class"))
POLLSTER = Column("pollster", NAME, "The firm.", also=("poll",))
END = Column(
    "end_date",
    DATE,
    "Its last day, or its whole field period.",
    also=(
        *("end", "date", "poll_date", "dates", "dates_administered", "dates_conducted"),
        *("field_dates", "field_period", "fieldwork", "fieldwork_dates", "poll_dates"),
    ),
    required=True,
)
_PARTISAN = Column(
    "partisan",
    WORDS,
    "The side that paid, if one did.",
    also=("sponsor_party", "candidate_sponsored"),
)
_AFFILIATION = Column("affiliation", WORDS, "That side, if partisan only says that there is one.")
_SPONSOR = Column("sponsor", WORDS, "Who paid.", also=("sponsors", "client", "paid_by"))
SAMPLE_SIZE = Column(
    "sample_size",
    CellType(pl.Float64, _sample_size),
    "How many were asked.",
    also=("number_of_observations", "observations", "size"),
)
SAMPLE_POPULATION = replace(SAMPLE_SIZE, type=CellType(pl.String, _sample_population))
"""The population in a sample size such as ``800 LV``."""
_POPULATION = Column("population", CellType(pl.String, _population), "Who was asked: lv, rv or a.")
POPULATION_PART = replace(_POPULATION, type=CellType(pl.String, _population_part))
"""The subgroup in a population such as ``Likely voters - Democrat``."""

_SURVEY = (
    Column("start_date", _DAY, "Its first day.", also=("start",)),
    Column(
        "published",
        _DAY,
        "The day that it appeared.",
        also=("created_at", "created_date", "posted", "entry_date_time_et"),
    ),
    Column("election_date", _DAY, "The day of the election."),
    Column("poll_id", ID, "What the questions of one poll share.", also=("poll",)),
    Column("question_id", ID, "What one question's answers share.", also=("question_iteration",)),
    Column("cycle", INTEGER, "The year of the election.", also=("year",)),
    POLLSTER,
    SAMPLE_SIZE,
    _POPULATION,
    Column("subpopulation", WORDS, "The part of the electorate, if not all of it."),
    Column("internal", FLAG, "Whether a campaign ran it."),
    IS_SPECIAL,
    Column("runoff", FLAG, "Whether it is of a runoff."),
    Column(
        "round",
        CellType(pl.Int64, _rounds),
        "The round of a ranked-choice count.",
        also=("rcv_round", "ranked_choice_round", "rcv_count"),
    ),
    Column("ranked_choice_reallocated", FLAG, "Whether it is of a later round than the first."),
    Column("hypothetical", FLAG, "Whether it names someone who is not a nominee."),
    Column("notes", WORDS, "Remarks. A poll whose remarks begin with 'fake' is not used."),
)

DEM = Column(
    "dem",
    SHARE,
    "The Democrat's support. Alone, dem_share is of the two parties'.",
    also=(*DEM_SUPPORT, "dem_share", "d", "dem_poll", "pct_dem"),
)
REP = Column(
    "rep",
    SHARE,
    "The Republican's support.",
    also=(*REP_SUPPORT, "rep_share", "r", "rep_poll", "pct_rep"),
)
PARTY_SUPPORT = {
    "D": DEM,
    "R": REP,
    "I": Column(
        "ind",
        SHARE,
        "An independent's support.",
        also=("independent", "i", "ind_pct", "ind_share", "independent_pct"),
    ),
    "L": Column("lib", SHARE, "The Libertarian's.", also=("libertarian", "lib_pct")),
    "G": Column("green", SHARE, "The Green's.", also=("grn", "green_pct")),
    "other": Column("other", SHARE, "Anyone else's.", also=("others", "third_party", "other_pct")),
}
"""The columns of a table with a row per question, by party."""
PARTY_NAMES = {
    party: Column(f"{column.name}_name", NAME, "That candidate's name.")
    for party, column in PARTY_SUPPORT.items()
}

SUPPORT = Column(
    "pct",
    SHARE,
    "The support of the row's candidate.",
    also=("percent", "percentage", "support", "share"),
)
ANSWER_PARTY = Column("party", PARTY, "Their party.", also=("candidate_party",))
CANDIDATE = Column("candidate_name", NAME, "Their name.", also=("candidate", "answer", "choice"))
"""With ``SUPPORT`` and ``ANSWER_PARTY``, the columns of a table with a row per candidate."""

RATED_KIND = Column("type_simple", TEXT, "The office and stage, such as Sen-G.", required=True)
RATED_DETAIL = Column(
    "type_detail", WORDS, "The same, with special and all-party races marked.", also=("race",)
)
RATED_COMMENT = Column("comment", WORDS, "Remarks, which say if it was not of likely voters.")

# fmt: off
NO_CANDIDATE = (
    "undecided", "undecideds", "und", "unsure", "not_sure", "dont_know", "dk", "refused", "neither",
    "none", "would_not_vote", "wont_vote", "not_voting", "someone_else", "other_undecided",
    "others_undecided", "undecided_other", "no_opinion",
)
"""Answers that name nobody."""
_HARMLESS = (
    *NO_CANDIDATE, "margin", "spread", "lead", "net", "value", "total", "mode", "method",
    "methodology", "grade", "fte_grade", "numeric_grade", "pollscore", "transparency_score",
    "tracking", "national", "electoral_votes", "electors", "moe", "dem_party",
    "rep_party",
    # What a forecast's own table of polls adds
    "election", "date", "dem_share", "variance", "fresh", "row",
)
# The rest of FiveThirtyEight's and the Times's columns, in any year. Results are never read.
_PUBLISHED = (
    "display_name", "pollster_rating_name", "population_full", "sponsor_candidate",
    "sponsor_candidate_party", "endorsed_candidate_name", "endorsed_candidate_party", "url_article",
    "url_topline", "url_crosstab", "nationwide_batch", "nationwide_match", "answer", "branch",
    "type", "matchup", "forecastdate", "modeldate", "poll_wt", "weight", "influence",
    "multiversions", "adjusted_dem", "adjusted_rep",
)
# fmt: on

POLLS = Schema(
    "The polls",
    _SURVEY,
    consulted=(
        *(END, PLACE, STATE, SEAT_NAME, _PARTISAN, _SPONSOR, *CONTEST),
        *(*PARTY_SUPPORT.values(), *PARTY_NAMES.values()),
    ),
    key=(),
    harmless=_HARMLESS,
    advice="If it is a candidate's support, add their party to its name, as in 'Quill (I)'. "
    "Every row counts as a poll, so remove those that should not.",
    doubtful=(
        (
            r"^(weights?|wt|exclude[d]?|include[d]?|use|drop|ignore|skip|party)$",
            "Every row counts as a poll; remove those that should not.",
        ),
    ),
    headers=("pollster", "end_date", "dem", "dem_share", "pct", "sample_size"),
)
"""A typed table. ``columns`` describe the survey, and ``poll_answers`` finds its answers."""
FEED = replace(POLLS, harmless=(*_HARMLESS, *_PUBLISHED), doubtful=())
"""FiveThirtyEight's and the Times's."""
RATED = replace(FEED, open_ended=True)
"""The file behind FiveThirtyEight's pollster ratings."""

APPROVAL = Schema(
    "The approval polls",
    (
        Column("pollster", TEXT, "The firm.", required=True),
        Column("end_date", _DAY, "Its last day.", required=True, filled=True),
        Column("created_at", _DAY, "The day that it appeared.", also=("posted",)),
        Column("yes", _PERCENT, "Those who approve.", also=("approve",), required=True),
        Column("no", _PERCENT, "Those who disapprove.", also=("disapprove",), required=True),
    ),
    key=(),
    open_ended=True,
)
