"""``hustings.spending``."""

from collections.abc import Sequence
from typing import Literal, get_args

import polars as pl

from hustings.core import clock
from hustings.core.notes import ROUTINE, Note
from hustings.core.offices import HOUSE
from hustings.core.tables.transactions import KEPT
from hustings.data.cache.store import Store
from hustings.data.money.directory import Directory
from hustings.data.money.federal import federal_offices, office_names, runs_for
from hustings.data.money.ledger import Files, cycle_of, has_transactions
from hustings.data.publishers import bonica, legislators
from hustings.errors import InputError, MissingDataError, check_choice
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Day, day
from hustings.money.spending.load import Money, coded_share, district_money
from hustings.money.spending.result import Spending
from hustings.output.figures import long_date
from hustings.wording import option

Grouping = Literal["kind", "date", "industry", "sector"]
GROUPINGS = get_args(Grouping)


@accounted
def spending(
    year: int | None = None,
    files: Files = (),
    *,
    office: Literal["house", "senate", "congress"] = "house",
    since: Day | None = None,
    as_of: Day | None = None,
    by: str | Sequence[Grouping] = (),
    nominees: Source | None = None,
    totals: bool = False,
    ids: bool = False,
) -> Spending:
    """Money for each side in each race for Congress, by Incerti's five types of donor.

    Args:
        year: The election's year; by default the cycle that the files are dated in, or else
            the next election.
        files: FEC, OpenSecrets or DIME files to read in place of the public ones.
        office: house, senate, or congress for both.
        since: Count only money dated on or after this day.
        as_of: Count only what was dated and filed by this day.
        by: Also keep apart any of kind, date, industry and sector, such as kind,date.
        nominees: A table of district, party and fec_id; by default those on the ballot.
        totals: Use candidates' totals even where transactions are to be had.
        ids: Add OpenSecrets and DIME ids to the table of nominees.

    Examples:
        >>> import hustings
        >>> money = hustings.spending(2016, office="senate", totals=True)
        >>> money.by_district().columns
        ['district', 'dem_spent', 'rep_spent']
    """
    store = Store()
    offices = federal_offices(office)
    typed = ",".join([by] if isinstance(by, str) else by).lower().replace(",", " ").split()
    for name in typed:
        check_choice("by", name, GROUPINGS)
    keys = ["district", "side", "donor_type", *(name for name in GROUPINGS if name in typed)]
    first = None if since is None else day("since", since)
    last = None if as_of is None else day("as_of", as_of)
    if first and last and first > last:
        raise InputError(f"since ({first}) must not be after as_of ({last}).")
    if year is None:
        year = (
            cycle_of(files)
            if has_transactions(files)
            else HOUSE.next_election(last or clock.today())
        )
    try:
        money = district_money(
            store,
            year,
            files,
            since=first,
            as_of=last,
            nominees=nominees,
            totals_only=totals,
            offices=offices,
        )
    except MissingDataError as error:
        if year != HOUSE.next_election(clock.today()):
            raise
        earlier = option("year", HOUSE.previous_election(year))
        raise MissingDataError(
            f"The FEC's records for {year} are not at hand. Early in a cycle they may not have "
            f"been published yet. For the last election, give {earlier}.\n{error.message}"
        ) from error
    rows, notes = money.rows.filter(outcome=KEPT), money.notes
    if {"industry", "sector"} & set(keys):
        rows = money.with_industries()
        template = "{share:.0%} of the money has an OpenSecrets industry code."
        notes += (Note("industry-coverage", ROUTINE, template, share=coded_share(rows)),)
    table = rows.group_by(keys).agg(pl.col("amount").sum().round(2)).sort(keys)
    people = money.nominees.select(pl.col("^(district|party|name|fec_id|bioguide|icpsr)$"))
    title = f"Money in {office_names(offices, 'and')} races, {year}"
    if first:
        title += f", from {long_date(first)}"
    if last:
        title += f", as of {long_date(last)}"
    result = Spending(
        title=title,
        table=table,
        reconciliation=money.reconciliation(),
        committees=_committees(money),
        nominees=_with_ids(store, people, money.directory) if ids else people,
        year=year,
        since=str(first or ""),
        as_of=str(last or ""),
        dropped=money.dropped,
        notes=notes,
    )
    return store.credited(result)


def _committees(money: Money) -> pl.DataFrame:
    """Each committee's money about any of the offices' candidates, and the part that counts."""
    amount, keys = pl.col("amount"), ("committee", "name", "donor_type", "kind")
    candidate, offices = pl.col("candidate"), money.offices
    rows = money.rows.filter(runs_for(candidate, offices), pl.col("donor").is_not_null())
    names = money.directory.committees.select("committee", "name")
    sums = {one.key: amount.filter(runs_for(candidate, [one])).sum().round(2) for one in offices}
    return (
        rows.rename({"donor": "committee"})
        .join(names, on="committee", how="left")
        .group_by(keys)
        .agg(**sums, counted=amount.filter(outcome=KEPT).sum().round(2))
        .sort(-pl.sum_horizontal(list(sums)), *keys)
    )


def _with_ids(store: Store, people: pl.DataFrame, directory: Directory) -> pl.DataFrame:
    members = legislators.people(store).explode("fec_ids").select("opensecrets", fec_id="fec_ids")
    opensecrets = pl.concat([members.select("fec_id", "opensecrets"), directory.opensecrets_ids])
    published = (store.load(entry).select("fec_id", dime="dime_id") for entry in bonica.ENTRIES)
    dime = pl.concat([*published, directory.dime_ids.select("fec_id", "dime")])
    for known in (opensecrets, dime):
        one_each = known.drop_nulls().unique("fec_id", keep="last")
        people = people.join(one_each, on="fec_id", how="left", maintain_order="left")
    return people
