"""For each kind of table about elections: every row is used or listed, and noise moves nothing."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hustings.core.result import OWN_COLUMN, OWN_ROW
from hustings.core.tables.fundamentals import PREDICTORS
from hustings.core.tables.limits import CHANNELS
from hustings.errors import InputError
from hustings.files.elections.calls import read_calls
from hustings.files.elections.forecast_files import read_shares
from hustings.files.elections.fundamentals import read_fundamentals
from hustings.files.elections.polls import read_approval, read_polls
from hustings.files.elections.predictions import read_predictions
from hustings.files.elections.race_files import read_races, read_results
from hustings.files.plans.plan_files import read_plan, read_positions, read_race_limits
from hustings.files.plans.spent import read_nominees, read_spending, read_spent
from hustings.files.reading.own import Renaming, own_table
from hustings.files.reading.table import read_table
from hustings.forecasting.polls import known_polls
from hustings.money.plans.load import read_channels

SEATS = pl.Series([f"OH-{number:02d}" for number in range(1, 7)])


@dataclass
class Kind:
    """``rows`` makes a race's rows from a number. ``used`` counts the rows behind an answer."""

    read: Callable
    rows: Callable
    used: Callable = len
    label: str = "district"
    sums: tuple = ()


def polls(table):
    found = known_polls(read_polls(table), dt.date(2026, 11, 2))
    return found.table.select("district", "dem_share", "variance"), found.dropped


def poll(seat, n):
    return {"district": seat, "pollster": f"Firm {n}", "end_date": "2026-10-09", "n": 400 + n}


def candidate(seat, party, votes):
    race = {"year": 2026, "state_po": "OH", "district": int(seat[3:])}
    return race | {"candidate": f"{party} {seat}", "party": party, "candidatevotes": votes}


def plan(table):
    return pl.DataFrame({"amount": read_plan(table, SEATS)}).filter(pl.col("amount") > 0)


def positions(table):
    stands, filled = read_positions(table, SEATS)
    return pl.DataFrame({party: stands[party].ravel() for party in "DR"} | {"filled": filled})


KINDS = {
    "polls": Kind(polls, lambda seat, n: [poll(seat, n) | {"dem": n, "rep": 95 - n}]),
    "polls by answer": Kind(
        polls,
        lambda seat, n: [
            poll(seat, n) | {"party": party, "pct": pct} for party, pct in (("D", n), ("R", 95 - n))
        ],
        used=lambda answer: 2 * len(answer),
    ),
    "races": Kind(
        lambda table: read_races(table, 2026),
        lambda seat, n: [{"district": seat, "lean": (n - 50) / 100, "incumbent": "DR"[n % 2]}],
    ),
    "history": Kind(
        lambda table: read_races(table, 2026),
        lambda seat, n: [
            {"year": year, "district": seat, "lean": (n - 50) / 100, "dem_share": share}
            for year, share in ((2024, n / 100), (2026, None))
        ],
    ),
    "results": Kind(
        lambda table: read_results(table, 2026),
        lambda seat, n: [{"district": seat, "dem_votes": 1000 * n, "rep_votes": 50_500}],
        sums=("dem_votes", "rep_votes"),
    ),
    "returns": Kind(
        lambda table: read_results(table, 2026).sort("district"),
        lambda seat, n: [
            candidate(seat, "DEMOCRAT", 1000 * n),
            candidate(seat, "REPUBLICAN", 50_500),
        ],
        used=lambda answer: answer["dem_votes"].count() + answer["rep_votes"].count(),
        label="state_po",
        sums=("candidatevotes",),
    ),
    "calls": Kind(
        read_calls,
        lambda seat, n: [{"district": seat, "winner": "DR"[n % 2]}],
    ),
    "forecast": Kind(read_shares, lambda seat, n: [{"district": seat, "dem_share": n}]),
    "predictions": Kind(
        lambda table: read_predictions(table, 2024, "mine"),
        lambda seat, n: [{"district": seat, "dem_win_prob": n / 100}],
    ),
    "fundamentals": Kind(
        read_fundamentals,
        lambda seat, n: [
            {"year": 2024, "district": seat} | dict.fromkeys(("dem_share", *PREDICTORS), n / 100)
        ],
    ),
    "spent": Kind(
        read_spent,
        lambda seat, n: [{"district": seat, "dem_spent": 1000 * n, "rep_spent": 7000}],
        sums=("dem_spent", "rep_spent"),
    ),
    "payments": Kind(
        read_spending,
        lambda seat, n: [{"district": seat, "side": side, "amount": 1000 * n} for side in "DR"],
        sums=("amount",),
    ),
    "nominees": Kind(
        read_nominees,
        lambda seat, n: [{"district": seat, "party": "D", "fec_id": f"H6OH{seat[3:]}0{n}"}],
    ),
    "limits": Kind(
        lambda table: read_race_limits(table, SEATS),
        lambda seat, n: [{"district": seat, "cap": 1000 * n}],
        used=lambda answer: answer["cap"].count(),
        sums=("cap",),
    ),
    "plan": Kind(plan, lambda seat, n: [{"district": seat, "amount": 1000 * n}], sums=("amount",)),
    "positions": Kind(
        positions,
        lambda seat, n: [
            {"district": seat, "party": party, "score": sign * n / 100}
            for party, sign in (("D", -1), ("R", 1))
        ],
        used=lambda answer: 2 * len(SEATS) - answer["filled"][0],
    ),
}
each_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
numbers = st.lists(st.integers(30, 65), min_size=2, max_size=len(SEATS))
few = settings(max_examples=8)


def clean_rows(kind, figures):
    return [row for seat, n in zip(SEATS, figures, strict=False) for row in kind.rows(seat, n)]


