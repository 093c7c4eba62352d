import datetime as dt

import polars as pl
import pytest
from money_files import DCCC, DEM, LONE, LOSER, NOMINEES, REP, YEAR, cn, itcont, pas2, write

import hustings
from hustings.data.cache.store import Store
from hustings.data.money import sides
from hustings.data.money.directory import Directory
from hustings.data.money.layouts import RECIPIENTS
from hustings.data.publishers import committee_seats
from hustings.files.plans.spent import read_spending, read_spent


def spent(tmp_path, *rows, extra=(), nominees=NOMINEES, **options):
    files = [write(tmp_path / "p.txt", *rows), *extra]
    return hustings.spending(YEAR, files, nominees=nominees, **options)


def test_only_nominees_general_election_money_reaches_a_district(tmp_path):
    result = spent(
        tmp_path,
        pas2(1),
        pas2(20, candidate=REP, code="24A"),
        pas2(300, candidate=LOSER),
        pas2(400_000, candidate="H8PA00099"),  # a Senate run under an old House id
        pas2(5000, candidate="S8PA00001"),
        pas2(60, code="24A", election="P1988"),
        pas2(7, candidate=LONE, code="24A"),
    )
    assert result.table.rows() == [("PA-07", "D", "allied_pac", 21)]
    assert dict(result.details["reconciliation"]["outcome", "dollars"].rows()) == {
        "kept": 21,
        sides.not_nominee(): 400_300,
        sides.OTHER_OFFICE: 5000,
        sides.PRIMARY: 60,
        sides.NO_OTHER_SIDE: 7,
    }
    assert result.dropped["id"].to_list() == ["H8PA00099 ($400,000)"]


def test_the_five_types_of_donor(tmp_path):
    master = write(
        tmp_path / "cm.txt",
        "C00000001|STATE PARTY|||||||U|Y|REP|M|||",
        "C00000002|LEADERSHIP PAC|||||||D|Q||M|||",
    )
    result = spent(
        tmp_path,
        pas2(1, filer=DCCC, candidate=REP, code="24E"),  # misfiled: a party helps its own side
        pas2(2, filer="C00000001", code="24C", candidate=REP, election=""),
        pas2(4, filer="C00000002"),
        *(pas2(n, filer="C00000003", candidate=to) for n, to in ((91, DEM), (9, REP))),
        *(pas2(n, filer="C00000004", candidate=to) for n, to in ((90, DEM), (10, REP))),
        extra=[master, cn(tmp_path), write(tmp_path / "i.txt", itcont(8))],
    )
    assert result.table.drop("district").rows() == [
        ("D", "allied_pac", 91),
        ("D", "individual", 8),
        ("D", "national_party", 1),
        ("D", "other_pac", 90),
        ("D", "party_connected", 4),
        ("R", "allied_pac", 9),
        ("R", "other_pac", 10),
        ("R", "party_connected", 2),
    ]


def test_mirrored_nominees_give_mirrored_money(tmp_path):
    rows = (pas2(5), pas2(70, code="24A"), pas2(900, candidate=REP))
    swap = {"D": "R", "R": "D"}
    mirrored = spent(tmp_path, *rows, nominees=NOMINEES.with_columns(pl.col("party").replace(swap)))
    table = spent(tmp_path, *rows).table.with_columns(pl.col("side").replace(swap))
    assert mirrored.table.equals(table.sort("side"))


def test_since_and_by_through_the_command(tmp_path, cli):
    path = write(
        tmp_path / "p.txt", pas2(1, date="08311988"), pas2(20, date="09011988", code="24E")
    )
    NOMINEES.write_csv(tmp_path / "n.csv")
    out, options = tmp_path / "out.csv", ("--nominees", tmp_path / "n.csv", "--by", "date,kind")
    job = ("spending", path, *options, "--since", "1988-09-01")
    assert f"set aside, {sides.EARLY}: 1 row, $1" in cli(*job, "--table", "notes")[1]
    assert cli(*job, "--out", out)[0] == 0
    assert read_spending(out).drop("sector").rows() == [
        ("PA-07", "D", "allied_pac", "independent", dt.date(YEAR, 9, 1), 20)
    ]
    assert read_spent(out).rows() == [("PA-07", 20, 0)]
    assert cli("spending", path, *options, "--since", "1988-12-01")[0] == 0
    for bad in (("--by", "colour"), ("--year", "1987"), ("--since", "soon"), ("--totals",)):
        assert cli("spending", path, *bad)[0] == 1


