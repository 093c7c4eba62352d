import datetime as dt
import gzip
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hustings
from hustings import InputError
from hustings.core.offices import HOUSE, SENATE
from hustings.data.cache.store import Store
from hustings.data.publishers import fec_reports, fec_snapshots
from hustings.prediction import load as evidence
from hustings.prediction import load_members
from hustings.prediction.load import load_evidence, with_scores, with_state_records
from hustings.validation.load import load_scores

ELECTION = dt.date(2016, 11, 8)
GIFTS = "money/fec-pas2/itpas2_2016_general.txt"
RATINGS = "positions/voter_perceptions/all_scores.csv"
VOTES = "positions/rollcalls/H114_votes.ord"


@pytest.fixture(scope="module")
def predicted(data):
    return hustings.predict(2016)


@pytest.fixture(scope="module")
def known(data):
    return evidence.public_evidence(Store(), 2016, ELECTION)


def altered(data, folder, monkeypatch, edits):
    """Use the data with some files rewritten, or removed if the edit is ``None``."""
    for path in data.resolve().rglob("*.*"):
        name = path.relative_to(data.resolve()).as_posix().removesuffix(".gz")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name not in edits:
            (folder / path.relative_to(data.resolve())).symlink_to(path)
        elif edits[name]:
            (folder / name).write_bytes(edits[name](gzip.decompress(path.read_bytes())))
    monkeypatch.setenv("HUSTINGS_DATA", str(folder))


def gifts_on(day):
    """Repeat 5,000 gifts under a new date, each to the next row's candidate."""

    def edit(text):
        rows = [line.split(b"|") for line in text.split(b"\n", 300_001)[:300_000:60]]
        for number, (row, other) in enumerate(pairwise(rows)):
            row[13], row[15], row[16] = day, other[15], other[16]
            row[17] = row[21] = b"9%08d" % number
        return text + b"".join(b"|".join(row) + b"\n" for row in rows[:-1])

    return edit


def ratings_from(year):
    def edit(text):
        rows = pl.read_csv(text, infer_schema=False)
        score = pl.col("candidate_mean").cast(pl.Float64, strict=False)
        flipped = pl.when(pl.col("year").cast(int) >= year).then(8 - score).otherwise(score)
        return rows.with_columns(candidate_mean=flipped, mean=pl.lit("0.5")).write_csv().encode()

    return edit


def votes_from(number):
    def edit(text):
        rows, cut = text.decode().splitlines(), 35 + number
        return "\n".join(a[:cut] + b[cut:] for a, b in zip(rows, rows[::-1], strict=True)).encode()

    return edit


def test_every_nominee_has_a_row_and_members_rest_on_their_record(predicted):
    table = predicted.table.with_columns(pl.col("name").str.to_uppercase())
    assert table.columns[:6] == ["id", "name", "party", "district", "score", "se"]
    assert table["district"].n_unique() == 435
    assert table.height == 834
    assert (table["lower"] < table["lower80"]).all()
    assert (table["se"] > table["party_se"]).all()
    assert table.filter("incumbent")["sources"].eq("record").mean() > 0.99
    assert table.filter(name="BRAD SCHNEIDER")["sources"].item() == "record"  # a former member
    assert table.filter(name="ANDY BIGGS")["sources"].str.contains("gifts").item()
    assert not table["sources"].str.contains("state record").any()
    assert predicted.plot().to_dict()["layer"]


def test_later_gifts_ratings_and_votes_change_nothing(data, predicted, tmp_path, monkeypatch):
    # The House's last roll call before the election was past its 1,200th.
    edits = {GIFTS: gifts_on(b"11092016"), RATINGS: ratings_from(2017), VOTES: votes_from(1200)}
    altered(data, tmp_path, monkeypatch, edits | {"positions/rollcalls/H115_votes.ord": None})
    members, score = load_members.chamber_members, pl.col("nokken_poole_dim1")
    scrambled = pl.when(pl.col("congress") >= 114).then(score.reverse()).otherwise(score)
    monkeypatch.setattr(
        load_members,
        "chamber_members",
        lambda *wanted: members(*wanted).with_columns(scrambled).filter(pl.col("congress") <= 114),
    )
    nominees = evidence.nominees
    hidden = pl.when(pl.col("incumbent") | (pl.col("year") < 2016))
    monkeypatch.setattr(
        evidence,
        "nominees",
        lambda *args, **options: nominees(*args, **options).with_columns(
            hidden.then(pl.col("won", "votes", "lead", "bioguide", "icpsr"))
        ),
    )
    assert_frame_equal(hustings.predict(2016).table, predicted.table, abs_tol=1e-9, rel_tol=0)


