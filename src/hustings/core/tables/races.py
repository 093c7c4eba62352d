"""Races over many years: what was known before each election, and how it ended."""

from __future__ import annotations

from dataclasses import dataclass, field

import polars as pl

from hustings.core.notes import Note
from hustings.core.offices import HOUSE, Office
from hustings.core.result import dropped
from hustings.errors import InputError, some

SIGN = {"D": 1, "R": -1}
SIDES = {"D": "dem", "R": "rep"}
STATE = pl.col("district").str.extract(r"^([^-]*)")
"""A district's state: its name up to the hyphen."""

TRAITS = ("hispanic", "black", "asian", "college")
"""The shares of a district's residents that the census gives."""

NO_CENSUS = pl.DataFrame(
    schema={
        "lines": pl.Int64,
        "published": pl.Date,
        "district": pl.String,
        "trait": pl.String,
        "share": pl.Float64,
    }
)

BEFORE = {
    "year": pl.Int64,
    "district": pl.String,
    "lean": pl.Float64,
    "incumbent": pl.Int64,
    "freshman": pl.Boolean,
    "last_district": pl.String,
    "redrawn": pl.Boolean,
    "certain": pl.String,
    "dem_name": pl.String,
    "rep_name": pl.String,
    "ballot": pl.String,
    "dem_receipts": pl.Float64,
    "rep_receipts": pl.Float64,
    "president": pl.String,
    "incumbent_icpsr": pl.String,
    "incumbent_score": pl.Float64,
    "holder_unknown": pl.Boolean,
    "assumed": pl.String,
    "may_retire": pl.Boolean,
    "may_redraw": pl.Boolean,
    "adjustment": pl.Float64,
    "weight": pl.Float64,
    "seats": pl.Int64,
}
STATEWIDE = {
    "special": pl.Boolean,
    "appointed": pl.Boolean,
    "dem_person": pl.String,
    "rep_person": pl.String,
    "independent": pl.String,
    "voters": pl.Int64,
}
PLACE = {
    "office": pl.String,
    "seat": pl.String,
    "state": pl.String,
    "election": pl.Date,
    "previous_year": pl.Int64,
}
AFTER = {
    "dem_votes": pl.Int64,
    "rep_votes": pl.Int64,
    "dem_share": pl.Float64,
    "winner": pl.String,
    "lean_after": pl.Float64,
    "unofficial": pl.Boolean,
    "decided": pl.Date,
}
COLUMNS = BEFORE | AFTER | PLACE | STATEWIDE


