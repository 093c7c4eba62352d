"""All that the full model is given. It reads nothing else, so a test can build one from rows."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from hustings.core import slates
from hustings.core.notes import Note
from hustings.core.result import dropped
from hustings.core.tables.polls import ROW_SCHEMA
from hustings.core.tables.races import COLUMNS, NO_CENSUS, Races
from hustings.errors import InputError
from hustings.forecasting.full.money import Fundraising
from hustings.forecasting.full.specification import SHARED_STATE, Specification
from hustings.forecasting.outcomes import check_races

_MOST_GROUPS = 3000  # of races that share a shock; the time grows with their cube
_YEARS = 40  # how far back the record is read


@dataclass(frozen=True, eq=False)
class OfficeData:
    """One office's part of an election.

    Attributes:
        races: Its races, up to the election.
        specification: Its model.
        related: The earlier races of another office for which its candidates run.
        census: Who lives in each of its districts.
        fundraising: What its candidates filed, by year.
        undecided: Its earlier elections whose winners are not all known, each as on its eve.
        notes: What a reader must know of its record.
        final_field: Whether its map and candidates are those of election day, whatever the day.
    """

    races: Races
    specification: Specification
    related: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=COLUMNS))
    census: pl.DataFrame = field(default_factory=NO_CENSUS.clone)
    fundraising: Mapping[int, Fundraising] = field(default_factory=dict)
    undecided: tuple["ElectionData", ...] = ()
    notes: tuple[Note, ...] = ()
    final_field: bool = False


@dataclass(frozen=True, eq=False)
class ElectionData:
    """One election of any offices. It may hold later polls and filings, which the model cuts off.

    Attributes:
        year: The election.
        offices: What is elected.
        nation: The chamber whose mean district stands for the nation: the House, or a user's own.
        polls: The raw rows of the offices' polls and of the generic ballot, up to ``year``.
        approval: The polls of the president's approval; ``None`` without public data.
        unseen: Offices that are forecast beside those, but not shown, since they break their ties.
    """

    year: int
    offices: tuple[OfficeData, ...]
    nation: Races
    polls: pl.DataFrame = field(default_factory=ROW_SCHEMA.to_frame)
    approval: pl.DataFrame | None = None
    unseen: tuple[OfficeData, ...] = ()

    @property
    def eve(self) -> dt.date:
        """The day before the election."""
        return self.offices[0].races.office.election_day(self.year) - dt.timedelta(days=1)


def history_of(races: Races, year: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The earlier races and then those of ``year`` without their results, and what was left out.

    Races that a user left out come last. They still count towards the nation.
    """
    check_races(races.of(year).height)
    slate = pl.when(pl.col("seats") > 1).then(slates.DISTRICT).drop_nulls()
    groups = races.of(year).select(SHARED_STATE.n_unique() + slate.n_unique()).item()
    if groups > _MOST_GROUPS:
        raise InputError(
            f"The full model takes up to {_MOST_GROUPS:,} states and districts of several members; "
            f"{year} has {groups:,}. Forecast each chamber alone. A table of their shares may then "
            "go into one plan."
        )
    earlier = races.before(year).filter(pl.col("year") >= year - _YEARS)
    # A few races' results say little of their year, and were hardly picked at random.
    counted = pl.col("dem_share").count().over("year")
    few = (counted > 0) & (2 * counted < pl.col("certain").null_count().over("year"))
    reason = "under half of its contested races have a share, so none is learnt from"
    left_out = dropped("election", earlier.filter(few)["year"].unique().sort(), reason)
    earlier = earlier.with_columns(pl.when(~few).then("dem_share"))
    if not earlier["dem_share"].count():
        raise InputError(f"The full model learns from earlier results, and has none before {year}.")
    return pl.concat([earlier, races.of(year), races.omitted]), pl.concat([races.dropped, left_out])


def years_learnt_from(history: pl.DataFrame, specification: Specification) -> list[int]:
    """The last elections of a history that have results."""
    counted = history.drop_nulls("dem_share")["year"].unique().sort()
    return counted.tail(specification.elections).to_list()
