"""Commands, as they are made from the public functions."""

import inspect
from typing import Literal

import polars as pl
import pytest
from cyclopts import App

import hustings
from hustings.cli.derive import HEADINGS, options_of
from hustings.simulate.rollcalls import legislature


def job(*, party: Literal["D", "R"] | None = None, dims: Literal[1, 2] = 1, seed: int = 0):
    """Do a job.

    Args:
        party: Whose side to take, over
            two lines.
        dims: 1 or 2.
        seed: Any number.

    Examples:
        >>> job(party="D")
    """


def run(*words):
    received = {}
    app = App(result_action="return_none", help_format="restructuredtext")
    app.default(options_of(job)(lambda given: received.update(given)))
    app(words)
    return received


def test_a_choice_reaches_the_function_as_it_was_typed():
    assert run("--party", "Democrat", "--dims", "2") == {"party": "Democrat", "dims": 2}


def test_help_lists_the_choices_and_no_example(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    run("--help")
    printed = capsys.readouterr().out
    assert "Do a job." in printed and "over two lines. Choices: D, R." in printed
    assert printed.count("Choices") == 1 and ">>>" not in printed and "Examples" not in printed


@pytest.mark.parametrize("heading", HEADINGS)
def test_every_heading_has_a_command(heading):
    jobs = (hustings.irt, hustings.allocate)
    assert any({*HEADINGS[heading].split()} <= {*inspect.signature(x).parameters} for x in jobs)


@pytest.fixture
def votes(tmp_path):
    wide = legislature(20, 40).wide().rename({"id": "Who"}).with_columns(remark=pl.lit("none"))
    wide.write_csv(path := tmp_path / "votes.csv")
    return path


def test_columns_can_be_named_and_ignored(cli, votes):
    out = votes.with_name("scores.csv")
    names = ("--column", "id=Who", "--ignore-column", "remark")
    code, _, message = cli("scale", "irt", votes, *names, "--out", out)
    assert code == 0 and "remark" in message
    assert set(pl.read_csv(out)["id"]) == set(pl.read_csv(votes)["Who"])


def test_a_name_that_no_table_has_is_an_error_in_each_readers_words(cli, votes):
    message = cli("scale", "irt", votes, "--column", "id=Who", "--column", "party=Caucus")[2]
    assert "'Caucus'" in message and "--column district=Seat" in message
    with pytest.raises(hustings.InputError, match=r"hustings\.columns\(table") as stop:
        hustings.irt(hustings.columns(votes, id="Who", party="Caucus"))
    assert "--" not in str(stop.value)
