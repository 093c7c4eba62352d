import errno
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pytest

import hustings
from hustings.output.files import RESULT_ENDINGS, write_table
from hustings.simulate.elections import simulate_elections
from hustings.simulate.rollcalls import legislature

TABLE = pl.DataFrame({"id": ["a"], "score": [0.5]})


@pytest.fixture
def votes(tmp_path):
    legislature(20, 40).wide().write_csv(tmp_path / "votes.csv")
    return tmp_path / "votes.csv"


@pytest.mark.parametrize(
    ("fault", "code", "message"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 1, "the disk is full"),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_a_write_that_breaks_off_leaves_the_old_file_whole(
    cli, votes, monkeypatch, fault, code, message
):
    (out := votes.with_name("scores.csv")).write_text("last week's")

    def half(path, content):
        with path.open("wb") as stream:
            stream.write(content[: len(content) // 2])
        raise fault

    monkeypatch.setattr(Path, "write_bytes", half)
    stopped = cli("scale", "irt", votes, "--out", out)
    assert stopped[0] == code and message in stopped[2]
    assert out.read_text() == "last week's"
    assert sorted(path.name for path in out.parent.iterdir()) == ["scores.csv", "votes.csv"]


@contextmanager
def room_for(size):
    """Let no file grow past ``size`` bytes, so that writes fail as they do on a full disk."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture(scope="module")
def forecast():
    world = simulate_elections(year=2026, earlier=4)
    return hustings.forecast(2026, as_of="2026-11-01", races=world.races, polls=world.polls)


@pytest.mark.parametrize("ending", [*RESULT_ENDINGS, ".forecast"])
def test_a_disk_that_fills_is_a_plain_error_in_every_format(forecast, tmp_path, ending):
    result = forecast if ending == ".forecast" else hustings.irt(legislature(60, 40).wide())
    result.save(path := tmp_path / f"result{ending}")
    whole = path.read_bytes()
    for size in (0, len(whole) - 20):
        with (
            pytest.raises(hustings.HustingsError, match=r"Cannot write .*result\."),
            room_for(size),
        ):
            result.save(path)
        assert path.read_bytes() == whole and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's device that is full")
def test_printing_to_a_full_disk_is_a_plain_error():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "hustings", "data", "list", "fec-weball"]
        job = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert job.returncode == 1
    assert job.stderr == "Error: the disk is full. Free some space, and run this again.\n"


@pytest.mark.skipif(os.name != "posix", reason="Windows waits a day")
def test_the_next_run_clears_what_a_killed_run_left_and_spares_a_live_one(tmp_path):
    script = (
        "import sys; from hustings.output.atomic import replacing\n"
        "with replacing(sys.argv[1]) as part: part.write_text('half'); print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, tmp_path / "slow.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        write_table(TABLE, tmp_path / "out.csv")
        assert len(list(tmp_path.glob(".part-*"))) == 1
        job.kill()
    write_table(TABLE, tmp_path / "out.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]


def test_scratch_files_of_unknown_writers_are_cleared_after_a_day(tmp_path):
    elsewhere = ".part-0123456789ab-00000000-999999999"
    hours = {
        f"{elsewhere}.csv": 25,
        ".part-0123456789ab.gz": 25,
        f"{elsewhere}.json": 23,
        ".part-of-my-thesis.txt": 1000,
    }
    for name, age in hours.items():
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time.time() - 3600 * age,) * 2)
    write_table(TABLE, tmp_path / "out.csv")
    assert {path.name for path in tmp_path.glob(".*")} == set(list(hours)[2:])


def test_an_input_is_never_replaced(cli, votes):
    before = votes.read_bytes()
    assert "is an input" in cli("scale", "irt", votes, "--out", votes)[2]
    assert votes.read_bytes() == before


def test_an_unknown_ending_is_refused_before_any_work(cli):
    assert "must end in" in cli("scale", "irt", "absent.csv", "--out", "scores.doc")[2]


def test_a_folder_in_the_way_is_a_clear_error(tmp_path):
    (tmp_path / "out.csv").mkdir()
    with pytest.raises(hustings.HustingsError, match="Cannot write"):
        write_table(TABLE, tmp_path / "out.csv")


@pytest.mark.parametrize(
    ("ending", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_a_chart_saves_in_each_format(votes, ending, start):
    hustings.irt(votes).save(path := votes.with_suffix(f".{ending}"))
    assert path.read_bytes().startswith(start)


def test_text_stays_text_in_markdown_and_latex(tmp_path):
    frame = pl.DataFrame({"name": ["a|b <i> 5% \\input{x}"]})
    for ending, expected in (
        ("md", r"a\|b \<i\> 5% \\input{x}"),
        ("tex", r"5\% \textbackslash{}input\{x\}"),
    ):
        write_table(frame, path := tmp_path / f"table.{ending}")
        assert expected in path.read_text()


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from hustings.cli.main import main; main(['--help']); "
        "print({'numpy', 'polars'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "allocate" in printed and printed.endswith("set()\n")


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_stops_a_long_job_without_a_traceback(votes):
    command = [
        "scale",
        "wnominate",
        votes,
        "--trials",
        "10000",
        "--out",
        votes.with_name("out.csv"),
    ]
    job = subprocess.Popen(
        [sys.executable, "-m", "hustings", *command],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    next(line for line in job.stderr if line.endswith("...\n"))
    job.send_signal(signal.SIGINT)
    message = job.communicate(timeout=60)[1]
    assert job.returncode == 130 and "Traceback" not in message
    assert [path.name for path in votes.parent.iterdir()] == ["votes.csv"]