def test_the_same_edits_are_seen_when_they_come_earlier(data, known, tmp_path, monkeypatch):
    edits = {GIFTS: gifts_on(b"11072016"), RATINGS: ratings_from(2016), VOTES: votes_from(400)}
    before, _ = load_evidence(Store(), 2016, None, None, (), None)
    altered(data, tmp_path, monkeypatch, edits)
    after, _ = load_evidence(Store(), 2016, None, None, (), None)
    assert after.gifts.height > before.gifts.height
    assert not after.campaigns["rating"].equals(known.campaigns["rating"])
    assert not np.array_equal(after.service.votes.votes, known.service.votes.votes)


def test_an_earlier_day_has_no_ratings_and_fewer_votes_and_dollars(known):
    early = evidence.public_evidence(Store(), 2016, dt.date(2016, 6, 1))
    now, then = (one.campaigns.filter(year=2016) for one in (known, early))
    assert then["rating"].count() == 0 < now["rating"].count()
    assert then["receipts"].sum() < 0.7 * now["receipts"].sum()
    assert early.campaigns.filter(year=2010)["receipts"].count() == 0  # only totals exist
    # Warren Davidson was sworn in on 9 June, and James Comer on 14 November.
    assert "D000626" not in early.service.terms["person"]
    assert "C001108" not in known.service.terms["person"]


@pytest.mark.parametrize(
    ("office", "bioguide", "sworn_in"),
    [
        (HOUSE, "K000388", dt.date(2015, 6, 9)),
        (HOUSE, "L000585", dt.date(2015, 9, 17)),
        (SENATE, "H001041", dt.date(2011, 5, 9)),
        (SENATE, "B001288", dt.date(2013, 10, 31)),
    ],
)
def test_roll_calls_are_counted_off_more_slowly_than_they_were_taken(
    data, office, bioguide, sworn_in
):
    def voters(day):
        return load_members.votes_so_far(Store(), office, sworn_in.year - 1, day).members["person"]

    assert bioguide not in voters(sworn_in)
    assert bioguide in voters(dt.date(sworn_in.year + 1, 11, 1))


@pytest.mark.parametrize(
    ("office", "year", "members", "heirs"),
    [
        (HOUSE, 2026, "Melissa Bean|Hilda Solis|Elaine Luria|Tom Perriello", ""),
        (HOUSE, 2022, "Max N Rose", "Robert J Menendez|Mike Collins"),
        (HOUSE, 2020, "Darrell Issa", ""),
        (HOUSE, 2012, "Alan Grayson", "Joseph P Kennedy III|Donald M Payne Jr"),
        (SENATE, 2016, "Charles W. Boustany Jr.|Ann Kirkpatrick|Evan Bayh", ""),
    ],
)
def test_former_members_are_found_under_new_ids_and_their_heirs_are_not(
    data, office, year, members, heirs
):
    store, day = Store(), dt.date(year, 11, 1)
    served = (load_members.service(store, chamber, day) for chamber in (HOUSE, SENATE))
    running = evidence.nominees(store, [year], office=office)
    found = dict(
        load_members.with_persons(store, running, office, *served)["name", "person"].rows()
    )
    assert all(found[name] for name in members.split("|"))
    assert not any(found[name] for name in filter(None, heirs.split("|")))


def test_a_real_short_record_does_not_decide(data):
    """Peltola's 114 votes of 2022 score −0.63, and her next 902 scored −0.14."""
    row = hustings.predict(2024).table.filter(name="Mary Sattler Peltola").row(0, named=True)
    assert row["sources"] == "record"
    assert row["record_weight"] < 0.5
    assert row["lower"] < -0.137 < row["upper"]


