import shlex

import polars as pl
import pytest

import hustings


def test_the_demo_recovers_its_truth_and_leaves_templates(demo):
    folder, result = demo
    agreement = result.table["found"].str.extract(r"^r = ([\d.]+)").drop_nulls().cast(float)
    assert len(agreement) == 8 and agreement.min() > 0.85
    truth, forecast = (
        pl.read_csv(folder / name) for name in ("truth/results.csv", "results/forecast-full.csv")
    )
    both = forecast.join(truth, on="district", suffix="_true").drop_nulls("dem_share_true")
    assert both["dem_share_true"].is_between(both["lower"], both["upper"]).mean() > 0.85
    assert {"votes.csv", "races.csv", "polls.csv", "spent.csv"} < {
        path.name for path in (folder / "inputs").iterdir()
    }


def test_the_demo_replaces_nothing_of_the_users(demo, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(hustings.InputError, match="other files"):
        hustings.demo(tmp_path)
    edited = tmp_path / "again" / "inputs" / "polls.csv"
    edited.parent.mkdir(parents=True)
    edited.write_text("my own polls")
    (tmp_path / "again" / "SIMULATED.txt").write_bytes((demo[0] / "SIMULATED.txt").read_bytes())
    with pytest.raises(hustings.InputError, match="has been edited"):
        hustings.demo(tmp_path / "again")
    assert edited.read_text() == "my own polls"


def test_the_demos_page_says_that_it_is_simulated(demo, visit):
    page = visit(demo[0] / "report.html")
    assert "chance of winning the House" in page.inner_text("h1")
    assert "simulated" in page.inner_text("header .alerts")
    assert "Data: simulated" in page.inner_text("footer")


def test_the_demo_says_what_to_do_next_and_its_command_runs(demo, cli):
    folder, result = demo
    printed = result.summary("terminal")
    assert f"Open {folder / 'report.html'}" in printed and "hustings report --out" in printed
    code, out, _ = cli(*shlex.split(printed.rpartition("  hustings ")[2]))
    assert code == 0 and "Democrats" in out
