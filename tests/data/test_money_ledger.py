import datetime as dt
import gzip
import pickle
import zipfile

import polars as pl
import pytest
import simulated_gifts as simulated
from hypothesis import given, settings
from hypothesis import strategies as st
from money_files import (
    DEM,
    DEM_COMMITTEE,
    NOTICE_HEADER,
    PAC,
    REP,
    YEAR,
    cn,
    itcont,
    notice,
    pas2,
    write,
)

from hustings.core.result import Result
from hustings.data.cache.store import Store
from hustings.data.money import ledger, parsers, rules, sums
from hustings.data.money.ledger import cycle_of, gifts, transactions
from hustings.errors import InputError, MissingDataError
from hustings.files.reading import blocks

PIPES = {"separator": "|", "include_header": False, "quote_style": "never"}


def total(*files, **options):
    return transactions(Store(), YEAR, files, **options).rows["amount"].sum()


def outcomes(found):
    return dict(found.reconciliation.group_by("outcome").agg(pl.sum("dollars")).rows())


def test_a_lone_quote_and_a_stray_byte_cost_no_row(tmp_path):
    odd = pas2(300, name="O?BRIEN").encode().replace(b"?", b"\x92\x00")
    path = write(tmp_path / "p.txt", pas2(100), pas2(200, name='JOE "BUD SMITH'), odd, pas2(400))
    found = transactions(Store(), YEAR, path)
    assert found.reconciliation.rows() == [("FEC pas2", "kept", 4, 1000)]


def test_an_earmarked_gift_counts_once(tmp_path):
    path = write(
        tmp_path / "i.txt",
        itcont(250, code="15E", other="C00401224"),
        itcont(250, name="ACTBLUE", memo="X"),
        itcont(250, code="24T", filer="C00401224", other=DEM_COMMITTEE),
    )
    found = transactions(Store(), YEAR, [path, cn(tmp_path)])
    assert outcomes(found) == {"kept": 250, rules.MEMO: 250, rules.CONDUIT: 250}


def test_a_joint_fundraisers_gift_counts_once(tmp_path):
    path = write(
        tmp_path / "i.txt",
        itcont(500, filer="C00700007"),
        itcont(500, code="18G"),
        itcont(500, code="15J", memo="X"),
        itcont(9000, code="15C"),
    )
    assert total(path, cn(tmp_path)) == 500


def test_a_notice_gives_way_to_the_report_that_repeats_it(tmp_path):
    notices = write(
        tmp_path / "n.csv",
        NOTICE_HEADER,
        notice(100_000, "1988-09-20", filing=1),
        notice(50_000, "1988-10-25", filing=2),
    )
    report = write(tmp_path / "p.txt", pas2(100_000, code="24E", date="09151988"))
    assert outcomes(transactions(Store(), YEAR, [notices, report]))[rules.REPORTED] == 100_000
    assert total(notices, report) == total(report, notices) == total(notices) == 150_000
    assert total(notices, report, as_of=dt.date(YEAR, 10, 1)) == 100_000


def test_amendments_hoaxes_and_refunds(tmp_path):
    path = write(
        tmp_path / "p.txt",
        pas2(1000),
        pas2(1200, filing=101, amended="A"),
        pas2(700, report="M10", date="09151987", filed="19871020", filing=50),
        pas2(9_000_000_000, filer="C00666666"),
        pas2(200, code="22Z", filer=DEM_COMMITTEE, other=PAC, filing=300),
        pas2(-50, report="12G", date="10051988", filing=102),
    )
    found = gifts(Store(), YEAR, path)
    assert outcomes(found) == {"kept": 1650, rules.SUPERSEDED: 1000, rules.HOAX: 9e9}
    assert found.rows.select("donor", "candidate", "amount").rows() == [(PAC, DEM, 1650)]
    assert found.dropped["id"].to_list() == ["p.txt row 4 (C00666666, $9,000,000,000)"]


def test_an_amendment_of_a_few_lines_adds_to_the_original(tmp_path):
    rows = [pas2(100) for _ in range(5)]
    assert total(write(tmp_path / "p.txt", *rows, pas2(7, filing=101, amended="A"))) == 507


