"""Polls, results and plans' files as people type them, through the commands."""

import datetime as dt

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hustings
from hustings.core.notes import ROUTINE, Note
from hustings.core.result import Result, dropped
from hustings.data.cache.store import Store
from hustings.data.record.polls import poll_rows
from hustings.files.elections.polls import read_polls
from hustings.files.elections.race_files import read_results
from hustings.forecasting.polls import known_polls

DAY = dt.date(2026, 10, 25)
POLLS = "district,pollster,start_date,end_date,sample_size,dem,rep"
RETURNS = "year,state_po,office,district,stage,candidate,party,mode,candidatevotes"
FORECAST = ["district,dem_share", "OH-09,0.49", "MI-07,0.505", "IA-01,0.47"]


@pytest.fixture
def file(tmp_path):
    def write(name, *lines, encoding="utf-8"):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding)
        return tmp_path / name

    return write


@pytest.fixture
def run(cli, tmp_path):
    """A command's table and its summary."""

    def command(*arguments):
        code, out, message = cli(*arguments, "--out", tmp_path / "out.parquet")
        assert code == 0, message
        return pl.read_parquet(tmp_path / "out.parquet"), (out + message).splitlines()

    return command


def test_added_polls_count_once_or_are_listed_first(data, file, run):
    public = known_polls(poll_rows(Store(), 2026).filter(year=2026), DAY).table
    raw = poll_rows(Store(), 2026).unique("poll", keep="none")
    single = public.join(raw, on="poll", how="semi").filter(district="US", fresh=1)
    first, second = single.sort("end", "poll").tail(2).to_dicts()

    def copy(poll, name, slip):
        days = f"{poll['start']:%m/%d/%Y},{poll['end'] + dt.timedelta(slip):%m/%d/%Y}"
        return f'US,"{name}",{days},{poll["sample_size"]},{poll["dem"]:.1%},{poll["rep"]:.1%},,,'

    added = file(
        "mine.csv",
        f"{POLLS},office,stage,subpopulation",
        copy(first, first["pollster"], 0),
        copy(second, f"{second['pollster'].upper()} Research", 1),
        "MT-01,Brill,9/29/2026,10/1/2026,700,47%,44%,House,NA,NA",
        "MT-01,Brill,9/29/2026,10/1/2026,700,55%,39%,Senate,,",
        "US,Early,10/14/2024,10/16/2024,900,47%,44%,,,",
        "US,Late,12/14/2026,12/16/2026,900,47%,44%,,,",
    )
    command = ("forecast", "--year", 2026, "--as-of", DAY, "--add-polls", added)
    used, summary = run(*command, "--table", "polls")
    mine = used.filter(source="added").select("district", "end", "dem", "rep")
    assert mine.rows() == [("MT-01", dt.date(2026, 10, 1), pytest.approx(0.47), 0.44)]
    assert used.filter(district="US").height == public.filter(district="US").height
    assert "Left out of your own tables: 5 in all." in summary[-2]
    notes, _ = run(*command, "--table", "notes")
    listed = "\n".join(notes.remove(weight="changes the answer")["text"][:4])
    assert all(f"row {number}" in listed for number in (2, 3, 5, 6, 7))


def test_a_forecast_counts_routine_screening_in_one_line(data):
    forecast = hustings.forecast(2024)
    assert forecast.dropped["reason"].n_unique() > 3
    assert [line for line in forecast.caveats() if not line.startswith("Note: ")] == [
        f"Screened out of the public data: {forecast.dropped.height} polls "
        "(see the table 'dropped')."
    ]


