import math

import polars as pl
import pytest

import hustings
from hustings.core.tables.forecasts import predictions
from hustings.forecasting.backtests.scores import calibration, compared, scores
from hustings.simulate.elections import simulate_districts, simulate_elections


def test_scores_of_three_races_by_hand():
    said = {"dem_share": [0.6, 0.45, 0.75], "dem_win_prob": [0.9, 0.2, 1.0]}
    said |= {"lower80": [0.55, 0.4, 0.75], "upper80": [0.65, 0.5, 0.75]}
    races = predictions(pl.DataFrame({"year": 2020, "model": "m", "district": [*"abc"], **said}))
    races = races.with_columns(
        dem_won=pl.Series([True, True, True]), result=pl.Series([0.57, 0.52, None])
    )
    [row] = scores(races, ["model"]).to_dicts()
    assert row["brier"] == pytest.approx((0.1**2 + 0.8**2) / 3)
    assert row["log_score"] == pytest.approx(-math.log(0.9 * 0.2) / 3)
    assert row["rmse"] == pytest.approx(math.sqrt((0.03**2 + 0.07**2) / 2))
    assert (row["n"], row["n_shares"], row["wrong"]) == (3, 2, 1)
    assert (row["coverage80"], row["coverage95"]) == (0.5, None)
    bands = calibration(races, ["model"]).select("low", "predicted", "observed")
    assert bands.rows() == [(0.15, 0.2, 1.0), (0.85, 0.9, 1.0), (0.95, 1.0, 1.0)]


def test_fivethirtyeights_record_is_reproduced_on_the_same_races(data):
    table = hustings.backtest("2018-2022", model="incerti").table
    classic = table.filter(model="538-classic")
    assert classic["brier"].round(4).to_list() == [0.0282, 0.0347, 0.0345]
    assert table.select("year", "n").unique().sort("year")["n"].to_list() == [403, 403, 398]
    assert {"incerti", "lean-only", "mccartan"} < set(table["model"])


def test_a_users_file_scores_as_the_model_that_wrote_it(data, cli, tmp_path):
    mine, out = tmp_path / "mine.csv", tmp_path / "scores.csv"
    hustings.forecast(2014, model="incerti").save(mine)
    arguments = ("--years", 2014, "--model", "incerti", "--forecast", mine, "--out", out)
    assert cli("backtest", *arguments)[0] == 0
    table = pl.read_csv(out)
    assert table.columns[:5] == ["year", "model", "brier", "rmse", "n"]
    assert table["model"].to_list() == ["incerti", "mine", "lean-only"]
    assert table["brier"][0] == pytest.approx(table["brier"][1], abs=1e-6)
    assert table["coverage80"][0] == table["coverage80"][1]


def test_a_partial_file_narrows_everyone_and_strays_are_listed(data):
    mine = pl.DataFrame({"district": ["PA-8", "ny 11", "PA-99"], "dem_win_prob": [0.5, 0.5, 0.5]})
    result = hustings.backtest(2014, forecast=mine)
    assert result.table.select("model", "n").rows() == [("yours", 2), ("lean-only", 2)]
    assert result.table["brier"][0] == 0.25
    assert result.dropped["id"].to_list() == ["2014 PA-99"]
    assert "about 70% should be won" in result.plot().to_dict()["title"]["subtitle"]


def test_horizons_are_dates_before_each_election(data):
    result = hustings.backtest(2010, model="incerti-polls", horizon="09-01,6m")
    races = result.races
    assert result.head_to_head["horizon"].to_list() == ["09-01", "6m"]
    assert "incerti-polls (09-01) beat the lean-only baseline" in result.headline()[0]
    for horizon, day in (("09-01", "2010-09-01"), ("6m", "2010-05-02")):
        alone = hustings.forecast(2010, model="incerti-polls", as_of=day)
        assert races.filter(horizon=horizon)["dem_share"].equals(alone.table["dem_share"])


def test_an_early_forecast_is_not_scored_on_lines_drawn_after_it(data):
    early = hustings.forecast(2020, as_of="2019-01-06")
    result = hustings.backtest(2020, model="full", horizon="18m", forecast=early)
    assert set(result.all_races.select("model", "n").rows()) == {
        ("full", 423),
        ("yours", 423),
        ("lean-only", 435),
    }
    moved = set(range(1, 14)) - {3}  # the new NC-03 leans as the old one did
    assert set(result.dropped["id"]) == {f"2020 NC-{seat:02}" for seat in moved}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"years": 2019}, "even year"),
        ({"horizon": "spring"}, "like 09-01"),
        ({"horizon": "30m"}, "builds on"),
    ],
)
def test_bad_options_get_a_message(options, message):
    with pytest.raises(hustings.InputError, match=message):
        hustings.backtest(**options)


@pytest.mark.parametrize("public", [False, True])
def test_results_to_be_scored_never_reach_the_forecast(public, request):
    if public:
        request.getfixturevalue("data")
        races = hustings.races(2026).table.head(400)
    else:
        races = simulate_elections(simulate_districts(30), year=2026, earlier=3).races
    now = races.filter(year=2026)
    scored = [
        hustings.backtest(2026, races=races, results=now.select("district", dem_share=share))
        .details["races"]
        .filter(model="full")
        for share in (0.6, 0.3)
    ]
    assert scored[0]["dem_share"].equals(scored[1]["dem_share"])
    assert [part["dem_won"].sum() for part in scored] == [now.height, 0]


def test_a_verdict_and_a_pooled_row_rest_on_the_years_that_a_rival_forecast():
    """Ours has the lower mean over its own years, only because 2020 was easy."""
    said = [
        *((2018, "ours", 0.7, 0.55), (2020, "ours", 1.0, 0.6), (2018, "rival", 0.75, 0.5)),
        *((2020, "rival", None, 0.4), (2018, "shares", None, 0.7), (2018, "coin", 0.5, None)),
    ]
    rows = pl.DataFrame(said, ["year", "model", "dem_win_prob", "dem_share"], orient="row")
    forecasts = predictions(rows.with_columns(district=pl.lit("PA-07")))
    record = pl.DataFrame({"year": [2018, 2020], "district": "PA-07", "dem_won": True})
    result = compared(
        forecasts.with_columns(horizon=pl.lit("eve")),
        record.with_columns(dem_share=0.6),
        [2018, 2020],
        [],
    )
    pooled = {row["model"]: row for row in result.pooled.to_dicts()}
    assert pooled["ours"]["brier"] < pooled["rival"]["brier"]
    assert [pooled["rival"][name] for name in ("years", "n", "wrong")] == ["2018", 1, 0]
    assert result.head_to_head["rival", "years", "own_score", "rival_score", "verdict"].rows() == [
        ("rival", "2018", pytest.approx(0.3**2), pytest.approx(0.25**2), "worse"),
        ("shares", "2018", pytest.approx(0.05), pytest.approx(0.1), "better"),
        ("coin", "2018", pytest.approx(0.3**2), 0.25, "better"),
    ]
    assert (
        result.headline()[0] == "On the same races, ours beat shares and coin, and lost to rival."
    )
    assert "typical error" in repr(result) and f"{pooled['ours']['brier']:.4f}" not in repr(result)
