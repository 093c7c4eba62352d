import datetime as dt

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.core.tables.transactions import DONOR_TYPES
from hustings.data.cache.store import Store
from hustings.money.audit.comparison import race_values
from hustings.money.spending.load import last_complete_cycle
from hustings.simulate.money import spending

SHARES = pl.DataFrame(
    {
        "district": [
            f"{state}-{seat:02d}" for state in ("CA", "TX", "NY") for seat in range(1, 51)
        ],
        "dem_share": np.random.default_rng(0).uniform(0.3, 0.8, 150),
    }
)


@pytest.fixture(scope="module")
def forecast():
    return hustings.load_forecast(SHARES, seats_needed=76)


def simulated(forecast, goal, noise=0.3):
    races = race_values(forecast)
    return spending(races["district"].to_list(), races[f"q_{goal}"].to_numpy(), noise=noise)


@pytest.mark.parametrize("goal", ["seats", "majority"])
def test_the_goal_behind_simulated_money_is_found(forecast, goal):
    result = hustings.audit(files=simulated(forecast, goal), forecast=forecast)
    assert set(result.details["goals"]["fits"]) == {goal}
    assert result.table.filter(goal=goal)["correlation"].min() > 0.85


def test_an_optimal_spender_has_slope_one_and_its_one_mistake_is_named(forecast):
    money = simulated(forecast, "seats", noise=0)
    result = hustings.audit(files=money, forecast=forecast)
    assert result.details["spending_shares"].filter(model=1)["estimate"].to_list() == pytest.approx(
        [1, 1], abs=1e-4
    )
    assert result.details["margin"]["fits"].unique().to_list() == ["seats"]
    waste = pl.DataFrame([("TX-07", "R", "individual", 9e6)], money.schema, orient="row")
    result = hustings.audit(files=pl.concat([money, waste]), forecast=forecast)
    assert result.details["districts"].row(0)[1:3] == ("TX-07", "R")
    assert "Most over-funded: TX-07 R" in repr(result)
    assert result.plot().to_dict()["vconcat"]


def test_safe_seats_fundraising_and_missing_money_do_not_head_the_audit(forecast):
    closest = forecast.preview()["district"][0]
    safest = forecast.table.sort("dem_share")["district"][-1]
    money = simulated(forecast, "seats", noise=0).remove(district=closest, side="D")
    leader = pl.DataFrame([(safest, "D", "individual", 2e7)], money.schema, orient="row")
    result = hustings.audit(files=pl.concat([money, leader]), forecast=forecast)
    districts = result.details["districts"]
    assert districts["excess"].abs().max() < 1e-4 * districts["optimal"].max()
    assert districts.filter(district=safest, party="D")["amount"].item() >= 2e7
    [finding] = result.headline()  # and no side is called over- or under-funded
    assert finding.startswith("Money closely followed")
    assert result.remarks()[-1].endswith(f"record of money: {closest} D.")


def test_a_favourite_whose_rival_spends_heavily_is_in_no_safe_seat(forecast):
    safest = forecast.table.sort("dem_share")["district"][-1]
    money = simulated(forecast, "seats", noise=0)
    fight = pl.DataFrame([(safest, x, "individual", 2e7) for x in "DR"], money.schema, orient="row")
    sides = hustings.audit(files=pl.concat([money, fight]), forecast=forecast).districts
    assert sides.head(2).select("district", "note").rows() == [(safest, None)] * 2


def test_all_donors_include_individuals_and_a_fought_race_is_ranked_in_2016(data):
    result = hustings.audit(2016)
    dollars = dict(result.table.filter(goal="seats")["donor_type", "dollars"].rows())
    assert dollars["all"] == pytest.approx(sum(dollars[kind] for kind in DONOR_TYPES))
    assert dollars["all"] == pytest.approx(dollars["dated"] + dollars["individual"])
    assert result.districts.filter(district="MN-03")["excess"].count() == 2


def test_the_default_is_the_last_election_whose_spending_is_on_record(data, monkeypatch):
    monkeypatch.setenv("HUSTINGS_TODAY", "2025-06-01")
    result = hustings.audit()
    assert set(result.table["year"]) == {2024}
    ranked = result.details["districts"].drop_nulls("excess")
    favourites = ranked.filter(pl.col("win_probability") > 0.95)
    fought = favourites.join(result.districts, on="district").filter(
        party=pl.col("party_right").replace({"D": "R", "R": "D"})
    )
    assert (fought["amount_right"] > fought["amount"] / 2).all()
    assert "GA-14" not in ranked.filter(party="R")["district"]  # her money is not for her own race
    assert ranked.tail(10)["amount"].min() > 5e5
    assert last_complete_cycle(Store(), dt.date(2022, 11, 20)) == 2020


def test_totals_that_stop_before_the_election_are_not_called_whole(data):
    result = hustings.audit(2026)
    assert "so far only to 2026-0" in repr(result)
    assert "make them look under-funded" in result.notes[0]


