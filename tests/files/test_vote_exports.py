"""Made-up downloads in the layouts of Open States, LegiScan, Lewis and pscl."""

import json
import shutil
import subprocess

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.core.tables.rollcalls import pool
from hustings.errors import InputError

LOWER = [
    "Ann Abel",
    "Bo Brandt",
    "Cy Cole",
    "Di Diaz",
    "Ed Smith",
    "Flo Smith",
    "Gus Gray",
    "Hal Ho",
]
UPPER = ["Ivy Irwin", "Jo Jones", "Kim Cole", "Lu Lamb"]
PEOPLE = {name: number for number, name in enumerate(LOWER + UPPER, 101)}
# Number, chamber, description and each listed member's vote: 1 yea, 2 nay, 3 not voting, 4 absent.
CALLS = [
    (1, "lower", "Third reading", dict(zip(LOWER, [1, 1, 1, 2, 2, 2, 3, 4], strict=True))),
    (2, "lower", "Committee of the Whole", dict(zip(LOWER, [1, 2, 2, 2, 2, 1, 1, 1], strict=True))),
    (3, "lower", "Do pass", dict(zip(LOWER[:3], [1, 1, 2], strict=True))),
    (4, "lower", "Ways and Means Committee", dict(zip(LOWER[:5], [1, 1, 2, 2, 1], strict=True))),
    (5, "upper", "Passage", dict(zip(UPPER, [1, 2, 2, 1], strict=True))),
    (6, "upper", "Voice vote", {}),
]
FLOOR = [[1, 1], [1, -1], [1, -1], [-1, -1], [-1, -1], [-1, 1], [0, 1], [0, 1]]
CAST = [(call, name, code) for call, _, _, votes in CALLS for name, code in votes.items()]
OPTIONS = {1: "yes", 2: "no", 3: "not voting", 4: "absent"}