@pytest.mark.parametrize("layout", ["report", "notice"])
def test_the_version_filed_by_the_as_of_day_counts(tmp_path, layout):
    rows = {
        "report": [pas2(1000), pas2(1200, filing=101, amended="A", filed="19881215")],
        "notice": [
            NOTICE_HEADER,
            notice(1000, "1988-09-15", filing=1),
            notice(1100, "1988-09-15", filing=2, replaces=1, filed="1988-12-10"),
            notice(1200, "1988-09-15", filing=3, replaces=1, filed="1988-12-15"),
        ],
    }
    path = write(tmp_path / "file.txt", *rows[layout])
    assert total(path, as_of=dt.date(YEAR, 10, 25)) == 1000
    assert total(path, as_of=dt.date(YEAR, 9, 1)) == 0
    assert total(path) == 1200


def test_notices_are_screened_against_receipts_and_linked_by_name(tmp_path):
    path = write(
        tmp_path / "n.csv",
        NOTICE_HEADER,
        notice(6e6, "1988-10-01", filing=1),
        notice(6e6, "1988-10-01", filing=2, spender="C00666666"),
        notice(10, "1988-10-02", filing=3, spender="C00666666"),
        notice(5, "1988-10-03", filing=4, candidate="", name="Bob Brown"),
    )
    webk = write(tmp_path / "webk.txt", f"{PAC}|A PAC|O|U|M|7000000" + "|0" * 21)
    found = transactions(Store(), YEAR, [path, webk, cn(tmp_path)], by=["candidate"])
    assert found.rows.select("candidate", "amount").rows() == [(DEM, 6e6), (REP, 5)]
    assert found.dropped.height == 2


def test_an_undated_row_takes_its_reports_last_day(tmp_path):
    found = transactions(Store(), YEAR, write(tmp_path / "p.txt", pas2(5, date="", code="24E")))
    assert found.rows["date"].to_list() == [dt.date(YEAR, 9, 30)]
    assert "1 undated" in found.notes[0]


def test_a_person_is_a_name_and_a_zip_code(tmp_path):
    path = write(
        tmp_path / "i.txt",
        itcont(100),
        itcont(50, name="DOE, JANE Q. MS.", zip_code="190011234"),
        itcont(30, code="22Y"),
        itcont(1, zip_code="94110"),
        itcont(9, name="ROE, RICHARD", code="22Y"),
    )
    found = gifts(Store(), None, [path, cn(tmp_path)])
    assert found.rows["amount"].to_list() == [120, 1]
    assert "1 pairs" in found.notes[0]


def test_packed_copied_and_resaved_files_agree(tmp_path):
    plain = write(tmp_path / "itcont.txt", itcont(100), itcont(20, date="9151988"), itcont(3))
    content, names = plain.read_bytes(), cn(tmp_path)
    (tmp_path / "i.txt.gz").write_bytes(gzip.compress(content))
    with zipfile.ZipFile(tmp_path / "indiv88.zip", "w") as archive:
        archive.writestr("itcont.txt", content)
        archive.writestr("by_date/itcont_1988_a.txt", content)
    header = b"\xef\xbb\xbfCMTE_ID" + b"|X" * 20 + b"\n"
    (tmp_path / "saved.txt").write_bytes((header + content + b"\n").replace(b"\n", b"\r\n"))
    copies = [tmp_path / name for name in ("i.txt.gz", "indiv88.zip", "saved.txt")]
    for copy in copies:
        assert outcomes(transactions(Store(), YEAR, [copy, names])) == {"kept": 123}
    together = transactions(Store(), YEAR, [plain, *copies, names])
    assert outcomes(together) == {"kept": 123, rules.REPEATED: 369}


def test_broken_rows_are_listed_by_number(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 150)
    good = [pas2(1) for _ in range(4)]
    cut = pas2(2500).partition("2500")[0] + "25"
    found = transactions(
        Store(), YEAR, write(tmp_path / "p.txt", *good, pas2(9, name="A|B"), pas2("x"), cut)
    )
    assert found.rows["amount"].sum() == 4
    assert found.dropped["id"].to_list() == [f"p.txt row {row}" for row in (5, 6, 7)]


