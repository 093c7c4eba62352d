"""The columns of a user's tables of races and of results."""

from dataclasses import replace

import polars as pl

from hustings.core.districts import parse_statewide, state_code
from hustings.core.offices import SENATE, Office, parse_senate_class, senate_seat
from hustings.core.parties import party_code
from hustings.core.tables.races import SIGN
from hustings.files.elections.office_rows import (
    CONTEST,
    DISTRICT,
    IS_SPECIAL,
    MAJOR_PARTY,
    OFFICE,
    race_names,
)
from hustings.files.elections.returns_large import LargeSchema
from hustings.files.elections.shares import DEM_SHARE, DEM_SUPPORT, REP_SHARE
from hustings.files.reading import values
from hustings.files.reading.schema import (
    DATE,
    FLAG,
    INTEGER,
    MONEY,
    NUMBER,
    PARTY,
    TEXT,
    CellType,
    Column,
    Schema,
)
from hustings.files.reading.table import Table

_LARGEST_LEAN = 0.65
_PVI = r"^([dr]) ?\+ ?(\d.*)$"  # Cook's index is a lean in points
_INCUMBENTS = {"1": 1, "+1": 1, "-1": -1, "−1": -1, "0": 0, "open": 0, "no": 0, "neither": 0}


def _lean(table: Table, column: str) -> pl.Series:
    typed = values.words(table, column).str.replace(r"^even$", "d+0")
    side = typed.str.extract(_PVI, 1)
    points = replace(table, frame=table.frame.with_columns(typed.str.replace(_PVI, "$2")))
    scale = side.replace_strict({"d": 0.01, "r": -0.01}, default=1.0)
    lean = values.numbers(points, column) * scale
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
    empty = typed.is_null() | typed.is_in(values.BLANKS)
    return incumbent.set(empty, None)


def _weight(table: Table, column: str) -> pl.Series:
    weights = values.numbers(table, column)
    table.reject_where(weights <= 0, column, "must be above 0: what the race counts for.")
    if weights.count():
        table.reject_where(weights.is_null(), column, "needs a weight, as other rows have one.")
    return weights


def _label(table: Table, column: str) -> pl.Series:
    return values.without_blanks(values.ids(table, column, required=False))


def _state(table: Table, column: str) -> pl.Series:
    typed = values.text(table, column)
    return typed.replace({name: state_code(name) or name for name in typed.drop_nulls()})


def _senate_seat(table: Table, column: str) -> pl.Series:
    """``GA-II`` from the race's state and a class, however typed."""
    seats = []
    typed = values.ids(table, column, required=False)
    districts = race_names(table, DISTRICT, [SENATE])
    for row, (seat, district) in enumerate(zip(typed, districts, strict=True)):
        race, senate_class = parse_statewide(district), parse_senate_class(seat or "")
        if race and seat and not senate_class:
            table.reject(row, column, "is not a Senate seat. Write it like GA-II, or its class.")
        seats.append(senate_seat(race.state, senate_class) if race and senate_class else seat)
    return pl.Series(seats, dtype=pl.String)


LEAN = CellType(pl.Float64, _lean)
_LABEL = CellType(pl.String, _label)
_SEAT = CellType(pl.String, values.optional_districts)
_NEGATIVE = "cannot be negative. Leave it empty if unknown."
_COUNT = INTEGER.refusing(lambda count: count < 0, _NEGATIVE)
_RECEIPTS = MONEY.refusing(lambda dollars: dollars < 0, _NEGATIVE)
_ADJUSTMENT = NUMBER.refusing(
    lambda share: share.abs() > 0.5, "is not a share. Write 0.02 for two points."
)
SEATS = INTEGER.refusing(lambda seats: seats < 1, "must be 1 or more: how many are elected.")
_WINNER = PARTY.refusing(lambda party: ~party.is_in([*SIGN, "I"]), "must be D, R, I or empty.")

