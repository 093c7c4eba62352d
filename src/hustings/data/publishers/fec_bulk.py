"""The FEC's bulk files on candidates: the master list (``cn``) and cycle totals (``weball``)."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from hustings.core import clock
from hustings.core.districts import STATES
from hustings.core.offices import HOUSE
from hustings.core.parties import party_code
from hustings.data.cache.entry import FOREVER, Content, Entry
from hustings.errors import InputError
from hustings.files.reading.unpack import unpacked

FIRST_TOTALS = 1980
FIRST_CANDIDATES = 2000

# fmt: off
_CANDIDATES = (
    "fec_id", "name", "party", "year", "state", "office", "seat", "standing", "status",
    "committee", "street", "street2", "city", "mail_state", "zip",
)
TOTALS_COLUMNS = (
    "fec_id", "name", "standing", "party_code", "party", "receipts", "transfers_in", "spent",
    "transfers_out", "opening_cash", "cash", "own_gifts", "own_loans", "other_loans",
    "own_loans_repaid", "other_loans_repaid", "debts", "individual", "state", "seat", "special",
    "primary", "runoff", "general", "general_percent", "pac", "party_gifts", "through",
    "individual_refunds", "committee_refunds",
)
# fmt: on


def current_cycle() -> int:
    """The newest cycle that the FEC may have files for: that of the next election."""
    return HOUSE.next_election(clock.today())


def bulk_entry(
    stem: str, folder: str, cycle: int, read: Callable[[Path], Content], *, bulk: bool = False
) -> Entry[Content]:
    """The zip of one kind for one cycle. A data folder may hold its text in its place."""
    name = f"{stem}{cycle % 100:02d}"
    # The first quarter's reports are due on 15 April. Early cycles lack some kinds for good.
    first = FIRST_TOTALS if stem == "weball" else FIRST_CANDIDATES
    out_by = dt.date(cycle - 1, 5, 1) if cycle >= first else FOREVER
    return Entry(
        name=f"fec-{stem}-{cycle}",
        url=f"https://www.fec.gov/files/bulk-downloads/{cycle}/{name}.zip",
        path=f"money/{folder}/{name}.zip",
        also=(f"money/{folder}/{name}.txt",),
        read=read,
        credit="Federal Election Commission",
        terms="Public domain; donors' details may not be used to solicit or for commerce",
        updated_until=dt.date(cycle + 1, 3, 1),  # year-end reports are due in January
        out_by=out_by,
        bulk=bulk,
    )


def read_pipes(
    path: Path, columns: Sequence[str], keep: Sequence[str] | None = None
) -> pl.DataFrame:
    """A file of unquoted fields between pipes, as text. No byte or quote mark costs a row."""
    lines = pl.Series(unpacked(path).decode(errors="replace").replace("\0", "").split("\n"))
    fields = lines.str.strip_chars_end("\r").str.split("|")
    filled = lines.str.strip_chars() != ""
    wrong = (filled & (fields.list.len() != len(columns))).arg_true()
    if len(wrong) or not filled.any():
        row = wrong[0] if len(wrong) else 0
        raise InputError(
            f"{path}, row {row + 1}: {lines[row][:60]!r} does not have the FEC's {len(columns)} "
            "fields. Download the file again."
        )
    fields = fields.filter(filled)
    frame = pl.DataFrame({name: fields.list.get(columns.index(name)) for name in keep or columns})
    return frame.select(pl.all().str.strip_chars().replace("", None))


def read_candidates(path: Path) -> pl.DataFrame:
    """``fec_id, name, party, year, state, office, district, standing, status, committee``.

    ``year`` is the election that the candidate last filed for, which may be in another cycle.
    """
    frame = _with_seats(read_pipes(path, _CANDIDATES))
    year = pl.col("year").cast(pl.Int64, strict=False)
    rest = ("state", "office", "district", "standing", "status", "committee")
    return frame.select("fec_id", "name", "party", year, *rest)


def read_totals(path: Path) -> pl.DataFrame:
    """A ``weball`` file, as :func:`totals_of` gives it."""
    return totals_of(read_pipes(path, TOTALS_COLUMNS))


def totals_of(cells: pl.DataFrame) -> pl.DataFrame:
    """Each candidate's money from the start of the cycle to the day ``through``.

    ``receipts`` and ``spent`` leave out what moved between the candidate's own committees.
    The others are ``cash, individual, pac, party_gifts, self_funding, individual_refunds`` and
    ``committee_refunds``, after ``fec_id, name, party, state, district, standing``.
    """
    kept = ("cash", "individual", "pac", "party_gifts", "individual_refunds", "committee_refunds")
    moved = ("receipts", "spent", "transfers_in", "transfers_out", "own_gifts", "own_loans")
    frame = _with_seats(cells).with_columns(
        pl.col(*kept, *moved).cast(pl.Float64, strict=False),
        pl.col("through").str.to_date("%m/%d/%Y", strict=False),
    )
    # Money from a joint fundraiser is a transfer in with no transfer out, and is real income.
    internal = pl.min_horizontal(pl.col("transfers_in", "transfers_out").fill_null(0)).clip(0)
    return frame.select(
        *("fec_id", "name", "party", "state", "district", "standing"),
        pl.col("receipts", "spent") - internal,
        *kept,
        self_funding=pl.col("own_gifts") + pl.col("own_loans"),
        through="through",
    )


def candidates_entry(cycle: int) -> Entry[pl.DataFrame]:
    """Everyone registered as a candidate in one cycle."""
    return replace(bulk_entry("cn", "fec-master", cycle, read_candidates), count=len)


def totals_entry(cycle: int) -> Entry[pl.DataFrame]:
    """Candidates' totals for one cycle."""
    return replace(bulk_entry("weball", "fec-summary", cycle, read_totals), count=len)


def _with_seats(frame: pl.DataFrame) -> pl.DataFrame:
    parties = {party: party_code(party) for party in frame["party"].drop_nulls().unique()}
    seat = pl.col("seat").cast(pl.Int64, strict=False).clip(1).cast(pl.String).str.zfill(2)
    house = pl.col("fec_id").str.starts_with("H") & pl.col("state").is_in(list(STATES))
    return frame.with_columns(
        pl.col("party").replace(parties), district=pl.when(house).then(pl.col("state") + "-" + seat)
    )


ENTRIES = (
    *map(candidates_entry, HOUSE.elections(FIRST_CANDIDATES, current_cycle())),
    *map(totals_entry, HOUSE.elections(FIRST_TOTALS, current_cycle())),
)
