"""Every example in the manual is run, page by page and in order."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from stand_ins import write_stand_ins

import hustings
from hustings.reporting import report

ROOT = Path(__file__).parents[1]
GUIDES = sorted((ROOT / "docs/guides").glob("*.md"))
TYPED_FILE = r'^```csv title="(.+?)"\n(.*?)^```'
INSTALL = "python3 -m venv "  # .ci/run installs the package

# The only changes made to an example: fewer draws, budgets and files, and shorter runs of years.
SMALLER = {
    r"(draws[ =])2000": r"\g<1>200",
    "--draws 200": "--draws 200 --max-draws 200",
    r"(trials[ =])1000?": r"\g<1>10",
    "103-119": "111-112",
    "107-113 --dynamic": "112-113 --dynamic",
    "107-113": "113",
    "96-112": "110-112",
    "2010-2022": "2022",
    "2012-2024": "2022",
    "2000-2024": "2016",
    "--chamber both --congress 111": "--chamber senate --congress 111",
    "eve,09-01,6m,12m,18m": "eve,18m",
    "data check$": "data check fec-weball-2024",
    "2018,2020,2022": "2022",
    "hustings backtest --model": "hustings backtest --years 2022 --model",
    "hustings report ": "hustings report --budget 1m ",
    r"(hustings\.report\([^)]*)": r"\1, budgets=[1e6]",
}


def examples(page):
    """``(language, text)`` of each block. One without a language could hide an example."""
    found = re.findall(
        r"^```(\w*).*?\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )
    assert all(language for language, _ in found), f"{page.name} has a block with no language"
    return [block for block in found if block[0] in ("sh", "console", "python")]


PAGES = [
    page for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))) if examples(page)
]


def commands(language, block):
    lines = block.replace("\\\n", " ").splitlines()
    if language == "console":
        lines = [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
    for line in lines:
        if not line.startswith(INSTALL) and (words := shlex.split(line, comments=True)):
            assert words[0] == "hustings", line
            yield [name for word in words[1:] for name in expanded(word)]


def write_typed_files(page):
    for name, text in re.findall(TYPED_FILE, page.read_text("utf-8"), re.DOTALL | re.MULTILINE):
        Path(name).write_text(text, "utf-8")


def expanded(word):
    return sorted(map(str, Path().glob(word))) if "*" in word else [word]


def run(language, block, cli, names):
    for pattern, smaller in SMALLER.items():
        block = re.sub(pattern, smaller, block, flags=re.MULTILINE)
    if language == "python":
        exec(block, names)
        return
    for command in commands(language, block):
        if command == ["demo", "--out", "demo"]:  # the fixture has run it
            continue
        code, printed, message = cli(*command)
        assert code == 0, f"hustings {shlex.join(command)}\n{message}"
        written = [command[at + 1] for at, word in enumerate(command) if word == "--out"]
        assert all(Path(name).exists() for name in written)
        assert written or printed


@pytest.fixture(autouse=True)
def _short_reports(monkeypatch):
    monkeypatch.setattr(report, "_FORTNIGHTS", 1)
    monkeypatch.setattr(report, "_EARLIER_ELECTIONS", 1)


@pytest.fixture(scope="module")
def stand_ins(data, tmp_path_factory):
    write_stand_ins(folder := tmp_path_factory.mktemp("stand-ins"), data)
    return folder


@pytest.fixture
def scheduler():
    """The address of a Dask scheduler inside this process."""
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=1, processes=False, silence_logs=50, **options) as cluster:
        yield cluster.scheduler_address


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_examples_run(page, stand_ins, demo, cli, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    for file in (*stand_ins.glob("*.*"), *stand_ins.glob(f"{page.stem}/*")):
        shutil.copy(file, tmp_path)
    (tmp_path / "demo").symlink_to(demo[0])
    write_typed_files(page)
    names = {"hustings": hustings}
    for language, block in examples(page):
        if "tcp://" in block:
            block = re.sub(r"tcp://[\w.:]+", request.getfixturevalue("scheduler"), block)
        run(language, block, cli, names)


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_a_tutorial_runs_with_no_files_but_its_own(page, data, demo, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo").symlink_to(demo[0])
    write_typed_files(page)
    names = {}
    for language, block in examples(page):
        run(language, block, cli, names)
