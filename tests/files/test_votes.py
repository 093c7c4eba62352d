"""Users' long and wide files, members files and Voteview's layouts."""

import gzip

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hustings
from hustings.core.tables.rollcalls import pool
from hustings.errors import InputError
from hustings.files.votes import voteview_layout
from hustings.simulate.rollcalls import legislature

ORD = [
    "1129991199 0USA     100  OBAMA      9169999999",
    "1122031071 9CALIFOR 100  SÁNCHEZ    1234567890",
    "11214679 1 2CONNECT 200  O'NEIL     6611661166",
]


@pytest.fixture
def read(tmp_path):
    def read(text, name="votes.csv", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return hustings.roll_calls(tmp_path / name, **options)

    return read


def same(one, other):
    return (
        one.members["id"].equals(other.members["id"])
        and one.items.equals(other.items)
        and np.array_equal(one.votes, other.votes)
    )


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_long_and_wide_agree_in_any_row_order(seed):
    chamber = legislature(12, 15, seed=seed)
    [wide] = hustings.roll_calls(chamber.wide().reverse())
    [long] = hustings.roll_calls(chamber.long().sample(fraction=1, shuffle=True, seed=seed))
    assert same(wide, long)
    rows = [chamber.votes.members["id"].index_of(id_) for id_ in wide.members["id"]]
    assert np.array_equal(wide.votes, chamber.votes.votes[rows])


def test_words_need_no_option(read):
    [votes] = read("Name;a;b;c\nAl; Yea;NO;absent\nBo;aye;;Not Voting\nCy;1,0;0E+00;NA\n")
    assert votes.votes.tolist() == [[1, -1, 0], [1, 0, 0], [1, -1, 0]]


def test_other_codes_need_yea_and_nay(read):
    text = "id,item,vote\na,1,1\nb,1,2\nc,1,3\nd,1,6\n"
    with pytest.raises(InputError, match=r"row 3, column 'vote': '2'.*`yea` and `nay`"):
        read(text)
    assert read(text, yea=1, nay="2")[0].votes.ravel().tolist() == [1, -1, 0, 0]
    with pytest.raises(InputError, match="both a yea and a nay"):
        read(text, yea="1,2", nay=2)
    with pytest.raises(InputError, match="'-1' is not a known vote"):
        read("id,item,vote\na,1,1\nb,1,0\nc,1,-1\n")


def test_a_wide_file_in_other_codes_is_not_half_read(read):
    with pytest.raises(InputError, match="`yea` and `nay`"):
        read("id,v1,v2,v3\na,1,1,6\nb,1,1,6\nc,1,1,1\n")


def test_two_different_votes_name_both_rows(read):
    with pytest.raises(InputError, match="rows 2 and 4: member a has two different votes on x"):
        read("id,item,vote\na,x,1\nb,x,0\na,x,0\n")
    with pytest.raises(InputError, match="rows 2 and 4: member a is there twice"):
        read("id,x\na,1\nb,0\na,0\n")
    [votes] = read("id,item,vote\na,x,1\nb,x,0\na,x,yea\n")
    assert votes.dropped["id"].to_list() == ["votes.csv row 4"]


def test_a_column_that_describes_members_is_listed(read):
    [votes] = read("id,town,v1,v2\na,Bath,1,0\nb,Ely,0,1\n")
    assert votes.items["item"].to_list() == ["v1", "v2"]
    assert votes.dropped.row(0) == ("your column", "town", "of votes.csv with no votes")


def test_sessions_and_bodies_are_split(read):
    text = "id,item,vote,session,body\na,1,1,10,House\na,1,0,9,house\nb,1,1,9,Senate\n"
    assert [part.label for part in read(text)] == ["House 9", "Senate 9", "House 10"]
    assert [part.label for part in read(text, chamber="senate")] == ["Senate 9"]


def test_members_join_by_id_in_any_order(read):
    members = pl.DataFrame({"ID": [3.0, 2.0, 1.0], "Name": ["Cy", "Bo", "Al"]})
    [votes] = read("id,v1\n1,1\n2,0\n", members=members)
    assert votes.members.rows() == [("1", "Al", None), ("2", "Bo", None)]
    with pytest.raises(InputError, match="No id in the members file"):
        read("id,v1\nx,1\n", members=members)


def test_members_may_change_party_between_sessions(read):
    members = pl.DataFrame({"id": ["a", "a"], "session": [2, 1], "party": ["GOP", "Democrat"]})
    sessions = read("id,session,v1\na,1,1\na,2,0\nb,3,1\n", members=members)
    assert [part.members["party"][0] for part in sessions] == ["D", "R", None]


@pytest.mark.parametrize("text", ["", "id,item,vote\n", "id,name\na,Al\n", "id,vote\na,1\n"])
def test_a_file_without_votes_is_refused(read, text):
    with pytest.raises(InputError, match=r"votes\.csv"):
        read(text)


def test_chambers_tied_by_one_member_are_not_pooled():
    bodies = [("A", "abcde"), ("B", "efghi")]
    rows = [(id_, body, 1) for body, ids in bodies for id_ in ids]
    with pytest.raises(InputError, match="A shares only e with B"):
        pool(hustings.roll_calls(pl.DataFrame(rows, ["id", "body", "v1"], orient="row")))


def test_voteview_codes_president_and_party_switcher(read):
    rows = [f"112,House,{code + 1},14679.0,{code}" for code in range(10)]
    rows += ["112,House,1,94679.0,1", "112,House,1,99911.0,6"]
    members = pl.DataFrame({"icpsr": [14679, 94679], "party_code": [100, 200]})
    header = "congress,chamber,rollnumber,icpsr,cast_code\n"
    [votes] = read(header + "\n".join(rows), members=members)
    assert votes.members.select("id", "party").rows() == [("14679", "D"), ("94679", "R")]
    assert votes.votes[0].tolist() == [0, 1, 1, 1, -1, -1, -1, 0, 0, 0]
    assert votes.dropped["id"].to_list() == ["house 112: 99911"] and votes.congress
    with pytest.raises(InputError, match="'12' is not one of Voteview's cast codes"):
        read(header + "112,House,1,14679,12")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_an_accent_does_not_shift_ord_votes(read, encoding):
    [votes] = read("\r\n".join(ORD), "H112.ord", encoding)
    assert votes.members.row(1) == ("20310", "SÁNCHEZ", "D", "CA")
    assert votes.votes[1].tolist() == [1, 1, 1, -1, -1, -1, 0, 0, 0, 0]
    assert votes.label == "house 112" and votes.members.height == 2


@settings(max_examples=300)
@given(st.integers(0, len("\n".join(ORD))), st.integers(0, 50), st.text(max_size=3))
def test_a_damaged_ord_file_is_read_or_refused(at, cut, inserted):
    text = "\n".join(ORD)
    text = text[:at] + inserted + text[at + cut :]
    try:
        votes = voteview_layout.parse_ord(text, "file")
    except InputError as error:
        assert str(error).startswith("file")
    else:
        lines = {line[3:8].strip().lstrip("0"): line.rstrip() for line in text.splitlines()}
        for id_, row in zip(votes.members["id"], votes.votes.tolist(), strict=True):
            digits = lines[id_.lstrip("0")][36:]
            assert row == [(digit in "123") - (digit in "456") for digit in digits]


def test_voteviews_real_files(data):
    [house] = hustings.roll_calls(chamber="house", congress=113)
    assert house.votes.shape == (444, 1202) and house.members["party"].null_count() == 0
    with gzip.open(data / "positions/rollcalls/H113_votes.ord.gz", "rt", encoding="utf-8") as file:
        line = next(line.rstrip() for line in file if "SÁNCHEZ" in line)
    row = house.votes[house.members["id"].index_of(line[3:8])]
    assert row.tolist() == [(digit in "123") - (digit in "456") for digit in line[-1202:]]
    [senate] = hustings.roll_calls(chamber="senate", congress=109)
    [reference] = hustings.roll_calls(data / "reference/s109/votes.csv.gz")
    assert senate.votes.shape == (101, 645)
    assert (senate.votes == reference.votes[:-1]).mean() > 0.999
