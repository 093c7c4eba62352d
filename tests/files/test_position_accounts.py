"""For each kind of table about positions: every row is used or listed, and so is every column.

A repeated row, a total or another office's row changes nothing, or is refused.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hustings.core.result import OWN_COLUMN, OWN_ROW, dropped
from hustings.errors import InputError
from hustings.files.citizens.networks import read_follows, read_gifts
from hustings.files.citizens.placements import read_placements
from hustings.files.read_votes import read_votes
from hustings.files.reading.own import Renaming, own_table
from hustings.files.votes.answers import read_answers
from hustings.files.votes.members import read_members
from hustings.files.votes.prior_tables import read_points
from hustings.files.votes.score_tables import read_scores

PEOPLE, THINGS = ["ann", "bo", "cy", "di", "ed"], ["q", "r", "s"]


def long(who, what, value, choices, **more):
    def make(random):
        rows = pl.DataFrame(list(product(PEOPLE, THINGS)), [who, what], orient="row")
        if value:
            rows = rows.with_columns(pl.Series(value, random.choice(choices, rows.height)))
        return rows.with_columns(**more)

    return make


def wide(who, choices, columns=THINGS):
    def make(random):
        cells = {name: random.choice(choices, len(PEOPLE)) for name in columns}
        return pl.DataFrame({who: PEOPLE, **cells})

    return make


# Each reader gives what it read, with a row for each row of the file that it used; and its list.
def grid(found, cells, is_long):
    rows = [(id_, *row) for id_, row in zip(found.members["id"], cells.tolist(), strict=True)]
    each = [(id_, at, cell) for id_, *row in rows for at, cell in enumerate(row) if cell]
    return each if is_long else rows, found.dropped


def votes(is_long, **options):
    def read(path):
        [found] = read_votes(path, **options)
        return grid(found, found.votes, is_long)

    return read


def answers(is_long):
    def read(path):
        found = read_answers(path, answers="1-5")
        return grid(found, found.levels, is_long)

    return read


def ties(reader, is_long):
    def read(path):
        found = reader([path])
        cells, ids = found.matrix.toarray().tolist(), found.candidates["id"]
        rows = [
            (who, *zip(ids, row, strict=True))
            for who, row in zip(found.citizens.to_series(), cells, strict=True)
        ]
        each = [(who, *cell) for who, *row in rows for cell in row if cell[1]]
        return each if is_long else rows, found.dropped

    return read


def scores(path):
    found = read_scores(path)
    return found.rows.select("id", "measure", "score").rows(), found.dropped


@dataclass
class Kind:
    make: Callable
    read: Callable


SERIAL = pl.format("t{}", pl.int_range(pl.len()))
KINDS = {
    "votes, long": Kind(long("id", "item", "vote", [0, 1]), votes(True)),
    "votes, wide": Kind(wide("id", [0, 1]), votes(False)),
    "answers, long": Kind(long("id", "item", "answer", [1, 2, 5]), answers(True)),
    "answers, wide": Kind(wide("id", [1, 2, 5]), answers(False)),
    "members": Kind(
        wide("id", ["D", "R"], ["party"]), lambda path: (read_members(path).rows(), dropped())
    ),
    "scores": Kind(wide("id", [-0.5, 0.25, 1.0], ["mine"]), scores),
    "points": Kind(
        wide("id", [-0.5, 0.25, 1.0], ["score"]),
        lambda path: (read_points(path, "Points", []).rows(), dropped()),
    ),
    "gifts, long": Kind(
        long("donor", "id", "amount", [50, 200], transaction_id=SERIAL), ties(read_gifts, True)
    ),
    "gifts, wide": Kind(wide("donor", [50, 200]), ties(read_gifts, False)),
    "follows, long": Kind(long("user", "id", None, None), ties(read_follows, True)),
    "follows, wide": Kind(wide("user", [1]), ties(read_follows, False)),
    "placements, long": Kind(
        long("rater", "id", "placement", [1, 4, 7]), ties(read_placements, True)
    ),
    "placements, wide": Kind(wide("rater", [1, 4, 7]), ties(read_placements, False)),
}
every_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
few, seeds = settings(max_examples=5), st.integers(0, 999).map(np.random.default_rng)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("accounts") / "mine.csv"


def accounted(read, rows, path):
    rows.write_csv(path)
    own = own_table(path, Renaming())
    used, listed = read(own)
    return sorted(used), pl.concat(
        [*(each.dropped() for each in own.readings.values()), listed]
    ).unique()


def in_lower_case(rows):
    return sorted(str(row).lower() for row in rows)


def total_of(rows, label):
    numbers = [name for name, dtype in rows.schema.items() if dtype.is_numeric()]
    return rows.select(pl.lit(label).alias(rows.columns[0]), pl.col(numbers).sum())


@every_kind
@few
@given(random=seeds, copies=st.integers(0, 3), label=st.sampled_from(["Total", "TOTALS:", None]))
def test_repeats_and_totals_are_listed_and_change_nothing(kind, path, random, copies, label):
    clean = kind.make(random)
    expected, listed = accounted(kind.read, clean, path)
    assert len(expected) == clean.height and listed.is_empty()
    repeats = clean[random.integers(clean.height, size=copies)]
    rows = pl.concat([clean, repeats])
    if label:
        rows = pl.concat([rows, total_of(rows, label)], how="diagonal")
    try:
        used, listed = accounted(kind.read, rows, path)
    except InputError as error:  # a tally that counts someone twice
        assert copies and label and "missing or repeated row" in str(error)
    else:
        assert used == expected
        assert rows.height == len(used) + listed.filter(kind=OWN_ROW).height


@every_kind
@few
@given(random=seeds)
def test_a_second_spelling_of_a_row_is_never_a_second_person(kind, path, random):
    clean = kind.make(random)
    shouted = clean[int(random.integers(clean.height))].with_columns(pl.nth(0).str.to_uppercase())
    expected, _ = accounted(kind.read, clean, path)
    try:
        used, _ = accounted(kind.read, pl.concat([clean, shouted]), path)
    except InputError as error:
        assert "row" in str(error)
    else:
        assert in_lower_case(used) == in_lower_case(expected)


@every_kind
def test_a_column_that_is_not_used_is_named(kind, path):
    clean = kind.make(np.random.default_rng(0))
    used, listed = accounted(kind.read, clean.with_columns(remark=pl.lit("checked")), path)
    assert used == accounted(kind.read, clean, path)[0]
    assert listed.filter(kind=OWN_COLUMN)["id"].to_list() == ["remark"]


@pytest.mark.parametrize("name", ["votes, long", "votes, wide"])
@few
@given(random=seeds)
def test_another_chambers_rows_stay_out_of_the_one_chosen(name, path, random):
    house, senate = (KINDS[name].make(random) for _ in range(2))
    rows = pl.concat(
        [house.with_columns(office=pl.lit("House")), senate.with_columns(office=pl.lit("Senate"))]
    )
    used, _ = accounted(votes("long" in name, chamber="house"), rows, path)
    assert used == accounted(KINDS[name].read, house, path)[0]


@pytest.mark.parametrize("name", ["members", "scores", "points", "placements, long"])
def test_another_offices_row_under_the_same_id_never_changes_the_first(name, path):
    kind = KINDS[name]
    house = kind.make(np.random.default_rng(0))
    value = house.columns[-1]
    other = house.head(1).with_columns(house[value].filter(house[value] != house[0, value]).head(1))
    rows = pl.concat(
        [house.with_columns(office=pl.lit("House")), other.with_columns(office=pl.lit("Senate"))]
    )
    expected, _ = accounted(kind.read, house, path)
    try:
        used, _ = accounted(kind.read, rows, path)
    except InputError as error:
        assert "row" in str(error)
    else:
        assert set(expected) <= {row[: len(expected[0])] for row in used}


def test_gifts_that_are_alike_are_so_many_gifts_unless_a_total_says_otherwise(path):
    kind = KINDS["gifts, long"]
    clean = kind.make(np.random.default_rng(0)).drop("transaction_id")
    twice = pl.concat([clean, clean[0]])
    assert accounted(kind.read, twice, path)[0][0] == ("ann", "q", 2 * clean[0, "amount"])
    with pytest.raises(InputError, match="not the sum of the other rows"):
        accounted(kind.read, pl.concat([twice, total_of(clean, "Total")], how="diagonal"), path)
