"""Labels, definitions and source lines."""

import ast
import re
import xml.etree.ElementTree as ET
from pathlib import Path

import polars as pl

import hustings
from hustings.output.glossary import manual

RACES = pl.DataFrame({"district": ["PA-07", "NY-17"], "dem_share": [0.51, 0.3]})


def test_the_manual_has_the_glossary():
    """To mend it, put the text of ``manual()`` after the page's introduction."""
    assert (Path(__file__).parents[2] / "docs/columns.md").read_text("utf-8").endswith(manual())


def test_a_summary_uses_the_labels_that_the_glossary_defines():
    forecast = hustings.load_forecast(RACES)
    words = forecast.named_table("glossary").filter(table="main", column="dem_win_prob")
    assert words["label"].item() in repr(forecast) and "51.0%" in repr(forecast)
    assert "<1%" in repr(forecast)


def test_a_saved_chart_has_a_title_a_date_and_a_source(tmp_path):
    hustings.load_forecast(RACES).save(path := tmp_path / "seats.svg")
    words = " ".join(ET.parse(path).getroot().itertext())
    assert "Your forecast" in words and "2 January 2027. Data: the author's own." in words


def test_only_the_terminal_is_told_to_pass_a_flag(cli, tmp_path):
    RACES.write_csv(path := tmp_path / "races.csv")
    forecast = hustings.load_forecast(path)
    assert "`district_sd`" in repr(forecast) and "--district-sd" not in repr(forecast)
    assert "district_sd" not in " ".join(forecast.page().alerts)
    assert "--district-sd" in cli("forecast", "--saved", path)[1]
    assert "--district-sd" in cli("forecast", "--saved", path, "--table", "notes")[1]


def test_no_message_outside_the_command_line_names_a_flag_except_through_wording():
    found = []
    for path in Path(hustings.__file__).parent.rglob("*.py"):
        if path.parent.name == "cli" or path.name == "wording.py":
            continue
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        allowed = {node.value for node in nodes if isinstance(node, ast.Expr)}  # docstrings
        for node in nodes:
            if isinstance(node, ast.keyword) and node.arg == "terminal":
                allowed.update(ast.walk(node))
        found += [
            f"{path.name}:{node.lineno}"
            for node in nodes
            if isinstance(node, ast.Constant) and node not in allowed
            if re.search(r"(?<![\w-])--[a-z{]|`hustings [a-z]", str(node.value))
        ]
    assert found == []
