"""Each party's receipts in each race, on a day and at the same point of earlier campaigns."""

import datetime as dt
from functools import cache

import polars as pl

from hustings.core.calendar import election_day
from hustings.core.offices import HOUSE
from hustings.core.tables.races import SIDES, Races
from hustings.data.cache.store import Store
from hustings.data.money.filings import cycle_totals
from hustings.data.publishers import fec_bulk, fec_reports, returns
from hustings.data.record.finances import Accounts
from hustings.data.record.nominees import contenders, files_with_fec, on_ballot

_STAGES = 8  # a cycle's seven quarterly reports before the election, and the pre-general one
_LATE = 5  # from the report of 30 June, receipts rank candidates much as their final totals do
_NEARLY_ALL = 0.8  # of nominees; even in a whole copy of the totals, a few have filed nothing
_GRACE = dt.timedelta(days=5)


class RaceMoney:
    """The filings of some years' candidates. A user's own figures replace the FEC's.

    Races for any office but the House and the Senate have only those. Earlier years only teach
    what money is worth, so their many files are not read until the last year has some.
    """

    def __init__(self, store: Store, races: Races, years: list[int]) -> None:
        self._filed: dict[int, tuple[pl.DataFrame, Accounts]] = {}
        self._office = races.office
        if not (races.public and files_with_fec(races.office)):
            return
        if not years or not _any_money(store, races, max(years)):
            return
        for year in (year for year in years if year >= fec_bulk.FIRST_TOTALS):
            people = _candidates(store, races, year)
            self._filed[year] = (
                people.select("district", "party"),
                Accounts.of(store, people, year, races.office),
            )

    def on(self, races: pl.DataFrame, as_of: dt.date) -> pl.DataFrame:
        """One year's ``races``, with each party's largest receipts, reported ``through`` a day."""
        year = races["year"][0]
        if year not in self._filed:
            return races.with_columns(through=pl.lit(None, pl.Date))
        people, filed = self._filed[year]
        receipts = pl.col("receipts")
        reported = (
            people.hstack(filed.on(as_of))
            .group_by("district")
            .agg(
                *(
                    receipts.filter(pl.col("party") == party).max().alias(side)
                    for party, side in SIDES.items()
                ),
                pl.col("through").max(),
            )
        )
        return (
            races.join(reported, on="district", how="left", maintain_order="left")
            .with_columns(
                pl.col(f"{side}_receipts").fill_null(pl.col(side)) for side in SIDES.values()
            )
            .drop(SIDES.values())
        )

    def at_stage(self, races: pl.DataFrame, stage: int) -> pl.DataFrame:
        """An earlier year's ``races`` just after one of its reports fell due."""
        year = races["year"][0]
        day = min(_due(year)[stage] + _GRACE, election_day(year))
        if stage >= _LATE and not self._is_dated(year, day):
            day = dt.date(year + 1, 3, 1)  # only the cycle's final totals are on record
        return self.on(races, day)

    def _is_dated(self, year: int, day: dt.date) -> bool:
        """Whether the record shows what nearly all candidates had raised by ``day``."""
        if self._office == HOUSE or year not in self._filed:
            return year in fec_reports.CYCLES
        # The Senate has no reports on record, only the copies of the totals that people saved.
        _, accounts = self._filed[year]
        receipts = accounts.on(day)["receipts"]
        return receipts.count() >= _NEARLY_ALL * len(receipts)


def stage_of(races: pl.DataFrame, as_of: dt.date) -> int:
    """Which of the cycle's reports most candidates in ``races`` had last filed, from 0."""
    year, through = races["year"][0], races["through"].drop_nulls().sort()
    reached = through[len(through) // 2] if len(through) else as_of
    return max(0, sum(end <= reached for end in _period_ends(year)) - 1)


def _any_money(store: Store, races: Races, year: int) -> bool:
    """Whether the FEC's totals for ``year`` are out, or a user has given receipts."""
    own = races.table.filter(year=year).select(f"{side}_receipts" for side in SIDES.values())
    return year in fec_reports.CYCLES or any(own.count().row(0)) or bool(cycle_totals(store, year))


def _candidates(store: Store, races: Races, year: int) -> pl.DataFrame:
    if year in returns.at_hand(store, year, races.office):
        return on_ballot(store, year, office=races.office)
    return contenders(
        store, pl.concat([races.of(year), races.omitted.filter(year=year)]), office=races.office
    )


def _period_ends(year: int) -> list[dt.date]:
    starts = (dt.date(year - 1 + n // 4, 1 + 3 * (n % 4), 1) for n in range(1, _STAGES))
    quarters = [start - dt.timedelta(days=1) for start in starts]
    return [*quarters, election_day(year) - dt.timedelta(days=20)]


@cache
def _due(year: int) -> list[dt.date]:
    ends = pl.DataFrame({"through": _period_ends(year)})
    return ends.select(fec_reports.deadline(pl.col("through"))).to_series().to_list()
