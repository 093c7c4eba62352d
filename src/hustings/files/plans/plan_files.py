"""What a user brings to a plan. Each reader aligns its rows with the forecast's districts."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hustings.core.offices import HOUSE, Office
from hustings.core.spelling import rows_of
from hustings.core.tables.limits import CHANNELS
from hustings.errors import InputError, some
from hustings.files.elections.office_rows import (
    CONTEST,
    RACE,
    one_contest,
    race_names,
    refuse_several_years,
)
from hustings.files.plans.spent import ABOUT_RACES, PAYMENT_LABELS
from hustings.files.reading.own import Source
from hustings.files.reading.schema import (
    FLAG,
    ID,
    MONEY,
    NUMBER,
    PARTY,
    TEXT,
    WORDS,
    Column,
    Schema,
)
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_rows
from hustings.numerics.arrays import Floats


def _limit(meaning: str, name: str, *other_words: str) -> Column:
    """A limit in dollars, which may go by a name such as ``Min spend`` or ``Amount at least``."""
    spellings = tuple(
        spelling
        for noun in ("", "spend", "spending", "amount", "dollars")
        for word in (name, *other_words)
        for spelling in (f"{word} {noun}", f"{noun} {word}")
    )
    dollars = MONEY.refusing(lambda limit: limit < 0, "cannot be negative.")
    return Column(name, dollars, meaning, also=spellings)


_COST = NUMBER.refusing(lambda cost: cost <= 0, "must be above 0; 1 is the usual cost.")
_PARTY = PARTY.refusing(
    lambda party: ~party.is_in(["D", "R"]), "must be D or R. Remove other candidates."
)
_ERROR = NUMBER.refusing(lambda error: error < 0, "cannot be negative.")

_CHOOSING = r"\b(exclu\w+|include\w*|skip|eligible|lock\w*)\b"
_CANDIDATE = (
    Column("id", ID, "The candidate's id.", also=("fec_id",)),
    Column("name", TEXT, "The candidate's name.", also=("candidate",)),
)

PLAN = Schema(
    "The plan",
    (Column("amount", MONEY, "The dollars for the race.", required=True),),
    consulted=(RACE, *CONTEST),
    key=("district", "state", "office", "special"),
    harmless=("recipient", "channel", *CHANNELS, *PAYMENT_LABELS),
    written_by=("Summary", "Plan"),
    headers=RACE.names,
)
LIMITS = Schema(
    "The limits table",
    (
        _limit("The least that the race gets.", "minimum", "min", "floor", "at least"),
        _limit("The most that it gets.", "cap", "maximum", "max", "ceiling", "at most"),
        _limit("Exactly what it gets.", "locked", "lock", "fixed"),
        Column("cost", _COST, "The price of its advertising, where 1 is usual."),
        Column("exclude", FLAG, "Whether it gets nothing.", also=("excluded",)),
    ),
    consulted=(RACE, *CONTEST),
    harmless=(*ABOUT_RACES, "win_prob"),
    advice="A cap is on new money, so take off what has been given already.",
    doubtful=((_CHOOSING, "To leave a race out, put yes in a column named exclude."),),
    headers=RACE.names,
)
POSITIONS = Schema(
    "The positions table",
    (
        Column("party", _PARTY, "The candidate's party.", required=True, filled=True),
        Column("score", NUMBER, "The candidate's position.", required=True, filled=True),
        Column("se", _ERROR, "Its standard error."),
    ),
    consulted=(RACE, *_CANDIDATE, *CONTEST),
    key=("district", "state", "party", "id", "name"),
    written_by=("Scores", "Predictions"),
    headers=RACE.names,
)
_CHANNEL = WORDS.refusing(
    lambda name: ~name.is_in(CHANNELS), f"must be one of {', '.join(CHANNELS)}."
)
_CAP = MONEY.refusing(lambda cap: cap < 0, "cannot be negative. Leave it empty for no limit.")
_PRICE = NUMBER.refusing(lambda price: price <= 0, "must be above 0; 1 is a candidate's own rate.")
_CHANNELS = Schema(
    "The channels table",
    (
        Column("channel", _CHANNEL, "How the money is given.", required=True, filled=True),
        Column("cap", _CAP, "The most that one race may get by it.", required=True),
        Column("price", _PRICE, "What a candidate's dollar of advertising costs by it."),
    ),
    advice="A channel has only a cap and a price.",
    headers=("channel",),
)


def read_plan(
    source: Source | Table, districts: pl.Series, offices: Sequence[Office] = (HOUSE,)
) -> Floats:
    """Each race's dollars, from ``district, amount``. A race on several rows gets their sum."""
    table, rows = _aligned(PLAN.table(source), districts, offices, "amount")
    amounts = PLAN.read(table)["amount"].fill_null(0)
    table.reject_repeats(table.frame, "the amount for", shown=1)
    totals = np.bincount(rows.to_numpy(), amounts.to_numpy(), len(districts))
    overdrawn = (amounts < 0) & pl.Series(totals[rows.to_numpy()] < 0)
    PLAN["amount"].reject_where(table, overdrawn, "leaves the race with less than nothing.")
    return totals.astype(np.float64)