def test_mirroring_the_parties_changes_nothing(forecast):
    money = simulated(forecast, "seats")
    other = hustings.audit(
        files=money.with_columns(pl.col("side").replace({"D": "R", "R": "D"})),
        forecast=SHARES.with_columns(dem_share=1 - pl.col("dem_share")),
        seats_needed=75,
    )
    ours = hustings.audit(files=money, forecast=forecast)
    np.testing.assert_allclose(other.table["correlation"], ours.table["correlation"], atol=1e-6)


def test_rows_that_cannot_be_filled_say_why(tmp_path, cli):
    SHARES.write_csv(tmp_path / "f.csv")
    SHARES.select("district", dem_spent="dem_share", rep_spent=0).write_csv(tmp_path / "m.csv")
    out = tmp_path / "out.csv"
    assert cli("audit", tmp_path / "m.csv", "--forecast", tmp_path / "f.csv", "--out", out)[0] == 0
    table = pl.read_csv(out)
    assert table.drop_nulls("correlation")["donor_type", "goal"].rows() == [("all", "seats")]
    assert set(table["note"].drop_nulls()) == {
        "not in your table",
        "needs the number of seats that make a majority",
    }
    nothing = hustings.audit(
        files=SHARES.select("district", dem_spent=0, rep_spent=0), forecast=SHARES
    )
    for table in (
        nothing.table,
        *(nothing.details[n] for n in ("finance", "spending_shares", "by_date")),
    ):
        assert table["note"].null_count() == 0
    assert repr(nothing) and nothing.plot().to_dict()


def test_options_that_cannot_work_are_refused(forecast):
    money = simulated(forecast, "seats")
    one_seat = money.with_columns(district=pl.lit("AK-01")).unique()
    for options, message in [
        ({"files": money}, "Give the election's year"),
        ({"year": 2015}, "even years"),
        ({"year": "2014-2016", "files": money}, "one election"),
        ({"files": one_seat, "forecast": forecast}, "alike"),
    ]:
        with pytest.raises(hustings.InputError, match=message):
            hustings.audit(**options)


@pytest.fixture(scope="module")
def replication(data):
    return hustings.replicate_incerti()


def test_2016_is_audited_for_every_type_of_donor(replication):
    table = replication.details["correlations"].filter(year=2016, goal="seats")
    found = dict(table["donor_type", "lower"].rows())
    assert all(found[name] > 0 for name in DONOR_TYPES)
    finance = replication.details["finance"].filter(term="finance_member", model=2)
    assert finance["lower"].item() > 0


def test_the_misprint_makes_negative_values_and_the_2008_finding_survives_it(replication):
    rows = replication.details["formulas"].filter(year=2008)
    seats, printed, corrected, exact = rows.rows(named=True)
    assert printed["negative"] > 0 and exact["negative"] == 0
    assert corrected["with_exact"] > 0.99
    assert seats["correlation"] > 0.5 and 0 < exact["gap_lower"] < exact["gap"] < printed["gap"]


def test_the_replication_is_written_whole(replication, tmp_path):
    assert replication.table["ours"].null_count() == 0
    assert replication.table.filter(exhibit="Money and Q")["stand_in"].null_count() == 0
    (tmp_path / "README.md").write_text("Mine")
    with pytest.raises(hustings.InputError, match="of its own"):
        replication.save_all(tmp_path)
    replication.save_all(tmp_path / "out")
    page = (tmp_path / "out/README.md").read_text()
    assert "| 0.664 |" in page
    assert all(f"({path.name})" in page for path in (tmp_path / "out").glob("*.[cs][sv][vg]"))
    assert len(list((tmp_path / "out").glob("*.svg"))) == len(replication.charts)


def test_candidate_totals_carry_a_year_without_transactions(data):
    result = hustings.audit(2004)
    rows = {row["donor_type"]: row for row in result.table.filter(goal="seats").rows(named=True)}
    assert rows["candidate"]["lower"] > 0.3 and rows["individual"]["lower"] > 0.3
    assert (
        rows["allied_pac"]["correlation"] is None and "transactions" in rows["allied_pac"]["note"]
    )


@pytest.mark.parametrize(
    ("amount", "share", "races"),
    [(0, None, 12), (None, 1.0, 12), (None, 0.5, 12), (None, None, 1)],
    ids=["no money", "every seat safe", "every seat tied", "one race"],
)
def test_a_degenerate_audit_says_why_it_is_empty(amount, share, races):
    table = pl.DataFrame({"seat": range(1, races + 1)}).select(
        district=pl.format("PA-{}", "seat"),
        side=pl.lit("D"),
        amount=pl.col("seat") * 1000 if amount is None else amount,
        dem_share=0.35 + pl.col("seat") / 40 if share is None else share,
    )
    found = hustings.audit(
        files=table.drop("dem_share"), forecast=table["district", "dem_share"], seats_needed=1
    ).table.filter(goal="seats")
    assert found["correlation"].count() == 0 and not found["note"].has_nulls()
