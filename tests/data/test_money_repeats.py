"""The same money listed twice counts once, and money that only looks alike counts in full."""

import datetime as dt
import zipfile

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from money_files import (
    DEM,
    DEM_COMMITTEE,
    NOMINEES,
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

import hustings
from hustings.data.cache.store import Store
from hustings.data.money import rules
from hustings.data.money.ledger import gifts, transactions
from hustings.errors import MissingDataError
from hustings.files.reading import blocks

TRANSACTION, FILING, RECORD = -5, -4, -1


def altered(row, cells):
    parts = row.split("|")
    for at, value in cells.items():
        parts[at] = str(value)
    return "|".join(parts)


def outcomes(found):
    return dict(found.reconciliation.group_by("outcome").agg(pl.sum("dollars")).rows())


def test_the_command_counts_each_reported_fault_once(cli, tmp_path):
    gift, cheque = itcont(40), pas2(700, report="Q3")
    advertisement = altered(pas2(90_000, code="24E"), {TRANSACTION: "SE1988-10-02"})
    spoilt = notice(5, "1988-10-09", filing=3).replace('"1988-10-09"', '"31-FEB-88"', 1)
    notices = notice(90_000, "1988-10-02", filing=1), notice(2, "1988-10-08", filing=2), spoilt
    NOMINEES.write_csv(tmp_path / "nominees.csv")
    files = [
        write(tmp_path / "i.txt", gift, altered(gift, {RECORD: 7})),
        write(tmp_path / "p.txt", cheque, altered(cheque, {FILING: 99, RECORD: 8}), advertisement),
        write(tmp_path / "n.csv", NOTICE_HEADER, *notices),
        cn(tmp_path),
    ]
    out = tmp_path / "money.csv"
    code, _, message = cli(
        "spending", *files, "--nominees", tmp_path / "nominees.csv", "--out", out
    )
    assert code == 0 and "unreadable [n.csv row 4]" in message
    assert pl.read_csv(out)["amount"].sum() == 40 + 700 + 90_000 + 2


def test_a_row_carried_into_a_later_report_counts_once(tmp_path):
    first = pas2(100, report="Q3")
    again = altered(first, {2: "YE", FILING: 200, RECORD: 7})
    found = transactions(
        Store(), YEAR, write(tmp_path / "p.txt", first, pas2(100, report="Q3"), again)
    )
    assert outcomes(found) == {"kept": 200, rules.REPEATED: 100}
    assert found.rows["count"].sum() == 2


def test_an_amendment_keeps_the_rows_that_it_shares_with_the_original(tmp_path):
    first = pas2(100)
    amended = altered(first, {1: "A", FILING: 101, RECORD: 7})
    found = transactions(Store(), YEAR, write(tmp_path / "p.txt", first, amended))
    assert outcomes(found) == {"kept": 100, rules.SUPERSEDED: 100}


@pytest.mark.parametrize(
    ("both", "second"),
    [
        ({}, {13: "09161988"}),
        ({}, {7: "ROE, RICK"}),
        ({}, {0: "C00800002"}),
        ({13: ""}, {}),
        ({TRANSACTION: ""}, {}),
    ],
    ids=["day", "payee", "filer", "undated", "no id"],
)
def test_an_id_used_afresh_is_another_payment(tmp_path, both, second):
    row = altered(pas2(100), both)
    other = altered(row, {2: "YE", FILING: 200, RECORD: 7, **second})
    assert outcomes(transactions(Store(), YEAR, write(tmp_path / "p.txt", row, other))) == {
        "kept": 200
    }


def test_a_notice_needs_the_reported_id_and_amount_and_a_report_filed_by_then(tmp_path):
    paid = altered(pas2(1000, code="24E"), {TRANSACTION: "SE1988-10-02"})
    notices = [notice(1000.4, "1988-10-02", filing=1), notice(1000, "1988-10-09", filing=2)]
    notices.append(notice(30, "1988-10-02", filing=3))
    files = write(tmp_path / "p.txt", paid), write(tmp_path / "n.csv", NOTICE_HEADER, *notices)
    assert outcomes(transactions(Store(), YEAR, files)) == {"kept": 2030, rules.REPORTED: 1000.4}
    early = transactions(Store(), YEAR, files, as_of=dt.date(YEAR, 10, 10))
    assert outcomes(early) == {"kept": 2030.4, rules.LATE: 1000}


def test_the_larger_copy_in_the_fecs_zip_is_read(tmp_path):
    rows = [itcont(amount) + "\n" for amount in (1, 20, 300)]
    for whole, parts in ((rows, rows[:2]), (rows[:1], rows)):
        with zipfile.ZipFile(tmp_path / "indiv88.zip", "w") as archive:
            archive.writestr("itcont.txt", "".join(whole))
            for number, row in enumerate(parts):
                archive.writestr(f"by_date/itcont_1988_{number}.txt", row)
        found = transactions(Store(), YEAR, [tmp_path / "indiv88.zip", cn(tmp_path)])
        assert outcomes(found) == {"kept": 321}


def test_itoth_adds_only_what_pas2_and_itcont_lack(tmp_path):
    refund = itcont(200, code="22Z", other=PAC)
    oth = write(
        tmp_path / "oth.txt",
        "CMTE_ID" + "|X" * 20,
        itcont(5000, code="24K", filer=PAC, other=DEM_COMMITTEE),
        itcont(5000, code="18K", other=PAC),
        itcont(70, code="24A", filer=PAC, other=REP),
        itcont(999, code="24K", other="C00700007"),
        itcont(500, code="15J", memo="X", other="C00700007"),
        refund,
    )
    cells = refund.split("|")
    shared = "|".join([*cells[:16], DEM, *cells[16:]])
    committees = write(tmp_path / "p.txt", pas2(5000), pas2(70, code="24A", candidate=REP), shared)
    people, names = write(tmp_path / "i.txt", itcont(3)), cn(tmp_path)
    for files in ([oth, people], [oth, committees, people]):
        money = hustings.spending(YEAR, [*files, names], nominees=NOMINEES)
        assert money.table.select("side", "amount").rows() == [("D", 4870), ("D", 503)]
        assert gifts(Store(), YEAR, [*files, names]).rows["amount"].sort().to_list() == [503, 4800]


def test_opensecrets_and_dime_rows_are_known_by_their_ids(tmp_path):
    row = f"|1988|,|{{}}|,|{PAC}|,|N00000001|,1000,10/17/1987,|F1300|,|24K|,|D|,|{DEM}|"
    pacs = write(tmp_path / "pacs.txt", *map(row.format, (1, 2, 1)))
    header = "transaction.id,amount,transaction.type,date,bonica.cid,contributor.type,bonica.rid"
    rows = map("{},1000,15,1988-03-01,5,I,cand1".format, "aba")
    for path in (pacs, write(tmp_path / "dime.csv", header, *rows)):
        assert outcomes(transactions(Store(), YEAR, path)) == {"kept": 2000, rules.REPEATED: 1000}


@settings(max_examples=15)
@given(st.lists(st.integers(-50, 5000), min_size=1, max_size=8), st.data())
def test_repeats_and_other_offices_change_nothing(tmp_path_factory, amounts, draw):
    rows = [pas2(amount, candidate=(DEM, REP)[amount % 2]) for amount in amounts]
    copies = draw.draw(st.lists(st.tuples(st.sampled_from(rows), st.integers(100, 102))))
    extra = [altered(row, {FILING: n, RECORD: at + 1}) for at, (row, n) in enumerate(copies)]
    extra.append(pas2(900, candidate="S8PA00001"))
    folder = tmp_path_factory.mktemp("money")
    plain = hustings.spending(YEAR, write(folder / "a.txt", *rows), nominees=NOMINEES)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", 500)
        path = write(folder / "b.txt", *draw.draw(st.permutations(rows + extra)))
        padded = hustings.spending(YEAR, path, nominees=NOMINEES)
    assert padded.table.equals(plain.table)
    account = padded.details["reconciliation"]
    assert account["rows"].sum() == len(rows + extra)
    assert account.filter(outcome="kept")["rows"].sum() == len(rows)


def test_2016s_repeats_are_those_that_plain_comparison_finds(data):
    path = data / "money/fec-pas2/itpas2_2016_general.txt.gz"
    rows = pl.read_csv(path, separator="|", has_header=False, quote_char=None, infer_schema=False)
    filer, code, name, date, amount, other, id_ = (rows[:, n] for n in (0, 5, 7, 13, 14, 15, 17))
    again = (
        ~pl.DataFrame([filer, code, name, date, amount, other, id_]).to_struct().is_first_distinct()
    )
    account = transactions(Store(), 2016, path, by=["kind"]).reconciliation
    found = account.filter(outcome=rules.REPEATED)
    assert found["rows"].item() == pytest.approx(again.sum(), abs=50)
    assert found["dollars"].item() == pytest.approx(amount.filter(again).cast(int).sum(), rel=0.05)


def test_the_default_year_is_the_next_election(tmp_path, monkeypatch):
    monkeypatch.setenv("HUSTINGS_DATA", str(tmp_path))
    monkeypatch.setenv("HUSTINGS_TODAY", "2030-11-20")
    with pytest.raises(MissingDataError, match=r"records for 2032 are not at hand.*year=2030"):
        hustings.spending()
    with pytest.raises(MissingDataError, match="records for 2030"):
        monkeypatch.setenv("HUSTINGS_TODAY", "2030-10-20")
        hustings.spending(files=cn(tmp_path))
