"""What the maps of positions show."""

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.simulate.rollcalls import legislature

VOTES = legislature(24, 60, dims=2).wide()


def layers(chart, mark):
    spec = chart.to_dict()
    found = [layer for layer in spec["layer"] if layer["mark"]["type"] == mark]
    return [(x, x["data"].get("values") or spec["datasets"][x["data"]["name"]]) for x in found]


def test_twelve_parties_and_those_with_none_each_have_their_own_colour():
    parties = pl.Series([*"ABCEFGHJKLMN", *[None] * 12])
    [(points, _)] = layers(hustings.oc(VOTES.with_columns(party=parties), dims=2).plot(), "point")
    colors, shapes = (points["encoding"][name]["scale"]["range"] for name in ("color", "shape"))
    assert len(set(colors)) == 13 and len(set(shapes)) == 9


def test_the_map_has_the_circle_the_labels_and_each_votes_chord():
    fit = hustings.wnominate(VOTES, dims=2)
    chart = fit.plot_map(3, "member 7", cutting_lines=True)
    [(_, rim)], [(_, chords)] = layers(chart, "line"), layers(chart, "rule")
    assert np.hypot(rim[9]["score"], rim[9]["score2"]) == pytest.approx(1, 1e-5)
    assert {row["id"] for row in layers(chart, "text")[0][1]} == {"3", "7"}
    lines = fit.items.filter(pl.col("cutpoint").abs() < 1)
    for ends in (("score", "score2"), ("end", "end2")):
        x, y = pl.DataFrame(chords).select(ends)
        assert (x * lines["normal"] + y * lines["normal2"] - lines["cutpoint"]).abs().max() < 1e-4


@pytest.mark.parametrize("dims", [1, 2])
def test_the_misclassified_members_of_a_vote_are_ringed(dims):
    fit = hustings.wnominate(VOTES, dims=dims)
    item, errors = fit.items.sort("errors").select("item", "errors").row(-1)
    assert len(layers(fit.plot_vote(item), "point")[1][1]) == errors > 0


def test_the_command_chooses_the_chart(cli, tmp_path):
    VOTES.write_csv(tmp_path / "votes.csv")
    job = ("scale", "oc", tmp_path / "votes.csv", "--label", 3, "--out", tmp_path / "map.svg")
    assert cli(*job, "--dims", 2, "--cutting-lines")[0] == 0
    assert "Cutting lines of" in (tmp_path / "map.svg").read_text()
    assert cli(*job)[0] != 0


def test_scores_lead_with_the_parties_and_say_when_they_have_no_intervals():
    plain, bootstrapped = hustings.wnominate(VOTES), hustings.wnominate(VOTES, trials=10)
    middle = plain.table.filter(party="R")["score"].median()
    assert f"Republicans at {middle:+.2f}" in plain.headline()[0]
    assert "no intervals" in " ".join(plain.page().lead)
    assert "no intervals" not in " ".join(bootstrapped.headline())