_NAMES = (
    Column("dem_name", _LABEL, "The Democratic candidate."),
    Column("rep_name", _LABEL, "The Republican candidate."),
)
_INDEPENDENT = Column("independent", MAJOR_PARTY, "The side whose candidate is not its nominee.")
_BEFORE = (
    Column("lean", LEAN, "The Democratic presidential two-party share, less the nation's."),
    Column("incumbent", CellType(pl.Int64, _incumbent), "Which party's member is running."),
    Column("freshman", FLAG, "Whether that member is in a first term."),
    Column("last_district", _SEAT, "The seat that the member won last time."),
    Column("redrawn", FLAG, "Whether its map is new."),
    Column("certain", MAJOR_PARTY, "The party that is alone on the ballot."),
    *_NAMES,
    Column("ballot", TEXT, "Both sides' candidates, where one has several."),
    Column("dem_receipts", _RECEIPTS, "What the Democrat has raised."),
    Column("rep_receipts", _RECEIPTS, "What the Republican has raised."),
    Column("president", MAJOR_PARTY, "The party in the White House."),
    Column("incumbent_icpsr", _LABEL, "The member's id at Voteview."),
    Column("incumbent_score", NUMBER, "The member's last Nokken-Poole score."),
    Column("holder_unknown", FLAG, "Whether nobody knows who won last time."),
    Column("assumed", _LABEL, "What was assumed rather than known."),
    Column("may_retire", FLAG, "Whether the incumbent is only presumed to run."),
    Column("may_redraw", FLAG, "Whether the map is only presumed to hold."),
    Column("adjustment", _ADJUSTMENT, "What you add to the expected Democratic share."),
    Column("seats", SEATS, "How many its district elects.", also=("magnitude", "num_seats")),
    Column("weight", CellType(pl.Float64, _weight), "What it counts for, in place of one seat."),
    IS_SPECIAL,
    Column("appointed", FLAG, "Whether the incumbent has yet to be elected."),
    Column("dem_person", _LABEL, "A key that is the Democrat's in every race."),
    Column("rep_person", _LABEL, "A key that is the Republican's in every race."),
    _INDEPENDENT,
    Column("voters", _COUNT, "The two-party vote at the previous presidential election."),
)
_AFTER = (
    Column("dem_votes", _COUNT, "The Democrat's votes in the deciding round."),
    Column("rep_votes", _COUNT, "The Republican's votes in it."),
    DEM_SHARE,
    Column("winner", _WINNER, "The party that won."),
    Column("lean_after", LEAN, "The lean by that same day's presidential vote."),
    Column("unofficial", FLAG, "Whether the result is still to be certified."),
    Column("decided", DATE, "The day of the deciding round."),
)
_PLACE = (
    replace(OFFICE, type=TEXT),
    Column("state", CellType(pl.String, _state), "Where the race is."),
    Column("previous_year", INTEGER, "When the seat was last up."),
)

DEM_SUPPORT_SHARE = replace(DEM_SHARE, also=DEM_SUPPORT)
"""``dem_share`` under a name such as ``dem``, in a table that has neither it nor votes."""
TOTAL_VOTES = Column("total_votes", INTEGER, "Every candidate's votes.", also=("total",))
OTHER_VOTES = Column(
    "other_votes", _COUNT, "The votes of all other candidates together.", also=("other", "others")
)
ELECTION = Column("election", DATE, "The day of the election.", also=("election_date",))
_ANY_SEAT = Column("seat", _SEAT, "What stays the same from one of its races to the next.")
_SEATS = {
    SENATE.key: Column(
        "seat",
        CellType(pl.String, _senate_seat),
        "The seat's class, or a name such as GA-II.",
        also=("class", "senate_class"),
    )
}
_EITHER_TABLE = (DISTRICT, DEM_SUPPORT_SHARE, REP_SHARE, *CONTEST)

RACES = Schema(
    "The races table",
    (*_BEFORE, *_AFTER, *_PLACE),
    consulted=(*_EITHER_TABLE, _ANY_SEAT, *_SEATS.values(), ELECTION),
    written_by=("RaceTable",),
    headers=("district",),
)
RESULTS = LargeSchema(
    "The results",
    (*_NAMES, *_AFTER, _INDEPENDENT),
    consulted=(*_EITHER_TABLE, TOTAL_VOTES, OTHER_VOTES),
    harmless=("margin", "turnout", "registered_voters", "pct_reporting"),
    written_by=("RaceTable", "Postmortem"),
    headers=("district", "dem_votes", "votes", "candidatevotes"),
)


def seat_column(office: Office) -> Column:
    """The column that names this office's seats."""
    return _SEATS.get(office.key, _ANY_SEAT)