def test_opensecrets(tmp_path):
    pacs = write(
        tmp_path / "pacs88.txt",
        f"|1988|,|01|,|{PAC}|,|N00000001|,1000,10/17/1987,|F1300|,|24K|,|D|,|{DEM}|",
        f"|1988|,|02|,|{PAC}|,|N00000002|,70,10/18/1988,|f1300|,|24A|,|I|,|         |",
        f"|1988|,|03|,|{PAC}|,|N00000001|,999,10/18/1988,|Z4200|,|24K|,|D|,|{DEM}|",
    )
    row = "|1988|,|{}|,|a0000000001 |,|{}|,|N00000001|,||,||,|G5200|,06/01/1988,{},"
    row += "||,||,|PA|,||,|DW|,"
    rest = f"|{{}}|,|{DEM_COMMITTEE}|,||,|F|,||,|Nurse|,||,|Rept |"
    indivs = write(
        tmp_path / "indivs88.txt",
        (row + rest).format(1, "DOE, JA|NE", 500, "15 "),
        (row + rest).format(2, "DOE, JANÉ", -100, "22Y").encode("latin-1"),
    )
    cands = write(
        tmp_path / "cands88.txt",
        *(f"|1988|,|{id_}|,|N0000000{n}|,|A Name|,|D|,|PA07|" for n, id_ in ((1, DEM), (2, REP))),
    )
    found = transactions(
        Store(), YEAR, [pacs, indivs, cands], by=["candidate", "against", "industry"]
    )
    assert set(found.rows.drop("count").rows()) == {
        (DEM, False, "F1300", 1000),
        (REP, True, "F1300", 70),
        (DEM, False, "G5200", 400),
    }


def test_dime(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 20)
    contributions = write(
        tmp_path / "contribDB_1988.csv",
        '"amount","transaction.type","date","efec.memo","bonica.cid","contributor.type","bonica.rid"',
        '250,"15E","1988-03-01","a memo\nof two lines","5000000000000001","I","cand1"',
        '-50,"22Y","1988-04-01",NA,"5000000000000001","I","cand1"',
        '1000,"24K","1988-05-01","","77","C","cand1"',
        '40,"15S","1988-05-01","","5000000000000002","I","cand9"',
        '9,"15","1988-05-01","","5000000000000002","I","comm5"',
    )
    recipients = write(
        tmp_path / "recipients.csv",
        "cycle,bonica.rid,bonica.cid,Cand.ID,FEC.ID",
        f"1988,cand1,1,{DEM},{DEM_COMMITTEE}",
        f"1988,comm5,77,,{PAC}",
        "soon,cand9,9,,",
    )
    store = Store()
    assert gifts(store, None, [contributions, recipients]).rows.drop("count").rows() == [
        ("5000000000000001", DEM, True, 200),
        (PAC, DEM, False, 1000),
        ("5000000000000002", "cand9", True, 40),
    ]
    listed = store.credited(Result(title="", table=pl.DataFrame())).dropped
    assert listed.select("id", "reason").rows() == [
        ("recipients.csv row 4", "its 'cycle' cannot be read")
    ]


def test_jobs_and_their_sums_can_cross_between_processes(tmp_path, monkeypatch):
    def elsewhere(function, tasks, _description):
        answers = [function(task) for task in pickle.loads(pickle.dumps(tasks))]
        return pickle.loads(pickle.dumps(answers))

    monkeypatch.setattr(ledger, "run_jobs", elsewhere)
    files = write(tmp_path / "i.txt", itcont(1)), write(tmp_path / "p.txt", pas2(20))
    assert total(*files, cn(tmp_path)) == 21


def test_what_cannot_be_read_is_refused(tmp_path):
    fec = write(tmp_path / "p.txt", pas2(1))
    other = write(tmp_path / "o.txt", f"|1988|,|1|,|{PAC}|,|N1|,1,10/17/1987,|F|,|24K|,|D|,|{DEM}|")
    for year, files, message in [
        (YEAR, [fec, other], "count twice"),
        (1992, [fec], "dated outside 1991-1992"),
        (YEAR, [write(tmp_path / "empty.txt")], "not in a layout"),
        (YEAR, [write(tmp_path / "page.txt", "<html>")], "row 1: '<html>'"),
        (YEAR, [tmp_path / "absent.txt"], "Cannot read"),
    ]:
        with pytest.raises(InputError, match=message):
            transactions(Store(), year, files)
    with pytest.raises(MissingDataError, match="cn or ccl"):
        transactions(Store(), YEAR, write(tmp_path / "i.txt", itcont(1)))


