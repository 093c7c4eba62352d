"""Copies of the FEC's candidate totals that people saved during a campaign.

The FEC overwrites its file with each report, so only such copies say what every candidate had
raised at the time. Each reader gives ``fec_id, name, party, state, district, receipts, spent, cash,
through``.
"""

import csv
import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from hustings.core.calendar import federal_cycle
from hustings.data.cache.entry import Entry, github
from hustings.data.publishers import fec_bulk
from hustings.errors import InputError
from hustings.files.reading import values
from hustings.files.reading.formats import find_header
from hustings.files.reading.table import read_table
from hustings.files.reading.unpack import decoded, unpacked

# The names of ``weball``'s columns in the "candidate summary" download as it is now, as it was
# until 2016, and in the header that the FEC publishes for ``weball`` itself.
_SUMMARY_TEXT = {
    "fec_id": ("cand_id", "can_id"),
    "name": ("cand_name", "can_nam"),
    "party": ("cand_party_affiliation", "can_par_aff", "cand_pty_affiliation"),
    "state": ("cand_office_st", "can_off_sta"),
    "seat": ("cand_office_dist", "can_off_dis", "cand_office_district"),
}
_SUMMARY_DOLLARS = {
    "receipts": ("total_receipt", "tot_rec", "ttl_receipts"),
    "individual": ("individual_contribution", "ind_con", "ttl_indiv_contrib"),
    "pac": ("other_committee_contribution", "oth_com_con", "other_pol_cmte_contrib"),
    "party_gifts": ("party_committee_contribution", "par_com_con", "pol_pty_contrib"),
}
_OPTIONAL_DOLLARS = {
    "spent": ("total_disbursement", "tot_dis", "ttl_disb"),
    "cash": ("cash_on_hand_cop", "cas_on_han_clo_of_per", "coh_cop"),
    "transfers_in": (
        "transfer_from_other_auth_committee",
        "tra_fro_oth_aut_com",
        "trans_from_auth",
    ),
    "transfers_out": ("transfer_to_other_auth_committee", "tra_to_oth_aut_com", "trans_to_auth"),
    "individual_refunds": ("individual_refund", "ind_ref", "indiv_refunds"),
    "committee_refunds": ("other_committee_refund", "oth_com_ref", "cmte_refunds"),
}
_THROUGH = ("coverage_end_date", "cov_end_dat", "cvg_end_dt")


@dataclass(frozen=True)
class Snapshot:
    """The totals of one ``cycle`` as they stood on one ``day``."""

    cycle: int
    day: dt.date
    entry: Entry[pl.DataFrame]


def read_commas(path: Path) -> pl.DataFrame:
    """A ``weball`` file that was saved again with commas, with or without a header."""
    schema = dict.fromkeys(fec_bulk.TOTALS_COLUMNS, pl.String)
    cells = pl.DataFrame(_rows(path, len(schema)), schema, orient="row")
    return fec_bulk.totals_of(cells.filter(pl.col("fec_id") != "CAND_ID"))


def read_summary(path: Path) -> pl.DataFrame:
    """The FEC web site's "candidate summary" download, or ``weball`` under its header."""
    header, *rows = _rows(path)
    typed = pl.DataFrame(rows, {str(name): pl.String for name in header}, orient="row")
    table = read_table(typed, name=str(path))
    table = replace(table, rows=table.rows + 1)  # below the header
    ids = values.text(table, table.require(*_SUMMARY_TEXT["fec_id"]))
    table = table.filter(ids.is_not_null())  # a row of totals has none
    dollars = {ours: table.require(*theirs) for ours, theirs in _SUMMARY_DOLLARS.items()}
    dollars |= {ours: x for ours, theirs in _OPTIONAL_DOLLARS.items() if (x := table.find(*theirs))}
    through = values.dates(table, table.require(*_THROUGH), month_first=True)
    cells = pl.DataFrame(
        {ours: values.text(table, table.require(*x)) for ours, x in _SUMMARY_TEXT.items()}
        | {ours: values.money(table, column) for ours, column in dollars.items()}
        | {"through": through.dt.to_string("%m/%d/%Y")}
    )
    absent = [name for name in fec_bulk.TOTALS_COLUMNS if name not in cells.columns]
    return fec_bulk.totals_of(
        cells.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
    )


def snapshots(cycle: int) -> list[Snapshot]:
    """One cycle's copies, oldest first."""
    return [snapshot for snapshot in _SNAPSHOTS if snapshot.cycle == cycle]


def _rows(path: Path, width: int | None = None) -> list[list[str | None]]:
    """Some names hold stray quote marks, which Python's reader takes and Polars' does not."""
    text = decoded(unpacked(path))
    reader = csv.reader(text.splitlines(), delimiter=find_header(text, set())[0])
    rows = [[cell or None for cell in row] for row in reader if "".join(row).strip()]
    width = width or max(map(len, rows[:1]), default=1)
    if {len(row) for row in rows} != {width}:
        raise InputError(f"{path} does not have the FEC's {width} columns. Download it again.")
    return rows


