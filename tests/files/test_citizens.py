import gzip

import polars as pl
import pytest

import hustings
from hustings.files.citizens.networks import read_follows, read_gifts
from hustings.files.citizens.placements import read_placements
from hustings.files.reading import batches
from hustings.files.reading.table import read_table
from hustings.simulate import citizens

GIFTS = citizens.gifts(8, 200).rows


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 2000)
    monkeypatch.setattr(batches, "BATCH_CELLS", 500)


def same(one, other):
    ids = one.citizens.equals(other.citizens) and one.candidates.equals(other.candidates)
    return ids and (one.matrix != other.matrix).nnz == 0


@pytest.mark.parametrize("name", ["gifts.csv", "gifts.csv.gz"])
def test_batches_give_the_rows_and_numbers_of_a_whole_read(small_batches, tmp_path, name):
    rows = GIFTS.with_columns(memo=pl.lit('two\nlines; "quoted"')).write_csv(separator=";")
    text = ("Gifts of 2016\n\n" + rows.replace("\n7;", "\n\n7;")).replace("\n", "\r\n").encode()
    (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith("gz") else text)
    parts = list(batches.read_batches(tmp_path / name, expect=["donor"], name=""))
    whole = read_table(tmp_path / name, expect=["donor"])
    assert len(parts) > 5
    assert pl.concat(part.frame for part in parts).equals(whole.frame)
    assert pl.concat([part.rows for part in parts]).equals(whole.rows)


def test_every_form_of_the_gifts_reads_alike(small_batches, tmp_path):
    GIFTS.write_parquet(tmp_path / "long.parquet")
    GIFTS.with_columns(amount=pl.format("${}.00", "amount")).write_csv(tmp_path / "long.csv")
    wide = GIFTS.pivot("id", index="donor", values="amount", aggregate_function="sum")
    wide.write_csv(tmp_path / "wide.csv")
    expected = read_gifts([GIFTS])
    for name in ("long.parquet", "long.csv", "wide.csv"):
        assert same(read_gifts([tmp_path / name]), expected)
    assert same(read_gifts([GIFTS[:100], GIFTS[100:]]), expected)


def test_a_bad_cell_deep_in_a_file_is_named(small_batches, tmp_path):
    rows = GIFTS.cast(pl.String)
    rows[700, "amount"] = "lots"
    rows.write_csv(tmp_path / "gifts.csv")
    with pytest.raises(hustings.InputError, match="row 702, column 'amount': 'lots'"):
        read_gifts([tmp_path / "gifts.csv"])


def test_wide_follows(tmp_path):
    (tmp_path / "wide.csv").write_text("a,b\n1,\nno,TRUE\n1.0,1\n")
    long = pl.DataFrame({"user": [1, 2, 3, 3, 3], "id": list("ababb")})
    assert same(read_follows([tmp_path / "wide.csv"]), read_follows([long]))
    with pytest.raises(hustings.InputError, match="row 2, column 'b': '7'"):
        read_follows([pl.DataFrame({"a": [1, 0], "b": [0, 7]})])


def test_remarks_are_listed_and_a_gap_is_not_a_donor():
    wide = pl.DataFrame({"a": [1, 0], "b": [1, 1], "town": ["Ely", None]})
    assert read_follows([wide]).dropped["id"].to_list() == ["town"]
    with pytest.raises(hustings.InputError, match="row 2, column 'donor': 'NA' is not an id"):
        read_gifts([pl.DataFrame({"donor": ["a", "NA"], "id": "x", "amount": 5})])


def test_long_and_wide_placements_agree_and_zero_is_a_placement():
    wide = pl.DataFrame({"rater": [1, 2], "x": [0, 3], "Self": [2, None], "y": [None, 10]})
    long = wide.unpivot(index="rater", variable_name="id", value_name="placement")
    ties = read_placements([long])
    assert same(ties, read_placements([wide]))
    assert ties.matrix.data.tolist() == [0, 3, 10]
    assert ties.citizens["self"].to_list() == [2, None]


def test_two_different_placements_name_both_rows():
    rows = pl.DataFrame({"rater": [1, 1, 1], "id": list("xyx"), "placement": [2, 3, 4]})
    with pytest.raises(hustings.InputError, match="rows 1 and 3: rater 1 gives x two"):
        read_placements([rows])


@pytest.mark.parametrize("code", [8, 9, 99, -9])
def test_a_likely_missing_code_must_be_explained(code):
    rows = pl.DataFrame({"x": [1, 4], "y": [7, code]})
    with pytest.raises(hustings.InputError, match=f"row 2, column 'y'.*missing='{code}'"):
        read_placements([rows])
    assert read_placements([rows], code).matrix.nnz == 3
    assert read_placements([rows], "none").matrix.nnz == 4


def test_labels_of_the_seven_point_scale():
    rows = pl.DataFrame({"x": ["Very liberal", "Not sure"], "y": ["Somewhat Conservative", "4"]})
    assert read_placements([rows]).matrix.data.tolist() == [1, 5, 4]


def test_row_names_saved_by_r_are_ids(tmp_path):
    (tmp_path / "wide.csv").write_text('"","a","b"\n"u7",1,0\n"u9",1,1\n')
    ties = read_follows([tmp_path / "wide.csv"])
    assert ties.citizens["user"].to_list() == ["u7", "u9"]
    assert ties.candidates["id"].to_list() == ["a", "b"]