def test_the_users_own_losses_head_a_summary():
    left_out = [
        dropped("public poll", "ab", "one reason"),
        dropped("public poll", "c", "another"),
        dropped("your column", ["Memo"], "not used from mine.csv"),
        dropped("your row", ["mine.csv row 4"], "it is a total"),
    ]
    notes = (Note("made-up", ROUTINE, "Hm."),)
    result = Result(title="", table=pl.DataFrame(), dropped=pl.concat(left_out), notes=notes)
    assert result.caveats() == [
        "Left out (your row, 1): it is a total [mine.csv row 4]",
        "Columns not used from mine.csv: Memo.",
        "Note: Hm.",
        "Screened out of the public data: 3 polls (see the table 'dropped').",
    ]


def test_a_share_beside_the_republicans_is_not_two_party(file):
    polls = read_polls(file("p.csv", "district,end_date,dem_share,rep", "OH-09,2026-10-01,45,40"))
    assert polls.select("dem", "rep").rows() == [(0.45, 0.40)]


def test_a_senate_question_does_not_take_the_house_one_with_it(file):
    answers = ["House,D,47", "House,R,44", "Senate,D,55", "Senate,R,39"]
    lines = (f"MT-01,Brill,2026-10-01,{answer}" for answer in answers)
    polls = read_polls(file("p.csv", "district,pollster,end_date,office,party,pct", *lines))
    assert polls.select("dem", "rep").rows() == [pytest.approx((0.47, 0.44))]


@pytest.mark.parametrize(("sponsor", "side"), [("DCCC", "D"), ("NRCC", "R"), ("The Blade", None)])
def test_a_sponsors_name_gives_its_side(file, sponsor, side):
    row = f"OH-09,Brill,2026-10-01,2026-10-03,500,45,40,{sponsor}"
    assert read_polls(file("p.csv", f"{POLLS},sponsor", row))["sponsor"].item() == side


def test_returns_count_each_general_election_vote_once(data, file, run):
    returns = file(
        "returns.csv",
        RETURNS,
        "2026,OH,US HOUSE,9,GEN,IDA MOSS,DEMOCRAT,TOTAL,120000",
        "2026,OH,US HOUSE,9,GEN,JON REED,REPUBLICAN,TOTAL,80000",
        "2026,OH,US HOUSE,9,GEN,JON REED,REPUBLICAN,TOTAL,80000",
        "2026,OH,STATE HOUSE,9,GEN,KAY SAGE,REPUBLICAN,TOTAL,45000",
        "2026,OH,US HOUSE,9,PRI,JON REED,REPUBLICAN,TOTAL,50000",
        "2026,IA,US HOUSE,1,GEN,LEE FERN,DEMOCRAT,ABSENTEE,30000",
        "2026,IA,US HOUSE,1,GEN,LEE FERN,DEMOCRAT,ELECTION DAY,60000",
        "2026,IA,US HOUSE,1,GEN,LEE FERN,DEMOCRAT,TOTAL,90000",
        "2026,IA,US HOUSE,1,GEN,MAX RUSH,REPUBLICAN,TOTAL,110000",
        "2026,OR,US HOUSE,4,GEN,NAN VINE,DEMOCRAT/WORKING FAMILIES,TOTAL,150000",
        "2026,OR,US HOUSE,4,GEN,OTIS PINE,REPUBLICAN,TOTAL,50000",
        "2026,OR,US HOUSE,4,GEN,TOTAL VOTES,,TOTAL,200000",
    )
    history, summary = run("races", "--year", 2028, "--results", returns, "--table", "history")
    mine = history.filter(pl.col("district").is_in(["OH-09", "IA-01", "OR-04"]), year=2026)
    assert mine.sort("district").select("dem_share", "winner").rows() == [
        (0.45, "R"),
        (0.6, "D"),
        (0.75, "D"),
    ]
    assert sum(line.startswith("Left out (your row, 1)") for line in summary) == 3
    assert "Left out of your own tables: 5 in all." in summary[-2]


def test_returns_that_miss_their_own_total_are_refused(file):
    returns = file(
        "returns.csv",
        f"{RETURNS},totalvotes",
        "2026,OH,US HOUSE,9,GEN,IDA MOSS,DEMOCRAT,TOTAL,12000,200000",
        "2026,OH,US HOUSE,9,GEN,JON REED,REPUBLICAN,TOTAL,80000,200000",
    )
    with pytest.raises(hustings.InputError, match=r"92,000 votes, but .* says 200,000"):
        read_results(returns, 2026)