def _snapshot(
    file: str,
    read: Callable[[Path], pl.DataFrame],
    saved_by: str,
    url: str,
    sha256: str,
    also: tuple[str, ...] = (),
) -> Snapshot:
    """``file`` ends in the day on which it was saved."""
    day = dt.date.fromisoformat(Path(file).stem.rpartition("_")[2])
    entry = Entry(
        name=f"fec-totals-{day}",
        url=url,
        path=f"money/fec-snapshots/{file}",
        also=also,
        sha256=sha256,
        read=read,
        credit=f"Federal Election Commission; copy by {saved_by}",
        terms="Public domain",
    )
    return Snapshot(federal_cycle(day.year), day, entry)


_SNAPSHOTS = (
    _snapshot(
        "candidate_summary_2012-08-30.csv",
        read_summary,
        "joanlilyqy",
        github(
            "joanlilyqy/stat243",
            "db2d0bd0d554a19d985daef6bc5928050fec5e8e",
            "CandidateSummaryAction.csv",
        ),
        "7ad6724169aed72bb6ffc87a205b6a515bb5fc45e0ee62727d86a44d97285461",
    ),
    _snapshot(
        "candidate_summary_2016-10-26.csv",
        read_summary,
        "cmerenstein",
        github(
            "cmerenstein/2016_house_elections",
            "fdd0d7c4e342d159291dd5d47ec9308d26830dd4",
            "CandidateSummaryAction.csv",
        ),
        "c53c6e42777f8534775d20c2f33e12640ed4bde082bfba4f0d4fe80bd181c4ff",
    ),
    _snapshot(
        "webl18_2018-10-01.txt",
        fec_bulk.read_totals,
        "Miro Furtado",
        github(
            "MiroFurtado/fecviz_backend",
            "d222d1ffe07588e0b0b31b2abf92820d747c325d",
            "report_gen/data/webl18.txt",
        ),
        "93cfde7417ce983da3b7beb4e95f6cd32d23ebb48da11e734e7bc6b7cd3f1846",
    ),
    _snapshot(
        "weball20_2020-09-15.csv",
        read_commas,
        "Mac Tan",
        github(
            "thisismactan/USA-2020",
            "8ea4d51fa76e48f72b43fca373c6bebfc257b5ae",
            "data/fec-data/fundraising_2020.csv",
        ),
        "9b3966325c8ca6ee55c45902b4127b3d63ef8ad2a2f32972d907bcbe30775276",
    ),
    _snapshot(
        "weball22_2022-10-22.csv",
        read_commas,
        "psthomas",
        github(
            "psthomas/elections-meta",
            "e5ba940c4bc7b3c4f1caaf6698cae26755d62933",
            "analysis-2022/data/funding/federal_funds.csv",
        ),
        "3c540b5dc46f80070ddccfc1c5f8935ce234f1f621bcfb5f63d179e87b00c68e",
    ),
    _snapshot(
        "weball22_2022-11-07.csv",
        read_commas,
        "psthomas",
        github(
            "psthomas/elections-meta",
            "210ada9c81256d36d74b70c54b8168a62bb20c2f",
            "analysis-2022/data/funding/federal_funds.csv",
        ),
        "b0f547cd0387025d571ad5694e3c3f04e5e21db0c2c1fa4b6f7557f05184f8c8",
    ),
    _snapshot(
        "weball24_2024-09-01.txt",
        fec_bulk.read_totals,
        "the Brown Political Review",
        github(
            "BPR-Data-Team/ElectionModel2024",
            "1379a222e0c9fb609b0bcb2be822df20fff63c4b",
            "data/fec%20data/weball24.txt",
        ),
        "593663bff4ebd8a48d67db8f235a31597ae41c5b1ed9673ed4e24b5cb6cd457e",
    ),
    _snapshot(
        "weball24_2024-10-01.txt",
        fec_bulk.read_totals,
        "the Brown Political Review",
        github(
            "BPR-Data-Team/ElectionModel2024",
            "872a5138cd880344071211d4ed1512c2a406489c",
            "data/fec%20data/weball24.txt",
        ),
        "0d2c734b8cb99a9480333aa8ecfb659688c323945ef50d5714b90617522689f2",
    ),
    _snapshot(
        "weball24_2024-10-20.txt",
        fec_bulk.read_totals,
        "the Brown Political Review",
        github(
            "BPR-Data-Team/ElectionModel2024",
            "b3a5aa2f97eccacbd7208f1d6ab1054c0aead8e6",
            "data/fec%20data/weball24.txt",
        ),
        "9d686f88fcdbd98e06b6082c687a9896c8660962ee5b856c382a65a8b419a78f",
    ),
    _snapshot(
        "weball24_2024-11-05.txt",
        fec_bulk.read_totals,
        "the Brown Political Review",
        github(
            "BPR-Data-Team/ElectionModel2024",
            "c65cb670234fb397a9d78cbe65ad2d4a090fc424",
            "data/fec%20data/weball24.txt",
        ),
        "086b9f460f6b5b57d44c40be825fac87842bce6ff1f0a6600d166a6a935205d2",
    ),
    _snapshot(
        "weball26_2026-07-28.txt",
        fec_bulk.read_totals,
        "Callum Doty",
        github(
            "callum-doty/political-portfolio",
            "ef5ce7b36f4d194a3e15ecfc48ca50d4bcd8d505",
            "data/_refresh_backup_20260728/weball26.txt",
        ),
        "2da606feab0513e893c74c8329e53baf489ee5279526c37ed51645608201c273",
        also=("money/fec-summary/weball26.txt",),
    ),
)
ENTRIES = tuple(snapshot.entry for snapshot in _SNAPSHOTS)
