"""Any mix of publishers' files as one table of transactions, with its reconciliation."""

import datetime as dt
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import polars as pl

from hustings.core.notes import ASSUMPTION, ROUTINE, Note
from hustings.core.offices import HOUSE
from hustings.core.result import dropped
from hustings.core.tables.transactions import COLUMNS, KEPT, Transactions, tally
from hustings.data.cache.store import Store
from hustings.data.money import layouts
from hustings.data.money.directory import Directory
from hustings.data.money.layouts import Layout
from hustings.data.money.notices import Reported, notices
from hustings.data.money.repeats import (
    covered_until,
    report_versions,
    take_out_repeats,
    void_reports,
)
from hustings.data.money.rules import COMMITTEE_TYPES, HOAX, OFF_CYCLE, REFUNDS, UNREADABLE, Rules
from hustings.data.money.sums import ROWS_AT_ONCE, Job, Sums, combined, sum_rows, sum_span
from hustings.data.publishers.fec_transactions import pas2_entry, read_notices
from hustings.errors import InputError, some
from hustings.files.reading.blocks import Span, blocks, first_line, spans
from hustings.numerics.jobs import run_jobs

File = str | os.PathLike[str]
Files = File | Sequence[File]

_OF_COMMITTEES = (layouts.PAS2, layouts.ITOTH, layouts.PACS)
_IN_PAS2 = tuple(code for code in COMMITTEE_TYPES if code not in REFUNDS)


def sorted_files(files: Files) -> dict[Path, Layout]:
    """Each file's layout. A file that is no publisher's is an error."""
    found = {}
    for name in [files] if isinstance(files, str | os.PathLike) else files:
        if not isinstance(name, str | os.PathLike):
            raise InputError(f"A publisher's file must be a path; got {type(name).__name__}.")
        path = Path(name).expanduser()
        layout = layouts.layout_of(path)
        if layout is None:
            known = some((one.name for one in (*layouts.LEDGERS, *layouts.DIRECTORIES)), 20)
            line = first_line(path)[:80].decode(errors="replace")
            raise InputError(
                f"{path}, row 1: {line!r} is not in a layout that is known ({known}). "
                "Give the file as it was published, zipped or not."
            )
        found[path.resolve()] = layout
    return found


def transactions(
    store: Store,
    year: int,
    files: Files = (),
    *,
    as_of: dt.date | None = None,
    by: Sequence[str] = COLUMNS,
    people: bool = True,
    gifts_only: bool = False,
) -> Transactions:
    """A cycle's money to or about candidates. Memory follows the sums, not the files.

    Args:
        year: The even year that ends the cycle.
        files: Transaction files, by default the FEC's ``pas2``, and any of the lists of
            candidates and committees to use in place of the public ones.
        as_of: Set aside what is dated or was filed after this day.
        by: The columns to keep; amounts are summed over the rest.
        people: Whether to tell individual donors apart.
        gifts_only: Set aside all but direct gifts.
    """
    given = sorted_files(files)
    directory = Directory(store, year, given)
    ledgers = {path: layout for path, layout in given.items() if layout in layouts.LEDGERS}
    ledgers = ledgers or {store.locate([pas2_entry(year)])[0]: layouts.PAS2}
    _refuse_overlap(ledgers)
    keys = [key for key in by if key != "source"]
    jobs = []
    for number, (path, layout) in enumerate(ledgers.items()):
        beside_pas2 = layout is layouts.ITOTH and layouts.PAS2 in ledgers.values()
        rules = Rules(
            year=year,
            as_of=as_of,
            gifts_only=gifts_only,
            candidates=directory.candidates_for(layout),
            committees=directory.committees_for(layout),
            elsewhere=_IN_PAS2 if beside_pas2 else (),
        )
        itemise = layout in _OF_COMMITTEES and layouts.NOTICES in ledgers.values()
        jobs += [
            Job(
                span=span,
                file=number,
                layout=layout,
                rules=rules,
                keys=keys,
                people=people,
                itemise=itemise,
            )
            for span in spans(path, quoted=layout.quoted or layout.parse is None)
        ]
    streamed = [job for job in jobs if job.layout.parse]
    read = list(zip(streamed, run_jobs(sum_span, streamed, "Reading money"), strict=True))
    covered, void = {}, pl.DataFrame(schema={"report": pl.UInt64, "verdict": pl.Null})
    if parts := [sums.reports for _, found in read for sums in found]:
        filed = report_versions(pl.concat(parts))
        void = void_reports(filed)
        spenders = filed.filter(pl.col("source").is_in([one.name for one in _OF_COMMITTEES]))
        covered = covered_until(spenders, year)
    whole = [job for job in jobs if job.layout is layouts.NOTICES]
    reported = Reported(covered, _independent(read, void["report"]))
    for job in whole:
        rows = notices(job.span.path, [one.span.path for one in whole], as_of, reported, directory)
        read.append((job, [sum_rows(rows, job)]))
    account = pl.concat(sums.reports for _, found in read for sums in found)
    _refuse_misfits(account, list(ledgers), year)
    listed = _listed(read)
    verdict = pl.when(pl.col("outcome") == KEPT).then(pl.col("verdict").cast(pl.String))
    account = account.join(void, on="report", how="left").with_columns(
        outcome=pl.coalesce(verdict, pl.col("outcome").cast(pl.String))
    )
    repeats = take_out_repeats(read, void["report"])
    return Transactions(
        rows=combined(read, void["report"], by),
        reconciliation=tally([account, repeats]),
        dropped=listed,
        notes=_notes(account),
    )