def test_the_senate_uses_house_records_and_nothing_later(data, monkeypatch):
    senate = hustings.predict(2016, office="senate")
    sources = dict(senate.table["name", "sources"].rows())
    assert sources["Tammy Duckworth"] == sources["Ann Kirkpatrick"] == "House record"
    assert sources["Evan Bayh"] == sources["John McCain"] == "record"
    assert sources["Kamala Harris"].startswith("district")
    assert senate.holdovers.height + senate.table["district"].n_unique() == 100
    assert set(senate.holdovers["sources"]) == {"record"}
    assert senate.holdovers.filter(district="VT-I").select("party", pl.col("score") < -0.5).row(
        0
    ) == ("D", True)

    members, figures = load_members.chamber_members, pl.col("nokken_poole_dim1", "votes")
    scrambled = pl.when(pl.col("congress") >= 114).then(figures.reverse()).otherwise(figures)
    monkeypatch.setattr(
        load_members, "chamber_members", lambda *wanted: members(*wanted).with_columns(scrambled)
    )
    again = hustings.predict(2016, office="senate")
    assert_frame_equal(again.table, senate.table, abs_tol=1e-9, rel_tol=0)
    assert_frame_equal(again.holdovers, senate.holdovers, abs_tol=1e-9, rel_tol=0)


def test_works_without_gifts_ratings_votes_or_reports(data, tmp_path, monkeypatch):
    altered(data, tmp_path, monkeypatch, {"positions/rollcalls/H112_votes.ord": None})
    monkeypatch.setattr(evidence, "obtainable", lambda store, entry: False)
    monkeypatch.setattr(fec_reports, "CYCLES", fec_reports.CYCLES[1:])
    monkeypatch.setattr(fec_snapshots, "snapshots", lambda year: [])
    result = hustings.predict(2012)
    assert set(result.table["sources"]) == {"record", "district"}
    assert result.table["score"].is_finite().all()
    assert all(word in " ".join(result.notes) for word in ("gifts", "ratings", "roll calls"))


def test_state_records_wait_for_their_publication(known):
    assert with_state_records(Store(), known, dt.date(2018, 5, 30)).scores is None
    assert with_state_records(Store(), known, dt.date(2018, 5, 31)).scores.height > 10


def test_a_users_scores_join_by_any_id_or_name_and_later_ones_are_listed(known):
    rows = [
        ("h6ak00235", None, None, "2016-01-01", 1.0),
        ("H6AK00235", None, None, "2016-10-01", 2.0),
        ("H6AK00235", None, None, "2016-11-09", 9.0),
        ("14066", None, None, None, 3.0),
        (None, "Biggs, Andy", "az 5", "2016-10-01", 4.0),
        (None, "Nobody Known", "PA-07", "2016-10-01", 5.0),
    ]
    frame = pl.DataFrame(rows, ["id", "name", "district", "as_of", "mine"], orient="row")
    joined = with_scores(known, load_scores(Store(), frame), ELECTION, None)
    assert dict(joined.scores.select(pl.col("holder").str.to_uppercase(), "score").iter_rows()) == {
        "AK-01 D STEVE LINDBECK": 2.0,
        "Y000033": 3.0,
        "AZ-05 R ANDY BIGGS": 4.0,
    }
    reasons = [reason.split()[0] for reason in joined.dropped["reason"]]
    assert reasons == ["the", "dated", "fits"]
    with pytest.raises(InputError, match="whole careers"):
        with_scores(known, load_scores(Store(), frame.rename({"mine": "dwdime"})), ELECTION, None)


def test_backtest_of_2016_through_the_command(data, predicted, cli, tmp_path):
    code, _, said = cli("predict", "--backtest", 2016, "--out", tmp_path / "test.csv")
    assert code == 0
    assert "Only winners can be checked" in said
    table = pl.read_csv(tmp_path / "test.csv").filter(year="2016")
    assert table["n"].to_list() == [24, 28]
    assert table["r2"].mean() >= 0.5
    assert (table["r2"] > table["r2_lean"]).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--year", 2016, "--backtest", 2016), "Leave out --year"),
        (("--year", 2008), "start with the election of 2010"),
        (("--office", "governor"), "must be house or senate"),
        (("--year", 2017), "even year"),
        (("--year", 2016, "--as-of", "2014-01-01"), "must be later"),
        (("--backtest", "2000-2010"), "years must be elections from 2010"),
    ],
)
def test_refusals(cli, arguments, message):
    code, _, said = cli("predict", *arguments)
    assert code == 1
    assert message in said