@pytest.mark.parametrize("threads", ["1", "3"])
def test_simulated_gifts_are_recovered_across_blocks(tmp_path, monkeypatch, threads):
    monkeypatch.setenv("HUSTINGS_THREADS", threads)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 200_000)
    monkeypatch.setattr(sums, "ROWS_AT_ONCE", 500)
    nominees = simulated.campaigns([f"PA-{seat:02d}" for seat in range(1, 6)])
    made = simulated.individual_gifts(nominees, 6000, people=800, year=YEAR)
    made.file.write_csv(tmp_path / "i.txt", **PIPES)
    simulated.candidate_file(nominees, YEAR).write_csv(tmp_path / "cn.txt", **PIPES)
    found = gifts(Store(), YEAR, [tmp_path / "i.txt", tmp_path / "cn.txt"])
    pairs = ["candidate", "amount"]
    truth = made.truth.filter(pl.col("amount") > 0)
    assert found.rows[pairs].sort(pairs).equals(truth[pairs].sort(pairs))
    assert found.rows["donor"].n_unique() == truth["person"].n_unique()
    assert found.reconciliation["rows"].sum() == 6000


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(
            st.integers(-500, 5000),
            st.sampled_from(["24K", "24A", "24C", "24G", "24T", ""]),
            st.sampled_from(["", "X"]),
            st.integers(100, 102),
            st.sampled_from("NA"),
        ),
        min_size=1,
        max_size=12,
    )
)
def test_every_row_and_dollar_is_accounted_for(tmp_path_factory, rows):
    lines = [pas2(a, code=code, memo=memo, filing=n, amended=new) for a, code, memo, n, new in rows]
    found = transactions(Store(), YEAR, write(tmp_path_factory.mktemp("p") / "p.txt", *lines))
    account = found.reconciliation
    assert (account["rows"].sum(), account["dollars"].sum()) == (len(rows), sum(r[0] for r in rows))
    kept = account.filter(outcome="kept")
    assert found.rows["amount"].sum() == kept["dollars"].sum()
    assert found.rows["count"].sum() == kept["rows"].sum()


def test_real_files(data):
    folder = data / "money"
    notices = transactions(Store(), 2026, folder / "fec-ie/independent_expenditure_2026.csv.gz")
    account = {row[1]: row[2:] for row in notices.reconciliation.rows()}
    assert sum(rows for rows, _ in account.values()) == 11_586
    assert account[rules.SUPERSEDED][0] == 901
    assert account[rules.HOAX][1] > 38e9 and notices.rows["amount"].max() < 1e7
    for name, year, rows in [
        ("fec-pas2/pas220_snapshot_2019-03.zip", 2020, 3159),
        ("samples/itcont20_anonymised.txt", 2020, 200),
        ("samples/indivs08_anonymised.txt", 2008, 10),
        ("opensecrets/pacs08_sample.txt", 2008, 10),
    ]:
        found = transactions(Store(), year, folder / name)
        assert found.reconciliation["rows"].sum() == rows
        assert found.rows.height and found.dropped.is_empty()
    assert cycle_of(folder / "fec-pas2/pas216_snapshot_2015-03.zip") == 2016


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["", "0", "250", "-7", "12.50", "123456789", "1x", "9" * 20]),
            st.sampled_from(["", "02291988", "02291987", "1011988", "13011988", "00001988", "x"]),
            st.text('AB, ."é', max_size=30),
            st.sampled_from(["", "19001", "190011234", "94110"]),
            st.sampled_from(["", "|" * 70, "|" + "x" * 200]),
        ),
        min_size=1,
        max_size=8,
    ),
    st.sampled_from(["\n", "\r\n"]),
)
def test_the_fec_parser_agrees_with_splitting_each_line(cells, ending):
    lines = [itcont(a, date=d, name=n, zip_code=z) + more for a, d, n, z, more in cells]
    rows = parsers.itcont(ending.join(lines).encode(), b"").collect()
    names = ["amount", "date", "name", "zip", "more"]
    plain = pl.DataFrame(cells, names, orient="row").select(
        pl.col("amount").cast(pl.Float64, strict=False),
        pl.col("date").str.zfill(8).str.to_date("%m%d%Y", strict=False),
        person=pl.struct(
            pl.col("name").str.extract("^([^,]*(,.?[^ .,]*)?)"), pl.col("zip").str.head(5)
        ),
    )
    assert rows["amount", "date"].equals(plain["amount", "date"])
    assert rows["record"].to_list() == [int(line.split("|")[20]) for line in lines]
    assert rows["person"].is_first_distinct().equals(plain["person"].is_first_distinct())


def test_a_header_or_blank_lines_alone_hold_no_money(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 50)
    assert total(write(tmp_path / "header.txt", "CMTE_ID" + "|X" * 21)) == 0
    assert total(write(tmp_path / "gap.txt", pas2(1), "\n" * 300, pas2(2, filing=""))) == 3