@pytest.mark.parametrize(("year", "ending"), [(2024, "xlsx"), (2026, "csv"), (2028, "csv")])
def test_a_table_of_races_reads_back_whole(data, tmp_path, year, ending):
    written = hustings.races(year, as_of=None if year < 2028 else "2026-11-04")
    written.save(tmp_path / f"races.{ending}")
    read = hustings.races(year, races=tmp_path / f"races.{ending}", as_of=written.settings["as_of"])
    assert_frame_equal(read.table, written.table)
    assert read.caveats() == written.caveats()


@pytest.fixture
def plan(run, file):
    def allocate(*options, forecast=None):
        forecast = forecast or file("forecast.csv", *FORECAST)
        table, summary = run(
            "allocate", "--party=D", "--budget=1m", "--forecast", forecast, *options
        )
        return table.sort("district"), summary

    return allocate


def test_a_forecast_file_gives_one_plan_however_it_is_typed(plan, file):
    expected, _ = plan()
    raw = ["Seat,Dem share,Rep share", "Ohio 9th,44.1,45.9", "mi 7,40.4,39.6", "IA01,47,53"]
    for forecast in (
        file("raw.csv", *raw),
        file("wide.txt", *(line.replace(",", "\t") for line in FORECAST), encoding="utf-16"),
        file("average.csv", *FORECAST, "Average,0.488"),
    ):
        table, summary = plan(forecast=forecast)
        assert_frame_equal(table, expected, rel_tol=1e-4)
    assert "Left out (your row, 1): it is a total or an average [average.csv row 5]" in summary


def test_a_column_may_go_by_any_name(plan, file):
    forecast = file("mine.csv", "Contest no,Our number", *FORECAST[1:])
    names = ("--column", "district=Contest no", "--column", "dem_share=Our number")
    assert_frame_equal(plan(*names, forecast=forecast)[0], plan()[0])


def test_limits_bind_under_their_usual_names(plan, file):
    limits = file("limits.csv", "district,Min spend,Locked amount", "IA-01,600k,", "OH-09,,50000")
    amounts = dict(plan("--limits", limits)[0].select("district", "amount").rows())
    assert amounts["IA-01"] >= 600_000
    assert amounts["OH-09"] == pytest.approx(50_000)


def test_spending_gives_one_plan_however_it_is_typed(plan, file):
    header, last = "district,dem_spent,rep_spent", "IA-01,700000,650000"
    clean = file("clean.csv", header, "OH-09,1750000,2375000", "MI-07,900000,800000", last)
    typed = ["Ohio 9th District,$1.750M,$2.375M", "Michigan’s 7th,900k,800k", last]
    expected, _ = plan("--spent", clean)
    assert_frame_equal(plan("--spent", file("typed.csv", header, *typed))[0], expected)


@pytest.mark.parametrize(
    ("option", "lines", "message"),
    [
        ("spent", ["dem_spent,rep_spent", "$1.5M,1m", "750.000,1m"], "row 3, column 'dem_spent'"),
        ("spent", ["dem_spent,rep_spent,notes", "1m,2m,", "750,000,900000"], "split at its comma"),
        ("limits", ["cap,Already committed", "1m,", "1m,200k"], "'Already committed'"),
    ],
)
def test_a_doubtful_amount_is_asked_about(cli, file, option, lines, message):
    rows = map(",".join, zip(("district", "OH-09", "MI-07"), lines, strict=True))
    files = ("--forecast", file("forecast.csv", *FORECAST), f"--{option}", file("mine.csv", *rows))
    code, _, said = cli("allocate", "--party=D", "--budget=1m", *files)
    assert code == 1
    assert message in said
