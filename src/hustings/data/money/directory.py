"""Who is who in one cycle: from the lists that a user gives, or else from the public ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import polars as pl

from hustings.core.result import OWN_ROW, dropped
from hustings.data.cache.entry import Entry
from hustings.data.cache.store import Store
from hustings.data.money import layouts
from hustings.data.money.layouts import Layout
from hustings.data.publishers import fec_bulk, fec_committees, fec_snapshots, opensecrets
from hustings.errors import InputError, MissingDataError
from hustings.files.reading.bad_cells import sifted
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.values import ids, integers
from hustings.wording import either, option

_AUTHORISED = pl.col("designation").is_in(["P", "A"])


def obtainable(store: Store, entry: Entry[Any]) -> bool:
    """Whether a public file is on this machine, or downloads."""
    return store.optional(entry) is not None


@dataclass(frozen=True, eq=False)
class Directory:
    """Lists of candidates and committees, each read only if it is needed."""

    store: Store
    year: int
    given: Mapping[Path, Layout]

    def candidates_for(self, layout: Layout) -> dict[str, str]:
        """The FEC candidate behind each id that a layout names its recipients by."""
        if layout in (layouts.ITCONT, layouts.ITOTH):
            return self._campaigns or self._ask_for_candidates()
        if layout is layouts.PAS2:
            return self._campaigns
        if layout in (layouts.PACS, layouts.INDIVS):
            people = self.opensecrets_ids.sort(pl.col("fec_id").str.starts_with("H"), "fec_id")
            return self._campaigns | dict(people.select("opensecrets", "fec_id").iter_rows())
        if layout is layouts.CONTRIBDB:
            return dict(self.dime_ids.select("dime", "fec_id").drop_nulls().iter_rows())
        return {}

    def committees_for(self, layout: Layout) -> dict[str, str]:
        """The FEC committee behind each id that a layout names its donors by."""
        if layout is not layouts.CONTRIBDB:
            return {}
        return dict(self.dime_ids.select("donor", "committee").drop_nulls().iter_rows())

    @cached_property
    def committees(self) -> pl.DataFrame:
        """``committee, name, type, designation, party, org_type, candidate``, as far as known."""
        master, totals = fec_committees.master_entry, fec_committees.totals_entry
        found = self._optional(layouts.CM, master(self.year))
        found = found or self._optional(layouts.WEBK, totals(self.year))
        names = ("committee", "name", "type", "designation", "party", "org_type", "candidate")
        blank = pl.DataFrame(schema=dict.fromkeys(names, pl.String))
        found += self._own(layouts.CMTES, opensecrets.read_committees)
        known = pl.concat([blank, *found], how="diagonal").select(names)
        return known.unique("committee", keep="first", maintain_order=True)

    @cached_property
    def receipts(self) -> dict[str, float]:
        """What each PAC and party committee has raised; empty if ``webk`` is not to be had."""
        found = self._optional(layouts.WEBK, fec_committees.totals_entry(self.year))
        return {id_: raised for one in found for id_, raised in one["committee", "receipts"].rows()}

    @cached_property
    def candidate_totals(self) -> pl.DataFrame:
        """The FEC's ``weball``, or the same totals as its web site exports them."""
        own = self._own(layouts.WEBALL, fec_bulk.read_totals)
        own += self._own(layouts.SUMMARY, fec_snapshots.read_summary)
        for totals in own:
            typical = totals["through"].dt.year().quantile(0.5)
            if typical and not self.year - 1 <= typical <= self.year:
                raise InputError(
                    f"The candidates' totals that you gave run to {typical:.0f}, and so are not of "
                    f"the cycle that ends in {self.year}. Give theirs with {option('year')}."
                )
        totals = pl.concat(own or [self.store.load(fec_bulk.totals_entry(self.year))])
        return totals.unique("fec_id", keep="last", maintain_order=True)

    @cached_property
    def candidates(self) -> pl.DataFrame:
        """``id, name, district`` of those who filed in this cycle; a state, for the Senate."""
        everyone = self._required(layouts.CN, fec_bulk.candidates_entry(self.year))
        senate = pl.when(office="S").then("state")
        everyone = everyone.with_columns(pl.col("district").fill_null(senate))
        running = pl.col("district").is_not_null() & (pl.col("year") >= self.year - 1)
        return everyone.filter(running).select(pl.col("fec_id").alias("id"), "name", "district")

    @cached_property
    def industries(self) -> dict[str, str]:
        """Each committee's OpenSecrets industry code; by default as it stood in 2008."""
        coded = self._required(layouts.CMTES, opensecrets.COMMITTEES)
        return dict(coded.select("committee", "industry").drop_nulls().iter_rows())

    @cached_property
    def opensecrets_ids(self) -> pl.DataFrame:
        """``fec_id, opensecrets``."""
        found = self._own(layouts.CANDS, opensecrets.read_candidates)
        if not found and self.year in opensecrets.CYCLES:
            found = self._optional(layouts.CANDS, opensecrets.candidates_entry(self.year))
        blank = pl.DataFrame(schema={"fec_id": pl.String, "opensecrets": pl.String})
        return pl.concat([blank, *found]).unique(maintain_order=True)

    @cached_property
    def dime_ids(self) -> pl.DataFrame:
        """``dime, donor, fec_id, committee`` from DIME's recipients, this cycle's rows last."""
        names = ("dime", "donor", "fec_id", "committee")
        blank = pl.DataFrame(schema=dict.fromkeys(names, pl.String) | {"cycle": pl.Int64})
        rows = pl.concat([blank, *self._own(layouts.RECIPIENTS, self._read_recipients)])
        return rows.sort(-(pl.col("cycle") - self.year).abs(), maintain_order=True)

    @cached_property
    def _campaigns(self) -> dict[str, str]:
        """A committee that served a House run and then a Senate run goes to this cycle's."""
        candidates, links = fec_bulk.candidates_entry, fec_committees.links_entry
        filed = self._optional(layouts.CN, candidates(self.year))
        linked = self._optional(layouts.CCL, links(self.year))
        linked += self._own(layouts.CM, fec_committees.read_master)
        parts = [
            pl.DataFrame(schema=dict.fromkeys(("committee", "candidate", "type"), pl.String)),
            pl.DataFrame(schema={"year": pl.Int64}),
            *self._own(layouts.CMTES, opensecrets.read_committees),
            *(frame.filter(_AUTHORISED) for frame in linked),
            *(frame.rename({"fec_id": "candidate"}) for frame in filed),
        ]
        pairs = pl.concat(parts, how="diagonal").drop_nulls(["committee", "candidate"])
        current = (pl.col("year") == self.year).fill_null(False)
        office = (pl.col("type") == pl.col("candidate").str.head(1)).fill_null(False)
        ranked = pairs.sort(
            current.any().over("committee", "candidate"),
            office.any().over("committee", "candidate"),
            maintain_order=True,
        )
        return dict(ranked.select("committee", "candidate").iter_rows())

    def _ask_for_candidates(self) -> NoReturn:
        name = fec_bulk.candidates_entry(self.year).name
        get = either(
            terminal=f"`hustings data get {name}`", python=f"`hustings.get_data({name!r})`"
        )
        raise MissingDataError(
            "These gifts name a committee, not a candidate. Give the FEC's cn or ccl file "
            f"for {self.year} with them, or run {get}."
        )

    def _own(self, layout: Layout, read: Callable[[Path], pl.DataFrame]) -> list[pl.DataFrame]:
        return [read(path) for path, found in self.given.items() if found is layout]

    def _optional(self, layout: Layout, entry: Entry[pl.DataFrame]) -> list[pl.DataFrame]:
        return self._own(layout, entry.read) or (
            [self.store.load(entry)] if obtainable(self.store, entry) else []
        )

    def _required(self, layout: Layout, entry: Entry[pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(self._own(layout, entry.read) or [self.store.load(entry)])

    def _read_recipients(self, path: Path) -> pl.DataFrame:
        rows, reasons = sifted(read_table(path, expect=("bonica.rid",)), _recipients)
        for number, reason in sorted(reasons.items()):
            self.store.note_dropped(dropped(OWN_ROW, [f"{path.name} row {number}"], reason))
        return rows


def _recipients(table: Table) -> pl.DataFrame:
    columns = {"dime": "bonica.rid", "donor": "bonica.cid", "fec_id": "Cand.ID"}
    columns["committee"] = "FEC.ID"
    rows = pl.DataFrame(
        {name: ids(table, table.require(typed), required=False) for name, typed in columns.items()}
    )
    if rows["dime"].is_null().all():
        raise InputError(
            f"{table.origin} has no ids in the column 'bonica.rid'. Download it again."
        )
    return rows.with_columns(
        pl.col("fec_id").str.extract(r"^([HSP]\w{8})$"),
        pl.col("committee").str.extract(r"^(C\d{8})$"),
        cycle=integers(table, table.require("cycle")),
    )