def outcome(read, rows):
    """The answer from a table typed as text, and everything that it lists."""
    table = pl.DataFrame(rows, infer_schema_length=None, strict=False).cast(pl.String)
    own = own_table(table, Renaming())
    answer = read(own)
    answer, *screened = answer if isinstance(answer, tuple) else (answer,)
    return answer, pl.concat([own.readings[""].dropped(), *screened])


@each_kind
@few
@given(numbers, st.data())
def test_rows_of_other_contests_and_totals_are_listed_and_change_nothing(kind, figures, data):
    rows = [row | {"office": "US House", "stage": "general"} for row in clean_rows(kind, figures)]
    expected, listed = outcome(kind.read, rows)
    assert (kind.used(expected), listed.height) == (len(rows), 0)
    offices = ("US Senate", "State House", "Governor")
    others = [{"office": office} for office in offices] + [{"stage": "primary"}]
    noise = [
        rows[0] | kind.rows(SEATS[0], 20)[0] | other
        for other in data.draw(st.lists(st.sampled_from(others), unique_by=str))
    ]
    if data.draw(st.booleans()) or not noise:
        word = data.draw(st.sampled_from(["Total", "TOTALS", "Grand total"]))
        sums = {name: sum(row[name] for row in rows + noise) for name in kind.sums}
        label = data.draw(st.sampled_from([kind.label, *rows[0].keys() & {"year"}]))
        noise.append({label: word} | sums)
    noisy = list(rows)
    for row in noise:
        noisy.insert(data.draw(st.integers(0, len(noisy))), row)
    answer, listed = outcome(kind.read, noisy)
    assert answer.equals(expected)
    assert kind.used(answer) + listed.height == len(noisy)
    numbered = {int(label.split()[-1]) for label in listed.filter(kind=OWN_ROW)["id"]}
    assert numbered == {at for at, row in enumerate(noisy, 1) if row in noise}


@each_kind
@few
@given(numbers, st.data())
def test_a_repeated_row_is_listed_and_changes_nothing_or_is_refused(kind, figures, data):
    rows = clean_rows(kind, figures)
    expected, _ = outcome(kind.read, rows)
    rows.append(data.draw(st.sampled_from(rows)))
    try:
        answer, listed = outcome(kind.read, rows)
    except InputError as error:
        refusal = str(error)
    else:
        assert answer.equals(expected)
        assert kind.used(answer) + listed.height == len(rows)
        return
    assert f"and {len(rows)}:" in refusal
    assert "is there twice" in refusal


@each_kind
def test_a_column_that_is_not_read_is_named(kind):
    rows = [row | {"Checked by": "Pat"} for row in clean_rows(kind, [40, 60])]
    _, listed = outcome(kind.read, rows)
    assert listed.select("kind", "id").rows() == [(OWN_COLUMN, "Checked by")]


@each_kind
def test_unknown_numbers_are_a_question_and_ordinary_ones_are_not(kind):
    rows = clean_rows(kind, [40, 60])
    ordinary = {"Notes": "seen", "URL": "https://example.org/1", "Rank": 3, "county_fips": 39001}
    answer, _ = outcome(kind.read, [row | ordinary | {"index": n} for n, row in enumerate(rows)])
    assert answer.equals(outcome(kind.read, rows)[0])
    with pytest.raises(InputError, match=r"could change the answer.*'Markup'.*'Factor'"):
        outcome(kind.read, [row | {"Markup": 3, "Factor": "1.5"} for row in rows])


@each_kind
def test_a_table_that_has_been_read_is_not_read_again(kind, tmp_path):
    rows = clean_rows(kind, [40, 60])
    pl.DataFrame(rows).write_csv(path := tmp_path / "mine.csv")
    table = read_table(path)
    path.unlink()
    answer = kind.read(table)
    answer = answer[0] if isinstance(answer, tuple) else answer
    assert answer.equals(outcome(kind.read, rows)[0])


@pytest.mark.parametrize("name", ["results", "spent", "payments", "plan"])
def test_a_total_finds_a_missing_row(name):
    kind = KINDS[name]
    rows = clean_rows(kind, [40, 50, 60])
    total = {kind.label: "Total"} | {name: sum(row[name] for row in rows) for name in kind.sums}
    with pytest.raises(InputError, match="is not the sum of the other rows"):
        outcome(kind.read, [*rows[1:], total])


def test_channels_are_accounted_for():
    rows = [{"channel": channel, "cap": 5000} for channel in CHANNELS]
    expected, _ = outcome(read_channels, rows)
    answer, listed = outcome(read_channels, [*rows, {"channel": "Total", "cap": 5000 * len(rows)}])
    assert answer.equals(expected)
    assert (answer.height, listed.height) == (len(rows), 1)
    with pytest.raises(InputError, match="is there twice"):
        outcome(read_channels, [*rows, rows[0]])
    with pytest.raises(InputError, match="'Min spend' that could change the answer"):
        outcome(read_channels, [row | {"Min spend": 100} for row in rows])


def test_approval_loses_only_its_repeats_totals_and_unreadable_rows(tmp_path):
    clean = ["pollster,end_date,yes,no", "Acme,2026-03-02,41,55", "Brill,2026-03-09,44,52"]
    path = tmp_path / "approval.csv"
    path.write_text("\n".join(clean))
    expected = read_approval(path)
    path.write_text("\n".join([*clean, clean[1], "Corry,soon,40,50", "Average,,42.5,53.5"]))
    own = own_table(path, Renaming())
    assert read_approval(own).equals(expected)
    assert expected["approve"].to_list() == pytest.approx([0.41, 0.44])
    assert own.readings[""].dropped()["id"].to_list() == [
        "approval.csv row 5",
        "approval.csv row 6",
    ]