def test_users_tables_as_people_type_them(tmp_path):
    long = write(tmp_path / "a.csv", "District,Side,Amount", 'pa 7,Dem,"$1,200,000"', "PA07,GOP,5k")
    wide = write(tmp_path / "b.csv", "district;dem_spent;rep_spent", "PA-7;1200000;5000")
    assert read_spent(long).rows() == read_spent(wide).rows() == [("PA-07", 1_200_000, 5000)]
    assert read_spending(long).equals(read_spending(wide))
    for rows, message in [
        (["district,side,amount", "PA-07,Green,1"], "row 2.*not a side"),
        (["district,side,amount,donor_type", "PA-07,D,1,whale"], "row 2.*national_party"),
        (["district,dem_spent,rep_spent", "PA-07,1,2", "pa 7,1,2"], "rows 2 and 3"),
        (["district,dem_spent,rep_spent", "PA-07,-1,2"], "negative"),
    ]:
        with pytest.raises(hustings.InputError, match=message):
            read_spent(write(tmp_path / "bad.csv", *rows))


def test_a_nominee_needs_an_fec_id_or_none(tmp_path):
    with pytest.raises(hustings.InputError, match=r"row 1.*not an FEC candidate id"):
        spent(tmp_path, pas2(1), nominees=NOMINEES.with_columns(fec_id="district"))


def test_2016_matches_the_party_committees_known_totals(data):
    result = hustings.spending(2016, by="sector", ids=True)
    filed = result.details["committees"].filter(kind="independent")
    millions = dict(filed.select("name", (pl.col("house") / 1e6).round(1)).rows())
    assert (millions["DCCC"], millions["NRCC"], millions["HOUSE MAJORITY PAC"]) == (
        72.8,
        73.4,
        44.2,
    )
    account = result.details["reconciliation"]
    assert account.filter(source="FEC pas2")["rows"].sum() == 329_858
    assert result.table["amount"].sum() == pytest.approx(
        account.filter(outcome="kept")["dollars"].sum()
    )
    assert result.table["donor_type"].n_unique() == 5
    assert "Finance/Insur/RealEst" in result.table["sector"]
    ryan = result.details["nominees"].filter(district="WI-01", party="R").row(0, named=True)
    assert ryan["opensecrets"] == "N00004357" and ryan["dime"].startswith("cand")


def test_totals_leave_out_senate_runs_and_the_future(data):
    result = hustings.spending(2022)
    assert result.by_district().filter(district="FL-10")["dem_spent"].item() < 1e7  # not Demings's
    assert "national_party" in result.table["donor_type"]  # coordinated spending
    assert "national_party" not in hustings.spending(2022, as_of="2022-10-01").table["donor_type"]


def test_dime_ids_of_real_recipients(data):
    ids = Directory(
        Store(), 2008, {data / "money/dime/dime_recipients_sample.csv": RECIPIENTS}
    ).dime_ids
    assert ("H8KY02049", "C00444596") in ids.filter(dime="cand54612")["fec_id", "committee"].rows()


@pytest.mark.parametrize(
    ("year", "speaker", "heads"),
    [(2010, "15448", {"14824", "29301"}), (2020, "P000197", {"W000187", "M001156"})],
)
def test_committee_seats(data, year, speaker, heads):
    roles = committee_seats.roles(Store(), year)
    leaders = roles.filter("party_leader").to_series()
    assert speaker in leaders and len(leaders) == 5
    assert set(roles.filter("finance_head").to_series()) == heads
    assert 39 <= roles["ways_and_means"].sum() <= 42