def gifts(
    store: Store,
    year: int | None,
    files: Files = (),
    *,
    as_of: dt.date | None = None,
    dated: bool = False,
) -> Transactions:
    """Direct gifts by ``donor, candidate, individual``, net of refunds.

    With ``dated`` they stay apart by ``date``. Without it, sums of zero or less are left out.
    """
    by = ("donor", "candidate", "individual", *(("date",) if dated else ()))
    found = transactions(store, year or cycle_of(files), files, as_of=as_of, by=by, gifts_only=True)
    returned = pl.col("amount").round(2) <= 0
    if dated or not found.rows.select(returned.any()).item():
        return found
    count = found.rows.select(returned.sum()).item()
    text = "{count:,} pairs of donor and candidate net to zero or less, and are left out."
    note = Note("gifts-refunded", ROUTINE, text, count=count)
    # A piece at a time, so that a huge table is never held twice.
    pieces = list(found.rows.iter_slices(ROWS_AT_ONCE))
    found = replace(found, rows=found.rows.clear(), notes=(*found.notes, note))
    return replace(
        found, rows=pl.concat([pieces.pop(0).filter(~returned) for _ in range(len(pieces))])
    )


def has_transactions(files: Files) -> bool:
    """Whether any of the files lists transactions, and not only candidates or committees."""
    return any(layout in layouts.LEDGERS for layout in sorted_files(files).values())


def cycle_of(files: Files) -> int:
    """The cycle that the first transaction file's dates belong to."""
    for path, layout in sorted_files(files).items():
        if layout not in layouts.LEDGERS:
            continue
        parse, first = layout.parse, first_line(path)
        parts: Iterable[pl.LazyFrame] = (
            (parse(block, first) for block in blocks(Span(path), quoted=layout.quoted))
            if parse
            else [read_notices(path).lazy()]
        )
        for rows in parts:
            if year := rows.select(pl.col("date").dt.year().quantile(0.75)).collect().item():
                return HOUSE.next_election(dt.date(int(year), 1, 1))
    raise InputError("No file holds dated transactions to tell the cycle by. Give the year.")


def _independent(read: Sequence[tuple[Job, list[Sums]]], void: pl.Series) -> pl.DataFrame | None:
    """The independent spending in reports that count."""
    parts = [sums.independent for _, found in read for sums in found]
    if listed := [part for part in parts if part is not None]:
        return pl.concat(listed).filter(~pl.col("report").is_in(void.implode()))
    return None


def _refuse_overlap(ledgers: dict[Path, Layout]) -> None:
    for (one, first), (other, second) in combinations(ledgers.items(), 2):
        both = {first, second}
        shared = set(first.holds) & set(second.holds)
        if (first.publisher != second.publisher and shared) or both == {
            layouts.NOTICES,
            layouts.CONTRIBDB,
        }:
            raise InputError(
                f"{one} ({first.name}) and {other} ({second.name}) list the same money, which "
                "would count twice. Give one of them."
            )


def _refuse_misfits(account: pl.DataFrame, paths: Sequence[Path], year: int) -> None:
    remedies = {
        OFF_CYCLE: f"are dated outside {year - 1}-{year}. Give the year that ends its cycle.",
        UNREADABLE: "cannot be read. Give the file as it was published.",
    }
    for (file,), part in account.group_by("file"):
        for outcome, remedy in remedies.items():
            count, total = part.filter(outcome=outcome)["rows"].sum(), part["rows"].sum()
            if 2 * count > total:
                raise InputError(f"{paths[file]}: {count:,} of {total:,} rows {remedy}")


def _listed(read: Sequence[tuple[Job, list[Sums]]]) -> pl.DataFrame:
    listed, before = [dropped()], dict.fromkeys((job.file for job, _ in read), 0)
    for job, found in read:
        name, header = job.span.path.name, int(job.layout.quoted or job.layout.parse is None)
        for sums in found:
            for row, outcome, filer, amount in sums.odd.iter_rows():
                what = f" ({filer}, ${amount:,.0f})" if outcome == HOAX else ""
                where = f"{name} row {before[job.file] + row + header}{what}"
                listed.append(dropped("transaction", [where], outcome))
            before[job.file] += sums.rows
    return pl.concat(listed)


def _notes(account: pl.DataFrame) -> tuple[Note, ...]:
    undated = int(account.filter(outcome=KEPT)["undated"].sum())
    if not undated:
        return ()
    text = "{count:,} undated rows are put on the last day that their report covers, if it says."
    return (Note("undated-transactions", ASSUMPTION, text, count=undated),)