def write(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pl.DataFrame(rows, header.split(","), orient="row").write_csv(path)


def dump(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def zipped(folder):
    return shutil.make_archive(str(folder), "zip", folder)


def listed(part, kind):
    return part.dropped.filter(kind=kind)["id"].to_list()


@pytest.fixture
def legiscan(tmp_path):
    folder = tmp_path / "download/TX/2021-2021_87th_Legislature/csv"
    chambers = {"lower": "House", "upper": "Senate"}
    write(
        folder / "rollcalls.csv",
        "bill_id,roll_call_id,date,chamber,description",
        [(9, call, "2021-03-04", chambers[body], text) for call, body, text, _ in CALLS],
    )
    write(
        folder / "votes.csv",
        "roll_call_id,people_id,vote,vote_desc",
        [(call, PEOPLE[name], code, "") for call, name, code in CAST],
    )
    write(
        folder / "people.csv",
        "people_id,name,party_id,party,role,district",
        [(id_, name, 1, "DR"[id_ % 2], "Rep", "HD-001") for name, id_ in PEOPLE.items()],
    )
    return folder


@pytest.mark.parametrize(
    "given", [lambda f: zipped(f.parents[2]), lambda f: f.parents[2], lambda f: f / "votes.csv"]
)
def test_legiscan_keeps_chambers_and_committees_apart(legiscan, given):
    house, senate = hustings.roll_calls(given(legiscan))
    assert (house.body, senate.body) == ("TX house", "TX senate")
    assert house.session == "2021-2021_87th_Legislature"
    assert house.votes.tolist() == FLOOR
    assert house.members.row(0)[:3] == ("101", "Ann Abel", "R")
    assert listed(house, "body") == ["TX house committees 2021-2021_87th_Legislature: 2 votes"]
    assert listed(senate, "vote") == ["6"]
    [committees] = hustings.roll_calls(given(legiscan), chamber="committees")
    assert committees.items["item"].to_list() == ["3", "4"]


def test_legiscan_codes_are_never_voteviews(legiscan):
    votes = pl.read_csv(legiscan / "votes.csv").filter(pl.col("roll_call_id") <= 2)
    assert hustings.roll_calls(votes)[0].votes.tolist() == FLOOR
    with pytest.raises(InputError, match=r"'6' is not one of LegiScan's codes"):
        hustings.roll_calls(votes.with_columns(vote=6))
    with pytest.raises(InputError, match="`yea` and `nay`"):
        hustings.roll_calls(votes.rename({"people_id": "id", "roll_call_id": "item"}))


def test_legiscan_json_equals_its_csv(tmp_path, legiscan):
    folder = tmp_path / "json/TX/2021-2021_87th_Legislature"
    for call, body, text, votes in CALLS:
        cast = [{"people_id": PEOPLE[name], "vote_id": code} for name, code in votes.items()]
        record = {"roll_call_id": call, "date": "2021-03-04", "desc": text, "votes": cast}
        record["chamber"] = {"lower": "H", "upper": "S"}[body]
        dump(folder / f"vote/{call}.json", {"roll_call": record})
    for name, id_ in PEOPLE.items():
        person = {"people_id": id_, "name": name, "party": "DR"[id_ % 2], "district": "HD-001"}
        dump(folder / f"people/{id_}.json", {"person": person})
    read = hustings.roll_calls(zipped(tmp_path / "json"))
    for ours, theirs in zip(read, hustings.roll_calls(legiscan), strict=True):
        assert ours.label == theirs.label
        assert ours.members.equals(theirs.members) and ours.items.equals(theirs.items)
        assert np.array_equal(ours.votes, theirs.votes)
    dump(folder / "people/0.json", {"person": {"people_id": None, "name": "Nobody"}})
    [row] = listed(hustings.roll_calls(folder)[0], "your row")
    assert row.endswith("people row 1")
    (folder / "vote/1.json").write_text("{")
    with pytest.raises(InputError, match=r"1\.json is not JSON"):
        hustings.roll_calls(folder)


def test_broken_downloads_are_named(legiscan, tmp_path):
    with pytest.raises(InputError, match="TX house, TX house committees, TX senate; got 'lords'"):
        hustings.roll_calls(legiscan, chamber="lords")
    (legiscan / "people.csv").unlink()
    with pytest.raises(InputError, match=r"people\.csv is missing"):
        hustings.roll_calls(legiscan)
    (tmp_path / "page.zip").write_text("<html>")
    with pytest.raises(InputError, match="Cannot read"):
        hustings.roll_calls(tmp_path / "page.zip")
    (tmp_path / "nothing").mkdir()
    with pytest.raises(InputError, match="holds no roll calls"):
        hustings.roll_calls(tmp_path / "nothing")


def open_states(tmp_path, blanks=()):
    """``blanks`` maps (vote, member) to the name that stands there without an id."""
    stem, blanks = f"{tmp_path}/export/TX/87/TX_87", dict(blanks)
    bodies = [("lower", "lower", "all"), ("upper", "upper", "all"), ("all", "legislature", None)]
    bodies += [("tax", "committee", "lower")]
    write(tmp_path / f"{stem}_organizations.csv", "id,classification,parent_id", bodies)
    write(
        tmp_path / f"{stem}_votes.csv",
        "id,motion_text,start_date,organization_id",
        [
            (f"v{call}", text, "2021-03-04T06:00:00+00:00", "tax" if call == 3 else body)
            for call, body, text, _ in CALLS
        ],
    )
    voters = [
        (
            f"v{call}",
            OPTIONS[code],
            *((blanks[call, name], None) if (call, name) in blanks else (name, f"p{PEOPLE[name]}")),
        )
        for call, name, code in CAST
    ]
    rows = [(f"x{n}", *voter) for n, voter in enumerate(voters)]
    write(tmp_path / f"{stem}_vote_people.csv", "id,vote_event_id,option,voter_name,voter_id", rows)
    return tmp_path / "export"


def test_a_bad_row_in_a_file_beside_the_one_given_is_listed(tmp_path, legiscan):
    with (legiscan / "rollcalls.csv").open("a") as calls:
        calls.write("9,7,someday,House,Adjourn\n")
    house, _ = hustings.roll_calls(legiscan / "votes.csv")
    assert listed(house, "your row") == ["rollcalls.csv row 8"]

    folder = open_states(tmp_path) / "TX/87"
    counts = [("v1", "yes", "3"), ("v1", "no", "3"), ("v2", "yes", "many")]
    write(folder / "TX_87_vote_counts.csv", "vote_event_id,option,value", counts)
    lower, _ = hustings.roll_calls(folder / "TX_87_vote_people.csv")
    assert listed(lower, "your row") == ["TX_87_vote_counts.csv row 4"]
    assert listed(lower, "your column") == []


def test_open_states_keeps_chambers_and_committees_apart(tmp_path):
    folder = open_states(tmp_path)
    for given in (zipped(folder), folder, folder / "TX/87/TX_87_vote_people.csv"):
        lower, upper = hustings.roll_calls(given)
        assert (lower.label, upper.label) == ("TX lower 87", "TX upper 87")
        assert lower.votes.tolist() == FLOOR
    [committees] = hustings.roll_calls(folder, chamber="lower committees")
    assert committees.items["item"].to_list() == ["v3", "v4"]
    assert hustings.roll_calls(folder, chamber="house")[0].body == "TX lower"


def test_blank_voter_ids_are_linked_where_unambiguous_and_otherwise_listed(tmp_path):
    blanks = {(1, "Cy Cole"): "Cole", (2, "Di Diaz"): "DÍAZ, D.", (1, "Ed Smith"): "Smith"}
    blanks |= {(1, "Hal Ho"): "Ho", (2, "Hal Ho"): "Ho"}
    [lower] = hustings.roll_calls(open_states(tmp_path, blanks), chamber="lower")
    votes = dict(zip(lower.members["id"], lower.votes.tolist(), strict=True))
    assert votes["p103"] == FLOOR[2] and votes["p104"] == FLOOR[3]
    assert votes["p105"] == [0, -1] and listed(lower, "voter") == ["Smith"]
    assert votes["Ho"] == FLOOR[7] and listed(lower, "link") == ["Ho"]

    people = pl.DataFrame({"id": ["p108"], "name": ["Hal Ho"], "current_party": ["Republican"]})
    [lower] = hustings.roll_calls(tmp_path / "export", chamber="lower", members=people)
    assert lower.members.row(-1) == ("p108", "Hal Ho", "R") and not listed(lower, "link")


def test_a_namesake_on_the_same_vote_is_not_linked(tmp_path):
    blanks = {(1, "Flo Smith"): "Smith", (2, "Flo Smith"): "Smith"}
    [lower] = hustings.roll_calls(open_states(tmp_path, blanks), chamber="lower")
    assert lower.votes.tolist() == FLOOR[:5] + FLOOR[6:]
    assert listed(lower, "voter") == ["Smith"]


def test_open_states_json(tmp_path):
    votes = [
        {
            "motion_text": text,
            "start_date": "2021-03-04",
            "organization__classification": body,
            "votes": [{"option": OPTIONS[code], "voter_name": name} for name, code in cast.items()],
        }
        for _, body, text, cast in CALLS
    ]
    dump(tmp_path / "TX/87/TX_87_bills.json", [{"identifier": "HB 1", "votes": votes}])
    lower, _ = hustings.roll_calls(tmp_path)
    assert lower.members["id"].to_list() == LOWER and lower.votes.tolist() == FLOOR


def test_california_by_chamber(tmp_path):
    rows = {"Ames": "1600", "De León": "6101", "Vacancy": "9000", "Cox": "0016"}
    text = "".join(f"{name:>20}{codes}\n" for name, codes in rows.items())
    (tmp_path / "ca99-00votes.dat").write_bytes(text.encode("cp1252"))
    places = ["ASM. FLOOR", "ASM. APPR.", "SEN. FLOOR", "  SEN. FLOOR"]
    lines = [
        f"{n}\tAB 1\tX\tTax\t03/04/1999\t{at}\tPass\t1\t1\tPASS" for n, at in enumerate(places, 1)
    ]
    (tmp_path / "ca99-00desc.dat").write_text("\n".join(lines))
    assembly, senate = hustings.roll_calls(tmp_path)
    assert assembly.label == "CA assembly 1999-2000"
    assert assembly.members["id"].to_list() == ["Ames", "De León"]
    assert assembly.votes.tolist() == [[1], [-1]] and senate.votes.tolist() == [[1, -1], [0, 1]]
    (tmp_path / "ca99-00votes.dat").write_text(text[:-2])
    with pytest.raises(InputError, match="row 4"):
        hustings.roll_calls(tmp_path)


def test_california_absences_coded_as_nays_are_caught_by_the_tally(tmp_path):
    rows = {"Ames": "1111", "Cox": "6661", "Dodd": "6611", "Eng": "6666"}
    (tmp_path / "ca11-12votes.dat").write_text("".join(f"{k:>20}{v}\n" for k, v in rows.items()))
    line = "{}\tAB 1\tX\tTax\t03/04/2011\tSEN. FLOOR\tPass\t1\t{}\tPASS\n"
    (tmp_path / "ca11-12desc.dat").write_text("".join(map(line.format, "1234", "0110")))
    [senate] = hustings.roll_calls(tmp_path)
    assert senate.votes.tolist() == [[1, 1, 1], [0, -1, 1], [0, 1, 1], [0, 0, 0]]
    assert listed(senate, "vote") == ["CA senate 2011-2012: 2"]


def test_californias_real_sessions(data):
    assembly, senate = hustings.roll_calls(data / "positions/state_rollcalls/caleg05-06.zip")
    assert (assembly.votes.shape, senate.votes.shape) == ((81, 4342), (41, 3756))
    with pytest.raises(InputError, match=r"shares only Harman.*`chamber`"):
        pool([assembly, senate])


def test_rollcall_objects_written_by_pscl(tmp_path):
    script = """
        library(pscl); data(s109); saveRDS(s109, "senate.rds")
        own <- rollcall(matrix(c(1, 2, NA, 2, 1, 9), 3), yea = 1, nay = 2,
            legis.names = c("Cy", "Al", "Bo"), legis.data = data.frame(party = c("D", "R", "R")))
        years <- list("2001" = own, "2002" = own); save(years, file = "years.rda")
        own$votes[1, 1] <- 7; saveRDS(own, "stray.rds")
        saveRDS(data.frame(id = c("a", "b"), v1 = c(1, 0)), "plain.rds")
        writeLines(as.character(c(sum(s109$votes[-1, ] %in% 1:3), sum(s109$votes[-1, ] %in% 4:6))))
    """
    run = shutil.which("Rscript") and subprocess.run(
        ["Rscript", "-e", script], cwd=tmp_path, capture_output=True, text=True
    )
    if not run or run.returncode:
        pytest.skip("R and pscl are not installed")
    [senate] = hustings.roll_calls(tmp_path / "senate.rds")
    assert [(senate.votes == 1).sum(), (senate.votes == -1).sum()] == [
        *map(int, run.stdout.split())
    ]
    assert senate.members.filter(id="49700").row(0)[1:3] == ("SESSIONS (R AL)", "R")
    assert listed(senate, "member") == ["99910"]
    first, second = hustings.roll_calls(tmp_path / "years.rda")
    assert (first.session, second.session) == ("2001", "2002")
    assert first.members.rows() == [("Al", "Al", "R"), ("Bo", "Bo", "R"), ("Cy", "Cy", "D")]
    assert first.votes.tolist() == [[-1, 1], [0, 0], [1, -1]]
    assert hustings.roll_calls(tmp_path / "plain.rds")[0].votes.tolist() == [[1], [-1]]
    with pytest.raises(InputError, match="votes 7, which its codes do not list"):
        hustings.roll_calls(tmp_path / "stray.rds")
