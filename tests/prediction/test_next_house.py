import itertools

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

import hustings
from hustings import InputError

SHARES = pl.DataFrame({"district": ["a", "b", "c"], "dem_share": [0.55, 0.5, 0.42]})
STANDS = pl.DataFrame(
    {
        "district": ["a", "b", "c"] * 2,
        "party": ["D"] * 3 + ["R"] * 3,
        "score": [-0.6, -0.3, -0.1, 0.2, 0.4, 0.7],
    }
)


def summary(result):
    return {row["quantity"]: row for row in result.table.iter_rows(named=True)}


def test_matches_enumeration_of_a_three_seat_chamber():
    result = hustings.next_house(
        forecast=SHARES, positions=STANDS, district_sd=0.06, national_sd=0, draws=100_000
    )
    win, scores = norm.cdf((SHARES["dem_share"] - 0.5) / 0.06), STANDS["score"].to_numpy()
    sums = {name: np.zeros(2) for name in ("median", "dem_median", "polarization")}
    for won in map(np.array, itertools.product([True, False], repeat=3)):
        chance, seated = np.where(won, win, 1 - win).prod(), np.where(won, scores[:3], scores[3:])
        sums["median"] += chance * np.array([np.median(seated), 1])
        if won.any():
            sums["dem_median"] += chance * np.array([np.median(seated[won]), 1])
        if won.any() and not won.all():
            sums["polarization"] += chance * np.array([seated[~won].mean() - seated[won].mean(), 1])
    for name, (total, chance) in sums.items():
        assert summary(result)[name]["mean"] == pytest.approx(total / chance, abs=0.004)
    control = result.details["by_control"].filter(quantity="median")
    assert control["majority"].to_list() == ["D", "R"]
    assert control["mean"][0] < 0 < control["mean"][1]


def test_a_shared_error_does_not_average_out():
    shares = pl.DataFrame(
        {"district": [f"s{n}" for n in range(200)], "dem_share": [0.9, 0.1] * 100}
    )
    sides = pl.DataFrame({"party": ["D", "R"], "score": [-0.4, 0.4], "se": 0.1})
    stands = shares.select("district").join(sides, how="cross")
    for shared, expected in ((0.0, 0.1 * np.sqrt(2 / 100)), (0.1, 0.1 * np.sqrt(2))):
        positions = stands.with_columns(party_se=shared)
        gap = summary(hustings.next_house(forecast=shares, positions=positions, draws=3000))
        assert gap["polarization"]["mean"] == pytest.approx(0.8, abs=0.01)
        assert gap["polarization"]["sd"] == pytest.approx(expected, rel=0.05)


def test_a_party_that_wins_nothing_has_no_median():
    safe = SHARES.with_columns(dem_share=1.0)
    result = hustings.next_house(forecast=safe, positions=STANDS, draws=50)
    figures = summary(result)
    assert figures["median"]["mean"] == pytest.approx(-0.3)
    assert figures["rep_median"]["mean"] is figures["polarization"]["mean"] is None
    assert "Republican median" not in str(result)
    assert result.plot().to_dict()["vconcat"]