def read_race_limits(
    source: Source | Table, districts: pl.Series, offices: Sequence[Office] = (HOUSE,)
) -> pl.DataFrame:
    """``minimum, cap, locked, cost, exclude`` for every district, null where not given."""
    table, rows = _aligned(LIMITS.table(source), districts, offices)
    table.reject_repeats(districts[rows].to_frame(), "district")
    limits = LIMITS.read(table).with_columns(row=rows)
    if not any(column.find(table) for column in LIMITS.columns):
        raise InputError(f"{table.origin} needs a column minimum, cap, locked, cost or exclude.")
    everywhere = pl.DataFrame({"row": range(len(districts))})
    return everywhere.join(limits, on="row", how="left", maintain_order="left").drop("row")


def read_channels(source: Source) -> pl.DataFrame:
    """A user's ``channel, cap, price``. An empty cap is no limit; an empty price stays null."""
    table = _CHANNELS.table(source)
    table = without_total_rows(table, _CHANNELS["channel"].require(table))
    channels = _CHANNELS.read(table)
    table.reject_repeats(channels.select("channel"), "channel")
    return channels


def read_positions(
    source: Source | Table,
    districts: pl.Series,
    office: Office = HOUSE,
    winners: Sequence[str] = (),
) -> tuple[dict[str, Floats], int]:
    """Each party's (2, races) scores and errors from ``district, party, score, se``.

    A race with no candidate of a party gets that party's mean and spread. Those places are
    counted, or only those of the ``winners``, if each race's party is known.
    """
    table, rows = _aligned(POSITIONS.table(source).without_copies(), districts, (office,))
    candidates = POSITIONS.read(table).with_columns(pl.col("se").fill_null(0), row=rows)
    spread = (pl.col("score").var(ddof=0) + (pl.col("se") ** 2).mean()).sqrt()
    positions, filled = {}, 0
    for party in "DR":
        own = candidates.filter(pl.col("party") == party)
        if own.is_empty():
            raise InputError(f"{table.origin} has no candidate of party {party}. It needs both.")
        typical = own.select(pl.col("score").mean(), se=spread).row(0)
        by_race = own.group_by("row").agg(pl.col("score").mean(), se=spread)
        positions[party] = np.tile(np.array(typical)[:, None], len(districts))
        positions[party][:, by_race["row"].to_numpy()] = by_race["score", "se"].to_numpy().T
        unfilled = set(range(len(districts))) - set(by_race["row"])
        filled += sum(not winners or winners[row] == party for row in unfilled)
    return positions, filled


def _aligned(
    table: Table, districts: pl.Series, offices: Sequence[Office], *sums: str
) -> tuple[Table, pl.Series]:
    """The table's races, and the place of each among the ``districts``."""
    table = one_contest(table, RACE, sums=sums, offices=offices)
    refuse_several_years(table)
    rows = rows_of(race_names(table, RACE, offices), districts)
    remedy = (
        f"is not in the forecast, which has {some(districts, 3)}. Correct it or remove the row."
    )
    RACE.reject_where(table, rows.is_null(), remedy)
    return table, rows
