import datetime as dt
import zipfile

import polars as pl
import pytest

from hustings.core.tables.filings import money_as_of
from hustings.data.cache.store import Store
from hustings.data.money.filings import filings
from hustings.data.publishers import fec_snapshots
from hustings.data.publishers.fec_bulk import read_pipes, totals_entry
from hustings.errors import InputError

HEADER = (
    "fec_candidate_id,committee_id,coverage_start_date,coverage_end_date,receipts_period,"
    "disbursements_period,cash_on_hand_end_period,beginning_image_number"
)
PEOPLE = pl.DataFrame({"fec_ids": [["H1"], ["H2"], []], "committee": ["C1", "C2", None]})


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HUSTINGS_DATA", str(tmp_path))
    monkeypatch.setattr(fec_snapshots, "snapshots", lambda year: [])
    for name in ("doty-district", "fec-summary"):
        (tmp_path / "money" / name).mkdir(parents=True)
    return tmp_path / "money"


def _reports(folder, year, *rows):
    path = folder / f"doty-district/candidate_periodic_reports_{year}.csv"
    path.write_text("\n".join([HEADER, *rows]))


def _receipts(year, *days):
    filed = filings(Store(), PEOPLE, year)
    return [money_as_of(filed, dt.date.fromisoformat(day))["receipts"].to_list() for day in days]


def test_the_latest_version_filed_by_the_day_counts_once(folder):
    _reports(
        folder,
        2018,
        "H1,C1,2016-10-01,2016-12-31,7000,0,0,201701319000000001",
        "H1,C1,2018-04-01,2018-06-30,100,10,90,201807159000000001",
        "H1,C1,2018-07-01,2018-09-30,900,10,980,201812019000000001",
        "H1,C1,2018-07-01,2018-09-30,200,10,280,201810159000000001",
        "H1,C1,2018-04-01,2018-06-29,110,10,100,201808019000000001",
    )
    found = _receipts(2018, "2018-07-14", "2018-10-14", "2018-10-15", "2018-12-01")
    assert found == [[total, None, None] for total in (None, 110, 310, 1010)]


def test_an_undated_report_counts_from_its_deadline_and_its_amendment_later(folder):
    _reports(
        folder,
        2012,
        "H1,C1,2012-07-01,2012-09-30,500,0,0,12999999999",
        "H1,C1,2012-07-01,2012-09-30,200,0,0,12000000001",
    )
    found = _receipts(2012, "2012-10-14", "2012-11-05", "2012-12-31")
    assert [row[0] for row in found] == [None, 200, 500]


def test_a_live_year_takes_the_fec_totals_where_they_are_newer(folder):
    _reports(folder, 2026, "H1,C1,2026-01-01,2026-03-31,100,0,0,202604159000000001")
    with zipfile.ZipFile(folder.parent / totals_entry(2026).path, "w") as archive:
        lines = [
            f"{id_}|LEE|C|1|DEM|950|80|400|50|0|550|0|0|0|0|0|0|0|PA|07||||||0|0|06/30/2026|0|0"
            for id_ in ("H1", "H2")
        ]
        archive.writestr("weball26.txt", "\n".join(lines))
    assert _receipts(2026, "2026-07-01", "2026-07-15") == [[100, None, None], [900, 900, None]]


def test_quote_marks_and_stray_bytes_cost_no_row(tmp_path):
    path = tmp_path / "cn.txt"
    path.write_bytes(b'H1|LEE, ANN\r\nH2|DIAZ, "BO\r\nH3|O\x92HARA, CY\r\n')
    assert read_pipes(path, ["id", "name"])["id"].to_list() == ["H1", "H2", "H3"]
    with pytest.raises(InputError, match="row 1"):
        read_pipes(path, ["id", "name", "party"])