def test_command_needs_no_public_data_and_repeats_itself(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("HUSTINGS_DATA", raising=False)
    SHARES.write_csv(tmp_path / "f.csv")
    STANDS[1:].write_csv(tmp_path / "p.csv")
    files = ("--forecast", tmp_path / "f.csv", "--positions", tmp_path / "p.csv")
    code, printed, _ = cli("next-house", *files)
    assert code == 0
    assert "1 of 6 places on the ballot have no position" in printed
    assert cli("next-house", *files)[1] == printed != cli("next-house", *files, "--seed", 1)[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"forecast": SHARES, "positions": STANDS, "draws": 0}, "draws"),
        ({"forecast": SHARES, "positions": STANDS[:3]}, "party R"),
        ({"forecast": SHARES, "positions": STANDS.with_columns(party_se=-1)}, "negative"),
        ({"forecast": SHARES, "positions": STANDS.with_columns(se=1e300)}, "Rescale"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        hustings.next_house(**options)


def test_a_result_given_as_positions_is_renamed_like_any_table_and_keeps_its_credits():
    theirs = hustings.Result(
        title="Theirs", table=STANDS.rename({"score": "place"}), publishers=("A survey",)
    )
    positions = hustings.columns(theirs, score="place")
    result = hustings.next_house(forecast=SHARES, positions=positions, draws=50)
    plain = hustings.next_house(forecast=SHARES, positions=STANDS, draws=50)
    assert result.table.equals(plain.table)
    assert result.publishers == ("A survey",)


def test_the_publishers_behind_its_own_predictions_are_credited(data):
    shares = hustings.races(2016).table.select("district", dem_share=0.5)
    result = hustings.next_house(2016, forecast=shares, draws=10)
    assert any("Voteview" in name for name in result.publishers)
    assert "gifts-extract" in [getattr(note, "code", None) for note in result.notes]


def test_a_list_of_winners_settles_its_races():
    listed = pl.DataFrame({"district": ["a", "b", "c"], "winner": ["R", "D", "R"]})
    seated = STANDS.join(listed, left_on=["district", "party"], right_on=["district", "winner"])
    result = hustings.next_house(winners=listed, positions=seated, draws=20)
    assert summary(result)["median"]["mean"] == pytest.approx(0.2)
    assert summary(result)["dem_seats"]["sd"] == 0
    assert result.pivotal.filter(quantity="median").select(
        "district", "party", "chance"
    ).rows() == [("a", "R", 1)]
    assert not result.notes

    some = hustings.next_house(forecast=SHARES, winners=listed[:2], positions=STANDS, draws=2000)
    assert set(some.draws["dem_seats"]) <= {1, 2}
    assert ("a", "D") not in some.pivotal["district", "party"].rows()
    with pytest.raises(InputError, match="z, which is not among the races"):
        hustings.next_house(
            forecast=SHARES,
            winners=listed.with_columns(district=pl.Series(list("abz"))),
            positions=STANDS,
        )


def test_the_senate_s_pivots_count_those_who_are_not_up():
    """A hundred senators stand at 1 to 100, and the three on the left are up."""
    states = ["GA", "ME", "OH"]
    listed = pl.DataFrame({"district": states, "winner": ["D", "D", "R"]})
    up = pl.DataFrame({"district": states, "party": ["D", "D", "R"], "score": [1, 2, 3]})
    held = pl.DataFrame({"party": ["D"] * 48 + ["R"] * 49, "score": range(4, 101)})
    senate = hustings.next_house(
        office="senate", winners=listed, positions=up, holdovers=held, draws=5
    )
    pivots = ("veto_left", "filibuster_left", "median", "filibuster_right", "veto_right")
    assert [summary(senate)[name]["mean"] for name in pivots] == [34, 41, 50.5, 60, 67]
    assert set(senate.draws["majority"]) == {"tie"}
    with pytest.raises(InputError, match="not up need positions"):
        hustings.next_house(office="senate", winners=listed, positions=up)


def test_an_election_that_is_over_is_described_and_not_forecast(data):
    positions = hustings.predict(2026)
    house = hustings.next_house(positions=positions, draws=200)
    assert set(house.draws["dem_seats"]) == {260}
    assert "260 of the 435" in house.headline()[0]
    assert "backtest" not in house.title
    losers = (
        hustings.races(2026)
        .details["nominees"]
        .filter(~pl.col("won"), ~pl.col("district").str.starts_with("LA"))
    )
    assert house.pivotal.join(losers, on=["district", "name"]).is_empty()

    flipped = pl.DataFrame({"district": ["ny 14"], "winner": ["R"]})
    supposed = hustings.next_house(positions=positions, winners=flipped, draws=10)
    assert set(supposed.draws["dem_seats"]) == {259}
    assert supposed.notes[0].code == "scenario"

    earlier = hustings.next_house(positions=positions, as_of="2026-11-02", draws=200)
    assert earlier.draws["dem_seats"].n_unique() > 10
    assert "backtest" in earlier.title
    assert "missing-positions" not in [note.code for note in earlier.notes]
