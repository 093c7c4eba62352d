"""Gifts from the transaction files of the FEC, OpenSecrets and DIME."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from hustings.core.notes import CHANGES, ROUTINE, Note
from hustings.core.result import dropped
from hustings.core.tables.ties import Ties
from hustings.core.tables.transactions import in_words
from hustings.data.cache.store import Store
from hustings.data.money import layouts, ledger
from hustings.data.money.directory import Directory, obtainable
from hustings.data.publishers import fec_bulk
from hustings.errors import InputError
from hustings.files.citizens.networks import read_gifts

_BUSINESS = ("C", "T", "V", "W")  # corporation, trade group, cooperative, company without stock


def is_published(path: Path) -> bool:
    """Whether a file is in a publisher's layout, not a user's own table."""
    return path.is_file() and layouts.layout_of(path) is not None


def read_transactions(
    store: Store,
    files: Sequence[ledger.File],
    years: Sequence[int],
    as_of: dt.date | None,
    *,
    business_pacs: bool,
) -> tuple[Ties, list[Note]]:
    """Direct gifts, with the candidates' names and parties, and notes on what was set aside."""
    if files and len(years) > 1:
        raise InputError("Transaction files are read one cycle at a time. Give a single year.")
    given = ledger.sorted_files(files)
    frames, people, left_out = [], [], []
    notes: list[Note] = []
    for year in years or [ledger.cycle_of(files)]:
        found = ledger.gifts(store, year, files, as_of=as_of)
        rows = found.rows.select("donor", "amount", id="candidate", cycle=pl.lit(str(year)))
        account = " ".join(map(str.strip, in_words(found.reconciliation)))
        notes += [Note("gifts-read", ROUTINE, "{account}", account=account), *found.notes]
        left_out.append(found.dropped)
        if not business_pacs:
            committees = Directory(store, year, given).committees
            if committees["org_type"].is_null().all():
                included = "Business PACs are included in {year}: no FEC cm file names them."
                notes.append(Note("business-pacs-included", CHANGES, included, year=year))
            business = committees.filter(pl.col("org_type").is_in(_BUSINESS))["committee"]
            access = pl.col("donor").is_in(business.implode())
            donors = rows.filter(access)["donor"].unique().sort()
            left_out.append(dropped("donor", donors, "a corporate or trade PAC"))
            rows = rows.filter(~access)
        frames.append(rows)
        entry = fec_bulk.candidates_entry(year)
        own = [entry.read(path) for path, layout in given.items() if layout is layouts.CN]
        if own:
            people += own
        elif obtainable(store, entry):
            people.append(store.load(entry))
    if not any(rows.height for rows in frames):
        raise InputError(f"No gift to a candidate is left to scale. {' '.join(notes)}")
    ties = read_gifts([rows for rows in frames if rows.height])
    candidates = ties.candidates
    if people:
        known = pl.concat(people).unique("fec_id", keep="last")
        known = known.select("name", "party", "state", "district", id="fec_id")
        candidates = candidates.select("id").join(known, on="id", how="left", maintain_order="left")
    listed = pl.concat(left_out).unique(maintain_order=True)
    return replace(ties, candidates=candidates, dropped=listed), notes