@dataclass(frozen=True, eq=False)
class Races:
    """One row per year and district, with the columns of ``COLUMNS``.

    - ``district``: the race's name, which is unique in its year. ``seat`` is what stays the same
      from one of its races to the next, and ``previous_year`` is when it was last up.
    - ``office``, ``state``, ``election``: the office's key, where the race is, and its day.
    - ``lean``: the Democratic two-party share at the previous presidential election, on this
      year's map, less the nation's. Null where nobody has worked it out.
    - ``incumbent``: 1 if a Democratic member is running, −1 for a Republican, 0 for neither or
      both. That member is a ``freshman`` or not, won the seat ``last_district`` in
      ``previous_year``, and had the Nokken-Poole ``incumbent_score`` in the last completed
      Congress.
    - ``certain``: the party that is alone on the ballot, else null.
    - ``ballot``: both sides' candidates, where one has several. Only readers use it.
    - ``dem_receipts``, ``rep_receipts``: a user's own figures, which replace the FEC's.
    - ``president``: the party in the White House.
    - ``holder_unknown``: nobody knows who won the seat last time, so ``incumbent`` is 0.
    - ``assumed``: what was assumed rather than known.
    - ``may_retire``: the incumbent is only presumed to run. ``may_redraw``: the map is only
      presumed to hold.
    - ``adjustment``: what a user adds to the expected Democratic share.
    - ``weight``: what a user says that the race counts for, in place of one seat.
    - ``seats``: how many members its district elects, where that is several. Each of them is a
      row, named as in ``core.slates``.
    - ``special``: the race is for the rest of a term.
    - ``appointed``: the incumbent was appointed or succeeded to the office, and not yet elected.
    - ``dem_person``, ``rep_person``: a key that is the same for one person in every statewide race.
    - ``independent``: the side, D or R, whose candidate is not that party's nominee.
    - ``voters``: the state's two-party vote at the previous presidential election.
    - ``dem_share``: of the two sides' vote in the deciding round. It is null unless both ran, and
      in a statewide race unless they came first and second.
    - ``winner``: D or R; an independent counts with the party that they sat with. It is I for a
      governor of neither side.
    - ``decided``: the day of a statewide race's deciding round, which may be after ``election``.
    - ``lean_after``: the lean by that same day's presidential vote, where it is on record.
    - ``unofficial``: the result is not certified.

    Attributes:
        table: The rows. Columns that are absent are added, as nulls.
        public: Whether the earlier years are the real ones, so that public money and polls apply.
        omitted: The last year's public races that a user's table left out, without results.
        dropped: What was left out on the way.
        notes: What a reader must know.
        office: What the races are for.
        holders: ``seat, day, party, name`` each time that a seat was won or changed hands. By
            default the table's winners.
        events: What became of each of a user's events, as ``events.LOG``; ``None`` if none
            were given.
    """

    table: pl.DataFrame
    public: bool = True
    omitted: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=COLUMNS))
    dropped: pl.DataFrame = field(default_factory=dropped)
    notes: tuple[Note, ...] = ()
    office: Office = HOUSE
    holders: pl.DataFrame | None = None
    events: pl.DataFrame | None = None

    def __post_init__(self) -> None:
        table = placed(self.table, self.office).sort("year", maintain_order=True)
        keys = table.select("year", "district")
        if keys.is_duplicated().any():
            twice = keys.filter(keys.is_duplicated()).unique(maintain_order=True).iter_rows()
            raise InputError(f"A race may be listed once; {some(twice)} is there twice.")
        object.__setattr__(self, "table", table)
        object.__setattr__(self, "omitted", placed(self.omitted, self.office))

    def before(self, year: int) -> pl.DataFrame:
        """Earlier elections, with their results."""
        return self.table.filter(pl.col("year") < year)

    def of(self, year: int) -> pl.DataFrame:
        """One election as it stood before the count: its results are null."""
        return conformed(self.table.filter(pl.col("year") == year).drop(*AFTER))

    def defenders(self, year: int) -> pl.Series:
        """The ``holder`` of each race of ``year``: its incumbent's party, or its last winner's."""
        won = self.before(year).select("seat", party=pl.coalesce("winner", "certain"))
        if self.holders is not None:
            known = self.holders.filter(pl.col("day") < self.office.election_day(year))
            won = known.sort("day", maintain_order=True).select("seat", "party")
        last = won.drop_nulls().unique("seat", keep="last")
        races = self.of(year).join(last, on="seat", how="left", maintain_order="left")
        sitting = pl.col("incumbent").replace_strict({1: "D", -1: "R"}, default=None)
        return races.select(holder=pl.coalesce(sitting, "party")).to_series()

    def held(self, year: int) -> tuple[int, int]:
        """How many of the seats that are not up in ``year`` Democrats and Republicans hold."""
        parties = self.not_up(year)["party"]
        return int((parties == "D").sum()), int((parties == "R").sum())

    def not_up(self, year: int) -> pl.DataFrame:
        """``seat, party, name`` of the seats whose terms run past ``year``, where each is known."""
        if self.office.term == self.office.interval:
            return pl.DataFrame(schema=dict.fromkeys(("seat", "party", "name"), pl.String))
        holders = self.holders
        if holders is None:
            holders = winners(self.before(year))
        holders = holders.filter(pl.col("day") <= self.office.election_day(year))
        seats = holders.sort("day", maintain_order=True).group_by("seat", maintain_order=True)
        last_race = self.before(year).group_by("seat").agg(pl.max("year"))
        ended = last_race.filter(pl.col("year") <= year - self.office.term)
        up = (frame.filter(year=year) for frame in (self.table, self.omitted))
        gone = pl.concat(frame.select("seat") for frame in (ended, *up))
        parties = seats.agg(pl.col("party", "name").filter(pl.col("party").is_not_null()).last())
        return parties.join(gone, on="seat", how="anti").sort("seat")

    def undecided(self, year: int) -> pl.DataFrame:
        """``year, district, seat, party`` of the last races of seats that are not up in ``year``,
        where nobody knows who won. The party is the one that held the seat before.
        """
        last = self.before(year).unique("seat", keep="last", maintain_order=True)
        last = last.filter(pl.coalesce("winner", "certain").is_null())
        if self.holders is not None:
            since = self.holders.group_by("seat").agg(pl.max("day"))
            last = last.join(since, on="seat").filter(pl.col("day") < pl.col("election"))
        seats = last.select("year", "district", "seat").join(self.not_up(year), on="seat")
        return seats.sort("seat")


def winners(races: pl.DataFrame) -> pl.DataFrame:
    """``seat, day, party, name`` of each race's winner, as far as that is known."""
    party = pl.coalesce("winner", "certain")
    name = pl.when(party == "D").then("dem_name").when(party == "R").then("rep_name")
    return races.select("seat", day="election", party=party, name=name)


def placed(frame: pl.DataFrame, office: Office) -> pl.DataFrame:
    """A conformed table in which the office's calendar fills what ``PLACE`` leaves empty."""
    frame = conformed(frame)
    days = {year: office.election_day(year) for year in frame["year"].unique()}
    return frame.with_columns(
        pl.col("special", "appointed", "may_retire", "may_redraw").fill_null(False),
        pl.col("office").fill_null(office.key),
        pl.col("seat").fill_null(pl.col("district")),
        pl.col("state").fill_null(STATE),
        pl.col("election").fill_null(pl.col("year").replace_strict(days, return_dtype=pl.Date)),
        pl.col("previous_year").fill_null(pl.col("year") - office.term),
    )


def conformed(frame: pl.DataFrame) -> pl.DataFrame:
    """Exactly the columns of a table of races, in their order and types."""
    return frame.select(
        (pl.col(name) if name in frame.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in COLUMNS.items()
    )
